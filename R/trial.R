#' Run a tuning trial
#'
#' A trial is a directory with hyperparameters and a status: one row in TensorBoard's HParams tab
#' and in [read_trials()]. `with_trial()` runs code as one, with the trial as the default logdir. An
#' error, an interrupt or another jump out of the code records failure, with its message for
#' [list_runs()], then goes on its way. A trial whose process is killed stays unfinished.
#'
#' `start_trial()` and `end_trial()` are its two halves, for when they happen in different places.
#' Any number of processes can start trials in one `logdir` at once.
#'
#' Each trial also logs the text `session_info`: the versions of R and of the attached packages, and
#' the commit of the Git repository around the working directory, if there is one.
#'
#' @param logdir The directory that holds all the trials.
#' @param hparams A named list or a one-row data frame, as for [log_hparams()].
#' @param code The code of the trial.
#' @param name The name of its directory. By default it spells out the hyperparameters, and if that
#'   takes over 80 characters, is cut and ends in a hash of them all. A name that is
#'   taken gets `-2`, `-3` and so on.
#' @return `with_trial()` returns the value of `code`. `start_trial()` returns a trial: a plain
#'   list, which can be sent to a worker, of the `logdir` that is its own and its `name`.
#'   `end_trial()` returns the trial, invisibly.
#' @family hyperparameters
#' @section TensorBoard on Windows:
#' Its HParams table finds a metric only in a run below the trial, such as `train` in the example.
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
with_trial <- function(logdir, hparams, code, name = NULL) {
  if (is.call(substitute(code)) && identical(substitute(code)[[1]], quote(`function`))) {
    warn_tfevents("trial", "`code` defines a function, which is not run.", "Pass its body instead.")
  }
  trial <- start_trial(logdir, hparams, name)
  outer <- the$trial
  the$trial <- trial
  # Whatever cuts the code short is a failure, but for its own return(). R does not say which jump
  # was taken, so for code that may have one, it takes a condition to fail.
  failed <- !may_leave(substitute(code))
  cause <- NULL
  fail <- function(condition) {
    failed <<- TRUE
    cause <<- condition
  }
  fail_if_caught <- function(condition) when_caught(function() fail(condition))
  on.exit({
    the$trial <- outer
    if (failed) record_failure(trial, cause) else end_trial(trial, "success")
  })
  result <- tryCatch(
    withCallingHandlers(
      withVisible(with_logdir(trial$logdir, code)),
      error = fail, interrupt = fail, warning = fail_if_caught, message = fail_if_caught
    ),
    # With no stack left, R runs no calling handler.
    stackOverflowError = function(error) {
      fail(error)
      stop(error)
    }
  )
  failed <- FALSE
  if (result$visible) result$value else invisible(result$value)
}

# Whether the code has a return(), break or next that would take it out of the trial. A bare name
# may stand for any code that a wrapper passes on.
may_leave <- function(code) is.symbol(code) || has_exit(code, c("return", "break", "next"))

has_exit <- function(code, exits) {
  if (!is.call(code)) {
    return(FALSE)
  }
  called <- if (is.symbol(code[[1]])) as.character(code[[1]]) else ""
  parts <- as.list(code)
  if (called %in% c("function", "quote", "~")) {
    return(FALSE)
  }
  if (called %in% c("for", "while", "repeat")) {
    body <- length(parts)
    return(has_exit(parts[[body]], intersect(exits, "return")) || has_any_exit(parts[-body], exits))
  }
  called %in% exits || has_any_exit(parts, exits)
}

has_any_exit <- function(parts, exits) any(vapply(Filter(is.call, parts), has_exit, TRUE, exits))

# For a calling handler: has `action()` called if the warning or message in hand ends in a jump out
# of the function that gave it, as when tryCatch() takes it.
when_caught <- function(action) {
  frame <- last_frame_of(list(warning, .signalSimpleWarning, message))
  if (!is.null(frame)) {
    at_exit_of(frame, function() if (identical(returnValue(frame), frame)) action())
  }
}

# The code's own error matters more than one in recording it.
record_failure <- function(trial, cause) {
  tryCatch(record_end(trial$logdir, "failure", cause), tfevents_error = function(error) {
    warn_tfevents("trial", "Can't record that the trial failed.", conditionMessage(error))
  })
}

# The trial whose with_trial() is running, or NULL.
current_trial <- function() the$trial

#' @rdname with_trial
#' @export
start_trial <- function(logdir, hparams, name = NULL) {
  if (!is_named_list(hparams %||% list()) || (is.data.frame(hparams) && nrow(hparams) != 1)) {
    cure <- if (is.data.frame(hparams)) {
      sprintf("It has %s. Pass one, as in `grid[i, ]`.", count_of(nrow(hparams), "row"))
    } else if (is.atomic(hparams)) {
      "Use `list()` in place of `c()`."
    }
    stop_argument("hparams", "a named list or a data frame of one row", hparams, cure)
  }
  hparams <- flatten_hparams(unclass(hparams))
  name <- name %||% trial_name(hparams, as_path(logdir))
  summaries <- list(session_start_summary(hparams), session_summary())
  path <- new_logdir(as_path(logdir), name)
  withCallingHandlers(
    write_values(path, summaries, step = 0),
    error = function(error) if (!is_off(path)) remove_path(path) # or a retry would be named `-2`
  )
  # Whoever runs the trial may be another process, and TensorBoard follows one file of a run.
  close_logdir(path)
  name <- basename(if (is_off(path)) name else path)
  structure(list(logdir = path, name = name), class = "tfevents_trial")
}

#' @param trial A trial from `start_trial()`.
#' @param status How it ended. Only a trial's first end is recorded.
#' @rdname with_trial
#' @export
end_trial <- function(trial, status = c("success", "failure")) {
  record_end(trial_path(trial), as_choice(status, c("success", "failure")))
  invisible(trial)
}

record_end <- function(path, status, cause = NULL) {
  summaries <- session_end_summaries(status, cause)
  # Only the disk knows: a copy of the handle may have been ended in another process.
  if (!holds_tag(path, reserved_tags[["end"]])) {
    write_values(path, summaries, step = 0)
  }
  close_logdir(path)
}

#' @export
print.tfevents_trial <- function(x, ...) {
  cat(sprintf("<trial in %s>\n", x$logdir))
  invisible(x)
}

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
