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
#' So do the results of mlr3's `resample()` and `benchmark()`, and of caret's `train()`.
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
#' The order of the rows matters only if a metric has the same step twice in one run.
#'
#' | Steps | Read as | Result with `run = "net"` |
#' |---|---|---|
#' | 3, 1, 2 | One training, sorted by something else | The run `net` |
#' | 1, 2, 3, 1, 2 | Two trainings | The runs `net` and `net (2)` |
#' | 1, 2, 3, 4, 3, 4, 5 | A resumed training | In `net`, the later 3 and 4 replace the earlier |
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
#'   column, its rows are numbered from 1. For a model, `step` is not used.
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
      "If the rows come from several trainings, add a column `run` that names each row's training."
    )
  }
}

# The order of rows --------------------------------------------------------------------------------

# A file is in the order of logging, but a table may have been sorted. This finds the order in which
# to write a table's points, and the training that each belongs to.

# Gives the `points` to write, and the tags in which trainings may be `merged`. Unless `is_long`, a
# value that is repeated at its step is one point: Lightning has the epoch on each of a step's rows.
arrange_points <- function(points, orders, is_long) {
  steps <- as_doubles(points$step)
  # In the usual table, each row is a later step.
  if (!is.unsorted(steps[differs_from_previous(points$row)], strictly = TRUE)) {
    return(list(points = logged_points(points)))
  }
  runs <- unique(points$run)
  keys <- list(
    at = seq_along(steps), row = points$row, tag = match(points$tag, unique(points$tag)),
    step = steps, value = points$value
  )
  by_run <- if (length(runs) == 1) list(keys) else split_rows(keys, match(points$run, runs))
  trainings <- lapply(by_run, run_trainings, orders)
  names <- training_runs(runs, lengths(trainings))
  trainings <- lapply(concatenate(trainings), function(training) {
    if (is_long || !training$repeats) training else without_copies(training)
  })

  merged <- unique(points$tag[unlist(lapply(trainings, merged_points))])
  at <- lapply(trainings, function(training) training$points$at)
  points <- take(points[names(points) != "run"], unlist(at))
  points$run <- rep.int(names, lengths(at))
  list(points = points, merged = merged)
}

logged_points <- function(points) {
  if (anyNA(points$value)) take(points, is_point(points$value)) else points
}

# Each training has its `points` in the order to write them, and tells if a step `repeats`.
run_trainings <- function(points, orders) {
  if (count_setbacks(points) > 0 && may_start_over(logged_points(points))) {
    candidates <- lapply(orders, function(key) take(points, order(key[points$row])))
    candidates <- c(list(points), candidates)
    points <- candidates[[which.min(vapply(candidates, count_setbacks, 1))]]
    if (is_as_logged(step_moves(points))) {
      trainings <- split_rows(points, training_numbers(points))
      return(lapply(trainings, new_training, is_as_logged = TRUE))
    }
  }
  list(new_training(points, is_as_logged = FALSE))
}

# Steps that go back stay so only in a resume, which the readers apply.
new_training <- function(points, is_as_logged) {
  points <- logged_points(points)
  if (count_setbacks(points) == 0) {
    return(list(points = points, repeats = FALSE))
  }
  repeats <- anyDuplicated(row_ids(points[c("tag", "step")])) > 0
  is_sorted <- !(is_as_logged && repeats) && is.unsorted(points$step)
  if (is_sorted) {
    points <- take(points, order(points$step, method = "radix"))
  }
  list(points = points, repeats = repeats, is_sorted = is_sorted)
}

# The points of each tag in turn: where they are, and the `change` in step since the tag's last.
step_moves <- function(points) {
  at <- order(points$tag, method = "radix")
  steps <- points$step[at]
  is_first <- differs_from_previous(points$tag[at])
  change <- replace(steps - c(NA, steps)[seq_along(steps)], is_first, NA)
  list(at = at, step = steps, is_first = is_first, change = change)
}

count_setbacks <- function(points) sum(step_moves(points)$change <= 0, na.rm = TRUE)

# With each step once, it was only sorted. So it was if just some tags repeat, and only themselves.
may_start_over <- function(points) {
  is_repeat <- duplicated(row_ids(points[c("tag", "step")]))
  is_copy <- duplicated(row_ids(points[c("tag", "step", "value")]))
  any(is_repeat & !is_copy) || (any(is_repeat) && all(points$tag %in% points$tag[is_repeat]))
}

# A log goes back to its first step, or after it has gone forward for a while. A table that was
# sorted by something else goes back anywhere.
is_as_logged <- function(moves) {
  is_fall <- moves$change < 0 & !moves$is_first
  starts <- which(is_fall | moves$is_first)
  first_step <- moves$step[moves$is_first][cumsum(moves$is_first)]
  is_likely <- moves$step[starts] == first_step[starts] | diff(c(0, starts)) >= 3
  !any(is_fall) || mean(is_likely[is_fall[starts]]) >= 0.9
}

# A training starts where a tag goes back to the step that it started from, or further.
training_numbers <- function(points) {
  moves <- step_moves(points)
  if (!is.unsorted(match(points$tag, unique(points$tag)))) {
    # One tag follows another, as reshaping leaves them, so each tells its own trainings.
    numbers <- lapply(split(points$step, points$tag), function(steps) {
      cumsum(c(TRUE, diff(steps) < 0 & steps[-1] <= steps[[1]]))
    })
    return(unsplit(numbers, points$tag))
  }
  falls <- which(moves$change < 0)
  is_start <- replace(logical(length(points$at)), 1, TRUE)
  start <- 1
  for (fall in falls[order(moves$at[falls])]) {
    if (starts_over(moves, fall, start)) {
      start <- moves$at[[fall]]
      # Tags that are new in this training may have come first.
      while (points$step[[start - 1]] <= moves$step[[fall]]) start <- start - 1
      is_start[[start]] <- TRUE
    }
  }
  numbers <- cumsum(is_start)
  if (any_tag_goes_on(points, moves, numbers)) rep.int(1L, length(numbers)) else numbers
}

# `start` is the first point of the training so far.
starts_over <- function(moves, fall, start) {
  at <- fall
  while (!moves$is_first[[at]] && moves$at[[at - 1]] >= start) {
    at <- at - 1
    if (moves$step[[at]] < moves$step[[fall]]) {
      return(FALSE)
    }
  }
  moves$at[[fall - 1]] >= start
}

# Then it is one training, in which another tag counts the batches of each epoch. A score at the end
# of each training may rise too, but it shares its step with the point beside it.
any_tag_goes_on <- function(points, moves, numbers) {
  count <- function(at) tabulate(points$tag[at], max(points$tag))
  is_new <- differs_from_previous(points$step)
  parts <- count(!duplicated(row_ids(list(points$tag, numbers))))
  setbacks <- count(moves$at[which(moves$change <= 0)])
  any(parts >= 2 & setbacks == 0 & count(is_new & c(is_new[-1], TRUE)) >= 2)
}

without_copies <- function(training) {
  moves <- step_moves(training$points)
  values <- match(training$points$value, training$points$value)[moves$at]
  copies <- moves$at[which(moves$change == 0 & !differs_from_previous(values))]
  training$points <- take(training$points, !seq_along(values) %in% copies)
  training
}

# Where trainings may lie on top of each other: they all have a value at the first step.
merged_points <- function(training) {
  if (training$repeats) {
    moves <- step_moves(training$points)
    is_second <- c(FALSE, moves$is_first)[seq_along(moves$at)]
    training$points$at[moves$at[which(moves$change == 0 & (is_second | training$is_sorted))]]
  }
}

# For runs with so many trainings: "a", "a (2)"; ".", "(2)"; and "a/train", "a (2)/train".
training_runs <- function(runs, counts) {
  names <- as.list(runs)
  for (i in which(counts > 1)) {
    set <- sub(".*/", "", runs[[i]])
    is_set <- !is.na(run_phase(set))
    base <- if (is_set) parent_run(runs[[i]]) else runs[[i]]
    numbers <- seq_len(counts[[i]] + sum(grepl("(", runs, fixed = TRUE))) + 1L
    later <- sprintf("%s(%d)", if (base == ".") "" else paste0(base, " "), numbers)
    later <- setdiff(if (is_set) paste0(later, "/", set) else later, runs)
    names[[i]] <- c(runs[[i]], later[seq_len(counts[[i]] - 1)])
  }
  as.character(unlist(names))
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
