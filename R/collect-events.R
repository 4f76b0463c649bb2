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
  connection <- events_logdir(logdir)
  # A scan of those of the files in these `rows` that have anything new.
  read <- function(rows) {
    files <- connection$files
    rows <- rows[files$offset[rows] != files$size[rows] | !is.na(files$error[rows])]
    rows <- rows[is_matched(files$run[rows], wants_run)]
    scan <- scan_files(
      files_to_scan(files, rows), if (type == "any" && is.null(tags)) "any" else "summary",
      kinds = if (!type %in% c("any", "summary")) type, wants_tag = wants_tag, n = n,
      payloads = TRUE
    )
    c(scan, list(file_rows = rows))
  }
  page <- if (n < Inf) read_known_files(connection, n, read)
  if (is.null(page)) {
    connection$files <- keep_progress(list_event_files(connection$logdir), connection$files)
    connection$next_file <- 1
    page <- read(seq_along(connection$files$path))
  }
  warn_of_problems(page$problems)
  warn_replaced(page$replaced)
  events <- events_table(page$rows, page$details, type)
  # Last, so that a read that is interrupted loses nothing.
  suspendInterrupts(advance_connection(connection, page))
  events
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
# was read. Those before `next_file` were read as far as they went.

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

# For paging, where listing every file for each page would take quadratic time. NULL unless the
# files that are known already fill the page, and are still there.
read_known_files <- function(connection, n, read) {
  left <- length(connection$files$path) - connection$next_file + 1
  count <- 3 # the last page's file, the next, and one for the rest of the page
  while (left > 0) {
    page <- read(connection$next_file - 1 + seq_len(min(count, left)))
    if ("unreadable" %in% page$problems$kind || length(page$replaced) > 0) break
    if (length(page$rows$run) == n) {
      return(page)
    }
    if (count >= left) break
    count <- 4 * count
  }
  NULL
}

warn_replaced <- function(paths) {
  if (length(paths) > 0) {
    warn_tfevents("replaced", c(
      sprintf("Another file has taken the place of %s.", enumerate(quoted_path(paths))),
      "It was read from its start. Rows that you got from the old one may no longer be in the log."
    ))
  }
}

advance_connection <- function(connection, page) {
  rows <- page$file_rows
  before <- connection$files
  after <- connection$files <- advance_files(before, rows, page$positions)
  # Not the first that has bytes left: the last record of a killed training is never whole.
  has_moved <- after$offset[rows] != before$offset[rows] |
    after$values_done[rows] != before$values_done[rows]
  connection$next_file <- max(rows[has_moved], connection$next_file)
}
