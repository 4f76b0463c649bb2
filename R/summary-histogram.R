#' Summarise the distribution of many numbers
#'
#' Counts the numbers in buckets of equal width, from the smallest number to the largest, for
#' TensorBoard's Histograms and Distributions tabs. A number on the edge between two buckets is
#' counted in the upper one. `NA`, `NaN` and infinite values are left out, with a warning. The data
#' is not copied.
#'
#' If all the numbers are the same, every edge is that number, and they are counted in the last
#' bucket. If there are no numbers, every edge and every count is 0.
#'
#' @param data A numeric or logical vector or array, a torch tensor, or the result of
#'   [graphics::hist()], whose buckets are used as they are.
#' @param buckets The number of buckets, up to 100,000. With 0 the histogram is empty.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' with_logdir(tempfile(), log_event(eruptions = summary_histogram(faithful$eruptions)))
#'
#' value(summary_histogram(faithful$waiting, buckets = 5))
#' value(summary_histogram(hist(faithful$waiting, breaks = c(40, 60, 100), plot = FALSE)))
#' @export
summary_histogram <- function(data, ..., metadata = NULL, tag = NA) UseMethod("summary_histogram")

#' @rdname summary_histogram
#' @export
summary_histogram.default <- function(data, ..., metadata = NULL, tag = NA, buckets = 30) {
  if (...length() > 0) check_dots_empty(...)
  if (!is_numbers(data) && !is_tensor(data)) {
    stop_argument("data", "a numeric or logical vector or array", data, histogram_cure(data))
  }
  if (!missing(buckets)) check_buckets(buckets)
  new_histogram(if (is.atomic(data)) list(data) else histogram_pieces(data), metadata, tag, buckets)
}

new_histogram <- function(pieces, metadata = NULL, tag = NA, buckets = 30) {
  new_summary("histograms", metadata, tag, payload = count_in_buckets(pieces, buckets))
}

check_buckets <- function(buckets) check_number(buckets, 0, limit("buckets"), whole = TRUE)

histogram_cure <- function(data) {
  if (!is_plain_list(data) && !is.data.frame(data)) {
    return("Try `as.numeric()`.")
  }
  has_tensors <- any(vapply(data, is_tensor, TRUE))
  pooled <- if (has_tensors) "torch_cat(lapply(data, torch_flatten))" else "unlist(data)"
  c(
    "For a histogram of each element, log `lapply(data, summary_histogram)`.",
    sprintf("For one of them all, pass `%s`.", pooled)
  )
}

#' @export
summary_histogram.histogram <- function(data, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  edges <- if (is.list(data)) data$breaks
  counts <- if (is.list(data)) data$counts
  valid <- is.numeric(edges) && is.numeric(counts) && length(edges) == length(counts) + 1 &&
    all(is.finite(edges), is.finite(counts), counts >= 0) && !is.unsorted(edges)
  if (!valid) {
    stop_tfevents(
      "argument", "`data` must have finite, rising `breaks`, and a count for each bucket.",
      "Pass the numbers themselves, or call `hist()` with finite breaks."
    )
  }
  check_number(length(counts), 1, limit("buckets"), arg = "length(data$counts)")
  payload <- encode_tensor(cbind(edges[-length(edges)], edges[-1], counts), "float64")
  new_summary("histograms", metadata, tag, payload = payload)
}

# `pieces` is a list of vectors that count as one; a raw vector holds float32 values. Returns the
# payload: a tensor of lower edge, upper edge and count.
count_in_buckets <- function(pieces, buckets) {
  if (buckets == 0) {
    return(encode_tensor(matrix(0, 0, 3), "float64"))
  }
  result <- .Call(ffi_histogram, pieces, buckets)
  non_finite <- result[[2]]
  if (non_finite > 0) {
    warn_tfevents("non_finite", sprintf(
      "Left %s NA, NaN or infinite value%s out of the histogram.",
      format_count(non_finite), if (non_finite > 1) "s" else ""
    ))
  }
  result[[1]]
}

histogram_value <- function(payload) {
  buckets <- .Call(ffi_decode_buckets, payload)
  new_data_frame(list(lower = buckets[, 1], upper = buckets[, 2], count = buckets[, 3]))
}
