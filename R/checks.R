# A check_*() function only raises an error; an as_*() function also returns what it checked.
# `arg` is evaluated only when there is an error to word.

label <- function(expression) deparse(expression)[[1]]

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.object(x) && is.finite(x)

is_named_list <- function(x) is.list(x) && (length(x) == 0 || !is.null(names(x)))

# NULL or one NA: the two ways in which an argument says "none".
is_absent <- function(x) is.null(x) || (is.atomic(x) && length(x) == 1 && is.na(x))

check_flag <- function(x, arg = label(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    stop_argument(arg, "TRUE or FALSE", x)
  }
}

check_number <- function(x, min = -Inf, max = Inf, whole = FALSE, arg = label(substitute(x))) {
  if (!is_number(x) || x < min || x > max || (whole && x != trunc(x))) {
    ends <- vapply(c(min, max), format, "", scientific = FALSE)
    range <- if (is.finite(max)) {
      sprintf(" from %s to %s", ends[[1]], ends[[2]])
    } else if (is.finite(min)) {
      paste(" of at least", ends[[1]])
    }
    stop_argument(arg, paste0(if (whole) "a whole number" else "a number", range), x)
  }
}

check_dots_empty <- function(...) {
  if (...length() > 0) {
    names <- names_or_blanks(as.list(substitute(list(...)))[-1])
    stop_tfevents(
      "argument",
      sprintf("Unused arguments: %s.", enumerate(ifelse(nzchar(names), names, "(unnamed)"))),
      "Check their spelling. Arguments that come after `...` need their full name."
    )
  }
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    stop_tfevents(
      "missing", sprintf("The package %s is needed %s.", package, purpose),
      sprintf('Install it with `install.packages("%s")`.', package)
    )
  }
}

# NA stays NA. Attributes are dropped.
as_utf8 <- function(x, arg = label(substitute(x))) {
  text <- .Call(ffi_as_utf8, x)
  failed <- is.na(text) & !is.na(unclass(x))
  if (any(failed)) {
    stop_encoding(unclass(x)[failed][[1]], arg)
  }
  text
}

as_string <- function(x, arg = label(substitute(x))) {
  if (!is_string(x) || !nzchar(x)) {
    stop_argument(arg, "one string that is not empty", x)
  }
  as_utf8(x, arg)
}

# Strings that may be NA.
as_optional_strings <- function(x, arg = label(substitute(x))) {
  if (is_absent(x)) {
    return(NA_character_)
  }
  if (!is.character(x) || length(x) == 0) {
    stop_argument(arg, "a string or NA", x)
  }
  as_utf8(x, arg)
}

# With all the choices, as in a function's default, this is the first.
as_choice <- function(x, choices, arg = label(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[[1]])
  }
  if (!is_string(x) || !x %in% choices) {
    stop_argument(arg, paste("one of", enumerate(quoted(choices), most = Inf)), x)
  }
  choices[[match(x, choices)]]
}

# A function that tells which strings match any of the patterns, or NULL for NULL.
as_matcher <- function(patterns, arg = label(substitute(patterns))) {
  if (is.null(patterns)) {
    return(NULL)
  }
  if (!is.character(patterns) || anyNA(patterns)) {
    stop_argument(arg, "a regular expression or NULL", patterns)
  }
  converted <- as_utf8(patterns, arg)
  for (pattern in converted) {
    if (is.null(tryCatch(suppressWarnings(grepl(pattern, "")), error = function(e) NULL))) {
      stop_argument(arg, "a valid regular expression", pattern, "See `?regex` for escaping.")
    }
  }
  function(strings) Reduce(`|`, lapply(converted, grepl, strings), logical(length(strings)))
}
