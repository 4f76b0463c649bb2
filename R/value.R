#' Decode a summary
#'
#' Gives back the R value in a summary, whether it was read by [collect_events()] or just made by a
#' `summary_*()` function. It is an error if the value cannot be decoded.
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
#' The 64-bit integers of a tensor become doubles. Its strings become raw vectors if any of them is
#' not valid UTF-8.
#'
#' The future package also has a function called `value()`. Whichever of the two masks the other, it
#' works on both futures and summaries.
#'
#' @param x A summary.
#' @param ... Ignored.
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
#' @rawNamespace S3method(future::value, tfevents_summary_values)
value.tfevents_summary_values <- function(x, ..., as_list = FALSE) {
  check_flag(as_list)
  check_rcrd(x)
  if (!as_list && length(x) != 1) {
    stop_tfevents(
      "argument", sprintf("`x` must be a single summary value, but it has %d.", length(x)),
      "Pick one with `x[i]`, or use `as_list = TRUE`."
    )
  }
  values <- if (inherits(x, "tfevents_summary_mesh")) mesh_values(x) else decode_summaries(x)
  if (as_list) values else values[[1]]
}

#' @export
value.default <- function(x, ...) {
  # future's takes a future, which is an environment, or a list or an environment of them.
  holds_futures <- function(x) {
    if (!is_plain_list(x)) {
      return(is.environment(x))
    }
    length(x) == 0 || any(vapply(x, holds_futures, TRUE))
  }
  if (isNamespaceLoaded("future") && holds_futures(x)) {
    return(future::value(x, ...))
  }
  stop_argument("x", "a summary", x, "Use the `summary` column of `collect_events()`.")
}

decode_summaries <- function(x) {
  decode <- function(kind, number, payload, content) {
    if (isTRUE(kind$in_content)) {
      kind$decode(content)
    } else if (!is.null(payload)) {
      kind$decode(payload)
    } else if (identical(kind$decode, scalar_value)) {
      number
    }
  }
  contents <- field(field(x, "metadata"), "plugin_content")
  kinds <- unname(kinds()[kind_of(plugin_of(x))])
  Map(decode, kinds, field(x, "value"), field(x, "payload"), contents)
}

# The kinds ----------------------------------------------------------------------------------------

# What each kind of summary is. A plugin that is not listed counts as a plain "tensor".
#
# - `plugin`: its name in a file.
# - `decode`: a function from what is stored to the R value. That is the payload, or with
#   `in_content` the plugin's content. A scalar that the reader could decode has neither.
# - `shown`: whether the board has a tab for it.
# - `files`, for media: a function from the payload to a list of raw vectors; and `format`, from
#   one of those to its usual extension.
kinds <- function() {
  list(
    scalar = list(plugin = "scalars", decode = scalar_value, shown = TRUE),
    histogram = list(plugin = "histograms", decode = histogram_value, shown = TRUE),
    pr_curve = list(plugin = "pr_curves", decode = pr_curve_value, shown = TRUE),
    image = list(
      plugin = "images", decode = image_value, shown = TRUE,
      files = image_files, format = picture_format
    ),
    audio = list(
      plugin = "audio", decode = audio_value, shown = TRUE,
      files = audio_files, format = sound_format
    ),
    text = list(plugin = "text", decode = text_value, shown = TRUE),
    hparams = list(plugin = "hparams", decode = hparams_value, in_content = TRUE),
    layout = list(plugin = "custom_scalars", decode = layout_value),
    mesh = list(plugin = "mesh", decode = decode_tensor),
    tensor = list(plugin = "tensor", decode = decode_tensor)
  )
}

kind_of <- function(plugins) {
  known <- plugins_of(names(kinds()))
  names(known)[match(plugins, known, nomatch = match("tensor", known))]
}

plugins_of <- function(kind_names) vapply(kinds()[kind_names], `[[`, "", "plugin")

# The names of the kinds that have this property.
kinds_with <- function(property) names(Filter(function(kind) !is.null(kind[[property]]), kinds()))
