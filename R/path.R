# An absolute path, in the form that both C and R's file functions take in any locale. Join further
# parts to it with path_within().
as_path <- function(path, arg = label(substitute(path))) {
  force(arg)
  path <- as_string(path, arg)
  if (nchar(path, "bytes") > 4096) {
    stop_argument(arg, "a path of at most 4096 bytes", path)
  }
  path <- path.expand(.Call(ffi_as_path, path))
  if (is_absolute(path)) path else .Call(ffi_as_path, from_working_directory(path, arg))
}

is_absolute <- function(path) {
  grepl(if (.Platform$OS.type == "windows") "^([A-Za-z]:)?[/\\\\]" else "^/", path)
}

from_working_directory <- function(path, arg) {
  directory <- getwd()
  if (is.null(directory)) {
    stop_argument(arg, "an absolute path when the working directory is gone", path)
  }
  parts <- setdiff_in_order(strsplit(path, "/", fixed = TRUE)[[1]], c("", "."))
  # Leading `..` go now, so that the path outlives the working directory.
  while (identical(parts[1], "..")) {
    directory <- dirname(directory)
    parts <- parts[-1]
  }
  if (length(parts) == 0) directory else paste(c(sub("/$", "", directory), parts), collapse = "/")
}

setdiff_in_order <- function(x, unwanted) x[!x %in% unwanted]

path_within <- function(directory, name) {
  paste(sub("/$", "", directory), .Call(ffi_as_path, name), sep = "/")
}
