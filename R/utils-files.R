# Paths --------------------------------------------------------------------------------------------

# An absolute path, in the form that both C and R's file functions take in any locale. Join further
# parts to it with path_within().
as_path <- function(path, arg = label(substitute(path))) {
  force(arg)
  path <- as_string(path, arg)
  if (nchar(path, "bytes") > 4096) {
    stop_argument(arg, "a path of at most 4096 bytes", path)
  }
  if (grepl("^[A-Za-z][A-Za-z0-9+.-]+://", path)) {
    stop_argument(
      arg, "a path on this machine", path,
      "That is a URL. Mount the bucket, as with rclone or gcsfuse, and give the path of the mount."
    )
  }
  if (is_within(path, nullfile())) {
    return(nullfile())
  }
  path <- with_full_root(in_one_spelling(path.expand(.Call(ffi_as_path, path))))
  if (!is_absolute(path)) {
    path <- .Call(ffi_as_path, in_one_spelling(from_working_directory(path, arg)))
  }
  if (grepl("/..", path, fixed = TRUE)) .Call(ffi_as_path, without_parents(path)) else path
}

# With nullfile() as the logdir, logging is off. All that would be below it is nullfile() too.
is_off <- function(path) identical(path, nullfile())

is_within <- function(path, directory) {
  startsWith(paste0(path, "/", recycle0 = TRUE), paste0(sub("/$", "", directory), "/"))
}

from_working_directory <- function(path, arg) {
  directory <- getwd()
  if (is.null(directory)) {
    stop_argument(arg, "an absolute path when the working directory is gone", path)
  }
  parts <- strsplit(path, "/", fixed = TRUE)[[1]]
  parts <- parts[!parts %in% c("", ".")]
  if (length(parts) == 0) directory else paste(c(sub("/$", "", directory), parts), collapse = "/")
}

# Resolves each `..` now, so that the path neither needs nor makes the directory before it.
without_parents <- function(path) {
  resolved <- sub("^([^/]*/+).*", "\\1", path) # the root, with a drive or a server's two slashes
  parts <- strsplit(substring(path, nchar(resolved) + 1), "/", fixed = TRUE)[[1]]
  for (part in parts[!parts %in% c("", ".")]) {
    if (part == "..") {
      resolved <- dirname(if (is_link(resolved)) real_path(resolved) else resolved)
    } else {
      resolved <- join_path(resolved, part)
    }
  }
  resolved
}

# The one spelling of a path, without links, even if its last parts do not exist yet.
real_path <- function(path) {
  missing <- character()
  while (!file.exists(path) && dirname(path) != path) {
    missing <- c(basename(path), missing)
    path <- dirname(path)
  }
  Reduce(join_path, missing[missing != "."], .Call(ffi_real_path, path) %||% path)
}

join_path <- function(directory, name) {
  paste(sub("/$", "", directory), name, sep = "/", recycle0 = TRUE)
}

path_within <- function(directory, name) {
  if (is_off(directory)) directory else join_path(directory, .Call(ffi_as_path, name))
}

# The rest of a path that lies below a directory, or NULL.
path_below <- function(path, directory) {
  if (path != directory && is_within(path, directory)) {
    rawToChar(charToRaw(path)[-seq_len(nchar(join_path(directory, ""), "bytes"))])
  }
}

# Whether each is a relative path that stays in its directory on any system, and out of Git's own.
is_safe_path <- function(paths) {
  unsafe <- "^$|^[/\\\\]|:|(^|[/\\\\])([. ]+|[.]git[. ]*|git~1)([/\\\\]|$)"
  !grepl(unsafe, paths, ignore.case = TRUE, useBytes = TRUE)
}

# For a path that is to be made. Windows would change some names, or write to a device.
check_names <- function(path) .Call(ffi_check_names, path)

has_extension <- function(paths, extensions) {
  grepl(sprintf("[.](%s)$", paste(extensions, collapse = "|")), paths, TRUE, useBytes = TRUE)
}

# Reading a pipe or a device may never end.
are_plain_files <- function(paths) describe_files(paths)$is_file

is_link <- function(path) describe_files(path)$is_link

# For a directory to write to, which need not exist yet.
as_directory <- function(path, arg = label(substitute(path))) {
  directory <- as_path(path, arg)
  if (is_off(directory) || (file.exists(directory) && !dir.exists(directory))) {
    stop_argument(arg, "the path of a directory", path, "That is a file.")
  }
  directory
}

# Any text as one part of a path that is legal on every system.
safe_file_name <- function(text) {
  names <- substr(gsub("[^\\p{L}\\p{N}=,.+_-]+", "_", text, perl = TRUE), 1, 60)
  # TensorBoard takes anything with "tfevents" in its name for an event file.
  names <- gsub("tfevents", "tf-events", gsub("^[.]|[.]$|^$", "_", names), fixed = TRUE)
  sub("^(?i)(con|prn|aux|nul|com[0-9]|lpt[0-9])(?=[.]|$)", "_\\1", names, perl = TRUE)
}

# Files --------------------------------------------------------------------------------------------

# The files that are not event files, with the same classed errors as those.

# R reports why a file operation failed, and a full disk, only as a warning.
with_io_errors <- function(action, path, code) {
  reason <- NULL
  note <- function(condition) reason <<- reason %||% conditionMessage(condition)
  result <- withCallingHandlers(
    catch_failure(code, error = note),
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
  if (mode != "rb") check_names(shown)
  open_and_use <- function() {
    connection <- file(if (mode == "rb") as_openable(path) else path, mode, raw = TRUE)
    on.exit(close(connection))
    use(connection)
  }
  with_io_errors(if (mode == "rb") "read" else "write", shown, open_and_use())
}

read_bytes <- function(path) with_file(path, "rb", \(file) readBin(file, "raw", file.size(path)))

# As rlang::hash_file(). Unlike rlang::hash(), that is the same in every version of R and of rlang.
hash_bytes <- function(bytes) {
  path <- tempfile(tmpdir = tempdir(check = TRUE))
  on.exit(remove_path(path))
  with_file(path, "wb", function(file) writeBin(bytes, file))
  rlang::hash_file(path)
}

# Writes beside `path` and renames, so that a failure leaves what was there. A link to the file
# stays one, and its mode stays too.
replace_file <- function(path, write, is_private = FALSE) {
  target <- real_path(path)
  draft <- tempfile(".draft", dirname(target))
  on.exit(remove_path(draft))
  write_draft <- function() {
    with_file(draft, "wb", shown = path, function(file) {
      if (file.exists(target)) Sys.chmod(draft, file.mode(target), use_umask = FALSE)
      write(file)
    })
  }
  if (is_private) privately(draft, write_draft()) else write_draft()
  with_io_errors("write", path, file.rename(draft, target))
}

copy_bytes <- function(path, target) {
  copy <- function() file.create(target) && file.append(target, as_openable(path))
  if (!with_io_errors("write", target, copy())) {
    stop_system("write", target, "the copy failed")
  }
}

replace_lines <- function(path, lines) {
  replace_file(path, function(file) writeLines(lines, file, useBytes = TRUE))
}

# For close_logdir(sync = TRUE). The C writers do this themselves.
note_written <- function(path) .Call(ffi_note_written, path)

# TRUE if this call made the directory, FALSE if it was there. Of racing processes one gets TRUE.
create_directory <- function(path) {
  check_names(path)
  tryCatch(
    with_io_errors("write", path, dir.create(path, recursive = TRUE)),
    tfevents_error_io = function(error) if (file.exists(path)) FALSE else stop(error)
  )
}

# By default unlink() takes `*` and `[` in a path for wildcards.
remove_path <- function(path) unlink(path, recursive = TRUE, expand = FALSE)

# Whether the directory is gone. The system refuses one that another process has just written to.
remove_if_empty <- function(directory) .Call(ffi_remove_directory, directory)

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

# Appending ----------------------------------------------------------------------------------------

# Adding to a text file that other processes and programs may be changing too.

bytes_of_start <- 4096

# The bytes at the `start` of a file, and whether it `ends_line`. NULL if it has none.
read_ends <- function(path) {
  size <- file.size(path)
  if (is.na(size) || size == 0) {
    return(NULL)
  }
  with_file(path, "rb", function(file) {
    start <- readBin(file, "raw", bytes_of_start)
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
    bytes <- c(if (!is.null(found)) read_bytes(path), charToRaw(text))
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

# All files or none --------------------------------------------------------------------------------

# Files that a call writes below a directory: all of them, or if it fails, none.

new_output <- function(directory) {
  list2env(list(directory = directory, made = character()), parent = emptyenv())
}

# Makes the directories that a new file needs, and notes them and it.
claim_output <- function(output, path) {
  check_names(path)
  if (!is_within(real_path(dirname(path)), real_path(output$directory))) {
    stop_tfevents(
      "io", sprintf("Can't write %s: a link leads out of `to`.", quoted_path(path)),
      "Remove the link, or choose another directory."
    )
  }
  make_output_directory(output, dirname(path))
  if (file.exists(path) || is_link(path)) {
    stop_tfevents(
      "io", sprintf("Can't write %s: it exists already.", quoted_path(path)),
      "Move it away, or choose another `to`."
    )
  }
  note_made(output, path)
}

make_output_directory <- function(output, directory) {
  if (!dir.exists(directory)) {
    if (!file.exists(dirname(directory))) {
      make_output_directory(output, dirname(directory))
    }
    if (create_directory(directory)) note_made(output, directory)
  }
}

note_made <- function(output, path) {
  made <- output$made
  output$made <- NULL # so that R can grow the vector in place
  made[[length(made) + 1]] <- path
  output$made <- made
}

keep_output <- function(output) output$made <- character()

discard_output <- function(output) {
  for (path in rev(output$made)) {
    # Another process may have put something in a directory since.
    if (length(list.files(path, all.files = TRUE, no.. = TRUE)) == 0) remove_path(path)
  }
}
