# The names of trials: the one that a new trial gets, and those by which a user asks for trials.

# Naming -------------------------------------------------------------------------------------------

# Such as "lr=0.01,optimizer=adam": short, and a legal name on every system.
trial_name <- function(hparams, logdir, width = name_width(logdir)) {
  hparams <- without_secrets(hparams)
  values <- vapply(hparams, brief_hparam, "")
  parts <- gsub("[^A-Za-z0-9=.+_-]+", "_", paste(names(hparams), values, sep = "="), perl = TRUE)
  # TensorBoard's Python loader hides a directory with "tfevents" in its name.
  name <- gsub("^[.]+|[.,]+$", "", gsub("tfevents", "tf-events", paste(parts, collapse = ",")))
  # Windows takes these for devices, whatever follows the dot.
  name <- sub("^((?i)con|prn|aux|nul|com[0-9]|lpt[0-9])[.]", "\\1_", name, perl = TRUE)
  if (nchar(name) > width || (any(vapply(hparams, is.character, TRUE)) && has_twin(logdir, name))) {
    whole <- paste(names(hparams), vapply(hparams, hparam_as_text, ""), collapse = "\n")
    hash <- substr(rlang::hash(charToRaw(whole)), 1, 8)
    name <- paste0(substr(name, 1, width - nchar(hash) - 1), "_", hash)
  }
  if (nzchar(name)) name else "trial"
}

# Where paths are limited, a name leaves room for a run's event file or a file that is kept.
name_width <- function(logdir, least = 20, most = 80, room_within = 100) {
  min(most, max(least, room_below(logdir) - room_within))
}

# By which a rerun knows the trial among others. Its name would not do: it depends on what is there.
trial_label <- function(hparams) {
  hparams <- without_secrets(hparams)
  values <- paste(names(hparams), vapply(hparams, hparam_as_text, ""), sep = "=", recycle0 = TRUE)
  cut_short(toString(c("trial", values)), 2000)
}

# Whether a name there differs from this one only in case, which Windows and macOS ignore.
has_twin <- function(logdir, name) {
  # The pattern spells out both cases, as `ignore.case` follows the locale. R sorts only the names
  # that match, which in a large sweep saves most of the time.
  characters <- strsplit(lower_ascii(name), "")[[1]]
  capitals <- LETTERS[match(characters, letters)]
  classes <- paste0("[", characters, replace(capitals, is.na(capitals), ""), "]", collapse = "")
  nzchar(name) && any(list.files(logdir, paste0("^", classes, "$")) != name)
}

# Finding ------------------------------------------------------------------------------------------

is_trial_name <- function(x) is_string(x) || (is.data.frame(x) && is_string(x[["run"]]))

# Wherever trials are named, rows of read_trials() serve too.
as_trial_names <- function(runs, arg = "runs") {
  names <- if (is.data.frame(runs)) runs[["run"]] else runs
  if (!is.character(names) || anyNA(names)) {
    stop_argument(
      arg, "names of trials or rows of `read_trials()`", runs,
      "The names are in its column `run`."
    )
  }
  as_utf8(as.vector(names), arg)
}

# describe_trials() and find_notes() for the trials of these names, in their order.
named_trials <- function(index, runs, arg = "runs") {
  runs <- as_trial_names(runs, arg)
  trials <- find_trials(index$spans)
  at <- match(runs, trials$run)
  if (anyNA(at)) {
    stop_tfevents(
      "argument", sprintf("`%s` names no trial: %s.", arg, list_names(runs[is.na(at)])),
      if (length(trials$run) > 0) sprintf("Choose from %s.", list_names(trials$run)),
      if (length(trials$run) == 0) "The logdir has no trials. Start one with `local_trial()`."
    )
  }
  take(c(describe_trials(index, trials), find_notes(index$spans, trials$run)), at)
}

one_trial <- function(index, run) {
  if (!is_trial_name(run)) {
    stop_argument("run", "the name of one trial, or one row of `read_trials()`", run)
  }
  named_trials(index, run, "run")
}

# The one that was last started or resumed.
latest_trial <- function(index) {
  trials <- describe_trials(index)
  if (length(trials$run) == 0) {
    stop_tfevents("argument", "`logdir` has no trials.", "Start one with `local_trial()`.")
  }
  began <- pmax(trials$started, vapply(trials$starts, max, 1, 0), na.rm = TRUE)
  named_trials(index, trials$run[[latest(order(began))]])
}
