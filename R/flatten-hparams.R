# Turns any R objects into what the HParams tab can show: a flat list of single, finite values with
# distinct names.

flatten_hparams <- function(x, convert = as_hparam) {
  is_branch <- function(x) is_hparams_group(unwrap_cell(x))
  flat <- flatten_tags(x, is_branch = is_branch, needs_no_name = is_branch)
  flat <- lapply(flat, function(value) convert(unwrap_cell(value)))
  named(flat, make.unique(names(flat), sep = "_"))
}

is_hparams_group <- function(x) {
  if (is.data.frame(x)) nrow(x) == 1 else is.list(x) && !is.object(x) && any(nzchar(names(x)))
}

# A data frame wraps a cell that is not atomic in a list.
unwrap_cell <- function(x) {
  is_wrapped <- is.list(x) && all(oldClass(x) == "AsIs") && length(x) == 1 && is.null(names(x))
  if (is_wrapped) x[[1]] else x
}

as_hparam <- function(x) {
  if (!is.atomic(x) || length(x) != 1 || is.na(x)) {
    distinct_text(x)
  } else if (is.factor(x) || is.character(x)) {
    readable_text(as.character(x))
  } else if (is.logical(x)) {
    isTRUE(x)
  } else if (is.numeric(x) && is.finite(number <- .Call(ffi_as_doubles, x))) {
    number
  } else {
    distinct_text(x)
  }
}

# Text that leaves a part of the value out ends in a hash of all of it, so that settings stay apart.
distinct_text <- function(x, width = 60) {
  text <- short_text(x, width = Inf)
  if (nchar(text) <= width && !grepl(" array>", text, fixed = TRUE)) {
    return(text)
  }
  hash <- paste0(" #", substr(rlang::hash(plain_content(x)), 1, 8))
  paste0(short_text(x, width - nchar(hash)), hash)
}

# Without environments, and whatever else differs between equal values.
plain_content <- function(x, depth = 1) {
  if (is.atomic(x)) {
    list(as.vector(x)[seq_along(x)], dim(x))
  } else if (is_plain_list(x) && depth < limit("depth")) {
    lapply(x, plain_content, depth + 1)
  } else {
    short_text(x, width = Inf)
  }
}
