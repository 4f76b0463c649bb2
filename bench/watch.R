# Training with each kind of watching, beside the same training without it. On one thread, and with
# torch's quickest optimizer, so that nothing hides the cost.

mlp <- function(layers, width) {
  pairs <- lapply(seq_len(layers), function(i) c(torch::nn_linear(width, width), torch::nn_relu()))
  do.call(torch::nn_sequential, unlist(pairs))
}

# Each item is 32 rows, ready in memory. Without `has_length` the loader cannot count them.
batches <- function(count, width, has_length = TRUE) {
  x <- torch::torch_randn(32, width)
  stream <- torch::iterable_dataset(
    "stream",
    initialize = function() NULL,
    .iter = function() coro::as_iterator(rep(list(list(x, x)), count)),
    .length = function() if (has_length) count else NA
  )
  torch::dataloader(stream(), batch_size = 1)
}

fit <- function(module, data, ...) {
  luz::fit(
    module, data,
    epochs = 1, callbacks = list(...), verbose = FALSE, accelerator = luz::accelerator(cpu = TRUE)
  )
}

as_luz <- function(layers, width) {
  module <- torch::nn_module(
    initialize = function() self$body <- mlp(layers, width),
    forward = function(x) self$body(x)
  )
  luz::set_opt_hparams(luz::setup(module, torch::nnf_mse_loss, torch::optim_ignite_sgd), lr = 0.01)
}

loop <- function(model, updates, watch = FALSE, ...) {
  x <- torch::torch_randn(32, 316)
  optimizer <- torch::optim_ignite_sgd(model$parameters, lr = 0.01)
  if (watch) {
    watcher <- watch_model(model, optimizer, logdir = scratch_path(), ...)
    on.exit(unwatch_model(watcher))
  }
  for (i in seq_len(updates)) {
    optimizer$zero_grad()
    torch::nnf_mse_loss(model(x), x)$backward()
    optimizer$step()
  }
}

callback <- function(...) luz_callback_tensorboard(scratch_path(), ...)

if (requireNamespace("luz", quietly = TRUE) && torch::torch_is_installed()) {
  local({
    torch::torch_set_num_threads(1)
    large <- as_luz(100, 316) # 200 tensors and 10 million weights
    data <- batches(100, 316)
    times <- fastest(
      bare = fit(large, data),
      default = fit(large, data, callback()),
      gradients = fit(large, data, callback(every = 1, gradients = TRUE)),
      times = 3
    )
    ratios <- times / times[["bare"]]
    report("Callback, 1e7 weights", ratios[["default"]], "no callback", at_most = 1.05)
    report("  every = 1, gradients = TRUE", ratios[["gradients"]], "no callback", at_most = 1.5)

    tiny <- as_luz(2, 16)
    data <- batches(500, 16)
    times <- fastest(bare = fit(tiny, data), default = fit(tiny, data, callback()), times = 15)
    ratios <- times / times[["bare"]]
    report("Callback, tiny MLP", ratios[["default"]], "no callback", at_most = 1.05)

    medium <- as_luz(10, 316)
    everything <- function() callback(histograms = TRUE, gradients = TRUE)
    times <- fastest(
      known = fit(medium, batches(50, 316), everything()),
      unknown = fit(medium, batches(50, 316, has_length = FALSE), everything())
    )
    report("Histograms, data of unknown length", times[["unknown"]] / times[["known"]], "known")

    model <- mlp(100, 316)
    times <- fastest(
      bare = loop(model, 200),
      default = loop(model, 200, watch = TRUE),
      activations = loop(model, 200, watch = TRUE, activations = TRUE),
      times = 3
    )
    ratios <- times / times[["bare"]]
    report("watch_model(), 1e7 weights", ratios[["default"]], "the bare loop", at_most = 1.1)
    report("  activations = TRUE", ratios[["activations"]], "the bare loop", at_most = 1.1)
  })
} else {
  cat("Watching: skipped, as it needs luz and torch's native library.\n")
}
