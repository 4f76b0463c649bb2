# Which points survive a restart, in every view.

summarised <- function(scalars) suppressMessages(summarise_runs(scalars, "^(.*)$"))

plotted <- function(scalars) {
  shapes <- suppressMessages(shapes_drawn(plot(scalars)))
  c(shapes$lines, shapes$points)[[1]]
}

test_that("the order of the file decides, not the clock", {
  local_test_logdir()
  for (step in 1:10) log_event(loss = step, step = step)
  resume_logdir(6)
  for (step in 6:8) log_event(loss = -step, .wall_time = Sys.time() - 60)

  expected <- c(1:5, -(6:8))
  expect_equal(read_scalars(purge = TRUE)$value, expected)
  expect_equal(summarised(read_scalars())$mean, expected)
  expect_equal(plotted(read_scalars())$y, expected)
})

test_that("a restart within one tick of the clock is a restart", {
  local_test_logdir()
  for (step in c(1, 2, 3, 2)) log_event(loss = 1, step = step, .wall_time = 5)
  expect_equal(plotted(read_scalars())$x, 1:2)
  expect_equal(plotted(scalars_table(1:4, c(1, 2, 3, 2), wall_time = 5))$y, c(1, 4))
})

test_that("a sorted table of the user's own keeps every row, and a guess is announced", {
  table <- data.frame(run = "a", tag = "loss", step = 5:1, value = 1:5)
  expect_equal(expect_silent(summarise_runs(table, "(a)"))$mean, 5:1)
  table$step <- c(3, 1, 5, 2, 4)
  expect_equal(expect_silent(summarise_runs(table, "(a)"))$mean, c(2, 4, 1, 5, 3))
  table$step <- c(4, 3, 2, 2, 1)
  expect_message(summary <- summarise_runs(table, "(a)"), "1 point .*order of logging")
  expect_equal(summary$mean, c(5, 4, 2, 1))

  restarted <- data.frame(run = "a", tag = "loss", step = c(1, 2, 3, 2), value = c(4, 3, 2, 1))
  expect_equal(summarised(restarted[order(restarted$value), ])$mean, c(4, 1))
})

test_that("views agree with `purge`, however the table is sorted or filtered", {
  withr::local_seed(1)
  for (i in 1:25) {
    local_test_logdir()
    for (step in cumsum(sample(c(1, 2, 5, 0, -3), 15, replace = TRUE))) {
      log_event(a = list(x = runif(1), y = runif(1)), b = list(x = runif(1)), step = step)
    }
    scalars <- read_scalars()
    purged <- read_scalars(purge = TRUE)
    expected <- expect_silent(summarise_runs(purged, "^(.*)$"))
    shuffled <- scalars[sample(nrow(scalars)), ]
    expect_equal(summarised(shuffled), expected)
    rownames(shuffled) <- NULL # as dplyr leaves it
    expect_equal(summarised(shuffled), expected)
    high <- function(table) table[table$value > 0.4, ]
    expect_equal(summarised(high(shuffled)), summarised(high(purged)))
  }
})

test_that("the rule is that of a walk through the file, with or without marks", {
  withr::local_seed(1)
  for (i in 1:100) {
    rows <- list(
      run = sample(c("a", "b"), 30, TRUE), tag = sample(c("x", "y", if (i %% 2) NA), 30, TRUE),
      step = sample(20, 30, TRUE)
    )
    kept <- logical(30)
    for (row in 1:30) {
      tag <- rows$tag[[row]]
      is_same <- rows$run == rows$run[[row]] & (is.na(tag) | rows$tag %in% tag)
      kept[is_same & rows$step >= rows$step[[row]]] <- FALSE
      kept[[row]] <- TRUE
    }
    expect_equal(is_current(rows), kept)
  }
})
