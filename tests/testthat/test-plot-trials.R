test_that("a leaderboard is drawn with its best trial at the top, and its failures marked", {
  logdir <- local_test_logdir()
  log_fated_trial(logdir, list(lr = 1, batch = 8), c(5, 3, 4))
  log_fated_trial(logdir, list(lr = 2, batch = 8), c(5, 2), fate = "failure")
  log_fated_trial(logdir, list(lr = 3, batch = 8), c(5, 1))
  log_fated_trial(logdir, list(lr = 4, batch = 8), c(4, NaN))
  log_fated_trial(logdir, list(lr = 5, batch = 8), double(), fate = "failure")
  trials <- read_trials(logdir, "valid/loss")
  points <- shapes_drawn(plot(trials))$points
  expect_equal(coordinates(points), list(
    list(x = c(1, NA, 3, NA, NA), y = 5:1), list(x = c(2, 4), y = c(4, 2))
  ))
  expect_refused(plot(read_trials(logdir)), "`metric`")
  expect_message(plot(trials[0, ]), "no trials to plot")
  skip_if_not_installed("ggplot2", "3.4.0")
  for (draw in list(plot, function(...) print(ggplot2::autoplot(...)))) {
    expect_silent(page <- drawn(draw(trials, log = TRUE)))
    expect_contains(page$text, c("lr=1", "lr=2 (failure)", "Best valid/loss"))
    expect_contains(drawn(draw(trials, xlim = c(2, 5)))$text, "1 trial off the scale.")
    expect_contains(drawn(draw(trials[rep(1, 21), ]))$text, "The first 20 of 21 trials.")
  }
})

test_that("long labels keep their values, and the axis has the names", {
  logdir <- local_test_logdir()
  for (i in 1:2) log_fated_trial(logdir, list(learning_rate = i / 100, weight_decay = i / 1000), i)
  page <- drawn(plot(read_trials(logdir, "valid/loss")))
  expect_contains(page$text, c("0.01, 0.001", "0.02, 0.002", "learning_rate, weight_decay"))
  expect_equal(fit_labels(c("lr=0.1,opt=sgd", "lr=0.2,opt=adam"), 8), c("0.1,sgd", "0.2,adam"))
})
