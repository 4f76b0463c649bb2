source("../testthat/helper-logdir.R", local = TRUE)

# Noisy enough for early stopping to come soon.
boosting_data <- function(rows, seed) {
  withr::local_seed(seed)
  x <- matrix(stats::rnorm(rows * 3), rows)
  list(x = x, y = stats::rpois(rows, exp(x[, 1] / 2)))
}

points_of <- function(logdir) {
  scalars <- as.data.frame(read_scalars(logdir))[c("run", "tag", "step", "value")]
  scalars <- scalars[order(scalars$run, scalars$tag, scalars$step), ]
  rownames(scalars) <- NULL
  scalars
}

expect_logged <- function(logdir, run, tag, values, steps = seq_along(values)) {
  points <- points_of(logdir)
  points <- points[points$run == run & points$tag == tag, ]
  testthat::expect_gt(length(values), 0)
  testthat::expect_equal(points$value, unlist(values), tolerance = 1e-6)
  testthat::expect_equal(as.double(points$step), as.double(steps))
}

expect_same_history <- function(model, logdir) {
  afterwards <- local_test_logdir()
  log_history(model)
  testthat::expect_equal(points_of(afterwards), points_of(logdir), tolerance = 1e-6)
}

unwritable_logdir <- function(env = parent.frame()) {
  file.path(withr::local_tempfile(lines = "", .local_envir = env), "logs")
}

# The directory of each sweep below a logdir.
sweeps_in <- function(logdir) list.dirs(logdir, recursive = FALSE)

settings_of <- function(logdir, metric) suppressMessages(summarise_trials(logdir, metric))

# All of a sweep but its times.
trials_of <- function(sweep, metric) {
  trials <- as.data.frame(suppressMessages(read_trials(sweep, metric)))
  trials[names(trials) != "duration" & !vapply(trials, inherits, TRUE, "POSIXt")]
}

expect_same_import <- function(result, sweep, metric) {
  afterwards <- local_test_logdir()
  suppressMessages(log_history(result))
  testthat::expect_equal(trials_of(sweeps_in(afterwards), metric), trials_of(sweep, metric))
}

# The value of the code, and the state in which it leaves the random numbers.
seeded <- function(code) {
  withr::with_seed(1, list(value = suppressMessages(code), seed = globalenv()$.Random.seed))
}

# What the journals of a sweep's trials say of its size, and how many of them say it.
sweep_sizes <- function(sweep) {
  journals <- list.files(sweep, "^trial-journal", recursive = TRUE, full.names = TRUE)
  as.double(unlist(lapply(journals, function(path) read_fields(path)$sweep_size)))
}
