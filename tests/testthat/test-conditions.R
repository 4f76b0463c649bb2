call_of <- function(code) conditionCall(tryCatch(code, tfevents_error = identity))

test_that("an error names the call that the user made", {
  logdir <- local_test_logdir()
  calls <- alist(
    log_event(a = list(b = sum)), log_event(a = 1, step = "x"), log_event(a = c(1, 2)),
    log_hparams(1), summary_image(array(0, 0)), summary_image(function() stop("mine")),
    read_scalars(tags = "("), with_trial(logdir, 1, NULL), value(1),
    plot(scalars_table(1), log = 2), log_history(data.frame(step = 0.5)),
    record_metrics(metric_logger(), a = sum)
  )
  for (call in calls) {
    expect_identical(call_of(eval(call)), call)
  }
  expect_identical(call_of(with_logdir(logdir, log_event(1))), quote(log_event(1)))
  expect_identical(call_of(log_event(a = summary_scalar("1"))), quote(summary_scalar("1")))
  expect_identical(call_of(with_trial(logdir, NULL, log_result(1))), quote(log_result(1)))
})

test_that("a refused number is shown with the digits that make it wrong", {
  withr::local_seed(1)
  for (x in c(1 + 2^-52, 0.1 * 3, runif(50) * 10^sample(-20:20, 50, TRUE))) {
    expect_identical(as.double(describe(x)), x)
  }
  expect_equal(describe(0.1), "0.1")
})

test_that("the main errors are worded well", {
  local_test_logdir()
  expect_snapshot(error = TRUE, {
    log_event(train = list(loss = 1:3))
    log_event(train = list(model = sum))
    log_event(0.5)
    log_event(a = 1, a = 2)
    log_event(loss = 1, step = 1.5)
    log_event(loss = 1, step = 1e19)
    log_event(loss = 1, .wall_time = "noon")
    log_event(loss = 1, logdir = "x")
    log_event(loss = 1, run = "a")
    dump_metrics(metric_logger())
    log_event("../up" = list(loss = 1))
    log_history(data.frame(batch = 1, loss = 1))
    log_history(data.frame(step = c(1, 2.5), loss = 1))
    summary_histogram(1:3, buckets = 30 + 1e-14)
    summary_image(array(0, c(2, 2, 5)))
    summary_pr_curve(0:1, c(0, 1.5))
    summary_scalar(1, tg = "loss")
    record_metrics(metric_logger(), note = "text")
    value(summary_scalar(1:2))
  })
})

test_that("a system error has the cure for its own cause", {
  root <- as_path(withr::local_tempdir())
  file.create(file.path(root, "file"))
  log_to <- function(path) with_logdir(file.path(root, path), log_event(x = 1))
  shorten <- function(lines) gsub("x{9,}", "x...", gsub(root, "<root>", lines, fixed = TRUE))
  expect_snapshot(error = TRUE, transform = shorten, {
    log_to("file/run")
    new_logdir(file.path(root, "file"), "run")
    read_scalars(file.path(root, "absent"))
  })

  skip_on_os(c("windows", "mac")) # the words below are those of Linux's C library
  file.symlink(file.path(root, "loop"), file.path(root, "loop"))
  expect_snapshot(error = TRUE, transform = shorten, {
    log_to("loop/run")
    log_to(strrep("x", 300))
  })
})

test_that("the main warnings and messages are worded well", {
  logdir <- local_test_logdir()
  shorten <- function(lines) gsub(real_path(logdir), "<logdir>", lines, fixed = TRUE)
  local_logdir(real_path(logdir))
  for (epoch in 1:2) {
    for (step in 1:3) log_event(loss = 1, step = step)
    log_event(mean = 1, step = epoch)
  }
  expect_snapshot(transform = shorten, {
    log_event(loss = "text")
    log_event(large = 1e300)
    log_event(weights = summary_histogram(c(1, NA)))
    scalars <- read_scalars()
  })
})
