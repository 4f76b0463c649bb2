norm_of <- function(gradients) sqrt(sum(unlist(gradients)^2))

# The optimizer of the latest fit is its `$optimizer`.
optimizer_spy <- function() {
  spy <- on_hooks(on_fit_begin = function(ctx) spy$optimizer <- ctx$optimizers[[1]])
}

test_that("a custom step() that accumulates has the gradients of its last real step", {
  local_stand_ins()
  logdir <- local_test_logdir()
  module <- stand_in_module(step = function() {
    ctx$loss <- self$loss(self$forward(ctx$input), ctx$target)
    if (ctx$training) ctx$loss$backward()
    if (ctx$training && ctx$iter %% 3 == 0) {
      ctx$opt$step()
      ctx$opt$zero_grad()
    }
  })
  spy <- optimizer_spy()
  callback <- luz_callback_tensorboard(logdir, "w", gradients = TRUE)
  expect_silent(fit_stand_in(callback, spy, module = module))
  norms <- vapply(spy$optimizer$gradients, norm_of, 1)
  expect_curve(logdir, "train", "gradient_norm", norms)
  histogram <- histogram_at(logdir, "gradients", "w", 2)
  expect_equal(range(histogram[1:2]), range(spy$optimizer$gradients[[2]]$w))

  logdir <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(logdir, watch = list(every = 2)), module = module)
  expect_curve(logdir, "watch", "gradient_norm", norms, c(0, 2))
})

test_that("with `watch`, every tag counts either epochs or updates", {
  local_stand_ins()
  logdir <- local_test_logdir()
  watch <- list(every = 4, histograms = FALSE)
  fit_stand_in(luz_callback_tensorboard(logdir, "w", every = 2, gradients = TRUE, watch = watch))
  events <- collect_events(logdir, type = "summary")
  clocks <- tapply(events$step, events[c("tag", "run")], max)
  expect_true(all(apply(clocks, 1, function(last) length(unique(stats::na.omit(last))) == 1)))
  expect_curve(logdir, "watch", "lr_by_update", rep(0.1, 3), c(0, 4, 8))
  expect_curve(logdir, "watch", "non_finite_gradients", rep(0, 3), c(0, 4, 8))
  expect_equal(tags_of(logdir, "weights"), "w")
  expect_equal(tags_of(logdir, "gradients"), "w")
})

test_that("the norms of `gradients` are layers on the board", {
  local_stand_ins()
  logdir <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(logdir, gradients = TRUE))
  scalars <- read_scalars(logdir)
  expect_setequal(
    scalars$tag[is_layer_series(scalars$run, scalars$tag)],
    c("gradient_norm/w", "gradient_norm/b", "weight_norm/w", "weight_norm/b")
  )
})

test_that("a closure's gradients are those of this step", {
  local_stand_ins()
  logdir <- local_test_logdir()
  module <- stand_in_module(step = function() {
    ctx$opt$step(function() {
      ctx$opt$zero_grad()
      ctx$loss <- self$loss(self$forward(ctx$input), ctx$target)
      ctx$loss$backward()
    })
  })
  spy <- optimizer_spy()
  callback <- luz_callback_tensorboard(logdir, every = 1, gradients = TRUE)
  fit_stand_in(callback, spy, module = module, epochs = 1, valid_data = NULL)
  expect_curve(logdir, "train", "batch/gradient_norm", vapply(spy$optimizer$gradients, norm_of, 1))
})

test_that("a NaN gradient that never reaches the weights is neither counted nor an alarm", {
  local_stand_ins()
  in_batch <- function(iter, gradient) {
    on_hooks(on_train_batch_before_step = function(ctx) {
      if (ctx$epoch == 1 && ctx$iter == iter) assign("grad", gradient, ctx$model$w)
    })
  }
  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, gradients = TRUE)
  expect_silent(fit_stand_in(in_batch(2, c(NaN, 1)), callback, in_batch(2, c(0, 0))))
  expect_curve(logdir, "train", "non_finite_gradients", c(0, 0))

  # As mixed precision does.
  skipper <- on_hooks(on_fit_begin = function(ctx) {
    ctx$step_opt <- function(optimizer) if (all(is.finite(ctx$model$w$grad))) optimizer$step()
  })
  logdir <- local_test_logdir()
  spy <- optimizer_spy()
  callback <- luz_callback_tensorboard(logdir, TRUE, gradients = TRUE)
  expect_silent(fit_stand_in(in_batch(4, c(Inf, Inf)), skipper, callback, spy))
  norms <- vapply(spy$optimizer$gradients, norm_of, 1)
  expect_curve(logdir, "train", "gradient_norm", norms[c(3, 7)])

  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, watch = list(every = 1))
  expect_silent(fit_stand_in(in_batch(4, c(Inf, Inf)), skipper, callback))
  expect_named(curve_of(logdir, "watch", "lr_by_update"), as.character(0:7))
})

test_that("gradients are logged without the loss scale of mixed precision", {
  local_stand_ins()
  rescale <- function(ctx, by) for (p in ctx$model$parameters) p$grad <- p$grad * by
  scaler <- on_hooks(
    on_train_batch_before_step = function(ctx) rescale(ctx, 2^16),
    on_fit_begin = function(ctx) {
      ctx$step_opt <- function(optimizer) {
        rescale(ctx, 2^-16)
        optimizer$step()
      }
    }
  )
  logdir <- local_test_logdir()
  spy <- optimizer_spy()
  fit_stand_in(scaler, luz_callback_tensorboard(logdir, gradients = TRUE), spy)
  expect_curve(logdir, "train", "gradient_norm", lapply(spy$optimizer$gradients, norm_of)[c(4, 8)])
})

test_that("data of unknown length costs no more histograms", {
  local_stand_ins()
  count <- 0
  local_mocked_bindings(histogram_pieces = function(x, ...) {
    count <<- count + 1
    list(x$value)
  })
  callback <- luz_callback_tensorboard(local_test_logdir(), TRUE, gradients = TRUE)
  fit_stand_in(callback, data = stand_in_loader(4, NA))
  expect_equal(count, 2 * 2 * 2) # epochs, parameters, and weights and gradients
})

test_that("the optimizer, the batch size, the epochs and the user's own are hyperparameters", {
  local_stand_ins()
  logdir <- local_test_logdir()
  data <- stand_in_loader()
  data$batch_size <- 3
  fit_stand_in(luz_callback_tensorboard(logdir, hparams = list(fold = 2, epochs = 9)), data = data)
  expected <- list(fold = 2, epochs = 9, optimizer = "torch_optimizer", batch_size = 3)
  expected <- c(expected, noise = 0, frozen = FALSE, state = "success")
  expect_mapequal(utils::head(as.list(read_trials(logdir)), -3)[-(1:3)], expected)
})

test_that("the user's own hyperparameters are added to those of a trial or of log_hparams()", {
  local_stand_ins()
  fit <- function(...) fit_stand_in(luz_callback_tensorboard(hparams = list(...)), epochs = 3)
  root <- local_test_logdir()
  expect_silent(with_trial(root, list(a = 1, b = 2), for (i in 1:3) fit(fold = i, a = 1, b = 5)))
  trials <- read_trials(root, "valid/loss")
  others <- c("run", "duration", "best", "best_step", "last", "state", "started", "note", "labels")
  expected <- list(
    status = "success", fold = 1:3, a = 1, b = 2, b_1 = 5,
    noise = 0, frozen = FALSE, optimizer = "torch_optimizer", epochs = 3
  )
  expect_mapequal(as.list(trials[!names(trials) %in% others]), lapply(expected, rep_len, 3))
  expect_false(anyNA(trials$best))
  expect_equal(nrow(summarise_trials(root, "valid/loss")), 1)

  logdir <- local_test_logdir()
  log_hparams(a = 1)
  fit_stand_in(luz_callback_tensorboard(logdir, hparams = list(fold = 2)))
  expect_equal(
    read_trials(logdir)[c("status", "a", "fold")], data.frame(status = "success", a = 1, fold = 2)
  )
})

test_that("`extra` has a frequency of its own, and the same tags at every step", {
  local_stand_ins()
  extra <- function(ctx) list(loss = ctx$iter)
  fit <- function(...) {
    logdir <- local_test_logdir(parent.frame())
    fit_stand_in(luz_callback_tensorboard(logdir, extra = extra, ...))
    logdir
  }
  logdir <- fit(every = 2, extra_every = 3)
  expect_curve(logdir, "train", "batch/loss_1", c(3, 2), c(3, 6))
  expect_named(curve_of(logdir, "train", "batch/loss"), c("2", "4", "6", "8"))
  logdir <- fit(extra_every = 5)
  expect_curve(logdir, "train", "batch/loss", 1, 5)
  logdir <- fit(every = 2, extra_every = "epoch")
  expect_named(curve_of(logdir, "train", "loss_1"), c("1", "2"))
  expect_false("batch/loss_1" %in% tags_of(logdir, "train"))
})

test_that("watching goes on from a checkpoint, and ends with the fit", {
  local_stand_ins()
  root <- local_test_logdir()
  state <- withr::local_tempfile()
  spy <- optimizer_spy()
  fit <- function(name, crash_in = 0) {
    callback <- luz_callback_tensorboard(file.path(root, name), watch = list(every = 2))
    crash <- at_batch(crash_in, 3, function() stop("crash"))
    fit_stand_in(luz::luz_callback_auto_resume(state), callback, crash, spy, epochs = 3)
  }
  fit("whole")
  expect_error(fit("broken", crash_in = 2), "crash")
  expect_null(attributes(spy$optimizer$step)$tfevents_hook)
  expect_silent(fit("broken"))
  curve <- function(run) curve_of(root, run, "gradient_norm/w", purge = TRUE)
  expect_equal(curve("broken/layers"), curve("whole/layers"))
  expect_length(curve("whole/layers"), 7)
})

test_that("the last update is measured, and so are the weights where a fit stops early", {
  local_stand_ins()
  logdir <- local_test_logdir()
  fit_stand_in(luz_callback_tensorboard(logdir, watch = TRUE), epochs = 3)
  expect_named(curve_of(logdir, "layers", "gradient_norm/w"), c("0", "5", "10", "12"))

  logdir <- local_test_logdir()
  stopper <- luz::luz_callback_early_stopping(min_delta = 100, patience = 1)
  fit_stand_in(luz_callback_tensorboard(logdir, watch = TRUE), stopper, epochs = 9)
  expect_named(curve_of(logdir, "layers", "weight_norm/w"), c("0", "5", "8"))
})

test_that("a sick fit ends with one message, which is of that fit alone", {
  local_stand_ins()
  logdir <- local_test_logdir()
  fit <- function(lr) {
    module <- luz::set_opt_hparams(stand_in_module(), lr = lr)
    fit_stand_in(luz_callback_tensorboard(logdir), module = module, epochs = 9)
  }
  messages <- capture_messages(fit(0))
  expect_length(messages, 1)
  expect_match(messages, 'Updates too small, from step 1: .* "train/loss" is at 3.94')
  expect_silent(fit(0.1))
  expect_equal(diagnose_logdir(logdir)$run, ".")
})

test_that("bad options are refused before any training", {
  local_stand_ins()
  bad <- list(
    watch = 1, watch = list(1), watch = list(logdir = "a"), extra_every = "batch",
    extra_every = 2, hparams = list(1)
  )
  for (i in seq_along(bad)) {
    expect_refused(do.call(luz_callback_tensorboard, bad[i]), names(bad)[[i]])
  }
  expect_refused(luz_callback_tensorboard(watch = list(every = 0)), "`every`")
  logdir <- local_test_logdir()
  callback <- luz_callback_tensorboard(logdir, watch = list(parameters = "none"))
  expect_error(fit_stand_in(callback), "`parameters`", class = "tfevents_error_argument")
  expect_false(dir.exists(logdir))
})

# The first NaN

# Its three layers pass their input on, unless `layers` replaces them. Batch 3 has a 99 in `x`.
faulty_fit <- function(..., layers = list(), between = identity, loss = mean, gradient = mean,
                       x = 99, y = 1, watch = NULL, env = parent.frame()) {
  self <- NULL # R6 supplies it.
  layers <- utils::modifyList(list(a = identity, b = identity, c = identity), layers)
  module <- stand_in_module(
    initialize = function() {
      self$register_parameter("w", stand_in(1))
      self$passes <- 0
      for (name in names(layers)) self[[name]] <- stand_in_layer(f = layers[[name]])
    },
    forward = function(x) {
      self$passes <- self$passes + 1
      self$c(between(self$b(self$a(x))))
    },
    loss = function(prediction, target) {
      value <- loss(prediction$value * target)
      stand_in(value, backward = function() assign("grad", gradient(value), self$w))
    },
    ...
  )
  data <- stand_in_loader()
  data$batches <- list(list(1, 1), list(1, 1), list(x, y), list(1, 1))
  logdir <- local_test_logdir(env)
  warnings <- warnings_of({
    fitted <- fit_stand_in(
      luz_callback_tensorboard(logdir, watch = watch),
      module = module, data = data, valid_data = NULL
    )
  })
  list(warning = warnings, logdir = logdir, model = fitted$model)
}

fails_at_99 <- function(x) if (identical(x, 99)) NaN else x

expect_blame <- function(fit, pattern) {
  expect_length(fit$warning, 1)
  expect_match(fit$warning, paste0("at update 3 [(]epoch 1, batch 3[)].\n[^\n]*", pattern))
}

test_that("the first NaN is traced to where it arose", {
  local_stand_ins()
  fit <- faulty_fit(layers = list(b = fails_at_99))
  expect_blame(fit, 'first module whose output is not finite is "b" [(]layer[)]')
  expect_match(alarm_text(fit$logdir), 'update 3.*"b"')
  expect_equal(fit$model$passes, 8)
  found <- as.list(diagnose_logdir(fit$logdir))[c("finding", "where", "step")]
  expect_equal(found, list(finding = "non_finite", where = "b", step = 3))
  expect_equal(status_of(fit$logdir), "success")

  fit <- faulty_fit(x = NaN)
  expect_blame(fit, "in the input")
  expect_match(diagnose_logdir(fit$logdir)$advice, "Impute")
  expect_blame(faulty_fit(y = Inf), "in the target")
  expect_blame(faulty_fit(loss = fails_at_99), "in the loss function.*norm of 99")
  expect_blame(faulty_fit(loss = fails_at_99, gradient = function(x) 1), "in the loss function")
  expect_blame(faulty_fit(gradient = fails_at_99), "in the backward pass")
  between <- function(x) stand_in(fails_at_99(x$value))
  expect_blame(faulty_fit(between = between), 'in code that runs before "c"')
})

test_that("values that a later layer mends are not blamed", {
  local_stand_ins()
  mend <- function(x) if (is.finite(x)) x else 99
  expect_blame(faulty_fit(x = NaN, layers = list(a = mend, c = fails_at_99)), 'is "c"')
  masked <- list(a = fails_at_99, b = mend)
  expect_blame(faulty_fit(layers = c(masked, c = fails_at_99)), 'is "c"')
  expect_blame(faulty_fit(layers = masked, loss = fails_at_99), "in the loss function")
})

test_that("the replay has the batch's random numbers, and admits it when it finds nothing", {
  local_stand_ins()
  withr::local_seed(1)
  draws <- stats::runif(9)
  set.seed(1)
  unlucky <- function(x) if (stats::runif(1) == draws[[3]]) NaN else x
  expect_blame(faulty_fit(layers = list(b = unlucky)), 'is "b"')
  expect_equal(stats::runif(1), draws[[9]])

  calls <- 0
  once <- function(x) if ((calls <<- calls + 1) == 3) NaN else x
  expect_blame(faulty_fit(layers = list(b = once)), "finite when the batch was run again")
})

test_that("on MPS, whose generator can't be put back, only the last batch is run again", {
  local_stand_ins()
  local_mocked_bindings(device_type = function(model) "mps")
  passes <- 0
  layers <- list(a = function(x) x + 0 * (passes <<- passes + 1), b = fails_at_99)
  expect_blame(faulty_fit(layers = layers), "output is not finite.\nOn MPS")
  expect_equal(passes, 8)
  expect_refused(
    faulty_fit(layers = layers, watch = list(on_non_finite = "stop")), 'is "b"', "non_finite"
  )
})

test_that("a custom step() is judged only by what it has set in this batch", {
  local_stand_ins()
  step <- function() {
    loss <- self$loss(self$forward(ctx$input), ctx$target)
    loss$backward()
    ctx$opt$step()
    ctx$loss <- loss
  }
  expect_blame(faulty_fit(step = step, layers = list(b = fails_at_99)), 'is "b".*This assumes')
  expect_blame(faulty_fit(step = step, loss = fails_at_99), "To learn where")
  expect_blame(faulty_fit(step = step, loss = fails_at_99, gradient = function(x) 1), "To learn")
})

test_that('"stop" fails the fit, and a second watcher adds no warning', {
  local_stand_ins()
  spoil <- on_hooks(on_train_batch_before_step = function(ctx) assign("grad", NaN, ctx$model$b))
  logdir <- local_test_logdir()
  spy <- optimizer_spy()
  callback <- luz_callback_tensorboard(logdir, watch = list(on_non_finite = "stop"))
  expect_refused(fit_stand_in(spoil, callback, spy), "backward pass", "non_finite")
  expect_length(spy$optimizer$gradients, 0)
  expect_match(list_runs(logdir)$error, "at update 1")

  own <- on_hooks(on_fit_begin = function(ctx) watch_model(ctx$model, ctx$optimizers))
  callback <- luz_callback_tensorboard(local_test_logdir())
  expect_length(warnings_of(fit_stand_in(spoil, callback, own)), 1)
})

test_that("weights that the last step spoils are noticed", {
  local_stand_ins()
  module <- luz::set_opt_hparams(stand_in_module(), lr = Inf)
  callback <- luz_callback_tensorboard(local_test_logdir())
  expect_warning(
    fit_stand_in(callback, module = module, data = stand_in_loader(1), epochs = 1),
    "update 1.\nThe last update put them in the weights"
  )
})
