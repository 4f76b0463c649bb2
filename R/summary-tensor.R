#' Store an array
#'
#' Keeps an array in the log, to read back with [value()] or to show with a TensorBoard plugin of
#' your own. No tab of TensorBoard shows it, unless `metadata` names that tab. The array must then
#' have the form that the tab expects.
#'
#' Only the values and the shape are kept. A tensor holds at most 100 million elements.
#'
#' @param x A numeric, logical, character or raw vector or array, or a torch tensor. A list of these
#'   makes a summary of each.
#' @param dtype The type to store: `"float64"` (or `"double"`), `"float32"` (or `"float"`), `"int8"`
#'   to `"int64"`, `"uint8"` to `"uint64"`, `"bool"` or `"string"`. By default it is the type that
#'   suits `x`. It is an error if the type cannot hold a value. Only the two float types can hold
#'   `NA`.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(weights = summary_tensor(matrix(1:6, 2))))
#' value(collect_events(logdir, type = "summary")$summary)
#' @export
summary_tensor <- function(x, dtype = NA, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  if (!is_absent(dtype)) {
    dtype <- as_dtype(dtype)
  }
  arrays <- if (is_plain_list(x) && length(x) > 0) unname(x) else list(x)
  has_plugin <- is_metadata(metadata)
  plugin <- if (has_plugin) field(metadata, "plugin_name") else "tensor"
  payloads <- lapply(arrays, tensor_payload, dtype)
  if (identical(kind_of(plugin), "scalar") && all(lengths(arrays) == 1)) {
    # As a tensor, TensorBoard's Rust loader would hide all but one form of it.
    return(summary_scalar(unlist(lapply(payloads, decode_tensor)), metadata = metadata, tag = tag))
  }
  summary <- new_summary(plugin, metadata, tag, payload = payloads)
  if (has_plugin) {
    check_suits_dashboard(summary)
  }
  summary
}

# A tensor that its dashboard cannot read makes TensorBoard fail for the whole tag.
check_suits_dashboard <- function(summary) {
  tryCatch(value(summary, as_list = TRUE), tfevents_error_decode = function(error) {
    stop_tfevents(
      "argument", "`x` is not what the dashboard that `metadata` names can show.",
      "Use that dashboard's own `summary_*()` function, or another plugin name."
    )
  })
}

as_dtype <- function(dtype) {
  integers <- paste0(rep(c("int", "uint"), each = 4), c(8, 16, 32, 64))
  dtype <- as_choice(dtype, c("float64", "double", "float32", "float", integers, "bool", "string"))
  switch(dtype, double = "float64", float = "float32", dtype)
}

tensor_payload <- function(x, dtype) {
  shape <- if (is_tensor(x)) x$shape else shape_of(x)
  check_samples(prod(shape), "tensor")
  values <- from_torch(x)
  if (!is_numbers(values) && !is.raw(values) && !is.character(values)) {
    stop_argument("x", "a numeric, logical, character or raw array", x)
  }
  dtype <- if (is_absent(dtype)) natural_dtype(values, x) else dtype
  if (is.character(values) != (dtype == "string")) {
    requirement <- if (is.character(values)) '"string" for text' else "a type of number"
    stop_argument("dtype", requirement, dtype)
  }
  if (is.character(values)) {
    return(encode_tensor(tensor_strings(values), dtype, shape))
  }
  encode_tensor(tensor_numbers(values, dtype, is_integer_type(x)), dtype, shape)
}

natural_dtype <- function(values, x) {
  if (is_integer_type(x) && is.double(values)) {
    return("int64")
  }
  if (is_tensor(x) && x$is_floating_point() && x$dtype != torch::torch_float64()) {
    return("float32")
  }
  switch(typeof(values),
    double = "float64",
    integer = "int32",
    logical = "bool",
    raw = "uint8",
    character = "string"
  )
}

tensor_strings <- function(x) {
  if (anyNA(x)) {
    stop_tfevents(
      "argument", "`x` has an NA, which a tensor of strings cannot hold.", "Replace it."
    )
  }
  as_utf8(x)
}

tensor_numbers <- function(x, dtype, are_integers) {
  numbers <- if (is.raw(x)) as.double(x) else as_doubles(x)
  if (are_integers && any(abs(numbers) >= 2^53, na.rm = TRUE)) {
    stop_tfevents(
      "argument", "`x` has an integer of 2^53 or more, which would be rounded.",
      "Convert it with `as.character()` to keep every digit."
    )
  }
  if (dtype == "float32" && !fits_float32(numbers[is.finite(numbers)])) {
    stop_status("out_of_range", "tensor")
  }
  numbers
}
