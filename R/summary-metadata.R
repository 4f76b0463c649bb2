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

metadata_record <- function(fields) with_package(new_record(fields, "tfevents_summary_metadata"))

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
