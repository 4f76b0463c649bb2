test_that("resume_logdir() goes on from the last step on disk, in a new process too", {
  logdir <- local_test_logdir()
  expect_equal(resume_logdir(), 0)
  for (i in 1:3) log_event(train = list(loss = i))
  log_event(note = "only text at the last step")
  said <- in_child(logdir = logdir, function(logdir) {
    set_default_logdir(logdir)
    capture.output(type = "message", {
      resume_logdir()
      log_event(train = list(loss = 4))
    })
  })
  expect_equal(said, character())
  expect_equal(read_scalars(logdir)$step, c(0, 1, 2, 4))
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader))$step, c(0, 1, 2, 4))
  }
})

test_that("resuming from a checkpoint replaces the later points in every reader", {
  logdir <- local_test_logdir()
  for (step in 1:15) log_event(loss = step, valid = list(loss = step), step = step)
  old <- lapply(setNames(nm = event_files(logdir)), read_bytes)
  resume_logdir(11)
  for (step in 11:20) log_event(loss = 100 + step, valid = list(loss = 100 + step))

  expected <- data.frame(
    run = rep(c(".", "valid"), each = 20), tag = "loss", step = as.double(1:20),
    value = c(1:10, 111:120) + 0
  )
  expect_equal(sort_scalars(read_scalars(purge = TRUE)), expected)
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), expected)
  }
  expect_identical(lapply(setNames(nm = names(old)), read_bytes), old)
})

test_that("the last step is that of the latest attempt", {
  local_test_logdir()
  log_event(train = list(summary_hparams(lr = 1)), step = 0)
  for (step in 1:15) log_event(train = list(loss = step, rare = step), step = step)
  resume_logdir(11)
  log_event(train = list(loss = 0))
  expect_equal(resume_logdir(), 12)
  expect_error(resume_logdir(1.5), "`step`", class = "tfevents_error_argument")
})

test_that("trials below the logdir are left alone", {
  logdir <- local_test_logdir()
  trial <- with_trial(logdir, list(), {
    log_event(loss = 1, valid = list(loss = 1), step = 50)
    get_default_logdir()
  })
  before <- event_files(trial)
  expect_equal(resume_logdir(), 0)
  resume_logdir(3)
  expect_equal(event_files(logdir), before)
})

test_that("with no logdir chosen, it goes on in the latest training that logged by default", {
  local_stand_ins()
  root <- local_unchosen_logdir()
  train <- function(steps) in_child(function(steps) for (i in 1:steps) log_event(loss = i), steps)
  train(5)
  older <- list.files(root)
  train(3)
  latest <- file.path(root, setdiff(list.files(root), older))
  suppressMessages(fit_stand_in(luz_callback_tensorboard()))
  with_trial(root, NULL, log_event(loss = 1, step = 70))
  with_logdir(file.path(root, "named"), log_event(loss = 1, step = 80))
  others <- list.files(root)

  suppressMessages(log_hparams(lr = 0.1))
  expect_message(expect_equal(resume_logdir(), 3), basename(latest), fixed = TRUE)
  expect_silent(log_event(loss = 4))
  expect_equal(list.files(root), others)
  expect_curve(latest, ".", "loss", 1:4, 0:3)
  expect_equal(read_trials(latest)$lr, 0.1)
  expect_equal(get_default_logdir(), root)
})

test_that("a script that logs its hyperparameters and then resumes stays one training", {
  for (is_chosen in c(TRUE, FALSE)) {
    root <- local_unchosen_logdir()
    script <- function(is_chosen, part, step) {
      if (is_chosen) set_default_logdir("logs/mine")
      log_hparams(part = part)
      log_event(config = "text", size = 7, step = 0)
      resume_logdir(step)
      for (i in 1:5) log_event(train = list(loss = part), valid = list(loss = part))
    }
    in_child(script, is_chosen, part = 1, step = 1)
    in_child(script, is_chosen, part = 2, step = NULL)
    in_child(script, is_chosen, part = 3, step = 8)
    valid <- read_scalars(root, runs = "valid", purge = TRUE)
    expect_length(unique(valid$run), 1)
    expect_equal(valid$step, 1:12)
    expect_equal(valid$value, rep(1:3, c(5, 2, 5)))
    expect_equal(read_trials(root)$part, 3)
  }
})

test_that("with no logdir chosen, a process that has trained goes on with its own training", {
  root <- local_unchosen_logdir()
  expect_message(expect_equal(resume_logdir(), 0), "nothing to resume")
  expect_message(expect_equal(resume_logdir(3), 3), "nothing to resume")
  expect_false(dir.exists(root))
  suppressMessages(for (i in 1:2) log_event(loss = i))
  in_child(function() log_event(loss = 1, step = 50))
  expect_equal(suppressMessages(resume_logdir()), 5)
  expect_length(list.files(root), 2)
})

test_that("resuming twice stays in the same training, however short it is", {
  root <- local_unchosen_logdir()
  for (step in c(9, 0)) in_child(function(step) log_event(loss = 1, step = step), step)
  for (i in 1:2) expect_equal(suppressMessages(resume_logdir()), 1)
  expect_length(list.files(root), 2)
})

test_that("it goes on in `logs` itself if an earlier release logged there", {
  root <- local_unchosen_logdir()
  with_logdir("logs", for (step in 1:4) log_event(train = list(loss = step), step = step))
  expect_message(resume_logdir(4), "Going on")
  log_event(train = list(loss = 9))
  expect_equal(read_scalars(purge = TRUE)$value, c(1:3, 9))
  expect_equal(list.files(root), "train")
})

test_that("the directories that callbacks make in a chosen logdir are left alone", {
  local_stand_ins()
  logdir <- local_test_logdir()
  suppressMessages(fit_stand_in(luz_callback_tensorboard(hparams = FALSE)))
  before <- event_files(logdir)
  expect_equal(resume_logdir(), 0)
  resume_logdir(1)
  expect_equal(event_files(logdir), before)
})

test_that("events that move come last, even after those of a clock that was ahead", {
  from <- local_test_logdir()
  log_event(x = 2, step = 1)
  file.create(file.path(from, "model.pt"))
  to <- local_test_logdir()
  dir.create(to)
  writeBin(scalar_record(0), file.path(to, "events.out.tfevents.9000000000.fast-clock"))
  move_events(from, to)
  expect_equal(read_scalars(to)$value, c(0, 2))
  expect_equal(list.files(from), "model.pt")
})

test_that("a user's own tag `session_info` is a tag like any other", {
  local_test_logdir()
  log_event(train = list(summary_hparams(lr = 1)), step = 0)
  log_event(train = list(session_info = "mine"), step = 0)
  expect_equal(resume_logdir(), 1)
  for (step in 1:4) log_event(train = list(loss = 1), step = step)
  expect_equal(resume_logdir(), 5)
  log_event(valid = list(session_info = 1), step = 9)
  expect_equal(resume_logdir(), 10)
  log_result(list(own = summary_text("a", tag = "session_info")))
  expect_contains(collect_events(type = "summary")$tag, "own/session_info")
})

test_that("a trial that version 0.1.0 wrote is still left alone", {
  logdir <- withr::local_tempdir()
  file.copy(fixture("v0.1.0", "tuning"), logdir, recursive = TRUE)
  expect_equal(with_logdir(file.path(logdir, "tuning"), resume_logdir()), 0)
  expect_equal(with_logdir(file.path(logdir, "tuning", "a"), resume_logdir()), 4)
})
