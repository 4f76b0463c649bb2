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
#' Only you can read these files.
#'
#' # What a rerun repeats
#'
#' The whole script runs, so a sweep runs all its trials. A script that logs to a relative path logs
#' within `to`. A trial that was resumed starts from its beginning, with its latest code.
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
  fields <- lapply(journals$code, latest)
  if (length(journals$texts[names(journals$texts) != "packages"]) + length(fields$commit) == 0) {
    stop_tfevents(
      "argument", sprintf("The trial %s has no code that you may read.", quoted(trial$run)),
      "A trial records its code with `record = TRUE`, and a copy keeps it with `details = TRUE`."
    )
  }

  output <- new_output(to)
  is_whole <- FALSE
  on.exit(if (!is_whole) discard_restored(output))
  privately(NULL, make_output_directory(output, to))
  privately(to, {
    repository <- restore_commit(fields$commit, c(fields$project, getwd(), path), to)
    lacks <- restore_changes(repository, fields$commit, journals$texts["diff"], to)
    project <- fields$project %||% repository %||% dirname(fields$script_path %||% "/")
    script <- restore_sources(journals$texts, fields$script_path, project, to)
    data <- restore_data(trial_data(path, index, trial), project, to)
    if (!is.null(script)) write_rerun(trial, journals, script, to)
  })
  is_whole <- TRUE

  story <- trial_story(trial)
  inform_tfevents(
    "restore",
    sprintf("Wrote the code of the trial %s to %s.", quoted(trial$run), quoted_path(to)),
    rerun_advice(script, has_state = !is.null(journals$fields[[1]]$r_state)),
    lacks,
    listing("These files were too large, binary or outside the project", story$left_out),
    listing("These packages differ now", changed_packages(story$packages), identity),
    data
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

empty_directory <- function(path) {
  unlink(list.files(path, all.files = TRUE, full.names = TRUE, no.. = TRUE), TRUE, TRUE, FALSE)
}

discard_restored <- function(output) {
  empty_directory(output$directory)
  discard_output(output)
}

listing <- function(what, items, quote = quoted) {
  if (length(items) > 0) sprintf("%s: %s.", what, enumerate(quote(items), most = 30))
}

rerun_advice <- function(script, has_state) {
  if (is.null(script)) {
    "It recorded no script, as at the console or on a worker, so there is no `rerun.R`."
  } else if (has_state) {
    "To run it again, run `rerun.R` there."
  } else {
    "To run it again, run `rerun.R` there. It recorded no random state."
  }
}

# Code ---------------------------------------------------------------------------------------------

# Returns the root of the first repository around these `places` that has the commit, or NULL.
restore_commit <- function(commit, places, to) {
  commit <- sub(" .*", "", commit)
  roots <- if (is_commit(commit)) unique(gather(lapply(places, git_head), "root"))
  # With no template and no hooks, Git runs nothing but the filters that the user has installed.
  git <- function(...) !is.null(run_git(to, c("-c", paste0("core.hooksPath=", nullfile()), ...)))
  for (root in roots) {
    is_cloned <- git("clone", "--shared", "--no-checkout", "--template=", "--", root, ".")
    if (is_cloned && git("checkout", "--detach", commit)) {
      # Or it would count as code, and give the rerun another version.
      create_directory(join_path(to, ".git/info"))
      replace_lines(join_path(to, ".git/info/exclude"), "/rerun.R")
      return(root)
    }
    empty_directory(to)
  }
}

# Says what is missing, if anything. `git apply` refuses any path that leads out of the work tree.
restore_changes <- function(repository, commit, patch, to) {
  if (is.null(commit)) {
    NULL
  } else if (is.null(repository)) {
    sprintf("Only its R files are there, as no repository has the commit %s.", quoted(commit))
  } else if (!is.na(patch) && is.null(run_git(to, c("apply", "--whitespace=nowarn", patch)))) {
    "Git can't apply its uncommitted changes. `describe_trial()` has them as `diff`."
  }
}

# Returns the script's path within `to`, or NULL if there is none.
restore_sources <- function(texts, script_path, project, to) {
  sources <- unpack_sources(texts["sources"])
  for (name in names(sources)) {
    write_within(to, name, sources[[name]])
  }
  if (!is.na(texts["script"])) {
    script_path <- script_path %||% "script.R"
    script <- path_below(script_path, project) %||% basename(script_path)
    script <- sub("^rerun[.]R$", "rerun-script.R", script, ignore.case = TRUE)
    write_within(to, script, read_bytes(texts[["script"]]))
    script
  }
}

write_within <- function(to, name, bytes) {
  with_file(place_within(to, name), "wb", function(file) writeBin(bytes, file))
}

# Clears the place that a log names, which may be made up to lead elsewhere. Returns its path.
place_within <- function(to, name) {
  target <- path_within(to, name)
  if (!is_safe_path(name) || !is_within(real_path(dirname(target)), real_path(to))) {
    stop_tfevents(
      "decode", sprintf("The trial names a file that would lie outside `to`: %s.", quoted(name)),
      "Nothing was written. `describe_trial()` has the code."
    )
  }
  create_directory(dirname(target))
  remove_path(target) # It may be a link.
  target
}

# rerun.R ------------------------------------------------------------------------------------------

# All that comes from the log is deparsed, so it stays data.
write_rerun <- function(trial, journals, script, to) {
  directory <- latest(journals$code$directory) %||% "."
  if (directory != ".") {
    place_within(to, join_path(directory, ".rerun")) # This makes the directory.
  }
  arguments <- list(
    script = script, directory = directory, arguments = as.character(journals$code$argument),
    driver = script_driver(trial, script, is_enclosed = !is.null(journals$code$enclosed)),
    random = recorded_random(journals$fields[[1]])
  )
  texts <- vapply(arguments, FUN.VALUE = "", function(value) {
    lines <- deparse(value, control = c("digits17", "keepInteger", "keepNA", "niceNames"))
    paste(trimws(lines, "right"), collapse = "\n  ")
  })
  replace_lines(place_within(to, "rerun.R"), c(
    readLines(system.file("rerun.R", package = "tfevents")), "", "rerun(",
    paste0("  ", names(texts), " = ", texts, collapse = ",\n"), ")"
  ))
}

script_driver <- function(trial, script, is_enclosed) {
  hparams <- from_proto_entries(latest_start(trial$directory)$given)
  if (is_enclosed) {
    bquote(function(script) tfevents::with_trial("logs", .(hparams), source(script)))
  } else if (has_extension(script, c("rmd", "qmd", "rnw", "rmarkdown"))) {
    quote(function(script) knitr::knit(script))
  }
}

# From the fields that generator_fields() wrote.
recorded_random <- function(fields) {
  numbers <- function(name) {
    if (!is.null(fields[[name]])) suppressWarnings(as.integer(strsplit(fields[[name]], " ")[[1]]))
  }
  r_state <- numbers("r_state")
  torch_seed <- numbers("torch_seed")
  list(
    moment = fields$moment[1],
    # The first two integers name the generator, and say how many of the others it has used.
    r_seed = if (length(r_state) == 626) .Call(ffi_twister_seed, r_state[-(1:2)]),
    torch_seed = if (length(torch_seed) == 1) sprintf("%.0f", torch_seed %% 2^32),
    r_state = r_state,
    torch_state = numbers("torch_state")
  )
}

# What differs now ---------------------------------------------------------------------------------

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

# A trial's data are the files that it logged and did not make.
trial_data <- function(logdir, index, trial) {
  files <- find_files(logdir, index$spans, trial$run)
  is_older <- files$modified < min(trial$starts[[1]], Inf)
  take(files, which(!is.na(files$hash) & is_older & !duplicated(files$source, fromLast = TRUE)))
}

# A data set can be huge, and the user knows best how to bring it.
most_to_restore <- 100e6

# Returns lines that say what differs now, and what was not brought along.
restore_data <- function(files, project, to) {
  changed <- absent <- character()
  for (file in split_rows(files, seq_along(files$path))) {
    if (!is_unchanged(file, .Call(ffi_as_path, file$source))) {
      changed <- c(changed, file$source)
    }
    name <- path_below(file$source, project)
    if (is.null(name) || (is_safe_path(name) && is_unchanged(file, path_within(to, name)))) {
      next
    }
    if (file$bytes <= most_to_restore && is_unchanged(file)) {
      found <- look_at(file$path)
      names <- if (is.null(found$names)) name else join_path(name, found$names)
      Map(copy_privately, found$paths, lapply(names, place_within, to = to))
    } else {
      absent <- c(absent, name)
    }
  }
  c(
    listing("This data has changed or gone since", changed, quoted_path),
    listing("This data is not there as the trial had it", absent, quoted_path)
  )
}
