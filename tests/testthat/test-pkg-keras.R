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
