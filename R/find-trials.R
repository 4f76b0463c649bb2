# Which runs make one trial.

# The trials among the reader's rows: each `run` that has hyperparameters, and whether it `is_apart`
# from the logdir above it. Only start_trial() makes one so; the others may be its train or valid.
find_trials <- function(rows) {
  runs <- unique(rows$run[rows$tag %in% reserved_tags[["start"]]])
  list(run = runs, is_apart = runs %in% rows$run[is_session_info(rows)])
}

# For each run, the nearest of the trials that it is or lies within, or NA.
trial_of <- function(runs, trials) {
  distinct <- unique(runs)
  enclosing_run(distinct, trials)[match(runs, distinct)]
}

# A scalar's name within its trial, such as "valid/loss".
metric_name <- function(run, tag, trial) {
  substring(within_run(run, tag), nchar(within_run(trial, "")) + 1)
}

trial_path <- function(trial) {
  if (!is.list(trial) || !inherits(trial, "tfevents_trial")) {
    stop_argument("trial", "the result of `start_trial()`", trial)
  }
  as_path(trial$logdir, "trial")
}
