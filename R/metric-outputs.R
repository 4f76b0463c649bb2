# Where a metric logger's dumps go. Each output takes the logger and a dump, writes it whole or
# raises an error, and may return the writer's notices.

log_dump <- function(logger, dump) {
  write_quietly(dump$logdir, list(dump$values), dump$step, dump$wall_time)
}

print_dump <- function(logger, dump) {
  tags <- encodeString(c("step", names(dump$values)), width = NA)
  values <- c(format_step(dump$step), format_metrics(dump$values, logger))
  rows <- paste(tags, format(values, justify = "right"), sep = "  ")
  writeLines(c(rows[[1]], strrep("-", nchar(rows[[1]], "width")), rows[-1], ""))
}

# With five digits, or as many as it takes to show two of the change since the tag was last printed.
format_metrics <- function(values, logger) {
  last <- logger$printed
  logger$printed <- c(values, last[!names(last) %in% names(values)])
  change <- abs(values - as.double(last)[match(names(values), names(last))])
  power <- floor(log10(abs(values)))
  for_change <- ifelse(change > 0, power - floor(log10(change)) + 2, NA)
  digits <- pmax(5, ifelse(power < 15, power + 2, 5), for_change, na.rm = TRUE)
  is_count <- is.finite(values) & values == trunc(values) & abs(values) < 1e15
  sprintf(ifelse(is_count, "%.0f", sprintf("%%.%.0fg", pmin(digits, 17))), values)
}

metric_outputs <- list(tensorboard = log_dump, console = print_dump, csv = append_dump)

# If an output fails, the others still get their turn, and then its error is raised. `make_logdir()`
# is for dumps that came before this process had a directory.
send_unsent <- function(logger, outputs, make_logdir) {
  if (length(outputs) > 1) {
    failure <- tryCatch(send_unsent(logger, outputs[[1]], make_logdir), error = identity)
    later <- tryCatch(send_unsent(logger, outputs[-1], make_logdir), error = identity)
    return(if (!is.null(failure %||% later)) stop(failure %||% later))
  }
  for (dump in logger$unsent[[outputs]]) {
    if (is.null(dump$logdir) && outputs != "console") {
      dump$logdir <- make_logdir()
    }
    notices <- metric_outputs[[outputs]](logger, dump)
    logger$unsent[[outputs]] <- logger$unsent[[outputs]][-1]
    # Only now, as a warning's handler may not return here.
    if (!is.null(notices)) warn_notices(notices)
  }
}
