# Markdown that shows users' text as it is.

markdown_literal <- function(text) {
  text <- replace_all(text, "([][\\\\`*|])", "\\\\\\1")
  # Within a word, as in `learning_rate`, an underscore means nothing.
  text <- replace_all(text, "(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])", "\\\\_")
  text <- replace_all(text, "&", "&amp;")
  text <- replace_all(text, "<", "&lt;")
  text <- replace_all(text, ">", "&gt;")
  replace_all(text, "\r\n?|\n", "<br>")
}

markdown_code <- function(lines) {
  backticks <- unlist(regmatches(lines, gregexpr("`+", lines, perl = TRUE, useBytes = TRUE)))
  fence <- strrep("`", max(3, nchar(backticks, "bytes") + 1))
  paste(c(fence, lines, fence), collapse = "\n")
}

# NULL if `x` has no columns to show.
markdown_table <- function(x, max_rows, max_columns) {
  if (is.table(x) && length(dim(x)) != 2) {
    x <- if (!is.null(dim(x))) as.data.frame(x, responseName = "count", optional = TRUE)
  }
  if (length(dim(x)) != 2 || ncol(x) == 0) {
    return(NULL)
  }
  rows <- seq_len(min(nrow(x), max_rows))
  columns <- seq_len(min(ncol(x), max_columns))
  cells <- if (is.data.frame(x)) frame_cells(x, rows, columns) else matrix_cells(x, rows, columns)
  cells[] <- markdown_literal(cells)
  cells <- rbind(cells[1, ], "---", cells[-1, , drop = FALSE])
  lines <- sprintf("| %s |", apply(cells, 1, paste, collapse = " | "))
  notes <- c(cut_note(length(rows), nrow(x), "rows"), cut_note(length(columns), ncol(x), "columns"))
  paste(c(paste(lines, collapse = "\n"), notes), collapse = "\n\n")
}

cut_note <- function(shown, all, what) {
  if (shown < all) {
    sprintf("Showing the first %s of %s %s.", format_count(shown), format_count(all), what)
  }
}

# These two give a character matrix whose first row is the header.

frame_cells <- function(x, rows, columns) {
  body <- lapply(unclass(x)[columns], function(column) cell_text(take_rows(column, rows), "txt"))
  header <- cell_text(names_or_blanks(unclass(x))[columns], "txt")
  cells <- rbind(header, do.call(cbind, unname(body)))
  has_row_names <- .row_names_info(x) > 0 && is.character(attr(x, "row.names"))
  if (has_row_names) cbind(cell_text(c("", attr(x, "row.names")[rows]), "txt"), cells) else cells
}

matrix_cells <- function(x, rows, columns) {
  body <- lapply(columns, function(column) {
    cells <- x[rows, column]
    if (is.table(x) && is.character(cells)) {
      cells[is.na(cells)] <- "" # as print() has it for summary() of a data frame
    }
    cell_text(cells, "txt")
  })
  cells <- rbind(cell_text(colnames(x)[columns] %||% columns, "txt"), do.call(cbind, body))
  if (is.null(rownames(x))) {
    return(cells)
  }
  axes <- names(dimnames(x))
  corner <- if (any(nzchar(axes))) paste(axes, collapse = " \\ ") else ""
  cbind(cell_text(c(corner, rownames(x)[rows]), "txt"), cells)
}

take_rows <- function(column, rows) {
  if (length(dim(column)) > 2) {
    column <- matrix(column, nrow(column))
  }
  if (length(dim(column)) == 2) column[rows, , drop = FALSE] else column[rows]
}

# A UTF-8 string for each row of a column. A column that is itself a table has its cells joined.
cell_text <- function(column, arg) {
  if (length(dim(column)) == 2) {
    part <- function(i) if (is.data.frame(column)) column[[i]] else column[, i, drop = TRUE]
    parts <- lapply(seq_len(ncol(column)), function(i) cell_text(part(i), arg))
    return(if (ncol(column) > 0) do.call(paste, c(parts, sep = ", ")) else character(nrow(column)))
  }
  text <- if (is.character(column) || is.factor(column)) {
    as.character(column)
  } else if (is.list(column) && !inherits(column, c("POSIXlt", "vctrs_rcrd", "numeric_version"))) {
    vapply(column, short_text, "")
  } else {
    trimws(format_plainly(column))
  }
  text <- as_utf8(as.character(text), arg)
  replace(text, is.na(text), "NA")
}
