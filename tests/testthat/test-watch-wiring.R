# The line of helper-luz.R, with more in it. `prepare` changes the model as the fit begins.
wired_fit <- function(prepare = identity, ..., env = parent.frame()) {
  module <- stand_in_module(set_optimizers = function() {
    prepare(self)
    stand_in_optimizer(self$parameters[c("w", "b")])
  })
  checked_fit(module = module, ..., env = env)
}

with_gradient <- function(x, gradient = 1) {
  x$grad <- gradient
  x
}

test_that("layers in a plain list are found if they get a gradient and no optimizer has them", {
  local_stand_ins()
  layer <- stand_in_layer(weight = 1)
  hide <- function(model) model$hidden <- list(1:3, list(layer))
  expect_no_fault(wired_fit(hide))
  with_gradient(layer$weight)
  fit <- wired_fit(hide)
  expect_fault(fit, "unregistered_parameters", 'does not see the parameters in "hidden"')
  expect_equal(fit$found$where, "hidden")

  expect_no_fault(wired_fit(function(model) model$both <- list(model$w)))
  loose <- function(model) model$scale <- with_gradient(stand_in(1))
  expect_fault(wired_fit(loose), "unregistered_parameters", '"scale"')
  expect_no_fault(wired_fit(function(model) model$last <- with_gradient(made_by(1, "Mul"))))
})

test_that("the default callback finds parameters that no optimizer holds or no gradient reaches", {
  local_stand_ins()
  extra <- function(model) model$register_parameter("v", with_gradient(stand_in(1)))
  expect_fault(wired_fit(extra), "not_in_optimizer", 'No optimizer holds .*"v"')

  drop_gradient <- function(until) {
    on_hooks(on_train_batch_before_step = function(ctx) {
      if (ctx$epoch < until) assign("grad", NULL, ctx$model$b)
    })
  }
  expect_fault(checked_fit(drop_gradient(Inf)), "no_gradient", 'no gradient .*: "b"')
  late <- checked_fit(drop_gradient(2))
  expect_curve(late$logdir, "layers", "no_gradient/b", c(1, 0), c(1, 5))
  expect_equal(nrow(late$found), 0)

  zero <- on_hooks(on_train_batch_before_step = function(ctx) {
    for (p in ctx$model$parameters) p$grad <- 0 * p$grad
  })
  expect_fault(checked_fit(zero), "no_gradient", '"w", "b"')
})

test_that("a step that is never taken is found after one epoch, and a late one clears it", {
  local_stand_ins()
  stepping_from <- function(epoch, by_hand = FALSE) {
    stand_in_module(step = function() {
      ctx$loss <- self$loss(self$forward(ctx$input), ctx$target)
      if (ctx$training) {
        ctx$loss$backward()
        if (ctx$epoch >= epoch) ctx$opt$step()
        if (by_hand) assign("value", self$w$value - 0.1 * self$w$grad, self$w)
        ctx$opt$zero_grad()
      }
    })
  }
  fit <- checked_fit(module = stepping_from(Inf), epochs = 6)
  expect_fault(fit, "no_updates", "was not called", step = 4)
  expect_match(fit$found$evidence, '"train/loss" is at 3.94')
  expect_equal(nrow(checked_fit(module = stepping_from(2))$found), 0)
  expect_no_fault(checked_fit(module = stepping_from(Inf, by_hand = TRUE)))

  x <- local_watched()
  log_flat_loss(x$logdir)
  expect_equal(diagnose_logdir(x$logdir)$finding, "no_updates")
})

test_that("updates in evaluation mode are a fault only for a model that has a use for the mode", {
  local_stand_ins()
  forget <- at_batch(2, 1, function() model$eval())
  for (class in c("nn_dropout_nd", "nn_batch_norm_", "nn_relu")) {
    add <- function(self) {
      self$layer <- stand_in_layer(class)
      model <<- self
    }
    model <- NULL
    fit <- wired_fit(add, forget)
    if (class == "nn_relu") expect_no_fault(fit) else expect_fault(fit, "eval_mode", "mode", 6)
  }
  freeze <- on_hooks(on_train_batch_begin = function(ctx) ctx$model$norm$eval())
  expect_no_fault(wired_fit(function(self) self$norm <- stand_in_layer("nn_batch_norm_"), freeze))
})

test_that("gradients that carry over from three steps running are not zeroed", {
  local_stand_ins()
  fit_with <- function(carryovers) {
    local_mocked_bindings(trace_gradients = function(parameters) {
      next_one <- carryovers[[1]]
      carryovers <<- carryovers[-1]
      function() next_one
    })
    checked_fit(env = parent.frame())
  }
  expect_fault(fit_with(c(1.9, 0.2, 1.1)), "gradients_not_zeroed", "is added to", step = 4)
  expect_no_fault(fit_with(c(1.9, 0, 0)))
})

test_that("layers whose weights are all alike are a fault, unless one has variety", {
  local_stand_ins()
  warnings_for <- function(...) {
    local_test_logdir()
    layers <- lapply(list(...), function(weight) stand_in_layer(weight = weight))
    model <- do.call(torch::nn_sequential, layers)
    optimizer <- stand_in_optimizer(model$parameters)
    watch_model(model, optimizer)
    warnings_of(step_stand_in(optimizer))
  }
  expect_match(warnings_for(matrix(0, 2, 2), matrix(1, 1, 2), 1:2), "start at one value")
  expect_length(warnings_for(matrix(0, 2, 2), matrix(1:2, 1)), 0)
  expect_length(warnings_for(matrix(0, 2, 2), c(1, 1)), 0)
})

test_that("heavy dropout and weight decay are named only beside harm", {
  local_stand_ins()
  findings <- function(p = 0.5, decay = 0.01, class = NULL) {
    logdir <- local_test_logdir()
    model <- torch::nn_sequential(stand_in_layer(weight = 1), stand_in_layer("nn_dropout_nd"))
    dropout <- model[[2]]
    dropout$p <- p
    groups <- list(list(params = model$parameters, lr = 1, weight_decay = decay))
    optimizer <- stand_in_optimizer(groups = groups)
    class(optimizer) <- c(class, class(optimizer))
    watch_model(model, optimizer)
    expect_silent(step_stand_in(optimizer))
    expect_equal(nrow(diagnose_logdir(logdir)), 0)
    log_flat_loss(logdir)
    diagnose_logdir(logdir)
  }
  expect_match(findings(p = 0.9)$evidence, "^Dropout sets 90% .* is at 0.8")
  expect_equal(findings(decay = 0.5)$finding, "heavy_weight_decay")
  expect_equal(findings(decay = 0.5, class = "optim_adamw")$finding, "not_learning")
})

test_that("each epoch logs how far the weights have moved", {
  local_stand_ins()
  states <- list()
  keep <- function(ctx) states <<- c(states, list(lapply(ctx$model$parameters, value_of)))
  fit <- checked_fit(on_hooks(on_fit_begin = keep, on_train_end = keep))
  ratio <- function(epoch, name) {
    old <- states[[epoch]][[name]]
    sqrt(sum((states[[epoch + 1]][[name]] - old)^2) / sum(old^2))
  }
  # The bias starts at 0.
  expected <- c(ratio(1, "w"), mean(c(ratio(2, "w"), ratio(2, "b"))))
  expect_curve(fit$logdir, "train", "weight_change", expected)
  expect_setequal(list.dirs(fit$logdir, FALSE, FALSE), c("train", "valid"))
})
