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
#' 2. The name: losses and errors are minimised, and scores such as `accuracy` are maximised.
#' 3. The curves: if at least four in five of the curves that change go up, higher is better.
#' 4. Otherwise, lower is better.
#'
#' The last two are guesses, and give a message. A printed result says which end it took.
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
#'   Each further metric is a column that holds its latest value at or before `best_step`. A further
#'   metric that was logged only once, such as a final test score, has that value. The data frame
#'   then also has the class `tfevents_trials`, for printing.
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
  last <- setdiff(last_trial_columns, if (!archived) "archived")
  fixed <- c(first_trial_columns, "best", "best_step", "last", last)
  further <- seq_along(scores) > 3
  names(scores)[further] <- avoid_names(metrics[-1], fixed, "metric_")
  hparams <- hparam_columns(trials$hparams)
  names(hparams) <- avoid_names(names(hparams), c(fixed, names(scores), ""), "hparam_")
  columns <- c(trials[first_trial_columns], hparams, scores, trials[last])
  if (is.null(metric)) {
    return(new_data_frame(columns))
  }
  rows <- best_first(scores$best, scored$ranking$goal)
  structure(new_data_frame(take(columns, rows), "tfevents_trials"), ranking = scored$ranking)
}

# The hyperparameters and the scores come between these.
first_trial_columns <- c("run", "status", "duration")
last_trial_columns <- c("state", "started", "note", "labels", "archived")

#' @export
print.tfevents_trials <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "ranking")) && nrow(x) > 0) {
    writeLines(describe_ranking(attr(x, "ranking")))
  }
  invisible(x)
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

# Scores -------------------------------------------------------------------------------------------

# Returns the `trials` of describe_trials() and find_notes(), each with whether it `is_later_fold`
# of a loop within one trial. With any metrics, also:
# - `scores`: the `best`, `best_step` and `last` of the first, then a column for each further one;
# - the `points` of the first, as metric_points() gives them;
# - its `ranking`: the arguments of describe_goal().
score_trials <- function(path, metrics, goal, depth, archived = FALSE) {
  files <- list_event_files(path)
  # One pass reads both the hyperparameters and every tag that a metric could mean.
  names <- paste0("/", c(metrics, paste0(ray_prefix, metrics, recycle0 = TRUE)), recycle0 = TRUE)
  wants_tag <- function(tag) any(endsWith(names, paste0("/", tag)))
  index <- read_index(files, wants_tag = wants_tag, kinds = "scalar")
  trials <- find_trials(index$spans)
  if (!is.null(depth)) {
    trials <- trials_at_depth(trials, index$parts, depth)
  }
  trials <- describe_trials(index, trials)
  trials <- c(trials, find_notes(index$spans, trials$run))
  if (!archived && any(trials$is_archived)) {
    inform_tfevents(
      "archived", archived_words(sum(trials$is_archived)),
      "`read_trials(archived = TRUE)` lists all."
    )
    is_hidden <- trial_of(index$series$run, trials$run) %in% trials$run[trials$is_archived]
    index$series <- take(index$series, !is_hidden)
    trials <- take(trials, !trials$is_archived)
  }
  trials <- take(trials, match(sort_names(trials$run), trials$run))
  # Folds have the very same start record, in a copy too.
  trials$is_later_fold <- duplicated(trials$starts) & vapply(trials$starts, sum, 1) > 0 &
    duplicated(trials$hparams)
  if (length(metrics) == 0) {
    return(list(trials = trials))
  }

  series <- scalar_series(index, trials)
  inform_unscored(series, metrics[[1]], index$spans)
  chosen <- series_of_metric(series, metrics[[1]], trials)
  points <- metric_points(chosen, trials)
  inform_cycles(take(index$spans, lengths(index$spans$points) > 0))
  ranking <- c(list(metric = metrics[[1]]), if (is.null(goal)) {
    infer_goal(metrics[[1]], chosen, trials)
  } else {
    list(goal = goal, basis = "given")
  })
  ids <- seq_along(trials$run)
  at <- take(find_landmarks(points, ranking$goal, points$id), ids)
  scores <- list(
    best = points$value[at$best], best_step = points$step[at$best], last = points$value[at$last]
  )
  further <- lapply(metrics[-1], function(metric) {
    points <- metric_points(series_of_metric(series, metric, trials), trials)
    at <- last_point_by(list(id = ids, step = scores$best_step), points)
    is_single <- tabulate(points$id, length(ids)) == 1
    points$value[replace(at, is_single, match(ids[is_single], points$id))]
  })
  scores <- c(scores, named(further, metrics[-1]))
  list(trials = trials, scores = scores, points = points, ranking = ranking)
}

# The curves of these trials are in no mean, and tell nothing of a metric's direction.
has_failed <- function(trials) {
  (trials$status == "failure" & !trials$has_fallback) | trials$was_killed
}

# The last values of these trials are not carried on. One on another machine may be running too, if
# it has yet to record its end.
is_under_way <- function(trials) {
  trials$state == "running" | (trials$state == "unknown" & trials$owes_end)
}

# Such a trial is that of a script around a sweep. With no value of its own, it is in no setting.
holds_trials <- function(trials) {
  runs <- as.character(trials$run)
  runs %in% trial_of(parent_run(runs), runs)
}

# The series of scalars, each with its `trial` or NA, and its name as a `metric` of that trial.
scalar_series <- function(index, trials) {
  series <- index$series
  series <- take(series, series$kind == "scalar" & !is_overtaken(series$run) & !is_system(series))
  series$trial <- trial_of(series$run, trials$run)
  series$metric <- metric_name(series$run, series$tag, series$trial)
  series$is_beside_record <- series$run %in% trials$record & !series$run %in% trials$run
  series
}

# Says where else the metric is, so that no training is passed over in silence.
inform_unscored <- function(series, metric, spans) {
  names <- paste0("/", within_run(series$run, series$tag))
  outside <- take(series, endsWith(names, paste0("/", metric)) & is.na(series$trial))
  if (length(outside$run) == 0) {
    return()
  }
  # The depth at which the first of them has the metric under just this name.
  root <- spans$root[[match(outside$run[[1]], spans$run)]]
  depth <- run_depth(within_run(outside$run[[1]], outside$tag[[1]])) - run_depth(root) -
    run_depth(metric)
  inform_tfevents(
    "depth",
    sprintf(
      "These runs have %s, but are in no trial: %s.", quoted(metric), list_names(outside$run)
    ),
    sprintf("To rank the directories at their level, use `read_trials(depth = %d)`.", max(0, depth))
  )
}

# The series that hold a metric. A trial has several if it logged the metric both as a run and as a
# part of the tag. A score that add_hparams() put in a subdirectory is the trial's own too.
series_of_metric <- function(series, metric, trials) {
  series <- take(series, !is.na(series$trial))
  preference <- rep(NA, length(series$id))
  preference[series$metric == paste0(ray_prefix, metric)] <- 2
  preference[series$metric == metric | (series$is_beside_record & series$tag == metric)] <- 1
  if (all(is.na(preference)) && length(trials$run) > 0) {
    known <- sort_names(ifelse(series$is_beside_record, series$tag, series$metric))
    choices <- enumerate(quoted(known), most = 50)
    stop_tfevents(
      "argument", sprintf("No trial has the `metric` %s.", quoted(metric)),
      if (length(known) > 0) sprintf("Use one of %s.", choices) else "The trials have no scalars."
    )
  }
  rows <- order(preference, nchar(series$run), na.last = NA)
  first <- rows[match(series$trial[rows], series$trial[rows])]
  take(series, rows[preference[rows] == preference[first]])
}

# The `step` and `value` of each point of these series, and the `id` of its trial. The steps of each
# trial rise.
metric_points <- function(series, trials) {
  series <- take(series, !series$gives_way)
  points <- bind_points(series)
  id <- rep.int(match(series$trial, trials$run), series$count)
  points <- list(id = id, step = narrow_steps(points$step), value = points$value)
  if (anyDuplicated(series$trial)) take(points, order(id, points$step)) else points
}

# The `goal` of a metric and its `basis`, from its series in the trials.
infer_goal <- function(metric, series, trials) {
  is_sound <- !series$gives_way & !series$trial %in% trials$run[has_failed(trials)]
  found <- choose_goal(metric_role(metric), series$goal, series$trend[is_sound])
  if (is_guess(found$basis) && !all(series$gives_way)) {
    inform_tfevents(
      "goal", describe_goal(metric, found$goal, found$basis),
      'To choose, use `goal = "min"` or `goal = "max"`.'
    )
  }
  found
}
