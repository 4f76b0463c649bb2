# Norms and histograms of a model's weights and gradients.

# Called as an optimizer is about to step: afterwards the gradients are gone. Only its own
# parameters count, since the others may hold gradients that will never be applied.
measure_gradients <- function(fit, optimizer) {
  if (!fit$options$gradients || !isTRUE(fit$update$is_measured)) {
    return()
  }
  attempt(fit$tracker, "gradients", {
    parameters <- parameters_of(optimizer, fit$ctx$model)
    gradients <- Filter(Negate(is.null), lapply(parameters, gradient_of))
    for (name in names(gradients)) {
      norm <- tensor_norm(gradients[[name]])
      fit$update$gradients[[name]] <- list(
        norm = norm,
        non_finite = if (is.finite(norm)) 0 else count_non_finite(gradients[[name]]),
        histogram = if (fit$update$ends_epoch && name %in% fit$histograms) {
          parameter_histogram(gradients[[name]], name, fit)
        }
      )
    }
  })
}

parameters_of <- function(optimizer, model) {
  owned <- unlist(lapply(optimizer$param_groups, `[[`, "params"), use.names = FALSE)
  parameters <- model$parameters
  parameters[duplicated(c(owned, parameters))[length(owned) + seq_along(parameters)]]
}

# A model with its own step() calls no hook between the backward pass and the optimizer's step, so
# for as long as the fit lasts, the optimizer tells us itself.
watch_optimizer <- function(optimizer, fit) {
  if (!is.environment(optimizer)) {
    return()
  }
  step <- optimizer$step
  set_step <- function(method) {
    was_locked <- rlang::env_binding_unlock(optimizer, "step")
    optimizer$step <- method
    if (was_locked) rlang::env_binding_lock(optimizer, "step")
  }
  set_step(function(...) {
    guarded(fit$tracker, measure_gradients(fit, optimizer))
    step(...)
  })
  at_fit_exit(fit$tracker, function() set_step(step))
}

weight_norms <- function(fit) {
  norms <- lapply(fit$ctx$model$parameters, tensor_norm)
  for (name in names(Filter(Negate(is.finite), norms))) {
    note_non_finite(fit, name)
  }
  norms
}

overall_norms <- function(fit, weights) {
  gradients <- fit$update$gradients
  together <- function(norms) sqrt(sum(unlist(norms)^2))
  c(
    if (length(gradients) > 0) {
      list(
        gradient_norm = together(gather(gradients, "norm")),
        non_finite_gradients = sum(gather(gradients, "non_finite"))
      )
    },
    if (length(weights) > 0) list(weight_norm = together(weights))
  )
}

epoch_norms <- function(fit) {
  weights <- weight_norms(fit)
  each <- list(gradient_norm = lapply(fit$update$gradients, `[[`, "norm"), weight_norm = weights)
  c(if (is.null(fit$options$every)) overall_norms(fit, weights), tagged_values(each, "named"))
}

window_norms <- function(fit) {
  if (fit$options$gradients) {
    attempt(fit$tracker, "gradients", overall_norms(fit, weight_norms(fit)))
  }
}

log_histograms <- function(fit) {
  if (length(fit$histograms) == 0) {
    return()
  }
  parameters <- fit$ctx$model$parameters[fit$histograms]
  weights <- Map(parameter_histogram, parameters, fit$histograms, list(fit))
  gradients <- lapply(fit$update$gradients, `[[`, "histogram")
  track_in_epoch(fit$tracker, "weights", tagged_values(weights, "named"))
  track_in_epoch(fit$tracker, "gradients", tagged_values(gradients, "named"))
}

parameter_histogram <- function(tensor, name, fit) {
  attempt(fit$tracker, "a histogram", withCallingHandlers(
    summary_histogram(tensor),
    tfevents_warning_non_finite = function(warning) {
      note_non_finite(fit, name)
      invokeRestart("muffleWarning")
    }
  ))
}

note_non_finite <- function(fit, name) {
  note_trouble(fit$tracker, "non_finite", new_condition("warning", "non_finite", c(
    sprintf(
      "In epoch %d, the parameter %s or its gradient has NaN or infinite values.",
      fit$tracker$epoch, quoted(name)
    ),
    "Histograms leave them out. Training goes on, and this warning is not repeated."
  )))
}
