# The scores of trials, for every leaderboard: which series hold a metric, and its best point.

# Returns the `trials` of describe_trials() and find_notes(), each with whether it `is_later_fold`
# of a loop within one trial. With any metrics, also:
# - `scores`: the `best`, `best_step` and `last` of the first;
# - its `points`, as metric_points() gives them, and a list of those of the `further` metrics;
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
  at <- take(find_landmarks(points, ranking$goal, points$id), seq_along(trials$run))
  scores <- list(
    best = points$value[at$best], best_step = points$step[at$best], last = points$value[at$last]
  )
  further <- lapply(metrics[-1], function(metric) {
    metric_points(series_of_metric(series, metric, trials), trials)
  })
  list(trials = trials, scores = scores, points = points, further = further, ranking = ranking)
}

# A further metric's value in each trial, at that trial's element of `steps`. If it had at most one
# step by the end of the `ranked` curve, it is a final score, and its latest value counts.
further_values <- function(points, ranked, steps) {
  ids <- seq_along(steps)
  ends <- extremes(ranked$step, ranked$id, max, length(ids))
  is_new_step <- differs_from_previous(points$id) | differs_from_previous(points$step)
  is_after_end <- (points$step > ends[points$id]) %in% TRUE
  is_final <- tabulate(points$id[is_new_step & !is_after_end], length(ids)) <= 1
  newest_first <- rev(order(points$wall_time, method = "radix"))
  latest <- newest_first[match(ids, points$id[newest_first])]
  at_step <- last_point_by(list(id = ids, step = steps), points)
  points$value[replace(at_step, is_final, latest[is_final])]
}

code_varies <- function(trials) length(unique(trials$code)) > 1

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

# The `step`, `wall_time` and `value` of each point of these series, and the `id` of its trial. The
# steps of each trial rise.
metric_points <- function(series, trials) {
  series <- take(series, !series$gives_way)
  points <- bind_points(series)
  points$id <- rep.int(match(series$trial, trials$run), series$count)
  points$step <- narrow_steps(points$step)
  if (anyDuplicated(series$trial)) {
    points <- take(points, order(points$id, points$step))
  }
  if (any(series$first_step == series$last_step)) without_outdated(points, points$id) else points
}

# A series with only one step is a final score, and only its latest value counts. Each of the `ids`
# is in one piece, with rising steps.
without_outdated <- function(points, ids) {
  is_first <- differs_from_previous(ids)
  is_last <- c(is_first[-1], TRUE)[seq_along(ids)]
  is_final <- (points$step[is_first] == points$step[is_last])[cumsum(is_first)]
  finals <- which(is_final)
  by_time <- finals[order(points$wall_time[finals] %||% finals, method = "radix")]
  outdated <- by_time[duplicated(ids[by_time], fromLast = TRUE)]
  if (length(outdated) > 0) take(points, -outdated) else points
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
