test_that("summaries are vectors with vctrs unloaded", {
  result <- in_child(function() {
    x <- c(summary_scalar(1:2, tag = c("a", "b")), NULL, summary_text("t", tag = "c"))
    y <- x
    y[2] <- x[3]
    logdir <- tempfile()
    with_logdir(logdir, log_event(x))
    events <- collect_events(logdir)
    list(
      length = length(x), format = format(rev(x)), values = lapply(x, value), replaced = format(y),
      repeated = format(unique(rep(x[-1], 2))), printed = capture.output(print(x)),
      rows = nrow(rbind(events, events[events$step == 0, ])), missing = is.na(events$summary),
      frame = format(data.frame(x = x))$x, vctrs = isNamespaceLoaded("vctrs")
    )
  })
  expect_equal(lapply(result, unclass), list(
    length = 3, format = c("<c>", "<b>", "<a>"), values = list(1, 2, "t"),
    replaced = c("<a>", "<c>", "<c>"), repeated = c("<b>", "<c>"),
    printed = c("<tfevents_summary_values[3]>", "[1] <a> <b> <c>"),
    rows = 8, missing = c(TRUE, FALSE, FALSE, FALSE), frame = c("<a>", "<b>", "<c>"), vctrs = FALSE
  ))
})

test_that("vctrs and dplyr work on summaries and events", {
  skip_if_not_installed("dplyr")
  events <- collect_events(fixture("r-package"), type = "summary")
  lr <- dplyr::filter(events, tag == "lr")
  expect_equal(vctrs::field(lr$summary, "value"), float32(0.001))
  expect_equal(vctrs::field(vctrs::field(lr$summary, "metadata"), "display_name"), "Learning rate")
  expect_equal(vctrs::field(vctrs::field(lr$event, "summary")[[1]], "tag"), "lr")

  image <- vctrs::field(events$summary[events$tag == "png"], "image")
  expect_equal(c(vctrs::field(image, "width"), vctrs::field(image, "height")), c(6, 4))
  expect_length(vctrs::field(image, "buffer")[[1]], 103)

  both <- dplyr::bind_rows(events, collect_events(fixture("keras"), type = "summary"))
  expect_equal(
    vctrs::field(dplyr::arrange(both, tag)$summary, "tag"), dplyr::arrange(both, tag)$tag
  )
  expect_output(print(both), "tibble")
})

test_that("a summary survives serialisation", {
  logdir <- local_test_logdir()
  summary <- in_child(function() summary_histogram(c(1, 2, 2), buckets = 2))
  log_event(h = unserialize(serialize(summary, NULL)))
  expect_equal(logged_value(logdir, "h")$count, c(1, 2))
})

test_that("constructors check their arguments", {
  expect_refused(summary_scalar("1"), "`value`")
  expect_refused(summary_scalar(double()), "`value`")
  expect_refused(summary_scalar(1, tg = "a"), "tg")
  expect_refused(summary_scalar(1, tag = 1), "`tag`")
  expect_refused(summary_scalar(1:3, tag = c("a", "b")), "`value` has 3, `tag` has 2")
  expect_refused(summary_scalar(1, metadata = "a"), "`metadata`")
  expect_refused(
    summary_scalar(1, metadata = summary_metadata("images")), '"scalars", not "images"'
  )
  expect_refused(summary_metadata(NA), "`plugin_name`")
  expect_refused(summary_metadata("a", plugin_content = "b"), "`plugin_content`")
  expect_refused(value(summary_scalar(1:2)), "as_list = TRUE")
  expect_refused(value(1), "`x`")
  expect_refused(c(summary_scalar(1), 1), "`...`")
})

test_that("a batch with a tag for each item is that many summaries", {
  images <- summary_image(array(0:1 + 0, c(2, 1, 1, 1)), tag = c("black", "white"))
  expect_equal(value(images, as_list = TRUE), list(matrix(0), matrix(1)))
  sounds <- summary_audio(array(c(0, -0.5), c(2, 1, 1)), tag = c("a", "b"))
  expect_equal(unlist(value(sounds, as_list = TRUE)), c(0, -0.5), tolerance = 1e-4)
})

test_that("summaries behave the same whether or not vctrs is loaded", {
  skip_if_not_installed("vctrs")
  results <- in_child(logdir = fixture("keras"), function(logdir) {
    try_all <- function() {
      events <- collect_events(logdir)
      summary <- summary_scalar(1:2, tag = c("a", "b"))
      renamed <- summary
      renamed$tag <- c("c", "d")
      list(
        tag = summary$tag, plugin = summary$metadata$plugin_name, renamed = format(renamed),
        lengths = lengths(events$summary), listed = lengths(as.list(events$summary)),
        others = list(anyNA(summary), anyNA(events$summary), anyDuplicated(rep(summary, 2))),
        steps = events$event$step, ones = lengths(summary)
      )
    }
    before <- try_all()
    was_loaded <- isNamespaceLoaded("vctrs")
    loadNamespace("vctrs")
    list(before = before, after = try_all(), was_loaded = was_loaded)
  })
  expect_false(results$was_loaded)
  expect_identical(results$after, results$before)
  expect_equal(results$after[c("tag", "renamed", "others", "ones")], list(
    tag = c("a", "b"), renamed = c("<c>", "<d>"), others = list(FALSE, TRUE, 3), ones = c(1, 1)
  ))
  expect_equal(results$after$lengths, as.integer(results$after$listed > 0))
  expect_setequal(results$after$lengths, 0:1)
})

test_that("saved events print in an R that has not loaded the package", {
  skip_if_not_installed("dplyr")
  events <- collect_events(fixture("keras"), type = "summary")
  path <- withr::local_tempfile()
  for (saved in list(events, events[2:3, ], dplyr::filter(events, step > 0), events$event[1])) {
    saveRDS(saved, path)
    printed <- callr::r(function(path) utils::capture.output(print(readRDS(path))), list(path))
    expect_match(printed, "<train/", all = FALSE)
  }

  older <- events
  attr(older$summary$metadata, "package") <- NULL
  older$event$step <- older$step + 3e9
  both <- dplyr::bind_rows(events, older)
  expect_equal(both$summary$tag, both$tag)
  expect_equal(both$event$step, c(events$step, events$step + 3e9))
})

test_that("value() works beside future's, whichever masks the other", {
  skip_if_not_installed("future")
  values <- in_child(function() {
    use_both <- function() {
      mesh <- summary_mesh(diag(3))
      list(
        value(summary_scalar(2)), names(value(mesh)), value(summary_scalar(1:2), as_list = TRUE),
        value(future(3)), value(list(a = future(4)))
      )
    }
    library(future)
    theirs_first <- use_both()
    detach("package:tfevents")
    library(tfevents)
    list(theirs_first, use_both())
  })
  expect_equal(values, rep(list(list(2, "vertex", list(1, 2), 3, list(a = 4))), 2))
})
