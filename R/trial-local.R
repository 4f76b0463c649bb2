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
#' sourced or knitted. At any other top level, it lasts until R ends. A further `local_trial()` in
#' the same place ends it too, and starts another beside it. So does [end_trial()], which starts no
#' other. In a function, give any later [on.exit()] `add = TRUE`, or the trial misses its end.
#'
#' It is a success if its code is seen to reach its end. It is a failure after an error, Ctrl-C, or
#' `quit()` with a status other than 0. At the console, only the last command that logged anything
#' counts, so a typing error is no failure. A trial whose process is killed stays unfinished.
#'
#' # In each front end
#'
#' | Where the line is | Script | Printed output | Messages, traceback | Status |
#' |---|---|---|---|---|
#' | A file under `Rscript` | Yes | Yes | Yes | Yes |
#' | A file under `source()`, also in Positron | Yes | Yes | Yes | Yes |
#' | The console | No | Yes | Yes | Yes |
#' | A background job | No | No | Yes | Yes |
#' | A file or function within `try()` | The file | Yes | No | Yes |
#' | A function on a worker, or under targets | No | Yes | No | Yes |
#' | A knitted document | Yes | Of later chunks | Of later chunks | Unless it shows an error |
#' | A cell in Jupyter | No | No | No | With `end_trial()` |
#'
#' Where R cannot tell how the code ended, the status is `"unknown"`. [describe_trial()] says what a
#' trial lacks. To record it all, enclose the code: `with_trial(..., source("train.R"))`.
#'
#' @section Going on in a trial:
#' With `resume = TRUE`, a script that was killed or that failed goes on in its earlier trial, and a
#' message says so. A trial that is archived, or that is running on this machine, is never chosen.
#' The [automatic step][get_global_step] counts on. Points that you log again take the place of the
#' earlier ones, which stay as a run such as `train (before resume)`. To drop those, call
#' [resume_logdir()] with the first step that you will repeat. Loading the model is up to you.
#'
#' With `resume = "name"`, you can add to any trial that has ended, as for a test score. It keeps
#' its code and its status. Only if it had not succeeded, and you add to its curves, does its status
#' become that of your code.
#'
#' @section What is recorded:
#' With `record = TRUE`, a trial keeps:
#'
#' * **Code:** the script and its arguments, the Git commit, the uncommitted changes to tracked text
#'   files, and the R files that Git does not ignore, tracked or not. With no repository, the R
#'   files are those in `R/`, and those whose path or directory stands in quotes in the code. A
#'   change to any of them makes another version of the code. All this is read once for each run of
#'   a script, and otherwise for each trial. Environment variables, and changes to `.Renviron` and
#'   `.env` files, are never recorded.
#' * **Random state:** that of R's generator and of torch's for the CPU, for [restore_trial()]. If R
#'   has no seed yet, it takes one now, as it would at the first draw.
#' * **Packages:** the versions of R and of every namespace that was loaded by the end.
#' * **Output:** what `print()` and `cat()` put on the console, with messages, warnings and errors,
#'   in order. A progress bar keeps only its last state. Beyond 1 MB, the start and the end are
#'   kept. The same limit holds for the script, for each R file and for the changes, of which
#'   those to code come first. [describe_trial()] names the files that were left out.
#' * **Cost:** CPU time and peak memory. A trial that logs for more than 10 seconds also gets the
#'   run `system`, with a point at most every 10 seconds. Its step is in seconds, and its tags are
#'   `cpu_percent`, `memory_gb` and `free_disk_gb`. If luz fits or [watch_model()] watches a model
#'   on CUDA, it also has `gpu_memory_gb` and `gpu_reserved_gb` of that device. These curves rank no
#'   trial. To plot them, select them, as in `plot(read_scalars(logdir, runs = "system"))`.
#'
#' Code and output can hold secrets. They are kept beside the event files, in files that only you
#' can read and that Git ignores. [html_report()] and [copy_logdir()] include them only with
#' `details = TRUE`. So it is with a text hyperparameter that is named like a password, a secret or
#' an API key. If something cannot be written, you get one warning, and the training goes on.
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
                        .env = parent.frame(), resume = FALSE) {
  check_dots_empty(...)
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  frame <- exit_frame(.env)
  callers <- setdiff(frames_within(frame), sys.nframe())
  logdir <- logdir %||% logdir_to_read()
  if (!isFALSE(resume)) {
    finish_local_trials(frame) # At the console, the one to go on in may be the last.
  }
  trial <- new_trial(logdir, hparams, name, record, resume = resume)
  finish_local_trials(frame)
  suspendInterrupts({
    enter_trial(trial)
    follow_code(trial, frame, callers)
  })
  invisible(trial_handle(trial))
}

# Those of this frame, and those whose function has gone.
finish_local_trials <- function(frame = NULL) {
  for (trial in Filter(function(trial) trial$is_local, rev(the$trials))) {
    if (is_abandoned(trial) || identical(trial$frame, frame)) {
      trial$is_in_doubt <- trial$is_in_doubt || is_abandoned(trial)
      finish_trial(trial, status_so_far(trial))
    }
  }
}

# local_trial() does not enclose its code, so it must learn in other ways what that prints and how
# it ends. `frame` is from exit_frame(), and `callers` numbers the frames from there to the call.
follow_code <- function(trial, frame, callers) {
  trial$frame <- frame
  trial$is_local <- TRUE
  follow_conditions(trial)
  if (!is_top_level(frame)) {
    follow_frame(trial)
  }
  if (is_interactive()) {
    follow_prompt(trial)
  }
  if (!is_top_level(frame) && is_knit(sys.function(max(frame_numbers(frame))))) {
    follow_chunks(trial)
  } else {
    trial$is_in_doubt <- may_catch_errors(frame, callers)
    follow_output(trial, callers)
  }
  trial$old_error <- geterrmessage()
}

# Whether the trial's own code runs within a tryCatch(), after which the script goes on as if all
# were well. So it is in a notebook, and in `for (...) try({ local_trial(); train() })`.
may_catch_errors <- function(frame, callers) {
  is_users <- function(i) i == 0 || is_evaluation(i) || !is_base_frame(i)
  is_in_block <- any(vapply(sys.parents()[frames_that_say("{", callers)], is_users, TRUE))
  is_handed_over <- is_top_level(frame) && is_running(frame)
  has_handlers(callers, list(tryCatch)) && (is_in_block || is_handed_over)
}

# Sinks outlast the line that sets them, so they are set only where no other code will remove them.
follow_output <- function(trial, callers) {
  is_unread <- is_top_level(trial$frame) && is.null(trial$code$script) && !is_interactive()
  if (is_unread || has_passing_sink(callers)) {
    note_gap(trial$journal, "output")
  } else {
    copy_output(trial$journal, code_of_frame(trial$frame))
  }
}

# A listener hears only the conditions that other handlers let pass.
follow_conditions <- function(trial) {
  when_left(trial, listen(function(condition) note_condition(trial, condition)))
  if (has_handlers() || !is_listening()) {
    note_gap(trial$journal, "conditions")
  }
  when_left(trial, function() if (!is_listening()) note_gap(trial$journal, "conditions"))
}

# In a function or a file --------------------------------------------------------------------------

follow_frame <- function(trial) {
  number <- max(frame_numbers(trial$frame))
  is_block <- is_evaluation(number)
  at_exit_of(trial$frame, function() {
    if (!is_block) {
      return(finish_with_frame(trial, has_returned = !is_left_by_jump()))
    }
    # The block of local() never has a value, but the eval() around it does.
    leave_trial(trial)
    follow_jump(number - 1, function(number) finish_with_frame(trial, !is.null(number)))
  })
}

finish_with_frame <- function(trial, has_returned) {
  if (has_returned) {
    return(finish_trial(trial, if (trial$is_in_doubt) "unknown" else "success"))
  }
  trial$cause <- trial$cause %||% last_error_since(trial$old_error)
  finish_trial(trial, "failure")
}

# knitr keeps each chunk's output and conditions to itself, but its hook `evaluate` is given them
# when the chunk has run. The chunk that is running has passed that hook.
follow_chunks <- function(trial) {
  note_gap(trial$journal, "output")
  hooks <- knitr::knit_hooks$get(c("evaluate", "error"))
  when_left(trial, function() knitr::knit_hooks$set(hooks))
  knitr::knit_hooks$set(
    evaluate = function(...) {
      note_error <- function(error) note_condition(trial, error)
      results <- withCallingHandlers(hooks$evaluate(...), error = note_error)
      note_chunk(trial$journal, results)
      results
    },
    # An error that the document shows may be meant, or may have ended the training.
    error = function(...) {
      trial$is_in_doubt <- TRUE
      hooks$error(...)
    }
  )
}

# At the console -----------------------------------------------------------------------------------

# Only for the console: R drops an interrupt that is raised in a task callback, which would let a
# script run on.
follow_prompt <- function(trial) {
  trial$logging_at_prompt <- if (is_top_level(trial$frame)) count_logging()
  if (!"tfevents" %in% getTaskCallbackNames()) {
    addTaskCallback(function(...) suspendInterrupts(after_command()), name = "tfevents")
  }
}

# R calls this after each command that succeeds, for as long as it returns TRUE.
after_command <- function() {
  finish_local_trials()
  for (trial in Filter(is_at_console, the$trials)) {
    if (count_logging() > trial$logging_at_prompt) {
      trial$cause <- stack_overflow_since(trial$old_error)
    }
    trial$logging_at_prompt <- count_logging()
    trial$old_error <- geterrmessage()
    check_sinks(trial$journal)
  }
  length(the$trials) > 0
}
