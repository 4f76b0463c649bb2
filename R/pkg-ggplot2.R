# Turns a figure into a ggplot. That has no size until it is drawn, so its labels are functions that
# ggplot2 calls then. A new theme replaces all of ours, so the legend's sizes are set in its guide.

device_inches <- function() if (grDevices::dev.cur() > 1) grDevices::dev.size() else c(7, 7)

# For each inch of the figure's width. Those of the legend and the settings leave half to the data.
title_letters <- 10
legend_letters <- 7
setting_letters <- 8

as_ggplot <- function(figure) {
  if (is.null(figure)) {
    return(ggplot2::ggplot() + ggplot2::theme_void())
  }
  ncol <- figure$ncol %||% ggplot2::wrap_dims(length(figure$tags))[[2]]
  titles <- ggplot2::as_labeller(function(tags) {
    vapply(tags, wrap_title, "", max(18, floor(title_letters * device_inches()[[1]] / ncol)))
  })
  ggplot2::ggplot(figure$lines, map_columns(x = "x", y = "y", colour = "run")) +
    ggplot_layers(figure) +
    legend_scales(figure) +
    axis_scales(figure) +
    ggplot2::facet_wrap("tag", ncol = figure$ncol, scales = "free", labeller = titles) +
    ggplot_window(figure) +
    ggplot2::labs(
      title = figure$main, x = figure$xlab, y = figure$ylab,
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
      linewidth = 0.36 * figure$line_width, show.legend = c(shape = FALSE)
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
      legends <- c(colour = FALSE, linetype = FALSE)
      ggplot2::geom_point(map_columns(shape = "kind"), marks, show.legend = legends)
    }
  )
}

legend_scales <- function(figure) {
  colours <- named(figure$colours, figure$runs)
  # With the same entries, ggplot2 merges the legend of the line types into that of the colours.
  by_colour <- by_dash <- legend_entries(figure$legend, figure$runs, order = 1)
  if (!is.null(figure$dashes)) {
    by_dash <- legend_entries(figure$dashes, figure$runs, order = 2)
  }
  list(
    do.call(ggplot2::scale_colour_manual, c(by_colour, list(values = colours))),
    do.call(ggplot2::scale_linetype_manual, c(by_dash, list(values = figure$linetypes))),
    if (NROW(figure$bands) > 0) {
      ggplot2::scale_fill_manual(values = colours, limits = figure$runs, guide = "none")
    },
    if (length(figure$shapes) > 0) {
      ggplot2::scale_shape_manual(NULL, values = figure$shapes, guide = small_guide(3))
    }
  )
}

# The arguments for the scale of a legend.
legend_entries <- function(legend, runs, order) {
  list(
    name = NULL, limits = runs, guide = if (length(legend$runs) > 0) small_guide(order) else "none",
    breaks = function(limits) runs[legend$runs][seq_along(fit_legend(legend))],
    labels = function(breaks) fit_legend(legend)
  )
}

small_guide <- function(order) {
  ggplot2::guide_legend(
    order = order, label.theme = ggplot2::element_text(size = 7), keywidth = 0.9, keyheight = 0.6
  )
}

# The labels of as many entries as fit beside the panels. The last one counts the others.
fit_legend <- function(legend) {
  room <- floor(legend_letters * device_inches()[[1]])
  labels <- fit_labels(distinct_parts(legend$labels, room / 2), room)
  # An entry is an eighth of an inch high, and the other legends take up to an inch.
  rows <- max(3, floor(8 * (device_inches()[[2]] - 1)))
  # ggplot2 starts another column after 20 entries. A key is as wide as 5 letters.
  columns <- max(1, room %/% (max(0, nchar(labels)) + 5))
  shown <- utils::head(labels, if (rows < 20) rows else 20 * columns)
  unnamed <- length(labels) - length(shown) + (legend$unnamed %||% 0)
  if (unnamed > 0) {
    last <- length(shown)
    shown[[last]] <- sprintf("%s\nand %s more", shown[[last]], format_count(unnamed))
  }
  shown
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
  turned <- if (figure$x_axis$scale == "names") list(angle = 90) else list(check.overlap = TRUE)
  axis <- do.call(ggplot2::guide_axis, turned)
  list(
    scale_x(breaks = x$ticks, labels = x$labels, guide = axis),
    scale_y(breaks = y$ticks, labels = y$labels)
  )
}

ggplot_theme <- function(figure) {
  is_crowded <- length(figure$tags) > 12
  axis <- ggplot2::element_line(colour = "grey45", linewidth = 0.25)
  title <- ggplot2::element_text(
    face = "bold", size = if (is_crowded) 5.5 else 9, hjust = 0,
    margin = ggplot2::margin(2, 0, 3, 0)
  )
  ggplot2::theme_minimal(if (is_crowded) 8 else 11) + ggplot2::theme(
    axis.line = axis, axis.ticks = axis, strip.text = title, strip.clip = "off",
    panel.grid.major = ggplot2::element_line(colour = "grey92", linewidth = 0.25),
    panel.grid.minor = ggplot2::element_blank(),
    plot.background = ggplot2::element_rect(fill = "white", colour = NA),
    plot.margin = ggplot2::margin(5, 14, 5, 5), legend.margin = ggplot2::margin()
  )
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
  labels <- function(breaks) fit_labels(settings$label, setting_letters * device_inches()[[1]])
  axis <- ggplot2::guide_axis(check.overlap = TRUE)
  ggplot2::ggplot(settings, map_columns(x = "mean", y = "y")) +
    ggplot2::geom_segment(interval, colour = colour, linewidth = 0.7, na.rm = TRUE) +
    ggplot2::geom_point(colour = colour, shape = 18, size = 3.5, na.rm = TRUE) +
    ggplot2::geom_point(x, trials, shape = trials$shape, colour = trials$colour) +
    ggplot2::scale_y_continuous(breaks = settings$y, labels = labels, guide = axis) +
    (if (figure$log_x) ggplot2::scale_x_log10(breaks = log_ticks, labels = tick_labels)) +
    ggplot2::coord_cartesian(figure$xlim, figure$ylim) +
    ggplot2::labs(title = figure$main, x = figure$xlab, y = figure$ylab, caption = figure$note) +
    ggplot_theme(figure)
}
