#' Keep a file with a training
#'
#' Keeps a copy of a file or a directory, such as a model, with the training that logs to the
#' [default logdir][get_default_logdir]. [list_files()] finds it again. The copy is there whole or
#' not at all, even if R is killed, and a large file is never held in memory.
#'
#' For a data set, use `copy = FALSE`. That records only its path, its size and its hash, by which
#' [compare_trials()] and [restore_trial()] tell whether it has changed.
#'
#' Nothing is replaced: if you log a name again with other contents, both versions stay. Only you
#' can read the copies, and Git ignores them. A report never holds them, and [copy_logdir()] copies
#' them only with `details = TRUE`. In the name of a copied file, `tfevents` becomes `tf-events`, as
#' TensorBoard would take it for an event file.
#'
#' @param path The path of a file or a directory.
#' @param name The name under which to list it.
#' @param ... Must be empty.
#' @param step The step that it belongs to, such as the epoch of a checkpoint, or `NULL` for none.
#' @param copy Whether to keep a copy, or only to point to the original.
#' @return The path of the copy, or else of the original, invisibly.
#' @family hyperparameters
#' @inherit list_files examples
#' @export
log_file <- function(path, name = basename(path), ..., step = NULL, copy = TRUE) {
  check_dots_empty(...)
  source <- as_kept_path(path)
  name <- as_utf8(as_string(name), "name")
  step <- if (!is.null(step)) as_counter(step)
  check_flag(copy)
  if (is_within(real_path(get_default_logdir()), source)) {
    stop_tfevents("argument", "`path` holds the logdir itself.", "Log its parts one by one.")
  }
  logdir <- logdir_to_write()$path
  invisible(if (is_off(logdir)) source else keep_file(logdir, source, name, step, copy))
}

# Without links, as one such as "latest.pt" may soon lead elsewhere.
as_kept_path <- function(path) {
  source <- real_path(as_path(path))
  if (!file.exists(source)) {
    stop_argument("path", "the path of a file or directory that exists", path, "Save it first.")
  }
  inner <- list.files(source, all.files = TRUE, recursive = TRUE, include.dirs = TRUE)
  for (part in c(source, join_path(source, inner))) {
    if (!dir.exists(part) && !are_plain_files(part)) {
      stop_tfevents(
        "argument", sprintf("`path` must hold only files, but %s is none.", quoted_path(part)),
        "Move it away, or log the files one by one."
      )
    }
    if (file.access(part, 4) != 0) {
      stop_system("read", part, .Call(ffi_system_reasons)[["EACCES"]])
    }
  }
  source
}
