# Finding the trials that a user names.

is_trial_name <- function(x) is_string(x) || (is.data.frame(x) && is_string(x[["run"]]))

# Wherever trials are named, rows of read_trials() serve too.
as_trial_names <- function(runs, arg = "runs") {
  names <- if (is.data.frame(runs)) runs[["run"]] else runs
  if (!is.character(names) || anyNA(names)) {
    stop_argument(
      arg, "names of trials or rows of `read_trials()`", runs,
      "The names are in its column `run`."
    )
  }
  as_utf8(as.vector(names), arg)
}

# describe_trials() and find_notes() for the trials of these names, in their order.
named_trials <- function(index, runs, arg = "runs") {
  runs <- as_trial_names(runs, arg)
  trials <- find_trials(index$spans)
  at <- match(runs, trials$run)
  if (anyNA(at)) {
    stop_tfevents(
      "argument", sprintf("`%s` names no trial: %s.", arg, list_names(runs[is.na(at)])),
      if (length(trials$run) > 0) sprintf("Choose from %s.", list_names(trials$run)),
      if (length(trials$run) == 0) "The logdir has no trials. Start one with `local_trial()`."
    )
  }
  take(c(describe_trials(index, trials), find_notes(index$spans, trials$run)), at)
}

one_trial <- function(index, run) {
  if (!is_trial_name(run)) {
    stop_argument("run", "the name of one trial, or one row of `read_trials()`", run)
  }
  named_trials(index, run, "run")
}

# The one that was last started or resumed.
latest_trial <- function(index) {
  trials <- describe_trials(index)
  if (length(trials$run) == 0) {
    stop_tfevents("argument", "`logdir` has no trials.", "Start one with `local_trial()`.")
  }
  began <- pmax(trials$started, vapply(trials$starts, max, 1, 0), na.rm = TRUE)
  named_trials(index, trials$run[[latest(order(began))]])
}
