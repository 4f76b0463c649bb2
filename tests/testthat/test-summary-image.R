test_that("pixels come back as they went in, for any shape", {
  skip_if_not_installed("png")
  withr::local_seed(1)
  for (i in 1:40) {
    shape <- c(sample(c(1:40, 257), 1), sample(c(1:40, 300), 1), sample(4, 1))
    levels <- random_bytes(shape[[1]], shape[[2]], shape[[3]])
    expected <- array(levels / 255, if (shape[[3]] == 1) shape[1:2] else shape)
    summary <- summary_image(levels)
    expect_identical(value(summary), expected)
    expect_identical(png::readPNG(files_of(summary)[[1]]), expected)
  }
})

test_that("flat pictures come back too, and their repeats are found", {
  withr::local_seed(1)
  motif <- matrix(0L, 40, 200)
  motif[10:14, ] <- random_bytes(1000)
  repeated <- do.call(rbind, rep(list(motif), 10))
  expect_identical(value(summary_image(repeated)), repeated / 255)
  sizes <- lengths(c(files_of(summary_image(motif)), files_of(summary_image(repeated))))
  expect_lt(sizes[[2]], 2 * sizes[[1]])
})

test_that("each type of number has its own scale", {
  levels <- matrix(c(0L, 51L, 204L, 255L, 1L, 254L), 2)
  expect_identical(value(summary_image(levels)), levels / 255)
  expect_identical(value(summary_image(levels / 255)), levels / 255)
  expect_identical(value(summary_image(matrix(as.raw(levels), 2))), levels / 255)
  expect_identical(value(summary_image(levels > 100)), (levels > 100) + 0)
  expect_identical(value(summary_image(matrix(c(0.49, 0.51) / 255))), matrix(c(0, 1) / 255))
  expect_identical(value(summary_image(structure(levels, class = "counts"))), levels / 255)
})

test_that("a batch is one summary, and a list of pictures", {
  withr::local_seed(1)
  batch <- random_bytes(3, 20, 35, 3)
  summary <- summary_image(batch)
  expect_length(summary, 1)
  expect_identical(value(summary), lapply(1:3, function(i) batch[i, , , ] / 255))
  expect_identical(value(summary_image(batch[1, , , , drop = FALSE])), batch[1, , , ] / 255)
})

test_that("a grid is filled by rows, and its spare cells are black", {
  withr::local_seed(1)
  batch <- random_bytes(5, 2, 3, 1)
  cell <- function(i) batch[i, , , 1] / 255
  expected <- rbind(cbind(cell(1), cell(2), cell(3)), cbind(cell(4), cell(5), 0, 0, 0))
  expect_identical(value(summary_image(batch, grid = TRUE)), expected)
  expect_identical(value(summary_image(cell(1), grid = TRUE)), cell(1))
})

test_that("values out of range are clamped and NA is 0, with one warning", {
  wild <- matrix(c(-1, 2, Inf, -Inf, NA, NaN, 1 + 1e-9, 0.2), 1)
  warnings <- warnings_of(summary <- summary_image(wild))
  expect_length(warnings, 1)
  expect_match(warnings, "Clamped 4 values of `img` to the range 0 to 1.*2 values of `img` as 0")
  expect_identical(value(summary), matrix(c(0, 1, 1, 0, 0, 0, 1, 0.2), 1))

  wild <- matrix(c(256L, -1L, NA, 511L))
  expect_warning(summary <- summary_image(wild), "0 to 255", class = "tfevents_warning_clamped")
  expect_identical(value(summary), matrix(c(1, 0, 0, 1)))
})

test_that("a wrong shape is shown, with the right ones", {
  expect_refused(summary_image(array(0, c(3, 8, 9))), "3 x 8 x 9.*height x width x channels")
  expect_refused(summary_image(array(0, rep(1, 5))), "1 x 1 x 1 x 1 x 1.*batch x height")
  expect_refused(summary_image(matrix(0, 0, 3)), "0 x 3")
  expect_refused(summary_image(1:10 / 10), "shape 10")
})

test_that("other things are refused with a cure", {
  expect_refused(summary_image(iris), "as.matrix")
  expect_refused(summary_image("cat.png"), "readBin")
  expect_refused(summary_image(matrix(1i)), "`img`")
  expect_refused(summary_image(NULL), "`img`")
  expect_refused(summary_image(diag(2), grid = NA), "`grid`")
  expect_refused(summary_image(diag(2), gird = TRUE), "gird")
  expect_refused(summary_image(diag(2), metadata = summary_metadata("text")), "images")
})

test_that("too many samples or pictures are refused", {
  expect_refused(summary_image(matrix(as.raw(0), 10001, 10000)), "100,000,000 samples", "limit")
  expect_refused(summary_image(array(0, c(100001, 1, 1, 1))), "100,000 items", "limit")
})

test_that("rasters keep their colours, and their alpha if they have any", {
  skip_if_not_installed("png")
  withr::local_seed(1)
  for (channels in 3:4) {
    pixels <- random_bytes(3, 5, channels) / 255
    native <- png::readPNG(png::writePNG(pixels), native = TRUE)
    expect_identical(value(summary_image(as.raster(pixels))), pixels)
    expect_identical(value(summary_image(native)), pixels)
  }
  # Half-transparent black has the bits of NA.
  native <- structure(NA_integer_, dim = c(1L, 1L), class = "nativeRaster")
  expect_identical(c(value(summary_image(native))), c(0, 0, 0, 128 / 255))
  expect_identical(value(summary_image(as.raster(matrix(c("red", NA)))))[, 1, 4], c(1, 0))
  expect_refused(summary_image(as.raster(matrix("reddish"))), "must hold colours")
})

test_that("files are stored as they are, with the size that their bytes give", {
  skip_if_not_installed("blob")
  png <- files_of(summary_image(matrix(1, 2, 300)))[[1]]
  gif <- c(charToRaw("GIF89a"), as.raw(c(7, 0, 9, 0, 0)))
  jpeg <- as.raw(c(255, 216, 255, 192, 0, 11, 8, 0, 5, 1, 4, 1, 1, 17, 0))
  size <- function(summary) {
    unlist(unclass(field(summary, "image"))[c("width", "height")], FALSE, FALSE)
  }

  expect_equal(size(summary_image(png, width = 1, height = 1, colorspace = 4)), c(300, 2))
  expect_equal(size(summary_image(gif)), c(7, 9))
  expect_equal(size(summary_image(jpeg)), c(260, 5))
  expect_identical(
    value(summary_image(blob::blob(png, gif, jpeg))), list(matrix(1, 2, 300), gif, jpeg)
  )
  strings <- decode_tensor(field(summary_image(png), "payload")[[1]], strings = "bytes")
  expect_identical(vapply(strings[1:2], rawToChar, ""), c("300", "2"))

  expect_refused(summary_image(charToRaw("<svg/>")), "`img` does not hold .* PNG, JPEG or GIF")
  expect_refused(summary_image(blob::blob(png, NULL)), "`img[[][[]2]]`")
  expect_refused(summary_image(blob::blob()), "does not hold")
})

test_that("PNG files can be tiled and given boxes too", {
  skip_if_not_installed("blob")
  withr::local_seed(1)
  batch <- random_bytes(3, 9, 12, 3)
  files <- blob::as_blob(files_of(summary_image(batch)))
  box <- data.frame(xmin = 2, ymin = 2, xmax = 5, ymax = 6)
  expect_identical(
    summary_image(files, grid = TRUE, boxes = box), summary_image(batch, grid = TRUE, boxes = box)
  )
  other <- files_of(summary_image(diag(2)))[[1]]
  gif <- c(charToRaw("GIF89a"), as.raw(c(7, 0, 9, 0, 0)))
  expect_refused(summary_image(blob::blob(files[[1]], other), grid = TRUE), "of one size")
  expect_refused(summary_image(gif, boxes = box), "still PNG")
})

test_that("a video comes back as time x height x width x channels", {
  withr::local_seed(1)
  for (channels in 1:4) {
    frames <- random_bytes(channels, 18, 260, channels)
    expect_identical(value(summary_video(frames)), frames / 255)
  }
  batch <- random_bytes(2, 3, 4, 5, 3)
  expect_identical(value(summary_video(batch)), lapply(1:2, function(i) batch[i, , , , ] / 255))
})

test_that("a video is a PNG of its first frame, with the delay that `fps` gives", {
  skip_if_not_installed("png")
  withr::local_seed(1)
  frames <- random_bytes(3, 4, 5, 3)
  file <- files_of(summary_video(frames, fps = 12.5))[[1]]
  expect_identical(png::readPNG(file), frames[1, , , ] / 255)
  delays <- vapply(grepRaw("fcTL", file, all = TRUE), function(at) {
    fraction <- readBin(file[at + 24:27], "integer", 2, size = 2, signed = FALSE, endian = "big")
    fraction[[1]] / fraction[[2]]
  }, 1)
  expect_equal(delays, rep(1 / 12.5, 3))
})

test_that("bad videos are refused or repaired", {
  expect_refused(summary_video(array(0, c(2, 3, 4))), "2 x 3 x 4.*time x height x width x channels")
  expect_refused(summary_video(array(0, c(2, 3, 8, 8))), "1 to 4 channels")
  expect_refused(summary_video(list(1)), "`frames`")
  expect_refused(summary_video(array(0, rep(1, 4)), fps = 0), "`fps`")
  expect_warning(summary_video(array(2, rep(1, 4))), "`frames`", class = "tfevents_warning_clamped")
})

test_that("torch tensors have their channels first, and the scale of their type", {
  skip_without_real_tensors()
  withr::local_seed(1)
  batch <- random_bytes(2, 5, 6, 3)
  bytes <- torch::torch_tensor(aperm(batch, c(1, 4, 2, 3)), dtype = torch::torch_uint8())
  floats <- (bytes / 255)$requires_grad_()
  expect_identical(summary_image(bytes), summary_image(batch))
  expect_identical(summary_image(floats), summary_image(batch))
  expect_identical(summary_image(floats[1, , , ]), summary_image(batch[1, , , ]))
  expect_identical(summary_image(bytes[1, 1, , ] > 99), summary_image(batch[1, , , 1] > 99))
  expect_identical(summary_video(floats), summary_video(batch))
  expect_identical(summary_video(floats$unsqueeze(1)), summary_video(batch))
  expect_refused(summary_image(torch::torch_zeros(8, 8, 3)), "8 x 8 x 3.*channels x height x width")

  wide <- torch::torch_tensor(matrix(c(51, 2^40)), dtype = torch::torch_int64())
  expect_warning(summary <- summary_image(wide), "0 to 255")
  expect_identical(value(summary), matrix(c(0.2, 1)))
})

test_that("`normalize` stretches any numbers from black to white", {
  withr::local_seed(1)
  for (scale in c(1e-300, 1, 1e308)) {
    x <- matrix(stats::runif(12, -1, 1), 3)
    picture <- expect_silent(value(summary_image(x * scale, normalize = TRUE)))
    expect_lt(max(abs(c(picture) - (x - min(x)) / diff(range(x)))), 0.51 / 255)
  }
  stretch <- function(x) round(255 * unlist(value(summary_image(x, normalize = TRUE))))
  expect_equal(c(stretch(array(c(-10L, 41L, 245L), c(3, 1, 1, 1)))), c(0, 51, 255))
  expect_equal(c(stretch(matrix(as.raw(1:2)))), c(0, 255))
  expect_equal(c(stretch(matrix(7, 2))), c(128, 128))
  expect_warning(expect_equal(c(stretch(matrix(c(1, 2, NA, Inf)))), c(0, 255, 0, 255)), "Clamped")
  expect_refused(summary_image(diag(2), normalize = NA), "`normalize`")
  expect_refused(summary_image(grDevices::as.raster(diag(2)), normalize = TRUE), "colours already")
})

test_that("a two-way table is drawn as it prints, with its labels", {
  skip_if_not(capabilities("png"))
  counts <- table(truth = c("a", "a", "b"), guess = c("y", "y", "x"))
  picture <- value(summary_image(counts, width = 300, height = 200))
  expect_equal(dim(picture)[1:2], c(200, 300))
  red <- picture[c(65, 175), c(70, 270), 1]
  expect_equal(order(red)[1:2], c(3, 2)) # darkest at the top right, then at the bottom left

  path <- withr::local_tempfile()
  keeping_devices({
    grDevices::pdf(path, compress = FALSE, useKerning = FALSE)
    draw_table(counts)
  })
  lines <- grep("Tj$", readLines(path), value = TRUE, useBytes = TRUE)
  texts <- sub(".*[(](.*)[)] Tj$", "\\1", lines)
  expect_equal(texts, c("0", "1", "2", "0", "a", "b", "x", "y", "truth", "guess"))

  expect_equal(dim(value(summary_image(counts, grid = TRUE)))[1:2], c(2, 2))
  expect_refused(summary_image(table(NULL, NULL)), "at least one cell")
})
