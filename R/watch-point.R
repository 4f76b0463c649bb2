# What a watcher measures in one update. It is written when all optimizers have stepped, so that
# the tags come in the model's order.

is_on_schedule <- function(watcher, update) update == 1 || update %% watcher$options$every == 0

# A point that is not on schedule has only the optimizers that sat out the one before.
new_point <- function(watcher) {
  list2env(parent = emptyenv(), list(
    is_on_schedule = is_on_schedule(watcher, watcher$updates),
    parameters = watcher$model$parameters,
    rates = list(), # by optimizer
    optimizer_norms = list(), # of their gradients
    gradient_norm = double(), # this and the next two by parameter
    update_ratio = double(),
    gradients = list(), # histograms
    moving = NULL, # during a step, its parameters and their copies from before it
    outputs = list(), # by module; see measure_outputs()
    modules = NULL # the names of those that could have had an output
  ))
}

measure_before_step <- function(watcher, i) {
  point <- watcher$point
  tracker <- watcher$tracker
  optimizer <- watcher$optimizers[[i]]
  name <- names(watcher$optimizers)[[i]]
  point$rates[[name]] <- group_rates(optimizer)

  attempt(tracker, "gradients", {
    parameters <- named_parameters_of(optimizer, point$parameters)
    gradients <- gradients_of(parameters)
    norms <- tensor_norms(gradients)
    point$optimizer_norms[[name]] <- total_norm(norms)
    shown <- names(watched(watcher, gradients))
    point$gradient_norm[shown] <- norms[shown]
    histograms <- watched_histograms(watcher, gradients[shown])
    point$gradients[names(histograms)] <- histograms
    point$moving <- list(after = parameters[shown], before = copy_tensors(parameters[shown]))
  })
  if (point$is_on_schedule && !is.null(watcher$recorder)) {
    attempt(tracker, "activations", {
      outputs <- measure_outputs(watcher$recorder, watcher$options$histograms)
      point$outputs[names(outputs)] <- outputs
      point$modules <- watcher$recorder$modules
    })
  }
}

measure_after_step <- function(watcher) {
  point <- watcher$point
  moving <- point$moving
  point$moving <- NULL
  attempt(watcher$tracker, "updates", {
    ratios <- update_ratios(moving$after, moving$before)
    point$update_ratio[names(ratios)] <- ratios
  })
}

log_point <- function(watcher, point) {
  tracker <- watcher$tracker
  update <- watcher$updates
  is_multiple <- update %% watcher$options$every == 0
  if (is_multiple) {
    log_weights(watcher, point$parameters)
  }

  in_order <- function(values) in_model_order(values, point$parameters)
  outputs <- outputs_in_order(point$outputs, point$modules)
  totals <- c(
    tagged_rates(point$rates, length(watcher$optimizers), tracker),
    gradient_totals(watcher, point)
  )
  layers <- c(
    with_prefix("gradient_norm/", in_order(point$gradient_norm)),
    with_prefix("update_ratio/", in_order(point$update_ratio)),
    tagged_outputs(outputs)
  )
  gradients <- with_prefix(watcher$prefix, in_order(point$gradients))
  activations <- Filter(Negate(is.null), lapply(outputs, `[[`, "histogram"))

  # The first update saw the initial weights.
  for (step in c(if (update == 1) 0, if (update > 1 || is_multiple) update)) {
    track_values(tracker, "watch", totals, step)
    track_values(tracker, "layers", layers, step)
    track_values(tracker, "gradients", gradients, step)
    track_values(tracker, "activations", activations, step)
  }
  if (!is.null(point$modules) && !watcher$has_named_gaps) {
    watcher$has_named_gaps <- inform_of_gaps(point$outputs, point$modules)
  }
}

log_weights <- function(watcher, parameters) {
  tracker <- watcher$tracker
  step <- watcher$updates
  attempt(tracker, "weights", {
    norms <- tensor_norms(parameters)
    buffers <- if (!is.null(watcher$options$is_wanted)) watched(watcher, watcher$model$buffers)
    shown <- watched(watcher, c(norms, tensor_norms(buffers)))
    track_values(tracker, "watch", weight_totals(watcher, norms), step)
    track_values(tracker, "layers", with_prefix("weight_norm/", shown), step)
    histograms <- watched_histograms(watcher, c(parameters, buffers)[names(shown)])
    track_values(tracker, "weights", with_prefix(watcher$prefix, histograms), step)
  })
  attempt(tracker, "the memory", track_values(tracker, "watch", memory_in_use(), step))
}

weight_totals <- function(watcher, norms) {
  of_optimizer <- function(optimizer) total_norm(tensor_norms(optimizer_parameters(optimizer)))
  each <- if (length(watcher$optimizers) > 1) lapply(watcher$optimizers, of_optimizer)
  c(as.list(c(weight_norm = total_norm(norms))), with_prefix("weight_norm/", unlist(each)))
}

gradient_totals <- function(watcher, point) {
  total <- if (point$is_on_schedule) total_norm(unlist(point$optimizer_norms))
  each <- if (length(watcher$optimizers) > 1) point$optimizer_norms
  c(as.list(c(gradient_norm = total)), with_prefix("gradient_norm/", each))
}

# The elements that get tags of their own. What is no part of the model has no name.
watched <- function(watcher, values) {
  names <- names_or_blanks(values)
  is_wanted <- watcher$options$is_wanted %||% nzchar
  values[nzchar(names) & is_wanted(names)]
}

watched_histograms <- function(watcher, tensors) {
  if (watcher$options$histograms) tensor_histograms(tensors, watcher$tracker) else list()
}

# torch needs callr, which needs ps.
memory_in_use <- function() {
  bytes <- c(process_mb = ps::ps_memory_info()[["rss"]], cuda_mb = cuda_memory())
  with_prefix("memory/", bytes / 2^20)
}
