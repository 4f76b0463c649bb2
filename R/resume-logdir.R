#' Go on with a run
#'
#' `resume_logdir()` makes the [automatic step][get_global_step] of the default logdir go on from
#' the last step on disk. Without it, a new R process starts at 0 again. TensorBoard's Rust loader
#' then hides the older curve, and with its Python loader the line doubles back.
#'
#' `resume_logdir(step)` is for restarting from a checkpoint that is older than the log. The next
#' automatic step is `step`, and the points from there on give way to the new ones, in TensorBoard
#' and in `read_scalars(purge = TRUE)`. No byte of an old file changes.
#'
#' The loaders differ here too. The Rust one, the default on x86-64 Linux and Intel Macs, replaces a
#' tag's points when that tag is logged again. The Python one, which is all that Windows and Apple
#' silicon have, drops them at once, for *all* tags of every run in the logdir except trials below
#' it. So keep values that count in other units, such as batches and epochs, in separate logdirs;
#' and note that `step = 0` also drops a run's graph and hyperparameters.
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
  points <- if (dir.exists(logdir$path)) read_own_points(logdir$path)
  if (is.null(first)) {
    first <- if (length(points$step) > 0) max(points$step) + 1 else 0
  } else {
    write_restart(logdir$path, unique(points$run[points$step >= first]), first)
  }
  state <- logdir$state
  state$step <- first - 1
  state$is_checked <- TRUE
  invisible(first)
}

# The current points of a logdir, without those of the trials below it, which count for themselves.
read_own_points <- function(logdir) {
  rows <- read_files(list_event_files(logdir), "history")$rows
  trials <- find_trials(rows)
  is_in_trial <- !is.na(trial_of(rows$run, setdiff(trials$run[trials$is_apart], ".")))
  take(rows, is_current(rows) & !is.na(rows$tag) & !is_bookkeeping(rows) & !is_in_trial)
}
