# What the live page may ask for. Each route takes the board and a parsed query.

board_routes <- function() {
  list(
    index = index_route, curves = curves_route, histograms = histograms_route,
    steps = steps_route, frame = frame_route, trial = trial_route
  )
}

index_route <- function(board, query) {
  since <- query_numbers(query, "since", default = 0)
  relist_board(board)
  read_board(board, seconds = 0.1)
  update_trials(board)
  if (since == board$version && !is_blank(board)) {
    return(list(version = board$version))
  }
  index_content(board, since)
}

curves_route <- function(board, query) {
  series <- query_series(board, query, "series", "scalar", most = 500)
  most <- query_numbers(query, "most", 5, default = most_in_curve)
  weight <- query_numbers(query, "smoothing", 0, 0.999, default = 0)
  window <- query_numbers(query, "window", count = 2, default = c(-Inf, Inf))
  axis <- if (query_numbers(query, "elapsed", default = 0) == 1) "elapsed" else "step"
  shared <- if (!is.null(query[["align"]])) {
    align <- query_series(board, query, "align", "scalar")[[1]]
    list(steps = list(shared_steps(align, most, window)), of = 1)
  }
  curves_content(board, series, most, weight[weight > 0], window, axis, shared)
}

histograms_route <- function(board, query) {
  histograms_content(query_series(board, query, "series", "histogram")[[1]])
}

steps_route <- function(board, query) {
  pack_numbers(query_series(board, query, "series", frame_kinds())[[1]]$points$step)
}

frame_route <- function(board, query) {
  series <- query_series(board, query, "series", frame_kinds())[[1]]
  steps <- which(series$points$step == query_numbers(query, "step"))
  at <- steps[query_numbers(query, "nth", 0, default = 0) + 1]
  if (is.na(at)) {
    stop_tfevents("request", "The series has no such step.")
  }
  frame_content(series$kind, take(series$points, at))
}

trial_route <- function(board, query) {
  ids <- vapply(board$runs, `[[`, 1, "id")
  at <- match(query_numbers(query, "run"), ids)
  if (is.na(at)) {
    stop_tfevents("request", "There is no such run.")
  }
  session_content(board$runs[[at]])
}

# `count` is how many there may be.
query_numbers <- function(query, name, min = -Inf, max = Inf, count = 1, default = NULL) {
  numbers <- query[[name]] %||% default
  if (!length(numbers) %in% count || anyNA(numbers) || any(numbers < min | numbers > max)) {
    stop_tfevents("request", sprintf("`%s` is missing or out of range.", name))
  }
  numbers
}

query_series <- function(board, query, name, kinds, most = 1) {
  ids <- query_numbers(query, name, 1, length(board$series), count = seq_len(most))
  series <- all_series(board, unique(ids))
  is_found <- length(series) == length(ids) && all(gather(series, "id") == ids)
  if (!is_found || !all(gather(series, "kind") %in% kinds)) {
    stop_tfevents("request", "There is no such series.")
  }
  series
}
