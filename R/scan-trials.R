# What the log says of each trial: its hyperparameters, how it ended, and when it ran.

# One pass over the files, which keeps only the scalars that `wants_tag`. Returns the scan of
# read_trainings(), with the `files` in their parts; the `series`, each with its `id`, `run`, `tag`,
# `kind` and `description`; and the `ids` of the rows.
survey_runs <- function(files, wants_tag = function(tag) FALSE) {
  survey <- read_trainings(files, kinds = "scalar", wants_tag = wants_tag)
  climbs <- survey$climbs
  climbs$id <- climb_series(climbs)
  survey$ids <- climbs$id[survey$row_climbs]
  series <- take(climbs[c("id", "run", "tag", "kind", "description", "rank")], has_points(climbs))
  series <- take(series, order(series$rank))
  survey$series <- take(series, !duplicated(series$id))
  survey$files <- file_parts(files, climbs)
  survey
}

# Adds to `trials`, a table of `run` and `record` as find_trials() gives:
# - `hparams`, a list of the entries of each, and the `status` and `error` that it recorded;
# - `state`, as in list_runs(), whether it `owes_end`, and `was_killed` if it stopped without that;
# - `duration`; `started` and `last_write`, the times of its first and last value; and `last_step`.
# `survey` needs only its `climbs` and `files`.
describe_trials <- function(survey, trials = find_trials(survey$climbs)) {
  count <- length(trials$run)
  climbs <- take(survey$climbs, order(survey$climbs$id))
  climbs$trial <- match(trial_of(climbs$run, trials$run), trials$run)
  records <- trial_records(climbs, trials$record)
  climbs <- take(climbs, !is.na(climbs$trial))
  own <- take(climbs, !climbs$is_borrowed)
  points <- take(own, has_points(own))

  # PyTorch, tensorboardX, Lightning and Ray state no times, and write both records at one moment.
  # Lightning does that before it trains.
  last_curve <- extremes(points$last_time, replace(points$trial, points$steps == 1, NA), max, count)
  is_early <- records$stated_end == 0 & last_curve > records$end_time
  has_ended <- records$status %in% c("success", "failure") & !is_early %in% TRUE
  trials$status <- replace(records$status, !has_ended, "unfinished")
  trials$last_write <- extremes(own$last_time, own$trial, max, count)
  trials$state <- trial_states(trials, survey$files, records$owes_end)
  trials$was_killed <- trials$state == "stopped" & records$owes_end
  c(trials, records[c("hparams", "error", "owes_end")], list(
    duration = training_seconds(own, records, count),
    started = extremes(own$first_time, own$trial, min, count),
    last_step = as_steps_column(extremes(last_steps(points), points$trial, max, count))
  ))
}

as_steps_column <- function(steps) {
  if (all(abs(steps) <= .Machine$integer.max, na.rm = TRUE)) as.integer(steps) else steps
}

# What the records in each of these runs say. A training that was resumed has the hyperparameters
# that it was last given, and only what follows its last start tells how it ended.
trial_records <- function(climbs, runs) {
  climbs <- take(climbs, climbs$is_bookkeeping & climbs$run %in% runs)
  of <- match(climbs$run, runs)
  starts <- which(is_record(climbs, "start"))
  last_of <- function(at) rev(at)[match(seq_along(runs), rev(of[at]))]
  last_start <- last_of(starts)
  latest <- function(name) last_of(which(is_record(climbs, name) & seq_along(of) > last_start[of]))
  end_at <- latest("end")

  sessions <- decode_sessions(take(climbs, starts), "session_start_info")
  entries <- lapply(sessions, `[[`, "hparams")
  hparams <- entries[match(last_start, starts)]
  for (i in unique(of[starts][duplicated(of[starts])])) {
    all <- concatenate(entries[of[starts] == i])
    keys <- vapply(all, `[[`, "", "key")
    hparams[i] <- list(rev(all)[match(unique(keys), rev(keys))])
  }
  end <- decode_sessions(take(climbs, end_at), "session_end_info")
  stated_start <- member_of(sessions, "start_time_secs", 0)
  # log_hparams() and TensorFlow name a group, and no end is expected of them.
  is_promise <- stated_start > 0 & !nzchar(member_of(sessions, "group_name", ""))
  list(
    hparams = hparams, error = read_errors(take(climbs, latest("error"))),
    status = member_of(end, "status", "unfinished"), end_time = climbs$first_time[end_at],
    stated_start = stated_start[match(seq_along(runs), of[starts])],
    stated_end = member_of(end, "end_time_secs", 0),
    owes_end = seq_along(runs) %in% of[starts][is_promise]
  )
}

# The time for which any process was at work on each trial. The wait for a worker does not count,
# nor that between a crash and the resume.
training_seconds <- function(climbs, records, count) {
  names <- parse_event_names(climbs$path)
  spell <- row_ids(list(climbs$trial, names$origin, climbs$bout))
  limit <- function(name, times, which) {
    is_stated <- is_record(climbs, name) & records$stated_start[climbs$trial] > 0
    stated <- extremes(times[is_stated], spell[is_stated], which, max(0, spell))
    ifelse(is.na(stated), extremes(times, spell, which), stated)
  }
  from <- limit("start", climbs$first_time, min)
  spells <- list(
    trial = climbs$trial[!duplicated(spell)], from = from,
    to = pmax(from, limit("end", climbs$last_time, max))
  )
  is_work <- seq_along(from) %in% spell[!climbs$is_bookkeeping] & spells$to > from
  # One that logged only a result has no better measure than all its time.
  is_brief <- !spells$trial %in% spells$trial[is_work]
  spells$to[is_brief] <- extremes(spells$to, spells$trial, max)[spells$trial[is_brief]]
  spells <- take(spells, is_work | is_brief)
  spells <- take(spells, order(spells$trial, spells$from))
  if (anyDuplicated(spells$trial)) {
    covered <- stats::ave(spells$to, spells$trial, FUN = cummax)[previous_of(spells$trial)]
    spells$from <- pmin(pmax(spells$from, covered, na.rm = TRUE), spells$to)
  }
  seconds <- c(rowsum(spells$to - spells$from, spells$trial))
  seconds[match(seq_len(count), unique(spells$trial))]
}

# A status where there is one, and else what the processes on this machine tell.
trial_states <- function(trials, files, owes_end) {
  files$trial <- match(trial_of(files$run, trials$run), trials$run)
  files <- take(files, trials$status[files$trial] %in% "unfinished" & !files$is_borrowed)
  about <- parse_event_names(files$path)
  owes <- owes_end[files$trial]
  is_left <- !files$is_last | (rested_at(about$process) > trials$last_write[files$trial]) %in% TRUE
  is_asked <- about$is_local & (owes | !is_left)
  writer <- rep("dead", length(owes))
  writer[is_asked] <- writer_states(files$path[is_asked], take(about, is_asked))
  # start_trial() closes its file, so that any process can go on. Until one does, the trial is its.
  is_waiting <- writer == "closed" & owes & tabulate(files$trial)[files$trial] == 1

  newest_first <- order(about$made, decreasing = TRUE)
  is_local <- about$is_local[newest_first][match(seq_along(owes_end), files$trial[newest_first])]
  states <- replace(trials$status, trials$status == "unfinished", "unknown")
  states[is_local %in% TRUE] <- "stopped"
  replace(states, files$trial[writer == "open" | is_waiting], "running")
}

member_of <- function(messages, name, absent) {
  values <- lapply(messages, `[[`, name)
  values[lengths(values) == 0] <- absent
  c(absent[0], unlist(values))
}

# The text of each of these climbs, or NA.
read_errors <- function(climbs) {
  read <- function(payload) {
    tryCatch(text_value(payload)[1], tfevents_error = function(error) NA_character_)
  }
  at <- which(!is.na(climbs$path))
  payloads <- read_payloads(first_values(take(climbs, at)))
  replace(rep(NA_character_, length(climbs$path)), at, vapply(payloads, read, ""))
}

# As read_payloads() takes them.
first_values <- function(climbs) c(list(file = climbs$path), climbs[c("offset", "index")])

# The hparams records that these climbs are. NULL where one is NA.
decode_sessions <- function(climbs, kind) {
  decode <- function(content) decode_message("HParamsPluginData", content)[[kind]]
  decode_or_warn <- function(content, run) {
    tryCatch(decode(content), tfevents_error = function(error) {
      warn_tfevents("damage", sprintf("Skipped a malformed hparams record of %s.", quoted(run)))
      NULL
    })
  }
  # A handler for each record would take as long as decoding it.
  tryCatch(
    lapply(climbs$content, decode),
    tfevents_error = function(error) Map(decode_or_warn, climbs$content, climbs$run)
  )
}
