# Tensors ------------------------------------------------------------------------------------------

# Getting numbers out of torch tensors. Only this file and pkg-torch-measure.R compute with one.

# The tensor's values as an R array of the same shape: a plain vector for ranks 0 and 1.
tensor_array <- function(x) {
  x <- as_real_tensor(x)
  shape <- dim(x)
  # With the dimensions reversed, torch's order of elements is R's.
  reversed <- if (length(shape) > 1) x$permute(rev(seq_along(shape))) else x
  values <- as.double(unlist(tensor_pieces(reversed, float32 = FALSE)))
  dim(values) <- if (length(shape) > 1) shape
  values
}

histogram_pieces <- function(x, is_plain = are_plain_float32(list(x))) {
  if (is_plain) {
    return(list(torch::buffer_from_torch_tensor(x)))
  }
  x <- as_real_tensor(x)
  exact_in_float32 <- c("Float", "Half", "BFloat16", "Bool", "Byte", "Char", "Short")
  tensor_pieces(x, float32 = as.character(x$dtype) %in% exact_in_float32)
}

# A torch tensor as an R array of the same shape and kind of number. Anything else stays as it is.
from_torch <- function(x) {
  if (!is_tensor(x)) {
    return(x)
  }
  if (x$is_complex()) {
    stop_tfevents("argument", "Can't use a complex tensor.", "Take its `$abs()` or its `$real`.")
  }
  array <- tensor_array(x)
  if (x$dtype == torch::torch_bool()) {
    storage.mode(array) <- "logical"
  } else if (is_integer_type(x) && all(abs(array) <= .Machine$integer.max)) {
    storage.mode(array) <- "integer"
  }
  array
}

# Whether `x` is of a type for whole numbers, which from_torch() may not show.
is_integer_type <- function(x) {
  if (is_tensor(x)) {
    !x$is_floating_point() && x$dtype != torch::torch_bool()
  } else {
    is.integer(x) || inherits(x, "integer64")
  }
}

# NULL for whole numbers, which may be the codes of words or categories.
root_mean_square <- function(x) {
  if (is_tensor(x) && !is_integer_type(x)) {
    sample <- sample_tensors(list(x))
    tensor_norms(sample) / sqrt(length(sample[[1]]))
  }
}

# The last operation that made a tensor and did more than change its shape, such as "Sigmoid".
# It is "" if autograd has recorded none.
last_operation <- function(x) {
  node <- x$grad_fn
  while (!is.null(node)) {
    name <- sub("Backward.*", "", utils::capture.output(print(node))[[1]])
    if (!name %in% c("View", "UnsafeView", "Squeeze", "Unsqueeze", "Select", "Slice", "Alias")) {
      return(name)
    }
    node <- node$next_functions[[1]]
  }
  ""
}

# A dense tensor of real numbers on the CPU.
as_real_tensor <- function(x) {
  x <- catch_failure(as_dense(x)$cpu(), error = function(error) {
    stop_tfevents(
      "argument", "Can't read the tensor: it has no values in this R process.",
      "Pass one that is defined and on a real device. Store tensors with `torch::torch_save()`."
    )
  })
  if (x$is_complex()) {
    stop_tfevents("argument", "Can't read a complex tensor.", "Take its `$abs()` or `$real` first.")
  }
  x
}

as_dense <- function(x) {
  x <- x$detach()
  if (startsWith(as.character(x$dtype), "Q")) x$dequantize() else x$to_dense()
}

# The elements in torch's order, as raw vectors of float32 or as doubles. torch counts a buffer's
# bytes in 32 bits, hence the pieces, and copies from the start of the storage even for a view,
# hence the clone.
tensor_pieces <- function(x, float32, most = 2^24) {
  count <- prod(dim(x))
  flat <- x$reshape(-1)
  dtype <- if (float32) torch::torch_float32() else torch::torch_float64()
  lapply(most * (seq_len(ceiling(count / most)) - 1), function(skipped) {
    size <- min(most, count - skipped)
    piece <- if (size < count) flat$narrow(1, skipped + 1, size) else flat
    bytes <- torch::buffer_from_torch_tensor(piece$to(dtype = dtype)$clone())
    if (float32) bytes else readBin(bytes, "double", size)
  })
}

# The tensors in a tensor or in nested lists, as one list without names.
tensors_in <- function(x) {
  tensors <- if (is_tensor(x)) list(x) else list()
  if (is.list(x)) {
    for (element in x) tensors <- c(tensors, tensors_in(element))
  }
  tensors
}

# Each save_*() returns a function that puts back what it saved.

save_tensors <- function(tensors) {
  copies <- lapply(tensors, function(x) x$detach()$clone())
  function() {
    for (i in seq_along(tensors)) {
      # A write would spoil a backward pass that is still to come, so make none without need.
      if (!tensors[[i]]$equal(copies[[i]])) {
        tensors[[i]]$detach()$copy_(copies[[i]])
      }
    }
  }
}

# CUDA's are saved only for a model that is `on_cuda`: another process may own the devices.
save_torch_generators <- function(on_cuda = FALSE) {
  # Asking torch takes longer than all the rest, and a fit comes here for every batch.
  if (!isTRUE(the$has_torch)) {
    the$has_torch <- torch::torch_is_installed()
  }
  cpu <- if (the$has_torch) torch::torch_get_rng_state()
  cuda <- if (on_cuda) torch::cuda_get_rng_state()
  function() {
    if (!is.null(cpu)) torch::torch_set_rng_state(cpu)
    if (!is.null(cuda)) torch::cuda_set_rng_state(cuda)
  }
}

# The dtype that autocast now computes in on this type of device, or NULL if it is off. torch tells
# only as it changes the setting.
autocast_dtype <- function(type) {
  if (type %in% c("cpu", "cuda")) {
    before <- torch::set_autocast(type)
    torch::unset_autocast(before)
    if (before$enabled) before$fast_dtype
  }
}

# The dtype of the first tensor in `x` that has 16 bits, or NULL.
narrow_dtype <- function(x) {
  Find(function(x) isTRUE(as.character(x$dtype) %in% c("Half", "BFloat16")), tensors_in(x))$dtype
}

# The `type`, such as "cuda", and the `index` of each device that holds any of the tensors.
devices_of <- function(tensors) {
  unique(lapply(unname(tensors), function(x) {
    device <- x$device
    list(type = device$type, index = device$index)
  }))
}

# In bytes, on the CUDA devices that hold the tensors, or NULL if none does. To ask about any other
# device would take memory on it.
cuda_memory <- function(tensors) {
  devices <- if (torch::cuda_is_available()) devices_of(tensors)
  bytes <- lapply(Filter(function(device) device$type == "cuda", devices), function(device) {
    torch::cuda_memory_stats(device$index)$allocated_bytes$all$current
  })
  if (length(bytes) > 0) sum(unlist(bytes))
}

# The number of the CUDA device that a model is on, or NA.
cuda_index <- function(model) {
  device <- model$parameters[1][[1]]$device
  if (identical(device$type, "cuda")) device$index else NA
}

# In bytes, for a result of cuda_index(). To answer, torch puts a tensor on the device, which opens
# a CUDA context there. So only a device that is known to hold the model is asked.
device_memory <- function(index) {
  if (!is_number(index)) {
    return(NULL)
  }
  stats <- catch_failure(torch::cuda_memory_stats(index), function(error) NULL)
  c(
    gpu_memory_gb = unname(stats$allocated_bytes$all$current),
    gpu_reserved_gb = unname(stats$reserved_bytes$all$current)
  )
}

# Modules ------------------------------------------------------------------------------------------

# Looking at a torch module without changing it.

# The module and all below it, parents first. Each has its `module` and the `path` of names and
# `classes` that leads to it.
module_tree <- function(module, path = character(), classes = character()) {
  if (length(path) > limit("depth")) {
    stop_tfevents(
      "limit", sprintf("Modules can be nested %d deep at most.", limit("depth")),
      "Check that none holds its own parent."
    )
  }
  classes <- c(classes, class(module)[[1]])
  children <- module_children(module)
  below <- lapply(seq_along(children), function(i) {
    module_tree(children[[i]], c(path, names(children)[[i]]), classes)
  })
  c(list(list(module = module, path = path, classes = classes)), unlist(below, recursive = FALSE))
}

modules_of_class <- function(model, classes) {
  Filter(function(module) inherits(module, classes), lapply(module_tree(model), `[[`, "module"))
}

# As in the names of its parameters, such as "body.0".
module_name <- function(place) readable_text(paste(place$path, collapse = "."))

device_type <- function(model) {
  parameters <- model$parameters
  if (length(parameters) > 0) parameters[[1]]$device$type else "cpu"
}

is_on_cuda <- function(model) {
  "cuda" %in% gather(devices_of(c(model$parameters, model$buffers)), "type")
}

# The R6 object behind a module, and what it holds. These skip torch's slow methods for `$`.
module_self <- function(module) attr(module, "module")

module_private <- function(module) .subset2(module_self(module), ".__enclos_env__")$private

module_children <- function(module) module_private(module)$modules_

has_own_parameters <- function(module) length(module_private(module)$parameters_) > 0

is_training <- function(module) !isFALSE(.subset2(module_self(module), "training"))

# The parameters that a model's modules hold in plain fields and lists, where torch does not look
# for them. Each is named for its field.
stray_parameters <- function(model) {
  in_field <- function(value) {
    if (inherits(value, "nn_module")) {
      value$parameters
    } else if (is_plain_list(value)) {
      concatenate(lapply(Filter(Negate(is.atomic), value), in_field))
    } else if (is_tensor(value) && is.null(value$grad_fn)) {
      list(value)
    }
  }
  concatenate(lapply(module_tree(model), function(place) {
    found <- lapply(fields_of(module_self(place$module)), in_field)
    names <- vapply(names(found), function(name) paste(c(place$path, name), collapse = "."), "")
    named(concatenate(found), rep(names, lengths(found)))
  }))
}

# Modules, optimizers and parameters are the same only if they are one object.
addresses_of <- function(objects) vapply(objects, rlang::obj_address, "", USE.NAMES = FALSE)

# Runs code with the model in evaluation mode, then puts back whatever running a model can change:
# the mode of each module, buffers such as batch-norm statistics, and the random number generators.
without_side_effects <- function(model, code) {
  run <- function() {
    generators <- save_torch_generators(is_on_cuda(model))
    restorers <- list(generators, save_modes(model), save_tensors(model$buffers))
    on.exit(for (restore in rev(restorers)) restore())
    model$eval()
    code
  }
  # Around all of it, because any call to torch seeds R's generator if it has no seed.
  keeping_random_seed(run())
}

# R's and torch's.
save_generators <- function(on_cuda = FALSE) {
  restore_torch <- save_torch_generators(on_cuda)
  global <- globalenv()
  seed <- global[[".Random.seed"]]
  function() {
    restore_torch()
    if (!is.null(seed)) {
      global[[".Random.seed"]] <- seed
    }
  }
}

# What a forward() may assign to `self` or `private`, such as a counter or a recurrent state.
save_fields <- function(model) {
  modules <- lapply(module_tree(model), `[[`, "module")
  restorers <- lapply(c(lapply(modules, module_self), lapply(modules, module_private)), save_env)
  function() for (restore in restorers) restore()
}

save_env <- function(env) {
  known <- names(env)
  fields <- fields_of(env)
  function() {
    rm(list = setdiff(names(env), known), envir = env)
    list2env(fields, env)
  }
}

# Of an R6 object, without its methods and active bindings.
fields_of <- function(env) {
  is_field <- function(name) !bindingIsActive(name, env) && !bindingIsLocked(name, env)
  mget(Filter(is_field, sort(names(env))), env)
}

save_modes <- function(model) {
  modules <- lapply(module_tree(model), `[[`, "module")
  modes <- lapply(modules, function(module) module$training)
  function() {
    # Setting a module's mode sets its children's too, which is why parents come first.
    for (i in seq_along(modules)) {
      if (modules[[i]]$training != modes[[i]]) {
        modules[[i]]$train(modes[[i]])
      }
    }
  }
}

# Taps ---------------------------------------------------------------------------------------------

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
  parents <- Filter(function(private) length(private$modules_) > 0, parents)

  # One tap for a module that is held twice, so that a clone of the model holds one too.
  places <- Filter(wanted, places[-1])
  names(places) <- vapply(places, function(place) module_id(place$module), "")
  places <- places[!duplicated(names(places))]
  line <- new.env(parent = emptyenv())
  line$listener <- listener
  line$places <- places
  taps <- lapply(places, function(place) new_tap(without_dead_taps(place$module), line))

  swap_children(parents, function(child) taps[[module_id(child)]] %||% child)
  remove <- function() {
    line$listener <- NULL
    swap_children(parents, without_dead_taps)
  }
  list(places = places, remove = remove)
}

# Not the address of the module itself: `model$drop$p <- 0` puts a copy of that in its parent.
module_id <- function(module) rlang::obj_address(module_self(module))

# A traced module counts as one piece.
is_leaf <- function(place) {
  is_traced <- place$classes == "script_module"
  is_last <- is_traced[[length(is_traced)]] || length(module_children(place$module)) == 0
  is_last && !any(utils::head(is_traced, -1))
}

swap_children <- function(parents, substitute) {
  for (parent in parents) {
    parent$modules_[] <- lapply(parent$modules_, substitute)
  }
}

without_dead_taps <- function(module) {
  tap <- environment(module)
  is_dead <- !is.null(tap$tfevents_line) && is.null(rlang::wref_key(tap$tfevents_line)$listener)
  if (is_dead) without_dead_taps(tap$module) else module
}

# A model may be saved with its taps in. A weak reference is saved empty, and nothing else here
# leads to this package, so the copy's taps only pass calls on.
new_tap <- function(module, line) {
  id <- module_id(module)
  tfevents_line <- rlang::new_weakref(line)
  tap <- function(...) {
    line <- rlang::wref_key(tfevents_line)
    if (is.null(line$listener)) module(...) else line$listener(line$places[[id]], module, ...)
  }
  variables <- list(module = module, id = id, tfevents_line = tfevents_line)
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

# Optimizers ---------------------------------------------------------------------------------------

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
# `after(step)` when the step is done. `step` is an environment that the listeners share, with the
# number of `closure_calls` so far, and the `loss` of the first. Returns a function that ends this.
listen_to_steps <- function(optimizer, before, after = NULL) {
  hook <- hook_of(optimizer) %||% hook_optimizer(optimizer)
  listener <- list2env(list(before = before, after = after), parent = emptyenv())
  hook$listeners <- c(hook$listeners, listener)
  function() {
    hook$listeners <- Filter(function(other) !identical(other, listener), hook$listeners)
    # If other code has wrapped our method since, it stays, and only passes calls on.
    if (length(hook$listeners) == 0 && identical(hook_of(optimizer), hook)) {
      set_step_method(optimizer, hook$step)
    }
  }
}

# Our method has the environment of the one that it replaces. R6 gives each such method of a clone
# the clone's environment, which is how heard_step() tells a clone from its original.
hook_optimizer <- function(optimizer) {
  hook <- list2env(list(step = optimizer$step, listeners = list()), parent = emptyenv())
  method <- function(...) NULL
  body(method) <- as.call(list(heard_step, hook, quote(...)))
  environment(method) <- environment(hook$step)
  attr(method, "tfevents_hook") <- hook
  set_step_method(optimizer, method)
  hook
}

hook_of <- function(optimizer) {
  hook <- attr(optimizer$step, "tfevents_hook")
  if (!is.null(hook) && identical(environment(optimizer$step), environment(hook$step))) hook
}

set_step_method <- function(optimizer, method) {
  was_locked <- rlang::env_binding_unlock(optimizer, "step")
  optimizer$step <- method
  if (was_locked) {
    rlang::env_binding_lock(optimizer, "step")
  }
}

heard_step <- function(.hook, ...) {
  home <- parent.env(parent.frame())
  if (!identical(home, environment(.hook$step))) {
    clones_step <- .hook$step
    environment(clones_step) <- home
    return(clones_step(...))
  }
  listeners <- .hook$listeners
  at <- if (...length() > 0) match(TRUE, vapply(list(...), is.function, TRUE)) else NA
  step <- new.env(hash = FALSE, parent = emptyenv())
  step$closure_calls <- 0
  if (is.na(at)) {
    for (listener in listeners) listener$before(step)
    result <- withVisible(.hook$step(...))
  } else {
    arguments <- list(...)
    arguments[[at]] <- announcing_once(arguments[[at]], listeners, step)
    result <- withVisible(do.call(.hook$step, arguments, quote = TRUE))
  }
  for (listener in listeners) {
    if (!is.null(listener$after)) listener$after(step)
  }
  if (result$visible) result$value else invisible(result$value)
}

# There are no gradients until the closure has run. If it runs again, as under LBFGS, that is at
# weights which the optimizer is only trying out.
announcing_once <- function(closure, listeners, step) {
  force(closure)
  function(...) {
    loss <- closure(...)
    step$closure_calls <- step$closure_calls + 1
    if (step$closure_calls == 1) {
      step$loss <- loss
      for (listener in listeners) listener$before(step)
    }
    loss
  }
}
