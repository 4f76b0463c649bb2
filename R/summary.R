# A summary is a record of values that are ready to write: constructors encode at once, and
# value() decodes on demand. The writer takes it and the reader gives it.

# What every constructor ends in. `payload` is a raw vector or a list of them; a scalar has `value`
# instead. `content` is the plugin's own, and gives way to any in the user's `metadata`.
new_summary <- function(plugin, metadata, tag, value = NA_real_, payload = NULL, content = NULL,
                        class = NULL) {
  metadata <- as_metadata(metadata, plugin, content)
  tag <- as_optional_strings(tag)
  tag[!nzchar(tag)] <- NA
  payload <- if (is.list(payload)) payload else list(payload)
  size <- common_size(list(value = value, tag = tag, metadata = metadata, value = payload))
  summary_record(
    recycle(metadata, size), recycle(tag, size), recycle(value, size), recycle(payload, size),
    class = class
  )
}

summary_record <- function(metadata, tag, value, payload, class = NULL,
                           image = image_field(payload, field(metadata, "plugin_name"))) {
  fields <- list(metadata = metadata, tag = tag, value = value, image = image, payload = payload)
  new_record(fields, c(class, "tfevents_summary_values"))
}

# For each summary that is one picture, its bytes and size, where CRAN's package has them.
image_field <- function(payload, plugin, rows = seq_along(payload),
                        nulls = vector("list", length(payload))) {
  buffer <- nulls
  width <- height <- colorspace <- rep.int(NA_integer_, length(payload))
  for (i in rows[plugin[rows] %in% "images"]) {
    picture <- .Call(ffi_only_picture, payload[[i]])
    header <- .Call(ffi_describe_picture, picture)
    if (!is.null(header)) {
      buffer[[i]] <- picture
      width[[i]] <- header$width
      height[[i]] <- header$height
      colorspace[[i]] <- header$channels
    }
  }
  fields <- list(width = width, height = height, colorspace = colorspace, buffer = buffer)
  new_record(fields, "tfevents_summary_image")
}

common_size <- function(arguments) {
  sizes <- vapply(arguments, length, 1L)
  if (length(unique(sizes[sizes != 1])) > 1) {
    longer <- sizes[sizes != 1]
    stop_tfevents(
      "argument",
      sprintf("The lengths differ: %s.", enumerate(sprintf("`%s` has %d", names(longer), longer))),
      "Give them the same length, or length 1."
    )
  }
  max(sizes)
}

recycle <- function(x, size) if (length(x) == size) x else x[rep.int(1L, size)]

plugin_of <- function(summary) field(field(summary, "metadata"), "plugin_name")

#' @export
format.tfevents_summary_values <- function(x, ...) {
  kind <- plugin_of(x)
  tag <- field(x, "tag")
  sprintf("<%s>", ifelse(is.na(tag), ifelse(is.na(kind), "none", kind), tag))
}

#' @export
is.na.tfevents_summary_values <- function(x) is.na(field(x, "tag")) & is.na(plugin_of(x))

# The `summary` of events is a list in effect: NULL where an event has none.
#' @export
`[[.tfevents_summary` <- function(x, i, ...) {
  summary <- NextMethod()
  if (!is.na(summary)) `class<-`(summary, oldClass(x)[-1])
}

#' Describe a summary
#'
#' Gives a summary a name and a description to show in TensorBoard. Pass the result as `metadata` to
#' a `summary_*()` function. TensorBoard keeps the metadata of a tag's first value.
#'
#' @param plugin_name The dashboard: `"scalars"`, `"histograms"`, `"images"`, `"audio"`, `"text"`,
#'   `"pr_curves"` or `"mesh"`. It must suit the summary; only [summary_tensor()] takes any.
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
  metadata_record(lapply(fields, recycle, common_size(fields)))
}

metadata_record <- function(fields) new_record(fields, "tfevents_summary_metadata")

is_metadata <- function(x) {
  inherits(x, "tfevents_summary_metadata") && is.list(x) && length(field(x, "plugin_name")) > 0
}

as_metadata <- function(metadata, plugin, content) {
  if (is.null(metadata)) {
    return(metadata_record(list(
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
