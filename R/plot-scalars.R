# The figures of read_scalars() and summarise_runs().

run_summary_columns <- c("group", "tag", "step", "mean", "sd", "min", "max")

scalars_figure <- function(scalars, options, x_axis = "step", arg = "x") {
  x_axis <- if (identical(x_axis, c("step", "elapsed", "wall_time"))) "step" else as_string(x_axis)
  points <- current_points(scalars, arg = arg)
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "plot")
    return(NULL)
  }
  points$y <- points$value
  placed <- if (x_axis == "step") {
    list(points = c(points, list(x = as.double(points$step))), axis = new_axis("Step", "step"))
  } else if (x_axis %in% c("elapsed", "wall_time")) {
    place_by_time(points, x_axis, arg)
  } else if (x_axis == "layer" && !"layer" %in% points$tag) {
    place_by_layer(points)
  } else {
    place_by_tag(points, x_axis)
  }
  new_figure(placed$points[c("run", "tag", "x", "y")], options, placed$axis, placed$notes)
}

# Each place_*() returns the `points` with their `x`, the `axis`, and any `notes`.

place_by_time <- function(points, x_axis, arg) {
  if (!isTRUE(all(abs(points$wall_time) < 1e11))) {
    stop_tfevents(
      "argument", sprintf("`%s$wall_time` has values that are not times.", arg),
      'Leave those rows out, or use `x_axis = "step"`.'
    )
  }
  if (x_axis == "wall_time") {
    points$x <- .POSIXct(points$wall_time)
    return(list(points = points, axis = new_axis("Time", "time")))
  }
  seconds <- elapsed_seconds(points)
  units <- c(seconds = 1, minutes = 60, hours = 3600, days = 86400)
  unit <- units[max(1, which(3 * units <= max(seconds)))]
  points$x <- seconds / unit[[1]]
  list(points = points, axis = new_axis(sprintf("Elapsed time (%s)", names(unit))))
}

# A point's place is the tag's latest value in its run.
place_by_tag <- function(points, tag) {
  if (!tag %in% points$tag || all(points$tag == tag)) {
    stop_argument(
      "x_axis", '"step", "elapsed", "wall_time", "layer", or one of several tags in the table', tag,
      sprintf("It has %s. Read that tag along with the others.", list_names(points$tag))
    )
  }
  points$id <- match(points$run, points$run)
  clock <- take(points, points$tag == tag)
  points <- take(points, points$tag != tag)
  points$x <- clock$value[last_point_by(points, clock)]
  is_placed <- is.finite(points$x)
  notes <- if (!all(is_placed)) {
    sprintf("Left out %s with no %s by then.", count_of(sum(!is_placed), "point"), quoted(tag))
  }
  is_whole <- all(points$x[is_placed] == round(points$x[is_placed]))
  axis <- new_axis(tag, if (is_whole) "step" else "plain")
  list(points = take(points, is_placed), axis = axis, notes = notes)
}

# For tags such as "gradient_norm/body.0.weight": a panel for each measure, with its layers in the
# order of logging, and a line for each of a few steps.
place_by_layer <- function(points, most_steps = 5) {
  has_layer <- grepl("./.", points$tag)
  if (!any(has_layer)) {
    stop_tfevents(
      "argument", '`x_axis = "layer"` needs tags such as "<measure>/<layer>".',
      sprintf("The table has %s.", list_names(points$tag))
    )
  }
  others <- length(unique(points$tag[!has_layer]))
  points <- take(points, has_layer)
  measure_of <- function(tags) sub("/.*", "", tags)
  tags <- unique(points$tag)
  tags <- tags[order(match(measure_of(tags), measure_of(tags)))]
  points$x <- match(points$tag, tags)
  points$tag <- measure_of(points$tag)

  is_shown <- logical(length(points$x))
  for (rows in split(seq_along(is_shown), series_ids(points))) {
    steps <- points$step[rows]
    is_shown[rows] <- steps %in% spread_evenly(sort(unique(steps)), most_steps)
  }
  prefix <- if (length(unique(points$run)) > 1) paste0(points$run, ", ") else ""
  points$run <- paste0(prefix, "step ", format_step(points$step))
  points <- take(points, is_shown)
  list(
    points = take(points, order(series_ids(points), points$x)),
    axis = new_axis("Layer", "names", sub("^[^/]*/", "", tags)),
    notes = c(
      if (!all(is_shown)) sprintf("Shows %d steps, spread evenly.", most_steps),
      if (others > 0) sprintf("Left out %s with no layer.", count_of(others, "tag"))
    )
  )
}

run_summary_figure <- function(summary, options, band = "sd", arg = "x") {
  band <- if (identical(band, c("sd", "range"))) "sd" else as_choice(band, c("sd", "range", "ci"))
  if (!all(c(run_summary_columns, if (band == "ci") "n") %in% names(summary))) {
    stop_argument(arg, "all the columns that `summarise_runs()` gives", summary)
  }
  if (nrow(summary) == 0) {
    inform_no_scalars(summary, "plot")
    return(NULL)
  }
  edges <- switch(band,
    sd = list(lower = summary$mean - summary$sd, upper = summary$mean + summary$sd),
    range = list(lower = summary$min, upper = summary$max),
    ci = t_interval(summary, level = 0.95)
  )
  points <- c(edges, list(
    run = as.character(summary$group), tag = as.character(summary$tag),
    x = as.double(summary$step), y = summary$mean, n = summary[["n"]] %||% rep(1, nrow(summary))
  ))
  points <- take(points, order(series_ids(points), points$x))
  points$is_partial <- is_after_whole(points, attr(summary, "solid_until"))
  new_figure(points, options, new_axis("Step", "step"))
}

# A curve that summarise_runs() did not make, or that was renamed, is whole for as long as it has
# its most runs.
is_after_whole <- function(points, solid_until) {
  guess <- unlist(use.names = FALSE, lapply(split(points$n, series_ids(points)), function(n) {
    seq_along(n) > max(which(n == max(n)))
  }))
  until <- as.double(solid_until$step)[match_series(points, solid_until)]
  ifelse(is.na(until), guess, points$x > until)
}
