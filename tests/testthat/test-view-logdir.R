skip_without_report()

port_of <- function(url) as.integer(sub("^http://[^:]*:([0-9]+).*", "\\1", url))
path_of <- function(url) sub("^http://[^/]*", "", url)

# The status and the lines of the answer.
send <- function(board, target, method = "GET", headers = NULL) {
  socket <- socketConnection("127.0.0.1", port_of(board$url), blocking = TRUE, open = "r+b")
  on.exit(close(socket))
  request <- c(paste(method, target, "HTTP/1.1"), "Connection: close", headers, "")
  writeLines(request, socket, sep = "\r\n")
  lines <- readLines(socket, warn = FALSE)
  list(status = as.integer(substr(lines[1], 10, 12)), body = utils::tail(lines, 1))
}

test_that("it answers nothing without the token, only reads, and outlives bad requests", {
  skip_if_not_installed("ps")
  logdir <- local_test_logdir()
  log_event(secret = 1, note = "a")
  writeLines("secret", file.path(logdir, "file.txt"))
  board <- local_board(logdir)
  home <- path_of(board$url)
  expect_match(board$url, "^http://127.0.0.1:[0-9]+/[0-9a-f]{32}/$")
  sockets <- ps::ps_connections(server_process())
  expect_equal(unique(sockets$laddr[sockets$state %in% "CONN_LISTEN"]), "127.0.0.1")
  expect_no_match(ps::ps_cmdline(server_process()), gsub("/", "", home))

  expect_refusal <- function(status, ...) {
    answer <- send(board, ...)
    expect_equal(answer$status, status)
    expect_no_match(answer$body, "secret|^.{200}")
  }
  for (target in c("/", "/index", "/file.txt", paste0(substr(home, 1, 32), "/index"))) {
    expect_refusal(403, target)
  }
  for (route in c("file.txt", "../file.txt", "%2e%2e/start.rds", file.path(logdir, "file.txt"))) {
    expect_refusal(404, paste0(home, route))
  }
  expect_refusal(405, paste0(home, "index"), "DELETE")
  expect_refusal(405, paste0(home, "index"), "POST", "Content-Length: 999999999")
  expect_match(send(board, paste0(home, "index"))$body, "secret")
  queries <- c(
    "curves", "curves?series=9", "curves?series=2", "curves?series=1.5", "curves?series=1,1",
    "curves?series=1&most=0", "curves?series=1&window=1", "curves?series=1&smoothing=1",
    "slide?series=2&step=7", "slide?series=file.txt", "index?since=%ff", "trial?run=NaN"
  )
  for (query in queries) expect_refusal(400, paste0(home, query))
  expect_equal(send(board, sub("/$", "", home))$status, 308)
  expect_equal(send(board, paste0(home, "curves?series=1"))$status, 200)
})

test_that("any query gets an answer or a refusal", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (step in 1:9) log_event(loss = step, note = "a", w = summary_histogram(1:9))
  app <- board_app(read_whole_board(new_board(logdir)), "token", "")
  names <- c("series", "most", "smoothing", "window", "elapsed", "align", "step", "run", "since")
  values <- c(1, 1, 1, 2, 3, 5, 0.5, -1, 1e300, "Inf", "NaN", "", "1,2", "9,-9", "-Inf,3", "a", "=")
  statuses <- replicate(400, {
    query <- paste0(c("series", sample(names, 2)), "=", sample(values, 3), collapse = "&")
    path <- paste0("/token/", sample(names(board_routes()), 1))
    app$call(list(REQUEST_METHOD = "GET", PATH_INFO = path, QUERY_STRING = query))$status
  })
  expect_setequal(statuses, c(200, 400))
})

test_that("it opens the Viewer or the browser, starts one server, and leaves the seed alone", {
  logdir <- local_test_logdir()
  withr::local_seed(1)
  seed <- .Random.seed
  board <- local_board(logdir)
  expect_identical(.Random.seed, seed)
  expect_false(file.exists(logdir))

  opened <- list()
  withr::local_options(browser = function(url) opened$browser <<- url, viewer = NULL)
  expect_message(expect_invisible(view_logdir(logdir, browse = TRUE)), board$url, fixed = TRUE)
  withr::local_options(viewer = function(url) opened$viewer <<- url)
  suppressMessages(view_logdir(logdir, browse = TRUE))
  expect_equal(opened, list(browser = board$url, viewer = board$url))

  expect_refused(view_logdir(tempfile(), port = port_of(board$url)), "another `port`", "launch")
  board$stop()
  expect_output(print(board), "stopped")
  again <- local_board(logdir, port = port_of(board$url))
  expect_equal(port_of(again$url), port_of(board$url))
  expect_false(again$url == board$url)
})

test_that("the server ends when R is killed", {
  skip_on_cran()
  skip_if_not_installed("httpuv")
  skip_if_not_installed("ps")
  scratch <- withr::local_tempdir()
  session <- in_child(background = TRUE, env = c(TMPDIR = scratch), function() {
    cat(view_logdir(tempfile())$url, "\n")
    Sys.sleep(600)
  })
  withr::defer(session$kill_tree())
  wait_until(function() length(session$read_output_lines()) > 0)
  server <- server_process(session$as_ps_handle())
  has_ended <- function() tryCatch(ps::ps_status(server) == "zombie", error = function(error) TRUE)
  expect_false(has_ended())
  ps::ps_kill(session$as_ps_handle())
  wait_until(has_ended)
})

test_that("bad arguments are refused", {
  file <- withr::local_tempfile(lines = "")
  expect_refused(view_logdir(file), "`logdir` must be a directory")
  expect_refused(view_logdir(tempdir(), port = 0), "`port`")
  expect_refused(view_logdir(tempdir(), 8080), "Unused")
  expect_refused(view_logdir(tempdir(), browse = NA), "`browse`")
})

test_that("on RStudio Server, the address that is printed is the proxy's", {
  skip_if_not_installed("rstudioapi")
  logdir <- local_test_logdir()
  board <- local_board(logdir)
  withr::local_envvar(RSTUDIO_PROGRAM_MODE = "server")
  local_mocked_bindings(
    isAvailable = function(...) TRUE, .package = "rstudioapi",
    translateLocalUrl = function(url, absolute) paste0("https://example.org/p/1", path_of(url))
  )
  address <- paste0("https://example.org/p/1", path_of(board$url))
  expect_message(view_logdir(logdir, browse = FALSE), address, fixed = TRUE)
  expect_output(print(board), address, fixed = TRUE)
})

test_that("only the board's own page can edit notes", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), name = "a", log_event(loss = 1))
  annotate_trials(logdir, "a", labels = "old")
  app <- board_app(read_whole_board(new_board(logdir)), "token", "")
  post <- function(body = '{"trial": "a", "note": "mine", "labels": ["new"]}', ...) {
    request <- list(
      REQUEST_METHOD = "POST", PATH_INFO = "/token/notes", HTTP_X_BOARD_TOKEN = "token",
      HTTP_CONTENT_LENGTH = format(nchar(body)), rook.input = list(read = \() charToRaw(body))
    )
    request <- utils::modifyList(request, list(...))
    (app$onHeaders(request) %||% app$call(request))$status
  }
  expect_equal(post(PATH_INFO = "/other/notes"), 403)
  expect_equal(post(HTTP_X_BOARD_TOKEN = NULL), 403)
  expect_equal(post(HTTP_X_BOARD_TOKEN = "other"), 403)
  expect_equal(post(HTTP_SEC_FETCH_SITE = "same-site"), 403)
  expect_equal(post(REQUEST_METHOD = "OPTIONS"), 405)
  expect_equal(post(REQUEST_METHOD = "GET", HTTP_CONTENT_LENGTH = NULL), 404)
  expect_equal(post(HTTP_CONTENT_LENGTH = "999999"), 413)
  bodies <- c("", "1", '{"trial": "..", "note": ""}', '{"trial": "a"}', '{"trial": "a", "note": 1}')
  for (body in bodies) expect_equal(post(body), 400)
  expect_equal(unlist(read_trials(logdir)[c("note", "labels")]), c(note = NA, labels = "old"))
  expect_equal(post(), 200)
  expect_equal(unlist(read_trials(logdir)[c("note", "labels")]), c(note = "mine", labels = "new"))
})

test_that("a page can wait until the whole log is read", {
  logdir <- local_test_logdir()
  log_event(loss = 1)
  board <- new_board(logdir)
  relist_board(board)
  expect_equal(index_route(board, list(whole = 1)), list(version = 0, isBehind = TRUE))
  work_on_board(board, seconds = 1)
  local_mocked_bindings(refresh_seconds = Inf)
  expect_equal(index_route(board, list(whole = 1))$series$tags, I("loss"))
})

test_that("a page gets only what has changed, and gets it however slow each job is", {
  logdir <- local_test_logdir()
  trial <- start_trial(logdir, list(lr = 1))
  withr::defer(end_trial(trial))
  log_step <- function() with_logdir(trial$logdir, log_event(loss = 1))
  log_step()
  board <- new_board(logdir)
  local_mocked_bindings(refresh_seconds = 0.01)
  for (job in c("relist_board", "read_board")) {
    local_mocked_bindings(!!job := local({
      real <- get(job)
      function(...) c(real(...), Sys.sleep(0.02))
    }))
  }
  next_index <- function(since) {
    answers <- lapply(1:5, function(i) index_route(board, list(since = since)))
    expect_contains(answers, list(list(version = since, isBehind = TRUE)))
    Find(function(answer) !is.null(answer$series), answers)
  }
  first <- next_index(0)
  expect_contains(names(first), c("runs", "metrics", "trials"))
  log_step()
  second <- next_index(first$version)
  expect_equal(unpack_numbers(second$series$numbers$count), 2)
  expect_length(intersect(names(second), c("runs", "metrics", "order")), 0)
})
