# A message about some runs, tags or groups, if there are any. They take the place of "%s" in
# `first`, and `...` are further lines.
inform_about <- function(names, kind, first, ...) {
  if (length(names) > 0) {
    inform_tfevents(kind, sprintf(first, list_names(names)), ...)
  }
}
