# A board's series: its `id`, `run`, `tag` and `kind`, and
# - `points`: the `step` and `wall_time` of those that survive restarts, with a scalar's `value` or
#   else the place of the payload, which is not held;
# - `restarts`: for each, the position `at` of the point that followed it, how many points it
#   `dropped`, and the steps that they went `from` and `to`;
# - `facts`: the numbers that tables show.

extend_series <- function(series, points) {
  series$points <- if (is.null(series$points)) points else Map(c, series$points, points)
  if (is.unsorted(series$points$step, strictly = TRUE)) {
    series <- apply_restarts(series)
  }
  series$facts <- series_facts(series)
  series
}

apply_restarts <- function(series) {
  step <- series$points$step
  blank <- character(length(step))
  is_kept <- is_current(list(run = blank, tag = blank, step = step))
  # For each point, the position among the survivors of itself or else of the next one.
  heir <- cumsum(is_kept) + !is_kept
  old <- series$restarts
  at <- c(heir[old$at], heir[!is_kept])
  from <- c(old$from, step[!is_kept])
  to <- c(old$to, step[!is_kept])
  is_first <- differs_from_previous(sort(at))
  series$restarts <- list(
    at = sort(at)[is_first],
    dropped = c(rowsum(c(old$dropped, rep(1, sum(!is_kept))), at)),
    from = from[order(at, from)][is_first],
    to = to[order(at, -to)][is_first]
  )
  series$points <- take(series$points, is_kept)
  series
}

fact_names <- c(
  "count", "dropped", "started", "firstStep", "lastStep", "last", "min", "minStep", "max", "maxStep"
)

series_facts <- function(series) {
  step <- series$points$step
  value <- series$points$value %||% NaN
  value[is_placeholder(series$tag, step, value)] <- NaN
  count <- length(step)
  lowest <- which.min(value)[1]
  highest <- which.max(value)[1]
  c(
    count, sum(series$restarts$dropped), min(series$points$wall_time), step[[1]], step[[count]],
    value[count], value[lowest], step[lowest], value[highest], step[highest]
  )
}

facts_table <- function(series) {
  facts <- vapply(series, `[[`, double(length(fact_names)), "facts")
  named(lapply(seq_along(fact_names), function(row) facts[row, ]), fact_names)
}

# The largest restarts of each series, as one table.
restarts_table <- function(series, most = 20) {
  gather_columns(lapply(series, function(one) {
    if (!is.null(one$restarts)) {
      largest <- take(one$restarts, sort(utils::head(order(-one$restarts$dropped), most)))
      about <- list(series = rep(one$id, length(largest$at)), step = one$points$step[largest$at])
      c(about, largest[c("dropped", "from", "to")])
    }
  }), c("series", "step", "dropped", "from", "to"))
}

# As bind_tables(), for tables that may be NULL, or none.
gather_columns <- function(tables, columns) named(lapply(columns, gather, values = tables), columns)

# At most `most` positions from 1 to `count`, with both ends.
spread_positions <- function(count, most) {
  if (count <= most) seq_len(count) else spread_evenly(seq_len(count), most)
}
