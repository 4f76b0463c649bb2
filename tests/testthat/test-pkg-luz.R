test_that("TensorBoard serves a whole fit", {
  local_stand_ins()
  root <- local_test_logdir()
  callback <- luz_callback_tensorboard(
    file.path(root, "fit"),
    histograms = TRUE, every = 3, gradients = TRUE, extra = function(ctx) list(note = "fine")
  )
  module <- luz::set_opt_hparams(luz::set_hparams(stand_in_module(), noise = 0), lr = 0.2)
  fitted <- fit_stand_in(callback, module = module, epochs = 3)
  fit_stand_in(
    luz::luz_callback_tfevents(file.path(root, "luz"), histograms = TRUE),
    module = module
  )

  for (loader in loaders) {
    rows <- tb_dump(root, loader)
    expect_no_serving_errors(rows)
    scalars <- served_scalars(rows)
    expect_equal(scalars, as_served(root))
    for (set in c("train", "valid")) {
      served <- function(run) scalars$value[scalars$run == run & scalars$tag == "loss"]
      expect_equal(served(paste0("fit/", set)), float32(recorded(fitted, set)))
      expect_equal(served(paste0("luz/", set)), float32(recorded(fitted, set)[1:2]))
    }
    expect_length(rows_where(rows, run = "fit/weights", plugin = "histograms"), 6)
    expect_length(rows_where(rows, run = "fit/gradients", plugin = "histograms"), 6)
    expect_length(rows_where(rows, run = "luz/weights", plugin = "histograms"), 4)
    expect_length(rows_where(rows, run = "fit/train", tag = "batch/note", plugin = "text"), 4)
    expect_equal(rows_where(rows, run = "fit/train", plugin = "graphs")[[1]]$value$nodes, 2)

    group <- rows_where(rows, plugin = "hparams", tag = "session_groups")[[1]]$value
    expect_equal(group$hparams[c("noise", "lr")], list(noise = 0, lr = 0.2))
    expect_equal(group$sessions[[1]]$status, "STATUS_SUCCESS")
    valid_loss <- Find(
      function(x) identical(x$name, list(group = "valid", tag = "loss")), group$metricValues
    )
    expect_equal(valid_loss$value, float32(recorded(fitted, "valid")[[3]]))
  }
})

test_that("by default there are metrics, the rate, the change and the duration, and no more", {
  local_stand_ins()
  logdir <- local_test_logdir()
  slow <- on_hooks(on_valid_begin = function(ctx) Sys.sleep(0.02))
  expect_silent(fitted <- fit_stand_in(luz_callback_tensorboard(logdir), slow))
  expect_equal(tags_of(logdir, "train"), c("loss", "lr", "weight_change", "epoch_seconds"))
  expect_equal(tags_of(logdir, "valid"), "loss")
  expect_curve(logdir, "train", "loss", recorded(fitted, "train"))
  expect_curve(logdir, "valid", "loss", recorded(fitted, "valid"))
  expect_curve(logdir, "train", "lr", c(0.1, 0.1))
  expect_true(all(curve_of(logdir, "train", "epoch_seconds") >= 0.019))
  expect_setequal(list.dirs(logdir, full.names = FALSE), c("", ".trial-texts", "train", "valid"))
})

test_that("the graph, the hyperparameters and validation can all be absent", {
  local_stand_ins()
  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, graph = FALSE, hparams = FALSE)
  expect_silent(fit_stand_in(callback, valid_data = NULL))
  expect_equal(list.files(logdir), "train")
  expect_equal(nrow(collect_events(logdir)), 1 + 2 * 4)
})

test_that("metrics of every shape become tags, never runs", {
  local_stand_ins()
  logdir <- local_test_logdir()
  metrics <- list(
    constant_metric("Nested", list(a = 1, b = list(c = 2), 3)),
    constant_metric("Vector", c(4, x = 5)),
    constant_metric("Tensor", stand_in(6)),
    constant_metric("Matrix", stand_in(matrix(7:10, 2))),
    constant_metric("Tensor", NA),
    constant_metric(NULL, 11),
    constant_metric("LR", 12),
    constant_metric("Empty", double()),
    constant_metric("Verdict", "good"),
    constant_metric("Many", 1:1001)
  )
  module <- stand_in_module(metrics = metrics)
  expect_silent(fit_stand_in(luz_callback_tensorboard(logdir), module = module, epochs = 1))

  scalars <- read_scalars(logdir)
  expect_setequal(scalars$run, c("train", "valid"))
  valid <- scalars[scalars$run == "valid", ][-1, ]
  expect_equal(stats::setNames(valid$value, valid$tag), c(
    "nested/a" = 1, "nested/b/c" = 2, "nested/3" = 3, "vector/1" = 4, "vector/x" = 5, tensor = 6,
    "matrix/1/1" = 7, "matrix/2/1" = 8, "matrix/1/2" = 9, "matrix/2/2" = 10, tensor_1 = NaN,
    metric = 11, lr = 12
  ))
  expect_curve(logdir, "train", "lr_1", 0.1)
  expect_equal(logged_value(file.path(logdir, "valid"), "verdict"), "good")
  expect_equal(sum(logged_value(file.path(logdir, "valid"), "many")$count), 1001)
})

test_that("metrics that a later callback adds are logged", {
  local_stand_ins()
  logdir <- local_test_logdir()
  late <- on_hooks(on_epoch_end = function(ctx) ctx$log_metric("late", 10 * ctx$epoch))
  fit_stand_in(luz_callback_tensorboard(logdir), late)
  expect_curve(logdir, "valid", "late", c(10, 20))
})

test_that("the rate is the one that was used, wherever the scheduler is listed", {
  local_stand_ins()
  halve <- function(ctx) {
    optimizer <- ctx$optimizers[[1]]
    optimizer$param_groups[[1]]$lr <- optimizer$param_groups[[1]]$lr / 2
  }
  logdir <- local_test_logdir()
  fit_stand_in(on_hooks(on_epoch_end = halve), luz_callback_tensorboard(logdir))
  expect_curve(logdir, "train", "lr", c(0.1, 0.05))

  logdir <- local_test_logdir()
  fit_stand_in(on_hooks(on_train_batch_end = halve), luz_callback_tensorboard(logdir, every = 2))
  expect_curve(logdir, "train", "batch/lr", 0.1 / 2^c(1, 3, 5, 7), steps = c(2, 4, 6, 8))

  logdir <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(logdir, every = 2), on_hooks(on_train_batch_begin = halve))
  expect_curve(logdir, "train", "batch/lr", 0.1 / 2^c(2, 4, 6, 8), steps = c(2, 4, 6, 8))
  expect_curve(logdir, "train", "lr", 0.1 / 2^c(4, 8))
})

test_that("`every` logs the mean loss since the last point, across epochs", {
  local_stand_ins()
  for (every in c(1, 3, 5)) {
    logdir <- local_test_logdir()
    losses <- NULL
    spy <- on_hooks(on_train_batch_end = function(ctx) losses <<- c(losses, ctx$loss$opt$item()))
    fit_stand_in(luz_callback_tensorboard(logdir, every = every), spy, epochs = 3)
    steps <- seq(every, 12, by = every)
    means <- colMeans(matrix(losses[seq_len(max(steps))], every))
    expect_curve(logdir, "train", "batch/loss", means, steps)
    speed <- curve_of(logdir, "train", "batch/updates_per_second")
    expect_named(speed, as.character(steps))
  }
})

test_that("the speed leaves validation out", {
  local_stand_ins()
  logdir <- local_test_logdir()
  time <- 1e9
  local_mocked_bindings(now = function() time)
  clock <- on_hooks(
    on_train_batch_begin = function(ctx) time <<- time + 0.25,
    on_valid_begin = function(ctx) time <<- time + 60
  )
  fit_stand_in(luz_callback_tensorboard(logdir, every = 3), clock)
  expect_curve(logdir, "train", "batch/updates_per_second", c(4, 4), steps = c(3, 6))
  expect_curve(logdir, "train", "epoch_seconds", c(61, 61))
})

test_that("gradients are those of the last update, even if the data has no length", {
  local_stand_ins()
  for (claimed_length in c(4, NA)) {
    logdir <- local_test_logdir()
    optimizer <- NULL
    spy <- on_hooks(on_fit_begin = function(ctx) optimizer <<- ctx$opt)
    callback <- luz_callback_tensorboard(logdir, histograms = "w", gradients = TRUE)
    fitted <- fit_stand_in(callback, spy, data = stand_in_loader(4, claimed_length))

    last <- optimizer$gradients[c(4, 8)]
    norm <- function(x) sqrt(sum(unlist(x)^2))
    expect_curve(logdir, "train", "gradient_norm", vapply(last, norm, 1))
    expect_curve(logdir, "train", "gradient_norm/w", vapply(last, function(x) norm(x$w), 1))
    expect_curve(logdir, "train", "non_finite_gradients", c(0, 0))
    weights <- fitted$model$state_dict()
    expect_equal(curve_of(logdir, "train", "weight_norm")[[2]], norm(weights))
    expect_equal(curve_of(logdir, "train", "weight_norm/b")[[2]], abs(weights$b))

    histograms <- collect_events(logdir, type = "summary")
    histograms <- histograms[histograms$plugin == "histograms" & histograms$step == 2, ]
    expect_equal(histograms$tag, c("w", "w"))
    range_in <- function(run) range(value(histograms$summary[histograms$run == run])[1:2])
    expect_equal(range_in("weights"), range(weights$w))
    expect_equal(range_in("gradients"), range(last[[2]]$w))
  }
})

test_that("with `every`, the overall norms move under batch/", {
  local_stand_ins()
  logdir <- local_test_logdir()
  optimizer <- NULL
  spy <- on_hooks(on_fit_begin = function(ctx) optimizer <<- ctx$opt)
  fit_stand_in(luz_callback_tensorboard(logdir, every = 3, gradients = TRUE), spy)
  norms <- vapply(optimizer$gradients[c(3, 6)], function(x) sqrt(sum(unlist(x)^2)), 1)
  expect_curve(logdir, "train", "batch/gradient_norm", norms, steps = c(3, 6))
  expect_false("gradient_norm" %in% tags_of(logdir, "train"))
  expect_named(curve_of(logdir, "train", "gradient_norm/w"), c("1", "2"))
})

test_that("a frozen parameter has weights and no gradient", {
  local_stand_ins()
  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, histograms = TRUE, gradients = TRUE)
  expect_silent(fit_stand_in(callback, module = luz::set_hparams(stand_in_module(), frozen = TRUE)))
  expect_equal(tags_of(logdir, "weights"), c("w", "b"))
  expect_equal(tags_of(logdir, "gradients"), "w")
  expect_equal(
    curve_of(logdir, "train", "gradient_norm"), curve_of(logdir, "train", "gradient_norm/w")
  )
})

test_that("each optimizer and parameter group has its own tags and gradients", {
  local_stand_ins()
  logdir <- local_test_logdir()
  optimizers <- NULL
  module <- stand_in_module(set_optimizers = function() {
    groups <- list(
      list(params = list(self$b), lr = 0.3, name = "bias"), list(params = list(), lr = 1)
    )
    list(slope = stand_in_optimizer(list(self$w), 0.2), rest = stand_in_optimizer(groups = groups))
  })
  spy <- on_hooks(on_fit_begin = function(ctx) optimizers <<- ctx$optimizers)
  callback <- luz_callback_tensorboard(logdir, every = 4, gradients = TRUE)
  expect_silent(fitted <- fit_stand_in(callback, spy, module = module, epochs = 1))

  expect_curve(logdir, "train", "lr/slope", 0.2)
  expect_curve(logdir, "train", "lr/rest/bias", 0.3)
  expect_curve(logdir, "train", "batch/lr/rest/2", 1, steps = 4)
  losses <- fitted$records$metrics$train[[1]]$loss
  expect_curve(logdir, "train", "loss/rest", losses$rest)
  expect_curve(logdir, "train", "batch/loss/slope", losses$slope, steps = 4)
  applied <- lapply(optimizers, function(optimizer) unlist(optimizer$gradients[[4]]))
  expect_curve(logdir, "train", "gradient_norm/w", sqrt(sum(applied$slope^2)))
  expect_curve(logdir, "train", "batch/gradient_norm", sqrt(sum(unlist(applied)^2)), steps = 4)
})

test_that("a custom step() logs what the default one does", {
  local_stand_ins()
  root <- local_test_logdir()
  custom <- stand_in_module(step = function() {
    ctx$loss <- self$loss(self$forward(ctx$input), ctx$target)
    if (ctx$training) {
      ctx$loss$backward()
      ctx$opt$step()
      ctx$opt$zero_grad()
    }
  })
  optimizer <- step <- NULL
  spy <- on_hooks(on_fit_begin = function(ctx) step <<- (optimizer <<- ctx$opt)$step)
  modules <- list(default = stand_in_module(), custom = custom)
  scalars <- Map(name = names(modules), module = modules, function(name, module) {
    callback <- luz_callback_tensorboard(file.path(root, name), every = 3, gradients = TRUE)
    expect_silent(fit_stand_in(spy, callback, module = module))
    scalars <- sort_scalars(read_scalars(file.path(root, name)))
    scalars[!grepl("second", scalars$tag), ]
  })
  expect_equal(scalars$custom, scalars$default)
  expect_contains(scalars$custom$tag, c("batch/loss", "batch/gradient_norm"))
  expect_identical(optimizer$step, step)
})

test_that("a model without parameters or a loss has nothing to complain of", {
  local_stand_ins()
  logdir <- local_test_logdir()
  module <- stand_in_module(initialize = function() NULL, step = function() NULL)
  callback <- luz_callback_tensorboard(logdir, histograms = TRUE, every = 2, gradients = TRUE)
  expect_silent(fit_stand_in(callback, module = module))
  expected <- c("batch/lr", "batch/updates_per_second", "lr", "epoch_seconds")
  expect_equal(tags_of(logdir, "train"), expected)
})

test_that("`extra` is logged each epoch, or under batch/", {
  local_stand_ins()
  extra <- function(ctx) {
    list(
      bias = ctx$model$b, parts = list(a = 1, b = c(x = 2, y = 3)), loss = 4, nothing = NULL,
      spread = summary_histogram(1:5), summary_scalar(5, tag = "own")
    )
  }
  logdir <- local_test_logdir()
  expect_silent(fitted <- fit_stand_in(luz_callback_tensorboard(logdir, extra = extra)))
  tags <- c("bias", "parts/a", "parts/b/x", "parts/b/y", "loss_1", "spread", "own")
  expect_equal(tags_of(logdir, "train"), c("loss", "lr", "weight_change", "epoch_seconds", tags))
  expect_equal(curve_of(logdir, "train", "bias")[["2"]], fitted$model$b$value)

  logdir <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(logdir, every = 4, extra = extra))
  expect_contains(tags_of(logdir, "train"), paste0("batch/", tags))
  expect_curve(logdir, "train", "batch/parts/b/y", c(3, 3), steps = c(4, 8))
})

test_that("bad arguments are refused before any training", {
  local_stand_ins()
  bad <- list(
    logdir = 1, histograms = NA, every = 0, every = 1.5, gradients = "yes", extra = "f",
    extra = function() 1, graph = NULL, hparams = 1, evry = 2
  )
  for (i in seq_along(bad)) {
    expect_error(
      do.call(luz_callback_tensorboard, bad[i]), names(bad)[[i]],
      class = "tfevents_error_argument"
    )
  }

  logdir <- local_test_logdir()
  batches <- 0
  count <- on_hooks(on_train_batch_begin = function(ctx) batches <<- batches + 1)
  expect_error(
    fit_stand_in(count, luz_callback_tensorboard(logdir, histograms = c("w", "weight"))),
    'unknown parameter: "weight"',
    class = "tfevents_error_argument"
  )
  expect_equal(batches, 0)
  expect_false(dir.exists(logdir))
})
