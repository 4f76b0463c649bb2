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
    tryCatch(keeping_random_seed(utils::capture.output(print(x))), error = function(error) {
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
