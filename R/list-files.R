#' Find the files of trainings
#'
#' Lists the files that [log_file()] kept, the checkpoints that luz saved during a fit with
#' [luz_callback_tensorboard()], and whatever you saved straight into a trial's directory.
#'
#' Each file that was logged is checked. If it has been changed, overwritten or deleted since, its
#' `path` is `NA` and a message says so. So a path always leads to what the training logged. A file
#' that was not copied is known by its whole path, so it also counts as gone if you move it.
#'
#' A directory may hold several trainings that nobody declared, such as the folds of a loop. Each
#' file then goes with the training that had last begun when the file was logged or saved.
#'
#' @inheritParams read_scalars
#' @param runs Rows of [read_trials()], or the whole names of trials or of other trainings. `NULL`
#'   is all of them.
#' @param names Regular expressions, of which a file's name must match any. `NULL` matches all.
#' @return A data frame with the columns `run`, `name`, `step`, `path`, `bytes` and `hash`. Each
#'   training's newest file comes first. The hash of a file is that of [rlang::hash_file()]. It is
#'   `NA` for one that was not logged, but only saved in the trial's directory.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' saved <- tempfile(fileext = ".rds")
#' for (span in c(0.3, 0.75)) {
#'   with_trial(logdir, list(span = span), {
#'     fit <- loess(dist ~ speed, cars, span = span)
#'     log_event(error = fit$s)
#'     saveRDS(fit, saved)
#'     log_file(saved, "model")
#'   })
#' }
#'
#' best <- read_trials(logdir, "error")[1, ]
#' readRDS(list_files(logdir, best, "model")$path[[1]])
#' @export
list_files <- function(logdir = get_default_logdir(), runs = NULL, names = NULL) {
  path <- as_existing_path(if (missing(logdir)) logdir_to_read() else logdir)
  runs <- if (!is.null(runs)) as_trial_names(runs)
  wants_name <- as_matcher(names)
  spans <- read_outline(list_event_files(path))$spans
  files <- find_files(path, spans, runs)
  known <- with_runs_above(c(spans$run, files$run))
  if (!all(runs %in% known)) {
    stop_tfevents(
      "argument", sprintf("`runs` names no training: %s.", list_names(setdiff(runs, known))),
      "Give rows of `read_trials()`, or whole names from its column `run`."
    )
  }
  files <- checked_files(take(files, is_matched(files$name, wants_name)))
  if (anyNA(files$path)) {
    inform_tfevents("changed", sprintf(
      "These files have changed or gone since they were logged, so their `path` is NA: %s.",
      list_names(files$name[is.na(files$path)])
    ))
  }
  files
}

# As list_files() gives them.
checked_files <- function(files) {
  is_there <- vapply(seq_along(files$path), FUN.VALUE = TRUE, function(i) {
    is.na(files$hash[[i]]) || is_unchanged(take(files, i))
  })
  # A file that was logged may lie in the trial's directory too.
  is_twice <- is.na(files$hash) & files$path %in% files$path[is_there & !is.na(files$hash)]
  files$path[!is_there] <- NA
  files$step <- narrow_steps(files$step)
  new_data_frame(take(files[c("run", "name", "step", "path", "bytes", "hash")], !is_twice))
}

# The files of these `runs`, or of all, as a table of `kept_columns` with the `run` of each.
find_files <- function(logdir, spans, runs = NULL) {
  trials <- find_trials(spans)$run
  columns <- c("run", "directory", "home", "training", "stamp_id", "path", "first_time")
  spans <- take(spans[columns], !spans$is_borrowed)
  listed <- files_in(logdir, others = TRUE)
  listed <- take(listed, is.na(listed$error))
  if (!is.null(runs)) {
    directories <- c(runs, spans$home[!is.na(trial_of(spans$run, runs))])
    listed <- take(listed, !is.na(trial_of(listed$run, directories)))
  }
  files <- bind_tables(c(list(saved_files(listed, trials)), logged_files(listed)))
  files$run <- owning_trainings(files, spans)
  if (!is.null(runs)) {
    files <- take(files, !is.na(trial_of(files$run, runs)))
  }
  place <- match(trial_of(files$run, runs), runs)
  files <- take(files, order(place, match(files$run, sort_names(files$run)), -files$time))
  # A training may have logged one file twice, or have overwritten one that it pointed to.
  same <- row_ids(files[c("run", "path")])
  is_copy <- list(files$path != files$source)
  is_again <- duplicated(row_ids(c(files[c("run", "source", "name", "step", "hash")], is_copy)))
  is_overwritten <- !is.na(files$hash) & files$hash != files$hash[match(same, same)]
  take(files, !is_again & !is_overwritten %in% TRUE)
}

# For each store among the `listed` files, its lines with their `owner` and `directory`.
logged_files <- function(listed) {
  is_list <- grepl(paste0(store_pattern, "$"), listed$run) & basename(listed$path) == "files.tsv"
  unname(Map(listed$path[is_list], listed$run[is_list], f = function(path, run) {
    kept <- read_store(dirname(path))
    count <- length(kept$path)
    c(kept, list(owner = rep(sub(".*-", "", run), count), directory = rep(parent_run(run), count)))
  }))
}

# The same columns, for the files that users have put in the directories of these trials.
saved_files <- function(listed, trials) {
  listed$name <- readable_text(basename(listed$path))
  is_hidden <- grepl("(^|/)[.][^/]", within_run(listed$run, listed$name))
  is_ours <- is_trial_file(listed$path) | listed$path %in% embedding_files(listed$path)
  listed$trial <- trial_of(listed$run, trials)
  listed <- take(listed, !is.na(listed$trial) & !is_hidden & !is_ours)
  none <- rep(NA_character_, length(listed$path))
  times <- as.double(file.mtime(listed$path))
  list(
    time = times, name = metric_name(listed$run, listed$name, listed$trial),
    step = as.double(none), path = listed$path, source = listed$path, modified = times,
    bytes = listed$size, stamp = none, hash = none, owner = none, directory = listed$trial
  )
}

embedding_files <- function(paths) {
  configs <- paths[basename(paths) == basename(config_path("."))]
  unlist(lapply(configs, function(config) {
    c(config, join_path(dirname(config), gather(config_entries(config), "files")))
  }))
}

# The name of each file's training. Of those that its owner wrote in its directory, that is the one
# that had last begun at the file's time.
owning_trainings <- function(files, spans) {
  runs <- files$directory
  homes <- ifelse(runs %in% spans$home, runs, spans$home[match(runs, spans$directory)])
  spans <- take(spans, spans$home %in% homes)
  spans <- take(spans, order(spans$first_time))
  spans$process <- parse_event_names(spans$path)$process
  spans$name <- name_of_training(spans)
  by_home <- split(seq_along(spans$home), spans$home)
  for (rows in split(which(!is.na(homes)), row_ids(list(homes, files$owner))[!is.na(homes)])) {
    here <- take(spans, by_home[[homes[[rows[[1]]]]]])
    owner <- setdiff(files$owner[rows], NA)
    is_owners <- here$stamp_id %in% owner | here$process %in% owner
    here <- take(here, is_owners | !any(is_owners))
    firsts <- take(here, !duplicated(here$training))
    runs[rows] <- firsts$name[pmax(1, findInterval(files$time[rows], firsts$first_time))]
  }
  runs
}

# "baseline (2)" for the spans of "baseline (2)/train".
name_of_training <- function(spans) {
  names <- spans$run
  levels <- run_depth(spans$directory) - run_depth(spans$home)
  for (level in seq_len(max(0, levels))) {
    names[levels >= level] <- parent_run(names[levels >= level])
  }
  names
}
