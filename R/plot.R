#' Plot scalars
#'
#' Draws the result of [read_scalars()], with a panel for each tag and a line for each run. The
#' result of [summarise_runs()] is drawn as a line for each group's mean, within a band. `plot()`
#' uses base graphics, and `ggplot2::autoplot()` gives the same figure as a ggplot.
#'
#' A value that is `NaN` or infinite breaks the line, and is marked with a cross at the height of
#' the value before it. On a log axis, a value that is zero or negative is marked with a triangle at
#' the foot of the panel. Of a line with over 6,000 points, only some are drawn, among them its
#' spikes.
#'
#' `plot()` draws up to 36 panels in the space of one ordinary plot, so it works with `par(mfrow)`.
#' Further panels go in the next plot. The legend names up to 60 runs, and shortens long names to
#' the parts that differ.
#'
#' @param x,object The result of [read_scalars()] or [summarise_runs()], or some of its rows.
#' @param ... Must be empty.
#' @param smoothing The weight of TensorBoard's moving average, from 0 for none to 0.999. The values
#'   as logged stay visible as a faint line.
#' @param log Which axes are logarithmic: `"x"`, `"y"` or `"xy"`. `TRUE` is `"y"`.
#' @param x_axis What the x axis shows:
#'
#'   * `"step"`, the step;
#'   * `"elapsed"`, the time since the run's first point;
#'   * `"wall_time"`, the time of day;
#'   * a tag in the table, such as `"epoch"`. Each point is placed at the latest value that this
#'     tag had in the same run;
#'   * `"layer"`, for tags such as `gradient_norm/body.0.weight`. Each measure then has a panel,
#'     with its layers along the x axis, and a line for each of five steps.
#' @param band `"sd"` for one standard deviation either side of the mean; `"range"` for the smallest
#'   to the largest value; or `"ci"` for the 95% t interval of the mean.
#' @param main,xlab,ylab,xlim,ylim A title, the labels of the axes, and their limits in all panels.
#' @param outliers With `FALSE`, values far from the middle 90% of a panel's values are drawn at the
#'   edge of the panel, and marked. One huge loss then does not flatten the rest of the curve.
#' @param trials The result of [read_trials()] for the same logdir. The legend then names each run
#'   by the hyperparameters in which the trials differ, such as `lr=0.1, seed=2/valid`.
#' @param colour The names of some columns of `trials`, such as `"lr"`. Trials that have the same
#'   values in them get the same colour, and one entry in the legend.
#' @param dash Whether to dash the runs named for validation, such as `valid`, and to dot those
#'   named for a test. If there are several trainings, the runs of each then share a colour.
#' @param ncol The number of columns of panels. `NULL` chooses one that suits the plot.
#' @return `plot()` returns `x`, invisibly, and `autoplot()` a ggplot. If there are no rows, a
#'   message says what the logdir holds, and nothing is drawn.
#' @family views
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:100) {
#'   log_event(
#'     train = list(loss = 1 / step + runif(1, 0, 0.02), accuracy = 1 - 0.5 / sqrt(step)),
#'     valid = list(loss = 1 / step + runif(1, 0.02, 0.06), accuracy = 0.95 - 0.5 / sqrt(step))
#'   )
#' })
#' plot(read_scalars(logdir))
#' plot(read_scalars(logdir, tags = "loss"), smoothing = 0.8, log = TRUE)
#'
#' sweep <- tempfile()
#' for (rate in c(0.1, 0.3)) {
#'   for (seed in 1:2) {
#'     with_trial(sweep, list(rate = rate, seed = seed), for (step in 1:20) {
#'       log_event(loss = exp(-rate * step) + runif(1, 0, 0.05), step = step)
#'     })
#'   }
#' }
#' plot(read_scalars(sweep), trials = read_trials(sweep), colour = "rate")
#'
#' \donttest{
#' # ggplot2 takes seconds to load.
#' if (requireNamespace("ggplot2", quietly = TRUE)) {
#'   ggplot2::autoplot(read_scalars(logdir)) + ggplot2::labs(title = "A first try")
#' }
#' }
#' @export
plot.tfevents_scalars <- function(x, ..., smoothing = 0, log = FALSE, x_axis = "step", ncol = NULL,
                                  main = NULL, xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                  outliers = TRUE, trials = NULL, colour = NULL, dash = TRUE) {
  # A choice of columns keeps the class, but is a plain data frame.
  if (!all(scalar_columns %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  draw_figure(scalars_figure(x, options, x_axis, run_styling(trials, colour, dash)))
  invisible(x)
}

#' @rdname plot.tfevents_scalars
#' @export
plot.tfevents_run_summary <- function(x, ..., smoothing = 0, log = FALSE,
                                      band = c("sd", "range", "ci"), ncol = NULL, main = NULL,
                                      xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                      outliers = TRUE) {
  if (!all(run_summary_columns %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  draw_figure(run_summary_figure(x, options, band))
  invisible(x)
}

#' @rdname plot.tfevents_scalars
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_scalars <- function(object, ..., smoothing = 0, # nolint: object_name.
                                      log = FALSE, x_axis = "step", ncol = NULL, main = NULL,
                                      xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                      outliers = TRUE, trials = NULL, colour = NULL, dash = TRUE) {
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  styling <- run_styling(trials, colour, dash)
  as_ggplot(scalars_figure(object, options, x_axis, styling, arg = "object"))
}

#' @rdname plot.tfevents_scalars
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_run_summary <- function(object, ..., smoothing = 0, # nolint: object_name.
                                          log = FALSE, band = c("sd", "range", "ci"), ncol = NULL,
                                          main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                          ylim = NULL, outliers = TRUE) {
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  as_ggplot(run_summary_figure(object, options, band, arg = "object"))
}

# Options ------------------------------------------------------------------------------------------

# The arguments that all plots take, checked.
figure_options <- function(smoothing = 0, log = FALSE, ncol = NULL, main = NULL, xlab = NULL,
                           ylab = NULL, xlim = NULL, ylim = NULL, outliers = TRUE) {
  check_number(smoothing, 0, 0.999)
  check_flag(outliers)
  if (!is.null(ncol)) {
    check_number(ncol, 1, 36, whole = TRUE)
  }
  axes <- if (isTRUE(log)) "y" else if (isFALSE(log)) "" else log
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

# Scalars ------------------------------------------------------------------------------------------

scalars_figure <- function(scalars, options, x_axis = "step", styling = run_styling(), arg = "x") {
  force(styling)
  x_axis <- as_string(x_axis)
  points <- current_points(scalars, arg = arg)
  if (length(points$run) == 0) {
    inform_no_scalars(scalars, "plot")
    return(NULL)
  }
  points <- without_asides(points, attr(scalars, "archived"))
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
  figure <- new_figure(placed$points[c("run", "tag", "x", "y")], options, placed$axis, placed$notes)
  # Across layers, a line is a step and not a run.
  if (placed$axis$scale != "names") {
    figure[c("colours", "linetypes", "legend")] <- style_runs(figure$runs, styling)
  }
  figure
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

run_styling <- function(trials = NULL, colour = NULL, dash = TRUE) {
  check_flag(dash)
  if (!is.null(trials) && !(is.data.frame(trials) && is.character(trials[["run"]]))) {
    stop_argument("trials", "a data frame with a column `run`", trials, "Use `read_trials()`.")
  }
  is_known <- is.character(colour) && length(colour) > 0 && all(colour %in% names(trials))
  if (!is.null(colour) && !is_known) {
    stop_argument(
      "colour", "names of columns of `trials`", colour,
      if (is.null(trials)) {
        "Pass `trials = read_trials(logdir)` too."
      } else {
        sprintf("Choose from %s.", list_names(names(trials)))
      }
    )
  }
  list(trials = trials, colour = colour, dash = dash)
}

# The colour and the line type of each run, and their legend.
style_runs <- function(runs, styling) {
  phase <- if (styling$dash) run_phase(resumed_run(runs)) else rep(NA, length(runs))
  labels <- runs
  hues <- ifelse(is.na(phase), runs, parent_run(runs))
  if (length(unique(hues)) == 1) {
    hues <- runs
  }
  trials <- styling$trials
  trial <- trial_of(runs, as.character(trials[["run"]]))
  has_trial <- !is.na(trial)
  if (any(has_trial)) {
    shown <- take(trials, match(unique(trial[has_trial]), trials$run))
    names <- trial_labels(shown, styling$colour)[match(trial, shown$run)]
    part <- ifelse(runs == trial, "", paste0("/", metric_name(".", runs, trial)))
    labels[has_trial] <- paste0(names, part)[has_trial]
    if (!is.null(styling$colour)) hues[has_trial] <- names[has_trial]
  }
  palette <- if (is.null(styling$colour)) unique(hues) else sort_names(hues)
  list(
    run_colours(length(palette))[match(hues, palette)],
    1 + phase_number(phase),
    new_legend(labels, is_whole = any(has_trial))
  )
}

# By the `chosen` columns, or else by the hyperparameters that vary. Trials with the same
# hyperparameters are told apart by a number.
trial_labels <- function(trials, chosen) {
  if (!is.null(chosen)) {
    return(setting_names(trials[chosen]))
  }
  # In the result of read_trials(), the scores come after the hyperparameters.
  is_score <- cumsum(names(trials) == "best") > 0
  hparams <- trials[!is_score & !names(trials) %in% c(first_trial_columns, last_trial_columns)]
  if (!any(varies(hparams))) {
    return(trials$run)
  }
  labels <- setting_names(hparams[varies(hparams)])
  number <- stats::ave(seq_along(labels), labels, FUN = seq_along)
  ifelse(number == 1, labels, sprintf("%s (%d)", labels, number))
}

# Means of runs ------------------------------------------------------------------------------------

run_summary_columns <- c("group", "tag", "step", "mean", "sd", "min", "max")

run_summary_figure <- function(summary, options, band = "sd", arg = "x") {
  band <- as_choice(band, c("sd", "range", "ci"))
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

# Histograms ---------------------------------------------------------------------------------------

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

# Settings -----------------------------------------------------------------------------------------

#' Plot settings against each other
#'
#' Draws the result of [summarise_trials()], with a row for each setting and the best at the top. A
#' row shows the setting's mean, its confidence interval, and a dot for each of the values in that
#' mean. A trial that failed or diverged is a red cross at its best value, if it has one. The label
#' of a row counts its failed and unfinished trials. `plot()` uses base graphics, and
#' `ggplot2::autoplot()` gives the same figure as a ggplot.
#'
#' @param x,object The result of [summarise_trials()], or some of its rows.
#' @param ... Must be empty.
#' @param main,xlab,ylab,xlim,ylim A title, the labels of the axes, and their limits. For `ylim`,
#'   the bottom row is 1.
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
  fit <- if (options$outliers) range else inlier_range
  options$xlim <- options$xlim %||% if (length(values) == 0) 1:2 else fit(values)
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
    colour = run_colours(1), note = paste(notes, collapse = " ")
  ))
}

# By the hyperparameters that vary.
setting_labels <- function(summary) {
  further <- attr(summary, "trials")$ranking$further
  hparams <- as.list(summary)[setdiff(names(summary), c(own_summary_columns, further))]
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
