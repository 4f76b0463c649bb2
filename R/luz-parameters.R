# Norms and histograms of a model's weights and gradients, for `gradients` and `histograms`.

new_gradient_log <- function() {
  list(
    epoch = double(), # for each parameter, the norm at its last real step in this epoch
    window = double(), # the same, since the last point under `batch/`
    copies = list(), # of the gradients of that step, for the epoch's histograms
    non_finite = NULL # how many elements since the last point, if any were looked at
  )
}

# luz's hook comes in the order of the callbacks, which lets the user choose between clipped and
# unclipped gradients. But only the optimizer knows whether it steps, and a model with its own
# step() calls no hook.
listen_for_gradients <- function(optimizer, fit) {
  listen_to_steps(optimizer, function(step) {
    guarded(fit$tracker, {
      if (fit$has_own_step) {
        measure_gradients(fit, optimizer)
      }
      keep_gradients(fit)
    })
  })
}

# Only the optimizer's own parameters count: the others may hold gradients that are never applied.
measure_gradients <- function(fit, optimizer) {
  fit$update$gradients <- NULL
  attempt(fit$tracker, "gradients", {
    parameters <- named_parameters_of(optimizer, fit$parameters)
    gradients <- gradients_of(parameters[nzchar(names(parameters))])
    norms <- tensor_norms(gradients)
    if (length(norms) > 0) {
      counts <- non_finite_counts(gradients[!is.finite(norms)])
      fit$gradients$non_finite <- sum(fit$gradients$non_finite, counts)
    }
    # A copy costs far less than a histogram, and only the epoch's last is wanted.
    may_be_last <- fit$update$ends_epoch || fit$has_own_step
    copies <- copy_tensors(gradients[may_be_last & names(gradients) %in% fit$histograms])
    fit$update$gradients <- list(norms = norms, copies = copies)
  })
}

keep_gradients <- function(fit) {
  measured <- fit$update$gradients
  fit$update$gradients <- NULL
  if (length(measured$norms) > 0) {
    fit$gradients$epoch[names(measured$norms)] <- measured$norms
    fit$gradients$window[names(measured$norms)] <- measured$norms
    fit$gradients$copies[names(measured$copies)] <- measured$copies
  }
}

overall_tags <- c("gradient_norm", "non_finite_gradients", "weight_norm")

# Each point starts a new count.
overall_norms <- function(fit, weights) {
  gradients <- fit$gradients
  fit$gradients$window <- double()
  fit$gradients$non_finite <- NULL
  values <- list(total_norm(gradients$window), gradients$non_finite, total_norm(weights))
  Filter(Negate(is.null), named(values, overall_tags))
}

epoch_norms <- function(fit) {
  weights <- tensor_norms(fit$parameters)
  c(
    if (is.null(fit$options$every)) overall_norms(fit, weights),
    with_prefix("gradient_norm/", in_model_order(fit$gradients$epoch, fit$parameters)),
    with_prefix("weight_norm/", weights)
  )
}

window_norms <- function(fit) {
  if (fit$options$gradients) {
    attempt(fit$tracker, "gradients", overall_norms(fit, tensor_norms(fit$parameters)))
  }
}

log_histograms <- function(fit) {
  tracker <- fit$tracker
  gradients <- in_model_order(fit$gradients$copies, fit$parameters)
  track_in_epoch(tracker, "weights", tensor_histograms(fit$parameters[fit$histograms], tracker))
  track_in_epoch(tracker, "gradients", tensor_histograms(gradients, tracker))
}
