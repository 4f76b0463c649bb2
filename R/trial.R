#' Record a script or a function as a trial
#'
#' Put `local_trial()` at the top of a script. It makes a fresh directory the default logdir, and
#' records the hyperparameters, the code, the output and the cost of all that follows, and how it
#' ended. [read_trials()] ranks such trials, [describe_trial()] tells the story of one, and
#' [compare_trials()] shows how they differ.
#'
#' # When it ends
#'
#' The trial lasts until the calling function returns, or until the end of the file that is being
#' sourced or knitted. Under `Rscript` and at the console, it lasts until R ends. A further
#' `local_trial()` in the same place ends it too, and starts another beside it. So does
#' [end_trial()], which starts no other.
#'
#' An error or Ctrl-C that ends the code is recorded as a failure, with its message and traceback.
#' The error is not caught, and R's exit status does not change. `quit()` with a status other than 0
#' is a failure too. A trial whose process is killed stays unfinished.
#'
#' At the console, no error ends the trial. It is a failure only if the last command that logged
#' anything was cut short, so a typing error does not count.
#'
#' In a function, give any later [on.exit()] `add = TRUE`. Otherwise the trial lasts until the next
#' one starts, or until R is back at the top level.
#'
#' @section What is recorded:
#' With `record = TRUE`, a trial keeps:
#'
#' * **Code:** the script and its arguments, the Git commit, and the uncommitted changes to tracked
#'   files. These are read once each time the script is run. Environment variables, changes to
#'   `.Renviron` and `.env` files, and other untracked files are never recorded.
#' * **Packages:** the versions of R and of every namespace that was loaded by the end.
#' * **Output:** what was printed, with messages, warnings and errors, in order. The console still
#'   shows it all. A progress bar keeps only its last state. Beyond 1 MB, the start and the end are
#'   kept. The same limit holds for the script and for the changes.
#' * **Cost:** CPU time and peak memory. A trial that logs for more than 10 seconds also gets the
#'   run `system`, with a point at most every 10 seconds. Its step is in seconds, and its tags are
#'   `cpu_percent`, `memory_gb` and `free_disk_gb`. With torch on CUDA, it also has `gpu_memory_gb`
#'   and `gpu_reserved_gb` of the model's device. These curves rank no trial. To plot them, select
#'   them, as in `plot(read_scalars(logdir, runs = "system"))`.
#'
#' Output that you divert with [sink()] or [capture.output()] is not recorded, and nor is what a
#' trial within this one prints. Text that [dput()], [write.table()], other programs and
#' `cat(file = stderr())` write straight to the console is shown, but not recorded. Packages that
#' notice sinks may print without colours while a trial runs.
#'
#' Code and output can hold secrets. They are kept in files that only you can read, beside the event
#' files. [html_report()] and [copy_logdir()] include them only with `details = TRUE`. If something
#' cannot be recorded, you get one warning, and the training goes on.
#'
#' @inheritParams with_trial
#' @param logdir The directory that holds all the trials. `NULL` is the one that holds the current
#'   trial if there is one, and otherwise the [default logdir][get_default_logdir].
#' @param .env The environment whose end ends the trial.
#' @return The trial, invisibly, as from [start_trial()].
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' train <- function(span) {
#'   local_trial(logdir, list(span = span))
#'   fit <- loess(dist ~ speed, cars, span = span)
#'   message("The fit has ", round(fit$enp, 1), " parameters.")
#'   log_event(error = fit$s)
#' }
#' train(0.5)
#' describe_trial(logdir, "span=0.5")
#' @export
local_trial <- function(logdir = NULL, hparams = list(), name = NULL, ..., record = TRUE,
                        .env = parent.frame()) {
  check_dots_empty(...)
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  frame <- exit_frame(.env)
  frame <- if (is_running(frame)) frame else globalenv()
  if (is.null(logdir)) {
    logdir <- get_default_logdir()
    logdir <- if (identical(logdir, the$trial$logdir)) the$trial$sweep else logdir
  }
  trial <- new_trial(logdir, hparams, name, record)
  finish_local_trials(function(other) identical(other$frame, frame) || is_abandoned(other))
  enter_trial(trial)
  follow_frame(trial, frame)
  invisible(trial_handle(trial))
}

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
#' @inheritSection local_trial What is recorded
#' @param logdir The directory that holds all the trials.
#' @param hparams A named list or a one-row data frame, as for [log_hparams()].
#' @param code The code of the trial.
#' @param name The name of the trial's directory. By default it spells out the hyperparameters, as
#'   in `lr=0.1,depth=3`; beyond 80 characters it is cut, and ends in a hash of them all. A name
#'   that is taken gets `-2`, `-3` and so on.
#' @param ... Must be empty.
#' @param record Whether to record the trial's code, packages, output and cost.
#' @return `with_trial()` returns the value of `code`. `start_trial()` returns a trial, which is a
#'   plain list that can be sent to a worker: the trial's own directory, `logdir`, its `name` and
#'   its `id`. `end_trial()` returns the trial, invisibly.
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
with_trial <- function(logdir, hparams, code, name = NULL, ..., record = TRUE) {
  check_dots_empty(...)
  if (is.call(substitute(code)) && identical(substitute(code)[[1]], quote(`function`))) {
    warn_tfevents("trial", "`code` defines a function, which is not run.", "Pass its body instead.")
  }
  trial <- new_trial(logdir, hparams, name, record)
  on.exit(finish_trial(trial, is_cut_short = !isTRUE(trial$has_returned)))
  enter_trial(trial)
  recording(trial$sweep, divert_output(trial$journal$output))
  run <- function() {
    trial$frame <- environment()
    withVisible(code)
  }
  result <- tryCatch(
    withCallingHandlers(
      .Call(ffi_note_return, run, trial),
      condition = function(condition) note_condition(trial, condition)
    ),
    # With no stack left, R runs no calling handler.
    stackOverflowError = function(error) {
      trial$cause <- error
      stop(error)
    }
  )
  trial$cause <- NULL
  if (result$visible) result$value else invisible(result$value)
}

#' @rdname with_trial
#' @export
start_trial <- function(logdir, hparams, name = NULL) {
  trial_handle(new_trial(logdir, hparams, name, record = FALSE))
}

#' @param trial A trial from `start_trial()` or [local_trial()].
#' @param status How it ended. Only a trial's first end is recorded.
#' @param error The error that ended it, as a condition, a message or the result of [try()]. With
#'   one, the status is `"failure"`.
#' @rdname with_trial
#' @export
end_trial <- function(trial, status = c("success", "failure"), ..., error = NULL) {
  check_dots_empty(...)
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
    finish_trial(running, is_cut_short = status == "failure")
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

# Makes its directory, and records its start.
new_trial <- function(logdir, hparams, name, record) {
  if (!is_named_list(hparams %||% list()) || (is.data.frame(hparams) && nrow(hparams) != 1)) {
    cure <- if (is.data.frame(hparams)) {
      sprintf("It has %s. Pass one, as in `grid[i, ]`.", count_of(nrow(hparams), "row"))
    } else if (is.atomic(hparams)) {
      "Use `list()` in place of `c()`."
    }
    stop_argument("hparams", "a named list or a data frame of one row", hparams, cure)
  }
  check_flag(record)
  sweep <- as_path(logdir)
  hparams <- flatten_hparams(unclass(hparams))
  name <- name %||% trial_name(hparams, sweep)
  code <- if (record && !is_off(sweep)) running_code()
  start <- now()
  summaries <- list(
    session_start_summary(hparams, time = start),
    session_summary(if (is.null(code)) git_commit() else code$commit)
  )
  path <- new_logdir(sweep, name)
  id <- start_training(path)
  withCallingHandlers(
    write_record(path, summaries),
    error = function(error) if (!is_off(path)) remove_path(path) # or a retry would be named `-2`
  )
  state <- logdir_state(path)
  state$logging_before <- count_logging()
  list2env(parent = emptyenv(), list(
    logdir = path, name = basename(if (is_off(path)) name else path), sweep = sweep,
    id = id, start = start, code = code, journal = NULL, process = Sys.getpid(),
    depth = NULL, # its position in the$trials
    frame = NULL, # the one whose code it is
    is_local = FALSE, # whether local_trial() began it
    undo = list(), # functions that take back what it changed in the session
    vacated = NULL, # see move_trial()
    cause = NULL, calls = NULL, # the condition that cut it short, and its traceback
    interrupt = NULL # see interrupt_trial()
  ))
}

trial_handle <- function(trial) {
  structure(list(logdir = trial$logdir, name = trial$name, id = trial$id), class = "tfevents_trial")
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
  if (!is.null(trial$code)) {
    trial$journal <- start_journal(trial$logdir, trial$start, trial$code)
  }
}

# The handler of every condition that the trial's code lets out.
note_condition <- function(trial, condition) {
  note_output(trial$journal, condition)
  if (inherits(condition, c("error", "interrupt"))) {
    if (!identical(condition, trial$cause) && !is_typing_error(trial)) {
      trial$cause <- condition
      trial$calls <- if (!is.null(trial$journal)) traceback_within(trial$frame)
    }
  } else if (!inherits(condition, "rlang_error")) { # an error's echo, for the top level to print
    # A handler can leave by return() too, as those of rlang::try_fetch() do.
    frames <- sys.frames()[signalling_frames(trial$frame)]
    on_jump_through(frames, function() list2env(list(cause = condition, calls = NULL), trial))
  }
}

# Does nothing the second time. The trials that began within it end first.
finish_trial <- function(trial, is_cut_short = FALSE) {
  if (length(trial$undo) == 0 || trial$process != Sys.getpid()) {
    return()
  }
  cause <- trial$interrupt %||% trial$cause
  for (inner in rev(the$trials[-seq_len(trial$depth)])) finish_trial(inner)
  for (undo in trial$undo) undo()
  stop_journal(trial$journal, if (!is.null(cause)) trial$calls)
  trial$undo <- trial$frame <- trial$journal <- NULL
  finish <- function(status) {
    if (!is.null(trial$vacated)) {
      move_events(trial$vacated, trial$logdir)
      remove_if_empty(trial$vacated)
    }
    write_end(trial$logdir, status, cause)
  }
  if (!is_cut_short && is.null(cause)) {
    return(finish("success"))
  }
  # The code's own error matters more than one in recording it.
  tryCatch(finish("failure"), tfevents_error = function(error) {
    warn_tfevents("trial", "Can't record that the trial failed.", conditionMessage(error))
  })
}

write_end <- function(path, status, cause = NULL) {
  # Only the disk knows: a copy of the handle may have been ended in another process.
  is_open <- !isFALSE(latest_start(path)$is_open)
  write_record(path, if (is_open) session_end_summaries(status, cause))
}

write_record <- function(path, summaries) {
  before <- .Call(ffi_count_writes)
  if (!is.null(summaries)) write_values(path, summaries, step = 0)
  the$record_writes <- the$record_writes + .Call(ffi_count_writes) - before
  # Whoever runs the trial may be another process, and TensorBoard follows one file of a run.
  close_logdir(path)
}

# How often this process has logged anything but the start or the end of a trial.
count_logging <- function() .Call(ffi_count_writes) - the$record_writes

# Trials with no end in sight ----------------------------------------------------------------------

# local_trial() does not enclose its code, so it must learn in other ways how that ends.

# `frame` is the global environment for the top level.
follow_frame <- function(trial, frame) {
  list2env(list(frame = frame, is_local = TRUE), trial)
  note_prompt(trial)
  handler <- function(condition) note_condition(trial, condition)
  output <- trial$journal$output
  if (is.null(chunk_within(frame))) {
    trial$undo <- c(handle_in(frame, handler), trial$undo)
    recording(trial$sweep, divert_output_of(output, frame))
  } else {
    trial$undo <- c(follow_chunks(frame, output, handler), trial$undo)
  }
  if (!identical(frame, globalenv())) {
    # A function that is left by a jump has no value. But local() never tells of one.
    is_function <- !is.primitive(do.call(sys.function, list(), envir = frame))
    at_exit_of(frame, function() {
      leave_frame(trial, if (is_function) identical(returnValue(trial), trial) else NA)
    })
  }
  trial$undo <- c(mask_base(list(q = quit_for_scripts, quit = quit_for_scripts)), trial$undo)
  reg.finalizer(trial, leave_session, onexit = TRUE)
  if (!"tfevents_trials" %in% getTaskCallbackNames()) {
    addTaskCallback(after_command, name = "tfevents_trials")
  }
  unloading <- packageEvent("tfevents", "onUnload")
  setHook(unloading, unique(c(getHook(unloading), before_unloading)), "replace")
}

# `is_jump` is NA if that is not known.
leave_frame <- function(trial, is_jump) {
  # With no stack left, R runs no calling handler.
  overflow <- grep("stack (usage|overflow)|too deeply", unseen_error(trial), value = TRUE)
  trial$cause <- if (!isFALSE(is_jump)) trial$cause %||% as_cause(latest(overflow))
  finish_trial(trial, isTRUE(is_jump))
}

# R is ending: at the end of its input, by quit(), or because a script has failed.
leave_session <- function(trial) {
  if (length(trial$undo) > 0) {
    message <- if (isTRUE(the$exit_status != 0)) {
      sprintf("R quit with status %s.", the$exit_status)
    } else if (is.null(the$exit_status) && !is_interactive()) {
      unseen_error(trial)
    }
    trial$cause <- trial$cause %||% as_cause(message)
    finish_trial(trial)
  }
}

# What scripts find as quit() while a trial runs. R tells no hook the status that it quits with.
quit_for_scripts <- function(save = "default", status = 0, ...) {
  the$exit_status <- status
  on.exit(the$exit_status <- NULL) # if the user cancels
  quit(save, status, ...)
}

before_unloading <- function(...) finish_local_trials(function(trial) TRUE)

# R calls this after each top-level command that succeeds, for as long as it returns TRUE.
after_command <- function(...) {
  finish_local_trials(is_abandoned)
  for (trial in Filter(function(trial) identical(trial$frame, globalenv()), the$trials)) {
    if (!is_interactive() || count_logging() > trial$logging) {
      trial$cause <- NULL
    }
    note_prompt(trial)
    recording(trial$sweep, renew_output())
  }
  length(the$trials) > 0
}

note_prompt <- function(trial) {
  trial$logging <- count_logging()
  trial$old_error <- geterrmessage()
}

# The message of any error since the last top-level command, or NULL.
unseen_error <- function(trial) {
  if (!identical(geterrmessage(), trial$old_error)) sub("^Error ?: ", "", trimws(geterrmessage()))
}

# At the console, an error in a command that has logged nothing is not the training's.
is_typing_error <- function(trial) {
  is_typed <- is_interactive() && identical(trial$frame, globalenv())
  if (is_typed) {
    on.exit(note_prompt(trial))
  }
  is_typed && count_logging() == trial$logging
}

# Its function has gone, after an on.exit() without `add = TRUE` took the place of ours.
is_abandoned <- function(trial) !identical(trial$frame, globalenv()) && !is_running(trial$frame)

finish_local_trials <- function(is_over) {
  for (trial in rev(the$trials)) {
    if (trial$is_local && is_over(trial)) finish_trial(trial)
  }
}

# Fits within a trial ------------------------------------------------------------------------------

# Fails the trial that is running, if any, however its code goes on.
interrupt_trial <- function(trial = the$trial) {
  if (!is.null(trial)) {
    trial$interrupt <- rlang::cnd("interrupt")
  }
}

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
  move_events(trial$logdir, directory)
  state <- logdir_state(directory)
  state$step <- logdir_state(trial$logdir)$step
  trial$journal <- move_journal(trial$journal, directory)
  trial$vacated <- trial$logdir
  trial$logdir <- directory
}

# Names and session info ---------------------------------------------------------------------------

# Such as "lr=0.01,optimizer=adam": short, and a legal name on every system.
trial_name <- function(hparams, logdir, width = 80) {
  values <- vapply(hparams, brief_hparam, "")
  parts <- gsub("[^A-Za-z0-9=.+_-]+", "_", paste(names(hparams), values, sep = "="), perl = TRUE)
  # TensorBoard's Python loader hides a directory with "tfevents" in its name.
  name <- gsub("^[.]+|[.,]+$", "", gsub("tfevents", "tf-events", paste(parts, collapse = ",")))
  # Windows takes these for devices, whatever follows the dot.
  name <- sub("^((?i)con|prn|aux|nul|com[0-9]|lpt[0-9])[.]", "\\1_", name, perl = TRUE)
  if (nchar(name) > width || (any(vapply(hparams, is.character, TRUE)) && has_twin(logdir, name))) {
    whole <- paste(names(hparams), vapply(hparams, hparam_as_text, ""), collapse = "\n")
    hash <- substr(rlang::hash(charToRaw(whole)), 1, 8)
    name <- paste0(substr(name, 1, width - nchar(hash) - 1), "_", hash)
  }
  if (nzchar(name)) name else "trial"
}

# Whether a name there differs from this one only in case, which Windows and macOS ignore.
has_twin <- function(logdir, name) {
  others <- list.files(logdir)
  others <- others[nchar(others, "bytes") == nchar(name) & others != name & validUTF8(others)]
  lower_ascii(name) %in% lower_ascii(others)
}

# What is needed to run a trial again, as a text summary.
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
