# The R side of the writer in src/ffi/write.c, for all that logs but log_event(), which has no time
# for one more call. `logdir` has been through as_path(), and the run "" is its own.

# `values` is a list like the arguments of log_event(). With no `step` it takes the automatic one,
# which a call that fails does not use up.
write_values <- function(logdir, values, step = NULL, wall_time = NULL,
                         state = logdir_state(logdir)) {
  if (is.null(step)) {
    notices <- .Call(ffi_log_event, logdir, values, state$step + 1, wall_time)
    state$step <- state$step + 1
  } else {
    notices <- .Call(ffi_log_event, logdir, values, step, wall_time)
  }
  if (!is.null(notices)) warn_notices(notices)
}

# The same, for a caller that must note its success before it passes the result to warn_notices().
write_quietly <- function(logdir, values, step, wall_time) {
  .Call(ffi_log_event, logdir, values, step, wall_time)
}

# Scalars, as the columns `run`, `tag`, `step`, `value` and perhaps `wall_time`.
write_scalars <- function(logdir, points) warn_notices(.Call(ffi_log_scalars, logdir, points))

# Events that are no summaries: `schema` is "GraphDef" or "SessionLog".
write_messages <- function(logdir, run, schema, messages, step = 0) {
  encoded <- lapply(messages, encode_message, schema = schema)
  warn_notices(.Call(ffi_log_messages, logdir, run, schema, encoded, step))
}

write_graph <- function(logdir, nodes) {
  write_messages(logdir, "", "GraphDef", list(list(node = unname(nodes))))
  state <- logdir_state(logdir)
  state$has_graph <- TRUE
}

# As far as this process knows.
has_graph <- function(logdir) logdir_state(logdir)$has_graph && dir.exists(logdir)

# Copies the `files` of one run, each to its new `target`. `plan` is a function of a tag and its
# first step. It gives the tag's `name` in the copy, or NA to drop it, and whether it `is_series`.
# A series is thinned to `options$max_points`, and each value of another tag goes through
# `options$edit`: see record_editor(). With no `plan`, all values are kept. The other options are
# the `drops_*` of src/core/copier.h.
copy_events <- function(files, plan, options) .Call(ffi_copy_run, files, plan, options)

# Those in and below the logdir, or all if it is NULL.
close_writers <- function(logdir, sync = FALSE) invisible(.Call(ffi_close_writers, logdir, sync))

# See tfe_writers_notices() in src/core/writer.h.
warn_notices <- function(notices) {
  notices <- matrix(as.character(notices), nrow = 3)
  for (i in seq_len(ncol(notices))) {
    if (notices[[1, i]] == "timer") {
      the$on_timer()
    } else {
      warn_notice(notices[[1, i]], quoted_path(notices[[2, i]]), quoted(notices[[3, i]]))
    }
  }
  invisible()
}

# Has `action()` called after the first write from `time` on, in place of any that was waiting.
# The writer watches the clock, so that logging runs no more R code until then.
set_timer <- function(time, action) {
  the$on_timer <- action
  .Call(ffi_set_timer, time)
}

warn_notice <- function(kind, directory, tag) {
  if (kind == "hidden_run") {
    if (directory %in% the$hidden_runs) {
      return()
    }
    the$hidden_runs <- c(the$hidden_runs, directory)
  }
  warn_tfevents(kind, switch(kind,
    deleted = c(
      sprintf("An event file in %s was deleted, moved or changed while in use.", directory),
      "Logging goes on in a new file. To avoid this warning, call `close_logdir()` first."
    ),
    hidden_run = c(
      sprintf("TensorBoard's Python loader will not show the run %s.", directory),
      'It takes a directory with "tfevents" in its name for a file. Choose another name.'
    ),
    two_kinds = c(
      sprintf("The tag %s in %s now holds two kinds of value.", tag, directory),
      "TensorBoard shows only the first kind. Give each kind its own tag."
    ),
    overflow = c(
      sprintf("TensorBoard will show a value of %s in %s as infinite.", tag, directory),
      "Its scalars have 32 bits, and end near 3.4e38. Log the logarithm instead."
    )
  ))
}

# Declaring trainings ------------------------------------------------------------------------------

# The writer stamps what is declared here on all that it then writes in and below the logdir. See
# src/core/stamp.h, which has these in the same order.
declarations <- c("nothing", "start", "resume", "checkpoint")

# Returns the training's id.
declare_training <- function(logdir, declared, id = NULL) {
  id <- id %||% paste(.Call(ffi_random_bytes, 8L), collapse = "")
  path <- real_path(logdir)
  .Call(ffi_begin_sitting, path, id, match(declared, declarations) - 1L)
  state <- state_at(path)
  state$training <- id
  id
}

start_training <- function(logdir) declare_training(logdir, "start")

# For a worker that is given a trial, or a fit within one. The readers tell if it is another fold.
join_training <- function(logdir, id = logdir_state(logdir)$training) {
  declare_training(logdir, "nothing", id)
}

# The points of these runs are replaced from `step` on. Returns the training's id.
resume_training <- function(logdir, id, runs, step, declared = "resume") {
  close_writers(logdir)
  id <- declare_training(logdir, declared, id)
  start <- list(status = "start")
  for (run in runs) {
    # TensorBoard's Python loader ignores a run's first START.
    write_messages(logdir, run, "SessionLog", list(start, start), step)
  }
  id
}

# What this process knows of a logdir --------------------------------------------------------------

# A place to log to: its `path` as it was given, and the `state` that all its spellings share.
as_logdir <- function(logdir, arg = "logdir") {
  path <- as_path(logdir, arg)
  list(path = path, state = logdir_state(path))
}

fresh_state <- list(
  step = -1, # the last automatic one
  training = NULL, # the id that was last declared here
  has_graph = FALSE,
  logging_before = Inf, # count_logging() when a trial began here
  places = list(), # of the watchers that log here; see take_place()
  models = 1, # the number of the last that had to move
  unloggable = character() # the tags that log_result() has warned about
)

new_state <- function() list2env(fresh_state, parent = emptyenv())

logdir_state <- function(path) state_at(real_path(path))

# Each state is also listed in that of its parent directory, as one of those `below` it.
state_at <- function(key) {
  state <- the$states[[key]]
  if (is.null(state)) {
    state <- the$states[[key]] <- new_state()
    if (dirname(key) != key) {
      parent <- state_at(dirname(key))
      parent$below <- parent$below %||% new.env(parent = emptyenv())
      assign(key, state, envir = parent$below)
    }
  }
  state
}

# Starts afresh in and below a directory.
forget_logdirs <- function(path) {
  forget <- function(state) {
    list2env(fresh_state, state)
    lapply(as.list(state$below, all.names = TRUE), forget)
  }
  state <- the$states[[real_path(path)]]
  if (!is.null(state)) forget(state)
}
