# What the log says of each trial: which runs make it, when it ran and how it ended.

# Finding trials -----------------------------------------------------------------------------------

# The trials among the spans. Each has its `run`; as its `record` the run that holds its start
# record, or NA; and whether it `is_apart` from the logdir above it. Only start_trial() makes one
# so: any other may be that logdir's train or valid.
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
  only <- which(!within %in% within[duplicated(within)] | trials$run == within)
  list(run = runs, record = trials$record[only][match(runs, within[only])])
}

# For each `trial`: its `directory`, the `training_id` by which its notes are named, their path and
# size, and what read_notes() gives.
find_notes <- function(spans, trials, ids = identify_trainings(spans)) {
  at <- match(trials, trial_of(replace(spans$run, is_overtaken(spans$run), NA), trials))
  trainings <- c(spans[c("run", "path", "training")], ids)
  # For numbered_notes(): the number of each home's last training from before there were stamps.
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

# Whether each span has points of this trial that count.
points_of_trial <- function(spans, trial) {
  has_points(spans) & !is_overtaken(spans$run) & !is.na(trial_of(spans$run, trial))
}

# The path of each of the `runs`, from that of one of the `files` in or below it.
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
# - `state`, as in list_runs(); whether it `owes_end`, as its writer always records one; and whether
#   it `was_killed`, and so stopped without;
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
  trials$state <- trial_states(trials, index$parts, own, records$owes_end)
  trials$was_killed <- trials$state == "stopped" & records$owes_end & !has_ended
  is_late_score <- points$kind %in% "scalar" & points$steps == 1 & points$last == 0 &
    points$first_time > records$end_time[points$trial]
  trials$has_fallback <- seq_len(count) %in% points$trial[which(is_late_score)]
  last_step <- extremes(last_steps(points), points$trial, max, count)
  seconds <- training_seconds(take(own, !is_mark(own)), records, count)
  # A tuner that does not tell how long a fit took has it start and end at one instant.
  is_untimed <- records$is_tuned & has_ended & seconds %in% 0
  c(trials, records[c("hparams", "code", "error", "owes_end", "starts")], list(
    duration = replace(seconds, is_untimed, NA),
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

# The time for which any process was at work on each trial. The wait for a worker does not count,
# nor that between a crash and the resume.
training_seconds <- function(spans, records, count) {
  spell <- row_ids(list(spans$trial, parse_event_names(spans$path)$origin, spans$spell))
  # A spell runs between its records, if those state their times, and else between its values.
  edge <- function(name, times, which) {
    is_stated <- is_record(spans, name) & records$stated_start[spans$trial] > 0
    stated <- extremes(times[is_stated], spell[is_stated], which, max(0, spell))
    ifelse(is.na(stated), extremes(times, spell, which), stated)
  }
  from <- edge("start", spans$first_time, min)
  spells <- list(
    trial = spans$trial[!duplicated(spell)], from = from,
    to = pmax(from, edge("end", spans$last_time, max))
  )
  is_work <- seq_along(from) %in% spell[!spans$is_bookkeeping] & spells$to > from
  # One that logged only a result has no better measure than all its time.
  is_brief <- !spells$trial %in% spells$trial[is_work]
  spells$to[is_brief] <- extremes(spells$to, spells$trial, max)[spells$trial[is_brief]]
  spells <- take(spells, is_work | is_brief)
  spells <- take(spells, order(spells$trial, spells$from))
  # Time in which several processes worked counts once.
  if (anyDuplicated(spells$trial)) {
    covered <- stats::ave(spells$to, spells$trial, FUN = cummax)[previous_of(spells$trial)]
    spells$from <- pmin(pmax(spells$from, covered, na.rm = TRUE), spells$to)
  }
  seconds <- c(rowsum(spells$to - spells$from, spells$trial))
  seconds[match(seq_len(count), unique(spells$trial))]
}
