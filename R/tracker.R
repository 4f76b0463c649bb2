# A tracker follows one fit for the adapter of any framework: it chooses the directory, records
# hyperparameters and status, and lets a fit resume. The adapter calls it within guarded().

# `logdir` is the user's choice, or NULL. `frame` is that of the function that fits, if it is known:
# while it lasts, the fit's directory is the default logdir. If one of `runs` holds curves, the
# directory has had a fit.
new_tracker <- function(logdir = NULL, frame = NULL, runs = "train") {
  list2env(parent = emptyenv(), list(
    chosen = logdir,
    frame = frame,
    runs = runs,
    logdir = NULL, # until open_tracker() succeeds
    owes_status = FALSE, # because it wrote the hyperparameters
    troubles = list(),
    has_non_finite = FALSE, # once the user has been warned of it
    epoch = NULL, # the number of the one in progress
    epoch_tags = list(), # those logged in it, by run
    updates = 0,
    window = new_window()
  ))
}

is_open <- function(tracker) !is.null(tracker$logdir)

# Frameworks have no hook for an error or any other jump out of a fit, but its frame can take one.
at_fit_exit <- function(tracker, handler) {
  if (!is.null(tracker$frame)) {
    at_exit_of(tracker$frame, handler)
  }
}

# Returns TRUE for a new fit, and FALSE for one that goes on from tracker_checkpoint().
open_tracker <- function(tracker, checkpoint = NULL) {
  if (!is.null(checkpoint)) {
    tracker$updates <- checkpoint$updates
    tracker$window$losses <- checkpoint$losses
  }
  tracker$logdir <- tracker$chosen %||% choose_fit_logdir(checkpoint$logdir, tracker$runs)
  if (!is.null(tracker$frame)) {
    local_logdir(tracker$logdir, .env = tracker$frame)
  }
  if (identical(tracker$logdir, checkpoint$logdir)) {
    tracker$owes_status <- checkpoint$owes_status
    return(FALSE)
  }
  if (has_trained(tracker$logdir, tracker$runs)) {
    inform_tfevents(
      "restart", sprintf("%s already holds a fit.", quoted_path(tracker$logdir)),
      what_restarts_do, "Use `logdir = NULL` to give each fit its own directory."
    )
  }
  TRUE
}

# For scoring a model after its fit. Returns a run that no other has, so that it hides no curve.
open_evaluation <- function(tracker, run) {
  tracker$logdir <- tracker$chosen %||% current_trial()$logdir %||% fresh_logdir()
  if (is_off(tracker$logdir)) run else basename(new_logdir(tracker$logdir, run))
}

choose_fit_logdir <- function(resumed, runs) {
  trial <- current_trial()$logdir
  if (is.null(trial)) {
    resumed %||% fresh_logdir()
  } else if (!is.null(resumed) && is_within(resumed, trial)) {
    resumed
  } else if (has_trained(trial, runs)) {
    fresh_logdir(trial, refit_run)
  } else {
    trial
  }
}

fresh_logdir <- function(...) {
  if (is_off(get_default_logdir())) {
    return(nullfile())
  }
  logdir <- new_logdir(...)
  inform_tfevents("logdir", sprintf("Logging to %s.", quoted_path(logdir)))
  logdir
}

has_trained <- function(logdir, runs) {
  has_curves <- function(run) {
    directory <- path_within(logdir, run)
    dir.exists(directory) && holds_curves(list_event_files(directory))
  }
  any(vapply(runs, has_curves, TRUE))
}

# Plain values only, for any framework to save.
tracker_checkpoint <- function(tracker) {
  list(
    logdir = tracker$logdir, updates = tracker$updates, owes_status = tracker$owes_status,
    losses = attempt(tracker, "the loss", window_losses(tracker$window))
  )
}

# TensorBoard keeps a directory's first hyperparameters, and whoever wrote those records the end.
track_hparams <- function(tracker, hparams) {
  attempt(tracker, "hyperparameters", {
    if (is.null(current_trial()) && !holds_tag(tracker$logdir, reserved_tags[["start"]])) {
      write_values(tracker$logdir, list(session_start_summary(flatten_hparams(hparams))), step = 0)
      tracker$owes_status <- TRUE
    }
  })
}

# `cause` is the condition that ended the fit, if there was one.
track_status <- function(tracker, status, cause = NULL) {
  if (tracker$owes_status) {
    tracker$owes_status <- FALSE
    write_values(tracker$logdir, session_end_summaries(status, cause), step = 0)
  }
}

# One write of what tagged_values() gives.
track_values <- function(tracker, run, values, step) {
  if (is_open(tracker) && length(values) > 0) {
    attempt(tracker, "the training", write_values(tracker$logdir, named(list(values), run), step))
  }
}

start_epoch <- function(tracker, number) {
  tracker$epoch <- number
  tracker$epoch_tags <- list()
}

track_in_epoch <- function(tracker, run, values) {
  taken <- tracker$epoch_tags[[run]]
  values <- with_free_tags(values, taken)
  tracker$epoch_tags[[run]] <- c(taken, names(values))
  track_values(tracker, run, values, tracker$epoch)
}

track_metrics <- function(tracker, run, metrics) {
  on_error <- function(error, tag) note_failure(tracker, "a metric", error)
  track_in_epoch(tracker, run, tagged_metrics(metrics, on_error = on_error))
}

# The window's mean losses, `rates` and its speed. Starts another.
close_window <- function(tracker, rates) {
  window <- tracker$window
  speed <- window_speed(window)
  tracker$window <- new_window()
  losses <- attempt(tracker, "the loss", lapply(window_losses(window), function(x) mean(unlist(x))))
  c(losses, rates, list(updates_per_second = speed))
}

# Logs under `batch/`, where the step is the number of updates.
track_in_batch <- function(tracker, values) {
  names(values) <- paste0("batch/", names(values), recycle0 = TRUE)
  track_values(tracker, "train", values, tracker$updates)
}

# A second value for a tag and step would supersede the first, so it gets a tag of its own.
with_free_tags <- function(values, taken) {
  tags <- make.unique(c(taken, names_or_blanks(values)), sep = "_")
  named(as.list(values), utils::tail(tags, length(values)))
}
