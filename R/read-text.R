#' Read text as a plain table
#'
#' Reads the texts in a logdir, whichever program wrote them. A text that cannot be decoded is left
#' out, with a warning.
#'
#' @inheritParams read_scalars
#' @return A data frame of `run`, `tag`, `step`, `wall_time` and `text`, sorted by run. Python's
#'   writers can store a table of strings. Its `text` has a line for each row, with tabs between the
#'   cells.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (epoch in 1:2) log_event(note = paste("Epoch", epoch)))
#' read_text(logdir)
#' @export
read_text <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, purge = TRUE) {
  if (missing(logdir)) logdir <- logdir_to_read()
  rows <- locate_values(as_existing_path(logdir), "text", runs, tags, purge)
  text <- vapply(read_payloads(rows), FUN.VALUE = "", function(payload) {
    cells <- tryCatch(text_value(check_expansion(payload)), tfevents_error = function(error) NULL)
    lines <- if (length(dim(cells)) > 1) apply(cells, 1, paste, collapse = "\t") else cells
    if (is.null(cells)) NA_character_ else paste(lines, collapse = "\n")
  })
  warn_undecodable(take(rows, is.na(text)))
  new_data_frame(take(c(rows[point_identity], list(text = text)), !is.na(text)))
}
