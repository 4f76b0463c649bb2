test_that("a user's method is given the value's place", {
  logdir <- local_test_logdir()
  .S3method("as_event", "test_pair", function(x, step, wall_time, ...) {
    as_event(list(first = x$a, second = x$b), step = step + 100, wall_time = wall_time, ...)
  })
  .S3method("as_event", "test_loss", function(x, step, wall_time, ...) {
    as_event(summary_scalar(x$loss), step, wall_time, ...)
  })
  pair <- structure(
    list(a = 1, b = structure(list(loss = 2), class = "test_loss")), class = "test_pair"
  )
  log_event(train = list(pair = pair), step = 1)

  scalars <- read_scalars(logdir)
  expect_equal(scalars$run, c("train/pair", "train/pair"))
  expect_equal(scalars$tag, c("first", "second"))
  expect_equal(scalars$step, c(101, 101))
  expect_equal(scalars$value, 1:2)
})

test_that("a method may log, and may be wrong", {
  logdir <- local_test_logdir()
  .S3method("as_event", "test_chatty", function(x, step, wall_time, ...) {
    log_event(inner = "text", step = 0)
    close_logdir()
    as_event(2, step, wall_time, ...)
  })
  .S3method("as_event", "test_wrong", function(x, ...) 1)
  log_event(a = "first", b = structure(1, class = "test_chatty"), c = 3, step = 0)
  expect_equal(collect_events(logdir, type = "summary")$tag, c("inner", "a", "b", "c"))
  expect_error(log_event(x = structure(1, class = "test_wrong")), "`x`.*must end in a call")
})

test_that("as_event() gives the events that log_event() would write", {
  data <- list(a = 1, train = list(b = "x", h = summary_histogram(1:3)), none = NULL)
  events <- as_event(data, step = 3, wall_time = 10)
  expect_s3_class(events, "tfevents_event")
  expect_equal(format(events), c("<./3>", "<train/3>", "<train/3>"))

  direct <- local_test_logdir()
  log_event(!!!data, step = 3, .wall_time = 10)
  through_events <- local_test_logdir()
  log_event(events)
  after_version <- function(logdir) lapply(event_files(logdir), \(f) read_unstamped(f)[-(1:40)])
  expect_identical(after_version(through_events), after_version(direct))
  expect_length(as_event(list(), 1, 1), 0)
  expect_error(as_event(list(a = 1), 0.5, 1), "`step`", class = "tfevents_error_argument")
})

test_that("events that were read can be written elsewhere", {
  logdir <- local_test_logdir()
  original <- collect_events(fixture("torch"), type = "summary")
  log_event(copy = collect_events(fixture("torch"))$event)
  copy <- collect_events(file.path(logdir, "copy"), type = "summary")
  columns <- c("run", "step", "tag", "plugin", "wall_time")
  expect_equal(as.list(copy)[columns], as.list(original)[columns])
  expect_equal(
    value(copy$summary, as_list = TRUE), value(original$summary, as_list = TRUE), tolerance = 1e-7
  )
})

test_that("a summary that was tampered with is refused", {
  local_test_logdir()
  good <- unclass(summary_scalar(1))
  for (name in c("metadata", "tag", "value", "payload")) {
    for (junk in list(NULL, list(1, 2), sum)) {
      bad <- structure(replace(good, name, list(junk)), class = class(summary_scalar(1)))
      expect_error(log_event(x = bad), "not valid", class = "tfevents_error_argument")
    }
  }
})

test_that("C's fast path writes what as_event() gives, for any nested list", {
  withr::local_seed(1)
  leaves <- list(1.5, 2L, NA, TRUE, "text", NULL, c(p = 1, q = 2), summary_histogram(1), I("f"))
  odd_names <- c("a", "b/c", "d//e", if (.Platform$OS.type == "unix") "f:", "\u00e9", ".")
  random_list <- function(depth) {
    size <- sample(0:3, 1)
    x <- lapply(seq_len(size), function(i) {
      if (depth > 0 && runif(1) < 0.5) random_list(depth - 1) else sample(leaves, 1)[[1]]
    })
    is_list <- vapply(x, is_plain_list, TRUE)
    names <- sample(odd_names, size)
    named(x, ifelse(is_list & runif(size) < 0.3, "", names))
  }
  written <- function(x) {
    logdir <- local_test_logdir()
    suppressWarnings(log_event(x, step = 3, .wall_time = 10))
    files <- list.files(logdir, recursive = TRUE)
    named(lapply(file.path(logdir, files), \(f) read_unstamped(f)[-(1:40)]), dirname(files))
  }
  for (i in 1:100) {
    x <- random_list(3)
    expect_identical(written(x), written(as_event(x, 3, 10)))
  }
})
