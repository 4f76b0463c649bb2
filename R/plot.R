#' Plot scalars
#'
#' Draws the result of [read_scalars()] with a panel for each tag and a colour for each run, or that
#' of [summarise_runs()] as each group's mean with a band. `plot()` uses base graphics, and
#' `ggplot2::autoplot()` gives the same figure as a ggplot.
#'
#' A value that is `NaN` or infinite breaks the line, and is marked with a cross at the height of
#' the value before it. On a log axis, one that is zero or negative is marked with a triangle at the
#' foot of the panel. Series of over 6,000 points are thinned in a way that keeps their spikes.
#'
#' `plot()` fills one figure of the device's layout, and starts another after 36 tags. The legend
#' names up to 60 runs, and shortens long names to the parts that differ.
#'
#' @param x,object The result of [read_scalars()] or [summarise_runs()], or some of its rows.
#' @param ... Must be empty.
#' @param smoothing The weight of TensorBoard's moving average, from 0 for none to 0.999. The values
#'   as logged stay visible as a faint line.
#' @param log Which axes are logarithmic: `"x"`, `"y"` or `"xy"`. `TRUE` is `"y"`.
#' @param x_axis `"step"`; `"elapsed"` for the time since the run's first point; `"wall_time"` for
#'   the time of day; or a tag such as `"epoch"`, for its latest value in the same run. `"layer"`
#'   draws tags of the form `<measure>/<layer>` across the layers, in the order of logging, with a
#'   line for each of five steps.
#' @param band `"sd"` for one standard deviation either side of the mean; `"range"` for the smallest
#'   to the largest value; or `"ci"` for the 95% t interval of the mean.
#' @param main,xlab,ylab,xlim,ylim A title, the labels of the axes, and their limits in all panels.
#' @param outliers With `FALSE`, values far beyond the middle nine tenths of a panel are drawn at
#'   its edge and marked, so that one explosion does not flatten the rest.
#' @param ncol The number of columns of panels, or `NULL` to have it chosen.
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
#' \donttest{
#' # ggplot2 takes seconds to load.
#' if (requireNamespace("ggplot2", quietly = TRUE)) {
#'   ggplot2::autoplot(read_scalars(logdir)) + ggplot2::labs(title = "A first try")
#' }
#' }
#' @export
plot.tfevents_scalars <- function(x, ..., smoothing = 0, log = FALSE,
                                  x_axis = c("step", "elapsed", "wall_time"), ncol = NULL,
                                  main = NULL, xlab = NULL, ylab = NULL, xlim = NULL, ylim = NULL,
                                  outliers = TRUE) {
  # A choice of columns keeps the class, but is a plain data frame.
  if (!all(scalar_columns %in% names(x))) {
    return(NextMethod())
  }
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  draw_figure(scalars_figure(x, options, x_axis))
  invisible(x)
}

#' @rdname plot.tfevents_scalars
#' @export
plot.tfevents_run_summary <- function(x, ..., smoothing = 0, log = FALSE, band = c("sd", "range"),
                                      ncol = NULL, main = NULL, xlab = NULL, ylab = NULL,
                                      xlim = NULL, ylim = NULL, outliers = TRUE) {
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
                                      log = FALSE, x_axis = c("step", "elapsed", "wall_time"),
                                      ncol = NULL, main = NULL, xlab = NULL, ylab = NULL,
                                      xlim = NULL, ylim = NULL, outliers = TRUE) {
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  as_ggplot(scalars_figure(object, options, x_axis, arg = "object"))
}

#' @rdname plot.tfevents_scalars
#' @exportS3Method ggplot2::autoplot
autoplot.tfevents_run_summary <- function(object, ..., smoothing = 0, # nolint: object_name.
                                          log = FALSE, band = c("sd", "range"), ncol = NULL,
                                          main = NULL, xlab = NULL, ylab = NULL, xlim = NULL,
                                          ylim = NULL, outliers = TRUE) {
  check_dots_empty(...)
  options <- figure_options(smoothing, log, ncol, main, xlab, ylab, xlim, ylim, outliers)
  as_ggplot(run_summary_figure(object, options, band, arg = "object"))
}
