test_that("a brulee fit gives its loss from epoch 0, in the run of the data that it is of", {
  logdir <- local_test_logdir()
  for (share in c(0, 0.1)) {
    fit <- list(loss = c(3, 2) + share, parameters = list(validation = share))
    log_history(structure(fit, class = c("brulee_mlp", "hardhat_model")))
  }
  expect_curve(logdir, "train", "loss", c(3, 2), steps = 0:1)
  expect_curve(logdir, "valid", "loss", c(3.1, 2.1), steps = 0:1)
})
