# Noticing the first NaN or infinite value of a training.

# `policy` is "warn", "stop" or "ignore".
new_alarm <- function(tracker, policy) {
  list2env(parent = emptyenv(), list(
    tracker = tracker, policy = policy, is_armed = policy != "ignore", has_sounded = FALSE
  ))
}

# Whether the loss, or a gradient of the parameters, is not finite. This runs at every update.
is_alarming <- function(alarm, loss, parameters = list()) {
  alarm$is_armed && catch_failure(!is_finite_data(loss, parameters), error = function(error) {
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
  cause <- catch_failure(cause, error = function(error) {
    paste("Can't tell where they arose:", conditionMessage(error))
  })
  found <- sprintf("Found NaN or infinite values at update %.0f%s.", update, paste0("", when))
  lines <- c(found, cause)
  if (is_news) {
    guarded(tracker, {
      text <- summary_text(markdown_literal(lines))
      # A number too, since the diagnosis reads no text.
      mark <- named(list(1), paste0("found_non_finite", attr(cause, "suffix")))
      track_watched(tracker, list(watch = c(list(non_finite = text), mark)), update)
      if (policy == "warn") {
        note_trouble(tracker, "non_finite", new_condition("warning", "non_finite", c(
          lines, "Histograms leave these values out.",
          "Training goes on, and this warning is not repeated."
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
      "An earlier step or other code had already put them in these weights: %s.",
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

# The replay ---------------------------------------------------------------------------------------

# Where in a batch's passes a NaN or infinite value arose. Says only what it has seen.

# `batch` has the `input` and `target`, a function to `rewind` the random number generators to its
# start, and whether it `is_last` of the training. If they are known, it has the `prediction`, the
# `loss`, and the dtype that `autocast` computed in. Returns lines of text, which may have a
# `suffix` for the tag of the alarm's mark.
locate_non_finite <- function(model, batch) {
  spoiled_weights(model) %||% blame_backward(batch) %||% blame_forward(model, batch) %||%
    blame_loss(batch)
}

blame_backward <- function(batch) {
  if (!is.null(batch$loss) && is_finite_data(batch$loss)) {
    c(
      "The loss is finite: they arose in the backward pass, or in code that changes the gradients.",
      if (!is_finite_data(batch$input)) "The input of this batch has some too.",
      if (!is_finite_data(batch$target)) "The target of this batch has some too."
    )
  }
}

# NULL unless the model's output is known not to be finite.
blame_forward <- function(model, batch) {
  # R's torch can't save the generator of this device, so a replay would change the training.
  if (device_type(model) == "mps" && !batch$is_last) {
    return(if (!is_finite_data(batch$prediction)) {
      c(
        "The model's output is not finite.",
        'On MPS, use `watch = list(on_non_finite = "stop")` to learn which module is at fault.'
      )
    })
  }
  if (is.null(batch$prediction)) {
    suspect <- catch_failure(replay(model, batch), error = function(error) NULL)
    doubt <- "This assumes that your `step()` passes the input to the model unchanged."
    return(if (!is.null(suspect)) replace(describe_suspect(suspect, batch), 2, doubt))
  }
  if (is_finite_data(batch$prediction)) {
    return(NULL)
  }
  suspect <- replay(model, batch)
  if (is.null(suspect)) {
    return("The model's output is not finite, but it was finite when the batch was run again.")
  }
  describe_suspect(suspect, batch)
}

blame_loss <- function(batch) {
  if (!is_finite_data(batch$target)) {
    blame_data("target")
  } else if (!is.null(batch$prediction) && !is.null(batch$loss)) {
    size <- total_norm(tensor_norms(tensors_in(batch$prediction)))
    c(
      "The model's output and the target are finite: they arose in the loss function.",
      sprintf("The output has a norm of %.3g. If that is huge, training has diverged.", size)
    )
  } else {
    c(
      if (!is_finite_data(batch$input)) "They are in the input of this batch.",
      "To learn where they arose, have `step()` set `ctx$pred` and `ctx$loss` before it steps."
    )
  }
}

blame_data <- function(part) {
  structure(sprintf("They are in the %s of this batch.", part), suffix = "_data")
}

describe_suspect <- function(suspect, batch) {
  is_model <- length(suspect$place$path) == 0
  if ((is_model || !suspect$had_finite_input) && !is_finite_data(batch$input)) {
    return(blame_data("input"))
  }
  if (is_model) {
    return("They arose in the model's own `forward()`, and not in a module that it calls.")
  }
  module <- sprintf("%s (%s)", quoted(module_name(suspect$place)), class(suspect$place$module)[[1]])
  if (suspect$had_finite_input) {
    text <- sprintf("The first module whose output is not finite is %s.", module)
    structure(text, suffix = paste0("/", module_name(suspect$place)))
  } else {
    sprintf("They arose between modules, in code that runs before %s.", module)
  }
}

# Runs the model on the batch again, and puts back all that this changes. Returns the first suspect
# of find_suspects(), or NULL if the model's output is finite.
replay <- function(model, batch) {
  run <- function() {
    tensors <- c(model$buffers, tensors_in(batch$input))
    generators <- save_torch_generators(is_on_cuda(model))
    restorers <- list(generators, save_fields(model), save_tensors(tensors))
    on.exit(for (restore in rev(restorers)) restore())
    torch::local_no_grad()
    # With wider weights, only autocast gives a narrow prediction.
    dtype <- batch$autocast %||% if (is.null(narrow_dtype(model$parameters))) {
      narrow_dtype(batch$prediction)
    }
    if (!is.null(dtype) && device_type(model) %in% c("cpu", "cuda")) {
      torch::local_autocast(device_type(model), dtype)
    }
    batch$rewind()
    find_suspects(model, batch$input)
  }
  suspects <- keeping_random_seed(suppressWarnings(suppressMessages(run())))
  if (length(suspects) > 0) suspects[[1]]
}

# The calls of modules whose output is not finite, in the order in which they end. Each has its
# `place`, its `output`, and whether it `had_finite_input`.
find_suspects <- function(model, input) {
  suspects <- list()
  listener <- function(.place, .forward, ...) {
    inputs <- list(...)
    earlier <- suspects
    had_finite_input <- is_finite_data(inputs)
    output <- .forward(...)
    if (is_finite_data(output)) {
      # What it made or took did no harm, like the -Inf of a mask.
      taken <- addresses_of(tensors_in(inputs))
      was_taken <- function(suspect) any(addresses_of(tensors_in(suspect$output)) %in% taken)
      suspects <<- Filter(Negate(was_taken), earlier)
    } else {
      suspect <- list(place = .place, output = output, had_finite_input = had_finite_input)
      suspects <<- c(suspects, list(suspect))
    }
    output
  }
  taps <- tap_modules(model, listener)
  on.exit(taps$remove())
  output <- listener(list(module = model), model, input)
  if (!is_finite_data(output)) suspects
}
