#' Log the training of boosted trees
#'
#' Pass `xgb_callback_tensorboard()` to `xgboost::xgb.train()` or `xgb.cv()`. Pass
#' `lgb_callback_tensorboard()` to `lightgbm::lgb.train()`, `lgb.cv()` or `lightgbm()`. The
#' callbacks log the metrics of each round, the parameters as hyperparameters, and whether the
#' training succeeded. They never stop or change the training: if logging fails, you get one
#' warning.
#'
#' Each evaluation set becomes a run, so the training and test curves share a chart. The tag is the
#' name of the metric, and the step is the round. A `-` in the name of an xgboost metric becomes
#' `_`, as it does in xgboost's own log.
#'
#' In a cross-validation, the value is the mean of the folds, and a tag such as `rmse_sd` holds
#' their standard deviation. That is the figure that each package reports: for `k` folds, xgboost
#' divides by `k - 1`, and LightGBM by `k`.
#'
#' The callbacks record LightGBM's `higher_better` and xgboost's `maximize`, so [read_trials()] and
#' the board know whether a higher or a lower value is better.
#'
#' If you train a model further with `xgb_model` or `init_model`, the new rounds continue the same
#' curves, provided that you stay in the same trial or give the same `logdir`. The number of rounds
#' among the hyperparameters is then the total.
#'
#' To log a model that is already trained, use [log_history()].
#'
#' @inheritParams luz_callback_tensorboard
#' @return A callback, to put in the list `callbacks`. You can use it for many trainings.
#' @examplesIf requireNamespace("xgboost", quietly = TRUE)
#' cars <- xgboost::xgb.DMatrix(as.matrix(mtcars[-1]), label = mtcars$mpg, nthread = 1)
#' logdir <- tempfile()
#' folds <- xgboost::xgb.cv(
#'   list(max_depth = 2, nthread = 1), cars,
#'   nrounds = 5, nfold = 4, verbose = FALSE, callbacks = list(xgb_callback_tensorboard(logdir))
#' )
#' read_scalars(logdir, runs = "test")
#' @export
xgb_callback_tensorboard <- function(logdir = NULL, ..., record = TRUE) {
  check_dots_empty(...)
  options <- boosting_options(logdir, record)
  check_installed("xgboost", "for its callback")
  xgboost::xgb.Callback(
    "tensorboard",
    f_before_training = function(env, model, data, evals, begin_iteration, end_iteration) {
      frame <- last_frame_of(list(xgboost::xgb.train, xgboost::xgb.cv))
      env$sets <- names(if (inherits(model, "xgb.Booster")) evals else model[[1]]$evals)
      env$maximize <- xgboost_maximize(frame)
      hparams <- xgboost_hparams(frame$params, end_iteration)
      rounds <- c(begin_iteration, end_iteration)
      env$tracker <- start_boosting(options, frame, env$sets, hparams, rounds)
    },
    f_before_iter = NULL,
    f_after_iter = function(env, model, data, evals, iteration, iter_feval) {
      track_round(env$tracker, iteration, xgboost_round(iter_feval, env$sets, env$maximize))
      FALSE # Training goes on.
    },
    f_after_training = function(env, ...) {
      env$tracker <- NULL # It holds the training's frame, and so its data.
      NULL
    }
  )
}

# NA if it was not given, or has no bearing on the training.
xgboost_maximize <- function(frame) {
  is_used <- !is.null(frame$custom_metric) || !is.null(frame$early_stopping_rounds)
  if (is_used && length(frame$maximize) == 1) as.logical(frame$maximize) else NA
}

# xgboost adds switches for its own use, and each `eval_metric` once more. If there is no seed, it
# draws one and puts it last, after the first of those switches.
xgboost_hparams <- function(params, rounds) {
  if (identical(utils::tail(names(params), 2), c("validate_parameters", "seed"))) {
    params <- utils::head(params, -1)
  }
  metrics <- unique(unlist(params[names(params) == "eval_metric"], use.names = FALSE))
  is_added <- names(params) %in% c("validate_parameters", "silent", "eval_metric")
  c(params[!is_added], list(eval_metric = metrics, nrounds = rounds))
}

# Under cross-validation, `scores` has a column for each fold.
xgboost_round <- function(scores, sets, maximize = NA) {
  if (length(scores) == 0) {
    return(NULL)
  }
  scores <- as.matrix(scores)
  means <- rowMeans(scores)
  spreads <- if (ncol(scores) > 1) sqrt(rowSums((scores - means)^2) / (ncol(scores) - 1))
  xgboost_scores(rownames(scores), sets, means, spreads, maximize)
}

# xgboost calls a score "<set>-<metric>", and its own log has "_" for every "-". So have the tags.
xgboost_scores <- function(names, sets, values, spreads = NULL, maximize = NA) {
  names <- chartr("-", "_", names)
  sets <- sets[order(-nchar(sets))]
  prefixes <- paste0(chartr("-", "_", sets), "_")
  at <- vapply(names, function(name) which(startsWith(name, prefixes))[[1]], 1L)
  metrics <- substring(names, nchar(prefixes[at]) + 1)
  # `maximize` is about the last metric.
  higher_is_better <- ifelse(metrics == metrics[[length(metrics)]], maximize, NA)
  scores_by_set(sets[at], metrics, values, spreads, higher_is_better)
}

# A trained model ----------------------------------------------------------------------------------

#' @export
model_histories.xgb.Booster <- function(model) {
  is_cv <- inherits(model, "xgb.cv.synchronous")
  fields <- if (is_cv) model else attributes(model)
  columns <- as.list(fields[["evaluation_log"]])
  steps <- columns[["iter"]]
  columns[["iter"]] <- NULL
  if (length(columns) == 0) {
    stop_no_scores("Train with `evals`, and keep the model with `saveRDS()`, not `xgb.save()`.")
  }
  spreads <- NULL
  if (is_cv) {
    spreads <- columns[endsWith(names(columns), "_std")]
    columns <- columns[endsWith(names(columns), "_mean")]
    names(columns) <- sub("_mean$", "", names(columns))
  }
  sets <- if (is_cv) c("train", "test") else xgboost_sets(names(columns), fields[["call"]])
  as_histories(xgboost_scores(names(columns), sets, columns, spreads), steps)
}

#' @export
model_histories.xgb.cv.synchronous <- model_histories.xgb.Booster

# A model does not keep the names of its evaluation sets, but its call may show them. If not, they
# are what comes before one of xgboost's own metrics, or else before the first "_".
xgboost_sets <- function(columns, call) {
  evals <- call[["evals"]]
  sets <- if (is.call(evals) && identical(evals[[1]], quote(list))) setdiff(names(evals), "")
  prefixes <- paste0(chartr("-", "_", as.character(sets)), "_", recycle0 = TRUE)
  unknown <- Filter(function(column) !any(startsWith(column, prefixes)), columns)

  metrics <- c(
    "(poisson|gamma|cox|tweedie|aft)_nloglik", "gamma_deviance", "interval_regression_accuracy",
    "[^_]+"
  )
  metric <- sprintf("_(%s)(@[^_]*)?_?$", paste(metrics, collapse = "|"))
  is_custom <- any(c("custom_metric", "feval") %in% names(call))
  unique(c(sets, sub(if (is_custom) "(?<=.)_.*" else metric, "", unknown, perl = TRUE)))
}
