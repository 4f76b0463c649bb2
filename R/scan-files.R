# Which files a reader reads.

# One path, or several that are named by what goes before their runs.
as_existing_path <- function(logdir, arg = "logdir") {
  if (inherits(logdir, "tfevents_logdir_connection")) {
    return(logdir$logdir)
  }
  if (!is.character(logdir) || length(logdir) <= 1) {
    return(as_one_existing_path(logdir, arg))
  }
  paths <- vapply(logdir, as_one_existing_path, "", arg, USE.NAMES = FALSE)
  labels <- names_or_blanks(logdir)
  is_named <- !is.na(labels) & nzchar(labels)
  labels[is_named] <- vapply(labels[is_named], as_run_name, "", sprintf("names(%s)", arg))
  labels[!is_named] <- distinct_ends(paths[!is_named])
  labels <- gsub("^(\\./)+|/+$", "", labels)
  is_in_another <- vapply(labels, function(label) sum(is_within(label, labels)) > 1, TRUE)
  if (any(is_in_another | !nzchar(labels))) {
    stop_tfevents(
      "argument", sprintf("The paths in `%s` need names that keep their runs apart.", arg),
      sprintf('Give each path once, or name them, as in `%s = c(old = "a", new = "b")`.', arg)
    )
  }
  named(paths, labels)
}

# The same for what is shared. Among several paths an event file gives its run its name, and so its
# host's.
as_shared_path <- function(logdir, arg = "logdir") {
  paths <- as_existing_path(logdir, arg)
  for (i in grep("tfevents[.][0-9]+[.][^/]*$", names(paths))) {
    names(paths)[[i]] <- sub("[^/]*$", sprintf("file %d", i), names(paths)[[i]])
  }
  paths
}

as_one_existing_path <- function(logdir, arg) {
  path <- as_path(logdir, arg)
  if (!file.exists(path) && !is_off(path)) {
    stop_tfevents(
      "io", sprintf("Can't read %s: it does not exist.", quoted_path(path)),
      sprintf("Check that `%s` is the path of a log directory or an event file.", arg)
    )
  }
  path
}

# The last parts of the paths: as few as tell them all apart.
distinct_ends <- function(paths) {
  parts <- lapply(strsplit(readable_text(paths), "/", fixed = TRUE), function(x) x[nzchar(x)])
  for (count in seq_len(max(1, lengths(parts)))) {
    ends <- vapply(parts, function(x) paste(utils::tail(x, count), collapse = "/"), "")
    if (!anyDuplicated(ends)) break
  }
  ends
}

# A list of columns, `path`, `run`, `size` and `error`, in the order TensorBoard reads files in;
# `root`, the run of the logdir that each is in; and those that say to read each from its start.
list_event_files <- function(logdir) {
  files <- list_files(logdir)
  files <- take(files, !is_leftover(files$path, logdir))
  count <- length(files$path)
  c(files, list(
    offset = double(count), values_done = integer(count), lost = logical(count),
    seal = double(count), memory = vector("list", count)
  ))
}

# What copiers and systems keep beside an event file, under a name made from its own: part of its
# points again, or no events at all. One that the user names is read all the same.
is_leftover <- function(paths, logdir) {
  endings <- c(
    "partial", "part", "filepart", "tmp", "temp", "crdownload", "download", "gstmp", "crc", "md5",
    "sha256", "lock", "bak", "swp", "Zone[.]Identifier"
  )
  name <- sprintf("/([.~][^/]+tfevents[^/]*|[^/]*([.:](%s)|~))$", paste(endings, collapse = "|"))
  grepl(name, paths, perl = TRUE, useBytes = TRUE) & !paths %in% logdir
}

# With `others`, all the files that are not event files, whose `run` is just their directory.
list_files <- function(logdir, others = FALSE) {
  roots <- if (length(logdir) > 1) names(logdir) else "."
  listings <- Map(unname(logdir), roots, f = function(path, root) {
    files <- if (is_off(path)) no_files else .Call(ffi_list_files, path, others)
    if (root != ".") {
      files$run <- sub("/[.]$", "", within_run(root, files$run))
    }
    c(files, list(root = rep(root, length(files$path))))
  })
  bind_tables(listings)
}

no_files <- list(path = character(), run = character(), size = double(), error = character())

# `wants_run` comes from as_matcher().
files_of_runs <- function(files, wants_run) {
  if (is.null(wants_run)) files else take(files, wants_run(files$run))
}

# For each file, the directory at this depth of its logdir that it is in or below, or else NA.
directory_at_depth <- function(files, depth) {
  excess <- run_depth(files$run) - run_depth(files$root) - depth
  directories <- replace(files$run, excess < 0, NA)
  for (level in seq_len(max(0, excess))) {
    directories[excess >= level] <- parent_run(directories[excess >= level])
  }
  directories
}
