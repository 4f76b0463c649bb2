# The charts of TensorBoard's Custom Scalars tab.

layout_summary <- function(categories) {
  check_titled(categories, "`...` must hold named categories")
  layout <- list(category = unname(Map(category_message, categories, names(categories))))
  payload <- encode_tensor(list(encode_message("Layout", layout)), "string", shape = NULL)
  new_summary("custom_scalars", NULL, reserved_tags[["layout"]], payload = payload)
}

#' @rdname log_layout
#' @export
chart_lines <- function(tags) new_chart(list(tags = as_tags(tags)))

#' @rdname log_layout
#' @export
chart_band <- function(value, lower, upper) {
  tags <- list(value = as_tags(value), lower = as_tags(lower), upper = as_tags(upper))
  new_chart(lapply(tags, recycle, common_size(tags)))
}

new_chart <- function(tags) structure(tags, class = "tfevents_chart")

#' @export
print.tfevents_chart <- function(x, ...) {
  tags <- vapply(x, function(tags) enumerate(quoted(tags)), "")
  cat("<tfevents_chart>\n", sprintf("%s: %s\n", names(x), tags), sep = "")
  invisible(x)
}

check_titled <- function(x, requirement, holds = TRUE) {
  titles <- names_or_blanks(x)
  if (!holds || length(x) == 0 || anyNA(titles) || !all(nzchar(titles)) || anyDuplicated(titles)) {
    stop_tfevents(
      "argument", paste0(requirement, ", with no name twice."),
      'For example: `log_layout(Losses = list(both = chart_lines(c("a", "b"))))`.'
    )
  }
}

category_message <- function(charts, title) {
  check_titled(
    charts, sprintf("The category %s must be a named list of charts", quoted(title)),
    holds = is.list(charts) && all(vapply(charts, inherits, TRUE, "tfevents_chart"))
  )
  list(title = title, chart = unname(Map(chart_message, charts, names(charts))))
}

chart_message <- function(chart, title) {
  if (is.null(chart$tags)) {
    bands <- Map(list, value = chart$value, lower = chart$lower, upper = chart$upper)
    list(title = title, margin = list(series = unname(bands)))
  } else {
    list(title = title, multiline = list(tag = tag_pattern(chart$tags)))
  }
}

# TensorBoard matches the start of each tag with a regular expression.
tag_pattern <- function(tags) sprintf("%s$", gsub("([][\\\\^$.|?*+(){}])", "\\\\\\1", tags))

# The reverse. A pattern from another writer stays as it is.
pattern_tag <- function(patterns) {
  tags <- gsub("\\\\(.)", "\\1", sub("[$]$", "", patterns))
  is_ours <- tag_pattern(tags) == patterns
  replace(patterns, is_ours, tags[is_ours])
}

layout_value <- function(payload) {
  strings <- stored_files(payload, "layout")
  if (length(strings) != 1) {
    stop_undecodable("layout", "not a single string")
  }
  by_title(decode_message("Layout", strings[[1]])$category, function(category) {
    by_title(category$chart, chart_value)
  })
}

by_title <- function(messages, f) {
  named(lapply(messages, f), vapply(messages, `[[`, "", "title"))
}

chart_value <- function(chart) {
  if (is.null(chart$margin)) {
    return(new_chart(list(tags = pattern_tag(as.character(chart$multiline$tag)))))
  }
  parts <- c(value = "value", lower = "lower", upper = "upper")
  new_chart(lapply(parts, function(part) vapply(chart$margin$series, `[[`, "", part)))
}
