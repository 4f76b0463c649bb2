# A histogram of a torch tensor beside merely converting it to an R array.

if (requireNamespace("torch", quietly = TRUE) && torch::torch_is_installed()) {
  local({
    weights <- torch::torch_randn(4000, 2500, requires_grad = TRUE)
    times <- fastest(ours = summary_histogram(weights), array = as.array(weights))
    ratio <- times[["ours"]] / times[["array"]]
    report("Histogram of a tensor, 1e7 weights", ratio, "as.array(x)", at_most = 0.333)
  })
} else {
  cat("Histogram of a tensor: skipped, as it needs torch and its native library.\n")
}
