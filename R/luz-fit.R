# The beginning and the end of a fit: where it logs, what it logs once, and how it resumes.

# An error here is the only one that reaches fit(), and comes before any training.
new_fit <- function(ctx, options) {
  fit <- new.env(parent = emptyenv())
  fit$ctx <- ctx
  fit$options <- options
  fit$histograms <- histogram_names(options$histograms, names(ctx$model$parameters))
  fit$can_resume <- any(vapply(ctx$callbacks, inherits, TRUE, "auto_resume_callback"))
  fit$updates <- 0
  fit$window <- new_window()
  fit$troubles <- list()
  fit$interrupted <- FALSE
  fit$is_open <- FALSE
  fit$owes_status <- FALSE
  fit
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
  fit$frame <- running_fit_frame()
  at_fit_exit(fit, function() run_hook(fit, abandon_fit))
  if (fit$options$gradients && !is.null(fit$ctx$model$step)) {
    attempt(fit, "gradients", lapply(fit$ctx$optimizers, watch_optimizer, fit = fit))
  }
  # A checkpoint, which says where to go on, is loaded after this hook.
  if (!fit$can_resume) {
    open_fit(fit)
  }
}

# luz has no hook for an error or any other jump out of fit(), but its frame can take a handler.
running_fit_frame <- function() {
  method <- utils::getS3method("fit", "luz_module_generator", envir = asNamespace("luz"))
  for (i in rev(seq_len(sys.nframe()))) {
    if (identical(sys.function(i), method)) {
      return(sys.frame(i))
    }
  }
}

at_fit_exit <- function(fit, handler) {
  if (!is.null(fit$frame)) {
    do.call(on.exit, list(as.call(list(handler)), add = TRUE, after = FALSE), envir = fit$frame)
  }
}

# Tried again each epoch until it succeeds.
open_fit <- function(fit) {
  checkpoint <- if (fit$can_resume) fit$checkpoint
  if (!is.null(checkpoint)) {
    fit$updates <- checkpoint$updates
    fit$window$losses <- checkpoint$losses
    fit$checkpoint <- NULL
  }
  fit$logdir <- fit_logdir(fit$options$logdir, checkpoint$logdir)
  fit$is_open <- TRUE
  if (!is.null(fit$frame)) {
    local_logdir(fit$logdir, .env = fit$frame)
  }

  if (identical(fit$logdir, checkpoint$logdir)) {
    fit$owes_status <- checkpoint$owes_status
    if (!is.null(fit$options$every)) {
      # The points between the checkpoint and the crash will be logged again.
      mark_restart(fit$logdir, "train", fit$updates + 1)
    }
    return()
  }
  if (has_trained(fit$logdir)) {
    inform_tfevents(
      "restart", sprintf("%s already holds a fit.", quoted_path(fit$logdir)),
      "TensorBoard will hide its curves. Use `logdir = NULL` to give each fit its own directory."
    )
  }
  if (fit$options$hparams && is.null(current_trial())) {
    attempt(fit, "hyperparameters", log_fit_hparams(fit))
  }
  train <- path_within(fit$logdir, "train")
  if (fit$options$graph && !has_graph(train)) {
    attempt(fit, "the graph", write_graph(train, module_nodes(fit$ctx$model)))
  }
}

fit_logdir <- function(chosen, resumed = NULL) {
  trial <- current_trial()$logdir
  if (!is.null(chosen)) {
    chosen
  } else if (is.null(trial)) {
    resumed %||% announce_logdir(new_logdir())
  } else if (!is.null(resumed) && startsWith(paste0(resumed, "/"), paste0(trial, "/"))) {
    resumed
  } else if (has_trained(trial)) {
    announce_logdir(new_logdir(trial, "refit"))
  } else {
    trial
  }
}

has_trained <- function(logdir) {
  train <- path_within(logdir, "train")
  dir.exists(train) && holds_curves(list_event_files(train))
}

announce_logdir <- function(logdir) {
  inform_tfevents("logdir", sprintf("Logging to %s.", quoted_path(logdir)))
  logdir
}

# TensorBoard keeps a directory's first hyperparameters, and whoever wrote those records the end.
log_fit_hparams <- function(fit) {
  if (!holds_tag(fit$logdir, hparams_tags[["start"]])) {
    hparams <- flatten_hparams(c(fit$ctx$hparams, fit$ctx$opt_hparams))
    with_logdir(fit$logdir, log_event(session_start_summary(hparams), step = 0))
    fit$owes_status <- TRUE
  }
}

end_fit <- function(fit) {
  # Whatever stopped the fit early may have kept the last epoch's end from this callback.
  if (fit$interrupted) log_new_metrics(fit) else end_epoch(fit)
  record_status(fit, if (fit$interrupted) "failure" else "success")
}

# Runs however fit() ends, and finds something to do only if end_fit() has not run.
abandon_fit <- function(fit) {
  log_new_metrics(fit)
  if (!fit$can_resume) {
    record_status(fit, "failure")
  }
}

record_status <- function(fit, status) {
  if (fit$owes_status) {
    fit$owes_status <- FALSE
    with_logdir(fit$logdir, log_event(session_end_summary(status), step = 0))
  }
}

# Plain values only: they go through torch_save().
fit_checkpoint <- function(fit) {
  list(
    logdir = fit$logdir, updates = fit$updates, owes_status = fit$owes_status,
    losses = attempt(fit, "the loss", lapply(fit$window$losses, lapply, loss_number))
  )
}

# evaluate() counts as epoch 1, which in a fit's own `valid` run would hide the curve.
log_evaluation <- function(ctx, options) {
  evaluation <- list2env(list(troubles = list()), parent = emptyenv())
  run_hook(evaluation, function(evaluation) {
    logdir <- options$logdir %||% current_trial()$logdir %||% announce_logdir(new_logdir())
    evaluation$logdir <- logdir
    metrics <- metric_leaves(ctx$get_metrics("valid", ctx$epoch))
    log_leaves(evaluation, basename(new_logdir(logdir, "valid")), metrics, ctx$epoch)
  })
}
