# Vectors ------------------------------------------------------------------------------------------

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
  owner <- rep(seq_along(names), lengths(pieces))
  is_number <- sequence(lengths(pieces)) %% 2 == 0
  pieces <- as.character(unlist(pieces))
  numbers <- as.double(pieces[is_number])
  sizes <- sort(unique(numbers))
  pieces[is_number] <- sprintf("%010d", seq_along(sizes))[match(numbers, sizes)]
  names[order(paste_by(pieces, owner, length(names)), names, method = "radix")]
}

# At most so many elements, with the first and the last among them.
spread_evenly <- function(x, most) x[unique(round(seq(1, length(x), length.out = most)))]

# Predicates ---------------------------------------------------------------------------------------

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.object(x) && is.finite(x)

# What C can read as numbers: not factors or dates, nor an object that only claims to be numeric.
is_numbers <- function(x) is.atomic(x) && (is.numeric(x) || is.logical(x))

is_plain_list <- function(x) is.list(x) && !is.object(x)

is_named_list <- function(x) is.list(x) && (length(x) == 0 || !is.null(names(x)))

# NULL or one NA: the two ways in which an argument says "none".
is_absent <- function(x) is.null(x) || (is.atomic(x) && length(x) == 1 && is.na(x))

# NaN is a value.
is_missing <- function(values) is.na(values) & !is.nan(values)

has_full_names <- function(x) {
  names <- if (is.atomic(x)) names(x)
  length(names) > 0 && !anyNA(names) && all(nzchar(names))
}

is_tensor <- function(x) inherits(x, "torch_tensor")

# Whether all the numbers are finite, and stay so in 32 bits.
fits_float32 <- function(x) isTRUE(max(-min(x, 0), x) < 3.4e38)

# Tables -------------------------------------------------------------------------------------------

# Inside the package, a table is a plain list of columns.

# Unlike data.frame(), this neither checks nor copies its columns.
new_data_frame <- function(columns, class = NULL) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

take <- function(columns, rows) lapply(columns, `[`, rows)

# Gives these rows the values of a table, which may have only some of the columns.
set_rows <- function(columns, rows, values) {
  columns[names(values)] <- Map(replace, columns[names(values)], list(rows), values)
  columns
}

# replace(), without its copy when there is nothing to replace.
fill <- function(x, rows, values) if (length(rows) > 0) replace(x, rows, values) else x

# A piece of `x` for each of the groups from 1 to `count`. factor() would compare them as text.
split_by <- function(x, groups, count) {
  levels <- as.character(seq_len(count))
  unname(split(x, structure(as.integer(groups), levels = levels, class = "factor")))
}

# Each of those pieces pasted together, in one go. No text may hold a line break.
paste_by <- function(x, groups, count) {
  in_lines <- c(x, rep("\n", count))[order(c(groups, seq_len(count)))]
  strsplit(paste(in_lines, collapse = ""), "\n", fixed = TRUE)[[1]]
}

split_rows <- function(columns, groups) {
  lapply(split(seq_along(groups), groups), take, columns = columns)
}

# The rows of one or more tables, one after another.
bind_tables <- function(tables) {
  if (length(tables) == 1) tables[[1]] else do.call(Map, c(list(c), unname(tables)))
}

# Numbers the distinct rows, in order of appearance.
row_ids <- function(columns, count = length(columns[[1]])) {
  as_key <- function(x) if (is.character(x)) enc2utf8(x) else if (is.integer(x)) x else match(x, x)
  .Call(ffi_row_ids, lapply(columns, as_key), count)
}

# For each of the `rows`, the first of `others` that is the same in all their columns, or NA.
match_rows <- function(rows, others) {
  ids <- row_ids(lapply(names(rows), function(name) c(rows[[name]], others[[name]])))
  is_own <- seq_along(ids) <= length(rows[[1]])
  match(ids[is_own], ids[!is_own])
}

# For columns that users name, beside those that we do.
avoid_names <- function(names, taken, prefix) {
  for (i in which(names %in% taken)) {
    while (names[[i]] %in% c(taken, names[-i])) {
      names[[i]] <- paste0(prefix, names[[i]])
    }
  }
  names
}

# The session --------------------------------------------------------------------------------------

# The R session: its clock, and the state that logging must leave as it was, even where it runs a
# plot or the user's own code.

now <- function() as.double(Sys.time())

# As interactive(), but tests can replace it.
is_interactive <- function() interactive()

# Closes the devices that the code opens, and returns to the one that was current.
keeping_devices <- function(code) {
  before <- grDevices::dev.list()
  current <- grDevices::dev.cur()
  on.exit({
    for (device in setdiff(grDevices::dev.list(), before)) {
      grDevices::dev.off(device)
    }
    if (current %in% grDevices::dev.list()) {
      grDevices::dev.set(current)
    }
  })
  code
}

keeping_random_seed <- function(code) {
  global <- globalenv()
  seed <- global[[".Random.seed"]]
  on.exit(
    if (!is.null(seed)) {
      global[[".Random.seed"]] <- seed
    } else if (!is.null(global[[".Random.seed"]])) {
      rm(".Random.seed", envir = global)
    }
  )
  code
}

# Errors -------------------------------------------------------------------------------------------

# As tryCatch(), for the failures of the code itself. The error of setTimeLimit() lands in whatever
# happens to run, and is meant for the user's code.
catch_failure <- function(code, error) {
  tryCatch(code, error = function(condition) {
    if (is_time_limit(condition)) stop(condition)
    error(condition)
  })
}

# R gives these errors no class, so only their words tell.
is_time_limit <- function(error) {
  limits <- c("elapsed", "CPU", "session elapsed", "session CPU")
  words <- gettext(sprintf("reached %s time limit", limits), domain = "R")
  inherits(error, "simpleError") && isTRUE(conditionMessage(error) %in% words)
}
