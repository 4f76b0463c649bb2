# Checking how a model and its optimizers are wired together. These faults show at the first
# updates, and cost next to nothing to find.

# The steps of each optimizer whose gradients are followed into the next step.
traced_steps <- 3

new_wiring <- function(model, optimizers, tracker) {
  list2env(parent = emptyenv(), list(
    model = model,
    optimizers = optimizers,
    tracker = tracker,
    steps = integer(length(optimizers)), # this and the next three by optimizer
    starved = vector("list", length(optimizers)), # its parameters that have had no gradient
    traces = vector("list", length(optimizers)), # see trace_gradients()
    carryovers = vector("list", length(optimizers)),
    unheld = list(), # parameters that have a gradient, but no optimizer
    batch_size = NULL, # if it is known
    has_been_in_eval = FALSE,
    end_pass = NULL, # see listen_to_pass()
    is_idle = FALSE, # see check_updates()
    starts_constant = FALSE,
    weights = list(), samples = list() # a copy of all weights would take much memory
  ))
}

# Before the first pass.
start_wiring <- function(wiring) {
  attempt_check(wiring$tracker, {
    parameters <- concatenate(lapply(wiring$optimizers, optimizer_parameters))
    parameters <- parameters[are_trainable(parameters)]
    # Biases may start near 0, and then any change is large beside them.
    is_matrix <- lengths(lapply(parameters, dim)) > 1
    wiring$weights <- if (any(is_matrix)) parameters[is_matrix] else parameters
    wiring$samples <- sample_tensors(wiring$weights)
    wiring$starts_constant <- sum(is_matrix) > 1 && is.null(Find(has_variety, wiring$samples))
    wiring$end_pass <- listen_to_pass(wiring$model, wiring$tracker)
  })
}

has_variety <- function(tensor) length(unique(as.vector(tensor_array(tensor)))) > 1

# Returns the calls that were heard, the first time.
end_first_pass <- function(wiring) {
  end_pass <- wiring$end_pass
  wiring$end_pass <- NULL
  if (!is.null(end_pass)) end_pass()
}

# Before a step of optimizer `i`. At most steps of a healthy training it does next to nothing.
check_wiring <- function(wiring, i, update) {
  steps <- wiring$steps[[i]] <- wiring$steps[[i]] + 1L
  is_newly_in_eval <- !wiring$has_been_in_eval && !is_training(wiring$model)
  has_suspects <- length(wiring$starved[[i]]) + length(wiring$unheld) > 0
  if (steps > traced_steps + 1 && !has_suspects && !is_newly_in_eval) {
    return()
  }
  run_check(wiring$tracker, {
    if (is_newly_in_eval) check_mode(wiring, update)
    if (steps == 1) check_parameters(wiring, i, update) else clear_suspects(wiring, i, update)
    if (!is.null(wiring$traces[[i]])) check_carryover(wiring, i, update)
  })
}

# After that step. The last layer's gradients speak for all.
trace_step <- function(wiring, i) {
  if (wiring$steps[[i]] %in% seq_len(traced_steps)) {
    run_check(wiring$tracker, {
      parameters <- utils::tail(optimizer_parameters(wiring$optimizers[[i]]), 2)
      wiring$traces[[i]] <- trace_gradients(parameters)
    })
  }
}

# Checks -------------------------------------------------------------------------------------------

# The mode matters only to these.
modal_classes <- c("nn_dropout_nd", "nn_batch_norm_")

check_mode <- function(wiring, update) {
  wiring$has_been_in_eval <- TRUE
  if (!all(vapply(modules_of_class(wiring$model, modal_classes), is_training, TRUE))) {
    report_fault(wiring$tracker, "eval_mode", update)
  }
}

check_parameters <- function(wiring, i, update) {
  tracker <- wiring$tracker
  parameters <- wiring$model$parameters
  own <- named_parameters_of(wiring$optimizers[[i]], parameters)
  wiring$starved[[i]] <- starved_parameters(own[nzchar(names(own)) & are_trainable(own)])
  report_parameters(tracker, "no_gradient", update, wiring$starved[[i]])
  if (sum(wiring$steps) == 1) {
    check_model(wiring, parameters, update)
  }
}

check_model <- function(wiring, parameters, update) {
  tracker <- wiring$tracker
  calls <- end_first_pass(wiring)
  check_pass(tracker, update, calls, wiring$batch_size)
  wiring$unheld <- unheld_parameters(wiring, parameters)
  report_parameters(tracker, "not_in_optimizer", update, wiring$unheld)
  stray <- stray_parameters(wiring$model)
  stray <- unheld_parameters(wiring, stray[!addresses_of(stray) %in% addresses_of(parameters)])
  report_parameters(tracker, "unregistered_parameters", update, stray[!duplicated(names(stray))])
  if (wiring$starts_constant) {
    report_fault(tracker, "constant_weights", update)
  }
  check_regularising(wiring, update)
}

# Models are seldom meant to have more than these.
most_dropout <- 0.6
most_weight_decay <- 0.05

# AdamW's decay is not added to the gradient, and is meant to be larger.
check_regularising <- function(wiring, update) {
  dropouts <- modules_of_class(wiring$model, "nn_dropout_nd")
  dropout <- max(0, unlist(Filter(is_number, lapply(dropouts, function(module) module$p))))
  if (dropout > most_dropout) {
    mark_fault(wiring$tracker, "heavy_dropout", update, 100 * dropout)
  }
  coupled <- Filter(function(optimizer) !any(grepl("adamw", class(optimizer))), wiring$optimizers)
  groups <- concatenate(lapply(coupled, function(optimizer) optimizer$param_groups))
  decay <- max(0, unlist(Filter(is_number, lapply(groups, `[[`, "weight_decay"))))
  if (decay > most_weight_decay) {
    mark_fault(wiring$tracker, "heavy_weight_decay", update, decay)
  }
}

# A healthy model may have gradients of 0 in some layers, as behind a layer that starts at 0.
starved_parameters <- function(parameters) {
  parameters[!have_gradients(parameters) | are_all_zero(gradients_of(parameters))]
}

# The last layer's are the likeliest not to be, and the others need not be read then.
are_all_zero <- function(gradients) {
  is_zero <- function(tensors) all(tensor_norms(tensors) %in% 0)
  is_zero(utils::tail(gradients, 1)) && is_zero(gradients)
}

unheld_parameters <- function(wiring, parameters) {
  held <- addresses_of(concatenate(lapply(wiring$optimizers, optimizer_parameters)))
  parameters <- parameters[!addresses_of(parameters) %in% held]
  parameters[have_gradients(parameters)]
}

# A branch may be used only now and then, and a layer may join an optimizer later.
clear_suspects <- function(wiring, i, update) {
  clear <- function(finding, before, now) {
    mark_parameters(wiring$tracker, finding, update, before[!names(before) %in% names(now)], 0)
    now
  }
  starved <- wiring$starved[[i]]
  if (length(starved) > 0) {
    wiring$starved[[i]] <- clear("no_gradient", starved, starved_parameters(starved))
  }
  unheld <- wiring$unheld
  if (length(unheld) > 0) {
    held <- addresses_of(optimizer_parameters(wiring$optimizers[[i]]))
    wiring$unheld <- clear("not_in_optimizer", unheld, unheld[!addresses_of(unheld) %in% held])
  }
}

# The next gradient may point against the last, so not all of that need be left.
least_carryover <- 0.5

check_carryover <- function(wiring, i, update) {
  carryovers <- wiring$carryovers[[i]] <- c(wiring$carryovers[[i]], wiring$traces[[i]]())
  wiring$traces[i] <- list(NULL)
  if (length(carryovers) == traced_steps && isTRUE(stats::median(carryovers) >= least_carryover)) {
    report_fault(wiring$tracker, "gradients_not_zeroed", update)
  }
}

# How far the weights move -------------------------------------------------------------------------

# Since the last call, as a part of their size: the median of those that have moved at all.
weight_change <- function(wiring) {
  before <- wiring$samples
  wiring$samples <- sample_tensors(wiring$weights)
  ratios <- update_ratios(wiring$samples, before)
  moved <- ratios[!ratios %in% 0]
  if (length(moved) > 0) stats::median(moved) else if (length(ratios) > 0) 0
}

# After an epoch. Gradients may accumulate for long, and a loop may change the weights itself.
check_updates <- function(wiring, change, update) {
  end_first_pass(wiring)
  is_idle <- sum(wiring$steps) == 0 && identical(change, 0)
  if (is_idle && !wiring$is_idle) {
    report_fault(wiring$tracker, "no_updates", update)
  } else if (!is_idle && wiring$is_idle) {
    mark_fault(wiring$tracker, "no_updates", update, 0)
  }
  wiring$is_idle <- is_idle
}
