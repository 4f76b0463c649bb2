# Makes a fresh directory the default logdir for the rest of the test.
local_test_logdir <- function(env = parent.frame()) {
  local_logdir(tempfile("logdir"), .env = env)
  logdir <- get_default_logdir()
  withr::defer(
    {
      close_logdir(logdir)
      unlink(logdir, recursive = TRUE)
    },
    envir = env
  )
  logdir
}

# For the rest of the test, a fresh working directory in which no logdir has been chosen.
local_unchosen_logdir <- function(env = parent.frame()) {
  withr::local_dir(withr::local_tempdir(.local_envir = env), .local_envir = env)
  local_logdir(nullfile(), .env = env)
  set_default_logdir()
  withr::defer(close_logdir(), envir = env)
  get_default_logdir()
}

# "start" or the status, for each such record of a directory's own run.
session_records <- function(logdir) {
  events <- collect_events(logdir, type = "summary")
  events <- events[events$run == "." & startsWith(events$tag, "_hparams_/session_"), ]
  status <- function(i) value(events$summary[i])$status
  is_end <- endsWith(events$tag, "end_info")
  replace(rep("start", nrow(events)), is_end, vapply(which(is_end), status, ""))
}

event_files <- function(logdir, recursive = TRUE) {
  list.files(logdir, "tfevents", recursive = recursive, full.names = TRUE)
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))

# With the same bytes on every system.
write_lines <- function(lines, path) writeBin(lines_as_bytes(lines), path)

fixture <- function(...) test_path("fixtures", ...)

# What a number becomes when it is stored in 32 bits.
float32 <- function(x) {
  readBin(writeBin(as.double(x), raw(), size = 4), "double", length(x), size = 4)
}

# The value of the summary with this tag, read back from disk.
logged_value <- function(logdir, tag) {
  events <- collect_events(logdir, type = "summary")
  value(events$summary[events$tag == tag])
}

expect_refused <- function(code, pattern, kind = "argument") {
  testthat::expect_error(code, pattern, class = paste0("tfevents_error_", kind))
}

# The messages of all the warnings that the code gives.
warnings_of <- function(code) {
  messages <- character()
  withCallingHandlers(code, warning = function(w) {
    messages <<- c(messages, conditionMessage(w))
    invokeRestart("muffleWarning")
  })
  messages
}

# Runs a function in a fresh R with the package attached. `background` returns the process instead.
in_child <- function(f, ..., env = character(), background = FALSE) {
  testthat::skip_if_not_installed("callr")
  environment(f) <- globalenv()
  start <- if (background) callr::r_bg else callr::r
  attach_then_call <- function(f, arguments) {
    library(tfevents)
    do.call(f, arguments)
  }
  start(attach_then_call, list(f, list(...)), env = c(callr::rcmd_safe_env(), env))
}

in_c_locale <- function(code) {
  # On Windows, R warns of any code page but UTF-8.
  suppressWarnings(withr::local_locale(c(LC_CTYPE = "C")))
  code
}

wait_until <- function(condition, seconds = 60) {
  deadline <- Sys.time() + seconds
  while (!condition()) {
    if (Sys.time() > deadline) stop("Timed out.")
    Sys.sleep(0.02)
  }
}

# Tools that Windows lacks. There, tools::pskill() ends a process whatever the signal.
has_signals <- function() !is_windows()
skip_without_signals <- function() testthat::skip_if_not(has_signals(), "needs signals")
skip_without_forks <- function() testthat::skip_if(is_windows(), "needs forks")
skip_without_shell <- function() testthat::skip_if(is_windows(), "needs a Unix shell")
skip_without_pipes <- function() testthat::skip_if(is_windows(), "needs pipes in directories")

# tests/core/files.c looks at the access lists that Windows has instead.
skip_without_modes <- function() testthat::skip_if(is_windows(), "needs modes of files")

# Windows lets only some users make them.
skip_without_links <- function() {
  link <- tempfile()
  on.exit(unlink(link))
  suppressWarnings(file.symlink(R.home("COPYING"), link))
  testthat::skip_if_not(is_link(link), "needs links")
}

skip_without_real_tensors <- function() {
  testthat::skip_if_not_installed("torch")
  testthat::skip_if_not(torch::torch_is_installed(), "needs real tensors")
}

copy_of <- function(from, ..., env = parent.frame()) {
  suppressMessages(copy_logdir(from, withr::local_tempfile(.local_envir = env), ...))
}
