# A headless Firefox that stays off the network. It speaks WebDriver BiDi, which chromote does not.
# Returns a function that sends it a command and gives the result.
local_firefox <- function(env = parent.frame()) {
  skip_without_browsers()
  testthat::skip_if_not_installed("websocket")
  programs <- Filter(nzchar, Sys.which(c("firefox-esr", "firefox")))
  testthat::skip_if(length(programs) == 0, "needs Firefox")
  home <- withr::local_tempdir(.local_envir = env)
  preferences <- c('"network.dns.disabled", true', '"network.proxy.type", 0')
  writeLines(sprintf("user_pref(%s);", preferences), file.path(home, "user.js"))
  output <- file.path(home, "output")
  process <- processx::process$new(
    programs[[1]], c("--headless", "--no-remote", "--profile", home, "--remote-debugging-port=0"),
    stdout = output, stderr = "2>&1", env = c("current", HOME = home, TMPDIR = home)
  )
  withr::defer(process$kill_tree(), envir = env)
  address <- function() {
    said <- readLines(output, warn = FALSE)
    regmatches(said, regexpr("ws://127.0.0.1:[0-9]+", said))
  }
  wait_until(function() length(address()) > 0, seconds = 180)

  # A loop of its own, or it would run the timers that closed Chromiums have left.
  loop <- later::create_loop(parent = NULL)
  url <- paste0(address()[[1]], "/session")
  socket <- websocket::WebSocket$new(url, autoConnect = FALSE, loop = loop)
  answer <- NULL
  socket$onMessage(function(event) answer <<- jsonlite::parse_json(event$data))
  await <- function(condition) {
    wait_until(seconds = 180, function() {
      later::run_now(0.05, loop = loop)
      condition()
    })
  }
  socket$connect()
  await(function() socket$readyState() == 1)
  withr::defer(socket$close(), envir = env)
  send <- function(method, ...) {
    answer <<- NULL
    socket$send(as_json(list(id = 1, method = method, params = list(...))))
    await(function() !is.null(answer))
    if (answer$type == "error") stop(answer$message)
    answer$result
  }
  send("session.new", capabilities = named(list(), character()))
  send
}

# As open_page(), with only `run()` and `drag()`. The page's `errors` collects what it throws.
open_in_firefox <- function(firefox, address) {
  context <- firefox("browsingContext.create", type = "tab")$context
  collect <- "() => addEventListener('error', (x) => (window.errors ??= []).push(x.message))"
  firefox("script.addPreloadScript", functionDeclaration = collect, contexts = list(context))
  url <- if (startsWith(address, "http")) address else paste0("file://", normalizePath(address))
  firefox("browsingContext.navigate", context = context, url = url, wait = "complete")
  run <- function(code, ...) {
    result <- firefox(
      "script.evaluate",
      expression = paste0(page_script(code, ...), ".then((x) => JSON.stringify(x ?? null))"),
      target = list(context = context), awaitPromise = TRUE
    )
    if (result$type == "exception") stop(result$exceptionDetails$text)
    unlist(jsonlite::parse_json(result$result$value))
  }
  drag <- function(title, from, to) {
    move <- function(point) {
      at <- round(place_in_chart(page, title, point))
      list(type = "pointerMove", x = at[[1]], y = at[[2]])
    }
    press <- function(type) list(type = type, button = 0)
    actions <- list(move(from), press("pointerDown"), move(to), press("pointerUp"))
    mouse <- list(type = "pointer", id = "mouse", actions = actions)
    firefox("input.performActions", context = context, actions = list(mouse))
  }
  page <- list(run = run, drag = drag)
  await_page(page, "one('#status').textContent.match(/Live|Written/)")
  page
}
