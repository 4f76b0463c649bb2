training("sunspots-lstm", NA, function(callbacks, fixed = FALSE) {
  seed_all(169)
  d <- windows(sunspot.month, 12, 2048)
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(cell = nn_lstm, hidden = 16) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 6, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("nottingham-conv", NA, function(callbacks, fixed = FALSE) {
  seed_all(170)
  d <- windows(nottem, 12, 160)
  net <- nn_module(
    initialize = function() {
      self$conv <- nn_conv1d(1, 6, 5)
      self$out <- nn_linear(48, 1)
    },
    forward = function(x) self$out(nnf_relu(self$conv(x$transpose(2, 3)))$flatten(start_dim = 2))
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.003) |>
    fit(d$train, epochs = 25, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

training("tree-rings-gru", NA, function(callbacks, fixed = FALSE) {
  seed_all(171)
  d <- windows(treering, 10, 3072)
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_rmsprop) |>
    set_hparams(cell = nn_gru, hidden = 8) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      d$train, epochs = 9, valid_data = d$valid, dataloader_options = list(batch_size = 256),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("co2-changes", NA, function(callbacks, fixed = FALSE) {
  seed_all(172)
  d <- windows(diff(co2), 12, 320)
  own <- list(luz_callback_gradient_clip(max_norm = 1))
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_rnn, hidden = 16) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

training("river-plateau", NA, function(callbacks, fixed = FALSE) {
  seed_all(173)
  d <- windows(boot::manaus, 6, 768)
  on_plateau <- luz_callback(
    "on_plateau",
    on_fit_begin = function() {
      self$scheduler <- lr_reduce_on_plateau(ctx$optimizers[[1]], factor = 0.3, patience = 1)
    },
    on_epoch_end = function() self$scheduler$step(ctx$get_metric("loss", "valid", ctx$epoch))
  )
  own <- list(on_plateau())
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) |>
    set_hparams(cell = nn_gru, hidden = 12) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

bug <- "batch_first is not set, so the LSTM runs along the batch instead of time."
training("nottingham-lstm", bug, function(callbacks, fixed = FALSE) {
  seed_all(174)
  d <- windows(nottem, 12, 160)
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_lstm, hidden = 16, batch_first = fixed) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 20, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

bug <- "The output is read from the first time step instead of the last."
training("sunspots-gru", bug, function(callbacks, fixed = FALSE) {
  seed_all(175)
  d <- windows(sunspot.month, 12, 1536)
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(cell = nn_gru, hidden = 16, position = if (fixed) -1 else 1) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 8, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "A trending series is modelled in levels, so later values lie outside the range seen."
training("dax-levels", bug, function(callbacks, fixed = FALSE) {
  seed_all(176)
  d <- windows(EuStockMarkets[, "DAX"], 8, 1536)
  origin <- function(x) if (fixed) x[, -1, ] else torch_zeros(x$size(1), 1)
  prepare <- function(part) {
    list(part[[1]] - origin(part[[1]])$unsqueeze(3), part[[2]] - origin(part[[1]]))
  }
  last_level <- origin(d$test[[1]])
  d$test[[1]] <- prepare(d$test)[[1]]
  to_level <- function(x) x + last_level
  forecaster |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(cell = nn_lstm, hidden = 16) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(prepare(d$train), 128, shuffle = TRUE), epochs = 9,
      valid_data = loader(prepare(d$valid), 128), callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, link = to_level)
})
