# Trains a small neural network in base R to tell the species of an iris from its measurements,
# and logs the run. It writes to a new directory in logs/.

library(tfevents)
set.seed(1)

inputs <- scale(iris[1:4])
targets <- diag(3)[iris$Species, ]
valid <- sample(nrow(iris), 50)
train <- setdiff(seq_len(nrow(iris)), valid)

new_layer <- function(from, to) {
  list(weight = matrix(rnorm(from * to, sd = 0.3 / sqrt(from)), from, to), bias = double(to))
}

apply_layer <- function(layer, x) sweep(x %*% layer$weight, 2, layer$bias, "+")

forward <- function(network, x) {
  hidden <- tanh(apply_layer(network$hidden, x))
  scores <- exp(apply_layer(network$output, hidden))
  list(hidden = hidden, probabilities = scores / rowSums(scores))
}

# One step down the gradient of the cross-entropy.
descend <- function(network, rows, rate = 0.03) {
  x <- inputs[rows, , drop = FALSE]
  pass <- forward(network, x)
  output_error <- (pass$probabilities - targets[rows, ]) / length(rows)
  hidden_error <- tcrossprod(output_error, network$output$weight) * (1 - pass$hidden^2)
  update <- function(layer, x, error) {
    list(
      weight = layer$weight - rate * crossprod(x, error),
      bias = layer$bias - rate * colSums(error)
    )
  }
  list(
    hidden = update(network$hidden, x, hidden_error),
    output = update(network$output, pass$hidden, output_error)
  )
}

metrics <- function(network, rows) {
  probabilities <- forward(network, inputs[rows, ])$probabilities
  list(
    loss = -mean(log(rowSums(probabilities * targets[rows, ]))),
    accuracy = mean(max.col(probabilities, "first") == as.integer(iris$Species[rows]))
  )
}

logdir <- new_logdir()
set_default_logdir(logdir)
if (interactive()) {
  view_logdir(logdir)
}
network <- list(hidden = new_layer(4, 128), output = new_layer(128, 3))

for (epoch in 1:40) {
  for (batch in split(sample(train), 1:10)) {
    network <- descend(network, batch)
  }
  log_event(
    train = metrics(network, train),
    valid = metrics(network, valid),
    weights = list(
      hidden = summary_histogram(network$hidden$weight),
      output = summary_histogram(network$output$weight)
    ),
    step = epoch
  )
}

writeLines(c(
  sprintf("Trained for %d epochs.", epoch),
  sprintf("Accuracy on flowers it has not seen: %.0f%%.", 100 * metrics(network, valid)$accuracy),
  "",
  "To open the live board, run this in R. It offers to install the R packages that it needs:",
  sprintf("  tfevents::view_logdir(%s)", deparse(logdir)),
  "",
  "To see the run in TensorBoard's Scalars and Histograms tabs, use either of:",
  paste("  tensorboard --logdir", shQuote(logdir)),
  sprintf("  tfevents::launch_tensorboard(%s)", deparse(logdir)),
  ""
))

report <- html_report(logdir, file.path(logdir, "report.html"))
writeLines(c("Or open this report, a snapshot of the board, in a browser:", paste0("  ", report)))
