# luz's real fit() on stand-ins for tensors, so that it runs without torch's native library.

stand_in <- function(value, backward = NULL) {
  x <- list2env(list(value = value, grad = NULL, requires_grad = TRUE, backward = backward))
  x$device <- list(type = "cpu")
  x$item <- function() x$value
  x$is_floating_point <- function() TRUE
  x$detach <- x$cpu <- function() stand_in(x$value)
  structure(x, class = c("stand_in", "torch_tensor"))
}

value_of <- function(x) if (inherits(x, "stand_in")) x$value else x

# Replaces the few functions that compute with tensors, in torch and in R/pkg-torch*.R.
local_stand_ins <- function(env = parent.frame()) {
  for (package in c("luz", "torch", "coro")) {
    testthat::skip_if_not_installed(package)
  }
  for (op in c("+", "*", "/")) {
    .S3method(op, "stand_in", local({
      operator <- get(op)
      function(e1, e2) stand_in(operator(value_of(e1), value_of(e2)))
    }))
  }
  .S3method("length", "stand_in", function(x) length(x$value))
  .S3method("dim", "stand_in", function(x) dim(as.array(x$value)))
  .S3method("as.array", "stand_in", function(x, ...) as.array(x$value))
  .S3method("length", "stand_in_loader", function(x) x$claimed_length)
  registerS3method("as_iterator", "stand_in_loader", envir = asNamespace("coro"), function(x) {
    coro::as_iterator(x$batches)
  })

  testthat::local_mocked_bindings(
    local_no_grad = function(...) NULL, cuda_is_available = function() FALSE,
    .package = "torch", .env = env
  )
  testthat::local_mocked_bindings(
    torch_save = function(state, path) saveRDS(state, path), torch_load = readRDS,
    .package = "luz", .env = env
  )
  testthat::local_mocked_bindings(
    tensor_array = value_of,
    histogram_pieces = function(x, ...) list(x$value),
    measure = function(name) stand_in_measures[[name]],
    save_tensors = function(tensors) {
      values <- lapply(tensors, value_of)
      function() Map(assign, "value", values, tensors)
    },
    autocast_dtype = function(type) NULL,
    is_grad_enabled = function() TRUE,
    .package = "tfevents", .env = env
  )
}

# The TorchScript of R/pkg-torch-measure.R in plain R. A test on real tensors compares the two.
stand_in_measures <- local({
  each <- function(f) function(xs) vapply(xs, function(x) f(x$value), 1)
  norm <- function(x) sqrt(sum(x^2))
  copies <- function(xs) lapply(xs, function(x) stand_in(x$value))
  update_ratio <- function(new, old) {
    change <- norm(new$value - old$value)
    if (change %in% 0) 0 else if (norm(old$value) %in% 0) -1 else change / norm(old$value)
  }
  statistics <- function(output, low, high) {
    x <- as.array(output$value)
    is_flat <- array((x <= low | x >= high) %in% TRUE, c(dim(x), 1))
    units <- if (length(dim(x)) >= 4) 2 else seq_along(dim(is_flat))[-1]
    c(mean(x), sqrt(mean((x - mean(x))^2)), mean(apply(is_flat, units, all)), mean(is_flat))
  }
  list(
    numbers = each(identity),
    norms = each(norm),
    update_ratios = function(weights, copies) mapply(update_ratio, weights, copies),
    non_finite_counts = each(function(x) sum(!is.finite(x))),
    has_gradients = function(ps) vapply(ps, function(p) p$requires_grad && !is.null(p$grad), TRUE),
    gradients = function(ps) lapply(ps, function(p) stand_in(p$grad)),
    are_trainable = function(ps) gather(ps, "requires_grad"),
    zero_fractions = each(function(x) mean(x == 0)),
    versions = function(ps, xs) integer(length(xs)),
    all_finite = function(xs, ps) all(is.finite(c(gather(xs, "value"), gather(ps, "grad")))),
    are_plain_float32 = function(xs) logical(length(xs)),
    copies = copies,
    samples = copies,
    elements = function(xs) stand_in(unlist(lapply(xs, function(x) aperm(as.array(x$value))))),
    output_statistics = function(outputs, lows, highs) c(mapply(statistics, outputs, lows, highs))
  )
})

# Batches of y = 2 * x1 - x2 + 1.
stand_in_loader <- function(count = 4, claimed_length = count) {
  batches <- lapply(seq_len(count), function(i) {
    x <- matrix(sin(i * 1:6), 3)
    list(x, drop(x %*% c(2, -1)) + 1)
  })
  loader <- list(batches = batches, claimed_length = claimed_length)
  structure(loader, class = c("stand_in_loader", "dataloader"))
}

# Plain gradient descent, which keeps the `gradients` of each step.
stand_in_optimizer <- function(params, lr = 0.1, groups = list(list(params = params, lr = lr))) {
  optimizer <- list2env(list(param_groups = groups, gradients = list()))
  parameters <- unlist(lapply(groups, `[[`, "params"))
  optimizer$step <- function(closure = NULL) {
    if (!is.null(closure)) closure()
    optimizer$gradients <- c(optimizer$gradients, list(lapply(parameters, function(p) p$grad)))
    for (group in optimizer$param_groups) {
      for (p in Filter(function(p) !is.null(p$grad), group$params)) {
        p$value <- p$value - group$lr * p$grad
      }
    }
  }
  optimizer$zero_grad <- function() for (p in parameters) p$grad <- NULL
  optimizer$state_dict <- function() list()
  optimizer$load_state_dict <- function(state) optimizer
  structure(optimizer, class = "torch_optimizer")
}

# A linear model. With `noise` it draws random numbers as it trains. `...` replaces its methods.
stand_in_module <- function(..., metrics = NULL) {
  self <- NULL # R6 supplies it.
  methods <- list(
    initialize = function(noise = 0, frozen = FALSE, ...) {
      self$register_parameter("w", stand_in(c(0.5, 0.5)))
      self$register_parameter("b", stand_in(0))
      bias <- self$b
      bias$requires_grad <- !frozen
      self$noise <- noise
    },
    forward = function(x) {
      noise <- if (self$training && self$noise > 0) stats::rnorm(nrow(x), sd = self$noise) else 0
      list(x = x, y = drop(x %*% self$w$value) + self$b$value + noise)
    },
    loss = function(prediction, target) {
      error <- prediction$y - target
      add <- function(p, gradient) if (p$requires_grad) p$grad <- rowSums(cbind(p$grad, gradient))
      stand_in(mean(error^2), backward = function() {
        add(self$w, 2 * colMeans(prediction$x * error))
        add(self$b, 2 * mean(error))
      })
    },
    set_optimizers = function(...) stand_in_optimizer(self$parameters, ...),
    state_dict = function() lapply(self$parameters, value_of),
    load_state_dict = function(state) Map(assign, "value", state, self$parameters)
  )
  methods <- utils::modifyList(methods, list(...))
  module <- do.call(torch::nn_module, c("line", methods, parent_env = parent.frame()))
  luz::setup(module, metrics = metrics)
}

stand_in_accelerator <- list(device = "cpu", prepare = function(...) list(...))

fit_stand_in <- function(..., module = stand_in_module(), epochs = 2, data = stand_in_loader(),
                         valid_data = stand_in_loader(2)) {
  luz::fit(
    module, data,
    epochs = epochs, valid_data = valid_data, callbacks = list(...),
    accelerator = stand_in_accelerator, verbose = FALSE
  )
}

# A callback whose hooks are functions of `ctx`.
on_hooks <- function(...) {
  callback <- luz::luz_callback("test_callback")()
  list2env(lapply(list(...), function(hook) function() hook(callback$ctx)), callback)
}

# A callback that runs `action` once, after the given batch of the given epoch.
at_batch <- function(epoch, iter, action) {
  on_hooks(on_train_batch_end = function(ctx) if (ctx$epoch == epoch && ctx$iter == iter) action())
}

constant_metric <- function(abbrev, value) {
  luz::luz_metric(
    abbrev = abbrev, initialize = function() NULL, update = function(...) NULL,
    compute = function() value, format = function(value) ""
  )()
}

recorded <- function(fitted, set, metric = "loss") {
  vapply(fitted$records$metrics[[set]], `[[`, 1, metric)
}

# One curve, as values named by their steps.
curve_of <- function(logdir, run, tag, purge = FALSE) {
  scalars <- read_scalars(logdir, purge = purge)
  scalars <- scalars[scalars$run == run & scalars$tag == tag, ]
  stats::setNames(scalars$value, scalars$step)
}

expect_curve <- function(logdir, run, tag, values, steps = seq_along(values)) {
  expected <- stats::setNames(as.double(values), steps)
  testthat::expect_equal(curve_of(logdir, run, tag), expected, tolerance = 1e-6)
}

tags_of <- function(logdir, run) {
  events <- collect_events(logdir, type = "summary")
  unique(events$tag[events$run == run])
}

status_of <- function(logdir) read_trials(logdir)$status

# A logdir's scalars as TensorBoard has them, in 32 bits.
as_served <- function(logdir) {
  scalars <- sort_scalars(read_scalars(logdir))
  scalars$value <- float32(scalars$value)
  scalars
}
