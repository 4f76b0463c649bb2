#' Go on with a run
#'
#' `resume_logdir()` makes the [automatic step][get_global_step] of the default logdir go on from
#' the last step on disk. Without it, a new R process starts at 0 again, and TensorBoard hides the
#' older curve.
#'
#' `resume_logdir(step)` is for restarting from a checkpoint that is older than the log. The next
#' automatic step is `step`, and the points from there on give way to the new ones, in TensorBoard
#' and in `read_scalars(purge = TRUE)`. No byte of an old file changes.
#'
#' TensorBoard's two loaders differ here. The default one replaces a tag's points when that tag is
#' logged again. The Python loader drops them at once, for *all* tags of every run in the logdir,
#' except trials below it. So keep values that count in other units, such as batches and epochs, in
#' separate logdirs; and note that `step = 0` also drops a run's graph and hyperparameters.
#'
#' @param step The first step to log again, or `NULL` for the one after the last.
#' @return The next automatic step, invisibly.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, {
#'   for (step in 1:5) log_event(loss = 1, step = step)
#'   resume_logdir(4)
#'   for (i in 1:3) log_event(loss = 0.5)
#' })
#' read_scalars(logdir, purge = TRUE)
#' @export
resume_logdir <- function(step = NULL) {
  first <- if (!is.null(step)) as_counter(step)
  logdir <- current_logdir()
  rows <- if (dir.exists(logdir$path)) read_files(list_event_files(logdir$path), "history")$rows
  own <- take(rows, outlives_restarts(rows) & !is_in_trial(rows) & !is_bookkeeping(rows$tag))
  if (is.null(first)) {
    first <- if (length(own$step) > 0) max(drop_superseded(own)$step) + 1 else 0
  } else {
    mark_restart(logdir$path, unique(own$run[own$step >= first]), first)
  }
  logdir$step <- first - 1
  logdir$checked <- TRUE
  invisible(first)
}

# A row without a tag is a restart, which voids its run's earlier rows from its step on.
outlives_restarts <- function(rows) {
  void_from <- ifelse(is.na(rows$tag), rows$step, Inf)
  for (run in unique(rows$run[is.na(rows$tag)])) {
    void_from[rows$run == run] <- rev(cummin(rev(void_from[rows$run == run])))
  }
  rows$step < void_from
}

# Which rows belong to a trial below the logdir, which has a history of its own.
is_in_trial <- function(rows) {
  trials <- setdiff(rows$run[rows$tag %in% session_tag], ".")
  runs <- as.character(unique(rows$run))
  rows$run %in% runs[!is.na(enclosing_run(runs, trials))]
}

# Tags that are written once, at step 0, and are no part of a curve.
is_bookkeeping <- function(tags) tags %in% c(hparams_tags, session_tag, "custom_scalars__config__")

mark_restart <- function(logdir, runs, step) {
  close_logdir(logdir)
  start <- list(status = "start")
  for (run in runs) {
    # The Python loader ignores a run's first START.
    write_messages(logdir, run, "SessionLog", list(start, start), step)
  }
}

# Called once the automatic step has started at 0.
note_restart <- function(logdir) {
  if (!is.null(logdir$checked) || !dir.exists(logdir$path)) {
    return()
  }
  logdir$checked <- TRUE
  files <- list_event_files(logdir$path)
  # What this process wrote is part of the same run, unless a tag's steps have just gone back.
  is_own <- grepl(sprintf("[.]%d[.][0-9]+[.]v2$", Sys.getpid()), files$path, useBytes = TRUE)
  if (
    holds_curves(take(files, !is_own)) ||
      "step_back" %in% scan_files(take(files, is_own), "problems")$problems$kind
  ) {
    inform_tfevents(
      "restart",
      sprintf("%s already holds events, and the step starts at 0.", quoted_path(logdir$path)),
      "TensorBoard will hide the older curve of each tag that you log again.",
      "Use `resume_logdir()` to go on with it, or log to a `new_logdir()`."
    )
  }
}

holds_curves <- function(files) {
  length(scan_files(files, "summary", n = 1, wants_tag = Negate(is_bookkeeping))$rows$tag) > 0
}
