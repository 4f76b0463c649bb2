#' Start TensorBoard
#'
#' Starts TensorBoard on this computer's own address, 127.0.0.1, waits until it answers, and opens
#' it. It follows all the files of a run as they grow, and runs until you stop it or R ends. To look
#' at runs without TensorBoard, use [view_logdir()].
#'
#' The function looks for TensorBoard in these places, in order:
#'
#' 1. The option `tfevents.tensorboard`: the path of a program, then any arguments, as in
#'    `c("/opt/env/bin/python", "-m", "tensorboard.main")`.
#' 2. `tensorboard` on the `PATH`.
#' 3. A Python that has it: the one in `RETICULATE_PYTHON`, `python3` or `python` on the `PATH`, or
#'    that of the virtual environment `r-tensorflow`, `r-keras` or `r-reticulate`.
#'
#' @param logdir The path of a directory. It need not exist yet.
#' @param port The port to listen on, or `NULL` for a free one.
#' @param ... Must be empty.
#' @param args More arguments for TensorBoard, such as `"--samples_per_plugin=scalars=5000"`. They
#'   are passed as they are, so do not quote them as you would in a shell.
#' @param browse Whether to open TensorBoard in the browser.
#' @param timeout How many seconds to wait for TensorBoard to answer.
#' @return A handle, invisibly. It is a list of the `url`, the `logdir`, and the functions `stop()`
#'   and `is_running()`. TensorBoard keeps running if you drop the handle. To get the handle back,
#'   call `launch_tensorboard()` again with the same arguments.
#' @family views
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:10) log_event(loss = 1 / step))
#'
#' # Without a TensorBoard that works, the error says how to get one.
#' try({
#'   board <- launch_tensorboard(logdir)
#'   print(board)
#'   board$stop()
#' })
#' \dontshow{if (!interactive() && isNamespaceLoaded("processx")) processx::supervisor_kill()}
#' @export
launch_tensorboard <- function(logdir = get_default_logdir(), port = NULL, ..., args = character(),
                               browse = interactive(), timeout = 120) {
  check_dots_empty(...)
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_served_path(logdir)
  check_port(port)
  if (!is.character(args) || anyNA(args)) {
    stop_argument("args", "a character vector without NA", args)
  }
  check_flag(browse)
  check_number(timeout, 0)
  check_installed("processx", "to start TensorBoard")

  # Of two values for a flag the last counts, so `args` cannot move the server to another address.
  arguments <- c(
    "--reload_multifile=true", "--reload_multifile_inactive_secs=-1", args,
    paste0("--logdir=", path), "--host=127.0.0.1", sprintf("--port=%d", as.integer(port %||% 0))
  )
  server <- list(
    key = arguments, logdir = path, class = "tfevents_tensorboard", command = find_tensorboard,
    arguments = arguments, env = c(PYTHONUNBUFFERED = "1"), fail = stop_launch
  )
  board <- launch_server(server, timeout)
  inform_tfevents(
    "launch", sprintf("TensorBoard is at %s", outside_url(board$url)),
    if (!dir.exists(path) || length(list_event_files(path)$path) == 0) {
      paste("It has nothing to show yet:", describe_logdir(path))
    }
  )
  if (browse) {
    utils::browseURL(board$url)
  }
  invisible(board)
}

#' @export
print.tfevents_tensorboard <- function(x, ...) print_handle(x, "TensorBoard")

stop_launch <- function(command, what, said, is_slow = FALSE) {
  stop_tfevents(
    "launch", sprintf("TensorBoard (%s) %s.", paste(command, collapse = " "), what),
    last_words(said), if (is_slow) "If it is only slow, raise `timeout`." else launch_cure(said),
    without_tensorboard
  )
}

launch_cure <- function(said) {
  mentions <- function(pattern) any(grepl(pattern, said))
  if (mentions("No module named .pkg_resources")) {
    'Give its Python an older setuptools: `pip install "setuptools<81"`.'
  } else if (mentions("could not bind|already in use")) {
    "Choose another `port`, or use `port = NULL` for a free one."
  } else if (mentions("^usage: |--bind_all")) {
    "Check `args` against `tensorboard --helpfull`."
  } else {
    how_to_get_tensorboard
  }
}

# Finding TensorBoard ------------------------------------------------------------------------------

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
  python <- if (is_windows()) "Scripts/python.exe" else "bin/python"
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
  catch_failure(ask()$status == 0, error = function(error) FALSE)
}
