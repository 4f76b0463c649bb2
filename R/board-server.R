# The server of the live page. It runs in an R process of its own, which view_logdir() starts.
#
# A request names series by number, and never a path. Its address starts with a random token, as
# other users of a machine can reach its ports.

# Never returns. It prints its address once it listens.
serve_board <- function(logdir, port = NULL, session = NULL) {
  the$session <- session
  board <- new_board(logdir)
  board$quiet_from <- 0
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
    for (i in 1:12) httpuv::service(if (is_busy) 1 else 20)
  }
}

# Whether there is more to do. Checking reads everything again, so it waits until all has been read
# and the page has stopped asking for data.
work_on_board <- function(board, seconds) {
  read_board(board, seconds)
  length(board$unread) > 0 || (now() > board$quiet_from && check_board(board, seconds))
}

board_app <- function(board, token, page) {
  page <- paste(page, collapse = "\n")
  prefix <- sprintf("/%s/", token)
  # Called on the headers too, so that no body is ever taken in.
  screen <- function(request) {
    has_body <- !is.null(request$HTTP_TRANSFER_ENCODING) ||
      !(request$HTTP_CONTENT_LENGTH %||% "0") %in% "0"
    if (identical(request$PATH_INFO, paste0("/", token))) {
      http_response(308L, "", headers = list(Location = paste0(token, "/")))
    } else if (!startsWith(request$PATH_INFO, prefix)) {
      http_response(403L, "Use the whole address that view_logdir() gave.")
    } else if (request$REQUEST_METHOD != "GET" || has_body) {
      http_response(405L, "This server only reads.", headers = list(Allow = "GET"))
    }
  }
  answer <- function(request) {
    route <- substring(request$PATH_INFO, nchar(prefix) + 1)
    if (route == "") {
      return(http_response(200L, page, "text/html"))
    }
    if (!route %in% names(board_routes())) {
      return(http_response(404L, "There is no such page."))
    }
    content <- board_routes()[[route]](board, parse_query(request$QUERY_STRING))
    if (route != "index") {
      board$quiet_from <- now() + 0.2
    }
    http_response(200L, as_json(content), "application/json")
  }
  list(
    onHeaders = function(request) or_refusal(screen(request)),
    call = function(request) or_refusal(screen(request) %||% answer(request)),
    onWSOpen = function(socket) socket$close()
  )
}

or_refusal <- function(response) {
  tryCatch(suppressWarnings(response), error = function(error) {
    status <- if (inherits(error, "tfevents_error_request")) 400L else 500L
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
