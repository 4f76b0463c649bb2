# A figure is all that a plot shows, worked out once for base graphics and ggplot2 alike. It is NULL
# if there is nothing to show. Its layers are data frames with the factors `run` and `tag`, and `x`:
# - `lines`, `dashed`, `faint` (before smoothing) and `dots` (with no neighbour to join) have `y`;
# - `bands` has `lower` and `upper`;
# - `marks` stand in for what the axis cannot show, and have `y` and `kind`.
# The rows of a line or a band that are joined share a `piece`. plot-base.R and pkg-ggplot2.R
# choose only sizes and places.

mark_shapes <- c("NaN or infinite" = 4, "zero or negative" = 6, "off the scale" = 2)

# The `scale` is "step", "time", "plain", or "names" for positions among `names`.
new_axis <- function(label, scale = "plain", names = character()) {
  list(label = label, scale = scale, names = abridge(names, 20))
}

# `points` has each series in one piece, and may say which of its points `is_partial`. `notes` are
# shown below the plot.
new_figure <- function(points, options, x_axis, notes = NULL) {
  points$series <- series_ids(points)
  points$logged <- points$y
  for (column in intersect(c("y", "lower", "upper"), names(points))) {
    points[[column]] <- smooth_values(points$series, as.double(points[[column]]), options$smoothing)
  }
  notes <- c(notes, if (options$log_x && any(points$x <= 0)) "The log axis leaves out x <= 0.")
  points <- points_in_view(points, options, x_axis)
  fits <- function(y) is.finite(y) & (!options$log_y | y > 0)
  points$run <- factor(points$run, sort_names(points$run))
  points$tag <- factor(points$tag, sort_names(points$tag))
  points$is_outlier <- logical(length(points$x))
  if (!options$outliers) {
    points <- without_outliers(points, fits, options$log_y)
  }
  count <- length(points$x)
  points <- thin_points(points, fits)
  notes <- c(notes, if (length(points$x) < count) "Long series are thinned, keeping their spikes.")

  has_faint <- options$smoothing > 0 && is.null(points$upper)
  faint <- join_points(replace(points, "y", points["logged"]), has_faint & fits(points$logged))
  floors <- panel_floors(points, fits, c("y", "lower", if (has_faint) "logged"))
  layers <- c(line_layers(points, fits), list(
    faint = faint, bands = band_layer(points, fits, floors),
    marks = rbind(mark_layer(points, fits, floors), outlier_layer(points))
  ))
  notes <- c(notes, if (nrow(layers$dashed) > 0) "Dashed where some runs have ended.")
  finish_figure(layers, points, options, x_axis, notes)
}

# Adds the panels, styles and labels to the layers. `points` has every run and tag.
finish_figure <- function(layers, points, options, x_axis, notes) {
  runs <- levels(points$run)
  tags <- levels(points$tag)
  with_values <- c(layers$lines$tag, layers$dashed$tag, layers$dots$tag, layers$faint$tag)
  options$xlab <- options$xlab %||% x_axis$label
  c(layers, options, list(
    runs = runs, tags = tags, x_axis = x_axis, x_range = tag_ranges(points), notes = notes,
    has_values = tabulate(with_values, length(tags)) > 0,
    colours = run_colours(length(runs)), linetypes = rep(1, length(runs)),
    legend = new_legend(runs),
    shapes = mark_shapes[levels(droplevels(layers$marks$kind))],
    line_width = if (length(runs) > 8 || length(tags) > 12) 1 else 1.6
  ))
}

# With the neighbours that lines run out to, so that the y axis and the thinning suit what is seen.
points_in_view <- function(points, options, x_axis) {
  if (options$log_x && x_axis$scale %in% c("time", "names")) {
    stop_argument("log", '"y" or FALSE with this `x_axis`', "x")
  }
  x <- as.double(points$x)
  is_kept <- !options$log_x | x > 0
  if (!is.null(options$xlim)) {
    side <- (x > options$xlim[[2]]) - (x < options$xlim[[1]])
    enters <- differs_from_previous(side) & !differs_from_previous(points$series)
    is_kept <- is_kept & (side == 0 | enters | c(enters[-1], FALSE))
  }
  if (!any(is_kept)) {
    stop_tfevents("argument", "No point lies on this x axis.", "Change `xlim` or `log`.")
  }
  take(points, is_kept)
}

# Brings each panel's outliers to the edge of its other values.
without_outliers <- function(points, fits, is_log) {
  scaled <- if (is_log) log10 else identity
  for (rows in split(seq_along(points$y), points$tag)) {
    for (column in intersect(c("y", "logged", "lower", "upper"), names(points))) {
      at <- rows[fits(points[[column]][rows])]
      values <- points[[column]][at]
      inliers <- inlier_range(scaled(values))
      limits <- values[match(inliers, scaled(values))]
      points[[column]][at] <- pmin(pmax(values, limits[[1]]), limits[[2]])
      points$is_outlier[at] <- points$is_outlier[at] | points[[column]][at] != values
    }
  }
  points
}

line_layers <- function(points, fits) {
  is_partial <- points$is_partial %||% logical(length(points$x))
  is_shown <- fits(points$y)
  pieces <- join_points(points, is_shown)
  is_alone <- replace(is_shown, is_shown, tabulate(pieces$piece)[pieces$piece] == 1)
  # The dashes start from the last point of the solid line.
  leads <- c((is_partial & !differs_from_previous(points$series))[-1], FALSE)
  joined <- function(is_wanted) {
    layer <- join_points(points, is_shown & is_wanted)
    layer[tabulate(layer$piece)[layer$piece] > 1, ]
  }
  list(
    lines = joined(!is_partial), dashed = joined(is_partial | leads),
    dots = join_points(points, is_alone)
  )
}

thin_points <- function(points, fits) {
  heights <- points[intersect(c("logged", "y", "lower", "upper"), names(points))]
  outlines <- lapply(heights, function(y) {
    y <- replace(as.double(y), is.finite(y) & !fits(y), -Inf)
    is_in_outline(points$series, y, most_in_curve)
  })
  ends_solid_line <- c(differs_from_previous(points$is_partial %||% points$series)[-1], FALSE)
  take(points, Reduce(`|`, outlines, ends_solid_line))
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
  spaced_marks(marks, points$series[rows], points)
}

outlier_layer <- function(points) {
  rows <- which(points$is_outlier & is.finite(points$y))
  marks <- take(points[c("run", "tag", "x", "y")], rows)
  marks$kind <- factor(rep("off the scale", length(rows)), names(mark_shapes))
  spaced_marks(marks, points$series[rows], points)
}

# A long stretch of them would merge into a bar, so a series gets one in each 20th of its panel.
spaced_marks <- function(marks, series, points) {
  widths <- vapply(tag_ranges(points), diff, 1, USE.NAMES = FALSE)[marks$tag] / 20
  x <- as.double(marks$x)
  slot <- floor((x - x[match(series, series)]) / widths)
  new_data_frame(take(marks, !duplicated(paste(series, marks$kind, slot))))
}

# Options ------------------------------------------------------------------------------------------

# The arguments that all plots take, checked. `log_axis` is what `log = TRUE` means.
figure_options <- function(smoothing = 0, log = FALSE, ncol = NULL, main = NULL, xlab = NULL,
                           ylab = NULL, xlim = NULL, ylim = NULL, outliers = TRUE,
                           log_axis = "y") {
  check_number(smoothing, 0, 0.999)
  check_flag(outliers)
  if (!is.null(ncol)) {
    check_number(ncol, 1, 36, whole = TRUE)
  }
  axes <- if (isTRUE(log)) log_axis else if (isFALSE(log)) "" else log
  if (!is_string(axes) || !axes %in% c("", "x", "y", "xy", "yx")) {
    stop_argument("log", 'TRUE, FALSE, "x", "y" or "xy"', log)
  }
  log_x <- grepl("x", axes, fixed = TRUE)
  log_y <- grepl("y", axes, fixed = TRUE)
  list(
    smoothing = smoothing, log_x = log_x, log_y = log_y, ncol = ncol, outliers = outliers,
    main = as_title(main), xlab = as_title(xlab), ylab = as_title(ylab),
    xlim = as_limits(xlim, log_x), ylim = as_limits(ylim, log_y)
  )
}

as_title <- function(x, arg = label(substitute(x))) {
  if (!is.null(x) && !is_string(x) && !is.language(x)) {
    stop_argument(arg, "a string, an expression or NULL", x)
  }
  if (is.language(x)) as.expression(x) else x
}

as_limits <- function(x, is_log, arg = label(substitute(x))) {
  ends <- if (is.numeric(x) || inherits(x, "POSIXct")) as.double(x)
  is_valid <- length(ends) == 2 && all(is.finite(ends), !is_log | ends > 0) && ends[[1]] < ends[[2]]
  if (!is.null(x) && !is_valid) {
    stop_argument(arg, paste("two rising", if (is_log) "positive numbers" else "numbers"), x)
  }
  ends
}
