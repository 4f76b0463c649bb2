# Turns any R objects into what the HParams tab can show: a flat list of single, finite values with
# distinct names.

flatten_hparams <- function(x, convert = as_hparam) {
  flat <- flatten_group(x, convert, prefix = NULL, depth = 1)
  names(flat) <- make.unique(names_or_blanks(flat), sep = "_")
  flat
}

is_hparams_group <- function(x) {
  if (is.data.frame(x)) nrow(x) == 1 else is.list(x) && !is.object(x) && any(nzchar(names(x)))
}

flatten_group <- function(x, convert, prefix, depth) {
  x <- as.list(x)
  names <- readable_text(names_or_blanks(x))
  parts <- lapply(seq_along(x), function(i) {
    # A data frame wraps a cell that is not atomic in a list.
    value <- if (is_wrapped_cell(x[[i]])) x[[i]][[1]] else x[[i]]
    is_group <- is_hparams_group(value) && depth < limit("depth")
    path <- c(prefix, if (nzchar(names[[i]])) names[[i]] else if (!is_group) i)
    if (is_group) {
      flatten_group(value, convert, path, depth + 1)
    } else {
      `names<-`(list(convert(value)), paste(path, collapse = "/"))
    }
  })
  do.call(c, c(list(list()), parts))
}

is_wrapped_cell <- function(x) {
  is.list(x) && all(oldClass(x) == "AsIs") && length(x) == 1 && is.null(names(x))
}

as_hparam <- function(x) {
  if (!is.atomic(x) || length(x) != 1 || is.na(x)) {
    short_text(x)
  } else if (is.factor(x) || is.character(x)) {
    readable_text(as.character(x))
  } else if (is.logical(x)) {
    isTRUE(x)
  } else if (is.numeric(x) && is.finite(number <- .Call(ffi_as_doubles, x))) {
    number
  } else {
    short_text(x)
  }
}

# UTF-8, with bytes that cannot be converted shown as escapes.
readable_text <- function(strings) {
  text <- .Call(ffi_as_utf8, strings)
  text[is.na(text)] <- encodeString(strings[is.na(text)], na.encode = TRUE, quote = "")
  text
}

short_text <- function(x, width = 60) {
  text <- tryCatch(suppressWarnings(object_text(x)), error = function(e) class_text(x))
  text <- gsub("\\s+", " ", readable_text(text))
  if (nchar(text) > width) paste0(substr(text, 1, width - 3), "...") else text
}

object_text <- function(x, depth = 1) {
  first <- function(x) x[seq_len(min(length(x), 30))]
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(dim(x)) > 1) {
    sprintf("<%s array>", format_shape(dim(x)))
  } else if (is.atomic(x) && length(x) > 0) {
    items <- if (inherits(x, "difftime")) format(first(x)) else as.character(first(x))
    paste(items, collapse = ", ")
  } else if (is.list(x) && !is.object(x) && depth < 4) {
    sprintf("list(%s)", paste(vapply(first(x), object_text, "", depth + 1), collapse = "; "))
  } else if (is.language(x) || is.atomic(x) || (is.function(x) && !is.object(x))) {
    paste(trimws(deparse(x, nlines = 200)), collapse = " ")
  } else {
    class_text(x)
  }
}

class_text <- function(x) sprintf("<%s>", class(x)[[1]])

hparam_as_text <- function(x) {
  if (is.list(x)) short_text(x) else if (is.numeric(x)) sprintf("%.15g", x) else as.character(x)
}
