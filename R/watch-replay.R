# Where in a batch's passes a NaN or infinite value arose. Says only what it has seen.

# `batch` has the `input` and `target`, a function to `rewind` the random number generators to its
# start, and if they are known, the `prediction` and the `loss`. Returns lines of text.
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
  if (is.null(batch$prediction)) {
    suspect <- tryCatch(replay(model, batch), error = function(error) NULL)
    doubt <- "That is if the model's `step()` passes it the input unchanged, as the replay did."
    return(if (!is.null(suspect)) c(describe_suspect(suspect, batch), doubt))
  }
  if (is_finite_data(batch$prediction)) {
    return(NULL)
  }
  suspect <- replay(model, batch)
  if (is.null(suspect)) {
    return("The model's output is not finite, but a replay of the batch did not repeat that.")
  }
  describe_suspect(suspect, batch)
}

blame_loss <- function(batch) {
  if (!is_finite_data(batch$target)) {
    "They are in the target of this batch."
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

describe_suspect <- function(suspect, batch) {
  is_model <- length(suspect$place$path) == 0
  if ((is_model || !suspect$had_finite_input) && !is_finite_data(batch$input)) {
    return("They are in the input of this batch.")
  }
  if (is_model) {
    return("They arose in the model's own `forward()`, and in none of the modules that were seen.")
  }
  module <- sprintf("%s (%s)", quoted(module_name(suspect$place)), class(suspect$place$module)[[1]])
  if (suspect$had_finite_input) {
    sprintf("The first module whose output is not finite is %s.", module)
  } else {
    sprintf("They arose outside any module's output, in code that runs before %s.", module)
  }
}

# Runs the model on the batch again, and puts back all that this changes. Returns the first suspect
# of find_suspects(), or NULL if the model's output is finite.
replay <- function(model, batch) {
  run <- function() {
    tensors <- c(model$buffers, tensors_in(batch$input))
    restorers <- list(save_torch_generators(), save_fields(model), save_tensors(tensors))
    on.exit(for (restore in rev(restorers)) restore())
    torch::local_no_grad()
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
