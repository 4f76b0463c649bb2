#' Watch training in a terminal
#'
#' Prints a line for each run and tag. The line gives the last step and value, a small curve of all
#' the values, the steps per second, and how long ago the tag was last logged. This needs no other
#' package and no browser, so it suits a shell on a remote machine:
#' `Rscript -e 'tfevents::tail_logdir("logs", follow = TRUE)'`.
#'
#' Each character of the curve shows the mean of some neighbouring points, or is an `x` if one of
#' them is `NaN` or infinite. The curve uses only ASCII characters unless the locale is UTF-8. The
#' steps per second are measured over the last 20 points.
#'
#' The lines fit `getOption("width")`. Long names are shortened, and a narrow console leaves out
#' some columns, starting with the steps per second.
#'
#' @inheritParams read_scalars
#' @param ... Must be empty.
#' @param follow Whether to print the table again each second, until you interrupt R. Each time,
#'   only the new part of the log is read. With `TRUE`, `logdir` need not exist yet.
#' @return The last table that was printed, invisibly. It is a data frame of `run`, `tag`, `kind`,
#'   `step`, `value` (`NA` for all kinds but scalars), `rate` in steps per second, and `age` in
#'   seconds.
#' @family views
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:50) {
#'   log_event(train = list(loss = 1 / sqrt(step)), valid = list(accuracy = step / 60))
#' })
#' tail_logdir(logdir)
#' @export
tail_logdir <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, ...,
                        follow = FALSE) {
  check_dots_empty(...)
  if (missing(logdir)) logdir <- logdir_to_read()
  check_flag(follow)
  path <- if (follow && is_string(logdir)) as_path(logdir) else as_existing_path(logdir)
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  board <- new_board(path, wants_run, wants_tag)

  shown <- NULL
  show <- function(clear = "") {
    series <- tail_series(read_whole_board(board))
    shown <<- tail_table(series)
    lines <- c(tail_lines(shown, series, getOption("width")), tail_notes(board, series))
    cat(clear, paste0(lines, "\n"), sep = "")
    utils::flush.console()
  }
  if (!follow) {
    show()
    return(invisible(shown))
  }
  tryCatch(interrupt = function(condition) invisible(shown), repeat {
    show(clear_screen())
    Sys.sleep(1)
  })
}

clear_screen <- function() {
  if (identical(.Platform$GUI, "RStudio")) "\f" else if (isatty(stdout())) "\033[H\033[2J" else "\n"
}

# Each has its `points` as a table.
tail_series <- function(board) {
  series <- take(board$shown, board$shown$kind != "layout")
  position <- function(names) match(names, sort_names(names))
  series <- take(series, order(position(series$run), position(series$tag)))
  is_scalar <- series$kind == "scalar"
  series$points[!is_scalar] <- locate_points(board, take(series, !is_scalar))
  series$points[is_scalar] <- lapply(series$points[is_scalar], function(numbers) {
    bind_points(list(points = list(numbers)))
  })
  series
}

tail_table <- function(series) {
  new_data_frame(c(series[c("run", "tag", "kind")], list(
    step = series$last_step, value = series$last, rate = vapply(series$points, recent_rate, 1),
    age = now() - series$last_time
  )))
}

recent_rate <- function(points, most = 20) {
  count <- length(points$step)
  ends <- c(max(1, count - most + 1), count)
  seconds <- diff(points$wall_time[ends])
  if (isTRUE(seconds > 0)) diff(points$step[ends]) / seconds else NA_real_
}

tail_notes <- function(board, series) {
  cycles <- cycle_words(cycling_spans(board))
  damaged <- damaged_runs(board)
  notes <- c(
    if (length(series$id) == 0) c("There is nothing to show.", describe_logdir(board$logdir)),
    if (length(board$archived) > 0) archived_words(length(board$archived)),
    sprintf("In %s, %s", cycles$where, cycles$what),
    if (length(damaged) > 0) {
      sprintf("Part of %s can't be read: see `check_logdir()`.", list_names(damaged))
    }
  )
  strwrap(notes, getOption("width"))
}

# Lines --------------------------------------------------------------------------------------------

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
    columns$trend <- c("trend", vapply(series$points, sparkline, "", width = widths[["trend"]]))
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
  cells[is_long] <- strtrim(abridge(cells, width)[is_long], width)
  padding <- strrep(" ", width - nchar(cells, "width"))
  if (is_text) paste0(cells, padding) else paste0(padding, cells)
}

sparkline <- function(points, width) {
  values <- points$value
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
