#' Log a whole training history
#'
#' Writes a table of results at once, such as xgboost's `evaluation_log` or what your own loop
#' collected. Each numeric column becomes a tag, and each row a step. An `NA` cell is no point, so
#' columns can have different rhythms; `NaN` is a point. Other columns are skipped, with a message.
#'
#' Rows are written in the order of their steps, because a step that goes back is a restart to
#' TensorBoard. All get the current time.
#'
#' A long table, as [read_scalars()] gives, has a row for each point instead. Its numeric columns
#' are just the step, `value` and perhaps `wall_time`, and it has a `tag` and perhaps a `run`. Its
#' runs, times and restarts are written as they are.
#'
#' A model's metrics get the runs, tags and steps that its callback would have given them: see
#' [luz_callback_tensorboard()] and [xgb_callback_tensorboard()].
#'
#' @param data A data frame, a matrix with column names, the result of `luz::lr_finder()`, a model
#'   fitted by luz, xgboost or LightGBM, or a cross-validation by one of the last two.
#' @param step The name of the column that holds the steps, which must be whole numbers. With no
#'   column `step`, a matrix and the result of `lr_finder()` count their rows from 1. Not used for a
#'   model.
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
  if (is.data.frame(data) && is_long_table(data, as_string(step))) {
    write_values(get_default_logdir(), list(long_table_events(data, step, run)), step = 0)
    inform_skipped(setdiff(names(data), c(scalar_columns, step)))
    return(invisible(data))
  }
  if (is.data.frame(data) || is.matrix(data)) {
    histories <- list(table_history(data, as_string(step)))
    runs <- run
  } else {
    histories <- model_histories(data)
    runs <- paste0(run, if (nzchar(run)) "/", names(histories))
  }

  for (i in seq_along(histories)) {
    write_history(get_default_logdir(), runs[[i]], histories[[i]])
  }
  inform_skipped(unique(gather(histories, "skipped")))
  invisible(data)
}

inform_skipped <- function(skipped) {
  if (length(skipped) > 0) {
    inform_tfevents(
      "skipped", sprintf("Skipped what is not numeric: %s.", enumerate(quoted(skipped)))
    )
  }
}

table_history <- function(data, step) {
  columns <- if (is.matrix(data)) matrix_columns(data) else as.list(data)
  counts_rows <- is.matrix(data) || inherits(data, "lr_records")
  if (counts_rows && step == "step" && !step %in% names(columns)) {
    columns$step <- seq_len(nrow(data))
  }
  frame_history(columns, step)
}

# One for each set of data, named by it.
model_histories <- function(data) {
  if (inherits(data, "luz_module_fitted")) {
    lapply(data$records$metrics, luz_history)
  } else if (inherits(data, c("xgb.Booster", "xgb.cv.synchronous"))) {
    xgboost_histories(data)
  } else if (inherits(data, c("lgb.Booster", "lgb.CVBooster"))) {
    lightgbm_histories(data)
  } else {
    stop_argument("data", "a data frame, a matrix or a model of luz, xgboost or LightGBM", data)
  }
}

matrix_columns <- function(x) {
  if (!is.numeric(x) || is.null(colnames(x))) {
    stop_argument("data", "a numeric matrix with column names", x, "The names become tags.")
  }
  columns <- lapply(seq_len(ncol(x)), function(i) unname(unclass(x)[, i]))
  names(columns) <- colnames(x)
  columns
}

# A history has `steps`, a double in each of its `columns` for each, and the names it `skipped`.

frame_history <- function(columns, step) {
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
