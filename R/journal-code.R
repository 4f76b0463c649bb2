# What a journal says of the code that is running: its script, its repository and its packages.

# The `script_path`, `script`, each `argument`, the `commit` and the `diff`; or the `problem` that
# kept it from finding them. They are found once for each run of a script, as an edit after that is
# not what runs.
running_code <- function() {
  tryCatch(error = function(error) list(problem = error), {
    frame <- script_frame()
    holder <- frame %||% the
    code <- holder[[".tfevents_code"]]
    is_console <- is.null(frame) && is.null(code$script)
    if (is_console || !identical(code$directory, getwd())) {
      if (is.null(code)) {
        script <- if (is.null(frame)) command_line_script() else script_of(frame)
        code <- list(
          script_path = script$path, script = new_text(script$bytes),
          argument = commandArgs(trailingOnly = TRUE)
        )
      }
      code$directory <- getwd()
      places <- c(code$directory, dirname(as.character(code$script_path)))
      code[c("commit", "diff")] <- git_changes(Find(function(x) !is.null(git_commit(x)), places))
      holder[[".tfevents_code"]] <- code
    }
    code
  })
}

# Each user has texts of their own, as nobody else may read them.
new_text <- function(bytes) {
  if (length(bytes) > 0) list(bytes = bytes, hash = rlang::hash(list(Sys.info()[["user"]], bytes)))
}

lines_as_bytes <- function(lines) charToRaw(paste0(readable_text(lines), "\n", collapse = ""))

# As a text, with a line for R and for each namespace.
loaded_packages <- function() {
  namespaces <- lapply(loadedNamespaces(), .getNamespace)
  if (!identical(namespaces, the$packages$namespaces)) {
    names <- sort(loadedNamespaces(), method = "radix")
    versions <- vapply(names, function(name) getNamespaceVersion(name)[[1]], "")
    lines <- paste(c("R", names), c(format(getRversion()), versions))
    the$packages <- list(namespaces = namespaces, text = new_text(lines_as_bytes(lines)))
  }
  the$packages$text
}

# The script ---------------------------------------------------------------------------------------

# That of the innermost file that is being sourced or knitted, or NULL.
script_frame <- function() {
  knit <- if (isNamespaceLoaded("knitr")) knitr::knit
  for (i in rev(seq_len(sys.nframe()))) {
    running <- sys.function(i)
    # source() also runs code that is in no file.
    is_file <- identical(running, source) && is_string(sys.frame(i)$ofile)
    if (is_file || identical(running, sys.source) || identical(running, knit)) {
      return(sys.frame(i))
    }
  }
}

# Its `path` and `bytes`.
script_of <- function(frame) {
  if (is.null(frame$exprs)) {
    return(list(path = knitr::current_input(dir = TRUE), bytes = lines_as_bytes(frame$text)))
  }
  name <- frame$ofile %||% frame$file
  # The script may have left the directory that its path starts from.
  find_script(name, c(frame$owd, getwd(), Sys.getenv("PWD"))) %||%
    list(path = name, bytes = lines_as_bytes(unlist(lapply(frame$exprs, deparse))))
}

# What Rscript was given. The shell script that starts R stands in for spaces and newlines.
command_line_script <- function(arguments = commandArgs()) {
  arguments <- arguments[cumsum(arguments == "--args") == 0]
  arguments <- gsub("~n~", "\n", gsub("~+~", " ", arguments, fixed = TRUE), fixed = TRUE)
  after <- function(flag) arguments[which(arguments == flag) + 1]
  file <- c(substring(arguments[startsWith(arguments, "--file=")], 8), after("-f"))
  if (length(file) > 0) {
    find_script(file[[1]], c(Sys.getenv("PWD"), getwd()))
  } else if ("-e" %in% arguments) {
    list(bytes = lines_as_bytes(after("-e")))
  }
}

# NULL if it is in none of the directories. A pipe is left unread, as R has yet to run the rest.
find_script <- function(name, directories) {
  for (path in relative_to(directories, path.expand(name))) {
    if (file.exists(path) && .Call(ffi_is_plain_file, path)) {
      return(list(path = real_path(path), bytes = read_both_ends(path)))
    }
  }
}

# Changes in Git -----------------------------------------------------------------------------------

# The `commit` of the repository around a directory, marked if there is a `diff` to it.
git_changes <- function(directory) {
  if (is.null(directory)) {
    return(list(commit = NULL, diff = NULL))
  }
  commit <- git_commit(directory)
  known <- the$git[[directory]]
  changed_at <- function(files) file.info(as.character(files), extra_cols = FALSE)$ctime
  # Asking git takes longer than a short trial. So if a process comes back, as with a second
  # source(), it learns which files to watch, and then asks only after one has changed.
  if (!identical(known$commit, commit) || !identical(known$times, changed_at(known$files))) {
    files <- if (!is.null(known)) git_files(directory)
    known <- the$git[[directory]] <- list(
      commit = commit, files = files, times = if (!is.null(files)) changed_at(files),
      patch = git_diff(directory, "HEAD")
    )
  }
  mark <- if (is.null(known$patch)) "(changes unknown)" else if (length(known$patch)) "(modified)"
  list(commit = paste(c(commit, mark), collapse = " "), diff = new_text(known$patch))
}
