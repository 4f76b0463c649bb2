log_grid <- function(logdir, grid, score) {
  for (i in seq_len(nrow(grid))) {
    try(with_trial(logdir, grid[i, ], score(grid[i, ])), silent = TRUE)
  }
}

test_that("each setting has the t interval of its trials' best values, best first", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  grid <- expand.grid(lr = c(0.1, 0.01), mean = c("a", "b"), seed = 1:2, fold = 1:2)
  log_grid(logdir, grid, function(setting) for (i in 1:3) log_event(gain = rnorm(1)))
  summary <- expect_silent(
    summarise_trials(logdir, "gain", "max", over = c("seed", "fold"), level = 0.9)
  )
  expect_named(summary, c("lr", "hparam_mean", "n", "failed", "mean", "sd", "lower", "upper"))
  expect_false(is.unsorted(-summary$mean))
  trials <- read_trials(logdir, "gain", "max")
  for (i in 1:4) {
    best <- trials$best[trials$lr == summary$lr[[i]] & trials$mean == summary$hparam_mean[[i]]]
    expect_equal(
      unlist(summary[i, -(1:2)], use.names = FALSE),
      c(4, 0, mean(best), sd(best), t.test(best, conf.level = 0.9)$conf.int)
    )
  }
})

test_that("failed and diverged trials stay in the table and in the plot", {
  logdir <- local_test_logdir()
  log_grid(logdir, expand.grid(lr = 1:3, seed = 1:3), function(setting) {
    if (setting$lr == 3) stop("at once")
    log_event(loss = setting$lr + setting$seed / 4)
    if (setting$lr == 1 && setting$seed == 1) log_event(loss = NaN)
    if (setting$lr == 1 && setting$seed == 2) stop("later")
  })
  expect_message(summary <- summarise_trials(logdir, "loss"), class = "tfevents_message_failed")
  expect_equal(as.list(summary)[c("lr", "n", "failed", "mean", "sd")], list(
    lr = 1:3, n = c(1, 3, 0), failed = c(2, 0, 3), mean = c(1.75, 2.5, NA), sd = c(NA, 0.25, NA)
  ))

  points <- shapes_drawn(plot(summary))$points
  expect_equal(points[[1]][c("x", "y")], list(x = summary$mean, y = 3:1))
  expect_equal(points[[2]]$x, c(1.25, 1.5, 1.75, 2.25, 2.5, 2.75))
  expect_equal(points[[2]]$colour == "grey30", rep(c(FALSE, TRUE), c(2, 4)))
  expect_equal(shapes_drawn(plot(summary[2, ]))$points[[2]]$x, c(2.25, 2.5, 2.75))
  expect_equal(shapes_drawn(plot(summary))$segments[[1]]$x1, summary$upper)
  skip_if_not_installed("ggplot2", "3.4.0")
  for (draw in list(plot, function(...) print(ggplot2::autoplot(...)))) {
    expect_silent(page <- drawn(draw(summary, main = "Mine", log = TRUE)))
    expect_contains(page$text, c("lr=1 (2 failed)", "lr=2", "lr=3 (3 failed)", "Best loss", "Mine"))
    expect_contains(drawn(draw(summary, xlim = c(2, 3)))$text, paste(
      "Means, 95% intervals and trials.", "3 trials off the scale."
    ))
    expect_silent(drawn(draw(summary[3, ])))
  }
})

test_that("what is missing or unfinished is said", {
  logdir <- local_test_logdir()
  log_result(list(loss = 1), trial = start_trial(logdir, list(fold = 1)))
  said <- capture_messages(summary <- summarise_trials(logdir, "loss"))
  expect_match(said[[1]], '"seed".*"fold"')
  expect_match(said[[2]], "Unfinished")
  expect_equal(summary$n, 1)
  expect_refused(summarise_trials(logdir, "loss", over = "sed"), '"sed".*"fold"')
  expect_refused(summarise_trials(logdir), "`metric`")
  expect_refused(summarise_trials(logdir, "loss", level = 95), "`level`")
  expect_equal(nrow(summarise_trials(withr::local_tempdir(), "loss")), 0)
})

test_that("settings stay apart that differ only beyond their short text", {
  long <- paste0("feature_", 1:40)
  pairs <- list(
    list(c(long, "age"), c(long, "weight")), list(diag(2), 2 * diag(2)),
    list(list(1, diag(2)), list(1, 2 * diag(2))),
    lapply(c("a", "b"), reformulate, termlabels = long),
    list(reformulate(c(long, "age")), reformulate(c(long, "weight")))
  )
  for (pair in pairs) {
    logdir <- local_test_logdir()
    for (i in 1:2) {
      for (seed in 1:2) with_trial(logdir, list(x = pair[[i]], seed = seed), log_event(loss = i))
    }
    settings <- expect_silent(summarise_trials(logdir, "loss"))
    expect_equal(as.list(settings[c("n", "mean")]), list(n = c(2, 2), mean = 1:2))
    expect_lte(max(nchar(settings$x)), 60)
  }
  expect_identical(as_hparam(1:100), as_hparam(1:100 + 0L))
})

test_that("a seed that was run twice is pointed out", {
  logdir <- local_test_logdir()
  for (seed in c(1, 2, 1)) with_trial(logdir, list(lr = 1, seed = seed), log_event(loss = seed))
  expect_message(settings <- summarise_trials(logdir, "loss"), 'repeat.*"lr=1,seed=1-2"')
  expect_equal(settings$n, 3)
  expect_silent(summarise_trials(logdir, "loss", over = NULL))
})

test_that("the plot keeps its trials after subset(), and its labels apart", {
  logdir <- local_test_logdir()
  grid <- expand.grid(
    learning_rate = 1:2 / 1000, batch_size = c(32, 64), optimizer_name = c("adam", "sgd"),
    weight_decay = 1:2 / 1000, uses_batch_normalisation = c(TRUE, FALSE), seed = 1
  )
  for (i in seq_len(nrow(grid))) with_trial(logdir, grid[i, ], log_event(loss = i))
  settings <- subset(summarise_trials(logdir, "loss"), mean <= 30)
  figure <- settings_figure(settings, figure_options(0, "", NULL), "x")
  expect_equal(sort(figure$trials$x), 1:30)
  expect_length(unique(figure$settings$label), 30)
})
