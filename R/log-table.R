# For log_history(): what the columns of a table mean, and the points that its cells hold.

# Names are compared in lower case and by their letters and digits alone, so "Wall time", "_step"
# and ".metric" are found too. The earlier name wins.
column_names <- list(
  step = c("step", "globalstep"),
  counter = c("epoch", "epochs", "iter", "iters", "iteration", "iterations", "round", "steps"),
  time = c("timestamp", "time", "datetime", "date"),
  tag = c("tag", "metric", "key", "variable", "name"),
  run = c("run", "model", "fold"),
  repetition = c("seed", "trial", "repeat", "rep", "replicate", "repetition"),
  row = c("index", "row", "rowid", "rownumber", "id")
)

# The `points` are in the order of the rows: a `run`, `tag`, `step`, `value` and `row` for each, and
# a `wall_time` if the table has them. `orders` sort the rows in the ways that they may have been
# logged in.
table_points <- function(data, step) {
  columns <- table_columns(data)
  keys <- name_keys(names(columns))
  is_counted <- is.matrix(data) || inherits(data, "lr_records")
  at <- list(step = step_position(columns, keys, step, is_counted))
  keys[at$step] <- NA
  at$rows <- setdiff(row_number_positions(columns, keys), at$step)
  at$time <- time_position(columns, keys)
  at$tag <- tag_position(columns, keys)
  at$value <- if (length(at$tag) > 0) match("value", keys)
  is_long <- length(at$tag) > 0

  steps <- if (is.null(at$step)) seq_len(nrow(data)) else step_cells(columns, at$step)
  others <- setdiff(seq_along(columns), unlist(at))
  is_label <- vapply(others, function(i) is_run_label(columns[[i]], keys[[i]], is_long), TRUE)
  may_be_metric <- if (is_long) at$value else others[!is_label]
  numbers <- lapply(may_be_metric, metric_cells, columns = columns, must = is_long)
  metrics <- may_be_metric[!vapply(numbers, is.null, TRUE)]
  numbers <- named(Filter(Negate(is.null), numbers), names(columns)[metrics])

  # Tags and runs that come straight from a log are as they are meant to be.
  is_exact <- inherits(data, "tfevents_scalars")
  if (is_long) {
    # write.csv() writes NaN as NA, and a log has a row only where it has a point.
    is_saved_log <- !is_exact && setequal(keys[c(at$tag, at$time)], c("tag", "walltime"))
    tags <- name_cells(columns, at$tag, is_exact)
    points <- long_points(tags, numbers[[1]], steps, is_saved_log)
    check_filled(columns, at$tag, tags, points$row, "its tag")
  } else {
    check_metrics(numbers, columns, nrow(data))
    points <- wide_points(numbers)
  }
  used <- which(tabulate(points$row, nrow(data)) > 0)
  points$step <- whole_steps(columns, at$step, steps, used)[points$row]
  times <- if (length(at$time) > 0) time_cells(columns, at$time, used)
  points$wall_time <- times[points$row]

  labels <- others[is_label | !others %in% metrics | keys[others] %in% column_names$repetition]
  splitting <- splitting_positions(columns, keys, labels, labels %in% others[is_label], points)
  points$run <- row_runs(columns, keys, splitting, used, nrow(data), is_exact)[points$row]
  if (any(splitting %in% metrics)) {
    points <- take(points, !points$tag %in% names(columns)[intersect(splitting, metrics)])
  }
  skipped <- setdiff(others, c(metrics, splitting))
  numbering <- c(list(attr(data, "row.names")), columns[at$rows], list(times))
  list(
    points = points, is_long = is_long,
    orders = c(Filter(is.numeric, numbering), list(-seq_len(nrow(data)))),
    skipped = names(columns)[skipped[!vapply(columns[skipped], is_empty_column, TRUE)]]
  )
}

table_columns <- function(data) {
  if (is.matrix(data) && (!is.numeric(data) || is.null(colnames(data)))) {
    stop_argument("data", "a numeric matrix with column names", data, "The names become tags.")
  }
  columns <- if (is.matrix(data)) {
    cells <- unname(unclass(data))
    named(lapply(seq_len(ncol(data)), function(i) cells[, i]), colnames(data))
  } else {
    as.list(data)
  }
  if (any(vapply(columns, NROW, 1) != nrow(data))) {
    stop_argument("data", "a table whose columns have one length", data)
  }
  names <- trim_cells(as_utf8(names_or_blanks(columns), "names(data)"))
  named(columns, replace(names, is.na(names), ""))
}

name_keys <- function(names) gsub("[[:space:]._-]", "", lower_ascii(names))

# What each column is for --------------------------------------------------------------------------

# NULL if the rows are to be counted.
step_position <- function(columns, keys, step, is_counted) {
  if (!is.null(step)) {
    at <- c(which(names(columns) == trim_cells(step)), which(keys == name_keys(step)))
    if (length(at) == 0) stop_no_step(columns, sprintf("no column %s", quoted(step)))
    return(at[[1]])
  }
  at <- c(which(names(columns) == "step"), match(column_names$step, keys, 0L))
  counters <- which(keys %in% column_names$counter)
  if (any(at > 0)) {
    at[at > 0][[1]]
  } else if (length(counters) == 1) {
    counters
  } else if (length(counters) > 1 && !is_counted) {
    stop_tfevents(
      "argument", "`data` has several columns that could hold the steps.",
      sprintf("Set `step` to one of %s.", enumerate(quoted(names(columns)[counters])))
    )
  } else if (!is_counted) {
    stop_no_step(columns, 'no column "step", "epoch" or "iter"')
  }
}

stop_no_step <- function(columns, lack) {
  names_steps <- function(x) any(name_keys(x) %in% c(column_names$step, column_names$counter))
  holds_header <- function(x) is_text_column(x) && names_steps(cell_words(utils::head(x, 20)))
  # With decimal commas, such a column has the last digits of each row, as numbers.
  is_unsplit <- length(columns) == 1 &&
    (!is_numeric_column(columns[[1]]) || names_steps(strsplit(names(columns), "[;\t|.]")[[1]]))
  cure <- if (any(vapply(columns, holds_header, TRUE))) {
    "The header seems to be one of the rows. Use `skip` in `read.csv()` to skip the lines above it."
  } else if (is_unsplit) {
    "The table arrived as one column. Read the file with the right `sep`, and `skip` any title."
  } else {
    "Name the column of steps in `step`, or number the rows: `data$step <- seq_len(nrow(data))`."
  }
  found <- if (length(columns) > 0) enumerate(quoted(names(columns))) else "none"
  stop_tfevents(
    "argument", sprintf("`data` has %s to take the steps from.", lack),
    sprintf("Its columns are: %s.", found), cure
  )
}

# write.csv() and pandas give their row numbers no name, so each reader makes one up.
row_number_positions <- function(columns, keys) {
  is_made_up <- grepl("^(X?|X[.][0-9]+|[.]{3}[0-9]+|Unnamed[:. ]+0[.0-9]*)$", names(columns))
  is_leading <- cumsum(!is_made_up) == 0
  is_named <- is_made_up | names(columns) %in% c("V1", "#", "X.") | keys %in% column_names$row
  Filter(x = which(is_named), function(i) {
    x <- if (is_numeric_column(columns[[i]])) as_doubles(columns[[i]])
    x <- x[!is.na(x)]
    is_counting <- length(x) > 0 && x[[1]] %in% 0:1 && all(diff(x) == 1)
    is_counting || (is_leading[[i]] && length(x) > 0 && all(x == trunc(x)))
  })
}

# Under a vaguer name than "wall_time", only what is plainly a time in each row is one: Ultralytics'
# "time" is the seconds so far.
time_position <- function(columns, keys) {
  is_dated <- function(i) {
    seconds <- as_times(columns[[i]])
    length(seconds) > 0 && isTRUE(all(seconds > 1e9 | is_empty_cell(columns[[i]]))) &&
      !all(is.na(seconds))
  }
  is_time <- keys %in% column_names$time | vapply(columns, inherits, TRUE, "POSIXt")
  unless_na(match("walltime", keys)) %||% Find(is_dated, which(is_time & !is.na(keys)))
}

tag_position <- function(columns, keys) {
  if ("value" %in% keys) {
    at <- match(column_names$tag, keys, 0L)
    Find(function(i) is_text_column(columns[[i]]) || is_empty_column(columns[[i]]), at[at > 0])
  }
}

# Whether a column says by its name, or as keras' "data" does, which run a row is of.
is_run_label <- function(x, key, is_long) {
  if (is_text_column(x)) {
    key %in% column_names$run || are_phases(setdiff(cell_words(unique(x)), c("", NA)))
  } else {
    key %in% column_names$run && is_numeric_column(x) &&
      (is_long || all(as_doubles(x) == trunc(as_doubles(x)), na.rm = TRUE))
  }
}

are_phases <- function(labels) {
  length(labels) %in% 1:10 && !anyNA(run_phase(labels)) && !any(grepl("/", labels, fixed = TRUE))
}

# Of the columns that hold `labels`, those that split the table into runs. One that `is_sure` does
# if it varies. The others do if together they tell apart all the points that share a step.
splitting_positions <- function(columns, keys, labels, is_sure, points) {
  count_values <- function(i) length(unique(columns[[i]][points$row]))
  sure <- Filter(x = labels[is_sure], function(i) {
    !is_empty_column(columns[[i]]) && (keys[[i]] %in% c("run", "data") || count_values(i) > 1)
  })
  possible <- Filter(x = labels[!is_sure], function(i) {
    x <- columns[[i]]
    (is_text_column(x) || is_numeric_column(x)) && !any(is_empty_cell(x)[points$row]) &&
      count_values(i) <= length(unique(points$row)) / 2
  })
  tells_apart <- function(positions) {
    ids <- row_ids(c(points[c("tag", "step")], take(columns[c(sure, positions)], points$row)))
    !anyDuplicated(ids[is_point(points$value)])
  }
  if (length(possible) == 0 || !tells_apart(possible)) {
    return(sure)
  }
  for (i in rev(possible)) {
    if (tells_apart(setdiff(possible, i))) possible <- setdiff(possible, i)
  }
  c(sure, possible)
}

# As in "forest/fold=2/train".
row_runs <- function(columns, keys, positions, used, count, is_exact) {
  parts <- lapply(positions, function(i) {
    labels <- name_cells(columns, i, is_exact)
    check_filled(columns, i, labels, used, "its run")
    distinct <- unique(labels[used])
    if (keys[[i]] != "run" && all(grepl("^[-0-9.e+]+$", distinct))) {
      labels <- paste0(names(columns)[[i]], "=", labels)
    }
    rank <- match(keys[[i]], c("run", "model", NA, "fold"), 3L)
    list(labels = labels, rank = if (are_phases(distinct)) 5L else rank)
  })
  parts <- lapply(parts[order(vapply(parts, `[[`, 1L, "rank"))], `[[`, "labels")
  if (length(parts) > 0) Reduce(join_runs, parts) else rep.int(".", count)
}

join_runs <- function(outer, inner) {
  sub("^[.]/|/[.]$", "", paste(outer, inner, sep = "/", recycle0 = TRUE))
}

# Points -------------------------------------------------------------------------------------------

wide_points <- function(numbers) {
  cells <- matrix(as.double(unlist(numbers, use.names = FALSE)), length(numbers), byrow = TRUE)
  at <- which(is_point(cells))
  rows <- (at - 1L) %/% length(numbers)
  tags <- as.character(names(numbers))
  list(tag = tags[at - rows * length(numbers)], value = cells[at], row = rows + 1L)
}

# Rows without a value stay for now, as their steps show where a training starts.
long_points <- function(tags, values, steps, is_saved_log) {
  is_placed <- !is.na(tags) & !is.na(steps)
  if (is_saved_log) {
    values[is_placed & is.na(values)] <- NaN
  }
  rows <- which(is_placed | is_point(values))
  list(tag = tags[rows], value = values[rows], row = rows)
}

check_metrics <- function(numbers, columns, count) {
  names <- names(numbers)
  unusable <- names[!nzchar(names) | duplicated(names)]
  if (length(unusable) > 0) {
    stop_tfevents(
      "argument",
      sprintf("Each numeric column of `data` needs its own name, not %s.", quoted(unusable[[1]])),
      "Rename the column: its name becomes a tag."
    )
  }
  if (length(numbers) == 0 && count > 0 && !any(vapply(columns, is_empty_column, TRUE))) {
    stop_tfevents(
      "argument", "`data` has no column of numbers to log.",
      sprintf("Its columns are: %s.", enumerate(quoted(names(columns))))
    )
  }
}

# Cells --------------------------------------------------------------------------------------------

# One bad cell makes read.csv() give its whole column as text. So text is parsed here, as numbers,
# steps, times or labels, and the error names the bad cell.

is_text_column <- function(x) (is.character(x) || is.factor(x)) && is.null(dim(x))

# Spreadsheets pad with spaces that do not break, and start a file with a byte order mark.
trim_cells <- function(text) replace_all(text, cell_padding, "")

cell_padding <- "^([ \t\r\n]|\\xc2\\xa0|\\xef\\xbb\\xbf)+|([ \t\r\n]|\\xc2\\xa0)+$"

cell_words <- function(x) replace(trim_cells(readable_text(as.character(x))), is.na(x), NA)

# Each distinct text is worked on once.
map_text <- function(x, f) {
  text <- as.character(x)
  distinct <- unique(text)
  f(distinct)[match(text, distinct)]
}

is_empty_cell <- function(x) {
  if (is_text_column(x)) map_text(x, cell_words) %in% c("", "NA", NA) else is.na(x)
}

is_empty_column <- function(x) is.atomic(x) && all(is_empty_cell(x))

# An NA cell is no point, and NaN is one.
is_point <- function(values) !is.na(values) | is.nan(values)

parse_numbers <- function(x) suppressWarnings(as.double(map_text(x, cell_words)))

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
  texts <- cell_words(x[bad])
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
  } else if (grepl("^[^#]*[0-9]", text)) {
    "Write the cell as a plain number, or drop the column."
  } else {
    "Correct the cell, or remove the row. If it marks a missing value, read it with `na.strings`."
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

step_cure <- "Set `step` to a column of whole numbers, such as the epoch."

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
  text <- cell_words(text)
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
