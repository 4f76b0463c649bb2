#' Plot histograms over steps
#'
#' Draws the result of [read_histograms()] with a panel for each tag and a colour for each run.
#' `plot()` uses base graphics, and `ggplot2::autoplot()` gives the same figure as a ggplot.
#'
#' * `type = "ridge"` draws the histograms of up to 25 evenly spaced steps, one above the other. All
#'   are scaled to the same height. If a histogram's buckets differ in width, as PyTorch's do, their
#'   counts are first shared out over 30 buckets of equal width.
#' * `type = "band"` draws the median at every step, within bands for the middle 50%, the middle 90%
#'   and the whole range. These assume that the values in a bucket are spread evenly over it.
#'
#' @inheritParams plot.tfevents_scalars
#' @param x,object The result of [read_histograms()], or some of its histograms.
#' @param type `"ridge"` or `"band"`.
#' @param log Which axes of a band plot are logarithmic: `"x"`, `"y"` or `"xy"`.
#' @inherit plot.tfevents_scalars return
#' @family views
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:40) {
#'   log_event(weights = summary_histogram(rnorm(2000, step / 10, sqrt(step) / 4)), step = step)
#' })
#' plot(read_histograms(logdir))
#' plot(read_histograms(logdir), type = "band")
#' @export
plot.tfevents_histograms <- function(x, ..., type = c("ridge", "band"), log = FALSE, ncol = NULL,
                                     main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                     ylim = NULL, outliers = TRUE) {
  if (!all(c(point_identity, bucket_columns) %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  options <- figure_options(0, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  draw_figure(histograms_figure(x, options, type, arg = "x"))
  invisible(x)
}

#' @rdname plot.tfevents_histograms
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_histograms <- function(object, ..., # nolint: object_name.
                                         type = c("ridge", "band"), log = FALSE, ncol = NULL,
                                         main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                         ylim = NULL, outliers = TRUE) {
  check_dots_empty(...)
  options <- figure_options(0, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  as_ggplot(histograms_figure(object, options, type, arg = "object"))
}

histograms_figure <- function(table, options, type, arg) {
  type <- as_choice(type, c("ridge", "band"))
  histograms <- current_histograms(table, arg)
  if (length(histograms$run) == 0) {
    inform_no_scalars(table, "plot", "histograms")
    return(NULL)
  }
  if (type == "ridge") ridge_figure(histograms, options) else band_figure(histograms, options)
}

band_figure <- function(histograms, options) {
  quantiles <- histogram_quantiles(histograms, band_levels)
  figures <- lapply(1:3, function(i) {
    points <- list(
      run = histograms$run, tag = histograms$tag, x = as.double(histograms$step),
      y = quantiles[, 4], lower = quantiles[, i], upper = quantiles[, 8 - i]
    )
    note <- "The median, within the middle 50%, the middle 90% and the range."
    figure <- new_figure(points, options, new_axis("Step", "step"), note)
    figure$bands$piece <- 3 * figure$bands$piece + i
    figure
  })
  figure <- figures[[1]]
  figure$bands <- do.call(rbind, lapply(figures, `[[`, "bands"))
  figure
}

ridge_figure <- function(histograms, options, most = 25) {
  if (options$log_x || options$log_y || !options$outliers) {
    stop_tfevents(
      "argument", "A ridge plot takes neither `log` nor `outliers`.",
      'Use `type = "band"`, or use `xlim` in their place.'
    )
  }
  all_rows <- split(seq_along(histograms$run), series_ids(histograms))
  shown <- take(histograms, unlist(lapply(all_rows, spread_evenly, most), use.names = FALSE))
  # A ridge is as high as two and a half of the usual gaps between them.
  height <- stats::ave(as.double(shown$step), shown$tag, FUN = function(steps) {
    max(1, 2.5 * diff(range(steps)) / max(1, min(most, length(unique(steps))) - 1))
  })
  outlines <- lapply(shown$buckets, ridge_outline)
  ridge <- rep(seq_along(outlines), vapply(outlines, function(outline) length(outline$x), 1L))
  layer <- new_data_frame(list(
    run = factor(shown$run, sort_names(shown$run))[ridge],
    tag = factor(shown$tag, sort_names(shown$tag))[ridge],
    x = gather(outlines, "x"), y = shown$step[ridge] + height[ridge] * gather(outlines, "y"),
    piece = ridge
  ))
  bands <- cbind(layer[names(layer) != "y"], lower = shown$step[ridge], upper = layer$y)
  none <- layer[0, ]
  options$ylab <- options$ylab %||% "Step"
  layers <- list(
    lines = layer, bands = bands, dashed = none, faint = none, dots = none,
    marks = cbind(none, kind = factor(character(), names(mark_shapes)))
  )
  notes <- if (any(lengths(all_rows) > most)) sprintf("Shows %d steps, spread evenly.", most)
  replace(finish_figure(layers, layer, options, new_axis("Value"), notes), "line_width", 0.8)
}

# From the ground at its lowest edge, over the middle of each bucket, to the ground at its highest.
ridge_outline <- function(buckets) {
  buckets <- ridge_buckets(buckets)
  if (length(buckets$count) == 0) {
    return(list(x = c(0, 0), y = c(0, 0)))
  }
  list(
    x = c(min(buckets$lower), buckets$lower / 2 + buckets$upper / 2, max(buckets$upper)),
    y = c(0, buckets$count / max(buckets$count), 0)
  )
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
