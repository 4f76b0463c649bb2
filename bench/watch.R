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

# A function that makes one update of a hand-written loop, and gives its processor time.
loop <- function(watch = FALSE, ...) {
  model <- mlp(100, 316)
  x <- torch::torch_randn(32, 316)
  optimizer <- torch::optim_ignite_sgd(model$parameters, lr = 0.01)
  if (watch) {
    watch_model(model, optimizer, logdir = tempfile(), ...)
  }
  function() {
    start <- proc.time()
    optimizer$zero_grad()
    torch::nnf_mse_loss(model(x), x)$backward()
    optimizer$step()
    sum((proc.time() - start)[c("user.self", "sys.self")])
  }
}

callback <- function(...) luz_callback_tensorboard(tempfile(), ...)

# The processor time of `job(updates)` in a fresh R, because torch slows down as a process ages.
cost_of <- function(job, updates) {
  callr::r(args = list(job, updates), function(job, updates) {
    library(tfevents)
    torch::torch_set_num_threads(1)
    job(3)
    sum(system.time(job(updates))[c("user.self", "sys.self")])
  })
}

# For each named job, the median over the rounds of its cost as a multiple of the first's.
relative_costs <- function(..., updates, rounds) {
  jobs <- list(...)
  ratios <- replicate(rounds, {
    costs <- vapply(jobs, cost_of, 1, updates)
    costs / costs[[1]]
  })
  apply(ratios, 1, stats::median)
}

bench_tiny <- function() {
  costs <- relative_costs(
    bare = function(n) fit(as_luz(2, 16), batches(n, 16)),
    idle = function(n) fit(as_luz(2, 16), batches(n, 16), luz::luz_callback("idle")()),
    default = function(n) fit(as_luz(2, 16), batches(n, 16), callback()),
    updates = 300, rounds = 11
  )
  report("Callback, tiny MLP", costs[["default"]], "no callback", at_most = 1.05)
  report("  a callback that does nothing", costs[["idle"]], "no callback")
}

# 100 layers of 316 are 200 tensors and 10 million weights.
bench_callback <- function() {
  fit_large <- function(n, ...) fit(as_luz(100, 316), batches(n, 316), ...)
  costs <- relative_costs(
    bare = fit_large,
    default = function(n) fit_large(n, callback()),
    gradients = function(n) fit_large(n, callback(every = 1, gradients = TRUE)),
    updates = 60, rounds = 5
  )
  report("Callback, 1e7 weights", costs[["default"]], "no callback", at_most = 1.05)
  report("  every = 1, gradients = TRUE", costs[["gradients"]], "no callback", at_most = 1.5)
}

bench_unknown_length <- function() {
  fit_all <- function(data) {
    fit(as_luz(10, 316), data, callback(histograms = TRUE, gradients = TRUE))
  }
  costs <- relative_costs(
    known = function(n) fit_all(batches(n, 316)),
    unknown = function(n) fit_all(batches(n, 316, has_length = FALSE)),
    updates = 50, rounds = 3
  )
  report("Histograms, data of unknown length", costs[["unknown"]], "a known length")
}

# The loops take turns at each update, for one whole period of `every` after the first update.
bench_watch_model <- function() {
  torch::torch_set_num_threads(1)
  loops <- list(bare = loop(), default = loop(TRUE), activations = loop(TRUE, activations = TRUE))
  times <- replicate(101, vapply(loops, function(update) update(), 1))
  totals <- rowSums(times[, -1])
  costs <- totals / totals[["bare"]]
  report("watch_model(), 1e7 weights", costs[["default"]], "the bare loop", at_most = 1.1)
  report("  activations = TRUE", costs[["activations"]], "the bare loop", at_most = 1.1)
}

if (requireNamespace("luz", quietly = TRUE) && torch::torch_is_installed()) {
  bench_tiny()
  bench_callback()
  bench_unknown_length()
  bench_watch_model()
} else {
  cat("Watching: skipped, as it needs luz and torch's native library.\n")
}
