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

# Writes beside `path` and renames, so that a failure leaves what was there. A link to the file
# stays one, and its permissions stay too.
replace_file <- function(path, write) {
  target <- real_path(path)
  draft <- tempfile(".draft", dirname(target))
  on.exit(remove_path(draft))
  with_file(draft, "wb", shown = path, function(file) {
    if (file.exists(target)) Sys.chmod(draft, file.mode(target), use_umask = FALSE)
    write(file)
  })
  with_io_errors("write", path, file.rename(draft, target))
}

replace_lines <- function(path, lines) {
  replace_file(path, function(file) writeLines(lines, file, useBytes = TRUE))
}

# For close_logdir(sync = TRUE). The C writers do this themselves.
note_written <- function(path) .Call(ffi_note_written, path)

# TRUE if this call made the directory, FALSE if it was there. Of racing processes one gets TRUE.
create_directory <- function(path) {
  tryCatch(
    with_io_errors("write", path, dir.create(path, recursive = TRUE)),
    tfevents_error_io = function(error) if (file.exists(path)) FALSE else stop(error)
  )
}

# By default unlink() takes `*` and `[` in a path for wildcards.
remove_path <- function(path) unlink(path, recursive = TRUE, expand = FALSE)

# Whether the directory is gone. The system refuses one that another process has just written to.
remove_if_empty <- function(directory) suppressWarnings(file.remove(directory))

# Makes the first directory of `path_of(1)`, `path_of(2)` and so on that is not there, and returns
# its path. If earlier ones have been removed, it is any that follows one that is there.
claim_directory <- function(path_of) {
  is_taken <- function(number) file.exists(path_of(number))
  taken <- 0
  repeat {
    # Ever longer strides, and then halving, keep the search short however many there are.
    free <- taken + 1
    while (is_taken(free)) {
      stride <- free - taken
      taken <- free
      free <- free + 2 * stride
    }
    while (free - taken > 1) {
      middle <- (taken + free) %/% 2
      if (is_taken(middle)) taken <- middle else free <- middle
    }
    if (create_directory(path_of(free))) {
      return(path_of(free))
    }
    taken <- free
  }
}
