#' @rdname xgb_callback_tensorboard
#' @export
lgb_callback_tensorboard <- function(logdir = NULL, ..., record = TRUE) {
  check_dots_empty(...)
  options <- boosting_options(logdir, record)
  check_installed("lightgbm", "for its callback")
  tracker <- NULL
  # LightGBM has one hook, which it calls after each round.
  callback <- function(env) {
    scores <- env$eval_list
    sets <- gather(scores, "data_name")
    if (env$iteration == env$begin_iteration) {
      frame <- last_frame_of(list(lightgbm::lgb.train, lightgbm::lgb.cv))
      hparams <- replace(frame$params, "num_iterations", env$end_iteration)
      rounds <- c(env$iteration, env$end_iteration)
      tracker <<- start_boosting(options, frame, unique(sets), hparams, rounds)
      at_fit_exit(tracker, function() tracker <<- NULL) # It holds the frame, and so the data.
    }
    if (length(scores) > 0) {
      track_round(tracker, env$iteration, lightgbm_round(scores, env$eval_err_list))
    }
  }
  attr(callback, "name") <- "cb_tensorboard"
  callback
}

# LightGBM gives its own metrics again for each `eval` function.
lightgbm_round <- function(scores, spreads) {
  is_new <- !duplicated(scores)
  scores <- scores[is_new]
  scores_by_set(
    gather(scores, "data_name"), gather(scores, "name"), gather(scores, "value"),
    if (length(spreads) > 0) spreads[is_new],
    vapply(scores, function(score) as.logical(score$higher_better)[1], NA)
  )
}

# A trained model ----------------------------------------------------------------------------------

#' @export
model_histories.lgb.Booster <- function(model) {
  records <- model$record_evals
  sets <- records[names(records) != "start_iter"]
  metrics <- concatenate(sets)
  if (length(metrics) == 0) {
    stop_no_scores("Train with `valids`, and with `record = TRUE`.")
  }
  rounds <- min(lengths(lapply(metrics, `[[`, "eval")))
  # LightGBM records its own metrics again for each `eval` function.
  column <- function(part) {
    lapply(metrics, function(metric) {
      values <- unlist(metric[[part]])
      copies <- length(values) %/% rounds
      once <- values[seq_len(rounds) * copies]
      if (identical(rep(once, each = copies), values)) once else values
    })
  }
  values <- column("eval")
  spreads <- Filter(length, column("eval_err"))
  scores <- scores_by_set(rep(names(sets), lengths(sets)), names(metrics), values, spreads)
  if (any(lengths(values) != rounds)) {
    stop_tfevents(
      "argument", "The metrics in `data` have different lengths.",
      "Give each metric its own name, or use `lgb_callback_tensorboard()`."
    )
  }
  as_histories(scores, records$start_iter - 1 + seq_len(rounds))
}

#' @export
model_histories.lgb.CVBooster <- model_histories.lgb.Booster
