# A directory that has been logged to before: what it holds so far, and how to add another's events.

# The `id` of a logdir's latest training, and the `run` and last `step` of each of its curves.
# Trials below it count for themselves.
latest_training <- function(logdir) {
  files <- list_event_files(logdir)
  # Other processes and callbacks make dated directories in it.
  files <- take(files, !is_dated(sub("/.*", "", files$run)))
  spans <- read_outline(files)$spans
  spans$training_id <- identify_trainings(spans)$id
  spans <- take(spans, !is_overtaken(spans$run))
  trials <- find_trials(spans)
  apart <- trials$run[trials$is_apart & !is.na(parent_run(trials$run))]
  spans <- take(spans, has_points(spans) & is.na(trial_of(spans$run, apart)))
  # What this process logged before it came to resume is no training yet.
  is_own <- parse_event_names(spans$path)$process %in% Sys.getpid()
  is_older <- !is_own | shows_training(spans)
  if (any(is_older)) {
    spans <- take(spans, is_older)
  }
  home <- match(spans$home, spans$home)
  latest <- take(spans, spans$training == extremes(spans$training, home, max)[home])
  id <- unless_na(latest$training_id[latest$home == "."][1])
  list(id = id, run = latest$directory, step = last_steps(latest))
}

# Which spans go beyond what describes a training: text, and values at step 0.
shows_training <- function(spans) {
  spans$last != 0 & !spans$kind %in% c("text", "mark") & !is_system(spans)
}

# The latest start record of a directory's own run, or NULL. It has the decoded `record` and its
# `wall_time`; who it is `by`, "trial", "fit" or "user"; and whether it `is_open`, with no end yet.
# `given` has the record's hyperparameters or, in a trial, those that the trial began with.
latest_start <- function(directory) {
  files <- files_below(directory)
  spans <- scan_spans(take(files, files$run == "."))
  last_of <- function(is_wanted) max(0, which(is_wanted))
  start <- last_of(is_record(spans, "start"))
  if (start == 0) {
    return(NULL)
  }
  record_at <- function(at) {
    tryCatch(
      decode_message("HParamsPluginData", spans$content[[at]])$session_start_info,
      tfevents_error = function(error) NULL
    )
  }
  record <- record_at(start)
  is_end <- is_record(spans, "end")
  # The code of a trial may log further start records.
  is_trial <- last_of(spans$is_session_info) > last_of(is_end[seq_len(start)])
  # Only log_hparams() names a group.
  by <- if (is_trial) "trial" else if (isTRUE(nzchar(record$group_name))) "user" else "fit"
  list(
    record = record, wall_time = spans$first_time[[start]], by = by,
    is_open = start > last_of(is_end),
    given = (if (is_trial) record_at(last_of(spans$is_session_info) - 1) else record)$hparams
  )
}

files_below <- function(directory) {
  list_event_files(if (dir.exists(directory)) directory else nullfile())
}

holds_values <- function(files) {
  # The first row of any other tag settles it, however large the files are.
  is_other <- function(tag) !tag %in% c(reserved_tags, session_info_tag)
  length(scan_files(files, n = 1, wants_tag = is_other)$rows$tag) > 0
}

has_trained <- function(directory, since = -Inf) {
  spans <- scan_spans(files_below(directory))
  any(shows_training(spans) & spans$last_time >= since)
}

# Moving -------------------------------------------------------------------------------------------

# Moves the event files in and below a directory to the same runs of another, where they come last.
# Other files stay, since the user's code may know their paths.
move_events <- function(from, to) {
  close_writers(from)
  close_writers(to)
  files <- files_below(from)
  for (i in seq_along(files$path)) {
    move_event_file(files$path[[i]], path_within(to, files$run[[i]]))
  }
  if (dir.exists(from)) {
    lapply(rev(list.dirs(from)[-1]), remove_if_empty)
  }
}

move_event_file <- function(path, directory) {
  target <- new_event_file(directory)
  with_io_errors("write", target, file.rename(path, target))
  note_written(target)
}

# The path of a closed file with no events, which the writer has named to sort after all others.
new_event_file <- function(directory) {
  our_files <- function() {
    list.files(directory, sprintf("[.]%d[.][0-9]+[.]v2$", Sys.getpid()), full.names = TRUE)
  }
  before <- our_files()
  write_messages(directory, "", "SessionLog", list())
  close_writers(directory)
  setdiff(our_files(), before)
}
