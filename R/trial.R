#' Run a tuning trial
#'
#' A trial is a directory with hyperparameters and a status: one row in TensorBoard's HParams tab
#' and in [read_trials()]. `with_trial()` runs code as one, with the trial as the default logdir.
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
#' Use `start_trial()` and `end_trial()` where a trial starts and ends in different places.
#' Any number of processes can start trials in one `logdir` at once.
#'
#' Each trial also logs the text `session_info`: the versions of R and of the attached packages, and
#' the commit of the Git repository around the working directory, if there is one.
#'
#' @param logdir The directory that holds all the trials.
#' @param hparams A named list or a one-row data frame, as for [log_hparams()].
#' @param code The code of the trial.
#' @param name The name of the trial's directory. By default it spells out the hyperparameters, as
#'   in `lr=0.1,depth=3`; beyond 80 characters it is cut, and ends in a hash of them all. A name
#'   that is taken gets `-2`, `-3` and so on.
#' @return `with_trial()` returns the value of `code`. `start_trial()` returns a trial, which is a
#'   plain list that can be sent to a worker: the trial's own directory, `logdir`, and its `name`.
#'   `end_trial()` returns the trial, invisibly.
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
with_trial <- function(logdir, hparams, code, name = NULL) {
  if (is.call(substitute(code)) && identical(substitute(code)[[1]], quote(`function`))) {
    warn_tfevents("trial", "`code` defines a function, which is not run.", "Pass its body instead.")
  }
  trial <- list2env(parent = emptyenv(), list(
    logdir = start_trial(logdir, hparams, name)$logdir,
    vacated = NULL, # see move_trial()
    has_returned = FALSE, # at its end, or by return(), break or next
    cause = NULL, # the condition that cut it short
    interrupt = NULL # see interrupt_trial()
  ))
  outer <- list(trial = the$trial, fit = the$fit)
  list2env(list(trial = trial, fit = NULL), the)
  on.exit({
    list2env(outer, the)
    finish_trial(trial)
  })
  depth <- sys.nframe()
  # A handler can leave by return() too, as those of rlang::try_fetch() do.
  note_cause <- function(condition) {
    if (inherits(condition, c("error", "interrupt"))) {
      trial$cause <- condition
    } else {
      frames <- utils::head(sys.frames()[-seq_len(depth)], -1)
      on_jump_through(frames, function() trial$cause <- condition)
    }
  }
  run <- function() withVisible(with_logdir(trial$logdir, code))
  result <- tryCatch(
    withCallingHandlers(.Call(ffi_note_return, run, trial), condition = note_cause),
    # With no stack left, R runs no calling handler.
    stackOverflowError = function(error) {
      trial$cause <- error
      stop(error)
    }
  )
  trial$cause <- NULL
  if (result$visible) result$value else invisible(result$value)
}

finish_trial <- function(trial) {
  finish <- function(status, cause = NULL) {
    if (!is.null(trial$vacated)) {
      move_events(trial$vacated, trial$logdir)
      remove_if_empty(trial$vacated)
    }
    write_end(trial$logdir, status, cause)
  }
  cause <- trial$interrupt %||% trial$cause
  if (trial$has_returned && is.null(cause)) {
    return(finish("success"))
  }
  # The code's own error matters more than one in recording it.
  tryCatch(finish("failure", cause), tfevents_error = function(error) {
    warn_tfevents("trial", "Can't record that the trial failed.", conditionMessage(error))
  })
}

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
  trial$vacated <- trial$logdir
  trial$logdir <- directory
}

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
  write_end(trial_path(trial), as_choice(status, c("success", "failure")))
  invisible(trial)
}

write_end <- function(path, status, cause = NULL) {
  summaries <- session_end_summaries(status, cause)
  # Only the disk knows: a copy of the handle may have been ended in another process.
  if (!isFALSE(latest_start(path)$is_open)) {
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

# Session info -------------------------------------------------------------------------------------

# What is needed to run a trial again, as a text summary.
session_summary <- function() {
  attached <- sort(.packages(), method = "radix")
  versions <- vapply(attached, function(package) {
    if (isNamespaceLoaded(package)) getNamespaceVersion(package)[[1]] else "?"
  }, "")
  commit <- git_commit()
  lines <- c(
    R.version.string,
    paste("Packages:", paste(attached, versions, collapse = ", ")),
    if (!is.null(commit)) paste("Git commit:", commit)
  )
  text_summary(paste(lines, collapse = "  \n"), NULL, session_info_tag)
}

# Reads the repository's files: starting git for each trial would cost more than the rest of it,
# and git need not be installed where workers run.
git_commit <- function(directory = getwd()) {
  git <- find_git_directory(directory)
  head <- if (!is.null(git)) read_lines(file.path(git, "HEAD"))[1]
  if (isTRUE(startsWith(as.character(head), "ref: "))) {
    ref <- substring(head, 6)
    # A worktree shares its references with the main repository.
    shared <- relative_to(git, c(read_lines(file.path(git, "commondir")), ".")[[1]])
    packed <- read_lines(file.path(shared, "packed-refs"))
    packed <- packed[endsWith(packed, paste0(" ", ref))]
    head <- c(read_lines(file.path(shared, ref)), sub(" .*", "", packed))[1]
  }
  if (isTRUE(grepl("^[0-9a-f]{40,64}$", head))) head
}

find_git_directory <- function(directory) {
  while (!is.null(directory)) {
    git <- file.path(directory, ".git")
    if (dir.exists(git)) {
      return(git)
    }
    if (file.exists(git)) {
      return(relative_to(directory, sub("^gitdir: ", "", read_lines(git)[1])))
    }
    directory <- if (dirname(directory) != directory) dirname(directory)
  }
}

relative_to <- function(directory, path) if (is_absolute(path)) path else file.path(directory, path)

read_lines <- function(path) {
  if (file.access(path, 4) == 0 && !dir.exists(path)) readLines(path, warn = FALSE) else character()
}
