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
  fit$gradients$epoch <- double()
  if (fit$options$gradients || length(fit$histograms) > 0) {
    fit$parameters <- fit$ctx$model$parameters
  }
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
  fit$gradients$copies <- list()
}

end_epoch <- function(fit) {
  log_new_metrics(fit)
  if (isTRUE(fit$epoch$is_trained)) {
    fit$epoch$is_trained <- FALSE
    seconds <- list(epoch_seconds = now() - fit$epoch$start)
    extra <- if (identical(fit$options$extra_every, "epoch")) extra_values(fit)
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

# Updates. With the default options these hooks do less than guarded() would, so they call it only
# when there is something to log.

begin_update <- function(fit) {
  ctx <- fit$ctx
  number <- fit$tracker$updates + 1
  update <- list(
    ends_window = is_multiple_of(number, fit$options$every),
    has_extra = is_multiple_of(number, fit$options$extra_every),
    # If the data does not know its length, any batch may be the last.
    ends_epoch = !isTRUE(ctx$iter < fit$epoch$batches),
    old_prediction = if (fit$has_own_step) ctx$pred,
    rewind = if (fit$alarm$is_armed) save_generators()
  )
  if (update$ends_window || update$ends_epoch || update$has_extra) {
    # Now, because a scheduler may have moved on by the end of the update.
    guarded(fit$tracker, update$rates <- learning_rates(ctx$optimizers, fit$tracker))
  }
  fit$update <- update
  fit$checked_loss <- ctx$loss
}

is_multiple_of <- function(number, every) is.numeric(every) && number %% every == 0

end_update <- function(fit) {
  tracker <- fit$tracker
  tracker$updates <- tracker$updates + 1
  if (!is.null(fit$options$every) || isTRUE(fit$update$has_extra)) {
    guarded(tracker, log_update(fit))
  }
}

log_update <- function(fit) {
  tracker <- fit$tracker
  update <- fit$update
  taken <- NULL
  if (!is.null(fit$options$every)) {
    tracker$window$updates <- tracker$window$updates + 1
    attempt(tracker, "the loss", tracker$window <- add_losses(tracker$window, fit$ctx$loss))
    # Whether or not they are due, so that `extra` has the same tags at every step.
    taken <- c(
      names(tracker$window$losses), names(update$rates), "updates_per_second",
      if (fit$options$gradients) overall_tags
    )
  }
  if (update$ends_window) {
    track_in_batch(tracker, c(close_window(tracker, update$rates), window_norms(fit)))
  }
  if (update$has_extra) {
    track_in_batch(tracker, with_free_tags(extra_values(fit), taken))
  }
}
