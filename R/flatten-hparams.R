# Turns any R objects into what the HParams tab can show: a flat list of single, finite values with
# distinct names.

flatten_hparams <- function(x) {
  is_branch <- function(x) is_hparams_group(unwrap_cell(x))
  flat <- flatten_tags(x, is_branch = is_branch, needs_no_name = is_branch)
  flat <- lapply(flat, function(value) as_hparam(unwrap_cell(value)))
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
  is_family <- inherits(x, "family") && is.list(x) && is_string(x$family) && is_string(x$link)
  shown <- if (is_family) sprintf("%s(%s)", x$family, x$link) else x
  text <- short_text(shown, width = Inf)
  if (nchar(text) <= width && !has_hidden_content(x)) {
    return(text)
  }
  hash <- paste0(" #", substr(rlang::hash(plain_content(x)), 1, 8))
  paste0(short_text(shown, width - nchar(hash)), hash)
}

# Whether short_text() gives only the class or the shape of it, or of a part.
has_hidden_content <- function(x, depth = 1) {
  if (is.list(x)) {
    is.object(x) || depth >= 4 || any(vapply(x, has_hidden_content, TRUE, depth + 1))
  } else if (is.atomic(x)) {
    length(dim(x)) > 1
  } else {
    is.object(x) && (is.function(x) || typeof(x) == "S4")
  }
}

# Without environments, rounding errors, and whatever else differs between equal values.
plain_content <- function(x, depth = 1) {
  if (is.atomic(x)) {
    values <- as.vector(x)[seq_along(x)]
    list(if (is.double(values)) signif(values, 15) else values, dim(x))
  } else if (depth >= limit("depth")) {
    class_text(x)
  } else if (is.list(x)) {
    c(lapply(unclass(x), plain_content, depth + 1), oldClass(x))
  } else if (typeof(x) == "S4") {
    lapply(attributes(x), plain_content, depth + 1)
  } else {
    short_text(if (typeof(x) == "closure") unclass(x) else x, width = Inf)
  }
}
