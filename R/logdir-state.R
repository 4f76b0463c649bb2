# What this process knows of each directory that it logs to.

# A place to log to: its `path` as it was given, and the `state` that all its spellings share.
as_logdir <- function(logdir, arg = "logdir") {
  path <- as_path(logdir, arg)
  list(path = path, state = logdir_state(path))
}

fresh_state <- list(
  step = -1, # the last automatic one
  is_checked = FALSE, # for older curves that step 0 would draw over
  has_graph = FALSE,
  unloggable = character() # the tags that log_result() has warned about
)

logdir_state <- function(path) {
  key <- real_path(path)
  if (is.null(the$states[[key]])) {
    the$states[[key]] <- list2env(fresh_state, parent = emptyenv())
  }
  the$states[[key]]
}

# Starts afresh in and below a directory.
forget_logdirs <- function(path) {
  keys <- names(the$states)
  for (state in mget(keys[is_within(keys, real_path(path))], the$states)) {
    list2env(fresh_state, state)
  }
}
