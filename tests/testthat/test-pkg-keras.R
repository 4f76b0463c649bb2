test_that("a keras history gives the runs of its data frame", {
  logdir <- local_test_logdir()
  metrics <- list(loss = c(3, 2), val_loss = list(4, NaN), val_rare = 1)
  history <- structure(list(params = list(), metrics = metrics), class = "keras_training_history")
  expect_message(log_history(history), '"val_rare"')
  expect_equal(sort_scalars(read_scalars(logdir)), data.frame(
    run = rep(c("training", "validation"), each = 2), tag = "loss", step = c(1, 2, 1, 2),
    value = c(3, 2, 4, NaN)
  ))
})

test_that("histories that are logged in a loop make one curve, from their first steps", {
  for (epochs in 1:2) {
    logdir <- local_test_logdir()
    for (first in seq(1, 6, epochs)) {
      metrics <- list(loss = first:6, val_loss = -(first:6))
      metrics <- lapply(metrics, utils::head, epochs)
      history <- structure(list(metrics = metrics), class = "keras_training_history")
      expect_silent(log_history(history, step = first))
    }
    expect_equal(sort_scalars(read_scalars(logdir)), data.frame(
      run = rep(c("training", "validation"), each = 6), tag = "loss", step = 1:6,
      value = c(1:6, -(1:6))
    ))
  }
  expect_refused(log_history(history, step = 1.5), "`step`")
})
