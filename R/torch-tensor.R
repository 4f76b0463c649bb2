# Getting numbers out of torch tensors. Only this file and torch-measure.R compute with one.

# The tensor's values as an R array of the same shape: a plain vector for ranks 0 and 1.
tensor_array <- function(x) {
  x <- as_real_tensor(x)
  shape <- dim(x)
  # With the dimensions reversed, torch's order of elements is R's.
  reversed <- if (length(shape) > 1) x$permute(rev(seq_along(shape))) else x
  values <- as.double(unlist(tensor_pieces(reversed, float32 = FALSE)))
  dim(values) <- if (length(shape) > 1) shape
  values
}

histogram_pieces <- function(x, is_plain = are_plain_float32(list(x))) {
  if (is_plain) {
    return(list(torch::buffer_from_torch_tensor(x)))
  }
  x <- as_real_tensor(x)
  exact_in_float32 <- c("Float", "Half", "BFloat16", "Bool", "Byte", "Char", "Short")
  tensor_pieces(x, float32 = as.character(x$dtype) %in% exact_in_float32)
}

# A torch tensor as an R array of the same shape and kind of number. Anything else stays as it is.
from_torch <- function(x) {
  if (!is_tensor(x)) {
    return(x)
  }
  if (x$is_complex()) {
    stop_tfevents("argument", "Can't use a complex tensor.", "Take its `$abs()` or its `$real`.")
  }
  array <- tensor_array(x)
  if (x$dtype == torch::torch_bool()) {
    storage.mode(array) <- "logical"
  } else if (is_integer_type(x) && all(abs(array) <= .Machine$integer.max)) {
    storage.mode(array) <- "integer"
  }
  array
}

# Whether `x` is of a type for whole numbers, which from_torch() may not show.
is_integer_type <- function(x) {
  if (is_tensor(x)) {
    !x$is_floating_point() && x$dtype != torch::torch_bool()
  } else {
    is.integer(x) || inherits(x, "integer64")
  }
}

# A dense tensor of real numbers on the CPU.
as_real_tensor <- function(x) {
  x <- tryCatch(as_dense(x)$cpu(), error = function(error) {
    stop_tfevents(
      "argument", "Can't read the tensor: it has no values in this R process.",
      "Pass one that is defined and on a real device. Store tensors with `torch::torch_save()`."
    )
  })
  if (x$is_complex()) {
    stop_tfevents("argument", "Can't read a complex tensor.", "Take its `$abs()` or `$real` first.")
  }
  x
}

as_dense <- function(x) {
  x <- x$detach()
  if (startsWith(as.character(x$dtype), "Q")) x$dequantize() else x$to_dense()
}

# The elements in torch's order, as raw vectors of float32 or as doubles. torch counts a buffer's
# bytes in 32 bits, hence the pieces, and copies from the start of the storage even for a view,
# hence the clone.
tensor_pieces <- function(x, float32, most = 2^24) {
  count <- prod(dim(x))
  flat <- x$reshape(-1)
  dtype <- if (float32) torch::torch_float32() else torch::torch_float64()
  lapply(most * (seq_len(ceiling(count / most)) - 1), function(skipped) {
    size <- min(most, count - skipped)
    piece <- if (size < count) flat$narrow(1, skipped + 1, size) else flat
    bytes <- torch::buffer_from_torch_tensor(piece$to(dtype = dtype)$clone())
    if (float32) bytes else readBin(bytes, "double", size)
  })
}

# The tensors in a tensor or in nested lists, as one list without names.
tensors_in <- function(x) {
  tensors <- if (is_tensor(x)) list(x) else list()
  if (is.list(x)) {
    for (element in x) tensors <- c(tensors, tensors_in(element))
  }
  tensors
}

# Each save_*() returns a function that puts back what it saved.

save_tensors <- function(tensors) {
  copies <- lapply(tensors, function(x) x$detach()$clone())
  function() {
    for (i in seq_along(tensors)) {
      # A write would spoil a backward pass that is still to come, so make none without need.
      if (!tensors[[i]]$equal(copies[[i]])) {
        tensors[[i]]$detach()$copy_(copies[[i]])
      }
    }
  }
}

save_torch_generators <- function() {
  # Asking torch takes longer than all the rest, and a fit comes here for every batch.
  if (is.null(the$has_cuda)) {
    if (!torch::torch_is_installed()) {
      return(function() NULL)
    }
    the$has_cuda <- torch::cuda_is_available()
  }
  cpu <- torch::torch_get_rng_state()
  cuda <- if (the$has_cuda) torch::cuda_get_rng_state()
  function() {
    torch::torch_set_rng_state(cpu)
    if (!is.null(cuda)) {
      torch::cuda_set_rng_state(cuda)
    }
  }
}

# In bytes, or NULL if there is no CUDA device.
cuda_memory <- function() {
  if (torch::cuda_is_available()) unname(torch::cuda_memory_stats()$allocated_bytes$all$current)
}
