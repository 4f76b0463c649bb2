#' Log a luz training run
#'
#' A callback for `luz::fit()` that logs every metric, the learning rate, the model's graph and its
#' hyperparameters, and on request histograms, gradients, your own values and all that
#' [watch_model()] does. It warns of the first NaN, and says where it arose. See `vignette("luz")`.
#'
#' Logging never changes training, and stops it only if `watch` asks for that. Something that cannot
#' be logged, as when the disk is full, gives one warning, and the rest is logged.
#'
#' While `fit()` runs, the callback's directory is the default logdir, so your own
#' `log_event(train = list(...), step = ctx$epoch)` lands in the same file.
#'
#' # What is logged
#'
#' | With | Run | Tags |
#' |---|---|---|
#' | Always | `train`, `valid` | Each metric |
#' | Always | `train` | `lr`, `epoch_seconds` |
#' | `every` | `train` | `batch/loss`, `batch/lr`, `batch/updates_per_second` |
#' | `gradients` | `train` | `gradient_norm`, `weight_norm`, `non_finite_gradients` |
#' | `gradients` | `train` | `gradient_norm/<parameter>`, `weight_norm/<parameter>` |
#' | `histograms` | `weights` | Each parameter |
#' | Both | `gradients` | Each parameter |
#' | `watch` | `watch`, `layers` and others | See [watch_model()] |
#'
#' Metrics that are lists, vectors or tensors give tags such as `loss/generator` and `recall/2`, or
#' a histogram beyond 1,000 numbers. Several optimizers or parameter groups give `lr/<name>`. A tag
#' that is taken gets `_1`, `_2` and so on.
#'
#' The step is the epoch, except under `batch/`, where it is the number of updates so far.
#' `batch/loss` is the mean since the last point. With `every`, the three totals of `gradients` go
#' under `batch/` too.
#'
#' An update is one training batch. The learning rate of a point is that of its last update. Its
#' gradients are those of each optimizer's last real step since the point before, and
#' `non_finite_gradients` counts over all updates since then.
#'
#' What `watch` logs counts real steps instead. Beside `histograms`, its own histograms of weights
#' and gradients go under `batch/`.
#'
#' Gradients are read just before the optimizer steps. Callbacks run in the order you list them, so
#' list this one before `luz::luz_callback_gradient_clip()` to see them unclipped. With mixed
#' precision they include the loss scale.
#'
#' # The first NaN
#'
#' Each batch's loss and each real step's gradients are checked. The first NaN or infinite value
#' gives a warning, and the text `non_finite` in the run `watch`. The callback replays the batch,
#' without side effects, to name the first module whose output is not finite, or else the input, the
#' target, the loss function or the backward pass. Gradients that overflow in a step which mixed
#' precision skips are no alarm. Use `watch = list(on_non_finite = "stop")` for an error before the
#' weights change.
#'
#' # Resuming and evaluating
#'
#' With `luz::luz_callback_auto_resume()`, a resumed fit goes on in the same directory and with the
#' same count of updates. It is one training, with the status of its last part, although
#' TensorBoard's HParams tab keeps the first status that was recorded. Inside [with_trial()], it
#' goes on in the trial that crashed, if that has the same `logdir` and hyperparameters.
#'
#' `luz::evaluate()` logs its metrics at step 1 of the run `valid`, or of `valid-2` and so on if
#' that run exists.
#'
#' @param logdir The directory of this fit. With `NULL`, it logs to the [trial][with_trial] or the
#'   fit that it runs in, and otherwise to a fresh directory inside the
#'   [default logdir][get_default_logdir]. Start TensorBoard on the directory *above* it: the
#'   HParams tab shows no metrics for the directory that it was started on.
#' @param histograms Whether to log a histogram of each parameter, or the names of the parameters
#'   to log, as in `names(model$parameters)`.
#' @param ... Must be empty.
#' @param every Also log after every so many updates. `NULL` logs only each epoch.
#' @param gradients Whether to log the L2 norms of gradients and weights, and how many elements of
#'   the gradients are not finite.
#' @param extra A function that takes luz's context `ctx` and returns a named list of values for
#'   [log_event()]. The model is in evaluation mode meanwhile, and random numbers that it draws on
#'   the CPU or with CUDA do not affect training.
#' @param graph Whether to log the model's modules, as [log_graph()] does, in the run `train`.
#' @param hparams Whether to log the values of `luz::set_hparams()` and `luz::set_opt_hparams()`,
#'   the `optimizer`, `batch_size` and `epochs`, and whether the fit succeeded. A named list adds
#'   your own. A trial's hyperparameters, or those of a [log_hparams()] just before the fit, are
#'   kept instead.
#' @param watch `TRUE` to log all that [watch_model()] does, or a list of its options `every`,
#'   `parameters`, `histograms`, `activations` and `on_non_finite`.
#' @param extra_every When to call `extra`: each `"epoch"`, or after every so many updates, and then
#'   its tags go under `batch/`. `NULL` follows `every`.
#' @return A luz callback.
#' @examplesIf requireNamespace("luz", quietly = TRUE) && torch::torch_is_installed()
#' logdir <- tempfile()
#' callback <- luz_callback_tensorboard(file.path(logdir, "linear"), every = 2, gradients = TRUE)
#'
#' fitted <- torch::nn_linear |>
#'   luz::setup(loss = torch::nnf_mse_loss, optimizer = torch::optim_sgd) |>
#'   luz::set_hparams(in_features = 2, out_features = 1) |>
#'   luz::set_opt_hparams(lr = 0.05) |>
#'   luz::fit(
#'     list(scale(mtcars[c("wt", "hp")]), scale(mtcars["mpg"])),
#'     epochs = 3, dataloader_options = list(batch_size = 8), callbacks = list(callback)
#'   )
#'
#' read_scalars(logdir, tags = "loss")
#' @export
luz_callback_tensorboard <- function(logdir = NULL, histograms = FALSE, ..., every = NULL,
                                     gradients = FALSE, extra = NULL, graph = TRUE,
                                     hparams = TRUE, watch = NULL, extra_every = NULL) {
  check_dots_empty(...)
  names_parameters <- is.character(histograms) && !anyNA(histograms)
  if (!isTRUE(histograms) && !isFALSE(histograms) && !names_parameters) {
    stop_argument("histograms", "TRUE, FALSE or names of parameters", histograms)
  }
  if (!is.null(every)) {
    check_number(every, min = 1, whole = TRUE)
  }
  if (!is.null(extra) && (!is.function(extra) || length(formals(args(extra))) == 0)) {
    stop_argument("extra", "a function that takes `ctx`, or NULL", extra)
  }
  check_flag(gradients)
  check_flag(graph)
  check_callback_hparams(hparams)
  extra_every <- as_extra_every(extra_every, extra, every)
  watch <- as_watch_options(watch)
  logdir <- if (!is.null(logdir)) as_path(logdir)
  check_installed("luz", "for its callback")
  new_luz_callback(list(
    logdir = logdir, histograms = histograms, every = every, gradients = gradients, extra = extra,
    graph = graph, hparams = hparams, watch = watch, extra_every = extra_every
  ))
}

check_callback_hparams <- function(hparams) {
  is_table <- is.data.frame(hparams) && nrow(hparams) == 1
  is_named <- (is_plain_list(hparams) || is_table) && all(nzchar(names_or_blanks(hparams)))
  if (!isTRUE(hparams) && !isFALSE(hparams) && !is_named) {
    stop_argument("hparams", "TRUE, FALSE or a named list", hparams)
  }
}

# A number or "epoch", and NULL if there is no `extra`.
as_extra_every <- function(extra_every, extra, every) {
  if (is.null(extra_every)) {
    return(if (!is.null(extra)) every %||% "epoch")
  }
  is_count <- is_number(extra_every) && extra_every >= 1 && extra_every == trunc(extra_every)
  if (!is_count && !identical(extra_every, "epoch")) {
    stop_argument("extra_every", 'a whole number of at least 1, "epoch" or NULL', extra_every)
  }
  if (is.null(extra)) {
    stop_tfevents("argument", "`extra_every` needs `extra`.", "Pass both or neither.")
  }
  extra_every
}

# The callback only passes luz's hooks on. All that changes is in `fit`, which each fit() makes
# anew, so one callback can serve many.
new_luz_callback <- function(options) {
  callback <- luz::luz_callback("tensorboard_callback")()
  fit <- NULL
  is_fitting <- function() identical(fit$ctx, callback$ctx)
  hook <- function(action) function() if (is_fitting()) guarded(fit$tracker, action(fit))

  callback$on_fit_begin <- function() {
    fit <<- new_fit(callback$ctx, options)
    guarded(fit$tracker, begin_fit(fit))
  }
  callback$on_epoch_begin <- hook(function(fit) {
    begin_epoch(fit)
    open_fit(fit)
  })
  callback$on_train_begin <- hook(begin_training)
  callback$on_train_batch_begin <- function() if (is_fitting()) begin_update(fit)
  if (options$gradients) {
    callback$on_train_batch_before_step <- hook(function(fit) {
      if (!fit$has_own_step) measure_gradients(fit, fit$ctx$opt)
    })
  }
  callback$on_train_batch_end <- function() {
    if (is_fitting()) {
      check_update(fit)
      end_update(fit)
    }
  }
  callback$on_train_end <- hook(end_training)
  callback$on_valid_end <- function() {
    if (!is_fitting()) log_evaluation(callback$ctx, options)
  }
  callback$on_epoch_end <- hook(end_epoch)
  callback$on_interrupt <- hook(interrupt_fit)
  callback$on_fit_end <- function() {
    if (is_fitting()) {
      check_final_weights(fit)
      guarded(fit$tracker, end_fit(fit))
    }
  }

  callback$state_dict <- function() fit_checkpoint(fit)
  callback$load_state_dict <- function(state) if (is_fitting()) fit$checkpoint <- state
  callback
}
