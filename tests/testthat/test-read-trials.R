test_that("further metrics have their value at the best step, or the last before it", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(acc = "mine"), name = "a", {
    log_history(data.frame(step = 1:4, loss = c(3, 2, 1, 2), acc = 1:4, last = c(NA, 5, NA, 6)))
  })
  with_trial(logdir, list(), name = "b", {
    log_history(data.frame(step = 1:2, loss = c(0, 9), last = c(NA, 7)))
  })
  trials <- read_trials(logdir, c("loss", "acc", "last"))
  expect_equal(trials[-(2:3)], data.frame(
    run = c("b", "a"), hparam_acc = c(NA, "mine"), best = 0:1, best_step = c(1, 3), last = c(9, 2),
    acc = c(NA, 3), metric_last = c(NA, 5), state = "success"
  ))
  expect_refused(read_trials(logdir, c("loss", "auc")), '"auc"')
})

test_that("the last value by a step is found for any series", {
  withr::local_seed(1)
  for (i in 1:50) {
    points <- list(id = sample(3, 12, TRUE), step = sort(sample(30, 12)))
    wanted <- list(id = sample(4, 10, TRUE), step = sample(c(NA, 1:30), 10))
    expected <- mapply(wanted$id, wanted$step, FUN = function(id, step) {
      rev(which(points$id == id & points$step <= step))[1]
    })
    expect_equal(last_point_by(wanted, points), expected)
  }
})

test_that("`depth` makes a trial of each directory, and a message points to it", {
  logdir <- local_test_logdir()
  log_event(a = list(valid = list(loss = 2)), b = list(valid = list(loss = 1)))
  expect_message(trials <- read_trials(logdir, "valid/loss"), "`depth = 1`")
  expect_equal(nrow(trials), 0)

  with_trial(file.path(logdir, "c"), list(lr = 1), log_event(loss = 3), name = "inner")
  trials <- expect_silent(read_trials(logdir, "valid/loss", depth = 1))
  expect_equal(trials[c("run", "status", "lr", "best")], data.frame(
    run = c("b", "a", "c"), status = c("unfinished", "unfinished", "success"), lr = c(NA, NA, 1),
    best = c(1, 2, NA)
  ))
  expect_equal(read_trials(logdir, "loss", depth = 2)$run, c("b/valid", "a/valid", "c/inner"))
  expect_equal(read_trials(logdir, "a/valid/loss", depth = 0)$run, ".")
  expect_refused(read_trials(logdir, depth = -1), "`depth`")
})

test_that("minimising what reads like a score is pointed out, unless it was asked for", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), log_event(valid = list(accuracy = 1, loss = 1)))
  expect_message(read_trials(logdir, "valid/accuracy"), class = "tfevents_message_goal")
  expect_silent(read_trials(logdir, "valid/accuracy", "min"))
  expect_silent(read_trials(logdir, c("valid/loss", "valid/accuracy")))
})

test_that("PyTorch's record in a subdirectory describes the run above it", {
  logdir <- local_test_logdir()
  for (lr in 1:2) {
    run <- file.path(logdir, paste0("run", lr))
    with_logdir(run, log_curve("loss", c(5, lr, 4), c(100, 200, 6256)))
    with_logdir(file.path(run, "1700000000.123"), {
      log_foreign_hparams(list(lr = lr), 6256)
      log_event("hparam/error" = -lr, loss = 4, step = 0, .wall_time = 6256)
    })
  }
  expect_equal(read_trials(logdir, "loss"), data.frame(
    run = c("run1", "run2"), status = "success", duration = 6156, lr = 1:2, best = 1:2,
    best_step = 2, last = 4, state = "success"
  ))
  expect_equal(read_trials(logdir, "hparam/error")$best, c(-2, -1))
  expect_equal(list_runs(logdir)$run, c("run1", "run2"))
  expect_equal(read_trials(fixture("torch"))$run, c("trial1", "trial2"))
})

test_that("Lightning's placeholder is no value, and its early success is no status", {
  logdir <- local_test_logdir()
  begin <- function(time) {
    log_event(hp_metric = -1, step = 0, .wall_time = time)
    log_foreign_hparams(list(lr = 1), time)
  }
  with_logdir(file.path(logdir, "version_0"), {
    begin(100)
    log_curve("hp_metric", c(3, 2), c(200, 6256))
    close_logdir()
    begin(6256) # again for a test
  })
  with_logdir(file.path(logdir, "version_1"), begin(100))
  trials <- expect_silent(read_trials(logdir, "hp_metric"))
  expect_equal(trials$status, c("success", "success")) # The first has been tested.
  expect_equal(trials[c("duration", "best", "last")], data.frame(
    duration = c(6156, 0), best = c(2, NA), last = c(2, NA)
  ))
})

test_that("Ray's prefix may be left out, and its trials under way are found by depth", {
  logdir <- local_test_logdir()
  with_logdir(file.path(logdir, "done"), {
    log_curve("ray/tune/loss", c(3, 2), c(100, 6256))
    log_foreign_hparams(list(lr = 1), 6256)
  })
  with_logdir(file.path(logdir, "running"), log_curve("ray/tune/loss", 1, 100))
  expect_message(trials <- read_trials(logdir, "loss"), '"running"')
  expect_equal(trials[c("duration", "best")], data.frame(duration = 6156, best = 2))
  expect_equal(read_trials(logdir, "loss", depth = 1)$best, 1:2)
})

test_that("a value of another kind under the metric's tag is no point of it", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 1), suppressWarnings(for (i in 1:3) {
    log_event(w = i, step = i)
    log_event(w = summary_histogram(1:10), step = i)
  }))
  expect_equal(unlist(read_trials(logdir, "w")[c("best", "last")]), c(best = 1, last = 3))
})
