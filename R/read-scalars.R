#' Read scalars as a plain table
#'
#' Reads the scalars in a logdir, whichever program wrote them. Images and other summaries take no
#' memory, nor do the scalars that `runs` and `tags` exclude. Damaged records are skipped, with one
#' warning.
#'
#' # Trainings that share a directory
#'
#' If you run a script twice with the same logdir, its steps start over, and you get two trainings.
#' The first keeps the name of its directory, such as `baseline`. Later ones are called
#' `baseline (2)`, `baseline (3)` and so on, and their runs `baseline (2)/train`. In the logdir
#' itself, the second training is called `(2)`.
#'
#' If the steps go back only part of the way, the training was resumed. The points that it overtook
#' come back as a run of their own, such as `baseline (before resume)`, which never ranks. They are
#' left out only if the resume was declared: by [resume_logdir()], by a callback that loads a
#' checkpoint, or by Python's `purge_step`. `vignette("reading")` has the whole rule.
#'
#' @param logdir The path of a directory or of one event file. To compare several, name them: with
#'   `c(old = "june", new = "july")`, the runs are called `old/train`, `new/train` and so on. A path
#'   without a name is called by its last part, or by as many parts as tell it from the others.
#'   Within a [trial][local_trial], the default is the directory that holds all the trials.
#' @param runs,tags Regular expressions that the run and the tag must match, or `NULL` for all. A
#'   name also matches as plain text, so `tags = "mAP50(B)"` works. If you give several, a match
#'   with any of them is enough. The logdir's own run is called `"."`.
#' @param purge With `TRUE`, points that a declared resume replaced are left out, and each curve is
#'   in the order of its steps. With `FALSE`, you get all the points, in the order in which they
#'   were written.
#' @param ... Must be empty.
#' @param trials Whether to say which [trial][read_trials] each point is of, for dplyr and ggplot2.
#'   Archived trials are then left out, with a message. So is each trial's run `system`, unless
#'   `runs` or `tags` names it, as with `runs = "system"`.
#' @return A data frame of `run`, `tag`, `step`, `wall_time` (seconds since 1970) and `value`,
#'   sorted by run. It has the class `tfevents_scalars` too, for its `plot()` method.
#'
#'   `trials = TRUE` adds the `trial`, or `NA` for a run that is in none; the `part`, which is the
#'   run's name within its trial, such as `"valid"`, or `"."` for the trial's own run; and the
#'   hyperparameters and the `code`, as in [read_trials()].
#' @family readers
#' @examples
#' logdir <- tempfile()
#' for (rate in c(1, 3)) {
#'   with_logdir(logdir, for (step in 1:3) log_event(loss = rate / step, lr = rate, step = step))
#' }
#' read_scalars(logdir, tags = "loss")
#'
#' sweep <- tempfile()
#' for (lr in 1:2) with_trial(sweep, list(lr = lr), log_event(valid = list(loss = 1 / lr)))
#' read_scalars(sweep, trials = TRUE)
#' @export
read_scalars <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, purge = TRUE, ...,
                         trials = FALSE) {
  check_dots_empty(...)
  check_flag(trials)
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_existing_path(logdir)
  scan <- read_values(path, "scalar", runs, tags, purge, details = FALSE)
  archived <- archived_runs(scan$spans)
  rows <- scan$rows
  if (trials) {
    is_hidden <- is_unasked_cost(rows, runs, tags) | is_archived_point(rows, archived)
    rows <- with_trials(take(rows, !is_hidden), scan$spans)
  }
  scalars <- with_origin(new_data_frame(rows, "tfevents_scalars"), path)
  attr(scalars, "archived") <- archived
  scalars
}

# A pattern that picks a trial matches its run "system" too, and does not ask for that.
is_unasked_cost <- function(points, runs, tags) {
  is_cost <- is_system(points) & !points$tag %in% tags
  for (pattern in runs) {
    matches <- as_matcher(pattern)
    at <- which(is_cost)
    is_cost[at] <- !matches(points$run[at]) | matches(parent_run(points$run[at]))
  }
  is_cost
}

is_archived_point <- function(points, archived) {
  hidden <- unique(names(archived)[archived %in% points$run])
  if (length(hidden) > 0) {
    inform_tfevents(
      "archived", archived_words(length(hidden)),
      "To see one, keep only its rows of `read_scalars()`, as with `runs = \"name\"`."
    )
  }
  points$run %in% archived
}

with_trials <- function(points, spans) {
  trials <- find_trials(spans)
  runs <- unique(points$run)
  trial <- trial_of(runs, trials$run)
  trials <- take(trials, trials$run %in% trial)
  records <- trial_records(take(spans, order(spans$id)), trials$record)
  code <- if (code_varies(records)) records["code"]
  hparams <- hparam_columns(records$hparams)
  taken <- c(names(points), "trial", "part", names(code), "")
  names(hparams) <- avoid_names(names(hparams), taken, "hparam_")
  part <- part_of_trial(runs, replace(trial, is.na(trial), "."))
  about <- c(list(trial = trial, part = part), take(c(hparams, code), match(trial, trials$run)))
  c(points, take(about, match(points$run, runs)))
}

# Such as "valid", or "." for the trial's own run.
part_of_trial <- function(runs, trials) {
  parts <- sub("^$", ".", metric_name(".", resumed_run(runs), trials))
  ifelse(is_overtaken(runs), overtaken_run(parts), parts)
}

# The table ----------------------------------------------------------------------------------------

# The table that read_scalars() gives, and how views take it back once the user has filtered it,
# sorted it, or made one of their own.

scalar_columns <- c("run", "tag", "step", "wall_time", "value")

# So that a table or a plot of nothing can say what there is.
with_origin <- function(table, logdir) {
  attr(table, "logdir") <- if (nrow(table) == 0) logdir
  table
}

# What a table knows beyond its columns. subset() and `x[i, j]` would drop it.
keep_knowledge <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part) && all(names(x) %in% names(part))) {
    known <- intersect(names(attributes(x)), c("trials", "solid_until", "archived"))
    for (name in known) attr(part, name) <- attr(x, name)
  }
  part
}

#' @export
`[.tfevents_scalars` <- keep_knowledge

#' @export
`[.tfevents_histograms` <- keep_knowledge

#' @export
`[.tfevents_run_summary` <- keep_knowledge

#' @export
`[.tfevents_trial_summary` <- keep_knowledge

#' @export
print.tfevents_scalars <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "logdir")) && nrow(x) == 0) {
    writeLines(describe_logdir(attr(x, "logdir")))
  }
  invisible(x)
}

point_identity <- c("run", "tag", "step", "wall_time")

# The points that a view shows, as a list of columns with each series in one piece, by step.
current_points <- function(scalars, columns = scalar_columns, arg = label(substitute(scalars))) {
  points <- as_points_table(scalars, columns, arg)
  take(points, order(series_ids(points), points$step, method = "radix"))
}

# Without the curves of a trial's cost, and then without the `archived` runs. A table that holds
# nothing else, or only some of the cost's tags, is what the user asked for.
without_asides <- function(points, archived = NULL) {
  is_cost <- is_system(points)
  if (!all(is_cost) && all(system_tags[1:3] %in% points$tag[is_cost])) {
    points <- take(points, !is_cost)
  }
  if (all(points$run %in% archived) || is.null(archived)) {
    return(points)
  }
  take(points, !is_archived_point(points, archived))
}

as_points_table <- function(scalars, columns, arg) {
  if (!is.data.frame(scalars) || !all(columns %in% names(scalars))) {
    stop_argument(
      arg, paste("a data frame with the columns", enumerate(columns)), scalars,
      "Make it with `read_scalars()`."
    )
  }
  Map(as_point_column, as.list(scalars)[columns], columns, paste0(arg, "$", columns))
}

as_point_column <- function(x, column, arg) {
  if (column %in% c("run", "tag")) {
    if (!is.atomic(x) || anyNA(x)) {
      stop_argument(arg, "names without NA", x)
    }
    return(enc2utf8(plain_strings(x)))
  }
  if (!is.numeric(x) && !inherits(x, "POSIXct")) {
    stop_argument(arg, "numeric", x)
  }
  if (column == "step" && !all(is.finite(x))) {
    stop_argument(arg, "finite", x)
  }
  if (column == "step") x else as.double(x)
}

inform_no_scalars <- function(scalars, verb, what = "scalars") {
  logdir <- attr(scalars, "logdir")
  inform_tfevents(
    "empty", sprintf("There are no %s to %s.", what, verb),
    if (is.null(logdir)) "The table has no rows." else describe_logdir(logdir)
  )
}
