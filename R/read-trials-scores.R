# Scoring trials by their metrics.

ray_prefix <- "ray/tune/"

# describe_trials(), with `scores`: the `best`, `best_step` and `last` of the first metric, then a
# column for each further one.
score_trials <- function(path, metrics, goal, depth) {
  files <- list_event_files(path)
  # One pass reads both the hyperparameters and every tag that a metric could mean.
  names <- paste0("/", c(metrics, paste0(ray_prefix, metrics, recycle0 = TRUE)), recycle0 = TRUE)
  survey <- survey_runs(files, function(tag) any(endsWith(names, paste0("/", tag))))
  trials <- find_trials(survey$climbs)
  if (!is.null(depth)) {
    trials <- trials_at_depth(trials, survey$files, depth)
  }
  trials <- describe_trials(survey, trials)
  if (length(metrics) == 0) {
    return(trials)
  }

  series <- scalar_series(survey, trials)
  inform_unscored(series, metrics[[1]], depth)
  points <- metric_points(survey, series, metrics[[1]], trials)
  inform_cycles(take(survey$climbs, unique(survey$row_climbs)))
  at <- take(find_landmarks(points, goal, points$id), seq_along(trials$run))
  scores <- list(
    best = points$value[at$best], best_step = points$step[at$best], last = points$value[at$last]
  )
  further <- lapply(metrics[-1], function(metric) {
    points <- metric_points(survey, series, metric, trials)
    points$value[last_point_by(list(id = seq_along(trials$run), step = scores$best_step), points)]
  })
  trials$scores <- c(scores, named(further, metrics[-1]))
  trials
}

# Each with its `trial`, or NA, and its name as a `metric` of that. Those that stand beside a record
# in a subdirectory count as the trial's own, but come last.
scalar_series <- function(survey, trials) {
  series <- take(survey$series, survey$series$kind == "scalar")
  series$trial <- trial_of(series$run, trials$run)
  is_beside_record <- series$run %in% trials$record & !series$run %in% trials$run
  series$metric <- metric_name(series$run, series$tag, series$trial)
  beside <- take(series, is_beside_record)
  beside$metric <- beside$tag
  bind_tables(list(series, beside))
}

# The points of a metric, each with the `id` of its trial.
metric_points <- function(survey, series, metric, trials) {
  series <- take(series, !is.na(series$trial))
  chosen <- c(which(series$metric == metric), which(series$metric == paste0(ray_prefix, metric)))
  if (length(chosen) == 0 && length(trials$run) > 0) {
    stop_unknown_metric(metric, series$metric)
  }
  chosen <- take(series, chosen[!duplicated(series$trial[chosen])])
  rows <- survey$rows
  id <- match(chosen$trial, trials$run)[match(survey$ids, chosen$id)]
  id[is_placeholder(rows$tag, rows$step, rows$value)] <- NA
  take(list(id = id, step = rows$step, value = rows$value), !is.na(id))
}

# Says where else the metric is, so that no training is passed over in silence.
inform_unscored <- function(series, metric, depth) {
  names <- paste0("/", within_run(series$run, series$tag))
  has_metric <- endsWith(names, paste0("/", metric))
  outside <- series$run[has_metric & is.na(series$trial)]
  if (length(outside) > 0) {
    inform_tfevents(
      "depth",
      sprintf("These runs have %s, but are in no trial: %s.", quoted(metric), list_names(outside)),
      if (is.null(depth)) {
        "Use `depth = 1` to count each subdirectory as a trial, with or without hyperparameters."
      } else {
        "Use a smaller `depth` to count them."
      }
    )
  }
}

stop_unknown_metric <- function(metric, metrics) {
  choices <- enumerate(quoted(sort(unique(metrics), method = "radix")), most = 50)
  stop_tfevents(
    "argument", sprintf("No trial has the `metric` %s.", quoted(metric)),
    if (length(metrics) > 0) sprintf("Use one of %s.", choices) else "They have no scalars."
  )
}
