# What the page knows of metrics: what each means, and which chart it is on.

# Every metric, from the one that best suits a leaderboard on, with the `tag` of its chart.
metrics_content <- function(board) {
  places <- run_places(board)
  series <- series_of_kind(board, "scalar")
  tag <- series$tag
  place <- take(places, match(series$run, places$run))
  metric <- paste0(place$prefix, tag)
  is_first <- !duplicated(metric)
  names <- metric[is_first]
  id <- match(metric, names)

  trial <- match(place$trial, board$trials$run)
  role <- remember(board, "roles", names, metric_role(names))
  goals <- metric_goals(series, id, role, has_failed(board$trials)[trial])
  goal <- gather(goals, "goal")
  basis <- gather(goals, "basis")

  is_layer <- is_layer_series(place$run[is_first], tag[is_first])
  is_cost <- is_system(list(run = place$run, tag = tag))[is_first]
  is_watchers <- sub(".*/", "", place$run[is_first]) == "watch"
  role[is_layer] <- "layer"
  role[is_cost | is_watchers] <- "bookkeeping"
  # A metric that records its goal has a best point, whatever its name.
  role[basis == "record"] <- names(role_goals)[match(goal[basis == "record"], role_goals)]

  is_scored <- !is.na(trial) & !series$gives_way & is.finite(series$min)
  share <- tabulate(id[is_scored], length(names)) / max(1, length(unique(trial[is_scored])))
  main <- which(!is_layer)
  layers <- match(sort_names(names[is_layer]), names)
  charts <- common_tags(metric, tag)[is_first]
  charts[main] <- without_phases(charts[main])
  columns <- list(
    name = names, tag = charts, role = role, goal = goal,
    phase = replace(integer(length(names)), main, phase_number(metric_phase(names[main]))),
    isTraining = replace(logical(length(names)), main, metric_phase(names[main]) %in% "train"),
    isGuess = is_guess(basis), isCost = is_cost,
    isFraction = is_layer & grepl("^(dead|saturated(_outputs)?|zero_gradients)/", tag[is_first])
  )
  rows <- c(main[order_metrics(names[main], role[main], share[main])], layers)
  lapply(take(columns, rows), function(column) I(c(logical(), column)))
}

# For each metric, what choose_goal() makes of its `role` and of the series with its `id`. A series
# `has_failed` with its trial, and has NA if it is in none. As in read_trials(), such a series has
# no say in a metric that trials have.
metric_goals <- function(series, id, role, has_failed) {
  has_say <- !is.na(has_failed) | !id %in% id[!is.na(has_failed)]
  is_sound <- has_say & !series$gives_way & !has_failed %in% TRUE
  by_metric <- function(x, is_kept) split(x[is_kept], factor(id[is_kept], seq_along(role)))
  Map(choose_goal, role, by_metric(series$goal, has_say), by_metric(series$trend, is_sound))
}

# For each series that the board shows.
is_best_at_zero <- function(board, metrics) {
  names <- metrics$name[metrics$goal == "zero"]
  is_scalar <- board$shown$kind == "scalar"
  if (length(names) > 0) is_scalar & metric_of(board, board$shown) %in% names else is_scalar & FALSE
}

# For the series that are wanted, the value that is `nearest` to zero, and its step. Else NA.
nearest_to_zero <- function(series, is_wanted) {
  points <- bind_points(take(series, is_wanted))
  ids <- rep.int(which(is_wanted), series$count[is_wanted])
  best <- find_landmarks(points, "zero", ids)$best[seq_along(is_wanted)]
  list(nearest = points$value[best], nearestStep = points$step[best])
}

# "train.loss" and "valid.loss" share the chart "loss", and so do "loss" and "val_loss". A tag that
# would be alone on such a chart stays as it is.
without_phases <- function(tags) {
  distinct <- unique(tags)
  phase <- paste(phase_words, collapse = "|")
  pattern <- sprintf("(?i)(?<![[:alnum:]])(?:%1$s)[/._ -](?=.)|(?<=.)[/._ -](?:%1$s)$", phase)
  bare <- sub(pattern, "", distinct, perl = TRUE)
  is_shared <- bare %in% bare[duplicated(bare)]
  is_shared[is_shared] <- !is.na(metric_phase(distinct[is_shared]))
  ifelse(is_shared, bare, distinct)[match(tags, distinct)]
}
