log_grid <- function(logdir, grid, score) {
  for (i in seq_len(nrow(grid))) {
    try(with_trial(logdir, grid[i, ], score(grid[i, ])), silent = TRUE)
  }
}

test_that("both leaderboards and the mean curves are those of a plain computation", {
  skip_if_not_installed("ps")
  withr::local_seed(1)
  for (i in 1:12) {
    logdir <- local_test_logdir()
    sweep <- log_random_sweep(logdir)
    for (goal in c("min", "max")) {
      expected <- plain_trials(sweep, goal)
      trials <- read_trials(logdir, "valid/loss", goal)
      expect_equal(trials$best, expected$best)
      expect_equal(as.list(trials[match(expected$run, trials$run), names(expected)]), c(expected))

      for (at in c("best", "last", "own_best")) {
        expected <- plain_settings(sweep, goal, at)
        settings <- suppressMessages(summarise_trials(logdir, "valid/loss", goal, at = at))
        expect_equal(as.list(settings)[names(expected)], c(expected))
        dots <- trials_of_settings(settings, settings$lr)
        means <- vapply(settings$lr, function(lr) mean(dots$x[dots$counts & dots$y == lr]), 1)
        expect_equal(means[settings$n > 0], settings$mean[settings$n > 0])
      }
    }
    sound <- trials[trials$run %in% gather(Filter(is_sound, sweep), "run"), c("run", "lr", "state")]
    curves <- suppressMessages(summarise_runs(read_scalars(logdir), sound))
    expected <- lapply(by_setting(sweep), plain_curve)
    expect_equal(curves$step, gather(expected, "step"))
    expect_equal(curves$mean, gather(expected, "mean"))
  }
})

test_that("the folds of a noisy setting do not each bring their luckiest step", {
  withr::local_seed(1)
  steady_wins <- replicate(10, {
    logdir <- local_test_logdir()
    noisy <- replicate(5, rnorm(50, 0.45, 0.05))
    for (fold in 1:5) {
      log_fated_trial(logdir, list(kind = "noisy", fold = fold), noisy[, fold])
      log_fated_trial(logdir, list(kind = "steady", fold = fold), rnorm(50, 0.40, 0.005))
    }
    rank <- function(...) expect_silent(summarise_trials(logdir, "valid/loss", ...))
    expect_equal(subset(rank(), kind == "noisy")$mean, min(rowMeans(noisy)))
    c(best = rank()$kind[[1]], own_best = rank(at = "own_best")$kind[[1]]) == "steady"
  })
  expect_gt(mean(steady_wins["best", ]), 0.5)
  expect_false(any(steady_wins["own_best", ]))
})

test_that("each setting has a t interval, and the goal is found as for trials", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  grid <- expand.grid(lr = c(0.1, 0.01), mean = c("a", "b"), seed = 1:2, fold = 1:2)
  log_grid(logdir, grid, function(setting) log_event(auc = rnorm(1)))
  summary <- expect_silent(summarise_trials(logdir, "auc", level = 0.9))
  expect_named(summary, c(
    "lr", "hparam_mean", "n", "failed", "mean", "sd", "lower", "upper", "best_step", "unfinished"
  ), ignore.order = TRUE)
  expect_false(is.unsorted(-summary$mean))
  expect_output(print(summary[1:2, ]), 'Higher "auc" is better, going by its name')
  trials <- read_trials(logdir, "auc")
  for (i in 1:4) {
    best <- trials$best[trials$lr == summary$lr[[i]] & trials$mean == summary$hparam_mean[[i]]]
    expect_equal(
      unlist(summary[i, -(1:2)], use.names = FALSE),
      c(4, 0, mean(best), sd(best), t.test(best, conf.level = 0.9)$conf.int, 0, 0)
    )
  }
  expect_equal(summarise_trials(logdir, "auc", over = "fold")$n, rep(2, 8))
  expect_equal(summarise_trials(logdir, "auc", over = character())$n, rep(1, 16))
})

test_that("a killed trial does not count beside its rerun, and a script with no end does", {
  skip_if_not_installed("ps")
  logdir <- local_test_logdir()
  log_fated_trial(logdir, list(lr = 1, seed = 1), 9, fate = "killed")
  log_fated_trial(logdir, list(lr = 1, seed = 1), c(9, 1))
  with_logdir(file.path(logdir, "script"), {
    log_hparams(lr = 1, seed = 2)
    log_event(valid = list(loss = 3), step = 1)
  })
  meet_fate(list(logdir = file.path(logdir, "script")), "killed")
  expect_message(settings <- summarise_trials(logdir, "valid/loss"), 'killed.*"lr=1,seed=1"[.]')
  expect_equal(
    unlist(settings[c("n", "failed", "mean", "best_step", "unfinished")], use.names = FALSE),
    c(2, 1, 2, 2, 0)
  )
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

test_that("a setting that is under way is marked, and bad arguments are named", {
  skip_if_not_installed("ps")
  logdir <- local_test_logdir()
  log_result(list(loss = 1), trial = start_trial(logdir, list(lr = 1, n_fold = 1)))
  summary <- expect_silent(summarise_trials(logdir, "loss"))
  expect_equal(unname(unlist(summary[c("n_fold", "n", "unfinished")])), c(1, 1, 1))
  expect_contains(drawn(plot(summary))$text, "lr=1, n_fold=1 (1 unfinished)")
  expect_refused(summarise_trials(logdir, "loss", at = "first"), "`at`")
  expect_refused(summarise_trials(logdir, "loss", "lowest"), "`goal`")
  expect_refused(summarise_trials(logdir, "loss", over = "sed"), '"sed".*"n_fold"')
  expect_refused(summarise_trials(logdir), "`metric`")
  expect_refused(summarise_trials(logdir, "loss", level = 95), "`level`")
  expect_equal(nrow(summarise_trials(withr::local_tempdir(), "loss")), 0)
})

test_that("settings stay apart that differ only beyond their short text", {
  long <- paste0("feature_", 1:40)
  pairs <- list(
    list(c(long, "age"), c(long, "weight")), list(diag(2), 2 * diag(2)),
    list(gaussian(), poisson()), list(cars, cars[-1, ]),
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

test_that("folds in a loop within a trial are averaged, and are no repeats", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(lr = 1, seed = 1), for (fold in 1:5) {
    for (step in 1:3) log_event(loss = fold + abs(step - 2), step = step)
  })
  settings <- expect_silent(summarise_trials(logdir, "loss"))
  expect_equal(unname(unlist(settings[c("n", "mean", "best_step")])), c(5, 3, 2))
})

test_that("a trial on another machine is unfinished until it records its end", {
  logdir <- local_test_logdir()
  log_fated_trial(logdir, list(lr = 1, seed = 1), c(4, 2))
  log_fated_trial(logdir, list(lr = 1, seed = 2), 8, fate = "running")
  pretend_writer(file.path(logdir, "lr=1,seed=2"), "another-machine.1.0")
  settings <- summarise_trials(logdir, "valid/loss")
  expect_equal(unname(unlist(settings[c("n", "failed", "mean", "unfinished")])), c(1, 0, 2, 1))
})

test_that("a seed that was run twice is pointed out", {
  logdir <- local_test_logdir()
  for (seed in c(1, 2, 1)) with_trial(logdir, list(lr = 1, seed = seed), log_event(loss = seed))
  expect_message(settings <- summarise_trials(logdir, "loss"), 'repeat.*"lr=1,seed=1-2"')
  expect_equal(settings$n, 3)
  expect_silent(summarise_trials(logdir, "loss", over = character()))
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

test_that("a script that is edited and run again gives another setting", {
  local_project()
  for (loss in c(15.25, 1.125)) {
    trial <- sprintf('with_trial("logs", list(lr = 1, seed = 1), log_event(loss = %s))', loss)
    run_script(c("library(tfevents)", trial))
  }
  settings <- expect_silent(summarise_trials("logs", "loss"))
  expect_equal(settings$mean, c(1.125, 15.25))
  expect_equal(settings$code, read_trials("logs", "loss")$code)
})

test_that("code splits a setting if a seed ran two versions, and is otherwise pointed out", {
  withr::local_seed(1)
  for (i in 1:10) {
    logdir <- local_test_logdir()
    truth <- data.frame(
      lr = rep(1:3, 3), seed = sample(4, 9, TRUE), code = sample(c("aa", "bb", NA), 9, TRUE),
      loss = sample(100, 9)
    )
    for (j in 1:9) log_coded_trial(logdir, c(truth[j, 1:2]), truth$code[[j]], truth$loss[[j]])
    groups <- concatenate(lapply(split(truth, truth$lr), function(trials) {
      is_split <- anyDuplicated(unique(trials[c("seed", "code")])$seed) > 0
      if (is_split) split(trials, paste(trials$code)) else list(trials)
    }))
    said <- capture_messages(settings <- summarise_trials(logdir, "loss"))
    means <- vapply(groups, function(trials) mean(trials$loss), 1)
    codes <- vapply(groups, function(trials) toString(unique(trials$code)), "")
    expect_setequal(paste(settings$mean, settings$code), paste(means, codes))
    expect_equal(any(grepl("code differs", said)), any(grepl(",", codes)))
    dots <- trials_of_settings(settings, seq_along(groups))
    expect_equal(c(tapply(dots$x, dots$y, mean)), settings$mean, ignore_attr = TRUE)
  }
})

test_that("further metrics are averaged at the step that the first chooses", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  loss <- array(sample(900, 30), c(5, 3, 2)) # step, seed, lr
  acc <- array(sample(900, 30), c(5, 3, 2))
  log_grid(logdir, expand.grid(seed = 1:4, lr = 1:2), function(x) {
    seed <- min(x$seed, 3)
    log_history(data.frame(step = 1:5, loss = loss[, seed, x$lr], acc = acc[, seed, x$lr]))
    if (x$lr == 1 && x$seed > 1) log_event(test = list(acc = x$seed), step = 5)
    if (x$seed == 4) stop("left out")
  })
  for (at in c("best", "last", "own_best")) {
    metrics <- c("loss", "acc", "test/acc")
    said <- capture_messages(settings <- summarise_trials(logdir, metrics, at = at))
    expect_match(said, 'lack.*: "seed=1,lr=1"[.].*"test/acc"', all = FALSE)
    expect_equal(utils::tail(names(settings), 4), c("acc", "acc_sd", "test/acc", "test/acc_sd"))
    for (lr in 1:2) {
      steps <- switch(at,
        best = which.min(rowMeans(loss[, , lr])),
        last = 5,
        own_best = apply(loss[, , lr], 2, which.min)
      )
      values <- acc[cbind(steps, 1:3, lr)]
      expect_equal(
        unlist(settings[settings$lr == lr, c("acc", "acc_sd", "test/acc", "test/acc_sd")]),
        c(mean(values), sd(values), if (lr == 1) c(2.5, sd(2:3)) else c(NA, NA)),
        ignore_attr = TRUE
      )
    }
  }
  expect_contains(drawn(plot(settings))$text, "lr=1 (1 failed)")
})

test_that("a further metric hides no other column", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a_sd = 7), log_event(loss = 1, mean = 2, a = 3))
  settings <- summarise_trials(logdir, c("loss", "mean", "a"))
  expect_equal(unname(unlist(settings[c("hparam_a_sd", "mean", "metric_mean", "a")])), c(7, 1:3))
})
