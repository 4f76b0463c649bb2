skip_without_report()

test_that("it holds exactly the current scalars, from any writer", {
  for (writer in c("keras", "torch", "torch-resumed", "tensorflow", "tensorboardX", "hparams")) {
    content <- report_json(html_report(fixture(writer), withr::local_tempfile()))
    packed <- content$scalars
    name_of <- function(names, at) rep(unlist(names)[unlist(at) + 1], unlist(packed$kept))
    held <- data.frame(
      run = name_of(content$runs, packed$run), tag = name_of(packed$tags, packed$tag),
      step = unpack_numbers(packed$step, 8), value = unpack_numbers(packed$value, 8)
    )
    expect_identical(sort_scalars(held), sort_scalars(read_scalars(fixture(writer), purge = TRUE)))
  }
})

test_that("a million points give under 6 MB, however they are shared out, and keep their spikes", {
  withr::local_seed(1)
  for (series in c(1, 10, 5000)) {
    size <- 1e6 / series
    values <- rnorm(1e6)
    # Three points of each stretch are kept only if every stretch has a NaN.
    values[c(TRUE, FALSE)] <- NaN
    spikes <- size * (seq_len(series) - 1) + 2 * sample(size / 2, series, replace = TRUE)
    values[spikes] <- 100
    runs <- paste0("trial", seq_len(series))
    points <- as.list(scalars_table(values, rep(seq_len(size), series), rep(runs, each = size)))
    packed <- scalars_content(points, runs)
    page <- report_page(list(runs = runs, scalars = packed), find_chart_library())
    expect_lt(sum(nchar(page, "bytes") + 1), 6e6)
    expect_equal(sum(unpack_numbers(packed$value, 8) == 100, na.rm = TRUE), series)
  }
})

test_that("short series are whole, and long ones share the rest", {
  expect_equal(fair_share(c(10, 5000, 20, 5000), budget = 1030), 500)
  expect_gte(fair_share(c(10, 20), budget = 30), 20)
})

test_that("it takes the latest of each kind, and histograms from start to end", {
  logdir <- local_test_logdir()
  log_step <- function(step, shade) {
    log_event(
      picture = summary_image(array(shade, c(1, 2, 2, 1))), note = paste("shade", shade),
      weights = summary_histogram(step + 1:10), step = step
    )
  }
  for (step in 1:150) log_step(step, 0)
  close_logdir()
  for (step in 99:100) log_step(step, 1)
  content <- report_json(html_report(logdir, withr::local_tempfile()))

  expect_equal(content$text, list(list(run = 0, tag = "note", step = 100, text = "shade 1")))
  events <- collect_events(logdir, type = "summary")
  latest <- events$summary[max(which(events$tag == "picture"))]
  expect_equal(
    jsonlite::base64_dec(sub("data:image/png;base64,", "", content$images[[1]]$files[[1]])),
    field(field(latest, "image"), "buffer")[[1]]
  )
  histogram <- content$histograms[[1]]
  expect_equal(unlist(histogram$steps), round(seq(1, 100, length.out = 40)))
  counts <- matrix(unpack_numbers(histogram$counts, 4), ncol = 40)
  expect_equal(colSums(counts), rep(10, 40), tolerance = 1e-6)
})

test_that("new buckets keep every count, for any range", {
  withr::local_seed(1)
  samples <- c(list(1, c(0, 0), c(-1e308, 1e308), 5e-324 * 0:3), replicate(20, rcauchy(50), FALSE))
  for (data in samples) {
    payload <- field(summary_histogram(data), "payload")[[1]]
    card <- histogram_card(list(list(step = 1, payload = payload)))
    counts <- unpack_numbers(card$counts, 4)
    expect_equal(sum(counts), length(data), tolerance = 1e-6)
    expect_true(all(counts > -1e-9, is.finite(diff(card$limits))))
  }
  histogram <- list(lower = c(0, 2), upper = c(2, 3), count = c(4, 1))
  expect_equal(rebucket(histogram, 0:4), c(2, 2, 1, 0))
})

test_that("a value that cannot be decoded is a warning, and the rest is shown", {
  logdir <- local_test_logdir()
  junk <- encode_tensor(c("1", "1", "<svg onload='alert(1)'/>"), "string")
  log_event(bad = new_summary("images", NULL, NA, payload = junk), loss = 1)
  expect_warning(path <- html_report(logdir, withr::local_tempfile()), '"bad".*not PNG')
  content <- report_json(path)
  expect_null(content$images[[1]]$files)
  expect_equal(content$scalars$tags, list("loss"))
})

test_that("a damaged file is one warning", {
  logdir <- local_test_logdir()
  log_event(loss = 1, note = "a")
  writeLines(strrep("not an event file", 9), file.path(logdir, "x.tfevents"))
  expect_length(warnings_of(html_report(logdir, withr::local_tempfile())), 1)
})

test_that("filters narrow it, and with nothing left it says what there is", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  report <- function(...) report_json(html_report(logdir, withr::local_tempfile(), ...))
  expect_message(report(), "nothing to report.*is empty", class = "tfevents_message_empty")
  log_event(train = list(loss = 1, lr = 2), valid = list(loss = 3))
  expect_equal(report(runs = "valid")$runs, list("valid"))
  expect_equal(report(tags = "lr")$scalars$tags, list("lr"))
  expect_message(content <- report(tags = "acc"), '"train", "valid".*"loss", "lr"')
  expect_match(toString(content$notes), '"loss", "lr"')
})

test_that("it returns the path, and opens the Viewer or the browser only if asked", {
  opened <- list()
  withr::local_options(browser = function(url) opened$browser <<- url, viewer = NULL)
  withr::local_seed(1)
  seed <- .Random.seed
  path <- expect_invisible(html_report(fixture("hparams"), browse = FALSE))
  withr::defer(unlink(path))
  expect_identical(.Random.seed, seed)
  expect_length(opened, 0)
  html_report(fixture("hparams"), path, browse = TRUE)
  withr::local_options(viewer = function(url) opened$viewer <<- url)
  html_report(fixture("hparams"), path, browse = TRUE)
  expect_equal(opened, list(browser = path, viewer = path))
})

test_that("a failed write leaves the old file, and nothing else", {
  directory <- withr::local_tempdir()
  path <- file.path(directory, "report.html")
  writeLines("old", path)
  expect_error(html_report(directory, directory), "`file`", class = "tfevents_error_argument")
  expect_error(html_report(directory, "events.out.tfevents.1"), "`file`", class = "tfevents_error")
  expect_error(
    html_report(fixture("hparams"), file.path(directory, "absent", "report.html")),
    "absent.*`file`", class = "tfevents_error_io"
  )
  real_with_file <- with_file
  local_mocked_bindings(with_file = function(path, mode, use, ...) {
    real_with_file(path, mode, ..., use = function(file) {
      writeLines("half", file)
      warning("Problem closing connection:  No space left on device")
    })
  })
  expect_error(html_report(fixture("hparams"), path), "No space left", class = "tfevents_error_io")
  expect_equal(list.files(directory, all.files = TRUE, no.. = TRUE), "report.html")
  expect_equal(readLines(path), "old")
})

test_that("without the chart library it says what to install", {
  expect_error(find_chart_library(""), "install.*echarts4r", class = "tfevents_error_missing")
})

test_that("text stays UTF-8 in the C locale", {
  logdir <- file.path(local_test_logdir(), "caf\u00e9")
  with_logdir(logdir, log_event(summary_text("\U0001f600 <b>", tag = "\u00e9")))
  path <- withr::local_tempfile()
  withr::with_locale(c(LC_CTYPE = "C"), html_report(logdir, path))
  content <- report_json(path)
  expect_equal(content$title, "caf\u00e9")
  expect_equal(content$text[[1]][c("tag", "text")], list(tag = "\u00e9", text = "\U0001f600 <b>"))
})

test_that("the demo logs a run that TensorBoard serves exactly, and writes the report", {
  demo <- system.file("examples", "demo.R", package = "tfevents")
  directory <- withr::local_tempdir()
  said <- in_child(function(demo, directory) {
    setwd(directory)
    utils::capture.output(source(demo))
  }, demo, directory)
  logdir <- list.dirs(file.path(directory, "logs"), recursive = FALSE)
  expect_match(said, "tensorboard --logdir", all = FALSE)
  expect_length(report_json(trimws(said[[length(said)]]))$histograms, 2)
  scalars <- read_scalars(logdir)
  expect_gt(utils::tail(read_scalars(logdir, "valid", "accuracy")$value, 1), 0.85)

  events <- collect_events(logdir, type = "summary")
  histograms <- value(events$summary[events$tag == "output"], as_list = TRUE)
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_identical(served_scalars(rows), sort_scalars(scalars))
    expect_identical(
      lapply(rows_where(rows, tag = "output"), function(row) json_numbers(row$value)),
      lapply(histograms, function(histogram) c(t(histogram)))
    )
  }
})

test_that("the order of the file decides what a restart supersedes, not the clock", {
  logdir <- local_test_logdir()
  for (step in 1:10) log_event(loss = step, step = step)
  resume_logdir(6)
  for (step in 6:8) log_event(loss = -step, .wall_time = Sys.time() - 60)
  packed <- report_json(html_report(logdir, withr::local_tempfile()))$scalars
  expect_equal(unpack_numbers(packed$value, 8), c(1:5, -(6:8)))
})
