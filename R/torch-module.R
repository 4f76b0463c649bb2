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

# As in the names of its parameters, such as "body.0".
module_name <- function(place) readable_text(paste(place$path, collapse = "."))

# The R6 object behind a module, and what it holds. These skip torch's slow methods for `$`.
module_self <- function(module) attr(module, "module")

module_private <- function(module) .subset2(module_self(module), ".__enclos_env__")$private

module_children <- function(module) module_private(module)$modules_

# Modules, optimizers and parameters are the same only if they are one object.
addresses_of <- function(objects) vapply(objects, rlang::obj_address, "", USE.NAMES = FALSE)

# Runs code with the model in evaluation mode, then puts back whatever running a model can change:
# the mode of each module, buffers such as batch-norm statistics, and the random number generators.
without_side_effects <- function(model, code) {
  run <- function() {
    restorers <- list(save_torch_generators(), save_modes(model), save_tensors(model$buffers))
    on.exit(for (restore in rev(restorers)) restore())
    model$eval()
    code
  }
  # Around all of it, because any call to torch seeds R's generator if it has no seed.
  keeping_random_seed(run())
}

# R's and torch's.
save_generators <- function() {
  restore_torch <- save_torch_generators()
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
  bindings <- function() ls(env, all.names = TRUE, sorted = FALSE)
  is_field <- function(name) !bindingIsActive(name, env) && !bindingIsLocked(name, env)
  known <- bindings()
  fields <- mget(Filter(is_field, known), env)
  function() {
    rm(list = setdiff(bindings(), known), envir = env)
    list2env(fields, env)
  }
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
