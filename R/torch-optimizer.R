# Hearing an optimizer's real steps, whoever takes them.

optimizer_parameters <- function(optimizer) {
  unname(concatenate(lapply(optimizer$param_groups, `[[`, "params")))
}

# A function that gives optimizer_parameters(), for use at every step. The optim_ignite_*() family
# fetches its groups from C++ each time, so for them it goes by a list that grows with each group.
parameter_source <- function(optimizer) {
  private <- optimizer$.__enclos_env__$private
  seen <- parameters <- NULL
  function() {
    groups <- private$.additional_param_groups %||% optimizer$param_groups
    if (is.null(parameters) || !identical(groups, seen)) {
      seen <<- groups
      parameters <<- optimizer_parameters(optimizer)
    }
    parameters
  }
}

# The optimizer's parameters, with the names that they have in `known`, or else "".
named_parameters_of <- function(optimizer, known) {
  parameters <- optimizer_parameters(optimizer)
  at <- match(addresses_of(parameters), addresses_of(known), nomatch = length(known) + 1)
  named(parameters, c(names(known), "")[at])
}

# Has `before(step)` called when the gradients are ready and the weights are not yet changed, and
# `after()` when the step is done. `step` is an environment that the listeners share, with the
# `loss` if the optimizer took a closure. Returns a function that ends this.
listen_to_steps <- function(optimizer, before, after = NULL) {
  hook <- attr(optimizer$step, "tfevents_hook") %||% hook_optimizer(optimizer)
  listener <- list2env(list(before = before, after = after), parent = emptyenv())
  hook$listeners <- c(hook$listeners, listener)
  function() {
    hook$listeners <- Filter(function(other) !identical(other, listener), hook$listeners)
    # If other code has wrapped our method since, it stays, and only passes calls on.
    if (length(hook$listeners) == 0 && identical(attr(optimizer$step, "tfevents_hook"), hook)) {
      set_step_method(optimizer, hook$step)
    }
  }
}

hook_optimizer <- function(optimizer) {
  hook <- list2env(list(step = optimizer$step, listeners = list()), parent = emptyenv())
  method <- function(...) heard_step(hook, ...)
  attr(method, "tfevents_hook") <- hook
  set_step_method(optimizer, method)
  hook
}

set_step_method <- function(optimizer, method) {
  was_locked <- rlang::env_binding_unlock(optimizer, "step")
  optimizer$step <- method
  if (was_locked) {
    rlang::env_binding_lock(optimizer, "step")
  }
}

heard_step <- function(.hook, ...) {
  listeners <- .hook$listeners
  at <- if (...length() > 0) match(TRUE, vapply(list(...), is.function, TRUE)) else NA
  if (is.na(at)) {
    announce_step(listeners)
    result <- withVisible(.hook$step(...))
  } else {
    arguments <- list(...)
    arguments[[at]] <- announcing_once(arguments[[at]], listeners)
    result <- withVisible(do.call(.hook$step, arguments, quote = TRUE))
  }
  for (listener in listeners) {
    if (!is.null(listener$after)) listener$after()
  }
  if (result$visible) result$value else invisible(result$value)
}

announce_step <- function(listeners, loss = NULL) {
  step <- new.env(hash = FALSE, parent = emptyenv())
  step$loss <- loss
  for (listener in listeners) listener$before(step)
}

# There are no gradients until the closure has run. If it runs again, as under LBFGS, that is at
# weights which the optimizer is only trying out.
announcing_once <- function(closure, listeners) {
  force(closure)
  is_first <- TRUE
  function(...) {
    loss <- closure(...)
    if (is_first) {
      is_first <<- FALSE
      announce_step(listeners, loss)
    }
    loss
  }
}
