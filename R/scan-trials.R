# What the log says of each trial: its hyperparameters, how it ended, and when it ran.

# One pass over the files, which keeps only the ends of each series but those of `wants_tag`.
# Returns the scan, with the `files`; the `series`, each with its `id`, `run`, `tag` and `kind` and
# the rows of its `first` and `last` value; and the `ids` of the rows.
survey_runs <- function(files, wants_tag = function(tag) FALSE) {
  is_wanted <- function(tag) tag %in% reserved_tags || wants_tag(tag)
  survey <- read_files(files, wants_tag = is_wanted, other_ends = TRUE, details = TRUE)
  ids <- survey$ids <- series_ids(survey$rows)
  # Series are numbered as they appear, so each starts where the highest id so far goes up.
  stretches <- tabulate(cummax(ids), max(0L, ids))
  first <- last <- cumsum(stretches) - stretches + 1L
  last[ids] <- seq_along(ids)
  survey$series <- c(
    take(survey$rows[c("run", "tag")], first), list(id = ids[first], first = first, last = last)
  )
  survey$series$kind <- row_kinds(survey, first)
  survey$files <- files
  survey
}

# The first and last row of each series, in the order of the file.
survey_ends <- function(survey) {
  take(survey$rows, sort(union(survey$series$first, survey$series$last)))
}

# Adds to `trials`, a table of `run` and `record` as find_trials() gives:
# - `status`, `error`, `duration` and `hparams`, a list of the entries of each;
# - `started` and `last_write`, the times of the first and last value in its runs, and `last_step`;
# - `ended_early`, if it went on training after it was marked as ended.
describe_trials <- function(survey, trials = find_trials(survey_ends(survey))) {
  trials <- c(trials, trial_spans(survey_ends(survey), trials$run))
  # As in TensorBoard, only a run's first start and first end count.
  first_row <- function(tag) {
    wanted <- list(run = trials$record, tag = rep(reserved_tags[[tag]], length(trials$record)))
    survey$series$first[match_series(wanted, survey$series)]
  }
  end_row <- first_row("end")
  start <- sessions_at(survey, first_row("start"), "session_start_info", trials$run)
  end <- sessions_at(survey, end_row, "session_end_info", trials$run)

  status <- member_of(end, "status", "unfinished")
  trials$status <- replace(status, !status %in% c("success", "failure"), "unfinished")
  trials$error <- read_errors(survey, first_row("error"))
  trials$hparams <- lapply(start, `[[`, "hparams")

  # PyTorch, tensorboardX, Lightning and Ray state no times, and write both records at one moment.
  end_time <- member_of(end, "end_time_secs", 0)
  start_time <- member_of(start, "start_time_secs", 0)
  is_stated <- start_time > 0 & end_time > 0
  duration <- ifelse(is_stated, end_time - start_time, trials$last_write - trials$started)
  trials$duration <- replace(as.double(duration), is.na(end_row) & !is.na(trials$record), NA)
  goes_on <- trials$last_write > survey$rows$wall_time[end_row] + 1
  trials$ended_early <- !is_stated & goes_on %in% TRUE
  trials
}

member_of <- function(messages, name, absent) {
  values <- lapply(messages, `[[`, name)
  values[lengths(values) == 0] <- absent
  c(absent[0], unlist(values))
}

trial_spans <- function(rows, trials) {
  trial <- match(trial_of(rows$run, trials), trials)
  extreme <- function(values, rows, decreasing) {
    rows <- rows[order(values[rows], decreasing = decreasing, method = "radix")]
    values[rows[match(seq_along(trials), trial[rows])]]
  }
  is_last <- !duplicated(series_ids(rows), fromLast = TRUE)
  list(
    started = extreme(rows$wall_time, seq_along(trial), decreasing = FALSE),
    last_write = extreme(rows$wall_time, seq_along(trial), decreasing = TRUE),
    last_step = extreme(rows$step, which(is_last & !is_bookkeeping(rows)), decreasing = TRUE)
  )
}

read_errors <- function(survey, rows) {
  attached <- survey$details$attached
  at <- match(rows, attached$row)
  read <- function(payload) {
    tryCatch(text_value(payload)[1], tfevents_error = function(error) NA_character_)
  }
  errors <- rep(NA_character_, length(rows))
  replace(errors, !is.na(at), vapply(read_payloads(take(attached, at[!is.na(at)])), read, ""))
}

inform_ended_early <- function(trials) {
  runs <- trials$run[trials$ended_early]
  if (length(runs) > 0) {
    inform_tfevents(
      "status", sprintf("These trials went on after their end record: %s.", list_names(runs)),
      "Lightning records success at the start, so it does not tell whether they finished."
    )
  }
}

# The hparams records in these rows of a survey, one for each of the runs. NULL where a row is NA.
sessions_at <- function(survey, rows, kind, runs) {
  contents <- survey$details$metadata$plugin_content[survey$details$metadata_id[rows]]
  decode <- function(content) decode_message("HParamsPluginData", content)[[kind]]
  decode_or_warn <- function(content, run) {
    tryCatch(decode(content), tfevents_error = function(error) {
      warn_tfevents("damage", sprintf("Skipped a malformed hparams record of %s.", quoted(run)))
      NULL
    })
  }
  # A handler for each record would take as long as decoding it.
  tryCatch(
    lapply(contents, decode),
    tfevents_error = function(error) Map(decode_or_warn, contents, runs)
  )
}
