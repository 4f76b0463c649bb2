withr::local_seed(1) # tune needs the random numbers to have been started

tree <- parsnip::decision_tree("regression", min_n = tune::tune())
errors <- yardstick::metric_set(yardstick::rmse, yardstick::rsq, yardstick::msd)
sizes <- data.frame(min_n = c(4L, 30L, 10L))
cars_folds <- withr::with_seed(1, rsample::vfold_cv(mtcars, v = 3))

tune_cars <- function(metrics, folds = cars_folds, ...) {
  tune::tune_grid(tree, mpg ~ wt + hp, folds, grid = sizes, metrics = metrics, ...)
}

# In the order of show_best(), with its means and counts.
expect_as_tune <- function(sweep, result, metric = "rmse") {
  best <- tune::show_best(result, metric = metric, n = Inf)
  best <- best[best$n > 0, ]
  columns <- c(tune::.get_tune_parameter_names(result), "mean", "n")
  ours <- utils::head(as.data.frame(settings_of(sweep, metric)), nrow(best))
  expect_equal(as.list(ours[columns]), as.list(best[columns]))
}

test_that("a grid gives tune's own ranking by each metric, and its results are unchanged", {
  logdir <- local_test_logdir()
  metrics <- tune_metrics_tensorboard(errors, cars_folds)
  control <- tune::control_grid(save_pred = TRUE)
  logged <- seeded(tune_cars(metrics, control = control))
  plain <- seeded(tune_cars(errors, control = control))
  expect_identical(logged$seed, plain$seed)
  expect_identical(logged$value$.metrics, plain$value$.metrics)
  expect_identical(gather(logged$value$.notes, "note"), gather(plain$value$.notes, "note"))

  sweep <- sweeps_in(logdir)
  for (metric in c("rmse", "rsq", "msd")) expect_as_tune(sweep, plain$value, metric)
  expect_output(print(settings_of(sweep, "msd")), "Closer to zero.* as the log records")
  expect_same_import(plain$value, sweep, "rmse")
  expect_equal(read_trials(sweep)$duration, rep(NA_real_, 9))
  expect_equal(sweep_sizes(sweep), rep(9, 9))

  # The result keeps the metric set, and calls it again. That is no tuning.
  tune::compute_metrics(logged$value, metrics)
  linear <- parsnip::linear_reg()
  expect_silent(tune::last_fit(linear, mpg ~ wt, rsample::initial_split(mtcars), metrics = metrics))
  expect_equal(nrow(read_trials(logdir)), 9)
  expect_message(tune::fit_resamples(linear, mpg ~ wt, cars_folds, metrics = metrics), "Logging to")
  expect_equal(settings_of(setdiff(sweeps_in(logdir), sweep), "rmse")$n, 3)
})

test_that("a fold's trials are there before the next fold is fitted", {
  logdir <- local_test_logdir()
  count <- function(fit) length(list.files(logdir, "tfevents", recursive = TRUE))
  result <- suppressMessages(tune_cars(
    tune_metrics_tensorboard(errors, cars_folds),
    control = tune::control_grid(extract = count)
  ))
  expect_equal(unlist(tune::collect_extracts(result)$.extracts), rep(c(0, 3, 6), each = 3))
})

test_that("submodels, recipe steps and repeated folds that hold out the same rows are told apart", {
  logdir <- local_test_logdir()
  data <- transform(mtcars, am = factor(am))
  folds <- withr::with_seed(1, rsample::group_vfold_cv(data, cyl, repeats = 2, v = 2))
  folds$splits[3:4] <- folds$splits[1:2]
  recipe <- recipes::step_poly(recipes::recipe(am ~ wt + hp, data), wt, degree = tune::tune())
  boosted <- parsnip::boost_tree("classification", trees = tune::tune())
  scores <- yardstick::metric_set(yardstick::mn_log_loss, yardstick::accuracy)
  result <- suppressMessages(tune::tune_grid(
    boosted, recipe, folds,
    grid = expand.grid(trees = c(2L, 6L), degree = 1:2),
    metrics = tune_metrics_tensorboard(scores, folds)
  ))
  expect_as_tune(logdir, result, "mn_log_loss")
  expect_as_tune(logdir, result, "accuracy")
})

test_that("the apparent error of a bootstrap is no fold", {
  logdir <- local_test_logdir()
  folds <- withr::with_seed(1, rsample::bootstraps(mtcars, 2, apparent = TRUE))
  result <- suppressMessages(tune_cars(tune_metrics_tensorboard(errors, folds), folds))
  expect_as_tune(logdir, result)
  expect_equal(unique(read_trials(logdir)$folds), 2)
})

test_that("a fit that fails is a failed trial, with its message", {
  logdir <- local_test_logdir()
  recipe <- recipes::step_poly(recipes::recipe(mpg ~ cyl, mtcars), cyl, degree = tune::tune())
  result <- suppressMessages(tune::tune_grid(
    parsnip::linear_reg(), recipe, cars_folds,
    grid = data.frame(degree = c(1, 5)), metrics = tune_metrics_tensorboard(errors, cars_folds)
  ))
  expect_as_tune(logdir, result)
  expect_equal(settings_of(logdir, "rmse")$failed, c(0, 3))
  expect_equal(sum(grepl("less than number of unique points", list_runs(logdir)$error)), 3)
})

test_that("a Bayesian search is one sweep, with the results that it started from", {
  logdir <- local_test_logdir()
  initial <- suppressMessages(tune_cars(errors))
  result <- seeded(tune::tune_bayes(
    tree, mpg ~ wt + hp, cars_folds,
    initial = initial, iter = 2, metrics = tune_metrics_tensorboard(errors, cars_folds)
  ))$value
  sweep <- sweeps_in(logdir)
  expect_equal(nrow(read_trials(sweep)), 15)
  expect_length(sweep_sizes(sweep), 0)
  expect_as_tune(sweep, result)
  expect_same_import(result, sweep, "rmse")
})

test_that("a candidate that a race dropped does not win on its few folds", {
  logdir <- local_test_logdir()
  # The first folds are easy, so that a poor candidate has a lower mean there than the best on all.
  x <- rep(seq(-1, 1, length.out = 20), 5)
  data <- data.frame(x, y = x^2 + sin(1:100) * rep(c(0.01, 0.01, 0.01, 3, 3), each = 20))
  splits <- lapply(1:5, function(fold) {
    rows <- 1:20 + 20L * (fold - 1L)
    rsample::make_splits(list(analysis = setdiff(1:60, rows), assessment = rows), data)
  })
  folds <- rsample::manual_rset(splits, paste0("Fold", 1:5))
  recipe <- recipes::step_poly(recipes::recipe(y ~ x, data), x, degree = tune::tune())
  rmse <- yardstick::metric_set(yardstick::rmse)
  result <- seeded(finetune::tune_race_anova(
    parsnip::linear_reg(), recipe, folds,
    grid = data.frame(degree = 1:3), metrics = tune_metrics_tensorboard(rmse, folds),
    control = finetune::control_race(randomize = FALSE)
  ))$value
  sweep <- sweeps_in(logdir)
  expect_as_tune(sweep, result)
  settings <- settings_of(sweep, "rmse")
  expect_lt(settings$mean[settings$degree == 1], settings$mean[[1]])
  expect_length(sweep_sizes(sweep), 0)
  expect_same_import(result, sweep, "rmse")
})

test_that("a workflow set is one sweep, with the ids and the ranking of its workflows", {
  logdir <- local_test_logdir()
  models <- list(tree = tree, line = parsnip::linear_reg())
  formulas <- list(wt = mpg ~ wt, hp = mpg ~ hp, broken = mpg ~ absent)
  set <- workflowsets::workflow_set(formulas, models)
  for (id in c("wt_tree", "hp_tree")) set <- workflowsets::option_add(set, grid = sizes, id = id)
  expect_refused(log_history(set), "workflow_map")
  metrics <- tune_metrics_tensorboard(errors, cars_folds)
  map <- function(set) {
    result <- seeded(suppressWarnings(
      workflowsets::workflow_map(set, resamples = cars_folds, metrics = metrics, seed = 1)
    ))
    result$value
  }
  result <- map(set)
  sweep <- sweeps_in(logdir)
  ranked <- subset(workflowsets::rank_results(result[1:4, ], "rmse"), .metric == "rmse")
  settings <- subset(settings_of(sweep, "rmse"), n > 0)
  expect_equal(c(settings[c("wflow_id", "mean", "n")]), c(ranked[c("wflow_id", "mean", "n")]))

  afterwards <- local_test_logdir()
  said <- capture_messages(log_history(result))
  expect_match(said, '"broken_line", "broken_tree"', all = FALSE)
  expect_equal(settings_of(afterwards, "rmse")[names(settings)], settings, ignore_attr = TRUE)

  # Neither the next set nor the next tuning joins it.
  logdir <- local_test_logdir()
  for (i in 1:2) map(set[2, ])
  suppressMessages(tune_cars(metrics))
  ids <- lapply(sweeps_in(logdir), function(sweep) unique(read_trials(sweep)[["wflow_id"]]))
  expect_equal(ids, list("wt_line", "wt_line", NULL))
})

test_that("weights of the resamples give tune's weighted means", {
  logdir <- local_test_logdir()
  weights <- c(0.7, 0.2, 0.1)
  folds <- cars_folds
  has_weights <- utils::packageVersion("tune") >= "2.1.0"
  if (has_weights) {
    folds <- tune::add_resample_weights(folds, weights)
  } else {
    local_mocked_bindings(fold_weights = function(x) named(weights, folds$id))
  }
  result <- suppressMessages(tune_cars(tune_metrics_tensorboard(errors, folds), folds))
  scores <- subset(tune::collect_metrics(result, summarize = FALSE), .metric == "rmse")
  means <- tapply(scores$.estimate, scores$min_n, stats::weighted.mean, weights)
  settings <- settings_of(logdir, "rmse")
  expect_equal(named(settings$mean, settings$min_n), sort(c(means)))
  if (has_weights) expect_as_tune(logdir, result)
  expect_same_import(result, sweeps_in(logdir), "rmse")
})

test_that("the workers of future and mirai log their own trials", {
  expect_from_workers <- function() {
    logdir <- local_test_logdir()
    result <- suppressMessages(tune_cars(tune_metrics_tensorboard(errors, cars_folds)))
    expect_as_tune(logdir, result)
    expect_no_match(list.files(logdir, recursive = TRUE), sprintf("[.]%d[.]", Sys.getpid()))
  }
  local({
    mirai::daemons(2)
    withr::defer(mirai::daemons(0))
    expect_from_workers()
  })
  withr::defer(future::plan("sequential"))
  future::plan("multisession", workers = 2)
  expect_from_workers()
})

test_that("what can't be logged gives one warning or message, and the tuning goes on", {
  logdir <- local_test_logdir()
  plain <- suppressMessages(tune_cars(errors))
  expect_one_warning <- function(metrics, pattern) {
    warnings <- capture_warnings(result <- suppressMessages(tune_cars(metrics)))
    expect_length(warnings, 1)
    expect_match(warnings, pattern)
    expect_identical(result$.metrics, plain$.metrics)
  }
  expect_one_warning(tune_metrics_tensorboard(errors, cars_folds, unwritable_logdir()), "Can't log")
  expect_one_warning(tune_metrics_tensorboard(errors, rsample::loo_cv(mtcars)), "other folds")

  local_mocked_bindings(tune_loop = function() NULL)
  expect_message(metrics <- tune_metrics_tensorboard(errors, cars_folds), "version .* of tune")
  expect_identical(metrics, errors)
  expect_refused(tune_metrics_tensorboard(yardstick::rmse, cars_folds), "`metrics`")
  expect_refused(tune_metrics_tensorboard(errors, mtcars), "`resamples`")
  expect_false(dir.exists(logdir))
})
