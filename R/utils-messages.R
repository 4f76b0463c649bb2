# A message about some runs, tags or groups, if there are any. They take the place of "%s" in
# `first`, and `...` are further lines.
inform_about <- function(names, kind, first, ...) {
  if (length(names) > 0) {
    inform_tfevents(kind, sprintf(first, list_names(names)), ...)
  }
}

# A line of a message, or NULL if there are no items.
listing <- function(what, items, quote = quoted) {
  if (length(items) > 0) sprintf("%s: %s.", what, enumerate(quote(items), most = 30))
}
