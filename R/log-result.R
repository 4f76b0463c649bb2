#' Log one iteration's results
#'
#' Logs a nested list, such as a worker returns, into one run. It differs from [log_event()] in two
#' ways. Nested lists make tags and not runs, so `list(a = list(b = 1))` is logged as the tag `a/b`.
#' And the shape of a value decides how it is logged:
#'
#' | Value | Logged as |
#' |---|---|
#' | One number | A scalar |
#' | A vector or a matrix | A histogram |
#' | An array of 3 dimensions | An image, as for [summary_image()] |
#' | An array of 4 dimensions | A batch of images |
#' | An array of 5 dimensions | A batch of videos, as for [summary_video()] |
#' | A summary, or anything else that [log_event()] takes | As by [log_event()] |
#'
#' If a summary has its own `tag`, that is added after the names of the lists around it. A value
#' that cannot be logged gives one warning for its tag, and the other values are logged. The
#' top-level entries `config`, `pid`, `timestamp`, `time_total_s` and `training_iteration` are not
#' logged.
#'
#' @param result A named list, or a data frame of one row. For more rows, use [log_history()].
#' @param step A whole number. By default it is the entry `timesteps_total` of `result`, or else
#'   `training_iteration`, or else `step`. If there is none of these, it is the next
#'   [automatic step][get_global_step].
#' @param prefix Text to put before every tag, with a `/`.
#' @param trial A trial from [start_trial()] to log to, or `NULL` for the default logdir.
#' @return `result`, invisibly.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_result(list(
#'   training_iteration = 1,
#'   reward = list(mean = 0.7, all = c(0.2, 0.9, 1))
#' )))
#' collect_events(logdir, type = "summary")[c("step", "tag", "plugin")]
#' @export
log_result <- function(result, step = NULL, prefix = NULL, trial = NULL) {
  if (!is_named_list(result) || inherits(result, "tfevents_record")) {
    stop_argument("result", "a named list", result)
  }
  if (is.data.frame(result) && nrow(result) != 1) {
    stop_tfevents(
      "argument", sprintf("`result` must be one row, not %s.", format_count(nrow(result))),
      "To log a table with a row for each step, use `log_history()`."
    )
  }
  prefix <- if (!is.null(prefix)) sub("/$", "", as_string(prefix))
  logdir <- if (is.null(trial)) logdir_to_write() else as_logdir(trial_path(trial))
  values <- unclass(result)
  if (is.null(step)) {
    step <- unless_na(values[["timesteps_total"]]) %||% unless_na(values[["training_iteration"]])
  }
  if (is.null(step)) {
    # Any other number may be the size of a step, and is a value.
    at <- match(c("step", "Step", "STEP"), names(values), nomatch = 0L)
    at <- at[at > 0][1]
    given <- if (!is.na(at)) values[[at]]
    if (is.numeric(given) && length(given) == 1 && !is.na(.Call(ffi_as_steps, given))) {
      step <- given
      values <- values[-at]
    }
  }
  unlogged <- c("config", "pid", "timestamp", "time_total_s", "training_iteration")
  values <- values[match(names(values), unlogged, nomatch = 0L) == 0L]

  errors <- list()
  tagged <- .Call(ffi_plain_numbers, values, prefix)
  if (is.null(tagged)) {
    note <- function(error, tag) errors[[tag]] <<- error
    tagged <- tagged_values(values, "shape", prefix, on_error = note)
  }
  write_values(logdir$path, list(tagged), step, state = logdir$state)
  if (length(errors) > 0) {
    warn_unloggable(errors, logdir$state)
  }
  invisible(result)
}

warn_unloggable <- function(errors, state) {
  for (tag in setdiff(names(errors), state$unloggable)) {
    state$unloggable <- c(state$unloggable, tag)
    warn_tfevents(
      "unloggable", sprintf("Left %s out of the result.", quoted(tag)),
      conditionMessage(errors[[tag]])
    )
  }
}

# Its directory. A process that has only the handle joins the training.
trial_path <- function(trial) {
  if (!is.list(trial) || !inherits(trial, "tfevents_trial")) {
    stop_argument("trial", "the result of `start_trial()`", trial)
  }
  path <- as_path(trial$logdir, "trial")
  path <- Find(function(moved) identical(moved$vacated, path), the$trials)$logdir %||% path
  if (is.null(logdir_state(path)$training)) {
    join_training(path, if (is_string(trial$id)) trial$id)
  }
  path
}
