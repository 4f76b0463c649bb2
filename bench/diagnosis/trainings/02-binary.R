training("flchain-double-sigmoid", "sigmoid before a logits loss", function(callbacks,
                                                                            fixed = FALSE) {
  seed_all(202)
  data <- standardise(table_data(death ~ age + sex + kappa + lambda, survival::flchain, 4000))
  fitted <- mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(4, 16, 1), output = if (!fixed) nn_sigmoid) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 128, TRUE),
      epochs = 10, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data, link = if (fixed) plogis else identity)
})

training("pima-early-stopping", NA, function(callbacks, fixed = FALSE) {
  seed_all(203)
  data <- standardise(table_data(type == "Yes" ~ ., rbind(MASS::Pima.tr, MASS::Pima.te)))
  fitted <- mlp |>
    setup(
      loss = nn_bce_loss(), optimizer = optim_adam, metrics = list(luz_metric_binary_accuracy())
    ) |>
    set_hparams(sizes = c(7, 16, 1), dropout = 0.3, output = nn_sigmoid) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(data$train, 64, TRUE),
      epochs = 40, valid_data = loader(data$valid),
      callbacks = c(list(luz_callback_early_stopping(patience = 4)), callbacks), verbose = FALSE
    )
  score_binary(fitted, data, link = identity)
})

training("rotterdam-raw-inputs", "inputs not standardised", function(callbacks, fixed = FALSE) {
  seed_all(204)
  data <- table_data(death ~ year + age + size + grade + nodes + pgr + er, survival::rotterdam)
  if (fixed) data <- standardise(data)
  fitted <- mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_sgd,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(8, 24, 1)) |>
    set_opt_hparams(lr = 0.01, momentum = 0.9) |>
    fit(
      loader(data$train, 100, TRUE),
      epochs = 12, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})

training("wilms-imbalanced", NA, function(callbacks, fixed = FALSE) {
  seed_all(205)
  data <- standardise(table_data(histol == 2 ~ instit + factor(stage) + age + rel, survival::nwtco))
  fitted <- mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_adagrad) |>
    set_hparams(sizes = c(6, 12, 1)) |>
    set_opt_hparams(lr = 0.1) |>
    fit(loader(data$train, 48, TRUE), epochs = 5, callbacks = callbacks, verbose = FALSE)
  score_binary(fitted, data)
})

training("titanic-small-batches", NA, function(callbacks, fixed = FALSE) {
  seed_all(206)
  counts <- as.data.frame(Titanic)
  people <- counts[rep(seq_len(nrow(counts)), counts$Freq), ]
  data <- table_data(Survived == "Yes" ~ Class + Sex + Age, people, 1200)
  fitted <- mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(5, 12, 1), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.2) |>
    fit(
      loader(data$train, 8, TRUE),
      epochs = 3, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})

training("synth-tiny-rate", "learning rate too low", function(callbacks, fixed = FALSE) {
  seed_all(207)
  data <- standardise(table_data(yc ~ xs + ys, rbind(MASS::synth.tr, MASS::synth.te)))
  fitted <- mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_sgd,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(2, 16, 1)) |>
    set_opt_hparams(lr = if (fixed) 0.1 else 0.001) |>
    fit(
      loader(data$train, 50, TRUE),
      epochs = 15, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})

training("crabs-slow", NA, function(callbacks, fixed = FALSE) {
  seed_all(208)
  data <- standardise(table_data(sex == "M" ~ FL + RW + CL + CW + BD, MASS::crabs))
  fitted <- mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(5, 32, 1), activation = nn_tanh) |>
    set_opt_hparams(lr = 0.003) |>
    fit(loader(data$train, 40, TRUE), epochs = 70, callbacks = callbacks, verbose = FALSE)
  score_binary(fitted, data)
})

training("biopsy-misaligned", "features shuffled without labels", function(callbacks,
                                                                           fixed = FALSE) {
  seed_all(209)
  data <- standardise(table_data(class == "malignant" ~ ., MASS::biopsy[-1]))
  rows <- sample(nrow(data$train$x))
  data$train$x <- data$train$x[rows, ]
  if (fixed) data$train$y <- data$train$y[rows, , drop = FALSE]
  fitted <- mlp |>
    setup(loss = nn_bce_loss(), optimizer = optim_rmsprop) |>
    set_hparams(sizes = c(9, 12, 1), output = nn_sigmoid) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 15, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data, link = identity)
})

training("ideal-cut-batch-norm", NA, function(callbacks, fixed = FALSE) {
  seed_all(210)
  data <- standardise(table_data(cut == "Ideal" ~ depth + table + carat, ggplot2::diamonds, 3000))
  net <- nn_module(
    initialize = function() {
      self$net <- nn_sequential(
        nn_linear(3, 32), nn_batch_norm1d(32), nn_relu(), nn_dropout(0.2), nn_linear(32, 1)
      )
    },
    forward = function(x) self$net(x)
  )
  schedule <- luz_callback_lr_scheduler(
    lr_one_cycle,
    max_lr = 0.05, epochs = 8, steps_per_epoch = 18, call_on = "on_train_batch_end"
  )
  fitted <- net |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_auroc(from_logits = TRUE))
    ) |>
    fit(
      loader(data$train, 100, TRUE),
      epochs = 8, valid_data = loader(data$valid),
      callbacks = c(list(schedule), callbacks), verbose = FALSE
    )
  score_binary(fitted, data)
})

training("ideal-cut-weight-decay", "weight decay too strong", function(callbacks, fixed = FALSE) {
  seed_all(211)
  data <- standardise(table_data(cut == "Ideal" ~ depth + table + x + y, ggplot2::diamonds, 2500))
  fitted <- mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_adam) |>
    set_hparams(sizes = c(4, 32, 16, 1)) |>
    set_opt_hparams(lr = 0.01, weight_decay = if (fixed) 1e-4 else 0.1) |>
    fit(
      loader(data$train, 100, TRUE),
      epochs = 12, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})

training("metro-unscaled-valid", "held-out inputs not standardised", function(callbacks,
                                                                              fixed = FALSE) {
  seed_all(212)
  raw <- table_data(inmetro ~ log(popdensity) + percollege + percbelowpoverty, ggplot2::midwest)
  data <- standardise(raw)
  if (!fixed) data[c("valid", "test")] <- raw[c("valid", "test")]
  fitted <- mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adamw,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(3, 16, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      loader(data$train, 32, TRUE),
      epochs = 18, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})

training("synth-focal", NA, function(callbacks, fixed = FALSE) {
  seed_all(213)
  data <- standardise(table_data(yc ~ xs + ys, MASS::synth.te))
  focal_loss <- function(input, target) {
    loss <- nnf_binary_cross_entropy_with_logits(input, target, reduction = "none")
    ((1 - torch_exp(-loss))^2 * loss)$mean()
  }
  fitted <- mlp |>
    setup(loss = focal_loss, optimizer = optim_adadelta) |>
    set_hparams(sizes = c(2, 24, 1), activation = nn_leaky_relu) |>
    fit(
      loader(data$train, 60, TRUE),
      epochs = 16, valid_data = loader(data$valid), callbacks = callbacks, verbose = FALSE
    )
  score_binary(fitted, data)
})
