skip_without_report <- function() {
  testthat::skip_if(system.file(package = "echarts4r") == "", "needs echarts4r")
  testthat::skip_if_not_installed("jsonlite")
}

# A headless Chromium that stays off the network, and keeps its files in a directory of its own.
local_browser <- function(env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("chromote")
  programs <- Sys.which(
    c(Sys.getenv("CHROMOTE_CHROME", "chromium"), "chromium-browser", "google-chrome")
  )
  testthat::skip_if_not(any(nzchar(programs)), "needs Chromium")
  home <- withr::local_tempdir(.local_envir = env)
  args <- c(
    "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
    paste0("--user-data-dir=", home), if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  withr::local_envvar(HOME = home, TMPDIR = home, XDG_CONFIG_HOME = home, XDG_CACHE_HOME = home)
  withr::local_options(chromote.timeout = 60)
  browser <- chromote::Chromote$new(chromote::Chrome$new(programs[nzchar(programs)][[1]], args))
  browser$default_timeout <- 60
  withr::defer(browser$close(), envir = env)
  browser
}

# `run()` gives the value of some JavaScript, once what it changed has been drawn. `problems`
# collects all that reaches the console, and `requests` every address that is asked for.
open_page <- function(browser, path, width = 1280, height = 2400) {
  session <- browser$new_session(width = width, height = height)
  page <- list2env(list(session = session, problems = character(), requests = character()))
  collect <- function(name, part) {
    function(event) page[[name]] <- c(page[[name]], toString(part(event)))
  }
  session$Runtime$exceptionThrown(callback_ = collect("problems", function(x) x$exceptionDetails))
  session$Runtime$consoleAPICalled(callback_ = collect("problems", function(x) x$args))
  session$Log$entryAdded(callback_ = collect("problems", function(x) x$entry$text))
  session$Network$requestWillBeSent(callback_ = collect("requests", function(x) x$request$url))
  page$run <- function(code) {
    frame <- "await new Promise(requestAnimationFrame);"
    code <- sprintf("(async () => { %s const x = (%s); %1$s return x; })()", strrep(frame, 3), code)
    result <- session$Runtime$evaluate(code, awaitPromise = TRUE, returnByValue = TRUE)
    if (!is.null(result$exceptionDetails)) stop(result$exceptionDetails$exception$description)
    unlist(result$result$value)
  }
  page$url <- if (startsWith(path, "http")) path else paste0("file://", normalizePath(path))
  session$go_to(page$url)
  page$run("0")
  page
}

expect_clean_page <- function(page) {
  testthat::expect_equal(page$problems, character())
  testthat::expect_equal(page$requests[!startsWith(page$requests, "data:")], page$url)
}

# The content of a report, as its scripts get it.
report_json <- function(path) {
  lines <- readLines(path, encoding = "UTF-8")
  jsonlite::parse_json(lines[[grep('id="content">$', lines) + 1]])
}

unpack_numbers <- function(base64, size) {
  bytes <- jsonlite::base64_dec(base64)
  readBin(bytes, "double", length(bytes) / size, size, endian = "little")
}
