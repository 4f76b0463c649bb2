#' Compare trials
#'
#' Reads the trials in a logdir into a leaderboard. A trial is any run with hyperparameters, from
#' [with_trial()], [log_hparams()] or another program, and the runs below it. With `depth`, it is
#' any directory at that depth.
#'
#' # Which end is best
#'
#' Without a `goal`, the first of these that has an answer decides. The board does the same.
#'
#' 1. The log. The callbacks for xgboost and LightGBM record the direction. To record one yourself,
#'    give a scalar the [description][summary_metadata] `"Higher is better."` or
#'    `"Lower is better."`.
#' 2. The name: losses and errors are minimised, and scores such as `accuracy` are maximised.
#' 3. The curves: if at least four in five of those that move go up, the highest value is best.
#' 4. Otherwise the lowest value is best.
#'
#' The last two are guesses, and give a message. A printed result says which end it took.
#'
#' # Other programs' trials
#'
#' * PyTorch's and tensorboardX's `add_hparams()` writes to a subdirectory. If a directory has only
#'   one, the directory is the trial, and the scores given to `add_hparams()` are among its metrics.
#' * Lightning logs a placeholder for each metric beside the hyperparameters, such as
#'   `hp_metric = -1`. It does not count as a value. Lightning also records success before it
#'   trains, so its trials are `"unfinished"`.
#' * Ray starts each tag with `ray/tune/`, which `metric` may leave out.
#' * Ray, and most PyTorch scripts, write the hyperparameters last. A directory that has none yet is
#'   an unfinished trial if it is Ray's, or if it stands beside such trials.
#'
#' @inheritParams read_scalars
#' @param metric The tag of a scalar to rank by, or `NULL`. For one in a run within the trial, put
#'   the run first, as in `"valid/loss"`. Of several metrics, the first ranks.
#' @param goal `"min"` or `"max"`: whether the first metric's best value is its lowest or its
#'   highest. `NULL` works that out.
#' @param ... Must be empty.
#' @param depth `NULL`, or a number of levels below the logdir. `1` makes a trial of each
#'   subdirectory that has events in or below it, with or without hyperparameters.
#' @return A data frame with a row for each trial: its `run`; its `status`, which is `"success"`,
#'   `"failure"` or `"unfinished"`; its `duration`, the seconds spent training; a column for each
#'   hyperparameter; and last its `state`, as in [list_runs()].
#'
#'   The hyperparameters that vary come first, and are `NA` where a trial lacks them. Numbers that
#'   differ only by rounding, such as `0.3` and `0.1 + 0.2`, are made the same. A hyperparameter
#'   with values of several types is text, and one named like another column gets the prefix
#'   `hparam_`.
#'
#'   With a `metric`, the rows are sorted best first, and also have its `best` finite value, the
#'   first step with that value as `best_step`, and its `last` value. Each further metric is a
#'   column of that name, with its value at `best_step`, or else the last one before it. One that
#'   was logged only once, such as a final test score, has that value. The data frame then has the
#'   class `tfevents_trials` too, for printing.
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
read_trials <- function(logdir = get_default_logdir(), metric = NULL, goal = NULL, ...,
                        depth = NULL) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  metrics <- if (!is.null(metric)) unique(as_tags(metric))
  goal <- as_goal(goal)
  if (!is.null(depth)) {
    check_number(depth, 0, 1000, whole = TRUE)
  }
  scored <- score_trials(path, metrics, goal, depth)
  trials <- scored$trials

  scores <- scored$scores
  fixed <- c("run", "status", "duration", "best", "best_step", "last", "state")
  further <- seq_along(scores) > 3
  names(scores)[further] <- avoid_names(metrics[-1], fixed, "metric_")
  hparams <- hparam_columns(trials$hparams)
  names(hparams) <- avoid_names(names(hparams), c(fixed, names(scores), ""), "hparam_")
  columns <- c(trials[c("run", "status", "duration")], hparams, scores, trials["state"])
  if (is.null(metric)) {
    return(new_data_frame(columns))
  }
  rows <- best_first(scores$best, scored$ranking$goal)
  structure(new_data_frame(take(columns, rows), "tfevents_trials"), ranking = scored$ranking)
}

#' @export
print.tfevents_trials <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "ranking")) && nrow(x) > 0) {
    writeLines(do.call(describe_goal, attr(x, "ranking")))
  }
  invisible(x)
}

# Some of its columns are a plain data frame.
#' @export
`[.tfevents_trials` <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part)) {
    is_whole <- all(names(x) %in% names(part))
    attr(part, "ranking") <- if (is_whole) attr(x, "ranking")
    class(part) <- setdiff(class(part), if (!is_whole) "tfevents_trials")
  }
  part
}

best_first <- function(values, goal) order(values, decreasing = goal == "max", method = "radix")

as_goal <- function(goal) if (!is.null(goal)) as_choice(goal, c("min", "max"))
