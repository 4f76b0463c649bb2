# What this process knows of each directory that it logs to.

# A place to log to: its `path` as it was given, and the `state` that all its spellings share.
as_logdir <- function(logdir, arg = "logdir") {
  path <- as_path(logdir, arg)
  list(path = path, state = logdir_state(path))
}

fresh_state <- list(
  step = -1, # the last automatic one
  has_graph = FALSE,
  watchers = 0, # how many have begun here
  embeddings = NULL, # see known_embeddings()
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
