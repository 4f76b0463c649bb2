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

callback <- tfevents::luz_callback_tensorboard

# Each *_job() gets ready, and returns a function that does the work to be timed.

# The short fit loads and compiles what the long one needs.
fit_job <- function(model, data, batches, ...) {
  fit(model, data(3), ...)
  loader <- data(batches)
  function() fit(model, loader, ...)
}

# Two whole periods of `every`, after the first update.
loop_job <- function(watch = FALSE, ...) {
  model <- mlp(100, 316)
  x <- torch::torch_randn(32, 316)
  optimizer <- torch::optim_ignite_sgd(model$parameters, lr = 1e-5)
  if (watch) {
    tfevents::watch_model(model, optimizer, logdir = tempfile(), ...)
  }
  update <- function() {
    optimizer$zero_grad()
    torch::nnf_mse_loss(model(x), x)$backward()
    optimizer$step()
  }
  update()
  function() for (i in 1:200) update()
}

# The processor time of each named job as a multiple of the first's: the median of the rounds.
# Each job has a fresh R, so that it pays for its own garbage alone. They share one core at the same
# time, because a machine's speed drifts by more than the costs to be measured.
costs_of <- function(..., rounds) {
  jobs <- rlang::quos(...)
  # torch_set_num_threads() does not reach the backward pass, whose second thread would hide costs.
  env <- c(callr::rcmd_safe_env(), OMP_NUM_THREADS = "1")
  start <- function(job) callr::r_bg(time_job, list(job), wd = tempdir(), env = env)
  times <- replicate(rounds, {
    workers <- lapply(jobs, start)
    vapply(workers, function(worker) worker$wait()$get_result(), 1)
  })
  apply(t(times) / times[1, ], 2, stats::median)
}

time_job <- function(job) {
  parallel::mcaffinity(parallel::mcaffinity()[1])
  # A watcher that fails only warns, and would look quick.
  tryCatch(tfevents_warning = function(warning) stop(conditionMessage(warning)), {
    work <- rlang::eval_tidy(job)
    sum(system.time(work())[c("user.self", "sys.self")])
  })
}

bench_tiny <- function() {
  job <- function(...) fit_job(iris_model(), iris_batches, 300, ...)
  costs <- costs_of(
    bare = job(), default = job(callback()), idle = job(luz::luz_callback("idle")()),
    control = job(), rounds = 11
  )
  report("Callback, tiny MLP", costs[["default"]], "no callback", at_most = 1.05)
  report("  a callback that does nothing", costs[["idle"]], "no callback")
  report("  a second fit with none", costs[["control"]], "no callback")
}

# 100 layers of 316 are 200 tensors and 10 million weights.
bench_callback <- function() {
  job <- function(...) fit_job(lean_model(100, 316), function(count) batches(count, 316), 100, ...)
  costs <- costs_of(
    bare = job(), default = job(callback()), gradients = job(callback(every = 1, gradients = TRUE)),
    rounds = 7
  )
  report("Callback, 1e7 weights", costs[["default"]], "no callback", at_most = 1.1)
  report("  every = 1, gradients = TRUE", costs[["gradients"]], "no callback", at_most = 1.5)
}

bench_unknown_length <- function() {
  job <- function(has_length) {
    data <- function(count) batches(count, 316, has_length)
    fit_job(lean_model(10, 316), data, 50, callback(histograms = TRUE, gradients = TRUE))
  }
  costs <- costs_of(known = job(TRUE), unknown = job(FALSE), rounds = 3)
  report("Histograms, data of unknown length", costs[["unknown"]], "a known length")
}

bench_watch_model <- function() {
  costs <- costs_of(
    bare = loop_job(), default = loop_job(TRUE), activations = loop_job(TRUE, activations = TRUE),
    rounds = 7
  )
  report("watch_model(), 1e7 weights", costs[["default"]], "the bare loop", at_most = 1.15)
  report("  activations = TRUE", costs[["activations"]], "the bare loop", at_most = 1.15)
}

if (requireNamespace("luz", quietly = TRUE) && torch::torch_is_installed()) {
  bench_tiny()
  bench_callback()
  bench_unknown_length()
  bench_watch_model()
} else {
  cat("Watching: skipped, as it needs luz and torch's native library.\n")
}
