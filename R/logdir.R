#' Make a fresh log directory
#'
#' Creates a directory that no other call has used, even in another process, so that a training has
#' it to itself. It does not become the default until you set it.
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

#' Close event files
#'
#' You rarely need this: each call to [log_event()] hands its data to the system before it returns,
#' so it survives the end of R, however that comes. Close a logdir to move or delete it, or with
#' `sync = TRUE` to have it survive a power cut too. Logging to it again starts a new file.
#'
#' A mounted object store may show and keep a file only once it is closed. On Linux, the mounts of
#' gcsfuse, s3fs, rclone, Mountpoint and blobfuse are recognised. There, a call that logs closes a
#' run's file if none was closed in the last minute, and sooner while the run is young.
#'
#' To choose that time yourself, for any file system, set `options(tfevents.max_open_seconds = 60)`.
#' With 0, each call's data is in a closed file when it returns; with `Inf`, files stay open.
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
