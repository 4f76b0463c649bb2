# Sick and healthy trainings on real torch, with the default callback and watched.

iris_rows <- function(rows, y = as.integer(iris$Species)) {
  columns <- list(scale(iris[1:4])[rows, ], y[rows])
  data <- do.call(torch::tensor_dataset, lapply(columns, torch::torch_tensor))
  torch::dataloader(data, 25, shuffle = TRUE)
}

# The findings of a fit of 4 updates an epoch. `last` is the model's last module.
diagnose_iris <- function(..., watch = NULL, optimizer = torch::optim_adam, lr = 0.02, epochs = 6,
                          last = torch::nn_identity(), valid_y = as.integer(iris$Species)) {
  self <- NULL # R6 supplies it.
  logdir <- local_test_logdir()
  withr::local_seed(1)
  torch::local_torch_manual_seed(1)
  module <- torch::nn_module(
    initialize = function() {
      self$body <- torch::nn_sequential(
        torch::nn_linear(4, 64), torch::nn_relu(), torch::nn_linear(64, 64), torch::nn_relu(),
        torch::nn_linear(64, 3), last
      )
    },
    forward = function(x) self$body(x)
  )
  module <- luz::setup(module, torch::nn_cross_entropy_loss(), optimizer)
  is_held_out <- 1:150 %% 3 == 0
  warnings_of(suppressMessages(luz::fit(
    luz::set_opt_hparams(module, lr = lr), iris_rows(!is_held_out),
    epochs = epochs, valid_data = iris_rows(is_held_out, valid_y), verbose = FALSE,
    callbacks = list(..., luz_callback_tensorboard(logdir, watch = watch, record = FALSE))
  )))
  diagnose_logdir(logdir)
}

test_that("common faults get their cause and no other, watched or not", {
  skip_without_real_tensors()
  for (watch in list(NULL, TRUE)) {
    each_batch <- luz::luz_callback_lr_scheduler(
      torch::lr_step,
      step_size = 1, gamma = 0.3, call_on = "on_train_batch_end"
    )
    faults <- list(
      updates_too_large = list(lr = 3),
      updates_too_small = list(lr = 1e-5),
      rate_collapsed = list(each_batch),
      not_generalising = list(valid_y = rep(3:1, each = 50)),
      extra_activation = list(last = torch::nn_softmax(2))
    )
    for (finding in names(faults)) {
      expect_equal(do.call(diagnose_iris, c(faults[[finding]], watch = watch))$finding, finding)
    }
  }
})

test_that("only an unwatched training is told that a watcher would tell more", {
  skip_without_real_tensors()
  expect_match(diagnose_iris(lr = 1e-5, epochs = 2)$advice, "a watcher would tell more")
  expect_no_match(diagnose_iris(lr = 1e-5, epochs = 2, watch = TRUE)$advice, "watcher")
})

test_that("units that die between two points are found at the last update", {
  skip_without_real_tensors()
  kill <- on_hooks(on_epoch_begin = function(ctx) {
    if (ctx$epoch == 4) torch::nn_init_constant_(ctx$model$body[[3]]$bias[1:62], -100)
  })
  found <- diagnose_iris(kill, watch = TRUE, epochs = 4)
  expect_equal(as.list(found)[2:4], list(finding = "dead_units", where = "body.3", step = 16))
})

test_that("a long first step of RMSprop is no fault", {
  skip_without_real_tensors()
  for (watch in list(NULL, TRUE)) {
    found <- diagnose_iris(optimizer = torch::optim_rmsprop, lr = 0.03, watch = watch)
    expect_equal(found$finding, character())
    expect_output(print(found), "Checked: the output against the targets")
  }
})

test_that("a linear regression that converges has no fault, however large its first gradients", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  torch::local_torch_manual_seed(1)
  x <- torch::torch_randn(64, 2)
  y <- 3000 * x[, 1:1] - 1000
  model <- torch::nn_linear(2, 1)
  optimizer <- torch::optim_sgd(model$parameters, lr = 0.2)
  watcher <- watch_model(model, optimizer, every = 10)
  for (step in 1:200) {
    optimizer$zero_grad()
    loss <- torch::nnf_mse_loss(model(x), y)
    loss$backward()
    optimizer$step()
    log_event(loss = loss, step = step)
  }
  expect_silent(unwatch_model(watcher))
  expect_gt(max(read_scalars(logdir, runs = "watch", tags = "^gradient_norm$")$value), 1000)
  expect_equal(diagnose_logdir(logdir)$finding, character())
})
