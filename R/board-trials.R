# A board's `trials`: a table of these columns, as list_runs() and read_trials() find them.

trial_columns <- c(
  "run", "record", "status", "state", "owes_end", "was_killed", "error", "started", "duration",
  "hparams"
)

# After any change, and now and then while a trial is running, as its process may have died. That
# decodes every record, so it gets at most a tenth of the time.
update_trials <- function(board) {
  start <- now()
  last <- board$survey
  is_running <- start >= last$running_again && "running" %in% board$trials$state
  if (start < last$again || (last$version == board$version && !is_running)) {
    return(invisible())
  }
  survey <- list(climbs = board$climbs, files = board$parts)
  # The board says what is damaged in its own way.
  trials <- suppressWarnings(describe_trials(survey), classes = "tfevents_warning_damage")
  shown <- trial_of(as.character(names(board$runs)), trials$run)
  trials <- take(trials[trial_columns], match(sort_names(intersect(trials$run, shown)), trials$run))
  if (!identical(trials, board$trials)) {
    board$trials <- trials
    board$version <- board$version + 1
  }
  again <- now() + 10 * (now() - start)
  board$survey <- list(version = board$version, again = again, running_again = again + 2)
}

trials_content <- function(trials) {
  column <- function(name, values) {
    if (is.numeric(values)) {
      is_missing <- is.na(values) & !is.nan(values)
      list(name = name, numbers = pack_numbers(values), missing = I(which(is_missing) - 1))
    } else {
      list(name = name, strings = as_strings(values))
    }
  }
  runs <- as.character(trials$run)
  hparams <- hparam_columns(trials$hparams)
  list(
    run = I(runs), short = I(distinct_parts(runs)), state = as_strings(trials$state),
    started = pack_numbers(trials$started), duration = pack_numbers(trials$duration),
    hasFailed = I(has_failed(trials)), isUnderWay = I(is_under_way(trials)),
    hasRecord = I(!is.na(trials$record)),
    varied = as_strings(names(hparams)[varies(take(hparams, !is.na(trials$record)))]),
    hparams = unname(Map(column, names(hparams), hparams))
  )
}

session_content <- function(run) list(session = row_text(run$session))
