local_real_tensorboard <- function(env = parent.frame()) {
  skip_if_not_installed("processx")
  command <- c(tensorboard_python(), "-m", "tensorboard.main")
  withr::local_options(tfevents.tensorboard = command, .local_envir = env)
  command
}

# A shell script in a directory of its own.
local_program <- function(name, lines, env = parent.frame()) {
  skip_without_shell()
  skip_if_not_installed("processx")
  path <- file.path(normalizePath(withr::local_tempdir(.local_envir = env)), name)
  writeLines(c("#!/bin/sh", lines), path)
  Sys.chmod(path, "755")
  path
}

local_bare_path <- function(..., env = parent.frame()) {
  empty <- withr::local_tempdir(.local_envir = env)
  withr::local_options(tfevents.tensorboard = NULL, .local_envir = env)
  withr::local_envvar(
    PATH = paste(c(..., empty), collapse = ":"), RETICULATE_PYTHON = NA, WORKON_HOME = empty,
    RETICULATE_VIRTUALENV_ROOT = NA, .local_envir = env
  )
}

served_steps <- function(board) {
  address <- paste0(board$url, "data/plugin/scalars/scalars?run=.&tag=loss")
  withr::local_envvar(no_proxy = "127.0.0.1")
  points <- tryCatch(suppressWarnings(readLines(address)), error = function(e) "[]")
  sort(vapply(jsonlite::parse_json(points), `[[`, 1, 2))
}

for (loader in loaders) {
  test_that(paste("it follows all the files of a run, with the loader", loader), {
    local_real_tensorboard()
    logdir <- file.path(local_test_logdir(), "it's $(a) b; c")
    local_logdir(logdir)
    # The file that this process keeps open sorts before another, and is over a day old.
    log_event(loss = 1, step = 1, .wall_time = 1e9)
    other <- local_test_logdir()
    log_event(other = 1, step = 1)
    file.copy(event_files(other), file.path(logdir, "later.tfevents"))
    local_logdir(logdir)

    withr::local_seed(1)
    seed <- .Random.seed
    args <- c("--reload_interval=1", paste0("--load_fast=", tolower(loader == "rust")))
    expect_message(board <- launch_tensorboard(logdir, args = args), "is at http://127.0.0.1:")
    withr::defer(board$stop())
    expect_identical(.Random.seed, seed)
    expect_true(answers_http(board$url))
    wait_until(function() length(served_steps(board)) == 1)
    log_event(loss = 2, step = 2)
    wait_until(function() length(served_steps(board)) == 2)
    expect_equal(served_steps(board), c(1, 2))

    opened <- NULL
    withr::local_options(browser = function(url) opened <<- url)
    again <- suppressMessages(launch_tensorboard(logdir, args = args, browse = TRUE))
    expect_identical(again, board)
    expect_equal(opened, board$url)
    expect_output(print(board), board$url, fixed = TRUE)
    board$stop()
    expect_false(answers_http(board$url))
    expect_output(print(board), "stopped")
  })
}

test_that("a port that is taken is an error, and TensorBoard ends when R is killed", {
  command <- local_real_tensorboard()
  logdir <- local_test_logdir()
  note <- withr::local_tempfile()
  child <- in_child(function(command, logdir, note) {
    options(tfevents.tensorboard = command)
    url <- launch_tensorboard(logdir)$url
    gc()
    writeLines(url, note)
    Sys.sleep(120)
  }, command, logdir, note, background = TRUE, env = c(TMPDIR = withr::local_tempdir()))
  withr::defer(child$kill_tree())
  wait_until(function() isTRUE(file.size(note) > 0))
  url <- readLines(note)
  expect_true(answers_http(url))
  expect_match(child$read_error(), "nothing to show yet.*does not exist")

  expect_error(
    launch_tensorboard(logdir, port = as.integer(gsub(".*:|/", "", url))),
    "already in use.*another `port`.*html_report", class = "tfevents_error_launch"
  )
  family <- ps::ps_children(child$as_ps_handle(), recursive = TRUE)
  ps::ps_kill(child$as_ps_handle(), grace = 0)
  has_ended <- function(x) tryCatch(ps::ps_status(x) == "zombie", error = function(e) TRUE)
  wait_until(function() all(vapply(family, has_ended, TRUE)))
  expect_false(answers_http(url))
})

test_that("it is looked for in the option, on the PATH, then in Pythons", {
  python <- tensorboard_python()
  program <- local_program("tensorboard", "exit 0")
  lacking <- local_program("python3", "exit 1")
  scratch <- withr::local_tempdir()

  local_bare_path(dirname(lacking))
  expect_error(
    launch_tensorboard(scratch), "Can't find TensorBoard.*python3.*pip install.*html_report",
    class = "tfevents_error_missing"
  )
  withr::local_envvar(RETICULATE_PYTHON = python)
  expect_equal(find_tensorboard(scratch), c(python, "-m", "tensorboard.main"))
  withr::local_path(dirname(program))
  expect_equal(find_tensorboard(scratch), program)
  withr::local_options(tfevents.tensorboard = c("python3", "-x"))
  expect_equal(find_tensorboard(scratch), c(lacking, "-x"))
  withr::local_options(tfevents.tensorboard = file.path(scratch, "absent"))
  expect_error(launch_tensorboard(scratch), "option.*html_report", class = "tfevents_error_missing")
})

test_that("a failure to start is told in TensorBoard's words, with the cure", {
  complaint <- "ModuleNotFoundError: No module named 'pkg_resources'"
  broken <- local_program("tensorboard", c(sprintf('echo "%s" >&2', complaint), "exit 3"))
  withr::local_options(tfevents.tensorboard = broken)
  expect_error(
    launch_tensorboard(tempdir()), paste0("status 3.*", complaint, ".*setuptools<81.*html_report"),
    class = "tfevents_error_launch"
  )
})

test_that("random numbers that are drawn on the way are not the user's", {
  skip_if_not_installed("processx")
  local_mocked_bindings(start_server = function(...) list(url = format(runif(1))))
  withr::local_seed(1)
  seed <- .Random.seed
  urls <- replicate(2, suppressMessages(launch_tensorboard(tempdir()))$url)
  expect_identical(.Random.seed, seed)
  expect_length(unique(urls), 2)
})

test_that("one that never answers is ended, and leaves no files", {
  hanging <- local_program("tensorboard", c('echo "pid $$"', "exec sleep 120"))
  withr::local_options(tfevents.tensorboard = hanging)
  error <- expect_error(launch_tensorboard(tempdir(), timeout = 1), "did not answer.*`timeout`")
  pid <- as.integer(sub(".*pid ([0-9]+).*", "\\1", conditionMessage(error)))
  expect_false(pid %in% ps::ps_pids())
  expect_equal(list.files(tempdir(), "^tensorboard"), character())
})

test_that("bad arguments are named before anything starts", {
  file <- withr::local_tempfile(lines = "")
  bad <- list(logdir = file, port = 70000, args = 1, browse = NA, timeout = -1, host = "x")
  for (name in names(bad)) {
    expect_error(do.call(launch_tensorboard, bad[name]), name, class = "tfevents_error_argument")
  }
})

test_that("reticulate's own root of environments comes before virtualenvwrapper's", {
  withr::local_envvar(RETICULATE_VIRTUALENV_ROOT = "/first", WORKON_HOME = "/second")
  expect_match(python_candidates(), "^/first/r-tensorflow/", all = FALSE)
  withr::local_envvar(RETICULATE_VIRTUALENV_ROOT = "")
  expect_match(python_candidates(), "^/second/r-tensorflow/", all = FALSE)
})
