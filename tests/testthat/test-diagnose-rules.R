# A table of `run`, `tag`, `step` and `value`, as an index would hold it.
diagnose_points <- function(points) {
  ids <- series_ids(points)
  series <- take(points[c("run", "tag")], !duplicated(ids))
  series$points <- lapply(unname(split(seq_along(ids), ids)), function(rows) {
    as.double(rbind(points$step[rows], 0, points$value[rows]))
  })
  is_scalar <- rep(TRUE, max(ids))
  series[c("kind", "gives_way")] <- list(rep("scalar", max(ids)), !is_scalar)
  diagnose_series(c(series, describe_points(series$points, is_scalar)))
}

# The findings for curves that are named "<run>:<tag>".
findings_for <- function(..., every = 1) {
  values <- list(...)
  curves <- Map(values, strsplit(names(values), ":"), f = function(value, name) {
    data.frame(run = name[[1]], tag = name[[2]], step = every * seq_along(value), value = value)
  })
  diagnose_points(bind_tables(curves))$finding
}

# bench/diagnosis/run.R made these logs on real torch.
test_that("planted faults are named first and in their layer, and healthy trainings pass", {
  read <- function(name) utils::read.csv(test_path("fixtures", "diagnosis", name))
  about <- read("trainings.csv")
  points <- read("scalars.csv.xz")
  points$value[is.na(points$value)] <- NaN
  found <- diagnose_points(points)
  first <- take(found, match(about$run, found$run))
  is_planted <- !is.na(about$finding)
  is_placed <- is.na(about$where) | mapply(grepl, about$where, first$where) %in% TRUE
  is_right <- (first$finding == about$finding & is_placed) %in% TRUE
  for (half in split(seq_along(about$run), dirname(about$run))) {
    expect_equal(about$run[half][is_planted[half] & !is_right[half]], character())
    expect_lte(mean(!is.na(first$finding[half][!is_planted[half]])), 1 / 20)
  }
  expect_setequal(about$finding[is_right], names(advice))
  expect_gte(sum(!is_planted), 30)
  # A fault's effects are not listed beside it, but for a NaN and overfitting.
  expect_equal(anyDuplicated(found$run[!found$finding %in% c("non_finite", "overfitting")]), 0)
})

test_that("noise is no fault in curves that fall", {
  withr::local_seed(1)
  alarms <- replicate(150, {
    count <- sample(c(8, 15, 40, 300), 1)
    course <- stats::runif(1, 0, 0.6) + exp(-seq(0, stats::runif(1, 1, 12), length.out = count))
    noisy <- function() course * exp(stats::rnorm(count, sd = stats::runif(1, 0, 0.2)))
    length(findings_for("train:loss" = noisy(), "valid:loss" = noisy()))
  })
  expect_lte(sum(alarms > 0), 2)
})

test_that("the losses of Keras, Lightning and PyTorch scripts are told by their names", {
  train <- 1 / 1:20
  valid <- train + 1:20 / 25
  namings <- list(
    c("train:epoch_loss", "validation:epoch_loss"), c(".:train_loss_epoch", ".:val_loss"),
    c(".:Loss/train", ".:Loss/val"), c(".:loss", ".:val_loss"), c("train:rmse", "test:rmse")
  )
  for (names in namings) {
    expect_equal(do.call(findings_for, named(list(train, valid), names)), "overfitting")
  }
})

test_that("a flat loss is a fault only if it has had the time and the reason to fall", {
  flat <- rep(0.7, 200)
  expect_equal(findings_for(".:loss" = flat), "not_learning")
  expect_equal(findings_for(".:loss" = flat[1:20], every = 50), "not_learning")
  expect_length(findings_for(".:loss" = flat[1:30]), 0)
  expect_length(findings_for(".:loss" = flat, ".:lr" = 1:200 / 1e6), 0)
  expect_length(findings_for(".:loss" = flat, ".:accuracy" = 1:200 / 200), 0)
  expect_length(findings_for(".:d_loss" = flat), 0)
  expect_length(findings_for("critic:loss" = flat), 0)
  expect_length(findings_for(".:loss" = 1:200, ".:reward" = 1:200), 0)
  expect_length(findings_for(".:temperature" = flat), 0)
})

test_that("gradients vanish if the first layers' do, and not if all fall as the model converges", {
  findings <- function(first, last) {
    tags <- paste0("layers:gradient_norm/", 1:3, ".weight")
    do.call(findings_for, named(list(first, first, last), tags))
  }
  expect_equal(findings(rep(1e-7, 5), 10^-(1:5)), "vanishing_gradients")
  expect_length(findings(10^-(2 * 1:6), 10^-(2 * 1:6)), 0)
  expect_length(findings(c(1e-7, 1e-7, 1e-7, 0.1), rep(1, 4)), 0)
})

test_that("what a training has got over is no finding", {
  expect_length(findings_for(".:loss" = c(3, NaN, 1)), 0)
  expect_length(findings_for("layers:dead/relu" = c(1, 1, 1, 0.3)), 0)
  expect_length(findings_for(
    "layers:no_gradient/w" = 1, "layers:gradient_norm/w" = c(0, 1), "watch:gradient_norm" = c(1, 1)
  ), 0)
})

test_that("any curves at all can be diagnosed", {
  withr::local_seed(1)
  measures <- c(
    "gradient_norm", "update_ratio", "dead", "saturated_outputs", "zero_gradients", "input_sd",
    "input_mean", "no_gradient", "not_in_optimizer", "activation_sd"
  )
  names <- c(
    outer(paste0("layers:", measures), paste0("/", c("a", "b", "c"), ".weight"), paste0),
    paste0("watch:", c("gradient_norm", "weight_norm", "gradient_carryover", "lr")),
    "train:loss", "valid:loss", "train:accuracy", "train:lr"
  )
  for (round in 1:150) {
    chosen <- names[stats::runif(length(names)) < stats::runif(1)]
    pool <- sample(c(0, 1, -1, 1e-9, 1e300, 0.5, NaN, Inf), sample(4, 1))
    curves <- lapply(chosen, function(name) pool[sample(length(pool), sample(12, 1), TRUE)])
    arguments <- c(named(curves, chosen), list(".:other" = 1, every = 10))
    expect_in(expect_silent(do.call(findings_for, arguments)), names(advice))
  }
})
