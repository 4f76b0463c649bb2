#' Find the best setting over seeds or folds
#'
#' Puts trials that differ only in the hyperparameters `over` together, and summarises their best
#' values. One lucky seed can win in [read_trials()]; here it shows as a wide interval.
#'
#' A trial that failed, diverged (its last value is not finite) or has no value of the metric would
#' distort the mean. It is counted in `failed` instead, and a message says so. An unfinished trial
#' counts with its best value so far, also with a message; so does one that repeats another's seed.
#'
#' @inheritParams read_trials
#' @param metric The tag of the scalar to rank by, as for [read_trials()].
#' @param over The names of the hyperparameters to summarise over, such as seeds and folds.
#' @param level The confidence level of the interval.
#' @return A data frame with a row for each setting, best first: its other hyperparameters; `n`, the
#'   number of its trials that count, and `failed`, the number that do not; and the `mean` and `sd`
#'   of their best values, with the `lower` and `upper` end of the t interval for that mean. It has
#'   the class `tfevents_trial_summary` too, for [its plot][plot.tfevents_trial_summary].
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
#' settings <- summarise_trials(logdir, "rmse", over = "fold")
#' settings
#' plot(settings)
#' @export
summarise_trials <- function(logdir, metric, goal = c("min", "max"), ..., over = "seed",
                             level = 0.95) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  metric <- as_string(if (!missing(metric)) metric, "metric")
  goal <- as_goal(goal, metric)
  if (!is_number(level) || level <= 0 || level >= 1) {
    stop_argument("level", "a number between 0 and 1", level)
  }
  trials <- score_trials(path, metric, goal, depth = NULL)
  hparams <- hparam_columns(trials$hparams)
  settings <- setting_columns(hparams, over, is_default = missing(over))
  setting <- row_ids(settings, length(trials$run))
  counts <- trials$status != "failure" & is.finite(trials$scores$last) &
    is.finite(trials$scores$best)
  inform_uncounted(trials, counts)
  if (length(settings) < length(hparams)) {
    inform_repeats(trials$run[counts], take(hparams, counts))
  }

  values <- split(trials$scores$best[counts], factor(setting[counts], unique(setting)))
  columns <- take(settings, !duplicated(setting))
  columns$n <- lengths(values, use.names = FALSE)
  columns$failed <- tabulate(setting[!counts], length(values))
  columns$mean <- vapply(values, mean, 1, USE.NAMES = FALSE)
  columns$mean[columns$n == 0] <- NA
  columns$sd <- vapply(values, stats::sd, 1, USE.NAMES = FALSE)
  columns[c("lower", "upper")] <- t_interval(columns, level)

  summary <- new_data_frame(take(columns, best_first(columns$mean, goal)), "tfevents_trial_summary")
  attr(summary, "trials") <- list(
    settings = settings, best = trials$scores$best, counts = counts, metric = metric, level = level
  )
  summary
}

trial_summary_columns <- c("n", "failed", "mean", "sd", "lower", "upper")

setting_columns <- function(hparams, over, is_default) {
  if (!is.null(over) && (!is.character(over) || anyNA(over))) {
    stop_argument("over", "names of hyperparameters", over)
  }
  unknown <- setdiff(as_utf8(as.character(over), "over"), names(hparams))
  if (length(unknown) > 0 && length(hparams) > 0) {
    lines <- c(
      sprintf("No trial has the hyperparameter %s, which `over` names.", list_names(unknown)),
      sprintf("To summarise over another, choose from %s.", list_names(names(hparams)))
    )
    if (is_default) inform_tfevents("over", lines) else stop_tfevents("argument", lines)
  }
  settings <- hparams[!names(hparams) %in% over]
  named(settings, avoid_names(names(settings), c(trial_summary_columns, ""), "hparam_"))
}

inform_uncounted <- function(trials, counts) {
  if (!all(counts)) {
    inform_tfevents(
      "failed", sprintf("Failed, diverged or with no value: %s.", list_names(trials$run[!counts])),
      "They are counted in `failed`, not in `n`, so their settings may look better than they are."
    )
  }
  unfinished <- trials$run[counts & trials$status == "unfinished"]
  if (length(unfinished) > 0) {
    inform_tfevents(
      "unfinished", sprintf("Unfinished, and counted as they stand: %s.", list_names(unfinished))
    )
  }
}

inform_repeats <- function(runs, hparams) {
  repeats <- runs[duplicated(row_ids(hparams))]
  if (length(repeats) > 0) {
    inform_tfevents(
      "repeats",
      sprintf("These trials repeat all the hyperparameters of another: %s.", list_names(repeats)),
      "Each counts in `n`, so intervals may be too narrow. Move reruns out of `logdir`."
    )
  }
}
