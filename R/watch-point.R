# A point is what a watcher measures at one step of its curves. It is written when all optimizers
# have stepped, so that the tags come in the model's order.

has_own_clock <- function(watcher) !is.null(watcher$options$every)

# Most faults show early, so updates 5, 10, 20, 50 and so on are measured until `every` is reached.
is_on_schedule <- function(watcher, update) {
  is_early <- update < watcher$options$every && update > 2 &&
    (update / 10^floor(log10(update))) %in% c(1, 2, 5)
  is_early || is_main_update(watcher, update)
}

# Only these have histograms, which cost more than all the rest.
is_main_update <- function(watcher, update) {
  update <= 1 || update %% watcher$options$every == 0 || identical(update, watcher$last_update)
}

is_early_update <- function(watcher, update = watcher$updates) {
  has_own_clock(watcher) && is_on_schedule(watcher, update) && !is_main_update(watcher, update)
}

# A point that is not on schedule has only the optimizers that sat out the one before.
new_point <- function(watcher) {
  list2env(parent = emptyenv(), list(
    is_on_schedule = !has_own_clock(watcher) || is_on_schedule(watcher, watcher$updates),
    parameters = watcher$model$parameters,
    rates = list(), # by optimizer
    optimizer_norms = list(), # of their gradients
    closure_calls = NULL, # if an optimizer made several
    gradient_norm = double(), # this and the next three by parameter
    zero_gradients = double(),
    update_ratio = double(),
    gradients = list(), # histograms, or copies to make them from
    moving = NULL, # during a step, its parameters and their copies from before it
    outputs = list(), # by module; see measure_outputs()
    input = NULL, # see measure_input()
    modules = NULL # the names of those that could have had an output
  ))
}

# Measuring ----------------------------------------------------------------------------------------

measure_before_step <- function(watcher, i) {
  point <- watcher$point
  point$rates[[names(watcher$optimizers)[[i]]]] <- group_rates(watcher$optimizers[[i]])
  moving <- measure_gradients(watcher, i)
  attempt(watcher$tracker, "gradients", measure_signs(watcher, i))
  attempt(watcher$tracker, "updates", {
    point$moving <- list(after = moving, before = copy_tensors(moving))
  })
  if (point$is_on_schedule && !is.null(watcher$probe)) {
    attempt(watcher$tracker, "activations", {
      has_histograms <- watcher$options$histograms && !is_early_update(watcher)
      point$input <- point$input %||% measure_input(watcher$probe)
      outputs <- measure_outputs(watcher$probe, has_histograms && watcher$probe$hears_all)
      point$outputs[names(outputs)] <- outputs
      point$modules <- watcher$probe$modules
    })
  }
}

# Only the optimizer's own parameters count: the others may hold gradients that are never applied.
# Returns those that are watched and have a gradient.
measure_gradients <- function(watcher, i) {
  point <- watcher$point
  attempt(watcher$tracker, "gradients", {
    parameters <- named_parameters_of(watcher$optimizers[[i]], point$parameters)
    gradients <- gradients_of(parameters)
    norms <- tensor_norms(gradients)
    point$optimizer_norms[[names(watcher$optimizers)[[i]]]] <- total_norm(norms)
    shown <- names(watched(watcher, gradients))
    point$gradient_norm[shown] <- norms[shown]

    gradients <- with_histograms(watcher, gradients)
    kept <- if (has_own_clock(watcher)) {
      tensor_histograms(gradients, watcher$tracker)
    } else if (watcher$may_be_last) {
      copy_tensors(gradients) # far cheaper than histograms that a later step may replace
    }
    point$gradients[names(kept)] <- kept
    parameters[shown]
  })
}

# What diagnose_logdir() needs beyond the norms. A unit whose bias has a gradient of exactly 0
# passes nothing back, which shows dead units even where the activation is no module.
measure_signs <- function(watcher, i) {
  point <- watcher$point
  parameters <- named_parameters_of(watcher$optimizers[[i]], point$parameters)
  parameters <- parameters[nzchar(names(parameters)) & are_trainable(parameters)]
  gradients <- gradients_of(parameters)
  missing <- parameters[!names(parameters) %in% names(gradients)]
  point$gradient_norm[names(watched(watcher, missing))] <- 0
  biases <- watched(watcher, gradients[endsWith(names_or_blanks(gradients), "bias")])
  point$zero_gradients[names(biases)] <- zero_fractions(biases)
}

# `step` is from listen_to_steps(). An alarm may have checked it already.
count_non_finite <- function(watcher, i, step) {
  if (isTRUE(watcher$options$counts_non_finite)) {
    attempt(watcher$tracker, "gradients", {
      parameters <- if (!isTRUE(step$is_finite)) optimizer_parameters(watcher$optimizers[[i]])
      watcher$non_finite <- sum(watcher$non_finite, non_finite_counts(gradients_of(parameters)))
    })
  }
}

measure_after_step <- function(watcher, step) {
  point <- watcher$point
  if (step$closure_calls > 1) {
    point$closure_calls <- step$closure_calls
  }
  moving <- point$moving
  point$moving <- NULL
  attempt(watcher$tracker, "updates", {
    ratios <- update_ratios(moving$after, moving$before)
    point$update_ratio[names(ratios)] <- ratios
  })
}

# The elements that get tags of their own. What is no part of the model has no name.
watched <- function(watcher, values) {
  names <- names_or_blanks(values)
  is_wanted <- watcher$options$is_wanted %||% nzchar
  values[nzchar(names) & is_wanted(names)]
}

with_histograms <- function(watcher, tensors) {
  wanted <- if (watcher$options$histograms) names(watched(watcher, tensors))
  wanted <- if (!is_early_update(watcher)) c(wanted, watcher$options$named_histograms)
  tensors[names_or_blanks(tensors) %in% wanted]
}

# Tags ---------------------------------------------------------------------------------------------

# These give tagged_values() for each of the `watched_runs` that they have any for.

weight_values <- function(watcher, parameters) {
  norms <- tensor_norms(parameters)
  buffers <- if (!is.null(watcher$options$is_wanted)) watched(watcher, watcher$model$buffers)
  list(
    watch = weight_totals(watcher, norms),
    layers = with_prefix("weight_norm/", watched(watcher, c(norms, tensor_norms(buffers)))),
    weights = tensor_histograms(with_histograms(watcher, c(parameters, buffers)), watcher$tracker)
  )
}

update_values <- function(watcher, point) {
  in_order <- function(values) values[intersect(names(point$parameters), names(values))]
  outputs <- outputs_in_order(point$outputs, point$modules)
  gradients <- in_order(point$gradients)
  if (!has_own_clock(watcher)) {
    gradients <- tensor_histograms(gradients, watcher$tracker)
  }
  list(
    layers = c(
      with_prefix("gradient_norm/", in_order(point$gradient_norm)),
      with_prefix("update_ratio/", in_order(point$update_ratio)),
      with_prefix("zero_gradients/", in_order(point$zero_gradients)),
      point$input,
      tagged_outputs(outputs)
    ),
    gradients = gradients,
    activations = Filter(Negate(is.null), lapply(outputs, `[[`, "histogram"))
  )
}

has_optimizer_totals <- function(watcher) has_own_clock(watcher) && length(watcher$optimizers) > 1

weight_totals <- function(watcher, norms) {
  of_optimizer <- function(optimizer) total_norm(tensor_norms(optimizer_parameters(optimizer)))
  each <- if (has_optimizer_totals(watcher)) lapply(watcher$optimizers, of_optimizer)
  c(as.list(c(weight_norm = total_norm(norms))), with_prefix("weight_norm/", unlist(each)))
}

# Starts a new count of the elements that are not finite.
gradient_totals <- function(watcher, point) {
  totals <- c(
    gradient_norm = if (point$is_on_schedule) total_norm(unlist(point$optimizer_norms)),
    non_finite_gradients = watcher$non_finite, closure_calls = point$closure_calls
  )
  watcher$non_finite <- NULL
  each <- if (has_optimizer_totals(watcher)) point$optimizer_norms
  c(as.list(totals), with_prefix("gradient_norm/", each))
}

# On the watcher's clock ---------------------------------------------------------------------------

log_point <- function(watcher, point) {
  update <- watcher$updates
  is_multiple <- update %% watcher$options$every == 0
  if (is_multiple || (update > 1 && point$is_on_schedule)) {
    log_weights(watcher, point$parameters)
  }
  rates <- tagged_rates(
    point$rates, length(watcher$optimizers), watcher$tracker, watcher$options$rate_tag
  )
  values <- update_values(watcher, point)
  values$watch <- c(rates, gradient_totals(watcher, point))
  # The first update saw the initial weights.
  for (step in c(if (update == 1) 0, if (update > 1 || is_multiple) update)) {
    track_watched(watcher$tracker, values, step)
  }
  if (isTRUE(watcher$options$activations) && !is.null(point$modules) && !watcher$has_named_gaps) {
    watcher$has_named_gaps <- inform_of_gaps(point$outputs, point$modules)
  }
}

log_weights <- function(watcher, parameters) {
  tracker <- watcher$tracker
  step <- watcher$weighed_at <- watcher$updates
  attempt(tracker, "weights", track_watched(tracker, weight_values(watcher, parameters), step))
  memory <- attempt(tracker, "the memory", memory_in_use(parameters))
  track_watched(tracker, list(watch = memory), step)
}

# torch needs callr, which needs ps.
memory_in_use <- function(parameters) {
  bytes <- c(process_mb = ps::ps_memory_info()[["rss"]], cuda_mb = cuda_memory(parameters))
  with_prefix("memory/", bytes / 2^20)
}

# On the caller's clock ----------------------------------------------------------------------------

# A watcher without `every` keeps each optimizer's latest step in one open point. Its caller takes
# the totals and the layers from that, each as often as it likes.

total_tags <- c("gradient_norm", "non_finite_gradients", "weight_norm")

# The model's parameters are slow to list, so the caller says when they may have changed.
hold_point <- function(watcher) {
  watcher$point <- watcher$point %||% new_point(watcher)
  watcher$point$parameters <- watcher$model$parameters
}

take_totals <- function(watcher) {
  point <- watcher$point
  totals <- gradient_totals(watcher, point)
  point$optimizer_norms <- list()
  c(totals, weight_totals(watcher, tensor_norms(point$parameters)))
}

take_layers <- function(watcher) {
  point <- watcher$point
  update <- update_values(watcher, point)
  point$gradient_norm <- double()
  point$gradients <- list()
  state <- weight_values(watcher, point$parameters)
  norms <- c(update$layers, state$layers)
  list(norms = norms, weights = state$weights, gradients = update$gradients)
}

# Rates, norms and histograms ----------------------------------------------------------------------

# The norm of several tensors together, from their own. NULL if there are none.
total_norm <- function(norms) if (length(norms) > 0) sqrt(sum(norms^2))

# `rates` has the group_rates() of some of `count` optimizers.
tagged_rates <- function(rates, count, tracker, tag = "lr") {
  on_error <- function(error, tag) note_failure(tracker, "the learning rate", error)
  rates <- if (count == 1) one_or_list(rates) else rates
  tagged_values(named(list(rates), tag), "named", NULL, on_error)
}

group_rates <- function(optimizer) {
  groups <- optimizer$param_groups
  names <- names(groups) %||% vapply(groups, group_name, "")
  rates <- lapply(groups, `[[`, "lr")
  names(rates) <- element_labels(names, length(groups))
  one_or_list(rates)
}

group_name <- function(group) if (is_string(group[["name"]])) group[["name"]] else ""

# Without those that cannot be made.
tensor_histograms <- function(tensors, tracker) {
  are_plain <- are_plain_float32(tensors)
  histograms <- Map(tensors, names(tensors), are_plain, f = function(tensor, name, is_plain) {
    attempt(tracker, "a histogram", withCallingHandlers(
      new_histogram(histogram_pieces(tensor, is_plain)),
      tfevents_warning_non_finite = function(warning) {
        note_left_out(tracker, name)
        invokeRestart("muffleWarning")
      }
    ))
  })
  Filter(Negate(is.null), histograms)
}

# Unless sound_alarm() has said so.
note_left_out <- function(tracker, name) {
  if (!tracker$has_non_finite) {
    note_trouble(tracker, "left_out", new_condition("warning", "non_finite", c(
      sprintf("A histogram of %s leaves out NaN or infinite values.", quoted(name)),
      "Training goes on, and this warning is not repeated."
    )))
  }
}

# Activations --------------------------------------------------------------------------------------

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

# Keeps leaves' outputs in their latest training pass, until `$stop()` is called. Unless all are
# wanted, only those of activation functions are kept. It also keeps the input of the first layer.
start_probe <- function(watcher) {
  tracker <- watcher$tracker
  probe <- list2env(parent = emptyenv(), list(
    tracker = tracker, hears_all = isTRUE(watcher$options$activations), heard = list(), input = NULL
  ))
  listener <- function(.place, .forward, ...) {
    output <- .forward(...)
    if (is.null(probe$input)) {
      guarded(tracker, attempt(tracker, "activations", keep_input_of(probe, .place, ..1)))
    }
    if (probe$hears_all || !is.null(flat_ends(.place$module)$measure)) {
      guarded(tracker, attempt(tracker, "activations", keep_output_of(probe, .place, output)))
    }
    output
  }
  taps <- tap_modules(watcher$model, listener, is_leaf)
  probe$stop <- taps$remove
  probe$modules <- vapply(taps$places, module_name, "", USE.NAMES = FALSE)
  probe
}

# NULL outside a pass that trains.
training_pass <- function(place) {
  pass <- if (is_grad_enabled()) current_pass()
  if (!is.null(pass) && (pass$is_training %||% place$module$training)) pass
}

# A first layer of another kind, such as a batch norm or an embedding, takes input of any size.
# As in describe_call(), its `input` is not evaluated.
keep_input_of <- function(probe, place, input) {
  if (has_own_parameters(place$module) && !is.null(training_pass(place))) {
    tensors <- if (inherits(place$module, input_classes)) utils::head(tensors_in(input), 1)
    probe$input <- list(module = module_name(place), tensors = copy_tensors(tensors))
  }
}

measure_input <- function(probe) {
  input <- probe$input
  probe$input <- NULL
  if (length(input$tensors) > 0) {
    statistics <- output_statistics(input$tensors, NaN, NaN)
    named(as.list(statistics[1:2]), paste0(c("input_mean/", "input_sd/"), input$module))
  }
}

keep_output_of <- function(probe, place, output) {
  pass <- training_pass(place)
  tensors <- tensors_in(output)
  if (is.null(pass) || length(tensors) == 0) {
    return()
  }
  name <- module_name(place)
  heard <- probe$heard[[name]]
  if (is.null(pass$frame) || !identical(heard$frame, pass$frame)) {
    heard <- list(frame = pass$frame, ends = flat_ends(place$module), outputs = list(), uses = 0)
  }
  heard$uses <- heard$uses + 1
  if (heard$uses <= most_uses) {
    # A copy, because the next module may work in place.
    heard$outputs <- c(heard$outputs, copy_tensors(tensors[1]))
  }
  probe$heard[[name]] <- heard
}

# For each module that was heard, how many `uses` it had, and the `results` of those that were kept.
measure_outputs <- function(probe, histograms) {
  heard <- probe$heard
  probe$heard <- list()
  if (length(heard) == 0) {
    return(list())
  }
  kept <- lapply(heard, `[[`, "outputs")
  modules <- rep(names(heard), lengths(kept))
  use <- sequence(lengths(kept))
  outputs <- named(concatenate(kept), ifelse(use > 1, sprintf("%s (%d)", modules, use), modules))
  ends <- lapply(heard[modules], `[[`, "ends")

  statistics <- output_statistics(outputs, gather(ends, "low"), gather(ends, "high"))
  histograms <- if (histograms) tensor_histograms(outputs, probe$tracker)
  results <- lapply(seq_along(outputs), function(i) {
    measures <- c("activation_mean", "activation_sd", ends[[i]]$measure)
    numbers <- named(statistics[seq_along(measures), i], measures)
    if (identical(ends[[i]]$measure, "saturated")) {
      numbers[["saturated_outputs"]] <- statistics[4, i]
    }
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
  measures <- c("activation_mean", "activation_sd", "dead", "saturated", "saturated_outputs")
  concatenate(lapply(measures, function(measure) {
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
