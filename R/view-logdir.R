#' Watch training live, without Python
#'
#' Opens a page that shows a logdir and keeps up with it: scalars, trials, layers, histograms,
#' images, audio, text and PR curves. `vignette("board")` describes the page.
#'
#' It returns as soon as the page can be opened. A second R process serves the page, so it goes on
#' updating while this one trains. That process ends when you stop it or R ends, however R ends.
#'
#' The server listens on this computer's own address, 127.0.0.1, and only reads. It answers nothing
#' without the random token in its URL, so anyone who has the URL and can reach the port can read
#' the log. To watch from another computer, forward the port with `ssh -L`.
#'
#' It needs the packages httpuv, processx, echarts4r, jsonlite and commonmark.
#'
#' @inheritParams launch_tensorboard
#' @param browse Whether to open the page, in the Viewer if there is one, or else in the browser.
#' @return A handle, invisibly: a list of the `url`, the `logdir`, and the functions `stop()` and
#'   `is_running()`. The server outlives its handle; calling `view_logdir()` again with the same
#'   `logdir` and `port` gives the handle back, and starts no other.
#' @family views
#' @examplesIf all(nzchar(lapply(c("echarts4r", "processx"), \(x) system.file(package = x))))
#' logdir <- tempfile()
#' board <- view_logdir(logdir)
#' with_logdir(logdir, for (step in 1:10) log_event(loss = 1 / step))
#' board$stop()
#' \dontshow{if (!interactive()) processx::supervisor_kill()}
#' @export
view_logdir <- function(logdir = get_default_logdir(), ..., port = NULL, browse = interactive()) {
  check_dots_empty(...)
  path <- as_served_path(logdir)
  check_port(port)
  check_flag(browse)
  check_page_packages("to show the board", also = c("httpuv", "processx"))

  settings <- list(logdir = path, port = if (!is.null(port)) as.integer(port))
  server <- list(
    key = settings, logdir = path, class = "tfevents_board", fail = stop_board,
    command = function(scratch) board_command(settings, scratch),
    # R CMD check names a start-up file by a relative path.
    env = c(R_TESTS = "", R_DEFAULT_PACKAGES = "NULL")
  )
  board <- launch_server(server, timeout = 120)
  inform_tfevents("launch", sprintf("The board is at %s", board$url))
  if (browse) {
    open_in_viewer(board$url)
  }
  invisible(board)
}

#' @export
print.tfevents_board <- function(x, ...) print_handle(x, "board")

# The settings go in a file, so that no path is ever read as code.
board_command <- function(settings, scratch) {
  home <- dirname(getNamespaceInfo("tfevents", "path"))
  settings$session <- list(process = Sys.getpid(), path = file.path(scratch, "rested"))
  addTaskCallback(name = scratch, function(...) note_rest(settings$session$path))
  start <- list(libraries = .libPaths(), home = home, settings = settings)
  saveRDS(start, file.path(scratch, "start.rds"), compress = FALSE)
  script <- system.file("board", "serve.R", package = "tfevents", mustWork = TRUE)
  program <- if (.Platform$OS.type == "windows") "Rscript.exe" else "Rscript"
  c(file.path(R.home("bin"), program), "--vanilla", script)
}

# A session keeps its files open after a training, so the board must be told that it is back at the
# prompt. FALSE, which ends the callback, once the server has gone.
note_rest <- function(path) {
  is_served <- dir.exists(dirname(path))
  if (is_served) try(suppressWarnings(writeBin(now(), path)), silent = TRUE)
  is_served
}

stop_board <- function(command, what, said, is_slow = FALSE) {
  stop_tfevents(
    "launch", sprintf("The board's server %s.", what), last_words(said),
    if (any(grepl("Failed to create server", said, fixed = TRUE))) {
      "Choose another `port`, or use `port = NULL` for a free one."
    } else {
      "`html_report()` shows the same page with no server."
    }
  )
}
