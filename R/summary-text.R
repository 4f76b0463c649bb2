#' Summarise text
#'
#' @param txt A string, shown as Markdown.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' with_logdir(tempfile(), log_event(note = summary_text("Stopped **early**")))
#' @export
summary_text <- function(txt, ..., metadata = NULL, tag = NA) UseMethod("summary_text")

#' @export
summary_text.character <- function(txt, ..., metadata = NULL, tag = NA) {
  check_dots_empty(...)
  text_summary(paste(as_utf8(txt), collapse = "  \n"), metadata, tag)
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
