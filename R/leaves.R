# Nested values as tags of one run, where log_event() would make runs of them.

# The values in nested plain lists, named by their paths. One without a name gets its position.
tagged_leaves <- function(x, prefix = NULL) {
  names <- readable_text(names_or_blanks(x))
  parts <- lapply(seq_along(x), function(i) {
    path <- c(prefix, if (nzchar(names[[i]])) names[[i]] else if (!has_own_tags(x[[i]])) i)
    if (is_plain_list(x[[i]]) && length(path) <= limit("depth")) {
      tagged_leaves(x[[i]], path)
    } else if (!is.null(x[[i]])) {
      `names<-`(list(x[[i]]), paste(path, collapse = "/"))
    }
  })
  do.call(c, c(list(list()), parts))
}

has_own_tags <- function(x) {
  tags <- if (is.list(x) && inherits(x, "tfevents_summary_values")) field(x, "tag")
  length(tags) > 0 && !anyNA(tags)
}

is_plain_list <- function(x) is.list(x) && !is.object(x)

# The summaries of any loggable value, all in one run: what would be runs become parts of the tags.
summaries_under <- function(x, tag) {
  if (has_own_tags(x)) {
    own <- field(x, "tag")
    # TensorBoard finds hyperparameters and layouts by their exact tags.
    x <- with_fields(x, tag = ifelse(is_bookkeeping(own) | tag == "", own, paste0(tag, "/", own)))
    tag <- ""
  }
  events <- events_of(x, 0, 0, c(".", tag))
  summaries <- field(events, "summary")
  with_fields(summaries, tag = within_run(field(events, "run"), field(summaries, "tag")))
}
