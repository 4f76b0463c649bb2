`%||%` <- function(x, y) if (is.null(x)) y else x

unless_na <- function(x) if (!is_absent(x)) x

names_or_blanks <- function(x) names(x) %||% character(length(x))

shape_of <- function(x) if (is.null(dim(x))) length(x) else as.vector(dim(x))

named <- function(x, names) {
  names(x) <- names
  x
}

# One list of the elements of several.
concatenate <- function(lists) do.call(c, c(list(list()), unname(lists)))

gather <- function(values, member) unlist(lapply(values, `[[`, member), use.names = FALSE)

recycle <- function(x, size) if (length(x) == size) x else x[rep.int(1L, size)]

one_or_list <- function(values) if (length(values) == 1) values[[1]] else values

differs_from_previous <- function(x) c(rep_len(TRUE, min(1, length(x))), x[-1] != x[-length(x)])

# Doubles of whatever is_numbers() accepts, with no copy if they are that already.
as_doubles <- function(x) if (is.double(x) && !is.object(x)) x else .Call(ffi_as_doubles, x)

# The distinct names, with "seed2" before "seed10", in the same order in any locale.
sort_names <- function(names) {
  names <- unique(names)
  # Whole numbers get one width. Digits after a decimal point sort well as they are.
  padded <- gsub("([0-9]+(\\.[0-9]+)?)", paste0(strrep("0", 20), "\\1"), names)
  keys <- gsub("(?<![0-9])0*([0-9]{21})(?![0-9])", "\\1", padded, perl = TRUE)
  names[order(keys, names, method = "radix")]
}

# At most so many elements, with the first and the last among them.
spread_evenly <- function(x, most) x[unique(round(seq(1, length(x), length.out = most)))]
