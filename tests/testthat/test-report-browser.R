skip_without_report()
chromium <- local_browser()

open_report_of <- function(logdir) {
  path <- withr::local_tempfile(fileext = ".html")
  open_page(chromium, html_report(logdir, path))
}

# JavaScript for the first chart, and for the y values of its lines.
chart <- "echarts.getInstanceByDom(document.querySelector('.chart'))"
lines_drawn <- paste0(
  chart, ".getOption().series.filter((s) => s.type === 'line').map((s) => s.data.map((p) => p[1]))"
)

texts <- function(page, selector) {
  page$run(sprintf(
    "[...document.querySelectorAll('%s')].filter((x) => x.offsetParent).map((x) => x.textContent)",
    selector
  ))
}

set_control <- function(page, id, value) {
  control <- sprintf("Object.assign(byId('%s'), %s)", id, value)
  page$run(sprintf("['input', 'change'].map((type) => %s.dispatchEvent(new Event(type)))", control))
}

# Uses the real mouse, at a point in the first chart's own units.
use_mouse <- function(page, type, point, ...) {
  corner <- page$run(paste0(chart, ".getDom().getBoundingClientRect().toJSON()"))[c("x", "y")]
  at <- corner + page$run(sprintf("%s.convertToPixel('grid', [%s])", chart, toString(point)))
  page$session$Input$dispatchMouseEvent(type, at[[1]], at[[2]], ...)
}

test_that("it opens with no error and no request, and a run can be switched off", {
  logdir <- local_test_logdir()
  for (step in 1:3) {
    log_event(train = list(loss = step, note = "hi"), valid = list(loss = 10 * step))
  }
  page <- open_report_of(logdir)
  expect_equal(page$run(lines_drawn), c(1:3, 10 * 1:3))
  expect_equal(texts(page, "h3"), c("loss", "note"))

  page$run("document.querySelector('#runs input').click()")
  expect_equal(page$run(lines_drawn), 10 * 1:3)
  expect_equal(texts(page, "h3"), "loss")
  page$run("byId('all-runs').click()")
  expect_equal(page$run(lines_drawn), c(1:3, 10 * 1:3))
  expect_clean_page(page)

  # The checks above can fail: the page's own policy refuses this, and says so.
  page$run("fetch('data:,').catch(() => 0) && 0")
  expect_match(page$problems, "Content Security Policy", all = FALSE)
})

test_that("a chart shows values under the pointer, zooms, and smooths as plot() does", {
  logdir <- local_test_logdir()
  values <- c(1:40 %% 7, NaN, 41:60 %% 5) + 0.25
  for (value in values) log_event(loss = value)
  page <- open_report_of(logdir)

  use_mouse(page, "mouseMoved", c(9, 3))
  expect_equal(texts(page, ".tooltip td"), c("(top level)", "9", "3.25"))

  x_range <- paste0(chart, ".getModel().getComponent('xAxis').axis.scale.getExtent()")
  use_mouse(page, "mousePressed", c(10, 5), button = "left", clickCount = 1)
  use_mouse(page, "mouseMoved", c(30, 1), button = "left")
  use_mouse(page, "mouseReleased", c(30, 1), button = "left", clickCount = 1)
  expect_equal(page$run(x_range), c(10, 30), tolerance = 0.02)
  for (count in 1:2) {
    use_mouse(page, "mousePressed", c(20, 3), button = "left", clickCount = count)
    use_mouse(page, "mouseReleased", c(20, 3), button = "left", clickCount = count)
  }
  expect_equal(page$run(x_range), c(0, 60))

  set_control(page, "smoothing", "{ value: 0.8 }")
  smoothed <- smooth_values(rep(1L, 61), values, 0.8)
  expect_equal(page$run(lines_drawn), c(values[-41], smoothed[-41]))
  expect_clean_page(page)
})

test_that("of many runs, the pointer names the nearest first", {
  logdir <- local_test_logdir()
  for (i in 1:20) for (step in 1:3) log_event(!!paste0("run", i) := list(loss = i), step = step)
  page <- open_report_of(logdir)
  use_mouse(page, "mouseMoved", c(2, 14))
  expect_equal(texts(page, ".tooltip td")[1:3], c("run14", "2", "14"))
  page$run("byId('filter').oninput({ target: { value: 'run2' } })")
  expect_equal(page$run(lines_drawn), rep(c(2, 20), each = 3))
})

test_that("a thinned series smooths to what the whole one does", {
  withr::local_seed(1)
  values <- rexp(40000)
  points <- as.list(scalars_table(values))
  packed <- jsonlite::toJSON(scalars_content(points, "a", budget = 1000), auto_unbox = TRUE)
  page <- open_report_of(fixture("hparams"))
  thinned <- page$run(sprintf("Array.from(smooth(unpackSeries(%s)[0], 0.99))", packed))
  steps <- page$run(sprintf("Array.from(unpackSeries(%s)[0].step)", packed))
  expect_equal(thinned, smooth_values(rep(1L, 40000), values, 0.99)[steps], tolerance = 0.03)
})

test_that("names and text never become markup", {
  attack <- "</script><img src=x onerror=\"window.ran=1\"><!-- {a|b} {c} &amp; \u2028 \\u003c"
  name <- gsub("[/\\\\]", "_", attack)
  logdir <- file.path(local_test_logdir(), name)
  local_logdir(file.path(logdir, name))
  log_hparams(!!attack := attack)
  log_event(
    summary_scalar(1, tag = attack), summary_text(attack, tag = paste(attack, 1)),
    summary_histogram(1:9, tag = paste(attack, 2)),
    summary_image(array(0, c(1, 2, 2, 1)), tag = paste(attack, 3)),
    summary_pr_curve(c(TRUE, FALSE), c(0.9, 0.2), tag = paste(attack, 4)),
    summary_text("| <i>a&amp;</i> |\n|---|\n| [b](javascript:c) \\| d |", tag = "table")
  )
  page <- open_report_of(logdir)
  use_mouse(page, "mouseMoved", c(0, 1))

  expect_equal(texts(page, ".tooltip td")[[1]], name)
  expect_equal(texts(page, "h1, #runs label"), c(name, name))
  expect_setequal(texts(page, "h3"), c(attack, paste(attack, 1:4), "table"))
  expect_equal(texts(page, "pre"), attack)
  expect_equal(texts(page, "#text th, #text td"), c("<i>a&</i>", "[b](javascript:c) | d"))
  expect_contains(texts(page, "#trials td"), c(name, attack))
  expect_equal(page$run("[document.images.length, document.scripts.length]"), c(1, 3))
  expect_false(page$run("'ran' in window"))
  expect_clean_page(page)
})

test_that("a logged data frame is a table of its own cells", {
  logdir <- local_test_logdir()
  cells <- c("a|b", "_c_ *d*", "<br> &lt;", "back\\", "two\nlines")
  log_event(frame = data.frame(name = cells))
  expect_equal(texts(open_report_of(logdir), "#text th, #text td"), c("name", cells))
})

test_that("every section works on the files of other writers, with any options", {
  for (writer in c("torch", "tensorflow", "r-package")) {
    page <- open_report_of(fixture(writer))
    expect_contains(sub("[0-9]+$", "", texts(page, "nav a")), c(
      "Scalars", "Histograms", "Images", "Audio", "Text",
      if (writer == "torch") c("PR curves", "Trials")
    ))
    every <- function(selector, test) {
      page$run(sprintf("[...document.querySelectorAll('%s')].every((x) => %s)", selector, test))
    }
    wait_until(function() every("audio", "x.duration > 0"))
    expect_true(every("img", "x.naturalWidth > 0"))
    set_control(page, "log", "{ checked: true }")
    set_control(page, "x-axis", "{ value: 'elapsed' }")
    page$run("dispatchEvent(new Event('beforeprint'))")
    expect_true(every(".chart", "x.querySelector('canvas')"))
    expect_clean_page(page)
  }
})

test_that("any values can be drawn on either axis", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  pool <- c(NaN, Inf, -Inf, 0, -1, 1, 1 + 1e-7, 1e-45, 1e-30, 3e38, -3e38)
  for (tag in paste0("t", 1:24)) {
    values <- sample(pool, sample(3, 1))
    first <- sample(c(-5, 0, 2^53 - 9), 1)
    for (i in seq_along(values)) log_event(!!tag := values[[i]], step = first + i)
  }
  for (data in list(double(), 0, c(-1e308, 1e308), c(0, 1e-300))) {
    log_event(summary_histogram(data, tag = paste("h", toString(data))), step = 1)
  }
  page <- open_report_of(logdir)
  draw_all <- "(chartOf.forEach(refresh), [...chartOf.values()].filter((x) => !x.isStale).length)"
  expect_equal(page$run(draw_all), 28)
  page$run("changeView({ log: true, smoothing: 0.5 })")
  expect_equal(page$run(draw_all), 28)
  expect_clean_page(page)
})

test_that("trials sort by any column", {
  page <- open_report_of(fixture("hparams"))
  expect_equal(texts(page, "#trials td:last-child"), c("0.25", "0.5", "0.625"))
  page$run("[1, 2].map(() => document.querySelector('#trials th:last-child button').click())")
  expect_equal(texts(page, "#trials td:first-child"), paste0("trial", 3:1))
})
