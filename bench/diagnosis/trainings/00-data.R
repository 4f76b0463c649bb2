# Shared data, small networks and held-out scoring.

seed_all <- function(seed) {
  set.seed(seed)
  torch::torch_manual_seed(seed)
}

as_tensor <- function(x) {
  torch::torch_tensor(x, dtype = if (is.integer(x)) torch::torch_long() else torch::torch_float())
}

take_rows <- function(x, rows) {
  if (is.null(dim(x))) {
    return(x[rows])
  }
  array(matrix(x, nrow(x))[rows, ], c(length(rows), dim(x)[-1]))
}

scale_by <- function(x, rows) {
  known <- x[rows, , drop = FALSE]
  spread <- apply(known, 2, sd, na.rm = TRUE)
  scale(x, colMeans(known, na.rm = TRUE), ifelse(spread > 0, spread, 1))
}

# `test` is every row not trained on (at most 2000); `valid` is its first 256 rows.
split_xy <- function(x, y, n_train, shuffle = TRUE) {
  rows <- if (shuffle) sample(nrow(x)) else seq_len(nrow(x))
  rest <- rows[-seq_len(n_train)]
  parts <- list(train = rows[seq_len(n_train)], valid = head(rest, 256), test = head(rest, 2000))
  lapply(parts, function(i) list(as_tensor(take_rows(x, i)), as_tensor(take_rows(y, i))))
}

# `task` is "number" (standardized target), "raw", "binary" or "class".
tabular <- function(formula, data, n_train, task = "number", scale_x = TRUE, na = na.omit) {
  frame <- model.frame(formula, as.data.frame(data), na.action = na, drop.unused.levels = TRUE)
  frame <- frame[sample(nrow(frame)), ]
  x <- model.matrix(attr(frame, "terms"), frame)[, -1, drop = FALSE]
  y <- model.response(frame)
  if (scale_x) x <- scale_by(x, seq_len(n_train))
  y <- switch(task,
    number = scale_by(matrix(as.numeric(y)), seq_len(n_train)),
    raw = matrix(as.numeric(y)),
    binary = matrix(as.integer(factor(y)) - 1),
    class = as.integer(factor(y))
  )
  d <- split_xy(x, y, n_train, shuffle = FALSE)
  d$p <- ncol(x)
  d
}

boston <- function(n_train = 384, ...) tabular(medv ~ ., MASS::Boston, n_train, ...)

gems <- function(formula, n_train, ...) {
  tabular(formula, ggplot2::diamonds[sample(53940, n_train + 2000), ], n_train, ...)
}

gem_cut <- function(n_train) {
  gems(cut ~ carat + depth + table + price + x, n_train, task = "class")
}

biopsy <- function(...) tabular(class ~ ., MASS::biopsy[-1], 480, task = "binary", ...)

pima <- function(n_train = 352, ...) {
  tabular(type ~ ., rbind(MASS::Pima.tr, MASS::Pima.te), n_train, task = "binary", ...)
}

flchain <- function(n_train, ...) {
  formula <- death ~ age + sex + sample.yr + kappa + lambda + creatinine
  tabular(formula, survival::flchain, n_train, task = "binary", ...)
}

reconstruct <- function(data, n_train) {
  x <- as.matrix(na.omit(data))
  x <- scale_by(x[sample(nrow(x)), ], seq_len(n_train))
  split_xy(x, x, n_train, shuffle = FALSE)
}

# Windows (row, time, 1) and the next value; the later windows are held out.
windows <- function(series, width, n_train) {
  z <- scale_by(matrix(as.numeric(series)), seq_len(n_train + width))
  lags <- embed(as.numeric(z), width + 1)
  x <- array(lags[, (width + 1):2], c(nrow(lags), width, 1))
  split_xy(x, lags[, 1, drop = FALSE], n_train, shuffle = FALSE)
}

# Mean-centred 8 x 8 patches of the volcano, as (row, 1, 8, 8).
patches <- function(n) {
  corners <- expand.grid(i = 0:79, j = 0:53)[sample(80 * 54, n), ]
  x <- array(0, c(n, 1, 8, 8))
  for (k in seq_len(n)) {
    patch <- datasets::volcano[corners$i[k] + 1:8, corners$j[k] + 1:8]
    x[k, 1, , ] <- (patch - mean(patch)) / 6
  }
  x
}

# Patches classed by the way in which the ground falls.
slopes <- function(n_train) {
  x <- patches(n_train + 600)
  down <- rowMeans(x[, 1, 8, ] - x[, 1, 1, ])
  across <- rowMeans(x[, 1, , 8] - x[, 1, , 1])
  split_xy(x, max.col(cbind(down, -down, across, -across), "first"), n_train)
}

doc_text <- function(file) {
  lines <- readLines(file.path(R.home("doc"), file), warn = FALSE)
  text <- tolower(paste(iconv(lines, "UTF-8", "ASCII", sub = " "), collapse = " "))
  trimws(gsub("[^a-z]+", " ", text))
}

# The next of 27 characters, given the previous `width`.
next_char <- function(file, width, n_train) {
  ids <- match(strsplit(substr(doc_text(file), 1, 30000), "")[[1]], c(letters, " "))
  lags <- embed(ids, width + 1)
  split_xy(lags[, (width + 1):2], lags[, 1], n_train)
}

# Which of three documents a run of 10 words comes from; 500 word ids.
passages <- function(n_train) {
  words <- lapply(c("COPYING", "FAQ", "NEWS"), function(file) {
    head(strsplit(doc_text(file), " ")[[1]], 2900)
  })
  vocabulary <- names(sort(-table(unlist(words)), method = "radix"))[1:499]
  x <- matrix(match(unlist(words), vocabulary, nomatch = 500L), ncol = 10, byrow = TRUE)
  split_xy(x, rep(1:3, lengths(words) / 10), n_train)
}

loader <- function(part, batch_size, shuffle = FALSE) {
  torch::dataloader(torch::tensor_dataset(part[[1]], part[[2]]), batch_size, shuffle = shuffle)
}

mlp <- nn_module(
  "mlp",
  initialize = function(sizes, act = nn_relu, dropout = 0, norm = FALSE, last = NULL) {
    n <- length(sizes)
    layers <- list()
    for (i in seq_len(n - 2)) {
      layers <- c(layers, nn_linear(sizes[i], sizes[i + 1]))
      if (norm) layers <- c(layers, nn_batch_norm1d(sizes[i + 1]))
      if (!is.null(act)) layers <- c(layers, act())
      if (dropout > 0) layers <- c(layers, nn_dropout(dropout))
    }
    layers <- c(layers, nn_linear(sizes[n - 1], sizes[n]))
    if (!is.null(last)) layers <- c(layers, last())
    self$net <- do.call(nn_sequential, layers)
  },
  forward = function(x) self$net(x)
)

forecaster <- nn_module(
  "forecaster",
  initialize = function(cell, hidden, batch_first = TRUE, position = -1) {
    self$rnn <- cell(1, hidden, batch_first = batch_first)
    self$out <- nn_linear(hidden, 1)
    self$position <- position
  },
  forward = function(x) self$out(self$rnn(x)[[1]][, self$position, ])
)

word_bag <- nn_module(
  "word_bag",
  initialize = function(dim) {
    self$embedding <- nn_embedding(500, dim)
    self$out <- nn_linear(dim, 3)
  },
  forward = function(x) self$out(self$embedding(x)$mean(dim = 2))
)

char_window <- nn_module(
  "char_window",
  initialize = function(width, dim, hidden) {
    self$embedding <- nn_embedding(27, dim)
    self$hidden <- nn_linear(width * dim, hidden)
    self$out <- nn_linear(hidden, 27)
  },
  forward = function(x) {
    self$embedding(x)$flatten(start_dim = 2) |>
      self$hidden() |>
      torch_tanh() |>
      self$out()
  }
)

slope_cnn <- nn_module(
  "slope_cnn",
  initialize = function() {
    self$features <- nn_sequential(nn_conv2d(1, 8, 3), nn_relu(), nn_max_pool2d(2), nn_flatten())
    self$classifier <- nn_linear(72, 4)
  },
  forward = function(x) self$classifier(self$features(x))
)

# Per-row held-out losses of the model and of the best constant. `link` turns the model's output
# into predictions (regression) or probabilities (classification).
held_out <- function(model, d, task, link) {
  model$eval()
  pred <- as.array(torch::with_no_grad(link(model(d$test[[1]]))))
  y <- as.array(d$test[[2]])
  seen <- as.array(d$train[[2]])
  if (task == "number") {
    y <- matrix(y, nrow(y))
    centre <- colMeans(matrix(seen, nrow(seen)))
    return(list(
      measure = "mse",
      loss = rowMeans((matrix(pred, nrow(y)) - y)^2),
      baseline = rowMeans(sweep(y, 2, centre)^2)
    ))
  }
  if (task == "binary") {
    pred <- cbind(1 - pred, pred)
    y <- c(y) + 1
    seen <- c(seen) + 1
  }
  prior <- prop.table(tabulate(seen, ncol(pred)) + 0.5)
  list(
    measure = "log loss",
    loss = -log(pmax(pred[cbind(seq_along(y), y)], 1e-7)),
    baseline = -log(prior[y]),
    accuracy = mean(max.col(pred, "first") == y),
    majority = mean(y == which.max(prior))
  )
}

# Returns the fitted model with a "score" attribute: a function that only the labelling calls.
scored <- function(fitted, d, task = "number", link = NULL) {
  force(fitted)
  if (is.null(link)) {
    link <- switch(task,
      number = identity,
      binary = torch::torch_sigmoid,
      class = function(x) torch::nnf_softmax(x, dim = 2)
    )
  }
  attr(fitted, "score") <- function() held_out(fitted$model, d, task, link)
  fitted
}
