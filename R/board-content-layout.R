# The charts that log_layout() asks the page for.

# The charts of each run's latest layout, with the `tags` that their patterns match. As in
# TensorBoard, the first chart of a title in its category counts.
layout_content <- function(board) {
  layouts <- series_of_kind(board, "layout")
  keys <- paste(layouts$id, layouts$version)
  is_new <- !keys %in% names(board$layouts)
  decoded <- named(lapply(locate_points(board, take(layouts, is_new)), layout_charts), keys[is_new])
  board$layouts <- c(board$layouts[keys[!is_new]], decoded)
  charts <- unlist(unname(board$layouts[keys]), recursive = FALSE)
  charts <- charts[!duplicated(lapply(charts, `[`, c("category", "title")))]
  tags <- unique(board$shown$tag[board$shown$kind == "scalar"])
  charts <- lapply(charts, function(chart) {
    matched <- unlist(lapply(chart$patterns, tags_starting_with, tags))
    shown <- unique(c(matched, intersect(gather(chart$bands, "value"), tags)))
    c(chart[c("category", "title", "bands")], list(tags = as_strings(shown)))
  })
  Filter(function(chart) length(chart$tags) > 0, charts)
}

# None, if it can't be read.
layout_charts <- function(points) {
  decoded <- or_problem({
    payload <- read_payloads(take(points, length(points$step)))[[1]]
    lapply(stored_files(check_expansion(payload), "layout"), decode_message, schema = "Layout")
  })
  categories <- if (is.null(decoded$problem) && length(decoded) == 1) decoded[[1]]$category
  unlist(recursive = FALSE, lapply(categories, function(category) {
    lapply(category$chart, function(chart) {
      list(
        category = category$title, title = chart$title,
        patterns = chart$multiline$tag, bands = as.list(chart$margin$series)
      )
    })
  }))
}

# Another writer's pattern may be one that R can't use.
tags_starting_with <- function(pattern, tags) {
  none <- function(condition) character()
  at_start <- sprintf("^(?:%s)", pattern)
  tryCatch(grep(at_start, tags, perl = TRUE, value = TRUE), warning = none, error = none)
}
