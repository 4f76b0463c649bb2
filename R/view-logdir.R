#' Watch training live, without Python
#'
#' Opens the *board*, a web page that shows a logdir and keeps up with it. The board shows scalars,
#' trials, layers, histograms, images, audio, text and PR curves. `vignette("board")` describes it.
#'
#' The function returns as soon as the page can be opened. A second R process serves the page, so
#' the page goes on updating while your session trains. That process ends when you stop it, or when
#' your session ends or crashes.
#'
#' The server listens only on this computer's own address, 127.0.0.1. Its URL has a random part,
#' without which it answers nothing. Anyone who has the whole URL and can reach the port can read
#' the log, with its trials' code and output, and can [annotate trials][annotate_trials]. The server
#' changes nothing else. To watch from another computer, forward the port with `ssh -L`.
#' On RStudio Server, the address that is printed goes through RStudio's proxy.
#'
#' It needs the packages httpuv, processx, echarts4r, jsonlite and commonmark. To compare the code
#' of two trials, it also needs diffobj.
#'
#' @inheritParams launch_tensorboard
#' @param browse Whether to open the page, in the Viewer if there is one, or else in the browser.
#' @return A list, invisibly, of the `url`, the `logdir`, and the functions `stop()` and
#'   `is_running()`. The server keeps running even if you do not keep this list. To get the list
#'   back, call `view_logdir()` again with the same `logdir` and `port`. That starts no new server.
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
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_served_path(logdir)
  check_port(port)
  check_flag(browse)
  check_page_packages("to show the board", also = c("httpuv", "later", "processx"))

  settings <- list(logdir = path, port = if (!is.null(port)) as.integer(port))
  server <- list(
    key = settings, logdir = path, class = "tfevents_board", fail = stop_board,
    command = function(scratch) board_command(settings, scratch),
    # R CMD check names a start-up file by a relative path. Installed code is compiled already.
    env = c(R_TESTS = "", R_DEFAULT_PACKAGES = "NULL", R_ENABLE_JIT = "0")
  )
  board <- launch_server(server, timeout = 120)
  inform_tfevents("launch", sprintf("The board is at %s", outside_url(board$url)))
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
  program <- if (is_windows()) "Rscript.exe" else "Rscript"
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

# The server ---------------------------------------------------------------------------------------

# It runs in an R process of its own, which view_logdir() starts.
#
# A request names series by number, and never a path. Its address starts with a random token, as
# other users of a machine can reach its ports.

# Never returns. It prints its address once it listens.
serve_board <- function(logdir, port = NULL, session = NULL) {
  the$session <- session
  board <- new_board(logdir)
  token <- paste(.Call(ffi_random_bytes, 16L), collapse = "")
  app <- board_app(board, token, board_page())
  port <- port %||% httpuv::randomPort(host = "127.0.0.1")
  httpuv::startServer("127.0.0.1", port, app)
  cat(sprintf("The board is at http://127.0.0.1:%d/%s/ now.\n", as.integer(port), token))
  flush(stdout())

  relist_board(board)
  repeat {
    is_busy <- work_on_board(board, seconds = 0.05)
    # Each call does one step of one request.
    for (i in 1:12) {
      if (!later::run_now(if (is_busy) 0.001 else 0.02) && is_busy) break
    }
  }
}

# Whether there is more to do. The diagnosis waits until all has been read, and the page has stopped
# asking for data. It takes few enough trainings at a time to keep no request waiting.
work_on_board <- function(board, seconds) {
  read_board(board, seconds)
  is_behind <- any(board$files$is_unread)
  if (!is_behind) {
    diagnose_board(board, most = 100)
  }
  is_behind
}

board_app <- function(board, token, page) {
  page <- paste(page, collapse = "\n")
  prefix <- sprintf("/%s/", token)
  is_edit <- function(request) {
    request$REQUEST_METHOD == "POST" && request$PATH_INFO == paste0(prefix, "notes")
  }
  # Called on the headers too, so that no body is taken in but that of an edit.
  screen <- function(request) {
    has_body <- !is.null(request$HTTP_TRANSFER_ENCODING) ||
      !(request$HTTP_CONTENT_LENGTH %||% "0") %in% "0"
    if (identical(request$PATH_INFO, paste0("/", token))) {
      http_response(308L, "", headers = list(Location = paste0(token, "/")))
    } else if (!startsWith(request$PATH_INFO, prefix)) {
      http_response(403L, paste(
        "This address is incomplete, or belongs to a board that has stopped. Each board has its",
        "own. Call view_logdir() in R, and open the whole address that it prints."
      ))
    } else if (is_edit(request)) {
      screen_edit(request, token)
    } else if (request$REQUEST_METHOD != "GET" || has_body) {
      http_response(405L, "This address is only for reading.", headers = list(Allow = "GET"))
    }
  }
  answer <- function(request) {
    route <- substring(request$PATH_INFO, nchar(prefix) + 1)
    if (route == "") {
      return(http_response(200L, page, "text/html"))
    }
    if (is_edit(request)) {
      edit_notes(board, bytes_as_text(request$rook.input$read()))
      return(http_response(200L, "{}", "application/json"))
    }
    if (!route %in% names(board_routes())) {
      return(http_response(404L, "There is no such page."))
    }
    content <- board_routes()[[route]](board, parse_query(request$QUERY_STRING))
    if (route != "index") {
      board$rests$diagnosis <- max(board$rests$diagnosis, now() + 0.2)
    }
    http_response(200L, as_json(content), "application/json")
  }
  list(
    onHeaders = function(request) or_refusal(screen(request)),
    call = function(request) or_refusal(screen(request) %||% answer(request)),
    onWSOpen = function(socket) socket$close()
  )
}

# A browser lets a page of another site set such a header only if this server agrees, which it never
# does. So not even a site that knows the address can edit.
screen_edit <- function(request, token) {
  is_own <- identical(request$HTTP_X_BOARD_TOKEN, token) &&
    (request$HTTP_SEC_FETCH_SITE %||% "same-origin") == "same-origin"
  size <- as.double(request$HTTP_CONTENT_LENGTH %||% NA)
  if (!is_own) {
    http_response(403L, "Only the board's own page may edit.")
  } else if (!is.null(request$HTTP_TRANSFER_ENCODING) || !isTRUE(size <= 1e5)) {
    http_response(413L, "An edit may have at most 100 kB.")
  }
}

or_refusal <- function(response) {
  tryCatch(suppressWarnings(response), error = function(error) {
    is_refused <- inherits(error, c("tfevents_error_request", "tfevents_error_argument"))
    status <- if (is_refused) 400L else 500L
    http_response(status, short_text(conditionMessage(error), width = 200))
  })
}

http_response <- function(status, text, type = "text/plain", headers = list()) {
  list(status = status, body = charToRaw(enc2utf8(text)), headers = c(headers, list(
    "Content-Type" = paste0(type, "; charset=utf-8"), "Cache-Control" = "no-store",
    "X-Content-Type-Options" = "nosniff", "Referrer-Policy" = "no-referrer"
  )))
}

# Each value in a query is a list of numbers, as in "?series=1,2&most=100".
parse_query <- function(text) {
  if (grepl("[^-?&=,.[:alnum:]+]", text, useBytes = TRUE)) {
    stop_tfevents("request", "A query holds only names and numbers.")
  }
  pairs <- strsplit(sub("^[?]", "", text), "&", fixed = TRUE)[[1]]
  values <- lapply(strsplit(sub("^[^=]*=?", "", pairs), ",", fixed = TRUE), as.double)
  named(values, sub("=.*", "", pairs))
}

# Routes -------------------------------------------------------------------------------------------

# What the live page may ask for. Each route takes the board and a parsed query.

board_routes <- function() {
  list(
    index = index_route, curves = curves_route, histograms = histograms_route,
    steps = steps_route, slide = slide_route, trial = trial_route, compare = compare_route
  )
}

# While files are unread, a page may rather wait for the `whole` log than get a part.
index_route <- function(board, query) {
  since <- query_numbers(query, "since", default = 0)
  if (query_numbers(query, "whole", default = 0) == 1 && count_unread(board) > 0) {
    return(list(version = since, isBehind = TRUE))
  }
  is_owed <- since < (board$owed_version %||% 0)
  if (!is_owed && !refresh_board(board, refresh_seconds)) {
    return(list(version = since, isBehind = since < board$version || count_unread(board) > 0))
  }
  if (since == board$version && !is_blank(board)) {
    return(list(version = board$version))
  }
  c(index_content(board, since), list(progress = progress_content(board)))
}

# After this long, a request starts no further job, so that other requests never wait long.
refresh_seconds <- 0.25

# Goes on with the jobs that bring a board up to date. FALSE if that left no time for the answer,
# which is then owed to the next request.
refresh_board <- function(board, seconds) {
  deadline <- now() + seconds
  if (length(board$jobs) == 0) {
    board$jobs <- list(relist_board, \(board) read_board(board, 0.1), update_trials, large_parts)
  }
  while (length(board$jobs) > 0 && now() < deadline) {
    job <- board$jobs[[1]]
    board$jobs <- board$jobs[-1]
    job(board)
  }
  is_in_time <- now() < deadline
  if (!is_in_time && length(board$jobs) == 0) {
    board$owed_version <- board$version
  }
  is_in_time
}

curves_route <- function(board, query) {
  series <- query_series(board, query, "series", "scalar", most = 500)
  most <- query_numbers(query, "most", 5, default = most_in_curve)
  weight <- query_numbers(query, "smoothing", 0, 0.999, default = 0)
  window <- query_numbers(query, "window", count = 2, default = c(-Inf, Inf))
  axis <- if (query_numbers(query, "elapsed", default = 0) == 1) "elapsed" else "step"
  shared <- if (!is.null(query[["align"]])) {
    align <- query_series(board, query, "align", "scalar")
    best <- if (query_numbers(query, "best", default = 0) == 1) best_mean_steps(board, series)
    list(steps = list(shared_steps(align, most, window)), of = 1, best = best)
  }
  curves_content(board, series, most, weight[weight > 0], window, axis, shared)
}

histograms_route <- function(board, query) {
  series <- query_series(board, query, "series", "histogram")
  histograms_content(locate_points(board, series)[[1]])
}

steps_route <- function(board, query) {
  series <- query_series(board, query, "series", slide_kinds())
  pack_numbers(locate_points(board, series)[[1]]$step)
}

slide_route <- function(board, query) {
  series <- query_series(board, query, "series", slide_kinds())
  points <- locate_points(board, series)[[1]]
  steps <- which(points$step == query_numbers(query, "step"))
  at <- steps[query_numbers(query, "nth", 0, default = 0) + 1]
  if (is.na(at)) {
    stop_tfevents("request", "The series has no such step.")
  }
  slide_content(series$kind, take(points, at))
}

trial_route <- function(board, query) {
  at <- query_trials(board, query, "run")
  c(details_content(board, at), list(files = files_content(board, at)))
}

compare_route <- function(board, query) {
  comparison_content(board, query_trials(board, query, "runs", count = 2))
}

# The `json` has the name of a `trial`, and its new `note`, `labels` or `archived`.
edit_notes <- function(board, json) {
  edit <- tryCatch(as.list(jsonlite::parse_json(json)), error = function(error) NULL)
  at <- if (is_string(edit[["trial"]])) match(edit[["trial"]], board$notes$trial)
  if (!is_number(at)) {
    stop_tfevents("request", "There is no such trial.")
  }
  labels <- if (!is.null(edit[["labels"]])) unlist(edit[["labels"]]) %||% character()
  notes <- as_notes(edit[["note"]], labels, edit[["archived"]])
  # The page sends all the labels, and not only the new ones.
  notes$label <- if (!is.null(labels)) union("", notes$label)
  append_fields(board$notes$notes_path[[at]], notes)
}

# The positions of trials, each of which a query names by the id of one of its runs.
query_trials <- function(board, query, name, count = 1) {
  at <- match(query_numbers(query, name, count = count), board$runs$id)
  trials <- as.character(board$trials$run)
  at <- match(trial_of(board$runs$name[at], trials), trials)
  if (anyNA(at)) {
    stop_tfevents("request", "There is no such trial.")
  }
  at
}

# `count` is how many there may be.
query_numbers <- function(query, name, min = -Inf, max = Inf, count = 1, default = NULL) {
  numbers <- query[[name]] %||% default
  if (!length(numbers) %in% count || anyNA(numbers) || any(numbers < min | numbers > max)) {
    stop_tfevents("request", sprintf("`%s` is missing or out of range.", name))
  }
  numbers
}

query_series <- function(board, query, name, kinds, most = 1) {
  ids <- query_numbers(query, name, count = seq_len(most))
  series <- take(board$shown, match(ids, board$shown$id))
  if (anyDuplicated(ids) || !all(series$kind %in% kinds)) {
    stop_tfevents("request", "There is no such series.")
  }
  series
}
