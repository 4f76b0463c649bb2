training("boston-mlp", NA, function(callbacks, fixed = FALSE) {
  seed_all(101)
  data <- standardise(table_data(medv ~ ., MASS::Boston), c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(13, 32, 16, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 20, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("boston-flat-target", "target (n) against output (n, 1)", function(callbacks,
                                                                            fixed = FALSE) {
  seed_all(102)
  data <- standardise(table_data(log(medv) ~ ., MASS::Boston))
  if (!fixed) {
    data$train$y <- c(data$train$y)
    data$valid$y <- c(data$valid$y)
  }
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(13, 32, 1)) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 20, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("diamonds-dollars", NA, function(callbacks, fixed = FALSE) {
  seed_all(103)
  data <- standardise(table_data(price ~ carat + color + clarity, ggplot2::diamonds, 3000))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) |>
    set_hparams(sizes = c(14, 64, 32, 1)) |>
    set_opt_hparams(lr = 0.03) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 12, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("diamonds-two-epochs", NA, function(callbacks, fixed = FALSE) {
  seed_all(104)
  data <- table_data(log(price) ~ log(carat) + cut + color, ggplot2::diamonds, 8000) |>
    standardise(c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_smooth_l1_loss(), optimizer = optim_adamw) |>
    set_hparams(sizes = c(11, 32, 1), activation = nn_gelu) |>
    set_opt_hparams(lr = 0.005) |>
    fit(loader(data$train, 64, TRUE), epochs = 2, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("housing-raw-inputs", "inputs not standardised", function(callbacks, fixed = FALSE) {
  seed_all(105)
  data <- table_data(log(median) ~ year + month + sales + listings + inventory,
    table = ggplot2::txhousing, n = 2500
  )
  data <- standardise(data, if (fixed) c("x", "y") else "y")
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(5, 32, 32, 1)) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 8, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("maths-noisy", NA, function(callbacks, fixed = FALSE) {
  seed_all(106)
  data <- standardise(table_data(MathAch ~ Minority + Sex + SES + MEANSES, nlme::MathAchieve))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(4, 16, 1), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 7, valid_data = loader(data$valid, 512), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("ozone-missing", "missing values left in a predictor", function(callbacks,
                                                                         fixed = FALSE) {
  seed_all(107)
  days <- airquality[!is.na(airquality$Ozone), ]
  if (fixed) days$Solar.R[is.na(days$Solar.R)] <- median(days$Solar.R, na.rm = TRUE)
  data <- table_data(log(Ozone) ~ Solar.R + Wind + Temp, days, na_action = na.pass) |>
    standardise(c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_rmsprop) |>
    set_hparams(sizes = c(3, 8, 1)) |>
    fit(loader(data$train, 16, TRUE), epochs = 20, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("mcycle-full-batch", NA, function(callbacks, fixed = FALSE) {
  seed_all(108)
  data <- standardise(table_data(accel ~ times, MASS::mcycle), c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(1, 32, 32, 1), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.02) |>
    fit(loader(data$train, 128), epochs = 100, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("quakes-no-activation", "no activation between layers", function(callbacks,
                                                                          fixed = FALSE) {
  seed_all(109)
  data <- standardise(table_data(depth ~ lat + long + mag, quakes), c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(3, 32, 32, 1), activation = if (fixed) nn_relu else nn_identity) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 18, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("quakes-poisson", NA, function(callbacks, fixed = FALSE) {
  seed_all(110)
  data <- standardise(table_data(stations ~ mag + depth + lat + long, quakes))
  fitted <- mlp |>
    setup(loss = nn_poisson_nll_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(4, 16, 1), activation = nn_elu) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 20, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_counts(fitted, data)
})

training("mpg-output-relu", "ReLU on the output, centred target", function(callbacks,
                                                                           fixed = FALSE) {
  seed_all(111)
  data <- standardise(table_data(hwy ~ displ + cyl + drv + class, ggplot2::mpg), c("x", "y"))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_mae())) |>
    set_hparams(sizes = c(10, 24, 1), output = if (!fixed) nn_relu) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 24, TRUE),
      epochs = 25, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("chicks-sgd-rate", "learning rate too high for SGD", function(callbacks, fixed = FALSE) {
  seed_all(112)
  data <- standardise(table_data(weight ~ Time + Diet, ChickWeight))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(4, 16, 1)) |>
    set_opt_hparams(lr = if (fixed) 2e-4 else 0.01) |>
    fit(loader(data$train, 32, TRUE), epochs = 20, callbacks = callbacks, verbose = FALSE)
  score_numeric(fitted, data)
})

training("gag-quantile", NA, function(callbacks, fixed = FALSE) {
  seed_all(113)
  data <- standardise(table_data(GAG ~ Age, MASS::GAGurine))
  net <- nn_module(
    inherit = mlp,
    loss = function(input, target) {
      residual <- target - ctx$model(ctx$input)
      torch_maximum(0.75 * residual, -0.25 * residual)$mean()
    }
  )
  fitted <- net |>
    setup(optimizer = optim_adam) |>
    set_hparams(sizes = c(1, 24, 1)) |>
    set_opt_hparams(lr = 0.05) |>
    fit(
      loader(data$train, 48, TRUE),
      epochs = 35, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  pinball <- function(r) pmax(0.75 * r, -0.25 * r)
  result <- score_numeric(fitted, data, error = pinball)
  result$baseline <- mean(pinball(data$test$y - quantile(data$train$y, 0.75)))
  result
})

training("solder-no-zero-grad", "zero_grad() missing in step", function(callbacks, fixed = FALSE) {
  seed_all(114)
  data <- table_data(sqrt(skips) ~ Opening + Solder + Mask + PadType, rpart::solder) |>
    standardise(c("x", "y"))
  net <- nn_module(
    inherit = mlp,
    step = function() {
      ctx$pred <- ctx$model(ctx$input)
      loss <- nnf_mse_loss(ctx$pred, ctx$target)
      if (ctx$training) {
        if (fixed) ctx$optimizers[[1]]$zero_grad()
        loss$backward()
        ctx$optimizers[[1]]$step()
      }
      ctx$loss <- list(loss$detach())
    }
  )
  fitted <- net |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(ncol(data$train$x), 24, 1)) |>
    set_opt_hparams(lr = 0.03) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 14, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("cats-converged", NA, function(callbacks, fixed = FALSE) {
  seed_all(115)
  data <- standardise(table_data(Hwt ~ Bwt + Sex, MASS::cats))
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(2, 1)) |>
    set_opt_hparams(lr = 0.1) |>
    fit(
      loader(data$train, 16, TRUE),
      epochs = 40, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("housing-raw-target", "large target left unscaled", function(callbacks, fixed = FALSE) {
  seed_all(116)
  data <- table_data(median ~ year + log(sales) + inventory, ggplot2::txhousing, 1000) |>
    standardise()
  center <- if (fixed) mean(data$train$y) else 0
  spread <- if (fixed) sd(data$train$y) else 1
  rescale <- function(part) list(x = part$x, y = (part$y - center) / spread)
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(3, 32, 16, 1)) |>
    fit(
      loader(rescale(data$train), 32, TRUE),
      epochs = 10, valid_data = loader(rescale(data$valid)), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data, link = function(output) output * spread + center)
})

training("flchain-two-outputs", NA, function(callbacks, fixed = FALSE) {
  seed_all(117)
  data <- table_data(log(cbind(kappa, lambda)) ~ age + sex + log(creatinine), survival::flchain) |>
    standardise()
  schedule <- luz_callback_lr_scheduler(lr_step, step_size = 3, gamma = 0.5)
  fitted <- mlp |>
    setup(loss = nn_l1_loss(), optimizer = optim_rmsprop) |>
    set_hparams(sizes = c(3, 24, 2), dropout = 0.1) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 256, TRUE),
      epochs = 10, valid_data = loader(data$valid, 512),
      callbacks = c(list(schedule), callbacks), verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("volcano-batch-schedule", "epoch scheduler stepped per batch", function(callbacks,
                                                                                 fixed = FALSE) {
  seed_all(118)
  grid <- data.frame(height = c(volcano), north = c(row(volcano)), east = c(col(volcano)))
  data <- standardise(table_data(height ~ north + east, grid, 2400), c("x", "y"))
  schedule <- luz_callback_lr_scheduler(
    lr_step,
    step_size = 4, gamma = 0.3, call_on = if (fixed) "on_epoch_end" else "on_train_batch_end"
  )
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(2, 32, 32, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 80, TRUE),
      epochs = 10, valid_data = loader(data$valid),
      callbacks = c(list(schedule), callbacks), verbose = FALSE
    )
  score_numeric(fitted, data)
})

training("geyser-gaussian", NA, function(callbacks, fixed = FALSE) {
  seed_all(119)
  data <- standardise(table_data(eruptions ~ waiting, faithful))
  gaussian_loss <- function(input, target) {
    (input[, 2] + 0.5 * ((target[, 1] - input[, 1]) / input[, 2]$exp())^2)$mean()
  }
  fitted <- mlp |>
    setup(loss = gaussian_loss, optimizer = optim_adam) |>
    set_hparams(sizes = c(1, 16, 2), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.03) |>
    fit(
      loader(data$train, 42, TRUE),
      epochs = 40, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_numeric(fitted, data, link = function(output) output[, 1])
})

training("schools-overfit", "big net, no early stopping", function(callbacks, fixed = FALSE) {
  seed_all(120)
  data <- table_data(
    MathAch ~ Minority + Sex + SES + MEANSES + factor(School, ordered = FALSE),
    table = nlme::MathAchieve, n = 1200
  )
  data <- standardise(data, "y")
  stopping <- list(
    luz_callback_early_stopping(patience = 3),
    luz_callback_keep_best_model()
  )
  fitted <- mlp |>
    setup(loss = nn_mse_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(ncol(data$train$x), 128, 64, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 30, valid_data = loader(data$valid),
      callbacks = c(if (fixed) stopping, callbacks), verbose = FALSE
    )
  score_numeric(fitted, data)
})
