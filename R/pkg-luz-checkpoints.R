# Links the files that luz's own callbacks save to the fit that saved them. They write at the end of
# an epoch, before or after our callback has had its turn. So we note what each is about to write,
# and look again at the next hook.

# Called at each hook that may be the first to know the epoch's metrics, which a path may spell out.
expect_checkpoints <- function(fit) {
  callbacks <- fit$ctx$callbacks
  for (i in setdiff(seq_along(callbacks), gather(fit$epoch$checkpoints, "callback"))) {
    expected <- catch_failure(next_checkpoint(callbacks[[i]], fit$ctx), function(error) NULL)
    if (!is.null(expected)) {
      path <- real_path(as_path(as.character(expected$path)))
      expected <- list(callback = i, path = path, score = expected$score, before = file_times(path))
      fit$epoch$checkpoints <- c(fit$epoch$checkpoints, list(expected))
    }
  }
}

# Its `path`, and the `score` that must be the best so far for it to be saved, if there is one.
next_checkpoint <- function(callback, ctx) {
  if (inherits(callback, "auto_resume_callback")) {
    list(path = callback$path)
  } else if (inherits(callback, "model_checkpoint_callback")) {
    score <- callback$find_quantity()
    known <- list(self = callback, ctx = ctx, epoch = ctx$epoch, monitor = score)
    path <- keeping_random_seed(eval(quote(self$fmt_path(self$path)), known, globalenv()))
    list(path = path, score = if (callback$save_best_only) score)
  }
}

file_times <- function(path) file.info(path, extra_cols = FALSE)[c("size", "mtime", "ctime")]

link_checkpoints <- function(fit) {
  tracker <- fit$tracker
  checkpoints <- if (is_open(tracker) && !is_off(tracker$logdir)) fit$epoch$checkpoints
  for (expected in checkpoints) {
    fit$epoch$checkpoints <- NULL
    # If ours was not due, a change at that path is another fit's.
    best <- fit$ctx$callbacks[[expected$callback]]$current_best
    was_due <- is.null(expected$score) || identical(expected$score, best)
    path <- expected$path
    if (was_due && file.exists(path) && !identical(file_times(path), expected$before)) {
      attempt(tracker, "a checkpoint", {
        keep_file(tracker$logdir, path, basename(path), tracker$epoch, copy = FALSE)
      })
    }
  }
}

# luz deletes the state of luz_callback_auto_resume() when a fit ends.
unlink_resume_state <- function(fit) {
  tracker <- fit$tracker
  for (callback in fit$ctx$callbacks) {
    if (inherits(callback, "auto_resume_callback") && is_open(tracker) && !is_off(tracker$logdir)) {
      attempt(tracker, "a checkpoint", {
        withdraw_file(tracker$logdir, real_path(as_path(callback$path)))
      })
    }
  }
}
