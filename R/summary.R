# A summary is a record of values that are ready to write: constructors encode at once, and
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
  summary_record(
    recycle(metadata, size), recycle(tag, size), recycle(value, size), recycle(payload, size),
    recycle(image %||% no_images(1), size)
  )
}

summary_record <- function(metadata, tag, value, payload, image) {
  fields <- list(metadata = metadata, tag = tag, value = value, image = image, payload = payload)
  new_record(fields, "tfevents_summary_values")
}

# For a summary that is one picture, `image` has its bytes and size, as in CRAN's package.
no_images <- function(size, nulls = vector("list", size)) {
  none <- rep.int(NA_integer_, size)
  fields <- list(width = none, height = none, colorspace = none, buffer = nulls)
  new_record(fields, "tfevents_summary_image")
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
