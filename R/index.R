# The index: what a log holds, as a few flat tables. Every leaderboard and view takes from it.
#
# | Table      | A row for each                      | Made by            |
# |------------|-------------------------------------|--------------------|
# | `files`    | event file, and how far it was read | list_event_files() |
# | `spans`    | stretch of one series in one file   | find_trainings()   |
# | `parts`    | training's part of a file           | file_parts()       |
# | `series`   | run and tag, with its points        | find_series()      |
# | `problems` | place in a file that is at fault    | scan_files()       |
#
# It is an environment, which is filled in three steps: notice_files() takes in a listing,
# read_unread() has C read what is new in it, and arrange_index() makes the tables from all that has
# been read. Its `version` rises with each change. trainings.R explains the words.

# Only the points of `kinds`, and of the tags that `wants_tag`, are held. An index that `follows`
# its log can be updated. One that `inspects` it also finds what troubles only TensorBoard.
new_index <- function(wants_run = NULL, wants_tag = NULL, kinds = NULL, follows = FALSE,
                      inspects = FALSE) {
  list2env(parent = emptyenv(), list(
    wants_run = wants_run, wants_tag = wants_tag, kinds = kinds, follows = follows,
    inspects = inspects, version = 0,
    listing = NULL, # all the files of the log, wanted or not
    stored = NULL, # the spans as the files have them, each with the `read` that last added to it
    reads = 0, # how many there have been
    paths = character(), # of all the files that were ever read; a point has its file's position
    is_arranged = FALSE, # whether the tables are up to date with `stored`
    last_id = 0L # of the series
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

# For what needs only the shape of a log, and none of its points.
read_outline <- function(files, ...) read_index(files, ..., kinds = character())

# Files --------------------------------------------------------------------------------------------

# Takes in a new listing of the log, and finds out which files are `is_unread`. It opens none.
notice_files <- function(index, listing) {
  index$listing <- listing
  old <- index$files %||% take(listing, 0)
  files <- if (is.null(index$wants_run)) listing else take(listing, is_needed_by(index))
  # A copier may set a file's size first, and fill it afterwards. Then only the time tells.
  looks <- c("path", "size", "modified", "error")
  if (identical(files[looks], index$files[looks])) {
    return(invisible())
  }
  before <- take(old, match(files$path, old$path))
  is_same <- !is.na(match_rows(files[looks], old))
  index$files <- keep_progress(files, old)
  index$files$is_unread <- !is_same | (before$is_unread %||% TRUE)
  index$is_arranged <- FALSE

  # What seemed to be damage at the end of a file (`lost`) may have been filled in by now.
  has_grown <- files$size > before$size & !before$lost & is.na(before$error)
  is_rewritten <- !is.na(before$path) & !is_same & !has_grown
  forget_runs(index, c(files$run[is_rewritten], old$run[!old$path %in% files$path]))
}

# Which files of its listing the index holds, or should.
is_needed_by <- function(index) {
  is_held <- index$listing$path %in% index$files$path
  is_held | is_related_to(index$listing, index$stored, index$wants_run)
}

# Has them read again from the start. A run's later files may rely on what its earlier ones say.
forget_runs <- function(index, runs) {
  if (length(runs) > 0) {
    is_forgotten <- index$files$run %in% runs
    index$files <- set_rows(index$files, is_forgotten, c(no_progress, is_unread = TRUE))
    index$stored <- take(index$stored, !index$stored$run %in% runs)
    index$problems <- take(index$problems, index$problems$file %in% index$files$path[!is_forgotten])
    index$is_arranged <- FALSE
  }
}

count_unread <- function(index) length(unique(index$files$run[index$files$is_unread]))

# Reading ------------------------------------------------------------------------------------------

# Reads whole runs until none is unread, or the time is up. Then it arranges what has been read.
update_index <- function(index, seconds = Inf) {
  read_unread(index, seconds)
  # What has been read may show that more files bear on the runs that are wanted.
  while (!index$is_arranged && sum(is_needed_by(index)) > length(index$files$path)) {
    notice_files(index, index$listing)
    read_unread(index, seconds)
  }
  if (!index$is_arranged) {
    arrange_index(index)
  }
}

# About a twentieth of a second's reading.
batch_bytes <- 64e6

read_unread <- function(index, seconds) {
  deadline <- now() + seconds
  while (is.null(index$stored) || (any(index$files$is_unread) && now() < deadline)) {
    unread <- which(index$files$is_unread)
    if (seconds < Inf) {
      files <- take(index$files[c("run", "size", "offset")], unread)
      costs <- files$size - files$offset + limit("cost_of_a_file")
      unread <- unread[files$run %in% files$run[cumsum(costs) - costs < batch_bytes]]
    }
    read_batch(index, unread)
  }
}

# Some file systems keep times no more finely, so a change that comes sooner leaves no sign.
file_time_seconds <- 2

read_batch <- function(index, rows) {
  files <- files_to_scan(index$files, rows)
  index$paths <- union(index$paths, files$path)
  files$id <- match(files$path, index$paths)
  scan <- scan_files(
    files, "points", index$kinds, index$wants_tag,
    inspects = index$inspects, follows = index$follows
  )
  if (length(scan$replaced) > 0) {
    return(forget_runs(index, files$run[files$path %in% scan$replaced]))
  }
  index$reads <- index$reads + 1
  scan$spans$read <- rep(index$reads, length(scan$spans$run))
  index$stored <- add_spans(index$stored, scan$spans, files, index$files$path)
  is_over <- index$problems$file %in% files$path & index$problems$kind %in% c("cut", "unreadable")
  lasting <- take(index$problems %||% scan$problems, which(!is_over))
  index$problems <- bind_tables(list(lasting, scan$problems))
  index$files <- advance_files(index$files, rows, scan$positions)
  index$files$is_unread[rows] <- FALSE
  index$is_arranged <- FALSE

  # Fresh damage may be a hole that a copier is filling. With no time, the file counts as changed.
  is_damaged <- files$path %in% scan$problems$file[is_damage(scan$problems)]
  is_fresh <- abs(now() - files$modified) < file_time_seconds
  index$files$modified[rows[index$follows & is_damaged & is_fresh]] <- NA
}

# The last `open_count` spans of each of the `files` were still open. The `new` spans of that file
# begin with those same ones, as far as they now go, but hold only the points that were added.
add_spans <- function(stored, new, files, paths) {
  if (length(stored$path) == 0) {
    return(new)
  }
  open_in <- function(spans) files$open_count[match(spans$path, files$path)]
  place_in_file <- function(paths) seq_along(paths) - match(paths, paths) + 1
  was_open <- which(rev(place_in_file(rev(stored$path))) <= open_in(stored))
  is_open <- which(place_in_file(new$path) <= open_in(new))
  has_news <- new$values[is_open] > stored$values[was_open]
  new$read[is_open[!has_news]] <- stored$read[was_open[!has_news]]
  new$points[is_open] <- Map(c, stored$points[was_open], new$points[is_open])
  spans <- bind_tables(list(stored, new))
  rows <- order(match(spans$path, paths), method = "radix")
  with_bookkeeping(take(spans, rows[!rows %in% was_open]))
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

series_key <- c("run", "tag", "kind", "is_placeholder")

# The series of the runs that are wanted, in the order of those runs. Each has:
# - its `run`, `tag` and `kind`, and the `goal` that its scalars record, or NA;
# - an `id` that it keeps, and the `version` of the index in which it last changed;
# - whether it `is_placeholder`; and whether it `gives_way`, as placeholders and overtaken points
#   do: they are shown, but are no score;
# - its `points`, if they are wanted, for bind_points();
# - how many more were `cut` by any resume, and how many a declared one `replaced`;
# - the columns of `fact_names`, which describe those points;
# - a `fingerprint` of its spans, which changes when its points do.
find_series <- function(index) {
  spans <- series_spans(index$spans, index$wants_run)
  series <- take(spans[series_key], !duplicated(spans$series))
  series$gives_way <- series$is_placeholder | is_overtaken(series$run)
  described <- which(spans$description %in% goal_descriptions)
  first <- described[match(seq_along(series$run), spans$series[described])]
  series$goal <- names(goal_descriptions)[match(spans$description[first], goal_descriptions)]
  series$fingerprint <- fingerprints(spans)

  known <- index$series
  at <- match_rows(series[series_key], known)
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
  series <- row_ids(take(spans[series_key], rows))
  columns <- c(
    series_key, "description", "first", "last", "from_step", "until", "replaced_from", "final_step",
    "points", "read"
  )
  c(take(spans[columns], rows[order(series, method = "radix")]), list(series = sort(series)))
}

# A series changes when one of its spans is added to, which raises its `read`, or is cut or moved.
# This sums all that up. The weights are irrational, so that two changes never cancel.
fingerprints <- function(spans) {
  final_step <- replace(spans$final_step, is.na(spans$final_step), 0)
  steps <- pmin(spans$until, spans$last + 1) - spans$first + sqrt(2) * final_step
  sum_by_series(pi * spans$read + steps, spans)
}

sum_by_series <- function(values, spans) c(rowsum(values, spans$series, reorder = FALSE))

# For the series that these spans make: their `points`, `cut`, `replaced`, and facts.
hold_points <- function(spans, kinds) {
  spans$is_scalar <- spans$kind == "scalar"
  ends <- which(!duplicated(spans$series, fromLast = TRUE))
  points <- .Call(ffi_join_spans, spans, ends)
  facts <- describe_points(points, kinds == "scalar")
  spans$width <- ifelse(spans$is_scalar, length(scalar_numbers), length(payload_numbers))
  stored <- sum_by_series(lengths(spans$points) / spans$width, spans)
  replaced <- sum_by_series(count_replaced(spans), spans)
  c(list(points = points, cut = stored - facts$count, replaced = replaced), facts)
}

# Of a span that was also overtaken, only the overtaken part ends where it was replaced.
count_replaced <- function(spans) {
  counts <- double(length(spans$until))
  for (i in which(spans$until == spans$replaced_from & spans$until <= spans$last)) {
    steps <- matrix(as.double(spans$points[[i]]), spans$width[[i]])[1, ]
    counts[[i]] <- sum(steps >= spans$until[[i]])
  }
  counts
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
