# The page in the places where R users open it, other than Chromium by itself.

skip_without_report()

test_that("in Firefox, the live board follows a sweep, and can be zoomed, grouped and read", {
  firefox <- local_firefox()
  logdir <- local_test_logdir()
  log_trial <- function(lr) {
    with_trial(logdir, list(lr = lr), for (step in 1:9) {
      log_event(loss = lr * step, w = summary_histogram(1:9), note = "hi", step = step)
      log_event(picture = summary_image(array(0, c(1, 2, 2, 1))), step = step)
    })
  }
  log_trial(1)
  page <- open_in_firefox(firefox, local_page_address(logdir, "live"))
  log_trial(2)
  await_page(page, "figure('loss')?.tracks[1]?.y.length === 9")
  expect_equal(tracks_of(page, "loss"), list(1:9, 2 * 1:9))
  page$drag("loss", c(3, 9), c(6, 9))
  expect_equal(page$run("figure('loss').x.range"), c(3, 6), tolerance = 0.02)

  click(page, "#tab-trials")
  await_page(page, "all('#trials tbody tr').length === 2")
  page$run("press('Rank settings')")
  expect_equal(texts(page, "#settings tbody th"), c("lr=1", "lr=2"))
  for (tab in c("histogram", "image", "text")) {
    click(page, paste0("#tab-", tab))
    await_page(page, "one('.card :is(canvas, img, .prose)')")
  }
  expect_null(page$run("window.errors"))
  expect_null(texts(page, ".card > .problem:not(:empty)"))

  # What editors make of a report. Positron's module goes before a page that has no head.
  report <- bytes_as_text(read_bytes(local_page_address(logdir)))
  module <- '<script type="module"></script>'
  edited <- c(
    vs_code = sprintf('<!DOCTYPE html><body><span id="webview-content">%s</span></body>', report),
    positron = if (grepl("<head>", substr(report, 1, 100), fixed = TRUE)) {
      sub("</head>", paste0(module, "</head>"), report, fixed = TRUE)
    } else {
      paste0(module, report)
    }
  )
  for (html in edited) {
    path <- withr::local_tempfile(fileext = ".html")
    writeBin(charToRaw(html), path)
    page <- open_in_firefox(firefox, path)
    expect_equal(tracks_of(page, "loss"), list(1:9, 2 * 1:9))
    box <- "(({ left, bottom }) => [left, innerHeight - bottom])(
      one('main').getBoundingClientRect())"
    expect_equal(round(page$run(box)), c(page$run("one('#sidebar').offsetWidth"), 0))
  }
})

renderers <- list(
  "R Markdown" = function(source) {
    skip_if_not_installed("rmarkdown")
    skip_if_not(rmarkdown::pandoc_available(), "needs pandoc")
    format <- rmarkdown::html_document(theme = NULL, highlight = NULL, mathjax = NULL)
    rmarkdown::render(source, format, quiet = TRUE)
  },
  Quarto = function(source) {
    skip_if_not_installed("rmarkdown")
    quarto <- Sys.which(Sys.getenv("TFEVENTS_TEST_QUARTO", "quarto"))
    skip_if_not(nzchar(quarto), "needs Quarto")
    variables <- c(
      "current", QUARTO_R = R.home("bin"), XDG_CACHE_HOME = dirname(source), R_TESTS = "",
      R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep)
    )
    processx::run(quarto, c("render", source, "--to", "html"), env = variables)
    sub("Rmd$", "html", source)
  }
)
chromium <- local_browser()

for (name in names(renderers)) {
  test_that(paste("in a document of", name, "the report shows as the page"), {
    logdir <- local_test_logdir()
    log_event(`a&amp;"b` = 1, note = "hi")
    source <- file.path(withr::local_tempdir(), "document.Rmd")
    call <- sprintf("tfevents::html_report(%s)", deparse(logdir))
    writeLines(c("---", "title: a", "---", "```{r}", call, "```"), source)
    document <- renderers[[name]](source)

    session <- chromium$new_session()
    withr::defer(session$close())
    session$go_to(paste0("file://", normalizePath(document)))
    inner <- function(code) {
      session$Runtime$evaluate(paste0("frames[0].document.querySelector", code))$result$value
    }
    wait_until(function() isTRUE(inner("('canvas') !== null")))
    expect_equal(inner("('h3').textContent"), 'a&amp;"b')
    inner("('#tab-text').click()")
    wait_until(function() identical(inner("('.prose')?.innerText"), "hi"))
  })
}
