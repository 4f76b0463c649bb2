# caret tells a summary function neither the candidate nor the fold, so only a finished `train`
# object can be logged.

#' @rdname log_history
#' @export
log_history.train <- function(data, run = NULL, ...) {
  check_dots_empty(...)
  results <- data$results
  if (NROW(results) == 0) {
    stop_no_scores('Train with resampling: any `method` of `trainControl()` but "none".')
  }
  # The simplest model comes first, and wins a tie.
  results <- if (is.function(data$modelInfo$sort)) data$modelInfo$sort(results) else results
  tuned <- names(data$bestTune)
  metrics <- data$perfNames
  goals <- ifelse(metrics == data$metric, if (data$maximize) "max" else "min", NA)
  # The other methods pool or correct the scores of their folds.
  has_folds <- data$control$returnResamp == "all" &&
    !data$control$method %in% c("boot632", "optimism_boot", "boot_all", "LOOCV", "oob")
  if (!has_folds) {
    results <- without_dropped(results)
  }
  scores <- if (has_folds) data$resample else results
  folds <- if (has_folds) length(unique(scores$Resample))
  ids <- row_ids(rbind(results[tuned], scores[tuned]))
  rows <- split(seq_len(nrow(scores)), factor(ids[-seq_len(nrow(results))], seq_len(nrow(results))))

  sweep <- imported_sweep(run)
  for (i in seq_along(rows)) {
    candidate <- add_candidate(sweep, take(results[tuned], i), list(method = data$method), folds)
    for (row in rows[[i]]) {
      values <- unlist(take(scores[metrics], row))
      fold <- as.character(scores[["Resample"]][row])
      if (all(is.na(values))) {
        log_fold(candidate, fold, NULL, NULL, "caret has no scores for this fit.")
      } else {
        log_fold(candidate, fold, values, goals)
      }
    }
  }
  invisible(data)
}

# Adaptive resampling drops candidates early, and the mean of their few folds must not win.
without_dropped <- function(results) {
  is_dropped <- results[[".B"]] < max(0, results[[".B"]])
  if (!any(is_dropped)) {
    return(results)
  }
  dropped <- count_of(sum(is_dropped), "candidate")
  inform_tfevents(
    "skipped", sprintf("Skipped %s that caret dropped early.", dropped),
    'To log every candidate and fold, train with `trainControl(returnResamp = "all")`.'
  )
  results[!is_dropped, ]
}
