#' Log a tuning with tidymodels
#'
#' Wrap your metrics in `tune_metrics_tensorboard()`, and pass the result as `metrics` to
#' `tune::tune_grid()`, `tune_bayes()`, `fit_resamples()` or one of finetune's functions. Each
#' candidate then becomes one [trial][with_trial] for each fold, with its hyperparameters and its
#' scores. [summarise_trials()] gives the means, counts and winner of `collect_metrics()` and
#' `show_best()`.
#'
#' The results and random numbers of the tuning stay as they are. If logging fails, you get one
#' warning, and the tuning goes on. It also works on the workers of future and mirai.
#'
#' tune scores all the candidates of a fold together, so their trials appear together. With
#' `control_grid(parallel_over = "everything")`, each appears as soon as it has been fitted. A fit
#' that failed appears at the end of the grid, or of that round of the search, with the error
#' messages of its fold. tune does not tell how long a fit took, so each `duration` is `NA`.
#'
#' Under `workflowsets::workflow_map()`, the whole set is one tuning, and each trial has the
#' hyperparameter `wflow_id`. With `tune::add_resample_weights()`, each has its `fold_weight`, and
#' the means are weighted as tune's are.
#'
#' The tag of a score is the name of its metric. A metric of survival has its evaluation time too,
#' as in `brier_survival@10`.
#'
#' @param metrics The result of `yardstick::metric_set()`.
#' @param resamples The resamples that you also pass to the tuning function.
#' @param logdir Each tuning gets a fresh directory inside this one, and a message names it. `NULL`
#'   means the [default logdir][get_default_logdir].
#' @return A metric set. You can use it for many tunings on these resamples.
#' @family tuners
#' @seealso `vignette("tuning")`, and [log_history()] for a tuning that has finished.
#' @examplesIf requireNamespace("tune", quietly = TRUE)
#' logdir <- tempfile()
#' folds <- rsample::vfold_cv(mtcars, v = 3)
#' metrics <- tune_metrics_tensorboard(yardstick::metric_set(yardstick::rmse), folds, logdir)
#' fits <- tune::fit_resamples(parsnip::linear_reg(), mpg ~ wt, folds, metrics = metrics)
#' summarise_trials(logdir, "rmse")
#' @export
tune_metrics_tensorboard <- function(metrics, resamples, logdir = NULL) {
  if (!inherits(metrics, "metric_set") || !is.function(metrics)) {
    stop_argument("metrics", "the result of `yardstick::metric_set()`", metrics)
  }
  if (!inherits(resamples, "rset")) {
    stop_argument("resamples", "resamples such as `rsample::vfold_cv()` gives", resamples)
  }
  root <- root_finder(logdir)
  check_installed("tune", "to log a tuning")
  if (inherits(metrics, "tfevents_metric_set")) {
    metrics <- environment(metrics)$metrics
  }
  loop <- tune_loop()
  has_hooks <- is.function(loop) && "as_tibble" %in% all.names(body(loop)) &&
    all(c("resamples", "grid", "param_info") %in% names(formals(loop))) &&
    is.list(environment(metrics)$fns)
  if (!has_hooks) {
    inform_unknown_version("tune")
    return(metrics)
  }
  new_metric_set(metrics, fold_labels(resamples), root)
}

# All of tune's and finetune's functions call this to score some candidates on some folds: a batch.
tune_loop <- function() asNamespace("tune")$tune_grid_loop

# tune takes no callback, but calls the metric set on its workers, with the predictions of a fold.
new_metric_set <- function(metrics, folds, root) {
  force(folds)
  force(root)
  fns <- environment(metrics)$fns # nolint: object_usage_linter. tune reads the directions here.
  batch <- NULL # Outside a tuning, as in int_pctl(), nothing is logged.
  logging <- function(data, ...) {
    scores <- metrics(data, ...)
    if (!is.null(batch)) {
      # Any condition here would become a note in the user's results.
      catch_failure(suppressWarnings(log_predicted_fold(batch, data, scores)), error = identity)
    }
    scores
  }
  attributes(logging) <- attributes(metrics)
  class(logging) <- c("tfevents_metric_set", class(metrics))
  logging
}

# tune lists the metrics at the start of each batch, before it sends them to its workers.
#' @exportS3Method tibble::as_tibble
as_tibble.tfevents_metric_set <- function(x, ...) { # nolint: object_name_linter.
  loop <- if (isNamespaceLoaded("tune")) last_frame_of(list(tune_loop()))
  if (!is.null(loop) && !identical(loop, the$sweep$loop)) {
    frames <- tuning_frames()
    if (is.null(the$sweep)) {
      the$sweep <- sweep_of_tuning()
      at_exit_of(frames[[1]], function() the$sweep <- NULL)
    }
    the$sweep$loop <- loop # It lists them twice.
    in_sweep(the$sweep, begin_tune_batch(the$sweep, environment(x), loop, frames))
  }
  NextMethod()
}

# The outermost is the function that the user called, which may run many batches.
tuning_frames <- function() {
  Filter(function(frame) package_of_frame(frame) %in% c("tune", "finetune"), as.list(sys.frames()))
}

package_of_frame <- function(frame) environmentName(parent.env(frame))

# The workflows of a set share one sweep. workflow_map() replaces its exit handlers, so a weak
# reference ties that sweep to its frame.
sweep_of_tuning <- function() {
  map <- if (isNamespaceLoaded("workflowsets")) last_frame_of(list(workflowsets::workflow_map))
  if (is.null(map)) {
    return(new_sweep())
  }
  if (is.null(the$workflows) || !identical(rlang::wref_key(the$workflows), map)) {
    the$workflows <- rlang::new_weakref(map, new_sweep())
  }
  sweep <- rlang::wref_value(the$workflows)
  sweep$workflow <- list(wflow_id = map$object$wflow_id[map$iter])
  sweep$has_begun <- FALSE
  sweep
}

# `set` is the environment of our metric set, and `loop` the frame of tune_loop().
begin_tune_batch <- function(sweep, set, loop, frames) {
  folds <- fold_labels(loop$resamples)
  if (identical(folds, "train/test split")) {
    return() # The one fit of last_fit() is no tuning.
  }
  if (!all(folds %in% set$folds)) {
    return(warn_tfevents(
      "resamples", "This tuning is not logged, because its resamples have other folds.",
      "Give `tune_metrics_tensorboard()` the same `resamples` as the tuning function."
    ))
  }
  is_finetune <- "finetune" %in% vapply(frames, package_of_frame, "")
  if (!sweep$has_begun) {
    is_search <- is_finetune || !is.null(last_frame_of(list(tune::tune_bayes)))
    is_only_batch <- !is_search && is.null(sweep$workflow)
    size <- max(1, NROW(loop$grid)) * sum(folds != "Apparent")
    open_sweep(sweep, set$root(), size = if (is_only_batch) size)
    sweep$has_begun <- TRUE
    log_initial_results(sweep, frames)
  }
  # A race has only some of the folds in a batch, and its result ignores their weights.
  weights <- if (setequal(folds, set$folds)) fold_weights(loop$resamples)
  batch <- new_tune_batch(sweep, loop$grid, loop$param_info, set$metrics, set$folds, weights)
  held_out <- lapply(loop$resamples$splits, as.integer, data = "assessment")
  batch$folds <- named(vapply(held_out, rows_key, ""), folds)
  set$batch <- batch
  at_exit_of(loop, function() {
    set$batch <- NULL
    results <- returnValue()
    if (is.data.frame(results)) in_sweep(sweep, log_tune_batch(batch, results))
  })
}

# tune_bayes() and tune_sim_anneal() can go on from an earlier result, whose candidates may win.
log_initial_results <- function(sweep, frames) {
  # If it is being evaluated, this very batch is making it.
  initial_of <- function(frame) catch_failure(frame[["initial"]], error = identity)
  initial <- Find(function(x) inherits(x, "tune_results"), lapply(frames, initial_of))
  if (!is.null(initial)) {
    log_tune_results(sweep, initial)
  }
}

fold_labels <- function(resamples) {
  ids <- unclass(resamples)[grep("^id[0-9]*$", names(resamples))]
  do.call(paste, c(unname(ids), sep = "_"))
}

# Named by their folds, or NULL. tune has had them since version 2.1.0.
fold_weights <- function(x) {
  extract <- asNamespace("tune")$extract_resample_weights
  weights <- if (is.function(extract)) extract(x)
  folds <- unique(fold_labels(x))
  if (length(weights) == length(folds)) named(weights, folds)
}

rows_key <- function(rows) rlang::hash(as.character(sort(unique(as.integer(rows)))))

new_tune_batch <- function(sweep, grid, parameters, metrics, folds, weights) {
  # The order of tune's `.config`, which settles its ties.
  ids <- parameters$id[order(match(parameters$source, c("recipe", "model_spec")))]
  grid <- if (length(ids) > 0) vctrs::vec_sort(vctrs::vec_unique(as.data.frame(grid)[ids]))
  rows <- if (is.null(grid)) list(list()) else lapply(seq_len(nrow(grid)), take, columns = grid)
  directions <- vapply(attr(metrics, "metrics"), attr, "", "direction")
  goals <- c(minimize = "min", maximize = "max", zero = "zero")[directions]
  candidates <- lapply(rows, function(row) {
    candidate <- add_candidate(sweep, c(sweep$workflow, row), folds = sum(folds != "Apparent"))
    c(candidate, list(weights = weights))
  })
  list(grid = grid, goals = named(goals, names(directions)), candidates = candidates)
}

# Folds that hold out the same rows can't be told apart here, and wait for the end of the batch.
log_predicted_fold <- function(batch, predictions, scores) {
  fold <- names(batch$folds)[batch$folds == rows_key(predictions[[".row"]])]
  if (length(fold) == 1 && fold != "Apparent") {
    log_tune_scores(batch, fold, scores)
  }
}

log_tune_scores <- function(batch, fold, scores) {
  tags <- scores[[".metric"]]
  for (detail in unclass(scores)[intersect(c(".eval_time", ".by"), names(scores))]) {
    tags <- ifelse(is.na(detail), tags, paste0(tags, "@", detail))
  }
  values <- named(scores[[".estimate"]], tags)
  goals <- batch$goals[scores[[".metric"]]]
  at <- rep(1L, length(values))
  if (!is.null(batch$grid)) {
    at <- vctrs::vec_match(as.data.frame(scores)[names(batch$grid)], batch$grid)
  }
  for (rows in split(seq_along(at), at)) {
    candidate <- batch$candidates[[at[[rows[[1]]]]]]
    if (!has_fold(candidate, fold)) log_fold(candidate, fold, values[rows], goals[rows])
  }
}

# All that the workers have not logged. As in tune's means, the apparent error is no fold.
log_tune_batch <- function(batch, results, is_race = FALSE) {
  folds <- fold_labels(results)
  for (i in which(folds != "Apparent")) {
    is_unlogged <- function(candidate) !has_fold(candidate, folds[[i]])
    if (NROW(results$.metrics[[i]]) > 0 && any(vapply(batch$candidates, is_unlogged, TRUE))) {
      log_tune_scores(batch, folds[[i]], results$.metrics[[i]])
    }
    notes <- results$.notes[[i]]
    error <- paste(unique(notes$note[notes$type == "error"]), collapse = "\n")
    for (candidate in if (!is_race) Filter(is_unlogged, batch$candidates)) {
      log_fold(candidate, folds[[i]], NULL, NULL, error)
    }
  }
}

# A finished tuning --------------------------------------------------------------------------------

#' @rdname log_history
#' @export
log_history.tune_results <- function(data, run = NULL, ...) {
  check_dots_empty(...)
  check_installed("tune", "to read its results")
  if (!has_tune_scores(data)) {
    stop_no_scores("All of its fits failed. `tune::show_notes()` shows why.")
  }
  log_tune_results(imported_sweep(run), data)
  invisible(data)
}

#' @rdname log_history
#' @export
log_history.workflow_set <- function(data, run = NULL, ...) {
  check_dots_empty(...)
  check_installed("tune", "to read its results")
  has_scores <- vapply(data$result, has_tune_scores, TRUE)
  if (!any(has_scores)) {
    stop_no_scores("Run `workflowsets::workflow_map()` on it first.")
  }
  sweep <- imported_sweep(run)
  for (i in which(has_scores)) {
    sweep$workflow <- list(wflow_id = data$wflow_id[[i]])
    log_tune_results(sweep, data$result[[i]])
  }
  inform_about(data$wflow_id[!has_scores], "skipped", "Skipped the workflows with no scores: %s.")
  invisible(data)
}

has_tune_scores <- function(results) {
  inherits(results, "tune_results") && any(vapply(results[[".metrics"]], NROW, 1) > 0)
}

log_tune_results <- function(sweep, results) {
  columns <- unclass(results)
  folds <- unique(fold_labels(results))
  for (rows in split(seq_len(nrow(results)), columns[[".iter"]] %||% 0)) {
    round <- take(columns, rows)
    grid <- do.call(vctrs::vec_rbind, round$.metrics)
    if (nrow(grid) > 0) {
      about <- attributes(results)
      weights <- fold_weights(results)
      batch <- new_tune_batch(sweep, grid, about$parameters, about$metrics, folds, weights)
      log_tune_batch(batch, round, is_race = inherits(results, "tune_race"))
    }
  }
}
