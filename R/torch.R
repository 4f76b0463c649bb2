# Getting numbers out of torch tensors.

# The tensor's values as an R array of the same shape.
tensor_array <- function(x) {
  as.array(x$detach()$cpu()$to(dtype = torch::torch_float64()))
}
