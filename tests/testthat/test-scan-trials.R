# The lowest value of each trial, by name, which read_trials() and the board must agree on.
expect_lowest <- function(logdir, tag, expected, board = new_board(logdir), others = NULL) {
  trials <- read_trials(logdir, tag, "min")
  testthat::expect_mapequal(named(trials$best, trials$run), expected)
  series <- read_whole_board(board)$shown
  lowest <- series$min[series$tag == tag & !series$gives_way]
  testthat::expect_setequal(lowest, c(unname(expected[!is.na(expected)]), others))
}

log_stated <- function(value, time) log_event("hp/val_loss" = value, step = 0, .wall_time = time)

test_that("Lightning's placeholder is no value, whether or not real ones have come", {
  logdir <- local_test_logdir()
  cases <- list(
    done = list(0, c(3, 2)), high = list(1, c(5, 4)), waiting = list(0, NULL), final = list(7, NULL)
  )
  for (name in names(cases)) {
    with_logdir(file.path(logdir, name), {
      log_stated(cases[[name]][[1]], 99)
      log_foreign_hparams(list(lr = 1), 100, "hp/val_loss")
      log_curve("hp/val_loss", cases[[name]][[2]], c(200, 300))
    })
  }
  expect_lowest(logdir, "hp/val_loss", c(done = 2, high = 4, waiting = NA, final = 7))
})

test_that("a score of 0 given to add_hparams() is a result, unless the training goes on", {
  logdir <- local_test_logdir()
  for (run in c("a", "b")) {
    with_logdir(file.path(logdir, run), log_curve("loss", 2:1, c(10, 20)))
    with_logdir(file.path(logdir, run, "1700000000.1"), {
      log_foreign_hparams(list(lr = 1), 100, "hp/val_loss")
      log_stated(0, 101)
    })
  }
  board <- new_board(logdir)
  expect_lowest(logdir, "hp/val_loss", c(a = 0, b = 0), board)
  for (run in c("a", "b")) {
    with_logdir(file.path(logdir, run), log_event(loss = 0, step = 3, .wall_time = 200))
  }
  expect_lowest(logdir, "hp/val_loss", c(a = NA_real_, b = NA), board)
})

test_that("a real value at step 0 counts", {
  logdir <- local_test_logdir()
  with_logdir(file.path(logdir, "r"), {
    log_stated(0, 99)
    log_hparams_config(list(), list(hparams_metric("hp/val_loss")))
    log_hparams(lr = 1)
    log_event("hp/val_loss" = 5, step = 1)
  })
  with_logdir(file.path(logdir, "ray"), {
    log_stated(1, 98)
    log_curve("hp/val_loss", 2, 99)
    log_foreign_hparams(list(lr = 1), 100, "hp/val_loss")
  })
  expect_lowest(logdir, "hp/val_loss", c(r = 0, ray = 1))
})

test_that("a final score counts as the last point of a curve that has its name", {
  for (name in c("1700000000.1", ".")) {
    logdir <- local_test_logdir()
    run <- file.path(logdir, "a")
    as_other_program(run, log_curve("loss", c(5, 3, 4), c(10, 20, 30)))
    as_other_program(file.path(run, name), {
      log_foreign_hparams(list(lr = 1), 100, "loss")
      log_event(loss = 2, step = 0, .wall_time = 101)
    })
    expect_lowest(logdir, "loss", c(a = 2), others = if (name != ".") 3)
    expect_equal(
      as.list(read_trials(logdir, "loss")[c("status", "best_step", "last")]),
      list(status = "success", best_step = 3, last = 2)
    )
  }
})

test_that("a placeholder is drawn, though it is no value", {
  logdir <- local_test_logdir()
  log_stated(0, 99)
  log_foreign_hparams(list(lr = 1), 100, "hp/val_loss")
  log_curve("hp/val_loss", 3:2, c(200, 300))
  expect_setequal(board_points(read_whole_board(new_board(logdir)))$value, c(0, 3, 2))
})

test_that("a success of Lightning needs a training before it", {
  logdir <- local_test_logdir()
  for (count in 0:2) {
    with_logdir(file.path(logdir, count), {
      log_event(hp_metric = -1, step = 0, .wall_time = 99)
      log_foreign_hparams(list(lr = 1), 100)
      log_curve("loss", seq_len(count), c(200, 300))
    })
  }
  expect_equal(read_trials(logdir)$status, rep("unfinished", 3))
})

test_that("the wait between two sittings is no duration, also where their files are named alike", {
  logdir <- local_test_logdir()
  for (day in 0:1) {
    start <- 1.7e9 + day * 86400
    folder <- withr::local_tempdir()
    with_logdir(folder, {
      for (i in 1:3) log_event(loss = 1, step = 3 * day + i, .wall_time = start + 10 * i)
    })
    dir.create(file.path(logdir, "a"), showWarnings = FALSE, recursive = TRUE)
    name <- sprintf("events.out.tfevents.%.0f.host", start)
    writeBin(read_unstamped(event_files(folder)), file.path(logdir, "a", name))
  }
  expect_equal(read_trials(logdir, depth = 1)$duration, 40)

  local_test_logdir()
  log_curve("loss", 1:3, c(10, 20, 30))
  resume_logdir()
  for (time in c(5000, 5007)) log_event(loss = 1, .wall_time = time)
  expect_equal(read_trials(depth = 0)$duration, 27)
})
