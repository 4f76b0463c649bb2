# Training with each kind of watching, beside the same training without it, on one thread.

# Started so that its gradients do not vanish: arithmetic on tiny numbers is slow, and hides costs.
mlp <- function(layers, width) {
  pairs <- lapply(seq_len(layers), function(i) {
    layer <- torch::nn_linear(width, width)
    torch::nn_init_kaiming_normal_(layer$weight)
    c(layer, torch::nn_relu())
  })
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

# With torch's quickest optimizer and no metric, so that nothing hides the cost.
lean_model <- function(layers, width) {
  module <- torch::nn_module(
    initialize = function() self$body <- mlp(layers, width),
    forward = function(x) self$body(x)
  )
  luz::set_opt_hparams(luz::setup(module, torch::nnf_mse_loss, torch::optim_ignite_sgd), lr = 1e-5)
}

# That of vignette("luz").
iris_model <- function() {
  module <- torch::nn_module(
    initialize = function() {
      self$body <- torch::nn_sequential(torch::nn_linear(4, 16), torch::nn_relu())
      self$head <- torch::nn_linear(16, 3)
    },
    forward = function(x) self$head(self$body(x))
  )
  metrics <- list(luz::luz_metric_accuracy())
  luz::setup(module, torch::nn_cross_entropy_loss(), torch::optim_adam, metrics = metrics)
}

iris_batches <- function(count) {
  rows <- rep_len(seq_len(nrow(iris)), 32 * count)
  columns <- list(scale(iris[1:4])[rows, ], as.integer(iris$Species)[rows])
  torch::dataloader(do.call(torch::tensor_dataset, lapply(columns, torch::torch_tensor)), 32)
}

fit <- function(model, data, ...) {
  luz::fit(
    model, data,
    epochs = 1, callbacks = list(...), verbose = FALSE, accelerator = luz::accelerator(cpu = TRUE)
  )
}

callback <- function(...) tfevents::luz_callback_tensorboard(tempfile(), ...)

# A function that makes one update of a hand-written loop.
loop <- function(watch = FALSE, ...) {
  model <- mlp(100, 316)
  x <- torch::torch_randn(32, 316)
  optimizer <- torch::optim_ignite_sgd(model$parameters, lr = 1e-5)
  if (watch) {
    watch_model(model, optimizer, logdir = tempfile(), ...)
  }
  function() {
    optimizer$zero_grad()
    torch::nnf_mse_loss(model(x), x)$backward()
    optimizer$step()
  }
}

# The processor time of each named job, a column for each round. The order is random, because in a
# fixed one the garbage collector keeps falling on the same job.
times_of <- function(..., rounds, warm_up = TRUE) {
  jobs <- list(...)
  time <- function(job) sum(system.time(job(), gcFirst = FALSE)[c("user.self", "sys.self")])
  if (warm_up) {
    lapply(jobs, time)
  }
  replicate(rounds, vapply(sample(jobs), time, 1)[names(jobs)])
}

# Both give each job's cost as a multiple of the first's.
median_costs <- function(times) apply(t(times) / times[1, ], 2, stats::median)

total_costs <- function(times) rowSums(times) / sum(times[1, ])

# Each round has a fresh R: torch slows down as a process ages, which would hide a small cost.
bench_tiny <- function() {
  one_round <- function() {
    torch::torch_set_num_threads(1)
    idle <- luz::luz_callback("idle")
    model <- iris_model()
    data <- iris_batches(200)
    fit(model, iris_batches(10), callback(), idle())
    times_of(
      bare = function() fit(model, data),
      idle = function() fit(model, data, idle()),
      default = function() fit(model, data, callback()),
      rounds = 1, warm_up = FALSE
    )[, 1]
  }
  costs <- median_costs(replicate(31, callr::r(function(job) job(), list(one_round))))
  report("Callback, tiny MLP", costs[["default"]], "no callback", at_most = 1.05)
  report("  a callback that does nothing", costs[["idle"]], "no callback")
}

# 100 layers of 316 are 200 tensors and 10 million weights.
bench_callback <- function() {
  model <- lean_model(100, 316)
  data <- batches(60, 316)
  costs <- median_costs(times_of(
    bare = function() fit(model, data),
    default = function() fit(model, data, callback()),
    gradients = function() fit(model, data, callback(every = 1, gradients = TRUE)),
    rounds = 7
  ))
  report("Callback, 1e7 weights", costs[["default"]], "no callback", at_most = 1.05)
  report("  every = 1, gradients = TRUE", costs[["gradients"]], "no callback", at_most = 1.5)
}

bench_unknown_length <- function() {
  fit_all <- function(...) {
    fit(lean_model(10, 316), batches(50, 316, ...), callback(histograms = TRUE, gradients = TRUE))
  }
  costs <- median_costs(times_of(
    known = fit_all, unknown = function() fit_all(has_length = FALSE), rounds = 5
  ))
  report("Histograms, data of unknown length", costs[["unknown"]], "a known length")
}

# Three whole periods of `every`, after the first update.
bench_watch_model <- function() {
  costs <- total_costs(times_of(
    bare = loop(), default = loop(TRUE), activations = loop(TRUE, activations = TRUE),
    control = loop(), rounds = 300
  ))
  report("watch_model(), 1e7 weights", costs[["default"]], "the bare loop", at_most = 1.1)
  report("  activations = TRUE", costs[["activations"]], "the bare loop", at_most = 1.1)
  report("  a second bare loop", costs[["control"]], "the bare loop")
}

if (requireNamespace("luz", quietly = TRUE) && torch::torch_is_installed()) {
  torch::torch_set_num_threads(1)
  bench_tiny()
  bench_callback()
  bench_unknown_length()
  bench_watch_model()
} else {
  cat("Watching: skipped, as it needs luz and torch's native library.\n")
}
