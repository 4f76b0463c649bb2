#' Tell the story of one trial
#'
#' Gives all that is known of a trial: how it ended, what was wrong with its training, what it
#' printed, what code ran and what that cost. It also works while the trial runs, and after its
#' process was killed. The result prints as a summary, and its elements have everything in full.
#'
#' @inheritParams read_scalars
#' @param run The name of a trial, as in the column `run` of [read_trials()].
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
describe_trial <- function(logdir, run) {
  path <- as_existing_path(logdir)
  run <- as_string(if (!missing(run)) run, "run")
  files <- list_event_files(path)
  index <- read_outline(files)
  trial <- named_trials(index, run, "run")
  story <- trial_story(trial)
  series <- read_scalars_of(trial, files)$series
  owners <- trial_of(series$run, find_trials(index$spans)$run)
  story$findings <- new_diagnosis(diagnose_series(take(series, owners %in% trial$run)))
  story
}

# An index of just the directories of these trials. Damage has been warned of already.
read_scalars_of <- function(trials, files) {
  is_theirs <- Reduce(`|`, lapply(trials$directory, is_within, path = files$path))
  ignoring_damage(read_index(take(files, is_theirs), kinds = "scalar"))
}

# describe_trials() and find_notes() for the trials of these names, in their order.
named_trials <- function(index, runs, arg = "runs") {
  if (!is.character(runs) || anyNA(runs)) {
    stop_argument(arg, "names of trials", runs, "They are in the column `run` of `read_trials()`.")
  }
  trials <- find_trials(index$spans)
  at <- match(as_utf8(runs, arg), trials$run)
  if (anyNA(at)) {
    stop_tfevents(
      "argument", sprintf("`%s` names no trial: %s.", arg, list_names(runs[is.na(at)])),
      if (length(trials$run) > 0) sprintf("Choose from %s.", list_names(trials$run)),
      if (length(trials$run) == 0) "The logdir has no trials. Start one with `local_trial()`."
    )
  }
  take(c(describe_trials(index, trials), find_notes(index$spans, trials$run)), at)
}

# For one row of named_trials().
trial_story <- function(trial) {
  journal <- read_journal(trial$directory, trial$starts[[1]])
  structure(class = "tfevents_trial_description", c(
    list(hparams = from_proto_entries(trial$hparams[[1]]), status = trial$status),
    list(error = unless_na(trial$error)), journal[!names(journal) %in% c(script_facts, "gaps")],
    list(note = unless_na(trial$note), labels = split_labels(trial$labels)),
    list(archived = trial$is_archived), journal[script_facts], trial[c("run", "state")],
    lapply(trial[c("started", "last_write")], .POSIXct), trial["duration"],
    list(findings = NULL, gaps = journal$gaps)
  ))
}

script_facts <- c("script_path", "arguments")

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
    section("Problems:", strwrap(finding_lines(x$findings), exdent = 2)),
    section("Error:", split_lines(x$error)),
    section("Traceback:", sprintf("%s. %s", format(seq_along(x$traceback)), x$traceback)),
    section(paste0("Output", cut, ":"), utils::tail(x$console, 20)),
    section("Not recorded:", gap_lines(x))
  ))
  invisible(x)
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

#' Show what differs between trials
#'
#' Compares the hyperparameters, status, scores, script arguments, commits and package versions of
#' trials, and keeps only what differs. The result prints with a diff of the code, from the first
#' trial to each of the others.
#'
#' The diff covers the script and the uncommitted changes. If the commits differ, it also covers
#' those, provided that the working directory or `logdir` lies in their repository. The diff needs
#' the package diffobj.
#'
#' @inheritParams read_scalars
#' @param runs The names of two or more trials, as in the column `run` of [read_trials()].
#' @return A data frame with the column `what`, and a column of text for each trial. It has `NA`
#'   where a trial lacks something. The scores are the last value of each metric, and the best value
#'   where the log or the metric's name says which end is best. The rows `script` and
#'   `uncommitted changes` number the different versions. The lines of the diff are in the attribute
#'   `diff`, and the class `tfevents_trial_comparison` prints them.
#' @family hyperparameters
#' @examplesIf requireNamespace("diffobj", quietly = TRUE)
#' logdir <- tempfile()
#' script <- tempfile(fileext = ".R")
#' for (formula in c("dist ~ speed", "dist ~ poly(speed, 2)")) {
#'   writeLines(con = script, c(
#'     "tfevents::local_trial(logdir)",
#'     sprintf("fit <- lm(%s, cars)", formula),
#'     "tfevents::log_event(rmse = sigma(fit))"
#'   ))
#'   source(script, local = TRUE)
#' }
#' compare_trials(logdir, c("trial", "trial-2"))
#' @export
compare_trials <- function(logdir, runs) {
  path <- as_existing_path(logdir)
  runs <- if (!missing(runs)) runs
  if (!is.character(runs) || length(unique(as.vector(runs))) < 2) {
    stop_argument("runs", "the names of two or more trials", runs)
  }
  runs <- unique(as.vector(runs))
  files <- list_event_files(path)
  trials <- named_trials(read_outline(files), runs)
  stories <- lapply(split_rows(trials, seq_along(runs)), trial_story)
  index <- read_scalars_of(trials, files)
  rows <- Filter(function(row) length(unique(row)) > 1, c(
    lapply(hparam_columns(trials$hparams), hparam_texts), list(status = trials$status),
    score_rows(index, trials), code_rows(stories)
  ))
  columns <- lapply(seq_along(runs), function(i) vapply(rows, `[[`, "", i, USE.NAMES = FALSE))
  names(columns) <- avoid_names(trials$run, "what", "trial_")
  table <- new_data_frame(c(list(what = as.character(names(rows))), columns))
  diff <- unlist(lapply(stories[-1], code_diff, stories[[1]], c(getwd(), path)), use.names = FALSE)
  structure(table, class = c("tfevents_trial_comparison", class(table)), diff = as.character(diff))
}

#' @export
print.tfevents_trial_comparison <- function(x, ...) {
  if (nrow(x) == 0) {
    writeLines("The trials do not differ in anything that was recorded.")
  } else {
    print(new_data_frame(lapply(x, identity)), right = FALSE, row.names = FALSE)
    write_plainly(c(if (length(attr(x, "diff")) > 0) "", attr(x, "diff"), character()))
  }
  invisible(x)
}

# The rows of a comparison -------------------------------------------------------------------------

# Each is a text for every trial, or NA.

hparam_texts <- function(values) {
  replace(vapply(values, hparam_as_text, "", USE.NAMES = FALSE), is_missing(values), NA)
}

score_rows <- function(index, trials) {
  series <- scalar_series(index, trials)
  series <- take(series, !is.na(series$trial))
  metrics <- sort_names(ifelse(series$is_beside_record, series$tag, series$metric))
  concatenate(lapply(metrics[metric_role(metrics) != "bookkeeping"], function(metric) {
    chosen <- series_of_metric(series, metric, trials)
    points <- metric_points(chosen, trials)
    found <- choose_goal(metric_role(metric), chosen$goal, trends = double())
    at <- take(find_landmarks(points, found$goal, points$id), seq_along(trials$run))
    at <- at[c(if (!is_guess(found$basis) && !identical(at$best, at$last)) "best", "last")]
    named(lapply(at, function(rows) score_texts(points$value[rows])), paste(names(at), metric))
  }))
}

# With as many digits as it takes to tell them apart.
score_texts <- function(values) {
  for (digits in 4:17) {
    texts <- sprintf("%.*g", digits, values)
    if (length(unique(texts)) == length(unique(values))) break
  }
  replace(texts, is_missing(values), NA)
}

# The board shows these too.
code_rows <- function(stories) {
  row <- function(text_of) vapply(stories, function(x) c(text_of(x), NA_character_)[[1]], "")
  versions <- function(part) {
    texts <- row(function(x) if (length(x[[part]]) > 0) paste(x[[part]], collapse = "\n"))
    replace(paste("version", match(texts, unique(texts[!is.na(texts)]))), is.na(texts), NA)
  }
  packages <- unique(unlist(lapply(stories, function(story) names(story$packages))))
  # Beside a trial that recorded none, every package would differ.
  is_known <- sum(!vapply(stories, function(story) is.null(story$packages), TRUE)) > 1
  package_rows <- lapply(packages[is_known], function(name) row(function(x) x$packages[name]))
  c(
    list(
      script = versions("script"),
      arguments = row(function(x) if (length(x$arguments) > 0) paste(x$arguments, collapse = " ")),
      commit = row(function(story) sub("^(.{10})\\S*", "\\1", story$commit)),
      "uncommitted changes" = versions("diff")
    ),
    named(package_rows, sub("^package R$", "R", sprintf("package %s", packages[is_known])))
  )
}

# The lines of a diff from the code of one story to that of a `new` one. The repository is looked
# for around the `places`.
code_diff <- function(new, old, places) {
  heading <- function(file) paste0(c("--- ", "+++ "), file, " in ", c(old$run, new$run))
  titled <- function(file, lines) if (length(lines) > 0) c(heading(file), lines)
  has_scripts <- !is.null(old$script) && !is.null(new$script)
  script <- if (has_scripts) {
    titled(basename(new$script_path %||% "The script"), diff_lines(old$script, new$script))
  }
  # The script is compared whole, so its part in a patch would only repeat that.
  patches_of <- function(lines) {
    patches <- split_patch(lines)
    is_script <- function(story) endsWith(story$script_path %||% "", paste0("/", names(patches)))
    patches[!(has_scripts & is_script(old) & is_script(new))[seq_along(patches)]]
  }
  patches <- list(old = patches_of(old$diff), new = patches_of(new$diff))
  commits <- sub(" .*", "", c(old$commit, new$commit))
  if (length(commits) < 2) {
    return(script)
  }
  if (commits[[1]] == commits[[2]]) {
    files <- sort_names(c(names(patches$old), names(patches$new), character()))
    diffs <- Map(diff_patches, patches$old[files], patches$new[files])
    return(c(script, unlist(Map(titled, files, diffs), use.names = FALSE)))
  }
  part <- function(title, patches) if (length(patches) > 0) c(title, unlist(patches))
  between <- if (is_commit(commits[[1]]) && is_commit(commits[[2]])) {
    Find(Negate(is.null), lapply(places, git_diff, commits))
  }
  short <- substr(commits, 1, 10)
  unname(c(
    script,
    if (is.null(between)) sprintf("For the commits, run: git diff %s %s", short[[1]], short[[2]]),
    part(
      sprintf("From commit %s to %s:", short[[1]], short[[2]]),
      patches_of(split_lines(bytes_as_text(as.raw(between))))
    ),
    if (!identical(patches$old, patches$new)) {
      unlist(Map(part, sprintf("Uncommitted in %s:", c(old$run, new$run)), patches))
    }
  ))
}
