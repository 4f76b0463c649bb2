#' Find the best setting over seeds or folds
#'
#' A *setting* is a group of trials that differ only in their seed or fold. This function averages
#' the curves of each setting's trials, and ranks the settings by the best point of that mean curve,
#' as `xgboost::xgb.cv()` does. In [read_trials()], by contrast, one lucky seed can win.
#'
#' The mean curve is the one that [summarise_runs()] gives and the board draws. A trial that has
#' ended keeps its last value. The best step is never one before all of the setting's trials have a
#' value.
#'
#' Trials that failed or are known to have been killed are left out of the mean, and counted in the
#' column `failed`. So are trials that ended without a value, or whose last value is not finite.
#' Trials that are still running count up to their latest step, and are counted in `unfinished`.
#' That includes a trial on another machine that has not ended yet.
#'
#' If the trials have the hyperparameters `fold` and `folds`, as those of a tuner do, a setting with
#' fewer than `folds` trials comes after all the complete ones. So a candidate that a race dropped
#' early cannot win. When a fold fails in mlr3, its fallback learner supplies the score, and that
#' fold counts. If `logdir` holds several tunings, their trials are never averaged together: the
#' column `tuning` names the directory of each.
#'
#' @inheritParams read_trials
#' @inheritSection read_trials Which end is best
#' @param metric The tag of the scalar to rank by, as for [read_trials()].
#' @param over The names of the hyperparameters to average over, or `character()` for none. `NULL`
#'   finds them by their usual names: `seed`, `fold`, `random_state`, `rep`, `repeat`, `repetition`
#'   and `replicate`. Names such as `cv_fold` and `fold_id` are found too, but not counts such as
#'   `n_fold`.
#' @param level The confidence level of the interval.
#' @param at The step at which a setting is scored. `"best"` is the best step of its mean curve.
#'   `"last"` is the last step, so no setting gains from a lucky one. `"own_best"` takes each trial
#'   at its own best step, which favours noisy settings the most.
#' @return A data frame with a row for each setting, best first:
#'
#'   * its other hyperparameters;
#'   * `n`, the number of trials in the mean, and the number that `failed`;
#'   * the `mean` and `sd` of their values, and the `lower` and `upper` end of the t interval for
#'     that mean;
#'   * `best_step`, the step at which they were taken, which is `NA` with `at = "own_best"`;
#'   * the number of trials that are `unfinished`.
#'
#'   It has the class `tfevents_trial_summary` too, for [its plot][plot.tfevents_trial_summary].
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' grid <- expand.grid(degree = 1:3, fold = 1:4)
#' for (i in seq_len(nrow(grid))) {
#'   with_trial(logdir, grid[i, ], {
#'     held_out <- seq_len(nrow(cars)) %% 4 + 1 == grid$fold[i]
#'     fit <- lm(dist ~ poly(speed, grid$degree[i]), cars[!held_out, ])
#'     log_event(rmse = sqrt(mean((predict(fit, cars) - cars$dist)[held_out]^2)))
#'   })
#' }
#' settings <- summarise_trials(logdir, "rmse")
#' settings
#' plot(settings)
#' @export
summarise_trials <- function(logdir, metric, goal = NULL, ..., over = NULL, level = 0.95,
                             at = c("best", "last", "own_best")) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  metric <- as_string(if (!missing(metric)) metric, "metric")
  goal <- as_goal(goal)
  if (!is.null(over) && (!is.character(over) || anyNA(over))) {
    stop_argument("over", "names of hyperparameters", over)
  }
  if (!is_number(level) || level <= 0 || level >= 1) {
    stop_argument("level", "a number between 0 and 1", level)
  }
  at <- as_choice(at, c("best", "last", "own_best"))

  scored <- score_trials(path, metric, goal, depth = NULL)
  trials <- c(scored$trials, scored$scores, list(id = seq_along(scored$trials$run)))
  trials <- take(trials, !holds_trials(trials) | trials$id %in% scored$points$id)
  inform_without_hparams(trials$run[is.na(trials$record)])
  trials <- take(trials, !is.na(trials$record))
  hparams <- hparam_columns(trials$hparams)
  settings <- setting_columns(hparams, over)
  trials$setting <- row_ids(settings, length(trials$run))
  trials$counts <- !has_failed(trials) & is.finite(trials$last)
  is_unfinished <- is_under_way(trials) & (trials$counts | !trials$id %in% scored$points$id)
  is_failed <- !trials$counts & !is_unfinished
  inform_failed(trials$run[is_failed])
  if (length(settings) < length(hparams)) {
    is_own <- trials$counts & !trials$is_later_fold
    inform_repeats(trials$run[is_own], take(hparams, is_own))
  }

  columns <- take(settings, !duplicated(trials$setting))
  count <- max(0L, trials$setting)
  scores <- score_settings(trials, scored$points, scored$ranking$goal, at)
  columns$n <- replace(scores$n, is.na(scores$n), 0L)
  columns$failed <- tabulate(trials$setting[is_failed], count)
  columns[c("mean", "sd")] <- scores[c("mean", "sd")]
  columns[c("lower", "upper")] <- t_interval(columns, level)
  columns$best_step <- if (at == "own_best") rep(NA_real_, count) else scores$step
  columns$unfinished <- tabulate(trials$setting[is_unfinished], count)

  is_cut <- lacks_folds(hparams, settings, trials$setting)
  rows <- best_first(columns$mean, scored$ranking$goal)
  rows <- rows[order(is.na(columns$mean[rows]), is_cut[rows])]
  summary <- new_data_frame(take(columns, rows), "tfevents_trial_summary")
  attr(summary, "trials") <- list(
    settings = settings, value = trial_values(trials, scored$points, columns$best_step),
    counts = trials$counts, ranking = scored$ranking, at = at, level = level,
    has_cut = any(is_cut)
  )
  summary
}

trial_summary_columns <- c("n", "failed", "mean", "sd", "lower", "upper")

summary_hparam_names <- function(names) {
  setdiff(names, c(trial_summary_columns, "best_step", "unfinished"))
}

#' @export
print.tfevents_trial_summary <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "trials")) && nrow(x) > 0) {
    writeLines(describe_ranking(attr(x, "trials")$ranking))
    if (isTRUE(attr(x, "trials")$has_cut)) {
      writeLines("Settings that have not been tried on all their `folds` come last.")
    }
  }
  invisible(x)
}

setting_columns <- function(hparams, over) {
  over <- if (is.null(over)) names(hparams)[marks_repeats(hparams)] else as_utf8(over, "over")
  unknown <- setdiff(over, names(hparams))
  if (length(unknown) > 0 && length(hparams) > 0) {
    stop_tfevents(
      "argument",
      sprintf("No trial has the hyperparameter %s, which `over` names.", list_names(unknown)),
      sprintf("To summarise over another, choose from %s.", list_names(names(hparams)))
    )
  }
  settings <- hparams[!names(hparams) %in% over]
  taken <- c(setdiff(names(settings), summary_hparam_names(names(settings))), "")
  named(settings, avoid_names(names(settings), taken, "hparam_"))
}

# For each setting, whether it has fewer trials than its hyperparameter `folds` says. A race drops
# candidates early, and their few folds may have been the easy ones.
lacks_folds <- function(hparams, settings, setting) {
  tried <- tabulate(setting, max(0L, setting))
  is_over_folds <- "fold" %in% setdiff(names(hparams), names(settings))
  folds <- if (is_over_folds && is.numeric(settings[["folds"]])) settings[["folds"]] else NA
  (tried < folds[which(!duplicated(setting))]) %in% TRUE
}

# For each setting, the cell of mean_curves() at which it is scored, or NAs.
score_settings <- function(trials, points, goal, at) {
  if (at == "own_best") {
    points <- list(id = trials$id, step = double(length(trials$id)), value = trials$best)
  }
  trial <- match(points$id, trials$id)
  members <- list(
    curve = trials$setting[trial], series = trial, step = points$step, value = points$value,
    carries = !is_under_way(trials)[trial]
  )
  cells <- mean_curves(take(members, which(trials$counts[trial])))
  cells <- take(cells, !cells$has_gap)
  rows <- find_landmarks(list(value = cells$mean), goal, cells$curve)
  take(cells, rows[[if (at == "last") "last" else "best"]][seq_len(max(0L, trials$setting))])
}

# What each trial adds to its setting's mean. Those that are in no mean of curves have their best.
trial_values <- function(trials, points, steps) {
  step <- steps[trials$setting]
  points$series <- points$id
  points <- one_to_a_step(points)
  trial <- match(points$id, trials$id)
  last_of <- function(rows) replace(rep(NA_integer_, length(step)), trial[rows], rows)
  from <- last_of(which(points$step <= step[trial]))
  to <- last_of(rev(which(points$step > step[trial])))
  share <- (step - points$step[from]) / (points$step[to] - points$step[from])
  change <- share * (points$value[to] - points$value[from])
  is_held <- points$step[from] == step | (is.na(to) & !is_under_way(trials))
  values <- points$value[from] + ifelse(is_held, 0, change)
  as.double(ifelse(trials$counts & !is.na(step), values, trials$best))
}

inform_without_hparams <- function(runs) {
  if (length(runs) > 0) {
    inform_tfevents(
      "unfinished",
      sprintf("These trials have no hyperparameters yet, and so no setting: %s.", list_names(runs))
    )
  }
}

inform_failed <- function(runs) {
  if (length(runs) > 0) {
    inform_tfevents(
      "failed", sprintf("Failed, killed, diverged or with no value: %s.", list_names(runs)),
      "They are counted in `failed`, and left out of the means."
    )
  }
}

inform_repeats <- function(runs, hparams) {
  repeats <- runs[duplicated(row_ids(hparams))]
  if (length(repeats) > 0) {
    inform_tfevents(
      "repeats",
      sprintf("These trials repeat all the hyperparameters of another: %s.", list_names(repeats)),
      "Each counts in `n`, so intervals may be too narrow.",
      "To leave out a rerun, use `annotate_trials(archived = TRUE)`."
    )
  }
}
