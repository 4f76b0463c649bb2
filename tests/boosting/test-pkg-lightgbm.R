lgb_data <- function(rows = 200, seed = 1) {
  data <- boosting_data(rows, seed)
  lightgbm::lgb.Dataset(data$x, label = data$y, free_raw_data = FALSE)
}

lgb_params <- list(
  objective = "poisson", metric = c("l1", "poisson"), num_leaves = 8, learning_rate = 0.5,
  num_threads = 1, verbosity = -1
)

lgb_train <- function(..., nrounds = 5, data = lgb_data(),
                      valids = list(train = data, held_out = lgb_data(80, 2))) {
  lightgbm::lgb.train(lgb_params, data, nrounds, valids, ...)
}

test_that("each set is a run, up to the round at which training stops", {
  logdir <- local_test_logdir()
  callbacks <- list(lgb_callback_tensorboard(logdir))
  expect_silent(model <- lgb_train(nrounds = 200, early_stopping_rounds = 3, callbacks = callbacks))
  scores <- lightgbm::lgb.get.eval.result(model, "held_out", "l1")
  expect_lt(length(scores), 200)
  expect_logged(logdir, "held_out", "l1", scores)
  expect_logged(logdir, "train", "poisson", model$record_evals$train$poisson$eval)
  expect_same_history(model, logdir)

  expected <- list(status = "success", num_leaves = 8, num_iterations = 200)
  expect_equal(as.list(read_trials(logdir))[names(expected)], expected)
})

test_that("the model and the random numbers are the same with the callback", {
  outcome <- function(...) {
    withr::local_seed(1)
    model <- lgb_train(callbacks = list(...))
    list(model$save_model_to_string(), model$best_iter, model$record_evals, stats::runif(1))
  }
  expected <- outcome()
  expect_identical(outcome(lgb_callback_tensorboard(local_test_logdir())), expected)
  callback <- lgb_callback_tensorboard(unwritable_logdir())
  expect_length(warnings_of(expect_identical(outcome(callback), expected)), 1)
})

test_that("cross-validation gives the mean and the spread, if there is one", {
  for (showsd in c(TRUE, FALSE)) {
    logdir <- local_test_logdir()
    folds <- lightgbm::lgb.cv(
      lgb_params, lgb_data(), 50, 3,
      showsd = showsd, eval_train_metric = TRUE, early_stopping_rounds = 2,
      callbacks = list(lgb_callback_tensorboard(logdir))
    )
    expect_logged(logdir, "valid", "l1", folds$record_evals$valid$l1$eval)
    if (showsd) {
      expect_logged(logdir, "train", "poisson_sd", folds$record_evals$train$poisson$eval_err)
    }
    expect_same_history(folds, logdir)
    expect_equal(read_trials(logdir)$status, "success")
  }
})

test_that("further rounds go on from the model's last", {
  logdir <- local_test_logdir()
  model <- lgb_train(init_model = lgb_train(), callbacks = list(lgb_callback_tensorboard(logdir)))
  expect_logged(logdir, "train", "l1", model$record_evals$train$l1$eval, 6:10)
  expect_same_history(model, logdir)
})

test_that("one callback serves several trials, and lightgbm() too", {
  root <- local_test_logdir()
  callbacks <- list(lgb_callback_tensorboard())
  with_trial(root, list(fold = 1), lgb_train(callbacks = callbacks), name = "a")
  with_trial(root, list(fold = 2), name = "b", {
    lightgbm::lightgbm(
      lgb_data(),
      params = lgb_params, nrounds = 2, verbose = -1, num_threads = 1,
      valids = list(test = lgb_data(80, 2)), callbacks = callbacks
    )
  })
  expect_equal(unique(points_of(root)$run), c("a/held_out", "a/train", "b/test"))
  expect_equal(read_trials(root)$status, c("success", "success"))
})

test_that("an error is a failure, and keeps the rounds before it", {
  logdir <- local_test_logdir()
  crash <- structure(function(env) if (env$iteration == 3) stop("crash"), name = "crash")
  expect_error(lgb_train(callbacks = list(crash, lgb_callback_tensorboard(logdir))), "crash")
  expect_equal(read_trials(logdir)$status, "failure")
  expect_equal(max(points_of(logdir)$step), 2)
})

test_that("training without an evaluation set is pointed out", {
  callback <- lgb_callback_tensorboard(local_test_logdir())
  expect_message(model <- lgb_train(valids = list(), callbacks = list(callback)), "no metrics")
  expect_refused(log_history(model), "no metrics")
})

test_that("more rounds in the same directory are a restart, with the total and a new status", {
  logdir <- local_test_logdir()
  callbacks <- list(lgb_callback_tensorboard(logdir))
  first <- lgb_train(callbacks = callbacks)
  second <- lgb_train(init_model = first, callbacks = callbacks)
  scores <- c(first$record_evals$train$l1$eval, second$record_evals$train$l1$eval)
  expect_logged(logdir, "train", "l1", scores, 1:10)
  expected <- data.frame(status = "success", num_iterations = 10)
  expect_equal(read_trials(logdir)[names(expected)], expected)

  crash <- structure(function(env) if (env$iteration == 13) stop("crash"), name = "crash")
  expect_error(lgb_train(init_model = second, callbacks = c(callbacks, crash)), "crash")
  expect_equal(read_trials(logdir)$status, "failure")
})

test_that("two `eval` functions give each metric once, with its direction", {
  own <- function(name, sign) {
    function(prediction, data) {
      list(name = name, value = sign * mean(prediction), higher_better = sign > 0)
    }
  }
  eval <- list(own("my_loss", 1), own("my_score", -1))
  cv <- function(...) lightgbm::lgb.cv(lgb_params, lgb_data(), 5, 3, ...)
  train <- function(...) lgb_train(valids = list(valid = lgb_data(80, 2)), ...)
  for (fit in list(train, cv)) {
    logdir <- local_test_logdir()
    model <- fit(eval = eval, callbacks = list(lgb_callback_tensorboard(logdir)))
    metrics <- c("l1", "poisson", "my_loss", "my_score")
    expect_setequal(sub("_sd$", "", points_of(logdir)$tag), metrics)
    expect_logged(logdir, "valid", "l1", model$record_evals$valid$l1$eval[1:5 * 2])
    expect_same_history(model, logdir)
    goal_of <- function(metric) attr(read_trials(logdir, metric), "ranking")$goal
    goals <- expect_silent(vapply(paste0("valid/", metrics), goal_of, "", USE.NAMES = FALSE))
    expect_equal(goals, c("min", "min", "max", "min"))
  }
})
