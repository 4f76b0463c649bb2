# Going on in a trial that is on disk: finding it, and moving a trial that has just begun into it.

check_resume <- function(resume) {
  if (!isTRUE(resume) && !isFALSE(resume) && !is_trial_name(resume)) {
    stop_argument("resume", "TRUE, FALSE, or the name of one trial", resume)
  }
}

# The row of describe_trials() and find_notes() that `resume` asks for, with the hyperparameters
# that it was `given`. NULL if a new trial is to begin.
trial_to_resume <- function(sweep, hparams, resume) {
  if (isFALSE(resume) || is_off(sweep)) {
    return(NULL)
  }
  if (isTRUE(resume)) {
    return(latest_attempt(sweep, hparams))
  }
  index <- ignoring_damage(read_outline(files_below(sweep)))
  trial <- named_trials(index, resume, "resume")
  if (is_running_here(trial, index$parts)) {
    stop_tfevents(
      "argument", sprintf("`resume` names the trial %s, which is running.", quoted(trial$run)),
      "Wait until it has ended."
    )
  }
  stored <- from_proto_entries(trial$hparams[[1]])
  if (!has_hparams(stored, hparams)) {
    stop_tfevents(
      "argument", sprintf("`hparams` are not those of the trial %s.", quoted(trial$run)),
      "Leave `hparams` out: a trial that is reopened keeps its own."
    )
  }
  trial$last_step <- last_trained_step(take(index$spans, points_of_trial(index$spans, trial$run)))
  with_given(trial)
}

# Final scores do not count. So one that is logged again gets the same step, and replaces the other.
last_trained_step <- function(spans) {
  ends <- last_steps(spans)[is_in_curve(spans)]
  if (length(ends) > 0) max(ends) else sort(spans$first)[1]
}

# The latest trial that was given just these hyperparameters, and that is there to be finished.
latest_attempt <- function(sweep, hparams) {
  index <- ignoring_damage(read_outline(files_below(sweep)))
  trials <- find_trials(index$spans)
  trials <- describe_trials(index, take(trials, trials$is_apart))
  trials <- take(trials, trials$status != "success" & trials$run != ".")
  trials <- c(trials, find_notes(index$spans, trials$run))
  for (i in setdiff(order(-trials$last_write), which(trials$is_archived))) {
    trial <- take(trials, i)
    if (has_hparams(from_proto_entries(trial$hparams[[1]]), hparams)) {
      # A fit within the trial may have added to them.
      trial <- with_given(trial)
      is_same <- length(trial$given) == length(hparams) && has_hparams(trial$given, hparams)
      if (is_same && !is_running_here(trial, index$parts)) {
        return(trial)
      }
    }
  }
}

with_given <- function(trial) {
  c(trial, list(given = from_proto_entries(latest_start(trial$directory)$given)))
}

has_hparams <- function(stored, wanted) {
  as_stored <- lapply(wanted, function(value) from_proto_value(as_proto_value(value)))
  all(mapply(identical, stored[names(wanted)], as_stored))
}

# On another machine, a trial only seems to be running, as it does just after it was preempted.
is_running_here <- function(trial, parts) {
  about <- parse_event_names(parts$path[is_within(parts$path, trial$directory)])
  is_local <- !is.na(about$process[which.max(about$made)])
  is_ours <- real_path(trial$directory) %in% lapply(gather(the$trials, "logdir"), real_path)
  is_ours || (trial$state == "running" && isTRUE(is_local))
}

# Declares that this process goes on with the trial, from its last step. Returns its id.
take_up_trial <- function(earlier) {
  id <- resume_training(earlier$directory, earlier$training_id, runs = NULL)
  state <- logdir_state(earlier$directory)
  state$step <- unless_na(as.double(earlier$last_step)) %||% fresh_state$step
  id
}

# The status of a trial that is reopened -----------------------------------------------------------

# To score a trial must neither take it out of the means nor put it in. So only more training can
# change its status, and nothing undoes a success.
keeps_status <- function(trial) {
  !is.null(trial$reopened) && (trial$reopened$status == "success" || !has_trained_on(trial))
}

# Whether it has added to the curves that it had, or had none.
has_trained_on <- function(trial) {
  spans <- ignoring_damage(scan_spans(files_below(trial$logdir)))
  spans <- take(spans, shows_training(spans))
  series <- series_ids(spans)
  is_new <- spans$first_time >= trial$start
  curves <- series[!is_new & spans$steps > 1]
  any(is_new & (series %in% curves | length(curves) == 0))
}

# The records that say again how it had ended.
earlier_end <- function(reopened) {
  if (reopened$status != "unfinished") {
    session_end_summaries(reopened$status, if (!is.na(reopened$error)) simpleError(reopened$error))
  }
}

# These follow each start record, so that a success outlasts a kill.
standing_end <- function(reopened) if (identical(reopened$status, "success")) earlier_end(reopened)

# Moving -------------------------------------------------------------------------------------------

# For resume_logdir(): a trial that has not trained yet goes on as `resume = TRUE` would have.
resume_current_trial <- function(trial = the$trial) {
  is_fresh <- !is.null(trial) && is_default(trial) && !trial$is_resumed
  if (is_fresh && !is_off(trial$logdir) && !has_trained(trial$logdir)) {
    earlier <- latest_attempt(trial$sweep, trial$hparams)
    if (!is.null(earlier)) {
      move_trial(trial, earlier$directory)
      trial$id <- earlier$training_id
      inform_going_on(earlier$directory)
    }
  }
}

is_default <- function(trial) identical(the$default$path, trial$logdir)

# Whether a directory holds another trial of the same sweep and the same hyperparameters.
is_earlier_attempt <- function(directory, trial) {
  if (directory == trial$logdir || dirname(directory) != dirname(trial$logdir)) {
    return(FALSE)
  }
  earlier <- latest_start(directory)
  identical(earlier$by, "trial") && identical(earlier$given, latest_start(trial$logdir)$given)
}

# The trial goes on in another directory. Its own stays until it ends, as its code may use the path.
move_trial <- function(trial, directory) {
  move_logged(trial$logdir, directory)
  state <- logdir_state(directory)
  state$step <- logdir_state(trial$logdir)$step
  trial$journal <- move_journal(trial$journal, directory)
  if (is_default(trial)) swap_logdir(as_logdir(directory))
  trial$vacated <- trial$logdir
  trial$logdir <- directory
  trial$is_resumed <- TRUE
}

# Its events, and the files that it has kept.
move_logged <- function(from, to) {
  move_events(from, to)
  for (store in list.files(from, paste0(store_pattern, "$"))) {
    target <- join_path(to, store)
    with_io_errors("write", target, file.rename(join_path(from, store), target))
  }
}

# At its end, it takes along what its code has since logged in the directory that it began in, and
# points to what that code has saved there.
empty_vacated <- function(trial) {
  move_logged(trial$vacated, trial$logdir)
  left <- list.files(trial$vacated, full.names = TRUE)
  for (path in left[dir.exists(left) | are_plain_files(left)]) {
    keep_file(trial$logdir, path, basename(path), copy = FALSE)
  }
  remove_if_empty(trial$vacated)
}
