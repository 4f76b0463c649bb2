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

# The bytes at the `start` of a file, and whether it `ends_line`. NULL if it has none.
read_ends <- function(path) {
  size <- file.size(path)
  if (is.na(size) || size == 0) {
    return(NULL)
  }
  with_file(path, "rb", function(file) {
    start <- readBin(file, "raw", 4096)
    seek(file, size - 1)
    list(start = start, ends_line = readBin(file, "raw") %in% charToRaw("\r\n"))
  })
}

# Adds all of the text or none. Returns FALSE, and adds none, if the file's `ends` are no longer
# what read_ends() gave, as when another process has just made it.
append_text <- function(path, ends, text) .Call(ffi_append_file, path, ends, charToRaw(text))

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
