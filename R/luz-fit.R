# The beginning and the end of a luz fit, and what it logs once.

# An error here is the only one that reaches fit(), and comes before any training.
new_fit <- function(ctx, options) {
  fit_method <- utils::getS3method("fit", "luz_module_generator", envir = asNamespace("luz"))
  list2env(parent = emptyenv(), list(
    ctx = ctx,
    options = options,
    tracker = new_tracker(options$logdir, last_frame_of(list(fit_method))),
    histograms = histogram_names(options$histograms, names(ctx$model$parameters)),
    can_resume = any(vapply(ctx$callbacks, inherits, TRUE, "auto_resume_callback")),
    checkpoint = NULL,
    interrupted = FALSE,
    error = NULL,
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
  if (fit$options$gradients && !is.null(fit$ctx$model$step)) {
    attempt(tracker, "gradients", lapply(fit$ctx$optimizers, watch_optimizer, fit = fit))
  }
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
  if (open_tracker(tracker, checkpoint)) {
    describe_fit(fit)
  } else if (!is.null(fit$options$every)) {
    # The points between the checkpoint and the crash will be logged again.
    write_restart(tracker$logdir, "train", tracker$updates + 1)
  }
}

describe_fit <- function(fit) {
  if (fit$options$hparams) {
    track_hparams(fit$tracker, c(fit$ctx$hparams, fit$ctx$opt_hparams))
  }
  train <- path_within(fit$tracker$logdir, "train")
  if (fit$options$graph && !has_graph(train)) {
    attempt(fit$tracker, "the graph", write_graph(train, module_nodes(fit$ctx$model)))
  }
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
  if (!fit$can_resume) {
    track_status(fit$tracker, "failure", fit$error)
  }
}

log_evaluation <- function(ctx, options) {
  tracker <- new_tracker(options$logdir)
  guarded(tracker, {
    start_epoch(tracker, ctx$epoch)
    run <- open_evaluation(tracker, "valid")
    track_metrics(tracker, run, ctx$get_metrics("valid", ctx$epoch))
  })
}
