#' Copy, merge, thin or tidy logs
#'
#' Writes a new logdir from one or several, and never changes those. With no options the event files
#' are copied record for record, less any damage, and TensorBoard serves the copy as it does the
#' original. It streams, so a log of any size takes little memory. If it fails, it leaves nothing.
#'
#' Graphs, hyperparameters, layouts, and a trial's session info and error are kept whatever `tags`
#' says. So is what the package does not understand. A chosen run's other files, such as
#' embeddings, `metrics.csv` or checkpoints, are copied as they are. Links are followed, and a
#' directory that several lead to is copied once.
#'
#' @param from One or more paths, as for the `logdir` of [read_scalars()].
#' @param to The directory to write. It must hold no event files, and lie outside `from`.
#' @param ... Must be empty.
#' @param runs,tags Regular expressions that choose what to copy, as for [read_scalars()]. `tags`
#'   matches the old names.
#' @param rename New names for tags, as in `c(old = "new")`. A layout or a configuration of the
#'   HParams tab goes on naming the old ones.
#' @param max_points The most values to keep of each run and tag; at least 2. The first and the last
#'   are kept. In between, scalars keep the lowest, the highest and the first `NaN` of each stretch,
#'   which takes at least 5, and other kinds evenly spaced steps. A limit implies `purge`. Of a tag
#'   with two kinds of value, the second is kept whole.
#' @param purge Whether to merge restarts, by dropping the values that they superseded.
#' @return The absolute path of the copy, invisibly. A message counts the values that were dropped.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_history(data.frame(step = 1:1000, Loss = 1 / 1:1000, lr = 0.1)))
#'
#' to <- tempfile()
#' copy_logdir(logdir, to, tags = "Loss", rename = c(Loss = "loss"), max_points = 8)
#' read_scalars(to)
#' @export
copy_logdir <- function(from, to, ..., runs = NULL, tags = NULL, rename = NULL, max_points = Inf,
                        purge = FALSE) {
  check_dots_empty(...)
  from <- as_existing_path(from, "from")
  to <- as_copy_target(to, from)
  wants_run <- as_matcher(runs)
  plans <- new_tag_plans(as_matcher(tags), as_renaming(rename))
  if (!identical(max_points, Inf)) {
    check_number(max_points, 2, whole = TRUE)
  }
  check_flag(purge)
  options <- list(max_points = max_points, purge = purge || max_points < Inf)

  all_files <- list_event_files(from)
  files <- files_of_runs(all_files, wants_run)
  others <- other_files(from, unique(all_files$run), wants_run)
  check_readable(c(files$error, others$error), c(files$path, others$path))

  output <- new_output(to)
  on.exit(discard_output(output))
  by_run <- split_rows(files, factor(files$run, unique(files$run)))
  outcomes <- lapply(by_run, copy_run, output, plans, options, others$owner)
  if (!any(gather(outcomes, "is_kept"))) {
    stop_tfevents("argument", "There is nothing to copy.", describe_logdir(from))
  }
  check_all_renamed(plans)
  copy_other_files(others, output)
  keep_output(output)

  report_copy(outcomes, files)
  inform_leftovers(from, wants_run)
  warn_renamed_placeholder(plans$rename)
  invisible(to)
}

as_copy_target <- function(to, from) {
  path <- as_directory(to)
  sources <- vapply(from, real_path, "")
  if (any(is_within(real_path(path), sources))) {
    stop_argument("to", "a directory outside `from`", to, "The copy would be part of the original.")
  }
  if (dir.exists(path) && length(list_event_files(path)$path) > 0) {
    stop_argument("to", "a directory that holds no events", to, "Try `new_logdir()`.")
  }
  path
}

# Each has the `owner` that it goes with: the nearest run that it lies in, or else the logdir.
other_files <- function(from, runs, wants_run) {
  files <- list_files(from, others = TRUE)
  files <- take(files, !files$path %in% from)
  owner <- trial_of(files$run, runs)
  files$owner <- ifelse(is.na(owner), files$root, owner)
  if (is.null(wants_run)) files else take(files, wants_run(files$owner))
}

check_readable <- function(errors, paths) {
  first <- match(FALSE, is.na(errors))
  if (!is.na(first)) {
    stop_system("read", paths[[first]], errors[[first]])
  }
}

# Where the files go. One that was given by its own path may have any name.
target_paths <- function(files, directory, names = basename(files$path)) {
  folders <- vapply(files$run, function(run) {
    if (run == ".") directory else path_within(directory, run)
  }, "", USE.NAMES = FALSE)
  join_path(folders, names)
}

copy_run <- function(files, output, plans, options, owners) {
  names <- basename(files$path)
  is_read <- grepl("tfevents", names, fixed = TRUE) & !is_leftover(files$path, character())
  names[!is_read] <- paste0(sub("^[.~]+", "", names[!is_read]), ".tfevents")
  files$target <- target_paths(files, output$directory, names)
  run_output <- new_output(output$directory)
  on.exit(discard_output(run_output))
  for (path in files$target) {
    claim_output(run_output, path)
  }
  is_plain <- is.null(plans$wants_tag) && length(plans$rename) == 0 && !options$purge
  outcome <- copy_events(files, if (!is_plain) tag_planner(plans), options)
  # Such as a user's "tfevents-notes.txt".
  for (i in which(!outcome$has_records)) {
    copy_file(files$path[[i]], files$target[[i]])
  }
  outcome$is_damaged <- outcome$is_damaged & outcome$has_records
  # TensorBoard finds embeddings only beside an event file.
  outcome$is_kept <- !outcome$is_emptied || files$run[[1]] %in% owners
  if (outcome$is_kept) {
    for (path in run_output$made) note_made(output, path)
    keep_output(run_output)
  }
  outcome
}

copy_other_files <- function(files, output) {
  targets <- target_paths(files, output$directory)
  for (i in seq_along(targets)) {
    claim_output(output, targets[[i]])
    copy_file(files$path[[i]], targets[[i]])
  }
}

copy_file <- function(from, to) {
  if (!with_io_errors("write", to, file.copy(from, to, overwrite = TRUE))) {
    stop_system("write", to, "the copy failed")
  }
}
