token_net <- nn_module(
  initialize = function(vocabulary, context, width = 12, dropout = 0, output = nn_identity) {
    self$net <- nn_sequential(
      nn_embedding(vocabulary, width), nn_flatten(), nn_linear(context * width, 48), nn_relu(),
      nn_dropout(dropout), nn_linear(48, vocabulary), output()
    )
  },
  forward = function(x) self$net(x)
)

training("gpl-next-letter", NA, function(callbacks, fixed = FALSE) {
  seed_all(501)
  data <- next_token_data(read_chars(licence_file("GPL-3")), context = 3, n = 10000)
  fitted <- token_net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adamw, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(vocabulary = 27, context = 3) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 200, TRUE),
      epochs = 4, valid_data = loader(data$valid, 512), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("lgpl-unshifted", "targets not shifted by one", function(callbacks, fixed = FALSE) {
  seed_all(502)
  data <- next_token_data(read_chars(licence_file("LGPL-2.1")), context = 4, n = 6000)
  if (!fixed) {
    data$train$y <- data$train$x[, 4]
    data$valid$y <- data$valid$x[, 4]
  }
  fitted <- token_net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(vocabulary = 27, context = 4, width = 8) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 5, valid_data = loader(data$valid, 512), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("documents-bag", NA, function(callbacks, fixed = FALSE) {
  seed_all(503)
  data <- document_data()
  net <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(300, 16)
      self$head <- nn_linear(16, 3)
    },
    forward = function(x) self$head(self$embedding(x)$mean(dim = 2))
  )
  fitted <- net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_opt_hparams(lr = 0.015) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 8, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("words-overfit", "many epochs on little text", function(callbacks, fixed = FALSE) {
  seed_all(504)
  data <- next_token_data(word_ids(read_words(licence_file("GPL-3")), 150), context = 3, n = 3000)
  fitted <- token_net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_adam) |>
    set_hparams(vocabulary = 150, context = 3, width = 24) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 256, TRUE),
      epochs = if (fixed) 4 else 20, valid_data = loader(data$valid, 512),
      callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("faq-letter-gru", NA, function(callbacks, fixed = FALSE) {
  seed_all(505)
  data <- next_token_data(read_chars(file.path(R.home("doc"), "FAQ")), context = 6, n = 8000)
  net <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(27, 12)
      self$rnn <- nn_gru(12, 32, batch_first = TRUE)
      self$head <- nn_linear(32, 27)
    },
    forward = function(x) self$head(self$rnn(self$embedding(x))[[1]][, -1, ])
  )
  fitted <- net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_rmsprop) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 3, callbacks = c(list(luz_callback_gradient_clip(1)), callbacks), verbose = FALSE
    )
  score_classes(fitted, data)
})

training("documents-batch-first", "batch_first = TRUE forgotten", function(callbacks,
                                                                           fixed = FALSE) {
  seed_all(506)
  data <- document_data(width = 8, size = 150)
  net <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(150, 8)
      self$rnn <- nn_lstm(8, 12, batch_first = fixed)
      self$head <- nn_linear(12, 3)
    },
    forward = function(x) self$head(self$rnn(self$embedding(x))[[1]][, -1, ])
  )
  fitted <- net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_opt_hparams(lr = 0.015) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 6, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("artistic-dropout", "dropout given as the share to keep", function(callbacks,
                                                                            fixed = FALSE) {
  seed_all(507)
  data <- next_token_data(read_chars(licence_file("Artistic-2.0")), context = 3, n = 6000)
  fitted <- token_net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_adam) |>
    set_hparams(vocabulary = 27, context = 3, dropout = if (fixed) 0.1 else 0.9) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 150, TRUE),
      epochs = 6, valid_data = loader(data$valid, 512), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("housing-embeddings", NA, function(callbacks, fixed = FALSE) {
  seed_all(508)
  homes <- na.omit(ggplot2::txhousing[c("city", "year", "sales")])
  ids <- cbind(as.integer(factor(homes$city)), as.integer(factor(homes$year)))
  data <- split_data(ids, matrix(log(homes$sales)))
  net <- nn_module(
    initialize = function() {
      self$city <- nn_embedding(46, 4)
      self$year <- nn_embedding(16, 2)
      self$head <- mlp(c(6, 16, 1))
    },
    forward = function(x) self$head(torch_cat(list(self$city(x[, 1]), self$year(x[, 2])), 2))
  )
  fitted <- net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.03) |>
    fit(
      loader(data$train, 256, TRUE),
      epochs = 6, valid_data = loader(data$valid, 1024), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})
