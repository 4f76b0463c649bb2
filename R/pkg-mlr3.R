#' Log a tuning with mlr3
#'
#' Pass this callback as `callbacks` to `mlr3tuning::tune()`, `ti()` or `auto_tuner()`. Each
#' candidate then becomes one [trial][with_trial] for each fold, with the hyperparameters that the
#' learner got, and with its scores. [summarise_trials()] gives the means and the winner of the
#' archive. Under nested resampling, each outer fold is a tuning with a directory of its own.
#'
#' The results and random numbers of the tuning stay as they are. If logging fails, you get one
#' warning, and the tuning goes on. It also works on the workers of future and mirai. Asynchronous
#' tuners do not take this callback.
#'
#' While a learner trains, its trial is the default logdir. So [mlr3torch_callback_tensorboard()]
#' and [xgb_callback_tensorboard()] log to that trial, unless the learner is encapsulated in another
#' process. If xgboost or LightGBM has a validation set, its curves are logged without a callback.
#'
#' If a learner fails, so does its trial. If the learner is encapsulated, the trial has its error
#' message, and the score of its fallback learner counts in the mean, as it does in the archive.
#'
#' If the tuner tries the same values twice, the second candidate has the hyperparameter
#' `evaluation = 2`. If a measure is not the mean of its folds, as with `average = "micro"`, each
#' candidate is a single trial that holds the scores of the archive.
#'
#' @inheritParams tune_metrics_tensorboard
#' @return A callback. You can use it for many tunings.
#' @family tuners
#' @seealso `vignette("tuning")`, and [log_history()] for a tuning that has finished.
#' @examplesIf requireNamespace("mlr3tuning", quietly = TRUE)
#' logdir <- tempfile()
#' instance <- mlr3tuning::tune(
#'   mlr3tuning::tnr("grid_search", resolution = 2), mlr3::tsk("mtcars"),
#'   mlr3::lrn("regr.rpart", minsplit = paradox::to_tune(2, 20)), mlr3::rsmp("cv", folds = 3),
#'   callbacks = mlr3_callback_tensorboard(logdir)
#' )
#' summarise_trials(logdir, "regr.mse")
#' @export
mlr3_callback_tensorboard <- function(logdir = NULL) {
  root <- root_finder(logdir)
  check_installed("mlr3tuning", "for its callback")
  # The first and the last run in the process that tunes, and the other two on its workers.
  hooks <- list(
    on_eval_after_design = function(callback, context) begin_mlr3_batch(callback, context, root()),
    on_resample_before_train = function(callback, context) begin_mlr3_fold(callback$state, context),
    on_resample_end = function(callback, context) end_mlr3_fold(callback$state, context),
    on_eval_before_archive = function(callback, context) end_mlr3_batch(callback$state, context)
  )
  has_hooks <- all(names(hooks) %in% names(formals(mlr3tuning::callback_batch_tuning))) &&
    is.function(asNamespace("mlr3")$score_single_measure)
  if (!has_hooks) {
    inform_unknown_version("mlr3tuning")
  }
  do.call(mlr3tuning::callback_batch_tuning, c("tfevents.tensorboard", if (has_hooks) hooks))
}

begin_mlr3_batch <- function(callback, context, root) {
  sweep <- if (context$instance$archive$n_evals > 0) callback$state$sweep
  sweep <- sweep %||% new_sweep()
  callback$state <- list(sweep = sweep)
  in_sweep(sweep, {
    objective <- context$instance$objective
    resamplings <- rep_len(context$design$resampling, length(context$xss))
    folds <- if (are_fold_means(objective$measures)) lapply(resamplings, `[[`, "iters")
    ids <- unique(unlist(lapply(context$xss, names)))
    open_sweep(sweep, root, size = unless_na(count_candidates(context) * (folds[[1]] %||% 1)))
    callback$state <- list(
      sweep = sweep, measures = objective$measures, ids = ids,
      candidates = mlr3_candidates(sweep, objective, context$xss, folds),
      keys = vapply(context$xss, function(xs) values_key(c(xs, objective$default_values), ids), "")
    )
  })
}

# How many the tuning will try, or NA if its scores or the time may decide that.
count_candidates <- function(context) {
  space <- context$instance$search_space
  tuner <- context$optimizer$param_set$values
  stop_at <- context$instance$terminator$param_set$values
  offered <- switch(class(context$optimizer)[[1]],
    TunerBatchGridSearch = ,
    OptimizerBatchGridSearch = nrow(
      paradox::generate_design_grid(space, tuner$resolution, tuner$param_resolutions)$data
    ),
    TunerBatchDesignPoints = ,
    OptimizerBatchDesignPoints = nrow(tuner$design),
    TunerBatchRandomSearch = ,
    OptimizerBatchRandomSearch = Inf,
    return(NA)
  )
  allowed <- switch(class(context$instance$terminator)[[1]],
    TerminatorNone = Inf,
    TerminatorEvals = stop_at$n_evals + stop_at$k * space$length,
    NA
  )
  count <- min(offered, tuner$batch_size * ceiling(allowed / tuner$batch_size))
  if (is.finite(count)) count else NA
}

are_fold_means <- function(measures) {
  all(vapply(measures, function(x) x$average == "macro" && is.null(x$aggregator), TRUE))
}

# `xss` has the tuned values of each candidate, after any transformation.
mlr3_candidates <- function(sweep, objective, xss, folds) {
  fixed <- learner_hparams(objective$learner, objective$default_values)
  lapply(seq_along(xss), function(i) add_candidate(sweep, xss[[i]], fixed, folds[[i]], TRUE))
}

learner_hparams <- function(learner, values = learner$param_set$values) {
  c(list(learner = learner$id), Filter(is.atomic, values))
}

values_key <- function(values, ids) paste(as.character(values[ids]), collapse = "\n")

# Candidates of the same values can't be told apart here, and wait for the end of the batch.
begin_mlr3_fold <- function(state, context) {
  at <- which(state$keys == values_key(context$learner$param_set$values, state$ids))
  candidate <- if (length(at) == 1) state$candidates[[at]]
  frame <- Find(function(frame) identical(frame[["ctx"]], context), sys.frames(), right = TRUE)
  if (is.null(candidate$folds) || is.null(frame)) {
    return()
  }
  path <- catch_failure(start_fold(candidate, context$iteration), error = function(error) NULL)
  if (!is.null(path)) {
    tracker <- new_tracker(path, frame)
    host_fits(tracker, path)
    tracker$context <- context
    # Without encapsulation, an error passes the last hook by.
    at_fit_exit(tracker, function() {
      if (!is.null(tracker$context)) {
        in_sweep(state$sweep, end_fold(path, NULL, NULL, "The learner stopped before its end."))
      }
    })
  }
}

end_mlr3_fold <- function(state, context) {
  tracker <- the$fit
  if (identical(tracker$context, context)) {
    tracker$context <- NULL
    in_sweep(state$sweep, {
      learner <- context$learner
      log_boosting_rounds(tracker$logdir, learner$model)
      # mlr3 scores the fold again, and warns then.
      scores <- suppressWarnings(vapply(
        state$measures, asNamespace("mlr3")$score_single_measure, 1,
        context$task, learner, context$resampling$train_set(context$iteration), context$pdatas
      ))
      end_mlr3_trial(tracker$logdir, scores, state$measures, learner)
    })
  }
}

log_boosting_rounds <- function(logdir, model) {
  is_boosted <- inherits(model, c("xgb.Booster", "lgb.Booster"))
  if (is_boosted && !is_off(logdir) && length(list.dirs(logdir, recursive = FALSE)) == 0) {
    histories <- tryCatch(model_histories(model), tfevents_error_argument = function(error) NULL)
    if (!is.null(histories)) write_scalars(logdir, model_points(histories)$points)
  }
}

end_mlr3_trial <- function(path, scores, measures, learner = NULL, time = now()) {
  errors <- if (NROW(learner$state$log) > 0) learner$errors
  errors <- vapply(errors, function(x) if (is.character(x)) x else conditionMessage(x), "")
  goals <- vapply(measures, function(measure) c("max", "min")[measure$minimize + 1], "")
  scores <- named(as.double(scores), vapply(measures, `[[`, "", "id"))
  end_fold(path, scores, goals, if (length(errors) > 0) paste(errors, collapse = "\n"), time)
}

# All that the workers have not logged.
end_mlr3_batch <- function(state, context) {
  in_sweep(state$sweep, for (i in seq_along(state$candidates)) {
    log_mlr3_candidate(
      state$candidates[[i]], state$measures,
      context$benchmark_result$resample_result(i), take(context$aggregated_performance, i)
    )
  })
}

# `result` is its ResampleResult, and `means` its aggregated scores. Only one of them is evaluated.
log_mlr3_candidate <- function(candidate, measures, result, means) {
  ids <- vapply(measures, `[[`, "", "id")
  end <- now()
  if (is.null(candidate$folds)) {
    means <- as.list(means)
    path <- start_fold(candidate, time = end - sum(means$runtime_learners, na.rm = TRUE))
    return(end_mlr3_trial(path, unlist(means[ids]), measures, time = end))
  }
  folds <- Filter(function(fold) !has_fold(candidate, fold), seq_len(candidate$folds))
  table <- if (length(folds) > 0) as.list(result$score(measures, predictions = FALSE))
  for (row in which(table$iteration %in% folds)) {
    learner <- table$learner[[row]]
    start <- end - sum(learner$timings, na.rm = TRUE)
    path <- start_fold(candidate, table$iteration[[row]], start)
    log_boosting_rounds(path, learner$model)
    end_mlr3_trial(path, unlist(take(table[ids], row)), measures, learner, end)
  }
}

# Finished results ---------------------------------------------------------------------------------

#' @rdname log_history
#' @export
log_history.TuningInstanceBatchSingleCrit <- function(data, run = NULL, ...) {
  check_dots_empty(...)
  archive <- as.list(data$archive$data)
  if (length(archive) == 0) {
    stop_no_scores("Run the tuner on it first.")
  }
  measures <- data$objective$measures
  has_folds <- !is.null(archive$uhash) && are_fold_means(measures)
  results <- if (has_folds) lapply(seq_along(archive$uhash), data$archive$resample_result)
  folds <- if (has_folds) lapply(results, `[[`, "iters")
  candidates <- mlr3_candidates(imported_sweep(run), data$objective, archive$x_domain, folds)
  for (i in seq_along(candidates)) {
    log_mlr3_candidate(candidates[[i]], measures, results[[i]], take(archive, i))
  }
  invisible(data)
}

#' @export
log_history.TuningInstanceBatchMultiCrit <- log_history.TuningInstanceBatchSingleCrit

#' @param measures For the result of mlr3's `resample()` or `benchmark()`, the measures to score it
#'   by. `NULL` is mlr3's default measure for the task.
#' @rdname log_history
#' @export
log_history.BenchmarkResult <- function(data, run = NULL, ..., measures = NULL) {
  check_dots_empty(...)
  measures <- mlr3::as_measures(measures, task_type = data$task_type)
  is_one <- inherits(data, "ResampleResult")
  results <- if (is_one) list(data) else data$resample_results$resample_result
  sweep <- imported_sweep(run)
  for (result in results) {
    learner <- result$learners[[1]]
    design <- list(learner = learner$id, task = result$task$id, resampling = result$resampling$id)
    folds <- if (are_fold_means(measures)) result$iters
    candidate <- add_candidate(sweep, c(design, learner_hparams(learner)[-1]), NULL, folds, TRUE)
    log_mlr3_candidate(candidate, measures, result, result$aggregate(measures))
  }
  invisible(data)
}

#' @export
log_history.ResampleResult <- log_history.BenchmarkResult
