test_that("arrays of each type come back as they were", {
  logdir <- local_test_logdir()
  arrays <- list(
    double = array(c(pi, NA, NaN, Inf, -1e300, 1:19), 2:4), integer = matrix(-2:3, 2),
    logical = c(TRUE, FALSE), character = matrix(c("a", "", "\u00e9", "\n"), 2),
    empty = matrix(0, 0, 3)
  )
  log_event(!!!lapply(arrays, summary_tensor))
  for (tag in names(arrays)) {
    expect_identical(logged_value(logdir, tag), arrays[[tag]])
  }
  expect_identical(value(summary_tensor(as.raw(c(0, 255)))), c(0L, 255L))
  expect_identical(value(summary_tensor(list(1, "a")), as_list = TRUE), list(1, "a"))
})

test_that("`dtype` chooses the type", {
  expect_identical(value(summary_tensor(c(0.1, Inf), "float")), float32(c(0.1, Inf)))
  expect_identical(summary_tensor(0.1, "float"), summary_tensor(0.1, "float32"))
  expect_identical(value(summary_tensor(1L, "double")), 1)
  expect_identical(value(summary_tensor(c(-128, 127), "int8")), c(-128L, 127L))
})

test_that("no value is changed silently", {
  expect_refused(summary_tensor(256, "uint8"), "cannot hold")
  expect_refused(summary_tensor(0.5, "int32"), "cannot hold")
  expect_refused(summary_tensor(1e39, "float32"), "cannot hold")
  expect_refused(summary_tensor(c(1L, NA)), "float64")
  expect_refused(summary_tensor(NA), "float64")
  expect_refused(summary_tensor(NA_character_), "NA")
  expect_refused(summary_tensor("1", "float"), "`dtype`")
  expect_refused(summary_tensor(1, "string"), "`dtype`")
  expect_refused(summary_tensor(1, "half"), "`dtype`")
  expect_refused(summary_tensor(factor("a")), "`x`")
  expect_refused(summary_tensor(cars), "`x`")
  expect_refused(summary_tensor(seq_len(1e8 + 1)), "100,000,000 elements", "limit")

  skip_if_not_installed("bit64")
  expect_identical(value(summary_tensor(bit64::as.integer64(2^40))), 2^40)
  expect_refused(summary_tensor(bit64::as.integer64("9007199254740993")), "rounded")
})

test_that("a tensor takes any plugin's name", {
  expect_identical(plugin_of(summary_tensor(1)), "tensor")
  expect_identical(plugin_of(summary_tensor(1, metadata = summary_metadata("mine"))), "mine")
  scalars <- summary_metadata("scalars")
  expect_identical(summary_tensor(1L, metadata = scalars), summary_scalar(1))
  expect_refused(summary_tensor(1, metadata = "mine"), "`metadata`")
})

test_that("a torch tensor keeps its shape and its kind of number", {
  skip_without_real_tensors()
  x <- array(1:24, 2:4)
  expect_identical(summary_tensor(torch::torch_tensor(x / 4)), summary_tensor(x / 4, "float32"))
  expect_identical(value(summary_tensor(torch::torch_tensor(x))), x)
  expect_identical(value(summary_tensor(torch::torch_tensor(x > 3))), x > 3)
  expect_identical(value(summary_tensor(torch::torch_scalar_tensor(2))), 2)
  expect_refused(summary_tensor(torch::torch_tensor(1i)), "complex")
  large <- torch::torch_tensor(2^30, dtype = torch::torch_int64()) * 1024L
  expect_identical(summary_tensor(large), summary_tensor(2^40, "int64"))
  expect_refused(summary_tensor(large * 1048576L), "rounded")
})
