test_that("each fit gets a directory of its own, announced once", {
  local_stand_ins()
  local_unchosen_logdir()
  callback <- luz_callback_tensorboard(every = 4)
  for (i in 1:2) {
    messages <- capture_messages(fit_stand_in(callback))
    expect_length(messages, 1)
    expect_match(messages, "^Logging to")
  }
  directories <- list.files("logs", full.names = TRUE)
  expect_length(directories, 2)
  for (logdir in directories) {
    expect_named(curve_of(logdir, "train", "batch/loss"), c("4", "8"))
  }
  expect_equal(status_of("logs"), c("success", "success"))
})

test_that("a later fit in a chosen directory records its own hyperparameters and status", {
  local_stand_ins()
  logdir <- local_test_logdir()
  fit <- function(lr, ...) {
    module <- luz::set_opt_hparams(stand_in_module(), lr = lr)
    fit_stand_in(luz_callback_tensorboard(logdir), ..., module = module)
  }
  expect_error(fit(0.1, at_batch(2, 1, function() stop("crash"))), "crash")
  expect_silent(fit(0.2))
  # Those that the user has just logged describe the next fit, and no other.
  log_hparams(lr = 30)
  fit(0.3)
  fit(0.4)
  expect_equal(session_records(logdir), c("start", "failure", rep(c("start", "success"), 3)))
  trials <- read_trials(logdir)
  trials <- trials[order(trials$lr), ]
  expect_equal(trials$lr, c(0.1, 0.2, 0.4, 30))
  expect_equal(trials$status, c("failure", rep("success", 3)))
})

test_that("folds in one trial are trainings that share its hyperparameters and status", {
  local_stand_ins()
  root <- local_test_logdir()
  fit <- function(lr) {
    module <- luz::set_opt_hparams(stand_in_module(), lr = lr)
    callback <- luz_callback_tensorboard(every = 2, histograms = TRUE, watch = list(every = 2))
    min(recorded(fit_stand_in(callback, module = module, epochs = 3), "valid"))
  }
  best <- expect_silent(with_trial(root, list(size = 3), vapply(3:1 / 20, fit, 1), name = "t"))
  trials <- expect_silent(read_trials(root, "valid/loss"))
  expect_equal(trials$run, c("t", "t (2)", "t (3)"))
  expect_equal(trials$best, best)
  expect_equal(unique(trials[c("status", "size")]), data.frame(status = "success", size = 3))
})

test_that("a fit closes its files, unless a trial goes on", {
  local_stand_ins()
  root <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(file.path(root, "a"), hparams = FALSE))
  with_trial(root, NULL, name = "b", {
    fit_stand_in(luz_callback_tensorboard())
    expect_equal(list_runs(root)$state, c("stopped", "running"))
  })
})

test_that("a callback inside a fit logs to it, and leaves it its status", {
  local_stand_ins()
  logdir <- local_test_logdir()
  boost <- function() {
    options <- boosting_options(NULL, record = FALSE)
    tracker <- start_boosting(options, environment(), "trees", list(depth = 2), c(1, 3))
    track_round(tracker, 1, list(trees = list(rmse = 3)))
  }
  expect_silent(fit_stand_in(luz_callback_tensorboard(logdir), at_batch(1, 1, boost)))
  expect_curve(logdir, "trees", "rmse", 3)
  expect_equal(session_records(logdir), c("start", "success"))
  expect_message(boost(), "Logging to")
})

test_that("an interrupt that luz swallows fails the trial around the fit", {
  local_stand_ins()
  root <- local_test_logdir()
  for (epoch in c(2, 0)) {
    with_trial(root, list(), {
      fit_stand_in(luz_callback_tensorboard(), at_batch(epoch, 1, rlang::interrupt))
    })
  }
  runs <- list_runs(root)
  expect_equal(runs$state, c("failure", "success"))
  expect_equal(runs$error, c("Interrupted", NA))
})

test_that("the user's own logging lands in the callback's files", {
  local_stand_ins()
  outer <- local_test_logdir()
  own <- on_hooks(
    on_fit_begin = function(ctx) log_event(train = list(start = 1), step = 0),
    on_epoch_end = function(ctx) {
      log_event(train = list(a = 1), valid = list(b = 2), step = ctx$epoch)
    }
  )
  expect_message(fit_stand_in(luz_callback_tensorboard(), own), "Logging to")
  logdir <- list.files(outer, full.names = TRUE)
  expect_setequal(basename(dirname(event_files(logdir))), c(basename(logdir), "train", "valid"))
  expect_length(event_files(logdir), 3)
  expect_curve(logdir, "train", "start", 1, steps = 0)
  expect_curve(logdir, "valid", "b", c(2, 2))
  expect_equal(get_default_logdir(), outer)
})

test_that("a trial keeps its own directory, hyperparameters and status", {
  local_stand_ins()
  root <- local_test_logdir()
  module <- luz::set_opt_hparams(stand_in_module(), lr = 0.2)
  expect_error(with_trial(root, list(size = 3), name = "t", {
    expect_silent(fit_stand_in(luz_callback_tensorboard(), module = module))
    stop("after the fit")
  }), "after the fit")
  trials <- read_trials(root)
  expected <- data.frame(run = "t", status = "failure", size = 3, lr = 0.2, state = "failure")
  expect_equal(as.data.frame(trials)[names(expected)], expected)
  expect_length(curve_of(root, "t/train", "loss"), 2)

  trial <- start_trial(root, list(size = 4), name = "u")
  fit_stand_in(luz_callback_tensorboard(trial$logdir), module = module)
  expect_equal(status_of(trial$logdir), "unfinished")
})

test_that("hyperparameters can be any R objects", {
  local_stand_ins()
  logdir <- local_test_logdir()
  module <- luz::set_hparams(stand_in_module(), 0, layers = c(4, 2), act = sqrt, lr = "inner")
  fit_stand_in(luz_callback_tensorboard(logdir), module = luz::set_opt_hparams(module, lr = 0.2))
  expect_mapequal(
    as.list(read_trials(logdir)[c(4:8, 10:11)]),
    list(
      `1` = 0, layers = "4, 2", act = '.Primitive("sqrt")', lr = "inner", lr_1 = 0.2,
      optimizer = "torch_optimizer", epochs = 2
    )
  )
})

test_that("early stopping logs the last epoch, whichever callback comes first", {
  local_stand_ins()
  for (weight in c(Inf, -1)) {
    logdir <- local_test_logdir()
    stopper <- luz::luz_callback_early_stopping(min_delta = 100, patience = 2)
    stopper$weight <- weight
    fitted <- fit_stand_in(stopper, luz_callback_tensorboard(logdir), epochs = 10)
    expect_curve(logdir, "valid", "loss", recorded(fitted, "valid"), steps = 1:3)
    expect_length(curve_of(logdir, "train", "epoch_seconds"), 3)
    expect_equal(status_of(logdir), "success")
  }
})

test_that("an interrupt, an error and any other jump keep what was done, and are failures", {
  local_stand_ins()
  outer <- local_test_logdir()
  exits <- list(
    luz_module_fitted = rlang::interrupt,
    error = function() stop("broken"),
    timeout = function() rlang::signal("late", "timeout")
  )
  for (class in names(exits)) {
    logdir <- file.path(outer, class)
    callbacks <- list(luz_callback_tensorboard(logdir), at_batch(2, 3, exits[[class]]))
    result <- tryCatch(do.call(fit_stand_in, callbacks), error = identity, timeout = identity)
    expect_s3_class(result, class)
    expect_named(curve_of(logdir, "valid", "loss"), "1")
    expect_named(curve_of(logdir, "train", "epoch_seconds"), "1")
    expect_equal(status_of(logdir), "failure")
    expect_equal(get_default_logdir(), outer)
  }
})

test_that("auto-resume goes on in the same directory, as if nothing had happened", {
  local_stand_ins()
  local_unchosen_logdir()
  fit <- function(crash_in = 0, logdir = NULL) {
    fit_stand_in(
      luz::luz_callback_auto_resume("state.pt"), luz_callback_tensorboard(logdir, every = 3),
      at_batch(crash_in, 3, function() stop("crash")),
      epochs = 4
    )
  }
  fit(logdir = "unbroken")
  expect_message(expect_error(fit(crash_in = 3), "crash"), "Logging to")
  expect_equal(status_of("logs"), "failure")
  expect_silent(fit())

  logdir <- list.files("logs", full.names = TRUE)
  expect_equal(session_records(logdir), c("start", "failure", "start", "success"))
  expect_length(logdir, 1)
  untimed <- function(scalars) scalars[!grepl("second", scalars$tag), ]
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_equal(untimed(served_scalars(rows)), untimed(as_served("unbroken")))
    expect_length(rows_where(rows, plugin = "graphs"), 1)
  }
})

# Four epochs with auto-resume. A crash comes in the middle of its epoch.
fit_resumable <- function(crash_in = 0, logdir = NULL, ...) {
  fit_stand_in(
    luz::luz_callback_auto_resume("state.pt"), luz_callback_tensorboard(logdir, ...),
    at_batch(crash_in, 3, function() stop("crash")),
    epochs = 4
  )
}

test_that("a trial that is run again goes on in the one that crashed", {
  local_stand_ins()
  local_unchosen_logdir()
  for (below in list(NULL, "", "/fit")) {
    root <- tempfile(tmpdir = ".")
    run_trial <- function(crash_in) {
      with_trial(root, list(size = 3), name = "t", {
        own <- get_default_logdir()
        log_event(note = "before", step = 0)
        fit_resumable(crash_in, if (!is.null(below)) paste0(own, below))
        log_event(after = 1, step = 4)
        with_logdir(own, log_event(late = 2, step = 4))
      })
    }
    expect_error(run_trial(crash_in = 3), "crash")
    expect_silent(run_trial(crash_in = 0))
    expect_equal(list.files(root), "t")
    starts <- rep("start", if (identical(below, "/fit")) 1 else 2) # The fit adds to the trial's.
    expect_equal(session_records(file.path(root, "t")), c(starts, "failure", starts, "success"))
    expect_named(curve_of(root, paste0("t", below, "/valid"), "loss"), as.character(1:4))
    trials <- read_trials(root)
    expect_equal(trials[c("run", "status")], data.frame(run = "t", status = "success"))
    expect_equal(list_runs(root)$error, NA_character_)
    expect_curve(root, "t", "after", 1, 4)
    expect_curve(root, "t", "late", 2, 4)
  }
})

test_that("a trial goes on in the one that crashed, if its fit adds hyperparameters", {
  local_stand_ins()
  root <- local_unchosen_logdir()
  run_trial <- function(crash_in) {
    with_trial(root, list(size = 3), name = "t", fit_resumable(crash_in, hparams = list(fold = 1)))
  }
  expect_error(run_trial(crash_in = 3), "crash")
  run_trial(crash_in = 0)
  expected <- data.frame(run = "t", status = "success", size = 3, fold = 1)
  expect_equal(read_trials(root)[names(expected)], expected)
  expect_named(curve_of(root, "t/valid", "loss"), as.character(1:4))
})

test_that("wherever a fit crashes, the resumed one reads as if it had not", {
  local_stand_ins()
  local_unchosen_logdir()
  withr::local_seed(1)
  points <- function(root) {
    scalars <- sort_scalars(read_scalars(root, purge = TRUE))
    scalars <- scalars[!grepl("second|memory", scalars$tag), ]
    `rownames<-`(scalars, NULL)
  }
  hooks <- c("on_train_batch_end", "on_valid_begin", "on_epoch_end")
  for (case in 1:12) {
    options <- list(every = if (case %% 2 == 0) 3, watch = if (case %% 3 == 0) list(every = 2))
    in_trial <- sample(c(TRUE, FALSE), 1)
    fit <- function(root, epoch) {
      crash <- named(list(function(ctx) if (ctx$epoch == epoch) stop("crash")), sample(hooks, 1))
      train <- function(logdir) {
        callback <- do.call(luz_callback_tensorboard, c(list(logdir), options))
        resumer <- luz::luz_callback_auto_resume("state.pt")
        fit_stand_in(callback, do.call(on_hooks, crash), resumer, epochs = 4)
      }
      if (in_trial) with_trial(root, list(), train(NULL), "t") else train(file.path(root, "t"))
    }
    roots <- paste0(c("unbroken", "resumed"), case)
    fit(roots[[1]], epoch = 0)
    for (epoch in sort(sample(2:4, 2, TRUE))) expect_error(fit(roots[[2]], epoch), "crash")
    fit(roots[[2]], epoch = 0)
    expect_equal(points(roots[[2]]), points(roots[[1]]), info = paste(case))
    expect_equal(status_of(roots[[2]]), "success", info = paste(case))
  }
})

test_that("a trial that has trained again stays apart, and only its fit goes back", {
  local_stand_ins()
  root <- local_unchosen_logdir()
  run_trial <- function(crash_in) {
    with_trial(root, list(size = 3), name = "t", {
      for (step in 1:2) log_event(warm_up = 1, step = step)
      fit_resumable(crash_in)
    })
  }
  expect_error(run_trial(crash_in = 3), "crash")
  run_trial(crash_in = 0)
  records <- c("start", "start", "failure", "start", "success")
  expect_equal(session_records(file.path(root, "t")), records)
  expect_named(curve_of(root, "t/valid", "loss"), as.character(1:4))
  expect_named(curve_of(root, "t-2", "warm_up"), c("1", "2"))
  expect_equal(read_trials(root)$size, c(3, 3))
})

test_that("a checkpoint does not lead to a trial of other hyperparameters, or of another sweep", {
  local_stand_ins()
  local_unchosen_logdir()
  for (other in list(list("a", list(size = 4)), list("b", list(size = 3)))) {
    expect_error(with_trial("a", list(size = 3), fit_resumable(3)), "crash")
    own <- with_trial(other[[1]], other[[2]], {
      fit_resumable()
      get_default_logdir()
    })
    expect_equal(session_records(own), c("start", "start", "success"))
    expect_named(curve_of(own, "valid", "loss"), c("3", "4"))
  }
})

test_that("a fit that starts from a checkpoint's weights is a new run", {
  local_stand_ins()
  local_unchosen_logdir()
  saver <- luz::luz_callback_model_checkpoint("last.pt")
  suppressMessages(fit_stand_in(luz_callback_tensorboard(every = 4), saver))
  first <- list.files("logs")
  loader <- luz::luz_callback_resume_from_checkpoint(
    "last.pt",
    restore_records = TRUE, restore_callbacks_state = TRUE
  )
  fitted <- suppressMessages(fit_stand_in(luz_callback_tensorboard(every = 4), loader))
  logdir <- file.path("logs", setdiff(list.files("logs"), first))
  expect_equal(tags_of(logdir, "valid"), "loss")
  expect_curve(logdir, "valid", "loss", vapply(fitted$records$metrics$valid, `[[`, 1, 2))
  expect_named(curve_of(logdir, "train", "batch/loss"), c("4", "8"))
})

test_that("restoring the best model at the end does not disturb the log", {
  local_stand_ins()
  logdir <- local_test_logdir()
  keepers <- replicate(2, luz::luz_callback_keep_best_model(mode = "max"))
  expect_silent(
    fit_stand_in(keepers[[1]], luz_callback_tensorboard(logdir, every = 4), keepers[[2]])
  )
  expect_named(curve_of(logdir, "train", "batch/loss"), c("4", "8"))
  expect_equal(status_of(logdir), "success")
})

test_that("evaluate() does not draw over the fit", {
  local_stand_ins()
  root <- local_test_logdir()
  callback <- luz_callback_tensorboard(file.path(root, "fit"), histograms = TRUE, gradients = TRUE)
  fitted <- fit_stand_in(callback)
  evaluate <- function(callback) {
    luz::evaluate(
      fitted, stand_in_loader(3),
      callbacks = list(callback), accelerator = stand_in_accelerator, verbose = FALSE
    )
  }
  expect_silent(evaluation <- evaluate(callback))
  expect_curve(root, "fit/valid", "loss", recorded(fitted, "valid"))
  expect_curve(root, "fit/valid-2", "loss", recorded(evaluation, "valid"))
  evaluate(luz_callback_tensorboard(file.path(root, "test")))
  expect_curve(root, "test/valid", "loss", recorded(evaluation, "valid"))
})

test_that("the weights and the random numbers are the same with and without the callback", {
  local_stand_ins()
  logdir <- local_test_logdir()
  outcome <- function(...) {
    withr::local_seed(1)
    fitted <- fit_stand_in(..., module = luz::set_hparams(stand_in_module(), noise = 0.5))
    list(fitted$model$state_dict(), fitted$model$training, .Random.seed)
  }
  meddle <- function(ctx) {
    expect_false(ctx$model$training)
    RNGkind("Wichmann-Hill")
    list(draw = stats::runif(1))
  }
  callback <- luz_callback_tensorboard(logdir, TRUE, every = 1, gradients = TRUE, extra = meddle)
  expect_identical(outcome(callback), outcome())
  expect_length(curve_of(logdir, "train", "batch/draw"), 8)

  withr::local_preserve_seed()
  suppressWarnings(rm(".Random.seed", envir = globalenv()))
  without_side_effects(torch::nn_identity(), stats::runif(1))
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("a failing `extra` gives one warning, and the rest is logged", {
  local_stand_ins()
  extras <- list(
    "no luck" = function(ctx) stop("no luck"),
    "a named list" = function(ctx) 1,
    "`bad`" = function(ctx) list(bad = 1:3, worse = sum, good = 1)
  )
  for (message in names(extras)) {
    logdir <- local_test_logdir()
    callback <- luz_callback_tensorboard(logdir, every = 2, extra = extras[[message]])
    warnings <- warnings_of(fit_stand_in(callback))
    expect_length(warnings, 1)
    expect_match(warnings, message, fixed = TRUE)
    expect_length(curve_of(logdir, "train", "batch/loss"), 4)
  }
  expect_length(curve_of(logdir, "train", "batch/good"), 4)
})

test_that("a warning does not stop training even when warnings are errors", {
  local_stand_ins()
  callback <- luz_callback_tensorboard(local_test_logdir(), extra = function(ctx) stop("no luck"))
  withr::local_options(warn = 2)
  expect_message(fitted <- fit_stand_in(callback), "no luck")
  expect_length(recorded(fitted, "train"), 2)
})

test_that("NaN weights give one warning, and show in the norms", {
  local_stand_ins()
  logdir <- local_test_logdir()
  spoil <- on_hooks(on_epoch_end = function(ctx) assign("value", c(NaN, 1), ctx$model$w))
  callback <- luz_callback_tensorboard(logdir, histograms = TRUE, gradients = TRUE)
  warnings <- warnings_of(fit_stand_in(callback, spoil, epochs = 3))
  expect_length(warnings, 1)
  expect_match(warnings, 'update 5 [(]epoch 2, batch 1[)].*already.*: "w"')
  expect_curve(logdir, "train", "non_finite_gradients", 4 * c(0, 3, 3))
  expect_equal(unname(is.nan(curve_of(logdir, "train", "weight_norm"))), c(FALSE, TRUE, TRUE))
})

test_that("a logdir that cannot be written gives one warning, and is used once it can", {
  local_stand_ins()
  local_unchosen_logdir()
  for (logdir in list("logs/run", NULL)) {
    unlink("logs", recursive = TRUE)
    close_logdir()
    file.create("logs")
    mend <- on_hooks(on_epoch_end = function(ctx) if (ctx$epoch == 2) unlink("logs"))
    callback <- luz_callback_tensorboard(logdir, histograms = TRUE, every = 1, gradients = TRUE)
    warnings <- suppressMessages(warnings_of(fit_stand_in(callback, mend, epochs = 3)))
    expect_length(warnings, 1)
    expect_match(warnings, "Can't write")
    logdir <- list.files("logs", full.names = TRUE)
    expect_named(curve_of(logdir, "train", "batch/loss"), as.character(9:12))
  }
})

test_that("luz's own callback works on this package", {
  local_stand_ins()
  outer <- local_test_logdir()
  logdir <- file.path(outer, "luz")
  fitted <- fit_stand_in(luz::luz_callback_tfevents(logdir, histograms = TRUE))
  scalars <- collect_events(logdir, type = "scalar")
  expect_equal(scalars$value, c(recorded(fitted, "train"), recorded(fitted, "valid")))
  summaries <- collect_events(logdir, type = "summary")
  expect_equal(summaries$tag[summaries$plugin == "histograms"], c("w", "b", "w", "b"))
  expect_equal(get_default_logdir(), outer)
})

test_that("mlr3torch's way of logging can be read back at once", {
  logdir <- local_test_logdir()
  for (epoch in 1:2) {
    with_logdir(logdir, {
      do.call(log_event, list(train.loss = 1 / epoch, step = epoch))
      do.call(log_event, list(valid.classif.acc = epoch / 4, step = epoch))
    })
    events <- collect_events(logdir)
    tags <- unlist(lapply(seq_len(nrow(events)), function(i) unlist(events$summary[[i]])["tag"]))
    expect_equal(unname(unlist(tags)), rep(c("train.loss", "valid.classif.acc"), epoch))
    expect_null(events$summary[[1]])
  }
})

test_that("callbacks that change the training, and the model's defaults, are hyperparameters", {
  local_stand_ins()
  logdir <- local_test_logdir()
  scheduler <- structure(function(optimizer, ...) list(step = function() NULL), class = "lr_halve")
  module <- stand_in_module(initialize = function(width, sizes = c(8, -1), seed = stop("No.")) {
    self$register_parameter("w", stand_in(c(0.5, 0.5)))
    self$register_parameter("b", stand_in(0))
    self$noise <- 0
  })
  local_mocked_bindings(nn_utils_clip_grad_norm_ = function(...) NULL, .package = "torch")
  module <- luz::set_hparams(module, width = 2)
  fit_stand_in(luz_callback_tensorboard(file.path(logdir, "plain")), module = module)
  fit_stand_in(
    luz_callback_tensorboard(file.path(logdir, "tuned")),
    luz::luz_callback_lr_scheduler(scheduler, gamma = 0.5),
    luz::luz_callback_early_stopping(patience = 3), luz::luz_callback_gradient_clip(max_norm = 2),
    module = module
  )
  columns <- c(
    "scheduler", "scheduler/gamma", "early_stopping/patience", "gradient_clip/max_norm", "width",
    "sizes", "seed"
  )
  expect_equal(unname(as.list(read_trials(logdir)[columns])), list(
    c(NA, "lr_halve"), c(NA, 0.5), c(NA, 3), c(NA, 2), c(2, 2), rep("8, -1", 2),
    rep('stop("No.")', 2)
  ))
})

test_that("a fit that is its own trial records its output and its error, and a guest does not", {
  local_stand_ins()
  logdir <- local_test_logdir()
  crash <- function(...) {
    talk <- at_batch(1, 1, function() message(print("a")))
    broken <- at_batch(2, 1, function() stop("broken"))
    offstage(try(fit_stand_in(luz_callback_tensorboard(...), talk, broken), silent = TRUE))
  }
  sinks <- sink.number()
  crash(file.path(logdir, "own"))
  expect_equal(list(sink.number(), dir(logdir, all.files = TRUE, no.. = TRUE)), list(sinks, "own"))
  trial <- describe_trial(logdir, "own")
  expect_equal(trial$console[1:2], c('[1] "a"', "a"))
  expect_match(trial$traceback, 'stop("broken")', fixed = TRUE, all = FALSE)
  expect_contains(names(trial$packages), "luz")

  crash(file.path(logdir, "off"), record = FALSE)
  with_trial(logdir, list(), crash(), name = "host", record = FALSE)
  expect_match(dir(logdir, "journal", recursive = TRUE), "^own/")
})

test_that("a trial that resumes another has the output of both", {
  local_stand_ins()
  logdir <- local_test_logdir()
  state <- withr::local_tempfile()
  for (action in c(function() stop("broken"), function() print("resumed"))) {
    offstage(try(silent = TRUE, with_trial(logdir, list(a = 1), {
      print("started")
      fit_stand_in(
        luz_callback_tensorboard(), luz::luz_callback_auto_resume(state), at_batch(2, 1, action)
      )
    })))
  }
  expect_equal(dir(logdir), "a=1")
  trial <- describe_trial(logdir, "a=1")
  printed <- grep("^\\[", trial$console, value = TRUE)
  expect_equal(printed, sprintf('[1] "%s"', c("started", "started", "resumed")))
  expect_null(trial$traceback)
})

test_that("fits in a trial keep their hyperparameters, and folds stay one setting", {
  local_stand_ins()
  root <- local_test_logdir()
  fit <- function(lr) {
    module <- luz::set_opt_hparams(stand_in_module(), lr = lr)
    fit_stand_in(luz_callback_tensorboard(), module = module)
  }
  for (lr in c(0.1, 0.01)) {
    local({
      local_trial(file.path(root, "bare"))
      fit(lr)
    })
  }
  expect_equal(read_trials(file.path(root, "bare"))$lr, c(0.1, 0.01))
  expect_equal(describe_trial(file.path(root, "bare"))$last_step, 2)

  with_trial(file.path(root, "two"), list(epochs = "few"), for (lr in c(0.1, 0.01)) fit(lr))
  trials <- read_trials(file.path(root, "two"))
  expect_equal(trials$lr, c(0.1, 0.01))
  expect_equal(trials$epochs, c("few", "few"))
  expect_equal(trials$status, c("success", "success"))

  offstage(with_trial(file.path(root, "folds"), list(size = 1), for (i in 1:3) print(fit(0.1)$x)))
  expect_equal(summarise_trials(file.path(root, "folds"), "valid/loss")$n, 3)
  expect_equal(describe_trial(file.path(root, "folds"))$console, rep("NULL", 3))
})

test_that("luz's own callback gives a trial its curves", {
  local_stand_ins()
  local_unchosen_logdir()
  for (root in c("logs", "sweep")) {
    fitted <- with_trial(root, list(), name = "t", fit_stand_in(luz::luz_callback_tfevents()))
    for (set in c("train", "valid")) {
      expect_curve(root, file.path("t", set), "loss", recorded(fitted, set))
    }
    expect_equal(dir.exists("logs/valid"), root == "sweep")
  }
  callbacks <- list(luz::luz_callback_tfevents("own"), luz_callback_tensorboard())
  with_trial("both", list(), name = "t", do.call(fit_stand_in, callbacks))
  expect_curve("both", "t/valid", "loss", curve_of("own", "valid", "loss"))
})
