# Work on series: the rows of a table that have one `run` and `tag`, in the order of the file.

# Numbers the series, in order of appearance.
series_ids <- function(rows) {
  .Call(ffi_series_ids, enc2utf8(as.character(rows$run)), enc2utf8(as.character(rows$tag)))
}

# For each row, the first of `others` that is of the same series.
match_series <- function(rows, others) {
  ids <- series_ids(list(run = c(rows$run, others$run), tag = c(rows$tag, others$tag)))
  is_own <- seq_along(ids) <= length(rows$run)
  match(ids[is_own], ids[!is_own])
}

# Which points survive restarts: those that no later point of their series supersedes by having the
# same or an earlier step. A row without a tag, which the reader gives on request for the mark that
# resume_logdir() leaves, counts as a point of every series in its run.
is_current <- function(rows) {
  ids <- series_ids(rows)
  restarts <- NULL
  if (anyNA(rows$tag)) {
    series <- take(rows[c("run", "tag")], !duplicated(ids))
    marks <- which(is.na(series$tag))
    restarts <- c(0L, c(0L, marks)[match(series$run, series$run[marks], nomatch = 0) + 1])
  }
  .Call(ffi_mark_current, ids, as.double(rows$step), restarts)
}

drop_superseded <- function(rows) {
  current <- is_current(rows)
  if (all(current)) rows else take(rows, current)
}

# The same for the rows of a scan, which knows if there is anything to drop.
current_rows <- function(scan) if (scan$has_repeats) drop_superseded(scan$rows) else scan$rows

# For each series, the rows of its `best` and its `last` point.
find_landmarks <- function(rows, goal) {
  .Call(ffi_find_landmarks, series_ids(rows), rows$value, goal == "max")
}

# Seconds since the first point of each point's run.
elapsed_seconds <- function(points) {
  run <- match(points$run, unique(points$run))
  by_time <- order(points$wall_time, method = "radix")
  first <- by_time[match(seq_len(max(0L, run)), run[by_time])]
  points$wall_time - points$wall_time[first][run]
}

smooth_values <- function(ids, values, weight) {
  if (weight == 0) values else .Call(ffi_smooth, ids, values, weight)
}

# Which points to keep so that a series has at most `most`, and still its ends, spikes and gaps.
is_in_outline <- function(ids, values, most) {
  # A stretch keeps up to three points, and both ends are kept besides.
  stretches <- max(1, (most - 2) %/% 3)
  is_kept <- rep.int(TRUE, length(ids))
  for (rows in split(seq_along(ids), ids)[tabulate(ids) > most]) {
    is_kept[rows] <- .Call(ffi_mark_outline, values[rows], ceiling(length(rows) / stretches))
  }
  is_kept
}
