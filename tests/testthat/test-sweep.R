# `scores` has, for each value of `k`, its score in each fold that it was tried on.
sweep_of <- function(scores, goal = "min", folds = 2, env = parent.frame()) {
  sweep <- suppressMessages(open_sweep(new_sweep(), local_test_logdir(env)))
  for (k in seq_along(scores)) {
    candidate <- add_candidate(sweep, list(k = k), folds = folds)
    for (fold in seq_along(scores[[k]])) log_fold(candidate, fold, c(x = scores[[k]][[fold]]), goal)
  }
  sweep
}

test_that("settings are ranked as the goal says, and those that lack folds come last", {
  withr::local_seed(1)
  costs <- list(min = identity, max = `-`, zero = abs)
  for (goal in rep(names(costs), 3)) {
    scores <- lapply(sample(3, 5, TRUE), rnorm)
    settings <- summarise_trials(sweep_of(scores, goal, folds = 3)$logdir, "x")
    expect_equal(settings$k, order(lengths(scores) < 3, costs[[goal]](vapply(scores, mean, 1))))
  }
  expect_output(print(summarise_trials(sweep_of(list(1, 2:3))$logdir, "x")), "come last")
})

test_that("of tied candidates the first wins", {
  expect_equal(summarise_trials(sweep_of(rep(list(1:2), 12))$logdir, "x")$k, 1:12)
})

test_that("the tunings of another package's tuner are apart, but not the folds of one", {
  log_folds <- function(logdir, folds, k, x) {
    for (fold in folds) with_trial(logdir, list(k = k, fold = fold, folds = 2), log_event(loss = x))
  }
  logdir <- local_test_logdir()
  log_folds(file.path(logdir, "first"), 1:2, k = 1, x = 3)
  log_folds(file.path(logdir, "second"), 1, k = 1, x = 1)
  expect_equal(
    as.list(summarise_trials(logdir, "loss"))[c("tuning", "n", "mean")],
    list(tuning = c("first", "second"), n = 2:1, mean = c(3, 1))
  )
  logdir <- local_test_logdir()
  for (fold in 1:2) log_folds(file.path(logdir, fold), fold, k = 1, x = fold)
  expect_equal(summarise_trials(logdir, "loss")$mean, 1.5)
})

test_that("two tunings of the same values are never averaged, with or without folds", {
  for (folds in list(2, NULL)) {
    logdir <- local_test_logdir()
    for (name in c("tree", "forest")) {
      sweep <- suppressMessages(open_sweep(new_sweep(), logdir, name))
      candidate <- add_candidate(sweep, list(k = 1, tuning = "mine"), folds = folds)
      for (fold in seq_len(folds %||% 1)) log_fold(candidate, fold, c(x = nchar(name)), "min")
    }
    settings <- expect_silent(summarise_trials(logdir, "x"))
    expect_equal(
      as.list(settings)[c("tuning", "n", "mean")],
      list(tuning = c("tree", "forest"), n = rep(folds %||% 1, 2), mean = c(4, 6))
    )
    for (inside in c(sweep$logdir, candidate$path)) expect_null(read_trials(inside)[["tuning"]])
  }
})

test_that("the trial of a script around a tuning is no setting, unless it has the metric", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(data = "cars"), {
    sweep <- suppressMessages(open_sweep(new_sweep(), get_default_logdir()))
    log_fold(add_candidate(sweep, list(k = 1), folds = 1), 1, c(x = 2, y = 2), c("min", "min"))
    log_event(y = 1)
  })
  settings <- expect_silent(summarise_trials(logdir, "x"))
  expect_equal(as.list(settings)[1:4], list(k = 1, folds = 1, n = 1, failed = 0))
  expect_equal(summarise_trials(logdir, "y")$mean, 1:2)
})

test_that("a failure counts only with the score of a fallback", {
  sweep <- sweep_of(list(1, 1))
  log_fold(add_candidate(sweep, list(k = 1), folds = 2), 2, c(x = 5), "min", "fell back")
  try(silent = TRUE, with_trial(sweep$logdir, list(k = 2, fold = 2, folds = 2), {
    log_event(x = 9)
    stop("crashed")
  }))
  settings <- suppressMessages(summarise_trials(sweep$logdir, "x"))
  expect_equal(
    as.list(settings)[c("k", "n", "failed", "mean")],
    list(k = 2:1, n = 1:2, failed = 1:0, mean = c(1, 3))
  )
  expect_setequal(list_runs(sweep$logdir)$error, c(NA, "fell back", "crashed"))
})

test_that("odd names stay inside the sweep, and hide none of its own hyperparameters", {
  sweep <- sweep_of(list())
  candidate <- add_candidate(sweep, list(fold = "../a"), list(folds = 7), folds = 1)
  log_fold(candidate, "../../b", c(x = 1), NA)
  expect_equal(
    as.list(read_trials(sweep$logdir))[c("hparam_fold", "hparam_folds", "fold", "folds")],
    list(hparam_fold = "../a", hparam_folds = 7, fold = "../../b", folds = 1)
  )
})

test_that("TensorBoard serves the scores of each trial", {
  logdir <- sweep_of(list(1:2, 3:4))$logdir
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), sort_scalars(read_scalars(logdir)))
  }
})

test_that("a ranking by a training metric says that it is one", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(k = 1), log_event(training = list(rmse = 1), valid = list(rmse = 2)))
  for (rank in c(read_trials, summarise_trials)) {
    expect_output(print(rank(logdir, "training/rmse")), "training metric")
    expect_no_match(capture.output(rank(logdir, "valid/rmse")), "training metric")
  }
})

test_that("a tuning's trials have its code, and no duration unless the tuner tells it", {
  local_project()
  lines <- c(
    "evalq(envir = new.env(parent = asNamespace('tfevents')), {",
    "  sweep <- open_sweep(new_sweep(), 'logs', 'grid', size = 2)",
    "  candidate <- add_candidate(sweep, list(k = 1), folds = 2)",
    "  stopifnot(length(grepRaw('log_fold', serialize(candidate, NULL))) == 0)",
    "  log_fold(candidate, 1, c(x = 1), 'min')",
    "  end_fold(start_fold(candidate, 2, time = 100), c(x = 2), 'min', time = 105)",
    "})"
  )
  expect_equal(run_script(lines)$status, 0)
  trials <- read_trials("logs/grid")
  expect_equal(trials$duration, c(NA, 5))
  for (run in trials$run) {
    story <- describe_trial("logs/grid", run)
    expect_match(story$code, "^[0-9a-f]{7}$")
    expect_equal(story$sweep_size, 2)
  }
})

test_that("the weights of folds give the statistics of cov.wt()", {
  withr::local_seed(1)
  weights <- c(a = 0.5, b = 0.3, c = 0.15, d = 0.05)
  scores <- array(rnorm(24), c(4, 3, 2), list(names(weights), NULL, c("x", "y")))
  sweep <- sweep_of(list())
  for (k in 1:3) {
    candidate <- c(add_candidate(sweep, list(k = k), folds = 4), list(weights = weights))
    for (fold in names(weights)) log_fold(candidate, fold, scores[fold, k, ], "min")
  }
  settings <- summarise_trials(sweep$logdir, c("x", "y"))
  expect_false(is.unsorted(settings$mean))
  for (i in 1:3) {
    truth <- cov.wt(scores[, settings$k[[i]], ], weights)
    expect_equal(
      unlist(settings[i, c("n", "mean", "y", "sd", "y_sd")]),
      c(4, truth$center, sqrt(diag(truth$cov))),
      ignore_attr = TRUE
    )
  }
  expect_equal(summarise_trials(sweep$logdir, "x", over = character())$n, rep(1, 12))
})
