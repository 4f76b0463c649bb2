# The ticks of a figure's axes, and the titles of its panels.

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
  names <- figure$x_axis$names
  switch(if (figure$log_x) "log" else figure$x_axis$scale,
    log = value_scale(is_log = TRUE),
    plain = value_scale(is_log = FALSE, count),
    step = list(ticks = function(limits) whole_ticks(limits, count), labels = tick_labels),
    time = list(ticks = function(limits) pretty(.POSIXct(limits), count), labels = time_labels),
    names = list(
      ticks = function(limits) {
        spread_evenly(which(findInterval(seq_along(names), limits) == 1), 8 * count)
      },
      labels = function(ticks) names[ticks]
    )
  )
}

value_scale <- function(is_log, count) {
  ticks <- if (is_log) log_ticks else function(limits) pretty(limits, count)
  list(ticks = ticks, labels = tick_labels)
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

whole_ticks <- function(limits, count) {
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
