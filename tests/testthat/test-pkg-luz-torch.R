# The callback on real tensors.

real_module <- function(..., optimizer = torch::optim_adam) {
  self <- NULL # R6 supplies it.
  module <- torch::nn_module(
    "net",
    initialize = function() {
      self$body <- torch::nn_sequential(
        torch::nn_linear(3, 5), torch::nn_batch_norm1d(5), torch::nn_dropout(0.3)
      )
      self$head <- torch::nn_linear(5, 1)
      self$head$bias$requires_grad_(FALSE)
    },
    forward = function(x) self$head(self$body(x)),
    ...
  )
  luz::setup(module, torch::nnf_mse_loss, optimizer, metrics = list(luz::luz_metric_mae()))
}

fit_real <- function(..., module = real_module(), epochs = 2) {
  testthat::skip_if_not_installed("luz")
  withr::local_seed(1)
  torch::local_torch_manual_seed(1)
  data <- torch::tensor_dataset(torch::torch_randn(32, 3), torch::torch_randn(32, 1))
  # The targets are noise, so the diagnosis is right to say that nothing was learnt.
  fitted <- suppressMessages(classes = "tfevents_message_diagnosis", luz::fit(
    module, data,
    epochs = epochs, valid_data = data, callbacks = list(...), verbose = FALSE,
    dataloader_options = list(batch_size = 8), accelerator = luz::accelerator(cpu = TRUE)
  ))
  fitted$outcome <- list(
    lapply(fitted$model$state_dict(), as.array), stats::runif(1), torch::torch_rand(1)$item()
  )
  fitted
}

test_that("real training is the same with everything logged", {
  skip_without_real_tensors()
  meddle <- function(ctx) {
    ctx$model$train()
    list(sample = ctx$model(torch::torch_randn(4, 3))$mean(), draw = stats::runif(1))
  }
  for (optimizer in list(torch::optim_adam, torch::optim_ignite_adamw)) {
    logdir <- local_test_logdir()
    module <- real_module(optimizer = optimizer)
    norms <- NULL
    spy <- on_hooks(on_train_batch_before_step = function(ctx) {
      trained <- Filter(function(p) p$requires_grad, ctx$model$parameters)
      norms <<- c(norms, sqrt(sum(unlist(lapply(trained, function(p) as.array(p$grad)))^2)))
    })
    callback <- luz_callback_tensorboard(logdir, TRUE, every = 2, gradients = TRUE, extra = meddle)
    expect_silent(fitted <- fit_real(callback, spy, module = module))
    expect_identical(fitted$outcome, fit_real(module = module)$outcome)

    expect_curve(logdir, "valid", "mae", recorded(fitted, "valid", "mae"))
    expect_curve(logdir, "train", "batch/gradient_norm", norms[c(2, 4, 6, 8)], c(2, 4, 6, 8))
    expect_equal(
      mean(curve_of(logdir, "train", "batch/loss")), mean(recorded(fitted, "train")),
      tolerance = 1e-6
    )
    expect_length(curve_of(logdir, "train", "batch/sample"), 4)
    expect_equal(tags_of(logdir, "weights"), names(fitted$model$parameters))
    expect_equal(setdiff(tags_of(logdir, "weights"), tags_of(logdir, "gradients")), "head.bias")
  }
})

test_that("a real custom step() with two optimizers has gradients", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  module <- real_module(
    optimizer = NULL,
    set_optimizers = function() {
      list(
        body = torch::optim_ignite_sgd(self$body$parameters, 0.1),
        head = torch::optim_sgd(list(self$head$weight), 0.2)
      )
    },
    step = function() {
      ctx$pred <- self$forward(ctx$input)
      ctx$loss <- self$loss(ctx$pred, ctx$target)
      if (ctx$training) {
        ctx$loss$backward()
        self$last_norm <- self$head$weight$grad$norm()$item()
        for (optimizer in ctx$optimizers) {
          optimizer$step()
          optimizer$zero_grad()
        }
      }
    }
  )
  callback <- luz_callback_tensorboard(logdir, every = 4, gradients = TRUE)
  expect_silent(fitted <- fit_real(callback, module = module, epochs = 1))
  expect_curve(logdir, "train", "gradient_norm/head.weight", fitted$model$last_norm)
  expect_gt(curve_of(logdir, "train", "gradient_norm/body.0.weight"), 0)
  expect_curve(logdir, "train", "lr/head", 0.2)
  expect_curve(logdir, "train", "batch/loss", recorded(fitted, "train"), steps = 4)
  expect_identical(fitted$outcome, fit_real(module = module, epochs = 1)$outcome)
})

test_that("the callback's state survives a real checkpoint, beside a real scheduler", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  state <- withr::local_tempfile()
  fit <- function(crash_at) {
    fit_real(
      luz::luz_callback_lr_scheduler(torch::lr_step, step_size = 1, gamma = 0.5),
      luz_callback_tensorboard(logdir, every = 3), luz::luz_callback_auto_resume(state),
      at_batch(crash_at, 3, function() stop("crash")),
      epochs = 3
    )
  }
  expect_error(fit(crash_at = 2), "crash")
  expect_silent(fit(crash_at = 0))
  expect_named(curve_of(logdir, "train", "batch/loss", purge = TRUE), c("3", "6", "9", "12"))
  expect_curve(logdir, "train", "lr", 0.001 / c(1, 2, 4))
  expect_equal(read_trials(logdir)$status, "success")
})

test_that("a real fit in a trial is one trial after a crash, and a failure after Ctrl-C", {
  skip_without_real_tensors()
  root <- local_test_logdir()
  state <- withr::local_tempfile()
  run_trial <- function(name, ...) {
    with_trial(root, list(size = 3), fit_real(luz_callback_tensorboard(), ..., epochs = 3), name)
  }
  crash_in <- function(epoch) at_batch(epoch, 3, function() stop("crash"))
  expect_error(run_trial("a", luz::luz_callback_auto_resume(state), crash_in(2)), "crash")
  run_trial("a", luz::luz_callback_auto_resume(state), crash_in(0))
  expect_named(curve_of(root, "a/valid", "loss"), as.character(1:3))

  run_trial("b", at_batch(2, 3, function() {
    ps::ps_interrupt(ps::ps_handle())
    Sys.sleep(5)
  }))
  expected <- data.frame(
    run = c("a", "b"), state = c("success", "failure"), error = c(NA, "Interrupted")
  )
  expect_equal(as.data.frame(list_runs(root))[names(expected)], expected)
})

test_that("real NaN weights give one warning", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  spoil <- on_hooks(on_fit_begin = function(ctx) ctx$model$head$weight$fill_(NaN))
  callback <- luz_callback_tensorboard(logdir, histograms = TRUE, gradients = TRUE)
  expect_length(warnings_of(fit_real(spoil, callback)), 1)
  expect_curve(logdir, "train", "non_finite_gradients", 4 * c(35, 35))
})

test_that("luz's own callback and log_history() agree with ours on a real fit", {
  skip_without_real_tensors()
  root <- local_test_logdir()
  fitted <- fit_real(
    luz_callback_tensorboard(file.path(root, "ours"), histograms = TRUE),
    luz::luz_callback_tfevents(file.path(root, "luz"), histograms = TRUE)
  )
  log_history(fitted, run = "history")
  for (other in c("luz/valid", "history/valid")) {
    expect_equal(curve_of(root, other, "mae"), curve_of(root, "ours/valid", "mae"))
  }
  histograms <- function(run) {
    value(collect_events(file.path(root, run, "weights"), type = "summary")$summary, as_list = TRUE)
  }
  expect_equal(histograms("ours"), histograms("luz"))
})

test_that("a real NaN is traced to its module, and the replay changes nothing", {
  skip_without_real_tensors()
  self <- NULL # R6 supplies it.
  # Dividing by what dropout has zeroed fails only with the batch's own random numbers.
  fragile <- torch::nn_module("fragile", forward = function(x) {
    x / torch::nnf_dropout(torch::torch_ones(1), 0.2, self$training)
  })
  add_fragile <- on_hooks(on_fit_begin = function(ctx) ctx$model$body$add_module("3", fragile()))
  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, watch = list(every = 1, activations = TRUE))
  warnings <- warnings_of(fitted <- fit_real(add_fragile, callback, epochs = 3))
  expect_length(warnings, 1)
  expect_match(warnings, 'not finite is "body.3" (fragile)', fixed = TRUE)
  first <- names(which(!is.finite(curve_of(logdir, "watch", "gradient_norm"))))[[1]]
  expect_match(warnings, sprintf("at update %s ", first))
  expect_identical(fitted$outcome, fit_real(add_fragile, epochs = 3)$outcome)
  expected <- list(optimizer = "optim_adam", batch_size = 8, epochs = 3)
  expect_equal(as.list(read_trials(logdir))[names(expected)], expected)
})

test_that("an overflow of 16 bits under autocast is traced to its module", {
  skip_without_real_tensors()
  half <- torch::torch_float16()
  inflate <- on_hooks(on_fit_begin = function(ctx) ctx$model$head$weight$detach()$fill_(6e4))
  context <- NULL
  autocast <- on_hooks(
    on_train_batch_begin = function(ctx) context <<- torch::set_autocast("cpu", half),
    on_train_batch_after_loss = function(ctx) torch::unset_autocast(context)
  )
  own_step <- real_module(step = function() {
    torch::with_autocast(device_type = "cpu", dtype = torch::torch_float16(), {
      ctx$pred <- self$forward(ctx$input)
      ctx$loss <- self$loss(ctx$pred, ctx$target)
    })
  })
  fit <- function(...) fit_real(luz_callback_tensorboard(local_test_logdir()), inflate, ...)
  expect_warning(fit(autocast), 'not finite is "head"')
  expect_warning(expect_warning(fit(module = own_step), 'not finite is "head"'), "was not called")
  expect_null(autocast_dtype("cpu"))
})

test_that("a real backward pass is blamed, and stopped before the weights change", {
  skip_without_real_tensors()
  model <- NULL
  # The slope of a square root at 0 is infinite.
  spoil <- on_hooks(on_train_batch_before_backward = function(ctx) {
    model <<- ctx$model
    if (ctx$iter == 3) torch::with_enable_grad(ctx$loss_grad <- (ctx$loss_grad * 0)$sqrt())
  })
  callback <- luz_callback_tensorboard(local_test_logdir(), watch = list(on_non_finite = "stop"))
  expect_refused(fit_real(spoil, callback), "update 3 .*backward pass", "non_finite")
  expect_true(is_finite_data(model$parameters))
})

test_that("log_history() takes a real search for the learning rate", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  data <- torch::tensor_dataset(torch::torch_randn(64, 3), torch::torch_randn(64, 1))
  records <- luz::lr_finder(real_module(), data, steps = 5, verbose = FALSE)
  log_history(records)
  expect_curve(logdir, ".", "lr", records$lr)
})
