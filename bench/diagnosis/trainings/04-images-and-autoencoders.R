aspect_net <- nn_module(
  initialize = function(dropout = 0, softmax = FALSE) {
    self$features <- nn_sequential(nn_conv2d(1, 6, 3), nn_relu(), nn_max_pool2d(2), nn_flatten())
    self$head <- nn_sequential(nn_dropout(dropout), nn_linear(54, 4))
    self$output <- if (softmax) nn_softmax(2) else nn_identity()
  },
  forward = function(x) self$output(self$head(self$features(x)))
)

training("aspect-convnet", NA, function(callbacks, fixed = FALSE) {
  seed_all(401)
  data <- aspect_data(1200)
  fitted <- aspect_net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(dropout = 0.25) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 48, TRUE),
      epochs = 10, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("aspect-double-softmax", "softmax before cross entropy", function(callbacks,
                                                                           fixed = FALSE) {
  seed_all(402)
  data <- aspect_data(1200)
  fitted <- aspect_net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_sgd) |>
    set_hparams(softmax = !fixed) |>
    set_opt_hparams(lr = 0.01, momentum = 0.9) |>
    fit(loader(data$train, 32, TRUE), epochs = 8, callbacks = callbacks, verbose = FALSE)
  score_classes(fitted, data, link = if (fixed) identity else log)
})

training("aspect-no-update", "optimizer step() never called", function(callbacks, fixed = FALSE) {
  seed_all(403)
  data <- aspect_data(1000)
  net <- nn_module(
    inherit = aspect_net,
    step = function() {
      ctx$pred <- ctx$model(ctx$input)
      loss <- nnf_cross_entropy(ctx$pred, ctx$target)
      if (ctx$training) {
        optimizer <- ctx$optimizers[[1]]
        optimizer$zero_grad()
        loss$backward()
        if (fixed) optimizer$step() else optimizer$step
      }
      ctx$loss <- list(loss$detach())
    }
  )
  fitted <- net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_rmsprop) |>
    set_hparams(dropout = 0.1) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 6, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("volcano-denoiser", NA, function(callbacks, fixed = FALSE) {
  seed_all(404)
  clean <- (volcano_patches(800) - 94) / 101
  data <- split_data(clean + rnorm(length(clean), sd = 0.1), clean)
  net <- nn_module(
    initialize = function() {
      self$net <- nn_sequential(
        nn_conv2d(1, 8, 4, stride = 2, padding = 1), nn_relu(),
        nn_conv_transpose2d(8, 1, 4, stride = 2, padding = 1), nn_sigmoid()
      )
    },
    forward = function(x) self$net(x)
  )
  fitted <- net |>
    setup(loss = nn_bce_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 10, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("volcano-tiny-loss", NA, function(callbacks, fixed = FALSE) {
  seed_all(405)
  patches <- volcano_patches(1000, size = 6)
  kilometres <- matrix(patches - apply(patches, 1, mean), 1000) / 1000
  data <- split_data(kilometres, kilometres)
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(36, 8, 36), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.02) |>
    fit(loader(data$train, 64, TRUE), epochs = 25, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("boston-sigmoid-decoder", "sigmoid decoder, standardised data", function(callbacks,
                                                                                  fixed = FALSE) {
  seed_all(406)
  data <- standardise(unlabelled_data(MASS::Boston), c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(14, 4, 14), activation = nn_tanh, output = if (!fixed) nn_sigmoid) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 48, TRUE),
      epochs = 25, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

variational_net <- nn_module(
  initialize = function(width) {
    self$encoder <- nn_sequential(nn_linear(width, 16), nn_relu(), nn_linear(16, 4))
    self$decoder <- nn_linear(2, width)
  },
  forward = function(x) {
    code <- self$encoder(x)
    center <- code[, 1:2]
    log_var <- code[, 3:4]
    self$divergence <- 0.5 * (center^2 + log_var$exp() - 1 - log_var)$sum()
    noise <- if (self$training) torch_randn_like(center) * (log_var / 2)$exp() else 0
    self$decoder(center + noise)
  },
  loss = function(input, target) {
    error <- nnf_mse_loss(ctx$model(ctx$input), target, reduction = "sum")
    error + self$divergence
  }
)

training("biopsy-vae", NA, function(callbacks, fixed = FALSE) {
  seed_all(407)
  data <- standardise(unlabelled_data(MASS::biopsy[2:10]), c("x", "y"))
  fitted <- variational_net |>
    setup(optimizer = optim_adam) |>
    set_hparams(width = 9) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 15, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})
