# The rules for what a watcher measured of a model. Each takes the curves of one training, and gives
# new_findings() or NULL.

# Tables of findings: about the `wiring`, the likeliest `cause`, the `growth` of gradients, which
# counts only if nothing else explains it, and the `alarm` at a NaN.
diagnose_models <- function(series) {
  series <- take(series, series$part %in% c("watch", "layers"))
  models <- lapply(split_rows(series, series$training), watched_curves)
  in_all <- function(rule, ...) do.call(bind_findings, unname(lapply(models, rule, ...)))
  unheld <- in_all(find_wiring, "not_in_optimizer")
  list(
    wiring = bind_findings(unheld, in_all(find_wiring, "no_gradient")),
    cause = in_all(find_cause), growth = in_all(find_growing_gradients), alarm = in_all(find_alarm)
  )
}

# The `totals` of a watcher by their tags, and its `layers` by measure and then by layer, in the
# model's order. Each curve has only its finite values.
watched_curves <- function(series) {
  has_finite <- !is.na(series$min)
  series <- take(series[c("training", "run", "tag", "part", "is_rate", "points")], has_finite)
  curves <- lapply(split_rows(series, seq_along(series$run)), function(curve) {
    points <- bind_points(curve)
    c(curve, take(points[c("step", "value")], is.finite(points$value)))
  })
  is_layer <- series$part == "layers"
  tags <- series$tag[is_layer]
  list(
    totals = named(curves[!is_layer], series$tag[!is_layer]),
    layers = split(named(curves[is_layer], sub("^[^/]*/", "", tags)), sub("/.*", "", tags))
  )
}

find_cause <- function(model) {
  find_unzeroed_gradients(model) %||% find_unscaled_inputs(model) %||% earliest(
    find_saturated_units(model), find_exploding_gradients(model), find_large_updates(model),
    find_dead_units(model), find_vanishing_gradients(model), find_small_updates(model)
  )
}

# Of those at one step, the first.
earliest <- function(...) {
  findings <- Filter(Negate(is.null), list(...))
  if (length(findings) > 0) findings[[which.min(gather(findings, "step"))]]
}

# The step from which a test has held at every point, if it has for at least `least` of them.
held_since <- function(steps, holds, least = 2) {
  count <- length(holds) - max(0, which(!holds %in% TRUE))
  if (count >= least) steps[[length(steps) - count + 1]] else NA_real_
}

# For each curve that is at least `limit` by now, since when.
high_since <- function(curves, limit) {
  steps <- vapply(curves, function(curve) held_since(curve$step, curve$value >= limit), 1)
  steps[!is.na(steps)]
}

last_value <- function(curve) curve$value[[length(curve$value)]]

# "body.0" for "body.0.weight".
module_of <- function(parameters) sub("[.][^.]*$", "", parameters)

# One measure of the weights that are trained: its `steps`, and `values` with a column for each.
# Biases are left out, as they may be near 0 or have no gradient in a healthy model.
weight_table <- function(model, measure) {
  curves <- as.list(model$layers[[measure]])
  names <- setdiff(names(curves), names(model$layers$no_gradient))
  curves <- curves[grep("weight[^.]*$", names, value = TRUE)]
  steps <- sort(unique(as.double(gather(curves, "step"))))
  values <- lapply(curves, function(curve) curve$value[match(steps, curve$step)])
  values <- matrix(as.double(unlist(values)), length(steps), length(curves))
  list(steps = steps, values = values, curves = curves)
}

by_step <- function(table, f) {
  vapply(seq_along(table$steps), function(i) f(table$values[i, !is.na(table$values[i, ])]), 1)
}

wiring_evidence <- function(finding, parameters) {
  template <- c(
    not_in_optimizer = "No optimizer holds these parameters, so they are not trained: %s.",
    no_gradient = "The loss gave no gradient to these parameters, so they are not trained: %s."
  )
  sprintf(template[[finding]], enumerate(quoted(parameters)))
}

# The watcher marks such a parameter at each point. A branch that is used only now and then has a
# gradient at some.
find_wiring <- function(model, finding) {
  last <- max(-Inf, model$totals$gradient_norm$step)
  marks <- as.list(model$layers[[finding]])
  is_lasting <- vapply(names(marks), function(name) {
    max(marks[[name]]$step) >= last && !any(model$layers$gradient_norm[[name]]$value > 0)
  }, TRUE)
  marks <- marks[is_lasting]
  if (length(marks) > 0) {
    # A break in the graph starves all layers before it, so it lies after the last of them.
    at <- if (finding == "no_gradient") length(marks) else 1
    evidence <- wiring_evidence(finding, names(marks))
    mark <- marks[[at]]
    new_findings(finding, module_of(names(marks)[[at]]), mark$step[[1]], evidence, mark)
  }
}

find_unzeroed_gradients <- function(model) {
  curve <- model$totals$gradient_carryover
  if (length(curve$step) >= 2 && stats::median(curve$value) >= 0.7 && last_value(curve) != 0) {
    evidence <- "Each gradient is added to that of the update before."
    new_findings("gradients_not_zeroed", NA, curve$step[[1]], evidence, curve)
  }
}

find_unscaled_inputs <- function(model) {
  layer <- names(model$layers$input_sd)[1]
  if (is.null(layer) || is.null(model$layers$input_mean[[layer]])) {
    return(NULL)
  }
  curve <- model$layers$input_sd[[layer]]
  mean <- model$layers$input_mean[[layer]]$value[[1]]
  if (sqrt(mean^2 + curve$value[[1]]^2) > 20) {
    evidence <- sprintf(
      "The input of %s has a mean of %s and a standard deviation of %s.",
      quoted(layer), rounded(mean), rounded(curve$value[[1]])
    )
    new_findings("unscaled_inputs", layer, curve$step[[1]], evidence, curve)
  }
}

# A sigmoid at the end of a model is meant to saturate, once the model is sure of its answers.
find_saturated_units <- function(model) {
  curves <- model$layers$saturated_outputs
  since <- high_since(curves, 0.75)
  is_last <- names(since) %in% utils::tail(names(model$layers$activation_sd), 1)
  since <- since[since == 0 | !is_last]
  if (length(since) > 0) {
    layer <- names(which.min(since))
    evidence <- sprintf(
      "%.0f%% of the outputs of %s are at an end of its range, where it passes no gradient back.",
      100 * last_value(curves[[layer]]), quoted(layer)
    )
    new_findings("saturated_units", layer, since[[layer]], evidence, curves[[layer]])
  }
}

find_dead_units <- function(model) {
  curves <- model$layers$dead
  since <- high_since(curves, 0.95)
  if (length(since) > 0) {
    layer <- names(which.min(since))
    evidence <- sprintf(
      "%.0f%% of the units of %s are not above 0 for any example in a batch.",
      100 * last_value(curves[[layer]]), quoted(layer)
    )
    return(new_findings("dead_units", layer, since[[layer]], evidence, curves[[layer]]))
  }
  # No gradient gets past dead units, so the last layer that has none is theirs. If that is the
  # model's last, the loss itself is flat.
  curves <- model$layers$zero_gradients
  since <- utils::tail(high_since(curves, 0.95), 1)
  if (length(since) > 0 && names(since) != names(curves)[[length(curves)]]) {
    curve <- curves[[names(since)]]
    layer <- module_of(names(since))
    evidence <- sprintf(
      "%.0f%% of the units of %s get a gradient of exactly 0.",
      100 * last_value(curve), quoted(layer)
    )
    new_findings("dead_units", layer, since, evidence, curve)
  }
}

# Adam makes steps of an ordinary size from large gradients, so the updates must be large too.
find_exploding_gradients <- function(model) {
  updates <- weight_table(model, "update_ratio")
  ratios <- by_step(updates, function(ratios) max(0, ratios))
  is_large <- ratios[match(model$totals$gradient_norm$step, updates$steps)] > 1
  explosion(model, is_large, least = 5)
}

find_growing_gradients <- function(model) {
  norms <- model$totals$gradient_norm$value
  explosion(model, norms > 1000 * norms[1] & norms[1] > 0, least = 50)
}

# At the first point that `is_suspect`, and has gradients of `least` times the initial weights.
explosion <- function(model, is_suspect, least) {
  curve <- model$totals$gradient_norm
  size <- model$totals$weight_norm$value[1]
  at <- which(is_suspect & curve$value > least * size)[1]
  if (!is.na(at)) {
    evidence <- sprintf(
      "The gradients have a norm of %s, against %s for the initial weights.",
      rounded(curve$value[[at]]), rounded(size)
    )
    new_findings("exploding_gradients", NA, curve$step[[at]], evidence, curve)
  }
}

find_vanishing_gradients <- function(model) {
  table <- weight_table(model, "gradient_norm")
  if (length(table$curves) < 3) {
    return(NULL)
  }
  # The second smallest, since one layer alone may have good reason.
  smallest <- by_step(table, function(norms) sort(norms[norms > 0])[2])
  largest <- by_step(table, function(norms) max(0, norms))
  # The last layer's gradient falls too, once it has learnt what it can on its own.
  since <- held_since(table$steps, smallest < 1e-4 * cummax(largest), least = 3)
  uneven <- which(table$steps >= since & smallest < 1e-4 * largest)
  if (length(uneven) >= 2) {
    norms <- table$values[uneven[[1]], ]
    low <- which.min(replace(norms, norms == 0, NA))
    names <- names(table$curves)
    evidence <- sprintf(
      "The gradient of %s has a norm of %s, against %s for %s.", quoted(names[[low]]),
      rounded(norms[[low]]), rounded(max(norms, na.rm = TRUE)), quoted(names[[which.max(norms)]])
    )
    layer <- module_of(names[[low]])
    new_findings("vanishing_gradients", layer, since, evidence, table$curves[[low]])
  }
}

# One update of L-BFGS is many, and is meant to go far.
find_large_updates <- function(model) {
  table <- weight_table(model, "update_ratio")
  ratios <- by_step(table, stats::median)
  at <- which(ratios > 2 & !table$steps %in% model$totals$closure_calls$step)[1]
  if (!is.na(at)) {
    evidence <- sprintf(
      "One update moved the weights of a typical layer by %s times their size.",
      rounded(ratios[[at]])
    )
    new_findings("updates_too_large", NA, table$steps[[at]], evidence, table$curves[[1]])
  }
}

find_small_updates <- function(model) {
  table <- weight_table(model, "update_ratio")
  largest <- max(0, table$values, na.rm = TRUE)
  if (max(0, table$steps) >= 50 && largest < 1e-5 && !is_warming_up(model$totals)) {
    evidence <- sprintf(
      "No update that was measured moved any layer's weights by more than %s of their size.",
      rounded(largest)
    )
    new_findings("updates_too_small", NA, table$steps[[1]], evidence, table$curves[[1]])
  }
}

# Whether a learning rate among these curves is still rising.
is_warming_up <- function(curves) {
  is_rising <- function(curve) curve$is_rate && isTRUE(diff(utils::tail(curve$value, 2)) > 0)
  any(vapply(curves, is_rising, TRUE))
}

find_alarm <- function(model) {
  marks <- model$totals[startsWith(names_or_blanks(model$totals), "found_non_finite")]
  if (length(marks) > 0) {
    mark <- marks[[1]]
    module <- if (mark$tag != "found_non_finite") sub("^[^/]*/", "", mark$tag) else NA
    evidence <- if (is.na(module)) {
      "The loss, the gradients or the weights had NaN or infinite values."
    } else {
      sprintf("The first module whose output was NaN or infinite is %s.", quoted(module))
    }
    new_findings("non_finite", module, mark$step[[1]], evidence, mark)
  }
}
