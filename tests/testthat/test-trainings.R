# Which training each point is of, and whether it still counts.

train <- function(steps, k = 1, valid_every = 1) {
  for (step in steps) {
    valid <- if (step %% valid_every == 0) list(loss = k + step / 100)
    log_event(train = list(loss = k + step / 100), valid = valid, step = step)
  }
}

steps_by_run <- function(...) {
  scalars <- read_scalars(...)
  split(scalars$step, factor(scalars$run, unique(scalars$run)))
}

test_that("in any history, the readers, a live board and a copy all find the truth", {
  for (seed in 1:30) {
    withr::local_seed(seed)
    logdir <- withr::local_tempdir()
    history <- simulate_history(logdir)
    truth <- by_series(history$points)
    expect_identical(by_series(expect_silent(read_scalars(logdir))), truth)
    expect_identical(board_points(follow_logdir(logdir)), truth)
    trials <- read_trials(logdir)
    expect_identical(trials$run, history$trials)
    expect_equal(as.double(trials$number), seq_along(history$trials))

    run <- pick(truth$run)
    pattern <- sprintf("^%s$", gsub("([()])", "[\\1]", run))
    expect_identical(by_series(read_scalars(logdir, pattern)), by_series(truth[truth$run == run, ]))
    copy <- suppressMessages(copy_logdir(logdir, withr::local_tempdir(), purge = seed %% 2 == 0))
    expect_identical(by_series(read_scalars(copy)), truth)
    expect_setequal(unique(collect_events(copy, type = "scalar")$run), truth$run)
  }
})

test_that("however disorderly a log is, every point is in one training, and all views agree", {
  for (seed in 1:25) {
    withr::local_seed(seed)
    logdir <- withr::local_tempdir()
    simulate_chaos(logdir)
    stored <- suppressMessages(read_scalars(logdir, purge = FALSE))
    expect_identical(sort(stored$value), sort(collect_events(logdir, type = "scalar")$value))
    counting <- by_series(suppressMessages(read_scalars(logdir)))
    expect_in(counting$value, stored$value)
    if (!any(is_mark(scan_spans(list_event_files(logdir))))) {
      expect_setequal(counting$value, stored$value)
    }
    expect_identical(board_points(read_whole_board(new_board(logdir))), counting)
    copy <- suppressMessages(copy_logdir(logdir, withr::local_tempdir(), purge = FALSE))
    expect_identical(sort(collect_events(copy, type = "scalar")$value), sort(stored$value))
    expect_in(read_trials(logdir)$run, list_runs(logdir)$run)
  }
})

test_that("whatever a program does, only a declared resume hides a point from any view", {
  for (seed in 1:60) {
    withr::local_seed(seed)
    logdir <- withr::local_tempdir()
    logged <- random_script(logdir)
    shown <- by_series(suppressMessages(read_scalars(logdir)))
    expect_equal(anyDuplicated(shown$value), 0)
    expect_in(logged$values[!logged$may_replace], shown$value)
    expect_setequal(suppressMessages(read_scalars(logdir, purge = FALSE))$value, logged$values)
    expect_identical(board_points(follow_logdir(logdir)), shown)
    copy <- suppressMessages(copy_logdir(logdir, withr::local_tempdir()))
    expect_identical(by_series(suppressMessages(read_scalars(copy))), shown)
  }
})

# The rule -----------------------------------------------------------------------------------------

log_steps <- function(steps, ..., tags = "loss") {
  for (step in steps) log_event(!!!named(as.list(rep(step, length(tags))), tags), ..., step = step)
}

# Runs each piece of code in turn, in each of these ways, and expects these steps in these runs.
expect_steps <- function(pieces, expected, tags = NULL,
                         ways = list(with_logdir, as_process, as_other_program)) {
  for (way in ways) {
    logdir <- withr::local_tempdir()
    for (piece in pieces) way(logdir, eval(piece))
    testthat::expect_equal(testthat::expect_silent(steps_by_run(logdir, tags = tags)), expected)
  }
}

later_writers <- list(as_process, as_other_program)

test_that("a score that is logged again at an earlier step joins its curve", {
  expect_steps(expression(log_steps(1:20), log_steps(8)), list("." = sort(c(1:20, 8))))
  expect_steps(expression(log_steps(c(1:20, 8, 21:40))), list("." = sort(c(1:40, 8))))
  expect_steps(expression(log_steps(c(1:20, 1))), list("." = c(1, 1:20)))
  expect_steps(expression(log_steps(c(1:20, 8)), log_steps(1:5)), list(
    "." = sort(c(1:20, 8)), "(2)" = 1:5
  ))

  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 1), {
    for (e in 1:100) log_event(loss = 1 / e, accuracy = e / 100, step = e)
    log_event(accuracy = 0.4, step = 40)
  })
  expect_equal(nrow(expect_silent(read_scalars())), 201)
  expect_equal(read_trials(logdir, "loss")$best_step, 100)
})

test_that("a curve starts over at its first step, or by climbing through its first half", {
  expect_steps(expression(log_steps(1:9), log_steps(1:2)), list("." = 1:9, "(2)" = 1:2))
  expect_steps(expression(log_steps(10:1), log_steps(10:1)), list("." = 1:10, "(2)" = 1:10))
  expect_steps(expression(log_steps(1:80), log_steps(30:50)), list("." = 1:80, "(2)" = 30:50))
  returns <- list("." = c(12, 45, 61, 140, 171, 260), "(2)" = c(33, 52, 120, 133, 290))
  expect_steps(lapply(returns, function(steps) call("log_steps", steps)), returns)
})

test_that("a later writer starts a curve over at its first beat", {
  every <- function(gap) bquote(log_steps(rep(seq(.(gap), 600, .(gap)), each = 2), tags = "epoch"))
  sparse <- bquote(log_steps(rep(c(500, 1000), each = 2), tags = "epoch"))
  expected <- list("." = rep(1:60 * 10, each = 2), "(2)" = c(500, 500, 1000, 1000))
  expect_steps(list(every(10), sparse), expected, ways = later_writers)

  steps <- c(seq(19, 219, 20), 224)
  pieces <- list(call("log_steps", steps), quote(log_steps(9)), call("log_steps", steps))
  expect_steps(pieces, list("." = steps, "(2)" = 9, "(3)" = steps), ways = later_writers)
  expect_steps(expression(log_steps(10), log_steps(c(20, 30))), list("." = 1:3 * 10))
  expect_steps(expression(log_steps(c(1, 2, 10, 500))), list("." = c(1, 2, 10, 500)))
})

test_that("steps that come out of order make one curve", {
  orders <- list(c(10, 30, 20, 40), c(10, 35, 20, 47), 4:1, c(5, 9, 1, 2, 3), c(1, 5, 9, 2, 3))
  for (steps in c(orders, list(c(9, 1, 5, 7, 2, 3, 4)))) {
    expect_steps(list(call("log_steps", steps)), list("." = sort(steps)))
  }
})

test_that("a resume that nobody declared keeps what it overtook, and that never ranks", {
  expected <- list("." = 1:100, "(before resume)" = 51:80)
  expect_steps(expression(log_steps(1:80), log_steps(51:100)), expected)

  for (way in later_writers) {
    logdir <- local_test_logdir()
    sit <- function(steps, k) {
      way(file.path(logdir, "a"), {
        log_hparams(lr = 1)
        for (step in steps) log_event(valid = list(loss = k / step), text = "x", step = step)
      })
    }
    sit(1:80, 1)
    sit(51:60, 10)
    runs <- c("a/valid", "a/valid (before resume)")
    expect_equal(steps_by_run(), named(list(1:60, 51:80), runs))
    expect_equal(steps_by_run(runs = "before"), named(list(51:80), runs[[2]]))
    expect_equal(c(table(read_text()$run)), c(a = 60, "a (before resume)" = 30))
    for (path in c(logdir, copy_logdir(logdir, withr::local_tempdir()))) {
      expect_equal(by_series(read_scalars(path)), by_series(read_scalars()))
      trials <- expect_silent(read_trials(path, "valid/loss", depth = 1))
      expect_equal(trials[c("run", "best")], data.frame(run = "a", best = 1 / 50))
      expect_equal(as.list(list_runs(path)[c("run", "last_step")]), list(run = "a", last_step = 60))
      expect_equal(nrow(diagnose_logdir(path, "before")), 0)
    }
    expect_message(means <- summarise_runs(read_scalars(), "(a)"), "before resume")
    expect_equal(max(means$n), 1)
    series <- read_whole_board(new_board(logdir))$shown
    expect_equal(series$gives_way, is_overtaken(series$run))
  }
})

test_that("a curve that repeats one step and goes on is one curve", {
  expect_steps(expression(log_steps(1:9), log_steps(9:12)), list("." = c(1:9, 9:12)))
  expect_steps(expression(log_steps(c(5, 5, 4, 3))), list("." = c(3, 4, 5, 5)))

  # Its vote offsets that of a tag that starts over.
  logdir <- withr::local_tempdir()
  for (steps in list(1:9, 9:12)) {
    as_process(logdir, {
      log_steps(steps)
      log_steps(1:3, tags = "warmup")
    })
  }
  expect_equal(unique(suppressMessages(read_scalars(logdir))$run), ".")
})

test_that("a count of epochs that goes on keeps a tag that starts over in its training", {
  runs_of <- function(epochs) {
    logdir <- local_test_logdir()
    for (epoch in epochs) {
      log_steps(1:5, tags = "batch")
      log_steps(epoch, tags = "epoch")
    }
    unique(suppressMessages(read_scalars(logdir))$run)
  }
  expect_equal(runs_of(c(10, 20, 30)), ".")
  expect_equal(runs_of(1:2), ".")
  expect_equal(runs_of(0:1), c(".", "(2)"))
})

test_that("a resume leaves what describes its training, and what it repeats does not cycle", {
  logdir <- withr::local_tempdir()
  for (steps in list(1:80, 51:100)) {
    as_process(logdir, {
      log_event(size = 1, step = 0)
      log_steps(steps)
    })
  }
  expect_equal(suppressMessages(steps_by_run(logdir, tags = "size")), list("." = c(0, 0)))

  logdir <- withr::local_tempdir()
  as_process(logdir, {
    log_steps(1:80)
    log_steps(c(30, 60), tags = "score")
  })
  as_process(logdir, {
    log_steps(51:100)
    log_steps(c(35, 55, 90), tags = "score")
    log_steps(1:2, tags = "other")
  })
  as_process(logdir, log_steps(101:102))
  expected <- list("." = c(30, 35, 55, 90), "(before resume)" = 60)
  expect_equal(steps_by_run(logdir, tags = "score"), expected)
})

test_that("a later writer that goes on may change the hyperparameters, and otherwise is new", {
  runs_of <- function(...) {
    logdir <- withr::local_tempdir()
    as_process(logdir, {
      log_hparams(epochs = 5)
      log_steps(1:5)
    })
    as_process(logdir, for (part in list(...)) {
      log_hparams(epochs = max(part$steps))
      log_steps(part$steps, tags = part$tag)
    })
    suppressMessages(steps_by_run(logdir))
  }
  more <- list(tag = "loss", steps = 6:9)
  expect_equal(runs_of(more), list("." = 1:9))
  expect_equal(runs_of(list(tag = "other", steps = 6:9)), list("." = 1:5, "(2)" = 6:9))
  expect_equal(runs_of(more, list(tag = "loss", steps = 10:12)), list("." = 1:9, "(2)" = 10:12))
})

test_that("a fit begins a training, and takes in what its process logged just before", {
  fit <- quote({
    start_training(get_default_logdir())
    log_event(score = 1, step = 0)
  })
  ways <- list(with_logdir, as_process)
  expect_steps(list(fit, fit), list("." = 0, "(2)" = 0), ways = ways)
  size <- quote(log_event(size = 1, step = 0))
  expect_steps(list(size, fit), list("." = c(0, 0)), ways = list(with_logdir))
  expect_steps(list(size, fit), list("." = 0, "(2)" = 0), ways = list(as_process))
})

test_that("a trial's worker that takes up steps which the trial has is a resume", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 1), name = "t", {
    log_steps(1:80)
    as_process(file.path(logdir, "t"), log_steps(51:100))
  })
  expect_equal(steps_by_run(logdir), list(t = 1:100, "t (before resume)" = 51:80))
})

test_that("hyperparameters that come last take the curve before them, though its steps go on", {
  local_test_logdir()
  for (k in 1:2) {
    for (e in 1:3) log_event(loss = k)
    log_hparams(k = k)
  }
  expect_equal(steps_by_run(), list("." = 0:2, "(2)" = 3:5))
})

test_that("what comes just before a loop goes with it, and has no say", {
  sized <- quote({
    log_event(n_params = 1000)
    train(1:5)
  })
  logdir <- local_test_logdir()
  for (i in 1:3) eval(sized)
  expect_equal(expect_silent(steps_by_run(tags = "n_params")), list("." = 0, "(2)" = 1, "(3)" = 2))
  expect_steps(list(sized, sized), list("." = 0, "(2)" = 0), "n_params", later_writers)

  pieces <- expression({
    log_steps(1:5)
    for (step in 1:5) {
      log_event(valid = list(lr = 1), step = step)
      log_steps(step)
    }
  })
  expect_steps(pieces, list("." = 1:5, "(2)" = 1:5, "(2)/valid" = 1:5), ways = list(with_logdir))
})

test_that("folds that log their size are as many trials, whatever their tags are called", {
  for (tag in c("cv_loss", "fold_loss", "best_test_loss")) {
    logdir <- local_test_logdir()
    with_trial(logdir, list(lr = 1, seed = 1), name = "t", for (fold in 1:3) {
      log_event(size = fold, step = 0)
      log_steps(1:4, tags = tag)
    })
    expect_equal(read_trials(logdir, "size", "min")$run, c("t", "t (2)", "t (3)"))
    for (path in c(logdir, copy_logdir(logdir, withr::local_tempdir()))) {
      expect_equal(expect_silent(summarise_trials(path, tag, "min"))$n, 3)
    }
  }
})

test_that("only the curves of scalars have a say, where there are any", {
  pictures <- quote(for (epoch in 1:3) {
    for (i in 1:3) log_event(a = "sample", b = "sample", step = i)
    log_steps(2 * epoch - 1:0)
  })
  expect_steps(list(pictures), list("." = 1:6))
  results <- function(last) {
    bquote({
      log_steps(1:.(last))
      log_event(a = 1, b = 1, step = .(last))
    })
  }
  expect_steps(list(results(4), results(9)), list("." = 1:4, "(2)" = 1:9), "loss")
  # A false start is no training.
  expect_steps(expression(log_event(config = "x", step = 0), {
    log_event(config = "x", step = 0)
    log_steps(1:3)
  }), list("." = 1:3))

  logdir <- local_test_logdir()
  for (step in c(1:2, 1:2)) log_event(sample = "x", step = step)
  expect_equal(read_text()$run, c(".", ".", "(2)", "(2)"))
})

test_that("steps that start over are another training, with its own hyperparameters", {
  for (in_process in list(with_logdir, as_process)) {
    logdir <- local_test_logdir()
    for (k in c(1, 3)) {
      in_process(logdir, {
        log_hparams(k = k)
        for (e in 1:20) log_event(loss = k / e, step = e)
      })
    }
    expect_equal(steps_by_run(), list("." = 1:20, "(2)" = 1:20))
    trials <- expect_silent(read_trials(logdir, "loss"))
    expect_equal(trials[c("run", "k", "best")], data.frame(
      run = c(".", "(2)"), k = c(1, 3), best = c(0.05, 0.15)
    ))
    expect_equal(list_runs()$run, c(".", "(2)"))
    expect_equal(unique(collect_events(type = "scalar")$run), ".")
  }
})

test_that("other hyperparameters are another training, even where the automatic step goes on", {
  local_test_logdir()
  for (k in 1:2) {
    log_hparams(k = k)
    for (e in 1:3) log_event(train = list(loss = k))
  }
  expect_equal(steps_by_run(), list(train = 0:2, "(2)/train" = 3:5))

  logdir <- local_test_logdir()
  for (k in 1:2) {
    train(1:3, k)
    log_hparams(k = k)
  }
  trials <- read_trials(logdir, "train/loss")
  expect_equal(trials[c("k", "best")], data.frame(k = 1:2, best = 1:2 + 0.01))
})

test_that("what a training logs once, before or after its curves, stays with it", {
  local_test_logdir()
  for (k in 1:3) {
    log_event(config = paste("config", k), step = 0)
    train(seq_len(10 * k), k)
    log_event(test = list(accuracy = k), step = 10 * k)
    log_event(verdict = paste("verdict", k), step = 0)
  }
  expect_equal(read_scalars(tags = "accuracy")$run, c("test", "(2)/test", "(3)/test"))
  text <- read_text()
  expect_equal(text$run, rep(c(".", "(2)", "(3)"), each = 2))
  expect_equal(text$text, paste(c("config", "verdict"), rep(1:3, each = 2)))
  board <- follow_logdir(get_default_logdir())
  expect_equal(board_points(board), by_series(read_scalars()))
})

test_that("a program that logs only its result is a training each time it is run", {
  logdir <- local_test_logdir()
  for (k in 1:2) as_process(logdir, log_event(rmse = k))
  expect_equal(read_scalars()$run, c(".", "(2)"))
})

test_that("experiments of one process keep their own names, and a taken name is passed over", {
  logdir <- local_test_logdir()
  for (name in c("a", "b", "a (2)", "a", "b")) with_logdir(file.path(logdir, name), train(1:3))
  homes <- c("a", "a (2)", "a (3)", "b", "b (2)")
  expect_setequal(read_scalars(runs = "train")$run, paste0(homes, "/train"))
})

test_that("folds in one trial share its hyperparameters and status", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(lr = 0.1), name = "t", for (fold in 1:5) train(1:4, fold))
  expected <- data.frame(
    run = c("t", sprintf("t (%d)", 2:5)), status = "success", lr = 0.1, best = 1:5 + 0.01
  )
  expect_equal(read_trials(logdir, "valid/loss")[names(expected)], expected)
  copy <- copy_logdir(logdir, withr::local_tempdir())
  expect_equal(read_trials(copy, "valid/loss")[names(expected)], expected)
  setting <- suppressMessages(summarise_trials(logdir, "valid/loss"))
  expect_equal(c(setting$n, setting$mean), c(5, 3.01))

  with_logdir(file.path(logdir, "t"), train(1:4, 6)) # It has ended.
  expect_equal(read_trials(logdir)$run, expected$run)

  logdir <- local_test_logdir()
  with_trial(logdir, list(lr = 0.1), for (fold in 1:2) {
    log_hparams(fold = fold)
    train(1:4)
  })
  expect_equal(read_trials()[c("lr", "fold")], data.frame(lr = 0.1, fold = 1:2))
})

test_that("a declared resume replaces its steps in all runs, and a faster count is left alone", {
  logdir <- local_test_logdir()
  for (step in 1:100) {
    train(step, valid_every = 10)
    if (step %% 20 == 0) log_event(samples = list(seen = 1), step = 32 * step)
  }
  resume_logdir(51)
  train(51:53, 2, valid_every = 10)
  expect_equal(steps_by_run(), list(samples = 640 * 1:5, train = 1:53, valid = 10 * 1:5))
  expect_equal(nrow(read_scalars(purge = FALSE)), 118)
  expect_equal(list_runs()$last_step, c(3200, 53, 50))
  log_event(samples = list(seen = 2), step = 1920)
  expect_equal(steps_by_run(runs = "samples"), list(samples = 640 * 1:3))
})

test_that("a declaration is final", {
  for (step in 0:2) {
    local_test_logdir()
    train(0:20)
    resume_logdir(step)
    train(step:5, 2)
    expect_equal(steps_by_run(), list(train = 0:5, valid = 0:5))
  }

  # What goes back further than was declared is kept apart.
  local_test_logdir()
  log_steps(1:9)
  resume_logdir(6)
  log_steps(1:3)
  expect_equal(steps_by_run(), list("." = 1:3, "(before resume)" = 1:5))

  logdir <- local_test_logdir()
  for (steps in list(1:3, 4:6)) {
    start_training(logdir)
    log_steps(steps)
  }
  expect_equal(steps_by_run(), list("." = 1:3, "(2)" = 4:6))
})

test_that("a checkpoint goes on with its own fit, and replaces all that it logs again", {
  logdir <- local_test_logdir()
  fit <- function(epochs) {
    for (epoch in epochs) {
      log_steps(10 * epoch - 1:0, tags = "batch")
      log_event(valid = list(loss = 1), step = epoch)
    }
  }
  id <- start_training(logdir)
  fit(1:3)
  start_training(logdir)
  fit(1:2)
  resume_training(logdir, id, "", 21, "checkpoint")
  fit(3:4)
  expected <- list(valid = 1:4, "(2)/valid" = 1:2)
  expect_equal(steps_by_run(tags = "loss"), expected)
  expect_equal(lengths(steps_by_run(tags = "batch")), c("." = 8, "(2)" = 4))
  copy <- copy_logdir(logdir, withr::local_tempdir(), purge = FALSE)
  expect_equal(by_series(read_scalars(copy)), by_series(read_scalars()))
})

test_that("a resume in one of several models leaves the others whole", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), name = "t", {
    for (step in 1:9) log_event(first = list(loss = 1), step = step)
    for (step in c(1:9, 6:8)) log_event(second = list(loss = 1), step = step)
  })
  expected <- list("t/first" = 1:9, "t/second" = 1:8, "t/second (before resume)" = 6:9)
  expect_equal(steps_by_run(), expected)
})

test_that("the order of the files decides, and a clock that is set back loses nothing", {
  local_test_logdir()
  for (step in 1:10) log_event(loss = step, step = step)
  resume_logdir(6)
  for (step in 6:8) log_event(loss = -step, .wall_time = Sys.time() - 60)
  expect_equal(read_scalars()$value, c(1:5, -(6:8)))

  local_test_logdir()
  for (time in c(2000, 1000)) {
    both <- list(train = list(x = time), valid = list(x = time))
    for (step in 1:3) log_event(!!!both, step = step, .wall_time = time + step)
  }
  expect_equal(read_scalars(runs = "2")$value, rep(1000, 6))

  # Other writers name a file by their clock, so the resume seems to come first.
  logdir <- local_crafted(unlist(lapply(5:9, scalar_record)))
  writeBin(unlist(lapply(1:7, scalar_record)), file.path(logdir, "events.out.tfevents.2"))
  expect_equal(nrow(read_scalars(logdir)), 12)
})

test_that("within one trial, workers that take turns make one curve", {
  logdir <- local_test_logdir()
  trial <- start_trial(logdir, list(lr = 1))
  losses <- c(0.9, 0.7, 0.1, 0.5, 0.3, 0.6)
  for (steps in list(c(1, 3, 5), c(2, 4, 6))) {
    as_process(trial$logdir, for (step in steps) log_event(loss = losses[[step]], step = step))
  }
  expect_equal(read_scalars()$value, losses)
  trials <- read_trials(logdir, "loss")
  expect_equal(trials[c("best", "best_step")], data.frame(best = 0.1, best_step = 3))

  # Workers that each begin at the first step are folds.
  as_process(trial$logdir, log_steps(1:6))
  expect_equal(read_trials(logdir)$run, c("lr=1", "lr=1 (2)"))
})

test_that("real workers and forks write under one id, and make one curve", {
  logdir <- local_test_logdir()
  trial <- start_trial(logdir, list(lr = 1))
  for (steps in list(c(2, 3, 7), c(1, 4, 5, 6))) {
    in_child(trial = trial, steps = steps, function(trial, steps) {
      for (step in steps) log_result(list(loss = 1), step, trial = trial)
    })
  }
  expect_equal(steps_by_run(), list("lr=1" = 1:7))
  expect_equal(unique(scan_spans(list_event_files(logdir))$stamp_id), trial$id)

  skip_without_forks()
  local_test_logdir()
  parallel::mclapply(1:12, log_steps, mc.cores = 2)
  expect_equal(steps_by_run(), list("." = 1:12))
})

test_that("several values at one step, and a repeated evaluation, are all kept", {
  logdir <- local_test_logdir()
  for (step in 1:3) for (i in 1:2) log_event(loss = i, sample = paste(step, i), step = step)
  log_event(valid = list(loss = 1), step = 2)
  log_event(valid = list(loss = 2), step = 3)
  as_process(logdir, log_event(loss = 3, valid = list(loss = 3), step = 3))
  log_event(valid = list(loss = 4), step = 2)
  steps <- expect_silent(steps_by_run())
  expect_equal(steps, list("." = c(1, 1, 2, 2, 3, 3, 3), valid = c(2, 2, 3, 3)))
  expect_equal(read_text()$text, paste(rep(1:3, each = 2), 1:2))
})

test_that("a tag whose steps start over each epoch is named, and splits nothing", {
  log_epochs <- function(run, epochs, last = 5) {
    for (epoch in epochs) {
      for (batch in seq_len(last)) log_event(batch_loss = epoch, step = batch)
      if (last == 5) log_event(!!!named(list(list(loss = 1)), run), step = epoch)
    }
  }
  for (run in c("", "valid")) {
    logdir <- local_test_logdir()
    log_epochs(run, 1:3)
    log_epochs(run, 4, last = 2)
    expect_message(scalars <- read_scalars(), '`step` of "batch_loss" starts over')
    expect_equal(as.vector(table(scalars$tag)), c(17, 3))
    expect_false(any(grepl("(2)", scalars$run, fixed = TRUE)))
    expect_silent(read_scalars(tags = "^loss"))

    as_process(logdir, log_epochs(run, 1:3))
    again <- suppressMessages(read_scalars(runs = "[(]2[)]"))
    expect_equal(as.vector(table(again$tag)), c(15, 3))

    logdir <- withr::local_tempdir()
    as_other_program(logdir, log_epochs(run, 1:3))
    expect_message(expect_false("(2)" %in% read_scalars(logdir)$run), "batch_loss")
  }
})

test_that("real PyTorch and tensorboardX files come apart, and TensorBoard shows a copy whole", {
  for (writer in c("torch", "tensorboardX")) {
    logdir <- fixture("trainings", writer)
    scalars <- read_scalars(logdir, tags = "^loss")
    expect_equal(steps_by_run(logdir, tags = "^loss"), list(
      "." = 1:12, valid = c(4, 8, 12), "(2)" = 1:7, "(2) (before resume)" = 6:9,
      "(2)/valid" = c(4, 8)
    ))
    expect_equal(scalars$value[scalars$run == "(2)"], c(2, 2, 2, 2, 2, 3, 3) + 1:7 / 128)
    trials <- read_trials(logdir, "hparam/loss")
    expect_equal(trials[c("run", "lr", "best")], data.frame(
      run = c(".", "(2)"), lr = c(0.1, 0.01), best = c(1, 3)
    ))
    copy <- suppressMessages(copy_logdir(logdir, withr::local_tempdir(), purge = TRUE))
    for (loader in c("python", "rust")) {
      expect_equal(served_scalars(tb_dump(copy, loader)), sort_scalars(read_scalars(logdir)))
    }
  }
})

test_that("trainings of one file are copied apart with their graphs, for both loaders", {
  logdir <- local_test_logdir()
  for (k in 1:2) {
    log_hparams(k = k)
    write_messages(logdir, "", "GraphDef", list(list(node = list(list(name = paste0("net", k))))))
    for (step in 1:4) log_event(loss = k, note = paste(k), step = step)
  }
  copy <- copy_logdir(logdir, withr::local_tempdir())
  expect_equal(nrow(check_logdir(copy)), 0)
  for (loader in c("python", "rust")) {
    expect_equal(served_scalars(tb_dump(copy, loader)), sort_scalars(read_scalars()))
  }
  has_graph <- function(run, name) {
    length(grepRaw(name, read_bytes(event_files(file.path(copy, run), FALSE)))) > 0
  }
  expect_equal(c(has_graph(".", "net1"), has_graph(".", "net2")), c(TRUE, FALSE))
  expect_equal(c(has_graph("(2)", "net1"), has_graph("(2)", "net2")), c(FALSE, TRUE))
  expect_equal(read_scalars(copy_logdir(logdir, tempfile(), runs = "2"))$value, rep(2, 4))
})

test_that("a trial's time is that spent training, and its status is what its log supports", {
  world <- new_world(file.path(local_test_logdir(), "t"))
  for (steps in list(1:10, 8:12)) {
    process <- new_process(world)
    log_as(process, session_start_summary(list(lr = 1)), step = 0)
    for (step in steps) log_as(process, loss = 1, step = step)
    end_process(process)
    world$time <- world$time + 86400
  }
  expect_equal(read_trials()[c("status", "duration", "state")], data.frame(
    status = "unfinished", duration = 15, state = "unknown"
  ))

  local_test_logdir()
  log_foreign_hparams(list(lr = 1), 100) # as Lightning does
  log_curve("loss", 3:1, c(110, 120, 130))
  trials <- read_trials()
  expect_equal(trials[c("status", "duration")], data.frame(status = "unfinished", duration = 30))
})

test_that("read_trials() and list_runs() agree, and this session runs only what it has not ended", {
  logdir <- local_test_logdir()
  with_logdir(file.path(logdir, "a"), {
    log_hparams(lr = 1)
    train(1:3)
  })
  try(with_trial(logdir, list(), stop("no"), name = "b"), silent = TRUE)
  with_trial(logdir, list(), name = "c", {
    train(1:3)
    expect_equal(list_runs(logdir)$state, c("stopped", "failure", "running"))
    expect_equal(read_trials(logdir)[c("run", "state")], as.data.frame(list_runs(logdir)[1:2]))
  })
})

test_that("the ids of undeclared trainings are FNV-1a's published values, whatever rlang does", {
  expect_identical(
    .Call(ffi_training_ids, c("", "a", "foobar")),
    c("cbf29ce484222325", "af63dc4c8601ec8c", "85944171f73967e8")
  )
})

test_that("a fit that has just begun takes no last value from the one before it", {
  logdir <- local_test_logdir()
  fit <- function(epochs, is_over) {
    start_training(logdir)
    log_event(baseline = 1, step = 1)
    for (epoch in epochs) log_event(loss = 1 / epoch, step = epoch)
    if (is_over) log_event(baseline = 2, step = max(epochs))
    close_logdir()
  }
  log_event(size = 1, step = 0)
  fit(1:5, is_over = TRUE)
  log_event(size = 2, step = 0)
  fit(1:3, is_over = FALSE)
  scalars <- read_scalars(logdir, tags = c("baseline", "size"))
  expect_equal(split(scalars$value, paste(scalars$run, scalars$tag))[c(
    ". size", ". baseline", "(2) size", "(2) baseline"
  )], list(". size" = 1, ". baseline" = 1:2, "(2) size" = 2, "(2) baseline" = 1))
})
