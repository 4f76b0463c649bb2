# The index: what a log holds, as a few flat tables. Every leaderboard and view takes from it.
#
# | Table      | A row for each                      | Made by            |
# |------------|-------------------------------------|--------------------|
# | `files`    | event file, and how far it was read | with_progress()    |
# | `spans`    | stretch of one series in one file   | find_trainings()   |
# | `parts`    | training's part of a file           | file_parts()       |
# | `series`   | run and tag, with its points        | find_series()      |
# | `problems` | place in a file that is at fault    | scan_files()       |
#
# It is an environment. One call into C fills it from any number of files, and a later call adds
# what is new. Its `version` rises with each change.

# Only the points of `kinds`, and of the tags that `wants_tag`, are held. An index that `follows`
# its log can be updated. One that `inspects` it also finds what troubles only TensorBoard.
new_index <- function(wants_run = NULL, wants_tag = NULL, kinds = NULL, follows = FALSE,
                      inspects = FALSE) {
  list2env(parent = emptyenv(), list(
    wants_run = wants_run, wants_tag = wants_tag, kinds = kinds, follows = follows,
    inspects = inspects, version = 0,
    listing = NULL, # all the files of the log, wanted or not
    stored = NULL, # the spans as the files have them, each with the `read` that last added to it
    paths = character(), # of all the files that were ever read, by their ids
    reads = 0, is_arranged = FALSE, last_id = 0L
  ))
}

# The index of a log that is read once.
read_index <- function(files, ...) {
  index <- new_index(...)
  notice_files(index, files)
  update_index(index)
  warn_of_problems(index$problems)
  index
}

# For what needs only the shape of a log.
read_outline <- function(files, wants_run = NULL) read_index(files, wants_run, kinds = character())

# Files --------------------------------------------------------------------------------------------

# Adds to the columns of list_event_files() whether each file `is_unread`, at least in part; and in
# an index that follows, when it was `modified`, and the spans that were open at its end.
with_progress <- function(files, follows) {
  count <- length(files$path)
  c(files, list(is_unread = rep(TRUE, count), open_count = integer(count)), if (follows) {
    list(modified = as.double(file.mtime(files$path)), open_spans = vector("list", count))
  })
}

progress_columns <- c("offset", "values_done", "lost", "seal", "open_count", "open_spans")

# Takes in a new listing of the log. It opens no file.
notice_files <- function(index, listing) {
  index$listing <- listing
  is_related <- is_related_to(listing, index$stored, index$wants_run)
  files <- if (all(is_related)) listing else take(listing, is_related)
  files <- with_progress(files, index$follows)
  old <- index$files %||% take(files, 0)
  before <- if (identical(files$path, old$path)) old else take(old, match(files$path, old$path))
  is_known <- !is.na(before$path)
  has_same_error <- is.na(files$error) == is.na(before$error)
  is_same <- is_known & has_same_error & files$size == before$size
  if (index$follows) {
    # A copier may set a file's size first, and fill it afterwards.
    is_same <- is_same & (files$modified == before$modified | !is.na(files$error)) %in% TRUE
  }
  is_gone <- !old$path %in% files$path
  if (all(is_same) && !any(is_gone) && !is.null(index$files)) {
    return(invisible())
  }
  for (column in intersect(progress_columns, names(files))) {
    files[[column]][is_known] <- before[[column]][is_known]
  }
  files$memory <- old$memory[match(files$run, old$run)]
  files$is_unread <- !is_same | before$is_unread
  index$files <- files
  index$is_arranged <- FALSE

  # What seemed to be damage at the end of a file may have been a part that is filled in by now.
  has_grown <- is_known & has_same_error & files$size > before$size & !before$lost
  forget_runs(index, c(old$run[is_gone], files$run[is_known & !is_same & !has_grown]))
}

# Has them read again from the start. A run's later files may rely on what its earlier ones say.
forget_runs <- function(index, runs) {
  if (length(runs) == 0) {
    return(invisible())
  }
  at <- which(index$files$run %in% runs)
  fresh <- take(index$listing, match(index$files$path[at], index$listing$path))
  index$files <- set_rows(index$files, at, with_progress(fresh, index$follows))
  index$stored <- take(index$stored, !index$stored$run %in% runs)
  is_kept <- index$problems$file %in% index$files$path[!index$files$run %in% runs]
  index$problems <- take(index$problems, is_kept)
  index$is_arranged <- FALSE
}

count_unread <- function(index) length(unique(index$files$run[index$files$is_unread]))

# Reading ------------------------------------------------------------------------------------------

# Reads whole runs until none is unread, or the time is up. Then it arranges what has been read.
update_index <- function(index, seconds = Inf) {
  read_unread(index, seconds)
  while (!index$is_arranged) {
    arrange_index(index)
    # What has been read may show that more files bear on the runs that are wanted.
    if (!is.null(index$wants_run)) {
      notice_files(index, index$listing)
      read_unread(index, seconds)
    }
  }
  invisible(index)
}

# About a twentieth of a second's reading. Opening a file takes as long as reading 16 kB of it.
batch_bytes <- 64e6
opening_bytes <- 16e3

read_unread <- function(index, seconds) {
  deadline <- now() + seconds
  while (is.null(index$stored) || (any(index$files$is_unread) && now() < deadline)) {
    unread <- which(index$files$is_unread)
    if (seconds < Inf) {
      files <- take(index$files[c("run", "size", "offset")], unread)
      costs <- files$size - files$offset + opening_bytes
      unread <- unread[files$run %in% files$run[cumsum(costs) - costs < batch_bytes]]
    }
    read_batch(index, unread)
  }
}

read_batch <- function(index, rows) {
  files <- take(index$files, rows)
  index$paths <- union(index$paths, files$path)
  files$id <- match(files$path, index$paths)
  scan <- scan_files(files, "points", index$kinds, index$wants_tag, inspects = index$inspects)
  if (length(scan$replaced) > 0) {
    return(forget_runs(index, files$run[files$path %in% scan$replaced]))
  }
  index$reads <- index$reads + 1
  scan$spans$read <- rep(index$reads, length(scan$spans$run))
  index$stored <- add_spans(index$stored, scan$spans, files, index$files$path)
  is_over <- index$problems$file %in% files$path & index$problems$kind %in% c("cut", "unreadable")
  lasting <- take(index$problems %||% scan$problems, which(!is_over))
  index$problems <- bind_tables(list(lasting, scan$problems))
  index$files <- advance_files(index$files, rows, scan)
  index$is_arranged <- FALSE
}

# The `new` spans of each of the `files` begin with those that were open in it, as they are now.
add_spans <- function(stored, new, files, paths) {
  if (length(stored$path) == 0) {
    return(new)
  }
  open_in <- function(spans) files$open_count[match(spans$path, files$path)]
  place <- function(paths) seq_along(paths) - match(paths, paths) + 1
  was_open <- which(rev(place(rev(stored$path))) <= open_in(stored))
  is_open <- which(place(new$path) <= open_in(new))
  has_news <- new$values[is_open] > stored$values[was_open]
  new$read[is_open[!has_news]] <- stored$read[was_open[!has_news]]
  new$points[is_open] <- Map(c, stored$points[was_open], new$points[is_open])
  spans <- bind_tables(list(take(stored, !seq_along(stored$path) %in% was_open), new))
  with_bookkeeping(take(spans, order(match(spans$path, paths), method = "radix")))
}

advance_files <- function(files, rows, scan) {
  files$is_unread[rows] <- FALSE
  read <- rows[is.na(files$error[rows])]
  files <- set_rows(files, read, scan$positions[intersect(progress_columns, names(files))])
  is_last <- !duplicated(files$run[read], fromLast = TRUE)
  in_run <- match(files$run, files$run[read][is_last])
  files$memory[!is.na(in_run)] <- scan$positions$memory[is_last][in_run[!is.na(in_run)]]
  # Some file systems keep times to 2 seconds, so a hole that is filled that soon leaves no sign.
  if (!is.null(files$modified)) {
    is_damaged <- files$path %in% scan$problems$file[is_damage(scan$problems)]
    files$modified[is_damaged & abs(now() - files$modified) < 2] <- NA
  }
  files
}

arrange_index <- function(index) {
  index$version <- index$version + 1
  index$spans <- find_trainings(index$stored, index$listing$run)
  is_read <- !index$files$is_unread | index$files$offset > 0
  parts <- file_parts(take(index$files, is_read), index$spans)
  index$parts <- take(parts, !is_overtaken(parts$run))
  if (!identical(index$kinds, character())) {
    index$series <- find_series(index)
  }
  index$is_arranged <- TRUE
}

# Series -------------------------------------------------------------------------------------------

# As tfe_fact in src/core/series.h.
fact_names <- c(
  "count", "started", "last_time", "first_step", "last_step", "last", "min", "max", "min_step",
  "max_step", "trend", "last_change", "non_finite_step", "non_finite_since"
)

# The series of the runs that are wanted, in the order of those runs. Each has:
# - its `run`, `tag` and `kind`, and the `goal` that its scalars record, or NA;
# - an `id` that it keeps, and the `version` of the index in which it last changed;
# - whether it `is_placeholder`; and whether it `gives_way`, as placeholders and overtaken points
#   do: they are shown, but are no score;
# - its `points`, if they are wanted, for bind_points(); and how many more were `replaced`;
# - the columns of `fact_names`, which describe those points;
# - a `fingerprint` of its spans, which changes when its points do.
find_series <- function(index) {
  spans <- series_spans(index$spans, index$wants_run)
  series <- take(spans[c("run", "tag", "kind", "is_placeholder")], !duplicated(spans$series))
  series$gives_way <- series$is_placeholder | is_overtaken(series$run)
  described <- which(spans$description %in% goal_descriptions)
  first <- described[match(seq_along(series$run), spans$series[described])]
  series$goal <- names(goal_descriptions)[match(spans$description[first], goal_descriptions)]
  series$fingerprint <- fingerprints(spans)

  known <- index$series
  at <- match_keys(series, known)
  changed <- which(is.na(at) | series$fingerprint != c(double(), known$fingerprint)[at])
  held <- hold_points(take(spans, spans$series %in% changed), series$kind[changed])
  held$version <- rep(index$version, length(changed))
  if (!is.null(known)) {
    held <- set_rows(take(known[names(held)], at), changed, held)
  }
  series$id <- c(integer(), known$id)[at]
  series$id[is.na(at)] <- index$last_id + seq_len(sum(is.na(at)))
  index$last_id <- index$last_id + sum(is.na(at))
  take(c(series, held), tabulate(spans$series[spans$first < spans$until], length(at)) > 0)
}

# The spans that hold values, sorted by their `series`, with what ffi_join_spans() takes.
series_spans <- function(spans, wants_run) {
  spans$is_placeholder <- is_placeholder(spans)
  spans$final_step <- final_steps(spans)
  spans$until <- step_limits(spans)
  is_value <- !spans$kind %in% c("mark", "hparams") & !spans$is_session_info &
    !is_record(spans, "error") & is_matched(spans$run, wants_run)
  rows <- which(is_value)[order(spans$rank[is_value], method = "radix")]
  spans <- spans[c(
    "run", "tag", "kind", "description", "is_placeholder", "first", "last", "from_step", "until",
    "final_step", "points", "read"
  )]
  series <- series_keys(take(spans[c("run", "tag", "kind", "is_placeholder")], rows))
  c(take(spans, rows[order(series, method = "radix")]), list(series = sort(series)))
}

series_keys <- function(rows) {
  ids <- span_series(rows)
  if (any(rows$is_placeholder)) row_ids(list(ids, rows$is_placeholder)) else ids
}

# For each series, the row of `others` that is the same one, or NA.
match_keys <- function(series, others) {
  if (is.null(others)) {
    return(rep(NA_integer_, length(series$run)))
  }
  columns <- c("run", "tag", "kind", "is_placeholder")
  keys <- series_keys(bind_tables(list(series[columns], others[columns])))
  is_own <- seq_along(keys) <= length(series$run)
  match(keys[is_own], keys[!is_own])
}

# Each addition to a span raises its `read`. The irrational weights keep changes from cancelling.
fingerprints <- function(spans) {
  final_step <- replace(spans$final_step, is.na(spans$final_step), 0)
  steps <- pmin(spans$until, spans$last + 1) - spans$first + sqrt(2) * final_step
  c(rowsum(pi * spans$read + steps, spans$series, reorder = FALSE))
}

# For the series that these spans make: their `points`, `replaced`, and facts.
hold_points <- function(spans, kinds) {
  spans$is_scalar <- spans$kind == "scalar"
  ends <- which(!duplicated(spans$series, fromLast = TRUE))
  points <- .Call(ffi_join_spans, spans, ends)
  facts <- describe_points(points, kinds == "scalar")
  width <- ifelse(kinds == "scalar", length(scalar_numbers), length(payload_numbers))
  stored <- diff(c(0, cumsum(as.double(lengths(spans$points)))[ends])) / width
  c(list(points = points, replaced = stored - facts$count), facts)
}

describe_points <- function(points, is_scalar) {
  named(.Call(ffi_describe_series, points, is_scalar), fact_names)
}

# Points -------------------------------------------------------------------------------------------

# The doubles that make a point, as in src/core/reader.h.
scalar_numbers <- c("step", "wall_time", "value")
payload_numbers <- c("step", "wall_time", "offset", "index", "size", "file")

# The columns of the points of some series of scalars, one series after another.
bind_points <- function(series) named(.Call(ffi_bind_points, series$points, TRUE), scalar_numbers)

# A table for each of some series of other kinds: each `step`, and what read_payloads() takes.
locate_points <- function(index, series) {
  lapply(series$points, function(numbers) {
    rows <- named(.Call(ffi_bind_points, list(numbers), FALSE), payload_numbers)
    rows$index <- as.integer(rows$index)
    rows$file <- index$paths[rows$file]
    rows
  })
}
