# Numbers that 32 bits do not hold, but for the last two.
fine <- c(0.1, 10000000.4, 10000000.1, 2^24 + 1, -2^53 + 1, 1e-300, -5e-324, 1 / 3, 0.5, -Inf)

test_that("every way of logging a scalar reads back exactly", {
  logdir <- local_test_logdir()
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  as_scalar <- summary_metadata("scalars")
  for (step in seq_along(fine)) {
    x <- fine[[step]]
    log_event(
      step = step, plain = x, list = list(nested = x), vector = c(named = x),
      difftime = as.difftime(x, units = "secs"), summary = summary_scalar(x),
      labelled = summary_scalar(x, metadata = summary_metadata("scalars", "Label")),
      tensor = summary_tensor(x, metadata = as_scalar), cell = matrix(x)
    )
    log_result(list(result = x), step = step)
    dump_metrics(record_metrics(logger, recorded = x), step)
  }
  log_history(data.frame(step = seq_along(fine), wide = fine))
  log_history(data.frame(step = seq_along(fine), tag = "long", value = fine))

  scalars <- read_scalars(logdir)
  curves <- unname(split(scalars$value, paste(scalars$run, scalars$tag)))
  expect_identical(curves, rep(list(fine), 12))
  expect_identical(read.csv(file.path(logdir, "metrics.csv"))$value, fine)
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    expect_identical(served_scalars(rows), transform(sort_scalars(scalars), value = float32(value)))
  }
})

test_that("every reader and every copy keeps the digits", {
  logdir <- local_test_logdir()
  for (x in fine) log_event(x = x)
  events <- collect_events(logdir, type = "scalar")
  expect_identical(events$value, fine)
  expect_identical(value(events$summary, as_list = TRUE), as.list(fine))
  expect_identical(summarise_runs(read_scalars(logdir), "(.*)")$mean, fine)

  read_copy <- function(...) {
    copy <- withr::local_tempdir()
    suppressMessages(copy_logdir(logdir, file.path(copy, "copy"), ...))
    read_scalars(file.path(copy, "copy"))$value
  }
  expect_identical(read_copy(), fine)
  expect_identical(read_copy(rename = c(x = "y")), fine)
  thinned <- read_copy(max_points = 6)
  expect_lt(length(thinned), length(fine))
  expect_in(thinned, fine)

  local_test_logdir()
  log_event(collect_events(logdir, type = "summary")$event)
  expect_identical(read_scalars()$value, fine)
})

test_that("trials that differ in the eighth digit do not tie", {
  root <- local_test_logdir()
  scores <- c(10000000.4, 10000000.1)
  for (i in 1:2) with_trial(root, list(i = i), name = paste(i), log_event(loss = scores[[i]]))
  trials <- read_trials(root, "loss")
  expect_identical(trials$best[order(trials$run)], scores)
})

test_that("any double reads back as it was logged", {
  withr::local_seed(1)
  local_test_logdir()
  numbers <- readBin(as.raw(sample(0:255, 8 * 2000, TRUE)), "double", 2000)
  numbers <- c(numbers[!is.na(numbers)], 0, -0, rnorm(1000), float32(rnorm(100)))
  suppressWarnings(log_history(data.frame(step = seq_along(numbers), x = numbers)))
  expect_identical(doubles(read_scalars()$value), doubles(numbers))
})

test_that("the double is stored only where the float is not the value", {
  size_of <- function(x) {
    logdir <- local_test_logdir()
    log_event(x = x)
    file.size(event_files(logdir))
  }
  expect_equal(vapply(c(0.1, NaN, NA, Inf, 3), size_of, 1) - size_of(0.5), c(10, 0, 0, 0, 0))
})

test_that("a double is trusted only if it rounds to the float beside it", {
  point <- function(step, ...) event_record_of(step, pb_value("x", ...))
  logdir <- local_crafted(
    point(1, pb_float(2, 0.1), pb_double(2047, 0.1)),
    point(2, pb_double(2047, 0.1), pb_float(2, 0.1)),
    point(3, pb_float(2, 0.5), pb_double(2047, 0.1)),
    point(4, pb_float(2, 0.5), pb_double(2047, NaN)),
    point(5, pb_float(2, 0.1), pb_int(2047, 1)),
    point(6, pb_double(2047, 0.1))
  )
  expected <- c(0.1, 0.1, 0.5, 0.5, float32(0.1), NaN)
  expect_identical(read_scalars(logdir)$value, expected)
  expect_identical(collect_events(logdir, type = "scalar")$value, expected)
})

test_that("the console shows enough digits to see a change", {
  logger <- metric_logger(nullfile(), "console")
  shown <- function(x) {
    lines <- capture.output(dump_metrics(record_metrics(logger, x = x), 1))
    sub("^x +", "", lines[[3]])
  }
  values <- c(0.123456789, 0.2, 10000000.4, 10000000.1, 10000000.0999123, 3)
  expect_equal(
    vapply(values, shown, ""),
    c("0.12346", "0.2", "10000000.4", "10000000.1", "10000000.099912", "3")
  )
})
