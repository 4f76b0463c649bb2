#' Arrange scalars in charts of your own
#'
#' Describes charts for the top of the board's Scalars tab, and for TensorBoard's Custom Scalars
#' tab. The charts show scalars that you log as usual, before or after this call. A second call
#' replaces the logdir's layout. If several runs have a layout, the categories that have the same
#' name are merged.
#'
#' @param ... The categories of charts. Each is a named list of the results of `chart_lines()` and
#'   `chart_band()`. The names of the categories and of the charts are their titles. `!!!` splices a
#'   list in.
#' @param tags The tags of the scalars to draw together. They are plain text, not regular
#'   expressions. TensorBoard cannot draw a tag that has a parenthesis in it.
#' @param value,lower,upper The tag of a line, and the tags of the edges of a band around it. Longer
#'   vectors draw several bands.
#' @return `log_layout()` returns the categories, invisibly. The others return a chart for it.
#' @examples
#' with_logdir(tempfile(), {
#'   log_layout(Losses = list(
#'     both = chart_lines(c("policy", "critic")),
#'     spread = chart_band("mean", "low", "high")
#'   ))
#'   log_event(policy = 0.4, critic = 0.9, mean = 5, low = 4, high = 7)
#' })
#' @export
log_layout <- function(...) {
  categories <- rlang::list2(...)
  log_event(layout_summary(categories), step = 0)
  invisible(categories)
}
