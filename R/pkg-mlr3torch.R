#' Log the training of an mlr3torch learner
#'
#' Pass this callback as `callbacks` to a learner of mlr3torch. After each epoch it logs the mean
#' `loss`, the learner's `measures_train` and `epoch_seconds` to the run `train`, and its
#' `measures_valid` to the run `valid`. It never stops or changes the training: if logging fails,
#' you get one warning.
#'
#' In a tuning with [mlr3_callback_tensorboard()], the curves go to the trial of their candidate and
#' fold. Otherwise each training, and so each fold of a resampling, is a trial in a fresh directory,
#' with the learner's hyperparameters. mlr3torch's own `t_clbk("tb")` gives a trial its curves too.
#'
#' @param logdir Each training gets a fresh directory inside this one. `NULL` means the
#'   [default logdir][get_default_logdir], or the trial that is running.
#' @param ... Must be empty.
#' @param watch `TRUE` to also watch the network's gradients and weights, or a list of options of
#'   [watch_model()], such as `list(every = 20)`.
#' @inheritParams luz_callback_tensorboard
#' @return A callback. You can use it for many trainings.
#' @family tuners
#' @examplesIf requireNamespace("mlr3torch", quietly = TRUE) && torch::torch_is_installed()
#' logdir <- tempfile()
#' learner <- mlr3::lrn(
#'   "classif.mlp",
#'   epochs = 2, batch_size = 50, callbacks = mlr3torch_callback_tensorboard(logdir)
#' )
#' learner$train(mlr3::tsk("iris"))
#' read_scalars(logdir)
#' @export
mlr3torch_callback_tensorboard <- function(logdir = NULL, ..., watch = NULL, record = TRUE) {
  check_dots_empty(...)
  check_flag(record)
  watch <- if (!is.null(as_watch_options(watch))) as.list(if (is.list(watch)) watch)
  hooks <- mlr3torch_hooks(logdir, root_finder(logdir), watch, record)
  check_installed("mlr3torch", "for its callback")
  if (!all(c(names(hooks), "parent_env") %in% names(formals(mlr3torch::torch_callback)))) {
    inform_unknown_version("mlr3torch")
    return(mlr3torch::torch_callback("tensorboard"))
  }
  do.call(mlr3torch::torch_callback, c("tensorboard", hooks, parent_env = environment(hooks[[1]])))
}

# mlr3torch makes these the methods of a class, and gives each training a new `self`.
mlr3torch_hooks <- function(logdir, root, watch, record) {
  force(logdir)
  force(root)
  force(watch)
  force(record)
  self <- NULL
  list(
    on_begin = function() self$fit <- begin_torch_learner(self$ctx, logdir, root(), watch, record),
    on_batch_end = function() self$fit$losses <- c(self$fit$losses, self$ctx$last_loss),
    on_epoch_end = function() guarded(self$fit$tracker, log_learner_epoch(self$fit, self$ctx)),
    on_exit = function() self$fit <- NULL
  )
}

begin_torch_learner <- function(ctx, logdir, root, watch, record) {
  # Apart from this one, the innermost function that has the context is the training loop.
  here <- environment()
  is_loop <- function(frame) !identical(frame, here) && identical(frame[["ctx"]], ctx)
  tracker <- new_tracker(frame = Find(is_loop, sys.frames(), right = TRUE), record = record)
  fit <- list(tracker = tracker, losses = NULL, watcher = NULL, epoch_start = now())
  fit <- list2env(fit, parent = emptyenv())
  track_outcome(tracker, diagnoses = is.null(watch)) # A watcher gives its own diagnosis.
  at_fit_exit(tracker, function() if (!is.null(fit$watcher)) unwatch_model(fit$watcher))
  guarded(tracker, {
    host <- host_logdir()
    if (is.null(host) || (!is.null(logdir) && !is_within(host, root))) {
      tracker$chosen <- fresh_logdir(root)
    }
    open_tracker(tracker)
    attempt(tracker, "hyperparameters", track_hparams(tracker, learner_hparams(ctx$learner)))
    if (!is.null(watch)) {
      watched <- list(ctx$network, ctx$optimizer, logdir = tracker$logdir)
      fit$watcher <- do.call(watch_model, c(watched, watch))
    }
  })
  fit
}

log_learner_epoch <- function(fit, ctx) {
  loss <- if (length(fit$losses) > 0) list(loss = mean(fit$losses))
  seconds <- list(epoch_seconds = now() - fit$epoch_start)
  fit$losses <- NULL
  fit$epoch_start <- now()
  log_set <- function(run, scores, measures, others = NULL) {
    minimizes <- named(gather(measures, "minimize"), gather(measures, "id"))
    tagged <- if (length(scores) > 0) {
      scores_by_set(run, names(scores), scores, higher_is_better = !minimizes[names(scores)])[[1]]
    }
    track_values(fit$tracker, run, c(others, tagged), ctx$epoch)
  }
  log_set("train", ctx$last_scores_train, ctx$measures_train, c(loss, seconds))
  log_set("valid", ctx$last_scores_valid, ctx$measures_valid)
}
