# Hearing what goes through a model's modules. torch has no hooks for that, but a module finds its
# children in a list, where a tap can stand in for each.

# Has `listener(place, forward, ...)` called in place of each module that `wanted(place)` picks from
# module_tree(). It must return `forward(...)`. Returns those `places`, and a function to `remove`
# the taps.
tap_modules <- function(model, listener, wanted = function(place) TRUE) {
  places <- module_tree(model)
  privates <- lapply(places, function(place) module_private(place$module))
  # A traced module keeps its children, and runs them, in C++.
  parents <- Filter(function(private) !rlang::env_binding_are_active(private, "modules_"), privates)

  # One tap for a module that is held twice, so that a clone of the model holds one too.
  places <- Filter(wanted, places[-1])
  names(places) <- addresses_of(lapply(places, `[[`, "module"))
  places <- places[!duplicated(names(places))]
  originals <- lapply(places, `[[`, "module")
  line <- new.env(parent = emptyenv())
  line$listener <- listener
  line$places <- places
  taps <- Map(new_tap, originals, names(places), list(line))

  swap_children(parents, taps)
  remove <- function() {
    line$listener <- NULL
    swap_children(parents, named(originals, addresses_of(taps)))
  }
  list(places = places, remove = remove)
}

# A traced module counts as one piece.
is_leaf <- function(place) {
  is_traced <- place$classes == "script_module"
  is_last <- is_traced[[length(is_traced)]] || length(module_children(place$module)) == 0
  is_last && !any(utils::head(is_traced, -1))
}

# `substitutes` is named by the addresses of the modules that they replace.
swap_children <- function(parents, substitutes) {
  for (parent in parents) {
    at <- match(addresses_of(parent$modules_), names(substitutes))
    parent$modules_[!is.na(at)] <- substitutes[at[!is.na(at)]]
  }
}

# A model may be saved with its taps in. A weak reference is saved empty, and nothing else here
# leads to this package, so the copy's taps only pass calls on.
new_tap <- function(module, id, line) {
  reference <- rlang::new_weakref(line)
  tap <- function(...) {
    line <- rlang::wref_key(reference)
    if (is.null(line$listener)) module(...) else line$listener(line$places[[id]], module, ...)
  }
  variables <- list(module = module, id = id, reference = reference)
  environment(tap) <- list2env(variables, parent = baseenv())
  attributes(tap) <- attributes(module)
  tap
}

# The pass through a model that is in progress: the `frame` of the outermost method of any module,
# and whether that module `is_training`. Empty if there is none, and NULL while torch traces.
current_pass <- function() {
  torch <- asNamespace("torch")
  pass <- list()
  for (i in seq_len(sys.nframe())) {
    running <- sys.function(i)
    home <- environment(running)
    if (identical(home, torch) && is_tracer(running)) {
      return(NULL)
    }
    if (length(pass) == 0 && inherits(home[["self"]], "nn_Module")) {
      pass <- list(frame = sys.frame(i), is_training = .subset2(home$self, "training"))
    }
  }
  pass
}

is_tracer <- function(f) identical(f, torch::jit_trace) || identical(f, torch::jit_trace_module)
