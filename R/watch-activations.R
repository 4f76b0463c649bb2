# The outputs of a model's leaf modules in a training pass.

most_uses <- 8 # of one module in one pass; a recurrent cell has thousands

rectifier_classes <- c(
  "nn_relu", "nn_relu6", "nn_leaky_relu", "nn_rrelu", "nn_elu", "nn_celu", "nn_selu", "nn_gelu",
  "nn_silu", "nn_hardswish"
)

# The `measure` that fits a module, and the outputs at or beyond which a unit counts for it.
flat_ends <- function(module) {
  if (inherits(module, rectifier_classes)) {
    return(list(measure = "dead", low = 0, high = NaN))
  }
  range <- if (inherits(module, c("nn_sigmoid", "nn_hardsigmoid"))) {
    c(0, 1)
  } else if (inherits(module, c("nn_tanh", "nn_softsign"))) {
    c(-1, 1)
  } else if (inherits(module, "nn_hardtanh")) {
    c(module$min_val, module$max_val)
  } else {
    return(list(low = NaN, high = NaN))
  }
  # Here sigmoid and tanh have a tenth of their greatest slope.
  margin <- 0.025 * diff(range)
  list(measure = "saturated", low = range[[1]] + margin, high = range[[2]] - margin)
}

# Keeps each leaf's outputs in its latest training pass, until `$stop()` is called.
start_recorder <- function(model, tracker) {
  recorder <- new.env(parent = emptyenv())
  recorder$tracker <- tracker
  recorder$heard <- list()
  listener <- function(.place, .forward, ...) {
    output <- .forward(...)
    guarded(tracker, attempt(tracker, "activations", record_output(recorder, .place, output)))
    output
  }
  taps <- tap_modules(model, listener, is_leaf)
  recorder$stop <- taps$remove
  recorder$modules <- vapply(taps$places, module_name, "", USE.NAMES = FALSE)
  recorder
}

record_output <- function(recorder, place, output) {
  pass <- if (is_grad_enabled()) current_pass()
  tensors <- tensors_in(output)
  if (is.null(pass) || !(pass$is_training %||% place$module$training) || length(tensors) == 0) {
    return()
  }
  name <- module_name(place)
  heard <- recorder$heard[[name]]
  if (is.null(pass$frame) || !identical(heard$frame, pass$frame)) {
    heard <- list(frame = pass$frame, ends = flat_ends(place$module), outputs = list(), uses = 0)
  }
  heard$uses <- heard$uses + 1
  if (heard$uses <= most_uses) {
    # A copy, because the next module may work in place.
    heard$outputs <- c(heard$outputs, copy_tensors(tensors[1]))
  }
  recorder$heard[[name]] <- heard
}

# For each module that was heard, how many `uses` it had, and the `results` of those that were kept.
measure_outputs <- function(recorder, histograms) {
  heard <- recorder$heard
  recorder$heard <- list()
  if (length(heard) == 0) {
    return(list())
  }
  kept <- lapply(heard, `[[`, "outputs")
  modules <- rep(names(heard), lengths(kept))
  use <- sequence(lengths(kept))
  outputs <- named(concatenate(kept), ifelse(use > 1, sprintf("%s (%d)", modules, use), modules))
  ends <- lapply(heard[modules], `[[`, "ends")

  statistics <- output_statistics(outputs, gather(ends, "low"), gather(ends, "high"))
  histograms <- if (histograms) tensor_histograms(outputs, recorder$tracker)
  results <- lapply(seq_along(outputs), function(i) {
    measures <- c("activation_mean", "activation_sd", ends[[i]]$measure)
    numbers <- named(statistics[seq_along(measures), i], measures)
    list(numbers = numbers, histogram = histograms[[names(outputs)[[i]]]])
  })
  names(results) <- names(outputs)
  Map(list, uses = lapply(heard, `[[`, "uses"), results = split(results, modules)[names(heard)])
}

# The results of measure_outputs() as one list, named for the tags.
outputs_in_order <- function(outputs, modules) {
  concatenate(lapply(outputs[intersect(modules, names(outputs))], `[[`, "results"))
}

tagged_outputs <- function(outputs) {
  concatenate(lapply(c("activation_mean", "activation_sd", "dead", "saturated"), function(measure) {
    has_it <- Filter(function(output) measure %in% names(output$numbers), outputs)
    with_prefix(paste0(measure, "/"), lapply(has_it, function(output) output$numbers[[measure]]))
  }))
}

# Returns whether there were any.
inform_of_gaps <- function(outputs, modules) {
  unseen <- setdiff(modules, names(outputs))
  overused <- names(outputs)[gather(outputs, "uses") > most_uses]
  lines <- c(
    if (length(modules) == 0) "No activations are logged: the model calls no modules from R.",
    if (length(unseen) > 0) {
      c(
        sprintf("Saw no activations of %s.", enumerate(quoted(unseen))),
        "A module is seen when its parent calls it, in training mode and with gradients enabled."
      )
    },
    if (length(overused) > 0) {
      sprintf(
        "Only the first %d outputs in a pass are logged for %s.",
        most_uses, enumerate(quoted(overused))
      )
    }
  )
  if (length(lines) > 0) {
    inform_tfevents("activations", lines)
  }
  length(lines) > 0
}
