# A summary is a rcrd of values that are ready to write: constructors encode at once, and
# value() decodes on demand. The writer takes it and the reader gives it.

# What every constructor ends in. `payload` is a raw vector or a list of them; a scalar has `value`
# instead. `content` is the plugin's own, and gives way to any in the user's `metadata`.
new_summary <- function(plugin, metadata, tag, value = NA_real_, payload = NULL, content = NULL,
                        image = NULL) {
  is_untagged <- is.logical(tag) && length(tag) == 1 && is.na(tag)
  is_bare <- is_untagged && is.null(metadata) && is.null(content) && is.null(image)
  if (is_bare && length(value) == 1 && !is.list(payload)) {
    # Most are made in a loop, so they share all but their content.
    blank <- the$blank_summaries[[plugin]]
    if (is.null(blank)) {
      blank <- the$blank_summaries[[plugin]] <- new_summary(plugin, NULL, NA_character_)
    }
    return(.Call(ffi_fill_summary, blank, value, payload))
  }
  metadata <- as_metadata(metadata, plugin, content)
  tag <- as_optional_strings(tag)
  tag[!nzchar(tag)] <- NA
  payload <- if (is.list(payload)) payload else list(payload)
  size <- common_size(list(value = value, tag = tag, metadata = metadata, value = payload))
  summary_rcrd(
    recycle(metadata, size), recycle(tag, size), recycle(value, size), recycle(payload, size),
    recycle(image %||% no_images(1), size)
  )
}

summary_rcrd <- function(metadata, tag, value, payload, image) {
  fields <- list(metadata = metadata, tag = tag, value = value, image = image, payload = payload)
  new_rcrd(fields, "tfevents_summary_values")
}

# For a summary that is one picture, `image` has its bytes and size, as in CRAN's package.
no_images <- function(size, nulls = vector("list", size)) {
  none <- rep.int(NA_integer_, size)
  fields <- list(width = none, height = none, colorspace = none, buffer = nulls)
  new_rcrd(fields, "tfevents_summary_image")
}

plugin_of <- function(summary) field(field(summary, "metadata"), "plugin_name")

#' @export
format.tfevents_summary_values <- function(x, ...) {
  kind <- plugin_of(x)
  tag <- field(x, "tag")
  sprintf("<%s>", ifelse(is.na(tag), ifelse(is.na(kind), "none", kind), tag))
}

#' @export
is.na.tfevents_summary_values <- function(x) is.na(field(x, "tag")) & is.na(plugin_of(x))

# Metadata -----------------------------------------------------------------------------------------

#' Describe a summary
#'
#' Gives a summary a name and a description to show in TensorBoard. Pass the result as `metadata` to
#' a `summary_*()` function. TensorBoard keeps the metadata of a tag's first value.
#'
#' @param plugin_name The tab of TensorBoard that shows the summary: `"scalars"`, `"histograms"`,
#'   `"images"`, `"audio"`, `"text"`, `"pr_curves"` or `"mesh"`. It must match the kind of summary,
#'   except that [summary_tensor()] accepts any name.
#' @param display_name A title for the chart, in place of the tag.
#' @param description A longer explanation, in Markdown.
#' @param ... Must be empty.
#' @param plugin_content A raw vector for the dashboard to read. The `summary_*()` functions supply
#'   what TensorBoard's own dashboards need.
#' @return A `tfevents_summary_metadata` vector.
#' @examples
#' about <- summary_metadata("scalars", "Learning rate", "After *warm-up*")
#' with_logdir(tempfile(), log_event(lr = summary_scalar(0.001, metadata = about)))
#' @export
summary_metadata <- function(plugin_name, display_name = NA_character_,
                             description = NA_character_, ..., plugin_content = NA) {
  check_dots_empty(...)
  content <- if (is.list(plugin_content)) unclass(plugin_content) else list(plugin_content)
  content[vapply(content, is_absent, TRUE)] <- list(NULL)
  if (length(content) == 0 || !all(vapply(content, function(x) is.null(x) || is.raw(x), TRUE))) {
    stop_argument("plugin_content", "a raw vector or NA", plugin_content)
  }
  fields <- list(
    plugin_name = as_string(plugin_name),
    display_name = as_optional_strings(display_name),
    description = as_optional_strings(description),
    plugin_content = unname(c(content))
  )
  metadata_rcrd(lapply(fields, recycle, common_size(fields)))
}

metadata_rcrd <- function(fields) with_package(new_rcrd(fields, "tfevents_summary_metadata"))

is_metadata <- function(x) {
  inherits(x, "tfevents_summary_metadata") && is.list(x) && length(field(x, "plugin_name")) > 0
}

as_metadata <- function(metadata, plugin, content) {
  if (is.null(metadata)) {
    return(metadata_rcrd(list(
      plugin_name = plugin, display_name = NA_character_, description = NA_character_,
      plugin_content = list(content)
    )))
  }
  if (!is_metadata(metadata)) {
    stop_argument("metadata", "made by `summary_metadata()`, or NULL", metadata)
  }
  wrong <- setdiff(field(metadata, "plugin_name"), plugin)
  if (length(wrong) > 0) {
    stop_tfevents(
      "argument",
      sprintf("`metadata` should name the plugin %s, not %s.", quoted(plugin), quoted(wrong[[1]])),
      sprintf("Use `summary_metadata(%s, ...)`.", quoted(plugin))
    )
  }
  contents <- lapply(field(metadata, "plugin_content"), `%||%`, content)
  with_fields(metadata, plugin_content = contents)
}

# Scalars ------------------------------------------------------------------------------------------

#' Summarise a number
#'
#' [log_event()] makes a scalar of any single number, so you need this only to give it `metadata` or
#' its own `tag`. This package reads a scalar back exactly; TensorBoard shows about 7 digits of it.
#'
#' @param value A number, logical, `difftime` (logged as seconds), `integer64`, `logLik` or torch
#'   tensor. `NA` is logged as `NaN`. Several numbers make several summaries.
#' @param ... Must be empty.
#' @param metadata A name and description from [summary_metadata()], or `NULL`.
#' @param tag The tag, if you pass the summary to [log_event()] without a name. You can give a tag
#'   for each number, picture or clip, and each is then logged under its own tag. If you give
#'   several tags for one value, it is logged under each of them.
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

# Arrays and files ---------------------------------------------------------------------------------

# What the summaries of arrays and files share: shapes, repairs and batches.

most_in_batch <- 100000

# The extents of `x`, named by the one of `layouts` that has as many axes.
named_shape <- function(x, layouts, most_channels, arg) {
  shape <- shape_of(x)
  names(shape) <- unlist(layouts[lengths(layouts) == length(shape)])
  if (is.null(names(shape)) || any(shape == 0) || extent(shape, "channels") > most_channels) {
    stop_shape(
      arg, shape, vapply(layouts, paste, "", collapse = " x "),
      sprintf("No extent may be 0, and there can be 1 to %d channels.", most_channels)
    )
  }
  shape
}

# 1 for an axis that is not there.
extent <- function(shape, axes) prod(shape[names(shape) %in% axes])

# `sizes` are named by their arguments. The first of them counts `things`, such as " rows".
check_same_size <- function(sizes, cure, things = "") {
  if (any(sizes != sizes[[1]])) {
    counts <- paste0(format_count(sizes), c(things, character(length(sizes) - 1)))
    has <- enumerate(sprintf("`%s` has %s", names(sizes), counts))
    stop_tfevents("argument", sprintf("The lengths differ: %s.", has), cure)
  }
}

stop_shape <- function(arg, shape, accepted, ...) {
  stop_tfevents(
    "argument", sprintf("`%s` has the shape %s.", arg, format_shape(shape)),
    sprintf("It must be an array with dimensions %s.", paste(accepted, collapse = ", or ")), ...
  )
}

# `subject` is one of those in `subjects()`.
check_samples <- function(count, subject) {
  if (count > limit("elements")) {
    stop_status("too_large", subject)
  }
}

check_batch <- function(size) {
  if (size > most_in_batch) {
    stop_tfevents(
      "limit", sprintf("The batch is beyond the limit of %s items.", format_count(most_in_batch)),
      "Log a sample of it."
    )
  }
}

# `converted` comes from r_with_repairs() in C. Returns its result.
warn_of_repairs <- function(converted, arg, range, cure) {
  values <- function(count) count_of(count, "value")
  if (converted$clamped + converted$missing > 0) {
    warn_tfevents(
      "clamped",
      if (converted$clamped > 0) {
        c(sprintf("Clamped %s of `%s` to %s.", values(converted$clamped), arg, range), cure)
      },
      if (converted$missing > 0) {
        sprintf("Logged %s of `%s` as 0 in place of NA or NaN.", values(converted$missing), arg)
      }
    )
  }
  converted$result
}

# A raw vector or a blob, as a list of the contents of files. `kind` names what `is_valid` accepts.
as_files <- function(x, is_valid, kind, arg) {
  files <- if (is.raw(x)) list(x) else unname(c(unclass(x)))
  check_batch(length(files))
  valid <- vapply(files, function(file) is.raw(file) && is_valid(file), TRUE)
  if (length(files) == 0 || !all(valid)) {
    element <- if (length(files) > 1) sprintf("[[%d]]", which.min(valid)) else ""
    stop_tfevents(
      "argument", sprintf("`%s%s` does not hold the bytes of a %s file.", arg, element, kind),
      'Read one with `readBin(path, "raw", file.size(path))`.'
    )
  }
  files
}

# With a tag for each file, each is a summary of its own.
batches_for <- function(files, tag) if (length(tag) > 1) lapply(files, list) else list(files)

# The strings of a tensor, as raw vectors.
stored_files <- function(payload, what) {
  files <- decode_tensor(payload, strings = "bytes")
  if (!is.list(files)) {
    stop_undecodable(what, "not a tensor of strings")
  }
  files
}

# Payloads -----------------------------------------------------------------------------------------

# R values to bytes and back. A payload is the encoded content of a summary.

# `schema` names a table in src/core/schema_tables.c; src/ffi/message.c says how lists map to it.
encode_message <- function(schema, message) .Call(ffi_encode_message, schema, message)

decode_message <- function(schema, bytes) .Call(ffi_decode_message, schema, bytes)

# `x` holds numbers in R's order, or for the dtype "string", strings or raw vectors. An empty
# `shape` is rank 0.
encode_tensor <- function(x, dtype, shape = shape_of(x)) {
  .Call(ffi_encode_tensor, x, dtype, as.double(shape))
}

# A vector for ranks 0 and 1, else an array. Strings come as "text" (repaired if need be), as
# "bytes" (a list of raw vectors), or with "auto" as text if all of them are.
decode_tensor <- function(payload, strings = "auto") .Call(ffi_decode_tensor, payload, strings)

# The content of a payload in the style that came before tensors ("image" or "audio"), or NULL if
# it holds something else.
decode_old_style <- function(payload, kind) decode_message("Value", payload)[[kind]]

# Any bytes as a string, repaired if they are not UTF-8.
bytes_as_text <- function(bytes) .Call(ffi_bytes_as_text, bytes)

# One stored value may fill a tensor of any shape, so a few bytes could claim all memory. Whatever
# decodes many values that the user has not picked checks each with this, and so needs memory only
# in proportion to the file.
check_expansion <- function(payload) {
  repeats <- count_repeats(list(payload))
  if (repeats > limit("repeats") || (repeats - 1) * length(payload) > 1e6) {
    stop_tfevents("limit", expansion_words(repeats))
  }
  payload
}

count_repeats <- function(payloads) .Call(ffi_count_repeats, payloads)

expansion_words <- function(repeats) {
  sprintf("Not shown: it stores one value, and claims to hold %s.", format_count(repeats))
}
