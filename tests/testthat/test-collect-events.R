test_that("each type has its columns, with rows or without", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  common <- c("event", "run", "step", "summary")
  columns <- list(
    any = c(common, "wall_time"),
    summary = c(common, "tag", "plugin", "wall_time"),
    scalar = c(common, "tag", "plugin", "value", "wall_time")
  )
  empty <- lapply(names(columns), function(type) collect_events(type = type))
  log_event(a = 1, b = "text", train = list(a = 2))
  full <- lapply(names(columns), function(type) collect_events(type = type))

  expect_equal(lapply(full, names), unname(columns))
  expect_equal(lapply(empty, lapply, class), lapply(full, lapply, class))
  expect_equal(vapply(c(empty, full), nrow, 1), c(0, 0, 0, 5, 3, 2))
  expect_s3_class(full[[1]], "tbl_df")
  expect_identical(full[[3]]$step, c(0L, 0L))
  tags <- lapply(lapply(full[[1]]$summary, unlist), function(x) unname(x["tag"]))
  expect_equal(tags, list(NULL, "a", "b", NULL, "a"))
})

test_that("bad arguments are refused", {
  missing <- tempfile()
  for (read in list(collect_events, events_logdir, read_scalars, check_logdir, read_trials)) {
    expect_error(read(missing), basename(missing), class = "tfevents_error_io")
  }
  logdir <- local_crafted()
  expect_error(collect_events(logdir, type = "all"), "must be one of", class = "tfevents_error")
  expect_error(collect_events(logdir, n = 0), "must be positive", class = "tfevents_error")
  expect_error(read_scalars(logdir, tags = "("), "`tags`", class = "tfevents_error_argument")
  expect_error(read_scalars(logdir, runs = 1), "`runs`", class = "tfevents_error_argument")
})

test_that("files are read in TensorBoard's order, and one file is a logdir too", {
  logdir <- withr::local_tempdir()
  names <- c(
    ".tfevents", "B.tfevents", "a.tfevents.10", "a.tfevents.9", "a/tfevents", "a.b/tfevents"
  )
  for (i in rev(seq_along(names))) {
    dir.create(dirname(file.path(logdir, names[[i]])), showWarnings = FALSE)
    writeBin(scalar_record(i), file.path(logdir, names[[i]]))
  }
  writeBin(scalar_record(99), file.path(logdir, "TFEVENTS"))
  writeBin(scalar_record(99), file.path(logdir, "tfevents.profile-empty"))
  expect_equal(read_scalars(paste0(logdir, "/"))$value, 1:6)
  expect_equal(read_scalars(logdir)$run, c(".", ".", ".", ".", "a", "a.b"))
  one <- collect_events(file.path(logdir, "a/tfevents"), type = "scalar")
  expect_equal(list(one$run, one$value), list(".", 5))
})

test_that("a connection gives each row once, even from within an event", {
  three <- event_record_of(1, unlist(lapply(1:3, function(i) pb_value(letters[i], pb_float(2, i)))))
  logdir <- local_crafted(three, scalar_record(4))
  connection <- events_logdir(logdir)
  poll <- function(n = NULL) collect_events(connection, n, "scalar")$value
  expect_equal(lapply(c(1, 1, 5, 5), poll), list(1, 2, 3:4, double()))

  with_logdir(logdir, log_event(x = 5, new = list(x = 6), step = 5))
  expect_equal(list(poll(1), poll(), poll()), list(5, 6, double()))
  expect_output(print(connection), "bytes read")
})

test_that("metadata is remembered for each run and tag, across files and polls", {
  tensor <- function(x) pb_tensor(1, NULL, pb_float(5, x))
  bare <- function(x) event_record_of(x, pb_value("t", tensor(x)))
  first <- event_record_of(1, pb_value("t", tensor(1), pb_plugin("scalars", pb_bytes(2, "Nice"))))
  logdir <- local_crafted(first, bare(2))
  connection <- events_logdir(logdir)
  expect_equal(collect_events(connection, type = "scalar")$value, 1:2)

  writeBin(bare(3), file.path(logdir, "events.out.tfevents.2"))
  dir.create(file.path(logdir, "other"))
  writeBin(bare(4), file.path(logdir, "other", "tfevents"))
  later <- collect_events(unserialize(serialize(connection, NULL)), type = "summary")
  expect_equal(later$plugin, c("scalars", NA))
  expect_equal(field(field(later$summary, "metadata"), "display_name"), c("Nice", NA))
  expect_equal(read_scalars(logdir)$value, 1:3)
})

test_that("fields may come in any order, twice, or unknown", {
  group <- c(varint(8 * 20 + 3), pb_int(1, 1), pb_bytes(2, "x"), varint(8 * 20 + 4))
  unknown <- c(pb_int(99, 1), pb_bytes(500, "junk"), pb_double(77, 1), group)
  backwards <- pb_bytes(
    1, pb_float(2, 9), unknown, pb_float(2, 1), pb_bytes(1, "old"), pb_bytes(1, "a")
  )
  in_pieces <- pb_bytes(
    1, pb_bytes(8, pb_int(1, 1)), pb_bytes(9, pb_bytes(2, "B")), pb_bytes(1, "b"),
    pb_bytes(8, pb_float(5, 2)), pb_plugin("scalars")
  )
  replaced <- pb_bytes(5, pb_value("gone", pb_float(2, 0)))
  logdir <- local_crafted(
    record(pb_bytes(5, backwards, unknown), unknown, pb_int(2, -7), pb_bytes(5, in_pieces)),
    record(replaced, pb_bytes(3, "version"), pb_bytes(5, pb_value("c", pb_float(2, 3)))),
    record(replaced, pb_bytes(4, "graph")),
    record(raw())
  )
  scalars <- expect_no_warning(read_scalars(logdir))
  expect_equal(
    as.list(scalars[c("tag", "step", "value")]),
    list(tag = letters[1:3], step = c(-7, -7, 0), value = 1:3)
  )
  expect_equal(nrow(collect_events(logdir)), 5)
})

test_that("scalars are told apart however their order changes", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  tags <- c(sprintf("tag%03d", 1:300), strrep("long", 40))
  orders <- c(list(tags, tags), replicate(60, sample(tags[c(1:4, 301)], sample(5, 1)), FALSE))
  values <- lapply(orders, function(order) setNames(float32(rnorm(length(order))), order))
  for (step in values) log_event(as.list(step))
  scalars <- read_scalars(logdir)
  expect_identical(setNames(scalars$value, scalars$tag), unlist(values))
})

test_that("the faults of CRAN's writer are read", {
  logdir <- local_crafted(
    event_record_of(1, pb_value("nan", pb_plugin("scalars"))),
    scalar_record(-2^63, 1, tag = as.raw(c(0x63, 0xe9, 0)))
  )
  scalars <- read_scalars(logdir)
  expect_identical(scalars$value, c(NaN, 1))
  expect_equal(scalars$tag, c("nan", "c\u00e9\ufffd"))
  expect_identical(logged_value(logdir, "nan"), NaN)
})

test_that("read_scalars() filters, and is a plain table", {
  logdir <- local_test_logdir()
  for (i in 1:2) log_event(train = list(loss = i, acc = 0, t = "x"), valid = list(loss = -i))
  expect_equal(read_scalars(runs = "^v")$value, c(-1, -2))
  expect_equal(read_scalars(runs = "tr", tags = c("^lo", "zzz"))$value, 1:2)
  expect_named(read_scalars(tags = "zzz"), c("run", "tag", "step", "wall_time", "value"))

  csv <- withr::local_tempfile()
  write.csv(read_scalars(), csv, row.names = FALSE)
  expect_equal(read.csv(csv), as.data.frame(read_scalars()))

  writeLines("not events", file.path(logdir, "train", "tfevents.txt"))
  expect_no_warning(read_scalars(runs = "valid"))
})

test_that("a long read shows progress after two seconds, in interactive use only", {
  logdir <- local_test_logdir()
  for (i in 1:10) log_event(text = strrep("x", 1e6))
  clock <- 0
  local_mocked_bindings(now = function() clock <<- clock + 1)
  expect_silent(read_scalars())
  local_mocked_bindings(is_interactive = function() TRUE)
  said <- capture_messages(read_scalars())
  expect_match(said[[1]], "Reading events: [1-9][0-9]%")
  expect_match(said[[length(said)]], "^\r +\r$")
  local_mocked_bindings(now = function() 0)
  expect_silent(read_scalars())
})

test_that("an interrupt stops a read, leaks no descriptor, and loses a connection nothing", {
  skip_without_signals()
  skip_if_not_installed("ps")
  logdir <- local_test_logdir()
  for (i in 1:20) log_event(text = strrep("x", 1e6), x = i)
  connection <- events_logdir(logdir)
  descriptors <- ps::ps_num_fds()
  pauses <- 0
  interrupt_now <- function(bytes) {
    pauses <<- pauses + 1
    tools::pskill(Sys.getpid(), tools::SIGINT)
  }
  outcome <- with_mocked_bindings(
    is_interactive = function() TRUE,
    new_progress = function(...) list(update = interrupt_now, done = function() NULL),
    tryCatch(collect_events(connection), interrupt = function(i) "interrupted")
  )
  expect_equal(list(outcome, pauses), list("interrupted", 1))
  expect_equal(ps::ps_num_fds(), descriptors)
  expect_equal(collect_events(connection, type = "scalar")$value, 1:20)
})

test_that("a followed file that another replaces is read from its start, but not a longer copy", {
  logdir <- local_crafted(scalar_record(1), scalar_record(2))
  connection <- events_logdir(logdir)
  steps_of <- function(...) {
    writeBin(c(...), event_files(logdir))
    collect_events(connection, type = "scalar")$step
  }
  expect_equal(collect_events(connection, type = "scalar")$step, 1:2)
  expect_equal(expect_silent(steps_of(scalar_record(1), scalar_record(2), scalar_record(3))), 3)
  for (steps in list(11:15, 21:22)) {
    expect_warning(
      read <- steps_of(unlist(lapply(steps, scalar_record))),
      class = "tfevents_warning_replaced"
    )
    expect_equal(read, steps)
    expect_equal(nrow(expect_silent(collect_events(connection))), 0)
  }
})

test_that("paging passes files that are cut short or damaged once, and comes back for the rest", {
  logdir <- local_test_logdir()
  log_history(data.frame(run = rep(sprintf("r%02d", 1:30), each = 10), step = 1:10, x = 1:300))
  close_logdir(logdir)
  paths <- event_files(logdir)
  whole <- lapply(paths, read_bytes)
  for (i in seq_along(paths)) {
    bytes <- if (i %% 2 == 0) replace(whole[[i]], 200, !whole[[i]][[200]]) else whole[[i]]
    writeBin(bytes[-length(bytes)], paths[[i]])
  }
  expected <- suppressWarnings(collect_events(logdir, type = "scalar")$value)

  scanned <- 0
  scan <- scan_files
  local_mocked_bindings(scan_files = function(files, ...) {
    scanned <<- scanned + length(files$path)
    scan(files, ...)
  })
  connection <- events_logdir(logdir)
  values <- NULL
  warnings <- warnings_of(while (nrow(page <- collect_events(connection, 7, "scalar")) > 0) {
    values <- c(values, page$value)
  })
  expect_equal(values, expected)
  expect_length(warnings, 15)
  expect_lt(scanned, 10 * length(paths))

  writeBin(whole[[1]], paths[[1]])
  expect_equal(collect_events(connection, 7, "scalar")$value, 10)
})
