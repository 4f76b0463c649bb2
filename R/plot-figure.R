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

# The buckets whose counts are a ridge's heights, in a plot and on the board. If their widths are
# unequal, or there are more than `most`, their counts are shared out over new ones.
ridge_buckets <- function(buckets, most = Inf) {
  is_finite <- Reduce(`&`, lapply(buckets, is.finite))
  is_sound <- is_finite & buckets$lower <= buckets$upper
  buckets <- take(buckets, is_sound & any(buckets$count[is_sound] > 0))
  widths <- buckets$upper / 2 - buckets$lower / 2
  is_even <- max(0, widths) <= 1.01 * min(Inf, widths)
  is_shared <- !is_even || (length(widths) > most && widths[[1]] > 0)
  if (is_shared) {
    ends <- range(buckets$lower, buckets$upper)
    count <- if (is_even) ceiling(length(widths) / ceiling(length(widths) / most)) else 30
    edges <- seq(ends[[1]], ends[[2]], length.out = count + 1)
    below <- stats::approx(
      c(ends[[1]], buckets$upper), c(0, cumsum(buckets$count)), edges[-1], ties = max
    )$y
    buckets <- list(lower = edges[-length(edges)], upper = edges[-1], count = diff(c(0, below)))
  }
  c(buckets, list(isShared = is_shared, isCut = !all(is_finite)))
}

# Labels -------------------------------------------------------------------------------------------

# Takes a label for each run, and has one entry for each distinct label: the position of its first
# run in `runs`, and its text in `labels`. Alone, the logdir's own run needs no name.
new_legend <- function(labels, is_whole = FALSE, most = 60) {
  entries <- if (!identical(labels, ".")) sort_names(labels) else character()
  named <- seq_len(min(length(entries), most))
  list(
    runs = match(entries[named], labels), unnamed = length(entries) - length(named),
    labels = (if (is_whole) entries else distinct_parts(entries))[named]
  )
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

# The functions that choose about `count` `ticks` between two limits, and give their `labels`.
x_scale <- function(figure, count) {
  names <- figure$x_axis$names
  switch(if (figure$log_x) "log" else figure$x_axis$scale,
    log = value_scale(is_log = TRUE),
    plain = value_scale(is_log = FALSE, count),
    step = list(ticks = function(limits) whole_ticks(limits, count), labels = tick_labels),
    time = list(ticks = function(limits) pretty(.POSIXct(limits), count), labels = time_labels),
    names = list(
      ticks = function(limits) {
        spread_evenly(which(findInterval(seq_along(names), limits) == 1), 8 * count)
      },
      labels = function(ticks) names[ticks]
    )
  )
}

value_scale <- function(is_log, count) {
  ticks <- if (is_log) log_ticks else function(limits) pretty(limits, count)
  list(ticks = ticks, labels = tick_labels)
}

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

whole_ticks <- function(limits, count) {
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

# Colours ------------------------------------------------------------------------------------------

# Up to eight are Okabe and Ito's, which colour-blind readers can tell apart. More go round the
# hues, so that similar names get similar colours, with neighbours differing in lightness.
run_colours <- function(count) {
  distinct <- c(
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999"
  )
  if (count <= length(distinct)) {
    return(distinct[seq_len(count)])
  }
  hues <- 255 + 330 * (seq_len(count) - 1) / count
  grDevices::hcl(hues %% 360, c = 70, l = rep_len(c(40, 70, 55), count))
}
