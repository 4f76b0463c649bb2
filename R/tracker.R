# A tracker follows one fit for the adapter of any framework: it chooses the directory, records
# hyperparameters and status, and lets a fit resume. The adapter calls it within guarded().
#
# A fit may run within a trial or within another fit. That one is its *host*: it gives the fit its
# directory, and records the status.

# `logdir` is the user's choice, or NULL. `frame` is that of the function that fits, if it is known:
# while it lasts, the fit's directory is the default logdir. With `record`, a fit that is a trial
# of its own keeps a journal, with the `generators` of generators_before_fit().
new_tracker <- function(logdir = NULL, frame = NULL, record = FALSE, generators = NULL) {
  tracker <- list2env(parent = emptyenv(), list(
    chosen = logdir,
    frame = frame,
    logdir = NULL, # until open_tracker() succeeds
    has_host = FALSE,
    is_resumed = FALSE,
    resumed_id = NULL, # of the training that its checkpoint names
    owes_status = FALSE,
    records = record && !is.null(frame),
    journal = NULL,
    generators = generators,
    cause = NULL, calls = NULL, # see track_condition() and note_condition()
    troubles = list(),
    has_non_finite = FALSE, # once the user has been warned of it
    place = NULL, # of its watcher's runs; see take_place()
    epoch = NULL, # the number of the one in progress
    epoch_tags = list(), # those logged in it, by run
    updates = 0,
    window = new_window()
  ))
  outer <- the$fit
  at_fit_exit(tracker, function() {
    the$fit <- outer
    stop_journal(tracker$journal, tracker$calls)
    guarded(tracker, close_tracker(tracker))
  })
  tracker
}

# A framework draws random numbers before its first hook, as for a model's weights. So an adapter
# calls this when its callback is made.
generators_before_fit <- function(record) {
  if (record && is.null(host_logdir())) read_generators("fit")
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
  tracker$has_host <- lies_in_host(logdir, tracker$chosen)
  host_fits(tracker, logdir)
  goes_on <- identical(logdir, checkpoint$logdir)
  if (goes_on) {
    tracker$resumed_id <- checkpoint$training
  } else if (tracker$has_host) {
    join_training(logdir)
  } else {
    start_training(logdir)
  }
  goes_on
}

# Until its frame ends, all that logs by default logs to this directory.
host_fits <- function(tracker, logdir) {
  tracker$logdir <- logdir
  if (!is.null(tracker$frame)) {
    local_logdir(logdir, .env = tracker$frame)
    the$fit <- tracker
  }
}

# An open file is how other processes tell that a training is running, and a host's still is.
close_tracker <- function(tracker) {
  if (is_open(tracker) && !tracker$has_host) {
    close_writers(tracker$logdir)
  }
}

# For scoring a model after its fit. Returns a run that no other has, so that it hides no curve.
open_evaluation <- function(tracker, run) {
  tracker$logdir <- choose_fit_logdir(tracker$chosen)
  tracker$has_host <- lies_in_host(tracker$logdir, tracker$chosen)
  if (is_off(tracker$logdir)) run else basename(new_logdir(tracker$logdir, run))
}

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
  earlier <- if (!is.null(resumed) && is.null(the$fit)) trial_that_crashed(logdir, resumed)
  if (is.null(earlier)) {
    return(logdir)
  }
  # The curves of a trial that has trained already would come between the halves of this fit.
  if (!has_trained(host)) {
    move_trial(the$trial, earlier)
  }
  resumed
}

# A fit in the current trial would log to `logdir`, but its checkpoint names `resumed`. If that is
# the same place in an earlier attempt at this trial, gives the directory of that attempt.
trial_that_crashed <- function(logdir, resumed, trial = the$trial) {
  place <- substring(logdir, nchar(trial$logdir) + 1)
  earlier <- substr(resumed, 1, nchar(resumed) - nchar(place))
  is_same_place <- is_within(logdir, trial$logdir) && endsWith(resumed, place)
  if (is_same_place && is_earlier_attempt(earlier, trial)) earlier
}

# That of the fit or the trial that is running, or NULL.
host_logdir <- function() the$fit$logdir %||% the$trial$logdir

fresh_logdir <- function(root = get_default_logdir(), name = NULL) {
  logdir <- new_logdir(root, name)
  if (!is_off(logdir)) inform_logdir(logdir)
  logdir
}

lies_in_host <- function(logdir, chosen) {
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
  if (length(runs) > 0) {
    id <- tracker$resumed_id %||% latest_training(tracker$logdir)$id
    resume_training(tracker$logdir, id, runs, step, "checkpoint")
    tracker$is_resumed <- TRUE
  }
}

# Plain values only, for any framework to save.
tracker_checkpoint <- function(tracker) {
  list(
    logdir = tracker$logdir, updates = tracker$updates,
    training = if (is_open(tracker)) logdir_state(tracker$logdir)$training,
    losses = attempt(tracker, "the loss", window_losses(tracker$window))
  )
}

# Hyperparameters ----------------------------------------------------------------------------------

# `hparams` are all that the fit has, and the user gave `own` among them to the adapter. In a trial,
# the fit adds those that the trial lacks. After log_hparams(), it adds only `own`.
track_hparams <- function(tracker, hparams, own = NULL) {
  start <- latest_start(tracker$logdir)
  if (tracker$has_host) {
    return(add_to_host(tracker, start, hparams, own))
  }
  # A record from log_hparams() describes this fit if nothing has trained since, or if it resumes.
  is_from_user <- isTRUE(start$by != "fit")
  is_unused <- is_from_user && start$is_open && !has_trained(tracker$logdir, start$wall_time)
  keeps_given <- is_unused || (is_from_user && tracker$is_resumed)
  # The directory above one that the user chose is not ours to write to.
  sweep <- if (is.null(tracker$chosen)) dirname(tracker$logdir) else tracker$logdir
  code <- if (tracker$records && !is_off(tracker$logdir)) running_code(sweep)
  time <- start$record$start_time_secs
  if (!is_unused || length(own) > 0) {
    time <- now()
    given <- from_proto_entries(start$given)
    hparams <- if (keeps_given) add_hparams(given, own) else flatten_hparams(hparams)
    group <- if (keeps_given) start$record$group_name
    write_values(tracker$logdir, list(session_start_summary(hparams, group, time, code)), step = 0)
  }
  tracker$owes_status <- TRUE
  if (!is.null(code)) {
    generators <- tracker$generators %||% read_generators("fit")
    tracker$journal <- start_journal(tracker$logdir, time %||% 0, code, sweep, generators)
    copy_output(tracker$journal)
  }
}

# Repeats the host's start record with more in it. Its time stays, as that names the host's journal.
add_to_host <- function(tracker, start, hparams, own) {
  given <- from_proto_entries(start$given)
  all <- add_hparams(given, own)
  mark <- start$record$model_uri %||% ""
  if (identical(start$by, "trial") && !startsWith(mark, tuning_mark)) {
    found <- flatten_hparams(hparams)
    all <- c(all, found[!names(found) %in% names(all)])
  }
  if (length(all) > length(given)) {
    record <- start$record
    code <- list(version = unless_na(marked_code(mark)))
    time <- record$start_time_secs %||% now()
    summary <- session_start_summary(all, record$group_name, time, code)
    # A trial that has succeeded and is reopened stays a success.
    end <- if (identical(the$trial$logdir, tracker$logdir)) standing_end(the$trial$reopened)
    write_values(tracker$logdir, c(list(summary), end), step = 0)
  }
}

# Another value under a name that is given would read as another training.
add_hparams <- function(given, own) {
  own <- flatten_hparams(as.list(own))
  is_given <- vapply(names(own), function(name) identical(own[[name]], given[[name]]), TRUE)
  c(given, with_free_tags(own[!is_given], names(given)))
}

# Progress and end ---------------------------------------------------------------------------------

# Says at which step the fit is meant to end, so that a view can tell how far it has come.
track_last_step <- function(tracker, step) {
  note_fields(tracker$journal %||% the$trial$journal, list(last_step = step))
}

# For an adapter whose framework passes on each condition that the fit lets out.
track_condition <- function(tracker, condition) {
  note_output(tracker$journal, condition)
  if (inherits(condition, c("error", "interrupt"))) {
    tracker$cause <- condition
    frames <- signalling_frames(tracker$frame, condition)
    tracker$calls <- if (!is.null(tracker$journal)) traceback_of(frames)
  }
}

# `cause` is the condition that ended the fit, if there was one.
track_status <- function(tracker, status, cause = NULL) {
  if (tracker$owes_status) {
    tracker$owes_status <- FALSE
    tracker$calls <- if (status == "failure") tracker$calls
    write_values(tracker$logdir, session_end_summaries(status, cause), step = 0)
  }
}

# For a framework with no hook for a failure: the frame of the fit tells how it ended.
track_outcome <- function(tracker, diagnoses = TRUE) {
  if (!is.null(tracker$frame)) {
    stop_listening <- listen(function(condition) note_condition(tracker, condition))
    has_other_handlers <- has_handlers()
    old_error <- geterrmessage()
    at_fit_exit(tracker, function() {
      stop_listening()
      if (has_other_handlers || !is_listening()) note_gap(tracker$journal, "conditions")
      if (is_left_by_jump()) {
        cause <- tracker$cause %||% last_error_since(old_error)
        return(guarded(tracker, track_status(tracker, "failure", cause)))
      }
      guarded(tracker, track_status(tracker, "success"))
      if (diagnoses) guarded(tracker, inform_of_findings(tracker))
    })
  }
}

# One message for what is wrong with the training that has just ended. It leaves out what a warning
# has said already.
inform_of_findings <- function(tracker) {
  if (!is_open(tracker) || is_off(tracker$logdir)) {
    return()
  }
  logdir <- path_within(tracker$logdir, tracker$place$directory %||% ".")
  findings <- attempt(tracker, "the diagnosis", diagnose_latest(logdir)) %||% no_findings
  is_said <- findings$finding %in% names(tracker$troubles) | is_alarm(findings)
  findings <- take(findings, !is_said)
  if (length(findings$finding) > 0) {
    inform_tfevents("diagnosis", "This training has a problem.", finding_lines(findings))
  }
}

# Values -------------------------------------------------------------------------------------------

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
