# The files that a training keeps, or only points to. `vignette("guarantees")` describes the format.
#
# They lie in a *store* within its directory, with a list that only grows. A store is named after
# its *owner*: the id of the training where one was declared, and else the id of the process.

# Each line of a list has these:
# - the `time` of logging, and the `name` and `step` that the file was given;
# - the `path` at which it is now, and its `source`, which was last `modified` at that time;
# - its `bytes` and `hash`, and the `stamp` by which look_at() can tell that it has not changed.
# A path within the training's directory is relative. With no `bytes`, the line withdraws its path.
kept_columns <- c("time", "name", "step", "path", "source", "modified", "bytes", "stamp", "hash")

# Looking at files ---------------------------------------------------------------------------------

# A file or a directory as it is now, or NULL if it is not there: the `paths` of the files in it and
# their `names` from its top, its `bytes`, when it was `modified`, and its `stamp`.
look_at <- function(path) {
  if (!file.exists(path)) {
    return(NULL)
  }
  names <- if (dir.exists(path)) list.files(path, all.files = TRUE, recursive = TRUE)
  names <- names[order(readable_text(as.character(names)), method = "radix")]
  paths <- if (dir.exists(path)) join_path(path, names) else path
  info <- describe_files(paths)
  times <- c(info$modified, info$changed)
  modified <- max(0, info$modified)
  # Some file systems keep times to 2 seconds, so that a change so soon would leave no sign.
  may_change_unseen <- isTRUE(modified %% 1 == 0 && now() - modified <= 2)
  list(
    paths = paths, names = names, bytes = sum(info$size), modified = modified,
    stamp = if (may_change_unseen) NA else rlang::hash(list(names, info$size, times))
  )
}

# Every trial of a sweep may log the same large data set, so its hash is remembered.
hash_of <- function(found) {
  key <- paste(found$paths[1], found$stamp)
  if (is.na(found$stamp) || is.null(the$hashes[[key]])) {
    hashes <- vapply(found$paths, hash_of_file, "")
    listed <- lines_as_bytes(paste(hashes, as_kept_name(found$names)))
    the$hashes[[key]] <- if (is.null(found$names)) hashes[[1]] else hash_bytes(listed)
  }
  the$hashes[[key]]
}

hash_of_file <- function(path) with_io_errors("read", path, rlang::hash_file(as_openable(path)))

# Whether what lies at `path` is still what a line of a list describes.
is_unchanged <- function(kept, path = kept$path) {
  found <- look_at(path)
  isTRUE(found$bytes == kept$bytes) && (isTRUE(found$stamp == kept$stamp) || (
    all(are_plain_files(found$paths)) &&
      catch_failure(hash_of(found) == kept$hash, error = function(error) FALSE)
  ))
}

# TensorBoard takes anything with "tfevents" in its name for an event file.
as_kept_name <- function(names) gsub("tfevents", "tf-events", names, fixed = TRUE, useBytes = TRUE)

# Keeping ------------------------------------------------------------------------------------------

# Returns the path at which the file is kept. Its line is added last, so a kill leaves it unlisted.
keep_file <- function(logdir, source, name, step = NULL, copy = TRUE) {
  original <- look_at(source)
  hash <- hash_of(original)
  store <- open_store(logdir)
  directory <- join_path(store, substr(hash, 1, 16))
  path <- if (copy) copy_to_store(original, source, directory) else source
  kept <- if (copy) look_at(path) else original
  add_to_list(store, list(
    name = name, step = step %||% NA, path = path, source = source, modified = original$modified,
    bytes = kept$bytes, stamp = kept$stamp, hash = hash
  ))
  path
}

# For a file that is known to be gone for good, as the state of a fit that has ended.
withdraw_file <- function(logdir, path) {
  add_to_list(open_store(logdir), list(path = path, hash = strrep("0", 32)))
}

open_store <- function(logdir) {
  store <- store_path(logdir, logdir_state(logdir)$training %||% Sys.getpid())
  create_directory(store)
  ignore_in_git(store, "*")
  store
}

add_to_list <- function(store, line) {
  line$time <- line$time %||% now()
  line$path <- path_below(real_path(line$path), real_path(dirname(store))) %||% line$path
  texts <- vapply(kept_columns, FUN.VALUE = "", function(column) {
    value <- line[[column]]
    if (is_absent(value)) "" else if (is.numeric(value)) sprintf("%.17g", value) else value
  })
  line <- paste(escape_fields(texts), collapse = "\t")
  privately(list_path(store), append_lines(list_path(store), paste0(line, "\n")))
}

# Copies to a draft, and then renames that. What is in the `directory` already is not copied again.
copy_to_store <- function(original, source, directory) {
  target <- join_path(directory, as_kept_name(basename(source)))
  described <- list(bytes = original$bytes, stamp = NA, hash = hash_of(original))
  if (is_unchanged(described, target)) {
    return(target)
  }
  draft <- new_draft(dirname(directory))
  on.exit(remove_path(draft))
  drafts <- if (dir.exists(source)) join_path(draft, as_kept_name(original$names)) else draft
  lapply(unique(c(draft[dir.exists(source)], dirname(drafts))), create_directory)
  Map(copy_privately, original$paths, drafts)
  if (!is_unchanged(described, draft)) {
    stop_tfevents(
      "io", sprintf("Can't keep %s: it changed while it was copied.", quoted_path(source)),
      "Log it once it has been written whole."
    )
  }
  create_directory(directory)
  remove_path(target)
  with_io_errors("write", target, file.rename(draft, target))
  lapply(look_at(target)$paths, note_written)
  target
}

# A draft that a killed process left may be large, so the next on that machine removes it.
new_draft <- function(store) {
  prefix <- sprintf(".draft-%s-", safe_file_name(.Call(ffi_host_name)))
  names <- Filter(function(name) startsWith(name, prefix), list.files(store, all.files = TRUE))
  processes <- suppressWarnings(as.integer(substring(names, nchar(prefix) + 1)))
  has_ended <- function(id) !is.na(id) && (id == Sys.getpid() || .Call(ffi_process_has_ended, id))
  remove_path(join_path(store, names[vapply(processes, has_ended, TRUE)]))
  join_path(store, paste0(prefix, Sys.getpid()))
}

# The original may lie in a directory that keeps others out, so its own mode is no guide for them.
copy_privately <- function(path, target) {
  check_names(target)
  privately(target, copy_bytes(path, target))
  Sys.chmod(target, as.octmode("600") | (file.mode(path) & "100"), use_umask = FALSE)
}

# Reading ------------------------------------------------------------------------------------------

# The lines of a store's list that still count, as a table of `kept_columns` with absolute paths.
read_store <- function(store) {
  cells <- strsplit(as.character(read_whole_lines(list_path(store))), "\t", fixed = TRUE)
  is_whole <- function(line) length(line) == length(kept_columns) && nchar(latest(line)) == 32
  cells <- unescape_fields(as.character(unlist(Filter(is_whole, cells))))
  cells <- matrix(cells, length(kept_columns), dimnames = list(kept_columns))
  kept <- sapply(kept_columns, function(column) unname(cells[column, ]), simplify = FALSE)
  numbers <- c("time", "step", "modified", "bytes")
  kept[numbers] <- suppressWarnings(lapply(kept[numbers], as.double))
  kept$path <- vapply(kept$path, USE.NAMES = FALSE, FUN.VALUE = "", function(path) {
    if (is_absolute_anywhere(path)) .Call(ffi_as_path, path) else path_within(dirname(store), path)
  })
  withdrawn <- which(is.na(kept$bytes))
  is_withdrawn <- function(i) any(withdrawn >= i & kept$path[withdrawn] == kept$path[[i]])
  take(kept, !vapply(seq_along(kept$path), is_withdrawn, TRUE))
}
