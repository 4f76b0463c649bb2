# Text to store ------------------------------------------------------------------------------------

# UTF-8, with bytes that cannot be converted shown as escapes.
readable_text <- function(strings) {
  text <- .Call(ffi_as_utf8, strings)
  if (anyNA(text)) {
    text[is.na(text)] <- encodeString(strings[is.na(text)], na.encode = TRUE, quote = "")
  }
  text
}

short_text <- function(x, width = 60) {
  text <- catch_failure(suppressWarnings(object_text(x)), error = function(e) class_text(x))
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

# Words for messages -------------------------------------------------------------------------------

describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.object(x)) {
    sprintf("an object of class <%s>", class(x)[[1]])
  } else if (is.array(x)) {
    with_article(sprintf("%s array of shape %s", mode(x), format_shape(dim(x))))
  } else if (is.atomic(x) && length(x) == 1 && !is.raw(x)) {
    if (is.character(x)) quoted(x) else format_exactly(x[[1]])
  } else if (is.atomic(x) || is.list(x)) {
    type <- if (is.list(x)) "list" else paste(mode(x), "vector")
    with_article(sprintf("%s of length %s", type, format_count(length(x))))
  } else {
    with_article(mode(x))
  }
}

with_article <- function(noun) paste(if (grepl("^[aeiou]", noun)) "an" else "a", noun)

# With all the digits that it takes, or 1 + 1e-16 would be refused for not being 1.
format_exactly <- function(x) {
  if (!is.double(x) || !is.finite(x)) {
    return(format(x))
  }
  short <- sprintf("%.15g", x)
  if (as.double(short) == x) short else sprintf("%.17g", x)
}

# What is stored must not depend on how the user likes numbers printed.
with_default_options <- function(code) {
  rlang::with_options(code, scipen = 0, OutDec = ".", digits = 7, digits.secs = NULL)
}

format_plainly <- function(x, digits = 7, scientific = 0L) {
  if (is.numeric(x) || is.complex(x) || inherits(x, "difftime")) {
    format(x, digits = digits, scientific = scientific, decimal.mark = ".")
  } else {
    with_default_options(format(x))
  }
}

format_step <- function(step) {
  if (inherits(step, "integer64")) as.character(step) else sprintf("%.0f", step)
}

# As other writers have it, so that steps sort.
padded_step <- function(step) {
  digits <- format_step(step)
  paste0(strrep("0", ifelse(step < 0, 0, pmax(5 - nchar(digits), 0))), digits)
}

format_shape <- function(extents) {
  paste(format(extents, scientific = FALSE, trim = TRUE), collapse = " x ")
}

format_count <- function(count) {
  formatC(count, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

# Safe for any bytes, and short enough for a message.
quoted <- function(strings, width = 200) {
  escaped <- encodeString(strings, quote = '"')
  ifelse(nchar(escaped) > width, paste0(substr(escaped, 1, width), '..."'), escaped)
}

quoted_path <- function(paths) quoted(paths, width = 4096)

enumerate <- function(items, most = 10) {
  extra <- length(items) - most
  shown <- paste(items[seq_len(min(most, length(items)))], collapse = ", ")
  if (extra > 0) sprintf("%s and %s more", shown, format_count(extra)) else shown
}

count_of <- function(count, noun) {
  paste(format_count(count), ifelse(count == 1, noun, paste0(noun, "s")))
}

list_names <- function(names) {
  if (length(names) == 0) "none" else enumerate(quoted(sort_names(names)), most = 20)
}

label <- function(expression) deparse(expression)[[1]]

# One line of at most `width` characters. The middle goes, as names differ most at their ends.
shorten <- function(names, width) {
  names <- gsub("[[:cntrl:]]", " ", names)
  size <- nchar(names)
  head <- (width - 3) %/% 3
  short <- paste0(substr(names, 1, head), "...", substring(names, size - (width - head - 4)))
  ifelse(size > width, short, names)
}

# As shorten(), but the commonest words go first, as long as the names stay apart. Numbers stay, so
# "encoder.layers.17.linear2.weight" becomes "encoder...17.linear2.weight".
abridge <- function(names, width) {
  words <- unlist(regmatches(names, gregexpr("[A-Za-z]{3,}", names, perl = TRUE)))
  distinct <- unique(words)
  for (word in utils::head(distinct[order(-tabulate(match(words, distinct)))], 50)) {
    is_long <- nchar(names) > width
    if (!any(is_long)) break
    pattern <- sprintf("(^|[.]{3}|[/,._ -])%s([.]{3}|[/,._ =-])", word)
    shorter <- replace(names, is_long, sub(pattern, "...", names[is_long], perl = TRUE))
    if (length(unique(shorter)) == length(unique(names))) names <- shorter
  }
  shorten(names, width)
}

# Names stay whole if that is the only way to tell them apart.
shorten_apart <- function(names, width) {
  short <- shorten(names, width)
  if (length(unique(short)) == length(unique(names))) short else shorten(names, max(nchar(names)))
}

cut_short <- function(text, width) {
  ifelse(nchar(text, "width") > width, paste0(strtrim(text, width - 3), "..."), text)
}
