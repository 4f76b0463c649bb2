#' Copy, merge, thin or tidy logs
#'
#' Writes a new logdir from one or several, and never changes those. With no options the event files
#' are copied record for record, less any damage. [Trainings that share a directory][read_scalars]
#' each get their own, so that TensorBoard shows them all. It streams, so a log of any size takes
#' little memory. If it fails, it leaves nothing.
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
#' @param purge Whether to drop the values that a resume replaced.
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
  files <- parts_to_copy(all_files, wants_run, options$purge)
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

# The file_parts() of the runs that are wanted, each with the `climbs` to take from it, or NULL for
# all that it holds.
parts_to_copy <- function(files, wants_run, purge) {
  # Damage is reported by the copier.
  suppressWarnings(classes = "tfevents_warning_damage", {
    climbs <- read_trainings(files, wants_run, kinds = character())$climbs
  })
  if (!purge) {
    climbs$replaced_from[] <- Inf
  }
  parts <- files_of_runs(file_parts(files, climbs), wants_run)
  keys <- c("path", "run", "is_borrowed")
  ids <- row_ids(Map(c, parts[keys], climbs[keys]))
  part <- factor(utils::tail(ids, length(climbs$run)), ids[seq_along(parts$run)])
  parts$started <- climbs$first_time[match(levels(part), part)]
  is_changed <- climbs$run != climbs$directory | climbs$replaced_from < Inf
  is_sifted <- climbs$path %in% climbs$path[is_changed]
  columns <- c("offset", "end", "index", "replaced_from", "metadata_key")
  is_value <- is_sifted & !is.na(climbs$tag)
  parts$climbs <- unname(split_rows(take(climbs[columns], is_value), part[is_value]))
  parts$climbs[!parts$path %in% climbs$path[is_sifted]] <- list(NULL)
  # With the replaced points gone, a mark could only drop others. But it tells that a second start
  # record begins no new training.
  restarted <- climbs$run[is_record(climbs, "start")]
  restarted <- restarted[duplicated(restarted)]
  parts$drops_marks <- purge & is.na(trial_of(parts$run, restarted))
  parts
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
  names[files$is_borrowed] <- paste0(names[files$is_borrowed], ".trial")
  files$target <- target_paths(files, output$directory, names)
  run_output <- new_output(output$directory)
  on.exit(discard_output(run_output))
  for (path in files$target) {
    claim_output(run_output, path)
  }
  is_plain <- is.null(plans$wants_tag) && length(plans$rename) == 0 && !options$purge &&
    all(lengths(files$climbs) == 0)
  options$drops_marks <- files$drops_marks[[1]]
  outcome <- copy_events(files, if (!is_plain) tag_planner(plans), options)
  # Such as a user's "tfevents-notes.txt".
  for (i in which(!outcome$has_records & lengths(files$climbs) == 0)) {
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
