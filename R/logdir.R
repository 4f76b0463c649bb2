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
  swap_logdir(logdir_state(logdir))
  invisible()
}

#' @rdname get_default_logdir
#' @export
with_logdir <- function(logdir, code) {
  previous <- swap_logdir(logdir_state(logdir))
  on.exit(swap_logdir(previous))
  code
}

#' @rdname get_default_logdir
#' @export
local_logdir <- function(logdir, .env = parent.frame()) {
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  previous <- swap_logdir(logdir_state(logdir))
  restore <- as.call(list(swap_logdir, previous))
  do.call(on.exit, list(restore, add = TRUE, after = FALSE), envir = exit_frame(.env))
  invisible()
}

swap_logdir <- function(state) {
  force(state)
  previous <- the$logdir
  the$logdir <- state
  previous
}

# source() and knitr evaluate one expression at a time, and an exit handler set in their target
# environment would run straight after the line that set it.
exit_frame <- function(env) {
  knit <- if (isNamespaceLoaded("knitr") && identical(env, knitr::knit_global())) knitr::knit
  frames <- sys.frames()
  for (i in rev(seq_along(frames))) {
    caller <- sys.function(i)
    # eval() has a frame in its target too; any other is the function that `env` belongs to.
    if (identical(frames[[i]], env) && !is.primitive(caller)) {
      break
    }
    sources <- identical(caller, source) || identical(caller, sys.source)
    if (identical(caller, knit) || (sources && identical(frames[[i]]$envir, env))) {
      return(frames[[i]])
    }
  }
  env
}

# One environment for each logdir, with its `path` and the last automatic `step`.
logdir_state <- function(logdir, arg = "logdir") {
  path <- as_path(logdir, arg)
  key <- logdir_key(path)
  state <- the$logdirs[[key]]
  if (is.null(state)) {
    state <- the$logdirs[[key]] <- new.env(parent = emptyenv(), size = 3L)
    state$step <- -1
  }
  state$path <- path
  state
}

logdir_key <- function(path) gsub("/(\\.?/)+", "/", paste0(path, "/"))

# For a directory that has just been made: what is known of it is of one that was deleted.
forget_logdir <- function(path) {
  close_logdir(path)
  keys <- names(the$logdirs)
  for (state in mget(keys[startsWith(keys, logdir_key(path))], the$logdirs)) {
    rm(list = setdiff(names(state), "path"), envir = state)
    state$step <- -1
  }
}

current_logdir <- function() {
  if (is.null(the$logdir)) {
    initial <- Sys.getenv("TFEVENTS_LOGDIR")
    the$logdir <- logdir_state(if (nzchar(initial)) initial else "logs", "TFEVENTS_LOGDIR")
  }
  the$logdir
}

#' Make a fresh log directory
#'
#' Creates a directory that no other call has used, even in another process, so that a new run never
#' draws over an old one. It does not become the default until you set it.
#'
#' @param root The directory to create it in. Point TensorBoard here to compare runs.
#' @param name Its name; by default the date and time. A name that is taken gets `-2`, `-3` and so
#'   on.
#' @return The absolute path of the new directory.
#' @examples
#' root <- tempfile()
#' with_logdir(new_logdir(root, "baseline"), log_event(loss = 0.5))
#' with_logdir(new_logdir(root, "baseline"), log_event(loss = 0.4))
#' read_scalars(root)
#' @export
new_logdir <- function(root = "logs", name = NULL) {
  name <- if (is.null(name)) format(Sys.time(), "%Y-%m-%d_%H-%M-%S") else as_run_name(name)
  wanted <- path_within(as_path(root), sub("/$", "", name))
  path <- wanted
  attempt <- 1L
  while (!create_directory(path)) {
    attempt <- attempt + 1L
    path <- paste0(wanted, "-", attempt)
  }
  forget_logdir(path)
  path
}

#' Close event files
#'
#' You rarely need this: each call to [log_event()] hands its data to the system before it returns,
#' so it survives the end of R, however that comes. Close a logdir to move or delete it, or with
#' `sync = TRUE` to have it survive a power cut too. Logging to it again starts a new file.
#'
#' @param logdir The directory whose files to close, with those below it. `NULL` closes all.
#' @param sync Whether to wait until the data is on the disk.
#' @return `NULL`, invisibly.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(loss = 0.5))
#' close_logdir(logdir, sync = TRUE)
#' @export
close_logdir <- function(logdir = NULL, sync = FALSE) {
  check_flag(sync)
  invisible(.Call(ffi_close_writers, if (!is.null(logdir)) as_path(logdir), sync))
}
