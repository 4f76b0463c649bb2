test_that("a scalar is exactly the bytes that the format prescribes", {
  logdir <- local_test_logdir()
  log_event(first = 1, step = 1) # which has the stamp
  log_event(loss = 0.5, step = 1, .wall_time = 1700000000)
  bytes <- read_bytes(event_files(logdir))

  value <- pb_value("loss", pb_float(2, 0.5), pb_plugin("scalars"))
  last <- bytes[-seq_len(record_offsets(bytes)[[3]])]
  expect_equal(last, record(pb_double(1, 1700000000), pb_int(2, 1), pb_bytes(5, value)))
  expect_equal(rawToChar(bytes[24:36]), "brain.Event:2")
  expect_equal(masked_crc(charToRaw("123456789")), little_endian(0xc78ab0e5, 4))
  expect_match(event_files(logdir), "/events[.]out[.]tfevents[.]\\d{10}[.].*[.]\\d+[.]\\d+[.]v2$")
})

test_that("both of TensorBoard's loaders serve exactly what was logged", {
  logdir <- local_test_logdir()
  odd <- c(NaN, NA, Inf, -Inf, 0, 1e-40, 16777216)
  for (x in odd) log_event(odd = x)
  log_event(far = 1, step = 3e9, .wall_time = 1700000000.25)
  log_event(far = 2, step = 2^53)
  log_event(a = list(b = list("c/d e" = -1)), step = -5)
  latin1 <- iconv("caf\u00e9", "UTF-8", "latin1")
  log_event(!!latin1 := list("\U0001f600" = 1, note = latin1), step = 0)
  about <- summary_metadata("scalars", "Rate", "*Slow*")
  log_event(lr = summary_scalar(0.1, metadata = about), h = summary_histogram(0:4, buckets = 2))

  expected <- sort_scalars(data.frame(
    run = c(rep(".", 10), "a/b", "caf\u00e9"),
    tag = c(rep("odd", 7), "far", "far", "lr", "c/d e", "\U0001f600"),
    step = c(0:6, 3e9, 2^53, 7, -5, 0),
    value = c(replace(odd, 2, NaN), 1, 2, 0.1, -1, 1)
  ))
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    expect_identical(served_scalars(rows), transform(expected, value = float32(value)))
    expect_identical(rows_where(rows, tag = "far")[[1]]$wall_time, 1700000000.25)
    expect_equal(rows_where(rows, plugin = "text")[[1]]$value, "<p>caf\u00e9</p>")
    expect_equal(json_numbers(rows_where(rows, tag = "h")[[1]]$value), c(0, 2, 2, 2, 4, 3))
  }
  expect_identical(sort_scalars(read_scalars(logdir)), expected)
  stored <- rows_where(tb_dump(logdir, "raw"), tag = "lr")[[1]]$metadata
  expect_equal(stored$display_name, "Rate")
  expect_equal(stored$data_class, "DATA_CLASS_SCALAR")
})

test_that("every kind of single number is a scalar", {
  skip_if_not_installed("bit64")
  logdir <- local_test_logdir()
  fit <- logLik(lm(mpg ~ wt, mtcars))
  log_event(
    int = 2L, yes = TRUE, na = NA, na_int = NA_integer_, named = c(a = 3), matrix = matrix(4),
    time = as.difftime(2, units = "mins"), big = bit64::as.integer64(2^40), fit = fit, asis = I(5)
  )
  scalars <- read_scalars(logdir)
  expect_identical(scalars$value, c(2, 1, NaN, NaN, 3, 4, 120, 2^40, fit, 5))
  expect_equal(scalars$tag[5], "named")
})

test_that("named vectors become tags, lists runs, and NULL nothing", {
  logdir <- local_test_logdir()
  log_event(
    acc = c(top1 = 1, top5 = 2), c(bare = 3), none = NULL, empty = list(),
    list(unnamed = 4), train = list(deep = list(x = 5), by = tapply(6:7, c("a", "b"), sum))
  )
  scalars <- read_scalars(logdir)
  expect_equal(scalars$run, c(".", ".", ".", ".", "train", "train", "train/deep"))
  expect_equal(scalars$tag, c("acc/top1", "acc/top5", "bare", "unnamed", "by/a", "by/b", "x"))
  expect_equal(scalars$value, c(1, 2, 3, 4, 6, 7, 5))
  expect_false(dir.exists(file.path(logdir, "empty")))
})

test_that("strings and factors are text", {
  logdir <- local_test_logdir()
  log_event(a = "**x**", b = factor("level"), c = "", d = NA_character_)
  summaries <- collect_events(logdir, type = "summary")
  expect_equal(unique(summaries$plugin), "text")
  expect_identical(value(summaries$summary, as_list = TRUE), list("**x**", "level", "", "NA"))
})

test_that("dynamic dots work, and the data comes back invisibly", {
  logdir <- local_test_logdir()
  name <- "b"
  forward <- function(...) log_event(...)
  expect_invisible(log_event(z = 0))
  expect_identical(log_event(a = 1, t = list(b = 2)), list(a = 1, t = list(b = 2)))
  expect_identical(log_event(!!!list(a = 1), !!name := 2), list(a = 1, b = 2))
  expect_identical(forward("x_{name}" := 3, !!!list(c = 4)), list(x_b = 3, c = 4))
  expect_identical(log_event(rlang::splice(list(d = 5))), list(d = 5))
  expect_identical(eval(str2lang("log_event(e = 6, )")), list(e = 6))
  expect_identical(do.call(log_event, list(f = 7, step = 9)), list(f = 7))
  expect_equal(read_scalars(logdir, runs = "[.]")$value, c(0, 1, 1:7))
})

test_that("plain calls load no other package", {
  loaded <- in_child(function() {
    before <- loadedNamespaces()
    with_logdir(tempfile(), {
      log_event(a = 1, b = list(c = "x", d = summary_histogram(1:3)), e = c(f = 1, g = 2))
      collect_events()
    })
    setdiff(loadedNamespaces(), before)
  })
  expect_equal(loaded, character())
})

test_that("a bad value is an error with its path, and nothing of the call is written", {
  logdir <- local_test_logdir()
  bad_values <- list(1:3, double(), c("a", "b"), Sys.Date(), mean, quote(stop("no")), 1i, raw(1))
  for (bad in bad_values) {
    expect_error(
      log_event(ok = 1, valid = list(loss = 1), train = list(acc = 1, loss = bad)),
      "Can't log .* as `train\\$loss`",
      class = "tfevents_error_argument"
    )
  }
  expect_error(log_event(x = 1:3), "summary_histogram")
  expect_error(log_event(1), "must have a tag")
  expect_error(log_event(a = summary_scalar(1, tag = "b")), "two tags")
  expect_error(log_event(a = 1, a = 2), "two arguments named", class = "tfevents_error_argument")
  expect_error(log_event(a = setNames(list(1), NA)), "NA", class = "tfevents_error_argument")
  expect_false(dir.exists(logdir))
  expect_equal(get_global_step(increment = FALSE), -1)
})

test_that("a step must be whole, and a time finite", {
  skip_if_not_installed("bit64")
  logdir <- local_test_logdir()
  for (step in list(1.5, NA, NA_integer_, NaN, Inf, 2^63, "1", 1:2, TRUE, factor(1), list(1))) {
    expect_error(log_event(x = 1, step = step), "`step`", class = "tfevents_error_argument")
  }
  for (time in list(NA, Inf, NaN, "now", 1:2, Sys.Date())) {
    expect_error(log_event(x = 1, .wall_time = time), "`.wall_time`", class = "tfevents_error")
  }
  expect_false(dir.exists(logdir))

  log_event(x = 1, y = factor("a"), step = bit64::as.integer64(2^40), .wall_time = .POSIXct(5.5))
  events <- collect_events(logdir, type = "summary")
  expect_identical(events$step, c(2^40, 2^40))
  expect_identical(events$wall_time, c(5.5, 5.5))
})

test_that("a run cannot leave the logdir", {
  logdir <- local_test_logdir()
  outside <- tempfile()
  for (run in c("../x", "..", "a/../../x", outside, "C:/x", "..\\x", "\\x")) {
    for (value in list(1, factor("a"))) {
      expect_error(log_event(ok = 1, !!run := list(a = value)), "outside", class = "tfevents_error")
      expect_error(log_event(a = setNames(list(list(b = value)), run)), "outside")
      expect_error(log_event(as_event(setNames(list(list(b = value)), run), 1, 1)), "outside")
    }
  }
  expect_false(dir.exists(logdir) || dir.exists(outside))
  log_event("a..b/.c" = list("../tag" = 1))
  expect_equal(as.list(read_scalars(logdir)[1:2]), list(run = "a..b/.c", tag = "../tag"))
})

test_that("lists nest 32 deep, and deeper ones are refused without overflowing the stack", {
  logdir <- local_test_logdir()
  nest <- function(depth, class = NULL) {
    x <- 1
    for (i in seq_len(depth)) x <- structure(list(a = x), class = class)
    x
  }
  log_event(a = nest(31))
  expect_equal(read_scalars(logdir)$run, paste(rep("a", 31), collapse = "/"))
  expect_error(log_event(a = nest(32)), "32 deep", class = "tfevents_error_limit")
  expect_error(log_event(a = nest(1e5)), "32 deep", class = "tfevents_error_limit")
  expect_error(log_event(a = nest(1000, "list")), "32 deep", class = "tfevents_error_limit")
})

test_that("a record over the limit is refused before anything is written", {
  logdir <- local_test_logdir()
  huge <- summary_metadata("scalars", plugin_content = raw(1e9))
  expect_error(
    log_event(a = 1, b = summary_scalar(1, metadata = huge)), "1,000,000,000 bytes",
    class = "tfevents_error_limit"
  )
  expect_false(dir.exists(logdir))
})

test_that("what TensorBoard would hide gives one warning", {
  logdir <- local_test_logdir()
  log_event(x = 1, other = list(x = "fine in another run"))
  two_kinds <- warnings_of(for (i in 1:3) log_event(x = "text"))
  expect_length(two_kinds, 1)
  expect_match(two_kinds, '"x" .* two kinds')
  expect_equal(sum(collect_events(logdir, type = "summary")$run == "."), 4)

  hidden <- warnings_of(for (i in 1:3) {
    log_event(my_tfevents = list(x = 1))
    close_logdir()
  })
  expect_length(hidden, 1)
  expect_match(hidden, "my_tfevents")
  expect_length(warnings_of(for (i in 1:3) log_event(big = 1e39)), 1)
})

test_that("a warning that is caught does not repeat a step", {
  logdir <- local_test_logdir()
  log_event(x = 1)
  tryCatch(log_event(x = "text"), warning = identity)
  log_event(x = 2)
  expect_equal(collect_events(logdir, type = "summary")$step, 0:2)
})

test_that("random calls read back as they were logged", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  word <- function() intToUtf8(sample(c(48:57, 97:122, 233, 0x4e2d, 0x1f600), sample(150, 1), TRUE))
  expected <- do.call(rbind, lapply(1:200, function(i) {
    row <- data.frame(
      run = sample(c(".", "a", "b/c"), 1), tag = word(),
      step = round(sample(c(-1, 1), 1) * 2^runif(1, 0, 62)), value = rnorm(1) * 10^runif(1, -45, 37)
    )
    log_event(!!row$run := setNames(list(row$value), row$tag), step = row$step)
    row
  }))
  expect_identical(sort_scalars(read_scalars(logdir)), sort_scalars(expected))
})

test_that("a step may be off by a rounding error, wherever it is given", {
  logdir <- local_test_logdir()
  steps <- seq(0, 1, 0.1) * 10
  expect_false(all(steps == 0:10))
  for (step in steps) log_event(x = 1, through_r = c(a = 1, b = 2), step = step)
  log_history(data.frame(step = steps, y = 1))
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  for (step in steps) dump_metrics(record_metrics(logger, z = 1), step)
  for (tag in c("^x", "/a", "^y", "^z")) {
    expect_identical(read_scalars(tags = tag)$step, 0:10)
  }
  log_embedding(diag(2), step = steps[[4]])
  expect_match(readLines(file.path(logdir, "projector_config.pbtxt")), "default:00003")
  set_global_step(steps[[4]])
  expect_identical(get_global_step(), 4L)
  for (step in c(3.0001, 1e-9, 3e9 + 0.001, 2^51 + 0.5)) {
    expect_refused(log_event(x = 1, step = step), "whole number, not [0-9]+[.e]")
  }
})

test_that("any number with a class is a scalar, as in summary_scalar()", {
  local_test_logdir()
  metres <- structure(2, units = structure(list(numerator = "m"), class = "symbolic_units"))
  class(metres) <- "units"
  log_event(length = metres, series = ts(3))
  expect_equal(read_scalars()$value, c(value(summary_scalar(metres)), 3))
})
