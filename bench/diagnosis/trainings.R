# Small real trainings, healthy or with one planted fault. Each comes in two halves that differ in
# their seeds, sizes and optimizers, and in how the fault is planted.

library(torch)

# Data ---------------------------------------------------------------------------------------------

# Three classes, each a fixed pattern under noise: of numbers, pixels or a sequence. Tokens are the
# numbers of a sequence, cut into 20 kinds.
make_data <- function(kind, count, patterns) {
  shape <- switch(kind, mlp = 24, conv = c(1, 6, 6), tokens = 6, c(6, 4))
  classes <- sample(3, count, TRUE)
  x <- 0.6 * patterns[classes, seq_len(prod(shape))] + stats::rnorm(count * prod(shape))
  x <- if (kind == "tokens") {
    torch_tensor(matrix(findInterval(x, stats::qnorm(1:19 / 20)) + 1L, count))
  } else {
    torch_tensor(x)$reshape(c(count, shape))
  }
  list(x = x, y = torch_tensor(classes))
}

# Models -------------------------------------------------------------------------------------------

recurrent <- nn_module(
  initialize = function(width) self$gru <- nn_gru(4, width, batch_first = TRUE),
  forward = function(x) self$gru(x)[[1]]$mean(2)
)

attending <- nn_module(
  initialize = function(width, embed) {
    self$embed <- embed
    self$position <- nn_parameter(torch_randn(6, width) * 0.5)
    self$attention <- nn_multihead_attention(width, 2, batch_first = TRUE)
    self$norm <- nn_layer_norm(width)
  },
  forward = function(x) {
    x <- self$embed(x) + self$position
    self$norm(x + self$attention(x, x, x)[[1]])$mean(2)
  }
)

network <- nn_module(
  initialize = function(case) {
    width <- case$width
    is_conv <- case$kind == "conv"
    layer <- function() {
      if (is_conv) nn_conv2d(width, width, 3, padding = 1) else nn_linear(width, width)
    }
    self$stem <- switch(case$kind,
      mlp = nn_linear(24, width),
      conv = nn_conv2d(1, width, 3, padding = 1),
      recurrent = recurrent(width),
      attention = attending(width, nn_linear(4, width)),
      tokens = attending(width, nn_embedding(20, width))
    )
    self$act1 <- case$activation()
    self$middle <- layer()
    if (case$batch_norm) self$norm <- (if (is_conv) nn_batch_norm2d else nn_batch_norm1d)(width)
    self$act2 <- if (case$is_functional) nnf_relu else case$activation()
    if (case$has_side) self$side <- layer()
    if (case$depth > 0) {
      self$deep <- nn_sequential(!!!replicate(case$depth, c(layer(), case$activation())))
    }
    if (case$dropout > 0) self$drop <- nn_dropout(case$dropout)
    self$head <- nn_linear(if (is_conv) 36 * width else width, 3)
    self$detached <- case$detached
  },
  forward = function(x) {
    x <- self$stem(x)
    x <- self$middle(self$act1(if (self$detached == "stem") x$detach() else x))
    x <- self$act2(if (is.null(self$norm)) x else self$norm(x))
    if (!is.null(self$side)) {
      x <- x + if (self$detached == "side") self$side(x)$detach() else self$side(x)
    }
    for (module in list(self$deep, self$drop)) if (!is.null(module)) x <- module(x)
    self$head(x$flatten(start_dim = 2))
  }
)

# Cases --------------------------------------------------------------------------------------------

with_rate <- function(make, lr, ...) function(parameters) make(parameters, lr = lr, ...)

adam <- function(lr) with_rate(optim_ignite_adam, lr)

sgd <- function(lr, ...) with_rate(optim_ignite_sgd, lr, ...)

# Changes the parameters whose names match, in place.
changing <- function(pattern, change) {
  function(model) for (p in model$parameters[grepl(pattern, names(model$parameters))]) change(p)
}

# `finding` is the fault that is planted, and `where` matches the layers that are right for it.
new_case <- function(name, kind, half, ..., finding = NA, where = NA) {
  case <- list(
    name = name, kind = kind, half = half, finding = finding, where = where,
    width = if (kind == "conv") c(6, 8)[[half]] else c(32, 24)[[half]],
    activation = nn_relu, is_functional = FALSE, batch_norm = FALSE, has_side = FALSE, depth = 0,
    dropout = 0, detached = "", prepare = identity, held = ".",
    optimizer = list(adam(0.003), with_rate(optim_ignite_adamw, 0.005))[[half]],
    schedule = function(update) 1, batch = 32, batches = 120, valid = 256, accumulate = 1,
    clip = Inf, zeroes = TRUE, sign = 1, inputs = function(x, update) x, labels = identity
  )
  replace(case, names(list(...)), list(...))
}

faults <- function(kind, half) {
  pick <- function(...) list(...)[[half]]
  fault <- function(finding, ...) new_case(finding, kind, half, finding = finding, ...)
  shuffled <- function(y) y[torch_randperm(length(y)) + 1L]
  list(
    fault(
      "not_in_optimizer",
      held = pick("^(?!middle)", "^(?!stem)"), where = pick("^middle", "^stem")
    ),
    fault(
      "no_gradient",
      has_side = TRUE, detached = pick("side", "stem"), where = pick("^side", "^stem")
    ),
    fault("gradients_not_zeroed", zeroes = FALSE, optimizer = pick(adam(0.003), sgd(0.02))),
    fault(
      "unscaled_inputs",
      inputs = pick(function(x, update) 128 + 50 * x, function(x, update) 300 * x), where = "^stem"
    ),
    fault(
      "dead_units",
      prepare = changing("middle.bias", function(p) p$fill_(pick(-5, -3))),
      is_functional = xor(half == 2, kind == "conv"), where = "^(middle|act2)"
    ),
    fault(
      "saturated_units",
      activation = pick(nn_tanh, nn_sigmoid), where = "^(middle|act2)",
      prepare = changing("middle.weight", function(p) p$mul_(pick(100, 200)))
    ),
    fault(
      "vanishing_gradients",
      activation = nn_sigmoid, depth = pick(6, 7), where = "^(stem|middle)",
      optimizer = pick(sgd(0.1), sgd(0.03, momentum = 0.9))
    ),
    fault(
      "exploding_gradients",
      depth = pick(5, 6), optimizer = pick(sgd(0.05), sgd(0.02, momentum = 0.9)),
      prepare = changing("(middle|deep).*weight", function(p) p$mul_(pick(10, 8)))
    ),
    fault("updates_too_large", optimizer = pick(adam(1), with_rate(optim_ignite_rmsprop, 0.1))),
    fault("updates_too_small", optimizer = pick(adam(1e-7), sgd(1e-6))),
    fault("non_finite", inputs = function(x, update) if (update == pick(57, 23)) x * NaN else x),
    fault("diverging", sign = -1, optimizer = pick(adam(0.003), adam(0.002))),
    fault(
      "overfitting",
      batches = pick(2, 3), optimizer = adam(0.01),
      labels = function(y) torch_where(torch_rand(length(y)) < 0.35, shuffled(y), y)
    ),
    fault("not_learning", labels = shuffled)
  )
}

healthy <- function(half) {
  kinds <- c("mlp", "conv", "recurrent", "attention")
  count <- 0
  case <- function(name, ..., kind = kinds[[(count + 2 * half) %% 4 + 1]]) {
    count <<- count + 1
    new_case(name, kind, half, ...)
  }
  list(
    case("sgd", optimizer = sgd(0.1)),
    case("momentum", optimizer = sgd(0.03, momentum = 0.9, weight_decay = 1e-4)),
    case("adam", optimizer = adam(0.01)),
    case("adam in R", optimizer = with_rate(optim_adam, 0.003), kind = "mlp"),
    case("rmsprop", optimizer = with_rate(optim_ignite_rmsprop, 0.002)),
    case("adagrad", optimizer = with_rate(optim_ignite_adagrad, 0.03)),
    case("warm-up", schedule = function(update) min(1, 1e-4 + (update - 1) / 60)),
    case("restarts", schedule = function(update) 1 + cos(pi * (update %% 35) / 35)),
    case("one cycle", schedule = function(update) 3 * sin(pi * update / 120.01)^2),
    case("dropout", dropout = 0.5),
    case("batch norm", batch_norm = TRUE),
    case("embedding", kind = "tokens"),
    case("accumulation", accumulate = 2, batch = 16),
    case("frozen", prepare = changing("^stem", function(p) p$requires_grad_(FALSE))),
    case("noisy validation", valid = 12),
    case("clipping", clip = 0.25),
    case("residual from zero", has_side = TRUE, prepare = changing("^side", function(p) p$zero_())),
    case("tanh", activation = nn_tanh, optimizer = adam(0.01)),
    case("deep", depth = 3, activation = nn_gelu),
    case("small batches", batch = 4),
    case("full batch", batches = 1, batch = 512, optimizer = sgd(0.1), kind = "mlp"),
    case("slow", optimizer = adam(3e-4)),
    case("gan", kind = "gan")
  )
}

all_cases <- function() {
  unlist(recursive = FALSE, lapply(1:2, function(half) {
    kinds <- c("mlp", "conv", c("recurrent", "attention")[[half]])
    c(unlist(lapply(kinds, faults, half), recursive = FALSE), healthy(half))
  }))
}

# Training -----------------------------------------------------------------------------------------

# 120 updates, with the watcher's defaults but for its histograms.
train_case <- function(case) {
  if (case$kind == "gan") {
    return(train_gan(case))
  }
  patterns <- matrix(stats::rnorm(3 * 36), 3)
  batches <- lapply(seq_len(case$batches * case$accumulate), function(i) {
    batch <- make_data(case$kind, case$batch, patterns)
    replace(batch, "y", list(case$labels(batch$y)))
  })
  model <- network(case)
  with_no_grad(case$prepare(model))
  parameters <- model$parameters
  optimizer <- case$optimizer(parameters[grepl(case$held, names(parameters), perl = TRUE)])
  rate <- optimizer$param_groups[[1]]$lr
  tfevents::watch_model(model, optimizer, histograms = FALSE)

  valid <- make_data(case$kind, case$valid, patterns)
  losses <- NULL
  for (update in 1:120) {
    if (case$schedule(update) != 1) optimizer$param_groups[[1]]$lr <- rate * case$schedule(update)
    if (case$zeroes) optimizer$zero_grad()
    for (i in (update - 1) * case$accumulate + seq_len(case$accumulate)) {
      batch <- batches[[(i - 1) %% length(batches) + 1]]
      loss <- nnf_cross_entropy(model(case$inputs(batch$x, update)), batch$y)
      (loss * (case$sign / case$accumulate))$backward()
      losses <- c(losses, loss$item())
    }
    if (is.finite(case$clip)) nn_utils_clip_grad_norm_(parameters, case$clip)
    optimizer$step()
    if (update %% 8 == 0) {
      # A small validation set is drawn afresh, as if each epoch looked at a sample.
      if (case$valid < 100) valid <- make_data(case$kind, case$valid, patterns)
      model$eval()
      score <- with_no_grad(nnf_cross_entropy(model(case$inputs(valid$x, 0)), valid$y))
      model$train()
      tfevents::log_event(
        train = list(loss = mean(losses)), valid = list(loss = score), step = update / 8
      )
      losses <- NULL
    }
  }
}

train_gan <- function(case) {
  mlp <- function(from, to) {
    nn_sequential(nn_linear(from, case$width), nn_leaky_relu(0.2), nn_linear(case$width, to))
  }
  model <- nn_module_dict(list(generator = mlp(4, 2), critic = mlp(2, 1)))
  optimizers <- lapply(model$children, function(part) case$optimizer(part$parameters))
  tfevents::watch_model(model, optimizers, histograms = FALSE)
  step <- function(name, loss) {
    optimizers[[name]]$zero_grad()
    loss$backward()
    optimizers[[name]]$step()
    loss
  }
  for (update in 1:120) {
    fake <- model$generator(torch_randn(32, 4))
    real <- torch_randn(32, 2) * 0.5 + 2
    doubt <- nnf_softplus(-model$critic(real)) + nnf_softplus(model$critic(fake$detach()))
    critic <- step("critic", doubt$mean())
    generator <- step("generator", nnf_softplus(-model$critic(fake))$mean())
    losses <- list(critic_loss = critic, generator_loss = generator)
    tfevents::log_event(train = losses, step = update)
  }
}
