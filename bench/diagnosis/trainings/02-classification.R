training("iris-first-net", NA, function(callbacks, fixed = FALSE) {
  seed_all(130)
  d <- tabular(Species ~ ., iris, 96, task = "class")
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 16, 3)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 25, valid_data = d$valid, dataloader_options = list(batch_size = 16),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

training("biopsy-sigmoid", NA, function(callbacks, fixed = FALSE) {
  seed_all(131)
  d <- biopsy()
  mlp |>
    setup(
      loss = nn_bce_loss(), optimizer = optim_sgd, metrics = list(luz_metric_binary_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 8, 1), last = nn_sigmoid) |>
    set_opt_hparams(lr = 0.1) |>
    fit(d$train, epochs = 14, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "binary", link = identity)
})

training("pima-adamw", NA, function(callbacks, fixed = FALSE) {
  seed_all(132)
  d <- pima()
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adamw,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 16, 1), dropout = 0.2) |>
    set_opt_hparams(lr = 0.003, weight_decay = 0.05) |>
    fit(d$train, epochs = 14, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "binary")
})

training("flchain-batch-norm", NA, function(callbacks, fixed = FALSE) {
  seed_all(133)
  d <- flchain(2048)
  own <- list(luz_callback_lr_scheduler(lr_step, step_size = 4, gamma = 0.3))
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 24, 1), norm = TRUE) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d, "binary")
})

training("wilms-relapse", NA, function(callbacks, fixed = FALSE) {
  seed_all(134)
  d <- tabular(rel ~ instit + histol + stage + age, survival::nwtco, 2048, task = "binary")
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(pos_weight = torch_tensor(5)), optimizer = optim_rmsprop
    ) |>
    set_hparams(sizes = c(d$p, 12, 1)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "binary", link = function(x) torch_sigmoid(x - log(5)))
})

training("cut-cosine", NA, function(callbacks, fixed = FALSE) {
  seed_all(135)
  d <- gem_cut(2048)
  own <- list(luz_callback_lr_scheduler(lr_cosine_annealing, T_max = 10))
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 48, 48, 5)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d, "class")
})

training("crabs-nll", NA, function(callbacks, fixed = FALSE) {
  seed_all(136)
  d <- tabular(interaction(sp, sex) ~ FL + RW + CL + CW + BD, MASS::crabs, 128, task = "class")
  mlp |>
    setup(loss = nn_nll_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())) |>
    set_hparams(sizes = c(d$p, 24, 4), act = nn_tanh, last = function() nn_log_softmax(2)) |>
    set_opt_hparams(lr = 0.02) |>
    fit(d$train, epochs = 40, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "class")
})

training("glass-best-epoch", NA, function(callbacks, fixed = FALSE) {
  seed_all(137)
  d <- tabular(type ~ ., MASS::fgl, 160, task = "class")
  own <- list(luz_callback_early_stopping(patience = 4), luz_callback_keep_best_model())
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 24, 6), dropout = 0.1) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 30, valid_data = d$valid, callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d, "class")
})

training("titanic-adadelta", NA, function(callbacks, fixed = FALSE) {
  seed_all(138)
  counts <- as.data.frame(Titanic)
  people <- counts[rep(seq_len(nrow(counts)), counts$Freq), 1:4]
  d <- tabular(Survived ~ ., people, 1536, task = "binary")
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adadelta,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 16, 1)) |>
    fit(
      d$train, epochs = 8, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "binary")
})

training("rotterdam-logistic", NA, function(callbacks, fixed = FALSE) {
  seed_all(140)
  formula <- death ~ year + age + size + grade + nodes + pgr
  d <- tabular(formula, survival::rotterdam, 2048, task = "binary")
  mlp |>
    setup(loss = nn_bce_with_logits_loss(), optimizer = optim_sgd) |>
    set_hparams(sizes = c(d$p, 1)) |>
    set_opt_hparams(lr = 0.1) |>
    fit(
      d$train, epochs = 10, dataloader_options = list(batch_size = 128), callbacks = callbacks,
      verbose = FALSE
    ) |>
    scored(d, "binary")
})

bug <- "Plain SGD is run at Adam's usual rate of 0.001, which is too low."
training("cut-plain-sgd", bug, function(callbacks, fixed = FALSE) {
  seed_all(141)
  d <- gem_cut(1536)
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_sgd,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 32, 32, 5)) |>
    set_opt_hparams(lr = if (fixed) 0.2 else 0.001) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "The inputs, among them age and calendar year, are not standardized."
training("flchain-as-is", bug, function(callbacks, fixed = FALSE) {
  seed_all(142)
  d <- flchain(1024, scale_x = fixed)
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 64),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "binary")
})

bug <- "The network ends in a softmax and the cross-entropy loss applies another."
training("glass-softmax", bug, function(callbacks, fixed = FALSE) {
  seed_all(143)
  d <- tabular(type ~ ., MASS::fgl, 128, task = "class")
  last <- if (fixed) NULL else function() nn_softmax(2)
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 32, 6), last = last) |>
    set_opt_hparams(lr = 0.005) |>
    fit(d$train, epochs = 30, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "class", link = if (fixed) NULL else identity)
})

bug <- "Sigmoid outputs are passed to the loss that expects logits."
training("pima-sigmoid", bug, function(callbacks, fixed = FALSE) {
  seed_all(144)
  d <- pima()
  mlp |>
    setup(
      loss = if (fixed) nn_bce_loss() else nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 16, 1), last = nn_sigmoid) |>
    set_opt_hparams(lr = 0.005) |>
    fit(d$train, epochs = 14, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "binary", link = identity)
})

bug <- "The training rows are sorted by class and the loader does not shuffle."
training("cut-in-order", bug, function(callbacks, fixed = FALSE) {
  seed_all(145)
  d <- gem_cut(1536)
  rows <- order(as.array(d$train[[2]]))
  sorted <- list(d$train[[1]][rows, ], d$train[[2]][rows])
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 32, 5)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      loader(sorted, 64, shuffle = fixed), epochs = 7, valid_data = loader(d$valid, 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "The one-cycle schedule is stepped per epoch, so it never leaves its warm-up."
training("cut-one-cycle", bug, function(callbacks, fixed = FALSE) {
  seed_all(146)
  d <- gem_cut(1536)
  when <- if (fixed) "on_train_batch_end" else "on_epoch_end"
  own <- list(luz_callback_lr_scheduler(lr_one_cycle, 0.02, total_steps = 144, call_on = when))
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adamw,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 48, 5)) |>
    fit(
      d$train, epochs = 12, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "Dropout is 0.8 because it was taken for the probability of keeping a unit."
training("crabs-dropout", bug, function(callbacks, fixed = FALSE) {
  seed_all(147)
  d <- tabular(interaction(sp, sex) ~ FL + RW + CL + CW + BD, MASS::crabs, 128, task = "class")
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 32, 32, 4), dropout = if (fixed) 0.1 else 0.8) |>
    set_opt_hparams(lr = 0.01) |>
    fit(d$train, epochs = 32, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "class")
})

bug <- "The training inputs were shuffled without their labels."
training("biopsy-joined", bug, function(callbacks, fixed = FALSE) {
  seed_all(148)
  d <- biopsy()
  if (!fixed) d$train[[1]] <- d$train[[1]][sample(480), ]
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 32, 1)) |>
    set_opt_hparams(lr = 0.003) |>
    fit(d$train, epochs = 10, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "binary")
})

bug <- "Five sigmoid layers make the gradients vanish."
training("cut-deep-sigmoid", bug, function(callbacks, fixed = FALSE) {
  seed_all(149)
  d <- gem_cut(1536)
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_sgd,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 24, 24, 24, 24, 24, 5), act = if (fixed) nn_tanh else nn_sigmoid) |>
    set_opt_hparams(lr = 0.05, momentum = 0.9) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "The negative log-likelihood loss gets raw logits, without a log-softmax."
training("iris-nll", bug, function(callbacks, fixed = FALSE) {
  seed_all(150)
  d <- tabular(Species ~ ., iris, 96, task = "class")
  last <- if (fixed) function() nn_log_softmax(2) else NULL
  mlp |>
    setup(loss = nn_nll_loss(), optimizer = optim_adam, metrics = list(luz_metric_accuracy())) |>
    set_hparams(sizes = c(d$p, 16, 3), last = last) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 25, valid_data = d$valid, dataloader_options = list(batch_size = 16),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "Early stopping watches the validation loss in mode max, so it stops at once."
training("cut-stop-early", bug, function(callbacks, fixed = FALSE) {
  seed_all(151)
  d <- gem_cut(1024)
  mode <- if (fixed) "min" else "max"
  own <- list(luz_callback_early_stopping("valid_loss", patience = 3, mode = mode))
  mlp |>
    setup(
      loss = nn_cross_entropy_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_accuracy())
    ) |>
    set_hparams(sizes = c(d$p, 32, 5)) |>
    set_opt_hparams(lr = 0.005) |>
    fit(
      d$train, epochs = 20, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = c(own, callbacks), verbose = FALSE
    ) |>
    scored(d, "class")
})

bug <- "Follow-up time and recurrence, unknown at prediction time, leak the outcome."
training("rotterdam-follow-up", bug, function(callbacks, fixed = FALSE) {
  seed_all(152)
  formula <- death ~ year + age + size + grade + nodes + pgr
  if (!fixed) formula <- update(formula, . ~ . + dtime + recur)
  d <- tabular(formula, survival::rotterdam, 1536, task = "binary")
  # Follow-up is unknown for a new patient, so it is set to its mean when the model is used.
  if (!fixed) d$test[[1]][, (d$p - 1):d$p] <- 0
  mlp |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_hparams(sizes = c(d$p, 16, 1)) |>
    set_opt_hparams(lr = 0.01) |>
    fit(
      d$train, epochs = 10, valid_data = d$valid, dataloader_options = list(batch_size = 128),
      callbacks = callbacks, verbose = FALSE
    ) |>
    scored(d, "binary")
})

bug <- "Functional dropout stays switched on during evaluation."
training("biopsy-functional", bug, function(callbacks, fixed = FALSE) {
  seed_all(154)
  d <- biopsy()
  net <- nn_module(
    initialize = function() {
      self$fc1 <- nn_linear(9, 32)
      self$fc2 <- nn_linear(32, 1)
    },
    forward = function(x) {
      x <- nnf_relu(self$fc1(x))
      self$fc2(nnf_dropout(x, 0.5, training = if (fixed) self$training else TRUE))
    }
  )
  net |>
    setup(
      loss = nn_bce_with_logits_loss(), optimizer = optim_adam,
      metrics = list(luz_metric_binary_accuracy_with_logits())
    ) |>
    set_opt_hparams(lr = 0.003) |>
    fit(d$train, epochs = 10, valid_data = d$valid, callbacks = callbacks, verbose = FALSE) |>
    scored(d, "binary")
})
