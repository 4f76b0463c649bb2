# Layers on the stand-ins of helper-luz.R. A layer applies `f` to its input's numbers.
stand_in_layer <- function(class = "layer", f = identity, weight = NULL) {
  self <- NULL # R6 supplies it.
  force(f)
  wrap <- stand_in # A copy of the layer that is saved and loaded would not find the helpers.
  torch::nn_module(
    class,
    initialize = function() if (!is.null(weight)) self$register_parameter("weight", wrap(weight)),
    forward = function(x) wrap(f(if (is.environment(x)) x$value else x))
  )()
}

# Its parameters are "0.weight" and "2.weight".
stand_in_layers <- function() {
  torch::nn_sequential(
    stand_in_layer(weight = c(3, 4)),
    stand_in_layer("nn_relu", function(x) pmax(x, 0)),
    stand_in_layer(f = function(x) 10 * x, weight = 12),
    stand_in_layer("nn_tanh", tanh)
  )
}

# One update, in which every element of the gradients is `gradient`.
step_stand_in <- function(optimizer, gradient = 1) {
  for (p in optimizer_parameters(optimizer)) p$grad <- rep(gradient, length(p$value))
  optimizer$step()
  optimizer$zero_grad()
}

# A model, its optimizer, and a watcher that ends with the test.
local_watched <- function(..., env = parent.frame()) {
  local_stand_ins(env)
  logdir <- local_test_logdir(env)
  model <- stand_in_layers()
  optimizer <- stand_in_optimizer(model$parameters)
  watcher <- watch_model(model, optimizer, ...)
  withr::defer(suppressMessages(unwatch_model(watcher)), envir = env)
  list(logdir = logdir, model = model, optimizer = optimizer, watcher = watcher)
}

histogram_at <- function(logdir, run, tag, step) {
  events <- collect_events(file.path(logdir, run), type = "summary")
  value(events$summary[events$tag == tag & events$step == step])
}

alarm_text <- function(logdir) logged_value(file.path(logdir, "watch"), "non_finite")

# A stand-in that autograd has recorded these operations for, the last first.
made_by <- function(value, ...) {
  .S3method("print", "stand_in_node", function(x, ...) cat(x$name, "Backward0\n", sep = ""))
  x <- stand_in(value)
  for (name in rev(c(...))) {
    node <- list(name = name, next_functions = list(x$grad_fn))
    x$grad_fn <- structure(node, class = "stand_in_node")
  }
  x
}

# A fit with the default callback, and what it said and logged.
checked_fit <- function(..., env = parent.frame()) {
  logdir <- local_test_logdir(env)
  callback <- luz_callback_tensorboard(logdir, record = FALSE)
  warnings <- warnings_of(messages <- testthat::capture_messages(fit_stand_in(callback, ...)))
  list(warnings = warnings, messages = messages, logdir = logdir, found = diagnose_logdir(logdir))
}

# The fault is said once, as a warning, and is the one finding of the log.
expect_fault <- function(fit, finding, pattern, step = 1) {
  testthat::expect_length(c(fit$warnings, fit$messages), 1)
  testthat::expect_match(fit$warnings, pattern)
  testthat::expect_equal(fit$found$finding, finding)
  testthat::expect_equal(fit$found$step, step)
  testthat::expect_match(fit$found$evidence, pattern)
}

expect_no_fault <- function(fit) {
  testthat::expect_equal(c(fit$warnings, fit$messages, fit$found$finding), character())
}

log_flat_loss <- function(logdir) {
  with_logdir(logdir, log_history(data.frame(step = 1:10, epoch_loss = 0.8)))
}
