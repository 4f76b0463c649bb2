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

# For each element, the position of the last one before it with the same id, or NA.
previous_of <- function(ids) {
  rows <- order(ids, method = "radix")
  before <- c(NA, rows)[seq_along(rows)]
  replace(rows, rows, replace(before, !(ids[before] == ids[rows]) %in% TRUE, NA))
}

# The `min` or `max` of the values in each of the groups from 1 to `count`, or NA.
extremes <- function(values, groups, which, count = max(0, groups)) {
  rows <- order(values, decreasing = identical(which, max), method = "radix")
  values[rows[match(seq_len(count), groups[rows])]]
}

# Doubles of whatever is_numbers() accepts, with no copy if they are that already.
as_doubles <- function(x) if (is.double(x) && !is.object(x)) x else .Call(ffi_as_doubles, x)

# The distinct names in the same order in any locale, with their numbers by size: "seed2" before
# "seed10", and "lr=1e-05" before "lr=0.05" before "lr=0.1". "body.1.10.bias" has no decimal.
sort_names <- function(names) {
  names <- unique(names)
  decimal <- "(?<==)-?[0-9]+(?:[.][0-9]+)?|(?<![0-9][.])[0-9]++[.][0-9]++(?![.])"
  number <- sprintf("((?:%s|[0-9]+)(?:e[-+][0-9]+)?)", decimal)
  marked <- gsub(number, "\n\\1\n", chartr("\n", " ", names), perl = TRUE)
  pieces <- strsplit(marked, "\n", fixed = TRUE)
  owner <- factor(rep(seq_along(names), lengths(pieces)), seq_along(names))
  is_number <- sequence(lengths(pieces)) %% 2 == 0
  pieces <- as.character(unlist(pieces))
  numbers <- as.double(pieces[is_number])
  pieces[is_number] <- sprintf("%010d", match(numbers, sort(numbers)))
  keys <- vapply(split(pieces, owner), paste, "", collapse = "", USE.NAMES = FALSE)
  names[order(keys, names, method = "radix")]
}

# At most so many elements, with the first and the last among them.
spread_evenly <- function(x, most) x[unique(round(seq(1, length(x), length.out = most)))]
