# The hyperparameters of several trials, as columns.

# `entries` has, for each trial, its list of keys and values.
hparam_columns <- function(entries) {
  trial <- rep(seq_along(entries), lengths(entries))
  all_entries <- unlist(entries, recursive = FALSE)
  keys <- vapply(all_entries, `[[`, "", "key")
  values <- lapply(all_entries, function(entry) from_proto_value(entry$value))
  lapply(split(seq_along(keys), factor(keys, unique(keys))), function(cells) {
    cells <- cells[!vapply(values[cells], is.null, TRUE)]
    column <- common_vector(values[cells])
    replace(column[rep(NA_integer_, length(entries))], trial[cells], column)
  })
}

common_vector <- function(values) {
  types_of <- function(values) unique(vapply(values, typeof, ""))
  types <- types_of(values)
  if (length(types) <= 1 && !identical(types, "list")) {
    return(c(logical(), unlist(values)))
  }
  # These had to be stored as text, and should not make text of the numbers beside them.
  stand_ins <- list("NA" = NA, "NULL" = NA, "NaN" = NaN, "Inf" = Inf, "-Inf" = -Inf)
  text <- vapply(values, hparam_as_text, "")
  is_stand_in <- text %in% names(stand_ins)
  if (isTRUE(types_of(values[!is_stand_in]) %in% c("double", "logical"))) {
    unlist(replace(values, is_stand_in, stand_ins[text[is_stand_in]]))
  } else {
    text
  }
}
