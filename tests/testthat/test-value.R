crafted_value <- function(...) {
  logged_value(local_crafted(event_record_of(0, pb_value("t", ...))), "t")
}

test_that("every dtype decodes from raw content, a packed list and single items", {
  bytes <- function(x, size) unlist(lapply(x %% 256^size, little_endian, size))
  whole <- function(dtype, field, size, numbers, expected = numbers) {
    list(dtype = dtype, field = field, content = bytes(numbers, size), packed = varints(numbers),
         single = unlist(lapply(numbers, pb_int, field = field)), expected = expected)
  }
  real <- function(dtype, field, pack, put, numbers, expected = numbers) {
    list(dtype = dtype, field = field, content = pack(numbers), packed = pack(numbers),
         single = unlist(lapply(numbers, put, field = field)), expected = expected)
  }
  cases <- list(
    real(1, 5, floats, pb_float, c(0.5, -Inf)),
    real(2, 6, doubles, pb_double, c(0.1, NaN)),
    real(8, 9, floats, pb_float, 1:4, c(1 + 2i, 3 + 4i)),
    real(18, 12, doubles, pb_double, 1:4, c(1 + 2i, 3 + 4i)),
    whole(3, 7, 4, c(-5L, 2147483647L)),
    whole(3, 7, 4, c(-2^31, 1)),
    whole(4, 7, 1, c(0L, 255L)),
    whole(5, 7, 2, c(-32768L, 7L)),
    whole(6, 7, 1, c(-128L, 127L)),
    whole(17, 7, 2, c(65535L, 1L)),
    whole(9, 10, 8, c(-2^40, 2^53)),
    whole(10, 11, 1, c(1, 0), c(TRUE, FALSE)),
    whole(22, 16, 4, c(2^32 - 1, 0)),
    whole(23, 17, 8, c(2^63, 1)),
    whole(19, 13, 2, c(0xc000, 0x0001, 0x7c00, 0x7e00, 0x7bff), c(-2, 2^-24, Inf, NaN, 65504)),
    whole(14, 13, 2, c(0x3f80, 0xc020), c(1, -2.5))
  )
  for (case in cases) {
    for (data in list(pb_bytes(4, case$content), pb_bytes(case$field, case$packed), case$single)) {
      actual <- crafted_value(pb_tensor(case$dtype, length(case$expected), data))
      expect_identical(actual, case$expected)
    }
  }
})

test_that("tensors come in R's order, and one element fills the shape", {
  expect_equal(
    crafted_value(pb_tensor(3, 2:4, pb_bytes(7, varints(1:24)))), aperm(array(1:24, 4:2))
  )
  expect_equal(crafted_value(pb_tensor(1, 2:3, pb_float(5, 7))), matrix(7, 2, 3))
  expect_equal(crafted_value(pb_tensor(7, c(2, 2), pb_bytes(8, "a"))), matrix("a", 2, 2))
  expect_equal(crafted_value(pb_tensor(1, c(0, 3))), matrix(0, 0, 3))
  binary <- pb_tensor(7, 2, pb_bytes(8, "a"), pb_bytes(8, as.raw(255)))
  expect_equal(crafted_value(binary), list(charToRaw("a"), as.raw(255)))
  expect_equal(crafted_value(binary, pb_plugin("text")), c("a", "\u00ff"))
})

test_that("PyTorch's misplaced halves and bytes are read", {
  bits <- readBin(floats(c(0, -1.5)), "integer", 2)
  expect_equal(crafted_value(pb_tensor(19, 2, pb_bytes(13, varints(bits)))), c(0, -1.5))
  expect_equal(crafted_value(pb_tensor(4, 2, pb_bytes(16, varints(c(1, 200))))), c(1, 200))
})

test_that("a scalar may be a tensor of any real dtype", {
  scalar <- function(i, ...) event_record_of(i, pb_value("s", pb_plugin("scalars"), pb_tensor(...)))
  logdir <- local_crafted(
    scalar(1, 2, NULL, pb_double(6, 0.1)), scalar(2, 9, 1, pb_int(10, -3)),
    scalar(3, 10, NULL, pb_int(11, 1)), scalar(4, 19, NULL, pb_int(13, 0x3800))
  )
  expect_identical(read_scalars(logdir)$value, c(0.1, -3, 1, 0.5))
})

test_that("a value that cannot be decoded is an error for that value alone", {
  three_floats <- pb_bytes(5, floats(1:3))
  bad <- list(
    pb_tensor(1, 2, three_floats), pb_tensor(1, 2), pb_tensor(1, 2, pb_bytes(4, raw(7))),
    pb_tensor(1, -1, three_floats), pb_tensor(21, 1), pb_bytes(8, as.raw(255)),
    pb_tensor(1, 1, pb_bytes(5, raw(5))), pb_bytes(5, pb_double(7, 1)), pb_bytes(5, as.raw(255)),
    c(pb_plugin("scalars"), pb_tensor(1, 3, three_floats)),
    c(pb_plugin("histograms"), pb_tensor(1, 3, three_floats)),
    c(pb_plugin("text"), pb_tensor(1, 3, three_floats)),
    pb_bytes(9, pb_bytes(1, pb_bytes(1, "hparams"), pb_bytes(2, as.raw(255))))
  )
  for (content in bad) {
    logdir <- local_crafted(
      event_record_of(0, pb_value("t", content), pb_value("ok", pb_float(2, 1)))
    )
    expect_error(logged_value(logdir, "t"), "Can't decode", class = "tfevents_error_decode")
    expect_equal(logged_value(logdir, "ok"), 1)
    expect_true(all(is.na(read_scalars(logdir, tags = "^t$")$value)))
  }
})

test_that("a shape or a nesting beyond the limits is refused", {
  for (shape in list(1e8 + 1, c(2^31, 2^31, 4), 2^62, rep(1, 33))) {
    expect_error(
      crafted_value(pb_tensor(1, shape, pb_float(5, 1))), "100,000,000",
      class = "tfevents_error_limit"
    )
  }
  nested <- pb_double(2, 1)
  for (i in 1:100) nested <- pb_bytes(6, pb_bytes(1, nested))
  content <- pb_bytes(3, pb_bytes(1, pb_bytes(1, "key"), pb_bytes(2, nested)))
  metadata <- pb_bytes(9, pb_bytes(1, pb_bytes(1, "hparams"), pb_bytes(2, content)))
  expect_error(crafted_value(metadata), "32 levels", class = "tfevents_error_limit")
})

test_that("random arrays survive encoding", {
  withr::local_seed(1)
  for (i in 1:50) {
    shape <- sample(0:4, sample(2:5, 1), TRUE, prob = c(1, 5, 5, 5, 5))
    numbers <- array(sample(-100:100, prod(shape), TRUE), shape)
    for (dtype in c("float32", "float64", "int8", "int64")) {
      expect_equal(decode_tensor(encode_tensor(numbers, dtype)), numbers)
    }
    strings <- array(as.character(numbers), shape)
    expect_identical(decode_tensor(encode_tensor(strings, "string")), strings)
  }
})
