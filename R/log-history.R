#' Log a whole training history
#'
#' `log_history()` logs a whole table of results at once. The table can come from your own loop, or
#' from a CSV file of Keras, Lightning, Ultralytics, TensorBoard or [metric_logger()]. Read such a
#' file with `read.csv(file, check.names = FALSE)`, which keeps names like `train/loss` as they are.
#'
#' It also logs the metrics of a fitted model, with the same runs, tags and steps as
#' [luz_callback_tensorboard()] or [xgb_callback_tensorboard()] would have used during training. A
#' keras history gives the runs `training` and `validation`. A brulee fit gives its `loss`, in the
#' run `valid` if it had a validation set, and in `train` if not.
#'
#' # Tunings
#'
#' A finished tuning of tidymodels or mlr3 gives the same trials as [tune_metrics_tensorboard()] and
#' [mlr3_callback_tensorboard()] would have logged, in a fresh directory inside the default logdir.
#' So do a fitted `workflow_set`, and the results of mlr3's `resample()` and `benchmark()` and of
#' caret's `train()`. The code that the trials record is the script that logs them.
#'
#' A result can only give what it has kept. tune keeps no candidate that failed on every fold. caret
#' keeps the folds only with `trainControl(returnResamp = "all")`; without that, each candidate is
#' one trial that holds its mean scores.
#'
#' # Columns
#'
#' A table can have either of two shapes:
#'
#' - A *wide* table has a column for each metric. The name of the column becomes the tag.
#' - A *long* table has a row for each point, as the result of [read_scalars()] does. Its numbers
#'   are in the column `value`, and its tags are in `tag`, `metric`, `key`, `variable` or `name`.
#'
#' In both shapes, some columns say where a point belongs. Their names can be in any letter case.
#'
#' | Column | Meaning |
#' |---|---|
#' | `step` or `global_step` | The step |
#' | `epoch`, `iter`, `iteration` or `round` | The step, if no other column could be the step |
#' | `wall_time` | The time. If no column gives the time, all points get the current time |
#' | A `POSIXct` column, or dates in `timestamp` or `time` | The time, if there is no `wall_time` |
#' | `run` | The run |
#' | `model` or `fold`, with several values | A run for each value, as in `forest/fold=2` |
#' | A column of words such as `train` and `valid` | The end of the run's name: `forest/train` |
#' | `seed`, `trial` or any text | A run for each value, if that separates the rows of one step |
#' | Row numbers, as `write.csv()` adds them | They are not logged |
#'
#' Other columns that hold no metric are skipped, and a message names them.
#'
#' Empty and `NA` cells are skipped, so one metric can have a value in every row and another in only
#' some. `NaN` is logged. As `write.csv()` writes `NaN` as `NA`, an `NA` is also logged as `NaN` in
#' a long table with the columns `tag` and `wall_time`. If a column of numbers has a cell such as
#' `n/a`, you get an error that names its row and column, and nothing is logged.
#'
#' # Rows
#'
#' The order of the rows matters only if a metric has the same step twice in one run. The table is
#' then split into trainings by the rule of `vignette("reading")`, as any log is.
#'
#' | Steps | Read as | Runs, with `run = "net"` |
#' |---|---|---|
#' | 3, 1, 2 | One training, sorted by something else | `net` |
#' | 1, 2, 3, 1, 2 | Two trainings | `net` and `net (2)` |
#' | 1, 2, 3, 4, 3, 4, 5 | A resumed training | `net` and `net (before resume)` |
#'
#' If you have sorted a table of several trainings, its row names, row numbers or times restore the
#' order. If it has none of these, all its values go into one run, and you get a warning.
#'
#' @param data A data frame, a matrix with column names, or the result of `luz::lr_finder()`. It can
#'   also be a model fitted by luz, xgboost, LightGBM or brulee, the result of `xgb.cv()` or
#'   `lgb.cv()`, a keras history, or a finished tuning.
#' @param ... For the methods of other packages. The methods here take no further arguments.
#' @param step The name of the column that holds the steps, which must be whole numbers. With
#'   `NULL`, the column is found by its name. If a matrix or the result of `lr_finder()` has no such
#'   column, its rows are numbered from 1. For a model, `step` is the step of its first epoch or
#'   round. A keras history always counts from 1, so to make one curve of a loop that fits 5 epochs
#'   at a time, use `log_history(history, step = 5 * i - 4)`.
#' @param run The run to write to, or `NULL` for the default logdir itself. If the table names runs
#'   of its own, they go inside this one. For a tuning, `run` is the name of its fresh directory.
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
log_history <- function(data, ...) UseMethod("log_history")

#' @rdname log_history
#' @export
log_history.default <- function(data, step = NULL, run = NULL, ...) {
  check_dots_empty(...)
  run <- if (is.null(run)) "." else as_run_name(run)
  is_table <- is.data.frame(data) || is.matrix(data)
  table <- if (is_table) {
    table_points(data, if (!is.null(step)) as_string(step))
  } else {
    model_points(model_histories(data), step)
  }
  runs <- unique(table$points$run)
  if (length(runs) > 0) {
    inside <- join_runs(run, vapply(runs, as_run_name, ""))
    if (any(inside != runs)) {
      table$points$run <- inside[match(table$points$run, runs)]
    }
    arranged <- arrange_points(table$points, table$orders, table$is_long)
    write_scalars(logdir_to_write()$path, arranged$points)
    warn_merged(arranged$merged)
  }
  inform_skipped(table$skipped, table$is_long)
  if (is_table && !table$is_long) inform_mangled(names(data))
  invisible(data)
}

inform_skipped <- function(skipped, is_long) {
  if (length(skipped) > 0) {
    what <- if (is_long) "that a long table does not need" else "that are not metrics"
    columns <- enumerate(quoted(skipped))
    inform_tfevents("skipped", sprintf("Skipped the columns %s: %s.", what, columns))
  }
}

# "metrics/mAP50(B)" arrives as "metrics.mAP50.B.", and cannot be put right again.
inform_mangled <- function(names) {
  mangled <- names[grepl("[.][[:alnum:]]+[.]$", readable_text(as.character(names)))]
  if (length(mangled) > 0) {
    inform_tfevents(
      "mangled",
      sprintf("`read.csv()` seems to have changed column names such as %s.", quoted(mangled[[1]])),
      "To log the file's own names as tags, read it with `check.names = FALSE`."
    )
  }
}

warn_merged <- function(tags) {
  if (length(tags) > 0) {
    warn_tfevents(
      "repeated_step",
      sprintf("Some steps of %s have several values. All were logged.", enumerate(quoted(tags))),
      "If they are of several trainings, name those in a column `run`, and log to a fresh logdir."
    )
  }
}

# The order of rows --------------------------------------------------------------------------------

# Gives the `points` to write, and the tags in which trainings may be `merged`. Unless `is_long`, a
# value that is repeated at its step is one point: Lightning has the epoch on each of a step's rows.
arrange_points <- function(points, orders, is_long) {
  points$series <- series_ids(points)
  points$number <- as_doubles(points$step)
  if (count_setbacks(points) == 0) {
    return(list(points = logged_points(points)))
  }
  points <- logged_points(in_logging_order(points, orders))
  if (!is_long) {
    is_copy <- step_changes(points) == 0 & points$value == points$value[previous_of(points$series)]
    points <- take(points, !is_copy %in% TRUE)
  }
  if (any(step_changes(points) < 0, na.rm = TRUE)) {
    points$run <- runs_by_training(points)
    points$series <- series_ids(points)
  }
  changes <- step_changes(points)
  # Trainings that lie on top of each other all have a value at the first step.
  is_second <- is.na(changes[previous_of(points$series)])
  list(points = points, merged = unique(points$tag[which(changes == 0 & is_second)]))
}

logged_points <- function(points) {
  if (anyNA(points$value)) take(points, is_point(points$value)) else points
}

# Since the previous point of the same run and tag, or NA.
step_changes <- function(points) points$number - points$number[previous_of(points$series)]

count_setbacks <- function(points) {
  rows <- order(points$series, method = "radix")
  at <- which(diff(points$number[rows]) <= 0)
  sum(points$series[rows[at]] == points$series[rows[at + 1L]])
}

# A file is in the order of logging, but a table may have been sorted or reshaped. `orders` sort its
# rows in the ways that they may have been logged in.
in_logging_order <- function(points, orders) {
  by_step <- function(points, ...) take(points, order(..., points$number, method = "radix"))
  if (!has_steps_twice(logged_points(points))) {
    return(by_step(points))
  }
  candidates <- lapply(orders, function(key) take(points, order(key[points$row])))
  candidates <- c(list(points), candidates)
  points <- candidates[[which.min(vapply(candidates, count_setbacks, 1))]]

  # In a log, few steps go back to any but the first. Sorted by a metric, about half of them do.
  goes_back <- step_changes(points) < 0 & !is.na(step_changes(points))
  is_first_step <- points$number == points$number[match(points$series, points$series)]
  if (mean(goes_back & !is_first_step) > 1 / 5) {
    return(by_step(points))
  }
  # Where one tag or run follows another, each goes through all the trainings by itself.
  is_stacked <- function(x) !anyDuplicated(x[differs_from_previous(x)])
  turn <- stats::ave(as.integer(goes_back), points$series, FUN = cumsum)
  if (is_stacked(points$series)) {
    by_step(points, turn)
  } else if (is_stacked(points$run)) {
    take(points, order(running_max(turn, points$run)))
  } else {
    points
  }
}

# It does not count if just some tags repeat a step, and only with the same value.
has_steps_twice <- function(points) {
  is_repeat <- duplicated(row_ids(points[c("series", "number")]))
  is_copy <- duplicated(row_ids(points[c("series", "number", "value")]))
  any(is_repeat & !is_copy) || (any(is_repeat) && all(points$series %in% points$series[is_repeat]))
}

# The run that readers would give each point in a log. With those as their directories, TensorBoard
# shows all the trainings too.
runs_by_training <- function(points) {
  draft <- tempfile()
  on.exit({
    close_writers(draft)
    unlink(draft, recursive = TRUE)
  })
  numbered <- c(points[c("run", "tag", "step")], list(value = as.double(seq_along(points$run))))
  suppressWarnings(write_scalars(draft, numbered))
  rows <- read_trainings(list_event_files(draft), purge = FALSE)$rows
  replace(points$run, rows$value, rows$run)
}

# Fitted models ------------------------------------------------------------------------------------

# A history has `steps`, a double in each of its `columns` for each, and the names it `skipped`.

# One for each set of data, named by it. The methods are in the files of their packages.
model_histories <- function(model) UseMethod("model_histories")

#' @export
model_histories.default <- function(model) {
  stop_argument(
    "data", "a data frame, a matrix, a fitted model or a tuning", model,
    "`?log_history` lists the packages whose models and tunings it can log."
  )
}

# The same as table_points() gives. The first point is moved to `step`, if that is given.
model_points <- function(histories, step = NULL) {
  shift <- 0
  if (!is.null(step)) {
    check_number(step, 0, 2^53, whole = TRUE)
    shift <- step - min(gather(histories, "steps"), Inf)
  }
  points <- Map(histories, names(histories), f = function(history, run) {
    points <- wide_points(history$columns)
    points$step <- as_doubles(history$steps)[points$row] + shift
    c(points, list(run = rep(run, length(points$row))))
  })
  list(
    points = if (length(points) > 0) bind_tables(points), is_long = FALSE,
    skipped = unique(gather(histories, "skipped"))
  )
}

# A list with the tagged values of each of the `sets`. The other arguments are as long as it. Each
# of `values` and `spreads` is one number or a column of them, and `spreads` may be empty. A number
# records its goal where it is known whether `higher_is_better`.
scores_by_set <- function(sets, metrics, values, spreads = NULL, higher_is_better = NA) {
  scores <- named(as.list(values), metrics)
  for (i in which(!is.na(higher_is_better))) {
    goal <- goal_descriptions[[if (higher_is_better[[i]]) "max" else "min"]]
    about <- summary_metadata("scalars", description = goal)
    scores[[i]] <- summary_scalar(scores[[i]], metadata = about)
  }
  if (length(spreads) > 0) {
    scores <- c(scores, named(as.list(spreads), paste0(metrics, "_sd")))
  }
  runs <- vapply(sets, as_run_name, "", arg = "the name of an evaluation set")
  by_set <- split(scores, factor(rep_len(runs, length(scores)), unique(runs)))
  lapply(by_set, function(set) named(set, make.unique(readable_text(names(set)), sep = "_")))
}

as_histories <- function(sets, steps) {
  lapply(sets, function(columns) list(steps = steps, columns = lapply(columns, as_doubles)))
}

stop_no_scores <- function(cure) {
  stop_tfevents("argument", "The model in `data` has recorded no metrics.", cure)
}
