test_that("check_logdir() has a row for each problem", {
  latin1 <- as.raw(0xe9)
  text <- function(tag, bytes) {
    event_record_of(9, pb_value(tag, pb_plugin("text"), pb_tensor(7, NULL, pb_bytes(8, bytes))))
  }
  records <- list(
    scalar_record(5), replace(scalar_record(6), 20, as.raw(1)), scalar_record(5), scalar_record(2),
    text("x", "a"), text("x", "b"), scalar_record(1, tag = latin1), text("note", latin1),
    scalar_record(9)[1:30]
  )
  logdir <- local_crafted(unlist(records))
  problems <- check_logdir(logdir)
  expect_named(problems, c("file", "offset", "what", "effect"))
  expect_equal(unique(problems$file), event_files(as_path(logdir)))
  expect_equal(problems$offset, cumsum(c(0, lengths(records)))[c(2, 3, 4, 5, 7, 8, 9)])
  patterns <- c(
    "checksum", "several values", '"x" goes back',
    '"x" holds two kinds', "UTF-8 in the tag", 'text of "note"', "cut"
  )
  expect_true(all(mapply(grepl, patterns, problems$what), nzchar(problems$effect)))
})

test_that("a healthy logdir has no problems", {
  for (name in c("keras", "torch", "tensorboardX", "tensorflow", "hparams", "r-package")) {
    none <- data.frame(file = "", offset = 0, what = "", effect = "")[0, ]
    expect_equal(check_logdir(fixture(name)), none)
  }
})

test_that("check_logdir() counts the values that a repeated step hides", {
  logdir <- local_test_logdir()
  for (step in rep(1:4, each = 3)) log_event(loss = 1, step = step)
  log_layout(a = list(b = chart_lines("loss")))
  log_layout(c = list(d = chart_lines("loss")))
  problems <- check_logdir()
  expect_match(problems$what, '"loss" has several values at one step')
  hidden <- nrow(read_scalars()) - nrow(served_scalars(tb_dump(logdir, "rust")))
  expect_equal(hidden, 8)
  expect_match(problems$effect, "hides 8 values")
})

test_that("check_logdir() tells a second training from a resumed one", {
  local_test_logdir()
  train <- function(steps) {
    for (step in steps) log_event(a = 1, b = 1, step = step)
    close_logdir()
  }
  trainings <- function() sum(grepl("several trainings", check_logdir()$what))
  train(1:5)
  train(4:6)
  resume_logdir(1)
  train(1:3)
  expect_equal(trainings(), 0)
  train(1:2)
  expect_equal(trainings(), 1)
})

test_that("check_logdir() reports a second set of hyperparameters, at any step", {
  for (step in c(0, 5)) {
    logdir <- local_test_logdir()
    log_hparams(lr = 1)
    log_event(summary_hparams(depth = 2), step = step)
    expect_match(check_logdir()$what, "second set of hyperparameters")
    expect_equal(read_trials()[c("lr", "depth")], data.frame(lr = 1, depth = 2))
  }
})
