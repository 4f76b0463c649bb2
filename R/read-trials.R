#' Compare trials
#'
#' Reads the trials in a logdir into a leaderboard. A trial is any run with hyperparameters, from
#' [with_trial()], [log_hparams()] or another program, and the runs below it. With `depth`, it is
#' any directory at that depth.
#'
#' # Other programs' trials
#'
#' | Writer | Its habit | Here |
#' |---|---|---|
#' | PyTorch, tensorboardX | Puts the record in a subdirectory | A lone one counts for its parent |
#' | Lightning | Logs `hp_metric = -1` beside the record | That is no value |
#' | Lightning | Records success before training | It is unfinished |
#' | Ray | Starts each tag with `ray/tune/` | `metric` may leave that out |
#' | Ray | Writes the record at the end, and always success | `depth` finds those under way |
#' | All four | State no times | `duration` spans the trial's values |
#'
#' @inheritParams read_scalars
#' @param metric The tag of a scalar to rank by, or `NULL`. For one in a run within the trial, put
#'   the run first, as in `"valid/loss"`. Points that a resume replaced do not count. Of several
#'   metrics, the first ranks.
#' @param goal Whether the first metric's best value is its smallest or its largest.
#' @param ... Must be empty.
#' @param depth `NULL`, or a number of levels below the logdir. `1` makes a trial of each
#'   subdirectory that has events in or below it, with or without hyperparameters.
#' @return A data frame with a row for each trial: its `run`; its `status`, which is `"success"`,
#'   `"failure"` or `"unfinished"`; its `duration`, the seconds spent training; a column for each
#'   hyperparameter, with `NA` where a trial lacks it; and last its `state`, as in [list_runs()].
#'   A hyperparameter that has values of several types is text,
#'   and one named like another column gets the prefix `hparam_`.
#'
#'   With a `metric`, the rows are sorted best first, and also have its `best` value (`NaN` never
#'   is), the first step with that value as `best_step`, and its `last` value. Each further metric
#'   is a column of that name, with its value at `best_step`, or else the last one before it.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' grid <- expand.grid(degree = 1:2, span = c(0.5, 0.9))
#' for (i in seq_len(nrow(grid))) {
#'   with_trial(logdir, grid[i, ], {
#'     fit <- loess(dist ~ speed, cars, degree = grid$degree[i], span = grid$span[i])
#'     log_event(error = fit$s, size = fit$enp)
#'   })
#' }
#' read_trials(logdir, metric = c("error", "size"))
#' @export
read_trials <- function(logdir = get_default_logdir(), metric = NULL, goal = c("min", "max"), ...,
                        depth = NULL) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  metrics <- if (!is.null(metric)) unique(as_tags(metric))
  goal <- as_goal(goal, metrics)
  if (!is.null(depth)) {
    check_number(depth, 0, 1000, whole = TRUE)
  }
  trials <- score_trials(path, metrics, goal, depth)

  scores <- trials$scores
  fixed <- c("run", "status", "duration", "best", "best_step", "last", "state")
  further <- seq_along(scores) > 3
  names(scores)[further] <- avoid_names(metrics[-1], fixed, "metric_")
  hparams <- hparam_columns(trials$hparams)
  names(hparams) <- avoid_names(names(hparams), c(fixed, names(scores), ""), "hparam_")
  columns <- c(trials[c("run", "status", "duration")], hparams, scores, trials["state"])
  new_data_frame(if (is.null(metric)) columns else take(columns, best_first(scores$best, goal)))
}

best_first <- function(values, goal) order(values, decreasing = goal == "max", method = "radix")

as_goal <- function(goal, metrics) {
  goals <- c("min", "max")
  if (identical(goal, goals) && isTRUE(metric_role(as.character(metrics[1])) == "score")) {
    inform_tfevents(
      "goal", sprintf("%s reads like a score, but is being minimised.", quoted(metrics[[1]])),
      'Use `goal = "max"` if more is better, or `goal = "min"` to confirm.'
    )
  }
  as_choice(goal, goals)
}
