# A watcher counts the steps of its optimizers, and decides which are measured. Optimizers that step
# in turn share an update: the next begins when one of them steps again.

# `prefix` goes before the tags of the histograms of weights and gradients.
new_watcher <- function(model, optimizers, options, tracker, prefix = "") {
  names(optimizers) <- element_labels(names(optimizers), length(optimizers))
  optimizers <- optimizers[!duplicated(addresses_of(optimizers))]
  watcher <- list2env(parent = emptyenv(), list(
    model = model,
    optimizers = optimizers,
    options = options,
    tracker = tracker,
    prefix = prefix,
    updates = 0,
    has_stepped = rep(TRUE, length(optimizers)), # in this update
    is_due = rep(FALSE, length(optimizers)), # to be measured at its next step
    point = NULL, # what has been measured in this update; see new_point()
    recorder = NULL, # while activations are wanted; see start_recorder()
    place = NULL, # among the watchers that began in its directory
    has_named_gaps = FALSE,
    stoppers = list() # functions that end its listening
  ))
  class(watcher) <- "tfevents_watcher"
  watcher
}

is_watching <- function(watcher) length(watcher$stoppers) > 0

# Ends those that have the model or an optimizer of this one. Returns how many updates they have
# logged in `logdir`, or NULL if none of them logged there.
replace_watchers <- function(watcher, logdir) {
  # The references are weak, so that a model which the user drops is freed.
  others <- Filter(Negate(is.null), lapply(the$watchers, rlang::wref_key))
  updates <- NULL
  for (other in Filter(is_watching, others)) {
    is_kept <- addresses_of(other$optimizers) %in% addresses_of(watcher$optimizers)
    if (any(is_kept) || identical(module_self(other$model), module_self(watcher$model))) {
      stop_watcher(other)
      if (identical(other$tracker$logdir, logdir)) {
        updates <- max(updates, other$updates)
      }
      if (!all(is_kept)) {
        inform_tfevents(
          "rewatch", "An earlier optimizer of this model is no longer watched.",
          "To watch several, pass them to one `watch_model()` as a list."
        )
      }
    }
  }
  the$watchers <- lapply(c(Filter(is_watching, others), watcher), rlang::new_weakref)
  updates
}

listen_to_optimizers <- function(watcher) {
  stoppers <- lapply(seq_along(watcher$optimizers), function(i) {
    listen_to_steps(
      watcher$optimizers[[i]],
      before = function(step) guarded(watcher$tracker, before_step(watcher, i)),
      after = function() guarded(watcher$tracker, after_step(watcher))
    )
  })
  watcher$stoppers <- c(watcher$stoppers, stoppers)
}

# `updates` is the count to go on from, or NULL to begin with the model as it is.
start_watcher <- function(watcher, updates = NULL) {
  tracker <- watcher$tracker
  watcher$updates <- updates %||% watcher$updates
  watcher$is_due[] <- watcher$updates == 0 && is_logging(watcher)
  record_if_wanted(watcher)
  if (!is.null(updates) || !is_logging(watcher)) {
    return()
  }
  state <- logdir_state(tracker$logdir)
  state$watchers <- state$watchers + 1
  watcher$place <- list(state = state, number = state$watchers)
  log_weights(watcher, watcher$model$parameters)
}

stop_watcher <- function(watcher) {
  for (stop_listening in watcher$stoppers) {
    stop_listening()
  }
  watcher$stoppers <- list()
  stop_recorder(watcher)
  guarded(watcher$tracker, close_point(watcher))
}

is_logging <- function(watcher) is_open(watcher$tracker) && !is_off(watcher$tracker$logdir)

# The number of the update that a step of optimizer `i` would belong to.
update_of_step <- function(watcher, i) watcher$updates + watcher$has_stepped[[i]]

before_step <- function(watcher, i) {
  if (watcher$has_stepped[[i]]) {
    begin_watched_update(watcher)
  }
  watcher$has_stepped[[i]] <- TRUE
  if (watcher$is_due[[i]]) {
    watcher$is_due[[i]] <- FALSE
    watcher$point <- watcher$point %||% new_point(watcher)
    measure_before_step(watcher, i)
  }
}

begin_watched_update <- function(watcher) {
  close_point(watcher) # still open if an optimizer sat the last update out
  watcher$updates <- watcher$updates + 1
  watcher$has_stepped[] <- FALSE
  if (is_on_schedule(watcher, watcher$updates) && is_logging(watcher)) {
    watcher$is_due[] <- TRUE
  }
}

after_step <- function(watcher) {
  if (!is.null(watcher$point)) {
    measure_after_step(watcher)
    if (!any(watcher$is_due)) {
      close_point(watcher)
    }
  }
  record_if_wanted(watcher)
}

close_point <- function(watcher) {
  point <- watcher$point
  watcher$point <- NULL
  if (!is.null(point)) {
    attempt(watcher$tracker, "the model", log_point(watcher, point))
    note_shared_logdir(watcher)
  }
}

# A model that trains on after another began in its directory mixes its points with the other's.
note_shared_logdir <- function(watcher) {
  place <- watcher$place
  if (!is.null(place) && place$state$watchers > place$number) {
    directory <- quoted_path(watcher$tracker$logdir)
    note_trouble(watcher$tracker, "shared", new_condition("warning", "two_models", c(
      sprintf("Two models are being watched in %s at once, so their curves mix.", directory),
      "Give each its own `logdir`."
    )))
  }
}

# The model has taps only for the passes that lead to a point.
record_if_wanted <- function(watcher) {
  if (!watcher$options$activations || !is_logging(watcher) || !is_watching(watcher)) {
    return()
  }
  if (is_on_schedule(watcher, watcher$updates + 1) || isTRUE(watcher$point$is_on_schedule)) {
    watcher$recorder <- watcher$recorder %||%
      attempt(watcher$tracker, "activations", start_recorder(watcher$model, watcher$tracker))
  } else {
    stop_recorder(watcher)
  }
}

stop_recorder <- function(watcher) {
  if (!is.null(watcher$recorder)) {
    watcher$recorder$stop()
    watcher$recorder <- NULL
  }
}
