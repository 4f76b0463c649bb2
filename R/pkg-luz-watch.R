# What the luz callback watches in a fit: its optimizers' steps, its batches, and the first NaN.

# All listeners go when the fit ends, however it does.
listen_to_fit <- function(fit) {
  fit$on_cuda <- is_on_cuda(fit$ctx$model)
  fit$wiring <- new_wiring(fit$ctx$model, fit$ctx$optimizers, fit$tracker)
  at_fit_exit(fit$tracker, function() end_first_pass(fit$wiring))
  fit$batches <- new_batch_checks(fit$tracker)
  stoppers <- lapply(which(vapply(fit$ctx$optimizers, is.environment, TRUE)), listen_to_step, fit)
  at_fit_exit(fit$tracker, function() for (stop_listening in stoppers) stop_listening())
  if (!is.null(fit$options$watch)) {
    replace_watchers(fit$watcher, logdir = NULL)
  }
  if (!is.null(fit$options$watch) || fit$options$gradients) {
    listen_to_optimizers(fit$watcher)
    at_fit_exit(fit$tracker, function() stop_watcher(fit$watcher))
  }
}

listen_to_step <- function(i, fit) {
  optimizer <- fit$ctx$optimizers[[i]]
  parameters <- parameter_source(optimizer)
  # luz's own step runs the model anew for each optimizer.
  runs_again <- !fit$has_own_step && length(fit$ctx$optimizers) > 1
  listen_to_steps(
    optimizer,
    before = function(step) {
      note_rate(fit, i)
      check_finite(fit, parameters(), step)
      check_wiring(fit$wiring, i, fit$tracker$updates + 1)
    },
    after = function(step) {
      trace_step(fit$wiring, i)
      if (runs_again) fit$batch$rewind <- save_generators(fit$on_cuda)
    }
  )
}

# A scheduler may change the rate at any hook, before or after this callback has had its turn.
note_rate <- function(fit, i) {
  if (!is.null(fit$batch$rates)) {
    guarded(fit$tracker, fit$batch$rates[[i]] <- group_rates(fit$ctx$optimizers[[i]]))
  }
}

# `checkpoint` is the one that the fit goes on from, if any.
watch_fit <- function(fit, checkpoint) {
  if (!is.null(fit$watcher)) {
    fit$watcher$non_finite <- checkpoint$non_finite
  }
  if (!is.null(fit$options$watch)) {
    updates <- checkpoint$watched_updates
    if (!is.null(updates)) {
      track_restart(fit$tracker, watched_runs, updates + 1)
    }
    start_watcher(fit$watcher, updates)
  }
}

# At the start of each epoch's training.
watch_training <- function(fit) {
  if (fit$takes_points) {
    hold_point(fit$watcher)
  }
  if (fit$batches$batches == 0) {
    fit$wiring$batch_size <- catch_failure(fit$ctx$data$batch_size, error = function(error) NULL)
    start_wiring(fit$wiring)
  }
}

# At the end of each training batch.
watch_batch <- function(fit) {
  check_finite(fit)
  # A model's own step() need not set any of these.
  check_training_batch(
    fit$batches, fit$tracker$updates + 1,
    input = fit$ctx$input, output = fit$ctx$pred, target = batch_target(fit$ctx),
    loss = if (is_plain_list(fit$ctx$loss)) one_or_list(fit$ctx$loss) else fit$ctx$loss,
    count = fit$epoch$batches
  )
}

batch_target <- function(ctx) catch_failure(ctx$target, error = function(error) NULL)

# At the end of each epoch's training.
log_watched_epoch <- function(fit) {
  if (fit$takes_points) {
    attempt(fit$tracker, "weights and gradients", log_epoch_point(fit))
  }
  tracker <- fit$tracker
  attempt_check(tracker, {
    change <- weight_change(fit$wiring)
    check_updates(fit$wiring, change, tracker$updates)
    track_fact(tracker, "train", "change", change)
    log_baseline(fit, "train")
  })
}

# At the end of each validation batch.
watch_valid_batch <- function(fit) {
  check_valid_batch(
    fit$batches, fit$tracker$updates,
    input = fit$ctx$input, target = batch_target(fit$ctx),
    count = catch_failure(length(fit$ctx$data), error = function(error) NA)
  )
}

log_watched_validation <- function(fit) {
  if (!is.null(fit$batches$kept$valid)) run_check(fit$tracker, log_baseline(fit, "valid"))
}

log_baseline <- function(fit, phase) {
  baseline <- take_baseline(fit$batches, phase, fit$tracker$updates)
  track_fact(fit$tracker, phase, "baseline", baseline)
  fit$batches$baseline <- fit$batches$baseline %||% baseline
}

# `fact` is one of the names of `luz_tags`.
track_fact <- function(tracker, run, fact, value) {
  tag <- luz_tags[[fact]]
  if (!is.null(value) && !tag %in% tracker$epoch_tags[[run]]) {
    track_in_epoch(tracker, run, named(list(value), tag))
  }
}

# A baseline at the last epoch draws a line on its chart, and tells the diagnosis that the losses
# are final.
watch_fit_end <- function(fit) {
  check_final_weights(fit)
  tracker <- fit$tracker
  if (!fit$interrupted) {
    keeps_best <- any(vapply(fit$ctx$callbacks, inherits, TRUE, "keep_best_model_callback"))
    run_check(tracker, {
      track_fact(tracker, "train", "baseline", fit$batches$baseline)
      track_fact(tracker, "train", "best", if (keeps_best) 1)
    })
  }
}

log_epoch_point <- function(fit) {
  totals <- if (is.null(fit$options$every)) norm_totals(fit)
  layers <- take_layers(fit$watcher)
  track_in_epoch(fit$tracker, "train", c(totals, if (fit$options$gradients) layers$norms))
  track_in_epoch(fit$tracker, "weights", layers$weights)
  track_in_epoch(fit$tracker, "gradients", layers$gradients)
}

norm_totals <- function(fit) {
  if (fit$takes_points && fit$options$gradients) {
    attempt(fit$tracker, "gradients", take_totals(fit$watcher))
  }
}

# The first NaN ------------------------------------------------------------------------------------

# Called before each real step, and at the end of the batch for a loss that no step has followed.
check_finite <- function(fit, parameters = list(), step = NULL) {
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
    batch <- batch_to_replay(fit, loss)
    sound_alarm(fit$alarm, update, locate_non_finite(ctx$model, batch), when, step)
  } else if (!is.null(step)) {
    step$is_finite <- fit$alarm$is_armed
  }
}

# Mixed precision turns autocast off again before the step. Once an epoch is enough to ask.
note_autocast <- function(fit) {
  if (fit$ctx$iter == 1 && fit$alarm$is_armed) {
    guarded(fit$tracker, fit$epoch$autocast <- autocast_dtype(device_type(fit$ctx$model)))
  }
}

# As locate_non_finite() takes it. A model's own step() may leave an earlier batch's prediction.
batch_to_replay <- function(fit, loss) {
  ctx <- fit$ctx
  list(
    input = ctx$input,
    target = batch_target(ctx),
    rewind = fit$batch$rewind,
    prediction = if (!fit$has_own_step || !identical(ctx$pred, fit$batch$old_prediction)) ctx$pred,
    loss = loss,
    autocast = fit$epoch$autocast,
    is_last = fit$alarm$policy == "stop"
  )
}

# No later update would show what the last one did.
check_final_weights <- function(fit) {
  alarm <- fit$alarm
  if (is_alarming(alarm, lapply(fit$ctx$optimizers, optimizer_parameters))) {
    cause <- "The last update put them in the weights, although its loss and gradients were finite."
    sound_alarm(alarm, fit$tracker$updates, cause, policy = "warn")
  }
}
