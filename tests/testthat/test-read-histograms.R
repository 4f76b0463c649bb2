# The readers of one kind each, their filters, and several logdirs at once.

test_that("read_histograms() and read_text() give what value() does, from any writer", {
  for (writer in writers) {
    events <- collect_events(fixture(writer), type = "summary")
    of_plugin <- function(plugin) events[events$plugin %in% plugin, ]
    buckets <- value(of_plugin("histograms")$summary, as_list = TRUE)
    histograms <- read_histograms(fixture(writer))
    expect_named(histograms, c("run", "tag", "step", "wall_time", "lower", "upper", "count"))
    expect_identical(as.list(histograms)[5:7], as.list(do.call(rbind, buckets)))
    expect_equal(histograms$tag, rep(of_plugin("histograms")$tag, vapply(buckets, nrow, 1L)))

    text <- read_text(fixture(writer))
    expect_named(text, c("run", "tag", "step", "wall_time", "text"))
    expect_equal(text$wall_time, of_plugin("text")$wall_time)
    strings <- value(of_plugin("text")$summary, as_list = TRUE)
    expect_equal(text$text[lengths(strings) == 1], as.character(strings[lengths(strings) == 1]))
  }
})

test_that("a table of strings is read as lines, with tabs between the cells", {
  local_test_logdir()
  cells <- summary_tensor(matrix(letters[1:4], 2), metadata = summary_metadata("text"))
  log_event(table = cells)
  expect_equal(read_text()$text, "a\tc\nb\td")
})

test_that("they filter and purge, and skip what cannot be decoded with a warning", {
  local_test_logdir()
  for (i in 1:4) {
    step <- c(1, 2, 3, 2)[[i]]
    if (i == 4) resume_logdir(2)
    both <- list(h = summary_histogram(step, buckets = 2), note = "a", other = "b")
    log_event(a = both, b = both, step = step)
  }
  expect_equal(read_histograms(runs = "a", purge = FALSE)$step, rep(c(1, 2, 3, 2), each = 2))
  expect_equal(read_histograms()$run, rep(c("a", "b"), each = 4))
  expect_equal(read_text(runs = "b", tags = "other")$step, 1:2)
  junk <- encode_tensor(1:2, "int32")
  log_event(x = new_summary("histograms", NULL, NA, payload = junk), step = 5)
  log_event(y = new_summary("text", NULL, NA, payload = junk), step = 5)
  expect_warning(histograms <- read_histograms(), '"x" of run ".", at step 5')
  expect_equal(nrow(histograms), 8)
  expect_warning(text <- read_text(), '"y"', class = "tfevents_warning_damage")
  expect_equal(nrow(text), 8)
})

test_that("a few bytes cannot claim millions of buckets", {
  one_fills_all <- pb_tensor(1, c(3e7, 3), pb_float(5, 1))
  logdir <- local_crafted(event_record_of(1, pb_value("x", pb_plugin("histograms"), one_fills_all)))
  expect_warning(histograms <- read_histograms(logdir), class = "tfevents_warning_damage")
  expect_equal(nrow(histograms), 0)
  expect_refused(logged_value(logdir, "x"), "100,000 buckets", "limit")
})

test_that("collect_events() holds nothing of what its filters exclude", {
  logdir <- local_test_logdir()
  large <- summary_tensor(raw(2e6))
  for (step in 1:10) log_event(a = list(large = large, h = summary_histogram(1)), b = list(x = 1))
  peak_bytes <- function(code) {
    before <- gc(reset = TRUE)[2, "used"]
    force(code)
    8 * (gc()[2, "max used"] - before)
  }
  expect_gt(peak_bytes(collect_events()), 2e7)
  expect_lt(peak_bytes(events <- collect_events(type = "histogram")), 2e6)
  expect_equal(events$tag, rep("h", 10))
  expect_lt(peak_bytes(events <- collect_events(tags = "^[hx]$")), 2e6)
  expect_equal(events$summary$tag, rep(c("h", "x"), each = 10))
  expect_equal(unique(collect_events(runs = "b")$run), "b")

  connection <- events_logdir()
  expect_equal(nrow(collect_events(connection, type = "scalar", runs = "b")), 10)
  expect_equal(unique(collect_events(connection, type = "summary")$run), "a")
})

test_that("every reader takes several logdirs, by name or by their distinct ends", {
  root <- local_test_logdir()
  paths <- file.path(root, c("old", "new"), "logs")
  for (path in paths) {
    with_trial(path, list(seed = 1), name = "t", log_event(
      loss = 1, h = summary_histogram(1, buckets = 1), note = "a", image = summary_image(diag(2))
    ))
    with_logdir(path, for (step in 2:1) log_event(top = 1, step = step))
  }
  trials <- c("old/logs/t", "new/logs/t")
  expect_equal(unique(read_scalars(paths)$run), c("old/logs", trials[[1]], "new/logs", trials[[2]]))
  expect_equal(read_scalars(c(a = paths[[1]], paths[[2]]), runs = "/t")$run, c("a/t", "logs/t"))
  expect_equal(read_scalars(c(a = paths[[1]]), runs = "t")$run, "t")
  expect_equal(collect_events(events_logdir(paths), tags = "loss")$run, trials)
  expect_equal(read_histograms(paths)$run, trials)
  expect_equal(read_text(paths, tags = "note")$run, trials)
  expect_equal(export_media(paths, withr::local_tempdir())$run, trials)
  expect_equal(read_trials(paths, "loss", depth = 1)$run, sort(trials)) # A tie goes by name.
  expect_equal(suppressMessages(summarise_trials(paths, "loss"))$n, 2)
  expect_equal(nrow(check_logdir(paths)), 2)
  expect_message(plot(read_scalars(paths, tags = "none")), "old/logs.*new/logs")

  for (bad in list(paths[c(1, 1)], c(a = paths[[1]], "a/t" = paths[[2]]))) {
    expect_refused(read_scalars(bad), "keep their runs apart")
  }
  expect_refused(read_scalars(c(paths, "absent")), "absent", "io")
})

test_that("quantiles of buckets are close to those of the data", {
  withr::local_seed(1)
  local_test_logdir()
  samples <- lapply(1:10, function(i) rgamma(5000, i))
  for (x in samples) log_event(h = summary_histogram(x, buckets = 200))
  quantiles <- histogram_quantiles(current_histograms(read_histograms(), "x"), 0:4 / 4)
  expect_equal(quantiles, t(sapply(samples, quantile, names = FALSE)), tolerance = 0.003)
})

test_that("ridges keep each step's own buckets, and bands hold the quantiles", {
  local_test_logdir()
  log_event(h = summary_histogram(c(0, 0, 0, 2), buckets = 2), step = 1)
  log_event(h = summary_histogram(c(100, 300), buckets = 2), step = 2)
  ridges <- shapes_drawn(plot(read_histograms()))$lines
  expect_equal(coordinates(ridges), list(
    list(x = c(0, 0.5, 1.5, 2), y = 1 + 2.5 * c(0, 1, 1 / 3, 0)),
    list(x = c(100, 150, 250, 300), y = 2 + 2.5 * c(0, 1, 1, 0))
  ))
  shapes <- shapes_drawn(plot(read_histograms(), type = "band"))
  expect_equal(shapes$lines[[1]]$y, c(2 / 3, 200))
  expect_equal(lapply(shapes$polygons, function(band) band$y[2:3]), list(
    c(100, 300), c(110, 290), c(150, 250)
  ))
})

test_that("histograms of any writer and any shape are drawn, in base graphics and ggplot2", {
  skip_if_not_installed("ggplot2", "3.4.0")
  local_test_logdir()
  for (step in c(1:30, 29:30)) log_event(long = summary_histogram(step + 1:9), step = step)
  log_event(same = summary_histogram(c(1, 1)), none = summary_histogram(double()), step = 1)
  log_event(huge = summary_histogram(c(-1e308, 1e308)), step = 1)
  for (draw in list(plot, function(...) print(ggplot2::autoplot(...)))) {
    page <- expect_silent(drawn(draw(read_histograms(tags = "long"))))
    expect_contains(page$text, c("Value", "Step", "Shows 25 steps, spread evenly."))
    for (type in c("ridge", "band")) {
      expect_silent(page <- drawn(draw(read_histograms(fixture("torch")), type = type)))
      expect_contains(page$text, "default_bins")
      expect_silent(drawn(draw(read_histograms(tags = "same|none"), type = type, main = "Mine")))
    }
    expect_message(drawn(draw(read_histograms(tags = "absent"))), "no histograms")
    expect_refused(draw(read_histograms(purge = TRUE), log = "x"), "`log`")
  }
  expect_silent(drawn(plot(read_histograms(tags = "huge"))))
})

test_that("no reader lets a small file expand without bound, and each keeps the rest", {
  skip_on_cran()
  logdir <- local_test_logdir()
  filled <- function(plugin, dtype, shape, element) {
    new_summary(plugin, NULL, NA, payload = pb_tensor(dtype, shape, element))
  }
  histogram <- filled("histograms", 1, c(1e5, 3), pb_float(5, 1))
  text <- filled("text", 7, c(5000, 5000), pb_bytes(8, charToRaw("a")))
  image <- filled("images", 7, 1e6, pb_bytes(8, charToRaw("1")))
  for (i in 1:300) log_event(h = histogram, t = text, i = image)
  log_event(h = summary_histogram(1:3, buckets = 2), t = "a", i = summary_image(diag(2)))
  outcome <- in_child(logdir = logdir, function(logdir) {
    mem.maxVSize(300)
    setTimeLimit(cpu = 120)
    warned <- 0
    count <- function(warning) {
      warned <<- warned + 1
      invokeRestart("muffleWarning")
    }
    tables <- withCallingHandlers(
      list(read_histograms(logdir), read_text(logdir), export_media(logdir, tempfile())),
      tfevents_warning_damage = count
    )
    c(vapply(tables, nrow, 1), warned)
  })
  expect_equal(outcome, c(2, 1, 1, 3))
})

test_that("a name works as a filter in every reader, whatever it means as an expression", {
  logdir <- local_test_logdir()
  names <- c("metrics/mAP50(B)", "AP[0.5-0.95]", "loss{train}", "a+b", "cost$", "lr=1e+05", "x^y")
  for (name in names) {
    with_logdir(file.path(logdir, sub(".*/", "", name)), {
      log_event(!!name := 1, plain = 2, step = 1)
      log_event(media = setNames(list(summary_text("a")), name), step = 1)
    })
  }
  for (name in names) {
    expect_equal(read_scalars(logdir, tags = name)$tag, name)
    expect_equal(read_text(logdir, tags = name)$tag, name)
    expect_equal(collect_events(logdir, type = "scalar", tags = name)$tag, name)
    run <- sub(".*/", "", name)
    expect_equal(unique(read_scalars(logdir, runs = run)$run), run)
  }
  expect_setequal(read_scalars(logdir, tags = "^(a.b|x.y)$")$tag, c("a+b", "x^y"))
  expect_refused(read_scalars(logdir, tags = "mAP50(B"), "valid regular")
})
