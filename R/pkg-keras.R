# The same runs as as.data.frame() gives for the history of keras or keras3.
#' @export
model_histories.keras_training_history <- function(model) {
  metrics <- lapply(model$metrics, function(values) as.double(unlist(values)))
  if (length(metrics) == 0) {
    stop_no_scores("Train for at least one epoch.")
  }
  epochs <- max(lengths(metrics))
  # With `validation_freq`, keras does not record at which epochs it validated.
  is_whole <- lengths(metrics) == epochs
  sets <- ifelse(startsWith(names(metrics), "val_"), "validation", "training")[is_whole]
  scores <- scores_by_set(sets, sub("^val_", "", names(metrics))[is_whole], metrics[is_whole])
  histories <- as_histories(scores, seq_len(epochs))
  histories[[1]]$skipped <- names(metrics)[!is_whole]
  histories
}
