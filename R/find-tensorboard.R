how_to_get_tensorboard <- c(
  'Install it with `pip install --upgrade tensorboard "setuptools<81"`, or name one that works',
  'with `options(tfevents.tensorboard = "/path/to/tensorboard")`.'
)

without_tensorboard <- paste(
  "To look at your runs without TensorBoard or Python,", "use `view_logdir()` or `html_report()`."
)

# The program and its first arguments. Pythons are tried in the empty directory `scratch`.
find_tensorboard <- function(scratch) {
  chosen <- getOption("tfevents.tensorboard")
  if (!is.null(chosen)) {
    return(as_tensorboard_command(chosen))
  }
  on_path <- find_programs("tensorboard")
  if (length(on_path) > 0) {
    return(on_path)
  }
  pythons <- find_programs(python_candidates())
  for (python in pythons) {
    if (has_tensorboard(python, scratch)) {
      return(c(python, "-m", "tensorboard.main"))
    }
  }
  tried <- enumerate(quoted(pythons))
  stop_tfevents(
    "missing", "Can't find TensorBoard: it is not on the PATH, and",
    if (length(pythons) > 0) sprintf("no Python has it (tried %s).", tried) else "nor is Python.",
    how_to_get_tensorboard, without_tensorboard
  )
}

as_tensorboard_command <- function(command) {
  if (!is.character(command) || length(command) == 0 || anyNA(command)) {
    stop_argument("tfevents.tensorboard", "a program and its arguments, as strings", command)
  }
  program <- find_programs(command[[1]])
  if (length(program) == 0) {
    stop_tfevents(
      "missing", sprintf("Can't find the program %s,", quoted(command[[1]])),
      "which the option `tfevents.tensorboard` names.",
      "Correct it, or set it to NULL to have TensorBoard looked for.", without_tensorboard
    )
  }
  c(program, command[-1])
}

python_candidates <- function() {
  homes <- c(Sys.getenv(c("RETICULATE_VIRTUALENV_ROOT", "WORKON_HOME")), "~/.virtualenvs")
  home <- homes[nzchar(homes)][[1]]
  python <- if (.Platform$OS.type == "windows") "Scripts/python.exe" else "bin/python"
  environments <- file.path(home, c("r-tensorflow", "r-keras", "r-reticulate"), python)
  c(Sys.getenv("RETICULATE_PYTHON"), "python3", "python", environments)
}

# The absolute paths of those that exist. Links are not followed: a virtual environment's Python is
# a link to one that lacks its packages.
find_programs <- function(names) {
  found <- Sys.which(path.expand(names[nzchar(names)]))
  unique(vapply(found[nzchar(found)], as_path, "", USE.NAMES = FALSE))
}

has_tensorboard <- function(python, scratch) {
  code <- "import importlib.util, sys; sys.exit(not importlib.util.find_spec('tensorboard'))"
  ask <- function() processx::run(python, c("-c", code), wd = scratch, timeout = 30)
  tryCatch(ask()$status == 0, error = function(error) FALSE)
}
