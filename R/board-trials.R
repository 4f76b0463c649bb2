# A board's `trials`: a table of these columns, as list_runs() and read_trials() find them,
# with the `scope` in which each was found.

trial_columns <- c("run", "record", "state", "started", "duration", "hparams")

# Surveys the scopes that have changed, and those with a running trial, whose process may have died.
# That reads their files again, so it gets at most a tenth of the time.
update_trials <- function(board) {
  start <- now()
  last <- board$survey
  old <- board$trials
  running <- if (start >= last$running_again) old$scope[old$state == "running"]
  if (start < last$again || (last$version == board$version && length(running) == 0)) {
    return(invisible())
  }
  scope <- trial_scopes(board$runs)
  changed <- scope[gather(board$runs, "version") > last$version]
  shrunk <- old$scope[!old$record %in% names(board$runs)]
  is_surveyed <- !is.na(scope) & scope %in% c(changed, shrunk, running)

  trials <- survey_trials(board$runs[is_surveyed])
  trials$scope <- scope[match(trials$record, names(board$runs))]
  is_kept <- old$scope %in% scope[!is_surveyed]
  trials <- bind_tables(c(if (any(is_kept)) list(take(old, is_kept)), list(trials)))
  trials <- take(trials, match(sort_names(trials$run), trials$run))
  if (!identical(trials, old)) {
    board$trials <- trials
    board$version <- board$version + 1
  }
  again <- now() + 10 * (now() - start)
  board$survey <- list(version = board$version, again = again, running_again = again + 2)
}

# For each run, the outermost directory around it that may be a trial, or NA. A record that comes
# with a configuration may describe the directory above it: see find_trials().
trial_scopes <- function(runs) {
  names <- as.character(names(runs))
  has <- function(tag) vapply(runs, function(run) reserved_tags[[tag]] %in% run$records, TRUE)
  may_lift <- has("config") & names != "."
  scopes <- unique(replace(names, may_lift, parent_run(names[may_lift]))[has("start")])
  is_inner <- scopes != "." & !is.na(trial_of(parent_run(scopes), scopes))
  trial_of(names, scopes[!is_inner])
}

# The board says what is damaged in its own way.
survey_trials <- function(runs) {
  files <- bind_tables(c(list(list_event_files(nullfile())), lapply(runs, `[[`, "files")))
  suppressWarnings(classes = "tfevents_warning_damage", {
    described <- describe_runs(survey_runs(files), depth = 0)
  })
  lapply(take(described[trial_columns], !is.na(described$record)), unname)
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
    hparams = unname(Map(column, names(hparams), hparams))
  )
}

session_content <- function(run) list(session = row_text(run$session))
