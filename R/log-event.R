#' Log values
#'
#' Writes named values to the [default logdir][get_default_logdir]. A value's name is its *tag*, and
#' each tag gets a chart. A `/` in a tag groups charts. A named list makes a *run*, which is a
#' subdirectory of the logdir and one curve on the chart. So `log_event(train = list(loss = 0.5))`
#' logs the tag `loss` in the run `train`.
#'
#' The values are in the file when the call returns, and a call that fails writes nothing. If R is
#' killed during a call, only some of its values may be there.
#'
#' # What can be logged
#'
#' | Value | Logged as |
#' |---|---|
#' | One number or logical | A scalar, with all its digits; `NA` becomes `NaN` |
#' | One `difftime` (as seconds), or other number with a class, such as `units` | A scalar |
#' | A torch tensor of one element | A scalar |
#' | A named numeric vector | A scalar for each element, tagged `<tag>/<name>` |
#' | One string or factor | Text, shown as Markdown |
#' | A data frame or `table` | Text: a table |
#' | A ggplot; a lattice, grid or recorded plot; a raster | An image |
#' | The result of a `summary_*()` function | That kind of summary |
#' | An object with an [as_event()] method | What the method gives |
#' | A list | A run |
#' | `NULL` | Nothing |
#'
#' @param ... Named values, or lists of them. `!!!` splices a list in, and `:=` computes a name;
#'   see [rlang::dyn-dots].
#' @param step The position on the x axis, as a whole number. A rounding error, as in `0.1 * 30`,
#'   does no harm. By default, or with `NULL`, it is the next [automatic step][get_global_step].
#' @param .wall_time The time to record, as `POSIXct` or seconds since 1970. By default, now.
#' @return The values in `...`, as a list, invisibly.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, {
#'   for (epoch in 1:3) {
#'     log_event(train = list(loss = 1 / epoch), valid = list(loss = 1.2 / epoch), step = epoch)
#'   }
#'   metrics <- list(accuracy = 0.9, note = "Stopped **early**")
#'   log_event(!!!metrics, step = 3)
#' })
#' read_scalars(logdir)
#' @export
log_event <- function(..., step = get_global_step(increment = TRUE), .wall_time = NULL) {
  # A call takes a few microseconds, and each R function that it called would add a fifth to that.
  # So this one alone goes to the writer directly: it is write_values() written out.
  if (
    .Call(ffi_has_dynamic_syntax, substitute(list(...))) ||
      .Call(ffi_has_splice_box, data <- list(...))
  ) {
    data <- rlang::dots_list(..., .named = NULL)
  }
  logdir <- the$logdir
  if (is.null(logdir)) {
    logdir <- logdir_to_write()
  }
  if (missing(step) || is.null(step)) {
    state <- logdir$state
    step <- state$step + 1
    notices <- .Call(ffi_log_event, logdir$path, data, step, .wall_time)
    state$step <- step
  } else {
    notices <- .Call(ffi_log_event, logdir$path, data, step, .wall_time)
  }
  if (!is.null(notices)) warn_notices(notices)
  if (!is.null(logdir$mirror)) write_values(logdir$mirror, data, step, .wall_time)
  invisible(data)
}
