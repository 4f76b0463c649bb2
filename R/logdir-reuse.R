# Going on in a directory that has been logged to.

# The latest start record of a directory's own run, or NULL. It has the decoded `record` and its
# `wall_time`; who it is `by`, "trial", "fit" or "user"; and whether it `is_open`, with no end yet.
latest_start <- function(directory) {
  files <- files_below(directory)
  climbs <- scan_climbs(take(files, files$run == "."))
  last_of <- function(is_wanted) max(0, which(is_wanted))
  start <- last_of(is_record(climbs, "start"))
  if (start == 0) {
    return(NULL)
  }
  record <- tryCatch(
    decode_message("HParamsPluginData", climbs$content[[start]])$session_start_info,
    tfevents_error = function(error) NULL
  )
  is_end <- is_record(climbs, "end")
  # The code of a trial may log further start records.
  is_trial <- last_of(climbs$is_session_info) > last_of(is_end[seq_len(start)])
  # Only log_hparams() names a group.
  by <- if (is_trial) "trial" else if (isTRUE(nzchar(record$group_name))) "user" else "fit"
  list(
    record = record, wall_time = climbs$first_time[[start]], by = by,
    is_open = start > last_of(is_end)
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

# Which climbs go beyond what describes a training: text, and values at step 0.
shows_training <- function(climbs) climbs$last != 0 & !climbs$kind %in% c("text", "mark")

has_trained <- function(directory, since = -Inf) {
  climbs <- scan_climbs(files_below(directory))
  any(shows_training(climbs) & climbs$last_time >= since)
}

# Moves the event files in and below a directory to the same runs of another, where they come last.
# Other files stay, since the user's code may know their paths.
move_events <- function(from, to) {
  close_writers(from)
  close_writers(to)
  files <- files_below(from)
  for (i in seq_along(files$path)) {
    target <- new_event_file(path_within(to, files$run[[i]]))
    with_io_errors("write", target, file.rename(files$path[[i]], target))
    note_written(target)
  }
  if (dir.exists(from)) {
    lapply(rev(list.dirs(from)[-1]), remove_if_empty)
  }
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
