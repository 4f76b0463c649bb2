tail_output <- function(..., width = 100) {
  withr::local_options(width = width)
  utils::capture.output(tail_logdir(...))
}

test_that("it gives each series' last step and value, trend, rate and age", {
  logdir <- local_test_logdir()
  start <- now() - 600
  for (step in 1:5) {
    log_event(
      train = list(loss = if (step == 3) NaN else 6 - step, note = "a"),
      step = 10 * step, .wall_time = start + 2 * step
    )
  }
  lines <- in_c_locale(tail_output(logdir))
  expect_equal(strsplit(lines, " +"), list(
    c("run", "tag", "step", "value", "trend", "steps/s", "age"),
    c("train", "loss", "50", "1", "^=x._", "5", "9", "min", "ago"),
    c("train", "note", "50", "<text>", "5", "9", "min", "ago")
  ))
  utils::capture.output(table <- expect_invisible(tail_logdir(logdir, tags = "loss")))
  expect_equal(as.list(table[c("step", "value", "rate")]), list(step = 50, value = 1, rate = 5))
  if (l10n_info()[["UTF-8"]]) {
    expect_match(tail_output(logdir)[[2]], "\u2588\u2586x\u2583\u2581")
  }
})

test_that("any names and values fit any width, and no name controls the terminal", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  tags <- c("a", strrep("long/", 30), "two\nlines\033[2J", strrep("\u640d\u5931", 20))
  for (tag in tags) {
    for (step in 1:sample(50, 1)) {
      value <- sample(c(0, -3e38, 3e38, 1e-40, Inf, 1 / 3), 1)
      log_event(!!strrep("run", 20) := list(summary_scalar(value, tag = tag)), step = 1e9 + step)
    }
  }
  for (width in c(10, 30, 45, 60, 80, 200)) {
    lines <- tail_output(logdir, width = width)
    expect_length(lines, 5)
    expect_lte(max(nchar(lines, "width")), width)
    expect_no_match(lines, "[[:cntrl:]]")
    # A number is whole, or not there.
    expect_no_match(lines, " 10{1,7}[0-9]?( |$)|[0-9][.]{3}[0-9]")
  }
  ascii <- in_c_locale(tail_output(logdir))
  expect_true(all(charToRaw(toString(ascii)) < 128))
})

test_that("it says what it leaves out, and what there is if there is nothing", {
  logdir <- local_test_logdir()
  for (epoch in 1:2) {
    for (step in 1:3) log_event(loss = 1, step = step)
    log_event(mean = 1, step = epoch)
  }
  writeLines(strrep("not an event file", 9), file.path(logdir, "x.tfevents"))
  lines <- tail_output(logdir)
  expect_match(lines[[4]], '`step` of "loss" starts over')
  expect_match(lines[[5]], "can't be read")
  expect_match(toString(tail_output(logdir, runs = "absent")), 'nothing to show.*"loss"')
  expect_refused(tail_logdir(tempfile()), "does not exist", "io")
  expect_refused(tail_logdir(logdir, follow = NA), "`follow`")
})

test_that("it follows a logdir from before it exists until it is interrupted", {
  skip_on_cran()
  logdir <- local_test_logdir()
  child <- in_child(function(logdir) tail_logdir(logdir, follow = TRUE), logdir, background = TRUE)
  withr::defer(child$kill())
  await_line <- function(pattern) {
    wait_until(function() any(grepl(pattern, child$read_output_lines())))
  }
  await_line("does not")
  for (step in 1:2) {
    log_event(loss = step / 8, step = step)
    await_line(sprintf("loss +%d +%s", step, step / 8))
  }
  child$interrupt()
  child$wait(60000)
  expect_equal(child$get_result()$value, 0.25)
})

test_that("shortened names keep the numbers that tell them apart", {
  logdir <- local_test_logdir()
  for (i in 16:17) log_event(!!sprintf("norm/encoder.layers.%d.linear2.weight_matrix", i) := 1)
  lines <- tail_output(logdir, width = 70)
  expect_match(lines[[2]], "...16.", fixed = TRUE)
  expect_match(lines[[3]], "...17.", fixed = TRUE)
})
