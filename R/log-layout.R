#' Arrange scalars in charts of your own
#'
#' Describes the charts of TensorBoard's Custom Scalars tab. They show scalars that you log as
#' usual, before or after this call. A second call replaces the logdir's layout. TensorBoard merges
#' the layouts of different runs by the names of their categories.
#'
#' @param ... Categories, each a named list of charts. The names are their titles. `!!!` splices a
#'   list in.
#' @param tags The tags of the scalars to draw together. They are literal text, not patterns.
#'   TensorBoard lists, but fails to draw, a tag that has a parenthesis.
#' @param value,lower,upper The tags of a line, and of the edges of a band around it. Longer vectors
#'   draw several bands.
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
