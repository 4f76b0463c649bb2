training("boston-adam", NA, function(callbacks, fixed = FALSE) {
  seed_all(101)
  d <- boston()
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 32, 16, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(d$train, epochs = 15, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

training("diamonds-one-cycle", NA, function(callbacks, fixed = FALSE) {
  seed_all(102)
  d <- gems(log(price) ~ carat + cut + color + clarity + x, 2048)
  own <- list(
    luz_callback_lr_scheduler(lr_one_cycle, 0.02, total_steps = 160, call_on = "on_train_batch_end")
  )
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adamw, metrics = list(luz_metric_rmse())) |>
    set_hparams(sizes = c(d$p, 64, 1)) |>
    fit(
      d$train, epochs = 5, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

training("school-maths", NA, function(callbacks, fixed = FALSE) {
  seed_all(104)
  d <- tabular(MathAch ~ Minority + Sex + SES + MEANSES, nlme::MathAchieve, 2048)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 16, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("mcycle-curve", NA, function(callbacks, fixed = FALSE) {
  seed_all(105)
  d <- tabular(accel ~ times, MASS::mcycle, 100)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 32, 32, 1), act = nn_tanh) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      d$train, epochs = 100, dataloader_options = list(batch_size = 100), callbacks = callbacks,
      verbose = FALSE
    ) |>
    scored(d)
})

training("faithful-minutes", NA, function(callbacks, fixed = FALSE) {
  seed_all(106)
  d <- tabular(waiting ~ eruptions, faithful, 192, task = "raw", scale_x = FALSE)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 1)) |>
    set_opt_hparams(lr = 0.01, momentum = 0.9) |>
    fit(d$train, epochs = 25, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

training("mpg-huber", NA, function(callbacks, fixed = FALSE) {
  seed_all(107)
  d <- tabular(hwy ~ displ + year + cyl + drv + class, ggplot2::mpg, 160)
  own <- list(luz_callback_early_stopping(patience = 5))
  mlp |>
    setup(
      loss = nn_smooth_l1_loss(), optimizer = optim_rmsprop, metrics = list(luz_metric_rmse())
    ) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      d$train, epochs = 35, valid_data = d$valid, callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

training("housing-warm-up", NA, function(callbacks, fixed = FALSE) {
  seed_all(108)
  d <- tabular(log(sales) ~ log1p(listings) + inventory + year + month, ggplot2::txhousing, 1024)
  own <- list(luz_callback_lr_scheduler(lr_lambda, lr_lambda = function(e) min(1, (e + 0.2) / 4)))
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adamw) |>
    set_hparams(sizes = c(d$p, 32, 32, 1), act = nn_gelu) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

training("solder-counts", NA, function(callbacks, fixed = FALSE) {
  seed_all(109)
  d <- tabular(skips ~ ., rpart::solder.balance, 512, task = "raw")
  mlp |>
    setup(loss = nn_poisson_nll_loss(), optimizer = optim_adagrad) |>
    set_hparams(sizes = c(d$p, 16, 1)) |>
    set_opt_hparams(lr = 0.05) |>
    fit(
      d$train, epochs = 18, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, link = torch_exp)
})

training("ozone-small-batches", NA, function(callbacks, fixed = FALSE) {
  seed_all(110)
  d <- tabular(Ozone ~ Solar.R + Wind + Temp, airquality, 80)
  mlp |>
    setup(loss = nn_l1_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 12, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 4),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("diamonds-quick-look", NA, function(callbacks, fixed = FALSE) {
  seed_all(111)
  d <- gems(log(price) ~ carat + cut + color + clarity + x, 1600)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 2, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("boston-dropout", NA, function(callbacks, fixed = FALSE) {
  seed_all(112)
  d <- boston()
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 64, 64, 1), dropout = 0.4) |>
    set_opt_hparams(lr = 0.003, weight_decay = 1e-4) |>
    fit(
      d$train, epochs = 22, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

training("urine-gaussian", NA, function(callbacks, fixed = FALSE) {
  seed_all(113)
  d <- tabular(log(GAG) ~ Age, MASS::GAGurine, 224)
  gaussian <- function(input, target) {
    log_sd <- input[, 2]
    torch_mean(log_sd + 0.5 * ((target[, 1] - input[, 1]) / log_sd$exp())^2)
  }
  mlp |>
    setup(loss = gaussian, optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 16, 2), act = nn_tanh) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 22, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, link = function(x) x[, 1])
})

bug <- "Adam's learning rate is 0.2, far too high for this network."
training("boston-brisk", bug, function(callbacks, fixed = FALSE) {
  seed_all(114)
  d <- boston()
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 64, 32, 1)) |>
    set_opt_hparams(lr = if (fixed) 0.005 else 0.2) |>
    fit(d$train, epochs = 15, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

bug <- "SGD with momentum 0.9 runs at a learning rate of 0.3, which is too high."
training("quakes-depth-sgd", bug, function(callbacks, fixed = FALSE) {
  seed_all(115)
  d <- tabular(depth ~ lat + long, quakes, 704)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(d$p, 64, 64, 1)) |>
    set_opt_hparams(lr = if (fixed) 0.02 else 0.3, momentum = 0.9) |>
    fit(
      d$train, epochs = 14, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "A fine-tuning rate of 2e-5 was copied for a network trained from scratch."
training("mpg-gentle", bug, function(callbacks, fixed = FALSE) {
  seed_all(116)
  d <- tabular(hwy ~ displ + year + cyl + drv + class, ggplot2::mpg, 160)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) |>
    set_hparams(sizes = c(d$p, 32, 16, 1)) |>
    set_opt_hparams(lr = if (fixed) 3e-3 else 2e-5) |>
    fit(d$train, epochs = 30, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

bug <- "The target is left in dollars, so the network spends the run reaching its scale."
training("diamonds-dollars", bug, function(callbacks, fixed = FALSE) {
  seed_all(117)
  d <- gems(price ~ carat + cut + color + clarity, 1024, task = "raw")
  shift <- if (fixed) d$train[[2]]$mean()$item() else 0
  unit <- if (fixed) d$train[[2]]$std()$item() else 1
  to_units <- function(part) list(part[[1]], (part[[2]] - shift) / unit)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 64, 32, 1)) |>
    fit(
      loader(to_units(d$train), 64, shuffle = TRUE), epochs = 10,
      valid_data = loader(to_units(d$valid), 128), callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, link = function(x) x * unit + shift)
})

bug <- "Predictions are (n, 1) and targets (n), so the squared error is broadcast to (n, n)."
training("quakes-vector-target", bug, function(callbacks, fixed = FALSE) {
  seed_all(118)
  d <- tabular(mag ~ ., quakes, 640)
  shape <- function(part) if (fixed) part else list(part[[1]], part[[2]]$squeeze())
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(shape(d$train), 64, shuffle = TRUE), epochs = 14,
      valid_data = loader(shape(d$valid), 128), callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "There are no activations between the linear layers."
training("quakes-depth-stack", bug, function(callbacks, fixed = FALSE) {
  seed_all(120)
  d <- tabular(depth ~ lat + long, quakes, 704)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) |>
    set_hparams(sizes = c(d$p, 32, 32, 1), act = if (fixed) nn_relu else NULL) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 15, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "A wide unregularized network is trained at length on 128 noisy rows."
training("maths-wide-net", bug, function(callbacks, fixed = FALSE) {
  seed_all(121)
  d <- tabular(MathAch ~ Minority + Sex + SES + MEANSES, nlme::MathAchieve, 128)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = if (fixed) c(d$p, 2, 1) else c(d$p, 128, 128, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 50, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "The training inputs are standardized but the held-out inputs are not."
training("boston-new-rows", bug, function(callbacks, fixed = FALSE) {
  seed_all(122)
  d <- boston(scale_x = FALSE)
  centre <- d$train[[1]]$mean(dim = 1)
  spread <- d$train[[1]]$std(dim = 1)
  for (part in if (fixed) c("train", "valid", "test") else "train") {
    d[[part]][[1]] <- (d[[part]][[1]] - centre) / spread
  }
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(d$train, epochs = 14, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})

bug <- "A step schedule meant for epochs is stepped after every batch."
training("diamonds-step-decay", bug, function(callbacks, fixed = FALSE) {
  seed_all(123)
  d <- gems(log(price) ~ carat + cut + color + clarity + x, 1024)
  when <- if (fixed) "on_epoch_end" else "on_train_batch_end"
  own <- list(luz_callback_lr_scheduler(lr_step, step_size = 4, gamma = 0.5, call_on = when))
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d)
})

bug <- "Adam's weight decay is 0.5, far too strong."
training("quakes-decay", bug, function(callbacks, fixed = FALSE) {
  seed_all(124)
  d <- tabular(mag ~ ., quakes, 640)
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 32, 32, 1)) |>
    set_opt_hparams(lr = 0.005, weight_decay = if (fixed) 1e-4 else 0.5) |>
    fit(
      d$train, epochs = 14, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "The custom step never calls zero_grad(), so gradients accumulate."
training("quakes-own-step", bug, function(callbacks, fixed = FALSE) {
  seed_all(125)
  d <- tabular(mag ~ ., quakes, 640)
  net <- nn_module(
    inherit = mlp,
    loss = function(input, target) nnf_mse_loss(input, target),
    step = function() {
      ctx$pred <- ctx$model(ctx$input)
      loss <- self$loss(ctx$pred, ctx$target)
      if (ctx$training) {
        opt <- ctx$optimizers[[1]]
        if (fixed) opt$zero_grad()
        loss$backward()
        opt$step()
      }
      ctx$loss <- list(opt = loss$detach())
    }
  )
  net |>
    setup(optimizer = optim_sgd) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 14, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "The hidden layers sit in a plain list, so they are never registered or trained."
training("quakes-layer-list", bug, function(callbacks, fixed = FALSE) {
  seed_all(126)
  d <- tabular(depth ~ lat + long, quakes, 704)
  net <- nn_module(
    initialize = function() {
      layers <- list(nn_linear(2, 32), nn_linear(32, 32))
      self$layers <- if (fixed) nn_module_list(layers) else layers
      self$out <- nn_linear(32, 1)
    },
    forward = function(x) {
      for (i in 1:2) x <- nnf_relu(self$layers[[i]](x))
      self$out(x)
    }
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 15, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "Missing values are left in the inputs."
training("ozone-gaps", bug, function(callbacks, fixed = FALSE) {
  seed_all(127)
  d <- tabular(Temp ~ Ozone + Solar.R + Wind + Month, airquality, 112, na = na.pass)
  for (part in if (fixed) c("train", "valid", "test") else "test") {
    x <- d[[part]][[1]]
    d[[part]][[1]] <- x$masked_fill(x$isnan(), 0)
  }
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(d$p, 16, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 15, valid_data = d$valid, dataloader_options = list(batch_size = 16),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "Six training targets hold the missing-value code 999."
training("boston-sentinel", bug, function(callbacks, fixed = FALSE) {
  seed_all(128)
  d <- boston()
  y <- as.array(d$train[[2]])
  unknown <- sample(nrow(y), 6)
  y[unknown] <- (999 - mean(MASS::Boston$medv)) / sd(MASS::Boston$medv)
  keep <- if (fixed) -unknown else seq_len(nrow(y))
  train <- list(as_tensor(as.array(d$train[[1]])[keep, ]), as_tensor(y[keep, , drop = FALSE]))
  mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      loader(train, 32, shuffle = TRUE), epochs = 15, valid_data = loader(d$valid, 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d)
})

bug <- "All weights are initialized from a standard normal, which is much too wide."
training("boston-normal-init", bug, function(callbacks, fixed = FALSE) {
  seed_all(129)
  d <- boston()
  net <- nn_module(
    initialize = function() {
      self$body <- mlp(c(13, 64, 64, 1))
      if (!fixed) for (p in self$body$parameters) nn_init_normal_(p)
    },
    forward = function(x) self$body(x)
  )
  net |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    fit(d$train, epochs = 15, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d)
})
