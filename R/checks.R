# A check_*() function only raises an error; an as_*() function also returns what it checked.
# `arg` is evaluated only when there is an error to word.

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
  is_installed <- function() requireNamespace(package, quietly = TRUE)
  if (!is_installed() && is_interactive()) {
    rlang::check_installed(package, paste0(purpose, "."), call = NULL) # offers to install it
  }
  if (!is_installed()) {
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

# A function that tells which strings match any of the patterns, or NULL for NULL. A pattern also
# matches as plain text, as people paste names such as "mAP50(B)" and "baseline (2)".
as_matcher <- function(patterns, arg = label(substitute(patterns))) {
  if (is.null(patterns)) {
    return(NULL)
  }
  if (!is.character(patterns) || anyNA(patterns)) {
    stop_argument(arg, "a regular expression or NULL", patterns)
  }
  converted <- as_utf8(patterns, arg)
  is_valid <- vapply(converted, function(pattern) {
    !is.null(catch_failure(suppressWarnings(grepl(pattern, "")), error = function(e) NULL))
  }, TRUE)
  # "AP[0.5-0.95]" is no valid expression, but may be a name. A bracket left open is a slip.
  count <- function(brackets) nchar(gsub(sprintf("[^%s]", brackets), "", converted))
  is_slip <- !is_valid & count("[({") != count("])}")
  if (any(is_slip)) {
    stop_argument(
      arg, "a valid regular expression", converted[is_slip][[1]],
      'To match a bracket itself, put "\\\\" before it.'
    )
  }
  texts <- converted[grepl("[][(){}?*+|^$\\]", converted)]
  matches <- function(strings) {
    as_text <- lapply(texts, grepl, strings, fixed = TRUE)
    Reduce(`|`, c(lapply(converted[is_valid], grepl, strings), as_text), logical(length(strings)))
  }
  structure(matches, patterns = converted)
}

is_matched <- function(strings, matcher) {
  if (is.null(matcher)) rep(TRUE, length(strings)) else matcher(strings)
}

as_seconds <- function(time, arg = label(substitute(time))) {
  seconds <- if (inherits(time, "POSIXct")) unclass(time) else time
  check_number(seconds, arg = arg)
  as.double(seconds)
}

# A step as the writer will store it.
as_step <- function(step) {
  .Call(ffi_check_moment, step, NULL)
  if (is.object(step)) step else .Call(ffi_as_steps, step)
}

# Beyond 2^53, adding 1 to a double changes nothing.
as_counter <- function(step) {
  step <- as_doubles(as_step(step))
  check_number(step, -2^53 + 1, 2^53 - 1)
  step
}

common_size <- function(arguments) {
  sizes <- vapply(arguments, length, 1L)
  if (length(unique(sizes[sizes != 1])) > 1) {
    longer <- sizes[sizes != 1]
    stop_tfevents(
      "argument",
      sprintf("The lengths differ: %s.", enumerate(sprintf("`%s` has %d", names(longer), longer))),
      "Give them the same length, or length 1."
    )
  }
  max(sizes)
}

is_numeric_column <- function(x) is.atomic(x) && is.numeric(x) && length(x) == NROW(x)

as_tags <- function(x, arg = label(substitute(x))) {
  if (!is.character(x) || length(x) == 0 || anyNA(x) || !all(nzchar(x))) {
    stop_argument(arg, "one or more tags", x)
  }
  as_utf8(x, arg)
}
