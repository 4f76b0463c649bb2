# What base graphics and ggplot2 label alike.

# The positions of the runs that the legend names. Alone, the logdir's own needs no name.
legend_runs <- function(figure) {
  if (identical(figure$runs, ".")) integer() else seq_len(min(length(figure$runs), 60))
}

# At most two lines, broken after the separator nearest to the middle.
wrap_title <- function(title, width) {
  size <- nchar(title)
  if (size <= width) {
    return(shorten(title, width))
  }
  separators <- gregexpr("[/._ -]", title)[[1]]
  cuts <- separators[separators > 0 & pmax(separators, size - separators) <= width]
  cut <- if (length(cuts) > 0) cuts[[which.min(abs(cuts - size / 2))]] else size %/% 2
  paste(shorten(c(substr(title, 1, cut), substring(title, cut + 1)), width), collapse = "\n")
}

# The functions that choose about `count` `ticks` between two limits, and give their `labels`.
x_scale <- function(figure, count) {
  names <- axis_names(figure$x_axis)
  switch(if (figure$log_x) "log" else figure$x_axis$scale,
    log = list(ticks = log_ticks, labels = tick_labels),
    step = list(ticks = function(limits) step_ticks(limits, count), labels = tick_labels),
    time = list(ticks = function(limits) pretty(.POSIXct(limits), count), labels = time_labels),
    plain = list(ticks = function(limits) pretty(limits, count), labels = tick_labels),
    names = list(
      ticks = function(limits) {
        spread_evenly(which(findInterval(seq_along(names), limits) == 1), 8 * count)
      },
      labels = function(ticks) names[ticks]
    )
  )
}

axis_names <- function(axis) if (!is.null(axis$names)) shorten(axis$names, 20) else character()

line_width <- function(figure) {
  figure$line_width %||% if (length(figure$runs) > 8 || length(figure$tags) > 12) 1 else 1.6
}

# `limits` and the result are values, not their logarithms.
log_ticks <- function(limits) {
  if (!all(is.finite(log10(limits)))) {
    return(double())
  }
  if (limits[[2]] < 5 * limits[[1]]) {
    return(pretty(limits, 4))
  }
  powers <- seq(floor(log10(limits[[1]])), ceiling(log10(limits[[2]])))
  if (length(powers) > 7) {
    return(10^powers[powers %% ceiling(length(powers) / 5) == 0])
  }
  decades <- diff(log10(limits))
  c(outer(if (decades < 1.8) c(1, 2, 5) else if (decades < 3) c(1, 3) else 1, 10^powers))
}

# Steps are whole.
step_ticks <- function(limits, count = 4) {
  ticks <- pretty(limits, count)
  ticks[ticks == round(ticks)]
}

# Short, but never rounded: 250k, 0.01, 1e-06.
tick_labels <- function(ticks) {
  size <- abs(ticks[is.finite(ticks) & ticks != 0])
  power <- if (length(size) > 0) floor(log10(max(size) / 10) / 3) else 0
  if (power %in% 1:3 && all(signif(size, 4) == size & size >= 1000^power / 2)) {
    suffix <- c("k", "M", "G")[[power]]
    return(ifelse(ticks == 0, "0", sprintf("%.5g%s", ticks / 1000^power, suffix)))
  }
  is_extreme <- any(size < 1e-4) || any(size >= 1e6 & signif(size, 3) == size)
  label <- function(x) format(x, digits = 12, scientific = is_extreme, trim = TRUE)
  # Even ticks get the same number of decimals; on a log axis that would be too many.
  is_even <- length(unique(signif(diff(ticks[!is.na(ticks)]), 3))) == 1 && length(size) > 2
  labels <- if (is_even) label(ticks) else vapply(ticks, label, "")
  replace(labels, ticks %in% 0, "0")
}

time_labels <- function(ticks) {
  clock <- as.POSIXlt(ticks[!is.na(ticks)])
  pattern <- if (any(clock$sec != 0)) "%H:%M:%S" else "%H:%M"
  is_midnight <- format(ticks, "%H%M%S") == "000000"
  ifelse(is_midnight, format(ticks, "%b %d"), format(ticks, pattern))
}

# Wide enough for the device to tell its ends apart, and narrow enough to subtract them.
padded_range <- function(x, least = NULL) {
  limits <- pmin(pmax(range(x), -4e307), 4e307)
  size <- max(abs(limits))
  padding <- 0.04 * diff(limits)
  if (padding <= max(1e-14 * size, 1e-300)) {
    padding <- max(least %||% if (size > 1e-290) 0.1 * size else 1, 1e-13 * size)
  }
  limits + c(-padding, padding)
}
