#' Plot settings against each other
#'
#' Draws the result of [summarise_trials()] with a row for each setting, best at the top: its mean
#' and interval, and a dot for each trial's value at the setting's step. A trial that failed or
#' diverged is a red cross at its best value, if it has one. Those and the unfinished are counted
#' beside the setting's name. `plot()` uses base graphics, and `ggplot2::autoplot()` gives the same
#' figure as a ggplot.
#'
#' @param x,object The result of [summarise_trials()], or some of its rows.
#' @param ... Must be empty.
#' @param main,xlab,ylab,xlim,ylim A title, the labels of the axes, and their limits. The rows are
#'   numbered from the bottom.
#' @param log `"x"` or `TRUE` for a logarithmic axis of the metric.
#' @param outliers With `FALSE`, values far beyond the rest are left off the scale, with a note.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot.
#' @family views
#' @examples
#' logdir <- tempfile()
#' for (rate in c(0.01, 0.1, 1)) {
#'   for (seed in 1:4) {
#'     with_trial(logdir, list(rate = rate, seed = seed), log_event(loss = rate + runif(1)))
#'   }
#' }
#' plot(summarise_trials(logdir, "loss"))
#' @export
plot.tfevents_trial_summary <- function(x, ..., main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                        ylim = NULL, log = "", outliers = TRUE) {
  if (!all(trial_summary_columns %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  log <- if (isTRUE(log)) "x" else log
  options <- figure_options(0, log, NULL, main, xlab, ylab, xlim, ylim, outliers)
  draw_settings(settings_figure(x, options, arg = "x"))
  invisible(x)
}

#' @rdname plot.tfevents_trial_summary
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_trial_summary <- function(object, ..., main = NULL, # nolint: object_name.
                                            xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                            log = "", outliers = TRUE) {
  check_dots_empty(...)
  log <- if (isTRUE(log)) "x" else log
  options <- figure_options(0, log, NULL, main, xlab, ylab, xlim, ylim, outliers)
  settings_ggplot(settings_figure(object, options, arg = "object"))
}

# The options, with `settings` and `trials`: data frames whose `y` is the row, from the bottom.
settings_figure <- function(summary, options, arg) {
  if (!all(trial_summary_columns %in% names(summary))) {
    stop_argument(arg, "all the columns that `summarise_trials()` gives", summary)
  }
  if (options$log_y) {
    stop_argument("log", '"x" or ""', "y", "The y axis holds the settings.")
  }
  if (nrow(summary) == 0) {
    inform_no_scalars(summary, "plot", "settings")
    return(NULL)
  }
  settings <- as.list(summary)[trial_summary_columns]
  settings$y <- rev(seq_len(nrow(summary)))
  settings$label <- setting_labels(summary)
  trials <- trials_of_settings(summary, settings$y)
  trials$y <- trials$y - 0.2
  trials$shape <- ifelse(trials$counts, 1, 4)
  trials$colour <- ifelse(trials$counts, "grey30", "#D55E00")

  about <- attr(summary, "trials")
  values <- c(trials$x, settings$mean, settings$lower, settings$upper)
  values <- values[is.finite(values) & (!options$log_x | values > 0)]
  options$xlim <- options$xlim %||% settings_limits(values, options)
  off_scale <- sum(trials$x < options$xlim[[1]] | trials$x > options$xlim[[2]])
  options$ylim <- options$ylim %||% c(0.6, nrow(summary) + 0.4)
  options$xlab <- options$xlab %||%
    paste(if (identical(about$at, "last")) "Last" else "Best", about$ranking$metric %||% "value")
  if (options$log_x) {
    trials <- take(trials, trials$x > 0)
    settings$mean[settings$mean <= 0] <- NA
    settings[c("lower", "upper")] <- lapply(settings[c("lower", "upper")], pmax, 1e-300)
  }
  notes <- c(
    if (!is.null(about)) sprintf("Means, %s%% intervals and trials.", format(100 * about$level)),
    if (off_scale > 0) sprintf("%s off the scale.", count_of(off_scale, "trial"))
  )
  c(options, list(
    settings = new_data_frame(settings), trials = new_data_frame(trials),
    note = paste(notes, collapse = " ")
  ))
}

settings_limits <- function(values, options) {
  if (length(values) == 0) 1:2 else if (options$outliers) range(values) else inlier_range(values)
}

# By the hyperparameters that vary.
setting_labels <- function(summary) {
  hparams <- as.list(summary)[summary_hparam_names(names(summary))]
  hparams <- hparams[varies(hparams) | !any(varies(hparams))]
  labels <- if (length(hparams) > 0) shorten_apart(setting_names(hparams), 60) else "All trials"
  for (what in intersect(c("failed", "unfinished"), names(summary))) {
    count <- summary[[what]]
    labels <- paste0(labels, ifelse(count > 0, sprintf(" (%d %s)", count, what), ""))
  }
  labels
}

# Those that have a value, as `x`, and belong to a row of the summary.
trials_of_settings <- function(summary, heights) {
  trials <- attr(summary, "trials")
  if (is.null(trials) || !all(names(trials$settings) %in% names(summary))) {
    return(list(x = double(), y = double(), counts = logical()))
  }
  columns <- Map(c, as.list(summary)[names(trials$settings)], trials$settings)
  ids <- row_ids(columns, nrow(summary) + length(trials$value))
  is_setting <- seq_along(ids) <= nrow(summary)
  y <- heights[match(ids[!is_setting], ids[is_setting])]
  take(list(x = trials$value, y = y, counts = trials$counts), !is.na(y) & is.finite(trials$value))
}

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
  ticks <- if (figure$log_x) log_ticks(from_logarithms(limits)) else pretty(limits)
  graphics::abline(h = settings$y, v = across(ticks), col = "grey92", lwd = 0.7)
  graphics::axis(1, across(ticks), tick_labels(ticks), col = "grey45", cex.axis = 0.8, tcl = -0.2)
  graphics::axis(2, settings$y, settings$label, FALSE, las = 1, cex.axis = cex, gap.axis = -1)
  graphics::title(main = figure$main, xlab = figure$xlab, cex.main = 1.1, cex.lab = 0.85)
  graphics::title(ylab = figure$ylab, line = left / line - 1.2, cex.lab = 0.85)
  graphics::mtext(figure$note, 1, 2.8, adj = 1, cex = 0.7 * graphics::par("cex"), col = "grey35")

  colour <- run_colours(1)
  ends <- lapply(settings[c("lower", "upper")], across)
  graphics::segments(ends$lower, settings$y, ends$upper, col = colour, lwd = 2)
  graphics::points(across(settings$mean), settings$y, pch = 18, cex = 1.5, col = colour)
  trials <- figure$trials
  graphics::points(across(trials$x), trials$y, pch = trials$shape, col = trials$colour, cex = 0.7)
}

settings_ggplot <- function(figure) {
  if (is.null(figure)) {
    return(as_ggplot(NULL))
  }
  settings <- figure$settings
  trials <- figure$trials
  colour <- run_colours(1)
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
