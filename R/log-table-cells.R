# For log_history(): the cells of a table as numbers, steps, times and labels. One bad cell makes
# read.csv() give its whole column as text, so text is parsed here, and the bad cell named.

is_text_column <- function(x) (is.character(x) || is.factor(x)) && is.null(dim(x))

# Spreadsheets pad with spaces that do not break, and start a file with a byte order mark.
trim_cells <- function(text) replace_all(text, cell_padding, "")

cell_padding <- "^([ \t\r\n]|\\xc2\\xa0|\\xef\\xbb\\xbf)+|([ \t\r\n]|\\xc2\\xa0)+$"

# Each distinct text is worked on once.
map_text <- function(x, f) {
  text <- as.character(x)
  distinct <- unique(text)
  f(distinct)[match(text, distinct)]
}

is_empty_cell <- function(x) {
  if (!is_text_column(x)) {
    return(is.na(x))
  }
  map_text(x, function(text) is.na(text) | trim_cells(readable_text(text)) %in% c("", "NA"))
}

is_empty_column <- function(x) is.atomic(x) && all(is_empty_cell(x))

# An NA cell is no point, and NaN is one.
is_point <- function(values) !is.na(values) | is.nan(values)

parse_numbers <- function(x) {
  map_text(x, function(text) suppressWarnings(as.double(trim_cells(readable_text(text)))))
}

# NULL if the column is not meant as numbers, unless it `must` be.
metric_cells <- function(columns, i, must = FALSE) {
  x <- columns[[i]]
  if (is_numeric_column(x)) {
    return(as_doubles(x))
  }
  if (!is_text_column(x)) {
    if (must && !is_empty_column(x)) stop_argument(column_label(columns, i), "numbers", x)
    return(if (must) rep.int(NA_real_, length(x)))
  }
  numbers <- parse_numbers(x)
  bad <- which(!is_point(numbers) & !is_empty_cell(x))
  texts <- trim_cells(readable_text(as.character(x[bad])))
  is_misspelt <- grepl(misspelt_number, texts, perl = TRUE, useBytes = TRUE)
  count <- sum(is_point(numbers)) + sum(is_misspelt)
  # Only on purpose is a factor made of numbers.
  is_label <- count == 0 || count < length(unique(texts[!is_misspelt])) ||
    (is.factor(x) && length(bad) == 0)
  if (is_label && !must) {
    return(NULL)
  }
  if (length(bad) > 0) {
    stop_cell(columns, i, bad[[1]], "a number", number_cure(texts[[1]], names(columns)[[i]]))
  }
  numbers
}

# With a decimal comma, separated thousands, a currency or percent sign, or a typeset minus.
misspelt_number <- paste0(
  "^([-+(]|\\xe2\\x88\\x92)?([$]|\\xe2\\x82\\xac|\\xc2\\xa3)? ?",
  "([0-9]{1,3}(([,.' ]|\\xc2\\xa0|\\xe2\\x80\\xaf)[0-9]{3})+|[0-9]+)([.,][0-9]+)?",
  "([eE][-+]?[0-9]+)?( |\\xc2\\xa0)?([%)-]|\\xe2\\x82\\xac)?$"
)

number_cure <- function(text, name) {
  if (make.names(text) == make.names(name)) {
    "That row repeats the header. Remove it."
  } else if (grepl("[0-9],[0-9]", text)) {
    'If the comma is a decimal mark, read the file with `dec = ","`. If not, remove it.'
  } else if (grepl("[0-9]", text)) {
    "Write it as a plain number, or drop the column."
  } else {
    "Correct it, or remove the row. If it means that there is no value, name it in `na.strings`."
  }
}

step_cells <- function(columns, i) {
  x <- columns[[i]]
  if (is_numeric_column(x)) {
    return(if (inherits(x, "integer64")) x else as_doubles(x))
  }
  if (!is_text_column(x) && !is_empty_column(x)) {
    stop_argument(column_label(columns, i), "whole numbers", x, step_cure)
  }
  metric_cells(columns, i, must = TRUE)
}

step_cure <- "Set `step` to a column that counts, such as the epoch."

# Only the `used` rows need one.
whole_steps <- function(columns, i, steps, used) {
  whole <- .Call(ffi_as_steps, steps)
  bad <- used[is.na(whole[used])]
  if (length(bad) > 0) {
    size <- abs(as_doubles(steps[bad[[1]]]))
    requirement <- if (isTRUE(size >= 2^63)) "less than 2^63 in size" else "a whole number"
    cure <- if (is.na(size)) "Give the row its step, or remove it." else step_cure
    stop_cell(columns, i, bad[[1]], requirement, cure)
  }
  if (inherits(steps, "integer64")) steps else whole
}

# Seconds since 1970, with NA for what is no time; NULL for a column of another kind.
as_times <- function(x) {
  if (inherits(x, "POSIXt")) {
    return(as.double(as.POSIXct(x)))
  }
  if (!is_text_column(x) && !is_numeric_column(x)) {
    return(NULL)
  }
  seconds <- if (is_text_column(x)) parse_numbers(x) else as_doubles(x)
  # MLflow counts milliseconds. As seconds, they would be thousands of years away.
  seconds <- seconds / 1000^pmax(0, ceiling((log10(abs(seconds)) - 11) / 3))
  if (is_text_column(x)) ifelse(is.na(seconds), map_text(x, parse_dates), seconds) else seconds
}

# Only with the year first, since 01/02/2024 may be either of two days. With no zone, it is ours.
parse_dates <- function(text) {
  form <- "^(\\d{4})[-/](\\d+)[-/](\\d+)[T ](\\d+:\\d+)(:[0-9.]+)? ?(Z|UTC|[-+][0-9:]+)?$"
  text <- trim_cells(readable_text(text))
  text[!grepl(form, text)] <- NA
  seconds <- sub("^$", ":00", sub(form, "\\5", text))
  clock <- paste0(sub(form, "\\1-\\2-\\3 \\4", text), seconds)
  zone <- sub("^([-+]..)$", "\\100", sub("Z|UTC", "+0000", sub(":", "", sub(form, "\\6", text))))
  local <- as.double(as.POSIXct(clock, format = "%Y-%m-%d %H:%M:%OS"))
  zoned <- as.double(as.POSIXct(paste(clock, zone), "UTC", format = "%Y-%m-%d %H:%M:%OS %z"))
  ifelse(zone %in% "", local, zoned)
}

time_cells <- function(columns, i, used) {
  times <- as_times(columns[[i]]) %||% rep.int(NA_real_, NROW(columns[[i]]))
  bad <- used[!is.finite(times[used])]
  if (length(bad) > 0) {
    stop_cell(
      columns, i, bad[[1]], "a time",
      'Give seconds since 1970, a POSIXct or "2024-12-31 23:59:59", or drop the column.'
    )
  }
  times
}

# NA for an empty cell.
name_cells <- function(columns, i, is_exact) {
  x <- columns[[i]]
  map_text(if (is_text_column(x)) x else plain_strings(x), function(text) {
    text <- as_utf8(text, column_label(columns, i))
    if (!is_exact) {
      # The quote that keeps a spreadsheet from running a tag of metric_logger() as a formula.
      text <- sub("^'(?=\\s*[-=+@])", "", trim_cells(text), perl = TRUE)
    }
    replace(text, !nzchar(text), NA)
  })
}

check_filled <- function(columns, i, labels, rows, what) {
  empty <- rows[is.na(labels[rows])]
  if (length(empty) > 0) {
    stop_cell(columns, i, empty[[1]], "a name", sprintf("Give the row %s, or remove it.", what))
  }
}

column_label <- function(columns, i) paste0("data$", encodeString(names(columns)[[i]]))

stop_cell <- function(columns, i, row, requirement, cure) {
  x <- columns[[i]][row]
  cell <- if (isTRUE(is_empty_cell(x))) {
    "empty"
  } else {
    describe(if (is_numeric_column(x)) as_doubles(x) else plain_strings(x))
  }
  stop_tfevents(
    "argument",
    sprintf(
      "In row %.0f of `data`, the column %s must be %s, but is %s.",
      row, quoted(names(columns)[[i]]), requirement, cell
    ),
    cure
  )
}
