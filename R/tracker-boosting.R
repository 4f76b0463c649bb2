# A tracker for the rounds of boosted trees. `frame` is that of the function that trains.

# `sets` names the evaluation sets. The `first` round is above 1 if a model gets more of them.
start_boosting <- function(logdir, frame, sets, hparams, first = 1) {
  tracker <- new_tracker(logdir, frame)
  # A function that is left by a jump has no value.
  at_fit_exit(tracker, function() {
    has_returned <- !identical(returnValue(tracker), tracker)
    guarded(tracker, track_status(tracker, if (has_returned) "success" else "failure"))
  })
  guarded(tracker, {
    open_tracker(tracker)
    if (first > 1) {
      track_restart(tracker, sets, first)
    }
    attempt(tracker, "hyperparameters", track_hparams(tracker, hparams[lengths(hparams) > 0]))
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
