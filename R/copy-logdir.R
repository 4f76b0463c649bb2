#' Copy, merge, thin or tidy logs
#'
#' Writes a new logdir from one or several others, which it never changes. Damaged parts are left
#' out. [Trainings that share a directory][read_scalars] each get their own directory, so that
#' TensorBoard shows them all. A log of any size takes little memory, and a copy that fails leaves
#' nothing behind.
#'
#' # What the copy holds
#'
#' The copy is meant to be shared. It holds the values and embeddings that `runs` and `tags` select,
#' and the hyperparameters and states of their trials. An archived trial stays archived. Layouts and
#' the configuration of the HParams tab name only the tags that are copied. Run names,
#' hyperparameters and texts are as you logged them, and records that the package does not
#' understand stay too.
#'
#' These are copied only with `details = TRUE`:
#'
#' * trials' error texts, session info, notes and labels;
#' * their [code, packages and output][local_trial];
#' * the [files of trainings][list_files] that lie in their directories;
#' * text hyperparameters that are named like a password, a secret or an API key;
#' * the host name and process id in each file's name;
#' * other programs' log messages, profiles, user names and model paths;
#' * the models' graphs, if you give `tags`.
#'
#' A file that was only saved in a trial's directory, such as `metrics.csv`, may hold any of its
#' values. So it is left if you give `tags`, or if `runs` does not match the trial's own name. Links
#' and all other files are never copied, and a message counts them. Git ignores the code, the output
#' and the copies of [log_file()], as it does in the original.
#'
#' No file or directory of the copy is readable by more users than its original. On Windows, the
#' access rights of `to` say who may read the log, and only you can read its code, output and files.
#'
#' @param from One or more paths, as for the `logdir` of [read_scalars()].
#' @param to The directory to write. It must hold no event files, and lie outside `from`.
#' @param ... Must be empty.
#' @param runs,tags Regular expressions that choose what to copy, as for [read_scalars()]. `tags`
#'   matches the names before any `rename`. A filter that selects nothing is an error.
#' @param rename New names for tags, as in `c(old = "new")`.
#' @param max_points The most values to keep of each tag in each run; at least 2. The first and the
#'   last value are always kept. With 5 or more, a curve of scalars also keeps the lowest value, the
#'   highest value and the first `NaN` of each stretch of steps. Other kinds keep evenly spaced
#'   steps. A limit implies `purge = TRUE`. If a tag holds two kinds of value, the second kind is
#'   not thinned.
#' @param purge Whether to drop the values that a declared resume replaced, as the readers do.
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
                        purge = TRUE, details = FALSE) {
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
  # The runs above those that are wanted may be their trials. Damage is reported by the copier.
  spans <- ignoring_damage(read_outline(files, or_above(wants_run, files$run)))$spans
  ids <- identify_trainings(spans)
  trials <- find_trials(spans)
  trials <- c(trials, find_notes(spans, trials$run, ids))
  parts <- parts_to_copy(files, spans, trials, wants_run, options$purge)
  is_verbatim <- details && max_points == Inf && length(c(runs, tags, rename)) == 0
  parts <- with_stamps(parts, spans, ids, trials, is_verbatim)
  for (unreadable in which(!is.na(parts$error))) {
    stop_system("read", parts$path[[unreadable]], parts$error[[unreadable]])
  }
  others <- files_in(from, others = TRUE)
  wanted <- wanted_others(others, from, unique(files$run), wants_run)
  configs <- find_embeddings(take(wanted, !is_kept_copy(wanted)), plans$wants_tag)
  embeddings <- Filter(function(config) length(config$entries) > 0, configs)
  if (length(embeddings) == 0) {
    check_selected(spans, wants_run, plans$wants_tag, from)
  }

  output <- new_output(to)
  on.exit(discard_output(output))
  umask <- Sys.umask("077")
  on.exit(Sys.umask(umask), add = TRUE)
  parts$target <- join_path(run_directories(to, parts$run), event_names(parts, details))
  by_run <- split_rows(parts, factor(parts$run, unique(parts$run)))
  outcomes <- lapply(by_run, copy_run, output, plans, options, gather(embeddings, "run"))
  if (!any(gather(outcomes, "is_kept"))) {
    stop_tfevents("argument", "There is nothing to copy.", describe_logdir(from))
  }
  check_all_renamed(plans)
  runs <- names(outcomes)[gather(outcomes, "is_kept")]
  theirs <- if (details) files_to_copy(from, spans, runs, wants_run, plans$wants_tag)
  copied <- bind_tables(Filter(length, c(
    lapply(outcomes, `[[`, "copied"), lapply(embeddings, copy_embeddings, output),
    copy_trial_files(trials, spans, output, details),
    if (length(theirs$run) > 0) copy_training_files(theirs, others, output)
  )))
  open_like_originals(copied, from, output, umask)
  keep_output(output)

  is_users <- !is_trial_file(wanted$path) | is_kept_copy(wanted)
  left <- c(wanted$path[is_users], gather(outcomes, "foreign"))
  report_copy(outcomes, setdiff(left, copied$path), configs, list_leftovers(from, wants_run))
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

# The file_parts() of the runs that are wanted, each with the `spans` to take from it, or NULL for
# all that it holds. A run that is not wanted itself may hold the record of a trial that is.
parts_to_copy <- function(files, spans, trials, wants_run, purge) {
  if (!purge) {
    spans$replaced_from[] <- Inf
  }
  parts <- file_parts(files, spans)
  parts$is_wanted <- is_matched(parts$run, wants_run)
  records <- trials$record[trials$run %in% trial_of(parts$run[parts$is_wanted], trials$run)]
  parts <- take(parts, parts$is_wanted | parts$run %in% records)
  parts$is_described <- parts$path %in% spans$path[spans$is_bookkeeping]
  keys <- c("path", "run", "is_borrowed")
  parts$first_span <- match_rows(parts[keys], spans)
  part <- factor(match_rows(spans[keys], parts), seq_along(parts$run))
  is_changed <- spans$run != spans$directory | spans$replaced_from < Inf
  is_sifted <- spans$path %in% spans$path[is_changed]
  columns <- c(
    "offset", "end", "index", "from_step", "overtaken_from", "replaced_from", "metadata_key"
  )
  is_value <- is_sifted & !is.na(spans$tag)
  parts$spans <- unname(split_rows(take(spans[columns], is_value), part[is_value]))
  parts$spans[!parts$path %in% spans$path[is_sifted]] <- list(NULL)
  # With the replaced points gone, a mark could only drop others.
  parts$drops_marks <- purge | is_overtaken(parts$run)
  parts
}

# Adds what stamps each part as a copy: see src/core/stamp.h. That keeps the id by which a training
# has its notes, and keeps readers from judging it again by what is left of it. Where neither is
# needed, the `training_id` is NA, and the bytes stay as they are.
with_stamps <- function(parts, spans, ids, trials, is_verbatim) {
  first <- take(spans, parts$first_span)
  parts[c("started", "sitting", "order")] <- first[c("first_time", "sitting", "order")]
  parts$depth <- as.double(run_depth(first$directory) - run_depth(first$home))
  has_notes <- trial_of(parts$run, trials$run) %in% trials$run[is_annotated(trials)]
  is_changed <- !is_verbatim | first$home %in% first$home[lengths(parts$spans) > 0]
  needs_stamp <- has_notes | (first$is_judged & is_changed)
  parts$training_id <- replace(ids$id[parts$first_span], which(!needs_stamp), NA)
  parts
}

# Of the files that are no event files, those whose nearest run, or else whose logdir, is wanted.
wanted_others <- function(others, from, runs, wants_run) {
  owner <- trial_of(others$run, runs)
  is_wanted <- is_matched(ifelse(is.na(owner), others$root, owner), wants_run)
  take(others, is_wanted & !others$path %in% from)
}

# What log_file() has copied is no part of the log, whatever it is named.
is_kept_copy <- function(others) is_in_store(others$run)

# The find_files() of the trainings whose `runs` were copied. What was only saved in a trial's
# directory, such as metrics.csv, may hold the very values that a filter leaves out.
files_to_copy <- function(from, spans, runs, wants_run, wants_tag) {
  files <- find_files(from, spans)
  files <- take(files, !files$path %in% from)
  is_whole <- is_matched(files$run, wants_run) & is.null(wants_tag)
  is_in_copy <- files$run %in% name_of_training(spans)[spans$run %in% runs]
  take(files, is_whole | (is_in_copy & !is.na(files$hash)))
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
  is_plain <- is.null(plans$wants_tag) && length(plans$rename) == 0 && options$max_points == Inf &&
    all(lengths(files$spans) == 0) && (plans$details || !any(files$is_described))
  options <- c(options, list(
    drops_marks = files$drops_marks[[1]], drops_details = !plans$details,
    drops_graphs = !plans$details && !is.null(plans$wants_tag), edit = record_editor(plans)
  ))
  outcome <- copy_events(files, if (!is_plain) tag_planner(plans), options)
  is_foreign <- !outcome$has_records & lengths(files$spans) == 0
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

# The names of the files ---------------------------------------------------------------------------

# A file that was given by its own path may have any name, but its copy needs one that readers find.
event_names <- function(parts, details) {
  names <- basename(parts$path)
  is_read <- grepl("tfevents", names, fixed = TRUE) & !is_leftover(parts$path, character())
  names[!is_read] <- paste0(sub("^[.~]+", "", names[!is_read]), ".tfevents")
  if (!details) {
    names <- anonymous_names(parts)
  }
  paste0(names, ifelse(parts$is_borrowed & !is_overtaken(parts$run), ".trial", ""))
}

# Without the host and the process id. They still tell the readers which files one process wrote,
# and they sort as they did.
anonymous_names <- function(parts) {
  about <- parse_event_names(parts$path)
  writer <- match(about$origin, sort(unique(about$origin), method = "radix"))
  ends <- ifelse(
    about$has_process, sprintf("anonymous.%06d.%06.0f.v2", writer, about$serial),
    sprintf("anonymous-%06d", writer)
  )
  made <- replace(about$made, is.na(about$made), 0)
  ranks <- match(ends, sort(unique(ends), method = "radix"))
  files <- order(parts$run, readable_text(basename(parts$path)), method = "radix")
  for (i in which(!differs_from_previous(parts$run[files]))) {
    file <- files[[i]]
    last <- files[[i - 1]]
    needs_later <- ranks[[file]] <= ranks[[last]] && parts$path[[file]] != parts$path[[last]]
    made[[file]] <- max(made[[file]], made[[last]] + needs_later)
  }
  sprintf("events.out.tfevents.%010.0f.%s", made, ends)
}

# Embeddings ---------------------------------------------------------------------------------------

# Of the `others` that are no event files, the projector's configs, each with the `entries` that are
# wanted and the `files` that those name; and how many entries are `lacking` a file.
find_embeddings <- function(others, wants_tag) {
  configs <- take(others, basename(others$path) == basename(config_path(".")))
  lapply(split_rows(configs, seq_along(configs$path)), function(config) {
    entries <- Filter(function(one) is_matched(one$tag, wants_tag), config_entries(config$path))
    is_whole <- vapply(entries, function(entry) {
      entry$has_points && all(path_within(dirname(config$path), entry$files) %in% others$path)
    }, TRUE)
    c(config, list(
      entries = gather(entries[is_whole], "text"), lacking = sum(!is_whole),
      files = unique(gather(entries[is_whole], "files"))
    ))
  })
}

# Returns a table as copy_files() does.
copy_embeddings <- function(config, output) {
  directory <- run_directories(output$directory, config$run)
  target <- config_path(directory)
  claim_output(output, target)
  with_file(target, "wb", function(file) writeLines(config$entries, file, useBytes = TRUE))
  paths <- path_within(dirname(config$path), config$files)
  targets <- path_within(directory, config$files)
  files <- copy_files(paths, targets, config$root, output, copy_bytes)
  bind_tables(list(list(path = config$path, target = target, root = config$root), files))
}

# Saying what was dropped or changed ---------------------------------------------------------------

# `left` are the other files that were not copied, and `configs` are from find_embeddings().
report_copy <- function(outcomes, left, configs, leftovers) {
  warn_damage(quoted_path(unique(as.character(gather(outcomes, "damaged")))))
  joined <- names(outcomes)[gather(outcomes, "joins_tags")]
  if (length(joined) > 0) {
    warn_tfevents(
      "joined_tags", sprintf("`rename` gave two tags one name in %s.", list_names(joined)),
      "They are now one series."
    )
  }
  counted <- function(words, counts, noun) {
    if (sum(counts) > 0) sprintf(words, count_of(sum(counts), noun))
  }
  lacks_data <- "Left %s whose data are missing, in a checkpoint, or outside the run."
  lines <- c(
    counted("Dropped %s that a resume replaced.", gather(outcomes, "replaced"), "value"),
    counted("Dropped %s to keep to `max_points`.", gather(outcomes, "thinned"), "value"),
    counted("Left %s: only the log is copied.", length(left), "other file"),
    counted(lacks_data, gather(configs, "lacking"), "embedding"),
    if (length(leftovers) > 0) {
      c(
        sprintf("Left out %s.", enumerate(quoted_path(leftovers))),
        "Such names mark backups and partial downloads. To copy one anyway, give its own path."
      )
    }
  )
  if (length(lines) > 0) inform_tfevents("dropped", lines)
}
