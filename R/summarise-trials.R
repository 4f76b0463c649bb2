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
#' fold counts. A hyperparameter `fold_weight` weights the mean and the sd, as in tune. If `logdir`
#' holds several tunings, their trials are never averaged together: the column `tuning` names the
#' directory of each. Directories that another package's tuner wrote count as tunings when one
#' repeats a trial of another.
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
  settings <- find_settings(trials_to_average(scored), over)
  trials <- settings$trials
  trials$step <- choose_steps(trials, scored$points, scored$ranking$goal, at)[trials$setting]
  trials$value <- trial_values(trials, scored$points)
  is_scored <- at == "own_best" | !is.na(trials$step)
  trials$is_in_mean <- trials$counts & is_scored & !is_missing(trials$value)
  scores <- score_settings(trials, level)

  taken <- c(names(scores), names(settings$code), "")
  further <- Map(summarise_further, metrics[-1], scored$further, MoreArgs = list(scored, trials))
  further <- named(concatenate(further), further_names(metrics[-1], taken))
  hparams <- settings$hparams
  names(hparams) <- avoid_names(names(hparams), c(taken, names(further)), "hparam_")
  is_first <- !duplicated(trials$setting)
  columns <- c(take(hparams, is_first), scores, further, take(settings$code, is_first))

  rows <- best_first(scores$mean, scored$ranking$goal)
  rows <- rows[order(is.na(scores$mean[rows]), settings$lacks_folds[is_first][rows])]
  summary <- new_data_frame(take(columns, rows), "tfevents_trial_summary")
  attr(summary, "trials") <- list(
    settings = c(hparams, settings$code), value = trials$value, counts = trials$counts,
    ranking = c(scored$ranking, list(further = names(further))), at = at, level = level,
    has_cut = any(settings$lacks_folds)
  )
  summary
}

# Such as "test/acc" and "test/acc_sd", for each metric in turn.
further_names <- function(metrics, taken) {
  names <- avoid_names(metrics, taken, "metric_")
  make.unique(c(rbind(names, sprintf("%s_sd", names))), sep = "_")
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
  inform_about(
    trials$run[is.na(trials$record)], "unfinished",
    "These trials have no hyperparameters yet, and so no setting: %s."
  )
  trials <- take(trials, !is.na(trials$record))
  inform_about(
    trials$run[trials$is_failed], "failed", "Failed, killed, diverged or with no value: %s.",
    "They are counted in `failed`, and left out of the means."
  )
  trials
}

# For each setting, the weighted `mean` and `sd` of the `values` of the trials that are `used`, and
# their effective `n`. The formulas are those of stats::cov.wt(), which tune uses.
weighted_statistics <- function(values, trials, used) {
  setting <- factor(trials$setting)[used]
  total <- function(x) as.double(tapply(x, setting, sum))
  weights <- trials$weight[used]
  mean <- total(weights * values[used]) / total(weights)
  n <- total(weights)^2 / total(weights^2)
  variance <- total(weights * (values[used] - mean[setting])^2) / total(weights) * n / (n - 1)
  list(mean = mean, sd = replace(sqrt(variance), n == 1, NA), n = n)
}

# For each setting, the step of its mean curve at which it is scored, or NA.
choose_steps <- function(trials, points, goal, at) {
  count <- max(0L, trials$setting)
  if (at == "own_best") {
    return(rep(NA_real_, count))
  }
  trial <- match(points$id, trials$id)
  members <- list(
    curve = trials$setting[trial], series = trial, step = points$step,
    value = points$value * trials$weight[trial], carries = !is_under_way(trials)[trial]
  )
  cells <- mean_curves(take(members, which(trials$counts[trial])))
  cells <- take(cells, !cells$has_gap)
  cells$step[find_landmarks(list(value = cells$mean), goal, cells$curve)[[at]][seq_len(count)]]
}

# The `own_summary_columns` of each setting.
score_settings <- function(trials, level) {
  count <- function(is_counted) tabulate(trials$setting[is_counted], max(0L, trials$setting))
  statistics <- weighted_statistics(trials$value, trials, trials$is_in_mean)
  c(
    list(n = count(trials$is_in_mean), failed = count(trials$is_failed)),
    statistics[c("mean", "sd")], t_interval(statistics, level),
    list(best_step = trials$step[!duplicated(trials$setting)]),
    list(unfinished = count(trials$is_unfinished))
  )
}

# The mean and the sd of a further metric, over the trials that are in each setting's mean.
summarise_further <- function(metric, points, scored, trials) {
  has_step <- !is.na(trials$step)
  steps <- replace(scored$scores$best_step, trials$id[has_step], trials$step[has_step])
  values <- further_values(points, scored$points, steps)[trials$id]
  is_used <- trials$is_in_mean & !is_missing(values)
  is_lacking <- trials$is_in_mean & !is_used & trials$setting %in% trials$setting[is_used]
  inform_about(
    trials$run[is_lacking], "lacking", "These trials lack a further metric: %s.",
    sprintf("The mean and sd of %s are of the other trials of their settings.", quoted(metric))
  )
  weighted_statistics(values, trials, is_used)[c("mean", "sd")]
}

# What each trial adds to its setting's mean. Those that are in no mean of curves have their best.
trial_values <- function(trials, points) {
  step <- trials$step
  points <- one_to_a_step(c(points, list(series = points$id)))
  from <- last_point_by(trials, points)
  to <- replace(from + 1L, !(points$id[from + 1L] == trials$id) %in% TRUE, NA)
  share <- (step - points$step[from]) / (points$step[to] - points$step[from])
  change <- share * (points$value[to] - points$value[from])
  is_held <- points$step[from] == step | (is.na(to) & !is_under_way(trials))
  values <- points$value[from] + ifelse(is_held, 0, change)
  as.double(ifelse(trials$counts & !is.na(step), values, trials$best))
}
