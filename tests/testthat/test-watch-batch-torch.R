# The checks of the default luz callback on real tensors.

real_fit <- function(last = identity, loss = torch::nn_mse_loss(), y = matrix(sin(1:64)),
                     outputs = 1, callbacks = list(luz_callback_tensorboard(logdir)), ...) {
  self <- NULL # R6 supplies it.
  logdir <- local_test_logdir(parent.frame())
  withr::local_seed(1)
  torch::local_torch_manual_seed(1)
  methods <- utils::modifyList(list(
    initialize = function() {
      self$body <- torch::nn_sequential(
        torch::nn_linear(2, 8), torch::nn_relu(), torch::nn_dropout()
      )
      self$head <- torch::nn_linear(8, outputs)
    },
    forward = function(x) last(self$head(self$body(x)))
  ), list(...))
  module <- do.call(torch::nn_module, c("net", methods, parent_env = environment()))
  data <- lapply(list(cbind(sin(1:64), cos(1:64)), y), torch::torch_tensor)
  data <- torch::dataloader(do.call(torch::tensor_dataset, data), 16, shuffle = TRUE)
  warnings <- warnings_of(fitted <- luz::fit(
    luz::setup(module, loss, torch::optim_adam), data,
    epochs = 1, valid_data = data, callbacks = callbacks, verbose = FALSE
  ))
  list(
    warnings = warnings, logdir = logdir, weights = lapply(fitted$model$parameters, as.array),
    findings = if (dir.exists(logdir)) diagnose_logdir(logdir)$finding
  )
}

test_that("torch's losses are recognised, and the checks leave the training as it is", {
  skip_without_real_tensors()
  labels <- matrix(as.double(sin(1:64) > 0.5))
  classes <- rep_len(c(1L, 2L, 2L, 3L), 64)
  cases <- list(
    list(), list(loss = torch::nn_l1_loss()), list(loss = torch::nn_smooth_l1_loss()),
    list(last = function(x) x$squeeze(2), y = sin(1:64)),
    list(loss = function(x, y) torch::nnf_mse_loss(x[, 1], y), y = sin(1:64)),
    list(last = torch::torch_sigmoid, loss = torch::nn_bce_loss(), y = labels),
    list(loss = torch::nn_bce_with_logits_loss(), y = labels),
    list(loss = torch::nn_cross_entropy_loss(), y = classes, outputs = 3),
    list(last = torch::nn_log_softmax(2), loss = torch::nn_nll_loss(), y = classes, outputs = 3)
  )
  for (case in cases) {
    fit <- do.call(real_fit, case)
    expect_equal(c(fit$warnings, fit$findings), character())
    baselines <- read_scalars(fit$logdir, tags = "constant_baseline")$value
    expect_equal(baselines, rep(baselines[[1]], 2), tolerance = 1e-5)
  }
  expect_equal(baselines[[1]], 1.5 * log(2), tolerance = 1e-5)
  expect_identical(do.call(real_fit, c(case, list(callbacks = list())))$weights, fit$weights)
})

test_that("each certain fault is found on real tensors", {
  skip_without_real_tensors()
  # nn_module() gives a method an environment of its own, so this one can't close over `update`.
  own_step <- function(update) {
    eval(bquote(function() {
      ctx$loss <- self$loss(self$forward(ctx$input), ctx$target)
      if (ctx$training) {
        ctx$loss$backward()
        .(substitute(update))
      }
    }))
  }
  faults <- list(
    no_updates = list(step = own_step(ctx$opt$zero_grad())),
    gradients_not_zeroed = list(step = own_step(ctx$opt$step())),
    broadcast_target = list(loss = torch::nn_l1_loss(), y = sin(1:64)),
    extra_activation = list(
      last = function(x) torch::torch_sigmoid(x)[, 1]$view(-1),
      loss = torch::nn_bce_with_logits_loss(), y = as.double(sin(1:64) > 0)
    ),
    missing_log_softmax = list(loss = torch::nn_nll_loss(), y = rep(1:2, 32), outputs = 2),
    unreachable_targets = list(last = torch::nnf_relu),
    no_gradient = list(forward = function(x) self$head(self$body(x)$detach())),
    eval_mode = list(forward = function(x) self$eval()$head(self$body(x))),
    missing_activation = list(initialize = function() {
      self$body <- torch::nn_linear(2, 8)
      self$head <- torch::nn_linear(8, 1)
    }),
    constant_weights = list(initialize = function() {
      self$body <- torch::nn_sequential(torch::nn_linear(2, 8), torch::nn_tanh())
      self$head <- torch::nn_linear(8, 1)
      for (p in self$parameters) torch::nn_init_zeros_(p)
    }),
    unregistered_parameters = list(
      initialize = function() {
        self$layers <- list(torch::nn_linear(2, 8))
        self$head <- torch::nn_linear(8, 1)
      },
      forward = function(x) self$head(self$layers[[1]](x)$relu())
    ),
    batch_as_time = list(
      initialize = function() self$rnn <- torch::nn_gru(1, 1),
      forward = function(x) self$rnn(x$unsqueeze(3))[[1]][, -1, ]
    )
  )
  for (finding in names(faults)) {
    fit <- do.call(real_fit, faults[[finding]])
    expect_equal(fit$findings, finding)
    expect_length(fit$warnings, 1)
  }
})
