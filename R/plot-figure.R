# A figure is all that a plot shows, worked out once for base graphics and ggplot2 alike. It is NULL
# if there is nothing to show. Its layers are data frames with the factors `run` and `tag`, and `x`:
# - `lines`, `faint` (before smoothing) and `dots` (with no neighbour to join) have `y`;
# - `bands` has `lower` and `upper`;
# - `marks` stand in for what the axis cannot show, and have `y` and `kind`.
# The rows of a line or a band that are joined share a `piece`.

run_summary_columns <- c("group", "tag", "step", "mean", "sd", "min", "max")

mark_shapes <- c("NaN or infinite" = 4, "zero or negative" = 6)

scalars_figure <- function(scalars, smoothing, log, x_axis, ncol, arg) {
  check_figure_options(smoothing, log, ncol)
  x_axis <- as_choice(x_axis, c("step", "elapsed", "wall_time"))
  points <- current_points(scalars, arg = arg)
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "plot")
    return(NULL)
  }
  if (x_axis != "step" && !isTRUE(all(abs(points$wall_time) < 1e11))) {
    stop_tfevents(
      "argument", sprintf("`%s$wall_time` has values that are not times.", arg),
      'Leave those rows out, or use `x_axis = "step"`.'
    )
  }
  axis <- switch(x_axis,
    step = list(x = as.double(points$step), label = "Step"),
    elapsed = elapsed_axis(elapsed_seconds(points)),
    wall_time = list(x = .POSIXct(points$wall_time), label = "Time")
  )
  points <- list(run = points$run, tag = points$tag, x = axis$x, y = points$value)
  new_figure(points, smoothing, log, ncol, axis$label)
}

run_summary_figure <- function(summary, smoothing, log, band, ncol, arg) {
  check_figure_options(smoothing, log, ncol)
  band <- as_choice(band, c("sd", "range"))
  if (!all(run_summary_columns %in% names(summary))) {
    stop_argument(arg, "all the columns that `summarise_runs()` gives", summary)
  }
  if (nrow(summary) == 0) {
    inform_no_scalars(summary, "plot")
    return(NULL)
  }
  points <- list(
    run = as.character(summary$group), tag = as.character(summary$tag),
    x = as.double(summary$step), y = summary$mean,
    lower = if (band == "sd") summary$mean - summary$sd else summary$min,
    upper = if (band == "sd") summary$mean + summary$sd else summary$max
  )
  new_figure(take(points, order(series_ids(points), points$x)), smoothing, log, ncol, "Step")
}

check_figure_options <- function(smoothing, log, ncol) {
  check_number(smoothing, 0, 0.999)
  check_flag(log)
  if (!is.null(ncol)) {
    check_number(ncol, 1, 36, whole = TRUE)
  }
}

elapsed_axis <- function(seconds) {
  units <- c(seconds = 1, minutes = 60, hours = 3600, days = 86400)
  unit <- units[max(1, which(3 * units <= max(seconds)))]
  list(x = seconds / unit[[1]], label = sprintf("Elapsed time (%s)", names(unit)))
}

# `points` has each series in one piece.
new_figure <- function(points, smoothing, log, ncol, x_label) {
  points$series <- series_ids(points)
  points$logged <- points$y
  for (column in intersect(c("y", "lower", "upper"), names(points))) {
    points[[column]] <- smooth_values(points$series, as.double(points[[column]]), smoothing)
  }
  fits <- function(y) is.finite(y) & (!log | y > 0)
  points <- thin_points(points, fits)
  points$run <- factor(points$run, sort_names(points$run))
  points$tag <- factor(points$tag, sort_names(points$tag))

  lines <- join_points(points, fits(points$y))
  is_alone <- tabulate(lines$piece)[lines$piece] == 1
  has_faint <- smoothing > 0 && is.null(points$upper)
  faint <- join_points(replace(points, "y", points["logged"]), has_faint & fits(points$logged))
  floors <- panel_floors(points, fits, c("y", "lower", if (has_faint) "logged"))
  list(
    lines = lines[!is_alone, ], dots = lines[is_alone, ], faint = faint,
    bands = band_layer(points, fits, floors), marks = mark_layer(points, fits, floors),
    runs = levels(points$run), tags = levels(points$tag), x_range = tag_ranges(points),
    has_values = tabulate(c(lines$tag, faint$tag), nlevels(points$tag)) > 0,
    log = log, ncol = ncol, x_label = x_label
  )
}

thin_points <- function(points, fits) {
  heights <- points[intersect(c("logged", "y", "lower", "upper"), names(points))]
  outlines <- lapply(heights, function(y) {
    is_in_outline(points$series, replace(as.double(y), !fits(y), NaN), most = 6000)
  })
  take(points, Reduce(`|`, outlines))
}

join_points <- function(points, is_shown, columns = "y") {
  points$piece <- cumsum(differs_from_previous(points$series) | differs_from_previous(is_shown))
  new_data_frame(take(points[c("run", "tag", "x", columns, "piece")], is_shown))
}

tag_ranges <- function(points) lapply(split(as.double(points$x), points$tag), range)

# For each point, the lowest height that its panel shows.
panel_floors <- function(points, fits, columns) {
  heights <- points[intersect(columns, names(points))]
  heights <- lapply(heights, function(y) replace(y, !fits(y), Inf))
  floors <- vapply(split(do.call(pmin, unname(heights)), points$tag), min, 1, USE.NAMES = FALSE)
  replace(floors, floors == Inf, 1)[as.integer(points$tag)]
}

band_layer <- function(points, fits, floors) {
  if (is.null(points$upper)) {
    return(NULL)
  }
  is_shown <- fits(points$upper) & is.finite(points$lower)
  points$lower <- pmin(pmax(points$lower, floors), points$upper)
  join_points(points, is_shown, c("lower", "upper"))
}

mark_layer <- function(points, fits, floors) {
  rows <- which(!fits(points$logged) | !fits(points$y))
  is_number <- is.finite(points$logged[rows])

  # The last point before each that the line shows, or else the first one after it.
  shown <- which(fits(points$y))
  position <- findInterval(rows, shown)
  in_series <- function(near) replace(near, which(points$series[near] != points$series[rows]), NA)
  before <- in_series(c(NA_integer_, shown)[position + 1])
  nearest <- ifelse(is.na(before), in_series(shown[position + 1]), before)

  marks <- take(points[c("run", "tag", "x")], rows)
  marks$y <- as.double(ifelse(is_number | is.na(nearest), floors[rows], points$y[nearest]))
  marks$kind <- factor(names(mark_shapes)[1 + is_number], names(mark_shapes))

  # A long stretch of them would merge into a bar, so a series gets one in each 20th of its panel.
  widths <- vapply(tag_ranges(points), diff, 1, USE.NAMES = FALSE)[marks$tag] / 20
  x <- as.double(marks$x)
  series <- points$series[rows]
  slot <- floor((x - x[match(series, series)]) / widths)
  new_data_frame(take(marks, !duplicated(paste(series, is_number, slot))))
}

# What both kinds of plot label alike

# The positions of the runs that the legend names. Alone, the logdir's own needs no name.
legend_runs <- function(figure) {
  if (identical(figure$runs, ".")) integer() else seq_len(min(length(figure$runs), 60))
}

# One line of at most `width` characters. The middle goes, as names differ most at their ends.
shorten <- function(names, width) {
  names <- gsub("[[:cntrl:]]", " ", names)
  size <- nchar(names)
  head <- (width - 3) %/% 3
  short <- paste0(substr(names, 1, head), "...", substring(names, size - (width - head - 4)))
  ifelse(size > width, short, names)
}

# At most two lines, broken after the separator nearest to the middle.
wrap_title <- function(title, width) {
  size <- nchar(title)
  if (size <= width) {
    return(shorten(title, width))
  }
  separators <- gregexpr("[/._ -]", title)[[1]]
  cuts <- separators[separators > 0 & pmax(separators, size - separators) <= width]
  cut <- if (length(cuts) > 0) cuts[[which.min(abs(cuts - size / 2))]] else size %/% 2
  paste(shorten(c(substr(title, 1, cut), substring(title, cut + 1)), width), collapse = "\n")
}

line_width <- function(figure) if (length(figure$runs) > 8 || length(figure$tags) > 12) 1 else 1.6

# `limits` and the result are values, not their logarithms.
log_ticks <- function(limits) {
  if (!all(is.finite(log10(limits)))) {
    return(double())
  }
  if (limits[[2]] < 5 * limits[[1]]) {
    return(pretty(limits, 4))
  }
  powers <- seq(floor(log10(limits[[1]])), ceiling(log10(limits[[2]])))
  if (length(powers) > 7) {
    return(10^powers[powers %% ceiling(length(powers) / 5) == 0])
  }
  decades <- diff(log10(limits))
  c(outer(if (decades < 1.8) c(1, 2, 5) else if (decades < 3) c(1, 3) else 1, 10^powers))
}

# Steps are whole.
step_ticks <- function(limits, count = 4) {
  ticks <- pretty(limits, count)
  ticks[ticks == round(ticks)]
}

# Short, but never rounded: 250k, 0.01, 1e-06.
tick_labels <- function(ticks) {
  size <- abs(ticks[is.finite(ticks) & ticks != 0])
  power <- if (length(size) > 0) floor(log10(max(size) / 10) / 3) else 0
  if (power %in% 1:3 && all(signif(size, 4) == size & size >= 1000^power / 2)) {
    suffix <- c("k", "M", "G")[[power]]
    return(ifelse(ticks == 0, "0", sprintf("%.5g%s", ticks / 1000^power, suffix)))
  }
  is_extreme <- any(size < 1e-4) || any(size >= 1e6 & signif(size, 3) == size)
  label <- function(x) format(x, digits = 12, scientific = is_extreme, trim = TRUE)
  # Even ticks get the same number of decimals; on a log axis that would be too many.
  is_even <- length(unique(signif(diff(ticks[!is.na(ticks)]), 3))) == 1 && length(size) > 2
  labels <- if (is_even) label(ticks) else vapply(ticks, label, "")
  replace(labels, ticks %in% 0, "0")
}

time_labels <- function(ticks) {
  clock <- as.POSIXlt(ticks[!is.na(ticks)])
  pattern <- if (any(clock$sec != 0)) "%H:%M:%S" else "%H:%M"
  is_midnight <- format(ticks, "%H%M%S") == "000000"
  ifelse(is_midnight, format(ticks, "%b %d"), format(ticks, pattern))
}

# Wide enough for the device to tell its ends apart, and narrow enough to subtract them.
padded_range <- function(x, least = NULL) {
  limits <- pmin(pmax(range(x), -4e307), 4e307)
  size <- max(abs(limits))
  padding <- 0.04 * diff(limits)
  if (padding <= max(1e-14 * size, 1e-300)) {
    padding <- max(least %||% if (size > 1e-290) 0.1 * size else 1, 1e-13 * size)
  }
  limits + c(-padding, padding)
}
