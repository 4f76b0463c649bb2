# Turns a figure into a ggplot.

as_ggplot <- function(figure) {
  if (is.null(figure)) {
    return(ggplot2::ggplot() + ggplot2::theme_void())
  }
  # A ggplot does not know its size, so the titles are wrapped for one about 7 inches wide.
  width <- max(18, 84 %/% (figure$ncol %||% ggplot2::wrap_dims(length(figure$tags))[[2]]))
  titles <- ggplot2::as_labeller(function(tags) vapply(tags, wrap_title, "", width))
  ggplot2::ggplot(figure$lines, map_columns(x = "x", y = "y", colour = "run")) +
    ggplot_layers(figure) +
    legend_scales(figure) +
    axis_scales(figure) +
    ggplot2::facet_wrap("tag", ncol = figure$ncol, scales = "free", labeller = titles) +
    ggplot_window(figure) +
    ggplot2::labs(
      title = figure$main, x = figure$xlab, y = figure$ylab, colour = NULL, shape = NULL,
      caption = if (length(figure$notes) > 0) paste(figure$notes, collapse = "\n")
    ) +
    ggplot_theme(figure)
}

ggplot_window <- function(figure) {
  is_time <- figure$x_axis$scale == "time" && !is.null(figure$xlim)
  ggplot2::coord_cartesian(
    if (is_time) .POSIXct(figure$xlim) else figure$xlim, figure$ylim,
    clip = if (is.null(c(figure$xlim, figure$ylim))) "off" else "on"
  )
}

ggplot_layers <- function(figure) {
  joined <- map_columns(group = "piece")
  band <- map_columns(x = "x", ymin = "lower", ymax = "upper", fill = "run", group = "piece")
  faint <- figure$faint[tabulate(figure$faint$piece)[figure$faint$piece] > 1, ]
  # In a panel with no values, any height but the edge would pass for one.
  marks <- figure$marks
  marks$y[!figure$has_values[marks$tag]] <- Inf
  list(
    if (NROW(figure$bands) > 0) {
      ggplot2::geom_ribbon(band, figure$bands, alpha = 0.22, inherit.aes = FALSE)
    },
    if (nrow(faint) > 0) {
      ggplot2::geom_path(joined, faint, alpha = 0.22, linewidth = 0.3, show.legend = FALSE)
    },
    ggplot2::geom_path(
      map_columns(group = "piece", linetype = "run"),
      linewidth = 0.36 * figure$line_width, show.legend = c(colour = TRUE, shape = FALSE)
    ),
    if (nrow(figure$dashed) > 0) {
      ggplot2::geom_path(
        joined, figure$dashed,
        linewidth = 0.36 * figure$line_width, linetype = 2, show.legend = FALSE
      )
    },
    if (nrow(figure$dots) > 0) {
      ggplot2::geom_point(data = figure$dots, size = 1.2, show.legend = FALSE)
    },
    if (!all(figure$has_values)) ggplot2::geom_blank(data = figure$marks, show.legend = FALSE),
    if (nrow(marks) > 0) {
      ggplot2::geom_point(map_columns(shape = "kind"), marks, show.legend = c(colour = FALSE))
    }
  )
}

legend_scales <- function(figure) {
  colours <- named(figure$colours, figure$runs)
  listed <- figure$runs[figure$legend$runs]
  types <- figure$linetypes[figure$legend$runs]
  unnamed <- figure$legend$unnamed
  labels <- abridge(figure$legend$labels, if (length(listed) > 8) 24 else 40)
  per_row <- max(1, (if (length(listed) > 8) 125 else 90) %/% (max(0, nchar(labels)) + 7))
  list(
    ggplot2::scale_colour_manual(
      if (unnamed > 0) sprintf("%d of %s", length(listed), format_count(length(listed) + unnamed)),
      values = colours, limits = figure$runs, breaks = listed, labels = labels,
      guide = if (length(listed) == 0) "none" else ggplot2::guide_legend(
        ncol = min(per_row, length(listed)), order = 1, title.position = "top",
        override.aes = list(linewidth = ifelse(types == 1, 0.9, 0.5), linetype = types)
      )
    ),
    ggplot2::scale_linetype_manual(values = figure$linetypes, limits = figure$runs, guide = "none"),
    if (NROW(figure$bands) > 0) {
      ggplot2::scale_fill_manual(values = colours, limits = figure$runs, guide = "none")
    },
    if (length(figure$shapes) > 0) ggplot2::scale_shape_manual(values = figure$shapes)
  )
}

axis_scales <- function(figure) {
  count <- if (length(figure$tags) > 6) 3 else 4
  x <- x_scale(figure, count)
  scale_x <- if (figure$log_x) {
    ggplot2::scale_x_log10
  } else if (figure$x_axis$scale == "time") {
    ggplot2::scale_x_datetime
  } else {
    ggplot2::scale_x_continuous
  }
  y <- value_scale(figure$log_y, count)
  scale_y <- if (figure$log_y) ggplot2::scale_y_log10 else ggplot2::scale_y_continuous
  list(
    scale_x(breaks = x$ticks, labels = x$labels),
    scale_y(breaks = y$ticks, labels = y$labels),
    if (figure$x_axis$scale == "names") ggplot2::guides(x = ggplot2::guide_axis(angle = 90))
  )
}

ggplot_theme <- function(figure) {
  is_crowded <- length(figure$tags) > 12
  legend_size <- if (length(figure$runs) > 8) 7 else 9
  axis <- ggplot2::element_line(colour = "grey45", linewidth = 0.25)
  title <- ggplot2::element_text(
    face = "bold", size = if (is_crowded) 5.5 else 9, hjust = 0,
    margin = ggplot2::margin(2, 0, 3, 0)
  )
  theme <- ggplot2::theme_minimal(if (is_crowded) 8 else 11) + ggplot2::theme(
    axis.line = axis, axis.ticks = axis, strip.text = title, strip.clip = "off",
    panel.grid.major = ggplot2::element_line(colour = "grey92", linewidth = 0.25),
    panel.grid.minor = ggplot2::element_blank(),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.margin = ggplot2::margin(5, 14, 5, 5),
    legend.position = "bottom", legend.box = "vertical", legend.margin = ggplot2::margin(),
    legend.spacing.y = ggplot2::unit(2, "pt"),
    legend.key.height = ggplot2::unit(legend_size + 1, "pt"),
    legend.text = ggplot2::element_text(size = legend_size),
    legend.title = ggplot2::element_text(size = legend_size)
  )
  if (utils::packageVersion("ggplot2") >= "3.5.0") {
    theme <- theme + ggplot2::theme(legend.key.spacing.y = ggplot2::unit(0, "pt"))
  }
  theme
}

map_columns <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

# Settings -----------------------------------------------------------------------------------------

settings_ggplot <- function(figure) {
  if (is.null(figure)) {
    return(as_ggplot(NULL))
  }
  settings <- figure$settings
  trials <- figure$trials
  colour <- figure$colour
  interval <- map_columns(x = "lower", xend = "upper", yend = "y")
  x <- map_columns(x = "x")
  ggplot2::ggplot(settings, map_columns(x = "mean", y = "y")) +
    ggplot2::geom_segment(interval, colour = colour, linewidth = 0.7, na.rm = TRUE) +
    ggplot2::geom_point(colour = colour, shape = 18, size = 3.5, na.rm = TRUE) +
    ggplot2::geom_point(x, trials, shape = trials$shape, colour = trials$colour) +
    ggplot2::scale_y_continuous(breaks = settings$y, labels = settings$label) +
    (if (figure$log_x) ggplot2::scale_x_log10(breaks = log_ticks, labels = tick_labels)) +
    ggplot2::coord_cartesian(figure$xlim, figure$ylim) +
    ggplot2::labs(title = figure$main, x = figure$xlab, y = figure$ylab, caption = figure$note) +
    ggplot_theme(figure)
}
