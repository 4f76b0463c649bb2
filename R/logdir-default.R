#' The default log directory
#'
#' [log_event()] and the other `log_*()` functions write to the default logdir, and the readers read
#' it. Choose it with these functions, or with the environment variable `TFEVENTS_LOGDIR`. A
#' relative path is resolved when it is set (the initial one, when it is first used), so a later
#' `setwd()` does not move it. The directory is created by the first write.
#'
#' Until you choose one, the default logdir is `logs`, and each R process logs to a fresh directory
#' inside it, named as by [new_logdir()]. A message says where. Forks of a process share its
#' directory, and other workers get their own. To return to this state, call `set_default_logdir()`
#' with no argument, or with what `get_default_logdir()` returned at the time.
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
  default_logdir()$path
}

#' @rdname get_default_logdir
#' @export
set_default_logdir <- function(logdir = "logs") {
  swap_logdir(if (missing(logdir)) unchosen_logdir() else as_default(logdir))
  invisible()
}

#' @rdname get_default_logdir
#' @export
with_logdir <- function(logdir, code) {
  previous <- swap_logdir(as_default(logdir))
  on.exit(swap_logdir(previous))
  code
}

#' @rdname get_default_logdir
#' @export
local_logdir <- function(logdir, .env = parent.frame()) {
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  previous <- swap_logdir(as_default(logdir))
  at_exit_of(exit_frame(.env), function() swap_logdir(previous))
  invisible()
}

# The default is what as_logdir() gives or, while the user has chosen none, an environment like it.
default_logdir <- function() {
  if (is.null(the$default)) {
    initial <- Sys.getenv("TFEVENTS_LOGDIR")
    swap_logdir(if (nzchar(initial)) as_logdir(initial, "TFEVENTS_LOGDIR") else unchosen_logdir())
  }
  the$default
}

is_chosen <- function(default) is.list(default)

unchosen_logdir <- function() {
  path <- as_path("logs", "logdir")
  if (!identical(path, the$unchosen$path)) {
    the$unchosen <- list2env(parent = emptyenv(), list(
      path = path,
      state = new_state(), # that of `own`, once there is one
      own = NULL, # where this process logs, as from as_logdir()
      resumed = NULL # its path, if resume_logdir() chose it
    ))
  }
  the$unchosen
}

# To put back the very string that get_default_logdir() gave is no choice. To spell it out is one.
as_default <- function(logdir) {
  path <- the$unchosen$path
  is_put_back <- !is.null(path) && identical(logdir, path) && rlang::is_reference(logdir, path)
  if (is_put_back) the$unchosen else as_logdir(logdir)
}

swap_logdir <- function(default) {
  force(default)
  previous <- the$default
  the$default <- default
  the$logdir <- if (is_chosen(default)) default else default$own
  previous
}

# The path that logging goes to, or NULL if that directory has yet to be made.
known_logdir <- function() {
  default_logdir()
  the$logdir$path
}

# Where to write by default, as from as_logdir(). The caller writes there before `frame` ends.
logdir_to_write <- function(frame = parent.frame()) {
  default <- default_logdir()
  if (is.null(the$logdir)) {
    with_lock(paste0(own_logdir_note(), ".lock"), {
      if (!adopt_forks_logdir(default)) make_own_logdir(default, frame)
    })
  }
  the$logdir
}

# Forks share tempdir(), so a file there tells them all which directory the first of them made.
own_logdir_note <- function() file.path(tempdir(check = TRUE), "tfevents-logdir.rds")

adopt_forks_logdir <- function(default) {
  note <- if (file.exists(own_logdir_note())) readRDS(own_logdir_note())
  is_found <- identical(note$root, default$path) && dir.exists(note$own)
  if (is_found) {
    set_own_logdir(default, note$own)
  }
  is_found
}

make_own_logdir <- function(default, frame) {
  had_root <- dir.exists(default$path)
  step <- default$state$step
  path <- new_logdir(default$path)
  set_own_logdir(default, path, step)
  at_exit_of(frame, function() {
    if (remove_if_empty(path)) {
      default$own <- NULL
      swap_logdir(the$default)
      if (!had_root) remove_if_empty(default$path)
    } else {
      inform_logdir(path)
    }
  })
}

# The automatic step may have been set or advanced before there was a directory.
set_own_logdir <- function(default, path, step = default$state$step) {
  force(step)
  replace_file(own_logdir_note(), function(file) {
    serialize(list(root = default$path, own = path), file)
  })
  the$logdir <- default$own <- as_logdir(path)
  default$state <- default$own$state
  if (step != fresh_state$step) {
    default$state$step <- step
  }
}
