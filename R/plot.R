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
#' Further panels go in the next plot. The legend names up to 60 colours, and shortens long names to
#' the parts that differ. A ggplot's legend names as many as suit the size at which it is drawn, in
#' any theme. For a figure of your own, start from `read_scalars(trials = TRUE)`.
#'
#' @param x,object The result of [read_scalars()] or [summarise_runs()], or some of its rows.
#' @param ... Must be empty.
#' @param smoothing The weight of TensorBoard's moving average, from 0 for none to 0.999. The values
#'   as logged stay visible as a faint line.
#' @param log Which axes are logarithmic: `"x"`, `"y"` or `"xy"`. `TRUE` is `"y"`.
#' @param x_axis What the x axis shows:
#'
#'   * `"step"`, the step;
#'   * `"elapsed"`, the time since the first point of the run's training;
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
#'   by the hyperparameters in which the trials differ, such as `lr=0.1, seed=2`.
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
    styles <- style_runs(figure$runs, styling)
    figure[names(styles)] <- styles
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
  training <- training_of(points$run)
  seconds <- points$wall_time - stats::ave(points$wall_time, training, FUN = min)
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
