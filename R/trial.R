#' Run a tuning trial
#'
#' A trial is a directory with hyperparameters and a status: one row in TensorBoard's HParams tab
#' and in [read_trials()]. `with_trial()` runs code as one, with the trial as the default logdir.
#' For a whole script or function, [local_trial()] does the same in one line.
#'
#' The trial succeeds if the code reaches its end, or leaves by `return()`, `break` or `next`. If
#' the code is left in any other way, such as by an error or by Ctrl-C, the trial records a failure
#' and the message, which [list_runs()] shows. The error is not caught. Ctrl-C during a luz fit
#' is a failure too, if the fit has [luz_callback_tensorboard()]. A trial whose process is killed
#' stays unfinished.
#'
#' As it encloses its code, `with_trial()` hears every message, warning and error, wherever R runs.
#' With `source("train.R")` as the code, it records that file as its script.
#'
#' If one trial holds several fits or folds that each begin at the first step, the readers show them
#' as separate trainings that share the trial's hyperparameters and status.
#'
#' Use `start_trial()` and `end_trial()` where a trial starts and ends in different places. They do
#' not change the default logdir, so log with `log_result(trial = )`. `end_trial()` warns if a trial
#' succeeds with no values while this process has logged elsewhere. Any number of processes can
#' start trials in one `logdir` at once.
#'
#' Each trial also logs the text `session_info`: the versions of R and of the attached packages, and
#' the commit of the Git repository around the working directory, if there is one.
#'
#' @inheritSection local_trial Going on in a trial
#' @inheritSection local_trial What is recorded
#' @param logdir The directory that holds all the trials.
#' @param hparams A named list or a one-row data frame, as for [log_hparams()].
#' @param code The code of the trial.
#' @param name The name of the trial's directory. By default it spells out the hyperparameters, as
#'   in `lr=0.1,depth=3`; beyond 80 characters it is cut, and ends in a hash of them all. On
#'   Windows, a long `logdir` leaves room for fewer. A name that is taken gets `-2`, `-3` and so on.
#'   Passwords, secrets and API keys are left out.
#' @param ... Must be empty.
#' @param record Whether to record the trial's code, packages, output and cost.
#' @param resume `TRUE` to go on in the latest trial with these `hparams` that has not succeeded, or
#'   else to start one. The name of a trial, or its row of [read_trials()], reopens that trial with
#'   its own hyperparameters.
#' @return `with_trial()` returns the value of `code`. `start_trial()` returns a trial, which is a
#'   plain list that can be sent to a worker: the trial's own directory, `logdir`, its `name`, its
#'   `id` and its `hparams`. `end_trial()` returns the trial, invisibly.
#' @family hyperparameters
#' @section TensorBoard on Windows:
#' On Windows, TensorBoard's HParams table finds a metric only if it is in a run below the trial,
#' such as `train` in the example.
#' @examples
#' logdir <- tempfile()
#' for (span in c(0.3, 0.75)) {
#'   with_trial(logdir, list(span = span), {
#'     log_event(train = list(error = loess(dist ~ speed, cars, span = span)$s))
#'   })
#' }
#'
#' trial <- start_trial(logdir, list(span = 1))
#' log_result(list(train = list(error = loess(dist ~ speed, cars, span = 1)$s)), trial = trial)
#' end_trial(trial)
#'
#' read_trials(logdir, metric = "train/error")
#' @export
with_trial <- function(logdir, hparams, code, name = NULL, ..., record = TRUE, resume = FALSE) {
  check_dots_empty(...)
  if (missing(code)) {
    stop_tfevents("argument", "`code` is missing.", "Without `hparams`, name it: `code = { }`.")
  }
  if (is.call(substitute(code)) && identical(substitute(code)[[1]], quote(`function`))) {
    warn_tfevents("trial", "`code` defines a function, which is not run.", "Pass its body instead.")
  }
  file <- sourced_file(substitute(code), parent.frame())
  hparams <- if (!missing(hparams) || is.logical(resume)) hparams
  trial <- new_trial(logdir, hparams, name, record, file, resume)
  outer_frames <- seq_len(sys.nframe() - 1)
  has_finished <- FALSE
  on.exit(
    if (has_finished) finish_trial(trial, "success") else finish_after_jump(trial, outer_frames)
  )
  enter_trial(trial)
  copy_output(trial$journal, substitute(code))
  run <- function() {
    trial$frame <- environment()
    withVisible(code)
  }
  result <- tryCatch(
    withCallingHandlers(
      noting_loop_exits(run, function() has_finished <<- TRUE),
      condition = function(condition) note_condition(trial, condition)
    ),
    # With no stack left, R runs no calling handler.
    stackOverflowError = function(error) {
      trial$cause <- error
      stop(error)
    }
  )
  has_finished <- TRUE
  if (result$visible) result$value else invisible(result$value)
}

# A jump that no condition caused may be a return(), a restart, or `Q` in the debugger. Only the
# frame in which it ends tells which.
finish_after_jump <- function(trial, outer_frames) {
  if (!is.null(trial$cause)) {
    return(finish_trial(trial, "failure"))
  }
  leave_trial(trial)
  follow_jump(outer_frames, function(number) {
    finish_trial(trial, if (is_return_to(number)) "success" else "failure")
  })
}

#' @rdname with_trial
#' @export
start_trial <- function(logdir, hparams, name = NULL) {
  trial_handle(new_trial(logdir, hparams, name, record = FALSE))
}

#' @param trial A trial from `start_trial()` or [local_trial()]. `NULL` is the current trial: the
#'   innermost that `local_trial()` or `with_trial()` is running.
#' @param status How it ended. Only a trial's first end is recorded.
#' @param error The error that ended it, as a condition, a message or the result of [try()]. With
#'   one, the status is `"failure"`.
#' @rdname with_trial
#' @export
end_trial <- function(trial = NULL, status = c("success", "failure"), ..., error = NULL) {
  check_dots_empty(...)
  trial <- trial %||% current_trial()
  path <- trial_path(trial)
  cause <- as_cause(error)
  choices <- if (is.null(cause)) c("success", "failure") else "failure"
  status <- if (missing(status)) choices[[1]] else as_choice(status, choices)
  has_logged <- count_logging() > logdir_state(path)$logging_before
  running <- Find(function(other) other$logdir == path, the$trials, right = TRUE)
  if (is.null(running)) {
    write_end(path, status, cause)
  } else {
    running$cause <- cause
    running$calls <- NULL
    finish_trial(running, status)
  }
  if (status == "success" && has_logged && !is_off(path) && !holds_values(files_below(path))) {
    warn_tfevents(
      "empty_trial",
      sprintf("The trial %s is empty, but this process has logged elsewhere.", quoted(trial$name)),
      "To log to it, use `log_result(trial = )`, or start it with `local_trial()`."
    )
  }
  invisible(trial)
}

current_trial <- function() {
  if (is.null(the$trial)) {
    stop_tfevents(
      "argument", "`trial` is missing, and no trial is running.",
      "Pass the result of `start_trial()`, or start a trial with `local_trial()`."
    )
  }
  trial_handle(the$trial)
}

as_cause <- function(error) {
  cause <- if (inherits(error, "try-error")) attr(error, "condition") else error
  if (!is.null(cause) && !is_string(cause) && !inherits(cause, "condition")) {
    stop_argument("error", "a condition, a message or NULL", error)
  }
  if (is.character(cause)) simpleError(cause) else cause
}

#' @export
print.tfevents_trial <- function(x, ...) {
  cat(sprintf("<trial in %s>\n", x$logdir))
  invisible(x)
}

# Starting and ending ------------------------------------------------------------------------------

as_trial_hparams <- function(hparams) {
  if (!is_named_list(hparams %||% list()) || (is.data.frame(hparams) && nrow(hparams) != 1)) {
    cure <- if (is.data.frame(hparams)) {
      sprintf("It has %s. Pass one, as in `grid[i, ]`.", count_of(nrow(hparams), "row"))
    } else if (is.atomic(hparams)) {
      "Use `list()` in place of `c()`."
    }
    stop_argument("hparams", "a named list or a data frame of one row", hparams, cure)
  }
  flatten_hparams(unclass(hparams))
}

# Makes its directory or goes on in an earlier one, and records its start. `file` is as for
# run_of_trial().
new_trial <- function(logdir, hparams, name, record, file = NULL, resume = FALSE) {
  hparams <- as_trial_hparams(hparams)
  check_flag(record)
  check_resume(resume)
  sweep <- as_path(logdir)
  earlier <- trial_to_resume(sweep, hparams, resume)
  hparams <- earlier$given %||% hparams
  run <- if (record && !is_off(sweep)) run_of_trial(file)
  code <- if (!is.null(run)) running_code(sweep, run)
  reopened <- if (!is.logical(resume)) earlier
  if (!is.null(reopened)) {
    # What adds to a trial is not the code that trained it.
    code[c("version", "reopened")] <- list(unless_na(earlier$code), "TRUE")
  }
  start <- now()
  summaries <- list(
    session_start_summary(hparams, time = start, code = code),
    session_summary(if (record || is_off(sweep)) code$commit else git_commit())
  )
  if (is.null(earlier)) {
    name <- name %||% trial_name(hparams, sweep)
    path <- new_logdir(sweep, name)
    id <- start_training(path)
    withCallingHandlers(
      write_record(path, summaries),
      error = function(error) if (!is_off(path)) remove_path(path) # or a retry would be named `-2`
    )
  } else {
    path <- earlier$directory
    id <- take_up_trial(earlier)
    # Its file stays open, which shows other processes that the trial is taken.
    write_record(path, c(summaries, standing_end(reopened)), closes = FALSE)
    if (isTRUE(resume)) inform_going_on(path)
  }
  state <- logdir_state(path)
  state$logging_before <- count_logging()
  list2env(parent = emptyenv(), list(
    logdir = path, name = basename(if (is_off(path)) name else path), sweep = sweep,
    id = id, start = start, code = if (!is.null(run)) code, journal = NULL, process = Sys.getpid(),
    hparams = hparams,
    is_resumed = !is.null(earlier),
    reopened = reopened, # what it was before, if it was reopened by its name
    generators = if (!is.null(run)) read_generators(trial_label(hparams), run),
    depth = NULL, # its position in the$trials
    frame = NULL, # the one whose code it is
    is_local = FALSE, # whether local_trial() began it
    is_finished = FALSE,
    is_in_doubt = FALSE, # whether its code may fail unseen, and still reach its end
    logging_at_prompt = NULL, # for one at the console; see is_typing_error()
    old_error = geterrmessage(), # see last_error_since()
    undo = list(), # functions that take back what it changed in the session
    vacated = NULL, # see move_trial()
    heard = NULL, cause = NULL, cause_number = NULL, calls = NULL, # see note_condition()
    interrupt = NULL # see interrupt_trial()
  ))
}

trial_handle <- function(trial) {
  structure(mget(c("logdir", "name", "id", "hparams"), trial), class = "tfevents_trial")
}

# Makes it the current trial, and the default logdir.
enter_trial <- function(trial) {
  outer <- list(trial = the$trial, fit = the$fit, trials = the$trials)
  default <- swap_logdir(as_logdir(trial$logdir))
  list2env(list(trial = trial, fit = NULL, trials = c(the$trials, trial)), the)
  trial$depth <- length(the$trials)
  trial$undo <- list(function() {
    list2env(outer, the)
    swap_logdir(default)
  })
  if (trial$depth == 1) {
    when_left(trial, await_exit())
  }
  if (!is.null(trial$code)) {
    trial$journal <- start_journal(
      trial$logdir, trial$start, trial$code,
      generators = trial$generators
    )
  }
}

when_left <- function(trial, undo) trial$undo <- c(undo, trial$undo)

# The handler of every condition that the code of a trial or of a tracker lets out. A condition
# becomes its `cause`, with the traceback as `calls`, once a jump has left all the frames between
# the signal and that code. Not every error ends the code, and a warning may, if someone catches it.
note_condition <- function(trial, condition) {
  note_output(trial$journal, condition)
  frames <- signalling_frames(trial$frame, condition)
  # rlang signals its error, and then stops with a blank copy.
  is_copy <- inherits(condition, "rlang_error") && !inherits(condition, "error")
  if (!is_copy) {
    has_calls <- !is.null(trial$journal) && inherits(condition, c("error", "interrupt"))
    trial$heard <- list(
      cause = condition,
      calls = if (has_calls) traceback_of(frames),
      number = max(0, trial$heard$number) + 1
    )
  }
  heard <- trial$heard
  if (!is.null(heard)) {
    follow_jump(frames, function(number) if (is.null(number)) note_cause(trial, heard))
  }
}

# A warning that becomes an error leaves the same frames as that error. The later one counts.
note_cause <- function(trial, heard) {
  if (heard$number > max(0, trial$cause_number) && !is_typing_error(trial)) {
    trial$cause <- heard$cause
    trial$calls <- heard$calls
    trial$cause_number <- heard$number
  }
}

is_at_console <- function(trial) !is.null(trial$logging_at_prompt)

# At the console, an error in a command that has logged nothing is not the training's.
is_typing_error <- function(trial) {
  if (!is_at_console(trial)) {
    return(FALSE)
  }
  before <- trial$logging_at_prompt
  trial$logging_at_prompt <- count_logging()
  before == count_logging()
}

is_ours_to_end <- function(trial) !trial$is_finished && trial$process == Sys.getpid()

# Takes back what it changed in the session. The trials that began within it end first.
leave_trial <- function(trial) {
  if (!is_ours_to_end(trial) || length(trial$undo) == 0) {
    return()
  }
  for (inner in rev(the$trials[-seq_len(trial$depth)])) {
    inner$cause <- inner$cause %||% trial$cause
    finish_trial(inner, if (is.null(inner$cause)) "unknown" else "failure")
  }
  suspendInterrupts({
    for (undo in trial$undo) undo()
    trial$undo <- list()
    stop_output(trial$journal)
  })
}

# `status` is "success", "failure" or "unknown". Does nothing the second time. An interrupt or a
# time limit waits until the end is recorded.
finish_trial <- function(trial, status) {
  if (is_ours_to_end(trial)) {
    suspendInterrupts({
      leave_trial(trial)
      trial$is_finished <- TRUE
      record_end(trial, if (is.null(trial$interrupt)) status else "failure")
    })
  }
}

record_end <- function(trial, status) {
  cause <- if (status == "failure") trial$interrupt %||% trial$cause
  stop_journal(trial$journal, if (!is.null(cause)) trial$calls)
  trial$frame <- trial$journal <- trial$heard <- NULL
  write <- function() {
    if (!is.null(trial$vacated)) {
      empty_vacated(trial)
    }
    if (keeps_status(trial)) {
      write_record(trial$logdir, earlier_end(trial$reopened))
    } else {
      write_end(trial$logdir, status, cause)
    }
  }
  if (status != "failure") {
    return(write())
  }
  # The code's own error matters more than one in recording it.
  tryCatch(write(), tfevents_error = function(error) {
    warn_tfevents("trial", "Can't record that the trial failed.", conditionMessage(error))
  })
}

write_end <- function(path, status, cause = NULL) {
  # Only the disk knows: a copy of the handle may have been ended in another process.
  is_open <- !isFALSE(latest_start(path)$is_open)
  write_record(path, if (is_open) session_end_summaries(status, cause))
}

write_record <- function(path, summaries, closes = TRUE) {
  before <- .Call(ffi_count_writes)
  if (!is.null(summaries)) write_values(path, summaries, step = 0)
  the$record_writes <- the$record_writes + .Call(ffi_count_writes) - before
  # Whoever runs the trial may be another process, and TensorBoard follows one file of a run.
  if (closes) close_logdir(path)
}

# How often this process has logged anything but the start or the end of a trial.
count_logging <- function() .Call(ffi_count_writes) - the$record_writes

# When R ends --------------------------------------------------------------------------------------

# A finalizer ends the trials that are still running, however R ends. R tells it neither why nor
# with what status, so the functions below leave evidence. They lie in Autoloads, which comes just
# before base on the search path. Returns a function that removes them.
await_exit <- function() {
  if (!the$has_finalizer) {
    the$has_finalizer <- TRUE
    reg.finalizer(the, function(the) suspendInterrupts(finish_at_exit()), onexit = TRUE)
    setHook(packageEvent("tfevents", "onUnload"), function(...) {
      for (trial in rev(the$trials)) finish_trial(trial, "unknown")
    })
  }
  hooks <- list(.Last = note_last_stack, quit = quit_for_scripts, q = quit_for_scripts)
  list2env(hooks, .AutoloadEnv)
  function() rm(list = names(hooks), envir = .AutoloadEnv)
}

quit_for_scripts <- function(save = "default", status = 0, runLast = TRUE) { # nolint: object_name.
  for (trial in the$trials) trial$is_in_doubt <- trial$is_in_doubt || is_abandoned(trial)
  the$quit_status <- status
  on.exit(the$quit_status <- NULL) # if the user cancels
  quit(save, status, runLast)
}

# R calls .Last() at the end of its input, but not when it halts after an error. It also calls it
# from base::quit() and on a scheduler's SIGUSR1, and is then in the middle of an evaluation.
note_last_stack <- function() the$last_stack <- Cstack_info()

# The evaluations that note_last_stack() itself takes. A call of quit() adds at least two.
depth_of_last <- 4

finish_at_exit <- function() {
  status <- the$quit_status
  is_at_end <- isTRUE(the$last_stack[["eval_depth"]] <= depth_of_last)
  for (trial in rev(the$trials)) {
    if (isTRUE(status != 0)) {
      trial$cause <- trial$cause %||% simpleError(sprintf("R quit with status %s.", status))
    }
    if (is.null(status) && !is_at_console(trial)) {
      trial$is_in_doubt <- trial$is_in_doubt || !is_at_end || !is_top_level(trial$frame)
      if (!is_at_end) trial$cause <- trial$cause %||% stack_overflow_since(trial$old_error)
    }
    finish_trial(trial, status_so_far(trial))
  }
}

# With no stack left, R runs no calling handler.
stack_overflow_since <- function(old_error) {
  error <- last_error_since(old_error)
  if (isTRUE(grepl("stack (usage|overflow)|too deeply", error$message))) error
}

# For a trial whose code has come as far as the line that ends it.
status_so_far <- function(trial) {
  if (!is.null(trial$cause)) {
    "failure"
  } else if (trial$is_in_doubt || may_miss_errors(trial)) {
    "unknown"
  } else {
    "success"
  }
}

# Its function has gone, after an on.exit() without `add = TRUE` took the place of ours.
is_abandoned <- function(trial) !is_top_level(trial$frame) && !is_running(trial$frame)

# Whether an error at the top level could have passed with no trace.
may_miss_errors <- function(trial) {
  survives_errors <- is_interactive() || !is.null(getOption("error"))
  is_top_level(trial$frame) && survives_errors && !is_listening()
}

# Fits within a trial ------------------------------------------------------------------------------

# Fails the trial that is running, if any, however its code goes on.
interrupt_trial <- function(trial = the$trial) {
  if (!is.null(trial)) {
    trial$interrupt <- rlang::cnd("interrupt")
  }
}

# Session info -------------------------------------------------------------------------------------

# The versions of R and of the attached packages, and the commit, as a text summary.
session_summary <- function(commit) {
  attached <- sort(.packages(), method = "radix")
  versions <- vapply(attached, function(package) {
    if (isNamespaceLoaded(package)) getNamespaceVersion(package)[[1]] else "?"
  }, "")
  lines <- c(
    R.version.string,
    paste("Packages:", paste(attached, versions, collapse = ", ")),
    if (!is.null(commit)) paste("Git commit:", commit)
  )
  text_summary(paste(lines, collapse = "  \n"), NULL, session_info_tag)
}
