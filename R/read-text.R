#' @rdname read_histograms
#' @export
read_text <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, purge = TRUE) {
  rows <- locate_values(as_existing_path(logdir), "text", runs, tags, purge)
  text <- vapply(read_payloads(rows), function(payload) {
    tryCatch(
      joined_text(text_value(check_expansion(payload))),
      tfevents_error = function(error) NA_character_
    )
  }, "")
  warn_undecodable(take(rows, is.na(text)))
  new_data_frame(take(c(rows[point_identity], list(text = text)), !is.na(text)))
}

joined_text <- function(text) {
  lines <- if (length(dim(text)) > 1) apply(text, 1, paste, collapse = "\t") else text
  paste(lines, collapse = "\n")
}
