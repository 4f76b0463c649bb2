# Scoring trials by their metrics.

ray_prefix <- "ray/tune/"

# describe_trials(), with `scores`: the `best`, `best_step` and `last` of the first metric, then a
# column for each further one.
score_trials <- function(path, metrics, goal, depth) {
  files <- list_event_files(path)
  # One pass reads both the hyperparameters and every tag that a metric could mean.
  names <- paste0("/", c(metrics, paste0(ray_prefix, metrics, recycle0 = TRUE)), recycle0 = TRUE)
  survey <- survey_runs(files, function(tag) any(endsWith(names, paste0("/", tag))))
  trials <- find_trials(survey_ends(survey))
  if (!is.null(depth)) {
    trials <- trials_at_depth(trials, files, depth)
  }
  trials <- describe_trials(survey, trials)
  inform_ended_early(trials)
  inform_second_hparams(survey, trials)
  if (length(metrics) == 0) {
    return(trials)
  }

  series <- scalar_series(survey, trials)
  inform_unscored(series, metrics[[1]], depth)
  points <- metric_points(survey, series, metrics[[1]], trials)
  inform_restarted(trials$run[points$restarted], metrics[[1]])
  points$restarted <- NULL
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

# The current points of a metric, each with the `id` of its trial; and the ids of those that
# `restarted`, and so lost some.
metric_points <- function(survey, series, metric, trials) {
  series <- take(series, !is.na(series$trial))
  chosen <- c(which(series$metric == metric), which(series$metric == paste0(ray_prefix, metric)))
  if (length(chosen) == 0 && length(trials$run) > 0) {
    stop_unknown_metric(metric, series$metric)
  }
  chosen <- take(series, chosen[!duplicated(series$trial[chosen])])
  rows <- survey$rows
  id <- match(chosen$trial, trials$run)[match(survey$series$id, chosen$id)][survey$ids]
  # A value of another kind under the same tag is NA, where a scalar can only be NaN.
  is_other_kind <- function(at) is.na(rows$value[at]) & !is.nan(rows$value[at])
  id[is_placeholder(rows$tag, rows$step, rows$value)] <- NA
  at <- which(!is.na(id))
  at <- if (anyNA(rows$value[at])) at[!is_other_kind(at)] else at
  restarted <- integer()
  if (survey$has_repeats) {
    is_kept <- is_current(take(rows[c("run", "tag", "step")], at))
    restarted <- unique(id[at[!is_kept]])
    at <- at[is_kept]
  }
  c(take(list(id = id, step = rows$step, value = rows$value), at), list(restarted = restarted))
}

inform_restarted <- function(runs, metric) {
  if (length(runs) > 0) {
    inform_tfevents(
      "superseded", sprintf("The steps of %s go back in %s.", quoted(metric), list_names(runs)),
      "That counts as a restart, and the points that it superseded are not scored.",
      "If they were folds or repeats, give each a trial of its own."
    )
  }
}

# As when a script is run again with other settings, and logs to the same directory.
inform_second_hparams <- function(survey, trials) {
  starts <- take(survey$series, survey$series$tag == reserved_tags[["start"]])
  starts <- take(starts, starts$last != starts$first & starts$run %in% trials$record)
  settings_at <- function(rows) {
    lapply(sessions_at(survey, rows, "session_start_info", starts$run), function(session) {
      hparams <- from_proto_entries(session$hparams)
      hparams[order(as.character(names(hparams)), method = "radix")]
    })
  }
  is_same <- as.logical(mapply(identical, settings_at(starts$first), settings_at(starts$last)))
  if (!all(is_same)) {
    runs <- trials$run[match(starts$run[!is_same], trials$record)]
    inform_tfevents(
      "hparams",
      sprintf("These trials hold several sets of hyperparameters: %s.", list_names(runs)),
      "The first is shown, as in TensorBoard, but the metrics may be those of a later one.",
      "Give each training its own directory, as `with_trial()` does."
    )
  }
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
  is_refit <- has_metric & !is.na(series$trial) &
    sub(sprintf("^%s(-[0-9]+)?/", refit_run), "", series$metric) == metric & series$metric != metric
  if (any(is_refit)) {
    refits <- take(series, is_refit)
    inform_tfevents(
      "refit", sprintf("These trials hold several fits: %s.", list_names(refits$trial)),
      sprintf("Only the first was scored. For another, use %s.", quoted(refits$metric[[1]]))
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
