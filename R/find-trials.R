# Which runs make one trial.

# The trials among the climbs. Each has its `run`, the run that holds its `record` of
# hyperparameters, or NA, and whether it `is_apart` from the logdir above it. Only start_trial() makes
# one so; the others may be that logdir's train or valid.
find_trials <- function(climbs) {
  climbs <- take(climbs, order(climbs$rank))
  records <- unique(climbs$run[is_record(climbs, "start")])
  is_lifted <- describes_parent(records, climbs)
  runs <- replace(records, is_lifted, parent_run(records[is_lifted]))
  has_curves <- is_lifted | records %in% climbs$run[climbs$steps > 1]
  pending <- pending_trials(climbs, runs, runs[has_curves & is_from_python(records, climbs)])
  records <- c(records, rep(NA, length(pending)))
  list(
    run = c(runs, pending), record = records,
    is_apart = records %in% climbs$run[climbs$is_session_info]
  )
}

# PyTorch, tensorboardX, Lightning and Ray write a configuration and an end with every record.
is_from_python <- function(records, climbs) {
  has <- function(tag) records %in% climbs$run[climbs$tag %in% tag]
  has(reserved_tags[["config"]]) & has(reserved_tags[["end"]]) & !has(session_info_tag)
}

# Ray and most PyTorch scripts write the hyperparameters last. Until then, a trial is known by Ray's
# tags, or as a directory with scalars beside the `finished` ones.
pending_trials <- function(climbs, trials, finished) {
  loose <- take(climbs[c("run", "tag")], climbs$kind %in% "scalar")
  loose <- take(loose, is.na(trial_of(loose$run, trials)))
  sweeps <- setdiff(parent_run(finished), NA)
  siblings <- unique(loose$run)
  while (any(open <- !is.na(siblings) & !parent_run(siblings) %in% sweeps)) {
    siblings[open] <- parent_run(siblings[open])
  }
  siblings <- setdiff(siblings, NA)
  of_ray <- loose$run[startsWith(loose$tag, ray_prefix)]
  pending <- union(siblings[is.na(run_phase(siblings))], of_ray)
  setdiff(pending, trial_of(trials, pending))
}

# add_hparams() of PyTorch and tensorboardX writes a configuration, the record and one value for
# each metric to a subdirectory, by default named by the time. The curves are in the one above.
describes_parent <- function(records, climbs) {
  is_candidate <- is_from_python(records, climbs) & !is.na(parent_run(records))
  if (!any(is_candidate)) {
    return(is_candidate)
  }
  parents <- parent_run(records)
  has_curves <- records %in% climbs$run[climbs$steps > 1]
  has_logging_parent <- parents %in% climbs$run | grepl("(^|/)[0-9]{10}[.][0-9]+$", records)
  enclosing <- trial_of(records, parents[is_candidate])
  is_alone <- !parents %in% c(enclosing[duplicated(enclosing)], records)
  is_candidate & !has_curves & has_logging_parent & is_alone
}

# The trials that the directories at a depth make. The `record` of each is that of the only trial in
# or below it, or of the directory's own, or else NA.
trials_at_depth <- function(trials, files, depth) {
  runs <- setdiff(directory_at_depth(files, depth), NA)
  within <- trial_of(trials$run, runs)
  is_only <- !within %in% within[duplicated(within)] | trials$run == within
  list(run = runs, record = trials$record[which(is_only)][match(runs, within[which(is_only)])])
}

# For each run, the nearest of the trials that it is or lies within, or NA.
trial_of <- function(runs, trials) {
  distinct <- unique(runs)
  enclosing_run(distinct, trials)[match(runs, distinct)]
}

# A scalar's name within its trial, such as "valid/loss".
metric_name <- function(run, tag, trial) {
  substring(within_run(run, tag), nchar(within_run(trial, "")) + 1)
}

trial_path <- function(trial) {
  if (!is.list(trial) || !inherits(trial, "tfevents_trial")) {
    stop_argument("trial", "the result of `start_trial()`", trial)
  }
  as_path(trial$logdir, "trial")
}
