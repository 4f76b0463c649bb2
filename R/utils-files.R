# The files that are not event files, with the same classed errors as those.

# R reports why a file operation failed, and a full disk, only as a warning.
with_io_errors <- function(action, path, code) {
  reason <- NULL
  note <- function(condition) reason <<- reason %||% conditionMessage(condition)
  result <- withCallingHandlers(
    tryCatch(code, error = note),
    warning = function(warning) {
      note(warning)
      invokeRestart("muffleWarning")
    }
  )
  if (!is.null(reason)) {
    stop_system(action, path, reason)
  }
  result
}

# Returns what `use` makes of the open connection. Errors are about the file `shown`.
with_file <- function(path, mode, use, shown = path) {
  open_and_use <- function() {
    connection <- file(path, mode, raw = TRUE)
    on.exit(close(connection))
    use(connection)
  }
  with_io_errors(if (mode == "rb") "read" else "write", shown, open_and_use())
}

# Writes beside `path` and renames, so that a failure leaves what was there.
replace_file <- function(path, lines) {
  draft <- tempfile(".draft", dirname(path))
  on.exit(remove_path(draft))
  with_file(draft, "wb", function(file) writeLines(lines, file, useBytes = TRUE), shown = path)
  with_io_errors("write", path, file.rename(draft, path))
}

# TRUE if this call made the directory, FALSE if it was there. Of racing processes one gets TRUE.
create_directory <- function(path) {
  tryCatch(
    with_io_errors("write", path, dir.create(path, recursive = TRUE)),
    tfevents_error_io = function(error) if (file.exists(path)) FALSE else stop(error)
  )
}

# By default unlink() takes `*` and `[` in a path for wildcards.
remove_path <- function(path) unlink(path, recursive = TRUE, expand = FALSE)
