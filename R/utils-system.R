# What the R code does differently on Windows. For the C code, that is behind src/core/os.h.

is_windows <- function() .Platform$OS.type == "windows"

# Paths --------------------------------------------------------------------------------------------

# A path as the rest of the package spells it. For Windows that is with `/` between its parts, with
# none at its end, and with a capital for the drive.
in_one_spelling <- function(path) {
  if (!is_windows()) {
    return(path)
  }
  path <- gsub("\\", "/", path, fixed = TRUE)
  path <- sub("^//[?]/", "", sub("^//[?]/UNC/", "//", path))
  path <- gsub("(?<=[^/])/+(?=/)|(?<=[^/:])/+$", "", path, perl = TRUE)
  sub("^([a-z]:)", "\\U\\1", path, perl = TRUE)
}

# Windows begins `/logs` at the current drive, and `D:logs` at the working directory on that drive.
with_full_root <- function(path) {
  root <- if (is_windows()) regmatches(path, regexpr("^([A-Z]:|/)(?!/)", path, perl = TRUE))
  if (length(root) == 0) {
    return(path)
  }
  in_one_spelling(paste0(directory_at(root), "/", substring(path, nchar(root) + 1)))
}

directory_at <- function(root) normalizePath(root, mustWork = FALSE)

is_absolute <- function(path) if (is_windows()) is_absolute_anywhere(path) else grepl("^/", path)

# For the paths in a log, which may come from another system.
is_absolute_anywhere <- function(path) grepl("^([A-Za-z]:)?[/\\\\]", path, useBytes = TRUE)

# A table of whether each path `is_file`, `is_directory` and `is_link`; its `size`; and when it was
# last `modified`, and `changed` in any way. Of a link, all but `is_link` describe the target.
# On Windows, file.info() has the time of creation for the last, and Sys.readlink() knows no links.
describe_files <- function(paths) .Call(ffi_describe_files, as.character(paths))

# Long paths ---------------------------------------------------------------------------------------

# On Windows, Explorer, Python and R take no more characters, unless they are set up to.
longest_windows_path <- 259

is_too_long <- function(paths) is_windows() & nchar(paths, "bytes") > longest_windows_path

# How many characters a path below the directory may add.
room_below <- function(directory) {
  if (is_windows()) longest_windows_path - nchar(directory, "bytes") - 1 else Inf
}

# In this form, file() opens a path of any length.
as_openable <- function(path) {
  if (!is_too_long(path)) {
    return(path)
  }
  gsub("/", "\\", paste0("//?/", sub("^//", "UNC/", path)), fixed = TRUE)
}

for_any_length <- function(short, long) {
  function(paths, ...) {
    is_long <- is_too_long(paths) & !is.na(paths)
    result <- short(replace(paths, is_long, "."), ...)
    if (any(is_long)) replace(result, is_long, long(paths[is_long])) else result
  }
}

# R's own stop at a long path, or say that nothing is there. These read a log that has some.
windows_functions <- list(
  basename = for_any_length(base::basename, \(paths) sub(".*/", "", paths)),
  # R spells the path of a share with both kinds of slash.
  dirname = for_any_length(
    \(paths) in_one_spelling(base::dirname(paths)), \(paths) sub("/[^/]*$", "", paths)
  ),
  dir.exists = for_any_length(base::dir.exists, \(paths) describe_files(paths)$is_directory),
  file.exists = for_any_length(base::file.exists, \(paths) !is.na(describe_files(paths)$size)),
  file.size = for_any_length(base::file.size, \(paths) describe_files(paths)$size),
  file.mtime = for_any_length(base::file.mtime, \(paths) .POSIXct(describe_files(paths)$modified)),
  file.access = for_any_length(base::file.access, \(paths) -is.na(describe_files(paths)$size))
)

# They take the place of R's throughout the package.
if (is_windows()) list2env(windows_functions, environment())

# Files --------------------------------------------------------------------------------------------

can_replace_open_files <- function() !is_windows()

# Of a path that leads through a file, Windows says only that it is not there.
is_below_file <- function(path) {
  if (!is_windows() || dirname(path) == path) {
    return(FALSE)
  }
  describe_files(dirname(path))$is_file || is_below_file(dirname(path))
}

# Only its owner can read the file that the code makes at `path`, or all that it makes in there.
privately <- function(path, code) {
  umask <- Sys.umask("077")
  on.exit(Sys.umask(umask))
  if (!is.null(path)) .Call(ffi_make_private, path) # for Windows, where a umask keeps nobody out
  code
}

# Processes ----------------------------------------------------------------------------------------

# Where R began, as far as that is known. `script` is the file that R was given to run, if any.
first_directory <- function(script = NULL) {
  if (!is_windows()) {
    return(Sys.getenv("PWD"))
  }
  path <- open_script(script)
  rest <- paste0("/", sub("^([.]/)+", "", in_one_spelling(as.character(script))))
  if (isTRUE(endsWith(tolower(path), tolower(rest)))) {
    in_one_spelling(substring(path, 1, nchar(path) - nchar(rest) + 1))
  } else {
    the$loaded_in
  }
}

# Windows does not tell a process where it began, but it does tell which files it has open.
open_script <- function(script) if (!is.null(script)) .Call(ffi_find_open, basename(script))

# Runs a program, with what it prints in the file `printed`. Returns whether it has succeeded.
run_to_file <- function(program, arguments, printed) {
  if (is_windows()) {
    # There a pipe has a shell only in a terminal, and not in RStudio.
    status <- suppressWarnings(system2(program, shQuote(arguments), printed, stderr = FALSE))
  } else {
    # While system2() waits, R ignores Ctrl-C. A pipe waits as it is closed, and does not.
    command <- c(program, shQuote(arguments), ">", shQuote(printed), "2>", nullfile())
    status <- close(pipe(paste(command, collapse = " "), "r"))
  }
  identical(status, 0L)
}
