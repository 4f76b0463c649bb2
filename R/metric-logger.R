#' Collect metrics, then report them together
#'
#' These functions are for training loops that you write yourself. Call `record_metrics()` wherever
#' you have a value, as often as you like. `dump_metrics()` then reports one value for each tag,
#' such as the mean loss of an epoch, and empties the logger for the next round of values.
#'
#' # Outputs
#'
#' | Output | What `dump_metrics()` does |
#' |---|---|
#' | `"tensorboard"` | Logs the values as scalars in `logdir`, as [log_event()] does |
#' | `"console"` | Prints a table, with enough digits to show how each value has changed |
#' | `"csv"` | Adds rows of `step`, `wall_time`, `tag` and `value` to `metrics.csv` in `logdir` |
#'
#' If one output fails, for example because the disk is full, the other outputs still get their
#' values, and then you get the error. The next `dump_metrics()` sends the failed output the values
#' that it missed.
#'
#' The CSV file is in UTF-8, and its times are seconds since 1970. A spreadsheet would run a tag
#' such as `-loglik` as a formula, so the file has `'-loglik`. You can open and save the file in a
#' spreadsheet during training, as long as the header stays on the first line. New rows then use
#' the order of columns, the separator and the decimal mark of the saved file.
#'
#' On Windows, Excel keeps others from writing to a file that it has open. New rows then wait in a
#' second file, which a message names, and the first dump after you close Excel moves them over.
#'
#' @param logdir The directory to write to. With `NULL`, each dump goes where [log_event()] would
#'   log at that moment, so you can use one logger for many trials.
#' @param outputs One or more of `"tensorboard"`, `"console"` and `"csv"`.
#' @param prefix Text to put before every tag. With `"train"`, the tag `loss` becomes `train/loss`.
#' @param logger The result of `metric_logger()`. It changes in place, so you need not assign it
#'   again. Give it to `record_metrics()` as the first argument, or by name.
#' @param ... Named numbers, or anything else that [log_event()] logs as scalars. A list adds to the
#'   tag: `valid = list(loss = 1)` records `valid/loss`. You can use `!!!` and `:=`.
#' @param .reduce How to combine the values that one tag gets between two dumps. If any of them is
#'   `NA` or `NaN`, their mean, minimum, maximum and sum are `NaN`.
#' @param step A whole number: the position on the x axis.
#' @return `metric_logger()` returns a logger, and `record_metrics()` returns that logger invisibly.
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
metric_logger <- function(logdir = NULL, outputs = c("tensorboard", "console"), prefix = NULL) {
  if (!is.character(outputs) || length(outputs) == 0) {
    stop_argument("outputs", "the names of one or more outputs", outputs)
  }
  logger <- new.env(parent = emptyenv())
  logger$logdir <- if (!is.null(logdir)) as_path(logdir)
  choices <- c("tensorboard", "console", "csv")
  logger$outputs <- unique(vapply(outputs, as_choice, "", choices, "outputs"))
  logger$prefix <- if (!is.null(prefix)) sub("/$", "", as_string(prefix))
  logger$tally <- NULL # see src/ffi/tally.c
  logger$unsent <- list() # for each output, the dumps that it has yet to take
  logger$waiting <- list() # see append_dump()
  logdir <- logger$logdir %||% known_logdir()
  if ("csv" %in% outputs && !is.null(logdir)) {
    csv_layout(csv_path(logdir)) # A file that can't be added to is better found now.
  }
  structure(logger, class = "tfevents_logger")
}

#' @rdname metric_logger
#' @export
record_metrics <- function(..., logger, .reduce = c("last", "mean", "min", "max", "sum")) {
  # As in log_event(), and for the same reason, the usual call goes through no other R function.
  if (
    .Call(ffi_has_dynamic_syntax, substitute(list(...))) ||
      .Call(ffi_has_splice_box, values <- list(...))
  ) {
    values <- rlang::dots_list(..., .named = NULL)
  }
  if (missing(logger) && length(values) > 0 && inherits(values[[1]], "tfevents_logger")) {
    logger <- values[[1]]
    values <- values[-1]
  } else {
    arguments <- pick_logger(values, if (!missing(logger)) list(logger = logger))
    logger <- arguments$logger
    values <- arguments$values
  }
  if (!is.environment(logger)) check_logger(logger)
  reduction <- if (missing(.reduce)) 1L else match(as_choice(.reduce, reductions), reductions)
  numbers <- .Call(ffi_plain_numbers, values, .subset2(logger, "prefix"))
  if (is.null(numbers)) {
    numbers <- tagged_numbers(values, logger$prefix)
  }
  tally <- .Call(ffi_add_to_tally, .subset2(logger, "tally"), numbers, reduction)
  assign("tally", tally, envir = logger)
  invisible(logger)
}

#' @rdname metric_logger
#' @export
dump_metrics <- function(logger, step) {
  check_logger(logger)
  if (missing(step)) {
    stop_tfevents(
      "argument", "`step` is missing. The recorded values are kept for the next dump.",
      "Give their position on the x axis, as in `dump_metrics(logger, step = epoch)`."
    )
  }
  step <- as_step(step)
  values <- tally_values(logger$tally)
  logdir <- logger$logdir %||% known_logdir()
  dump <- if (length(values) > 0) {
    list(list(values = values, step = step, wall_time = now(), logdir = logdir))
  }
  logger$tally <- NULL
  unsent <- logger$unsent
  for (output in logger$outputs) {
    unsent[[output]] <- c(unsent[[output]], dump)
  }
  logger$unsent <- unsent
  frame <- environment()
  send_unsent(logger, logger$outputs, function() logdir_to_write(frame)$path)
  invisible(values)
}

#' @export
print.tfevents_logger <- function(x, ...) {
  logdir <- x$logdir %||% "the default logdir"
  cat(sprintf("<metric logger for %s: %s>\n", logdir, enumerate(x$outputs)))
  invisible(x)
}

is_logger <- function(x) is.environment(x) && inherits(x, "tfevents_logger")

check_logger <- function(logger) {
  if (!is_logger(logger)) {
    stop_argument("logger", "the result of `metric_logger()`", logger)
  }
}

# Recording ----------------------------------------------------------------------------------------

reductions <- c("last", "mean", "min", "max", "sum")

# Before `...`, `logger` would take any metric whose name it starts with, such as `l` or `log`. So
# it comes after them, and the logger is whichever argument is one.
pick_logger <- function(values, named_logger) {
  values <- c(values, named_logger)
  at <- Position(is_logger, values, nomatch = if (is.null(named_logger)) 1 else length(values))
  logger <- if (at <= length(values)) values[[at]]
  check_logger(logger)
  list(logger = logger, values = values[-at])
}

# src/ffi/tally.c calls this.
stop_other_reduction <- function(tag, earlier, given) {
  stop_tfevents(
    "argument",
    sprintf(
      "Can't record %s with `.reduce = %s`: since the last dump, it was recorded with %s.",
      quoted(tag), quoted(reductions[[given]]), quoted(reductions[[earlier]])
    ),
    "Use the same `.reduce` each time, or record the value under a second tag."
  )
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

tally_values <- function(tally) {
  used <- seq_len(tally$size %||% 0)
  values <- tally$values[used] / tally$counts[used]
  values[is.na(values)] <- NaN
  names(values) <- tally$tags[used]
  values
}

# Sending a dump to the outputs --------------------------------------------------------------------

# If an output fails, the others still get their turn, and then its error is raised. `make_logdir()`
# is for dumps that came before this process had a directory.
send_unsent <- function(logger, outputs, make_logdir) {
  if (length(outputs) > 1) {
    failure <- catch_failure(send_unsent(logger, outputs[[1]], make_logdir), error = identity)
    later <- catch_failure(send_unsent(logger, outputs[-1], make_logdir), error = identity)
    return(if (!is.null(failure %||% later)) stop(failure %||% later))
  }
  for (dump in logger$unsent[[outputs]]) {
    if (is.null(dump$logdir) && outputs != "console") {
      dump$logdir <- make_logdir()
    }
    # Each output writes the dump whole or raises an error.
    notices <- switch(outputs,
      tensorboard = write_quietly(dump$logdir, list(dump$values), dump$step, dump$wall_time),
      console = print_dump(logger, dump),
      csv = append_dump(logger, dump)
    )
    logger$unsent[[outputs]] <- logger$unsent[[outputs]][-1]
    # Only now, as a warning's handler may not return here.
    if (!is.null(notices)) warn_notices(notices)
  }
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

# The CSV file -------------------------------------------------------------------------------------

# Between two dumps, a spreadsheet may have saved the file.

csv_columns <- c("step", "wall_time", "tag", "value")

csv_path <- function(logdir) path_within(logdir, "metrics.csv")

# While another program holds the file, dumps wait in the logger. They are in spare files too, which
# stay if R ends first.
append_dump <- function(logger, dump) {
  if (is_off(dump$logdir)) {
    return()
  }
  path <- csv_path(dump$logdir)
  waiting <- logger$waiting[[path]]
  # Adding no dumps is a quick way to ask.
  is_free <- is.null(waiting) || try_append(logger, path, list())
  if (is_free && try_append(logger, path, c(waiting$dumps, list(dump)))) {
    logger$waiting[[path]] <- NULL
    lapply(waiting$spares, remove_path)
    return()
  }
  spares <- waiting$spares
  if (is.null(spares) || !try_append(logger, latest(spares), list(dump))) {
    spares <- c(spares, as_path(tempfile("metrics-", dump$logdir, ".csv")))
    append_dumps(logger, latest(spares), list(dump))
    inform_tfevents(
      "waiting", sprintf("Another program has %s open.", quoted_path(path)),
      sprintf("Until it is closed, new rows wait in %s.", quoted_path(latest(spares)))
    )
  }
  logger$waiting[[path]] <- list(dumps = c(waiting$dumps, list(dump)), spares = spares)
  NULL
}

# FALSE if another program holds the file.
try_append <- function(logger, path, dumps) {
  tryCatch(
    is.null(append_dumps(logger, path, dumps)),
    tfevents_error_io = function(error) if (identical(error$cause, "EBUSY")) FALSE else stop(error)
  )
}

# The logger remembers the file's layout, which seldom changes.
append_dumps <- function(logger, path, dumps) {
  append <- function(layout) {
    rows <- vapply(dumps, csv_rows, "", logger, layout)
    append_text(path, layout$ends, paste(c(layout$lead, rows), collapse = ""))
  }
  is_known <- identical(path, logger$csv_layout$path)
  if (is_known && dir.exists(dirname(path)) && append(logger$csv_layout)) {
    return()
  }
  create_directory(dirname(path))
  for (attempt in 1:10) {
    logger$csv_layout <- csv_layout(path)
    if (append(logger$csv_layout)) {
      return()
    }
  }
  stop_changed_file(path)
}

csv_rows <- function(dump, logger, layout) {
  tags <- names(dump$values)
  if (!identical(tags, logger$csv_tags$tags)) {
    logger$csv_tags <- list(tags = tags, cells = csv_text(tags))
  }
  cells <- list(
    step = format_step(dump$step), wall_time = sprintf("%.6f", dump$wall_time),
    tag = logger$csv_tags$cells, value = csv_number(dump$values), other = ""
  )
  if (layout$decimal_mark != ".") {
    numbers <- c("wall_time", "value")
    cells[numbers] <- lapply(cells[numbers], chartr, old = ".", new = layout$decimal_mark)
  }
  rows <- do.call(paste, c(unname(cells[layout$cells]), sep = layout$separator))
  paste0(rows, layout$line_end, collapse = "")
}

csv_text <- function(text) {
  text <- sub("^(?=[\t\r\n]|\\s*[-=+@])", "'", text, perl = TRUE)
  # Where the separator is `;` or a tab, an unquoted one would start a cell that could be a formula.
  needs_quotes <- grepl('[",;\t\r\n]|^ | $', text)
  ifelse(needs_quotes, paste0('"', replace_all(text, '"', '""'), '"'), text)
}

# With 15 digits if they give the same number back.
csv_number <- function(x) {
  text <- sprintf("%.15g", x)
  is_rounded <- is.finite(x) & as.double(text) != x
  text[is_rounded] <- sprintf("%.17g", x[is_rounded])
  text
}

# How to add rows that look like the file's own: which of our `cells` goes in each of its columns,
# and the text that must `lead` them.
csv_layout <- function(path) {
  ends <- read_ends(path)
  if (is.null(ends)) {
    return(new_csv_layout(path, ends, lead = paste0(paste(csv_columns, collapse = ","), "\n")))
  }
  # Only ASCII matters here, whatever the encoding of the rest. That leaves out a byte order mark.
  start <- if (!any(ends$start == 0)) rawToChar(ends$start[ends$start < 128]) else ""
  header <- sub("[\r\n].*", "", start)
  separator <- Find(function(mark) has_csv_columns(split_header(header, mark)), c(",", ";", "\t"))
  if (is.null(separator)) {
    stop_tfevents(
      "io", sprintf("Can't add rows to %s.", quoted_path(path)),
      sprintf("Its first line must name the columns %s.", enumerate(csv_columns)),
      'Restore that line and save the file as "CSV UTF-8", or move the file to start a new one.'
    )
  }
  line_end <- c(regmatches(start, regexpr("\r\n|\r|\n", start)), "\n")[[1]]
  new_csv_layout(
    path, ends, split_header(header, separator), separator, decimal_mark(start, separator),
    line_end, lead = if (ends$ends_line) "" else line_end
  )
}

new_csv_layout <- function(path, ends, columns = csv_columns, separator = ",", decimal_mark = ".",
                           line_end = "\n", lead = "") {
  list(
    path = path, ends = ends, cells = replace(columns, !columns %in% csv_columns, "other"),
    separator = separator, decimal_mark = decimal_mark, line_end = line_end, lead = lead
  )
}

split_header <- function(header, separator) {
  cells <- suppressWarnings(scan(text = header, what = "", sep = separator, quiet = TRUE))
  lower_ascii(trimws(cells))
}

has_csv_columns <- function(columns) {
  identical(sort(match(columns, csv_columns)), seq_along(csv_columns))
}

# That of the rows so far. If they show none, the one that usually goes with the separator.
decimal_mark <- function(text, separator) {
  cells <- strsplit(text, "[;\t\r\n]")[[1]]
  number <- '^"?-?[0-9]+[%s][0-9]+([eE][-+][0-9]+)?"?$'
  shows <- function(mark) any(grepl(sprintf(number, mark), cells))
  if (separator != "," && (shows(",") || (separator == ";" && !shows(".")))) "," else "."
}
