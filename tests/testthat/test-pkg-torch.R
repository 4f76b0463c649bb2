real_dtypes <- function() {
  names <- c(
    "float64", "float32", "float16", "bfloat16", "int64", "int32", "int16", "int8", "uint8", "bool"
  )
  sapply(names, function(name) getExportedValue("torch", paste0("torch_", name))())
}

test_that("a one-element tensor of any dtype and rank is a scalar", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  for (dtype in real_dtypes()) {
    for (shape in list(integer(), 1, c(1, 1, 1))) {
      x <- torch::torch_ones(1)$to(dtype = dtype)$reshape(shape)
      expect_identical(value(summary_scalar(x)), 1)
      expect_identical(value(field(as_event(x, 0, 0, name = c(".", "x")), "summary")), 1)
    }
  }
  log_event(
    tracked = torch::torch_tensor(2, requires_grad = TRUE) * 2,
    large = torch::torch_tensor(2^40)$to(dtype = torch::torch_int64()),
    element = torch::torch_tensor(c(5, 6, 7))[3], missing = torch::torch_tensor(NaN)
  )
  expect_equal(read_scalars(logdir)$value, c(4, 2^40, 7, NaN))
  expect_error(
    log_event(x = torch::torch_ones(2)), "summary_histogram",
    class = "tfevents_error_argument"
  )
})

test_that("any view of a tensor of any dtype gives the numbers that torch shows", {
  skip_without_real_tensors()
  withr::local_seed(1)
  for (dtype in rep(real_dtypes(), 3)) {
    shape <- sample(3:5, sample(4, 1), replace = TRUE)
    x <- torch::torch_tensor(array(sample(0:100, prod(shape), TRUE), shape))$to(dtype = dtype)
    x <- x$permute(sample(length(shape)))$narrow(sample(length(shape), 1), 2, 2)
    expected <- as.array(x$to(dtype = torch::torch_float64())$contiguous()$clone())
    expect_identical(tensor_array(x), expected)
    expect_identical(summary_histogram(x, buckets = 7), summary_histogram(expected, buckets = 7))
  }
  row <- torch::torch_tensor(c(1, 2, 3, 4, 5, 6))
  expect_identical(tensor_array(row[4:6]), c(4, 5, 6))
  expect_identical(tensor_array(row[2:2]$expand(3)), c(2, 2, 2))
  expect_identical(tensor_pieces(row[2:6], float32 = FALSE, most = 2), list(c(2, 3), c(4, 5), 6))
  expect_identical(tensor_array(torch::torch_zeros(0, 3)), matrix(0, 0, 3))
})

test_that("histograms keep the precision of wide dtypes, and count what is not finite", {
  skip_without_real_tensors()
  for (numbers in list(c(1, 1 + 1e-12), c(-1e300, 1e300))) {
    x <- torch::torch_tensor(numbers, dtype = torch::torch_float64())
    expect_identical(summary_histogram(x), summary_histogram(numbers))
  }
  expect_identical(
    summary_histogram(torch::torch_tensor(16777217:16777219)), summary_histogram(16777217:16777219)
  )
  expect_identical(summary_histogram(torch::torch_zeros(0)), summary_histogram(double()))
  expect_warning(summary_histogram(torch::torch_tensor(c(1, NaN, Inf))), "Left 2")
})

test_that("sparse and quantized tensors are read, and those without real values refused", {
  skip_without_real_tensors()
  x <- torch::torch_tensor(c(0, 1.5, 0))
  expect_identical(tensor_array(x$to_sparse()), c(0, 1.5, 0))
  quantized <- torch::torch_quantize_per_tensor(x, 0.5, 0, torch::torch_quint8())
  expect_identical(tensor_array(quantized), c(0, 1.5, 0))
  unreadable <- list(
    torch::torch_complex(x, x), torch::torch_empty(2, device = "meta"), x$grad,
    unserialize(serialize(x, NULL))
  )
  for (tensor in unreadable) {
    expect_error(summary_histogram(tensor), class = "tfevents_error_argument")
  }
})

test_that("histograms of many tensors at once are those of each alone", {
  skip_without_real_tensors()
  withr::local_seed(1)
  x <- torch::torch_tensor(matrix(stats::rnorm(60), 6))
  tensors <- list(
    plain = x, start = x[1:2, ], offset = x[3:4, ], strided = x[, 1:2], sparse = x$to_sparse(),
    wide = x$to(dtype = torch::torch_float64()), empty = torch::torch_zeros(0)
  )
  expected <- lapply(tensors, function(x) summary_histogram(tensor_array(x)))
  tracker <- new_tracker(local_test_logdir())
  for (round in 1:5) {
    order <- sample(length(tensors))
    expect_identical(tensor_histograms(tensors[order], tracker), expected[order])
  }
  lost <- list(lost = unserialize(serialize(x, NULL)))
  expect_identical(tensor_histograms(c(lost, tensors), tracker), expected)
  expect_named(tracker$troubles, "a histogram")
})

test_that("TorchScript does not take the mode of gradients for a constant", {
  skip_without_real_tensors()
  modes <- rep(c(TRUE, FALSE, TRUE), each = 25)
  in_mode <- function(is_on) (if (is_on) identity else torch::with_no_grad)(is_grad_enabled())
  expect_identical(vapply(modes, in_mode, TRUE), modes)
})

test_that("norms do not overflow", {
  skip_without_real_tensors()
  x <- torch::torch_tensor(c(3, 4))
  expect_equal(tensor_norms(list(large = x * 1e30)), c(large = 5e30), tolerance = 1e-6)
  others <- list(
    x$to(dtype = torch::torch_float16()), torch::torch_tensor(3:4), x$to_sparse(),
    torch::torch_complex(x, x * 0)
  )
  expect_equal(tensor_norms(others), rep(5, 4))
  expect_true(all_finite(c(others, torch::torch_tensor(c(3e38, 3e38)))))
  expect_identical(non_finite_counts(list(torch::torch_tensor(c(1, NaN, -Inf)))), 2)
})

test_that("one value that is not finite is found anywhere in any tensor", {
  skip_without_real_tensors()
  withr::local_seed(1)
  forms <- list(
    identity, function(x) x$to(dtype = torch::torch_float64()), function(x) x$to_sparse(),
    function(x) x$to(dtype = torch::torch_bfloat16()), function(x) x$requires_grad_(),
    function(x) torch::torch_stack(list(x, x))$t()
  )
  # Zeros are what dead units give, and what a matrix product might skip. 1e30 overflows one.
  cases <- expand.grid(size = c(1, 4, 4095, 4096, 20004), scale = c(0, 1, 1e30), form = forms)
  for (i in seq_len(nrow(cases))) {
    numbers <- cases$scale[[i]] * stats::rnorm(cases$size[[i]])
    among_others <- function(numbers) {
      tensor <- cases$form[[i]](torch::torch_tensor(numbers))
      append(list(torch::torch_ones(8192), torch::torch_ones(3)), list(tensor), sample(0:2, 1))
    }
    places <- c(1, length(numbers), sample(length(numbers), 1))
    spoiled <- Map(replace, list(numbers), places, sample(c(NaN, Inf, -Inf)))
    verdicts <- vapply(c(list(numbers), spoiled), function(x) all_finite(among_others(x)), TRUE)
    expect_identical(verdicts, c(TRUE, FALSE, FALSE, FALSE))
  }
})

test_that("measuring changes no tensor, and an update's ratio is right from and at zero", {
  skip_without_real_tensors()
  numbers <- list(c(3, 4), seq_len(4096) / 4096)
  for (dtype in real_dtypes()[c("float64", "float32")]) {
    tensors <- lapply(numbers, torch::torch_tensor, dtype = dtype)
    all_finite(tensors)
    tensor_norms(tensors)
    output_statistics(tensors, c(0, 0), c(NaN, NaN))
    expect_identical(update_ratios(tensors, copy_tensors(tensors)), c(0, 0))
    expect_identical(lapply(tensors, tensor_array), numbers)
  }
  new <- lapply(list(a = c(3, 5), b = c(1, 0), c = 0), torch::torch_tensor, requires_grad = TRUE)
  old <- lapply(list(c(3, 4), c(0, 0), 0), torch::torch_tensor)
  expect_identical(update_ratios(new, old), c(a = 0.2, c = 0))
})

test_that("the measures of real tensors are those of the stand-ins", {
  skip_without_real_tensors()
  withr::local_seed(1)
  for (round in 1:25) {
    arrays <- replicate(3, simplify = FALSE, {
      shape <- sample(2:3, sample(5, 1), TRUE)
      array(sample(c(-2, -1, 0, 0.5, 3), prod(shape), TRUE, c(9, 9, 9, 1, 1)), shape)
    })
    if (round %% 3 == 0) arrays[[2]][[1]] <- sample(c(NaN, Inf), 1)
    real <- lapply(arrays, torch::torch_tensor)
    fake <- lapply(arrays, stand_in)
    agree <- function(name, ...) {
      expect_equal(measure(name)(real, ...), stand_in_measures[[name]](fake, ...), label = name)
    }
    agree("norms")
    agree("non_finite_counts")
    agree("all_finite", list())
    old <- lapply(arrays, function(x) replace(x, 1, 7))
    expect_equal(
      measure("update_ratios")(real, lapply(old, torch::torch_tensor)),
      stand_in_measures$update_ratios(fake, lapply(old, stand_in))
    )
    if (round %% 3 != 0) agree("output_statistics", c(0, -1, NaN), c(NaN, 3, NaN))
  }
})

test_that("CUDA's generators are saved only for a model that is on CUDA", {
  local_stand_ins()
  calls <- character()
  local_mocked_bindings(
    cuda_is_available = function() TRUE,
    cuda_get_rng_state = function() "state",
    cuda_set_rng_state = function(state) calls <<- c(calls, state),
    .package = "torch"
  )
  model <- stand_in_layers()
  without_side_effects(model, NULL)
  expect_length(calls, 0)
  assign("device", list(type = "cuda", index = 0), model$parameters[[2]])
  without_side_effects(model, NULL)
  expect_equal(calls, "state")
})
