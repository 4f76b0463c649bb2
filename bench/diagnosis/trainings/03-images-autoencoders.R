training("volcano-conv-autoencoder", NA, function(callbacks, fixed = FALSE) {
  seed_all(155)
  x <- patches(1200)
  d <- split_xy(x, x, 640)
  net <- nn_module(
    initialize = function() {
      self$encoder <- nn_sequential(nn_conv2d(1, 4, 4, stride = 4), nn_tanh())
      self$decoder <- nn_conv_transpose2d(4, 1, 4, stride = 4)
    },
    forward = function(x) self$decoder(self$encoder(x))
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("soil-autoencoder", NA, function(callbacks, fixed = FALSE) {
  seed_all(156)
  d <- reconstruct(MASS::gilgais, 256)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(9, 16, 3, 16, 9), act = nn_tanh) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 20, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

training("volcano-denoise", NA, function(callbacks, fixed = FALSE) {
  seed_all(157)
  x <- patches(900)
  d <- split_xy(x + rnorm(length(x), sd = 0.5), x, 384)
  net <- nn_module(
    initialize = function() {
      self$conv1 <- nn_conv2d(1, 8, 3, padding = 1)
      self$conv2 <- nn_conv2d(8, 1, 3, padding = 1)
    },
    forward = function(x) self$conv2(nnf_relu(self$conv1(x)))
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_rmsprop, metrics = list(luz_metric_mae())) |>
    set_opt_hparams(lr = 0.002) |>
    fit(d$train, epochs = 10, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

training("volcano-slopes", NA, function(callbacks, fixed = FALSE) {
  seed_all(158)
  d <- slopes(640)
  slope_cnn |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_sgd,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_opt_hparams(lr = 0.03, momentum = 0.9) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

training("volcano-transfer", NA, function(callbacks, fixed = FALSE) {
  seed_all(159)
  d <- slopes(512)
  coarse <- slopes(512)
  coarse$train[[2]] <- (coarse$train[[2]] > 2)$to(dtype = torch_long()) + 1L
  pretrained <- slope_cnn()
  opt <- optim_adam(pretrained$parameters, lr = 0.02)
  for (i in 1:20) {
    opt$zero_grad()
    nnf_cross_entropy(pretrained(coarse$train[[1]]), coarse$train[[2]])$backward()
    opt$step()
  }
  opt$zero_grad()
  net <- nn_module(
    initialize = function() {
      self$features <- pretrained$features
      for (p in self$features$parameters) p$requires_grad_(FALSE)
      self$classifier <- nn_linear(72, 4)
    },
    forward = function(x) self$classifier(self$features(x))
  )
  net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "The decoder ends in a sigmoid although the data are standardized, not in [0, 1]."
training("soil-sigmoid-decoder", bug, function(callbacks, fixed = FALSE) {
  seed_all(160)
  d <- reconstruct(MASS::gilgais, 256)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(9, 16, 4, 16, 9), act = nn_elu, last = if (fixed) NULL else nn_sigmoid) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 18, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

bug <- "The log-softmax runs over the batch, with dim = 1 copied from Python."
training("volcano-log-softmax", bug, function(callbacks, fixed = FALSE) {
  seed_all(161)
  d <- slopes(640)
  net <- nn_module(
    initialize = function() self$cnn <- slope_cnn(),
    forward = function(x) nnf_log_softmax(self$cnn(x), dim = if (fixed) 2 else 1)
  )
  net |>
    setup(loss = nn_nll_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "The code is detached before the decoder, so the encoder never learns."
training("cells-autoencoder", bug, function(callbacks, fixed = FALSE) {
  seed_all(162)
  d <- reconstruct(MASS::biopsy[2:10], 480)
  net <- nn_module(
    initialize = function() {
      self$encoder <- mlp(c(9, 16, 3))
      self$decoder <- mlp(c(3, 16, 9))
    },
    forward = function(x) {
      code <- self$encoder(x)
      self$decoder(if (fixed) code else code$detach())
    }
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 12, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})
