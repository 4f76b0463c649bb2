#' Log a whole training history
#'
#' Writes a table of results at once, such as xgboost's `evaluation_log` or what your own loop
#' collected. Each numeric column becomes a tag, and each row a step. An `NA` cell is no point, so
#' columns can have different rhythms; `NaN` is a point. Other columns are skipped, with a message.
#'
#' Rows are written in the order of their steps, because a step that goes back is a restart to
#' TensorBoard. All get the current time.
#'
#' @param data A data frame, or a model fitted by luz. A model's metrics go to the runs `train` and
#'   `valid`, with the epoch as the step and the tags of [luz_callback_tensorboard()].
#' @param step The name of the column that holds the steps, which must be whole numbers. Not used
#'   for a luz model.
#' @param run The run to write to, or `NULL` for the default logdir itself.
#' @return `data`, invisibly.
#' @examples
#' history <- data.frame(iter = 1:4, loss = c(0.9, 0.5, 0.4, 0.35), auc = c(NA, 0.7, NA, 0.8))
#'
#' logdir <- tempfile()
#' with_logdir(logdir, log_history(history, step = "iter", run = "baseline"))
#' read_scalars(logdir)
#' @export
log_history <- function(data, step = "step", run = NULL) {
  run <- if (is.null(run)) "" else as_run_name(run)
  if (inherits(data, "luz_module_fitted")) {
    sets <- data$records$metrics
    histories <- lapply(sets, luz_history)
    runs <- paste0(run, if (nzchar(run)) "/", names(sets))
  } else if (is.data.frame(data)) {
    histories <- list(frame_history(data, as_string(step)))
    runs <- run
  } else {
    stop_argument("data", "a data frame or a fitted luz model", data)
  }

  for (i in seq_along(histories)) {
    write_history(get_default_logdir(), runs[[i]], histories[[i]])
  }
  skipped <- unique(unlist(lapply(histories, `[[`, "skipped")))
  if (length(skipped) > 0) {
    inform_tfevents(
      "skipped", sprintf("Skipped what is not numeric: %s.", enumerate(quoted(skipped)))
    )
  }
  invisible(data)
}

# A history has `steps`, a double in each of its `columns` for each, and the names it `skipped`.

frame_history <- function(data, step) {
  columns <- as.list(data)
  names(columns) <- as_utf8(names_or_blanks(columns), "names(data)")
  is_numeric <- vapply(columns, is_numeric_column, TRUE)
  check_column_names(names(columns)[is_numeric])
  at <- match(step, names(columns))
  if (is.na(at)) {
    stop_tfevents(
      "argument", sprintf("`data` has no column %s to take the steps from.", quoted(step)),
      if (any(is_numeric)) {
        sprintf("Set `step` to one of %s.", enumerate(quoted(names(columns)[is_numeric])))
      } else {
        "Add one."
      }
    )
  }
  list(
    steps = as_step_column(columns[[at]], sprintf("data$%s", step)),
    columns = lapply(columns[is_numeric & seq_along(columns) != at], as_doubles),
    skipped = names(columns)[!is_numeric]
  )
}

is_numeric_column <- function(x) is.atomic(x) && is.numeric(x) && length(x) == NROW(x)

check_column_names <- function(names) {
  unusable <- names[is.na(names) | !nzchar(names) | duplicated(names)]
  if (length(unusable) > 0) {
    stop_tfevents(
      "argument",
      sprintf("Each numeric column of `data` needs its own name, not %s.", quoted(unusable[[1]])),
      "Rename it: the names become tags."
    )
  }
}

as_step_column <- function(x, arg) {
  if (!is_numeric_column(x)) {
    stop_argument(arg, "whole numbers", x, "Set `step` to a column that counts, such as the epoch.")
  }
  is_exact <- inherits(x, "integer64")
  steps <- .Call(ffi_as_steps, if (is_exact) x else as_doubles(x))
  if (anyNA(steps)) {
    row <- which.max(is.na(steps))
    stop_bad_step(as_doubles(x[row]), sprintf("%s[%.0f]", arg, row))
  }
  if (is_exact) x else steps
}

luz_history <- function(epochs) {
  unloggable <- character()
  note <- function(error, tag) unloggable <<- c(unloggable, tag)
  values <- lapply(epochs, tagged_metrics, on_error = note)
  cells <- lapply(concatenate(values), tagged_number)
  epoch <- rep(seq_along(values), lengths(values))
  is_number <- lengths(cells) == 1
  tags <- names_or_blanks(cells)
  columns <- sapply(unique(tags[is_number]), simplify = FALSE, function(tag) {
    at <- is_number & tags == tag
    replace(rep(NA_real_, length(epochs)), epoch[at], unlist(cells[at]))
  })
  list(steps = seq_along(epochs), columns = columns, skipped = c(tags[!is_number], unloggable))
}

write_history <- function(logdir, run, history) {
  steps <- history$steps
  columns <- history$columns
  if (length(steps) == 0 || length(columns) == 0) {
    return()
  }
  rising <- !is.unsorted(as_doubles(steps), strictly = TRUE)
  if (!rising) {
    rows <- order(as_doubles(steps))
    steps <- steps[rows]
    columns <- take(columns, rows)
  }
  write_columns(logdir, run, columns, steps)
  if (!rising) {
    warn_repeated_steps(steps, columns)
  }
}

warn_repeated_steps <- function(steps, columns) {
  repeats <- vapply(columns, function(x) any(duplicated(steps[!is.na(x) | is.nan(x)])), TRUE)
  if (any(repeats)) {
    warn_tfevents(
      "repeated_step",
      sprintf("%s: some steps have several values.", enumerate(quoted(names(columns)[repeats]))),
      "TensorBoard's Rust loader shows only the last. Log each fold or model with its own `run`."
    )
  }
}
