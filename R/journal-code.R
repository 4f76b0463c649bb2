# What a journal says of the code that is running: its script and its packages.

# What with_project() gives, or the `problem` that kept it from finding that. `run` is from
# this_run() or new_run(), and the directory `sweep` holds no code.
running_code <- function(sweep = NULL, run = this_run()) {
  catch_failure(error = function(error) list(problem = error), {
    if (!identical(run$found_in, getwd())) {
      run$code <- with_project(run$script_fields, sweep)
      run$found_in <- getwd()
    }
    run$code
  })
}

# One run of a script. Its code is found once, as an edit after that is not what runs. With no
# script, as at the console or on a worker, any trial may run new code.
this_run <- function() {
  frame <- script_frame()
  outer <- the$run
  if (!is.null(outer) && identical(outer$frame, frame)) {
    return(outer)
  }
  run <- new_run(if (is.null(frame)) command_line_script() else script_of(frame), frame)
  if (!is.null(run$script)) {
    the$run <- run
    if (!is.null(frame)) at_exit_of(frame, function() the$run <- outer)
  }
  run
}

# `script` is code that finds one. A script `is_enclosed` if its trial began outside it.
new_run <- function(script, frame = NULL, is_enclosed = FALSE) {
  script <- catch_failure(script, error = function(error) list(problem = error))
  list2env(parent = emptyenv(), list(
    frame = frame,
    script = script$bytes,
    script_fields = list(
      problem = script$problem,
      script_path = script$path,
      script = if (length(script$bytes) > 0) new_text(script$bytes),
      argument = if (!is_launched()) commandArgs(trailingOnly = TRUE),
      enclosed = if (is_enclosed) "TRUE",
      began_in = script$began_in,
      outermost = if (!is.null(frame) || is_enclosed) catch_failure(outermost(), \(error) NULL)
    ),
    code = NULL, found_in = NULL, # see running_code()
    labels = new.env(parent = emptyenv()) # see read_generators()
  ))
}

# That of the `file` which a trial is about to source, if there is one.
run_of_trial <- function(file) {
  script <- if (!is.null(file)) catch_failure(find_script(file, getwd()), \(error) NULL)
  if (is.null(script)) this_run() else new_run(script, is_enclosed = TRUE)
}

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

# A script is a list of its `bytes`, of its `path` if it has one, and of the directory that it
# `began_in` if that is known.

# A script that another one sources may need what that one has set up.
outermost <- function() {
  script <- command_line_script()
  frame <- script_frame(seq_len(sys.nframe()))
  if (is.null(script$path) && !is.null(frame)) script_of(frame) else script
}

# That of the innermost file that is being sourced or knitted, or NULL.
script_frame <- function(numbers = rev(seq_len(sys.nframe()))) {
  for (i in numbers) {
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
  script <- find_script(name, c(frame$owd, getwd(), first_directory()))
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
  if (length(given$file) == 0) {
    return(NULL)
  }
  name <- given$file[[1]]
  began_in <- first_directory(name)
  script <- find_script(open_script(name) %||% name, c(began_in, getwd()))
  started <- now() - proc.time()[["elapsed"]]
  if (!is.null(script) && as.double(file.mtime(script$path)) <= started) {
    c(script, if (isTRUE(dir.exists(began_in))) list(began_in = began_in))
  }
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
  name <- in_one_spelling(path.expand(name))
  for (path in if (is_absolute(name)) name else file.path(directories, name)) {
    if (are_plain_files(path)) {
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
