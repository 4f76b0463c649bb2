test_that("every colour type and depth decodes as png::readPNG() has it", {
  skip_if_not_installed("png")
  withr::local_seed(1)
  depths <- list(
    `0` = c(1, 2, 4, 8, 16), `2` = c(8, 16), `3` = c(1, 2, 4, 8), `4` = c(8, 16), `6` = c(8, 16)
  )
  channels <- c(`0` = 1, `2` = 3, `3` = 1, `4` = 2, `6` = 4)
  forms <- merge(utils::stack(depths), expand.grid(interlace = 0:1, transparent = c(FALSE, TRUE)))
  forms <- forms[!forms$transparent | forms$ind %in% 0:3, ]
  for (form in split(forms, seq_len(nrow(forms)))) {
    type <- as.character(form$ind)
    depth <- form$values
    size <- sample(19, 2)
    file <- png_file(
      size[[1]], size[[2]],
      png_chunk("gAMA", big_endian(100000)),
      if (type == "3") png_chunk("PLTE", as.raw(random_bytes(3 * 2^depth))),
      if (form$transparent) png_chunk("tRNS", raw(2 * channels[[type]])),
      png_chunk(
        "IDAT", random_scanlines(size[[1]], size[[2]], depth * channels[[type]], form$interlace)
      ),
      depth = depth, type = as.integer(type), interlace = form$interlace
    )
    # libpng warns that readPNG() does not turn on its handling of interlacing.
    expect_equal(decoded_png(file), suppressWarnings(png::readPNG(file)), label = toString(form))
  }
})

test_that("frames from other writers are placed, blended and disposed of", {
  file <- png_file(
    2, 1,
    type = 4,
    png_chunk("acTL", big_endian(c(5, 0))),
    apng_frame(0, list(c(0, 255, 51, 255)), 2),
    apng_frame(1, list(c(255, 51)), 1, blend = 1, dispose = 2),
    apng_frame(3, list(c(102, 102)), 1, left = 1, dispose = 1),
    apng_frame(5, list(c(204, 0)), 1, blend = 1),
    apng_frame(7, list(c(204, 51)), 1, left = 1, blend = 1)
  )
  video <- decoded_png(file)
  expect_equal(video[, 1, 1, ], cbind(c(0, 0.2, 0, 0, 0), 1))
  expect_equal(video[, 1, 2, ], cbind(c(0.2, 0.2, 0.4, 0, 0.8), c(1, 1, 0.4, 0, 0.2)))
})

test_that("frames share the palette, and a default picture is no frame", {
  file <- png_file(
    1, 1,
    type = 3,
    png_chunk("acTL", big_endian(c(1, 0))),
    png_chunk("PLTE", as.raw(c(0, 0, 0, 255, 0, 51))), png_chunk("tRNS", as.raw(c(0, 102))),
    png_chunk("IDAT", memCompress(raw(2), "gzip")),
    apng_frame(1, list(1), 1)
  )
  expect_equal(decoded_png(file), array(c(1, 0, 0.2, 0.4), c(1, 1, 1, 4)))
})

test_that("frames that do not fit their animation are errors", {
  animation <- function(count, ...) {
    png_file(1, 1, png_chunk("acTL", big_endian(c(count, 0))), apng_frame(0, list(1), 1), ...)
  }
  expect_refused(decoded_png(animation(2)), "malformed", "decode")
  expect_refused(decoded_png(animation(1, apng_frame(1, list(1), 1))), "malformed", "decode")
  expect_refused(
    decoded_png(animation(2, apng_frame(1, list(1), 1, left = 1))), "malformed", "decode"
  )
  expect_refused(
    decoded_png(animation(2, apng_frame(1, list(1), 1, top = 2^32 - 1))), "malformed", "decode"
  )
  expect_refused(decoded_png(animation(1e8 + 1)), "100,000,000 samples", "limit")
})

test_that("a header that claims too much is refused", {
  data <- png_chunk("IDAT", memCompress(raw(10), "gzip"))
  expect_refused(decoded_png(png_file(2^31 - 1, 2^31 - 1, data)), "100,000,000 samples", "limit")
  expect_refused(decoded_png(png_file(1e5, 1e5)), "100,000,000 samples", "limit")
  expect_refused(decoded_png(png_file(1e4, 1e4, data, type = 2)), "100,000,000 samples", "limit")
  expect_refused(decoded_png(png_file(1e4, 1e4, data)), "malformed", "decode")
})

test_that("the limit holds for a whole batch", {
  file <- files_of(summary_image(matrix(0, 1000, 1000)))
  expect_refused(value(foreign_summary("images", rep(file, 103))), "100,000,000 samples", "limit")
  expect_refused(
    value(foreign_summary("images", rep(list(raw()), 100003))), "100,000 items", "limit"
  )
})

test_that("a file that is cut or changed anywhere gives an error or the right value", {
  withr::local_seed(1)
  frames <- random_bytes(2, 2, 3, 3)
  for (summary in list(summary_image(frames[1, , , ]), summary_video(frames))) {
    file <- files_of(summary)[[1]]
    outcome <- function(file) tryCatch(decoded_png(file), tfevents_error = function(error) NULL)
    cut <- lapply(seq_along(file) - 1, function(size) outcome(file[seq_len(size)]))
    changed <- lapply(
      seq_along(file), function(i) outcome(replace(file, i, xor(file[[i]], as.raw(1))))
    )
    expect_identical(unique(Filter(Negate(is.null), c(cut, changed))), list(value(summary)))
  }
})

test_that("what is no picture is an error", {
  expect_refused(decoded_png(charToRaw("<svg/>")), "not PNG, JPEG or GIF", "decode")
  numbers <- new_summary("images", NULL, NA, payload = encode_tensor(1:3, "int32"))
  expect_refused(value(numbers), "not a tensor of strings", "decode")
  expect_identical(value(foreign_summary("images", list(raw(), raw()))), list())
})
