#' Summarise scalars over seeds or folds
#'
#' Puts runs into groups, and summarises each group's values at each tag and step.
#' [plot()][plot.tfevents_scalars] draws the result as a mean with a band.
#'
#' By default every run counts at every step from its first on. Between two of its points it has the
#' value on the straight line, and once it has ended it keeps its last value. So a group does not
#' improve because its worst runs stopped early. The mean is the curve that the board draws and that
#' [summarise_trials()] scores, given the same trials.
#'
#' Several values of a run at one step count as their mean. A run that has `NaN` at a step
#' makes the group's statistics `NaN` there, so that a seed that diverged cannot go unseen.
#'
#' @param scalars The result of [read_scalars()], or some of its rows.
#' @param group A Perl-style regular expression on the run's name, whose first capture names the
#'   group. Or a data frame of `run` and the columns to group by, such as
#'   `read_trials(logdir)[c("run", "lr")]`; the runs below those stay apart, in groups such as
#'   `"lr=0.1/valid"`. Runs that it does not match are left out, with a message. Add the column
#'   `state` of [read_trials()] while a sweep goes on: it is not grouped by, but keeps the trials
#'   that are running from being carried.
#' @param ... Must be empty.
#' @param align What a run gives at a step that only others logged: `"interpolate"`, the value on
#'   the straight line between its points on either side; or `"exact"`, nothing.
#' @param ended What happens after a run's last step: `"carry"` repeats its last value, `"drop"`
#'   goes on with the other runs, and `"truncate"` ends the group's curve there. A plot's line is
#'   dashed where runs have dropped out.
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
  points <- current_points(scalars, c("run", "tag", "step", "value"))
  put_in_groups <- as_grouping(group)
  align <- as_choice(align, c("interpolate", "exact"))
  ended <- as_choice(ended, c("carry", "drop", "truncate"))
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "summarise")
  }
  ids <- series_ids(points)
  series <- put_in_groups(take(points[c("run", "tag")], !duplicated(ids)))
  inform_ungrouped(series$run, is.na(series$group))
  inform_mixed_phases(take(series, !is.na(series$group)))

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

  if (ended == "drop") {
    inform_ended(cells)
  }
  is_kept <- ended != "truncate" | cells$ended == 0
  inform_gaps(take(cells, cells$has_gap & is_kept), align)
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

inform_ended <- function(cells) {
  groups <- cells$group[cells$ended > 0]
  if (length(groups) > 0) {
    inform_tfevents(
      "ended", sprintf("Some runs end before the others in %s.", list_names(groups)),
      "From there on the statistics are of the rest, and a plot's line is dashed.",
      'Use `ended = "truncate"` to stop there, or `"carry"` to repeat their last values.'
    )
  }
}

inform_gaps <- function(cells, align) {
  if (length(cells$group) > 0) {
    verb <- if (align == "exact") "log" else "start"
    inform_tfevents(
      "align", sprintf("The runs of %s %s at different steps.", list_names(cells$group), verb),
      "At a step, only the runs that have a value count; see `n`.",
      if (align == "exact") 'Use `align = "interpolate"` to average them all.'
    )
  }
}
