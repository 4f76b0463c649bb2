#' Log a whole training history
#'
#' Writes a table of results at once, such as what your own loop collected, or a CSV file of Keras,
#' Lightning, Ultralytics, TensorBoard or [metric_logger()]. Read such a file with
#' `read.csv(file, check.names = FALSE)`, which keeps names like `train/loss` as they are.
#'
#' A model's metrics get the runs, tags and steps that its callback would have given them: see
#' [luz_callback_tensorboard()] and [xgb_callback_tensorboard()].
#'
#' # Columns
#'
#' In a *wide* table, each column of numbers becomes a tag. A *long* table has a row for each point,
#' as [read_scalars()] and a keras history give: it has the column `value`, and the tags in `tag`,
#' `metric`, `key`, `variable` or `name`. In both, these columns have a meaning, in any letter case:
#'
#' | Column | Gives |
#' |---|---|
#' | `step` or `global_step`; otherwise a lone `epoch`, `iter`, `iteration` or `round` | The steps |
#' | `wall_time`; otherwise a `POSIXct` column, or a `timestamp` or `time` of dates | The times |
#' | `run`, and a `model` or `fold` that varies | The runs, as in `forest/fold=2` |
#' | One of words such as `train` and `valid` | The last part of the runs |
#' | `seed`, `trial` or any text, if it tells apart the rows that share a step | The runs too |
#' | Row numbers, as `write.csv()` adds them | Nothing |
#'
#' Other columns are skipped, with a message. Without times, all points get the current time.
#'
#' An empty or `NA` cell is no point, so columns can have different rhythms; `NaN` is a point. A
#' cell that should be a number and is not is an error that names its row and column, and then
#' nothing is written.
#'
#' # Rows
#'
#' The order of the rows matters only if a step repeats. Then rows whose steps start over are
#' another training, which gets the run `baseline (2)` beside `baseline`. Steps that go back only
#' part of the way are a resume, and replace the earlier points from there on. If such a table has
#' been sorted, its row numbers or times restore the order. Without them, all its values go into one
#' run, with a warning.
#'
#' @param data A data frame, a matrix with column names, the result of `luz::lr_finder()`, a model
#'   fitted by luz, xgboost or LightGBM, or a cross-validation by one of the last two.
#' @param step The name of the column that holds the steps, which must be whole numbers, or `NULL`
#'   to find it. Without one, a matrix and the result of `lr_finder()` count their rows from 1. Not
#'   used for a model.
#' @param run The run to write to, or `NULL` for the default logdir itself. The runs of a table go
#'   inside it.
#' @return `data`, invisibly.
#' @examples
#' history <- data.frame(
#'   fold = c(1, 1, 2, 2), epoch = c(1, 2, 1, 2),
#'   loss = c(0.9, 0.5, 0.8, 0.6), auc = c(NA, 0.7, NA, 0.8)
#' )
#'
#' logdir <- tempfile()
#' with_logdir(logdir, log_history(history, run = "baseline"))
#' read_scalars(logdir)
#' @export
log_history <- function(data, step = NULL, run = NULL) {
  run <- if (is.null(run)) "." else as_run_name(run)
  is_table <- is.data.frame(data) || is.matrix(data)
  table <- if (is_table) {
    table_points(data, if (!is.null(step)) as_string(step))
  } else {
    model_points(model_histories(data))
  }
  points <- table$points
  runs <- unique(points$run)
  if (length(runs) > 0) {
    inside <- join_runs(run, vapply(runs, as_run_name, ""))
    points$run <- inside[match(points$run, runs)]
    arranged <- arrange_points(points, table$orders, table$is_long)
    write_scalars(logdir_to_write()$path, arranged$points)
    warn_merged(arranged$merged)
  }
  inform_skipped(table$skipped, table$is_long)
  if (is_table && !table$is_long) inform_mangled(names(data))
  invisible(data)
}

inform_skipped <- function(skipped, is_long) {
  if (length(skipped) > 0) {
    what <- if (is_long) "the other columns of a long table" else "what is no metric"
    inform_tfevents("skipped", sprintf("Skipped %s: %s.", what, enumerate(quoted(skipped))))
  }
}

# "metrics/mAP50(B)" arrives as "metrics.mAP50.B.", and cannot be put right again.
inform_mangled <- function(names) {
  mangled <- names[grepl("[.][[:alnum:]]+[.]$", readable_text(as.character(names)))]
  if (length(mangled) > 0) {
    inform_tfevents(
      "mangled", sprintf("Tags such as %s seem changed by `read.csv()`.", quoted(mangled[[1]])),
      "To keep the file's own names, read it with `check.names = FALSE`."
    )
  }
}

warn_merged <- function(tags) {
  if (length(tags) > 0) {
    warn_tfevents(
      "repeated_step",
      sprintf("%s: some steps have several values, and all were kept.", enumerate(quoted(tags))),
      "If they are of several trainings, tell those apart in a column `run`, `model` or `fold`."
    )
  }
}

# A history has `steps`, a double in each of its `columns` for each, and the names it `skipped`.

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

# The same as table_points() gives.
model_points <- function(histories) {
  points <- Map(histories, names(histories), f = function(history, run) {
    points <- wide_points(history$columns)
    points$step <- as_doubles(history$steps)[points$row]
    c(points, list(run = rep(run, length(points$row))))
  })
  list(
    points = if (length(points) > 0) bind_tables(points), is_long = FALSE,
    skipped = unique(gather(histories, "skipped"))
  )
}
