# Adding to a text file that other processes and programs may be changing too.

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
append_text <- function(path, ends, text) {
  if (!path %in% the$unappendable) {
    is_added <- .Call(ffi_append_file, path, ends, charToRaw(text))
    if (!is.na(is_added)) {
      return(is_added)
    }
    the$unappendable <- c(the$unappendable, path) # each refusal takes rclone a second
  }
  with_lock(paste0(path, ".lock"), append_by_replacing(path, ends, text))
}

# Some mounts cannot add to a file, but can replace it.
append_by_replacing <- function(path, ends, text) {
  found <- read_ends(path)
  is_as_seen <- identical(found$ends_line, ends$ends_line) &&
    identical(found$start[seq_along(ends$start)], ends$start)
  if (is_as_seen) {
    read_all <- function(file) readBin(file, "raw", file.size(path))
    bytes <- c(if (!is.null(found)) with_file(path, "rb", read_all), charToRaw(text))
    replace_file(path, function(file) writeBin(bytes, file))
    note_written(path)
  }
  is_as_seen
}

# Keeps processes from losing each other's changes. The lock is a directory, held for a moment, so
# one that stays the same for `patience` seconds was left by a process that died.
with_lock <- function(lock, code, patience = 5) {
  made <- NULL
  while (!suppressWarnings(dir.create(lock))) {
    if (!identical(made, file.mtime(lock))) {
      made <- file.mtime(lock)
      deadline <- now() + patience
    } else if (now() > deadline) {
      create_directory(lock) # an error if it is missing because its parent is not writable
      break
    }
    Sys.sleep(0.005)
  }
  on.exit(remove_path(lock))
  code
}
