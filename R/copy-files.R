# For copy_logdir(): the files beside the event files. Each copy_*() gives a table of the `path`,
# `target` and `root` of what it has written, or a list of them, for open_like_originals().

run_directories <- function(logdir, runs) replace(path_within(logdir, runs), runs == ".", logdir)

copy_files <- function(paths, targets, root, output, copy = copy_privately) {
  for (i in seq_along(paths)) {
    claim_output(output, targets[[i]])
    copy(paths[[i]], targets[[i]])
    Sys.setFileTime(targets[[i]], file.mtime(paths[[i]])) # list_files() sorts by it
  }
  list(path = paths, target = targets, root = rep_len(root, length(paths)))
}

ignore_in_copy <- function(directory, patterns, output) {
  path <- join_path(directory, ".gitignore")
  if (!file.exists(path)) claim_output(output, path)
  ignore_in_git(directory, patterns)
}

# Notes and journals -------------------------------------------------------------------------------

# Each trial that the copy has stays archived, and with `details` keeps its notes and its journals.
copy_trial_files <- function(trials, spans, output, details) {
  trials$target <- run_directories(output$directory, trials$run)
  trials$root <- spans$root[match(trials$run, trial_of(spans$run, trials$run))]
  trials$starts <- trial_records(spans, trials$record)$starts
  trials <- take(trials, dir.exists(trials$target) & (details | trials$is_archived))
  trials <- split_rows(trials, seq_along(trials$run))
  notes <- lapply(Filter(is_annotated, trials), copy_notes, output, details)
  c(notes, if (details) lapply(trials, copy_journals, output))
}

copy_journals <- function(trial, output) {
  starts <- unique(unlist(trial$starts))
  fields <- lapply(journal_path(trial$directory, starts), read_fields)
  texts <- as.character(unlist(lapply(fields, find_texts, directory = trial$directory)))
  texts <- texts[!is.na(texts) & !duplicated(basename(texts))]
  # The texts of a sweep are stored once in the copy too.
  sweep <- if (trial$run == ".") trial$target else dirname(trial$target)
  paths <- c(journal_files(trial$directory, starts), texts)
  targets <- c(journal_files(trial$target, starts), text_path(sweep, basename(texts)))
  is_wanted <- vapply(paths, is_readable, TRUE) & !(paths %in% texts & file.exists(targets))
  copied <- copy_files(paths[is_wanted], targets[is_wanted], trial$root, output)
  for (target in copied$target) {
    # "trial-journal-*" for a journal, and "*" for a text, which is named by its hash.
    ignore_in_copy(dirname(target), sub("[^-]*$", "*", basename(target)), output)
  }
  copied
}

copy_notes <- function(trial, output, details) {
  target <- notes_path(trial$target, trial$training_id)
  claim_output(output, target)
  append_fields(target, list(
    note = if (details) unless_na(trial$note), label = if (details) split_labels(trial$labels),
    archived = if (trial$is_archived) "TRUE"
  ))
  originals <- c(trial$notes_path, list.files(trial$directory, "^trial-notes", full.names = TRUE))
  list(path = Find(file.exists, originals), target = target, root = trial$root)
}

# The files of trainings ---------------------------------------------------------------------------

# Copies those of find_files() that are in their training's directory, and lists each one that was
# logged again. Trainings that shared a directory then each have only their own. `others` are all
# the files in `from` that are no event files.
copy_training_files <- function(files, others, output) {
  near <- take(others, match(files$directory, trial_of(others$run, files$directory)))
  files$from <- directory_of_run(near, files$directory)
  files$to <- run_directories(output$directory, files$run)
  files$root <- near$root
  # Oldest first, as they were listed.
  files <- split_rows(files, -seq_along(files$run))
  contents <- bind_tables(lapply(files, contents_to_copy))
  contents <- take(contents, contents$path %in% others$path & !duplicated(contents$target))
  copied <- copy_files(contents$path, contents$target, contents$root, output)
  c(list(copied), lapply(Filter(function(file) !is.na(file$hash), files), list_in_copy, output))
}

# A link is not followed: it could bring any of the user's files into the copy.
contents_to_copy <- function(file) {
  paths <- as.character(if (is_within(file$path, file$from)) look_at(file$path)$paths)
  names <- as.character(lapply(paths, path_below, file$from))
  is_plain <- vapply(paths, real_path, "") == join_path(real_path(file$from), names)
  targets <- join_path(file$to, names)
  take(list(path = paths, target = targets, root = rep(file$root, length(paths))), which(is_plain))
}

list_in_copy <- function(file, output) {
  store <- store_path(file$to, file$owner)
  if (!file.exists(list_path(store))) {
    claim_output(output, list_path(store))
    ignore_in_copy(store, "*", output)
  }
  if (is_within(file$path, file$from)) {
    file$path <- join_path(file$to, path_below(file$path, file$from))
  }
  add_to_list(store, file)
  original <- list_path(store_path(file$from, file$owner))
  list(path = original, target = list_path(store), root = file$root)
}
