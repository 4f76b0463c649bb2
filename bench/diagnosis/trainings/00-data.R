# Helpers shared by the trainings. Every training returns `list(losses, baseline)`: the loss of
# each test example (never used for fitting or validation) and the mean test loss of a constant.

seed_all <- function(seed) {
  set.seed(seed)
  torch::torch_manual_seed(seed)
}

# Data ---------------------------------------------------------------------------------------

take_rows <- function(x, i) {
  if (is.null(dim(x))) {
    return(x[i])
  }
  do.call(`[`, c(list(x, i), rep(list(TRUE), length(dim(x)) - 1), drop = FALSE))
}

# 60% training, 15% validation and 25% test; at random, or in the order given.
split_data <- function(x, y, random = TRUE) {
  n <- NROW(x)
  rows <- if (random) sample(n) else seq_len(n)
  part <- cut(seq_len(n) / n, c(0, 0.6, 0.75, 1), c("train", "valid", "test"))
  lapply(split(rows, part), function(i) list(x = take_rows(x, i), y = take_rows(y, i)))
}

# Standardises the columns of `x` or `y` with the training part's means and deviations.
standardise <- function(data, what = "x") {
  for (field in what) {
    center <- colMeans(data$train[[field]], na.rm = TRUE)
    spread <- apply(data$train[[field]], 2, stats::sd, na.rm = TRUE)
    spread[spread == 0] <- 1
    for (part in names(data)) {
      data[[part]][[field]] <- scale(data[[part]][[field]], center, spread)
    }
  }
  data
}

# A factor or logical response becomes class numbers or 0/1; a numeric one becomes a matrix.
table_data <- function(formula, table, n = Inf, na_action = stats::na.omit) {
  frame <- stats::model.frame(formula, as.data.frame(table), na.action = na_action)
  x <- stats::model.matrix(stats::terms(frame), frame)[, -1, drop = FALSE]
  y <- stats::model.response(frame)
  y <- if (is.factor(y)) as.integer(y) else matrix(as.numeric(y), nrow(x))
  rows <- sample(nrow(x), min(n, nrow(x)))
  split_data(take_rows(x, rows), take_rows(y, rows))
}

unlabelled_data <- function(table, n = Inf) {
  x <- as.matrix(stats::na.omit(table))
  x <- x[sample(nrow(x), min(n, nrow(x))), ]
  split_data(x, x)
}

# Windows (example, time, 1) of a series and the values that follow, split in time order.
series_data <- function(series, lags, horizon = 1) {
  windows <- stats::embed(as.numeric(series), lags + horizon)[, (lags + horizon):1]
  x <- array(windows[, seq_len(lags)], c(nrow(windows), lags, 1))
  split_data(x, windows[, lags + seq_len(horizon), drop = FALSE], random = FALSE)
}

# Square patches (example, 1, size, size) of the volcano's heights, in metres.
volcano_patches <- function(n, size = 8) {
  corners <- expand.grid(row = 0:(87 - size), col = 0:(61 - size))
  corners <- corners[sample(nrow(corners), n), ]
  x <- array(0, c(n, 1, size, size))
  for (i in seq_len(n)) {
    x[i, 1, , ] <- datasets::volcano[corners$row[i] + 1:size, corners$col[i] + 1:size]
  }
  x
}

# Which way (1 to 4) each patch of the volcano slopes.
aspect_data <- function(n) {
  x <- volcano_patches(n)
  down <- apply(x[, 1, 5:8, ], 1, mean) > apply(x[, 1, 1:4, ], 1, mean)
  across <- apply(x[, 1, , 5:8], 1, mean) > apply(x[, 1, , 1:4], 1, mean)
  split_data((x - apply(x, 1, mean)) / 5, 1L + down + 2L * across)
}

licence_file <- function(name) file.path(R.home("share"), "licenses", name)

read_words <- function(path) {
  text <- tolower(iconv(readLines(path, warn = FALSE), "UTF-8", "ASCII", sub = ""))
  words <- unlist(strsplit(text, "[^a-z]+"))
  words[nzchar(words)]
}

# Letters and the space as 1 to 27.
read_chars <- function(path) {
  match(strsplit(paste(read_words(path), collapse = " "), "")[[1]], c(letters, " "))
}

# The `size - 1` most frequent words get their own number, and all others share the last.
word_ids <- function(words, size) {
  vocabulary <- names(sort(table(words), decreasing = TRUE))[seq_len(size - 1)]
  match(words, vocabulary, nomatch = size)
}

next_token_data <- function(ids, context, n) {
  windows <- stats::embed(ids, context + 1)[, (context + 1):1]
  windows <- windows[sample(nrow(windows), n), ]
  split_data(windows[, seq_len(context), drop = FALSE], windows[, context + 1])
}

# Snippets of `width` words, labelled by the document that they come from.
document_data <- function(width = 12, size = 300, words = 4800) {
  paths <- c(licence_file("GPL-3"), file.path(R.home("doc"), c("FAQ", "NEWS")))
  ids <- word_ids(unlist(lapply(paths, function(path) read_words(path)[seq_len(words)])), size)
  split_data(matrix(ids, ncol = width, byrow = TRUE), rep(1:3, each = words / width))
}

as_tensor <- function(x) {
  type <- if (is.integer(x)) torch::torch_long() else torch::torch_float()
  torch::torch_tensor(x, dtype = type)
}

loader <- function(part, batch_size = 256, shuffle = FALSE, ...) {
  dataset <- torch::tensor_dataset(as_tensor(part$x), as_tensor(part$y))
  torch::dataloader(dataset, batch_size = batch_size, shuffle = shuffle, ...)
}

# Models -------------------------------------------------------------------------------------

mlp <- torch::nn_module(
  "mlp",
  initialize = function(sizes, activation = torch::nn_relu, dropout = 0, output = NULL) {
    layers <- list()
    for (i in seq_len(length(sizes) - 1)) {
      layers <- c(layers, torch::nn_linear(sizes[i], sizes[i + 1]))
      if (i < length(sizes) - 1) {
        layers <- c(layers, activation(), if (dropout > 0) torch::nn_dropout(dropout))
      }
    }
    self$net <- do.call(torch::nn_sequential, c(layers, if (!is.null(output)) output()))
  },
  forward = function(x) self$net(x)
)

forecaster <- torch::nn_module(
  "forecaster",
  initialize = function(cell, hidden, horizon = 1, batch_first = TRUE) {
    self$rnn <- cell(1, hidden, batch_first = batch_first)
    self$head <- torch::nn_linear(hidden, horizon)
  },
  forward = function(x) self$head(self$rnn(x)[[1]][, -1, ])
)

# Held-out losses ----------------------------------------------------------------------------

test_output <- function(fitted, data) {
  fitted$model$eval()
  output <- torch::with_no_grad(fitted$model(as_tensor(data$test$x)))
  matrix(torch::as_array(output), NROW(data$test$x))
}

# Squared error, or another function of the residuals.
score_numeric <- function(fitted, data, link = identity, error = function(r) r^2) {
  truth <- matrix(data$test$y, NROW(data$test$y))
  constant <- colMeans(matrix(data$train$y, NROW(data$train$y)))
  list(
    losses = rowMeans(error(truth - link(test_output(fitted, data)))),
    baseline = mean(error(sweep(truth, 2, constant)))
  )
}

# Log loss; `link` turns the model's output into a probability.
score_binary <- function(fitted, data, link = stats::plogis) {
  log_loss <- function(p) -log(pmax(ifelse(c(data$test$y) == 1, p, 1 - p), 1e-7))
  list(
    losses = log_loss(c(link(test_output(fitted, data)))),
    baseline = mean(log_loss(mean(data$train$y)))
  )
}

# Log loss; `link` turns the model's output into logits.
score_classes <- function(fitted, data, link = identity) {
  logits <- link(test_output(fitted, data))
  odds <- exp(logits - apply(logits, 1, max))
  p <- (odds / rowSums(odds))[cbind(seq_along(data$test$y), data$test$y)]
  counts <- tabulate(data$train$y, ncol(logits)) + 0.5
  list(losses = -log(pmax(p, 1e-7)), baseline = mean(-log(counts / sum(counts))[data$test$y]))
}

# Poisson deviance of a model that gives the log of the rate.
score_counts <- function(fitted, data) {
  y <- c(data$test$y)
  unit_deviance <- function(rate) 2 * (y * log(pmax(y, 1e-9) / rate) - y + rate)
  list(
    losses = unit_deviance(exp(c(test_output(fitted, data)))),
    baseline = mean(unit_deviance(mean(data$train$y)))
  )
}
