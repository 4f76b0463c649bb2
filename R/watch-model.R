#' Watch a torch model as it trains
#'
#' One line before any training loop logs what tells why training is sick: the sizes of weights,
#' gradients and updates, and on request each layer's output. It warns of the first NaN. See
#' `vignette("watching")`. Under luz, use the `watch` argument of [luz_callback_tensorboard()].
#'
#' The watcher hangs on the optimizer's `step()`, so it sees the gradients that are applied: after
#' accumulation, clipping and unscaling. With a closure, as for LBFGS, they are those of its first
#' call in the step. Weights, random numbers and batch-norm statistics are the same as without it,
#' and the model can be saved, cloned or traced at any moment. Something that cannot be logged gives
#' one warning. GPUs are untested.
#'
#' Watching a model or an optimizer again ends the earlier watcher. In the same `logdir`, the count
#' of updates goes on.
#'
#' # What is logged
#'
#' | Run | Tags |
#' |---|---|
#' | `watch` | `lr`, `gradient_norm`, `weight_norm`; with several optimizers, `<tag>/<optimizer>` |
#' | `watch` | `memory/process_mb`, `memory/cuda_mb`, and the text `non_finite` |
#' | `layers` | `gradient_norm/<parameter>`, `weight_norm/<parameter>`, `update_ratio/<parameter>` |
#' | `layers` | `activation_mean/<module>`, `activation_sd/<module>` |
#' | `layers` | `dead/<module>`, `saturated/<module>` |
#' | `weights`, `gradients`, `activations` | A histogram for each parameter or module |
#'
#' The step is the number of updates so far. A point has the weights after that update, and the
#' gradients and outputs that led to it. Step 0 has the initial weights, and what the first update
#' made of them. Optimizers that step in turn share an update: the next begins when one of them
#' steps again.
#'
#' Norms are L2. `update_ratio` is the norm of one update's change over that of the weights before
#' it, so it is infinite when they leave zero. It takes a copy of the weights during that update.
#'
#' # Activations
#'
#' Each module without children is measured in its last pass before the update. Passes in
#' evaluation mode or without gradients do not count. A module that runs several times in a pass
#' gets a tag for each of the first 8: `relu`, `relu (2)` and so on. Of a list, the first tensor is
#' measured. A message names the modules that were not seen.
#'
#' The first dimension of an output is taken as the batch. A unit is a channel if there are four or
#' more dimensions, and otherwise one element.
#'
#' * `dead` is the fraction of units that are never above 0 in the batch, for ReLU, ReLU6, leaky
#'   ReLU, RReLU, ELU, CELU, SELU, GELU, SiLU and hard swish.
#' * `saturated` is the fraction that are always within 2.5% of an end of their range, for sigmoid,
#'   tanh, their hard forms, and softsign.
#'
#' @param model A torch module.
#' @param optimizer Its optimizer, or a list of them.
#' @param ... Must be empty.
#' @param every How many updates lie between two points.
#' @param logdir The directory to log to. `NULL` is where [log_event()] logs at the time of this
#'   call: to the trial or the fit, if it is inside one.
#' @param parameters A regular expression for the parameters and buffers that get tags of their own.
#'   `NULL` is all parameters and no buffers. The totals always count all parameters.
#' @param histograms Whether to log histograms.
#' @param activations Whether to measure the outputs of the modules.
#' @param on_non_finite What to do when a gradient, or a closure's loss, is NaN or infinite. Every
#'   update is checked. `"warn"` warns once, and `"stop"` raises an error of class
#'   `tfevents_error_non_finite` before the weights change. Both log the text `non_finite`. A step
#'   that mixed precision skips is no update.
#' @return `watch_model()` returns a watcher, and `unwatch_model()` `NULL`, both invisibly.
#' @examplesIf requireNamespace("torch", quietly = TRUE) && torch::torch_is_installed()
#' library(torch)
#' model <- nn_sequential(nn_linear(2, 8), nn_relu(), nn_linear(8, 1))
#' optimizer <- optim_sgd(model$parameters, lr = 0.05)
#' x <- torch_tensor(scale(mtcars[c("wt", "hp")]))
#' y <- torch_tensor(scale(mtcars["mpg"]))
#'
#' logdir <- tempfile()
#' watcher <- watch_model(model, optimizer, every = 10, logdir = logdir, activations = TRUE)
#' for (i in 1:20) {
#'   optimizer$zero_grad()
#'   nnf_mse_loss(model(x), y)$backward()
#'   optimizer$step()
#' }
#' unwatch_model(watcher)
#'
#' read_scalars(logdir, runs = "layers", tags = "^dead/")
#' @export
watch_model <- function(model, optimizer, ..., every = 100, logdir = NULL,
                        parameters = NULL, histograms = TRUE, activations = FALSE,
                        on_non_finite = c("warn", "stop", "ignore")) {
  check_dots_empty(...)
  options <- watch_options(every, parameters, histograms, activations, on_non_finite)
  logdir <- if (!is.null(logdir)) as_path(logdir)
  check_module(model)
  optimizers <- as_optimizers(optimizer, model)
  check_watched_parameters(options, model)

  tracker <- new_tracker(logdir)
  guarded(tracker, tracker$logdir <- logdir %||% logdir_to_write()$path)
  alarm <- new_alarm(tracker, options$on_non_finite)
  watcher <- new_watcher(model, optimizers, options, tracker)
  updates <- replace_watchers(watcher, tracker$logdir)
  watcher$stoppers <- lapply(seq_along(optimizers), listen_for_non_finite, watcher, alarm)
  listen_to_optimizers(watcher)
  guarded(tracker, start_watcher(watcher, updates))
  invisible(watcher)
}

#' @param watcher What `watch_model()` returned. `unwatch_model()` leaves its model and optimizers
#'   as they were before.
#' @rdname watch_model
#' @export
unwatch_model <- function(watcher) {
  if (!inherits(watcher, "tfevents_watcher") || !is.environment(watcher)) {
    stop_argument("watcher", "the result of `watch_model()`", watcher)
  }
  stop_watcher(watcher)
  invisible()
}

#' @export
print.tfevents_watcher <- function(x, ...) {
  state <- if (is_watching(x)) "watcher" else "ended watcher"
  logdir <- x$tracker$logdir %||% nullfile()
  cat(sprintf("<%s of %s, in %s>\n", state, count_of(x$updates, "update"), logdir))
  invisible(x)
}

watch_options <- function(every, parameters, histograms, activations, on_non_finite) {
  check_number(every, min = 1, whole = TRUE)
  check_flag(histograms)
  check_flag(activations)
  list(
    every = every,
    is_wanted = as_matcher(parameters),
    histograms = histograms,
    activations = activations,
    on_non_finite = as_choice(on_non_finite, c("warn", "stop", "ignore"))
  )
}

check_module <- function(model) {
  if (inherits(model, "nn_module_generator")) {
    stop_argument(
      "model", "a module", model,
      if (inherits(model, "luz_module_generator")) {
        "Under luz, use `luz_callback_tensorboard(watch = TRUE)`."
      } else {
        "That is the function that makes one: call it first."
      }
    )
  }
  if (!inherits(model, "nn_module") || !is.environment(module_self(model))) {
    stop_argument("model", "a torch module", model)
  }
}

as_optimizers <- function(optimizer, model) {
  optimizers <- if (is_plain_list(optimizer)) optimizer else list(optimizer)
  is_optimizer <- function(x) inherits(x, "torch_optimizer") && is.environment(x)
  if (length(optimizers) == 0 || !all(vapply(optimizers, is_optimizer, TRUE))) {
    stop_argument("optimizer", "a torch optimizer or a list of them", optimizer)
  }
  owned <- concatenate(lapply(optimizers, named_parameters_of, model$parameters))
  if (!any(nzchar(names(owned)))) {
    stop_tfevents(
      "argument", "`optimizer` holds none of the parameters of `model`.",
      "Make it from `model$parameters`, after the model is on its device."
    )
  }
  optimizers
}

check_watched_parameters <- function(options, model) {
  if (is.null(options$is_wanted)) {
    return()
  }
  names <- as.character(names(c(model$parameters, model$buffers)))
  if (!any(options$is_wanted(names))) {
    stop_tfevents(
      "argument", "`parameters` matches no parameter or buffer of the model.",
      sprintf("It has %s.", list_names(names))
    )
  }
}

listen_for_non_finite <- function(i, watcher, alarm) {
  optimizer <- watcher$optimizers[[i]]
  parameters <- parameter_source(optimizer)
  listen_to_steps(optimizer, function(step) {
    if (is_alarming(alarm, step$loss, parameters())) {
      update <- update_of_step(watcher, i)
      sound_alarm(alarm, update, step = step, cause = {
        spoiled_weights(watcher$model) %||% symptoms(step$loss, parameters())
      })
    }
  })
}
