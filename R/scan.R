# The R side of the reader in src/ffi/read.c, which every function that reads goes through.

# `mode` is "summary", "any", "history" or "problems": see tfe_read_mode in src/core/reader.h.
# `kinds` are names in kinds(), and `wants_tag` is a function of one tag. With `other_ends`, each
# tag that is not wanted still gives its first and last row in each run, though not their values.
# Returns:
# - `rows`: the columns of read_scalars();
# - `has_repeats`: FALSE if the steps of each run and wanted tag only rise;
# - `details`, if asked for: the distinct `metadata`, each row's `metadata_id`, and the table
#   `attached`. That says where each `row`'s payload or version string is, and with `payloads` has
#   its `bytes`;
# - `positions`: where to go on in each file, and with a run's last file the `memory` of that run;
# - `replaced`: the files that are no longer the ones read before, and were read from their start;
# - `problems`: `file`, `offset`, `kind`, `detail` and `count`.
scan_files <- function(files, mode = "summary", kinds = NULL, wants_tag = NULL, other_ends = FALSE,
                       n = Inf, payloads = FALSE, details = payloads) {
  failed <- !is.na(files$error)
  listed <- take(files, !failed)
  progress <- if (is_interactive()) new_progress(sum(listed$size - listed$offset))
  on.exit(if (!is.null(progress)) progress$done())
  scan <- .Call(ffi_read_files, listed, list(
    mode = mode, plugins = if (!is.null(kinds)) plugins_of(kinds), wants_tag = wants_tag,
    other_ends = other_ends, n = n, payloads = payloads, details = details,
    on_progress = progress$update
  ))
  if (details) {
    scan$details$attached$file <- listed$path[scan$details$attached$file]
  }
  scan$replaced <- listed$path[scan$positions$was_replaced]
  scan$positions$was_replaced <- NULL

  found <- scan$problems
  scan$problems <- list(
    file = c(files$path[failed], listed$path[found$file]),
    offset = c(files$offset[failed], found$offset),
    kind = c(rep("unreadable", sum(failed)), found$kind),
    detail = c(files$error[failed], found$detail),
    count = c(rep(1, sum(failed)), found$count)
  )
  scan
}

# As scan_files(), with one warning for all that had to be skipped.
read_files <- function(...) {
  scan <- scan_files(...)
  warn_of_problems(scan)
  scan
}

warn_of_problems <- function(scan) {
  count <- length(scan$problems$file)
  if (count > 0) {
    shown <- take(scan$problems, seq_len(min(count, 5)))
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

# The kind of each row of a scan with details.
row_kinds <- function(scan, rows = seq_along(scan$rows$run)) {
  kind_of(scan$details$metadata$plugin_name)[scan$details$metadata_id[rows]]
}

# The rows of a scan with details that have a payload, each with its `kind` and its place.
located_rows <- function(scan) {
  attached <- scan$details$attached
  rows <- take(scan$rows[c("run", "tag", "step", "wall_time")], attached$row)
  rows$kind <- row_kinds(scan, attached$row)
  c(rows, attached[c("file", "offset", "index", "size")])
}

# The payloads of some of located_rows().
read_payloads <- function(rows) .Call(ffi_read_payloads, rows$file, rows$offset, rows$index)

# For some of located_rows(), the `lower`, `upper` and `count` of all their buckets, and the `sizes`
# that say how many each has: NA for one that cannot be decoded.
read_buckets <- function(rows) .Call(ffi_read_buckets, rows$file, rows$offset, rows$index)

# The located_rows() of some kinds that a reader's arguments ask for.
locate_values <- function(path, kinds, runs, tags, purge) {
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(purge)
  files <- files_of_runs(list_event_files(path), wants_run)
  scan <- read_files(files, kinds = kinds, wants_tag = wants_tag, details = TRUE)
  rows <- located_rows(scan)
  if (purge && scan$has_repeats) drop_superseded(rows) else rows
}

warn_undecodable <- function(rows) {
  steps <- format_step(rows$step)
  warn_damage(sprintf("%s of run %s, at step %s", quoted(rows$tag), quoted(rows$run), steps))
}
