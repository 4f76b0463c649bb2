#' Watch a torch model as it trains
#'
#' Call `watch_model()` before your training loop to log the sizes of each layer's weights,
#' gradients and updates. [diagnose_logdir()] reads that log to tell you what is wrong with the
#' training. See `vignette("watching")`. Under luz, use the `watch` argument of
#' [luz_callback_tensorboard()].
#'
#' The watcher warns of the first NaN. It also warns of faults that are certain: parameters that are
#' not trained, gradients that are not zeroed, updates in evaluation mode, weights that all start
#' alike, and linear layers with no activation between them. It says nothing of parameters that you
#' have frozen with `$requires_grad_(FALSE)`. Log the loss too, as most other findings need it.
#'
#' The watcher runs whenever the optimizer's `step()` is called, so it sees the gradients that are
#' applied: after accumulation, clipping and unscaling. If `step()` is given a closure, as for
#' LBFGS, the watcher sees the gradients of the closure's first call.
#'
#' Watching does not change the weights, the random numbers or the batch-norm statistics, and you
#' can save, clone or trace the model at any moment. If something cannot be logged, you get one
#' warning and training goes on. GPUs are untested.
#'
#' If you watch a model or an optimizer again, the earlier watcher ends. If the `logdir` is the
#' same, the new watcher goes on with its count of updates.
#'
#' If you train two watched models side by side in one `logdir`, the runs of the second go in its
#' subdirectory `model-2`. Models that you train one after the other are read as two trainings.
#'
#' # What is logged
#'
#' | Run | Tags |
#' |---|---|
#' | `watch` | `lr`, `gradient_norm`, `weight_norm`; with several optimizers, `<tag>/<optimizer>` |
#' | `watch` | `memory/process_mb`, `memory/cuda_mb`, and the text `non_finite` |
#' | `layers` | `gradient_norm/<parameter>`, `weight_norm/<parameter>`, `update_ratio/<parameter>` |
#' | `layers` | `activation_mean/<module>`, `activation_sd/<module>` |
#' | `layers` | `dead/<module>`, `saturated/<module>`, `saturated_outputs/<module>` |
#' | `layers` | `input_mean/<module>` and `input_sd/<module>`, for the first layer |
#' | `layers` | `zero_gradients/<bias>`: the fraction of its gradient that is exactly 0 |
#' | `layers` | `not_in_optimizer/<parameter>`, `no_gradient/<parameter>`: 1, and 0 once that ends |
#' | `layers` | `unregistered_parameters/<field>`: 1 if torch does not see the parameters in it |
#' | `watch` | `found_<finding>`: a mark for [diagnose_logdir()], only if a check finds something |
#' | `watch` | `closure_calls`: how often L-BFGS or the like ran its closure in one update |
#' | `watch` | `found_non_finite`: 1 at the first NaN, with `/<module>` if that is known |
#' | `weights`, `gradients`, `activations` | A histogram for each parameter or module |
#'
#' The step is the number of updates so far. For example, step 100 shows the gradients and outputs
#' that went into the 100th update, and the weights that came out of it. Step 0 shows the initial
#' weights, with the gradients and outputs of the first update.
#'
#' With `every = 100`, the watcher measures updates 1, 5, 10, 20, 50, 100, 200, 300 and so on.
#' Updates 5 to 50 get no histograms. Under luz, it also measures the last update of the fit. In a
#' loop of your own, `unwatch_model()` logs the final weights.
#'
#' If several optimizers step in turn, as in a GAN, one round of their steps is one update. The
#' next update begins when one of them steps again.
#'
#' All norms are L2 norms. `update_ratio` is the norm of a parameter's change in one update, divided
#' by the norm of the parameter before it: 0.001 means that the weights moved by 0.1%. To measure
#' it, the watcher holds a copy of the weights during that update. A parameter that was all zeros
#' before an update has no ratio for it.
#'
#' # Activations
#'
#' The watcher measures the outputs of modules in the last forward pass before the update. It
#' ignores passes in evaluation mode or without gradients. If a module runs several times in a
#' pass, each of its first 8 outputs gets a tag: `relu`, `relu (2)` and so on. If a module returns a
#' list, the first tensor in it is measured. With `activations = TRUE`, a message names any modules
#' that the watcher did not see run.
#'
#' The first dimension of an output is taken to be the batch. In an output of four or more
#' dimensions, such as images, each channel is one unit. In other outputs, each element is.
#'
#' * `dead` is the fraction of units that are not above 0 for any example in the batch. It is logged
#'   for ReLU, ReLU6, leaky ReLU, RReLU, ELU, CELU, SELU, GELU, SiLU and hard swish.
#' * `saturated` is the fraction of units that are within 2.5% of an end of their range for every
#'   example. It is logged for sigmoid, tanh, their hard forms, and softsign. `saturated_outputs`
#'   is the fraction of all outputs that are, whichever unit and example they are of.
#'
#' @param model A torch module.
#' @param optimizer Its optimizer, or a list of them.
#' @param ... Must be empty.
#' @param every The number of updates from one measurement to the next.
#' @param logdir The directory to log to. With `NULL`, it is the one that [log_event()] would log to
#'   at the time of this call, such as that of the trial or the fit that is running.
#' @param parameters A regular expression that picks the parameters and buffers that get tags of
#'   their own. `NULL` picks all parameters and no buffers. The totals always count all parameters.
#' @param histograms Whether to log histograms.
#' @param activations Which outputs to measure. `NULL` measures those of activation functions, such
#'   as `nn_relu()`, and the input of the first layer. `TRUE` measures every module that has no
#'   children, and logs histograms of them too. `FALSE` measures none.
#' @param on_non_finite What to do when a gradient, or the loss that a closure returns, is NaN or
#'   infinite. `"warn"` warns once. `"stop"` raises an error of class `tfevents_error_non_finite`
#'   before the weights change. Both check every update, and log the text `non_finite`. A step that
#'   mixed precision skips is not an update, and is not checked.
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
                        parameters = NULL, histograms = TRUE, activations = NULL,
                        on_non_finite = c("warn", "stop", "ignore")) {
  check_dots_empty(...)
  options <- watch_options(every, parameters, histograms, activations, on_non_finite)
  logdir <- if (!is.null(logdir)) as_path(logdir)
  check_module(model)
  optimizers <- as_optimizers(optimizer, model)
  check_watched_parameters(options, model)

  tracker <- new_tracker(logdir)
  guarded(tracker, tracker$logdir <- logdir %||% logdir_to_write()$path)
  watcher <- new_watcher(model, optimizers, options, tracker)
  note_model(model)
  alarm <- new_alarm(tracker, options$on_non_finite)
  updates <- replace_watchers(watcher, tracker$logdir)
  wiring <- new_wiring(model, watcher$optimizers, tracker)
  watcher$stoppers <- lapply(seq_along(watcher$optimizers), check_steps, watcher, alarm, wiring)
  watcher$stoppers <- c(watcher$stoppers, function() end_first_pass(wiring))
  listen_to_optimizers(watcher)
  guarded(tracker, start_watcher(watcher, updates))
  guarded(tracker, start_wiring(wiring))
  invisible(watcher)
}

#' @param watcher What `watch_model()` returned. `unwatch_model()` stops the logging, removes the
#'   watcher from the model and its optimizers, and gives a message if [diagnose_logdir()] finds a
#'   problem.
#' @rdname watch_model
#' @export
unwatch_model <- function(watcher) {
  if (!inherits(watcher, "tfevents_watcher") || !is.environment(watcher)) {
    stop_argument("watcher", "the result of `watch_model()`", watcher)
  }
  was_watching <- is_watching(watcher)
  stop_watcher(watcher)
  if (was_watching) {
    guarded(watcher$tracker, log_last_weights(watcher))
    guarded(watcher$tracker, inform_of_findings(watcher$tracker))
  }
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
  if (!is.null(activations)) {
    check_flag(activations)
  }
  list(
    every = every,
    is_wanted = as_matcher(parameters),
    histograms = histograms,
    activations = activations,
    on_non_finite = as_choice(on_non_finite, c("warn", "stop", "ignore")),
    rate_tag = "lr"
  )
}

# Adds luz's `gradients`, and the parameters that its `histograms` names, to a watcher's options.
# If there are no others, the watcher has no `every`, and its caller takes the points.
with_presets <- function(options, gradients, histograms) {
  if (is.null(options) && !gradients && length(histograms) == 0) {
    return(NULL)
  }
  options <- options %||% list(histograms = FALSE, activations = FALSE)
  c(options, list(counts_non_finite = gradients, named_histograms = histograms))
}

check_module <- function(model) {
  if (inherits(model, "nn_module_generator")) {
    stop_argument(
      "model", "a module", model,
      if (inherits(model, "luz_module_generator")) {
        "Under luz, use `luz_callback_tensorboard(watch = TRUE)`."
      } else {
        "This is the function that makes the module. Call it, and pass its result."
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
      "Make the optimizer from `model$parameters`, after you move the model to its device."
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

check_steps <- function(i, watcher, alarm, wiring) {
  optimizer <- watcher$optimizers[[i]]
  parameters <- parameter_source(optimizer)
  before <- function(step) {
    update <- update_of_step(watcher, i)
    if (is_alarming(alarm, step$loss, parameters())) {
      sound_alarm(alarm, update, step = step, cause = {
        spoiled_weights(watcher$model) %||% symptoms(step$loss, parameters())
      })
    }
    check_wiring(wiring, i, update)
  }
  listen_to_steps(optimizer, before, after = function(step) trace_step(wiring, i))
}

# Updates ------------------------------------------------------------------------------------------

# A watcher counts the steps of its optimizers, and decides which are measured. Optimizers that step
# in turn share an update: the next begins when one of them steps again.

new_watcher <- function(model, optimizers, options, tracker) {
  names(optimizers) <- element_labels(names(optimizers), length(optimizers))
  optimizers <- optimizers[!duplicated(addresses_of(optimizers))]
  watcher <- list2env(parent = emptyenv(), list(
    model = model,
    optimizers = optimizers,
    options = options,
    tracker = tracker,
    updates = 0,
    has_stepped = rep(TRUE, length(optimizers)), # in this update
    is_due = rep(FALSE, length(optimizers)), # to be measured at its next step
    point = NULL, # what has been measured in this update; see new_point()
    non_finite = NULL, # elements of the gradients since the last point, if they are counted
    may_be_last = TRUE, # whether this update can be the last before take_layers()
    last_update = NULL, # its number, if that is known
    weighed_at = NULL, # the update after which the weights were last logged
    probe = NULL, # while activations are wanted; see start_probe()
    has_named_gaps = FALSE,
    stoppers = list() # functions that end its listening
  ))
  class(watcher) <- "tfevents_watcher"
  watcher
}

is_watching <- function(watcher) length(watcher$stoppers) > 0

# Ends those that have the model or an optimizer of this one. Returns how many updates they have
# logged in `logdir`, or NULL if none of them logged there.
replace_watchers <- function(watcher, logdir) {
  # The references are weak, so that a model which the user drops is freed.
  others <- Filter(Negate(is.null), lapply(the$watchers, rlang::wref_key))
  updates <- NULL
  for (other in Filter(is_watching, others)) {
    is_kept <- addresses_of(other$optimizers) %in% addresses_of(watcher$optimizers)
    if (any(is_kept) || identical(module_self(other$model), module_self(watcher$model))) {
      stop_watcher(other)
      if (identical(other$tracker$logdir, logdir)) {
        updates <- max(updates, other$updates)
        watcher$tracker$place <- other$tracker$place
      }
      if (!all(is_kept)) {
        inform_tfevents(
          "rewatch", "An earlier optimizer of this model is no longer watched.",
          "To watch several, pass them to one `watch_model()` as a list."
        )
      }
    }
  }
  the$watchers <- lapply(c(Filter(is_watching, others), watcher), rlang::new_weakref)
  updates
}

listen_to_optimizers <- function(watcher) {
  stoppers <- lapply(seq_along(watcher$optimizers), function(i) {
    listen_to_steps(
      watcher$optimizers[[i]],
      before = function(step) guarded(watcher$tracker, before_step(watcher, i, step)),
      after = if (has_own_clock(watcher)) {
        function(step) guarded(watcher$tracker, after_step(watcher, i, step))
      }
    )
  })
  watcher$stoppers <- c(watcher$stoppers, stoppers)
}

# `updates` is the count to go on from, or NULL to begin with the model as it is.
start_watcher <- function(watcher, updates = NULL) {
  tracker <- watcher$tracker
  watcher$updates <- updates %||% watcher$updates
  watcher$is_due[] <- watcher$updates == 0 && is_logging(watcher)
  probe_if_wanted(watcher)
  if (is_logging(watcher) && is.null(tracker$place)) {
    take_place(tracker)
  }
  if (is_logging(watcher) && is.null(updates)) {
    log_weights(watcher, watcher$model$parameters)
  }
}

stop_watcher <- function(watcher) {
  for (stop_listening in watcher$stoppers) {
    stop_listening()
  }
  watcher$stoppers <- list()
  stop_probe(watcher)
  if (has_own_clock(watcher)) {
    guarded(watcher$tracker, close_point(watcher))
  }
}

# Has the next update measured, whatever `every` says.
expect_last_update <- function(watcher) {
  watcher$last_update <- watcher$updates + 1
  probe_if_wanted(watcher)
}

log_last_weights <- function(watcher) {
  if (is_logging(watcher) && !identical(watcher$weighed_at, watcher$updates)) {
    log_weights(watcher, watcher$model$parameters)
  }
}

is_logging <- function(watcher) is_open(watcher$tracker) && !is_off(watcher$tracker$logdir)

# The number of the update that a step of optimizer `i` would belong to.
update_of_step <- function(watcher, i) watcher$updates + watcher$has_stepped[[i]]

before_step <- function(watcher, i, step) {
  if (!has_own_clock(watcher)) {
    count_non_finite(watcher, i, step)
    # Any step may be the last before a point: gradients may accumulate, and steps be skipped.
    return(measure_gradients(watcher, i))
  }
  if (watcher$has_stepped[[i]]) {
    begin_watched_update(watcher)
  }
  watcher$has_stepped[[i]] <- TRUE
  count_non_finite(watcher, i, step)
  if (watcher$is_due[[i]]) {
    watcher$is_due[[i]] <- FALSE
    watcher$point <- watcher$point %||% new_point(watcher)
    measure_before_step(watcher, i)
  }
}

begin_watched_update <- function(watcher) {
  close_point(watcher) # still open if an optimizer sat the last update out
  watcher$updates <- watcher$updates + 1
  watcher$has_stepped[] <- FALSE
  if (is_on_schedule(watcher, watcher$updates) && is_logging(watcher)) {
    watcher$is_due[] <- TRUE
  }
}

after_step <- function(watcher, i, step) {
  if (!is.null(watcher$point)) {
    measure_after_step(watcher, step)
    if (!any(watcher$is_due)) {
      close_point(watcher)
    }
  }
  probe_if_wanted(watcher)
}

close_point <- function(watcher) {
  point <- watcher$point
  watcher$point <- NULL
  if (!is.null(point)) {
    attempt(watcher$tracker, "the model", log_point(watcher, point))
  }
}

# The model has taps only for the passes that lead to a point.
probe_if_wanted <- function(watcher) {
  if (isFALSE(watcher$options$activations) || !is_logging(watcher) || !is_watching(watcher)) {
    return()
  }
  if (is_on_schedule(watcher, watcher$updates + 1) || isTRUE(watcher$point$is_on_schedule)) {
    watcher$probe <- watcher$probe %||%
      attempt(watcher$tracker, "activations", start_probe(watcher))
  } else {
    stop_probe(watcher)
  }
}

stop_probe <- function(watcher) {
  if (!is.null(watcher$probe)) {
    watcher$probe$stop()
    watcher$probe <- NULL
  }
}
