test_that("`trials` adds each point's trial, part and hyperparameters", {
  logdir <- local_test_logdir()
  log_event(loose = list(loss = 9))
  with_trial(logdir, list(lr = 0.1, step = "mine"), name = "a", {
    log_event(size = 1, valid = list(loss = 2, inner = list(loss = 3)))
  })
  with_trial(logdir, list(lr = 0.2, deep = TRUE), name = "b", log_event(valid = list(loss = 4)))
  scalars <- expect_silent(read_scalars(logdir, trials = TRUE))
  expect_identical(c(scalars)[1:5], c(read_scalars(logdir)))
  expect_mapequal(c(scalars[order(scalars$value), -(1:5)]), list(
    trial = c("a", "a", "a", "b", NA), part = c(".", "valid", "valid/inner", "valid", "loose"),
    lr = c(0.1, 0.1, 0.1, 0.2, NA), hparam_step = c("mine", "mine", "mine", NA, NA),
    deep = c(NA, NA, NA, TRUE, NA)
  ))
  expect_equal(read_scalars(logdir, "b/valid", "loss", trials = TRUE)$lr, 0.2)
  expect_equal(read_scalars(file.path(logdir, "b"), trials = TRUE)$part, "valid")
  expect_named(read_scalars(logdir, "none", trials = TRUE), c(scalar_columns, "trial", "part"))
  expect_refused(read_scalars(logdir, trials = read_trials(logdir)), "`trials`")

  annotate_trials(logdir, "a", archived = TRUE)
  expect_message(scalars <- read_scalars(logdir, trials = TRUE), "1 archived trial")
  expect_equal(scalars$value, c(4, 9))
})

test_that("`trials` gives the hyperparameters and the code of the leaderboard", {
  logdir <- local_test_logdir()
  for (i in 1:3) log_coded_trial(logdir, list(lr = i %/% 2), c("aa", "bb", NA)[[i]], i)
  scalars <- read_scalars(logdir, trials = TRUE)
  expect_equal(c(scalars[c("lr", "code")]), c(read_trials(logdir)[c("lr", "code")]))
  others <- read_scalars(fixture("torch"), trials = TRUE)
  trials <- read_trials(fixture("torch"))
  expect_equal(others$lr, trials$lr[match(others$trial, trials$run)])
  expect_setequal(others$trial, c(NA, "trial1", "trial2"))
})

test_that("`trials` leaves a trial's cost out, unless that is asked for", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), name = "first", log_event(loss = 1, system = list(memory_gb = 2)))
  parts <- function(...) read_scalars(logdir, ..., trials = TRUE)$part
  expect_equal(parts(), ".")
  expect_equal(parts(runs = "first"), ".")
  expect_equal(parts(runs = "system"), "system")
  expect_equal(parts(runs = c("first", "/system$")), c(".", "system"))
  expect_equal(parts(tags = "memory_gb"), "system")
  expect_equal(read_scalars(logdir)$value, 1:2)
})

test_that("points that a resume overtook are a part of their own", {
  runs <- c("t/valid (before resume)", "t (before resume)", "t/valid", "t")
  parts <- c("valid (before resume)", "(before resume)", "valid", ".")
  expect_equal(part_of_trial(runs, "t"), parts)
})
