# The points of scalar series, for the page to draw.
#
# The curves follow each other in columns. Each has at most `most` of its points in the `window` on
# the `axis`.
#
# The page averages thinned curves at the `shared` steps: `shared$steps` has some sets of steps, and
# `shared$of` the set of each series. So a curve also keeps its points at or around those steps, and
# if it has several values at a step, it comes with their `means`.
#
# The page can't smooth a curve that is not whole. Such a curve comes with the `shifts` by which
# each of `weights` moves its values. Unlike the values, those need only 32 bits.
curves_content <- function(board, series, most, weights = double(), window = c(-Inf, Inf),
                           axis = "step", shared = NULL) {
  set <- rep_len(shared$of %||% 0, length(series$id))
  curves <- list(
    points = series$points, start = run_starts(board, series$run),
    shared = if (is.null(shared)) vector("list", length(set)) else shared$steps[set]
  )
  chart <- list(most = most, window = window, is_by_time = axis != "step", weights = weights)
  drawn <- .Call(ffi_draw_curves, curves, chart)
  shifts <- drawn[-seq_along(drawn_columns)]
  drawn <- named(drawn[seq_along(drawn_columns)], drawn_columns)
  about <- c(list(series = series$id, shared = set - 1), drawn[drawn_columns[1:4]])
  c(pack_table(drawn[c("step", "value", "means")]), list(
    curves = pack_table(about), shared = lapply(unname(shared$steps), pack_numbers),
    elapsed = pack_numbers(drawn$elapsed, 4), weights = I(weights),
    shifts = lapply(shifts, function(shift) pack_numbers(shift, if (fits_float32(shift)) 4 else 8))
  ))
}

# As tfe_drawn in src/core/drawing.h. The first four have a number for each curve.
drawn_columns <- c("logged", "kept", "isWhole", "hasMeans", "step", "value", "elapsed", "means")

# The time of each run's first scalar.
run_starts <- function(board, runs) {
  distinct <- unique(runs)
  run <- match(board$shown$run, distinct)
  at <- which(!is.na(run) & board$shown$kind == "scalar")
  extremes(board$shown$started[at], run[at], min)[match(runs, distinct)]
}

# Steps spread over one series, for all the series of its tag to keep.
shared_steps <- function(series, most, window = c(-Inf, Inf)) {
  steps <- bind_points(series)$step
  steps <- steps[steps >= window[[1]] & steps <= window[[2]]]
  steps[spread_positions(length(steps), most)]
}

# At most `most` positions from 1 to `count`, with both ends.
spread_positions <- function(count, most) {
  if (count <= most) seq_len(count) else spread_evenly(seq_len(count), most)
}

# The most that each may have for all to fit the budget. Small ones leave room for the rest.
fair_share <- function(sizes, budget) {
  sizes <- sort(sizes)
  shares <- (budget - cumsum(sizes) + sizes) %/% rev(seq_along(sizes))
  min(Inf, utils::head(shares[shares < sizes], 1))
}
