#' Summarise scalars over seeds or folds
#'
#' Puts runs into groups by their names, and summarises each group's values at each tag and step.
#' [plot()][plot.tfevents_scalars] draws the result as a mean with a band.
#'
#' Points that a restart superseded do not count, and a message says so. A run that has `NaN` at a
#' step makes the group's statistics `NaN` there, so that a seed that diverged cannot go unseen; to
#' leave such points out, pass `scalars[is.finite(scalars$value), ]`.
#'
#' @param scalars The result of [read_scalars()], or some of its rows.
#' @param group A Perl-style regular expression on the run's name, whose first capture names the
#'   group. Runs that it does not match are left out, with a message.
#' @return A data frame with a row for each `group`, `tag` and `step`, in that order: the `mean`,
#'   `sd`, `min` and `max` of the values, and the number of runs that have one, `n`. `sd` is `NA`
#'   where `n` is 1. It has the class `tfevents_run_summary` too, for its `plot()` method.
#' @family views
#' @examples
#' logdir <- tempfile()
#' for (rate in c(0.05, 0.2)) {
#'   for (seed in 1:5) {
#'     with_logdir(file.path(logdir, sprintf("rate%s/seed%d", rate, seed)), for (step in 1:30) {
#'       log_event(loss = exp(-rate * step) + runif(1, 0, 0.2), step = step)
#'     })
#'   }
#' }
#' by_rate <- summarise_runs(read_scalars(logdir), group = "(.*)/seed")
#' head(by_rate)
#' plot(by_rate)
#' @export
summarise_runs <- function(scalars, group) {
  points <- current_points(scalars, c("run", "tag", "step", "value"))
  pattern <- as_capturing_pattern(group)
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "summarise")
  }
  runs <- unique(points$run)
  points$group <- group_runs(runs, pattern)[match(points$run, runs)]
  points <- take(points, !is.na(points$group))

  position <- function(names) match(names, sort_names(names))
  points <- take(points, order(
    position(points$group), position(points$tag), points$step, points$value,
    method = "radix"
  ))
  keys <- points[c("group", "tag", "step")]
  is_first <- Reduce(`|`, lapply(keys, differs_from_previous))
  statistics <- summarise_sorted(points$value, is_first)
  new_data_frame(c(take(keys, is_first), statistics), "tfevents_run_summary")
}

as_capturing_pattern <- function(pattern, arg = label(substitute(pattern))) {
  converted <- as_string(pattern, arg)
  trial <- tryCatch(suppressWarnings(regexpr(converted, "", perl = TRUE)), error = function(e) NULL)
  if (is.null(attr(trial, "capture.start"))) {
    stop_argument(
      arg, "a valid regular expression with a capture", pattern,
      'Put parentheses round the part that names the group, as in "(.*)/seed".'
    )
  }
  converted
}

# NA for a run that the pattern does not match.
group_runs <- function(runs, pattern) {
  found <- regexpr(pattern, runs, perl = TRUE)
  start <- attr(found, "capture.start")[, 1]
  groups <- substring(runs, start, start + attr(found, "capture.length")[, 1] - 1)
  missed <- found == -1
  if (any(missed)) {
    problem <- if (all(missed)) "matches none of the runs" else "leaves out these runs"
    inform_tfevents(
      "unmatched",
      sprintf("`group` (%s) %s: %s.", quoted(pattern), problem, list_names(runs[missed]))
    )
  }
  replace(groups, missed, NA)
}

# `values` is in cells that start at `is_first`, each sorted with NaN last.
summarise_sorted <- function(values, is_first) {
  cell <- cumsum(is_first)
  n <- tabulate(cell, sum(is_first))
  sum_cells <- function(x) c(rowsum(x, cell, reorder = FALSE))
  mean <- sum_cells(values) / n
  sd <- sqrt(sum_cells((values - mean[cell])^2) / (n - 1))
  max <- values[cumsum(n)]
  min <- replace(values[is_first], is.na(max), max[is.na(max)])
  list(mean = mean, sd = replace(sd, n == 1, NA), min = min, max = max, n = n)
}
