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
findings_for <- function(...) diagnose_curves(...)$finding

diagnose_curves <- function(..., every = 1) {
  values <- list(...)
  curves <- Map(values, strsplit(names(values), ":"), f = function(value, name) {
    data.frame(run = name[[1]], tag = name[[2]], step = every * seq_along(value), value = value)
  })
  diagnose_points(bind_tables(curves))
}

# The same for a luz fit whose baseline is 1, and whose weights move by `change` in each epoch.
diagnose_fit <- function(loss, change = 0.3, ..., has_ended = TRUE) {
  diagnose_curves(
    "train:loss" = loss, "train:epoch_seconds" = 1, ...,
    "train:weight_change" = rep_len(change, length(loss)),
    "train:constant_baseline" = rep(1, if (has_ended) length(loss) else 1)
  )
}

fit_findings <- function(...) diagnose_fit(...)$finding

# bench/diagnosis/run.R made these logs on real torch. The manual gives their rates, and those hold
# only for the rules that gave these findings.
test_that("the held-out trainings get the findings that the manual counts", {
  read <- function(name) utils::read.csv(test_path("fixtures", "diagnosis", name))
  about <- read("trainings.csv")
  points <- read("scalars.csv.xz")
  points$value[is.na(points$value)] <- NaN
  found <- diagnose_points(points)
  first <- found$finding[match(about$run, found$run)]
  expect_equal(named(first, about$run), named(about$found, about$run))
  for (rows in split(seq_along(first), dirname(about$run))) {
    harmful <- rows[about$outcome[rows] == "harmful"]
    expect_gte(mean(!is.na(first[harmful])), 8 / 10)
    expect_gte(mean((first == about$finding)[harmful] %in% TRUE), 2 / 3)
    expect_lte(mean(!is.na(first[rows[about$outcome[rows] == "healthy"]])), 1 / 20)
  }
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
    c(".:Loss/train", ".:Loss/val"), c(".:loss", ".:val_loss"), c("train:rmse", "test:rmse"),
    c(".:Training loss", ".:Loss (avg on test)")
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
  expect_length(findings_for(".:loss" = flat, ".:val_loss" = 40 - 0:4 / 2), 0)
  expect_equal(findings_for(".:loss" = flat, ".:val_loss" = 40 - 0:4 / 20), "not_learning")
  expect_length(findings_for(".:d_loss" = flat), 0)
  expect_length(findings_for("critic:loss" = flat), 0)
  expect_length(findings_for(".:loss" = 1:200, ".:reward" = 1:200), 0)
  expect_length(findings_for(".:temperature" = flat), 0)
})

test_that("a flat loss is found through the noise of its batches", {
  withr::local_seed(1)
  noisy <- function(course) findings_for(".:loss" = course * exp(stats::rnorm(2000, sd = 0.3)))
  expect_gte(sum(unlist(replicate(40, noisy(2.3))) == "not_learning"), 28)
  expect_length(unlist(replicate(40, noisy(seq(2.3, 1.5, length.out = 2000)))), 0)
})

test_that("a loss is judged against its baseline once the fit has ended or the loss has levelled", {
  expect_equal(fit_findings(c(1.4, 0.97), 0.6), "not_learning")
  expect_length(fit_findings(c(1.4, 0.9), 0.6), 0)
  expect_length(fit_findings(c(800, 100, 20, 9, 4, 2), has_ended = FALSE), 0)
  expect_length(fit_findings(c(1, 1, 1), has_ended = FALSE), 0)
  expect_equal(fit_findings(c(3, rep(1, 7)), has_ended = FALSE), "not_learning")
  # It has done all its learning within the first epoch.
  expect_length(fit_findings(rep(0.2, 10)), 0)
})

test_that("a rate far too high is found without a watcher", {
  found <- diagnose_fit(c(96, 1.31, 1.03, rep(1, 7)), c(20, rep(0.1, 9)))
  expect_equal(found$finding, "updates_too_large")
  expect_match(found$evidence, "by 20 times .* constant output would give 1[.]")

  loss <- c(155, 2.11, 1.66, rep(c(1.62, 1.63, 1.61), 3))
  found <- diagnose_curves("train:loss" = loss, "valid:loss" = loss)
  expect_match(found$evidence, "guessing among 5 classes")
  expect_match(found$advice, "a watcher would tell more")
  with_accuracy <- function(x) findings_for(".:epoch_loss" = loss[-1], ".:acc" = rep(x, 11))
  expect_equal(lapply(c(0.21, 0.5), with_accuracy), list("not_learning", character()))
  expect_length(findings_for(".:epoch_mse" = loss), 0)
  expect_length(findings_for(".:epoch_loss" = c(155, 40, 9, loss[-1])), 0)
})

test_that("a loss diverges if it ends where it began or above, and not once it has converged", {
  expect_equal(findings_for(".:loss" = c(0.6, 2.7, 1.25)), "diverging")
  expect_length(findings_for(".:loss" = c(0.6, 2.7, 0.5)), 0)
  expect_equal(findings_for(".:loss" = c(1 / 1:10, 1:10 / 5)), "diverging")
  converged <- c(2, 1, 0.1, seq(1e-6, 9e-6, length.out = 2000))
  expect_length(findings_for(".:loss" = converged), 0)
  expect_length(fit_findings(1:10 / 1000), 0)
  expect_equal(fit_findings(c(0.6, 2.7, 1.25) / 2.3), "diverging")
})

test_that("noise that happens to start low is no divergence", {
  withr::local_seed(1)
  found <- replicate(30, findings_for(".:loss" = c(0.04, 0.08, stats::runif(98))))
  expect_false("diverging" %in% unlist(found))
})

test_that("a rate that has collapsed is the cause, unless a plateau brought it down", {
  loss <- c(0.6, rep(0.4, 9))
  expect_equal(findings_for(".:loss" = loss, ".:lr" = 5 * 10^-(6:15)), "rate_collapsed")
  on_plateau <- 10^-c(2, 3, 5, 6, 7, 8, 8, 8, 8, 8)
  expect_length(fit_findings(loss, "train:lr" = on_plateau), 0)
  expect_equal(fit_findings(loss + 0.3, "train:lr" = on_plateau), "rate_collapsed")
  expect_length(fit_findings(loss + 0.3, "train:lr" = c(10:2 / 100, 1e-14)), 0)
  expect_length(fit_findings(loss, "train:lr/a" = 10^-(6:15), "train:lr/b" = rep(0.1, 10)), 0)
})

test_that("a validation loss that never improves is a fault, unless it was good from the start", {
  train <- 0.7 / 1:10
  with_valid <- function(valid) findings_for("train:loss" = train, "valid:loss" = valid)
  expect_equal(with_valid(rep(0.7, 10)), "not_generalising")
  expect_equal(with_valid(0.7 + 1:10 / 10), "not_generalising")
  expect_length(with_valid(rep(0.3, 10)), 0)
  expect_length(with_valid(20 * train), 0)
})

test_that("overfitting is measured against the gain too, unless the best model is kept", {
  fit <- function(...) fit_findings(1 / 1:12, "valid:loss" = c(0.9, 0.8 + 0:10 / 100), ...)
  expect_length(fit("valid:constant_baseline" = 2), 0)
  expect_equal(fit("valid:constant_baseline" = 1), "overfitting")
  expect_length(fit("valid:constant_baseline" = 1, "train:best_model_kept" = 1), 0)
})

test_that("slow learning needs a loss that still falls, and weights that are still on their way", {
  slow <- seq(1, 0.7, length.out = 10)
  expect_equal(fit_findings(slow, 0.03), "updates_too_small")
  expect_length(fit_findings(slow, 0.03, has_ended = FALSE), 0)
  expect_length(fit_findings(slow, 0.2), 0)
  expect_length(fit_findings(slow, 0.2 / 1:10), 0)
  expect_length(fit_findings(0.7 + 0.3 / (1:10)^2, 0.03), 0)
  expect_length(fit_findings(slow - 0.3, 0.03), 0)
})

test_that("a finding about magnitudes needs harm", {
  flat <- list(".:epoch_loss" = rep(0.8, 6))
  falling <- list(".:epoch_loss" = c(900, 1 / 1:5))
  gradients <- paste0("layers:gradient_norm/", 1:3, ".weight")
  signs <- list(
    updates_too_large = list("layers:update_ratio/a.weight" = c(9, 0.01, 0.01)),
    updates_too_small = list("layers:update_ratio/a.weight" = rep(1e-6, 3)),
    saturated_units = list("layers:saturated_outputs/a" = c(0.2, 0.9)),
    vanishing_gradients = named(list(1e-5, 1e-3, 1), gradients),
    unscaled_inputs = list("watch:found_unscaled_inputs" = 200)
  )
  for (finding in names(signs)) {
    expect_equal(do.call(findings_for, c(signs[[finding]], flat)), finding)
    expect_length(do.call(findings_for, c(signs[[finding]], falling)), 0)
    expect_length(do.call(findings_for, signs[[finding]]), 0)
  }
  # After a long first step, hard data leaves much of the loss.
  leap <- c(5, rep(0.1, 9))
  expect_length(fit_findings(c(12, rep(0.8, 9)), leap), 0)
  expect_equal(fit_findings(c(12, 6, 3, 2, 1, rep(0.8, 5)), leap), "updates_too_large")
})

test_that("units that are dead at the last point are harm in themselves", {
  expect_equal(findings_for("layers:dead/relu" = c(0.1, 0.5, 0.97)), "dead_units")
  zeros <- function(a, b) {
    diagnose_curves("layers:zero_gradients/a.bias" = a, "layers:zero_gradients/b.bias" = b)$where
  }
  expect_equal(list(zeros(1, 0), zeros(1, 1), zeros(0.9, 0)), list("a", character(), character()))
})

test_that("one cause brings no second", {
  fit <- function(...) fit_findings(1:6, 9, "watch:found_unscaled_inputs" = 200, ...)
  expect_equal(fit(), "unscaled_inputs")
  expect_equal(fit("watch:found_gradients_not_zeroed" = 1), "gradients_not_zeroed")
  expect_equal(fit("watch:found_non_finite" = 1), c("unscaled_inputs", "non_finite"))
  expect_equal(fit("watch:found_non_finite_data" = 1), "non_finite")
})

test_that("what a training has got over is no finding", {
  expect_length(findings_for(".:loss" = c(3, NaN, 1)), 0)
  expect_length(findings_for("layers:dead/relu" = c(1, 1, 1, 0.3)), 0)
  expect_length(findings_for("layers:no_gradient/w" = 1, "layers:gradient_norm/w" = c(0, 1)), 0)
})

test_that("any curves at all can be diagnosed", {
  withr::local_seed(1)
  measures <- c(
    "gradient_norm", "update_ratio", "dead", "saturated_outputs", "zero_gradients",
    names(parameter_evidence)
  )
  names <- c(
    outer(paste0("layers:", measures), paste0("/", c("a", "b", "c"), ".weight"), paste0),
    paste0("watch:", c("gradient_norm", "weight_norm", "found_non_finite", "lr")),
    paste0("watch:found_", c("eval_mode", "shifted_inputs")), paste0("train:", luz_tags),
    "valid:constant_baseline",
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
