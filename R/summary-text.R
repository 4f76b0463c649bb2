#' Summarise text, a table, or anything that prints
#'
#' Makes an entry for TensorBoard's Text tab. [log_event()] does this by itself for one string, a
#' data frame and a `table`.
#'
#' | `txt` | Shown as |
#' |---|---|
#' | A string | Markdown |
#' | Several strings | Markdown, a line each |
#' | A data frame, matrix or `table` | A table. Its cells are plain text, never Markdown |
#' | Anything else | What it prints, in a code block |
#'
#' @param txt Any object; see the table.
#' @param max_rows,max_columns Where a large table is cut. A line below it then says so. TensorBoard
#'   takes seconds to show tens of thousands of cells.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' with_logdir(tempfile(), log_event(
#'   note = summary_text(c("Stopped **early**", "at epoch 12")),
#'   confusion = summary_text(table(truth = mtcars$am, guess = as.integer(mtcars$wt < 3))),
#'   fit = summary_text(summary(lm(mpg ~ wt, mtcars)))
#' ))
#'
#' cat(value(summary_text(iris, max_rows = 3)))
#' @export
summary_text <- function(txt, ..., metadata = NULL, tag = NA) UseMethod("summary_text")

#' @export
summary_text.character <- function(txt, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  text_summary(paste(as_utf8(as.character(txt), "txt"), collapse = "  \n"), metadata, tag)
}

#' @export
summary_text.factor <- summary_text.character

#' @rdname summary_text
#' @export
summary_text.data.frame <- function(txt, ..., max_rows = 1000, max_columns = 100, metadata = NULL,
                                    tag = NA) {
  check_dots_empty(...)
  check_number(max_rows, 1, whole = TRUE)
  check_number(max_columns, 1, whole = TRUE)
  text_summary(markdown_table(txt, max_rows, max_columns) %||% as_printed(txt), metadata, tag)
}

#' @export
summary_text.matrix <- summary_text.data.frame

#' @export
summary_text.table <- summary_text.data.frame

#' @export
summary_text.default <- function(txt, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  text_summary(as_printed(txt), metadata, tag)
}

# Without this, an array of strings would lose its shape in the method for lines.
#' @export
summary_text.array <- summary_text.default

as_printed <- function(x) {
  lines <- keeping_devices({
    grDevices::pdf(NULL) # some objects print by drawing
    catch_failure(keeping_random_seed(utils::capture.output(print(x))), error = function(error) {
      stop_tfevents(
        "argument", "Can't print `txt`.", conditionMessage(error), "Convert it to text yourself."
      )
    })
  })
  if (length(lines) == 0) {
    stop_tfevents("argument", "`txt` prints no text.", "If it is a plot, use `summary_image()`.")
  }
  markdown_code(readable_text(lines))
}

text_summary <- function(markdown, metadata, tag) {
  new_summary("text", metadata, tag, payload = encode_tensor(markdown, "string", shape = NULL))
}

text_value <- function(payload) {
  text <- decode_tensor(payload, strings = "text")
  if (!is.character(text)) {
    stop_undecodable("text", "not a tensor of strings")
  }
  text
}

# Markdown -----------------------------------------------------------------------------------------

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
  cells_of <- if (is.data.frame(x)) data_frame_cells else matrix_cells
  cells <- cells_of(x, rows, columns)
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

data_frame_cells <- function(x, rows, columns) {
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
