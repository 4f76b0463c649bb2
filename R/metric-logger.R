#' Collect metrics, then report them together
#'
#' For training loops that you write yourself. Call `record_metrics()` wherever a value is at hand,
#' as often as you like. `dump_metrics()` then sends one value for each tag to every output, and
#' starts afresh.
#'
#' # Outputs
#'
#' | Output | Gets |
#' |---|---|
#' | `"tensorboard"` | Scalars in `logdir`, in the same file as those of [log_event()] |
#' | `"console"` | An aligned table |
#' | `"csv"` | Rows of `step`, `wall_time`, `tag` and `value`, added to `metrics.csv` in `logdir` |
#'
#' If an output fails, the others still get their values, and then its error is raised. It catches
#' up at the next `dump_metrics()`.
#'
#' The CSV file is UTF-8, with times in seconds since 1970. A tag that a spreadsheet would run as a
#' formula gets a `'` in front. You can save the file from a spreadsheet, as long as the header
#' stays on the first line: new rows follow its columns, separator and decimal mark.
#'
#' @param logdir The directory to write to.
#' @param outputs Any of `"tensorboard"`, `"console"` and `"csv"`.
#' @param prefix Text to put before every tag, with a `/`, so that they form one group of charts.
#' @param logger The result of `metric_logger()`. It changes in place, so functions can share it.
#'   `record_metrics()` takes it by name, or as the first of `...`.
#' @param ... Named numbers: whatever [log_event()] logs as scalars. A list makes tags with a `/`.
#'   `!!!` and `:=` work.
#' @param .reduce How to combine the values that a tag gets between two dumps. Except with
#'   `"last"`, an `NA` or `NaN` among them makes the result `NaN`.
#' @param step A whole number: the position on the x axis.
#' @return `metric_logger()` returns a logger, and `record_metrics()` returns it invisibly.
#'   `dump_metrics()` returns the values as a named vector, invisibly.
#' @examples
#' logger <- metric_logger(tempfile(), outputs = c("tensorboard", "console", "csv"))
#'
#' for (epoch in 1:2) {
#'   for (batch in 1:10) {
#'     record_metrics(logger, loss = 1 / (epoch * batch), .reduce = "mean")
#'     record_metrics(logger, samples = 32, .reduce = "sum")
#'   }
#'   record_metrics(logger, lr = 0.1 / epoch)
#'   dump_metrics(logger, step = epoch)
#' }
#' @export
metric_logger <- function(logdir = get_default_logdir(), outputs = c("tensorboard", "console"),
                          prefix = NULL) {
  if (!is.character(outputs) || length(outputs) == 0) {
    stop_argument("outputs", "the names of one or more outputs", outputs)
  }
  logger <- new.env(parent = emptyenv())
  logger$logdir <- as_path(logdir)
  logger$outputs <- unique(vapply(outputs, as_choice, "", names(metric_outputs()), "outputs"))
  logger$prefix <- if (!is.null(prefix)) sub("/$", "", as_string(prefix))
  logger$tallies <- list()
  logger$unsent <- list()
  if ("csv" %in% outputs) {
    csv_layout(csv_path(logger$logdir)) # A file that can't be added to is better found now.
  }
  structure(logger, class = "tfevents_logger")
}

#' @rdname metric_logger
#' @export
record_metrics <- function(..., logger, .reduce = c("last", "mean", "min", "max", "sum")) {
  # Before `...`, `logger` would take any metric whose name it starts with, such as `l` or `log`.
  values <- rlang::dots_list(..., .named = NULL)
  at <- Position(is_logger, values)
  if (!is.na(at)) {
    metric <- if (!missing(logger)) list(logger = logger)
    logger <- values[[at]]
    values <- c(values[-at], metric)
  }
  check_logger(if (!missing(logger)) logger else if (length(values) > 0) values[[1]])
  reduce <- as_choice(.reduce, c("last", "mean", "min", "max", "sum"))
  values <- tagged_numbers(values, logger$prefix)
  # The logger changes only once every value has been accepted.
  tallies <- logger$tallies
  for (i in seq_along(values)) {
    tag <- names(values)[[i]]
    tallies[[tag]] <- add_to_tally(tallies[[tag]], values[[i]], reduce, tag)
  }
  logger$tallies <- tallies
  invisible(logger)
}

#' @rdname metric_logger
#' @export
dump_metrics <- function(logger, step) {
  check_logger(logger)
  step <- as_step(if (!missing(step)) step)
  values <- vapply(logger$tallies, tally_value, 1)
  if (length(values) > 0) {
    dump <- list(values = values, step = step, wall_time = now())
    for (output in logger$outputs) {
      logger$unsent[[output]] <- c(logger$unsent[[output]], list(dump))
    }
    logger$tallies <- list()
  }
  outcomes <- lapply(logger$outputs, function(output) {
    tryCatch(send_unsent(logger, output), error = identity)
  })
  failure <- Find(Negate(is.null), outcomes)
  if (!is.null(failure)) {
    stop(failure)
  }
  invisible(values)
}

#' @export
print.tfevents_logger <- function(x, ...) {
  cat(sprintf("<metric logger for %s: %s>\n", x$logdir, enumerate(x$outputs)))
  invisible(x)
}

is_logger <- function(x) is.environment(x) && inherits(x, "tfevents_logger")

check_logger <- function(logger) {
  if (!is_logger(logger)) {
    stop_argument("logger", "the result of `metric_logger()`", logger)
  }
}

# The numbers in nested lists and named vectors, as one vector named by their tags.
tagged_numbers <- function(values, prefix) {
  if (!all(nzchar(names_or_blanks(values)) | vapply(values, is_fully_named, TRUE))) {
    stop_tfevents("argument", "Every value in `...` must have a name, as in `loss = 0.5`.")
  }
  # An unnamed list or vector stands for its elements.
  unnamed <- !nzchar(names_or_blanks(values))
  values <- c(values[!unnamed], do.call(c, lapply(unname(values[unnamed]), as.list)))
  values <- tagged_values(values, "named", prefix)
  numbers <- lapply(values, tagged_number)
  other <- Position(is.null, numbers)
  if (!is.na(other)) {
    stop_tfevents(
      "argument", sprintf("`%s` must be a number.", names(values)[[other]]),
      "Log other kinds of value with `log_event()`."
    )
  }
  named(as.double(numbers), names(values))
}

is_fully_named <- function(x) {
  is.null(x) || (!is.object(x) && length(names(x)) == length(x) && all(nzchar(names(x))))
}

add_to_tally <- function(tally, value, reduce, tag) {
  if (is.null(tally)) {
    return(list(reduce = reduce, value = value, count = 1))
  }
  if (tally$reduce != reduce) {
    stop_argument(
      ".reduce", sprintf("%s for %s until the next dump", quoted(tally$reduce), quoted(tag)),
      reduce, "Give each way of reducing it its own tag."
    )
  }
  value <- switch(reduce,
    last = value,
    min = min(tally$value, value),
    max = max(tally$value, value),
    tally$value + value
  )
  list(reduce = reduce, value = value, count = tally$count + 1)
}

tally_value <- function(tally) {
  value <- if (tally$reduce == "mean") tally$value / tally$count else tally$value
  if (is.na(value)) NaN else value
}

# The outputs. Each takes a logdir and a dump, and writes it whole or raises an error.

metric_outputs <- function() list(tensorboard = log_dump, console = print_dump, csv = append_dump)

send_unsent <- function(logger, output) {
  send <- metric_outputs()[[output]]
  for (dump in logger$unsent[[output]]) {
    # A warning comes after the write, and its handler may not return here.
    warnings <- list()
    withCallingHandlers(send(logger$logdir, dump), tfevents_warning = function(warning) {
      warnings <<- c(warnings, list(warning))
      invokeRestart("muffleWarning")
    })
    logger$unsent[[output]] <- logger$unsent[[output]][-1]
    lapply(warnings, warning)
  }
}

log_dump <- function(logdir, dump) {
  write_values(logdir, list(as.list(dump$values)), dump$step, dump$wall_time)
}

print_dump <- function(logdir, dump) {
  tags <- encodeString(c("step", names(dump$values)), width = NA)
  is_count <- is.finite(dump$values) & dump$values == trunc(dump$values) & abs(dump$values) < 1e15
  values <- c(format_step(dump$step), sprintf(ifelse(is_count, "%.0f", "%.5g"), dump$values))
  rows <- paste(tags, format(values, justify = "right"), sep = "  ")
  writeLines(c(rows[[1]], strrep("-", nchar(rows[[1]], "width")), rows[-1], ""))
}
