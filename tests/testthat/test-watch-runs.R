# The gradients of model `i` are all `i`. A model is watched from just before its first turn, or
# from the start if it `is_early`.
train_in_turns <- function(turns, is_early = FALSE) {
  watch <- function(i) {
    model <- stand_in_layers()
    watch_model(model, stand_in_optimizer(model$parameters), every = 1)
  }
  watchers <- if (is_early) lapply(unique(turns), watch) else list()
  for (i in turns) {
    if (i > length(watchers)) watchers[[i]] <- watch(i)
    step_stand_in(watchers[[i]]$optimizers[[1]], gradient = i)
  }
  watchers
}

test_that("models that are watched at once come back apart and whole, whatever their turns", {
  local_stand_ins()
  withr::local_seed(1)
  for (round in 1:8) {
    logdir <- local_test_logdir()
    turns <- c(sort(sample(3, 3, TRUE)), sample(rep(1:3, 2)), 1)
    turns <- match(turns, unique(turns))
    turns <- c(turns, 1)
    expect_silent(train_in_turns(turns, is_early = round %% 2 == 0))
    scalars <- expect_silent(read_scalars(logdir, tags = "2.weight$"))
    expect_setequal(scalars$run, c("layers", "model-2/layers", "model-3/layers"))
    for (curves in split(scalars, scalars$run)) {
      model <- unique(curves$value[curves$tag == "gradient_norm/2.weight"])
      expect_length(model, 1)
      weights <- curves$value[curves$tag == "weight_norm/2.weight"]
      expect_equal(weights, 12 - 0.1 * model * seq(0, sum(turns == model)), tolerance = 1e-6)
    }
  }
})

test_that("models that are watched in turn are two trainings", {
  local_stand_ins()
  logdir <- local_test_logdir()
  train_in_turns(rep(1:2, each = 3))
  scalars <- read_scalars(logdir, tags = "gradient_norm/2.weight")
  expect_equal(scalars$run, rep(c("layers", "(2)/layers"), each = 4))
  expect_equal(scalars$value, rep(1:2, each = 4))
})

test_that("a model that has moved stays there when it is watched again, and so does its NaN", {
  local_stand_ins()
  logdir <- local_test_logdir()
  second <- train_in_turns(c(1, 2, 1))[[2]]
  watch_model(second$model, second$optimizers, every = 1)
  expect_warning(step_stand_in(second$optimizers[[1]], NaN), "at update 2")
  expect_named(curve_of(logdir, "model-2/watch", "lr"), c("0", "1", "2"))
  expect_match(alarm_text(file.path(logdir, "model-2")), "at update 2")
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), as_served(logdir))
  }
})
