#' Summarise a number
#'
#' [log_event()] makes a scalar of any single number, so you need this only to give it `metadata` or
#' its own `tag`. This package reads a scalar back exactly; TensorBoard shows about 7 digits of it.
#'
#' @param value A number, logical, `difftime` (logged as seconds), `integer64`, `logLik` or torch
#'   tensor. `NA` is logged as `NaN`. Several numbers make several summaries.
#' @param ... Must be empty.
#' @param metadata A name and description from [summary_metadata()], or `NULL`.
#' @param tag The tag, for a summary that is passed to [log_event()] without a name. With a tag for
#'   each number, picture or clip, each is logged under its own; one value is logged under all.
#' @return A summary to pass to [log_event()].
#' @family summaries
#' @examples
#' with_logdir(tempfile(), log_event(summary_scalar(0.5, tag = "loss")))
#' @export
summary_scalar <- function(value, ..., metadata = NULL, tag = NA) {
  if (...length() > 0) check_dots_empty(...)
  is_ready <- is.double(value) && is.null(attributes(value)) && length(value) > 0 && !anyNA(value)
  new_summary("scalars", metadata, tag, value = if (is_ready) value else as_scalars(value))
}

as_scalars <- function(value) {
  if (is_tensor(value)) {
    value <- tensor_array(value)
  } else if (inherits(value, "difftime")) {
    value <- as.double(value, units = "secs")
  }
  if (!is_numbers(value) || length(value) == 0) {
    stop_argument("value", "a number", value)
  }
  numbers <- .Call(ffi_as_doubles, value)
  numbers[is.na(numbers)] <- NaN
  numbers
}

# The reader has already decoded every scalar that is one real number.
scalar_value <- function(payload) {
  decode_tensor(payload)
  stop_undecodable("scalar", "not a single real number")
}
