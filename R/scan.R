# The R side of the reader in src/ffi/read.c, which every function that reads goes through.

# `mode` is "summary", "any" or "problems": see tfe_read_mode in src/core/reader.h. `kinds` are
# names in kinds(), and `wants_tag` is a function of one tag. Returns:
# - `rows`: the columns of read_scalars(), as the files have them;
# - `details`, if asked for: the distinct `metadata`, each row's `metadata_id`, and the table
#   `attached`. That says where each `row`'s payload or version string is, and with `payloads` has
#   its `bytes`;
# - `climbs`, if asked for, of all values, wanted or not; and each row's as `row_climbs`;
# - `positions`: where to go on in each file, and with a run's last file the `memory` of that run;
# - `replaced`: the files that are no longer the ones read before, and were read from their start;
# - `problems`: `file`, `offset`, `kind` and `detail`.
scan_files <- function(files, mode = "summary", kinds = NULL, wants_tag = NULL, climbs = FALSE,
                       n = Inf, payloads = FALSE, details = payloads) {
  failed <- !is.na(files$error)
  listed <- take(files, !failed)
  progress <- if (is_interactive()) new_progress(sum(listed$size - listed$offset))
  on.exit(if (!is.null(progress)) progress$done())
  scan <- .Call(ffi_read_files, listed, list(
    mode = mode, plugins = if (!is.null(kinds)) plugins_of(kinds), wants_tag = wants_tag,
    climbs = climbs, n = n, payloads = payloads, details = details,
    on_progress = progress$update
  ))
  if (details) {
    scan$details$attached$file <- listed$path[scan$details$attached$file]
    scan$details$metadata <- scan$metadata[names(scan$metadata) != "key"]
  }
  if (climbs) {
    scan$climbs <- describe_climbs(scan$climbs, listed, scan$metadata)
  }
  scan$replaced <- listed$path[scan$positions$was_replaced]
  scan$positions$was_replaced <- NULL

  found <- scan$problems
  scan$problems <- list(
    file = c(files$path[failed], listed$path[found$file]),
    offset = c(files$offset[failed], found$offset),
    kind = c(rep("unreadable", sum(failed)), found$kind),
    detail = c(files$error[failed], found$detail)
  )
  scan
}

# To the fields of tfe_climb in src/core/climbs.h, adds what its file and its metadata say. The mark
# of a restart has no `tag`. Like a run's records, it `is_bookkeeping`, and no part of a curve.
describe_climbs <- function(climbs, files, metadata) {
  id <- climbs$metadata_id
  climbs <- c(
    take(files[c("run", "root", "path")], climbs$file),
    climbs[!names(climbs) %in% c("file", "metadata_id")],
    list(
      kind = replace(kind_of(metadata$plugin_name)[id], is.na(id), "mark"),
      description = metadata$description[id], content = metadata$plugin_content[id],
      metadata_key = metadata$key[id]
    )
  )
  times <- c("first_time", "last_time")
  climbs[times] <- lapply(climbs[times], function(time) replace(time, !is.finite(time), 0))
  climbs$is_session_info <- is_session_info(climbs)
  climbs$is_bookkeeping <- climbs$is_session_info | climbs$tag %in% c(reserved_tags, NA)
  climbs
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

warn_undecodable <- function(rows) {
  steps <- format_step(rows$step)
  warn_damage(sprintf("%s of run %s, at step %s", quoted(rows$tag), quoted(rows$run), steps))
}
