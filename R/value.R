#' Decode a summary
#'
#' Gives back the R value in a summary, whether it was read by [collect_events()] or just made by a
#' `summary_*()` function. A value that cannot be decoded is an error for that value alone.
#'
#' | Summary | Value |
#' |---|---|
#' | Scalar | A number |
#' | Histogram | A data frame of `lower`, `upper` and `count` |
#' | Image | An array from 0 to 1, as `png::readPNG()` gives it; raw bytes for JPEG and GIF |
#' | Video | An array of time x height x width x channels |
#' | Audio | A matrix of channels by samples, with the attributes `sample_rate` and `bit_depth` |
#' | A batch of images, videos or audio | A list of those |
#' | Text | A string; a vector or matrix where the writer stored one |
#' | Hyperparameters | A named list: a trial's hyperparameters or end, or a configuration |
#' | PR curve | A data frame with a row for each threshold |
#' | Layout | A list of categories, as [log_layout()] takes them |
#' | Any other tensor | A vector or an array |
#'
#' In a tensor, 64-bit integers become doubles, and strings that are not all UTF-8 raw vectors.
#'
#' @param x A summary.
#' @param ... Must be empty.
#' @param as_list Whether to decode any number of summaries into a list. Otherwise `x` must be one.
#' @return The value, or a list of values.
#' @examples
#' value(summary_histogram(c(1, 2, 2, 3), buckets = 2))
#'
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(loss = 0.5, note = "done"))
#' value(collect_events(logdir, type = "summary")$summary, as_list = TRUE)
#' @export
value <- function(x, ...) UseMethod("value")

#' @rdname value
#' @export
value.tfevents_summary_values <- function(x, ..., as_list = FALSE) {
  check_dots_empty(...)
  check_flag(as_list)
  if (as_list) {
    return(lapply(seq_along(x), function(i) decode_summary(x, i)))
  }
  if (length(x) != 1) {
    stop_tfevents(
      "argument", sprintf("`x` must be a single summary value, but it has %d.", length(x)),
      "Pick one with `x[i]`, or use `as_list = TRUE`."
    )
  }
  decode_summary(x, 1)
}

#' @export
value.default <- function(x, ...) {
  stop_argument("x", "a summary", x, "Use the `summary` column of `collect_events()`.")
}

decode_summary <- function(x, i) {
  plugin <- plugin_of(x)[[i]]
  payload <- field(x, "payload")[[i]]
  if (identical(plugin, "hparams")) {
    return(hparams_value(field(field(x, "metadata"), "plugin_content")[[i]]))
  }
  if (is.null(payload)) {
    return(if (identical(plugin, "scalars")) field(x, "value")[[i]])
  }
  decode <- switch(plugin,
    scalars = scalar_value,
    histograms = histogram_value,
    images = image_value,
    audio = audio_value,
    text = text_value,
    pr_curves = pr_curve_value,
    custom_scalars = layout_value,
    decode_tensor
  )
  decode(payload)
}
