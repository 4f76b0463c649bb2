test_that("further metrics have their last value by the best step, or their only one", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(acc = "mine"), name = "a", {
    log_history(data.frame(step = 1:4, loss = c(3, 2, 1, 2), acc = 1:4, last = c(NA, 5, NA, 6)))
  })
  with_trial(logdir, list(), name = "b", {
    log_history(data.frame(step = 1:3, loss = c(0, 5, 9), last = c(NA, 7, NA)))
    log_history(data.frame(step = 2:3, acc = 8))
  })
  trials <- read_trials(logdir, c("loss", "acc", "last"))
  expect_equal(trials[c(1, 4:10)], data.frame(
    run = c("b", "a"), hparam_acc = c(NA, "mine"), best = 0:1, best_step = c(1, 3), last = c(9, 2),
    acc = c(NA, 3), metric_last = c(7, 5), state = "success"
  ))
  expect_refused(read_trials(logdir, c("loss", "auc")), '"auc"')
})

test_that("of a final score that is logged twice, the later counts", {
  logdir <- local_test_logdir()
  cases <- list(same = c(5, 5), start = c(0, 0), after = 6:7, end = 5:6, back = 7:6)
  for (case in names(cases)) {
    with_trial(logdir, list(case = case), name = case, {
      for (step in 1:5) log_event(loss = abs(step - 3), step = step)
      for (i in 1:2) log_event(acc = 1 / i, step = cases[[case]][[i]], .wall_time = now() + i)
    })
  }
  expect_equal(read_trials(logdir, c("loss", "acc"))$acc, rep(0.5, 5))
  expect_equal(summarise_trials(logdir, c("loss", "acc"))$acc, rep(0.5, 5))
  expect_equal(subset(read_trials(logdir, "acc"), case %in% c("same", "start"))$best, c(0.5, 0.5))
  expect_equal(subset(summarise_trials(logdir, "acc"), case == "same")$mean, 0.5)
})

test_that("the code's version is a column where it varies", {
  logdir <- local_test_logdir()
  log_coded_trial(logdir, list(lr = 1, code = "mine"), "aaaaaaa", 1)
  expect_equal(read_trials(logdir, "loss")$code, "mine")
  log_coded_trial(logdir, list(lr = 2), "bbbbbbb", 2)
  log_coded_trial(logdir, list(lr = 3), NA, 3)
  trials <- read_trials(logdir, "loss")
  expect_equal(trials$code, c("aaaaaaa", "bbbbbbb", NA))
  expect_equal(trials$hparam_code, c("mine", NA, NA))
  expect_output(print(trials), "bbbbbbb")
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
  expect_message(trials <- read_trials(logdir, "valid/loss"), "read_trials[(]depth = 1[)]")
  expect_equal(nrow(trials), 0)

  with_trial(file.path(logdir, "c"), list(lr = 1), log_event(loss = 3), name = "inner")
  trials <- expect_silent(read_trials(logdir, "valid/loss", depth = 1))
  expect_equal(trials[c("run", "status", "lr", "best")], data.frame(
    run = c("b", "a", "c"), status = c("unfinished", "unfinished", "success"), lr = c(NA, NA, 1),
    best = c(1, 2, NA)
  ))
  expect_equal(read_trials(logdir, "loss", depth = 2)$run, c("b/valid", "a/valid", "c/inner"))
  expect_equal(read_trials(logdir, "a/valid/loss", depth = 0)$run, ".")
  expect_message(read_trials(file.path(logdir, "a"), "loss"), "depth = 1")
  expect_message(read_trials(file.path(logdir, "a"), "valid/loss"), "depth = 0")
  expect_refused(read_trials(logdir, depth = -1), "`depth`")
})

test_that("without a goal, the record, the name or the curves say which end is best", {
  logdir <- local_test_logdir()
  higher <- summary_metadata("scalars", description = "Higher is better.")
  for (i in 1:2) {
    with_trial(logdir, list(i = i), for (x in i + 1:2) {
      log_event(accuracy = x, rmse = x, up = x, down = -x, flat = i, time = x)
      log_event(odd_loss = summary_scalar(x, metadata = higher), step = x)
    })
  }
  try(silent = TRUE, with_trial(logdir, list(i = 3), {
    for (x in c(-1, 9)) log_event(down = x)
    stop("exploded")
  }))
  winner <- function(...) read_trials(logdir, ...)$i[[1]]
  expect_equal(expect_silent(c(winner("accuracy"), winner("rmse"), winner("odd_loss"))), c(2, 1, 2))
  expect_equal(expect_silent(c(winner("accuracy", "min"), winner("up", "min"))), c(1, 1))
  guesses <- list(
    up = list(2, "^Higher.*curves rise"), down = list(2, "^Lower.*curves fall"),
    flat = list(1, "^Lower.*neither"), time = list(1, "^Lower")
  )
  for (metric in names(guesses)) {
    expect_message(i <- winner(metric), guesses[[metric]][[2]], class = "tfevents_message_goal")
    expect_equal(i, guesses[[metric]][[1]])
  }

  trials <- read_trials(logdir, "accuracy")
  expect_output(print(head(trials, 1)), 'Higher "accuracy" is better, going by its name[.]$')
  expect_output(print(read_trials(logdir, "odd_loss")), "as the log records")
  expect_identical(trials[1, "i", drop = FALSE], data.frame(i = 2))
  expect_refused(read_trials(logdir, "up", "maximum"), "`goal`")
})

test_that("a value that is not finite never wins", {
  logdir <- local_test_logdir()
  log_fated_trial(logdir, list(lr = 1), c(2, -Inf, Inf, 3))
  log_fated_trial(logdir, list(lr = 2), c(1, 4))
  log_fated_trial(logdir, list(lr = 3), c(-Inf, Inf))
  expect_equal(read_trials(logdir, "valid/loss")$best, c(1, 2, NA))
  expect_equal(read_trials(logdir, "valid/loss", "max")$best, c(4, 3, NA))
})

test_that("a run and a part of the tag are one metric, even within a trial", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(lr = 1), for (step in 1:4) {
    result <- list(valid = list(loss = abs(step - 2)))
    if (step < 4) log_event(!!!result, step = step) else log_result(result, step = step)
  })
  expect_equal(
    unlist(read_trials(logdir, "valid/loss")[c("best", "best_step", "last")], use.names = FALSE),
    c(0, 2, 2)
  )
  curve <- summarise_runs(read_scalars(logdir), read_trials(logdir)[c("run", "lr")])
  expect_equal(paste(curve$group, curve$tag, curve$mean), paste("lr=1/valid loss", c(1, 0, 1, 2)))
})

test_that("trials that tie are in the order of their names", {
  logdir <- local_test_logdir()
  rates <- c(1e-5, 0.005, 0.05, 0.1, 2, 10)
  for (lr in rev(rates)) with_trial(logdir, list(lr = lr), log_event(loss = 1))
  expect_equal(read_trials(logdir, "loss")$lr, rates)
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
  expect_equal(read_trials(logdir, "loss")[1:8], data.frame(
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
  trials <- expect_silent(read_trials(logdir, "hp_metric", "min"))
  expect_equal(trials$status, c("success", "unfinished")) # The first has been tested.
  expect_equal(trials[c("duration", "best", "last")], data.frame(
    duration = c(6156, 0), best = c(2, NA), last = c(2, NA)
  ))
})

test_that("Ray's prefix may be left out, and its trials under way are listed", {
  logdir <- local_test_logdir()
  with_logdir(file.path(logdir, "running"), log_curve("ray/tune/loss", 1, 100))
  expect_equal(read_trials(logdir, "loss")$run, "running")
  with_logdir(file.path(logdir, "done"), {
    log_curve("ray/tune/loss", c(3, 2), c(100, 6256))
    log_foreign_hparams(list(lr = 1), 6256)
  })
  trials <- expect_silent(read_trials(logdir, "loss"))
  expect_equal(trials[c("status", "duration", "lr", "best")], data.frame(
    status = c("unfinished", "success"), duration = c(0, 6156), lr = c(NA, 1), best = 1:2
  ))
})

test_that("a directory beside Python's trials is one that has no hyperparameters yet", {
  logdir <- local_test_logdir()
  for (run in c("sweep/a", "sweep/b/valid", "sweep/test", "elsewhere/c")) {
    with_logdir(file.path(logdir, run), log_curve("loss", 2:1, 1:2))
  }
  with_logdir(file.path(logdir, "sweep/a/1700000000.1"), log_foreign_hparams(list(lr = 1), 3))
  with_trial(file.path(logdir, "elsewhere"), list(lr = 2), log_event(loss = 1), name = "ours")
  trials <- read_trials(logdir)
  expect_equal(trials$run, c("elsewhere/ours", "sweep/a", "sweep/b"))
  expect_equal(trials$status[[3]], "unfinished")
  board <- read_whole_board(new_board(logdir))
  update_trials(board)
  expect_equal(board$trials$run, trials$run)

  said <- capture_messages(settings <- summarise_trials(logdir, "loss"))
  expect_match(said, 'no hyperparameters yet.*"sweep/b"', all = FALSE)
  expect_setequal(settings$lr, 1:2)
})

test_that("a value of another kind under the metric's tag is no point of it", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 1), suppressWarnings(for (i in 1:3) {
    log_event(w = i, step = i)
    log_event(w = summary_histogram(1:10), step = i)
  }))
  expect_equal(unlist(read_trials(logdir, "w", "min")[c("best", "last")]), c(best = 1, last = 3))
})
