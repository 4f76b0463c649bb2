# The CSV output of metric_logger(). Between two dumps, a spreadsheet may have saved the file.

csv_columns <- c("step", "wall_time", "tag", "value")

csv_path <- function(logdir) path_within(logdir, "metrics.csv")

# The logger remembers the file's layout and its tags' cells, which seldom change.
append_dump <- function(logger, dump) {
  if (is_off(dump$logdir)) {
    return()
  }
  tags <- names(dump$values)
  if (!identical(tags, logger$csv_tags$tags)) {
    logger$csv_tags <- list(tags = tags, cells = csv_text(tags))
  }
  append <- function(layout) append_text(layout$path, layout$ends, csv_rows(dump, logger, layout))
  is_known <- identical(dump$logdir, logger$csv_logdir)
  if (is_known && dir.exists(dump$logdir) && append(logger$csv_layout)) {
    return()
  }
  create_directory(dump$logdir)
  for (attempt in 1:10) {
    logger$csv_layout <- csv_layout(csv_path(dump$logdir))
    logger$csv_logdir <- dump$logdir
    if (append(logger$csv_layout)) {
      return()
    }
  }
  stop_changed_file(logger$csv_layout$path)
}

csv_rows <- function(dump, logger, layout) {
  cells <- list(
    step = format_step(dump$step), wall_time = sprintf("%.6f", dump$wall_time),
    tag = logger$csv_tags$cells, value = csv_number(dump$values), other = ""
  )
  if (layout$decimal_mark != ".") {
    numbers <- c("wall_time", "value")
    cells[numbers] <- lapply(cells[numbers], chartr, old = ".", new = layout$decimal_mark)
  }
  rows <- do.call(paste, c(unname(cells[layout$cells]), sep = layout$separator))
  paste0(layout$lead, paste0(rows, layout$line_end, collapse = ""))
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
      'Restore that line and save it as "CSV UTF-8", or move it away to start a new one.'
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
