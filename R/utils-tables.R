# Inside the package, a table is a plain list of columns.

# Unlike data.frame(), this neither checks nor copies its columns.
new_data_frame <- function(columns, class = NULL) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

take <- function(columns, rows) lapply(columns, `[`, rows)

# replace(), without its copy when there is nothing to replace.
fill <- function(x, rows, values) if (length(rows) > 0) replace(x, rows, values) else x

split_rows <- function(columns, groups) {
  lapply(split(seq_along(groups), groups), take, columns = columns)
}

# The rows of one or more tables, one after another.
bind_tables <- function(tables) {
  if (length(tables) == 1) tables[[1]] else do.call(Map, c(list(c), unname(tables)))
}

# Numbers the distinct rows, in order of appearance.
row_ids <- function(columns, count = length(columns[[1]])) {
  ids <- rep.int(1L, count)
  for (column in columns) {
    values <- match(column, column)
    rows <- order(ids, values, method = "radix")
    ids[rows] <- cumsum(differs_from_previous(ids[rows]) | differs_from_previous(values[rows]))
  }
  match(ids, unique(ids))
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
