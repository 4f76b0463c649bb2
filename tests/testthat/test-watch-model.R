test_that("a point has the weights after its update, and the gradients before it", {
  x <- local_watched(every = 2)
  for (gradient in 1:5) step_stand_in(x$optimizer, gradient)
  moved <- 0.1 * c(0, 3, 10)
  steps <- c(0, 2, 4)
  expect_curve(x$logdir, "layers", "weight_norm/2.weight", 12 - moved, steps)
  expect_curve(x$logdir, "layers", "gradient_norm/0.weight", sqrt(2) * c(1, 2, 4), steps)
  expect_curve(x$logdir, "layers", "update_ratio/2.weight", c(1, 2, 4) / c(120, 119, 114), steps)
  expect_curve(x$logdir, "watch", "gradient_norm", sqrt(3) * c(1, 2, 4), steps)
  totals <- vapply(moved, function(by) sqrt(sum((c(3, 4, 12) - by)^2)), 1)
  expect_curve(x$logdir, "watch", "weight_norm", totals, steps)
  expect_curve(x$logdir, "watch", "lr", rep(0.1, 3), steps)
  expect_true(all(curve_of(x$logdir, "watch", "memory/process_mb") > 10))
  expect_equal(range(histogram_at(x$logdir, "weights", "0.weight", 4)[1:2]), c(2, 3))
  expect_equal(range(histogram_at(x$logdir, "gradients", "0.weight", 4)[1:2]), c(4, 4))
  expect_output(print(x$watcher), "watcher of 5 updates")
})

test_that("the start is measured more often, and unwatching logs the last weights", {
  x <- local_watched(every = 30)
  for (i in 1:33) step_stand_in(x$optimizer, 0.1)
  unwatch_model(x$watcher)
  expect_named(curve_of(x$logdir, "watch", "gradient_norm"), c("0", "5", "10", "20", "30"))
  expect_named(curve_of(x$logdir, "watch", "weight_norm"), c("0", "5", "10", "20", "30", "33"))
  expect_equal(unique(read_histograms(x$logdir, runs = "weights")$step), c(0, 30, 33))
})

test_that("a parameter that is not trained is a warning at once, unless it is frozen", {
  local_stand_ins()
  train <- function(held, graded, frozen = NULL) {
    logdir <- local_test_logdir(parent.frame())
    model <- stand_in_layers()
    for (p in model$parameters[frozen]) p$requires_grad <- FALSE
    optimizer <- stand_in_optimizer(model$parameters[held])
    watch_model(model, optimizer, every = 1)
    for (p in model$parameters[graded]) p$grad <- p$value
    first <- warnings_of(optimizer$step())
    expect_silent(optimizer$step())
    list(warning = first, logdir = logdir, findings = diagnose_logdir(logdir))
  }
  x <- train(held = 1, graded = 1:2)
  expect_match(x$warning, 'No optimizer holds .*"2.weight"')
  expect_equal(c(x$findings$finding, x$findings$where), c("not_in_optimizer", "2"))
  x <- train(held = 1:2, graded = 2)
  expect_match(x$warning, 'no gradient .*"0.weight"')
  expect_equal(c(x$findings$finding, x$findings$where), c("no_gradient", "0"))
  expect_curve(x$logdir, "layers", "gradient_norm/0.weight", c(0, 0, 0), 0:2)

  for (x in list(train(2, 2, frozen = 1), train(1:2, 2, frozen = 1), train(2, 2))) {
    expect_length(x$warning, 0)
    expect_equal(nrow(x$findings), 0)
  }
})

test_that("by default, activation functions and the first layer's input are measured", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- torch::nn_sequential(
    stand_in_layer(f = function(x) x - 100), stand_in_layer("nn_linear", weight = 1),
    stand_in_layer("nn_relu", function(x) pmax(x, 0)), stand_in_layer("nn_linear", weight = 1)
  )
  optimizer <- stand_in_optimizer(model$parameters)
  watcher <- watch_model(model, optimizer)
  model(matrix(c(0, 2), 2, 2))
  expect_silent(step_stand_in(optimizer))
  scalars <- read_scalars(logdir, tags = "^(input|activation|dead)")
  expect_equal(named(scalars$value, scalars$tag), c(
    "input_mean/1" = -99, "input_sd/1" = 1, "activation_mean/2" = 0, "activation_sd/2" = 0,
    "dead/2" = 1
  ))
  expect_false(dir.exists(file.path(logdir, "activations")))
  log_flat_loss(logdir)
  expect_message(unwatch_model(watcher), "Unscaled inputs", class = "tfevents_message_diagnosis")
})

test_that("the first layer is the first to run, also if the calls are nested", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- torch::nn_module(
    initialize = function() {
      self$last <- stand_in_layer("nn_linear", weight = 1)
      self$first <- stand_in_layer("nn_linear", function(x) x * 100, weight = 1)
    },
    forward = function(x) self$last(self$first(x))
  )()
  optimizer <- stand_in_optimizer(model$parameters)
  watcher <- watch_model(model, optimizer)
  model(stand_in(matrix(c(0, 2), 2, 2)))
  step_stand_in(optimizer)
  expect_silent(unwatch_model(watcher))
  expect_curve(logdir, "layers", "input_mean/first", 1, 0)
})

test_that("a parameter that starts at zero has no ratio for its first update", {
  x <- local_watched(every = 1)
  assign("value", 0, x$model[[3]]$weight)
  for (i in 1:2) step_stand_in(x$optimizer)
  expect_curve(x$logdir, "layers", "update_ratio/2.weight", 1, 2)
})

test_that("TensorBoard serves all that is watched", {
  x <- local_watched(every = 1, activations = TRUE)
  for (gradient in c(1, NaN)) {
    x$model(diag(2))
    suppressWarnings(step_stand_in(x$optimizer, gradient))
  }
  for (loader in loaders) {
    rows <- tb_dump(x$logdir, loader)
    expect_no_serving_errors(rows)
    expect_equal(served_scalars(rows), as_served(x$logdir))
    expect_length(rows_where(rows, run = "activations", plugin = "histograms"), 4 * 3)
    expect_length(rows_where(rows, run = "watch", tag = "non_finite", step = 2), 1)
  }
})

test_that("`parameters` picks parameters and buffers, but not what the totals count", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  model[[4]]$register_buffer("count", stand_in(7))
  optimizer <- stand_in_optimizer(model$parameters)
  watch_model(model, optimizer, parameters = "^2|count", histograms = FALSE)
  step_stand_in(optimizer)
  expect_equal(tags_of(logdir, "layers"), c(
    "weight_norm/2.weight", "weight_norm/3.count", "gradient_norm/2.weight", "update_ratio/2.weight"
  ))
  expect_curve(logdir, "watch", "weight_norm", 13, 0)
  expect_equal(list.files(logdir), c("layers", "watch"))
})

test_that("optimizers that step in turn share an update, and tags keep the model's order", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  optimizers <- list(
    head = stand_in_optimizer(model$parameters[2], 0.5), stand_in_optimizer(model$parameters[1])
  )
  watch_model(model, optimizers, every = 2)
  for (gradient in 1:4) lapply(optimizers, step_stand_in, gradient)
  steps <- c(0, 2, 4)
  expect_curve(logdir, "watch", "gradient_norm", sqrt(3) * c(1, 2, 4), steps)
  expect_curve(logdir, "watch", "gradient_norm/2", sqrt(2) * c(1, 2, 4), steps)
  expect_curve(logdir, "watch", "weight_norm/head", c(12, 10.5, 7), steps)
  expect_curve(logdir, "watch", "lr/head", rep(0.5, 3), steps)
  expect_equal(tags_of(logdir, "gradients"), c("0.weight", "2.weight"))
})

test_that("in any order of steps, each optimizer is measured at its first chance, and once", {
  local_stand_ins()
  withr::local_seed(1)
  for (round in 1:10) {
    logdir <- local_test_logdir()
    model <- stand_in_layers()
    optimizers <- lapply(1:2, function(i) stand_in_optimizer(model$parameters[i]))
    every <- sample(2:4, 1)
    watcher <- watch_model(model, optimizers, every = every, histograms = FALSE)
    turns <- c(2, sample(2, 15, TRUE, c(3, 1)))
    update <- 0
    stepped <- 1:2
    updates <- vapply(seq_along(turns), FUN.VALUE = 1, function(i) {
      step_stand_in(optimizers[[turns[[i]]]], gradient = i)
      is_next <- turns[[i]] %in% stepped
      stepped <<- c(if (!is_next) stepped, turns[[i]])
      update <<- update + is_next
    })
    unwatch_model(watcher)

    measured <- which(turns == 2)[!duplicated(updates[turns == 2] %/% every)]
    steps <- replace(updates[measured], 1, 0)
    expect_curve(logdir, "layers", "gradient_norm/2.weight", measured, steps)
    weighed <- union(seq(0, update, every), update)
    expect_named(curve_of(logdir, "watch", "weight_norm"), as.character(weighed))
  }
})

test_that("with a closure, the gradients are those of its first call", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  optimizer <- stand_in_optimizer(model$parameters)
  assign("requires_grad", FALSE, model[[1]]$weight)
  optimizer$step <- function(closure) invisible(c(closure(), closure()))
  watch_model(model, optimizer, every = 1)
  calls <- 0
  closure <- function() assign("grad", calls <<- calls + 1, model[[3]]$weight)
  expect_equal(withVisible(optimizer$step(closure)), list(value = c(1, 2), visible = FALSE))
  optimizer$step(closure = closure)
  expect_curve(logdir, "layers", "gradient_norm/2.weight", c(1, 1, 3), 0:2)
  expect_warning(optimizer$step(function() stand_in(NaN)), "update 3.\nThe loss is not finite")
})

test_that("an update that runs its closure several times may go far", {
  for (calls in 1:2) {
    x <- local_watched(every = 1)
    suppressMessages(unwatch_model(x$watcher))
    x$optimizer$step <- function(closure) {
      for (call in seq_len(calls)) closure()
      for (p in x$model$parameters) p$value <- 10 * p$value
    }
    watch_model(x$model, x$optimizer, every = 1, logdir = file.path(x$logdir, "far"))
    x$optimizer$step(function() for (p in x$model$parameters) p$grad <- 1)
    log_flat_loss(file.path(x$logdir, "far"))
    findings <- diagnose_logdir(x$logdir, "far")$finding
    expect_equal(findings, if (calls == 1) "updates_too_large" else "not_learning")
  }
  expect_curve(x$logdir, "far/watch", "closure_calls", c(2, 2), 0:1)
})

test_that("activations are those of the last training pass", {
  x <- local_watched(every = 1, activations = TRUE)
  batch <- cbind(c(1, 2), c(-1, 0), c(-3, 0.01), c(-2, -2))
  x$model(batch + 100)
  x$model(batch)
  with_mocked_bindings(x$model(batch + 100), is_grad_enabled = function() FALSE)
  x$model$eval()
  x$model(batch + 100)
  expect_silent(step_stand_in(x$optimizer))

  expect_at_first <- function(tag, value) expect_curve(x$logdir, "layers", tag, rep(value, 2), 0:1)
  expect_at_first("dead/1", 0.5)
  expect_at_first("saturated/3", 0.25)
  expect_at_first("saturated_outputs/3", 0.25)
  expect_at_first("activation_mean/0", mean(batch))
  expect_at_first("activation_sd/0", sqrt(mean((batch - mean(batch))^2)))
  expect_equal(range(histogram_at(x$logdir, "activations", "2", 1)[1:2]), c(0, 20))
  expect_setequal(read_scalars(x$logdir, tags = "dead|saturated/")$tag, c("dead/1", "saturated/3"))
})

test_that("each use of a module has a tag, and what is left out is named once", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- torch::nn_module(
    initialize = function() {
      self$idle <- stand_in_layer(weight = 1)
      self$cell <- stand_in_layer(f = function(x) x + 1)
    },
    forward = function(x) for (i in 1:9) x <- self$cell(x)
  )()
  optimizer <- stand_in_optimizer(model$parameters)
  watch_model(model, optimizer, every = 1, activations = TRUE, histograms = FALSE)
  messages <- capture_messages(for (i in 1:2) {
    model(0)
    step_stand_in(optimizer)
  })
  expect_length(messages, 1)
  expect_match(messages, 'no activations of "idle".*first 8 .* "cell"')
  means <- read_scalars(logdir, tags = "^activation_mean")
  means <- means[means$step == 2, ]
  expect_equal(means$tag, paste0("activation_mean/cell", c("", sprintf(" (%d)", 2:8))))
  expect_equal(means$value, 1:8)
})

test_that("unwatching leaves model and optimizer as they were, and so do most updates", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  optimizer <- stand_in_optimizer(model$parameters)
  lockBinding("step", optimizer)
  children <- addresses_of(model$children)
  step <- optimizer$step
  watcher <- watch_model(model, optimizer, every = 3, activations = TRUE)
  is_tapped <- vapply(1:5, FUN.VALUE = TRUE, function(i) {
    model(1)
    step_stand_in(optimizer)
    !identical(addresses_of(model$children), children)
  })
  expect_equal(is_tapped, c(FALSE, TRUE, FALSE, FALSE, TRUE))

  for (i in 1:2) suppressMessages(unwatch_model(watcher))
  expect_identical(addresses_of(model$children), children)
  expect_identical(optimizer$step, step)
  expect_true(bindingIsLocked("step", optimizer))
  step_stand_in(optimizer)
  expect_named(curve_of(logdir, "watch", "lr"), c("0", "3"))
})

test_that("taps do not pile up when the loop assigns to the model's children", {
  local_stand_ins()
  local_test_logdir()
  model <- torch::nn_module(
    initialize = function() self$drop <- stand_in_layer(weight = 1),
    forward = function(x) self$drop(x)
  )()
  home <- environment(model$drop)
  optimizer <- stand_in_optimizer(model$parameters)
  watcher <- watch_model(model, optimizer, every = 2, activations = TRUE)
  suppressMessages(for (i in 1:7) {
    model$drop$p <- i
    model(1)
    kept <- model$drop
    step_stand_in(optimizer)
    if (i > 3 && i < 7) model$drop <- kept
  })
  unwatch_model(watcher)
  expect_identical(environment(model$drop), home)
  expect_equal(model$drop$p, 7)
})

test_that("a copy of a tapped model is not heard, and holds no watcher", {
  x <- local_watched(activations = TRUE)
  saved <- list()
  bytes <- serialize(x$model, NULL, refhook = function(env) {
    saved <<- c(saved, env)
    NULL
  })
  expect_false(rlang::obj_address(x$watcher$tracker) %in% addresses_of(saved))
  x$model(2)
  expect_equal(unserialize(bytes)(0.1)$value, tanh(1))
  step_stand_in(x$optimizer)
  expect_curve(x$logdir, "layers", "activation_mean/0", 2, 0)
})

test_that("a clone of a watched optimizer takes its own steps, and is not heard", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  for (p in model$parameters) p$grad <- p$value
  self <- NULL # R6 supplies it.
  optimizer <- torch::optimizer(
    initialize = function() self$param_groups <- list(list(params = model$parameters, lr = 1)),
    step = function() self$taken <- c(self$taken, self$param_groups[[1]]$lr)
  )()
  watch_model(model, optimizer, every = 1)
  clone <- optimizer$clone()
  clone$param_groups[[1]]$lr <- 0
  clone$step()
  optimizer$step()
  expect_equal(list(optimizer$taken, clone$taken), list(1, 0))
  expect_curve(logdir, "watch", "lr", c(1, 1), 0:1)

  logdir <- local_test_logdir()
  expect_message(watch_model(model, clone, every = 1), "no longer watched")
  clone$step()
  expect_equal(list(optimizer$taken, clone$taken), list(1, c(0, 0)))
  expect_curve(logdir, "watch", "lr", c(0, 0), 0:1)
})

test_that("watching again doubles nothing, and goes on counting", {
  x <- local_watched(every = 2)
  step_stand_in(x$optimizer)
  expect_silent(watch_model(x$model, x$optimizer, every = 2))
  step_stand_in(x$optimizer)
  other <- stand_in_optimizer(x$model$parameters, lr = 0.5)
  expect_message(watch_model(x$model, other, every = 2), "no longer watched")
  for (optimizer in list(x$optimizer, other, other)) step_stand_in(optimizer)
  expect_curve(x$logdir, "watch", "lr", c(0.1, 0.1, 0.5), c(0, 2, 4))
  expect_named(curve_of(x$logdir, "watch", "weight_norm"), c("0", "2", "4"))
})

test_that("CUDA's memory is that of the model's devices, and no other is touched", {
  local_stand_ins()
  asked <- NULL
  local_mocked_bindings(
    .package = "torch", cuda_is_available = function() TRUE,
    cuda_memory_stats = function(device = 0) {
      asked <<- c(asked, device)
      list(allocated_bytes = list(all = list(current = 2^(20 + device))))
    }
  )
  model <- stand_in_layers()
  expect_named(memory_in_use(model$parameters), "memory/process_mb")
  expect_null(asked)
  for (p in model$parameters) p$device <- list(type = "cuda", index = 1)
  logdir <- local_test_logdir()
  watch_model(model, stand_in_optimizer(model$parameters))
  expect_curve(logdir, "watch", "memory/cuda_mb", 2, 0)
  expect_equal(asked, 1)
})

test_that("the first NaN gives one warning and a text, and blames no layer", {
  x <- local_watched(every = 2)
  warnings <- warnings_of(lapply(c(1, 1, NaN, NaN, 1), step_stand_in, optimizer = x$optimizer))
  expect_length(warnings, 1)
  expect_match(warnings, "at update 3.\nThey are in 2 of the optimizer's 2 gradients")
  expect_match(alarm_text(x$logdir), "at update 3")

  x <- local_watched(on_non_finite = "ignore", histograms = FALSE)
  expect_silent(step_stand_in(x$optimizer, Inf))
  x <- local_watched(on_non_finite = "ignore")
  expect_warning(step_stand_in(x$optimizer, Inf), "leaves out NaN")
})

test_that('"stop" keeps the weights, every time, and counts no update', {
  x <- local_watched(on_non_finite = "stop")
  for (i in 1:2) {
    error <- expect_refused(step_stand_in(x$optimizer, Inf), "update 1", "non_finite")
  }
  expect_equal(error$update, 1)
  expect_equal(x$model[[1]]$weight$value, c(3, 4))
  expect_match(alarm_text(x$logdir), "at update 1")
})

test_that("a failure to log gives one warning, and nullfile() logs nothing", {
  file <- withr::local_tempfile(lines = "")
  here <- environment()
  warnings <- warnings_of({
    x <- local_watched(every = 1, logdir = file.path(file, "logs"), env = here)
    for (i in 1:3) step_stand_in(x$optimizer)
  })
  expect_length(warnings, 1)
  expect_equal(x$model[[3]]$weight$value, 11.7)

  x <- local_watched(every = 1, logdir = nullfile(), activations = TRUE)
  local_mocked_bindings(tensor_norms = function(...) stop("measured"))
  expect_silent(step_stand_in(x$optimizer))
  expect_warning(step_stand_in(x$optimizer, NaN), class = "tfevents_warning_non_finite")
})

test_that("bad arguments are refused before anything is watched", {
  local_stand_ins()
  logdir <- local_test_logdir()
  model <- stand_in_layers()
  good <- list(model = model, optimizer = stand_in_optimizer(model$parameters))
  step <- good$optimizer$step
  bad <- list(
    model = 1, model = torch::nn_linear, optimizer = list(), optimizer = torch::optim_sgd,
    optimizer = stand_in_optimizer(list(stand_in(1))), every = 0, logdir = 1, parameters = "(",
    parameters = "bias", histograms = NA, activations = 1, on_non_finite = "panic", evry = 1
  )
  for (i in seq_along(bad)) {
    expect_refused(do.call(watch_model, replace(good, names(bad)[i], bad[i])), names(bad)[[i]])
  }
  expect_refused(unwatch_model(model), "`watcher`")
  expect_identical(good$optimizer$step, step)
  expect_false(dir.exists(logdir))
})
