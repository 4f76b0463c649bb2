#' The automatic step
#'
#' Each logdir has a counter that holds the last step handed out. [log_event()] takes the next one
#' unless it is given a `step`. The first is 0, so the counter starts at -1.
#'
#' @param increment Whether to advance the counter first.
#' @param step A whole number to count on from: the next automatic step is `step + 1`.
#' @return `get_global_step()` returns the counter of the default logdir, as an integer while it
#'   fits. `set_global_step()` returns `NULL`, invisibly.
#' @seealso [resume_logdir()] to count on from what is on disk.
#' @examples
#' with_logdir(tempfile(), {
#'   set_global_step(99)
#'   log_event(loss = 0.5)
#'   get_global_step(increment = FALSE)
#' })
#' @export
get_global_step <- function(increment = TRUE) {
  if (!is_number(increment) || !increment %in% 0:1) {
    check_flag(increment)
  }
  state <- default_logdir()$state
  if (increment) {
    state$step <- state$step + 1
  }
  if (abs(state$step) <= .Machine$integer.max) as.integer(state$step) else state$step
}

#' @rdname get_global_step
#' @export
set_global_step <- function(step) {
  state <- default_logdir()$state
  state$step <- as_counter(step)
  invisible()
}
