test_that("the statistics are those of base R, for any runs and steps", {
  withr::local_seed(1)
  for (i in 1:20) {
    scalars <- scalars_grid(paste0(c("a", "b"), "/seed", 1:8), c("acc", "loss"))
    scalars$value <- 1e6 + rnorm(nrow(scalars))
    scalars <- scalars[runif(nrow(scalars)) < 0.6, ]
    summary <- suppressMessages(
      summarise_runs(scalars, "(.)/seed", align = "exact", ended = "drop")
    )
    expect_named(summary, c("group", "tag", "step", "mean", "sd", "min", "max", "n"))

    cells <- split(scalars$value, paste(substr(scalars$run, 1, 1), scalars$tag, scalars$step))
    expect_equal(paste(summary$group, summary$tag, summary$step), names(cells))
    statistics <- list(mean = mean, sd = sd, min = min, max = max, n = length)
    expected <- lapply(statistics, function(f) vapply(cells, f, 1, USE.NAMES = FALSE))
    expect_equal(as.list(summary)[names(statistics)], expected)
  }
})

test_that("a diverged run shows", {
  scalars <- rbind(
    scalars_table(c(1, NaN), run = "x-1"),
    scalars_table(c(3, 4, 5), run = "x-2")
  )
  summary <- suppressMessages(summarise_runs(scalars, "(x)-\\d", ended = "drop"))
  expect_equal(summary$n, c(2, 2, 1))
  expect_identical(summary$mean, c(2, NaN, 5))
  expect_identical(summary$min, c(1, NaN, 5))
  expect_identical(summary$max, c(3, NaN, 5))
  expect_identical(summary$sd[[3]], NA_real_)
})

test_that("runs that the pattern misses are named", {
  scalars <- scalars_grid(c("a/seed1", "baseline"), "loss")
  expect_message(summary <- summarise_runs(scalars, "(.*)/seed"), 'leaves out.*"baseline"')
  expect_equal(unique(summary$group), "a")
  expect_message(
    summary <- summarise_runs(scalars, "(fold)"), 'none of the runs: "a/seed1", "baseline"',
    class = "tfevents_message_unmatched"
  )
  expect_equal(dim(summary), c(0, 8))
  expect_message(summarise_runs(scalars[0, ], "(a)"), class = "tfevents_message_empty")
})

test_that("bad arguments are named", {
  scalars <- scalars_table(1:3)
  for (group in list("no capture", "(", NA, 1, c("(a)", "(b)"))) {
    expect_error(summarise_runs(scalars, group), "`group`", class = "tfevents_error_argument")
  }
  expect_error(summarise_runs("logs", "(a)"), "`scalars`.*read_scalars", class = "tfevents_error")
  for (column in c("run", "tag", "step", "value")) {
    broken <- replace(scalars, column, NA_character_)
    name <- paste0("`scalars\\$", column)
    expect_error(summarise_runs(broken, "(a)"), name, class = "tfevents_error")
  }
})

test_that("runs that end early are carried on, cut or pointed out", {
  scalars <- rbind(scalars_table(c(1, 1, 1), run = "a1"), scalars_table(c(3, 3), run = "a2"))
  expect_message(summary <- summarise_runs(scalars, "(a)", ended = "drop"), "end before")
  expect_equal(as.list(summary)[c("mean", "n")], list(mean = c(2, 2, 1), n = c(2, 2, 1)))
  expect_equal(expect_silent(summarise_runs(scalars, "(a)", ended = "truncate"))$mean, c(2, 2))
  expect_equal(expect_silent(summarise_runs(scalars, "(a)"))$mean, c(2, 2, 2))

  lines <- shapes_drawn(plot(summary))$lines
  expect_equal(coordinates(lines), list(list(x = 1:2, y = c(2, 2)), list(x = 2:3, y = c(2, 1))))
  expect_equal(vapply(lines, function(line) line$lty %in% c(2, "dashed"), TRUE), c(FALSE, TRUE))
  expect_contains(drawn(plot(summary))$text, "Dashed where some runs have ended.")
})

test_that("runs that log at different steps are interpolated, or pointed out", {
  scalars <- rbind(
    scalars_table(c(0, 4, 8), c(0, 4, 8), "a1"), scalars_table(c(10, 10, 10), c(0, 3, 8), "a2")
  )
  expect_message(summary <- summarise_runs(scalars, "(a)", align = "exact"), '"interpolate"')
  expect_equal(summary$n, c(2, 1, 1, 2))
  summary <- expect_silent(summarise_runs(scalars, "(a)"))
  expect_equal(summary$mean, c(5, 6.5, 7, 9))
  expect_message(summarise_runs(scalars[-1, ], "(a)"), "start at different")
})

test_that("interpolating and carrying are what approx() does, for any steps", {
  withr::local_seed(1)
  for (i in 1:30) {
    runs <- lapply(1:4, function(run) {
      steps <- sort(sample(40, sample(2:10, 1)))
      scalars_table(rnorm(length(steps)), steps, paste0("a", run))
    })
    ended <- sample(c("drop", "truncate", "carry"), 1)
    scalars <- do.call(rbind, c(runs, list(scalars_table(1:50, run = "b1"))))
    summary <- suppressMessages(
      summarise_runs(scalars, "(.)", align = "interpolate", ended = ended)
    )
    steps <- sort(unique(gather(runs, "step")))
    steps <- steps[ended != "truncate" | steps <= min(vapply(runs, function(x) max(x$step), 1))]
    values <- vapply(runs, function(run) {
      stats::approx(run$step, run$value, steps, rule = c(1, if (ended == "carry") 2 else 1))$y
    }, as.double(steps))
    values <- matrix(values, length(steps))
    summary <- summary[summary$group == "a", ]
    expect_equal(summary$mean, rowMeans(values, na.rm = TRUE))
    expect_equal(summary$sd, apply(values, 1, sd, na.rm = TRUE))
    expect_equal(summary$n, rowSums(!is.na(values)))
  }
})

test_that("a data frame groups trials by hyperparameters, with their child runs apart", {
  logdir <- local_test_logdir()
  for (depth in 2:3) {
    for (seed in 1:2) {
      with_trial(logdir, list(depth = depth, seed = seed), {
        log_event(loss = depth, train = list(loss = depth * seed), valid = list(loss = -seed))
      })
    }
  }
  summary <- summarise_runs(read_scalars(), read_trials()[c("run", "depth")])
  expect_equal(summary$group, paste0("depth=", rep(2:3, each = 3), c("", "/train", "/valid")))
  expect_equal(summary$mean, c(2, 3, -1.5, 3, 4.5, -1.5))

  scalars <- scalars_grid(c("a", "b", "c"), "loss")
  close <- data.frame(run = c("a", "b"), lr = c(0.100001, 0.100002), kind = factor("x"))
  expect_message(summary <- summarise_runs(scalars, close), 'leaves out these runs: "c"')
  expect_equal(unique(summary$group), c("lr=0.100001, kind=x", "lr=0.100002, kind=x"))
  rounded <- data.frame(run = c("a", "b", "c"), lr = c(0.3, 0.1 * 3, 0.05))
  expect_equal(unique(summarise_runs(scalars, rounded)$group), c("lr=0.05", "lr=0.3"))
  expect_refused(summarise_runs(scalars, close["run"]), "`group`")
  expect_refused(summarise_runs(scalars, data.frame(run = "a", lr = 1:2)), "several groups")
})

test_that("a trial's `state` keeps it from being carried, and any other is grouped by", {
  scalars <- rbind(scalars_table(c(1, 1), run = "a"), scalars_table(3, run = "b"))
  group <- data.frame(run = c("a", "b"), lr = 1, state = c("success", "running"))
  expect_equal(expect_silent(summarise_runs(scalars, group))$mean, c(2, 1))
  expect_equal(summarise_runs(scalars, group[-3])$mean, c(2, 2))
  expect_equal(summarise_runs(scalars, group[-2])$group[1:2], c("state=running", "state=success"))
  group$state <- c("Ohio", "Utah")
  expect_length(unique(summarise_runs(scalars, group)$group), 2)
})

test_that("the line is dashed from where a run has ended, whatever `n` is", {
  scalars <- scalars_table(1, c(1, 3, 5, 2, 4, 6, 8), run = rep(c("a1", "a2"), 3:4))
  dashed <- function(summary) {
    points <- list(run = summary$group, tag = summary$tag, x = summary$step, n = summary$n)
    summary$step[is_after_whole(points, attr(summary, "solid_until"))]
  }
  summary <- suppressMessages(summarise_runs(scalars, "(a)", ended = "drop"))
  expect_equal(dashed(summary), c(6, 8))
  expect_equal(dashed(subset(summary, step > 5)), c(6, 8))
  expect_match(run_summary_figure(summary, figure_options(0, "", NULL))$note, "[Dd]ashed")
  expect_length(dashed(suppressMessages(summarise_runs(scalars, "(a)"))), 0)
})

test_that("a pattern never averages training with validation", {
  scalars <- scalars_grid(paste0("adam-", 1:2, rep(c("/train", "/valid"), each = 2)), "loss")
  summary <- expect_silent(summarise_runs(scalars, "^(.*)-"))
  for (phase in c("train", "valid")) {
    alone <- summarise_runs(scalars[endsWith(scalars$run, phase), ], "^(.*)-")
    expect_equal(unique(alone$group), "adam")
    expect_equal(summary$mean[summary$group == paste0("adam/", phase)], alone$mean)
  }
  expect_equal(unique(summarise_runs(scalars, "/(.*)")$group), c("train", "valid"))
  scalars$tag <- sub(".*/", "", scalars$run)
  expect_equal(unique(summarise_runs(scalars, "^(.*)-")$group), "adam")
})

test_that("subset() does not bring replaced points back", {
  logdir <- local_test_logdir()
  for (steps in list(1:10, 4:6)) {
    resume_logdir(steps[[1]])
    for (step in steps) log_event(loss = step, h = summary_histogram(1), step = step)
  }
  late <- subset(read_scalars(logdir), step >= 6)
  summary <- summarise_runs(late, "(.*)")
  expect_equal(summary$step, 6)
  late <- subset(read_histograms(logdir), step >= 6)
  expect_equal(suppressMessages(current_histograms(late, "x"))$step, 6)
  expect_null(attributes(late[, "step"]))
  expect_output(print(read_scalars(logdir, tags = "valid/loss")), 'scalar tags: "loss"')
})

test_that("several values at a step count once, as their mean", {
  scalars <- rbind(
    scalars_table(c(2, 0, 1, 5), c(1, 1, 3, 3), "a1"), scalars_table(c(1, 2, 3, 3), run = "a2")
  )
  expect_equal(summarise_runs(scalars, "(a)")$mean, c(1, 2, 3, 3))
})

test_that("tables that were bound from several logs are pointed out, in any order of rows", {
  withr::local_seed(1)
  for (steps in list(list(1:3, 1:3), list(c(2, 4), c(1, 3)), list(0, 0))) {
    logs <- c(a = local_test_logdir(), b = local_test_logdir())
    for (i in 1:2) {
      with_logdir(logs[[i]], for (step in steps[[i]]) {
        log_event(train = list(loss = i), step = step, .wall_time = 10 * i + step)
      })
    }
    bound <- do.call(rbind, lapply(logs, read_scalars))
    for (table in list(bound, bound[sample(nrow(bound)), ])) {
      expect_message(summarise_runs(table, "(train)"), '"train"', class = "tfevents_message_merged")
    }
    said <- capture_messages(together <- summarise_runs(read_scalars(logs), "(train)"))
    expect_no_match(c("", said), "more than once")
    expect_equal(max(together$n), 2)
  }
  expect_equal(suppressMessages(summarise_runs(bound[2:1, ], "(train)"))$mean, 2)
})
