#' Read events
#'
#' `collect_events()` reads everything in a logdir, whichever program wrote it, with a row for each
#' value. [value()] then decodes a row's `summary`. If you want only scalars, [read_scalars()] gives
#' a plainer table.
#'
#' To follow a run while it is being written, make a connection with `events_logdir()`. Each call of
#' `collect_events()` on that connection then gives only the rows that are new. A connection holds
#' no file open, so you need not close it.
#'
#' Unlike the other readers, `collect_events()` gives the files just as they are: it does not tell
#' trainings apart, and keeps the points that a resume replaced.
#'
#' The checksums of every record are verified. Damaged records are skipped, with one warning. A last
#' record that is still being written gives no warning, and is read by a later call.
#'
#' @param logdir One or more paths, as for [read_scalars()], or a connection.
#' @param n The most rows to read, or `NULL` for all.
#' @param type Which rows to read. `"any"` is all of them, including events that hold no value, such
#'   as the version record at the start of each file. `"summary"` is all that hold a value.
#'   `"scalar"`, `"histogram"`, `"image"`, `"audio"`, `"text"` and `"pr_curve"` are the values of
#'   one kind.
#' @param ... Must be empty.
#' @param runs,tags Regular expressions, as for [read_scalars()]. Rows that these or `type` exclude
#'   take no memory. A connection never comes back to the rows that `tags` or `type` excluded, but
#'   it leaves the runs that `runs` excluded for a later call.
#' @return `collect_events()` returns a tibble, sorted by run and then in the order of writing. Its
#'   columns are `event`, `run`, `step`, `summary` and `wall_time` (seconds since 1970). Every
#'   `type` but `"any"` adds `tag` and `plugin`, and `"scalar"` also adds `value`. For an event that
#'   holds no value, `summary[[i]]` is `NULL`. The column `step` is integer if all the steps are
#'   small enough.
#'
#'   `events_logdir()` returns a connection.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(loss = 0.5, note = "warming up"))
#' collect_events(logdir, type = "summary")
#'
#' connection <- events_logdir(logdir)
#' collect_events(connection, type = "scalar")$value
#' with_logdir(logdir, log_event(loss = 0.25))
#' collect_events(connection, type = "scalar")$value
#' @export
collect_events <- function(logdir = get_default_logdir(), n = NULL,
                           type = c("any", "summary", "scalar"), ..., runs = NULL, tags = NULL) {
  check_dots_empty(...)
  if (missing(logdir)) logdir <- logdir_to_read()
  type <- if (identical(type, c("any", "summary", "scalar"))) "any" else type
  type <- as_choice(type, c("any", "summary", kinds_with("shown")))
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  if (!is.null(n) && !identical(n, Inf) && !(is_number(n) && n >= 1 && n == trunc(n))) {
    stop_argument("n", "positive and whole, or NULL", n)
  }
  n <- n %||% Inf
  read <- function(files) {
    scan_files(
      files, if (type == "any" && is.null(tags)) "any" else "summary",
      kinds = if (!type %in% c("any", "summary")) type, wants_tag = wants_tag, n = n,
      payloads = TRUE
    )
  }
  use <- function(scan) events_table(scan$rows, scan$details, type)
  read_on(events_logdir(logdir), n, wants_run, read, use)
}

events_table <- function(rows, details, type) {
  # Most fields of most rows are empty. They share one vector, which R copies only if it changes.
  no_strings <- rep.int(NA_character_, length(rows$run))
  nulls <- vector("list", length(rows$run))
  metadata <- metadata_rcrd(lapply(details$metadata, function(distinct) {
    is_empty <- if (is.list(distinct)) lengths(distinct) == 0 else is.na(distinct)
    empty <- if (is.list(distinct)) nulls else no_strings
    if (all(is_empty)) empty else distinct[details$metadata_id]
  }))
  plugin <- field(metadata, "plugin_name")

  is_version <- is.na(rows$tag[details$attached$row])
  versions <- take(details$attached, is_version)
  file_version <- fill(no_strings, versions$row, vapply(versions$bytes, bytes_as_text, ""))
  payloads <- take(details$attached, !is_version)
  payload <- fill(nulls, payloads$row, payloads$bytes)

  pictures <- payloads$row[kind_of(plugin[payloads$row]) == "image"]
  image <- image_field(payload, pictures, no_images(length(nulls), nulls))
  summary <- summary_rcrd(metadata, rows$tag, rows$value, payload, image)
  event <- event_rcrd(rows$run, rows$wall_time, rows$step, summary, file_version)
  columns <- c(
    list(event = event, run = rows$run, step = rows$step),
    list(summary = if (type == "any") field(event, "summary") else summary),
    if (type != "any") list(tag = rows$tag, plugin = plugin),
    if (type == "scalar") list(value = rows$value),
    list(wall_time = rows$wall_time)
  )
  new_data_frame(columns, c("tbl_df", "tbl"))
}

# Connections --------------------------------------------------------------------------------------

# A connection is an environment that holds the `files` as they were last listed, with how far each
# was read and the `memory` of its run's metadata, which later values may leave out. Those before
# `next_file` were read as far as they went.

#' @rdname collect_events
#' @export
events_logdir <- function(logdir = get_default_logdir()) {
  if (missing(logdir)) logdir <- logdir_to_read()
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
  warn_of_problems(turn$scan$problems)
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
  is_read <- is_unread & is_matched(files$run, wants_run)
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
