# A fit whose output is `forward(input)` of plain numbers, whatever its one weight is.
batch_fit <- function(targets, forward, loss, operations = "Addmm", valid = NULL, epochs = 1,
                      valid_input = 1, env = parent.frame()) {
  score <- loss
  predict <- forward
  module <- stand_in_module(
    initialize = function() self$register_parameter("w", stand_in(1)),
    forward = function(x) made_by(predict(x$value), operations),
    loss = function(output, target) {
      stand_in(score(output$value, target$value), backward = function() assign("grad", -1, self$w))
    }
  )
  loader <- function(targets, size) {
    data <- stand_in_loader(length(targets))
    batch <- function(y) list(stand_in(size * sin(seq_len(NROW(y)))), stand_in(y))
    data$batches <- lapply(targets, batch)
    data
  }
  checked_fit(
    module = module, data = loader(targets, 1), epochs = epochs, env = env,
    valid_data = if (!is.null(valid)) loader(valid, valid_input)
  )
}

squared <- function(x, y) mean((c(x) - c(y))^2)
crossed <- function(x, y) mean(outer(c(x), c(y), `-`)^2)
softmax <- function(x) prop.table(exp(x), 1)
picked <- function(x, y) -mean(x[cbind(seq_along(y), y)])
cross_entropy <- function(x, y) picked(log(softmax(x)), y)
scores <- function(x) cbind(x, -x, 0)
numbers <- list(c(1, 2, 4, 8), c(0, 1, -1, 1))
classes <- list(c(1, 2, 2, 3), c(2, 2, 1, 2))

test_that("a target of [n] against an output of [n, 1] is a fault only if the loss broadcasts", {
  local_stand_ins()
  expect_fault(batch_fit(numbers, as.matrix, crossed), "broadcast_target", "all 4 targets")
  expect_fault(batch_fit(lapply(numbers, as.matrix), c, crossed), "broadcast_target", "all 4")
  expect_no_fault(batch_fit(numbers, as.matrix, squared))
  expect_no_fault(batch_fit(numbers, as.matrix, function(x, y) crossed(x, y) + 0.3))
})

test_that("a batch that can't tell whether the loss broadcasts leaves that to a later one", {
  local_stand_ins()
  alike <- c(rep(list(rep(2, 4)), 3), numbers)
  expect_fault(batch_fit(alike, as.matrix, crossed), "broadcast_target", "all 4", step = 4)
  expect_no_fault(batch_fit(alike, as.matrix, squared))
})

test_that("the last activation must suit the loss and the targets", {
  local_stand_ins()
  probabilities <- function(x) softmax(scores(x))
  fit <- batch_fit(classes, probabilities, cross_entropy, c("View", "Softmax", "Addmm"))
  expect_fault(fit, "extra_activation", "ends in a softmax")
  expect_no_fault(batch_fit(classes, scores, cross_entropy, c("Addmm", "Softmax")))
  expect_fault(batch_fit(classes, probabilities, picked), "missing_log_softmax", "log-prob")
  expect_no_fault(batch_fit(classes, function(x) log(probabilities(x)), picked, "LogSoftmax"))

  labels <- list(c(0, 1, 1, 0))
  binary <- function(p, y) -mean(stats::dbinom(y, 1, p, log = TRUE))
  with_logits <- function(x, y) binary(stats::plogis(x), y)
  expect_fault(batch_fit(labels, stats::plogis, with_logits, "Sigmoid"), "extra_activation", "own")
  expect_no_fault(batch_fit(labels, stats::plogis, binary, "Sigmoid"))

  expect_fault(batch_fit(numbers, tanh, squared, "Tanh"), "unreachable_targets", "^75% of")
  expect_no_fault(batch_fit(numbers, abs, squared, "Relu"))
})

test_that("the baseline is the loss of the constant that suits the training targets", {
  local_stand_ins()
  y <- unlist(numbers)
  fit <- batch_fit(numbers, c, squared, valid = list(c(3, 5)), epochs = 3)
  expect_curve(fit$logdir, "train", "constant_baseline", rep(mean((y - 2)^2), 2), c(1, 3))
  expect_curve(fit$logdir, "valid", "constant_baseline", 5)
  expect_match(fit$messages, "The best constant output would give 7[.]")

  baseline <- function(...) unname(curve_of(batch_fit(...)$logdir, "train", "constant_baseline"))
  expect_equal(baseline(numbers, c, function(x, y) mean(abs(x - y))), mean(abs(y - 1)))
  shares <- c(2, 5, 1) / 8
  entropy <- -sum(shares * log(shares))
  expect_equal(baseline(classes, scores, cross_entropy), entropy, tolerance = 1e-6)
  columns <- list(cbind(rep(0:1, 20), rep(c(10, 14), 20)))
  expect_equal(baseline(columns, function(x) cbind(x, x), squared), (0.25 + 4) / 2)
  expect_length(baseline(numbers, c, function(x, y) sum((x - y)^2)), 0)
  expect_length(baseline(numbers, c, function(x, y) mean((x - y)^4)), 0)
})

test_that("the targets that are kept are few, and from all of the epoch", {
  local_stand_ins()
  kept <- function(count, size) {
    keeper <- new_keeper()
    for (i in 1:1200) keep_target(keeper, stand_in(rep(i, size)), count)
    vapply(keeper$targets, function(target) target$value[[1]], 1)
  }
  expect_equal(kept(1200, 1), seq(1, 1200, 3))
  expect_equal(kept(1200, 25000), seq(1, 1200, 300))
  expect_equal(kept(NA, 1), 1:500)
})

test_that("sorted classes are a fault, and data of another scale is a suspect", {
  local_stand_ins()
  sorted <- lapply(c(2, 1, 3), rep, 10)
  expect_fault(batch_fit(sorted, scores, cross_entropy), "sorted_classes", "sorted", step = 3)
  expect_no_fault(batch_fit(c(sorted, sorted), scores, cross_entropy))
  expect_no_fault(batch_fit(list(unlist(sorted)), scores, cross_entropy))
  expect_no_fault(batch_fit(sorted, c, squared))

  large <- lapply(numbers, `*`, 100)
  expect_no_fault(batch_fit(large, c, squared))
  expect_equal(batch_fit(large, c, squared, epochs = 2)$found$finding, "unscaled_targets")

  learnt <- list(sin(1:4) + 0.01)
  findings <- function(size) {
    batch_fit(learnt, c, squared, valid = learnt, valid_input = size, epochs = 3)$found$finding
  }
  expect_length(findings(1.1), 0)
  expect_equal(c(findings(3), findings(40)), c("not_generalising", "shifted_inputs"))
})

test_that("each usual loss is recognised, whatever the shapes", {
  withr::local_seed(1)
  for (round in 1:40) {
    shape <- sample(2:5, sample(2:3, 1), TRUE)
    x <- array(stats::rnorm(prod(shape), sd = 2), shape)
    y <- array(stats::runif(prod(shape)), shape)
    p <- stats::plogis(x)
    gap <- abs(x - y)
    name_for <- function(loss, output = x, target = y) recognise_loss(output, target, loss)$name
    expect_equal(name_for(mean(gap^2)), "squared")
    expect_equal(name_for(sqrt(mean(gap^2))), "root_squared")
    expect_equal(name_for(sum(gap)), "absolute")
    expect_null(name_for(1.01 * mean(gap^2)))
    entropy <- -mean(y * log(p) + (1 - y) * log(1 - p))
    expect_equal(c(name_for(entropy), name_for(entropy, p)), c("binary_logits", "binary"))

    labels <- array(sample(shape[[2]], prod(shape[-2]), TRUE), shape[-2])
    totals <- apply(exp(x), seq_along(shape)[-2], sum)
    at <- arrayInd(seq_along(labels), dim(labels))
    chosen <- x[cbind(at[, 1], c(labels), at[, -1])]
    expect_equal(name_for(mean(log(c(totals)) - chosen), target = labels), "cross_entropy")
  }
})
