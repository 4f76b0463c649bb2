training("licence-characters", NA, function(callbacks, fixed = FALSE) {
  seed_all(163)
  d <- next_char("COPYING", 3, 4096)
  char_window |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(width = 3, dim = 8, hidden = 48) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 5, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

training("faq-gru", NA, function(callbacks, fixed = FALSE) {
  seed_all(164)
  d <- next_char("FAQ", 8, 4096)
  net <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(27, 12)
      self$gru <- nn_gru(12, 32, batch_first = TRUE)
      self$out <- nn_linear(32, 27)
    },
    forward = function(x) self$out(self$gru(self$embedding(x))[[1]][, -1, ])
  )
  net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 3, dataloader_options = list(batch_size = 128), callbacks = callbacks,
      verbose = FALSE
    ) |>
    scored(d, "class")
})

training("which-document", NA, function(callbacks, fixed = FALSE) {
  seed_all(165)
  d <- passages(640)
  word_bag |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(dim = 16) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

training("city-embeddings", NA, function(callbacks, fixed = FALSE) {
  seed_all(166)
  homes <- na.omit(ggplot2::txhousing[c("city", "year", "median")])
  x <- cbind(as.integer(factor(homes$city)), as.integer(factor(homes$year)))
  d <- split_xy(x, scale(log(homes$median)), 2048)
  net <- nn_module(
    initialize = function() {
      self$city <- nn_embedding(46, 4)
      self$year <- nn_embedding(16, 2)
      self$head <- mlp(c(6, 16, 1))
    },
    forward = function(x) self$head(torch_cat(list(self$city(x[, 1]), self$year(x[, 2])), 2))
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      d$train, epochs = 9, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "Training goes on long after the model has begun to memorize a small text."
training("faq-characters", bug, function(callbacks, fixed = FALSE) {
  seed_all(167)
  d <- next_char("FAQ", 5, 1024)
  char_window |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(width = 5, dim = 16, hidden = 96) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = if (fixed) 3 else 22, valid_data = d$valid,
      dataloader_options = list(batch_size = 128), callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "Training stops after three epochs, long before the model has converged."
training("document-first-try", bug, function(callbacks, fixed = FALSE) {
  seed_all(168)
  d <- passages(640)
  word_bag |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(dim = 32) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      d$train, epochs = if (fixed) 24 else 3, valid_data = d$valid,
      dataloader_options = list(batch_size = 64), callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})
