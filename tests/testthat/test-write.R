# Lowers or raises one of the calling process's soft limits.
set_limit <- function(option) system2("prlimit", c("--pid", Sys.getpid(), option))
environment(set_limit) <- globalenv()

skip_without_prlimit <- function() skip_if_not(nzchar(Sys.which("prlimit")), "needs prlimit")

test_that("two processes that start on one logdir in the same second lose nothing", {
  logdir <- local_test_logdir()
  signals <- withr::local_tempdir()
  work <- function(id, logdir, signals) {
    file.create(file.path(signals, id))
    while (length(list.files(signals)) < 2) Sys.sleep(0.001)
    with_logdir(logdir, for (i in 1:100) log_event("loss{id}" := i, step = i))
  }
  workers <- lapply(1:2, function(id) in_child(work, id, logdir, signals, background = TRUE))
  for (worker in workers) worker$wait()
  expect_equal(as.vector(table(read_scalars(logdir)$tag)), c(100, 100))
  for (loader in loaders) {
    expect_equal(nrow(served_scalars(tb_dump(logdir, loader))), 200)
  }
})

test_that("forked workers write whole records, in files of their own", {
  skip_without_forks()
  logdir <- local_test_logdir()
  in_child(logdir = logdir, function(logdir) {
    set_default_logdir(logdir)
    log_event(first = 1)
    parallel::mclapply(1:4, mc.cores = 2, mc.preschedule = FALSE, function(id) {
      for (i in 1:25) log_event(text = strrep(letters[id], 50000), step = 100 * id + i)
    })
    log_event(last = 1)
  })

  expect_length(event_files(logdir), 5)
  texts <- rows_where(tb_dump(logdir, "raw"), tag = "text")
  written <- vapply(texts, function(row) row$value$data[[1]], "")
  expect_equal(sort(written), rep(strrep(letters[1:4], 50000), each = 25))
  expect_equal(read_scalars(logdir)$tag, c("first", "last"))
})

test_that("kill -9 loses nothing that was logged", {
  logdir <- local_test_logdir()
  worker <- in_child(background = TRUE, logdir = logdir, function(logdir) {
    with_logdir(logdir, for (i in 1:100) log_event(loss = i))
    tools::pskill(Sys.getpid(), 9)
  })
  worker$wait()
  expect_false(worker$get_exit_status() == 0)
  expect_equal(read_scalars(logdir)$value, 1:100)
})

test_that("a full disk is a classed error, leaves whole records, and passes", {
  skip_without_prlimit()
  logdir <- local_test_logdir()
  result <- in_child(logdir = logdir, set_limit = set_limit, function(logdir, set_limit) {
    set_default_logdir(logdir)
    sizes <- function() file.size(list.files(logdir, recursive = TRUE, full.names = TRUE))
    log_event(a = list(x = 1), b = list(x = 1, pad = strrep("p", 500)), c = list(x = 1))
    before <- sizes()
    # A write that is cut short, one that cannot start, and a file that cannot be begun.
    errors <- lapply(c(max(before) + 20, max(before), 10), function(bytes) {
      set_limit(sprintf("--fsize=%d:", bytes))
      on.exit(set_limit("--fsize=unlimited:"))
      new <- if (bytes == 10) list(x = 2)
      tryCatch(
        log_event(new = new, a = list(x = 2), b = list(x = 2), c = list(x = 2)), error = identity
      )
    })
    unchanged <- identical(sizes(), before)
    log_event(a = list(x = 3), b = list(x = 3), c = list(x = 3))
    list(errors = errors, unchanged = unchanged)
  })
  for (error in result$errors) {
    expect_s3_class(error, "tfevents_error_io")
    expect_match(conditionMessage(error), basename(logdir))
  }
  expect_true(result$unchanged)
  expect_true(all(vapply(event_files(logdir), ends_on_whole_record, TRUE)))
  scalars <- served_scalars(tb_dump(logdir, "python"))
  expect_equal(scalars$value, rep(c(1, 3), 3))
  expect_equal(scalars$step, rep(0:1, 3))
})

test_that("a deleted logdir is made again, with one warning", {
  logdir <- local_test_logdir()
  runs <- paste0("run", 1:100) # more than stay open
  log_all <- function(x) for (run in runs) log_event(!!run := list(x = x), step = x)
  log_all(1)
  unlink(logdir, recursive = TRUE)
  warnings <- warnings_of(log_all(2))
  expect_length(warnings, 1)
  expect_match(warnings, "deleted")
  expect_equal(read_scalars(logdir)$value, rep(2, 100))

  unlink(logdir, recursive = TRUE)
  expect_length(warnings_of(log_event(run100 = list(x = 3), run99 = list(x = 3), x = 3)), 1)
  expect_equal(read_scalars(logdir)$value, rep(3, 3))
})

test_that("logging does not follow a logdir into the wastebasket", {
  logdir <- local_test_logdir()
  wastebasket <- withr::local_tempfile()
  log_event(x = 1)
  file.rename(logdir, wastebasket)
  Sys.sleep(0.001)
  expect_warning(log_event(x = 2), class = "tfevents_warning_deleted")
  expect_equal(c(read_scalars(wastebasket)$value, read_scalars(logdir)$value), 1:2)

  file <- event_files(logdir)
  file.rename(file, file.path(wastebasket, "original"))
  file.copy(file.path(wastebasket, "original"), file)
  Sys.sleep(0.001)
  expect_warning(log_event(x = 3), class = "tfevents_warning_deleted")
  expect_equal(read_scalars(logdir)$value, 2:3)
})

test_that("a file that something else changed is left alone", {
  logdir <- local_test_logdir()
  log_event(x = 1)
  append_bytes(event_files(logdir), scalar_record(9)[1:20])
  expect_warning(log_event(x = 2), class = "tfevents_warning_deleted")
  expect_equal(read_scalars(logdir)$value, 1:2)
})

test_that("2,000 runs work under a limit on descriptors, with one file each", {
  skip_without_prlimit()
  for (most in c(1024, 40)) {
    logdir <- local_test_logdir()
    in_child(logdir = logdir, most = most, limit = set_limit, function(logdir, most, limit) {
      runs <- setNames(rep(list(list(x = 2)), 2000), paste0("run", 1:2000))
      limit(sprintf("--nofile=%d:", most))
      set_default_logdir(logdir)
      for (i in seq_along(runs)) log_event(runs[i], step = 1)
      log_event(runs, step = 2)
      close_logdir()
    })
    expect_length(event_files(logdir), 2000)
    expect_equal(read_scalars(logdir)$step, rep(1:2, 2000))
  }
})

test_that("programs that R starts do not inherit event files", {
  skip_without_shell()
  skip_if_not(dir.exists("/proc/self/fd"))
  local_test_logdir()
  log_event(x = 1)
  expect_no_match(system("ls -l /proc/self/fd", intern = TRUE), "out.tfevents")
})

test_that("an unwritable logdir is an error with the path and the system's reason", {
  file <- withr::local_tempfile(lines = "in the way")
  logdir <- as_path(file.path(file, "logs"))
  error <- expect_error(with_logdir(logdir, log_event(x = 1)), class = "tfevents_error_io")
  expect_match(conditionMessage(error), paste0(logdir, '": Not a directory'), fixed = TRUE)

  logdir <- local_test_logdir()
  reason <- if (is_windows()) "only 259 characters" else "too long"
  expect_refused(log_event(a = 1, !!strrep("x", 300) := list(a = 1)), reason, "io")
  log_event(a = 2)
  expect_equal(read_scalars(logdir)$value, 2)
})

test_that("a logdir that is a link follows it", {
  skip_without_links()
  targets <- c(withr::local_tempdir(), withr::local_tempdir())
  link <- local_test_logdir()
  file.symlink(targets[[1]], link)
  log_event(x = 1)
  unlink(link)
  file.symlink(targets[[2]], link)
  Sys.sleep(0.001)
  expect_warning(log_event(x = 2), class = "tfevents_warning_deleted")
  unlink(link)
  Sys.sleep(0.001)
  expect_warning(log_event(x = 3), class = "tfevents_warning_deleted")
  expect_equal(lapply(c(targets, link), function(path) read_scalars(path)$value), list(1, 2, 3))
})

test_that("a call that fails leaves no trace", {
  logdir <- local_test_logdir()
  log_event(b = 1)
  file.create(file.path(logdir, "f"))
  everything <- function() list.files(logdir, recursive = TRUE, include.dirs = TRUE)
  before <- everything()
  expect_refused(
    log_event(a = "x", b = "x", "new/tfevents" = list(c = 1e300), f = list(b = 1)),
    "is a file", "io"
  )
  expect_equal(everything(), before)
  expect_silent(log_event(a = 1))
  expect_warning(log_event(b = "x"), class = "tfevents_warning_two_kinds")
})

test_that("two processes that dump to one CSV file write whole rows under one header", {
  logdir <- local_test_logdir()
  signals <- withr::local_tempdir()
  work <- function(id, logdir, signals) {
    logger <- metric_logger(logdir, "csv")
    values <- setNames(as.list(rep(id, 500)), paste0("tag", 1:500))
    record_metrics(logger, values)
    file.create(file.path(signals, id))
    while (length(list.files(signals)) < 2) Sys.sleep(0.0001)
    for (step in 1:40) dump_metrics(record_metrics(logger, values), step)
  }
  workers <- lapply(1:2, function(id) in_child(work, id, logdir, signals, background = TRUE))
  for (worker in workers) worker$wait()
  rows <- read.csv(file.path(logdir, "metrics.csv"))
  expect_equal(as.vector(table(rows$tag, rows$value)), rep(40, 1000))
})
