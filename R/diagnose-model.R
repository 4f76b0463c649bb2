# The rules for the causes of harm, from what a watcher or the luz callback measured of a model.
# Each takes the model_curves() of one training, and gives new_findings() or NULL.

# The `harms` of all trainings, with their causes. `pace` is from describe_pace(). The rules take
# one training at a time, so they get only those that may have a cause.
explain_trainings <- function(curves, harms, pace) {
  is_watcher <- curves$part %in% c("watch", "layers")
  has_vanished <- curves$is_rate & curves$last < vanished_rate * curves$max
  suspects <- c(harms$training, which(pace$lags), curves$training[which(is_watcher | has_vanished)])
  is_of_model <- is_watcher | curves$is_rate | curves$tag == luz_tags[["change"]]
  curves <- take(curves, is_of_model & curves$training %in% suspects)
  explained <- lapply(unname(split_rows(curves, curves$training)), function(series) {
    at <- series$training[[1]]
    harm <- if (at %in% harms$training) take(harms, match(at, harms$training))
    explain_training(series, harm, take(pace, at))
  })
  unexplained <- take(harms, !harms$training %in% curves$training)
  do.call(bind_findings, c(explained, list(unexplained)))
}

# `harm` may be NULL. A cause stands in for its harm, and takes over its evidence.
explain_training <- function(series, harm, pace) {
  model <- model_curves(series)
  harm <- find_alarm(model) %||% harm %||% find_dead_units(model)
  causes <- find_certain(model) %||% find_cause(model, harm, pace)
  if (is.null(causes)) {
    return(harm)
  }
  if (identical(harm$finding, "non_finite")) {
    return(bind_findings(causes, harm))
  }
  causes$evidence[[1]] <- paste(unique(c(causes$evidence[[1]], harm$evidence)), collapse = " ")
  causes
}

# The `totals` of a watcher by their tags; its `layers` by measure and then by layer, in the model's
# order; the learning `rates`; and the weights' `moves`. Each has only its finite values.
model_curves <- function(series) {
  has_finite <- !is.na(series$min)
  series <- take(series[c("training", "run", "tag", "part", "is_rate", "points")], has_finite)
  curves <- lapply(split_rows(series, seq_along(series$run)), function(curve) {
    points <- bind_points(curve)
    c(curve, take(points[c("step", "value")], is.finite(points$value)))
  })
  is_layer <- series$part == "layers"
  tags <- series$tag[is_layer]
  model <- list(
    totals = named(curves[!is_layer], series$tag[!is_layer]),
    layers = split(named(curves[is_layer], sub("^[^/]*/", "", tags)), sub("/.*", "", tags)),
    rates = curves[series$is_rate & !is_layer]
  )
  model$moves <- model$totals[[luz_tags[["change"]]]] %||% typical_updates(model)
  model
}

# The step from which a test has held at every point, or NA.
held_since <- function(steps, holds) steps[max(0, which(!holds %in% TRUE)) + 1]

# For each curve that is at least `limit` by now, since when.
high_since <- function(curves, limit) {
  steps <- vapply(curves, function(curve) held_since(curve$step, curve$value >= limit), 1)
  steps[!is.na(steps)]
}

last_value <- function(curve) curve$value[[length(curve$value)]]

# "body.0" for "body.0.weight".
module_of <- function(parameters) sub("[.][^.]*$", "", parameters)

# Biases are left out, as they may be near 0 or have no gradient in a healthy model.
weight_curves <- function(model, measure) {
  curves <- as.list(model$layers[[measure]])
  curves[grepl("weight[^.]*$", names(curves))]
}

# The median `update_ratio` of the weights. One update of L-BFGS is many, and is meant to go far.
typical_updates <- function(model) {
  curves <- weight_curves(model, "update_ratio")
  if (length(curves) > 0 && is.null(model$totals[["closure_calls"]])) {
    steps <- gather(curves, "step")
    medians <- vapply(split(gather(curves, "value"), match(steps, sort(steps))), stats::median, 1)
    replace(curves[[1]], c("step", "value"), list(sort(unique(steps)), unname(medians)))
  }
}

# Marks --------------------------------------------------------------------------------------------

find_certain <- function(model) {
  found <- c(
    lapply(names(parameter_evidence), find_marked_parameters, model),
    lapply(names(certain_evidence), find_mark, model)
  )
  if (any(lengths(found) > 0)) do.call(bind_findings, found)
}

# A mark whose last value is 0 has been taken back.
find_mark <- function(finding, model) {
  mark <- model$totals[[paste0("found_", finding)]]
  if (!is.null(mark) && last_value(mark) != 0) {
    new_findings(finding, NA, mark$step[[1]], fault_evidence(finding, last_value(mark)), mark)
  }
}

# A later watcher does not know of an earlier one's marks, but logs the gradients that are applied.
find_marked_parameters <- function(finding, model) {
  marks <- as.list(model$layers[[finding]])
  is_lasting <- vapply(names(marks), function(name) {
    last_value(marks[[name]]) != 0 && !any(model$layers$gradient_norm[[name]]$value > 0)
  }, TRUE)
  marks <- marks[is_lasting]
  if (length(marks) > 0) {
    # A break in the graph starves all layers before it, so it lies after the last of them.
    at <- if (finding == "no_gradient") length(marks) else 1
    name <- names(marks)[[at]]
    where <- if (finding == "unregistered_parameters") name else module_of(name)
    mark <- marks[[at]]
    new_findings(finding, where, mark$step[[1]], fault_evidence(finding, names(marks)), mark)
  }
}

find_alarm <- function(model) {
  marks <- model$totals[startsWith(names_or_blanks(model$totals), "found_non_finite")]
  if (length(marks) == 0) {
    return(NULL)
  }
  mark <- marks[[1]]
  module <- if (grepl("/", mark$tag, fixed = TRUE)) sub("^[^/]*/", "", mark$tag) else NA
  evidence <- if (is.na(module)) {
    "The loss, the gradients or the weights had NaN or infinite values."
  } else {
    sprintf("The first module whose output was NaN or infinite is %s.", quoted(module))
  }
  found <- new_findings("non_finite", module, mark$step[[1]], evidence, mark)
  if (is_in_data(found)) {
    found$evidence <- "The input or the target of a batch had NaN or infinite values."
    found$advice <- "Impute the missing values, or leave their rows out."
  }
  found
}

is_in_data <- function(finding) identical(finding$chart_tag, "found_non_finite_data")

# Causes -------------------------------------------------------------------------------------------

# The first that fits the kind of harm. Each of them could bring on those after it.
find_cause <- function(model, harm, pace) {
  if (is.null(harm)) {
    return(find_cause_of_lag(model, pace))
  }
  switch(harm$finding,
    non_finite = if (!is_in_data(harm)) find_cause_of_blow_up(model),
    diverging = ,
    dead_units = find_cause_of_blow_up(model),
    not_learning = find_cause_of_blow_up(model) %||% find_cause_of_stall(model),
    not_generalising = find_mark("shifted_inputs", model)
  )
}

find_cause_of_blow_up <- function(model) {
  find_wrong_scale(model) %||% find_large_updates(model)
}

find_cause_of_stall <- function(model) {
  find_no_steps(model) %||% find_collapsed_rate(model) %||% find_heavy_regularising(model) %||%
    find_dead_units(model) %||% find_saturated_units(model) %||%
    find_vanishing_gradients(model) %||% find_small_updates(model)
}

# Where the losses show no clear harm, the cause must also fit their course.
find_cause_of_lag <- function(model, pace) {
  shift <- if (pace$valid_lags) find_mark("shifted_inputs", model)
  cause <- if (pace$lags) {
    find_wrong_scale(model) %||% find_collapsed_rate(model) %||%
      find_heavy_regularising(model) %||%
      (if (pace$started_badly) find_large_updates(model)) %||%
      (if (pace$is_falling) find_small_updates(model))
  }
  with_lag(shift, "validation", pace$valid_end, pace$valid_baseline) %||%
    with_lag(cause, "training", pace$end, pace$baseline) %||%
    find_collapsed_rate(model, least = vanished_rate)
}

with_lag <- function(cause, phase, end, baseline) {
  if (!is.null(cause)) {
    replace(cause, "evidence", sprintf(
      "%s The %s loss ended at %s, and the best constant output would give %s.",
      cause$evidence, phase, rounded(end), rounded(baseline)
    ))
  }
}

find_heavy_regularising <- function(model) {
  find_mark("heavy_dropout", model) %||% find_mark("heavy_weight_decay", model)
}

find_wrong_scale <- function(model) {
  find_mark("unscaled_targets", model) %||% find_mark("unscaled_inputs", model) %||%
    find_mark("large_weights", model)
}

# A watcher logs the weights as it starts, and their gradients at the first step.
find_no_steps <- function(model) {
  weights <- model$totals[["weight_norm"]]
  if (identical(weights$part, "watch") && is.null(model$totals[["gradient_norm"]])) {
    new_findings("no_updates", NA, 0, "The watched optimizer has taken no step.", weights)
  }
}

# As parts of its peak. Schedules that lower the rate on a plateau stop before it has vanished.
collapsed_rate <- 1e-3
vanished_rate <- 1e-8

# All rates have been that low for half of the training, and are below `least` by now.
find_collapsed_rate <- function(model, least = collapsed_rate) {
  since <- vapply(model$rates, function(rate) {
    peak <- max(rate$value)
    step <- held_since(rate$step, rate$value < collapsed_rate * peak)
    if (last_value(rate) < least * peak && step <= mean(range(rate$step))) step else NA_real_
  }, 1)
  if (length(since) > 0 && !anyNA(since)) {
    rate <- model$rates[[1]]
    evidence <- sprintf(
      "The learning rate has fallen from %s to %s.",
      rounded(max(rate$value)), rounded(last_value(rate))
    )
    new_findings("rate_collapsed", NA, since[[1]], evidence, rate)
  }
}

find_large_updates <- function(model) {
  moves <- model$moves
  at <- which(moves$value > 2)[1]
  if (!is.na(at)) {
    evidence <- sprintf(
      "One %s moved the weights of a typical layer by %s times their size.",
      if (moves$part == "layers") "update" else "epoch", rounded(moves$value[[at]])
    )
    new_findings("updates_too_large", NA, moves$step[[at]], evidence, moves)
  }
}

# Weights that have found their place slow down. These have hardly moved, or are still on their way.
find_small_updates <- function(model) {
  moves <- model$moves
  if (is.null(moves)) {
    return(NULL)
  }
  distance <- mean(moves$value) * max(1, moves$step)
  is_steady <- last_value(moves) >= max(moves$value) / 2
  if (distance < 0.1 || (distance < 1 && is_steady)) {
    evidence <- sprintf(
      "In all, the weights of a typical layer have moved by %s%% of their size.",
      rounded(100 * distance)
    )
    new_findings("updates_too_small", NA, moves$step[[1]], evidence, moves)
  }
}

find_dead_units <- function(model) {
  stuck <- find_stuck_layer(
    "dead_units", model$layers$dead, 0.95,
    "%.0f%% of the units of %s are not above 0 for any example in a batch."
  )
  # No gradient gets past dead units, so the last layer that has none is theirs. If that is the
  # model's last, the loss itself is flat.
  curves <- model$layers$zero_gradients
  last <- utils::tail(names(high_since(curves, 0.95)), 1)
  behind <- if (!identical(last, utils::tail(names(curves), 1))) curves[last]
  stuck %||% find_stuck_layer(
    "dead_units", named(as.list(behind), module_of(names(behind))), 0.95,
    "%.0f%% of the units of %s get a gradient of exactly 0."
  )
}

find_saturated_units <- function(model) {
  find_stuck_layer(
    "saturated_units", model$layers$saturated_outputs, 0.75,
    "%.0f%% of the outputs of %s are at an end of its range, where it passes no gradient back."
  )
}

# Of the layers whose fraction is at least `limit` by now, the one that has been so for longest.
find_stuck_layer <- function(finding, curves, limit, template) {
  since <- high_since(curves, limit)
  if (length(since) > 0) {
    layer <- names(since)[[which.min(since)]]
    curve <- curves[[match(layer, names(curves))]]
    evidence <- sprintf(template, 100 * last_value(curve), quoted(layer))
    new_findings(finding, layer, min(since), evidence, curve)
  }
}

find_vanishing_gradients <- function(model) {
  curves <- weight_curves(model, "gradient_norm")
  norms <- vapply(curves, function(curve) stats::median(curve$value), 1)
  if (length(curves) >= 3 && norms[[1]] < max(norms) / 1000) {
    names <- names(norms)
    evidence <- sprintf(
      "The gradient of %s typically has a norm of %s, against %s for %s.", quoted(names[[1]]),
      rounded(norms[[1]]), rounded(max(norms)), quoted(names[[which.max(norms)]])
    )
    first <- curves[[1]]
    new_findings("vanishing_gradients", module_of(names[[1]]), first$step[[1]], evidence, first)
  }
}
