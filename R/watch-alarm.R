# Noticing the first NaN or infinite value of a training.

# `policy` is "warn", "stop" or "ignore".
new_alarm <- function(tracker, policy) {
  list2env(parent = emptyenv(), list(
    tracker = tracker, policy = policy, is_armed = policy != "ignore", has_sounded = FALSE
  ))
}

# Whether the loss, or a gradient of the parameters, is not finite. This runs at every update.
is_alarming <- function(alarm, loss, parameters = list()) {
  alarm$is_armed && tryCatch(!is_finite_data(loss, parameters), error = function(error) {
    guarded(alarm$tracker, note_failure(alarm$tracker, "whether training is finite", error))
    FALSE
  })
}

# `x` is a tensor, numbers, or nested lists of them.
is_finite_data <- function(x, parameters = list()) {
  is_finite_in_r(x) && all_finite(tensors_in(x), parameters)
}

is_finite_in_r <- function(x) {
  if (is.list(x)) {
    for (element in x) if (!is_finite_in_r(element)) return(FALSE)
  }
  !is.double(x) || all(is.finite(x))
}

# Not to be called within guarded(), which would catch the error of "stop". `cause` is code that
# gives lines of text. `step` is from listen_to_steps(): of two alarms on one, the first speaks.
sound_alarm <- function(alarm, update, cause, when = NULL, step = NULL, policy = alarm$policy) {
  tracker <- alarm$tracker
  is_news <- !alarm$has_sounded && is.null(step$has_sounded)
  alarm$has_sounded <- TRUE
  alarm$is_armed <- policy == "stop"
  tracker$has_non_finite <- policy == "warn"
  if (!is.null(step)) {
    step$has_sounded <- TRUE
  }
  lines <- c(
    sprintf("Found NaN or infinite values at update %.0f%s.", update, paste0("", when)),
    tryCatch(cause, error = function(error) {
      paste("Can't tell where they arose:", conditionMessage(error))
    })
  )
  if (is_news) {
    guarded(tracker, {
      text <- summary_text(markdown_literal(lines))
      track_values(tracker, "watch", list(non_finite = text), update)
      if (policy == "warn") {
        note_trouble(tracker, "non_finite", new_condition("warning", "non_finite", c(
          lines, "Histograms leave them out. Training goes on, and this warning is not repeated."
        )))
      }
    })
  }
  if (policy == "stop") {
    stop_tfevents(
      "non_finite", lines, 'Stopped, as `on_non_finite = "stop"` asks.',
      fields = list(update = update)
    )
  }
}

# A line of text, or NULL if all weights are finite.
spoiled_weights <- function(model) {
  counts <- non_finite_counts(model$parameters)
  if (any(counts > 0)) {
    sprintf(
      "These weights held them already, from an optimizer's step or other code: %s.",
      enumerate(quoted(names(counts)[counts > 0]))
    )
  }
}

# One NaN reaches most gradients, so their names would say nothing of where it arose.
symptoms <- function(loss, parameters) {
  counts <- non_finite_counts(gradients_of(parameters))
  c(
    if (!is_finite_data(loss)) "The loss is not finite.",
    if (any(counts > 0)) {
      sprintf("They are in %d of the optimizer's %d gradients.", sum(counts > 0), length(counts))
    }
  )
}
