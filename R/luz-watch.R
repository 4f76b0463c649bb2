# The callback's `watch`, and its check for the first NaN.

# NULL for no watching.
as_watch_options <- function(watch) {
  if (is.null(watch) || isFALSE(watch)) {
    return(NULL)
  }
  given <- if (isTRUE(watch)) list() else watch
  known <- names(formals(watch_options))
  is_valid <- is_plain_list(given) && all(names_or_blanks(given) %in% known)
  if (!is_valid || anyDuplicated(names(given))) {
    stop_argument(
      "watch", "TRUE, NULL or a list of options of `watch_model()`", watch,
      sprintf("Name each once, from %s.", enumerate(sprintf("`%s`", known)))
    )
  }
  options <- lapply(formals(watch_model)[known], eval)
  options[names(given)] <- given
  do.call(watch_options, options, quote = TRUE)
}

# All listeners go when the fit ends, however it does.
listen_to_fit <- function(fit) {
  optimizers <- fit$ctx$optimizers
  stoppers <- c(
    lapply(Filter(is.environment, optimizers), listen_for_alarm, fit),
    if (fit$options$gradients) lapply(optimizers, listen_for_gradients, fit)
  )
  at_fit_exit(fit$tracker, function() for (stop_listening in stoppers) stop_listening())
  if (!is.null(fit$options$watch)) {
    # The callback's own histograms have these runs and tags, and count epochs.
    prefix <- if (length(fit$histograms) > 0) "batch/" else ""
    fit$watcher <- new_watcher(fit$ctx$model, optimizers, fit$options$watch, fit$tracker, prefix)
    replace_watchers(fit$watcher, logdir = NULL)
    listen_to_optimizers(fit$watcher)
    at_fit_exit(fit$tracker, function() stop_watcher(fit$watcher))
  }
}

# `updates` is the watcher's count in the checkpoint that the fit goes on from, if any.
watch_fit <- function(fit, updates) {
  if (is.null(fit$watcher)) {
    return()
  }
  if (!is.null(updates)) {
    # Where the callback's histograms share a run, a restart would take those of later epochs too.
    runs <- setdiff(watched_runs, if (length(fit$histograms) > 0) c("weights", "gradients"))
    track_restart(fit$tracker, runs, updates + 1)
  }
  start_watcher(fit$watcher, updates)
}

listen_for_alarm <- function(optimizer, fit) {
  # luz's own step runs the model anew for each optimizer.
  runs_again <- !fit$has_own_step && length(fit$ctx$optimizers) > 1
  parameters <- parameter_source(optimizer)
  listen_to_steps(
    optimizer,
    before = function(step) check_update(fit, parameters(), step),
    after = if (runs_again) function() fit$update$rewind <- save_generators()
  )
}

# Called before each real step, and at the end of the batch for a loss that no step has followed.
check_update <- function(fit, parameters = list(), step = NULL) {
  loss <- fit$ctx$loss
  is_new <- length(loss) > 0 && !identical(loss, fit$checked_loss)
  if (!is_new && is.null(step)) {
    return()
  }
  fit$checked_loss <- loss
  loss <- step$loss %||% if (is_new) loss
  if (is_alarming(fit$alarm, loss, parameters)) {
    ctx <- fit$ctx
    when <- sprintf(" (epoch %d, batch %d)", ctx$epoch, ctx$iter)
    update <- fit$tracker$updates + 1
    sound_alarm(fit$alarm, update, locate_non_finite(ctx$model, this_batch(fit, loss)), when, step)
  }
}

# As locate_non_finite() takes it. A model's own step() may leave an earlier batch's prediction.
this_batch <- function(fit, loss) {
  ctx <- fit$ctx
  list(
    input = ctx$input,
    target = tryCatch(ctx$target, error = function(error) NULL),
    rewind = fit$update$rewind,
    prediction = if (!fit$has_own_step || !identical(ctx$pred, fit$update$old_prediction)) ctx$pred,
    loss = loss
  )
}

# No later update would show what the last one did.
check_final_weights <- function(fit) {
  alarm <- fit$alarm
  if (is_alarming(alarm, lapply(fit$ctx$optimizers, optimizer_parameters))) {
    cause <- "They are in the weights after this last update, whose loss and gradients were finite."
    sound_alarm(alarm, fit$tracker$updates, cause, policy = "warn")
  }
}
