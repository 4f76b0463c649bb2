skip_without_report()

test_that("a million points give under 6 MB, however they are shared out, and keep their spikes", {
  withr::local_seed(1)
  for (series in c(1, 20, 2000)) {
    logdir <- local_test_logdir()
    values <- matrix(rnorm(1e6), ncol = series)
    # Three points of each stretch are kept only if every stretch has a NaN.
    values[c(TRUE, FALSE)] <- NaN
    values[cbind(2 * sample(nrow(values) / 2, series, replace = TRUE), seq_len(series))] <- 100
    log_history(data.frame(step = seq_len(nrow(values)), values))
    path <- local_page_address(logdir)
    expect_lt(file.size(path), 6e6)
    expect_equal(sum(unpack_numbers(report_json(path)$curves$value) == 100, na.rm = TRUE), series)
  }
})

test_that("short series are whole, and long ones share the rest", {
  expect_equal(fair_share(c(10, 5000, 20, 5000), budget = 1030), 500)
  expect_gte(fair_share(c(10, 20), budget = 30), 20)
})

test_that("media of any sizes keep their ends, and their budget", {
  withr::local_seed(1)
  for (case in 1:100) {
    cost <- rexp(sample(60, 1))^2 + 0.01
    allowed <- runif(1, 0, 1.3) * sum(cost)
    held <- spread_within(cost, allowed)
    expect_equal(range(held), c(1, length(cost)))
    expect_true(length(held) <= 2 || sum(cost[held]) <= allowed)
    expect_true(length(held) == length(cost) || sum(cost) > allowed)
  }
})

test_that("merged buckets keep every count, and the ends", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (buckets in c(1, 200, 201, 1000)) log_event(w = summary_histogram(-1:98, buckets = buckets))
  content <- report_json(local_page_address(logdir))$histograms[[1]]
  sizes <- unpack_numbers(content$ridges$size)
  buckets <- lapply(content$buckets, function(x) split(unpack_numbers(x), rep(1:4, sizes)))
  expect_equal(sizes, c(1, 200, 101, 200))
  expect_equal(unname(c(sapply(buckets$count, sum))), rep(100, 4))
  expect_equal(unname(Map(range, buckets$lower, buckets$upper)), rep(list(c(-1, 98)), 4))
})

test_that("a value that cannot be decoded is a warning, and the rest is shown", {
  logdir <- local_test_logdir()
  junk <- encode_tensor(c("1", "1", "<svg onload='alert(1)'/>"), "string")
  log_event(bad = new_summary("images", NULL, NA, payload = junk), loss = 1)
  expect_warning(path <- html_report(logdir, withr::local_tempfile()), '"bad".*not PNG')
  content <- report_json(path)
  expect_named(content$media$series[[1]]$slides[[1]], c("step", "problem"))
  expect_equal(unpack_numbers(content$curves$value), 1)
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
  report <- function(...) report_json(html_report(logdir, withr::local_tempfile(), ...))$index
  expect_message(report(), "nothing to report.*is empty", class = "tfevents_message_empty")
  log_event(train = list(loss = 1, lr = 2), valid = list(loss = 3))
  expect_equal(report(runs = "valid")$runs$name, list("valid"))
  expect_equal(report(tags = "lr")$series$tags, list("lr"))
  expect_equal(report(tags = "lr")$runs$name, list("train"))
  expect_refused(report(tags = "acc"), '"train", "valid".*"loss", "lr"')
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

test_that("text stays UTF-8 in the C locale, and whatever the option `encoding` is", {
  logdir <- file.path(local_test_logdir(), "caf\u00e9")
  with_logdir(logdir, log_event(summary_text("\U0001f600 <b>", tag = "\u00e9")))
  path <- withr::local_tempfile()
  page <- function() {
    text <- rawToChar(read_bytes(html_report(logdir, path)))
    charToRaw(sub('"written":"[^"]*"', "", text, useBytes = TRUE))
  }
  expected <- page()
  content <- report_json(path)
  expect_equal(content$index$title, "caf\u00e9")
  expect_equal(content$index$series$tags, list("\u00e9"))
  expect_equal(content$media$series[[1]]$slides[[1]]$html, "<p>\U0001f600 \ufdd0b&gt;</p>\n")
  expect_identical(in_c_locale(page()), expected)
  expect_identical(withr::with_options(list(encoding = "latin1"), page()), expected)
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
  expect_match(said, "view_logdir(", fixed = TRUE, all = FALSE)
  expect_length(report_json(trimws(said[[length(said)]]))$histograms, 2)
  scalars <- read_scalars(logdir)
  scalars$value <- float32(scalars$value) # TensorBoard reads only that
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

test_that("the order of the file decides what a resume replaces, not the clock", {
  logdir <- local_test_logdir()
  for (step in 1:10) log_event(loss = step, step = step)
  resume_logdir(6)
  for (step in 6:8) log_event(loss = -step, .wall_time = Sys.time() - 60)
  packed <- report_json(html_report(logdir, withr::local_tempfile()))$curves
  expect_equal(unpack_numbers(packed$value), c(1:5, -(6:8)))
})

test_that("a report replaces only a plain file, through its link and with its permissions", {
  logdir <- local_test_logdir()
  log_event(loss = 1)
  with_mocked_bindings(
    expect_equal(html_report(logdir, file.path(nullfile(), "report.html")), nullfile()),
    replace_file = function(...) stop("It would replace the null device.")
  )

  skip_without_modes()
  paths <- file.path(withr::local_tempdir(), c("report.html", "link.html", "pipe"))
  file.create(paths[[1]])
  Sys.chmod(paths[[1]], "600")
  file.symlink(paths[[1]], paths[[2]])
  html_report(logdir, paths[[2]])
  expect_gt(file.size(paths[[1]]), 1e5)
  expect_equal(format(file.mode(paths[[1]])), "600")

  close(fifo(paths[[3]], "w+"))
  expect_refused(html_report(logdir, paths[[3]]), "`file`.*pipe")
})

test_that("the page finds its content under any option for numbers", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 0.5), log_event(loss = 0.5, note = "a", h = summary_histogram(0.5)))
  content <- function() {
    json <- report_json(html_report(logdir))
    json[names(json) != "written"]
  }
  expected <- content()
  withr::local_options(scipen = -5, OutDec = ",")
  expect_identical(content(), expected)
})
