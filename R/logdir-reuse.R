# Noticing that a directory holds an earlier run, which a new one would draw over.

what_restarts_do <- c(
  "For each tag that is logged again, TensorBoard's Rust loader hides the older curve. With its",
  "Python loader, which Windows and Apple silicon have, the line doubles back."
)

# Called once the automatic step has started at 0.
note_restart <- function(logdir, state) {
  if (state$is_checked || !dir.exists(logdir)) {
    return()
  }
  state$is_checked <- TRUE
  files <- list_event_files(logdir)
  # What this process wrote is part of the same run, unless a tag's steps have just gone back.
  is_own <- grepl(sprintf("[.]%d[.][0-9]+[.]v2$", Sys.getpid()), files$path, useBytes = TRUE)
  if (
    holds_curves(take(files, !is_own)) ||
      "step_back" %in% scan_files(take(files, is_own), "problems")$problems$kind
  ) {
    inform_tfevents(
      "restart", sprintf("%s already holds events, and the step starts at 0.", quoted_path(logdir)),
      what_restarts_do, "Use `resume_logdir()` to go on with it, or log to a `new_logdir()`."
    )
  }
}

holds_curves <- function(files) {
  # The first row of any other tag settles it, however large the files are.
  is_other <- function(tag) !tag %in% c(reserved_tags, session_info_tag)
  length(scan_files(files, n = 1, wants_tag = is_other)$rows$tag) > 0 ||
    !all(is_bookkeeping(scan_files(files)$rows))
}

# Whether the directory's own run has a value with this tag.
holds_tag <- function(directory, tag) {
  if (!dir.exists(directory)) {
    return(FALSE)
  }
  files <- list_event_files(directory)
  own <- take(files, files$run == ".")
  length(scan_files(own, n = 1, wants_tag = function(x) x == tag)$rows$tag) > 0
}
