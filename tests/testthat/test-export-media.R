test_that("export_media() writes the stored bytes, with the right extension", {
  for (writer in setdiff(writers, "keras")) {
    to <- withr::local_tempfile()
    files <- export_media(fixture(writer), to)
    expect_named(files, c("run", "tag", "step", "wall_time", "sample", "path"))
    expect_setequal(files$path, list.files(as_path(to), recursive = TRUE, full.names = TRUE))
    events <- collect_events(fixture(writer), type = "summary")
    events <- events[events$plugin %in% c("images", "audio"), ]
    stored <- Map(events$plugin, events$summary$payload, f = function(plugin, payload) {
      if (plugin == "images") image_files(payload) else audio_files(payload)
    })
    expect_identical(lapply(files$path, read_bytes), concatenate(stored))
    expect_equal(files$sample, sequence(lengths(stored)))
    starts <- c(png = "89", jpg = "ff", gif = "47", wav = "52")
    first <- vapply(concatenate(stored), function(bytes) as.character(bytes[[1]]), "")
    expect_equal(unname(starts[tools::file_ext(files$path)]), first)
  }
  expect_equal(media_extension(charToRaw("<svg/>"), kinds()$image), "svg")
  expect_equal(media_extension(raw(3), kinds()$audio), "bin")
})

test_that("export_media() stays inside `to` and loses no file, whatever the tag", {
  root <- withr::local_tempdir()
  local_test_logdir()
  tags <- c("../../up", "/abs", "..", ".", "a/b", "a_b", "A_B", "CON", "x\\..\\y", "tfevents")
  tags <- c(tags, "\u00e9", strrep("\u4e2d", 300), "a\nb", " ")
  for (i in seq_along(tags)) log_event(!!tags[[i]] := summary_image(matrix(i / 255)), step = 1)
  to <- file.path(root, "a", "b", "to")
  files <- export_media(get_default_logdir(), to)
  written <- list.files(root, recursive = TRUE, full.names = TRUE, all.files = TRUE)
  expect_setequal(normalizePath(files$path), normalizePath(written))
  expect_equal(unique(dirname(dirname(written))), as_path(to))
  expect_length(unique(tolower(files$path)), length(tags))
  expect_length(event_files(root), 0)

  writeLines("mine", files$path[[1]])
  again <- export_media(get_default_logdir(), to)
  expect_equal(readLines(files$path[[1]]), "mine")
  expect_equal(again$path == files$path, seq_along(tags) > 1)
})

test_that("export_media() numbers the values of one step, and finds them again", {
  logdir <- local_test_logdir()
  for (i in c(1:3, 3)) log_event(a = summary_image(matrix(i / 255)), step = 1)
  to <- withr::local_tempdir()
  files <- export_media(logdir, to)
  expect_equal(basename(files$path), paste0("00001", c("", "_1", "_2", "_3"), ".png"))
  expect_equal(export_media(logdir, to), files)
  expect_length(list.files(to, recursive = TRUE), 4)
})

test_that("export_media() follows no link out of `to`, and then leaves nothing", {
  skip_without_links()
  logdir <- local_test_logdir()
  log_event(a = summary_image(diag(2)), b = summary_image(diag(2)))
  to <- withr::local_tempdir()
  outside <- withr::local_tempdir()
  file.symlink(outside, file.path(to, "b"))
  expect_refused(export_media(logdir, to), "link", "io")
  expect_equal(list.files(c(to, outside)), "b")
  expect_message(export_media(logdir, to, tags = "none"), "no image")
})
