# The R side of the reader in src/ffi/read.c, which every function that reads goes through.

# A list of columns, `path`, `run`, `size` and `error`, in the order TensorBoard reads files in,
# with the columns that say to read each from its start.
list_event_files <- function(logdir) {
  files <- .Call(ffi_list_event_files, logdir)
  count <- length(files$path)
  c(files, list(
    offset = double(count), values_done = integer(count), lost = logical(count),
    memory = vector("list", count)
  ))
}

# `type` is one of collect_events(), "history" or "problems": see tfe_read_mode in
# src/core/reader.h. `wants_tag` is a function of one tag. Returns:
# - `rows`: the columns of read_scalars();
# - `details`, if asked for: the distinct `metadata`, each row's `metadata_id`, and the payloads and
#   version strings (`attached`) of the rows in `attached_row`;
# - `positions`: where to go on in each file, and with a run's last file the `memory` of that run;
# - `problems`: `file`, `offset`, `kind` and `detail`.
scan_files <- function(files, type, n = Inf, details = FALSE, wants_tag = NULL) {
  failed <- !is.na(files$error)
  listed <- take(files, !failed)
  progress <- if (is_interactive()) new_progress(sum(listed$size - listed$offset))
  on.exit(if (!is.null(progress)) progress$done())
  scan <- .Call(ffi_read_files, listed, type, n, details, wants_tag, progress$update)

  found <- scan$problems
  scan$problems <- list(
    file = c(files$path[failed], listed$path[found$file]),
    offset = c(files$offset[failed], found$offset),
    kind = c(rep("unreadable", sum(failed)), found$kind),
    detail = c(files$error[failed], found$detail)
  )
  scan
}

# As scan_files(), with one warning for all that had to be skipped.
read_files <- function(...) {
  scan <- scan_files(...)
  count <- length(scan$problems$file)
  if (count > 0) {
    shown <- take(scan$problems, seq_len(min(count, 5)))
    what <- problem_words(shown)$what
    warn_tfevents(
      "damage", "Skipped a part of the log that cannot be read:",
      sprintf("%s, offset %.0f: %s", quoted_path(shown$file), shown$offset, what),
      if (count > 5) sprintf("... and %s more.", format_count(count - 5)),
      "The rest was read. See `check_logdir()` for what this does to TensorBoard."
    )
  }
  scan
}

# Whether the directory's own run has a value with this tag.
holds_tag <- function(directory, tag) {
  if (!dir.exists(directory)) {
    return(FALSE)
  }
  files <- list_event_files(directory)
  own <- take(files, files$run == ".")
  length(scan_files(own, "summary", n = 1, wants_tag = function(x) x == tag)$rows$tag) > 0
}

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
