xgb_data <- function(rows = 200, seed = 1) {
  data <- boosting_data(rows, seed)
  xgboost::xgb.DMatrix(data$x, label = data$y, nthread = 1)
}

xgb_params <- list(objective = "count:poisson", max_depth = 4, subsample = 0.8, nthread = 1)

xgb_train <- function(..., params = xgb_params, nrounds = 5,
                      evals = list(train = xgb_data(), held_out = xgb_data(80, 2))) {
  xgboost::xgb.train(params, xgb_data(), nrounds, evals, verbose = 0, ...)
}

test_that("each set is a run, up to the round at which training stops", {
  logdir <- local_test_logdir()
  params <- c(xgb_params, list(eval_metric = c("mae", "poisson-nloglik")))
  callbacks <- list(xgb_callback_tensorboard(logdir))
  expect_silent(
    model <- xgb_train(
      params = params, nrounds = 200, early_stopping_rounds = 3, callbacks = callbacks
    )
  )
  log <- attr(model, "evaluation_log")
  expect_lt(nrow(log), 200)
  expect_logged(logdir, "train", "mae", log$train_mae)
  expect_logged(logdir, "held_out", "poisson_nloglik", log$held_out_poisson_nloglik)
  expect_same_history(model, logdir)

  trial <- as.list(read_trials(logdir))
  expected <- list(
    status = "success", max_depth = 4, nrounds = 200, eval_metric = "mae, poisson-nloglik"
  )
  expect_equal(trial[names(expected)], expected)
  expect_false("validate_parameters" %in% names(trial))
})

test_that("the model and the random numbers are the same with the callback", {
  outcome <- function(...) {
    withr::local_seed(1)
    model <- xgb_train(callbacks = list(...))
    list(xgboost::xgb.save.raw(model), names(attributes(model)), stats::runif(1))
  }
  expected <- outcome()
  expect_identical(outcome(xgb_callback_tensorboard(local_test_logdir())), expected)
  expect_identical(outcome(xgb_callback_tensorboard(nullfile())), expected)
  callback <- xgb_callback_tensorboard(unwritable_logdir())
  expect_length(warnings_of(expect_identical(outcome(callback), expected)), 1)
})

test_that("cross-validation gives the mean and the spread", {
  logdir <- local_test_logdir()
  folds <- xgboost::xgb.cv(
    xgb_params, xgb_data(), 100, 3,
    verbose = FALSE, early_stopping_rounds = 2, callbacks = list(xgb_callback_tensorboard(logdir))
  )
  log <- folds$evaluation_log
  expect_logged(logdir, "test", "poisson_nloglik", log$test_poisson_nloglik_mean)
  expect_logged(logdir, "train", "poisson_nloglik_sd", log$train_poisson_nloglik_std)
  expect_same_history(folds, logdir)
  expect_equal(read_trials(logdir)$status, "success")
})

test_that("odd names, a custom metric and further rounds keep their places", {
  logdir <- local_test_logdir()
  own <- function(prediction, data) list(metric = "my_mean", value = mean(prediction))
  model <- xgboost::xgb.train(
    xgb_params, xgb_data(), 3, list(a = xgb_data(), `a-b_c` = xgb_data(50, 2)),
    custom_metric = own, verbose = 0, callbacks = list(xgb_callback_tensorboard(logdir))
  )
  expect_logged(logdir, "a-b_c", "my_mean", attr(model, "evaluation_log")$a_b_c_my_mean)
  expect_same_history(model, logdir)

  logdir <- local_test_logdir()
  model <- xgb_train(xgb_model = xgb_train(), callbacks = list(xgb_callback_tensorboard(logdir)))
  scores <- utils::tail(attr(model, "evaluation_log")$train_poisson_nloglik, 5)
  expect_logged(logdir, "train", "poisson_nloglik", scores, 6:10)
})

test_that("one callback serves several trials", {
  root <- local_test_logdir()
  callback <- xgb_callback_tensorboard()
  train <- function() xgb_train(evals = list(test = xgb_data()), callbacks = list(callback))
  with_trial(root, list(fold = 1), train(), name = "a")
  with_trial(root, list(fold = 2), train(), name = "b")
  expect_equal(unique(points_of(root)$run), c("a/test", "b/test"))
  expect_equal(read_trials(root)$fold, c(1, 2))
})

test_that("an error is a failure, and keeps the rounds before it", {
  logdir <- local_test_logdir()
  crash <- xgboost::xgb.Callback(f_before_iter = function(env, model, data, evals, iteration) {
    if (iteration == 3) stop("crash")
  })
  expect_error(xgb_train(callbacks = list(xgb_callback_tensorboard(logdir), crash)), "crash")
  expect_equal(read_trials(logdir)$status, "failure")
  expect_equal(max(points_of(logdir)$step), 2)
  trial <- describe_trial(logdir, ".")
  expect_equal(trial$error, "R's last error: crash")
  expect_contains(trial$gaps, "conditions")
  expect_contains(names(trial$packages), "xgboost")
})

test_that("an error that nobody catches is recorded with its traceback", {
  logdir <- local_test_logdir()
  script <- withr::local_tempfile(lines = c(
    "library(xgboost)",
    "crash <- xgb.Callback(f_before_iter = function(env, model, data, evals, iteration) {",
    "  if (iteration == 3) stop('crash')",
    "})",
    "data <- xgb.DMatrix(as.matrix(mtcars[-1]), label = mtcars$mpg, nthread = 1)",
    sprintf("callbacks <- list(tfevents::xgb_callback_tensorboard(%s), crash)", deparse(logdir)),
    "xgb.train(list(nthread = 1), data, 5, evals = list(train = data), callbacks = callbacks)"
  ))
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = FALSE, stderr = FALSE)
  trial <- describe_trial(logdir, ".")
  expect_equal(trial[c("error", "gaps")], list(error = "crash", gaps = NULL))
  expect_match(trial$traceback, 'stop("crash")', fixed = TRUE, all = FALSE)
})

test_that("training without an evaluation set is pointed out", {
  callback <- xgb_callback_tensorboard(local_test_logdir())
  expect_message(model <- xgb_train(evals = list(), callbacks = list(callback)), "no metrics")
  expect_refused(log_history(model), "no metrics")
})

test_that("log_history() takes what xgboost() gives", {
  logdir <- local_test_logdir()
  model <- xgboost::xgboost(
    mtcars[-1], mtcars$mpg,
    nrounds = 3, eval_set = 0.25, monitor_training = TRUE, verbosity = 0, nthreads = 1
  )
  log_history(model, run = "cars")
  expect_logged(logdir, "cars/eval", "rmse", attr(model, "evaluation_log")$eval_rmse)
})

test_that("more rounds in the same directory are a restart, with the total and a new status", {
  logdir <- local_test_logdir()
  callbacks <- list(xgb_callback_tensorboard(logdir))
  model <- xgb_train(xgb_model = xgb_train(callbacks = callbacks), callbacks = callbacks)
  expect_logged(logdir, "train", "poisson_nloglik", attr(model, "evaluation_log")[[2]], 1:10)
  expected <- data.frame(status = "success", nrounds = 10)
  expect_equal(read_trials(logdir)[names(expected)], expected)
})

test_that("in a trial, more rounds are one curve, and another model is another training", {
  root <- local_test_logdir()
  callbacks <- list(xgb_callback_tensorboard())
  with_trial(root, list(depth = 4), name = "t", {
    continued <- xgb_train(xgb_model = xgb_train(callbacks = callbacks), callbacks = callbacks)
    other <- xgb_train(nrounds = 3, callbacks = callbacks)
  })
  scores <- lapply(list(continued, other), function(x) attr(x, "evaluation_log")[[2]])
  expect_logged(root, "t/train", "poisson_nloglik", scores[[1]], 1:10)
  trials <- expect_silent(read_trials(root, "train/poisson_nloglik"))
  expect_equal(trials$run, c("t", "t (2)"))
  expect_equal(trials$best, vapply(scores, min, 1), tolerance = 1e-6)
  expect_equal(trials$status, c("success", "success"))
})

test_that("a seed is a hyperparameter only if it was given", {
  seed_of <- function(params) {
    logdir <- local_test_logdir()
    xgb_train(params = params, callbacks = list(xgb_callback_tensorboard(logdir)))
    read_trials(logdir)[["seed"]]
  }
  expect_null(seed_of(xgb_params))
  expect_equal(seed_of(c(xgb_params, seed = 7L)), 7)
  expect_equal(seed_of(xgboost::xgb.params(seed = 7L, nthread = 1)), 7)
})

test_that("`maximize` says which end of the metric that it is about is best", {
  goal_of <- function(metric, ..., train = xgb_train) {
    logdir <- local_test_logdir()
    train(..., callbacks = list(xgb_callback_tensorboard(logdir)))
    toString(attr(read_trials(logdir, metric), "ranking")[c("goal", "basis")])
  }
  own <- function(prediction, data) list(metric = "my_loss", value = mean(prediction))
  expect_equal(goal_of("held_out/my_loss", custom_metric = own, maximize = TRUE), "max, record")
  cv <- function(...) xgboost::xgb.cv(xgb_params, xgb_data(), 3, 3, verbose = FALSE, ...)
  expect_equal(
    goal_of("test/my_loss", custom_metric = own, maximize = TRUE, train = cv), "max, record"
  )
  params <- c(xgb_params, list(eval_metric = c("mae", "rmse")))
  stopping <- function(...) xgb_train(params = params, early_stopping_rounds = 2, ...)
  expect_equal(goal_of("held_out/rmse", maximize = TRUE, train = stopping), "max, record")
  expect_equal(goal_of("held_out/mae", maximize = TRUE, train = stopping), "min, name")
  expect_equal(goal_of("held_out/rmse", params = params, maximize = TRUE), "min, name")
})
