train_cars <- function(..., grid = data.frame(cp = c(0.001, 0.002, 0.3, 0.9))) {
  suppressWarnings(seeded(caret::train(
    mpg ~ wt + hp, mtcars,
    method = "rpart", tuneGrid = grid, trControl = caret::trainControl(...), minsplit = 6
  ))$value)
}

imported <- function(model) {
  logdir <- local_test_logdir()
  suppressMessages(log_history(model))
  testthat::expect_equal(unique(read_trials(logdir)$duration), NA_real_)
  settings_of(logdir, "RMSE")
}

test_that("the means and the winner are caret's, with or without its folds", {
  models <- list(
    train_cars("cv", 3, returnResamp = "all"), train_cars("cv", 3),
    train_cars("boot632", 3, returnResamp = "all")
  )
  for (i in seq_along(models)) {
    settings <- imported(models[[i]])
    expect_equal(settings$mean, sort(models[[i]]$results$RMSE))
    expect_equal(settings$cp[[1]], models[[i]]$bestTune$cp)
    expect_equal(unique(settings$n), c(3, 1, 1)[[i]])
  }
  expect_refused(log_history(train_cars("none", grid = data.frame(cp = 0.1))), "no metrics")
})

test_that("a candidate that adaptive resampling dropped does not win", {
  adaptive <- list(min = 3, alpha = 0.2, method = "gls", complete = TRUE)
  for (kept in c("all", "final")) {
    model <- train_cars("adaptive_cv", 3, 2, adaptive = adaptive, returnResamp = kept)
    is_complete <- model$results$.B == max(model$results$.B)
    expect_false(all(is_complete))
    settings <- imported(model)
    expect_equal(settings$mean[seq_len(sum(is_complete))], sort(model$results$RMSE[is_complete]))
    expect_equal(nrow(settings), if (kept == "all") 4 else sum(is_complete))
  }
})
