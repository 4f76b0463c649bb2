# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  runs <- board$runs[sort_names(as.character(names(board$runs)))]
  is_changed <- vapply(runs, `[[`, 1, "version") > since
  series <- all_series(board, gather(runs[is_changed], "ids"))
  tags <- unique(gather(series, "tag"))
  places <- run_places(as.character(names(runs)), board$trials)
  trials <- trials_content(board$trials)
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = length(board$unread),
    runs = runs_content(runs, is_changed, places),
    tags = list(name = as_strings(tags)),
    metrics = metrics_content(board, places),
    order = as_strings(sorted_words(board, trials)),
    kinds = as_strings(gather(series, "kind")),
    series = pack_table(c(
      list(
        id = gather(series, "id"), version = gather(series, "version"),
        run = match(gather(series, "run"), names(runs)) - 1,
        tag = match(gather(series, "tag"), tags) - 1
      ),
      facts_table(series)
    )),
    trials = trials,
    findings = findings_content(board),
    notes = as_strings(if (is_blank(board)) describe_logdir(board$logdir))
  )
}

is_blank <- function(board) length(board$unread) == 0 && all(lengths(board$series) == 0)

# For each `run`, its `trial` or NA; the `prefix` that goes before a tag to name its metric, such as
# "valid/"; and the `family` of runs that share a hue.
run_places <- function(runs, trials) {
  trial <- trial_of(runs, as.character(trials$run))
  own_name <- sub(".*/", "", runs)
  is_part <- !is.na(run_phase(runs)) | own_name %in% c("layers", "weights")
  is_beside_record <- runs %in% trials$record & !runs %in% trials$run
  prefix <- ifelse(is_part, paste0(own_name, "/"), "")
  prefix[!is.na(trial)] <- metric_name(runs, "", trial)[!is.na(trial)]
  list(
    run = runs, trial = trial, prefix = replace(prefix, is_beside_record, ""),
    family = ifelse(trial %in% c(NA, "."), ifelse(is_part, parent_run(runs), runs), trial),
    is_beside_record = is_beside_record, holds_layers = own_name == "layers"
  )
}

runs_content <- function(runs, is_changed, places) {
  list(
    id = I(as.double(gather(runs, "id"))), name = I(places$run),
    short = I(distinct_parts(places$run)), isChanged = I(unname(is_changed)),
    trial = as_strings(places$trial), prefix = as_strings(places$prefix),
    family = as_strings(places$family), isBesideRecord = I(places$is_beside_record)
  )
}

# Every metric, from the one that best suits a leaderboard on, with the `tag` of its chart.
metrics_content <- function(board, places) {
  series <- all_series(board)
  series <- series[gather(series, "kind") == "scalar"]
  facts <- facts_table(series)
  tag <- as.character(gather(series, "tag"))
  place <- take(places, match(gather(series, "run"), places$run))
  metric <- paste0(place$prefix, tag)
  is_first <- !duplicated(metric)
  names <- metric[is_first]
  id <- match(metric, names)

  is_layer <- place$holds_layers[is_first] & grepl("/", tag[is_first], fixed = TRUE)
  role <- replace(rep("layer", length(names)), !is_layer, metric_role(names[!is_layer]))
  trial <- match(place$trial, board$trials$run)
  is_scored <- !is.na(trial) & is.finite(facts$min)
  # As in read_trials(), other runs have no say in a metric that trials have.
  has_say <- !is.na(trial) | !id %in% id[!is.na(trial)]
  by_metric <- function(x, is_kept) split(x[is_kept], factor(id[is_kept], seq_along(names)))
  recorded <- by_metric(recorded_goals(list(run = place$run, tag = tag), board$climbs), has_say)
  trends <- by_metric(facts$trend, has_say & !has_failed(board$trials)[trial] %in% TRUE)
  goals <- Map(choose_goal, role, recorded, trends)
  basis <- gather(goals, "basis")
  # A metric that records its goal has a best point, whatever its name.
  goal <- gather(goals, "goal")
  role[basis == "record"] <- c(min = "loss", max = "score")[goal[basis == "record"]]

  share <- tabulate(id[is_scored], length(names)) / max(1, length(unique(trial[is_scored])))
  main <- which(!is_layer)
  layers <- match(sort_names(names[is_layer]), names)
  columns <- list(
    name = names, tag = common_tags(metric, tag)[is_first], role = role, goal = goal,
    isGuess = is_guess(basis)
  )
  rows <- c(main[order_metrics(names[main], role[main], share[main])], layers)
  lapply(take(columns, rows), function(column) I(c(logical(), column)))
}

# All the names and words that the page sorts: tags, their headings, and the texts of trials.
sorted_words <- function(board, trials) {
  tags <- unique(as.character(gather(all_series(board), "tag")))
  texts <- c(trials$run, trials$state, gather(trials$hparams, "strings"))
  words <- c(tags, sub("/.*", "", tags), texts)
  sort_names(words[!is.na(words)])
}
