# A tracker follows one fit for the adapter of any framework: it chooses the directory, records
# hyperparameters and status, and lets a fit resume. The adapter calls it within guarded().

# `logdir` is the user's choice, or NULL. `frame` is that of the function that fits, if it is known:
# while it lasts, the fit's directory is the default logdir.
new_tracker <- function(logdir = NULL, frame = NULL) {
  tracker <- list2env(parent = emptyenv(), list(
    chosen = logdir,
    frame = frame,
    logdir = NULL, # until open_tracker() succeeds
    is_guest = FALSE, # of a trial or another fit, which has the hyperparameters and the status
    is_resumed = FALSE,
    owes_status = FALSE,
    troubles = list(),
    has_non_finite = FALSE, # once the user has been warned of it
    epoch = NULL, # the number of the one in progress
    epoch_tags = list(), # those logged in it, by run
    updates = 0,
    window = new_window()
  ))
  outer <- the$fit
  at_fit_exit(tracker, function() {
    the$fit <- outer
    guarded(tracker, close_tracker(tracker))
  })
  tracker
}

is_open <- function(tracker) !is.null(tracker$logdir)

# Frameworks have no hook for an error or any other jump out of a fit, but its frame can take one.
at_fit_exit <- function(tracker, handler) {
  if (!is.null(tracker$frame)) {
    at_exit_of(tracker$frame, handler)
  }
}

# `checkpoint` is from tracker_checkpoint(). Returns whether the fit goes on in its directory.
open_tracker <- function(tracker, checkpoint = NULL) {
  if (!is.null(checkpoint)) {
    tracker$updates <- checkpoint$updates
    tracker$window$losses <- checkpoint$losses
  }
  logdir <- choose_fit_logdir(tracker$chosen, checkpoint$logdir)
  tracker$is_guest <- is_hosted(logdir, tracker$chosen)
  tracker$logdir <- logdir
  if (!is.null(tracker$frame)) {
    local_logdir(logdir, .env = tracker$frame)
    the$fit <- tracker
  }
  identical(logdir, checkpoint$logdir)
}

# An open file is how other processes tell that a training is running, and a host's still is.
close_tracker <- function(tracker) {
  if (is_open(tracker) && !tracker$is_guest) {
    close_writers(tracker$logdir)
  }
}

# For scoring a model after its fit. Returns a run that no other has, so that it hides no curve.
open_evaluation <- function(tracker, run) {
  tracker$logdir <- choose_fit_logdir(tracker$chosen)
  tracker$is_guest <- is_hosted(tracker$logdir, tracker$chosen)
  if (is_off(tracker$logdir)) run else basename(new_logdir(tracker$logdir, run))
}

# The directory of the innermost trial or fit that is running, or NULL.
host_logdir <- function() the$fit$logdir %||% the$trial$logdir

# `resumed` is the directory that a checkpoint names.
choose_fit_logdir <- function(chosen, resumed = NULL) {
  host <- host_logdir()
  if (is.null(chosen) && is_off(get_default_logdir())) {
    return(nullfile())
  }
  if (is.null(host)) {
    return(chosen %||% resumed %||% fresh_logdir())
  }
  logdir <- chosen %||% host
  if (is.null(resumed) || !is_within(logdir, host)) {
    return(logdir)
  }
  below <- substring(logdir, nchar(host) + 1)
  earlier <- substr(resumed, 1, nchar(resumed) - nchar(below))
  if (!is.null(the$fit) || !endsWith(resumed, below) || !is_earlier_attempt(earlier, the$trial)) {
    return(logdir)
  }
  # The curves of a trial that has trained already would come between the halves of this fit.
  if (!has_trained(host)) {
    move_trial(the$trial, earlier)
    if (identical(get_default_logdir(), host)) set_default_logdir(earlier)
  }
  resumed
}

fresh_logdir <- function() {
  logdir <- new_logdir(get_default_logdir())
  inform_logdir(logdir)
  logdir
}

is_hosted <- function(logdir, chosen) {
  if (any(vapply(c(the$fit$logdir, the$trial$logdir), is_within, TRUE, path = logdir))) {
    return(TRUE)
  }
  # It may be a trial from start_trial().
  start <- if (identical(logdir, chosen)) latest_start(logdir)
  identical(start$by, "trial") && start$is_open
}

# Says that the fit goes on from `step` of what these runs hold, if they hold anything.
track_restart <- function(tracker, runs, step) {
  runs <- Filter(function(run) dir.exists(path_within(tracker$logdir, run)), runs)
  write_restart(tracker$logdir, runs, step)
  tracker$is_resumed <- tracker$is_resumed || length(runs) > 0
}

# Plain values only, for any framework to save.
tracker_checkpoint <- function(tracker) {
  list(
    logdir = tracker$logdir, updates = tracker$updates,
    losses = attempt(tracker, "the loss", window_losses(tracker$window))
  )
}

# Returns whether they were recorded. Those that the user gave this training take their place.
track_hparams <- function(tracker, hparams) {
  if (tracker$is_guest) {
    return(FALSE)
  }
  start <- latest_start(tracker$logdir)
  is_users <- isTRUE(start$by != "fit")
  is_waiting <- is_users && start$is_open && !has_trained(tracker$logdir, since = start$wall_time)
  keeps_users <- is_waiting || (is_users && tracker$is_resumed)
  summary <- if (!keeps_users) {
    session_start_summary(flatten_hparams(hparams))
  } else if (!is_waiting) {
    start$record$start_time_secs <- now()
    hparams_summary("start", list(session_start_info = start$record))
  }
  write_values(tracker$logdir, list(summary), step = 0)
  tracker$owes_status <- TRUE
  !keeps_users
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

# A second value for a tag and step would hide the first in TensorBoard, so it gets its own tag.
with_free_tags <- function(values, taken) {
  tags <- make.unique(c(taken, names_or_blanks(values)), sep = "_")
  named(as.list(values), utils::tail(tags, length(values)))
}
