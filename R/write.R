# The writes that are not log_event(). `logdir` has been through as_path(); "" is its own run.

# `columns` is a named list of doubles, each as long as `steps`. An NA cell is no point.
write_columns <- function(logdir, run, columns, steps, wall_times = NULL) {
  warn_notices(.Call(ffi_log_columns, logdir, run, columns, steps, wall_times))
}

# Events that are no summaries: `schema` is "GraphDef" or "SessionLog".
write_messages <- function(logdir, run, schema, messages, step = 0) {
  encoded <- lapply(messages, encode_message, schema = schema)
  warn_notices(.Call(ffi_log_messages, logdir, run, schema, encoded, step))
}

# See tfe_writers_notices() in src/core/writer.h.
warn_notices <- function(notices) {
  notices <- matrix(as.character(notices), nrow = 3)
  for (i in seq_len(ncol(notices))) {
    warn_notice(notices[[1, i]], quoted_path(notices[[2, i]]), quoted(notices[[3, i]]))
  }
  invisible()
}

warn_notice <- function(kind, directory, tag) {
  if (kind == "hidden_run") {
    if (directory %in% the$hidden_runs) {
      return()
    }
    the$hidden_runs <- c(the$hidden_runs, directory)
  }
  warn_tfevents(kind, switch(kind,
    deleted = c(
      sprintf("An event file in %s was deleted, moved or changed while in use.", directory),
      "Logging goes on in a new file. To avoid this warning, call `close_logdir()` first."
    ),
    hidden_run = c(
      sprintf("TensorBoard's Python loader will not show the run %s.", directory),
      'It takes a directory with "tfevents" in its name for a file. Choose another name.'
    ),
    two_kinds = c(
      sprintf("The tag %s in %s now holds two kinds of value.", tag, directory),
      "TensorBoard shows only the first kind. Give each kind its own tag."
    ),
    overflow = c(
      sprintf("A value of %s in %s was logged as infinite.", tag, directory),
      "Scalars have 32 bits, and end near 3.4e38. Log its logarithm instead."
    )
  ))
}
