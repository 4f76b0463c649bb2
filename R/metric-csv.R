# The CSV output of metric_logger(). Between two dumps, a spreadsheet may have saved the file.

csv_columns <- c("step", "wall_time", "tag", "value")

csv_path <- function(logdir) path_within(logdir, "metrics.csv")

append_dump <- function(logdir, dump) {
  if (is_off(logdir)) {
    return()
  }
  path <- csv_path(logdir)
  layout <- csv_layout(path)
  number <- function(text) chartr(".", layout$decimal_mark, text)
  cells <- list(
    step = format_step(dump$step), wall_time = number(sprintf("%.6f", dump$wall_time)),
    tag = csv_text(names(dump$values)), value = number(csv_number(dump$values))
  )
  cells <- lapply(layout$columns, function(column) cells[[column]] %||% "")
  rows <- paste0(do.call(paste, c(cells, sep = layout$separator)), layout$line_end, collapse = "")
  create_directory(logdir)
  append_whole(path, charToRaw(paste0(layout$lead, rows)))
}

csv_text <- function(text) {
  text <- sub("^(?=[\t\r\n]|\\s*[-=+@])", "'", text, perl = TRUE)
  # Where the separator is `;` or a tab, an unquoted one would start a cell that could be a formula.
  ifelse(grepl('[",;\t\r\n]|^ | $', text), paste0('"', gsub('"', '""', text), '"'), text)
}

# With 15 digits if they give the same number back.
csv_number <- function(x) {
  short <- sprintf("%.15g", x)
  ifelse(!is.finite(x) | as.double(short) == x, short, sprintf("%.17g", x))
}

# How to add rows that look like the file's own, and the text that must `lead` them.
csv_layout <- function(path) {
  ends <- read_ends(path)
  if (length(ends$first) == 0) {
    return(list(
      columns = csv_columns, separator = ",", decimal_mark = ".", line_end = "\n",
      lead = paste0(paste(csv_columns, collapse = ","), "\n")
    ))
  }
  # Only ASCII matters here, whatever the encoding of the rest.
  start <- if (!any(ends$first == 0)) rawToChar(ends$first[ends$first < 128]) else ""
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
  list(
    columns = split_header(header, separator), separator = separator,
    decimal_mark = decimal_mark(start, separator), line_end = line_end,
    lead = if (ends$last %in% charToRaw("\r\n")) "" else line_end
  )
}

split_header <- function(header, separator) {
  cells <- suppressWarnings(scan(text = header, what = "", sep = separator, quiet = TRUE))
  tolower(trimws(cells))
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

# The `first` bytes of a file, less a byte order mark, and the `last` one. NULL if there is none.
read_ends <- function(path) {
  size <- file.size(path)
  if (is.na(size) || size == 0) {
    return(NULL)
  }
  with_file(path, "rb", function(file) {
    first <- readBin(file, "raw", 4096)
    seek(file, size - 1)
    has_mark <- identical(first[1:3], as.raw(c(0xef, 0xbb, 0xbf)))
    list(first = if (has_mark) first[-(1:3)] else first, last = readBin(file, "raw"))
  })
}

# After a failure the file ends where it did, not in the middle of a row.
append_whole <- function(path, bytes) {
  size <- max(0, file.size(path), na.rm = TRUE)
  tryCatch(with_file(path, "ab", function(file) writeBin(bytes, file)), error = function(error) {
    if (isTRUE(file.size(path) > size)) {
      with_file(path, "r+b", function(file) {
        seek(file, size, rw = "write")
        truncate(file)
      })
    }
    stop(error)
  })
}
