labels <- c(0, 0, 1, 1, 0, 1)
scores <- c(0.1, 0.4, 0.35, 0.8, 0.6, 0.9)

test_that("a curve equals PyTorch's and tensorboardX's for the same input", {
  ours <- summary_pr_curve(labels, scores, num_thresholds = 5)
  content <- function(summary) field(field(summary, "metadata"), "plugin_content")
  for (writer in c("torch", "tensorboardX")) {
    events <- collect_events(fixture(writer), type = "summary")
    theirs <- events$summary[events$tag == "pr"]
    expect_identical(value(ours), value(theirs))
    expect_identical(content(ours), content(theirs))
  }
})

test_that("counts agree with comparing each score to each threshold", {
  withr::local_seed(1)
  for (size in c(0, 1, 50, 3000)) {
    positive <- runif(size) < 0.4
    scores <- sample(0:64, size, replace = TRUE) / 64
    weights <- sample(0:3, size, replace = TRUE)
    curve <- value(summary_pr_curve(positive, scores, num_thresholds = 17, weights = weights))
    count <- function(cases, compare) {
      vapply(0:16 / 16, function(at) sum(weights[cases & compare(scores, at)]), 1)
    }
    tp <- count(positive, `>=`)
    fp <- count(!positive, `>=`)
    fn <- count(positive, `<`)
    expect_identical(curve, data.frame(
      threshold = 0:16 / 16, tp, fp, tn = count(!positive, `<`), fn,
      precision = float32(tp / pmax(tp + fp, 1)), recall = float32(tp / pmax(tp + fn, 1))
    ))
  }
})

test_that("a score on a threshold falls where TensorBoard's own writers put it", {
  for (steps in c(10, 49, 100, 126)) {
    scores <- 0:steps / steps
    curve <- value(summary_pr_curve(rep(1, steps + 1), scores, num_thresholds = steps + 1))
    expect_equal(curve$tp, vapply(0:steps, function(i) sum(floor(scores * steps) >= i), 1))
  }
})

test_that("a rounding error does not put a score out of range", {
  curve <- function(scores) summary_pr_curve(0:1, scores, num_thresholds = 1e5)
  expect_identical(curve(c(-1e-6, 1 + 1e-6)), curve(0:1))
  expect_refused(curve(c(0, 1.00001)), "1.00001")
})

test_that("TRUE, 1 and the second level are positive", {
  expected <- summary_pr_curve(labels, scores)
  expect_identical(summary_pr_curve(labels == 1, scores), expected)
  expect_identical(summary_pr_curve(as.integer(labels), matrix(scores)), expected)
  expect_identical(summary_pr_curve(factor(labels, labels = c("z", "a")), scores), expected)
  expect_equal(nrow(value(expected)), 127)
  expect_equal(value(summary_pr_curve(labels, scores, weights = 2))$tp, 2 * value(expected)$tp)
})

test_that("bad cases are refused by argument and position", {
  expect_refused(summary_pr_curve(c(0, 2), c(0, 0)), "`labels`.*element 2 is 2")
  expect_refused(summary_pr_curve(factor(c("a", NA, "b")), c(0, 0, 0)), "element 2 is NA")
  expect_refused(
    summary_pr_curve(logical(3000), c(double(2999), 1.5)), "element 3,000 is 1.5.*plogis"
  )
  expect_refused(summary_pr_curve(1, NaN), "`predictions`.*NaN")
  expect_refused(summary_pr_curve(1, 1, weights = -1), "`weights`")
  expect_refused(summary_pr_curve(1, 1, weights = 1e300), "`weights` add up")
  expect_refused(summary_pr_curve(iris$Species, double(150)), "two levels, not 3")
  expect_refused(summary_pr_curve("a", 1), "`labels`")
  expect_refused(summary_pr_curve(NULL, 1), "`labels`")
  expect_refused(summary_pr_curve(1, c(1, 1)), "`labels` has 1, `predictions` has 2")
  expect_refused(summary_pr_curve(labels, scores, weights = 1:2), "`weights` has 2")
  expect_refused(summary_pr_curve(1, 1, num_thresholds = 1), "`num_thresholds`")
})

test_that("a tensor of another shape is no curve", {
  square <- new_summary("pr_curves", NULL, NA, payload = encode_tensor(diag(2), "float32"))
  expect_refused(value(square), "six rows", "decode")
  expect_refused(summary_tensor(diag(2), metadata = summary_metadata("pr_curves")), "dashboard")
})

test_that("torch tensors are taken as vectors are", {
  skip_without_real_tensors()
  tensors <- lapply(list(labels == 1, scores), torch::torch_tensor)
  expect_identical(summary_pr_curve(tensors[[1]], tensors[[2]]), summary_pr_curve(labels, scores))
})
