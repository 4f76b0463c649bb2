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
  path <- path.expand(.Call(ffi_as_path, path))
  if (!is_absolute(path)) {
    path <- .Call(ffi_as_path, from_working_directory(path, arg))
  }
  if (grepl("/..", path, fixed = TRUE)) .Call(ffi_as_path, without_parents(path)) else path
}

# With nullfile() as the logdir, logging is off. All that would be below it is nullfile() too.
is_off <- function(path) identical(path, nullfile())

is_within <- function(path, directory) {
  startsWith(paste0(path, "/", recycle0 = TRUE), paste0(sub("/$", "", directory), "/"))
}

is_absolute <- function(path) {
  grepl(if (.Platform$OS.type == "windows") "^([A-Za-z]:)?[/\\\\]" else "^/", path)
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
  existing <- normalizePath(path, winslash = "/", mustWork = FALSE)
  Reduce(join_path, missing[missing != "."], existing)
}

join_path <- function(directory, name) paste(sub("/$", "", directory), name, sep = "/")

path_within <- function(directory, name) {
  if (is_off(directory)) directory else join_path(directory, .Call(ffi_as_path, name))
}

is_link <- function(path) isTRUE(nzchar(Sys.readlink(path), keepNA = TRUE))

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
