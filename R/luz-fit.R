# The beginning and the end of a luz fit, and what it logs once.

# An error here is the only one that reaches fit(), and comes before any training.
new_fit <- function(ctx, options) {
  fit_method <- utils::getS3method("fit", "luz_module_generator", envir = asNamespace("luz"))
  tracker <- new_tracker(options$logdir, last_frame_of(list(fit_method)))
  check_watched_parameters(options$watch, ctx$model)
  list2env(parent = emptyenv(), list(
    ctx = ctx,
    options = options,
    tracker = tracker,
    alarm = new_alarm(tracker, options$watch$on_non_finite %||% "warn"),
    watcher = NULL,
    has_own_step = !is.null(ctx$model$step),
    parameters = NULL, # the model's, if they are wanted: it is slow to list them
    gradients = new_gradient_log(),
    histograms = histogram_names(options$histograms, names(ctx$model$parameters)),
    can_resume = any(vapply(ctx$callbacks, inherits, TRUE, "auto_resume_callback")),
    checkpoint = NULL,
    interrupted = FALSE,
    error = NULL,
    checked_loss = NULL, # see check_update()
    epoch = NULL, # the one in progress; see begin_epoch()
    update = NULL # likewise; see begin_update()
  ))
}

histogram_names <- function(histograms, parameters) {
  if (is.logical(histograms)) {
    return(if (histograms) parameters)
  }
  unknown <- setdiff(histograms, parameters)
  if (length(unknown) > 0) {
    stop_tfevents(
      "argument",
      sprintf("`histograms` asks for an unknown parameter: %s.", enumerate(quoted(unknown))),
      if (length(parameters) > 0) {
        sprintf("Choose from %s.", enumerate(quoted(parameters), most = 30))
      } else {
        "The model has none: use `histograms = FALSE`."
      }
    )
  }
  unique(histograms)
}

begin_fit <- function(fit) {
  tracker <- fit$tracker
  at_fit_exit(tracker, function() guarded(tracker, abandon_fit(fit)))
  note_error <- function(error) {
    fit$error <- error
    rlang::zap() # lets it go on its way
  }
  fit$ctx$handlers <- c(list(error = note_error), fit$ctx$handlers)
  attempt(tracker, "the optimizer's steps", listen_to_fit(fit))
  # A checkpoint, which says where to go on, is loaded after this hook.
  if (!fit$can_resume) {
    open_fit(fit)
  }
}

# Tried again each epoch until it succeeds.
open_fit <- function(fit) {
  tracker <- fit$tracker
  if (is_open(tracker)) {
    return()
  }
  checkpoint <- if (fit$can_resume) fit$checkpoint
  fit$checkpoint <- NULL
  goes_on <- open_tracker(tracker, checkpoint)
  if (goes_on) {
    fit$gradients$non_finite <- checkpoint$non_finite
    # The points under `batch/` since the checkpoint will be logged again. A mark at the epoch
    # would take the earlier ones too.
    track_restart(tracker, "train", tracker$updates + 1)
  }
  describe_fit(fit, with_graph = !goes_on)
  watch_fit(fit, if (goes_on) checkpoint$watched_updates)
}

fit_checkpoint <- function(fit) {
  own <- list(watched_updates = fit$watcher$updates, non_finite = fit$gradients$non_finite)
  c(tracker_checkpoint(fit$tracker), own)
}

describe_fit <- function(fit, with_graph) {
  if (!isFALSE(fit$options$hparams)) {
    attempt(fit$tracker, "hyperparameters", log_fit_hparams(fit))
  }
  train <- path_within(fit$tracker$logdir, "train")
  if (with_graph && fit$options$graph && !has_graph(train)) {
    attempt(fit$tracker, "the graph", write_graph(train, module_nodes(fit$ctx$model)))
  }
}

log_fit_hparams <- function(fit) {
  ctx <- fit$ctx
  own <- if (is.list(fit$options$hparams)) fit$options$hparams
  given <- c(ctx$hparams, ctx$opt_hparams, own)
  loader <- ctx$train_data
  found <- list(
    optimizer = one_or_list(lapply(ctx$optimizers, function(optimizer) class(optimizer)[[1]])),
    batch_size = loader$batch_sampler$batch_size %||% loader$batch_size,
    epochs = ctx$max_epochs
  )
  is_new <- lengths(found) > 0 & !names(found) %in% names(given)
  is_recorded <- track_hparams(fit$tracker, c(given, found[is_new]))
  if (length(own) > 0 && !is_recorded) {
    inform_tfevents(
      "hparams", "`hparams` is not recorded: this training has been given its own.",
      "Add them to those of the trial, or of `log_hparams()`."
    )
  }
}

# luz swallows the interrupt, so a trial around the fit would never see it.
interrupt_fit <- function(fit) {
  fit$interrupted <- TRUE
  interrupt_trial()
}

end_fit <- function(fit) {
  # Whatever stopped the fit early may have kept the last epoch's end from this callback.
  if (fit$interrupted) {
    log_new_metrics(fit)
    track_status(fit$tracker, "failure", rlang::cnd("interrupt"))
  } else {
    end_epoch(fit)
    track_status(fit$tracker, "success")
  }
}

# Runs however fit() ends, and finds something to do only if end_fit() has not run.
abandon_fit <- function(fit) {
  log_new_metrics(fit)
  track_status(fit$tracker, "failure", fit$error)
}

log_evaluation <- function(ctx, options) {
  tracker <- new_tracker(options$logdir)
  guarded(tracker, {
    start_epoch(tracker, ctx$epoch)
    run <- open_evaluation(tracker, "valid")
    track_metrics(tracker, run, ctx$get_metrics("valid", ctx$epoch))
    close_tracker(tracker)
  })
}
