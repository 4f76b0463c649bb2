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
#' If two trials have the same hyperparameters and seed, but ran different code, each version of the
#' code is a setting of its own. If their seeds differ too, the edit may only have added seeds, so
#' they are averaged, with a message. An unknown version counts as one more.
#'
#' If the trials have the hyperparameters `fold` and `folds`, as those of a tuner do, a setting with
#' fewer than `folds` trials comes after all the complete ones. So a candidate that a race dropped
#' early cannot win. When a fold fails in mlr3, its fallback learner supplies the score, and that
#' fold counts. If `logdir` holds several tunings, their trials are never averaged together: the
#' column `tuning` names the directory of each.
#'
#' @inheritParams read_trials
#' @inheritSection read_trials Which end is best
#' @inheritSection read_trials Final scores
#' @param metric The tag of the scalar to rank by, as for [read_trials()]. If you give several, the
#'   first ranks and chooses the step, as in `c("valid/loss", "test/acc")`.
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
#'   * the number of trials that are `unfinished`;
#'   * for each further metric, such as `test/acc` and `test/acc_sd`, the mean and sd of its latest
#'     values at or before that step. If only some of the `n` trials have it, a message says so;
#'   * the versions of the `code`, if the trials ran several.
#'
#'   It prints as [read_trials()] does. It has the class `tfevents_trial_summary` too, for
#'   [its plot][plot.tfevents_trial_summary].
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
  metrics <- unique(as_tags(if (!missing(metric)) metric, "metric"))
  goal <- as_goal(goal)
  if (!is.null(over) && (!is.character(over) || anyNA(over))) {
    stop_argument("over", "names of hyperparameters", over)
  }
  if (!is_number(level) || level <= 0 || level >= 1) {
    stop_argument("level", "a number between 0 and 1", level)
  }
  at <- as_choice(at, c("best", "last", "own_best"))

  scored <- score_trials(path, metrics, goal, depth = NULL)
  trials <- trials_to_average(scored)
  hparams <- hparam_columns(trials$hparams)
  settings <- setting_columns(hparams, over)
  inform_failed(trials$run[trials$is_failed])
  if (length(settings) < length(hparams)) {
    is_own <- trials$counts & !trials$is_later_fold
    inform_repeats(trials$run[is_own], take(c(hparams, trials["code"]), is_own))
  }
  code <- if (code_varies(trials)) list(code = code_of_settings(trials, hparams, settings))
  inform_mixed_code(trials$run[grep(",", code$code, fixed = TRUE)])
  further_names <- avoid_names(metrics[-1], c(own_summary_columns, names(code)), "metric_")
  further_names <- make.unique(c(rbind(further_names, sprintf("%s_sd", further_names))), sep = "_")
  taken <- c(own_summary_columns, further_names, names(code), "")
  trials$setting <- row_ids(c(settings, code), length(trials$run))
  is_cut <- lacks_folds(hparams, settings, trials$setting)
  names(settings) <- avoid_names(names(settings), taken, "hparam_")
  is_first <- !duplicated(trials$setting)

  scores <- score_settings(trials, scored$points, scored$ranking$goal, at, level)
  trials$step <- scores$best_step[trials$setting]
  trials$value <- trial_values(trials, scored$points)
  further <- Map(summarise_further, metrics[-1], scored$further, MoreArgs = list(scored, trials))
  further <- named(concatenate(further), further_names)
  columns <- c(take(settings, is_first), scores, further, take(code, is_first))

  rows <- best_first(scores$mean, scored$ranking$goal)
  rows <- rows[order(is.na(scores$mean[rows]), is_cut[is_first][rows])]
  summary <- new_data_frame(take(columns, rows), "tfevents_trial_summary")
  attr(summary, "trials") <- list(
    settings = c(settings, code), value = trials$value, counts = trials$counts,
    ranking = c(scored$ranking, list(further = further_names)), at = at, level = level,
    has_cut = any(is_cut)
  )
  summary
}

trial_summary_columns <- c("n", "failed", "mean", "sd", "lower", "upper")
own_summary_columns <- c(trial_summary_columns, "best_step", "unfinished")

# With their scores, their `id` in `scored`, and whether each `counts` in its setting's mean,
# `is_unfinished` or `is_failed`.
trials_to_average <- function(scored) {
  trials <- c(scored$trials, scored$scores, list(id = seq_along(scored$trials$run)))
  has_points <- trials$id %in% scored$points$id
  trials$counts <- !has_failed(trials) & is.finite(trials$last)
  trials$is_unfinished <- is_under_way(trials) & (trials$counts | !has_points)
  trials$is_failed <- !trials$counts & !trials$is_unfinished
  trials <- take(trials, !holds_trials(trials) | has_points)
  inform_without_hparams(trials$run[is.na(trials$record)])
  take(trials, !is.na(trials$record))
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
  hparams[!names(hparams) %in% over]
}

# For each trial, the versions of the code that its setting ran. If any two trials of a setting
# differ in their code alone, each version is a setting of its own.
code_of_settings <- function(trials, hparams, settings) {
  count <- length(trials$code)
  setting <- row_ids(settings, count)
  twins <- row_ids(hparams, count)
  version <- match(trials$code, trials$code)
  is_split <- setting %in% setting[version != version[match(twins, twins)]]
  is_mixed <- !is_split & setting %in% setting[version != version[match(setting, setting)]]
  versions <- stats::ave(trials$code, setting, FUN = function(code) toString(unique(code)))
  ifelse(is_mixed, versions, trials$code)
}

# For each trial, whether its setting has fewer trials than the hyperparameter `folds` says. A race
# drops candidates early, and their few folds may have been the easy ones.
lacks_folds <- function(hparams, settings, setting) {
  is_over_folds <- "fold" %in% setdiff(names(hparams), names(settings))
  folds <- if (is_over_folds && is.numeric(settings[["folds"]])) settings[["folds"]] else NA
  (tabulate(setting)[setting] < folds) %in% TRUE
}

# The `own_summary_columns` of each setting, from one cell of its mean curve.
score_settings <- function(trials, points, goal, at, level) {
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
  count <- max(0L, trials$setting)
  cells <- take(cells, rows[[if (at == "last") "last" else "best"]][seq_len(count)])
  cells$n[is.na(cells$n)] <- 0L
  cells$failed <- tabulate(trials$setting[trials$is_failed], count)
  cells$unfinished <- tabulate(trials$setting[trials$is_unfinished], count)
  cells$best_step <- if (at == "own_best") rep(NA_real_, count) else cells$step
  c(cells, t_interval(cells, level))[own_summary_columns]
}

# The mean and the sd of a further metric, over the trials that are in each setting's mean.
summarise_further <- function(metric, points, scored, trials) {
  has_step <- !is.na(trials$step)
  steps <- replace(scored$scores$best_step, trials$id[has_step], trials$step[has_step])
  values <- further_values(points, scored$points, steps)[trials$id]
  is_in_mean <- trials$counts & !is_missing(trials$value)
  is_used <- is_in_mean & !is_missing(values)
  is_lacking <- is_in_mean & !is_used & trials$setting %in% trials$setting[is_used]
  inform_lacking(metric, trials$run[is_lacking])
  by_setting <- unname(split(values[is_used], factor(trials$setting)[is_used]))
  means <- replace(vapply(by_setting, mean, 1), lengths(by_setting) == 0, NA)
  list(means, vapply(by_setting, stats::sd, 1))
}

# What each trial adds to its setting's mean. Those that are in no mean of curves have their best.
trial_values <- function(trials, points) {
  step <- trials$step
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

inform_mixed_code <- function(runs) {
  if (length(runs) > 0) {
    inform_tfevents(
      "code", sprintf("The code differs between trials that are averaged: %s.", list_names(runs)),
      "To see what changed, use `compare_trials()`."
    )
  }
}

inform_lacking <- function(metric, runs) {
  if (length(runs) > 0) {
    inform_tfevents(
      "lacking", sprintf("These trials have no %s: %s.", quoted(metric), list_names(runs)),
      "Its mean and sd are of the other trials of their settings."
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
