# What the callback logs in each epoch and each update.

# Epochs

begin_epoch <- function(fit) {
  log_new_metrics(fit)
  start_epoch(fit$tracker, fit$ctx$epoch)
  # A checkpoint may have brought metrics of this epoch along, which are not to be logged again.
  known <- lengths(epoch_metrics(fit$ctx, fit$ctx$epoch))
  fit$epoch <- list(start = now(), logged = known, is_trained = FALSE)
}

begin_training <- function(fit) {
  fit$tracker$window <- resume_window(fit$tracker$window)
  fit$update <- NULL
  fit$epoch$batches <- tryCatch(length(fit$ctx$data), error = function(error) NA)
}

end_training <- function(fit) {
  tracker <- fit$tracker
  tracker$window <- pause_window(tracker$window)
  fit$epoch$is_trained <- TRUE
  log_new_metrics(fit)
  track_in_epoch(tracker, "train", fit$update$rates)
  if (fit$options$gradients) {
    attempt(tracker, "gradients", track_in_epoch(tracker, "train", epoch_norms(fit)))
  }
  attempt(tracker, "histograms", log_histograms(fit))
}

end_epoch <- function(fit) {
  log_new_metrics(fit)
  if (isTRUE(fit$epoch$is_trained)) {
    fit$epoch$is_trained <- FALSE
    seconds <- list(epoch_seconds = now() - fit$epoch$start)
    extra <- if (is.null(fit$options$every)) extra_values(fit)
    track_in_epoch(fit$tracker, "train", c(seconds, extra))
  }
}

epoch_metrics <- function(ctx, epoch) {
  list(train = ctx$get_metrics("train", epoch), valid = ctx$get_metrics("valid", epoch))
}

# Any callback can add a metric at any time, also after this one has had its turn.
log_new_metrics <- function(fit) {
  sets <- if (!is.null(fit$epoch)) epoch_metrics(fit$ctx, fit$tracker$epoch)
  for (set in names(sets)) {
    is_new <- seq_along(sets[[set]]) > fit$epoch$logged[[set]]
    fit$epoch$logged[[set]] <- length(sets[[set]])
    track_metrics(fit$tracker, set, sets[[set]][is_new])
  }
}

# Updates

begin_update <- function(fit) {
  every <- fit$options$every
  ends_window <- !is.null(every) && (fit$tracker$updates + 1) %% every == 0
  # If the data does not know its length, any batch may be the last.
  ends_epoch <- !isTRUE(fit$ctx$iter < fit$epoch$batches)
  fit$update <- list(
    ends_window = ends_window, ends_epoch = ends_epoch, is_measured = ends_window || ends_epoch
  )
  if (fit$update$is_measured) {
    # Now, because a scheduler may have moved on by the end of the update.
    fit$update$rates <- learning_rates(fit$ctx$optimizers, fit$tracker)
  }
}

end_update <- function(fit) {
  tracker <- fit$tracker
  tracker$updates <- tracker$updates + 1
  if (is.null(fit$options$every)) {
    return()
  }
  tracker$window$updates <- tracker$window$updates + 1
  attempt(tracker, "the loss", tracker$window <- add_losses(tracker$window, fit$ctx$loss))
  if (fit$update$ends_window) {
    track_window(tracker, fit$update$rates, c(window_norms(fit), extra_values(fit)))
  }
}
