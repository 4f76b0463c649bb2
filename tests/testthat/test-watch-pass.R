# A layer of this class, whose output was made by `operation`. `...` are its fields.
recorded_layer <- function(class, operation = "Addmm", weight = diag(2), ...) {
  self <- NULL # R6 supplies it.
  torch::nn_module(
    class,
    initialize = function() {
      self$register_parameter("weight", stand_in(weight))
      list2env(list(in_features = ncol(weight), out_features = nrow(weight), ...), self)
    },
    forward = function(x) made_by(x$value, operation)
  )()
}

linear <- function(...) recorded_layer("nn_linear", ...)

# The findings of one watched update, with a loss that shows harm or with none.
first_pass <- function(..., input = diag(2), has_harm = FALSE) {
  logdir <- local_test_logdir()
  model <- torch::nn_sequential(...)
  optimizer <- stand_in_optimizer(model$parameters, lr = 1)
  watch_model(model, optimizer, activations = FALSE)
  model(stand_in(input))
  warnings <- warnings_of(step_stand_in(optimizer))
  expect_null(environment(model$children[[1]])$tfevents_line) # No tap is left.
  if (has_harm) log_flat_loss(logdir)
  list(warnings = warnings, found = diagnose_logdir(logdir))
}

test_that("linear layers with nothing between them are a fault, unless they limit the rank", {
  local_stand_ins()
  wide <- function(rows, columns, ...) linear(weight = matrix(sin(1:(rows * columns)), rows), ...)
  stack <- first_pass(wide(4, 2), wide(4, 4, c("View", "Addmm")), wide(1, 4))
  expect_fault(stack, "missing_activation", "^3 linear layers")
  expect_no_fault(first_pass(wide(4, 2), wide(4, 4, "Relu"), wide(1, 4)))
  expect_no_fault(first_pass(wide(2, 4), wide(4, 2)))
  expect_no_fault(first_pass(wide(4, 2), wide(1, 4), wide(1, 4)))
  expect_no_fault(first_pass(linear()))
  expect_no_fault(first_pass(recorded_layer("nn_embedding"), linear(), linear()))
})

test_that("large inputs and weights are named only beside harm", {
  local_stand_ins()
  expect_no_fault(first_pass(linear(), input = matrix(200, 2, 2)))
  found <- first_pass(linear(), input = matrix(200, 2, 2), has_harm = TRUE)$found
  expect_equal(found$finding, "unscaled_inputs")
  expect_match(found$evidence, "of 200[.]")
  normed <- list(recorded_layer("nn_batch_norm_"), linear(), input = 200, has_harm = TRUE)
  expect_equal(do.call(first_pass, normed)$found$finding, "not_learning")

  expect_no_fault(first_pass(linear(weight = 8 * diag(2))))
  found <- first_pass(linear(weight = 8 * diag(2)), has_harm = TRUE)$found
  expect_match(found$evidence, "multiplies its input by 8[.]")
})

test_that("a sequence layer must have the batch where it expects it", {
  local_stand_ins()
  fit <- function(shape, batch_first = FALSE) {
    module <- stand_in_module(
      initialize = function() {
        self$register_parameter("w", stand_in(c(0.5, 0.5)))
        self$register_parameter("b", stand_in(0))
        self$rnn <- recorded_layer("nn_rnn_base", batch_first = batch_first)
        assign("requires_grad", FALSE, self$rnn$weight)
      },
      forward = function(x) {
        self$rnn(stand_in(array(1, shape)))
        list(x = x, y = drop(x %*% self$w$value) + self$b$value)
      }
    )
    data <- stand_in_loader()
    data$batch_size <- 3
    checked_fit(module = module, data = data, env = parent.frame())
  }
  expect_fault(fit(c(3, 7, 1)), "batch_as_time", "3 examples for time steps")
  expect_no_fault(fit(c(3, 7, 1), batch_first = TRUE))
  expect_no_fault(fit(c(7, 3, 1)))
  expect_no_fault(fit(c(3, 3, 1)))
})

test_that("a watcher evaluates a layer's arguments no earlier than the layer, and no others", {
  local_stand_ins()
  local_test_logdir()
  self <- NULL # R6 supplies it.
  order <- character()
  note <- function(word, x = NULL) {
    order <<- c(order, word)
    x
  }
  layer <- torch::nn_module(
    initialize = function() self$register_parameter("weight", stand_in(1)),
    forward = function(x, unused) {
      note("layer")
      x
    }
  )
  model <- torch::nn_module(
    initialize = function() self$layer <- layer(),
    forward = function(x) self$layer(note("argument", x), note("unused"))
  )()
  watch_model(model, stand_in_optimizer(model$parameters))
  model(stand_in(1))
  expect_equal(order, c("layer", "argument"))
})
