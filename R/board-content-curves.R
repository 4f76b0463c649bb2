# The points of scalar series, for the page to draw.
#
# The curves follow each other in columns. Each has at most `most` of its points in the `window` on
# the `axis`.
#
# The page averages thinned curves at the `shared` steps: `shared$steps` has some sets of steps,
# `shared$of` the set of each series, and `shared$best` any further steps for it. So a curve also
# keeps its points at or around those steps, and if it has several values at a step, it comes with
# their `means`.
#
# The page can't smooth a curve that is not whole. Such a curve comes with the `shifts` by which
# each of `weights` moves its values. Unlike the values, those need only 32 bits.
curves_content <- function(board, series, most, weights = double(), window = c(-Inf, Inf),
                           axis = "step", shared = NULL) {
  set <- rep_len(shared$of %||% 0, length(series$id))
  curves <- list(
    points = series$points, start = run_starts(board)[match(series$run, board$runs$name)],
    shared = if (is.null(shared)) vector("list", length(set)) else steps_to_keep(shared, set)
  )
  chart <- list(most = most, window = window, is_by_time = axis != "step", weights = weights)
  drawn <- .Call(ffi_draw_curves, curves, chart)
  shifts <- drawn[-seq_along(drawn_columns)]
  drawn <- named(drawn[seq_along(drawn_columns)], drawn_columns)
  about <- c(list(series = series$id, shared = set - 1), shared$best, drawn[drawn_columns[1:4]])
  c(pack_table(drawn[c("step", "value", "means")]), list(
    curves = pack_table(about), shared = lapply(unname(shared$steps), pack_numbers),
    elapsed = pack_numbers(drawn$elapsed, 4), weights = I(weights),
    shifts = lapply(shifts, function(shift) pack_numbers(shift, if (fits_float32(shift)) 4 else 8))
  ))
}

# For each series, its shared steps in rising order.
steps_to_keep <- function(shared, set) {
  sets <- shared$steps[set]
  steps <- as.double(c(unlist(sets), unlist(shared$best)))
  series <- c(rep.int(seq_along(set), lengths(sets)), rep(seq_along(set), length(shared$best)))
  rows <- order(steps, na.last = NA, method = "radix")
  unname(split(steps[rows], factor(series[rows], seq_along(set))))
}

# As tfe_drawn in src/core/drawing.h. The first four have a number for each curve.
drawn_columns <- c("logged", "kept", "isWhole", "hasMeans", "step", "value", "elapsed", "means")

# For each of the `wanted` series, the steps at which the mean of its setting is `lowest`, `highest`
# and `nearest` to zero. Thinned curves that keep these give the table of summarise_trials().
best_mean_steps <- function(board, wanted) {
  places <- run_places(board)
  series <- series_of_kind(board, "scalar")
  metric <- metric_of(board, series)
  trial <- match(places$trial[match(series$run, places$run)], board$trials$run)
  series$member <- row_ids(list(trial, metric))
  settings <- trial_settings(board)
  series$curve <- row_ids(list(settings$id[trial], metric))
  series$weight <- settings$weight[trial]
  series$carries <- !is_under_way(board$trials)[trial]
  curves <- series$curve[match(wanted$id, series$id)]

  is_sound <- !is.na(trial) & !has_failed(board$trials)[trial] & !series$gives_way
  series <- take(series, is_sound & series$curve %in% curves)
  latest <- extremes(series$last_step, series$member, max)[series$member]
  has_diverged <- series$last_step == latest & !is.finite(series$last)
  cells <- setting_means(take(series, !series$member %in% series$member[has_diverged]))
  lapply(c(lowest = "min", highest = "max", nearest = "zero"), function(goal) {
    cells$step[find_landmarks(cells, goal, cells$curve)$best[curves]]
  })
}

# The `curve`, `step` and `value` of each mean. Most curves are of one series with one value at each
# step, which is its own mean.
setting_means <- function(series) {
  points <- bind_points(series)[c("step", "value")]
  points$curve <- rep.int(series$curve, series$count)
  if (any(series$weight != 1)) {
    points$value <- points$value * rep.int(series$weight, series$count)
  }
  is_repeat <- !differs_from_previous(points$step) & !differs_from_previous(points$curve)
  averaged <- c(series$curve[duplicated(series$curve)], points$curve[is_repeat])
  if (length(averaged) == 0) {
    return(points)
  }
  is_averaged <- points$curve %in% averaged
  members <- list(series = series$member, carries = series$carries)
  cells <- mean_curves(take(c(points, lapply(members, rep.int, series$count)), is_averaged))
  means <- take(list(step = cells$step, value = cells$mean, curve = cells$curve), !cells$has_gap)
  bind_tables(list(take(points, !is_averaged), means))
}

# Steps spread over one series, for all the series of its tag to keep.
shared_steps <- function(series, most, window = c(-Inf, Inf)) {
  steps <- bind_points(series)$step
  steps <- steps[steps >= window[[1]] & steps <= window[[2]]]
  steps[spread_positions(length(steps), most)]
}
