# A server in a process of its own, which ends with R: the live board's, or TensorBoard.

as_served_path <- function(logdir) {
  path <- as_path(logdir)
  if (file.exists(path) && !dir.exists(path)) {
    stop_argument("logdir", "a directory", logdir, "Use the one that this file is in.")
  }
  path
}

check_port <- function(port) {
  if (!is.null(port)) {
    check_number(port, 1, 65535, whole = TRUE)
  }
}

# A `server` is a list of:
# - `key`: the same for two servers of which one is enough;
# - `logdir` and `class`, for its handle;
# - `command`: a function from a scratch directory to the program and its first arguments;
# - `arguments`, and `env`, the variables that it needs;
# - `fail`: a function of the command, what went wrong, what it said, and `is_slow`; it stops.
# Returns the handle of one that is running already, or else starts it.
launch_server <- function(server, timeout) {
  the$servers <- Filter(function(entry) entry$handle$is_running(), the$servers)
  running <- Find(function(entry) identical(entry$key, server$key), the$servers)
  running$handle %||% keeping_random_seed({
    # An older processx draws the name by which it finds a process's children, which must be unique.
    set.seed(NULL)
    start_server(server, timeout)
  })
}

start_server <- function(server, timeout) {
  # It is the server's working and temporary directory, so that it takes no file of the user's for
  # its own, and leaves nothing behind.
  scratch <- tempfile("server")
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

  command <- server$command(scratch)
  fail <- function(...) server$fail(command, ...)
  output <- file.path(scratch, "output")
  process <- catch_failure(
    # The supervisor ends it even if R is killed. A pipe for its output would fill up and stall it.
    processx::process$new(
      command[[1]], c(command[-1], server$arguments),
      stdout = output, stderr = "2>&1", wd = scratch, supervise = TRUE, cleanup_tree = TRUE,
      env = c("current", TMPDIR = scratch, server$env)
    ),
    error = function(error) fail("could not be run", conditionMessage(error))
  )
  url <- await_server(process, output, timeout, fail)
  handle <- list(
    url = url, logdir = server$logdir, stop = stop_server, is_running = process$is_alive
  )
  class(handle) <- server$class
  # Held here, or the garbage collector would end the server.
  the$servers <- c(the$servers, list(list(key = server$key, handle = handle)))
  on.exit()
  handle
}

# Returns its address, which it prints once it has a port.
await_server <- function(process, output, timeout, fail) {
  announcement <- "(?<= at )http://127\\.0\\.0\\.1:[0-9]+/\\S*(?= )"
  deadline <- now() + timeout
  repeat {
    is_alive <- process$is_alive()
    said <- iconv(readLines(output, warn = FALSE, skipNul = TRUE), "UTF-8", "UTF-8", sub = "byte")
    if (!is_alive) {
      fail(sprintf("ended with status %s", process$get_exit_status()), said)
    }
    url <- regmatches(said, regexpr(announcement, said, perl = TRUE))
    if (length(url) > 0 && answers_http(url[[1]])) {
      return(url[[1]])
    }
    if (now() > deadline) {
      fail(sprintf("did not answer in %s seconds", format(timeout)), said, is_slow = TRUE)
    }
    process$wait(20)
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
  catch_failure(suppressWarnings(ask()), error = function(error) FALSE)
}

last_words <- function(said) {
  said <- utils::tail(said[nzchar(trimws(said))], 20)
  if (length(said) > 0) c("It said:", paste(" ", said))
}

print_handle <- function(x, name) {
  state <- if (x$is_running()) paste("at", outside_url(x$url)) else "stopped"
  cat(sprintf("<%s for %s, %s>\n", name, x$logdir, state))
  invisible(x)
}

# On RStudio Server, the user's browser reaches a port only through RStudio's proxy.
outside_url <- function(url) {
  is_proxied <- Sys.getenv("RSTUDIO_PROGRAM_MODE") == "server" &&
    requireNamespace("rstudioapi", quietly = TRUE) && rstudioapi::isAvailable()
  if (is_proxied) rstudioapi::translateLocalUrl(url, absolute = TRUE) else url
}

# In the Viewer if there is one, or else in the browser.
open_in_viewer <- function(address) {
  viewer <- getOption("viewer")
  if (is.function(viewer)) viewer(address) else utils::browseURL(address)
}
