current_scalars <- function(logdir) by_series(suppressMessages(read_scalars(logdir)))

by_name <- function(board) {
  series <- board$shown
  take(series[c("run", "tag", "cut", "replaced", fact_names)], order(series$run, series$tag))
}

test_that("however the log grows, a board that follows it holds what a fresh reading gives", {
  withr::local_seed(1)
  for (case in 1:10) {
    logdir <- local_test_logdir()
    board <- new_board(logdir)
    for (i in 1:25) {
      steps <- sample(30, 1) + 0:sample(0:5, 1)
      history <- data.frame(step = steps)
      history[[sample(c("a", "b"), 1)]] <- runif(length(steps))
      log_history(history, run = sample(c("x", "y"), 1))
      if (runif(1) < 0.2) close_logdir(logdir)
      if (runif(1) < 0.6) read_whole_board(board)
    }
    read_whole_board(board)
    expect_identical(board_points(board), current_scalars(logdir))
    expect_equal(by_name(board), by_name(read_whole_board(new_board(logdir))))
  }
})

test_that("it follows a file that is not the last, one that is cut, and one that goes", {
  source <- local_test_logdir()
  for (step in 1:6) log_event(loss = step, step = step)
  bytes <- read_bytes(event_files(source))
  logdir <- withr::local_tempdir()
  board <- new_board(logdir)
  sizes <- list(
    c(a = 135), c(a = 165), c(b = 190), c(a = length(bytes)), c(b = 135), c(b = 0)
  )
  for (size in sizes) {
    writeBin(bytes[seq_len(size)], file.path(logdir, paste0("tfevents.", names(size))))
    expect_identical(board_points(read_whole_board(board)), current_scalars(logdir))
    expect_equal(by_name(board), by_name(read_whole_board(new_board(logdir))))
  }
  unlink(event_files(logdir))
  expect_length(read_whole_board(board)$shown$id, 0)
  expect_length(board$runs$id, 0)
})

test_that("reading in pieces gives the same, from any writer", {
  for (writer in c("keras", "torch", "torch-resumed", "tensorflow", "tensorboardX", "hparams")) {
    whole <- read_whole_board(new_board(fixture(writer)))
    pieces <- follow_logdir(fixture(writer))
    expect_equal(by_name(pieces), by_name(whole))
    expect_identical(board_points(pieces), current_scalars(fixture(writer)))
  }
})

test_that("a poll opens no file unless it has changed, and no media are held", {
  skip_without_report()
  withr::local_seed(1)
  logdir <- local_test_logdir()
  noise <- summary_image(array(runif(3e4), c(1, 100, 100, 3)))
  board <- new_board(logdir)
  sizes <- replicate(2, {
    for (step in 1:50) log_event(a = list(noise = noise), b = list(loss = 1))
    utils::object.size(as.list(read_whole_board(board)))
  })
  expect_lt(diff(sizes), 15000) # half of one image
  version <- index_route(board, list())$version

  scanned <- double()
  real_scan <- scan_files
  local_mocked_bindings(scan_files = function(files, ...) {
    scanned <<- c(scanned, files$size - files$offset)
    real_scan(files, ...)
  })
  expect_equal(index_route(board, list(since = version)), list(version = version))
  expect_length(scanned, 0)
  log_event(b = list(loss = 2))
  expect_equal(c(index_route(board, list(since = version))$series$tags), "loss")
  expect_lt(sum(scanned), 100)
})

test_that("a board that follows the log finds the trials of read_trials()", {
  logdir <- local_test_logdir()
  board <- new_board(logdir)
  expect_same_trials <- function() {
    read_whole_board(board)
    board$rests$trials <- 0
    update_trials(board)
    expect_setequal(board$trials$run, suppressMessages(read_trials(logdir))$run)
  }
  with_trial(logdir, list(a = 1), name = "outer", log_event(loss = 1))
  expect_same_trials()
  with_trial(logdir, list(a = 2), name = "outer/inner", log_event(loss = 1))
  expect_same_trials()
  for (writer in c("torch", "tensorboardX", "hparams")) {
    file.copy(fixture(writer), logdir, recursive = TRUE, copy.mode = FALSE)
    expect_same_trials()
  }
  unlink(file.path(logdir, c("outer/inner", "hparams")), recursive = TRUE)
  expect_same_trials()
})

test_that("a board reads a run again if a longer, other file replaces its own", {
  logdir <- local_crafted(scalar_record(1), scalar_record(2))
  board <- new_board(logdir)
  for (steps in list(1:2, 11:15)) {
    writeBin(unlist(lapply(steps, scalar_record)), event_files(logdir))
    relist_board(board)
    read_board(board)
  }
  expect_equal(board_points(board)$step, 11:15)
})

test_that("a board reads a file again that was given its size first, and filled afterwards", {
  whole <- unlist(lapply(1:60, scalar_record))
  size <- length(whole)
  logdir <- local_crafted(scalar_record(1))
  path <- event_files(logdir)
  steps_after <- function(board, bytes, time) {
    writeBin(bytes, path)
    Sys.setFileTime(path, time)
    board_points(read_whole_board(board))$step
  }
  stages <- list(
    raw(size), replace(whole, (size / 3 + 1):size, as.raw(0)),
    replace(whole, (size / 3 + 1):(size / 2), as.raw(0)), whole
  )
  # On a file system whose times are coarse, they all have one.
  for (times in list(Sys.time() - 10 * 4:1, rep(Sys.time() + 1, 4))) {
    board <- new_board(logdir)
    steps <- Map(steps_after, list(board), stages, times)
    expect_equal(steps, list(double(), 1:20, c(1:20, 31:60), 1:60))
  }

  board <- new_board(logdir)
  expect_equal(steps_after(board, stages[[2]][1:(size / 2)], Sys.time() - 20), 1:20)
  expect_equal(steps_after(board, whole, Sys.time() - 10), 1:60)
  reads <- board$reads
  expect_equal(read_whole_board(board)$reads, reads)
})

test_that("a board that follows a trial from its start finds what one that comes late does", {
  logdir <- local_test_logdir()
  board <- new_board(logdir)
  with_trial(logdir, list(lr = 1), name = "cv", for (fold in 1:3) {
    for (step in 1:3) {
      read_whole_board(board)
      log_event(loss = fold, step = step)
    }
  })
  late <- read_whole_board(new_board(logdir))
  update_trials(read_whole_board(board))
  update_trials(late)
  expect_equal(board$trials$state, rep("success", 3))
  expect_equal(board$trials, late$trials)
  columns <- setdiff(names(late$spans), c("read", "points"))
  expect_equal(board$spans[columns], late$spans[columns])
  expect_equal(board_points(board), board_points(late))
})
