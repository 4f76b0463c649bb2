#' Tell the story of one trial
#'
#' Gives all that is known of a trial: how it ended, what was wrong with its training, what it
#' printed, what code ran and what that cost. It also works while the trial runs, and after its
#' process was killed. The result prints as a summary, and its elements have everything in full.
#'
#' @inheritParams read_scalars
#' @param run The name of a trial, or its row of [read_trials()]. `NULL` is the trial that was last
#'   started or resumed.
#' @return A list of the class `tfevents_trial_description`. An element is `NULL` if it was
#'   [not recorded][local_trial], or if only another user may read it.
#'
#'   | Element | Is |
#'   |---|---|
#'   | `hparams` | A named list |
#'   | `status` | `"success"`, `"failure"`, `"unfinished"`, or `"unknown"` if R could not tell |
#'   | `error`, `traceback` | The message that ended it, and the calls from the outermost on |
#'   | `console` | The lines that it printed, with its messages, warnings and errors |
#'   | `script` | The lines of the script |
#'   | `commit` | The Git commit, followed by `(modified)` if tracked files had changed |
#'   | `diff` | Those changes, as the lines of a patch for `git apply` |
#'   | `packages` | The versions of R and of each loaded package, by name |
#'   | `usage` | A list of `cpu_seconds`, and `peak_memory` in bytes |
#'   | `note`, `labels`, `archived` | As set by [annotate_trials()] |
#'   | `script_path`, `arguments` | Where the script was, and the arguments that `Rscript` gave it |
#'   | `run`, `state`, `started`, `last_write` | As in [list_runs()] |
#'   | `duration` | The seconds spent training |
#'   | `findings` | The rows of [diagnose_logdir()] for this trial |
#'   | `gaps` | What `console` may lack: printed `"output"`, or `"conditions"` such as messages |
#'   | `scores` | A data frame with each `metric`, its `best` value, `best_step` and `last` value |
#'   | `files` | The rows of [list_files()] for this trial |
#'   | `code` | The version of its code, as in [read_trials()] |
#'   | `sources` | The lines of each of the project's R files, by its path |
#'   | `left_out` | The files that were too large or binary for `sources` or `diff` |
#'   | `last_step`, `sweep_size` | The step at which its fit was to end; the size of its grid |
#'
#'   The system knows only the peak memory of a whole process. If the process had used more before
#'   the trial, `peak_memory` is the most that was seen at the trial's start, samples and end.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' try(with_trial(logdir, list(lr = 10), {
#'   cat("Loading the data\n")
#'   stop("The loss is NaN")
#' }))
#' trial <- describe_trial(logdir, "lr=10")
#' trial
#' trial$console
#' @export
describe_trial <- function(logdir = get_default_logdir(), run = NULL) {
  path <- as_existing_path(if (missing(logdir)) logdir_to_read() else logdir)
  files <- list_event_files(path)
  index <- read_outline(files)
  trial <- if (is.null(run)) latest_trial(index) else one_trial(index, run)
  story <- trial_story(trial)
  scalars <- read_scalars_of(trial, files)
  owners <- trial_of(scalars$series$run, find_trials(index$spans)$run)
  story$findings <- new_diagnosis(diagnose_series(take(scalars$series, owners %in% trial$run)))
  story$scores <- trial_scores(scalars, trial)
  story$files <- checked_files(find_files(path, index$spans, trial$run))
  story
}

# An index of just the directories of these trials. Damage has been warned of already.
read_scalars_of <- function(trials, files) {
  is_theirs <- Reduce(`|`, lapply(trials$directory, is_within, path = files$path))
  ignoring_damage(read_index(take(files, is_theirs), kinds = "scalar"))
}

# For one row of named_trials().
trial_story <- function(trial) {
  journal <- read_journal(trial$directory, trial$starts[[1]])
  structure(class = "tfevents_trial_description", c(
    list(hparams = from_proto_entries(trial$hparams[[1]]), status = trial$status),
    list(error = unless_na(trial$error)),
    journal[c("traceback", "console", "script", "commit", "diff", "packages", "usage")],
    list(note = unless_na(trial$note), labels = split_labels(trial$labels)),
    list(archived = trial$is_archived),
    journal[c("script_path", "arguments")],
    trial[c("run", "state")],
    lapply(trial[c("started", "last_write")], .POSIXct),
    list(duration = trial$duration, findings = NULL, gaps = journal$gaps),
    list(scores = NULL, files = NULL, code = unless_na(trial$code)),
    journal[c("sources", "left_out", "last_step", "sweep_size")]
  ))
}

#' @export
print.tfevents_trial_description <- function(x, ...) {
  hparams <- vapply(x$hparams, function(value) toString(hparam_as_text(value)), "")
  facts <- c(
    Hyperparameters = paste(names(hparams), hparams, sep = " = ", collapse = ", "), story_facts(x),
    Labels = toString(x$labels), Note = x$note, Archived = if (x$archived) "yes"
  )
  facts <- facts[nzchar(facts)]
  section <- function(title, lines) if (length(lines) > 0) c("", title, paste0("  ", lines))
  cut <- if (length(x$console) > 20) {
    sprintf(" (the last 20 of %s in `$console`)", count_of(length(x$console), "line"))
  }
  write_plainly(c(
    sprintf("Trial %s", quoted(x$run)), paste(format(paste0(names(facts), ":")), facts),
    section("Scores:", score_lines(x$scores)),
    section("Files:", file_lines(x$files)),
    section("Problems:", strwrap(finding_lines(x$findings), exdent = 2)),
    section("Error:", split_lines(x$error)),
    section("Traceback:", sprintf("%s. %s", format(seq_along(x$traceback)), x$traceback)),
    section(paste0("Output", cut, ":"), utils::tail(x$console, 20)),
    section("Not recorded:", gap_lines(x))
  ))
  invisible(x)
}

# The `best` is NA unless the log or the metric's name says which end is best.
trial_scores <- function(index, trial) {
  scores <- metric_scores(index, trial)
  column <- function(name) as.double(gather(scores, name))
  new_data_frame(list(
    metric = as.character(names(scores)), best = column("best"),
    best_step = narrow_steps(column("best_step")), last = column("last")
  ))
}

# For each metric, the `best`, `best_step` and `last` of each of the trials.
metric_scores <- function(index, trials) {
  series <- scalar_series(index, trials)
  series <- take(series, !is.na(series$trial))
  metrics <- sort_names(ifelse(series$is_beside_record, series$tag, series$metric))
  sapply(metrics[metric_role(metrics) != "bookkeeping"], simplify = FALSE, function(metric) {
    chosen <- series_of_metric(series, metric, trials)
    points <- metric_points(chosen, trials)
    found <- choose_goal(metric_role(metric), chosen$goal, trends = double())
    at <- take(find_landmarks(points, found$goal, points$id), seq_along(trials$run))
    at$best[is_guess(found$basis)] <- NA
    best <- take(points, at$best)
    list(best = best$value, best_step = best$step, last = points$value[at$last])
  })
}

score_lines <- function(scores) {
  best <- sprintf(" (best %.4g, at step %s)", scores$best, format_step(scores$best_step))
  best[is.na(scores$best) | (scores$best == scores$last) %in% TRUE] <- ""
  first_lines(sprintf("%s %.4g%s", format(scores$metric), scores$last, best), "scores")
}

file_lines <- function(files) {
  steps <- ifelse(is.na(files$step), "", paste(", step", format_step(files$step)))
  states <- ifelse(is.na(files$path), ", changed or gone", "")
  sizes <- vapply(files$bytes, format_bytes, "")
  first_lines(sprintf("%s (%s%s%s)", files$name, sizes, steps, states), "files")
}

first_lines <- function(lines, element, most = 10) {
  rest <- length(lines) - most
  c(utils::head(lines, most), if (rest > 0) sprintf("and %d more in `$%s`", rest, element))
}

# What a trial could not record, and the cure.
gap_lines <- function(story) {
  lines <- c(
    if (story$status == "unknown") "How the code ended. `end_trial()` records that.",
    if ("output" %in% story$gaps) "Some printed output. It had another sink, or the disk was full.",
    if ("conditions" %in% story$gaps) "Any messages, warnings and errors that other handlers took."
  )
  if (length(lines) > 0) {
    c(lines, 'To record more, enclose the code: `with_trial(..., source("train.R"))`.')
  }
}

# Short texts, by their titles. The board shows them too.
story_facts <- function(story) {
  when <- function(time) format(time, "%Y-%m-%d %H:%M:%S")
  is_silent <- story$status == "unfinished" && story$state != "running"
  changed <- names(split_patch(story$diff))
  script <- c(story$script_path, if (is.null(story$script_path) && !is.null(story$script)) "-e")
  c(
    State = paste0(story$state, if (is_silent) paste(", silent since", when(story$last_write))),
    Started = when(story$started),
    Cost = toString(c(
      sprintf("%s of training", format_seconds(story$duration)),
      sprintf("%s of CPU", format_seconds(story$usage$cpu_seconds)),
      sprintf("%s of memory at the peak", format_bytes(story$usage$peak_memory))
    )),
    Script = if (!is.null(script)) paste(c(script, story$arguments), collapse = " "),
    Commit = story$commit, Modified = if (length(changed) > 0) enumerate(changed),
    "Left out" = if (length(story$left_out) > 0) enumerate(story$left_out),
    Packages = if (!is.null(story$packages)) {
      sprintf("R %s and %s", story$packages[[1]], count_of(length(story$packages) - 1, "package"))
    }
  )
}

format_seconds <- function(seconds) {
  units <- c(s = 1, min = 60, h = 3600)
  unit <- findInterval(seconds, c(120, 7200)) + 1
  sprintf("%.3g %s", seconds / units[unit], names(units)[unit])
}

# Logged text must not steer the terminal.
write_plainly <- function(lines) writeLines(gsub("[\001-\010\013-\037\177]", "", lines))
