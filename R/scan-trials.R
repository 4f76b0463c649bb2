# What the log says of each trial: which runs make it, its hyperparameters, when it ran and how it
# ended.

# Finding trials -----------------------------------------------------------------------------------

# The trials among the spans. Each has its `run`, the run that holds its `record` of
# hyperparameters, or NA, and whether it `is_apart` from the logdir above it. Only start_trial()
# makes one so; the others may be that logdir's train or valid.
find_trials <- function(spans) {
  columns <- c("run", "tag", "kind", "first", "last", "is_session_info")
  spans <- take(spans[columns], order(spans$rank))
  records <- unique(spans$run[is_record(spans, "start")])
  of_python <- records[is_from_python(records, spans)]
  theirs <- take(spans, spans$run %in% of_python)
  with_curves <- intersect(of_python, theirs$run[is_in_curve(theirs)])
  is_of_parent <- describes_parent(records, setdiff(of_python, with_curves), spans$run)
  runs <- replace(records, is_of_parent, parent_run(records[is_of_parent]))
  pending <- pending_trials(spans, runs, runs[is_of_parent | records %in% with_curves])
  records <- c(records, rep(NA, length(pending)))
  list(
    run = c(runs, pending), record = records,
    is_apart = records %in% spans$run[spans$is_session_info]
  )
}

# Ray and most PyTorch scripts write the hyperparameters last. Until then, a trial is known by Ray's
# tags, or as a directory with scalars beside the `finished` ones.
pending_trials <- function(spans, trials, finished) {
  loose <- take(spans[c("run", "tag")], spans$kind == "scalar" & !is_overtaken(spans$run))
  loose <- take(loose, is.na(trial_of(loose$run, trials)))
  sweeps <- setdiff(parent_run(finished), NA)
  around <- with_runs_above(loose$run)
  siblings <- setdiff(trial_of(loose$run, around[parent_run(around) %in% sweeps]), NA)
  of_ray <- loose$run[startsWith(loose$tag, ray_prefix)]
  pending <- union(siblings[is.na(run_phase(siblings))], of_ray)
  setdiff(pending, trial_of(trials, pending))
}

# add_hparams() of PyTorch and tensorboardX writes a configuration, the record and one value for
# each metric to a subdirectory, by default named by the time. The curves are in the one above.
# `of_python` are the `records` that such writers made, less those with curves of their own.
describes_parent <- function(records, of_python, runs) {
  parents <- parent_run(records)
  is_candidate <- records %in% of_python & !is.na(parents)
  is_named_by_time <- grepl("(^|/)[0-9]{10}[.][0-9]+$", records, perl = TRUE)
  enclosing <- trial_of(records, parents[is_candidate])
  is_alone <- !parents %in% c(enclosing[duplicated(enclosing)], records)
  is_candidate & (parents %in% runs | is_named_by_time) & is_alone
}

# The trials that the directories at a depth make. The `record` of each is that of the only trial in
# or below it, or of the directory's own, or else NA.
trials_at_depth <- function(trials, files, depth) {
  runs <- setdiff(directory_at_depth(files, depth), NA)
  within <- trial_of(trials$run, runs)
  is_only <- !within %in% within[duplicated(within)] | trials$run == within
  list(run = runs, record = trials$record[which(is_only)][match(runs, within[which(is_only)])])
}

# For each `trial`: its `directory`, the `training_id` by which its notes are named, their path and
# size, and what read_notes() gives.
find_notes <- function(spans, trials, ids = identify_trainings(spans)) {
  at <- match(trials, trial_of(replace(spans$run, is_overtaken(spans$run), NA), trials))
  trainings <- c(spans[c("run", "path", "training")], ids)
  home <- match(spans$home, spans$home)
  trainings$last <- extremes(spans$training * !trainings$is_stamped, home, max)[home]
  trainings <- take(trainings, at)
  directory <- directory_of_run(trainings, trials)
  paths <- replace(notes_path(directory, trainings$id), is.na(directory), NA)
  sizes <- file.size(paths)
  notes <- read_notes(replace(paths, is.na(sizes), NA), numbered_notes(directory, trainings))
  about <- list(trial = trials, directory = directory, training_id = trainings$id)
  c(about, list(notes_path = paths, notes_size = sizes), notes)
}

# The runs of the spans that lie in an archived trial, each named by that trial.
archived_runs <- function(spans) {
  if (any(is_record(spans, "start"))) {
    trials <- find_trials(spans)$run
    archived <- trials[find_notes(spans, trials)$is_archived]
    if (length(archived) > 0) {
      runs <- unique(spans$run)
      named(runs, trial_of(runs, trials))[trial_of(runs, trials) %in% archived]
    }
  }
}

# Each file lies in or below its run.
directory_of_run <- function(files, runs) {
  up <- run_depth(files$run) - run_depth(runs) + !dir.exists(files$path)
  paths <- files$path
  for (level in seq_len(max(0, up))) {
    paths[up >= level] <- dirname(paths[up >= level])
  }
  paths
}

# Describing trials --------------------------------------------------------------------------------

# Those columns of the spans that tell when a trial ran, and how far it came.
timing_columns <- c(
  "trial", "run", "tag", "kind", "path", "spell", "stated", "is_bookkeeping", "values", "steps",
  "first", "last", "stride", "first_time", "last_time", "replaced_from", "overtaken_from"
)

# Adds to `trials`, a table of `run` and `record` as find_trials() gives:
# - `hparams`, a list of the entries of each, and the `status` and `error` that it recorded;
# - `code`, the version of the code that it last ran, or NA;
# - `state`, as in list_runs(), whether it `owes_end`, and `was_killed` if it stopped without that;
# - whether it `has_fallback`: a score that came after its end, as mlr3 gives one after a failure;
# - `duration`; `started` and `last_write`, the times of its first and last value; and `last_step`;
# - `starts`, the times in its start records, by which its journals are named.
describe_trials <- function(index, trials = find_trials(index$spans)) {
  count <- length(trials$run)
  spans <- index$spans
  spans$trial <- match(trial_of(spans$run, trials$run), trials$run)
  records <- trial_records(spans, trials$record)
  is_theirs <- !is.na(spans$trial) & !is_overtaken(spans$run)
  own <- take(spans[timing_columns], which(is_theirs & !spans$is_borrowed))
  points <- take(own, which(has_points(own)))

  # A record with no status reads as "unknown" too, but those of this package state their time.
  is_unknown <- records$status == "unknown" & records$stated_end > 0
  has_status <- records$status %in% c("success", "failure") | is_unknown
  has_ended <- has_status & is_end_supported(points, records)
  trials$status <- replace(records$status, !has_ended, "unfinished")
  trials$last_write <- extremes(own$last_time, own$trial, max, count)
  trials$state <- trial_states(trials, index$parts, records$owes_end)
  is_elsewhere <- trials$state == "unknown" & records$owes_end
  if (any(is_elsewhere)) {
    trials$state[is_elsewhere & keeps_pace(own, trials$last_write)] <- "running"
  }
  trials$was_killed <- trials$state == "stopped" & records$owes_end & !has_ended
  is_late_score <- points$kind %in% "scalar" & points$steps == 1 & points$last == 0 &
    points$first_time > records$end_time[points$trial]
  trials$has_fallback <- seq_len(count) %in% points$trial[which(is_late_score)]
  last_step <- extremes(last_steps(points), points$trial, max, count)
  c(trials, records[c("hparams", "code", "error", "owes_end", "starts")], list(
    duration = training_seconds(take(own, !is_mark(own)), records, count),
    started = extremes(own$first_time, own$trial, min, count),
    last_step = narrow_steps(last_step)
  ))
}

# PyTorch, tensorboardX, Lightning and Ray state no times, and write "success" with every record.
# Lightning does that before it trains. So such an end counts only if it has a result to show, and
# no curve goes on after it.
is_end_supported <- function(points, records) {
  trials <- seq_along(records$status)
  end_time <- records$end_time[points$trial]
  is_result <- ifelse(is.na(points$stated), points$first_time <= end_time, points$stated == "after")
  is_later_curve <- is_in_curve(points) & is.na(points$stated) & points$last_time > end_time
  has_result <- trials %in% points$trial[which(is_result)]
  records$stated_end > 0 | (has_result & !trials %in% points$trial[which(is_later_curve)])
}

# What the records in each of these runs say. A training that was resumed has the hyperparameters
# that it was last given, and only what follows its last start tells how it ended.
trial_records <- function(spans, runs) {
  rows <- which(spans$tag %in% reserved_tags & spans$run %in% runs)
  columns <- c("run", "tag", "path", "offset", "index", "content", "first_time")
  spans <- take(spans[columns], rows[order(spans$id[rows])])
  of <- match(spans$run, runs)
  starts <- which(is_record(spans, "start"))
  last_of <- function(at) rev(at)[match(seq_along(runs), rev(of[at]))]
  last_start <- last_of(starts)
  latest <- function(name) last_of(which(is_record(spans, name) & seq_along(of) > last_start[of]))
  end_at <- latest("end")

  sessions <- decode_sessions(take(spans, starts), "session_start_info")
  entries <- lapply(sessions, `[[`, "hparams")
  hparams <- entries[match(last_start, starts)]
  for (i in unique(of[starts][duplicated(of[starts])])) {
    all <- concatenate(entries[of[starts] == i])
    keys <- vapply(all, `[[`, "", "key")
    hparams[i] <- list(rev(all)[match(unique(keys), rev(keys))])
  }
  end <- decode_sessions(take(spans, end_at), "session_end_info")
  stated_start <- member_of(sessions, "start_time_secs", 0)
  # log_hparams() and TensorFlow name a group, and no end is expected of them.
  is_promise <- stated_start > 0 & !nzchar(member_of(sessions, "group_name", ""))
  marks <- member_of(sessions, "model_uri", "")
  is_tuned <- seq_along(runs) %in% of[starts][startsWith(marks, tuning_mark)]
  hparams[is_tuned] <- with_tunings(hparams[is_tuned], runs[is_tuned])
  list(
    hparams = hparams, error = read_errors(take(spans, latest("error"))),
    code = marked_code(marks)[match(last_start, starts)],
    status = member_of(end, "status", "unfinished"), end_time = spans$first_time[end_at],
    stated_start = stated_start[match(seq_along(runs), of[starts])],
    starts = split_by(stated_start, of[starts], length(runs)),
    stated_end = member_of(end, "end_time_secs", 0),
    owes_end = seq_along(runs) %in% of[starts][is_promise]
  )
}

# See session_start_summary().
marked_code <- function(marks) {
  pattern <- "^tfevents:[a-z]+#([0-9a-f]+)$"
  replace(sub(pattern, "\\1", marks, perl = TRUE), !grepl(pattern, marks, perl = TRUE), NA)
}

# Two tunings may try the same values on other models or other data, so their trials must be in no
# mean together. Where there are several, each trial has its `tuning` as a hyperparameter.
with_tunings <- function(hparams, runs) {
  tunings <- parent_run(sub("(^|/)fold=[^/]*$", "", runs))
  if (length(unique(tunings)) < 2) {
    return(hparams)
  }
  Map(hparams, tunings, f = function(entries, tuning) {
    c(entries, list(list(key = "tuning", value = as_proto_value(tuning))))
  })
}

member_of <- function(messages, name, absent) {
  values <- lapply(messages, `[[`, name)
  values[lengths(values) == 0] <- absent
  c(absent[0], unlist(values))
}

# The text of each of these spans, or NA.
read_errors <- function(spans) {
  read <- function(payload) {
    tryCatch(text_value(payload)[1], tfevents_error = function(error) NA_character_)
  }
  at <- which(!is.na(spans$path))
  payloads <- read_payloads(first_values(take(spans, at)))
  replace(rep(NA_character_, length(spans$path)), at, vapply(payloads, read, ""))
}

# As read_payloads() takes them.
first_values <- function(spans) c(list(file = spans$path), spans[c("offset", "index")])

# The time for which any process was at work on each trial. The wait for a worker does not count,
# nor that between a crash and the resume.
training_seconds <- function(spans, records, count) {
  names <- parse_event_names(spans$path)
  spell <- row_ids(list(spans$trial, names$origin, spans$spell))
  limit <- function(name, times, which) {
    is_stated <- is_record(spans, name) & records$stated_start[spans$trial] > 0
    stated <- extremes(times[is_stated], spell[is_stated], which, max(0, spell))
    ifelse(is.na(stated), extremes(times, spell, which), stated)
  }
  from <- limit("start", spans$first_time, min)
  spells <- list(
    trial = spans$trial[!duplicated(spell)], from = from,
    to = pmax(from, limit("end", spans$last_time, max))
  )
  is_work <- seq_along(from) %in% spell[!spans$is_bookkeeping] & spells$to > from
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

# Whether a trial is running -----------------------------------------------------------------------

# A status where there is one, and else what the processes on this machine tell.
trial_states <- function(trials, files, owes_end) {
  files$trial <- match(trial_of(files$run, trials$run), trials$run)
  files <- take(files, trials$status[files$trial] %in% "unfinished" & !files$is_borrowed)
  about <- parse_event_names(files$path)
  owes <- owes_end[files$trial]
  is_left <- !files$is_last | (rested_at(about$process) > trials$last_write[files$trial]) %in% TRUE
  is_asked <- !is.na(about$process) & (owes | !is_left)
  writer <- rep("dead", length(owes))
  writer[is_asked] <- writer_states(files$path[is_asked])
  # start_trial() closes its file, so that any process can go on. Until one does, the trial is its.
  is_waiting <- writer == "closed" & owes & tabulate(files$trial)[files$trial] == 1

  newest_first <- order(about$made, decreasing = TRUE)
  newest <- newest_first[match(seq_along(owes_end), files$trial[newest_first])]
  states <- replace(trials$status, trials$status == "unfinished", "unknown")
  states[!is.na(about$process[newest]) | trials$status == "unknown"] <- "stopped"
  replace(states, files$trial[writer == "open" | is_waiting], "running")
}

# Whether each trial has been silent for less than three of the gaps in its slowest curve. Two
# minutes more allow for clocks that differ, and for mounts that show a file late.
keeps_pace <- function(spans, last_write) {
  gaps <- (spans$last_time - spans$first_time) / pmax(1, spans$values - 1)
  # On a mounted bucket, a slow curve has each of its points in another file.
  pauses <- spans$first_time - spans$last_time[previous_of(series_ids(spans))]
  gaps <- pmax(gaps, replace(pauses, is_record(spans, "start"), NA), na.rm = TRUE)
  pace <- extremes(gaps, spans$trial, max, length(last_write))
  is_copy <- startsWith(parse_event_names(spans$path)$origin, "anonymous")
  (now() - last_write < 3 * pace + 120) %in% TRUE & !seq_along(pace) %in% spans$trial[is_copy]
}

# When each process was last known to be doing no training, or -Inf. This one is here to ask.
rested_at <- function(processes) {
  session <- the$session
  times <- ifelse(processes %in% Sys.getpid(), Inf, -Inf)
  if (!is.null(session) && file.exists(session$path)) {
    times[processes %in% session$process] <- max(-Inf, readBin(session$path, "double"))
  }
  times
}

# For each of these local files: "open", "closed" by a process that lives on, or "dead".
writer_states <- function(paths) c("dead", "closed", "open")[.Call(ffi_writer_states, paths) + 1]
