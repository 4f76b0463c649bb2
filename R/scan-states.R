# Whether a trial that has recorded no end is still running.

# The `state` of each of the `trials`: see list_runs(). `parts` are those of the index, and `spans`
# have the position of their `trial`.
trial_states <- function(trials, parts, spans, owes_end) {
  parts$trial <- match(trial_of(parts$run, trials$run), trials$run)
  parts <- take(parts, trials$status[parts$trial] %in% "unfinished" & !parts$is_borrowed)
  parts <- c(parts, parse_event_names(parts$path))
  newest_first <- take(parts, order(parts$made, decreasing = TRUE))
  was_last_here <- !is.na(newest_first$process[match(seq_along(owes_end), newest_first$trial)])

  states <- replace(trials$status, trials$status == "unfinished", "unknown")
  states[was_last_here | trials$status == "unknown"] <- "stopped"
  states[parts$trial[is_in_use(parts, trials$last_write, owes_end)]] <- "running"
  is_elsewhere <- states == "unknown" & owes_end
  if (any(is_elsewhere)) {
    states[is_elsewhere & keeps_pace(spans, trials$last_write)] <- "running"
  }
  states
}

# Whether a process on this machine is at work on each of the parts.
is_in_use <- function(parts, last_write, owes_end) {
  owes_end <- owes_end[parts$trial]
  # A process keeps a file open after it has gone on to another training, or back to the prompt.
  has_rested <- (rested_at(parts$process) > last_write[parts$trial]) %in% TRUE
  is_asked <- !is.na(parts$process) & (owes_end | (parts$is_last & !has_rested))
  writer <- rep("dead", length(is_asked))
  writer[is_asked] <- writer_states[.Call(ffi_writer_states, parts$path[is_asked]) + 1]
  # start_trial() closes its file, so that any process can go on. Until one does, the trial is its.
  is_only_file <- tabulate(parts$trial)[parts$trial] == 1
  writer == "has_open" | (writer == "has_closed" & owes_end & is_only_file)
}

# As in src/core/file_writer.h.
writer_states <- c("dead", "has_closed", "has_open")

# When each process was last known to be doing no training, or -Inf. This one is here to ask, and
# the session that started the board's server notes each return to its prompt.
rested_at <- function(processes) {
  session <- the$session
  times <- ifelse(processes %in% Sys.getpid(), Inf, -Inf)
  if (!is.null(session) && file.exists(session$path)) {
    times[processes %in% session$process] <- max(-Inf, readBin(session$path, "double"))
  }
  times
}

# A trial on another machine may be silent for so many of the gaps in its slowest curve. The seconds
# allow for clocks that differ, and for mounts that show a file late.
silence_allowed <- list(gaps = 3, seconds = 120)

keeps_pace <- function(spans, last_write) {
  gaps <- (spans$last_time - spans$first_time) / pmax(1, spans$values - 1)
  # On a mounted bucket, a slow curve has each of its points in another file.
  pauses <- spans$first_time - spans$last_time[previous_of(series_ids(spans))]
  gaps <- pmax(gaps, replace(pauses, is_record(spans, "start"), NA), na.rm = TRUE)
  pace <- extremes(gaps, spans$trial, max, length(last_write))
  is_recent <- now() - last_write < silence_allowed$gaps * pace + silence_allowed$seconds
  is_copy <- startsWith(parse_event_names(spans$path)$origin, "anonymous")
  is_recent %in% TRUE & !seq_along(pace) %in% spans$trial[is_copy]
}
