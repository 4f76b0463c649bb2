# Draws a figure in base graphics. All panels share one figure region, placed by `plt`, so the
# user's layout stays as it is and no device is too small. Lengths are in inches.

draw_figure <- function(figure) {
  if (is.null(figure)) {
    return()
  }
  previous <- graphics::par(c("mar", "cex", "mgp", "xpd"))
  on.exit(graphics::par(previous))
  pages <- split(seq_along(figure$tags), (seq_along(figure$tags) - 1) %/% 36)
  if (length(pages) > 1 && grDevices::dev.interactive()) {
    asked <- grDevices::devAskNewPage(TRUE)
    on.exit(grDevices::devAskNewPage(asked), add = TRUE)
  }
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush(), add = TRUE)
  for (panels in pages) {
    graphics::par(mar = c(0, 0, 0, 0), cex = previous$cex, xpd = NA)
    graphics::plot.new()
    draw_page(figure, panels)
  }
}

draw_page <- function(figure, panels) {
  page <- graphics::par("fin")
  graphics::plot.window(c(0, page[[1]]), c(0, page[[2]]), xaxs = "i", yaxs = "i")
  foot <- draw_notes(figure$notes, page)
  foot <- foot + draw_legend(figure, page, foot) + 0.6 * line_height()
  graphics::text(page[[1]] / 2, foot, figure$xlab, cex = 0.85)
  foot <- min(foot + 0.5 * line_height(), page[[2]] / 2)
  titled <- draw_titles(figure, page, foot)

  area <- page - titled - c(0, foot)
  ncol <- min(figure$ncol %||% best_ncol(length(panels), area), length(panels))
  cell <- area / c(ncol, ceiling(length(panels) / ncol))
  # Text shrinks until a panel is 13 lines wide and 8 high.
  shrink <- min(1, cell / c(13, 8) / line_height())
  graphics::par(cex = graphics::par("cex") * max(0.55, shrink))

  contents <- lapply(panels, panel_contents, figure = figure)
  y_labels <- unlist(lapply(contents, function(panel) panel$y_axis$labels))
  left <- max(0, text_width(y_labels, 0.75)) + 0.8 * line_height()
  titles <- vapply(figure$tags[panels], function(tag) {
    fit_text(tag, wrap_title, cell[[1]] - left - 0.2 * line_height(), cex = 0.85, font = 2)
  }, "")
  top <- if (any(grepl("\n", titles, fixed = TRUE))) 2.4 else 1.5
  bottom <- 1.3 * line_height() + max(0, text_width(figure$x_axis$names, 0.65))
  margins <- c(left, 0.9 * line_height(), bottom, top * line_height())
  margins <- pmin(margins, rep(0.35 * cell, each = 2))
  for (i in seq_along(panels)) {
    x <- titled[[1]] + cell[[1]] * ((i - 1) %% ncol + 0:1) + c(1, -1) * margins[1:2]
    y <- page[[2]] - titled[[2]] - cell[[2]] * ((i - 1) %/% ncol + 1:0) + c(1, -1) * margins[3:4]
    graphics::par(plt = c(x / page[[1]], y / page[[2]]))
    draw_panel(contents[[i]], titles[[i]], figure)
  }
}

# Returns the room that they take at the left and at the top.
draw_titles <- function(figure, page, foot) {
  line <- line_height()
  if (!is.null(figure$main)) {
    graphics::text(page[[1]] / 2, page[[2]] - 0.9 * line, figure$main, cex = 1.1, font = 2)
  }
  if (!is.null(figure$ylab)) {
    graphics::text(0.7 * line, (page[[2]] + foot) / 2, figure$ylab, cex = 0.85, srt = 90)
  }
  pmin(line * c(1.2 * !is.null(figure$ylab), 1.6 * !is.null(figure$main)), page / 5)
}

# Draws them at the very foot of the page, and returns their height.
draw_notes <- function(notes, page) {
  line <- 0.7 * line_height()
  if (length(notes) > 0) {
    y <- line * (rev(seq_along(notes)) - 0.3)
    graphics::text(page[[1]] - line / 2, y, notes, adj = c(1, 0.5), cex = 0.7, col = "grey35")
  }
  length(notes) * line
}

line_height <- function() graphics::par("cin")[[2]] * graphics::par("cex")

text_width <- function(text, cex, font = 1) {
  graphics::strwidth(text, "inches", cex = cex, font = font)
}

# The number of columns that gives the largest panels of a pleasant shape.
best_ncol <- function(count, area) {
  ncol <- seq_len(count)
  which.max(pmin(area[[1]] / ncol / 1.25, area[[2]] / ceiling(count / ncol)))
}

# `cut` is a function of the names and a number of characters.
fit_text <- function(names, cut, inches, cex, font = 1) {
  for (width in seq(80, 8)) {
    short <- cut(names, width)
    if (all(text_width(short, cex, font) <= inches)) break
  }
  short
}

# Draws it above the `foot` of the page, and returns its height.
draw_legend <- function(figure, page, foot) {
  legend <- figure$legend
  named <- seq_along(legend$runs)
  marks <- figure$shapes
  more <- if (legend$unnamed > 0) sprintf("and %s more", format_count(legend$unnamed))
  extras <- c(more, figure$dashes$labels, names(marks))
  if (length(named) + length(extras) == 0) {
    return(0.2 * line_height())
  }

  # Smaller text, then shorter names, until it takes at most a quarter of the page.
  for (attempt in list(c(0.85, 1), c(0.7, 2), c(0.6, 3), c(0.55, 4), c(0.5, 5), c(0.5, 7))) {
    cex <- attempt[[1]]
    line <- cex * line_height()
    key <- 1.7 * line
    room <- page[[1]] / attempt[[2]] - key - line
    labels <- c(fit_text(legend$labels, fit_labels, room, cex), extras)
    width <- key + max(text_width(labels, cex)) + 0.9 * line
    nrow <- ceiling(length(labels) / max(1, page[[1]] %/% width))
    if (nrow * line <= page[[2]] / 4) break
  }
  column <- (seq_along(labels) - 1) %/% nrow
  x <- (page[[1]] - width * (max(column) + 1) + line) / 2 + width * column
  y <- foot + line * (nrow - (seq_along(labels) - 1) %% nrow)
  types <- if (is.null(figure$dashes)) figure$linetypes[legend$runs] else rep(1, length(named))
  colours <- c(figure$colours[legend$runs], rep("grey25", length(figure$dashes$runs)))
  types <- c(types, figure$linetypes[figure$dashes$runs])
  keyed <- c(named, length(named) + length(more) + seq_along(figure$dashes$runs))
  graphics::segments(
    x[keyed], y[keyed], x[keyed] + 1.3 * line,
    col = colours, lty = types, lwd = ifelse(types == 1, 2.5, 1.6)
  )
  marked <- length(labels) - length(marks) + seq_along(marks)
  graphics::points(x[marked] + 0.65 * line, y[marked], pch = marks, cex = cex)
  graphics::text(x + key, y, labels, adj = c(0, 0.5), cex = cex)
  (nrow + 0.7) * line
}

# One tag's part of each layer, with positions as they are drawn, and its axes.
panel_contents <- function(figure, panel) {
  across <- if (figure$log_x) log10 else as.double
  height <- if (figure$log_y) log10 else identity
  layers <- lapply(Filter(is.data.frame, figure), function(layer) {
    layer <- take(layer, as.integer(layer$tag) == panel)
    heights <- intersect(c("y", "lower", "upper"), names(layer))
    layer$x <- across(layer$x)
    replace(layer, heights, lapply(layer[heights], height))
  })
  heights <- unlist(lapply(layers, `[`, c("y", "lower", "upper")), use.names = FALSE)
  limits <- padded_range(if (is.null(figure$ylim)) heights else height(figure$ylim))
  y_axis <- place_ticks(value_scale(figure$log_y, 4), limits, figure$log_y)
  c(layers, list(
    x_limits = padded_range(across(figure$xlim %||% figure$x_range[[panel]]), least = 1),
    y_limits = limits, y_axis = if (figure$has_values[[panel]]) y_axis else take(y_axis, 0)
  ))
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

# Where the ticks of a scale are drawn, and their labels. On a log axis, `limits` are logarithms.
place_ticks <- function(scale, limits, is_log) {
  ticks <- scale$ticks(axis_values(limits, is_log))
  at <- if (is_log) log10(ticks) else as.double(ticks)
  is_inside <- at >= limits[[1]] & at <= limits[[2]]
  list(at = at[is_inside], labels = scale$labels(ticks[is_inside]))
}

axis_values <- function(at, is_log) if (is_log) 10^pmin(pmax(at, -307), 308) else at

draw_panel <- function(panel, title, figure) {
  graphics::plot.window(panel$x_limits, panel$y_limits, xaxs = "i", yaxs = "i")
  count <- max(2, min(6, graphics::par("pin")[[1]] %/% (3.5 * line_height())))
  x_axis <- place_ticks(x_scale(figure, count), panel$x_limits, figure$log_x)
  draw_axis <- function(side, axis, gap, las = 1, cex = 0.75) {
    graphics::par(mgp = c(0, gap * line_height() / graphics::par("csi"), 0))
    graphics::axis(
      side, axis$at, axis$labels,
      lwd = 0, lwd.ticks = 0.7, tcl = -0.2, col = "grey45", col.axis = "grey25", cex.axis = cex,
      las = las, gap.axis = 0.25
    )
  }
  if (figure$x_axis$scale == "names") {
    draw_axis(1, x_axis, 0.4, las = 2, cex = 0.65)
  } else {
    draw_axis(1, x_axis, 0.05)
  }
  draw_axis(2, panel$y_axis, 0.4)
  graphics::mtext(title, line = 0.25, adj = 0, font = 2, cex = 0.85 * graphics::par("cex"))

  # Changing `xpd` makes the device clip to this panel.
  graphics::par(xpd = FALSE)
  graphics::abline(h = panel$y_axis$at, v = x_axis$at, col = "grey92", lwd = 0.7)
  draw_layers(panel, figure$colours, figure$linetypes, figure$line_width)
  graphics::par(xpd = NA)
  graphics::box(bty = "l", col = "grey45", lwd = 0.7)
}

draw_layers <- function(panel, colours, types, width) {
  pieces <- function(layer) split_rows(layer, layer$piece)
  pale <- pale_colours(colours)
  if (!is.null(panel$bands)) {
    for (band in pieces(panel$bands)) {
      y <- c(band$lower, rev(band$upper))
      graphics::polygon(c(band$x, rev(band$x)), y, col = pale[band$run[1]], border = NA)
    }
  }
  for (line in pieces(panel$faint)) {
    graphics::lines(line$x, line$y, col = pale[line$run[1]], lwd = 0.8)
  }
  for (line in pieces(panel$lines)) {
    run <- line$run[1]
    graphics::lines(line$x, line$y, col = colours[run], lwd = width, lty = types[run])
  }
  for (line in pieces(panel$dashed)) {
    graphics::lines(line$x, line$y, col = colours[line$run[1]], lwd = width, lty = 2)
  }
  dots <- panel$dots
  graphics::points(dots$x, dots$y, col = colours[dots$run], pch = 16, cex = 0.7)
  marks <- panel$marks
  graphics::points(
    marks$x, marks$y,
    col = colours[marks$run], pch = mark_shapes[marks$kind], cex = 0.8, lwd = 1.2
  )
}

# PostScript has no transparency, so there the colours are mixed with white.
pale_colours <- function(colours) {
  if (isFALSE(grDevices::dev.capabilities("semiTransparency")$semiTransparency)) {
    grDevices::rgb(t(255 - 0.22 * (255 - grDevices::col2rgb(colours))), maxColorValue = 255)
  } else {
    grDevices::adjustcolor(colours, 0.22)
  }
}

# Settings -----------------------------------------------------------------------------------------

draw_settings <- function(figure) {
  if (is.null(figure)) {
    return()
  }
  settings <- figure$settings
  previous <- graphics::par(c("mar", "mgp", "xpd"))
  on.exit(graphics::par(previous))
  graphics::par(mar = c(0, 0, 0, 0), mgp = c(1.7, 0.4, 0), xpd = FALSE)
  graphics::plot.new()

  page <- graphics::par("fin")
  line <- line_height()
  top <- if (is.null(figure$main)) 0.8 else 2.4
  cex <- max(0.25, min(0.8, (page[[2]] / line - top - 4) / nrow(settings)))
  widest <- max(text_width(settings$label, 1))
  cex <- min(cex, 0.5 * page[[1]] / widest)
  left <- cex * widest + line * if (is.null(figure$ylab)) 1 else 2.2
  margins <- pmin(c(left, c(1, 4, top) * line) / rep(page, each = 2), c(0.65, 0.1, 0.4, 0.2))
  graphics::par(plt = c(margins[[1]], 1 - margins[[2]], margins[[3]], 1 - margins[[4]]))

  across <- if (figure$log_x) log10 else identity
  limits <- padded_range(across(figure$xlim))
  graphics::plot.window(limits, figure$ylim, xaxs = "i")
  ticks <- value_scale(figure$log_x, 5)$ticks(axis_values(limits, figure$log_x))
  graphics::abline(h = settings$y, v = across(ticks), col = "grey92", lwd = 0.7)
  graphics::axis(1, across(ticks), tick_labels(ticks), col = "grey45", cex.axis = 0.8, tcl = -0.2)
  graphics::axis(2, settings$y, settings$label, FALSE, las = 1, cex.axis = cex, gap.axis = -1)
  graphics::title(main = figure$main, xlab = figure$xlab, cex.main = 1.1, cex.lab = 0.85)
  graphics::title(ylab = figure$ylab, line = left / line - 1.2, cex.lab = 0.85)
  graphics::mtext(figure$note, 1, 2.8, adj = 1, cex = 0.7 * graphics::par("cex"), col = "grey35")

  colour <- figure$colour
  ends <- lapply(settings[c("lower", "upper")], across)
  graphics::segments(ends$lower, settings$y, ends$upper, col = colour, lwd = 2)
  graphics::points(across(settings$mean), settings$y, pch = 18, cex = 1.5, col = colour)
  trials <- figure$trials
  graphics::points(across(trials$x), trials$y, pch = trials$shape, col = trials$colour, cex = 0.7)
}
