# A board is an environment that holds what has been read of a logdir, and keeps up with it. The
# report, the live page and tail_logdir() all show one.
#
# - `files`: the last listing; `unread`: the directories that have changed since they were read.
# - `directories`: what was read in each, by name: its `climbs`, and the points of its `series`.
# - `runs` and `series`, which are made from those: see update_runs().
# - `trials`, and `survey`, which says when to look at them again: see update_trials().
# - `version` rises with each change, and each record has the version at which it last changed.

new_board <- function(logdir, wants_run = NULL, wants_tag = NULL, piece = 5e5) {
  files <- c(list_event_files(nullfile()), list(modified = double()))
  list2env(parent = emptyenv(), list(
    logdir = logdir, wants_run = wants_run, wants_tag = wants_tag, piece = piece, version = 0,
    reads = 0, sorted_reads = 0, last_run = 0, fates = list(), parts = file_parts(files, NULL),
    files = files, unread = character(), directories = list(), runs = list(), series = list(),
    climbs = find_trainings(scan_climbs(files), character())$climbs,
    sorting = list(version = 0, again = 0),
    survey = list(version = -1, again = 0, running_again = 0)
  ))
}

# Finds which directories have changed. It opens no file.
relist_board <- function(board) {
  files <- list_event_files(if (all(file.exists(board$logdir))) board$logdir else nullfile())
  is_wanted <- may_hold_runs(files$run, or_above(board$wants_run, files$run))
  files <- take(files, is_wanted | may_share_home(files, is_wanted, recorded = character()))
  # A copier may set a file's size first, and fill it afterwards.
  files$modified <- as.double(file.mtime(files$path))
  if (identical(files, board$files)) {
    return(invisible())
  }
  changed <- c(runs_with_news(files, board$files), runs_with_news(board$files, files))
  board$unread <- union(board$unread, sort_names(changed))
  board$files <- files
}

runs_with_news <- function(files, others) {
  at <- match(files$path, others$path)
  is_same <- files$size == others$size[at] & is.na(files$error) == is.na(others$error[at]) &
    (files$modified == others$modified[at] | !is.na(files$error))
  files$run[!is_same %in% TRUE]
}

# Reads whole directories until none is unread, or the time is up.
read_board <- function(board, seconds = Inf) {
  deadline <- now() + seconds
  repeat {
    while (length(board$unread) > 0 && now() < deadline) {
      update_directory(board, board$unread[[1]])
      board$unread <- board$unread[-1]
    }
    # Telling trainings apart looks at the whole log, so it gets at most a fifth of the time.
    start <- now()
    if (board$sorting$version == board$reads || (seconds < Inf && start < board$sorting$again)) {
      return(invisible())
    }
    sort_out_trainings(board)
    board$sorting <- list(version = board$reads, again = now() + 4 * (now() - start))
  }
}

sort_out_trainings <- function(board) {
  directories <- board$directories[intersect(board$files$run, names(board$directories))]
  climbs <- c(list(scan_climbs(take(board$files, 0))), lapply(directories, `[[`, "climbs"))
  trainings <- find_trainings(bind_tables(climbs), board$files$run)
  recut <- character()
  for (name in unique(board$files$run[board$files$path %in% trainings$cuts$path])) {
    files <- directories[[name]]$files
    cuts <- add_cuts(files, trainings$cuts)
    if (!identical(cuts, files$cuts)) {
      board$directories[[name]]$files$cuts <- cuts
      board$directories[[name]]$position <- NULL
      recut <- c(recut, name)
    }
  }
  if (length(recut) > 0) {
    board$unread <- union(board$unread, recut)
  } else {
    update_runs(board, trainings$climbs)
  }
}

update_directory <- function(board, name) {
  files <- take(board$files, board$files$run == name)
  old <- board$directories[[name]]
  files$cuts <- old$files$cuts[match(files$path, old$files$path)]
  files$open_climbs <- vector("list", length(files$path))
  board$reads <- board$reads + 1
  directory <- list(is_stale = TRUE)
  if (!is.null(old$position) && can_continue(old, files)) {
    unread <- take(files, seq(length(old$files$path), length(files$path)))
    directory <- read_directory(board, old, with_positions(unread, old$position, at = 1))
  }
  while (directory$is_stale) {
    directory <- read_directory(board, list(name = name, check = old$check), files)
  }
  directory[c("files", "version")] <- list(files, board$reads)
  # Some file systems keep times to 2 seconds, so what is filled in that soon leaves no sign.
  if (directory$is_damaged) {
    is_recent <- board$files$run == name & abs(now() - board$files$modified) < 2
    board$files$modified[which(is_recent)] <- NA
  }
  board$directories[[name]] <- if (length(files$path) > 0) directory
}

# Climbs are in the order of the files, so news anywhere but at the end means reading all again.
# Damage at the end may have been a part that is filled in by now.
can_continue <- function(directory, new) {
  old <- directory$files
  last <- length(old$path)
  is_unchanged <- function(at) {
    identical(c(old$size[at], old$modified[at]), c(new$size[at], new$modified[at]))
  }
  last > 0 && identical(old$path, new$path[seq_len(last)]) &&
    all(is.na(c(old$error, new$error))) && !directory$position$lost &&
    is_unchanged(seq_len(last - 1)) &&
    (old$size[[last]] < new$size[[last]] || (!directory$is_damaged && is_unchanged(last)))
}

with_positions <- function(files, positions, at) {
  for (column in setdiff(names(positions), "open_count")) {
    files[[column]][at] <- positions[[column]]
  }
  files
}

# A `piece` of so many rows at a time, so that the reader's table never takes much memory. The
# directory `is_stale` if another file has taken the place of one of these.
read_directory <- function(board, directory, files) {
  kinds <- if (!all(may_hold_runs(directory$name, board$wants_run))) character()
  repeat {
    scan <- scan_files(
      files,
      kinds = kinds, wants_tag = board$wants_tag, climbs = TRUE, n = board$piece, details = TRUE
    )
    directory$is_stale <- length(scan$replaced) > 0
    directory <- add_scan(directory, scan)
    files <- take(files, is.na(files$error))
    is_full <- length(scan$rows$tag) == board$piece
    # The reader has come as far as the file of its last row.
    last <- if (is_full) match(scan$climbs$path[scan$row_climbs[[board$piece]]], files$path)
    directory$position <- take(scan$positions, last %||% length(files$path))
    directory$position$memory <- utils::tail(scan$positions$memory, 1)
    if (directory$is_stale || !is_full) {
      return(directory)
    }
    files <- with_positions(take(files, seq(last, length(files$path))), directory$position, at = 1)
  }
}

add_scan <- function(directory, scan) {
  directory$is_damaged <- isTRUE(directory$is_damaged) || length(scan$problems$file) > 0
  # The scan begins with the climbs that were open, as they are now.
  closed <- length(directory$climbs$run) - sum(directory$position$open_count)
  directory$climbs <- bind_tables(c(
    if (closed > 0) list(take(directory$climbs, seq_len(closed))), list(scan$climbs)
  ))
  rows <- scan$rows[c("tag", "step", "wall_time", "value")]
  rows$climb <- scan$row_climbs + closed
  is_scalar <- scan$climbs$kind == "scalar"
  if (all(is_scalar)) {
    return(add_rows(directory, rows, "scalar"))
  }
  directory <- add_rows(directory, take(rows, is_scalar[scan$row_climbs]), "scalar")

  at <- scan$details$attached$row
  located <- c(located_rows(scan), list(climb = rows$climb[at]))
  is_hidden <- scan$climbs$is_session_info | is_record(scan$climbs, "error") |
    scan$climbs$kind %in% c("scalar", "hparams")
  located <- take(located, !is_hidden[scan$row_climbs[at]])
  for (kind in unique(located$kind)) {
    columns <- c("tag", "step", "wall_time", "file", "offset", "index", "size", "climb")
    directory <- add_rows(directory, take(located[columns], located$kind == kind), kind)
  }
  directory
}

# A directory keeps its series by kind and tag, in the order of first writing.
add_rows <- function(directory, rows, kind) {
  tags <- unique(rows$tag)
  keys <- paste(kind, tags, recycle0 = TRUE)
  groups <- structure(match(rows$tag, tags), levels = keys, class = "factor")
  pieces <- .mapply(list, lapply(rows[names(rows) != "tag"], split, groups), NULL)
  extend <- function(old, tag, points) {
    list(tag = tag, kind = kind, points = if (is.null(old)) points else Map(c, old$points, points))
  }
  series <- directory$series %||% list()
  series[keys] <- Map(extend, series[keys], tags, pieces)
  directory$series <- series
  directory
}

read_whole_board <- function(board) {
  relist_board(board)
  read_board(board)
  board
}
