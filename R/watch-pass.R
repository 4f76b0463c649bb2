# Checking what the layers of a model get in its first training pass.

# Layers whose first argument should be of a moderate size.
input_classes <- c("nn_linear", "nn_bilinear", "nn_conv_nd", "nn_rnn_base")

# Beyond this root mean square, an input is far from the scale that weights start at.
largest_input <- 20

# The usual ways to start a layer give it a gain of 0.5 to 1.5.
largest_gain <- 3

sequence_classes <- c("nn_rnn_base", "nn_multihead_attention")

# Taps the modules that have parameters. Returns a function that ends this, and gives the calls that
# were heard: each has its `module`, and the `shape` and the last `operation` of its input. The
# first may have the input's `size`.
listen_to_pass <- function(model, tracker) {
  calls <- list()
  listener <- function(.place, .forward, ...) {
    output <- .forward(...)
    if (length(calls) < most_calls && is_training(.place$module)) {
      run_check(tracker, {
        call <- describe_call(.place$module, ..1, is_first = length(calls) == 0)
        calls <<- c(calls, list(call))
      })
    }
    output
  }
  taps <- tap_modules(model, listener, function(place) has_own_parameters(place$module))
  function() {
    taps$remove()
    calls
  }
}

most_calls <- 20 # A recurrent cell has thousands, and the first few tell enough.

# R evaluates an argument when the module first uses it, and may draw random numbers then. So the
# `input` is read only afterwards, and only of layers that are sure to have used it.
describe_call <- function(module, input, is_first) {
  if (!inherits(module, c(input_classes, sequence_classes)) || !is_tensor(input)) {
    return(list(module = module))
  }
  list(
    module = module, shape = dim(input),
    operation = if (inherits(module, "nn_linear")) last_operation(input),
    size = if (is_first && inherits(module, input_classes)) root_mean_square(input)
  )
}

# `batch_size` is NULL if it is not known.
check_pass <- function(tracker, update, calls, batch_size = NULL) {
  size <- if (length(calls) > 0) calls[[1]]$size
  if (isTRUE(size > largest_input)) {
    mark_fault(tracker, "unscaled_inputs", update, size)
  }
  gain <- stats::median(as.double(unlist(lapply(calls, function(call) layer_gain(call$module)))))
  if (isTRUE(gain > largest_gain)) {
    mark_fault(tracker, "large_weights", update, gain)
  }
  if (is_linear_stack(calls)) {
    report_fault(tracker, "missing_activation", update, length(calls))
  }
  if (any(vapply(calls, takes_batch_as_time, TRUE, batch_size))) {
    report_fault(tracker, "batch_as_time", update, batch_size)
  }
}

# By how much a linear or convolutional layer of random weights would scale its input, or NULL.
layer_gain <- function(module) {
  if (inherits(module, c("nn_linear", "nn_conv_nd"))) {
    root_mean_square(module$weight) * sqrt(prod(dim(module$weight)[-1]))
  }
}

# A stack that narrows and widens again limits the rank, as a linear autoencoder is meant to.
is_linear_stack <- function(calls) {
  count <- length(calls)
  is_linear <- vapply(calls, function(call) !is.null(call$operation), TRUE)
  are_direct <- all(gather(calls[-1], "operation") %in% c("Addmm", "Mm"))
  if (count < 2 || count == most_calls || !all(is_linear) || !are_direct) {
    return(FALSE)
  }
  inputs <- vapply(calls, function(call) call$module$in_features, 1)
  outputs <- vapply(calls, function(call) call$module$out_features, 1)
  # Two heads on one layer are no chain, and their product is not linear.
  all(inputs[-1] == outputs[-count]) && all(inputs >= min(inputs[[1]], outputs[[count]]))
}

takes_batch_as_time <- function(call, batch_size) {
  is_time_first <- inherits(call$module, sequence_classes) && isFALSE(call$module$batch_first)
  is_time_first && length(call$shape) == 3 && identical(which(call$shape[1:2] %in% batch_size), 1L)
}
