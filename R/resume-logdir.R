#' Go on with a training
#'
#' Without this, the [automatic step][get_global_step] of a new R process starts at 0 again, and so
#' begins another training. `resume_logdir()` makes it go on from the last step on disk.
#'
#' If you have chosen a [default logdir][get_default_logdir], the training goes on there. If you
#' have not, it goes on in the directory inside `logs` that was last logged to, and a message says
#' which one, or that there is nothing to resume. Trials and the directories of callbacks are never
#' picked. Whatever this process has already logged, such as its hyperparameters, is moved to that
#' directory.
#'
#' In a [trial][local_trial] that has not trained yet, this does what `resume = TRUE` does: it goes
#' on in the latest trial with the same hyperparameters that has not succeeded.
#'
#' If you restart from a checkpoint that is older than the log, give the first `step` that you will
#' repeat. The new points then replace the old ones from that step on, in [read_scalars()], on the
#' board and in TensorBoard. The old files are not changed. A curve that had come further than those
#' that you resume at `step`, as one that counts batches does, is replaced only from the step at
#' which you log it again.
#'
#' # In TensorBoard
#'
#' TensorBoard has two loaders. The fast one, which it uses on x86-64 Linux and Intel Macs, replaces
#' a tag's points when that tag is logged again. The Python loader, which it uses everywhere else,
#' drops the points from `step` on at once. It does so for *all* tags in all runs of the logdir,
#' except for the trials inside it. So if some tags count batches and others count epochs, keep them
#' in separate logdirs. With `step = 0`, that loader also drops the graph and the hyperparameters.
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
#' read_scalars(logdir)
#' @export
resume_logdir <- function(step = NULL) {
  first <- if (!is.null(step)) as_counter(step)
  resume_current_trial()
  logdir <- default_logdir()
  if (!is_chosen(logdir)) {
    if (is.null(known_logdir())) adopt_forks_logdir(logdir)
    own <- known_logdir()
    stays <- !is.null(own) && (identical(own, logdir$resumed) || has_trained(own))
    latest <- if (stays) own else latest_logdir(logdir$path, own)
    if (is.null(latest)) {
      inform_tfevents("resume", sprintf(
        "There is nothing to resume in %s, so a new training begins.", quoted_path(logdir$path)
      ))
      set_global_step((first %||% (logdir$state$step + 1)) - 1)
      return(invisible(logdir$state$step + 1))
    }
    set_own_logdir(logdir, latest)
    logdir$resumed <- latest
    logdir <- logdir$own
    # Once the last step there has been found.
    on.exit(take_along(own, latest))
  }
  points <- if (dir.exists(logdir$path)) latest_training(logdir$path)
  first <- first %||% if (length(points$step) > 0) max(points$step) + 1 else 0
  resume_training(logdir$path, points$id, unique(points$run[points$step >= first - 1]), first)
  state <- logdir$state
  state$step <- first - 1
  invisible(first)
}

take_along <- function(own, latest) {
  if (!is.null(own) && own != latest) {
    move_events(own, latest)
    remove_if_empty(own)
  }
  inform_going_on(latest)
}

# Of the directories in `root` that other processes logged to by default, the last that was written
# to, or NULL. Earlier releases logged to `root` itself.
latest_logdir <- function(root, own) {
  files <- files_below(root)
  top <- sub("/.*", "", files$run)
  directories <- ifelse(is_dated(top), join_path(root, top), root)
  is_candidate <- (is_dated(top) | files$run %in% c(".", "train", "valid")) & !directories %in% own
  # A file's name keeps its time when it is copied, but has only whole seconds.
  by_time <- order(parse_event_names(files$path)$made, file.mtime(files$path), na.last = FALSE)
  Find(x = unique(rev(directories[by_time[is_candidate[by_time]]])), function(directory) {
    is_fit_or_trial <- isTRUE(latest_start(directory)$by != "user")
    !is_fit_or_trial && holds_values(take(files, is_candidate & directories == directory))
  })
}
