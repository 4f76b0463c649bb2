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

test_that("starting at 0 over older events is pointed out, once", {
  logdir <- local_test_logdir()
  in_child(function(logdir) with_logdir(logdir, log_event(train = list(loss = 1))), logdir)
  said <- capture_messages(for (i in 1:3) log_event(train = list(loss = i)))
  expect_length(said, 1)
  expect_match(said, "resume_logdir\\(\\).*new_logdir\\(\\)")
})

test_that("going back over this process's own steps is pointed out too", {
  local_test_logdir()
  for (step in 1:3) log_event(loss = 1, step = step)
  expect_message(log_event(loss = 1), class = "tfevents_message_restart")
})

test_that("what opens a run is not taken for an older one", {
  logdir <- local_test_logdir()
  expect_silent({
    log_hparams(lr = 1)
    log_event(config = "text", step = 0)
    log_event(other = 1, step = 5)
    log_event(loss = 1)
  })
  trial <- in_child(function(logdir) start_trial(logdir, list(a = 1)), logdir)
  expect_silent(log_result(list(loss = 1), trial = trial))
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
