#' The default log directory
#'
#' [log_event()] and the other `log_*()` functions write to the default logdir. It starts as the
#' environment variable `TFEVENTS_LOGDIR` if that is set, else as `"logs"`. A relative path is
#' resolved when it is set (the initial one, when it is first used), so a later `setwd()` does not
#' move it. The directory is created by the first write.
#'
#' `with_logdir()` changes the default while `code` runs. `local_logdir()` changes it until the
#' calling function returns, or the script being `source()`d or the document being knitted ends. At
#' the console the change stays.
#'
#' To turn logging off, use [nullfile()] as the logdir, here or wherever else one is given. Values
#' are still checked, but nothing is written.
#'
#' @param logdir The path of a directory.
#' @param code Code to run.
#' @param .env The environment whose end restores the previous default.
#' @return `get_default_logdir()` returns an absolute path, and `with_logdir()` the value of `code`.
#'   The others return `NULL`, invisibly.
#' @seealso [new_logdir()] for a directory that holds no earlier run.
#' @examples
#' train <- function(logdir) {
#'   local_logdir(logdir)
#'   log_event(loss = 0.5)
#' }
#' train(tempfile())
#'
#' previous <- get_default_logdir()
#' set_default_logdir(tempfile())
#' with_logdir(tempfile(), get_default_logdir())
#' set_default_logdir(previous)
#' @export
get_default_logdir <- function() {
  current_logdir()$path
}

#' @rdname get_default_logdir
#' @export
set_default_logdir <- function(logdir = "logs") {
  swap_logdir(as_logdir(logdir))
  invisible()
}

#' @rdname get_default_logdir
#' @export
with_logdir <- function(logdir, code) {
  previous <- swap_logdir(as_logdir(logdir))
  on.exit(swap_logdir(previous))
  code
}

#' @rdname get_default_logdir
#' @export
local_logdir <- function(logdir, .env = parent.frame()) {
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  previous <- swap_logdir(as_logdir(logdir))
  at_exit_of(exit_frame(.env), function() swap_logdir(previous))
  invisible()
}

swap_logdir <- function(logdir) {
  force(logdir)
  previous <- the$logdir
  the$logdir <- logdir
  previous
}

current_logdir <- function() {
  if (is.null(the$logdir)) {
    initial <- Sys.getenv("TFEVENTS_LOGDIR")
    the$logdir <- as_logdir(if (nzchar(initial)) initial else "logs", "TFEVENTS_LOGDIR")
  }
  the$logdir
}
