#' Log a luz training run
#'
#' A callback for `luz::fit()` that logs every metric, the learning rate, the model's graph and its
#' hyperparameters. It can also log histograms, gradients, your own values and all that
#' [watch_model()] does. It warns of the first NaN, and says where it arose. See `vignette("luz")`.
#'
#' At the first update, it warns of faults that are certain, such as a layer that is not trained or
#' a target of the wrong shape. If [diagnose_logdir()] finds another problem at the end of the fit,
#' such as overfitting, you get one message. With `watch = TRUE` it can also look into each layer.
#' See `vignette("watching")`.
#'
#' Logging never changes the training. If something cannot be logged, as when the disk is full, you
#' get one warning and the rest is still logged.
#'
#' While `fit()` runs, the callback's directory is the default logdir, so your own
#' `log_event(train = list(...), step = ctx$epoch)` lands in the same file.
#'
#' # What is logged
#'
#' | With | Run | Tags |
#' |---|---|---|
#' | Always | `train`, `valid` | Each metric |
#' | Always | `train` | `lr`, `epoch_seconds`, `weight_change` |
#' | One of torch's usual losses | `train`, `valid` | `constant_baseline` |
#' | `luz_callback_keep_best_model()` | `train` | `best_model_kept` |
#' | `every` | `train` | `batch/loss`, `batch/lr`, `batch/updates_per_second` |
#' | `gradients` | `train` | `gradient_norm`, `weight_norm`, `non_finite_gradients` |
#' | `gradients` | `train` | `gradient_norm/<parameter>`, `weight_norm/<parameter>` |
#' | `histograms` | `weights` | Each parameter |
#' | `histograms` and `gradients` | `gradients` | Each parameter |
#' | `watch` | `watch`, `layers` and others | See [watch_model()] |
#'
#' A metric that is a list, a vector or a tensor gets a tag for each number, such as
#' `loss/generator` or `recall/2`. With more than 1,000 numbers, it is logged as a histogram.
#' Several optimizers or parameter groups get a tag `lr/<name>` each. If two values have the same
#' name, the second gets the suffix `_1`, the third `_2`, and so on.
#'
#' The step is the epoch. For tags that start with `batch/`, it is the number of training batches so
#' far, and `batch/loss` is the mean loss of the batches since it was last logged. `lr` is the
#' learning rate of the latest batch. `weight_change` is how far the epoch moved the weights of a
#' typical layer, as a part of their size. `constant_baseline` is the loss of the best output that
#' ignores the input.
#'
#' # Gradients
#'
#' The gradients that are logged are those that each optimizer applied in its latest step: after
#' accumulation and clipping, and without the loss scale of mixed precision.
#' `non_finite_gradients` counts the NaN and infinite elements in all steps since it was last
#' logged. With `every`, it moves under `batch/`, and so do `gradient_norm` and `weight_norm`.
#'
#' With `watch`, the norms and histograms are logged only as [watch_model()] logs them: in its runs,
#' and with the number of optimizer steps as their step. `gradients = TRUE` then adds
#' `non_finite_gradients` to the run `watch`. The learning rate in that run is `lr_by_update`,
#' because `lr` counts epochs.
#'
#' # The first NaN
#'
#' The callback checks the loss of each batch and the gradients of each step. The first NaN or
#' infinite value gives a warning, which is also logged as the text `non_finite` in the run `watch`.
#' To find the cause, the callback runs the model on that batch again, without side effects. The
#' warning names the first module whose output is not finite, or else the input, the target, the
#' loss function or the backward pass. A step that mixed precision skips gives no warning.
#'
#' To get an error before the weights change, use `watch = list(on_non_finite = "stop")`.
#'
#' # Resuming, checkpoints and evaluating
#'
#' With `luz::luz_callback_auto_resume()`, a resumed fit goes on in the same directory and with the
#' same count of batches. The readers show one training, with the status that it had last.
#' TensorBoard's HParams tab keeps the first status. Inside [with_trial()], the fit goes on in the
#' trial that crashed, if that has the same `logdir` and hyperparameters.
#'
#' The files that `luz::luz_callback_model_checkpoint()` and `luz::luz_callback_auto_resume()` save
#' are linked to the fit, and [list_files()] finds them. They are not copied.
#'
#' `luz::evaluate()` logs its metrics at step 1 of the run `valid`, or of `valid-2` and so on if
#' that run exists.
#'
#' @param logdir The directory of this fit. With `NULL`, the callback logs to the
#'   [trial][with_trial] or the fit that it runs in, and otherwise to a fresh directory inside the
#'   [default logdir][get_default_logdir]. Start TensorBoard on the directory *above* the fit's,
#'   because its HParams tab shows no metrics for the directory that it was started on.
#' @param histograms Whether to log a histogram of each parameter, or the names of the parameters
#'   to log, as in `names(model$parameters)`.
#' @param ... Must be empty.
#' @param every The number of batches from one value under `batch/` to the next. With `NULL`, the
#'   callback logs only once an epoch.
#' @param gradients Whether to log the L2 norms of gradients and weights, and how many elements of
#'   the gradients are not finite.
#' @param extra A function that takes luz's context `ctx` and returns a named list of values for
#'   [log_event()]. While it runs, the model is in evaluation mode. Random numbers that it draws on
#'   the CPU or with CUDA do not affect the training.
#' @param graph Whether to log the model's modules, as [log_graph()] does, in the run `train`.
#' @param hparams Whether to log the hyperparameters, and whether the fit succeeded. They are the
#'   model's arguments with their defaults; the values of `luz::set_opt_hparams()`; the `optimizer`,
#'   `batch_size` and `epochs`; and the settings of luz's callbacks for a scheduler, early stopping,
#'   keeping the best model, gradient clipping, mixup and mixed precision, as in
#'   `early_stopping/patience`. A named list adds your own. Inside a trial, the fit adds those that
#'   the trial does not have. Just after a call of [log_hparams()], it adds only your list.
#' @param watch `TRUE` to log all that [watch_model()] does, or a list of its options `every`,
#'   `parameters`, `histograms`, `activations` and `on_non_finite`.
#' @param extra_every When to call `extra`: `"epoch"`, or a number of batches, which puts its tags
#'   under `batch/`. With `NULL`, `extra` is called as often as `every` says.
#' @param record Whether a fit that is a trial of its own records its code, packages, output and
#'   cost, as [local_trial()] does.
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
                                     hparams = TRUE, watch = NULL, extra_every = NULL,
                                     record = TRUE) {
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
  check_flag(record)
  check_callback_hparams(hparams)
  extra_every <- as_extra_every(extra_every, extra, every)
  watch <- as_watch_options(watch)
  logdir <- if (!is.null(logdir)) as_path(logdir)
  check_installed("luz", "for its callback")
  new_luz_callback(list(
    logdir = logdir, histograms = histograms, every = every, gradients = gradients, extra = extra,
    graph = graph, hparams = hparams, watch = watch, extra_every = extra_every, record = record,
    generators = generators_before_fit(record)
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

# NULL for no watching.
as_watch_options <- function(watch) {
  if (is.null(watch) || isFALSE(watch)) {
    return(NULL)
  }
  given <- if (isTRUE(watch)) list() else watch
  known <- names(formals(watch_options))
  is_valid <- is_plain_list(given) && all(names_or_blanks(given) %in% known)
  if (!is_valid || anyDuplicated(names(given))) {
    stop_argument(
      "watch", "TRUE, NULL or a list of options of `watch_model()`", watch,
      sprintf("The options are %s. Name each at most once.", enumerate(sprintf("`%s`", known)))
    )
  }
  options <- lapply(formals(watch_model)[known], eval)
  options[names(given)] <- given
  # The callback's own `lr` counts epochs.
  replace(do.call(watch_options, options, quote = TRUE), "rate_tag", "lr_by_update")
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
  callback$on_epoch_begin <- hook(begin_epoch)
  callback$on_train_begin <- hook(begin_training)
  callback$on_train_batch_begin <- function() if (is_fitting()) begin_batch(fit)
  callback$on_train_batch_after_pred <- function() if (is_fitting()) note_autocast(fit)
  callback$on_train_batch_end <- function() {
    if (is_fitting()) {
      watch_batch(fit)
      end_batch(fit)
    }
  }
  callback$on_train_end <- hook(end_training)
  callback$on_valid_batch_end <- function() if (is_fitting()) watch_valid_batch(fit)
  callback$on_valid_end <- function() {
    if (is_fitting()) {
      guarded(fit$tracker, expect_checkpoints(fit))
      log_watched_validation(fit)
    } else {
      log_evaluation(callback$ctx, options)
    }
  }
  callback$on_epoch_end <- hook(end_epoch)
  # By the end of the fit, another callback may have put back the weights of an earlier epoch.
  if (!is.null(options$watch)) {
    callback$on_early_stopping <- hook(function(fit) log_last_weights(fit$watcher))
  }
  callback$on_interrupt <- hook(interrupt_fit)
  callback$on_fit_end <- function() {
    if (is_fitting()) {
      watch_fit_end(fit)
      guarded(fit$tracker, end_fit(fit))
    }
  }

  callback$state_dict <- function() {
    c(tracker_checkpoint(fit$tracker), list(
      watched_updates = if (!is.null(options$watch)) fit$watcher$updates,
      non_finite = fit$watcher$non_finite
    ))
  }
  callback$load_state_dict <- function(state) if (is_fitting()) fit$checkpoint <- state
  callback
}

# The fit ------------------------------------------------------------------------------------------

# An error here is the only one that reaches fit(), and comes before any training.
new_fit <- function(ctx, options) {
  fit_method <- utils::getS3method("fit", "luz_module_generator", envir = asNamespace("luz"))
  frame <- last_frame_of(list(fit_method))
  tracker <- new_tracker(options$logdir, frame, options$record, options$generators)
  check_watched_parameters(options$watch, ctx$model)
  histograms <- histogram_names(options$histograms, names(ctx$model$parameters))
  watch <- with_presets(options$watch, options$gradients, histograms)
  list2env(parent = emptyenv(), list(
    ctx = ctx,
    options = options,
    tracker = tracker,
    alarm = new_alarm(tracker, watch$on_non_finite %||% "warn"),
    watcher = if (!is.null(watch)) new_watcher(ctx$model, ctx$optimizers, watch, tracker),
    takes_points = !is.null(watch) && is.null(options$watch), # see hold_point()
    has_own_step = !is.null(ctx$model$step),
    can_resume = any(vapply(ctx$callbacks, inherits, TRUE, "auto_resume_callback")),
    checkpoint = NULL,
    interrupted = FALSE,
    on_cuda = FALSE, # this and the next two are set in pkg-luz-watch.R
    wiring = NULL,
    batches = NULL,
    checked_loss = NULL, # see check_finite()
    epoch = NULL, # the one in progress; see begin_epoch()
    batch = NULL # likewise; see begin_batch()
  ))
}

histogram_names <- function(histograms, parameters) {
  if (is.logical(histograms)) {
    return(if (histograms) parameters)
  }
  unknown <- setdiff(histograms, parameters)
  if (length(unknown) > 0) {
    stop_tfevents(
      "argument",
      sprintf("`histograms` asks for an unknown parameter: %s.", enumerate(quoted(unknown))),
      if (length(parameters) > 0) {
        sprintf("Choose from %s.", enumerate(quoted(parameters), most = 30))
      } else {
        "The model has no parameters. Use `histograms = FALSE`."
      }
    )
  }
  unique(histograms)
}

begin_fit <- function(fit) {
  tracker <- fit$tracker
  at_fit_exit(tracker, function() guarded(tracker, abandon_fit(fit)))
  note <- function(condition) {
    track_condition(tracker, condition)
    rlang::zap() # lets it go on its way
  }
  fit$ctx$handlers <- c(list(error = note, warning = note, message = note), fit$ctx$handlers)
  attempt(tracker, "the optimizer's steps", listen_to_fit(fit))
  # A checkpoint, which says where to go on, is loaded after this hook.
  if (!fit$can_resume) {
    open_fit(fit)
  }
}

# Tried again each epoch until it succeeds.
open_fit <- function(fit) {
  tracker <- fit$tracker
  if (is_open(tracker)) {
    return()
  }
  checkpoint <- if (fit$can_resume) fit$checkpoint
  fit$checkpoint <- NULL
  goes_on <- open_tracker(tracker, checkpoint)
  if (goes_on) {
    # The points under `batch/` since the checkpoint will be logged again. A mark at the epoch
    # would take the earlier ones too.
    track_restart(tracker, "train", tracker$updates + 1)
  }
  if (!isFALSE(fit$options$hparams)) {
    attempt(tracker, "hyperparameters", log_fit_hparams(fit))
  }
  track_last_step(tracker, fit$ctx$max_epochs)
  train <- path_within(tracker$logdir, "train")
  if (fit$options$graph && !goes_on && !has_graph(train)) {
    attempt(tracker, "the graph", write_graph(train, module_nodes(fit$ctx$model)))
  }
  note_model(fit$ctx$model)
  watch_fit(fit, if (goes_on) checkpoint)
}

# luz swallows the interrupt, so a trial around the fit would never see it.
interrupt_fit <- function(fit) {
  fit$interrupted <- TRUE
  interrupt_trial()
}

end_fit <- function(fit) {
  # Whatever stopped the fit early may have kept the last epoch's end from this callback.
  if (fit$interrupted) {
    abandon_fit(fit, rlang::cnd("interrupt"))
  } else {
    end_epoch(fit)
    link_checkpoints(fit)
    track_status(fit$tracker, "success")
  }
  unlink_resume_state(fit)
  inform_of_findings(fit$tracker)
}

# Also runs however fit() ends, and then finds something to do only if end_fit() has not run.
abandon_fit <- function(fit, cause = fit$tracker$cause) {
  log_new_metrics(fit)
  link_checkpoints(fit)
  track_status(fit$tracker, "failure", cause)
}

log_evaluation <- function(ctx, options) {
  tracker <- new_tracker(options$logdir)
  guarded(tracker, {
    start_epoch(tracker, ctx$epoch)
    run <- open_evaluation(tracker, "valid")
    track_metrics(tracker, run, ctx$get_metrics("valid", ctx$epoch))
    close_tracker(tracker)
  })
}

# Epochs -------------------------------------------------------------------------------------------

begin_epoch <- function(fit) {
  log_new_metrics(fit)
  link_checkpoints(fit)
  start_epoch(fit$tracker, fit$ctx$epoch)
  # A checkpoint may have brought metrics of this epoch along, which are not to be logged again.
  known <- lengths(epoch_metrics(fit$ctx, fit$ctx$epoch))
  fit$epoch <- list(start = now(), logged = known, is_trained = FALSE)
  open_fit(fit)
}

begin_training <- function(fit) {
  fit$tracker$window <- resume_window(fit$tracker$window)
  fit$batch <- NULL
  fit$epoch$batches <- catch_failure(length(fit$ctx$data), error = function(error) NA)
  watch_training(fit)
}

end_training <- function(fit) {
  tracker <- fit$tracker
  tracker$window <- pause_window(tracker$window)
  fit$epoch$is_trained <- TRUE
  log_new_metrics(fit)
  track_in_epoch(tracker, "train", batch_rates(fit))
  expect_checkpoints(fit)
  log_watched_epoch(fit)
}

end_epoch <- function(fit) {
  log_new_metrics(fit)
  if (isTRUE(fit$epoch$is_trained)) {
    fit$epoch$is_trained <- FALSE
    expect_checkpoints(fit)
    seconds <- list(epoch_seconds = now() - fit$epoch$start)
    extra <- if (identical(fit$options$extra_every, "epoch")) extra_values(fit)
    track_in_epoch(fit$tracker, "train", c(seconds, extra))
  }
}

epoch_metrics <- function(ctx, epoch) {
  list(train = ctx$get_metrics("train", epoch), valid = ctx$get_metrics("valid", epoch))
}

# Any callback can add a metric at any time, also after this one has had its turn.
log_new_metrics <- function(fit) {
  sets <- if (!is.null(fit$epoch)) epoch_metrics(fit$ctx, fit$tracker$epoch)
  for (set in names(sets)) {
    is_new <- seq_along(sets[[set]]) > fit$epoch$logged[[set]]
    fit$epoch$logged[[set]] <- length(sets[[set]])
    track_metrics(fit$tracker, set, sets[[set]][is_new])
  }
}

# Batches ------------------------------------------------------------------------------------------

# With the default options these hooks do less than guarded() would, so they call it only when
# there is something to log.

begin_batch <- function(fit) {
  ctx <- fit$ctx
  number <- fit$tracker$updates + 1
  batch <- list(
    ends_window = is_multiple_of(number, fit$options$every),
    has_extra = is_multiple_of(number, fit$options$extra_every),
    # If the data does not know its length, any batch may be the last.
    ends_epoch = !isTRUE(ctx$iter < fit$epoch$batches),
    old_prediction = if (fit$has_own_step) ctx$pred,
    rewind = if (fit$alarm$is_armed) save_generators(fit$on_cuda)
  )
  if (batch$ends_window || batch$ends_epoch || batch$has_extra) {
    # For the optimizers that take no step in this batch.
    guarded(fit$tracker, batch$rates <- lapply(ctx$optimizers, group_rates))
  }
  if (fit$takes_points) {
    fit$watcher$may_be_last <- batch$ends_epoch || fit$has_own_step
  } else if (!is.null(fit$watcher) && is_last_batch(fit)) {
    guarded(fit$tracker, expect_last_update(fit$watcher))
  }
  fit$batch <- batch
  fit$checked_loss <- ctx$loss
}

batch_rates <- function(fit) {
  rates <- fit$batch$rates
  if (!is.null(rates)) tagged_rates(rates, length(rates), fit$tracker)
}

is_last_batch <- function(fit) {
  fit$ctx$epoch == fit$ctx$max_epochs && isTRUE(fit$ctx$iter == fit$epoch$batches)
}

is_multiple_of <- function(number, every) is.numeric(every) && number %% every == 0

end_batch <- function(fit) {
  tracker <- fit$tracker
  tracker$updates <- tracker$updates + 1
  if (!is.null(fit$options$every) || isTRUE(fit$batch$has_extra)) {
    guarded(tracker, log_batch(fit))
  }
}

log_batch <- function(fit) {
  tracker <- fit$tracker
  batch <- fit$batch
  rates <- batch_rates(fit)
  taken <- NULL
  if (!is.null(fit$options$every)) {
    tracker$window$updates <- tracker$window$updates + 1
    attempt(tracker, "the loss", tracker$window <- add_losses(tracker$window, fit$ctx$loss))
    # Whether or not they are due, so that `extra` has the same tags at every step.
    taken <- c(
      names(tracker$window$losses), names(rates), "updates_per_second",
      if (fit$options$gradients) total_tags
    )
  }
  if (batch$ends_window) {
    track_in_batch(tracker, c(close_window(tracker, rates), norm_totals(fit)))
  }
  if (batch$has_extra) {
    track_in_batch(tracker, with_free_tags(extra_values(fit), taken))
  }
}

# The user's `extra`, as tagged_values(). A plot among them is drawn here, while the random number
# generators are guarded.
extra_values <- function(fit) {
  if (is.null(fit$options$extra)) {
    return(NULL)
  }
  on_error <- function(error, tag) note_failure(fit$tracker, "`extra`", error)
  attempt(fit$tracker, "`extra`", without_side_effects(fit$ctx$model, {
    values <- fit$options$extra(fit$ctx)
    if (!is.null(values) && !is_plain_list(values)) {
      stop_argument("extra(ctx)", "a named list", values)
    }
    tagged_values(values, "named", on_error = on_error)
  }))
}

# A fitted model -----------------------------------------------------------------------------------

#' @export
model_histories.luz_module_fitted <- function(model) lapply(model$records$metrics, luz_history)

luz_history <- function(epochs) {
  unloggable <- character()
  note <- function(error, tag) unloggable <<- c(unloggable, tag)
  values <- lapply(epochs, tagged_metrics, on_error = note)
  cells <- lapply(concatenate(values), tagged_number)
  epoch <- rep(seq_along(values), lengths(values))
  is_number <- lengths(cells) == 1
  tags <- names_or_blanks(cells)
  columns <- sapply(unique(tags[is_number]), simplify = FALSE, function(tag) {
    at <- is_number & tags == tag
    replace(rep(NA_real_, length(epochs)), epoch[at], unlist(cells[at]))
  })
  list(steps = seq_along(epochs), columns = columns, skipped = c(tags[!is_number], unloggable))
}
