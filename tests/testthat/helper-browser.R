skip_without_report <- function() {
  testthat::skip_if(system.file(package = "echarts4r") == "", "needs echarts4r")
  for (package in c("commonmark", "jsonlite")) {
    testthat::skip_if_not_installed(package)
  }
}

skip_without_browsers <- function() {
  testthat::skip_on_cran()
  testthat::skip_if(Sys.getenv("TFEVENTS_TEST_SANITIZED") == "true", "a browser runs none of our C")
}

# A headless Chromium that stays off the network, and keeps its files in a directory of its own.
local_browser <- function(env = parent.frame()) {
  skip_without_browsers()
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

# For the tests' JavaScript. `settled()` waits until all that is in view has been drawn.
page_tools <- r"(
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const one = (selector) => document.querySelector(selector);
  const use = (module) => import(`board/${module}.js`);
  const { chartOf } = await use("chart");
  const card = (title) => all(".card").find((x) => x.querySelector("h3").textContent === title);
  const shown = (title) => chartOf.get(card(title)?.querySelector(".chart"))?.shown;
  const figure = (title) => shown(title)?.figure;
  const press = (text, within) => all("button", within).find((x) => x.textContent === text).click();
  const set = (control, properties) => {
    Object.assign(control, properties);
    for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
  };
  async function settled() {
    for (let calm = 0; calm < 3; calm = one("[aria-busy=true]") ? 0 : calm + 1) {
      await new Promise(requestAnimationFrame);
    }
  }
)"

page_script <- function(code, ...) {
  code <- if (...length() > 0) sprintf(code, ...) else code
  code <- sprintf("await settled(); const x = await (%s); await settled(); return x;", code)
  sprintf("(async () => { %s %s })()", page_tools, code)
}

# `run()` gives the value of some JavaScript, made by sprintf(), once what it changed has been
# drawn. `problems` collects all that reaches the console, and `requests` every address asked for.
open_page <- function(browser, address, state = "", width = 1280, height = 1000,
                      env = parent.frame()) {
  session <- browser$new_session(width = width, height = height)
  withr::defer(session$close(), envir = env)
  page <- list2env(list(session = session, problems = character(), requests = character()))
  collect <- function(name, part) {
    function(event) page[[name]] <- c(page[[name]], toString(part(event)))
  }
  session$Runtime$exceptionThrown(callback_ = collect("problems", function(x) x$exceptionDetails))
  session$Runtime$consoleAPICalled(callback_ = collect("problems", function(x) x$args))
  session$Log$entryAdded(callback_ = collect("problems", function(x) x$entry$text))
  session$Network$requestWillBeSent(callback_ = collect("requests", function(x) x$request$url))
  page$run <- function(code, ...) {
    session$Page$bringToFront() # a tab behind another is not drawn
    code <- page_script(code, ...)
    result <- session$Runtime$evaluate(code, awaitPromise = TRUE, returnByValue = TRUE)
    if (!is.null(result$exceptionDetails)) stop(result$exceptionDetails$exception$description)
    unlist(result$result$value)
  }
  is_file <- !startsWith(address, "http")
  page$url <- if (is_file) paste0("file://", normalizePath(address)) else address
  session$go_to(paste0(page$url, if (nzchar(state)) "#", state))
  await_page(page, "one('#status').textContent.match(/Live|Written/)")
  page
}

await_page <- function(page, code, ...) {
  wait_until(function() page$run(paste0("Boolean(", code, ")"), ...))
}

expect_clean_page <- function(page) {
  testthat::expect_equal(page$problems, character())
  testthat::expect_equal(texts(page, ".card > .problem:not(:empty)"), NULL)
  is_own <- grepl("^(data|blob):", page$requests) | startsWith(page$requests, page$url)
  testthat::expect_equal(page$requests[!is_own], character())
}

texts <- function(page, selector) {
  page$run("all(`%s`).filter((x) => x.checkVisibility()).map((x) => x.textContent)", selector)
}

set_control <- function(page, selector, properties) {
  page$run("set(one(`%s`), %s)", selector, properties)
}

click <- function(page, selector) page$run("one(`%s`).click()", selector)

# A column of each track of a chart. JSON has no NaN, so the numbers come as text.
tracks_of <- function(page, title, column = "y") {
  tracks <- "figure('%s').tracks.map((track) => Array.from(track.%s).join(' '))"
  lapply(strsplit(as.character(page$run(tracks, title, column)), " "), as.double)
}

notes_of <- function(page, title) {
  page$run("card('%s').querySelector('figcaption').innerText", title)
}

ring_of <- function(page, title) marks_of(page, title, "ring")

# The x's and then the y's of each layer of a shape.
marks_of <- function(page, title, shape) {
  marks <- "figure('%s').layers.filter((x) => x.shape === '%s').map((z) => [z.x, z.y])"
  page$run(marks, title, shape)
}

x_range <- function(page, title) page$run("figure('%s').x.range", title)
y_range <- function(page, title) page$run("figure('%s').y.range", title)

# In the order of their table.
trial_names <- function(page) sub("only:", "", page$run("all('[name^=only]').map((x) => x.name)"))

ticks <- function(page, selector) page$run("all('%s').map((x) => x.checked)", selector)

# The table of settings, with the columns of summarise_trials().
settings_of <- function(page) {
  columns <- c("mean", "sd", "lower", "upper", "best_step", "n", "failed", "unfinished")
  cells <- as.double(page$run("all('#settings td').map((x) => x.title)"))
  table <- as.data.frame(matrix(cells, ncol = 8, byrow = TRUE, dimnames = list(NULL, columns)))
  cbind(setting = texts(page, "#settings tbody th"), table)
}

expect_settings <- function(page, logdir, ...) {
  expected <- as.data.frame(suppressMessages(summarise_trials(logdir, ...)))
  shown <- settings_of(page)[-1]
  testthat::expect_equal(shown, expected[names(shown)], ignore_attr = TRUE)
}

# The pixels of each chart in view.
pictures <- function(page) page$run("all('canvas').map((x) => x.toDataURL())")

# The pixel of the window for a point in a chart's own units.
place_in_chart <- function(page, title, point) {
  page$run(
    "((box, { scales }) => [box.x + scales.x(%s), box.y + scales.y(%s)])(
      card('%3$s').querySelector('.chart').getBoundingClientRect(), shown('%3$s'))",
    point[[1]], point[[2]], title
  )
}

use_mouse <- function(page, title, type, point, ...) {
  at <- place_in_chart(page, title, point)
  page$session$Input$dispatchMouseEvent(type, at[[1]], at[[2]], ...)
}

drag <- function(page, title, from, to, ...) {
  use_mouse(page, title, "mousePressed", from, button = "left", clickCount = 1, ...)
  use_mouse(page, title, "mouseMoved", to, button = "left")
  use_mouse(page, title, "mouseReleased", to, button = "left", clickCount = 1)
}

press_keys <- function(page, ...) {
  codes <- c(Tab = 9, Enter = 13, " " = 32)
  for (key in c(...)) {
    text <- switch(key, Enter = "\r", " " = " ")
    code <- if (key %in% names(codes)) codes[[key]]
    for (type in c("keyDown", "keyUp")) {
      page$session$Input$dispatchKeyEvent(
        type = type, key = key, text = text, windowsVirtualKeyCode = code
      )
    }
  }
}

# The path of the file that a card saves, as "CSV" or "PNG".
download <- function(page, title, format, env = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = env)
  page$session$Browser$setDownloadBehavior("allow", downloadPath = folder)
  page$run("press('Save as %s', card('%s'))", format, title)
  saved <- function() list.files(folder, "[.](csv|png)$", full.names = TRUE)
  wait_until(function() length(saved()) > 0 && file.size(saved()) > 0)
  saved()
}

local_board <- function(logdir, ..., env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("httpuv")
  testthat::skip_if_not_installed("processx")
  board <- suppressMessages(view_logdir(logdir, ..., browse = FALSE))
  withr::defer(board$stop(), envir = env)
  board
}

server_process <- function(parent = ps::ps_handle()) {
  is_server <- function(child) any(endsWith(ps::ps_cmdline(child), "serve.R"))
  Find(function(child) isTRUE(try(is_server(child), silent = TRUE)), ps::ps_children(parent))
}

# The address of a logdir's page, as a "report" or "live".
local_page_address <- function(logdir, form = "report", env = parent.frame()) {
  if (form == "live") {
    return(local_board(logdir, env = env)$url)
  }
  html_report(logdir, withr::local_tempfile(fileext = ".html", .local_envir = env), browse = FALSE)
}

open_logdir <- function(browser, logdir, form = "report", ..., env = parent.frame()) {
  open_page(browser, local_page_address(logdir, form, env), ..., env = env)
}

# The content of a report, as its scripts get it.
report_json <- function(path) {
  lines <- strsplit(bytes_as_text(read_bytes(path)), "\n", fixed = TRUE)[[1]]
  jsonlite::parse_json(lines[[grep('id="content">$', lines) + 1]])
}

unpack_numbers <- function(packed) {
  size <- as.integer(substr(packed, 1, 1))
  bytes <- jsonlite::base64_dec(substr(packed, 2, nchar(packed)))
  type <- if (size == 2) "integer" else "double"
  readBin(bytes, type, length(bytes) / size, size, endian = "little")
}
