# Work on series: the rows of a table that have one `run` and `tag`, in the order of their steps.

# Numbers the series, in order of appearance.
series_ids <- function(rows) row_ids(list(rows$run, rows$tag))

# The same for spans, where each kind of value under a tag is a series.
span_series <- function(spans) row_ids(spans[c("run", "tag", "kind")])

# For each row, the first of `others` that is of the same series.
match_series <- function(rows, others) match_rows(rows[c("run", "tag")], others)

# Whether each span is part of a series with several steps. It may have only one itself.
is_in_curve <- function(spans) {
  series <- series_ids(spans)
  series %in% series[spans$last != spans$first[match(series, series)]]
}

# The step from which the points of each span are no longer part of its curve.
step_limits <- function(spans) pmin(spans$replaced_from, spans$overtaken_from)

# Whether each span is part of a curve.
has_points <- function(spans) !spans$is_bookkeeping & spans$first < step_limits(spans)

# The last step of each span in its curve. Where uneven steps were cut, the last before the cut.
last_steps <- function(spans) {
  highest <- step_limits(spans) - 1
  cut <- which(highest < spans$last)
  excess <- (highest[cut] - spans$first[cut]) %% pmax(spans$stride[cut], 1)
  replace(spans$last, cut, highest[cut] - excess)
}

# As cummax(), within each of the groups, which are each in one piece.
running_max <- function(values, groups) {
  rows <- order(match(groups, groups), values, method = "radix")
  values[rows[cummax(order(rows))]]
}

# Steps are integers wherever they all fit.
narrow_steps <- function(steps) {
  largest <- max(max(0, steps, na.rm = TRUE), -min(0, steps, na.rm = TRUE))
  if (largest <= .Machine$integer.max) as.integer(steps) else steps
}

# For each series, the rows of its `best` and its `last` point.
find_landmarks <- function(rows, goal, ids = series_ids(rows)) {
  .Call(ffi_find_landmarks, ids, cost_of(rows$value, goal))
}

smooth_values <- function(ids, values, weight) {
  if (weight == 0) values else .Call(ffi_smooth, ids, values, weight)
}

# More points than a screen can tell apart.
most_in_curve <- 6000

# Which points to keep so that a series has at most `most`, and still its ends, spikes and gaps.
# Each series must be in one piece.
is_in_outline <- function(ids, values, most) .Call(ffi_thin, ids, values, most)

# For each of `wanted`, a table of `id` and `step`, the row of `points` that has that id and the
# latest step up to that one; or NA. In `points`, the steps of each id rise.
last_point_by <- function(wanted, points) {
  count <- length(points$id)
  ids <- c(points$id, wanted$id)
  rows <- order(ids, c(points$step, wanted$step), method = "radix")
  latest <- c(NA, rows)[cummax(ifelse(rows <= count, seq_along(rows), 0)) + 1]
  found <- latest[order(rows)][count + seq_along(wanted$id)]
  is_found <- points$id[found] == wanted$id & !is.na(wanted$step)
  replace(found, !is_found %in% TRUE, NA)
}

# The range of the finite values, less those that are far beyond the middle nine tenths of them.
inlier_range <- function(values) {
  values <- sort(values[is.finite(values)])
  trimmed <- ceiling(0.05 * length(values))
  if (length(values) < 5) {
    return(if (length(values) > 0) range(values) else c(NA_real_, NA_real_))
  }
  middle <- values[c(1 + trimmed, length(values) - trimmed)]
  reach <- 1.5 * diff(middle)
  range(values[values >= middle[[1]] - reach & values <= middle[[2]] + reach])
}

# The `lower` and `upper` ends of the t interval for each `mean` of `n` values with this `sd`.
t_interval <- function(statistics, level) {
  n <- replace(statistics$n, statistics$n < 2, NA)
  margin <- stats::qt((1 + level) / 2, n - 1) * statistics$sd / sqrt(n)
  list(lower = statistics$mean - margin, upper = statistics$mean + margin)
}
