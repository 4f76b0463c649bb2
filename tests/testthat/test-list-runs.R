states_of <- function(...) with(list_runs(...), setNames(state, run))

test_that("each trial and each other directory has a row", {
  logdir <- local_test_logdir()
  plain <- list(train = list(a = 1), valid = list(a = 1))
  log_event(top = 1, plain = plain, step = 7, .wall_time = 50)
  log_event(plain = list(train = list(b = 1)), step = 3, .wall_time = 80)
  with_trial(file.path(logdir, "sweep"), list(), log_event(valid = list(x = 1), step = 4), "a")
  close_logdir()
  runs <- list_runs()
  expect_named(
    runs, c("run", "state", "error", "started", "last_write", "last_step", "bytes", "path")
  )
  expect_equal(runs$run, c(".", "plain", "sweep/a"))
  expect_equal(runs$state, c("stopped", "stopped", "success"))
  expect_equal(runs$last_step, c(7, 7, 4))
  expect_equal(c(runs$started[[2]], runs$last_write[[2]]), .POSIXct(c(50, 80)))
  expect_equal(runs$path, c(logdir, file.path(logdir, runs$run[-1])))
  expect_equal(runs$bytes[-1], vapply(runs$path[-1], function(path) {
    sum(file.size(event_files(path)))
  }, 1, USE.NAMES = FALSE))
  expect_equal(list_runs(depth = 2)$run, c(".", "plain/train", "plain/valid", "sweep/a"))
  expect_equal(list_runs(c(x = logdir, y = fixture("keras")))$run, c(
    "x", "x/plain", "x/sweep/a", "y/train", "y/validation"
  ))
  expect_message(none <- list_runs(withr::local_tempdir()), "no runs")
  expect_named(none, names(runs))
})

test_that("a failed trial or fit gives its error", {
  logdir <- local_test_logdir()
  try(with_trial(logdir, NULL, stop("caf\u00e9\nline two"), "a"), silent = TRUE)
  tryCatch(with_trial(logdir, NULL, warning("diverged"), "b"), warning = identity)
  tryCatch(with_trial(logdir, NULL, rlang::interrupt(), "c"), interrupt = identity)
  with_trial(logdir, NULL, log_event(error = 1), "d")
  local_stand_ins()
  crash <- at_batch(2, 1, function() stop("out of memory"))
  expect_error(fit_stand_in(luz_callback_tensorboard(file.path(logdir, "e")), crash), "memory")
  runs <- list_runs()
  expect_equal(runs$error, c("caf\u00e9\nline two", "diverged", "Interrupted", NA, "out of memory"))
  expect_equal(runs$state == "failure", c(TRUE, TRUE, TRUE, FALSE, TRUE))
  for (loader in loaders) {
    expect_length(rows_where(tb_dump(logdir, loader), tag = "_trial_/error"), 4)
  }
})

test_that("a run is running until its process closes it, ends it or dies", {
  logdir <- local_test_logdir()
  ready <- withr::local_tempfile()
  child <- in_child(logdir = logdir, ready = ready, background = TRUE, function(logdir, ready) {
    # More than can be open at a time.
    for (i in 1:80) with_logdir(file.path(logdir, paste0("many", i)), log_event(x = 1))
    close_logdir(file.path(logdir, "many1"))
    close_logdir(file.path(logdir, "many80"))
    start_trial(logdir, list(), "waiting")
    with_trial(logdir, list(), name = "trial", {
      log_event(valid = list(x = 1))
      file.create(ready)
      Sys.sleep(300)
    })
  })
  withr::defer(child$kill())
  wait_until(function() file.exists(ready))
  log_event(mine = list(x = 1), step = 1)
  states <- states_of()
  expect_equal(names(states)[states != "running"], c("many1", "many80", "mine"))
  expect_equal(states[["many1"]], "stopped")

  child$kill()
  expect_setequal(states_of(), "stopped")
})

test_that("a reused process id is not alive, and another machine's run is unknown", {
  logdir <- local_test_logdir()
  host <- .Call(ffi_host_name)
  child <- in_child(function() Sys.sleep(300), background = TRUE)
  withr::defer(child$kill())
  id <- child$get_pid()
  writers <- list(
    python = list(sprintf("%s.%d.0", host, id)),
    reused = list(sprintf("%s.%d.0", host, id), 1700000000),
    reused_by_r = list(sprintf("%s.%d.000000.v2", host, id), 1700000000),
    remote = list(sprintf("%s-2.%d.000000.v2", host, id)), tensorboardx = list(host)
  )
  for (run in names(writers)) {
    with_logdir(file.path(logdir, run), log_event(x = 1))
    do.call(pretend_writer, c(file.path(logdir, run), writers[[run]]))
  }
  expect_mapequal(states_of(), c(
    python = "running", reused = "stopped", reused_by_r = "stopped", remote = "unknown",
    tensorboardx = "unknown"
  ))
})

test_that("it prints in 80 columns, with what tells the runs apart", {
  logdir <- local_test_logdir()
  for (lr in 1:2) {
    hparams <- list(optimizer = "adam", batch_size = 64, dropout = 0.25, lr = lr)
    try(silent = TRUE, with_trial(logdir, hparams, {
      log_event(x = 1, step = 123456789)
      if (lr == 2) stop(strrep("a long\nstory ", 20))
    }))
  }
  lines <- capture.output(print(list_runs()))
  expect_lte(max(nchar(lines)), 80)
  expect_match(lines[[2]], "^lr=1 +success .* s ago 123456789 +[0-9]+ B$")
  expect_match(lines[[4]], "^  a long story a long .*[.]{3}$")
  expect_output(print(list_runs()[c("run", "path")]), "optimizer=adam")
})

test_that("shortened names stay distinct, for any names", {
  withr::local_seed(1)
  for (i in 1:200) {
    part <- function() sample(c("a", "b=1", "train", "", "x_y", "2-3"), 6, TRUE)
    names <- unique(replicate(4, paste0(part(), sample(c("/", ",", "_"), 6, TRUE), collapse = "")))
    short <- distinct_parts(names, longer_than = 5)
    expect_true(!anyDuplicated(short) && all(nzchar(short), nchar(short) <= nchar(names)))
  }
  expect_equal(distinct_parts(paste0("resnet50_imagenet_augmented_", 1:2)), c("1", "2"))
})

test_that("spans have the ends that a full read does, whatever the rhythm of the tags", {
  withr::local_seed(12)
  tags <- c("a", "loss", "loss2", "loss/train", strrep("long", 40))
  forms <- list(
    function(tag) pb_value(tag, pb_float(2, runif(1))),
    function(tag) pb_value(tag, pb_float(2, 0.1), pb_double(2047, 0.1), pb_plugin("scalars")),
    function(tag) pb_bytes(1, pb_plugin("scalars"), pb_float(2, runif(1)), pb_bytes(1, tag)),
    function(tag) pb_value(tag, pb_bytes(5, pb_double(1, 0)))
  )
  for (round in 1:40) {
    rhythm <- rep(sample(tags, sample(5, 1)), 8)
    rhythm[sample(length(rhythm), 3)] <- sample(tags, 3)
    steps <- cumsum(sample(c(0, 1, 2^31), length(rhythm), replace = TRUE, prob = c(5, 5, 0.2)))
    usual <- sample(forms, 1)
    records <- Map(steps, rhythm, f = function(step, tag) {
      event_record_of(step, (if (runif(1) < 0.8) usual else sample(forms, 1))[[1]](tag))
    })
    files <- list_event_files(local_crafted(unlist(records)))
    all <- scan_files(files)$rows
    spans <- scan_spans(files)
    expect_equal(rowsum(spans$values, spans$tag), rowsum(rep(1, length(all$tag)), all$tag))
    expect_equal(tapply(spans$first, spans$tag, min), tapply(all$step, all$tag, min))
    expect_equal(tapply(spans$last, spans$tag, max), tapply(all$step, all$tag, max))
  }
})

test_that("a date in a name is kept whole", {
  names <- sprintf("experiments/2027-01-02_10-30-%d/train", 15:16)
  expect_equal(distinct_parts(names, longer_than = 5), sprintf("2027-01-02_10-30-%d", 15:16))
})

test_that("a fork runs until it is killed, and closes no run of its parent", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  logdir <- local_test_logdir()
  ready <- withr::local_tempfile()
  child <- in_child(logdir = logdir, ready = ready, background = TRUE, function(logdir, ready) {
    with_logdir(file.path(logdir, "parent"), log_event(x = 1))
    with_logdir(file.path(logdir, "closed"), log_event(x = 1))
    close_logdir(file.path(logdir, "closed"))
    list.files("/tmp") # which drops the older kind of lock
    parallel::mcparallel(with_logdir(file.path(logdir, "fork"), {
      log_event(x = 1)
      file.create(ready)
      while (file.exists(ready)) Sys.sleep(0.05)
      tools::pskill(Sys.getpid(), tools::SIGKILL)
    }))
    Sys.sleep(300)
  })
  withr::defer(child$kill())
  wait_until(function() file.exists(ready))
  expect_equal(states_of(), c(closed = "stopped", fork = "running", parent = "running"))
  unlink(ready)
  wait_until(function() states_of()[["fork"]] == "stopped")
  expect_equal(states_of()[["parent"]], "running")
})
