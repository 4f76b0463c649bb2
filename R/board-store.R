# A board is an environment that holds what has been read of a logdir, and keeps up with it. The
# report, the live page and tail_logdir() all show one.
#
# - `files`: the last listing; `unread`: the runs whose files have changed since they were read.
# - `runs`: a record for each run, by name. `series`: a record for each run, tag and kind, by id.
# - `trials`, and `survey`, which says when to look at them again: see update_trials().
# - `version` rises with each change, and each record has the version at which it last changed.

new_board <- function(logdir, wants_run = NULL, wants_tag = NULL, piece = 5e5) {
  list2env(parent = emptyenv(), list(
    logdir = logdir, wants_run = wants_run, wants_tag = wants_tag, piece = piece, version = 0,
    files = list_event_files(nullfile()), unread = character(), runs = list(), series = list(),
    survey = list(version = -1, again = 0, running_again = 0)
  ))
}

# Finds which runs have changed. It opens no file.
relist_board <- function(board) {
  logdir <- if (all(file.exists(board$logdir))) board$logdir else nullfile()
  files <- files_of_runs(list_event_files(logdir), board$wants_run)
  if (identical(files, board$files)) {
    return(invisible())
  }
  changed <- c(runs_with_news(files, board$files), runs_with_news(board$files, files))
  board$unread <- union(board$unread, sort_names(changed))
  board$files <- files
}

runs_with_news <- function(files, others) {
  at <- match(files$path, others$path)
  is_same <- files$size == others$size[at] & is.na(files$error) == is.na(others$error[at])
  files$run[!is_same %in% TRUE]
}

# Reads whole runs until none is unread, or the time is up.
read_board <- function(board, seconds = Inf) {
  deadline <- now() + seconds
  while (length(board$unread) > 0 && now() < deadline) {
    update_run(board, board$unread[[1]])
    board$unread <- board$unread[-1]
  }
}

update_run <- function(board, name) {
  files <- take(board$files, board$files$run == name)
  board$version <- board$version + 1
  run <- board$runs[[name]] %||%
    list(name = name, id = board$version, ids = integer(), keys = character())
  last <- length(run$files$path)
  run$is_stale <- !can_continue(run$files, files)
  run$files <- files
  run$version <- board$version
  if (!run$is_stale) {
    unread <- take(files, seq(last, length(files$path)))
    run <- read_run(board, run, with_positions(unread, run$position, at = 1))
  }
  while (run$is_stale) {
    board$series[run$ids] <- list(NULL)
    run[c("error", "session", "is_damaged", "records")] <- NULL
    run <- read_run(board, run, files)
  }
  board$runs[[name]] <- if (length(files$path) > 0) run
}

# The order of the files decides what a restart supersedes, so news anywhere but at the end means
# reading the run again.
can_continue <- function(old, new) {
  last <- length(old$path)
  last > 0 && identical(old$path, new$path[seq_len(last)]) &&
    all(is.na(c(old$error, new$error))) &&
    identical(old$size[-last], new$size[seq_len(last - 1)]) && old$size[[last]] <= new$size[[last]]
}

with_positions <- function(files, positions, at) {
  for (column in names(positions)) {
    files[[column]][at] <- positions[[column]]
  }
  files
}

# A `piece` of so many rows at a time, so that the reader's table never takes much memory. The
# run `is_stale` if another file has taken the place of one of these.
read_run <- function(board, run, files) {
  wants_tag <- if (!is.null(board$wants_tag)) {
    function(tag) tag %in% c(reserved_tags, session_info_tag) || board$wants_tag(tag)
  }
  repeat {
    scan <- scan_files(files, wants_tag = wants_tag, n = board$piece, details = TRUE)
    run$is_stale <- length(scan$replaced) > 0
    run <- add_scan(board, run, scan)
    run$position <- take(scan$positions, length(scan$positions$offset))
    if (run$is_stale || length(scan$rows$tag) < board$piece) {
      return(run)
    }
    files <- with_positions(files, scan$positions, at = is.na(files$error))
    files$memory[] <- run$position$memory
  }
}

add_scan <- function(board, run, scan) {
  run$is_damaged <- isTRUE(run$is_damaged) || length(scan$problems$file) > 0
  scalars <- scan$rows[c("tag", "step", "wall_time", "value")]
  is_scalar <- kind_of(scan$details$metadata$plugin_name) == "scalar"
  if (all(is_scalar)) {
    return(add_rows(board, run, scalars, "scalar"))
  }
  is_scalar <- is_scalar[scan$details$metadata_id]
  run <- add_rows(board, run, take(scalars, is_scalar), "scalar")

  run$records <- union(run$records, intersect(reserved_tags, scan$rows$tag[!is_scalar]))
  rows <- located_rows(scan)
  is_session <- is_session_info(scan$rows)[scan$details$attached$row]
  is_error <- rows$tag == reserved_tags[["error"]]
  run$session <- run$session %||% first_row(rows, is_session)
  run$error <- run$error %||% row_text(first_row(rows, is_error))
  rows <- take(rows, !is_session & !is_error & !rows$kind %in% c("scalar", "hparams"))
  for (kind in unique(rows$kind)) {
    columns <- c("tag", "step", "wall_time", "file", "offset", "index", "size")
    run <- add_rows(board, run, take(rows[columns], rows$kind == kind), kind)
  }
  run
}

first_row <- function(rows, is_wanted) if (any(is_wanted)) take(rows, which.max(is_wanted))

# A run keeps the `ids` of its series under their `keys`, in the order of first writing.
add_rows <- function(board, run, rows, kind) {
  # The reader let this tag through in case it was ours.
  if (!is.null(board$wants_tag) && !board$wants_tag(session_info_tag)) {
    rows <- take(rows, rows$tag != session_info_tag)
  }
  tags <- unique(rows$tag)
  keys <- paste(kind, tags, recycle0 = TRUE)
  new_keys <- setdiff(keys, run$keys)
  run$keys <- c(run$keys, new_keys)
  run$ids <- c(run$ids, length(board$series) + seq_along(new_keys))
  ids <- run$ids[match(keys, run$keys)]

  groups <- structure(match(rows$tag, tags), levels = keys, class = "factor")
  pieces <- .mapply(list, lapply(rows[names(rows) != "tag"], split, groups), NULL)
  extend <- function(old, id, tag, points) {
    series <- old %||% list(id = id, run = run$name, tag = tag, kind = kind)
    series$version <- board$version
    extend_series(series, points)
  }
  board$series[ids] <- Map(extend, board$series[ids], ids, tags, pieces)
  run
}

all_series <- function(board, ids = seq_along(board$series)) {
  series <- board$series[ids]
  series[lengths(series) > 0]
}

read_whole_board <- function(board) {
  relist_board(board)
  read_board(board)
  board
}
