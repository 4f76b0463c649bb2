training("iris-matrices", NA, function(callbacks, fixed = FALSE) {
  seed_all(301)
  data <- standardise(table_data(Species ~ ., iris))
  fitted <- mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(4, 16, 3)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      list(as_tensor(data$train$x), as_tensor(data$train$y)),
      epochs = 40, valid_data = 0.2, dataloader_options = list(batch_size = 24),
      callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("cut-double-softmax", "softmax before cross entropy", function(callbacks, fixed = FALSE) {
  seed_all(302)
  data <- standardise(table_data(cut ~ depth + table + carat + x + y, ggplot2::diamonds, 3000))
  fitted <- mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(5, 32, 5), output = if (!fixed) function() nn_softmax(2)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 12, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data, link = if (fixed) identity else log)
})

training("glass-regularised", NA, function(callbacks, fixed = FALSE) {
  seed_all(303)
  data <- standardise(table_data(type ~ ., MASS::fgl))
  fitted <- mlp |>
    setup(loss = nn_nll_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())) |>
    set_hparams(sizes = c(9, 24, 6), dropout = 0.4, output = function() nn_log_softmax(2)) |>
    set_opt_hparams(lr = 0.005, weight_decay = 0.005) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 30, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("cities-sorted", "rows sorted by class, no shuffling", function(callbacks, fixed = FALSE) {
  seed_all(304)
  homes <- subset(ggplot2::txhousing, city %in% unique(city)[1:8])
  data <- standardise(table_data(factor(city) ~ log(sales) + log(median) + year + inventory, homes))
  data$train <- lapply(data$train, take_rows, order(data$train$y))
  fitted <- mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_sgd, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(4, 32, 8)) |>
    set_opt_hparams(lr = 0.1, momentum = 0.9) |>
    fit(
      loader(data$train, 16, shuffle = fixed),
      epochs = 5, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("drive-cosine", NA, function(callbacks, fixed = FALSE) {
  seed_all(305)
  data <- standardise(table_data(factor(drv) ~ displ + cyl + cty + hwy, ggplot2::mpg))
  schedule <- luz_callback_lr_scheduler(lr_cosine_annealing, T_max = 30)
  fitted <- mlp |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(4, 16, 3)) |>
    set_opt_hparams(lr = 0.05, momentum = 0.9, nesterov = TRUE) |>
    fit(
      loader(data$train, 20, TRUE),
      epochs = 30, callbacks = c(list(schedule), callbacks), verbose = FALSE
    )
  score_classes(fitted, data)
})

training("cut-adam-rate", "learning rate too high for Adam", function(callbacks, fixed = FALSE) {
  seed_all(306)
  data <- standardise(table_data(cut ~ depth + table + price + x, ggplot2::diamonds, 2000))
  fitted <- mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(4, 64, 64, 32, 5)) |>
    set_opt_hparams(lr = if (fixed) 0.003 else 0.2) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 8, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("crabs-plain-list", "layers kept in a plain list", function(callbacks, fixed = FALSE) {
  seed_all(307)
  data <- standardise(table_data(interaction(sp, sex) ~ FL + RW + CL + CW + BD, MASS::crabs))
  net <- nn_module(
    initialize = function() {
      layers <- list(nn_linear(5, 24), nn_linear(24, 24))
      self$hidden <- if (fixed) nn_module_list(layers) else layers
      self$head <- nn_linear(24, 4)
    },
    forward = function(x) {
      for (i in 1:2) x <- nnf_relu(self$hidden[[i]](x))
      self$head(x)
    }
  )
  fitted <- net |>
    setup(loss = nn_cross_entropy_loss(), optimizer = optim_adam) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 30, TRUE),
      epochs = 35, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("iris-softmax-dim", "log softmax over the batch", function(callbacks, fixed = FALSE) {
  seed_all(308)
  data <- standardise(table_data(Species ~ ., iris))
  fitted <- mlp |>
    setup(loss = nn_nll_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(4, 12, 3), output = function() nn_log_softmax(if (fixed) 2 else 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(loader(data$train, 16, TRUE), epochs = 30, callbacks = callbacks, verbose = FALSE)
  score_classes(fitted, data)
})

training("cities-own-step", NA, function(callbacks, fixed = FALSE) {
  seed_all(309)
  data <- table_data(
    factor(city) ~ log(sales) + log(median) + log1p(listings) + year,
    table = ggplot2::txhousing, n = 4000
  )
  data <- standardise(data)
  net <- nn_module(
    inherit = mlp,
    step = function() {
      ctx$pred <- ctx$model(ctx$input)
      loss <- nnf_cross_entropy(ctx$pred, ctx$target)
      if (ctx$training) {
        ctx$optimizers[[1]]$zero_grad()
        loss$backward()
        nn_utils_clip_grad_norm_(ctx$model$parameters, 1)
        ctx$optimizers[[1]]$step()
      }
      ctx$loss <- list(loss$detach())
    }
  )
  fitted <- net |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(4, 64, 46)) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 160, TRUE),
      epochs = 10, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})

training("opening-nll-probabilities", "softmax, not its log, before NLL", function(callbacks,
                                                                                   fixed = FALSE) {
  seed_all(310)
  data <- standardise(table_data(Opening ~ sqrt(skips) + Solder + Mask, rpart::solder))
  final <- if (fixed) nn_log_softmax else nn_softmax
  fitted <- mlp |>
    setup(loss = nn_nll_loss(), optimizer = optim_rmsprop) |>
    set_hparams(sizes = c(ncol(data$train$x), 24, 3), output = function() final(2)) |>
    fit(
      loader(data$train, 48, TRUE),
      epochs = 16, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data, link = if (fixed) identity else log)
})

training("xclara-separable", NA, function(callbacks, fixed = FALSE) {
  seed_all(311)
  points <- cluster::xclara
  points$group <- factor(cluster::clara(points, 3)$clustering)
  data <- table_data(group ~ V1 + V2, points)
  fitted <- mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(2, 16, 3), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.02) |>
    fit(
      loader(data$train, 150, TRUE),
      epochs = 15, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_classes(fitted, data)
})
