#' Start TensorBoard
#'
#' Starts TensorBoard on this computer's own address, 127.0.0.1, waits until it answers, and opens
#' it. It follows all the files of a run as they grow, and runs until you stop it or R ends. To look
#' at runs without TensorBoard, use [html_report()].
#'
#' TensorBoard is the first of these that there is:
#'
#' 1. The option `tfevents.tensorboard`: the path of a program, then any arguments, as in
#'    `c("/opt/env/bin/python", "-m", "tensorboard.main")`.
#' 2. `tensorboard` on the `PATH`.
#' 3. A Python that has it: the one in `RETICULATE_PYTHON`, `python3` or `python` on the `PATH`, or
#'    that of the virtual environment `r-tensorflow`, `r-keras` or `r-reticulate`.
#'
#' @param logdir The path of a directory. It may be one that training has yet to make.
#' @param port The port to listen on, or `NULL` for a free one.
#' @param ... Must be empty.
#' @param args More arguments for TensorBoard, such as `"--samples_per_plugin=scalars=5000"`. No
#'   shell reads them.
#' @param browse Whether to open it in the browser.
#' @param timeout The most seconds to wait for it to answer.
#' @return A handle, invisibly: a list of the `url`, the `logdir`, and the functions `stop()` and
#'   `is_running()`. The server outlives its handle; calling `launch_tensorboard()` again with the
#'   same arguments gives the handle back, and starts no other.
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
  path <- as_path(logdir)
  if (file.exists(path) && !dir.exists(path)) {
    stop_argument("logdir", "a directory", logdir, "Use the one that this file is in.")
  }
  if (!is.null(port)) {
    check_number(port, 1, 65535, whole = TRUE)
  }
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
  board <- running_tensorboard(arguments) %||% keeping_random_seed({
    # An older processx draws the name by which it finds a process's children, which must be unique.
    set.seed(NULL)
    start_tensorboard(arguments, path, timeout)
  })
  inform_tfevents(
    "launch", sprintf("TensorBoard is at %s", board$url),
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
print.tfevents_tensorboard <- function(x, ...) {
  state <- if (x$is_running()) paste("at", x$url) else "stopped"
  cat(sprintf("<TensorBoard for %s, %s>\n", x$logdir, state))
  invisible(x)
}

running_tensorboard <- function(arguments) {
  the$tensorboards <- Filter(function(entry) entry$board$is_running(), the$tensorboards)
  Find(function(entry) identical(entry$arguments, arguments), the$tensorboards)$board
}

start_tensorboard <- function(arguments, logdir, timeout) {
  # It is TensorBoard's working and temporary directory, so that Python takes no file of the user's
  # for a module, and nothing is left behind.
  scratch <- tempfile("tensorboard")
  create_directory(scratch)
  process <- NULL
  stop_server <- function() {
    if (!is.null(process)) {
      process$kill_tree()
      process$wait(5000)
    }
    remove_path(scratch)
    invisible()
  }
  on.exit(stop_server())

  command <- find_tensorboard(scratch)
  output <- file.path(scratch, "output")
  process <- tryCatch(
    # The supervisor ends it even if R is killed. A pipe for its output would fill up and stall it.
    processx::process$new(
      command[[1]], c(command[-1], arguments),
      stdout = output, stderr = "2>&1", wd = scratch, supervise = TRUE, cleanup_tree = TRUE,
      env = c("current", TMPDIR = scratch, PYTHONUNBUFFERED = "1")
    ),
    error = function(error) stop_launch(command, "could not be run", conditionMessage(error))
  )
  url <- await_tensorboard(process, command, output, timeout)
  board <- list(url = url, logdir = logdir, stop = stop_server, is_running = process$is_alive)
  class(board) <- "tfevents_tensorboard"
  # Held here, or the garbage collector would end the server.
  the$tensorboards <- c(the$tensorboards, list(list(arguments = arguments, board = board)))
  on.exit()
  board
}

# Returns its address. The system picks a free port, which TensorBoard then prints.
await_tensorboard <- function(process, command, output, timeout) {
  announcement <- "(?<= at )http://127\\.0\\.0\\.1:[0-9]+/\\S*(?= )"
  deadline <- now() + timeout
  repeat {
    is_alive <- process$is_alive()
    said <- iconv(readLines(output, warn = FALSE, skipNul = TRUE), "UTF-8", "UTF-8", sub = "byte")
    if (!is_alive) {
      stop_launch(command, sprintf("ended with status %s", process$get_exit_status()), said)
    }
    url <- regmatches(said, regexpr(announcement, said, perl = TRUE))
    if (length(url) > 0 && answers_http(url[[1]])) {
      return(url[[1]])
    }
    if (now() > deadline) {
      stop_launch(
        command, sprintf("did not answer in %s seconds", format(timeout)), said,
        "If it is only slow, raise `timeout`."
      )
    }
    process$wait(100)
  }
}

# On a bare socket, as url() would ask the user's proxy.
answers_http <- function(url) {
  ask <- function() {
    port <- as.integer(sub("^http://[^:]*:([0-9]+).*", "\\1", url))
    socket <- socketConnection("127.0.0.1", port, blocking = TRUE, open = "r+b", timeout = 2)
    on.exit(close(socket))
    request <- sprintf("HEAD %s HTTP/1.0", sub("^http://[^/]*", "", url))
    writeLines(c(request, "Host: 127.0.0.1", ""), socket, sep = "\r\n")
    any(startsWith(readLines(socket, 1), "HTTP/"))
  }
  tryCatch(suppressWarnings(ask()), error = function(error) FALSE)
}

stop_launch <- function(command, what, said, cure = launch_cure(said)) {
  said <- utils::tail(said[nzchar(trimws(said))], 20)
  stop_tfevents(
    "launch", sprintf("TensorBoard (%s) %s.", paste(command, collapse = " "), what),
    if (length(said) > 0) c("It said:", paste(" ", said)), cure, without_tensorboard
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
