# What the adapters of xgboost and LightGBM share.

boosting_options <- function(logdir, record) {
  check_flag(record)
  logdir <- if (!is.null(logdir)) as_path(logdir)
  list(logdir = logdir, record = record, generators = generators_before_fit(record))
}

# Returns a tracker. `options` are from boosting_options(), `frame` is that of the function that
# trains, and `sets` names the evaluation sets. `rounds` are the first and the last.
start_boosting <- function(options, frame, sets, hparams, rounds) {
  tracker <- new_tracker(options$logdir, frame, options$record, options$generators)
  track_outcome(tracker)
  guarded(tracker, {
    open_tracker(tracker)
    if (rounds[[1]] > 1) {
      track_restart(tracker, sets, rounds[[1]])
    }
    attempt(tracker, "hyperparameters", track_hparams(tracker, hparams[lengths(hparams) > 0]))
    track_last_step(tracker, rounds[[2]])
    if (length(sets) == 0) {
      inform_tfevents(
        "no_metrics", "There are no metrics to log.",
        "Train with an evaluation set: `evals` in xgboost, and `valids` in LightGBM."
      )
    }
  })
  tracker
}

# `scores` is code that gives what scores_by_set() does.
track_round <- function(tracker, round, scores) {
  guarded(tracker, for (run in names(scores)) track_values(tracker, run, scores[[run]], round))
}
