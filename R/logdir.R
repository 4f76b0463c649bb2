#' The default log directory
#'
#' [log_event()] and the other `log_*()` functions write to the default logdir, and the readers read
#' it. Choose it with these functions, or with the environment variable `TFEVENTS_LOGDIR`. The
#' directory is created by the first write. A relative path is made absolute when you set it, or for
#' the initial default when it is first used, so a later `setwd()` does not move the logdir.
#'
#' Until you choose one, the default logdir is `logs`. Each R process then logs to a fresh directory
#' inside it, named as by [new_logdir()], and says where. Forks of a process share its directory,
#' and other workers get their own. To return to this state, call `set_default_logdir()` with no
#' argument. Any path that you give is a choice, also one that `get_default_logdir()` returned.
#'
#' Within a [trial][local_trial], the default logdir is the trial's own directory, but a reader that
#' is given no `logdir` reads the one that holds all the trials.
#'
#' `with_logdir()` changes the default while `code` runs. `local_logdir()` changes it until the
#' calling function returns. At the top level of a script that is run with `source()`, or of a
#' knitted document, the change lasts to the end of that file. At any other top level, such as
#' the console, a notebook or a background job, it is permanent.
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
#' set_default_logdir(tempfile())
#' with_logdir(tempfile(), get_default_logdir())
#' set_default_logdir()
#' @export
get_default_logdir <- function() {
  default_logdir()$path
}

#' @rdname get_default_logdir
#' @export
set_default_logdir <- function(logdir = "logs") {
  swap_logdir(if (missing(logdir)) unchosen_logdir() else as_logdir(logdir))
  invisible()
}

#' @rdname get_default_logdir
#' @export
with_logdir <- function(logdir, code) {
  previous <- swap_logdir(as_callers_logdir(logdir, parent.frame()))
  on.exit(swap_logdir(previous))
  code
}

#' @rdname get_default_logdir
#' @export
local_logdir <- function(logdir, .env = parent.frame()) {
  if (!is.environment(.env)) {
    stop_argument(".env", "an environment", .env)
  }
  previous <- swap_logdir(as_callers_logdir(logdir, .env))
  frame <- exit_frame(.env)
  if (!is_top_level(frame)) {
    at_exit_of(frame, function() swap_logdir(previous))
  }
  invisible()
}

# The TensorBoard callbacks of these packages choose a logdir of their own.
callback_packages <- c("luz", "mlr3torch")

# So that a trial around such a callback has its curves, it takes the place of a logdir that holds
# it, and is the `mirror` of any other. With our callback in the same fit, it has them already.
as_callers_logdir <- function(logdir, frame) {
  logdir <- as_logdir(logdir)
  trial <- if (is.null(the$fit)) the$trial$logdir
  if (is.null(trial) || !environmentName(topenv(frame)) %in% callback_packages) {
    return(logdir)
  }
  if (is_within(real_path(trial), real_path(logdir$path))) {
    return(as_logdir(trial))
  }
  c(logdir, mirror = if (!is_within(real_path(logdir$path), real_path(trial))) trial)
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

swap_logdir <- function(default) {
  force(default)
  previous <- the$default
  the$default <- default
  the$logdir <- if (is_chosen(default)) default else default$own
  previous
}

# What the readers read by default. Within a trial, that is the directory of all the trials.
logdir_to_read <- function() {
  path <- get_default_logdir()
  if (identical(path, the$trial$logdir)) the$trial$sweep else path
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

# Making and closing -------------------------------------------------------------------------------

#' Make a fresh log directory
#'
#' Creates a directory that no other call has used, even in another process, so that a training has
#' it to itself. It does not become the default until you set it.
#'
#' @param root The directory to create it in. Point TensorBoard here to compare runs.
#' @param name The name of the new directory. By default it is the date and time. If the name is
#'   taken, it gets `-2`, `-3` and so on.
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
  path <- if (is_off(wanted)) wanted else claim_directory(function(number) {
    if (number == 1) wanted else sprintf("%s-%.0f", wanted, number)
  })
  # What is known of this path is of a directory that was deleted.
  close_writers(path)
  forget_logdirs(path)
  path
}

# Whether new_logdir() would give a directory this name by default.
is_dated <- function(names) {
  grepl("^[0-9]{4}(-[0-9]{2}){2}_[0-9]{2}(-[0-9]{2}){2}(-[0-9]+)?$", names, useBytes = TRUE)
}

inform_logdir <- function(path) {
  inform_tfevents("logdir", sprintf("Logging to %s.", quoted_path(path)))
}

inform_going_on <- function(path) {
  inform_tfevents("resume", sprintf("Going on in %s.", quoted_path(path)))
}

#' Close event files
#'
#' You rarely need this. Each call to [log_event()] hands its values to the operating system before
#' it returns, so they survive however R ends. Close a logdir before you move or delete it. With
#' `sync = TRUE`, the values also survive a power cut. If you log to a closed logdir again, a new
#' file is started.
#'
#' On a mounted object store, a file may be neither visible nor safe until it is closed. So on
#' Linux, if the logdir is on a mount of gcsfuse, s3fs, rclone, Mountpoint or blobfuse, logging
#' closes each run's file about once a minute, and more often at the start of a run.
#'
#' To choose that time yourself, on any file system, set `options(tfevents.max_open_seconds = 60)`.
#' With 0, the file is closed after every call. With `Inf`, files stay open.
#'
#' @param logdir The directory whose files to close, with those below it. `NULL` closes all.
#' @param sync Whether to wait until all that this process wrote there is on the disk, including
#'   embeddings, `metrics.csv` and files that were closed earlier.
#' @return `NULL`, invisibly.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(loss = 0.5))
#' close_logdir(logdir, sync = TRUE)
#' @export
close_logdir <- function(logdir = NULL, sync = FALSE) {
  check_flag(sync)
  close_writers(if (!is.null(logdir)) as_path(logdir), sync)
}

# The automatic step -------------------------------------------------------------------------------

#' The automatic step
#'
#' If you give [log_event()] no `step`, it counts for you: 0, 1, 2 and so on. Each logdir has its
#' own counter, which holds the last step that was used, and so starts at -1.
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
