test_that("the statistics are those of base R, for any runs and steps", {
  withr::local_seed(1)
  for (i in 1:20) {
    scalars <- scalars_grid(paste0(c("a", "b"), "/seed", 1:8), c("acc", "loss"))
    scalars$value <- 1e6 + rnorm(nrow(scalars))
    scalars <- scalars[runif(nrow(scalars)) < 0.6, ]
    summary <- summarise_runs(scalars, "(.)/seed")
    expect_named(summary, c("group", "tag", "step", "mean", "sd", "min", "max", "n"))

    cells <- split(scalars$value, paste(substr(scalars$run, 1, 1), scalars$tag, scalars$step))
    expect_equal(paste(summary$group, summary$tag, summary$step), names(cells))
    statistics <- list(mean = mean, sd = sd, min = min, max = max, n = length)
    expected <- lapply(statistics, function(f) vapply(cells, f, 1, USE.NAMES = FALSE))
    expect_equal(as.list(summary)[names(statistics)], expected)
  }
})

test_that("a restarted run counts once, and a diverged one shows", {
  scalars <- rbind(
    scalars_table(c(9, 9, 1, NaN), step = c(1, 2, 1, 2), run = "x-1"),
    scalars_table(c(3, 4, 5), run = "x-2")
  )
  expect_message(summary <- summarise_runs(scalars, "(x)-\\d"), "Left out 2 points")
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
