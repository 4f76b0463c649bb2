training("sunspots-lstm", NA, function(callbacks, fixed = FALSE) {
  seed_all(601)
  data <- series_data((sunspot.month - 50) / 40, lags = 12)
  fitted <- forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_lstm, hidden = 16) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 8, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("sunspots-raw", "series not scaled", function(callbacks, fixed = FALSE) {
  seed_all(602)
  spread <- if (fixed) 50 else 1
  data <- series_data(sunspot.month / spread, lags = 10)
  fitted <- forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_gru, hidden = 16) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 10, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  lapply(score_numeric(fitted, data), function(loss) loss * spread^2)
})

training("nottingham-six-months", NA, function(callbacks, fixed = FALSE) {
  seed_all(603)
  data <- series_data((nottem - 49) / 8.5, lags = 12, horizon = 6)
  fitted <- forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(cell = nn_gru, hidden = 12, horizon = 6) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 32),
      epochs = 25, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("co2-convolution", NA, function(callbacks, fixed = FALSE) {
  seed_all(604)
  data <- series_data(diff(co2), lags = 24)
  net <- nn_module(
    initialize = function() {
      self$net <- nn_sequential(
        nn_conv1d(1, 4, 5), nn_relu(), nn_avg_pool1d(2), nn_flatten(), nn_linear(40, 1)
      )
    },
    forward = function(x) self$net(x$transpose(2, 3))
  )
  fitted <- net |>
    setup(loss = nn_mse_loss(reduction = "sum"), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 20, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("co2-squeezed-output", "output (n) against target (n, 1)", function(callbacks,
                                                                             fixed = FALSE) {
  seed_all(605)
  data <- series_data(diff(co2), lags = 12)
  net <- nn_module(
    inherit = forecaster,
    forward = function(x) {
      output <- self$head(self$rnn(x)[[1]][, -1, ])
      if (fixed) output else output$squeeze()
    }
  )
  fitted <- net |>
    setup(loss = function(input, target) ((input - target)^2)$mean(), optimizer = optim_adam) |>
    set_hparams(cell = nn_lstm, hidden = 12) |>
    set_opt_hparams(lr = 0.01) |>
    fit(loader(data$train, 16, TRUE), epochs = 10, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("nottingham-detached", "hidden state detached from the graph", function(callbacks,
                                                                                 fixed = FALSE) {
  seed_all(607)
  data <- series_data((nottem - 49) / 8.5, lags = 12)
  net <- nn_module(
    inherit = forecaster,
    forward = function(x) {
      state <- self$rnn(x)[[1]][, -1, ]
      self$head(if (fixed) state else state$detach())
    }
  )
  fitted <- net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_lstm, hidden = 16) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 24, TRUE),
      epochs = 22, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})
