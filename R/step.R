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
  check_flag(increment)
  logdir <- current_logdir()
  if (increment) {
    logdir$step <- logdir$step + 1
    if (logdir$step == 0) {
      note_restart(logdir)
    }
  }
  if (abs(logdir$step) <= .Machine$integer.max) as.integer(logdir$step) else logdir$step
}

#' @rdname get_global_step
#' @export
set_global_step <- function(step) {
  logdir <- current_logdir()
  logdir$step <- as_counter(step)
  invisible()
}

# Beyond 2^53, adding 1 to a double changes nothing.
as_counter <- function(step) {
  .Call(ffi_check_moment, step, NULL)
  step <- .Call(ffi_as_doubles, step)
  check_number(step, -2^53 + 1, 2^53 - 1)
  step
}
