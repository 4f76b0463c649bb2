#' Summarise scalars over seeds or folds
#'
#' Puts runs into groups, and summarises each group's values at each tag and step.
#' [plot()][plot.tfevents_scalars] draws the result as a mean with a band.
#'
#' By default, a run counts at every step from its first one on. Between two of its points, its
#' value is interpolated on a straight line. After its last point, it keeps its last value, so that
#' a group does not seem to improve because its worst runs stopped early. For the same trials, the
#' mean is the curve that the board draws and that [summarise_trials()] scores.
#'
#' If a run has `NaN` at a step, the group's statistics are `NaN` there, so that you notice a seed
#' that diverged. If a run has several values at one step, their mean is used, or the latest if that
#' is its only step. A message says so, because tables that were bound from several logs may use one
#' name for different runs. To keep those apart, read them as `read_scalars(c(a = "x", b = "y"))`.
#'
#' @param scalars The result of [read_scalars()], or some of its rows.
#' @param group Which runs belong together. It can be a Perl-style regular expression whose first
#'   capture names the group: `"(.*)-seed"` puts `adam-seed1` and `adam-seed2` in the group `adam`.
#'   Or it can be a data frame of `run` and the columns to group by, such as
#'   `read_trials(logdir)[c("run", "lr")]`. Training and validation runs stay apart, in groups such
#'   as `"lr=0.1/train"` and `"lr=0.1/valid"`. Runs in no group are left out, with a message.
#'
#'   While a sweep is still going, add the column `state` of [read_trials()] to the data frame. It
#'   is not used for grouping, but the last value of a running trial is then not repeated.
#' @param ... Must be empty.
#' @param align What to do at a step that a run did not log, but others did. `"interpolate"` takes
#'   the value on the straight line between the run's points on either side. `"exact"` leaves the
#'   run out at that step.
#' @param ended What to do after a run's last step. `"carry"` repeats its last value. `"drop"` goes
#'   on with the other runs, and a plot's line is dashed from there on. `"truncate"` ends the
#'   group's curve.
#' @return A data frame with a row for each `group`, `tag` and `step`, in that order: the `mean`,
#'   `sd`, `min` and `max` of the values, and the number of runs that have one, `n`. `sd` is `NA`
#'   where `n` is 1. It has the class `tfevents_run_summary` too, for its `plot()` method.
#' @family views
#' @examples
#' logdir <- tempfile()
#' for (rate in c(0.05, 0.2)) {
#'   for (seed in 1:5) {
#'     with_trial(logdir, list(rate = rate, seed = seed), for (step in 1:30) {
#'       log_event(loss = exp(-rate * step) + runif(1, 0, 0.2), step = step)
#'     })
#'   }
#' }
#' scalars <- read_scalars(logdir)
#' head(summarise_runs(scalars, group = "(.*),seed"))
#' plot(summarise_runs(scalars, group = read_trials(logdir)[c("run", "rate")]), band = "ci")
#' @export
summarise_runs <- function(scalars, group, ..., align = c("interpolate", "exact"),
                           ended = c("carry", "drop", "truncate")) {
  check_dots_empty(...)
  columns <- union(c("run", "tag", "step", "value"), intersect("wall_time", names(scalars)))
  points <- current_points(scalars, columns)
  points <- without_asides(points, attr(scalars, "archived"))
  put_in_groups <- as_grouping(group)
  align <- as_choice(align, c("interpolate", "exact"))
  ended <- as_choice(ended, c("carry", "drop", "truncate"))
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "summarise")
  }
  inform_merged(points)
  points <- without_outdated(points, series_ids(points))
  ids <- series_ids(points)
  series <- put_in_groups(take(points[c("run", "tag")], !duplicated(ids)))
  if (!all(is_overtaken(series$run))) {
    series$group[is_overtaken(series$run)] <- NA
  }
  problem <- if (all(is.na(series$group))) "matches none of the runs" else "leaves out these runs"
  inform_about(series$run[is.na(series$group)], "unmatched", paste0("`group` ", problem, ": %s."))
  series$group <- with_phases_apart(series)

  position <- function(names) match(names, sort_names(names[!is.na(names)]))
  keys <- list(position(series$group), position(series$tag))
  curve <- row_ids(keys)
  curve <- match(curve, unique(curve[do.call(order, keys)]))
  members <- list(
    curve = curve[ids], series = series_ids(series)[ids], step = points$step, value = points$value,
    carries = (ended == "carry" & !series$is_running)[ids]
  )
  cells <- mean_curves(take(members, !is.na(series$group)[ids]), align)
  cells[c("group", "tag")] <- take(series[c("group", "tag")], match(cells$curve, curve))

  inform_about(
    cells$group[ended == "drop" & cells$ended > 0], "ended",
    "Some runs end before the others in %s.",
    "From there on the statistics are of the rest, and a plot's line is dashed.",
    'Use `ended = "truncate"` to stop there, or `"carry"` to repeat their last values.'
  )
  is_kept <- ended != "truncate" | cells$ended == 0
  inform_gaps(cells$group[cells$has_gap & is_kept], align)
  columns <- cells[c("group", "tag", "step", "mean", "sd", "min", "max", "n")]
  summary <- new_data_frame(take(columns, is_kept), "tfevents_run_summary")
  attr(summary, "solid_until") <- if (any(cells$n < cells$runs)) last_whole_cells(cells)
  summary
}

# The statistics of several series at each step. Each of the `points` has the numbers of its `curve`
# and its `series`, a `step` and a `value`, and says whether its series `carries` its last value.
#
# Returns a row, or *cell*, for each `curve` and `step`. It also has the curve's number of `runs`,
# how many of them have `ended` and are not carried, and whether it `has_gap`: lacks any other.
mean_curves <- function(points, align = "interpolate") {
  points <- one_to_a_step(points)
  rows <- order(points$curve, points$step, method = "radix")
  starts_curve <- differs_from_previous(points$curve[rows])
  starts_cell <- starts_curve | differs_from_previous(points$step[rows])
  points$cell <- replace(integer(length(rows)), rows, cumsum(starts_cell))
  cells <- take(points[c("curve", "step")], rows[starts_cell])
  curve <- cumsum(starts_curve[starts_cell])
  cells <- c(cells, .Call(
    ffi_summarise_series, points, as.double(cells$step), cumsum(tabulate(curve))[curve],
    align == "interpolate", points$carries
  ))
  cells$sd[cells$n == 1] <- NA

  ends <- take(points[c("cell", "carries")], c(differs_from_previous(points$series), TRUE)[-1])
  cells$runs <- tabulate(curve[ends$cell])[curve]
  endings <- tabulate(ends$cell[!ends$carries], length(curve))
  ended_before <- cumsum(endings) - endings
  cells$ended <- ended_before - ended_before[match(curve, curve)]
  cells$has_gap <- cells$n + cells$ended < cells$runs
  cells
}

# The points by `series` and `step`, with one `value` for each: the mean, if there were several.
one_to_a_step <- function(points) {
  rows <- order(points$series, points$step, method = "radix")
  points <- if (is.unsorted(rows)) take(points, rows) else points
  is_first <- differs_from_previous(points$series) | differs_from_previous(points$step)
  if (all(is_first)) {
    return(points)
  }
  place <- cumsum(is_first)
  means <- c(rowsum(points$value, place, reorder = FALSE)) / tabulate(place)
  replace(take(points, is_first), "value", list(means))
}

# For each curve, the last step up to which no run has dropped out.
last_whole_cells <- function(cells) {
  whole <- take(cells, cells$ended == 0)
  last <- take(whole, !duplicated(whole$curve, fromLast = TRUE))
  list(run = last$group, tag = last$tag, step = last$step)
}

# Two runs under one name share a step, or else take turns, so that time goes back as steps rise.
inform_merged <- function(points) {
  goes_back <- c(FALSE, diff(points$wall_time %||% double(length(points$step))) < 0)
  is_merged <- !differs_from_previous(series_ids(points)) &
    (!differs_from_previous(points$step) | goes_back %in% TRUE)
  inform_about(
    points$run[is_merged], "merged", "These runs go through their steps more than once: %s.",
    "Each counts as one run in `n`, even if the table was bound from several logs.",
    'To keep logs apart, read them together, as in `read_scalars(c(a = "x", b = "y"))`.'
  )
}

inform_gaps <- function(groups, align) {
  verb <- if (align == "exact") "log" else "start"
  inform_about(
    groups, "align", paste("The runs of %s", verb, "at different steps."),
    "At a step, only the runs that have a value count; see `n`.",
    if (align == "exact") 'Use `align = "interpolate"` to average them all.'
  )
}

# Groups -------------------------------------------------------------------------------------------

# A function that gives a table of `run` and `tag` the columns `group`, with NA for the runs in
# none, and `is_running`.
as_grouping <- function(group) {
  if (is.data.frame(group)) {
    table <- as_group_table(group)
    return(function(series) group_by_table(series, table))
  }
  pattern <- as_capturing_pattern(group)
  function(series) {
    groups <- group_by_pattern(series$run, pattern)
    c(series, list(group = groups, is_running = logical(length(groups))))
  }
}

as_capturing_pattern <- function(pattern, arg = label(substitute(pattern))) {
  converted <- as_string(pattern, arg)
  trial <- catch_failure(suppressWarnings(regexpr(converted, "", perl = TRUE)), \(error) NULL)
  if (is.null(attr(trial, "capture.start"))) {
    stop_argument(
      arg, "a valid regular expression with a capture", pattern,
      'Put parentheses round the part that names the group, as in "(.*)/seed".'
    )
  }
  converted
}

group_by_pattern <- function(runs, pattern) {
  found <- regexpr(pattern, runs, perl = TRUE)
  start <- attr(found, "capture.start")[, 1]
  groups <- substring(runs, start, start + attr(found, "capture.length")[, 1] - 1)
  replace(groups, found == -1, NA)
}

# Each `run` once, with the `name` of its group and whether it `is_running`.
as_group_table <- function(group) {
  by <- as.list(group)[names(group) != "run"]
  is_plain <- function(x) is.atomic(x) && length(x) == nrow(group)
  if (!"run" %in% names(group) || length(by) == 0 || !all(vapply(group, is_plain, TRUE))) {
    stop_argument(
      "group", "a data frame of `run` and the columns to group by", group,
      'For example: `read_trials(logdir)[c("run", "lr")]`.'
    )
  }
  states <- c("success", "failure", "running", "stopped", "unknown")
  state <- if (length(by) > 1 && all(by[["state"]] %in% states)) by[["state"]]
  table <- list(
    run = as_point_column(group$run, "run", "group$run"),
    name = setting_names(by[is.null(state) | names(by) != "state"]),
    is_running = (state %||% character(nrow(group))) == "running"
  )
  table <- take(table, !duplicated(row_ids(table[c("run", "name")])))
  repeated <- table$run[duplicated(table$run)]
  if (length(repeated) > 0) {
    stop_tfevents(
      "argument", sprintf("`group` puts %s in several groups.", list_names(repeated)),
      "Give each run one row."
    )
  }
  table
}

# A metric that was logged both as a run and as a part of the tag gets one run and tag.
group_by_table <- function(series, table) {
  listed <- trial_of(series$run, table$run)
  row <- match(listed, table$run)
  at <- which(!is.na(row))
  metrics <- metric_name(series$run[at], series$tag[at], listed[at])
  series$tag[at] <- common_tags(metrics, series$tag[at])
  below <- substring(metrics, 1, nchar(metrics) - nchar(series$tag[at]) - 1)
  add_below <- function(names) paste0(names, ifelse(nzchar(below), "/", ""), below)
  series$run[at] <- add_below(listed[at])
  series$group <- replace(table$name[row], at, add_below(table$name[row[at]]))
  c(series, list(is_running = table$is_running[row]))
}

# Such as "lr=0.1, depth=2", for each row of a table. Rows that differ get names that differ.
setting_names <- function(columns) {
  cells <- Map(names(columns), columns, f = function(name, column) {
    column <- without_rounding_errors(column)
    values <- if (is.object(column)) as.character(column) else column
    text <- vapply(values, brief_hparam, "")
    if (length(unique(text)) < length(unique(column))) {
      text <- vapply(values, describe, "")
    }
    paste0(name, "=", text, recycle0 = TRUE)
  })
  readable_text(do.call(paste, c(unname(cells), sep = ", ")))
}

# A pattern on the start of a name also matches the runs below it. The mean of a training and a
# validation curve means nothing, so such a group becomes "adam/train" and "adam/valid".
with_phases_apart <- function(series) {
  phase <- run_phase(series$run)
  has_phase <- !is.na(phase) & !is.na(series$group)
  curve <- row_ids(series[c("group", "tag")])
  is_first <- has_phase & !duplicated(row_ids(list(curve, phase)))
  mixed <- series$group[is_first][duplicated(curve[is_first])]
  at <- which(has_phase & series$group %in% mixed)
  replace(series$group, at, paste(series$group[at], sub(".*/", "", series$run[at]), sep = "/"))
}
