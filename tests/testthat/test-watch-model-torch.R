# watch_model() on real tensors.

local_real_network <- function(env = parent.frame()) {
  skip_without_real_tensors()
  withr::local_seed(1, .local_envir = env)
  torch::local_torch_manual_seed(1, .env = env)
  shared <- torch::nn_linear(4, 4)
  torch::nn_sequential(
    torch::nn_linear(3, 4), torch::nn_relu(inplace = TRUE), torch::nn_batch_norm1d(4),
    torch::nn_sequential(shared, torch::nn_dropout(0.2), shared), torch::nn_sigmoid()
  )
}

step_real <- function(model, optimizer, x = torch::torch_randn(8, 3)) {
  optimizer$step(function() {
    optimizer$zero_grad()
    loss <- model(x)$square()$mean()
    loss$backward()
    loss
  })
}

state_of <- function(model) lapply(model$state_dict(), as.array)

test_that("real training is the same, and the numbers are torch's own", {
  skip_without_real_tensors()
  for (make in list(torch::optim_adam, torch::optim_ignite_adamw, torch::optim_lbfgs)) {
    logdir <- local_test_logdir()
    outcome <- function(watch) {
      model <- local_real_network()
      optimizer <- make(model$parameters)
      if (watch) watch_model(model, optimizer, every = 2, activations = TRUE)
      for (i in 1:3) step_real(model, optimizer)
      list(state_of(model), stats::runif(1), torch::torch_rand(1)$item())
    }
    expect_identical(expect_silent(outcome(TRUE)), outcome(FALSE))

    model <- local_real_network()
    optimizer <- make(model$parameters)
    step_real(model, optimizer)
    x <- torch::torch_randn(8, 3)
    hidden <- as.array(model[[1]](x))
    before <- as.array(model[[1]]$weight)
    optimizer$zero_grad()
    random <- torch::torch_get_rng_state()
    model(x)$square()$mean()$backward()
    gradient <- as.array(model[[1]]$weight$grad)
    torch::torch_set_rng_state(random)
    step_real(model, optimizer, x)
    ratio <- sqrt(sum((as.array(model[[1]]$weight) - before)^2) / sum(before^2))
    expected <- c(
      "gradient_norm/0.weight" = sqrt(sum(gradient^2)), "update_ratio/0.weight" = ratio,
      "activation_mean/0" = mean(hidden), "dead/1" = mean(apply(hidden <= 0, 2, all))
    )
    logged <- vapply(names(expected), function(tag) curve_of(logdir, "layers", tag)[["2"]], 1)
    expect_equal(logged, expected, tolerance = 1e-5)
  }
})

test_that("a tapped model is saved, cloned and traced as if it were not", {
  model <- local_real_network()
  logdir <- local_test_logdir()
  optimizer <- torch::optim_sgd(model$parameters, 0.1)
  x <- torch::torch_randn(8, 3)
  operations <- function(traced) gather(read_script(traced)$operations, "op")
  expected <- operations(torch::jit_trace(model, x))
  watch_model(model, optimizer, activations = TRUE)
  model(x)$sum()$backward()
  mean <- model[[1]](x)$mean()$item()

  other <- x + 100
  path <- withr::local_tempfile()
  torch::torch_save(model, path)
  clone <- model$clone(deep = TRUE)
  expect_named(clone$parameters, names(model$parameters))
  for (copy in list(clone, torch::torch_load(path))) {
    expect_identical(state_of(copy), state_of(model))
    copy(other)
    copy[[1]]$weight$detach()$zero_()
    expect_equal(as.array(copy[[1]](x)[1, ]), as.array(copy[[1]]$bias))
  }
  expect_identical(operations(torch::jit_trace(model, other)), expected)
  torch::with_no_grad(model(other))
  optimizer$step()
  expect_curve(logdir, "layers", "activation_mean/0", mean, 0)
  expect_gt(curve_of(logdir, "layers", "weight_norm/0.weight"), 0)
})

test_that("a group that is added later is checked, sparse gradients included", {
  skip_without_real_tensors()
  for (make in list(torch::optim_sgd, torch::optim_ignite_sgd)) {
    local_test_logdir()
    model <- torch::nn_sequential(torch::nn_embedding(5, 2, sparse = TRUE), torch::nn_linear(2, 1))
    optimizer <- make(model[[2]]$parameters, 0.1)
    watch_model(model, optimizer, every = 1, on_non_finite = "stop")
    x <- torch::torch_tensor(1:2)
    expect_warning(step_real(model, optimizer, x), class = "tfevents_warning_not_in_optimizer")
    optimizer$add_param_group(list(params = model[[1]]$parameters))
    expect_silent(step_real(model, optimizer, x))
    before <- state_of(model)
    (model[[1]](x)$sum() * NaN)$backward()
    expect_refused(optimizer$step(), "update 3.\nThey are in 1 of", "non_finite")
    expect_identical(state_of(model), before)
  }
})

test_that("gradients carry over only if nothing zeroes or drops them", {
  skip_without_real_tensors()
  clearers <- list(
    nothing = function(optimizer) NULL,
    zeroed = function(optimizer) optimizer$zero_grad(),
    dropped = function(optimizer) optimizer$zero_grad(set_to_none = TRUE),
    # As a GAN's generator does to its critic.
    written_and_dropped = function(optimizer) {
      for (p in optimizer_parameters(optimizer)) p$grad$add_(1)
      optimizer$zero_grad(set_to_none = TRUE)
    }
  )
  findings <- lapply(clearers, function(clear) {
    logdir <- local_test_logdir()
    model <- torch::nn_linear(3, 1)
    optimizer <- torch::optim_sgd(model$parameters, 0.001)
    watch_model(model, optimizer, histograms = FALSE)
    warnings <- warnings_of(for (i in 1:10) {
      model(torch::torch_ones(2, 3))$square()$mean()$backward()
      optimizer$step()
      clear(optimizer)
    })
    findings <- diagnose_logdir(logdir)$finding
    expect_length(warnings, length(findings))
    findings
  })
  expect_equal(unlist(findings), c(nothing = "gradients_not_zeroed"))
})

test_that("recurrent, convolutional and traced modules can be watched", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  model <- torch::nn_module(
    initialize = function() {
      self$conv <- torch::nn_conv2d(1, 4, 1)
      self$conv$bias$detach()$copy_(torch::torch_tensor(c(-99, 0, 0, 0)))
      self$relu <- torch::nn_relu()
      self$lstm <- torch::nn_lstm(9, 2)
      head <- torch::nn_sequential(torch::nn_linear(2, 1))
      self$head <- torch::jit_trace(head, torch::torch_ones(2))
    },
    forward = function(x) self$head(self$lstm(self$relu(self$conv(x))$view(c(1, 4, 9)))[[1]])
  )()
  optimizer <- torch::optim_sgd(model$parameters, 0.1)
  watch_model(model, optimizer, activations = TRUE)
  x <- torch::torch_randn(1, 1, 3, 3)$abs() * torch::torch_tensor(c(1, -1, 1))
  model$conv$weight$detach()$fill_(1)
  expect_silent(step_real(model, optimizer, x))
  expect_equal(tags_of(logdir, "activations"), c("conv", "relu", "lstm", "head"))
  expect_curve(logdir, "layers", "dead/relu", 0.25, 0)
  expect_equal(tags_of(logdir, "gradients"), names(model$parameters))
})
