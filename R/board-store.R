# A board is an index that follows its log. The report, the live page and tail_logdir() all show
# one. Beside the tables of index.R, it has:
#
# | Table       | A row for each                                     | Made by          |
# |-------------|----------------------------------------------------|------------------|
# | `runs`      | run that is shown, in the order of their names     | update_runs()    |
# | `shown`     | series of those runs that has points               | update_runs()    |
# | `notes`     | trial of find_trials(), with its notes             | find_notes()     |
# | `trials`    | trial that is shown, as list_runs() describes it   | update_trials()  |
# | `diagnosis` | finding of diagnose_logdir()                       | diagnose_board() |
#
# The page asks for what has changed since the `version` that it has, so each of these raises that.

new_board <- function(logdir, wants_run = NULL, wants_tag = NULL) {
  board <- new_index(wants_run, wants_tag, follows = TRUE, inspects = TRUE)
  list2env(envir = board, list(
    logdir = logdir, last_run_id = 0, diagnosis = no_findings,
    archived = character(), # the names of the trials whose runs are left out
    undiagnosed = character(), # the trainings that have changed since their diagnosis
    trials_version = -1, # from which the trials were last made
    rests = list(trials = 0, running = 0, diagnosis = 0) # the time until which each job waits
  ))
}

# Finds which files have changed. It opens none.
relist_board <- function(board) {
  # Archiving a trial changes which runs there are, but no event file.
  if (!identical(file.size(board$notes$notes_path %||% character()), board$notes$notes_size)) {
    board$has_new_notes <- TRUE
  }
  logdir <- if (all(file.exists(board$logdir))) board$logdir else nullfile()
  notice_files(board, list_event_files(logdir))
}

# Reads whole runs until none is unread, or the time is up.
read_board <- function(board, seconds = Inf) {
  version <- board$version
  update_index(board, seconds)
  if (board$version > version || board$has_new_notes) {
    update_runs(board)
  }
}

read_whole_board <- function(board) {
  relist_board(board)
  read_board(board)
  board
}

# Runs ---------------------------------------------------------------------------------------------

# A run has its `name`, an `id` that it keeps, the `count` of its series, and the `version` in which
# any of them last came, changed or went.
update_runs <- function(board) {
  board$version <- board$version + 1
  trials <- find_trials(board$spans)
  board$notes <- c(trials, find_notes(board$spans, trials$run))
  board$has_new_notes <- FALSE
  names <- unique(files_of_runs(board$parts["run"], board$wants_run)$run)
  names <- union(names, board$series$run)
  trial <- trial_of(names, board$notes$trial)
  board$archived <- intersect(trial, board$notes$trial[board$notes$is_archived])
  names <- sort_again(names[!trial %in% board$archived], board$runs$name)
  shown <- take(board$series, board$series$run %in% names & board$series$count > 0)

  old <- board$runs %||% list(name = character(), id = double(), version = double(), count = 0)
  runs <- take(old, match(names, old$name))
  is_new <- is.na(runs$name)
  runs$id[is_new] <- board$last_run_id + seq_len(sum(is_new))
  board$last_run_id <- board$last_run_id + sum(is_new)
  run <- match(shown$run, names)
  count <- tabulate(run, length(names))
  has_news <- seq_along(names) %in% run[which(shown$version > runs$version[run])]
  is_changed <- is_new | has_news | count != runs$count
  runs$version[is_changed] <- board$version
  runs[c("name", "count")] <- list(names, count)

  changed <- c(names[is_changed], setdiff(old$name, names))
  board$undiagnosed <- union(board$undiagnosed, training_of(changed))
  board$runs <- runs
  board$shown <- shown
}

# Mostly they are the names that were `sorted` last time.
sort_again <- function(names, sorted) {
  if (all(names %in% sorted)) as.character(intersect(sorted, names)) else sort_names(names)
}

series_of_kind <- function(board, kinds) take(board$shown, board$shown$kind %in% kinds)

# The spans of the tags that start over again and again.
cycling_spans <- function(board) {
  spans <- take(board$spans, board$spans$cycles & board$spans$run %in% board$runs$name)
  take(spans, is_matched(spans$tag, board$wants_tag))
}

# The problems in the directories that hold its runs, each with that directory as its `run`.
shown_problems <- function(board) {
  problems <- board$problems
  problems$run <- board$files$run[match(problems$file, board$files$path)]
  directories <- board$parts$directory[board$parts$run %in% board$runs$name]
  is_wanted <- !problems$kind %in% c("label_encoding", "text_encoding", "two_kinds") |
    is_matched(problems$detail, board$wants_tag)
  take(problems, problems$run %in% directories & is_wanted)
}

damaged_runs <- function(board) {
  problems <- shown_problems(board)
  sort_names(problems$run[is_damage(problems)])
}

# Trials -------------------------------------------------------------------------------------------

trial_columns <- c(
  "run", "record", "status", "state", "owes_end", "was_killed", "has_fallback", "error", "started",
  "duration", "hparams", "code", "last_write", "last_step", "starts", "directory", "note", "labels",
  "is_archived"
)

# After any change, and now and then while a trial is running, as its process may have died. That
# decodes every record, so it then rests ten times as long, up to a few seconds.
update_trials <- function(board) {
  start <- now()
  may_have_died <- start >= board$rests$running && "running" %in% board$trials$state
  if (start < board$rests$trials || (board$trials_version == board$version && !may_have_died)) {
    return(invisible())
  }
  # The board says what is damaged in its own way.
  trials <- ignoring_damage(describe_trials(board, board$notes))
  shown <- intersect(trials$run, trial_of(board$runs$name, trials$run))
  shown <- sort_again(shown, board$trials$run)
  trials <- take(trials[trial_columns], match(shown, trials$run))
  if (!identical(trials, board$trials)) {
    board$trials <- trials
    board$version <- board$version + 1
  }
  board$trials_version <- board$version
  board$rests$trials <- now() + min(10 * (now() - start), now() - start + 3)
  board$rests$running <- board$rests$trials + 2
}

# Diagnosis ----------------------------------------------------------------------------------------

# Diagnoses at `most` so many of the trainings that have changed. Once it has caught up, it rests
# twenty times as long as that took, or a growing log would keep it busy.
diagnose_board <- function(board, most = Inf) {
  start <- now()
  if (length(board$undiagnosed) == 0 || start < board$rests$diagnosis) {
    return(invisible())
  }
  due <- board$undiagnosed[seq_along(board$undiagnosed) <= most]
  found <- diagnose_series(take(board$shown, training_of(board$shown$run) %in% due))
  is_outdated <- board$diagnosis$run %in% due
  if (!identical(found, take(board$diagnosis, is_outdated))) {
    diagnosis <- bind_tables(list(take(board$diagnosis, !is_outdated), found))
    board$diagnosis <- take(diagnosis, order(match(diagnosis$run, sort_names(diagnosis$run))))
    board$version <- board$version + 1
  }
  board$undiagnosed <- setdiff(board$undiagnosed, due)
  if (length(board$undiagnosed) == 0) {
    board$rests$diagnosis <- now() + 20 * (now() - start)
  }
}
