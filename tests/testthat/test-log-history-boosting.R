# What needs neither xgboost nor LightGBM. tests/boosting has the tests on the real packages.

test_that("xgboost's columns are split into any set and any of its metrics", {
  withr::local_seed(1)
  metrics <- c("rmse", "poisson_nloglik", "tweedie_nloglik@1.5", "ndcg@5_", "map_", "error@0.7")
  for (round in 1:20) {
    logdir <- local_test_logdir()
    cells <- expand.grid(
      tag = sample(metrics, 2), run = sample(c("a", "a_b", "test", "my_own_set"), 2),
      stringsAsFactors = FALSE
    )
    columns <- named(as.list(1:4), paste(cells$run, cells$tag, sep = "_"))
    log_history(structure(list(), evaluation_log = c(iter = 7, columns), class = "xgb.Booster"))
    for (i in 1:4) expect_curve(logdir, cells$run[[i]], cells$tag[[i]], i, 7)
  }
})

test_that("cross-validations give a mean and a spread", {
  logdir <- local_test_logdir()
  log <- data.frame(iter = 1:2, test_my_mean_mean = c(4, 3), test_my_mean_std = c(2, 1))
  log_history(structure(list(evaluation_log = log), class = "xgb.cv.synchronous"), run = "x")
  records <- list(start_iter = 3, valid = list(l2 = list(eval = list(4, 3), eval_err = list(2, 1))))
  log_history(structure(list(record_evals = records), class = "lgb.CVBooster"), run = "l")
  expect_curve(logdir, "x/test", "my_mean", c(4, 3))
  expect_curve(logdir, "x/test", "my_mean_sd", c(2, 1))
  expect_curve(logdir, "l/valid", "l2_sd", c(2, 1), 3:4)
})

test_that("a set's name cannot lead out of the logdir", {
  logdir <- local_test_logdir()
  metric <- list(l2 = list(eval = list(1)))
  records <- list(start_iter = 1, train = metric, `../out` = metric)
  model <- structure(list(record_evals = records), class = "lgb.Booster")
  expect_error(log_history(model), class = "tfevents_error")
  expect_false(dir.exists(logdir))
})

test_that("the status is how the training's function ends", {
  train <- function(logdir, code) {
    options <- boosting_options(logdir, record = FALSE)
    tracker <- start_boosting(options, environment(), "test", list(depth = 2), c(1, 3))
    track_round(tracker, 1, xgboost_round(rbind(`test-rmse` = c(1, 3)), "test"))
    code
  }
  root <- local_test_logdir()
  train(file.path(root, "a"), NULL)
  expect_error(train(file.path(root, "b"), stop("crash")), "crash")
  expect_equal(status_of(root), c("success", "failure"))
  expect_curve(root, "b/test", "rmse", 2)
  expect_curve(root, "b/test", "rmse_sd", sqrt(2))
  expect_silent(train(file.path(root, "b"), NULL))
  expect_equal(session_records(file.path(root, "b")), c("start", "failure", "start", "success"))
})

test_that("TensorBoard serves a score that records its goal", {
  logdir <- local_test_logdir()
  score <- list(data_name = "valid", name = "gini", value = 0.5, higher_better = TRUE)
  log_event(!!!lightgbm_round(list(score, score), NULL), step = 1)
  expect_equal(read_scalars(logdir)$tag, "gini")
  expect_equal(attr(read_trials(logdir, "valid/gini", depth = 0), "ranking")$goal, "max")
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    expect_equal(rows_where(rows, tag = "gini")[[1]]$value, 0.5)
  }
})
