# Inside the package, a table is a plain list of columns.

# Unlike data.frame(), this neither checks nor copies its columns.
new_data_frame <- function(columns, class = NULL) {
  rows <- if (length(columns) > 0) length(columns[[1]]) else 0L
  structure(columns, class = c(class, "data.frame"), row.names = .set_row_names(rows))
}

take <- function(columns, rows) lapply(columns, `[`, rows)

# Adds rows to a table, in place of those with the same value in its first column.
upsert <- function(table, rows) {
  key <- names(table)[[1]]
  Map(c, take(table, !table[[key]] %in% rows[[key]]), rows[names(table)])
}

# replace(), without its copy when there is nothing to replace.
fill <- function(x, rows, values) if (length(rows) > 0) replace(x, rows, values) else x

split_rows <- function(columns, groups) {
  lapply(split(seq_along(groups), groups), take, columns = columns)
}
