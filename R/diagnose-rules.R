# The rules of diagnose_logdir(). Each takes the curves of one training, and gives a new_finding()
# or NULL. A curve has its `run`, `tag`, `step` and `value`, and what with_meanings() adds.
#
# The thresholds were chosen on one half of the trainings of bench/diagnosis/, and are stated in
# vignette("watching"). A false alarm is worse than a miss.

advice <- c(
  not_in_optimizer = paste(
    "Give the optimizer all of `model$parameters`, and watch all optimizers.",
    "To freeze a layer on purpose, call `$requires_grad_(FALSE)` on it."
  ),
  no_gradient = paste(
    "Check that `forward()` uses the layer, and that no `$detach()`, `with_no_grad()` or",
    "conversion to R comes between it and the loss."
  ),
  gradients_not_zeroed = "Call `optimizer$zero_grad()` before each `$backward()`.",
  unscaled_inputs = "Give each input a mean of 0 and a standard deviation of 1, as `scale()` does.",
  saturated_units = "Start the layer before it with smaller weights, or normalise its output.",
  exploding_gradients = paste(
    "Start with smaller weights, lower the learning rate, or clip the gradients.",
    "In a regression, scale the targets."
  ),
  updates_too_large = "Lower the learning rate, by 10 times to begin with.",
  dead_units = "Check how the layer's weights and biases start, or lower the learning rate.",
  vanishing_gradients = paste(
    "Use ReLU in place of sigmoid or tanh, start with larger weights,",
    "or add normalisation or residual connections."
  ),
  updates_too_small = "Raise the learning rate, by 100 times to begin with.",
  diverging = "Lower the learning rate, and check the sign of the loss.",
  not_learning = paste(
    "Check that the inputs and targets belong together, and try other learning rates.",
    "A model that works can fit a single batch."
  ),
  non_finite = paste(
    "Lower the learning rate. If that does not help, check the data for missing values, and the",
    "model for a `log()` or a division by 0."
  ),
  overfitting = "Stop early, train on more data, or add dropout or weight decay."
)

# Losses that are played off against each other, or that chase a moving target, need not fall.
contest_words <- paste0(
  "gen|generator|disc|discriminator|critic|adv|adversarial|gan|[dg]|actor|policy|value|",
  "rew|reward|return"
)

# Gives each curve the `part` of its training that its run is, and the `name`, `role` and `phase` of
# its metric; its `kind`, such as "loss" for "train/epoch_loss"; and whether it `is_rate`, or
# `is_contest`. It drops the curves that no rule looks at. Patterns are slow to compile, so this is
# for the curves of many trainings at once.
with_meanings <- function(curves) {
  runs <- as.character(gather(curves, "run"))
  tags <- as.character(gather(curves, "tag"))
  parts <- sub(".*/", "", runs)
  all_names <- ifelse(is.na(run_phase(runs)), tags, paste0(parts, "/", tags))
  names <- unique(as.character(all_names))
  words <- metric_words(names)
  has <- function(pattern, words) grepl(whole_words(pattern), words, perl = TRUE)
  filler <- whole_words(paste(c(phase_words, "epoch|batch|step|total|avg|mean"), collapse = "|"))
  role <- metric_role(names)
  meanings <- take(rows = match(all_names, names), list(
    name = names, role = role, phase = metric_phase(names),
    kind = trimws(gsub("[ /]+", " ", gsub(filler, "", words, perl = TRUE))),
    is_rate = has("lr|learning ?rate", words),
    is_contest = role %in% c("loss", "score") & has(contest_words, words)
  ))
  # A name such as "d=64" spells out hyperparameters.
  is_player <- has(contest_words, metric_words(parts)) & !grepl("=", parts, fixed = TRUE)
  meanings$is_contest <- meanings$is_contest | is_player
  meanings$part <- parts
  is_used <- meanings$role != "other" | meanings$is_rate | meanings$is_contest |
    parts %in% watched_runs
  Map(c, curves[is_used], .mapply(list, take(meanings, is_used), NULL))
}

# `curve` is the one whose chart shows it.
new_finding <- function(finding, where, step, evidence, curve) {
  list(
    finding = finding, where = as.character(where), step = as.double(step), evidence = evidence,
    advice = advice[[finding]], chart_run = curve$run, chart_tag = curve$tag
  )
}

# The findings of one training, causes first. One fault brings on others, so of those that can
# follow from one another, only the earliest is kept.
diagnose_training <- function(curves) {
  model <- watched_curves(curves)
  losses <- loss_curves(curves)
  # Most trainings of a large sweep are not watched, and looking costs time even then.
  is_watched <- length(model$totals) + length(model$layers) > 0
  wiring <- if (is_watched) lapply(c("not_in_optimizer", "no_gradient"), find_wiring, model = model)
  non_finite <- find_non_finite(model, losses)
  in_model <- if (is_watched) {
    find_unzeroed_gradients(model) %||% find_unscaled_inputs(model) %||% earliest(
      find_saturated_units(model), find_exploding_gradients(model), find_large_updates(model),
      find_dead_units(model), find_vanishing_gradients(model), find_small_updates(model)
    )
  }
  cause <- in_model %||% find_divergence(losses) %||% find_growing_gradients(model)
  findings <- Filter(Negate(is.null), c(wiring, list(cause, non_finite, find_overfitting(losses))))
  if (length(findings) > 0) findings else Filter(Negate(is.null), list(find_no_learning(losses)))
}

# Of those at one step, the first.
earliest <- function(...) {
  findings <- Filter(Negate(is.null), list(...))
  if (length(findings) > 0) findings[[which.min(gather(findings, "step"))]]
}

finite_part <- function(curve) {
  replace(curve, c("step", "value"), take(curve[c("step", "value")], is.finite(curve$value)))
}

rounded <- function(x) format_plainly(signif(x, 3))

# A watched model ----------------------------------------------------------------------------------

# The `totals` of a watcher by their tags, and its `layers` by measure and then by layer, in the
# model's order. They have only their finite values.
watched_curves <- function(curves) {
  part <- gather(curves, "part")
  finite <- function(curves) Filter(function(x) length(x$step) > 0, lapply(curves, finite_part))
  totals <- finite(curves[part == "watch"])
  layers <- finite(curves[part == "layers"])
  tags <- as.character(gather(layers, "tag"))
  list(
    totals = named(totals, gather(totals, "tag")),
    layers = split(named(layers, sub("^[^/]*/", "", tags)), sub("/.*", "", tags))
  )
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
    new_finding(finding, module_of(names(marks)[[at]]), mark$step[[1]], evidence, mark)
  }
}

find_unzeroed_gradients <- function(model) {
  curve <- model$totals$gradient_carryover
  if (length(curve$step) >= 2 && stats::median(curve$value) >= 0.7 && last_value(curve) != 0) {
    evidence <- "Each gradient is added to that of the update before."
    new_finding("gradients_not_zeroed", NA, curve$step[[1]], evidence, curve)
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
    new_finding("unscaled_inputs", layer, curve$step[[1]], evidence, curve)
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
    new_finding("saturated_units", layer, since[[layer]], evidence, curves[[layer]])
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
    return(new_finding("dead_units", layer, since[[layer]], evidence, curves[[layer]]))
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
    new_finding("dead_units", layer, since, evidence, curve)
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
    new_finding("exploding_gradients", NA, curve$step[[at]], evidence, curve)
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
    new_finding("vanishing_gradients", layer, since, evidence, table$curves[[low]])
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
    new_finding("updates_too_large", NA, table$steps[[at]], evidence, table$curves[[1]])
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
    new_finding("updates_too_small", NA, table$steps[[1]], evidence, table$curves[[1]])
  }
}

# Whether a learning rate among these curves is still rising.
is_warming_up <- function(curves) {
  is_rising <- function(curve) curve$is_rate && isTRUE(diff(utils::tail(curve$value, 2)) > 0)
  any(vapply(curves, is_rising, TRUE))
}

# Losses -------------------------------------------------------------------------------------------

# `all` the losses, and the `others`. Where there is no doubt which they are, also the main loss on
# the `train` and on the `valid` data, with their finite values.
loss_curves <- function(curves) {
  curves <- Filter(function(curve) !curve$part %in% watched_runs, curves)
  is_loss <- gather(curves, "role") == "loss"
  losses <- list(all = curves[is_loss], others = curves[!is_loss])
  kinds <- gather(losses$all, "kind")
  phases <- gather(losses$all, "phase")
  is_train <- phases %in% c(NA, "train")
  kind <- if ("loss" %in% kinds[is_train]) "loss" else unique(kinds[is_train])
  if (length(kind) != 1 || any(gather(curves, "is_contest"))) {
    return(losses)
  }
  counts <- lengths(lapply(losses$all, `[[`, "step"))
  main <- function(is_phase) {
    at <- which(is_phase & kinds == kind & counts > 1)
    # Of those with enough points, the one with the fewest is of epochs, and has the least noise.
    if (length(at) > 0) finite_part(losses$all[[at[[order(counts[at] < 8, counts[at])[[1]]]]]])
  }
  valid <- main(phases %in% "valid") %||% main(phases %in% "test")
  c(losses, list(train = main(is_train), valid = valid))
}

# The medians of up to 50 stretches of a curve, each smoothed with its neighbours, and their steps.
course_of <- function(curve) {
  count <- length(curve$value)
  stretch <- ceiling(seq_len(count) * min(count, 50) / count)
  values <- curve$value
  if (count > 50) {
    values <- vapply(split(values, stretch), stats::median, 1, USE.NAMES = FALSE)
  }
  list(
    step = curve$step[!duplicated(stretch)],
    value = c(stats::runmed(values, 3, endrule = "keep")),
    # The level of the last fifth, and the standard deviation about that course.
    end = stats::median(utils::tail(values, max(3, length(values) %/% 5))),
    noise = stats::mad(diff(values, differences = 2), center = 0) / sqrt(6)
  )
}

find_non_finite <- function(model, losses) {
  marks <- model$totals[startsWith(names_or_blanks(model$totals), "found_non_finite")]
  if (length(marks) > 0) {
    mark <- marks[[1]]
    module <- if (mark$tag != "found_non_finite") sub("^[^/]*/", "", mark$tag) else NA
    evidence <- if (is.na(module)) {
      "The loss, the gradients or the weights had NaN or infinite values."
    } else {
      sprintf("The first module whose output was NaN or infinite is %s.", quoted(module))
    }
    return(new_finding("non_finite", module, mark$step[[1]], evidence, mark))
  }
  # A loss that comes back from a NaN has done no lasting harm.
  for (curve in losses$all) {
    since <- held_since(curve$step, !is.finite(curve$value), least = 1)
    is_held_out <- curve$phase %in% c("valid", "test")
    if (!is.na(since) && (!is_held_out || any(is.finite(curve$value)))) {
      evidence <- sprintf("%s has been NaN or infinite ever since.", quoted(curve$name))
      return(new_finding("non_finite", curve$name, since, evidence, curve))
    }
  }
}

find_divergence <- function(losses) {
  curve <- losses$train
  if (length(curve$value) < 5 || any(curve$value < 0)) {
    return(NULL)
  }
  course <- course_of(curve)
  low <- min(course$value)
  start <- course$value[[1]]
  has_risen <- course$end > 3 * low && course$end > 0.9 * start &&
    course$end - low > 5 * course$noise
  if (has_risen) {
    step <- course$step[[max(which(course$value <= 1.5 * low))]]
    evidence <- sprintf(
      "%s has risen from %s to %s.", quoted(curve$name), rounded(low), rounded(course$end)
    )
    new_finding("diverging", curve$name, step, evidence, curve)
  }
}

find_overfitting <- function(losses) {
  curve <- losses$valid
  if (length(curve$value) < 8 || length(losses$train$value) < 8) {
    return(NULL)
  }
  valid <- course_of(curve)
  train <- course_of(losses$train)
  low <- min(valid$value)
  rise <- valid$end - low
  # The two may count different things, so they are compared by how far along they are.
  progress <- (which.min(valid$value) - 1) / (length(valid$value) - 1)
  before <- train$value[[1 + round(progress * (length(train$value) - 1))]]
  has_risen <- rise > max(0.15 * abs(low), 0.05 * abs(valid$value[[1]]), 4 * valid$noise)
  if (has_risen && progress <= 0.75 && before - train$end > 0.1 * abs(before)) {
    best <- which.min(curve$value)
    evidence <- sprintf(
      "%s has risen from %s to %s, while %s went on falling. Go back to the model of step %s.",
      quoted(curve$name), rounded(curve$value[[best]]), rounded(valid$end),
      quoted(losses$train$name), format_step(curve$step[[best]])
    )
    new_finding("overfitting", curve$name, curve$step[[best]], evidence, curve)
  }
}

find_no_learning <- function(losses) {
  curve <- losses$train
  count <- length(curve$value)
  # A few steps say enough only if each is an epoch.
  is_of_epochs <- identical(curve$step, losses$valid$step) || isTRUE(grepl("epoch", curve$tag)) ||
    (identical(curve$tag, "loss") && "epoch_seconds" %in% gather(losses$others, "tag"))
  if (count < 8 || (!is_of_epochs && max(curve$step) < 200) || is_warming_up(losses$others)) {
    return(NULL)
  }
  course <- course_of(curve)
  start <- max(course$value[[1]], mean(curve$value[seq_len(min(count %/% 5, 3))]))
  fall <- start - min(course$end, course$value[-1] + 2 * course$noise)
  is_flat <- fall < 0.03 * abs(start) && course$noise < 0.05 * abs(start)
  if (is_flat && !has_improved(losses$others)) {
    evidence <- sprintf(
      "%s began at %s, and is at %s by step %s.", quoted(curve$name), rounded(start),
      rounded(course$end), format_step(curve$step[[count]])
    )
    new_finding("not_learning", curve$name, curve$step[[1]], evidence, curve)
  }
}

# Whether a score, such as an accuracy, has clearly risen.
has_improved <- function(curves) {
  scores <- curves[gather(curves, "role") == "score"]
  any(vapply(scores, FUN.VALUE = TRUE, function(curve) {
    length(curve$value) >= 5 && all(is.finite(curve$value)) && {
      course <- course_of(curve)
      course$end - course$value[[1]] > max(0.1 * abs(course$end), 4 * course$noise)
    }
  }))
}
