# The table of tail_logdir(), as lines no wider than the console.

tail_lines <- function(table, series, width) {
  if (nrow(table) == 0) {
    return(character())
  }
  runs <- unique(table$run)
  value <- ifelse(table$kind == "scalar", sprintf("%.5g", table$value), sprintf("<%s>", table$kind))
  columns <- list(
    run = c("run", encodeString(distinct_parts(runs))[match(table$run, runs)]),
    tag = c("tag", encodeString(table$tag)),
    step = c("step", format_step(table$step)),
    value = c("value", value),
    trend = "trend",
    rate = c("steps/s", format_rate(table$rate)),
    age = c("age", format_age(table$age))
  )
  widths <- fit_widths(vapply(columns, function(cells) max(nchar(cells, "width")), 1), width)
  if ("trend" %in% names(widths)) {
    columns$trend <- c("trend", vapply(series, sparkline, "", width = widths[["trend"]]))
  }
  is_text <- names(widths) %in% c("run", "tag", "trend")
  cells <- Map(fit_cells, columns[names(widths)], widths, is_text)
  do.call(paste, unname(cells))
}

# The widths of the columns that fit, with a space between them.
fit_widths <- function(wanted, width) {
  wanted[["trend"]] <- 30
  widths <- wanted
  widths[c("run", "tag", "trend")] <- pmin(wanted[c("run", "tag", "trend")], 8)
  room <- function() width + 1 - sum(widths + 1)
  for (column in c("rate", "trend", "age", "step", "value", "run")) {
    if (room() < 0) {
      widths <- widths[names(widths) != column]
    }
  }
  # The narrowest of those that want more grows.
  while (room() > 0 && any(wants <- widths < wanted[names(widths)])) {
    column <- names(which.min(widths[wants]))
    widths[[column]] <- widths[[column]] + 1
  }
  widths
}

fit_cells <- function(cells, width, is_text) {
  is_long <- nchar(cells, "width") > width
  cells[is_long] <- strtrim(shorten(cells[is_long], width), width)
  padding <- strrep(" ", width - nchar(cells, "width"))
  if (is_text) paste0(cells, padding) else paste0(padding, cells)
}

sparkline <- function(series, width) {
  values <- series$points$value
  if (is.null(values)) {
    return("")
  }
  blocks <- intToUtf8(0x2581:0x2588, multiple = TRUE)
  levels <- if (l10n_info()[["UTF-8"]]) blocks else c("_", ".", "-", "=", "^")
  stretch <- ceiling(seq_along(values) * min(width, length(values)) / length(values))
  means <- c(rowsum(values / tabulate(stretch)[stretch], stretch))
  is_finite <- is.finite(means)
  limits <- range(if (any(is_finite)) means[is_finite] else 0) / 2
  is_flat <- diff(limits) <= 1e-12 * max(abs(limits))
  height <- if (is_flat) 0.4 else (means / 2 - limits[[1]]) / diff(limits)
  level <- levels[1 + round(ifelse(is_finite, height, 0) * (length(levels) - 1))]
  paste(replace(level, !is_finite, "x"), collapse = "")
}

format_rate <- function(rate) {
  text <- ifelse(rate >= 100, sprintf("%.0f", rate), sprintf("%.3g", rate))
  replace(as.character(text), is.na(rate), "")
}
