# The points of scalar series, for the page to draw.

# The curves follow each other in columns. Each has at most `most` of its points in the `window` on
# the `axis`. `shared` has sets of `steps`, and says which is the set `of` each series. A curve also
# keeps what it takes to know its value at those, so that means over runs are exact there: the
# points around them, and if it has several values at a step, their `means`. The page can't
# smooth a curve that is not whole, so that comes with the `shifts` by which each of `weights` moves
# its values: unlike the values, those need only 32 bits.
curves_content <- function(board, series, most, weights = double(), window = c(-Inf, Inf),
                           axis = "step", shared = NULL) {
  starts <- vapply(board$runs[unique(gather(series, "run"))], run_start, 1, board = board)
  set <- rep_len(shared$of %||% 0, length(series))
  curves <- Map(series, set, f = function(one, set) {
    start <- starts[[one$run]]
    rows <- rows_in_window(one$points, window, axis, start)
    new_curve(one$points, rows, start, most, weights, shared$steps[[set]])
  })
  shifts <- lapply(seq_along(weights), function(i) {
    shift <- as.double(unlist(lapply(curves, function(curve) curve$shifts[[i]])))
    pack_numbers(shift, if (fits_float32(shift)) 4 else 8)
  })
  list(
    curves = pack_table(c(
      list(series = gather(series, "id"), shared = set - 1),
      gather_columns(curves, c("logged", "kept", "isWhole", "hasMeans"))
    )),
    shared = lapply(unname(shared$steps), pack_numbers),
    step = pack_numbers(gather(curves, "step")),
    value = pack_numbers(gather(curves, "value")),
    means = pack_numbers(gather(curves, "means")),
    elapsed = pack_numbers(gather(curves, "elapsed"), 4),
    weights = I(weights), shifts = shifts
  )
}

# The time of a run's first scalar.
run_start <- function(run, board) {
  series <- all_series(board, run$ids[startsWith(run$keys, "scalar ")])
  min(Inf, vapply(series, function(one) one$facts[[match("started", fact_names)]], 1))
}

# With one more point at each end, so that the line reaches the edges.
rows_in_window <- function(points, window, axis, start) {
  count <- length(points$step)
  if (all(is.infinite(window))) {
    return(seq_len(count))
  }
  x <- if (axis == "step") points$step else points$wall_time - start
  first <- min(which(x >= window[[1]]), count + 1) - 1
  last <- max(which(x <= window[[2]]), 0) + 1
  seq(max(1, min(first, last)), min(count, max(first, last)))
}

new_curve <- function(points, rows, start, most, weights, shared) {
  kept <- rows
  if (length(rows) > most) {
    values <- if (length(rows) == length(points$value)) points$value else points$value[rows]
    kept <- rows[is_in_outline(rep.int(1L, length(rows)), values, most)]
  }
  if (!is.null(shared) && length(kept) < length(points$step)) {
    kept <- sort(union(kept, rows_around(points$step, shared)))
  }
  is_whole <- length(kept) == length(points$step)
  value <- points$value[kept]
  shift <- function(weight) {
    smoothed <- smooth_values(rep.int(1L, length(points$value)), points$value, weight)
    replace(smoothed[kept] - value, !is.finite(value), 0)
  }
  has_means <- !is.null(shared) && !is_whole && is.unsorted(points$step, strictly = TRUE)
  means <- if (has_means) {
    one_to_a_step(c(points[c("step", "value")], list(series = integer(length(points$step)))))
  }
  list(
    hasMeans = has_means, means = means$value[match(points$step[kept], means$step)],
    logged = length(rows), kept = length(kept), isWhole = is_whole,
    step = points$step[kept], value = value, elapsed = points$wall_time[kept] - start,
    shifts = if (!is_whole) lapply(weights, shift)
  )
}

# The rows that give a curve's value at the `wanted` steps: one at each, or else one on either side.
rows_around <- function(steps, wanted) {
  before <- findInterval(wanted, steps)
  is_between <- before > 0 & before < length(steps) & steps[pmax(before, 1)] != wanted
  c(before[before > 0], before[is_between] + 1L)
}

# Steps spread over a series, for all the series of its tag to keep.
shared_steps <- function(series, most, window = c(-Inf, Inf)) {
  steps <- series$points$step
  steps <- steps[steps >= window[[1]] & steps <= window[[2]]]
  steps[spread_positions(length(steps), most)]
}

# The most that each may have for all to fit the budget. Small ones leave room for the rest.
fair_share <- function(sizes, budget) {
  sizes <- sort(sizes)
  shares <- (budget - cumsum(sizes) + sizes) %/% rev(seq_along(sizes))
  min(Inf, utils::head(shares[shares < sizes], 1))
}
