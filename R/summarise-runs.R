#' Summarise scalars over seeds or folds
#'
#' Puts runs into groups, and summarises each group's values at each tag and step.
#' [plot()][plot.tfevents_scalars] draws the result as a mean with a band.
#'
#' A run that has `NaN` at a
#' step makes the group's statistics `NaN` there, so that a seed that diverged cannot go unseen; to
#' leave such points out, pass `scalars[is.finite(scalars$value), ]`.
#'
#' Once some runs have ended, as with early stopping, a mean of the rest says little about the
#' group. By default a message says so, and the plot's line is dashed from there on.
#'
#' @param scalars The result of [read_scalars()], or some of its rows.
#' @param group A Perl-style regular expression on the run's name, whose first capture names the
#'   group. Or a data frame of `run` and the columns to group by, such as
#'   `read_trials(logdir)[c("run", "lr")]`; the runs below those stay apart, in groups such as
#'   `"lr=0.1/valid"`. Runs that it does not match are left out, with a message.
#' @param ... Must be empty.
#' @param align What a run gives at a step that only others logged: `"exact"`, nothing; or
#'   `"interpolate"`, the value on the straight line between its points on either side.
#' @param ended What happens after a run's last step: `"drop"` goes on with the other runs,
#'   `"truncate"` ends the group's curve there, and `"carry"` repeats the run's last value.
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
summarise_runs <- function(scalars, group, ..., align = c("exact", "interpolate"),
                           ended = c("drop", "truncate", "carry")) {
  check_dots_empty(...)
  points <- current_points(scalars, c("run", "tag", "step", "value"))
  name_groups <- as_grouping(group)
  align <- as_choice(align, c("exact", "interpolate"))
  ended <- as_choice(ended, c("drop", "truncate", "carry"))
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "summarise")
  }
  runs <- unique(points$run)
  groups <- name_groups(runs)
  inform_ungrouped(runs, is.na(groups))
  points$group <- groups[match(points$run, runs)]
  points <- take(points, !is.na(points$group))
  inform_mixed_sets(points)

  layout <- lay_out_cells(points)
  cells <- layout$cells
  statistics <- .Call(
    ffi_summarise_series, layout$members, as.double(cells$step), cells$curve_end,
    align == "interpolate", ended == "carry"
  )
  statistics$sd[statistics$n == 1] <- NA
  is_kept <- ended != "truncate" | cells$ended == 0
  if (ended == "drop") {
    inform_ended(cells)
  }
  has_gap <- statistics$n + cells$ended * (ended != "carry") < cells$runs
  inform_gaps(take(cells, has_gap & is_kept), align)
  columns <- c(cells[c("group", "tag", "step")], statistics)
  summary <- new_data_frame(take(columns, is_kept), "tfevents_run_summary")
  attr(summary, "solid_until") <- if (any(statistics$n < cells$runs)) last_whole_cells(cells, ended)
  summary
}

# A *curve* is one group and tag, and a *cell* is one step of it. Returns the `members` as C takes
# them, and the `cells`, each with its curve's last cell, its number of `runs` and how many `ended`.
lay_out_cells <- function(points) {
  position <- function(names) match(names, sort_names(names))
  keys <- list(position(points$group), position(points$tag), points$step)
  rows <- do.call(order, c(keys, method = "radix"))
  changes <- lapply(take(keys, rows), differs_from_previous)
  starts_cell <- Reduce(`|`, changes)
  members <- list(series = series_ids(points), cell = integer(length(rows)), value = points$value)
  members$cell[rows] <- cumsum(starts_cell)

  cells <- take(points[c("group", "tag", "step")], rows[starts_cell])
  curve <- cumsum((changes[[1]] | changes[[2]])[starts_cell])
  cells$curve_end <- cumsum(tabulate(curve))[curve]
  endings <- tabulate(members$cell[!duplicated(members$series, fromLast = TRUE)], length(curve))
  ended_before <- cumsum(endings) - endings
  cells$ended <- ended_before - ended_before[match(curve, curve)]
  cells$runs <- (cells$ended + endings)[cells$curve_end]
  list(members = members, cells = cells)
}

# For each curve, the last step up to which its statistics are of all its runs.
last_whole_cells <- function(cells, ended) {
  whole <- take(cells, ended == "carry" | cells$ended == 0)
  last <- take(whole, !duplicated(whole$curve_end, fromLast = TRUE))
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
