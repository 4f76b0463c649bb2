# A connection is an environment that holds the `files` as they were last listed, with how far each
# was read and the `memory` of its run's metadata, which later values may leave out. Those before
# `next_file` were read as far as they went.

#' @rdname collect_events
#' @export
events_logdir <- function(logdir = get_default_logdir()) {
  if (inherits(logdir, "tfevents_logdir_connection")) {
    return(logdir)
  }
  connection <- new.env(parent = emptyenv())
  connection$logdir <- as_existing_path(logdir)
  connection$files <- list_event_files(nullfile())
  connection$next_file <- 1
  structure(connection, class = "tfevents_logdir_connection")
}

#' @export
print.tfevents_logdir_connection <- function(x, ...) {
  bytes <- format_count(sum(x$files$offset))
  cat(sprintf("<connection to %s: %s bytes read>\n", enumerate(x$logdir), bytes))
  invisible(x)
}

# Reads up to `n` rows that are new, with `read(files)`, and returns what `use(scan)` makes of them.
read_on <- function(connection, n, wants_run, read, use) {
  turn <- if (n < Inf) read_from_listing(connection, n, wants_run, read)
  if (is.null(turn)) {
    list_again(connection)
    turn <- read_turn(connection, seq_along(connection$files$path), wants_run, read)
  }
  warn_of_problems(turn$scan)
  warn_replaced(turn$scan$replaced)
  result <- use(turn$scan)
  # Last, so that a read that is interrupted loses nothing.
  suspendInterrupts(advance(connection, turn))
  result
}

# For paging, where listing every file for each page would take quadratic time. NULL unless the
# files that are known already fill the page, and are still there.
read_from_listing <- function(connection, n, wants_run, read) {
  left <- length(connection$files$path) - connection$next_file + 1
  count <- 3 # the last page's file, the next, and one for the rest of the page
  while (left > 0) {
    rows <- connection$next_file - 1 + seq_len(min(count, left))
    turn <- read_turn(connection, rows, wants_run, read)
    if ("unreadable" %in% turn$scan$problems$kind || length(turn$scan$replaced) > 0) break
    if (length(turn$scan$rows$run) == n) {
      return(turn)
    }
    if (count >= left) break
    count <- 4 * count
  }
  NULL
}

# The `scan` of those of these files that have anything new, and the `rows` that it could open.
read_turn <- function(connection, rows, wants_run, read) {
  files <- take(connection$files, rows)
  is_unread <- files$offset != files$size | !is.na(files$error)
  is_read <- if (is.null(wants_run)) is_unread else is_unread & wants_run(files$run)
  files <- take(files, is_read)
  files$memory <- connection$files$memory[files$run_start]
  list(scan = read(files), rows = rows[is_read][is.na(files$error)])
}

warn_replaced <- function(paths) {
  if (length(paths) > 0) {
    warn_tfevents("replaced", c(
      sprintf("Another file has taken the place of %s.", enumerate(quoted_path(paths))),
      "It was read from its start. Rows that you got from the old one may no longer be in the log."
    ))
  }
}

list_again <- function(connection) {
  old <- connection$files
  files <- list_event_files(connection$logdir)
  seen <- match(files$path, old$path)
  known <- which(!is.na(seen))
  for (column in c("offset", "values_done", "lost", "seal")) {
    files[[column]][known] <- old[[column]][seen[known]]
  }
  files$run_start <- match(files$run, files$run)
  files$memory <- old$memory[match(files$run, old$run)]
  list2env(list(files = files, next_file = 1), connection)
}

advance <- function(connection, turn) {
  files <- connection$files
  connection$files <- NULL # so that R can change its columns in place
  positions <- turn$scan$positions
  has_moved <- positions$offset != files$offset[turn$rows] |
    positions$values_done != files$values_done[turn$rows]
  files$offset[turn$rows] <- positions$offset
  files$values_done[turn$rows] <- positions$values_done
  files$lost[turn$rows] <- positions$lost
  files$seal[turn$rows] <- positions$seal
  is_run_end <- !duplicated(files$run[turn$rows], fromLast = TRUE)
  files$memory[files$run_start[turn$rows][is_run_end]] <- positions$memory[is_run_end]
  connection$files <- files
  # Not the first that has bytes left: the last record of a killed training is never whole.
  connection$next_file <- max(turn$rows[has_moved], connection$next_file)
}
