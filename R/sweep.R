# A sweep is the directory of one tuning, for the adapter of any tuner. It holds a directory for
# each candidate, and in that a trial for each fold: "3_cost=0.1/fold=2".

# It can be sent to a worker, but only the process that made it may add candidates.
new_sweep <- function() {
  list2env(parent = emptyenv(), list(
    logdir = NULL, # until open_sweep() succeeds
    tracker = new_tracker(),
    shared = NULL, # by all its trials: see open_sweep()
    keys = character(), # of its candidates
    workflow = NULL, # in a set of workflows, the hyperparameter that names the current one
    has_begun = FALSE # whether tune has sent a batch of that workflow
  ))
}

# `size` is the number of trials that it will have, if that is known.
open_sweep <- function(sweep, root, name = NULL, size = NULL) {
  if (is.null(sweep$logdir)) {
    logdir <- sweep$logdir <- fresh_logdir(root, name)
    code <- if (!is_off(logdir)) store_code(running_code(root), logdir)
    about <- session_summary(code$commit)
    sweep$shared <- list(logdir = logdir, code = code, about = about, size = size)
  }
  sweep
}

# Stores its texts, and gives the code with only their hashes. That goes to the workers, and mlr3
# keeps it in the tuning's result, which people share.
store_code <- function(code, logdir) {
  texts <- Filter(length, code[text_fields])
  recording(logdir, store_texts(texts, logdir))
  c(code[intersect(c(code_fields, "version", "problem"), names(code))], lapply(texts, `[`, "hash"))
}

# For the methods of log_history().
imported_sweep <- function(run) {
  open_sweep(new_sweep(), get_default_logdir(), if (!is.null(run)) as_run_name(run))
}

# Wraps what a hook does in the process that tunes: a failure gives one warning in a sweep.
in_sweep <- function(sweep, code) {
  guarded(sweep$tracker, attempt(sweep$tracker, "the tuning", keeping_random_seed(code)))
}

# Gives a function for the directory that gets the sweeps. A worker does not know the default logdir
# of the process that started it.
root_finder <- function(logdir) {
  root <- if (is.null(logdir)) get_default_logdir() else as_path(logdir)
  home <- if (is.null(logdir)) tempdir()
  function() if (identical(home, tempdir())) get_default_logdir() else root
}

inform_unknown_version <- function(package) {
  inform_tfevents(
    "version",
    sprintf("Can't follow a tuning in version %s of %s.", getNamespaceVersion(package), package),
    "It will run, but nothing is logged. Update tfevents, or pass the result to `log_history()`."
  )
}

# `tuned` and `fixed` are hyperparameters. With no `folds`, the candidate is itself one trial.
# A tuner may come back to the same values. If it scores them anew, they are `another` candidate.
add_candidate <- function(sweep, tuned, fixed = NULL, folds = NULL, another = FALSE) {
  tuned <- flatten_hparams(tuned)
  key <- rlang::hash(tuned)
  earlier <- which(sweep$keys == key)
  if (another || length(earlier) == 0) {
    sweep$keys <- c(sweep$keys, key)
    number <- length(sweep$keys)
    if (length(earlier) > 0) tuned$evaluation <- length(earlier) + 1
  } else {
    number <- earlier[[1]]
  }
  # The number keeps names apart, and settles a tie as the tuner does.
  name <- paste(c(number, if (length(tuned) > 0) trial_name(tuned, sweep$logdir)), collapse = "_")
  list(
    path = path_within(sweep$logdir, name), folds = folds, shared = sweep$shared,
    hparams = c(tuned, flatten_hparams(fixed[!names(fixed) %in% names(tuned)]))
  )
}

fold_path <- function(candidate, fold) {
  if (is.null(candidate$folds)) {
    return(candidate$path)
  }
  path_within(candidate$path, paste0("fold=", gsub("[^A-Za-z0-9.-]+", "_", fold, perl = TRUE)))
}

# A worker may have logged it. One that can't do so keeps quiet, and leaves it to the main process.
has_fold <- function(candidate, fold) dir.exists(fold_path(candidate, fold))

# A fold that is over. A start and an end at the same instant say that its duration is unknown.
log_fold <- function(candidate, fold, scores, goals, error = NULL) {
  time <- now()
  path <- start_fold(candidate, fold, time)
  end_fold(path, scores, goals, error, time)
}

# A candidate may have the `weights` of its folds, by their names.
start_fold <- function(candidate, fold, time = now()) {
  place <- if (!is.null(candidate$folds)) list(fold = fold, folds = candidate$folds)
  if (!is.null(candidate$weights)) {
    place$fold_weight <- candidate$weights[[fold]]
  }
  hparams <- candidate$hparams
  names(hparams) <- avoid_names(names_or_blanks(hparams), c(names(place), "tuning"), "hparam_")
  shared <- candidate$shared
  start <- session_start_summary(c(hparams, place), NULL, time, shared$code, is_tuned = TRUE)
  path <- fold_path(candidate, fold)
  start_training(path)
  write_values(path, list(start, shared$about), 0, time)
  write_code_journal(path, time, shared$code, shared$logdir, list(sweep_size = shared$size))
  path
}

# `scores` are named numbers. Each of their `goals` is "min", "max", "zero" or NA. `error` is text.
end_fold <- function(path, scores, goals, error = NULL, time = now()) {
  on.exit(close_writers(path))
  scores <- Map(scores, goals, f = function(score, goal) {
    about <- if (!is.na(goal)) summary_metadata("scalars", description = goal_descriptions[[goal]])
    summary_scalar(score, metadata = about)
  })
  if (is.null(error)) {
    return(write_values(path, c(scores, session_end_summaries("success")), 0, time))
  }
  write_values(path, session_end_summaries("failure", simpleError(error)), 0, time)
  # Scores that come after the failure count all the same: they are those of a fallback.
  write_values(path, scores, 0, time + 0.001)
}
