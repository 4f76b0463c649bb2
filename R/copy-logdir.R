#' Copy, merge, thin or tidy logs
#'
#' Writes a new logdir from one or several, and never changes those. The events are copied record
#' for record, less any damage. [Trainings that share a directory][read_scalars] each get their own,
#' so that TensorBoard shows them all. It streams, so a log of any size takes little memory. If it
#' fails, it leaves nothing.
#'
#' # What the copy holds
#'
#' The copy is meant to be shared. It holds the values and embeddings that `runs` and `tags` select,
#' and the hyperparameters and states of their trials. Layouts and the configuration of the HParams
#' tab name only the tags that are copied. Run names, hyperparameters and texts are as you logged
#' them, and records that the package does not understand stay too.
#'
#' Only with `details = TRUE` does it hold trials' error texts and session info, the host names and
#' process ids in the files' names, other programs' log messages, profiles, user names and model
#' paths, and, if `tags` is given, the models' graphs.
#'
#' Other files, such as checkpoints or `metrics.csv`, are never copied, and a message counts them.
#' No file or directory of the copy is readable by more users than its original.
#'
#' @param from One or more paths, as for the `logdir` of [read_scalars()].
#' @param to The directory to write. It must hold no event files, and lie outside `from`.
#' @param ... Must be empty.
#' @param runs,tags Regular expressions that choose what to copy, as for [read_scalars()]. `tags`
#'   matches the old names. It is an error if they select nothing.
#' @param rename New names for tags, as in `c(old = "new")`.
#' @param max_points The most values to keep of each run and tag; at least 2. The first and the last
#'   are kept. In between, scalars keep the lowest, the highest and the first `NaN` of each stretch,
#'   which takes at least 5, and other kinds evenly spaced steps. A limit implies `purge`. Of a tag
#'   with two kinds of value, the second is kept whole.
#' @param purge Whether to drop the values that a resume replaced.
#' @param details Whether to include what describes your machine and code, such as error texts.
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
                        purge = FALSE, details = FALSE) {
  check_dots_empty(...)
  from <- as_shared_path(from, "from")
  to <- as_copy_target(to, from)
  wants_run <- as_matcher(runs)
  check_flag(details)
  plans <- new_tag_plans(as_matcher(tags), as_renaming(rename), details)
  if (!identical(max_points, Inf)) {
    check_number(max_points, 2, whole = TRUE)
  }
  check_flag(purge)
  options <- list(max_points = max_points, purge = purge || max_points < Inf)

  files <- list_event_files(from)
  climbs <- climbs_to_copy(files, wants_run)
  parts <- parts_to_copy(files, climbs, wants_run, options$purge)
  check_readable(parts$error, parts$path)
  others <- other_files(from, unique(files$run), wants_run)
  configs <- find_embeddings(others, plans$wants_tag)
  embeddings <- Filter(function(config) length(config$entries) > 0, configs)
  if (length(embeddings) == 0) {
    check_selected(climbs, wants_run, plans$wants_tag, from)
  }

  output <- new_output(to)
  on.exit(discard_output(output))
  umask <- Sys.umask("077")
  on.exit(Sys.umask(umask), add = TRUE)
  parts$target <- target_paths(parts$run, event_names(parts, details), to)
  by_run <- split_rows(parts, factor(parts$run, unique(parts$run)))
  outcomes <- lapply(by_run, copy_run, output, plans, options, gather(embeddings, "run"))
  if (!any(gather(outcomes, "is_kept"))) {
    stop_tfevents("argument", "There is nothing to copy.", describe_logdir(from))
  }
  check_all_renamed(plans)
  copied <- c(lapply(outcomes, `[[`, "copied"), lapply(embeddings, copy_embeddings, output))
  copied <- bind_tables(Filter(length, copied))
  open_like_originals(copied, from, output, umask)
  keep_output(output)

  report_copy(outcomes)
  left <- setdiff(c(others$path, gather(outcomes, "foreign")), copied$path)
  inform_left(length(left), sum(gather(configs, "lacking")))
  inform_leftovers(from, wants_run)
  warn_renamed_placeholder(plans$rename)
  invisible(to)
}

# Those of the runs that are wanted, and of the runs above them, which may be their trials.
climbs_to_copy <- function(files, wants_run) {
  # Damage is reported by the copier.
  suppressWarnings(classes = "tfevents_warning_damage", {
    read_trainings(files, or_above(wants_run, files$run), kinds = character())$climbs
  })
}

# The file_parts() of the runs that are wanted, each with the `climbs` to take from it, or NULL for
# all that it holds. A run that is not wanted itself may hold the record of a trial that is.
parts_to_copy <- function(files, climbs, wants_run, purge) {
  if (!purge) {
    climbs$replaced_from[] <- Inf
  }
  parts <- file_parts(files, climbs)
  parts$is_wanted <- if (is.null(wants_run)) rep(TRUE, length(parts$run)) else wants_run(parts$run)
  trials <- find_trials(climbs)
  records <- trials$record[trials$run %in% trial_of(parts$run[parts$is_wanted], trials$run)]
  parts <- take(parts, parts$is_wanted | parts$run %in% records)
  parts$is_described <- parts$path %in% climbs$path[climbs$is_bookkeeping]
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

# Those that go with a run that is wanted: the nearest one that they lie in, or else the logdir.
other_files <- function(from, runs, wants_run) {
  files <- list_files(from, others = TRUE)
  files <- take(files, !files$path %in% from)
  owner <- trial_of(files$run, runs)
  if (is.null(wants_run)) files else take(files, wants_run(ifelse(is.na(owner), files$root, owner)))
}

check_readable <- function(errors, paths) {
  first <- match(FALSE, is.na(errors))
  if (!is.na(first)) {
    stop_system("read", paths[[first]], errors[[first]])
  }
}

# Besides what copy_events() tells, the outcome has the files that were `copied`, those that are
# `damaged`, and those that are `foreign`, such as a user's "tfevents-notes.txt".
copy_run <- function(files, output, plans, options, embedding_runs) {
  run_output <- new_output(output$directory)
  on.exit(discard_output(run_output))
  for (path in files$target) {
    claim_output(run_output, path)
  }
  if (!files$is_wanted[[1]]) {
    plans <- new_tag_plans(function(tags) logical(length(tags)), character(), plans$details)
  }
  is_plain <- is.null(plans$wants_tag) && length(plans$rename) == 0 && !options$purge &&
    all(lengths(files$climbs) == 0) && (plans$details || !any(files$is_described))
  options <- c(options, list(
    drops_marks = files$drops_marks[[1]], drops_details = !plans$details,
    drops_graphs = !plans$details && !is.null(plans$wants_tag), edit = record_editor(plans)
  ))
  outcome <- copy_events(files, if (!is_plain) tag_planner(plans), options)
  is_foreign <- !outcome$has_records & lengths(files$climbs) == 0
  remove_path(files$target[is_foreign])
  outcome$foreign <- files$path[is_foreign & files$size > 0]
  outcome$damaged <- files$path[outcome$is_damaged & outcome$has_records]
  # TensorBoard finds embeddings only beside an event file.
  outcome$is_kept <- !all(is_foreign) && (!outcome$is_emptied || files$run[[1]] %in% embedding_runs)
  if (outcome$is_kept) {
    outcome$copied <- take(files[c("path", "target", "root")], !is_foreign)
    for (path in run_output$made) note_made(output, path)
    keep_output(run_output)
  }
  outcome
}
