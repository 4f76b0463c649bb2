# The one walk through nested lists. src/ffi/flatten.c is its fast path for log_event().

# A list with the `path` and the `value` of each leaf. `part(name, position, value)` gives what an
# element adds to the path. A branch that is too deep is a leaf, for the caller to refuse.
find_leaves <- function(x, part, is_branch = is_plain_list, path = NULL, depth = 1) {
  x <- as.list(x)
  names <- names_or_blanks(x)
  concatenate(lapply(seq_along(x), function(i) {
    here <- c(path, part(names[[i]], i, x[[i]]))
    if (is_branch(x[[i]]) && depth <= limit("depth")) {
      find_leaves(x[[i]], part, is_branch, here, depth + 1)
    } else {
      list(list(path = here, value = x[[i]]))
    }
  }))
}

# The leaves, named by their paths. An element without a name adds its position, unless it
# `needs_no_name()`.
flatten_tags <- function(x, prefix = NULL, is_branch = is_plain_list,
                         needs_no_name = has_own_tags) {
  part <- function(name, position, value) {
    if (nzchar(name)) readable_text(name) else if (!needs_no_name(value)) position
  }
  leaves <- find_leaves(x, part, is_branch, prefix)
  tags <- vapply(leaves, function(leaf) paste(leaf$path, collapse = "/"), "")
  named(lapply(leaves, `[[`, "value"), tags)
}

has_own_tags <- function(x) {
  tags <- if (is.list(x) && inherits(x, "tfevents_summary_values")) field(x, "tag")
  length(tags) > 0 && !anyNA(tags)
}
