#' Get back the code of a trial, to run it again
#'
#' Writes the code as it ran into a new directory, with a script `rerun.R`. Run that with `Rscript`
#' or [source()], and the trial's script runs again with the same arguments and the same random
#' numbers, even if it sets no seed. A message says which packages and data differ now.
#' `restore_trial()` itself runs none of the code, and changes nothing outside `to`.
#'
#' # What is written
#'
#' * The trial's Git commit, as a clone that shares the objects of your repository, with the
#'   uncommitted changes applied. The repository must be where it was, or around the working
#'   directory or `logdir`.
#' * The script and the project's R files, as the trial [recorded][local_trial] them.
#' * The data that the trial gave to [log_file()], if it lay in the project, is unchanged or was
#'   copied, and has at most 100 MB. Bring any other data that Git does not track yourself.
#'
#' The directories that the code names are made, for its results. The message lists any other
#' files that it names, such as a configuration that Git does not track. Only you can read what is
#' written.
#'
#' # What a rerun repeats
#'
#' The whole script runs, so a sweep runs all its trials. If another script of the project sourced
#' it, the outermost one runs. A trial that was resumed starts from its beginning, with its latest
#' code and data.
#'
#' A rerun works within `to`, and so logs there. A `setwd()` into the original project leads to the
#' same place in `to`. If the code spells out any other path to the original project or its log,
#' `rerun.R` stops until you have changed that path. It cannot see a path that the code puts
#' together, or takes from the environment.
#'
#' From the start of the trial on, R and torch on the CPU draw the same numbers. Those that the
#' script drew before that are the same too, if nothing in the session had drawn any before the
#' script, as under `Rscript`. This needs R's default generator, and fewer than 260 million draws.
#' The random numbers of a GPU, and of workers that seed themselves, are not repeated.
#'
#' @inheritParams describe_trial
#' @param run The name of a trial, or its row of [read_trials()].
#' @param to A directory that is empty, or does not exist yet.
#' @return The path of `to`, invisibly.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' script <- tempfile(fileext = ".R")
#' writeLines("tfevents::log_event(error = runif(1))", script)
#' with_trial(logdir, list(size = 1), source(script))
#'
#' restored <- restore_trial(logdir, "size=1", tempfile())
#' list.files(restored)
#' @export
restore_trial <- function(logdir, run, to) {
  path <- as_existing_path(logdir)
  index <- read_outline(list_event_files(path))
  trial <- one_trial(index, if (!missing(run)) run)
  to <- as_empty_directory(if (!missing(to)) to, path)
  journals <- find_journals(trial$directory, trial$starts[[1]])
  if (all(names(journals$texts) == "packages") && is.null(journals$code$commit)) {
    stop_tfevents(
      "argument", sprintf("The trial %s has no code that you may read.", quoted(trial$run)),
      "A trial records its code with `record = TRUE`, and a copy keeps it with `details = TRUE`."
    )
  }

  files <- find_files(path, index$spans, trial$run)
  output <- new_output(to)
  is_whole <- FALSE
  on.exit(if (!is_whole) discard_restored(output))
  privately(NULL, make_output_directory(output, to))
  privately(to, {
    restored <- restore_code(journals, c(getwd(), path), to)
    data <- restore_data(trial_data(files, trial, journals), restored$project, to)
    advice <- write_rerun(restored, trial, journals, index, files$source)
  })
  is_whole <- TRUE

  story <- trial_story(trial)
  inform_tfevents(
    "restore",
    sprintf("Wrote the code of the trial %s to %s.", quoted(trial$run), quoted_path(to)),
    advice,
    restored$lacks,
    listing(
      "These files were too large or binary to record, so they are as committed, or missing",
      setdiff(story$left_out, data$names)
    ),
    listing("These packages differ now", changed_packages(story$packages), identity),
    listing("In the original project, this data has changed or gone", data$changed, quoted_path),
    listing("This data is not there as the trial had it", data$absent, quoted_path)
  )
  invisible(to)
}

as_empty_directory <- function(to, logdirs) {
  path <- as_directory(to, "to")
  if (length(list.files(path, all.files = TRUE, no.. = TRUE)) > 0) {
    stop_argument("to", "a new or empty directory", to, "Nothing is ever overwritten.")
  }
  if (any(vapply(logdirs, function(logdir) is_within(real_path(path), real_path(logdir)), TRUE))) {
    stop_argument("to", "a directory outside `logdir`", to, "A rerun would be part of the log.")
  }
  path
}

discard_restored <- function(output) {
  empty_directory(output$directory)
  discard_output(output)
}

changed_packages <- function(recorded) {
  installed <- function(name) {
    version <- if (name == "R") getRversion() else utils::packageVersion(name)
    format(version)
  }
  now <- vapply(names(recorded), \(name) catch_failure(installed(name), \(error) "missing"), "")
  # packageVersion() spells "7.3-58" as "7.3.58".
  differs <- chartr("-", ".", as.character(recorded)) != now
  # R's own packages have its version.
  with_r <- names(recorded) != "R" & recorded == recorded["R"]
  sprintf("%s %s (now %s)", names(recorded), recorded, now)[differs & !with_r]
}
