# Any string or object as UTF-8 text to store.

# UTF-8, with bytes that cannot be converted shown as escapes.
readable_text <- function(strings) {
  text <- .Call(ffi_as_utf8, strings)
  if (anyNA(text)) {
    text[is.na(text)] <- encodeString(strings[is.na(text)], na.encode = TRUE, quote = "")
  }
  text
}

short_text <- function(x, width = 60) {
  text <- tryCatch(suppressWarnings(object_text(x)), error = function(e) class_text(x))
  text <- replace_all(readable_text(text), "[ \t\n\v\f\r]+", " ")
  if (nchar(text) > width) paste0(substr(text, 1, width - 3), "...") else text
}

object_text <- function(x, depth = 1) {
  first <- function(x) x[seq_len(min(length(x), 30))]
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(dim(x)) > 1) {
    sprintf("<%s array>", format_shape(dim(x)))
  } else if (is.atomic(x) && length(x) > 0) {
    paste(item_text(first(x)), collapse = ", ")
  } else if (is.list(x) && !is.object(x) && depth < 4) {
    sprintf("list(%s)", paste(vapply(first(x), object_text, "", depth + 1), collapse = "; "))
  } else if (is.language(x) || is.atomic(x) || (is.function(x) && !is.object(x))) {
    paste(trimws(with_default_options(deparse(x, nlines = 200))), collapse = " ")
  } else {
    class_text(x)
  }
}

item_text <- function(x) {
  if (inherits(x, "difftime")) {
    format_plainly(x)
  } else if (is.numeric(x) && !is.object(x)) {
    vapply(x, format_plainly, "", digits = 15)
  } else {
    plain_strings(x)
  }
}

plain_strings <- function(x) with_default_options(as.character(x))

# tolower() turns I into a dotless i in Turkish.
lower_ascii <- function(text) chartr("A-Z", "a-z", text)

class_text <- function(x) sprintf("<%s>", class(x)[[1]])

# gsub() for UTF-8 text and a pattern in ASCII. By characters, R takes quadratic time.
replace_all <- function(text, pattern, replacement) {
  text <- gsub(pattern, replacement, text, perl = TRUE, useBytes = TRUE)
  Encoding(text) <- "UTF-8"
  text
}
