# What a journal says of the code that is running: its script, its repository and its packages.

# The `script_path`, `script`, each `argument`, the `commit` and the `diff`; or the `problem` that
# kept it from finding them. `file` is a script that is about to be sourced, if there is one.
running_code <- function(file = NULL) {
  catch_failure(error = function(error) list(problem = error), {
    script <- if (!is.null(file)) find_script(file, getwd())
    if (is.null(script)) code_of_this_run() else with_git_changes(script_fields(script))
  })
}

# A script's code is found once for each run of it, as an edit after that is not what runs. With no
# script, as at the console or on a worker, any trial may run new code.
code_of_this_run <- function() {
  frame <- script_frame()
  outer <- the$run
  if (!is.null(outer) && identical(outer$frame, frame)) {
    code <- outer$code
  } else {
    code <- script_fields(if (is.null(frame)) command_line_script() else script_of(frame))
    if (!is.null(frame)) at_exit_of(frame, function() the$run <- outer)
  }
  if (!identical(code$directory, getwd())) {
    code <- with_git_changes(code)
  }
  if (!is.null(code$script)) {
    the$run <- list(frame = frame, code = code)
  }
  code
}

script_fields <- function(script) {
  list(
    version = if (!is.null(script)) substr(rlang::hash(script$bytes), 1, 7),
    script_path = script$path,
    script = new_text(script$bytes),
    argument = if (!is_launched()) commandArgs(trailingOnly = TRUE)
  )
}

# Adds the `commit` of the repository around the working directory, or else around the script. It is
# marked if there is a `diff` to it.
with_git_changes <- function(code) {
  code$directory <- getwd()
  code$commit <- code$diff <- NULL
  for (directory in unique(c(getwd(), dirname(as.character(code$script_path))))) {
    commit <- git_commit(directory)
    if (!is.null(commit)) {
      patch <- git_diff(directory, commit)
      mark <- if (is.null(patch)) "(changes unknown)" else if (length(patch) > 0) "(modified)"
      return(c(code, list(commit = paste(c(commit, mark), collapse = " "), diff = new_text(patch))))
    }
  }
  code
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

# A script is a list of its `bytes`, and of its `path` if it has one.

# That of the innermost file that is being sourced or knitted, or NULL.
script_frame <- function() {
  for (i in rev(seq_len(sys.nframe()))) {
    running <- sys.function(i)
    # source() also runs code that is in no file.
    is_file <- is_source(running) && is_string(sys.frame(i)$ofile)
    if (is_file || identical(running, sys.source) || is_knit(running)) {
      return(sys.frame(i))
    }
  }
}

# No function tells what is being sourced, or the text that is being knitted, so this reads their
# frames. If the file has changed since it was parsed, the script is what R has parsed.
script_of <- function(frame) {
  if (is.null(frame$exprs)) {
    return(list(path = knitr::current_input(dir = TRUE), bytes = lines_as_bytes(frame$text)))
  }
  as_lines <- function(expressions) unlist(lapply(expressions, deparse))
  name <- frame$ofile %||% frame$file
  running <- as_lines(frame$exprs)
  # The script may have left the directory that its path starts from.
  script <- find_script(name, c(frame$owd, getwd(), Sys.getenv("PWD")))
  on_disk <- if (!is.null(script)) {
    catch_failure(as_lines(suppressWarnings(parse(script$path))), function(error) NULL)
  }
  if (identical(on_disk, running)) {
    return(script)
  }
  list(path = script$path %||% name, bytes = lines_as_bytes(running))
}

# What Rscript was given, unless that only launches other code, or has been edited since.
command_line_script <- function(given = command_line()) {
  if (is_launched(given)) {
    return(NULL)
  }
  if (length(given$code) > 0) {
    return(list(bytes = lines_as_bytes(given$code)))
  }
  script <- if (length(given$file) > 0) find_script(given$file[[1]], c(Sys.getenv("PWD"), getwd()))
  started <- now() - proc.time()[["elapsed"]]
  if (!is.null(script) && as.double(file.mtime(script$path)) <= started) script
}

# The `file` or the `code` that R was started with.
command_line <- function(arguments = commandArgs()) {
  arguments <- arguments[cumsum(arguments == "--args") == 0]
  # The shell script that starts R stands in for spaces and newlines.
  arguments <- gsub("~n~", "\n", gsub("~+~", " ", arguments, fixed = TRUE), fixed = TRUE)
  after <- function(flag) arguments[which(arguments == flag) + 1]
  files <- substring(arguments[startsWith(arguments, "--file=")], nchar("--file=") + 1)
  list(file = c(files, after("-f")), code = after("-e"))
}

# Whether R was started by a program that hands it the user's code: a notebook, a job or a worker.
is_launched <- function(given = command_line()) {
  # targets runs in a script that callr writes.
  if (any(startsWith(basename(given$file), "callr-scr-"))) {
    return(TRUE)
  }
  if (length(given$code) == 0 || any(grepl("_trial(", given$code, fixed = TRUE))) {
    return(FALSE)
  }
  # A worker's command is the loop of some package. A job's hands each line to eval().
  home <- home_of_frame(1)
  is_loop <- isNamespace(home) && !getNamespaceName(home) %in% c("base", "tfevents")
  is_job <- is_running(globalenv()) && is_top_level(exit_frame(globalenv()))
  is_loop || is_job
}

# NULL if it is in none of the directories. A pipe is left unread, as R has yet to run the rest.
find_script <- function(name, directories) {
  name <- path.expand(name)
  for (path in if (is_absolute(name)) name else file.path(directories, name)) {
    if (file.exists(path) && .Call(ffi_is_plain_file, path)) {
      return(list(path = real_path(path), bytes = read_both_ends(path)))
    }
  }
}

# The file of code such as `source("train.R")` or `source(path)`, or NULL.
sourced_file <- function(code, env) {
  if (is.call(code) && deparse(code[[1]])[[1]] %in% c("source", "base::source")) {
    file <- match.call(source, code, envir = env)$file
    file <- if (is.name(file)) get0(as.character(file), env) else file
    if (is_string(file)) file
  }
}
