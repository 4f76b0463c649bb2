# The R side of the reader in src/ffi/read.c, which every function that reads goes through.

# `mode` is "summary", "any" or "points": see tfe_read_mode in src/core/reader.h. `kinds` are names
# in kinds(), and `wants_tag` is a function of one tag. Returns:
# - `rows`: the columns of read_scalars(), as the files have them, and `row_spans`;
# - `spans`, of all values, wanted or not. In the mode "points", they hold those that are wanted;
# - `details`, if asked for: the distinct `metadata`, each row's `metadata_id`, and the table
#   `attached`. That says where each `row`'s payload or version string is, and with `payloads` has
#   its `bytes`;
# - `positions`: how far each file was read, for advance_files(). Only a scan that `follows` the log
#   notes the spans that are open there;
# - `replaced`: the files that are no longer the ones read before, and were read from their start;
# - `problems`: `file`, `offset`, `kind` and `detail`.
scan_files <- function(files, mode = "summary", kinds = NULL, wants_tag = NULL, n = Inf,
                       payloads = FALSE, details = payloads, inspects = FALSE, follows = FALSE) {
  failed <- !is.na(files$error)
  listed <- take(files, !failed)
  progress <- if (is_interactive()) new_progress(sum(listed$size - listed$offset))
  on.exit(if (!is.null(progress)) progress$done())
  read <- .Call(ffi_read_files, listed, list(
    mode = mode, plugins = if (!is.null(kinds)) plugins_of(kinds), wants_tag = wants_tag, n = n,
    payloads = payloads, details = details, inspects = inspects, follows = follows,
    on_progress = progress$update
  ))
  # Each thread has read a part.
  parts <- function(name) lapply(read$parts, `[[`, name)
  metadata <- bind_tables(parts("metadata"))
  spans <- describe_spans(bind_tables(parts("spans")), metadata, listed)
  spans$points <- do.call(c, parts("points"))
  found <- bind_tables(parts("problems"))
  found <- take(found, !is_companion(listed, read$positions, found))
  list(
    rows = read$rows[names(read$rows) != "span"], row_spans = read$rows$span, spans = spans,
    details = if (details) {
      attached <- bind_tables(parts("attached"))
      attached$file <- listed$path[attached$file]
      metadata$key <- NULL
      list(metadata = metadata, metadata_id = unlist(parts("metadata_id")), attached = attached)
    },
    positions = read$positions, replaced = listed$path[read$positions$was_replaced],
    problems = list(
      file = c(files$path[failed], listed$path[found$file]),
      offset = c(files$offset[failed], found$offset),
      kind = c(rep("unreadable", sum(failed)), found$kind),
      detail = c(files$error[failed], found$detail)
    )
  )
}

scan_spans <- function(files) scan_files(files, kinds = character())$spans

# Whether a problem is only that a file holds no events, where it is named after an event file
# beside it. Other tools keep checksums and notes in such files.
is_companion <- function(files, positions, problems) {
  paths <- files$path[problems$file]
  is_eventless <- problems$offset == 0 & problems$kind %in% c("damaged", "oversized", "cut") &
    (positions$lost | positions$offset == 0)[problems$file] &
    !paths %in% paths[duplicated(paths)]
  vapply(seq_along(paths), function(i) is_eventless[[i]] && is_named_after_another(paths[[i]]), NA)
}

is_named_after_another <- function(path) {
  others <- list.files(dirname(path), "tfevents", all.files = TRUE)
  holds_name <- vapply(others, grepl, NA, x = basename(path), fixed = TRUE, useBytes = TRUE)
  sum(holds_name) > 1
}

# To the fields of tfe_span and tfe_stamp in src/core/, adds what its file and its metadata say. The
# mark of a resume has no `tag`.
describe_spans <- function(spans, metadata, files) {
  id <- spans$metadata_id
  spans$declared <- declarations[spans$declared + 1]
  with_bookkeeping(c(
    take(files[c("run", "root", "path")], spans$file),
    spans[!names(spans) %in% c("file", "metadata_id")],
    list(
      kind = fill(kind_of(metadata$plugin_name)[id], which(is.na(id)), "mark"),
      description = metadata$description[id], content = metadata$plugin_content[id],
      metadata_key = metadata$key[id]
    )
  ))
}

# Marks, records and the curves of a trial's cost are bookkeeping: they tell nothing of a training.
with_bookkeeping <- function(spans) {
  spans$is_session_info <- is_session_info(spans)
  spans$is_bookkeeping <- spans$is_session_info | spans$tag %in% c(reserved_tags, NA) |
    is_system(spans)
  spans
}

# Whether each problem keeps values from being read here, and not only from TensorBoard.
is_damage <- function(problems) {
  problems$kind %in% c("unreadable", "damaged", "oversized", "undecodable")
}

warn_of_problems <- function(problems) {
  count <- length(problems$file)
  if (count > 0) {
    shown <- take(problems, seq_len(min(count, 5)))
    what <- problem_words(shown)$what
    warn_damage(sprintf("%s, offset %.0f: %s", quoted_path(shown$file), shown$offset, what), count)
  }
}

# Names the first few of `count` places.
warn_damage <- function(places, count = length(places)) {
  if (count > 0) {
    warn_tfevents(
      "damage", "Skipped a part of the log that cannot be read:", utils::head(places, 5),
      if (count > 5) sprintf("... and %s more.", format_count(count - 5)),
      "The rest was read. See `check_logdir()` for what this does to TensorBoard."
    )
  }
}

# The rows of a scan with details that have a payload, each with its `kind` and its place.
located_rows <- function(scan) {
  attached <- scan$details$attached
  rows <- take(scan$rows[c("run", "tag", "step", "wall_time")], attached$row)
  rows$kind <- kind_of(scan$details$metadata$plugin_name)[scan$details$metadata_id[attached$row]]
  c(rows, attached[c("file", "offset", "index", "size")])
}

# The payloads of some of located_rows().
read_payloads <- function(rows) .Call(ffi_read_payloads, rows$file, rows$offset, rows$index)

# For some of located_rows(), the `lower`, `upper` and `count` of all their buckets, and the `sizes`
# that say how many each has: NA for one that cannot be decoded.
read_buckets <- function(rows) .Call(ffi_read_buckets, rows$file, rows$offset, rows$index)

warn_undecodable <- function(rows) {
  steps <- format_step(rows$step)
  warn_damage(sprintf("%s of run %s, at step %s", quoted(rows$tag), quoted(rows$run), steps))
}

# Which files to read ------------------------------------------------------------------------------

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

# The event files, in the order that TensorBoard reads them in, with the columns of files_in() and
# of `no_progress`.
list_event_files <- function(logdir) {
  files <- files_in(logdir)
  files <- take(files, !is_leftover(files$path, logdir))
  c(files, lapply(no_progress, rep_len, length(files$path)))
}

list_leftovers <- function(logdir, wants_run = NULL) {
  paths <- files_of_runs(files_in(logdir), wants_run)$path
  paths[is_leftover(paths, logdir)]
}

# What copiers and systems keep beside an event file, under a name made from its own: part of its
# points again, or no events at all. One that the user names is read all the same.
is_leftover <- function(paths, logdir) {
  endings <- c(
    "partial", "part", "filepart", "tmp", "temp", "crdownload", "download", "gstmp", "crc", "md5",
    "sha256", "lock", "bak", "swp", "Zone[.]Identifier"
  )
  matches <- function(pattern) grepl(pattern, paths, perl = TRUE, useBytes = TRUE)
  is_hidden <- matches("/[.~][^/]+tfevents[^/]*$")
  # It looks back from the end, so that the endings are not tried at every dot.
  has_ending <- matches(sprintf("(?s)^.*+(?<=~|%s)", paste0("[.:]", endings, collapse = "|")))
  (is_hidden | has_ending) & !paths %in% logdir
}

# Each event file's `path`, `run`, `size`, `error` and time `modified`, and as its `root` the run of
# its logdir. With `others`, all the other files instead, whose `run` is just their directory.
files_in <- function(logdir, others = FALSE) {
  roots <- if (length(logdir) > 1) names(logdir) else "."
  bind_tables(Map(unname(logdir), roots, f = function(path, root) {
    files <- .Call(ffi_list_files, if (!is_off(path)) path, others)
    if (root != ".") {
      files$run <- sub("/[.]$", "", within_run(root, files$run))
    }
    c(files, list(root = rep(root, length(files$path))))
  }))
}

# `wants_run` comes from as_matcher().
files_of_runs <- function(files, wants_run) {
  take(files, is_matched(files$run, wants_run))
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

# What the files' names tell: when each was `made`; its `origin`, which is the host and, if it
# `has_process`, that one's id; its `serial` number within the process, or 0; the `process`, or NA
# unless it is of this machine; and whether this package named it (`is_ours`).
parse_event_names <- function(paths) .Call(ffi_parse_event_names, paths)

# Reading on ---------------------------------------------------------------------------------------

# How far a file has been read: see tfe_position and tfe_source in src/core/. A run's `memory` of
# its tags' metadata, which later values may leave out, is kept with its first file.
no_progress <- list(
  offset = 0, values_done = 0L, lost = FALSE, seal = 0, has_graph = FALSE, open_count = 0L,
  open_spans = list(NULL), memory = list(NULL)
)

position_columns <- setdiff(names(no_progress), "memory")

# A new listing of `files`, with the progress that an `old` one had made.
keep_progress <- function(files, old) {
  before <- match(files$path, old$path)
  known <- which(!is.na(before))
  files$run_start <- match(files$run, files$run)
  files$memory <- old$memory[match(files$run, old$run)]
  set_rows(files, known, take(old[position_columns], before[known]))
}

# Some `rows` of such a listing, for scan_files().
files_to_scan <- function(files, rows) {
  replace(take(files, rows), "memory", list(files$memory[files$run_start[rows]]))
}

# The listing, once those rows have been scanned up to these `positions`.
advance_files <- function(files, rows, positions) {
  rows <- rows[is.na(files$error[rows])]
  is_last <- !duplicated(files$run[rows], fromLast = TRUE)
  files$memory[files$run_start[rows[is_last]]] <- positions$memory[is_last]
  set_rows(files, rows, positions[position_columns])
}

# Problems -----------------------------------------------------------------------------------------

# For each problem, `what` is wrong, and its `effect` in TensorBoard.
problem_words <- function(problems) {
  rest_is_lost <- "The rest of this file is not shown."
  stops_python <- paste(rest_is_lost, "The Python loader also stops loading all other runs.")
  words <- rbind(
    unreadable = c("can't be read: %s", "It is not shown."),
    damaged = c("damaged bytes, or not an event file (a checksum fails)", rest_is_lost),
    oversized = c(
      sprintf("a record claims over %s bytes, the limit", format_count(limit("record_bytes"))),
      rest_is_lost
    ),
    undecodable = c("a record is not a valid event", stops_python),
    cut = c("the last record is cut short", "It is not shown until its writer completes it."),
    label_encoding = c("invalid UTF-8 in the tag or description of %s", stops_python),
    text_encoding = c("invalid UTF-8 in the text of %s", "None of this tag's text is shown."),
    two_kinds = c("the tag %s holds two kinds of value", "Only the first kind is shown."),
    step_back = c("the step of %s goes back", paste(
      "The earlier points from this step on are hidden.",
      "The Python loader keeps them in a line that doubles back, unless the resume was marked."
    )),
    step_repeated = c("the tag %s has several values at one step", paste(
      "Only the last value of each step is shown, which hides <count>.",
      "The Python loader draws them all."
    )),
    second_training = c("several trainings share this directory: %s begins here", paste(
      "Only the last training is shown. The Python loader joins them in one line.",
      "Use `copy_logdir()` to give each a directory of its own."
    )),
    leftover = c(
      "a hidden, temporary or backup file, which this package skips",
      paste(
        "It is read as an event file, and may repeat points.",
        "Remove it if it is a copy, and otherwise give it back its own name."
      )
    ),
    second_hparams = c("a second set of hyperparameters, in %s", "Only the first set is shown.")
  )
  what <- unname(words[problems$kind, 1])
  detail <- ifelse(problems$kind == "unreadable", problems$detail, quoted(problems$detail))
  has_detail <- grepl("%s", what, fixed = TRUE)
  what[has_detail] <- sprintf(what[has_detail], detail[has_detail])
  effect <- unname(words[problems$kind, 2])
  for (i in which(problems$kind == "step_repeated")) {
    effect[[i]] <- sub("<count>", count_of(problems$count[[i]], "value"), effect[[i]])
  }
  list(what = what, effect = effect)
}

# Progress -----------------------------------------------------------------------------------------

# A line that says how far the reading is, once it has taken a while.
new_progress <- function(total_bytes, delay = 2) {
  start <- now()
  shown <- ""
  show <- function(text) {
    if (text != shown) {
      message("\r", strrep(" ", nchar(shown)), "\r", text, appendLF = FALSE)
    }
    shown <<- text
  }
  list(
    update = function(bytes) {
      if (now() - start >= delay) {
        show(sprintf("Reading events: %.0f%%", 100 * min(1, bytes / max(1, total_bytes))))
      }
    },
    done = function() show("")
  )
}
