#' Compare trials
#'
#' Reads the trials in a logdir into a leaderboard. A trial is a directory that has hyperparameters,
#' whether [with_trial()], [log_hparams()] or another program wrote them. The runs inside it, such
#' as `train` and `valid`, belong to it. To rank directories without hyperparameters, use `depth`.
#'
#' # Which end is best
#'
#' Without a `goal`, these are tried in turn to learn whether a lower or a higher value is better.
#' The board does the same.
#'
#' 1. The log. The callbacks for xgboost and LightGBM record the direction. To record one yourself,
#'    give a scalar the [description][summary_metadata] `"Higher is better."`,
#'    `"Lower is better."` or `"Closer to zero is better."`.
#' 2. The name: losses and errors are minimised, scores such as `accuracy` are maximised, and a
#'    `bias` is best at zero. All the metrics of yardstick and mlr3 are known, and the usual ones of
#'    text, speech, images, rankings and clusters.
#' 3. The curves: if at least four in five of the curves that change go up, higher is better.
#' 4. Otherwise, lower is better.
#'
#' The last two are guesses, and give a message. A printed result says which end it took.
#'
#' # Final scores
#'
#' A metric that a trial logged at only one step, such as a test score, counts whatever the best
#' step is. If it was logged twice at that step, the later value counts: a trial that you
#' [reopen][with_trial] counts its steps on from the end of its curves each time. The same holds for
#' a further metric that has more steps, if all but its first come after the last step of the first.
#'
#' # Other programs' trials
#'
#' * `add_hparams()` of PyTorch and tensorboardX writes the hyperparameters of `run1` to a
#'   subdirectory, such as `run1/1700000000.5`. If `run1` has only one of those, `run1` is the
#'   trial, and the scores that were given to `add_hparams()` are among its metrics. If a
#'   curve has the name of such a score, the score counts as its last point.
#' * Lightning logs a placeholder for each metric beside the hyperparameters, such as
#'   `hp_metric = -1`. It does not count as a value. Lightning also records success before it
#'   trains, so its trials are `"unfinished"` until they have been tested.
#' * Ray starts each tag with `ray/tune/`, which `metric` may leave out.
#' * Ray, and most PyTorch scripts, write the hyperparameters when training ends. Until then, a
#'   directory is listed as an unfinished trial if Ray wrote it, or if it is next to such trials.
#'
#' @inheritParams read_scalars
#' @param metric The tag of a scalar to rank by, or `NULL` for no ranking. For the tag `loss` in
#'   each trial's run `valid`, write `"valid/loss"`. If you give several metrics, the first ranks.
#' @param goal `"min"` or `"max"`: whether the first metric's best value is its lowest or its
#'   highest. `NULL` works that out.
#' @param ... Must be empty.
#' @param depth `NULL`, or a number of levels below the logdir. `1` makes a trial of each
#'   subdirectory that has events in or below it, with or without hyperparameters.
#' @param archived Whether to include the trials that were [archived][annotate_trials], with a last
#'   column `archived` that marks them.
#' @return A data frame with a row for each trial: its `run`; its `status`, which is `"success"`,
#'   `"failure"`, `"unfinished"`, or `"unknown"` where [R could not tell][local_trial]; its
#'   `duration`, the seconds spent training; a column for each hyperparameter; its `state`, as in
#'   [list_runs()]; the time that it `started`; and the `note` and `labels` from
#'   [annotate_trials()], or `NA`. Commas separate the labels.
#'
#'   The hyperparameters that vary come first, and are `NA` where a trial lacks them. Numbers that
#'   differ only by rounding, such as `0.3` and `0.1 + 0.2`, are made the same. A hyperparameter
#'   with values of several types is text, and one named like another column gets the prefix
#'   `hparam_`.
#'
#'   With a `metric`, the best trial comes first, and there are three more columns: the metric's
#'   `best` finite value, the first step that has this value as `best_step`, and its `last` value.
#'   Each further metric is a column that holds its latest value at or before `best_step`. If the
#'   trials ran different code, the column `code` has the version of each, or `NA` if it is unknown.
#'
#'   The class `tfevents_trials` is for [its plot][plot.tfevents_trials], and for printing: the
#'   score comes first, then as many of the columns that vary as fit the console.
#'   `as.data.frame()` shows them all.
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
                        depth = NULL, archived = FALSE) {
  check_dots_empty(...)
  if (missing(logdir)) logdir <- logdir_to_read()
  check_flag(archived)
  path <- as_existing_path(logdir)
  metrics <- if (!is.null(metric)) unique(as_tags(metric))
  goal <- as_goal(goal)
  if (!is.null(depth)) {
    check_number(depth, 0, 1000, whole = TRUE)
  }
  scored <- score_trials(path, metrics, goal, depth, archived)
  trials <- scored$trials
  trials$started <- .POSIXct(trials$started)
  trials$archived <- trials$is_archived

  scores <- scored$scores
  unwanted <- c(if (!archived) "archived", if (!code_varies(trials)) "code")
  last <- setdiff(last_trial_columns, unwanted)
  fixed <- c(first_trial_columns, score_columns, last)
  further <- lapply(scored$further, further_values, scored$points, scores$best_step)
  names(further) <- avoid_names(metrics[-1], fixed, "metric_")
  hparams <- hparam_columns(trials$hparams)
  names(hparams) <- avoid_names(names(hparams), c(fixed, names(further), ""), "hparam_")
  columns <- c(trials[first_trial_columns], hparams, scores, further, trials[last])
  if (is.null(metric)) {
    return(new_data_frame(columns, "tfevents_trials"))
  }
  columns <- take(columns, best_first(scores$best, scored$ranking$goal))
  ranking <- c(scored$ranking, list(further = names(further)))
  structure(new_data_frame(columns, "tfevents_trials"), ranking = ranking)
}

# The hyperparameters come after the first columns, and further metrics after the scores.
first_trial_columns <- c("run", "status", "duration")
score_columns <- c("best", "best_step", "last")
last_trial_columns <- c("state", "started", "note", "labels", "archived", "code")

# The names of the hyperparameters in such a table, and of any columns that the user has added.
trial_hparam_names <- function(trials) {
  own <- c(first_trial_columns, score_columns, attr(trials, "ranking")$further, last_trial_columns)
  setdiff(names(trials), own)
}

# Without all its columns, it is a plain data frame.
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

best_first <- function(values, goal) order(cost_of(values, goal), method = "radix")

as_goal <- function(goal) if (!is.null(goal)) as_choice(goal, c("min", "max"))
