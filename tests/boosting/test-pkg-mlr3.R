lgr::get_logger("mlr3")$set_threshold("off")
rpart <- function(...) mlr3::lrn("regr.rpart", minsplit = 4, ...)
costs <- paradox::to_tune(0.001, 0.5, logscale = TRUE)
three_folds <- mlr3::rsmp("cv", folds = 3)

tune_mtcars <- function(callbacks, learner = rpart(cp = costs), measure = mlr3::msr("regr.mae"),
                        tuner = mlr3tuning::tnr("grid_search", resolution = 3, batch_size = 2),
                        task = mlr3::tsk("mtcars")) {
  mlr3tuning::tune(tuner, task, learner, three_folds, measure, callbacks = callbacks)
}

expect_as_archive <- function(sweep, instance, n = 3) {
  metric <- instance$archive$cols_y
  settings <- settings_of(sweep, metric)
  is_falling <- !instance$objective$measures[[1]]$minimize
  expect_equal(settings$mean, sort(instance$archive$data[[metric]], decreasing = is_falling))
  expect_equal(unique(settings$n), n)
  winner <- instance$archive$best()$x_domain[[1]]
  expect_equal(lapply(settings[names(winner)], `[[`, 1), winner)
}

test_that("a tuning gives the ranking of its archive, and its results are unchanged", {
  logdir <- local_test_logdir()
  callback <- mlr3_callback_tensorboard()
  logged <- seeded(tune_mtcars(callback))
  plain <- seeded(tune_mtcars(NULL))
  expect_identical(logged$seed, plain$seed)
  expect_identical(logged$value$archive$data$regr.mae, plain$value$archive$data$regr.mae)
  expect_identical(get_default_logdir(), logdir)

  sweep <- sweeps_in(logdir)
  expect_as_archive(sweep, plain$value)
  expect_equal(range(read_trials(sweep)$cp), c(0.001, 0.5))
  expect_same_import(plain$value, sweep, "regr.mae")

  pooled <- seeded(tune_mtcars(callback, measure = mlr3::msr("regr.rmse", average = "micro")))$value
  expect_as_archive(setdiff(sweeps_in(logdir), sweep), pooled, n = 1)
})

test_that("a tuning says how many trials it will have, if that is known", {
  design <- data.table::data.table(cp = c(-3, -2))
  evals <- function(n) mlr3tuning::trm("evals", n_evals = n)
  cases <- list(
    list(mlr3tuning::tnr("grid_search", resolution = 2), NULL, 6),
    list(mlr3tuning::tnr("grid_search", resolution = 9), evals(1), 3),
    list(mlr3tuning::tnr("random_search", batch_size = 2), evals(3), 12),
    list(mlr3tuning::tnr("design_points", design = design), NULL, 6),
    list(mlr3tuning::tnr("random_search"), mlr3tuning::trm("perf_reached", level = 1e9), NULL)
  )
  for (case in cases) {
    logdir <- local_test_logdir()
    seeded(mlr3tuning::tune(
      case[[1]], mlr3::tsk("mtcars"), rpart(cp = costs), three_folds,
      terminator = case[[2]], callbacks = mlr3_callback_tensorboard()
    ))
    expect_equal(sweep_sizes(logdir), as.double(rep(case[[3]], nrow(read_trials(logdir)))))
    expect_equal(nrow(read_trials(logdir)), case[[3]] %||% 3)
  }
})

test_that("a trial lasts as long as its learner took, live and afterwards", {
  slow <- mlr3::lrn("classif.debug", sleep_train = function() 0.2, x = paradox::to_tune(0, 1))
  tuner <- mlr3tuning::tnr("grid_search", resolution = 1)
  for (average in c("macro", "micro")) {
    logdir <- local_test_logdir()
    measure <- mlr3::msr("classif.ce", average = average)
    callback <- mlr3_callback_tensorboard()
    instance <- seeded(tune_mtcars(callback, slow, measure, tuner, mlr3::tsk("iris")))$value
    expect_gte(sum(read_trials(logdir)$duration), 0.6)
    logdir <- local_test_logdir()
    suppressMessages(log_history(instance))
    seconds <- instance$archive$data$runtime_learners
    expect_equal(sum(read_trials(logdir)$duration), seconds, tolerance = 1e-4)
  }
})

test_that("each outer fold of a nested resampling is a sweep", {
  logdir <- local_test_logdir()
  tuned <- mlr3tuning::auto_tuner(
    mlr3tuning::tnr("random_search", batch_size = 2), rpart(cp = costs), three_folds,
    term_evals = 2, callbacks = mlr3_callback_tensorboard()
  )
  outer <- mlr3::rsmp("cv", folds = 2)
  result <- seeded(mlr3::resample(mlr3::tsk("mtcars"), tuned, outer, store_models = TRUE))$value
  best <- vapply(sweeps_in(logdir), function(x) settings_of(x, "regr.mse")$mean[[1]], 1)
  expect_equal(sort(unname(best)), sort(mlr3tuning::extract_inner_tuning_results(result)$regr.mse))
})

test_that("Hyperband's candidates stay apart, also where their values repeat", {
  loadNamespace("mlr3hyperband")
  logdir <- local_test_logdir()
  learner <- mlr3::lrn(
    "classif.debug",
    iter = paradox::to_tune(paradox::p_int(1, 2, tags = "budget")), x = paradox::to_tune(c(0, 1))
  )
  instance <- seeded(tune_mtcars(
    mlr3_callback_tensorboard(), learner, mlr3::msr("classif.acc"), mlr3tuning::tnr("hyperband"),
    mlr3::tsk("iris")
  ))$value
  expect_as_archive(logdir, instance)
  expect_true(2 %in% read_trials(logdir)$evaluation)
})

test_that("a failure has its message, and the score of a fallback counts as in the archive", {
  logdir <- local_test_logdir()
  learner <- mlr3::lrn("classif.debug", error_train = paradox::to_tune(0, 1))
  tune_debug <- function() {
    tuner <- mlr3tuning::tnr("grid_search", resolution = 2)
    iris <- mlr3::tsk("iris")
    tune_mtcars(mlr3_callback_tensorboard(), learner, mlr3::msr("classif.ce"), tuner, iris)
  }
  expect_error(suppressWarnings(seeded(tune_debug())), "classif.debug->train")
  trials <- read_trials(logdir)
  expect_equal(unique(trials$status[trials$error_train == 1]), "failure")
  expect_identical(get_default_logdir(), logdir)

  logdir <- local_test_logdir()
  learner$encapsulate("evaluate", mlr3::lrn("classif.featureless"))
  instance <- seeded(tune_debug())$value
  expect_as_archive(logdir, instance)
  expect_equal(sum(grepl("classif.debug->train", list_runs(logdir)$error, fixed = TRUE)), 3)
  expect_same_import(instance, sweeps_in(logdir), "classif.ce")
})

test_that("the rounds of xgboost land in their trial, with or without its callback", {
  loadNamespace("mlr3learners")
  curves <- lapply(list(list(), list(xgb_callback_tensorboard())), function(callbacks) {
    logdir <- local_test_logdir()
    learner <- mlr3::lrn(
      "regr.xgboost",
      nrounds = 4, max_depth = paradox::to_tune(1, 3), validate = "test", callbacks = callbacks
    )
    instance <- seeded(tune_mtcars(mlr3_callback_tensorboard(), learner))$value
    expect_as_archive(logdir, instance)
    points_of(sweeps_in(logdir))
  })
  expect_equal(nrow(curves[[1]]), 9 * 5)
  expect_equal(curves[[1]], curves[[2]], tolerance = 1e-6)
})

test_that("the workers of future and mirai log their own trials", {
  expect_from_workers <- function() {
    logdir <- local_test_logdir()
    expect_as_archive(logdir, seeded(tune_mtcars(mlr3_callback_tensorboard()))$value)
    expect_no_match(list.files(logdir, recursive = TRUE), sprintf("[.]%d[.]", Sys.getpid()))
  }
  local({
    mirai::daemons(1, .compute = "mlr3_parallelization")
    withr::defer(mirai::daemons(0, .compute = "mlr3_parallelization"))
    expect_from_workers()
  })
  withr::defer(future::plan("sequential"))
  future::plan("multisession", workers = I(1))
  expect_from_workers()
})

test_that("a failure to log gives one warning, and the tuning goes on", {
  callback <- mlr3_callback_tensorboard(unwritable_logdir())
  warnings <- capture_warnings(instance <- tune_mtcars(callback))
  expect_length(warnings, 1)
  expect_equal(instance$archive$n_evals, 3)
})

test_that("a benchmark and a resampling give their aggregated scores", {
  logdir <- local_test_logdir()
  learners <- list(rpart(), mlr3::lrn("regr.featureless"))
  design <- mlr3::benchmark_grid(mlr3::tsk("mtcars"), learners, mlr3::rsmp("cv", folds = 3))
  result <- seeded(mlr3::benchmark(design))$value
  expect_message(log_history(result, "all", measures = mlr3::msrs(c("regr.mae", "regr.rsq"))))
  expect_equal(
    settings_of(file.path(logdir, "all"), "regr.rsq")$mean,
    sort(result$aggregate(mlr3::msr("regr.rsq"))$regr.rsq, decreasing = TRUE)
  )
  expect_message(log_history(result$resample_result(1), "one"))
  expect_equal(
    settings_of(file.path(logdir, "one"), "regr.mse")$mean,
    unname(result$resample_result(1)$aggregate())
  )
})
