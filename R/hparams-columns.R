# The hyperparameters of several trials, as columns in which the same values are identical.

# `entries` has, for each trial, its list of keys and values. The columns that vary come first.
hparam_columns <- function(entries) {
  trial <- rep(seq_along(entries), lengths(entries))
  all_entries <- unlist(entries, recursive = FALSE)
  keys <- vapply(all_entries, `[[`, "", "key")
  values <- lapply(all_entries, function(entry) from_proto_value(entry$value))
  columns <- lapply(split(seq_along(keys), factor(keys, unique(keys))), function(cells) {
    cells <- cells[!vapply(values[cells], is.null, TRUE)]
    column <- without_rounding_errors(common_vector(values[cells]))
    replace(column[rep(NA_integer_, length(entries))], trial[cells], column)
  })
  columns[order(!varies(take(columns, lengths(entries) > 0)))]
}

varies <- function(columns) vapply(columns, function(column) length(unique(column)) > 1, TRUE)

# What R and Python store as text, because a record holds only finite numbers.
stand_ins <- list(
  "NA" = NA, "NULL" = NA, "None" = NA, "null" = NA, "logical(0)" = NA, "integer(0)" = NA,
  "numeric(0)" = NA, "NaN" = NaN, "nan" = NaN, "Inf" = Inf, "inf" = Inf, "-Inf" = -Inf,
  "-inf" = -Inf
)

common_vector <- function(values) {
  types <- vapply(values, typeof, "")
  if (all(types == "double") || all(types == "logical")) {
    return(c(logical(), unlist(values)))
  }
  text <- if (all(types == "character")) unlist(values) else vapply(values, hparam_as_text, "")
  is_stand_in <- text %in% names(stand_ins)
  others <- unique(types[!is_stand_in])
  # With no number beside them, only R's own spellings are sure to be no words.
  if (isTRUE(others %in% c("double", "logical")) || all(text %in% c("NA", "NaN", "Inf", "-Inf"))) {
    unlist(replace(values, is_stand_in, stand_ins[text[is_stand_in]]))
  } else {
    text
  }
}

# Numbers that agree in 12 digits, such as 0.3 and 0.1 + 0.2, all become the one that is shortest to
# write. Whole numbers stay apart, as they may be seeds.
without_rounding_errors <- function(x) {
  if (!is.double(x) || is.object(x)) {
    return(x)
  }
  levels <- sort(unique(x[is.finite(x)]))
  if (length(levels) < 2) {
    return(x)
  }
  is_whole <- levels == trunc(levels)
  is_short <- as.double(sprintf("%.12g", levels)) == levels
  # What is left of a difference that should be 0, as in seq(-0.3, 0.3, 0.1).
  is_zero <- levels == 0 | (!is_short & abs(levels) < 1e-15 * min(1e3, max(abs(levels))))
  both <- function(holds) holds[-1] & holds[-length(holds)]
  is_same <- (diff(levels) <= 1e-12 * abs(levels[-1]) & !both(is_whole)) |
    (both(is_zero) & 0 %in% levels)
  cluster <- cumsum(c(TRUE, !is_same))
  preferred <- order(!is_short)
  chosen <- levels[preferred][match(cluster, cluster[preferred])]
  replace(x, is.finite(x), chosen[match(x[is.finite(x)], levels)])
}

# Which columns only tell the repeats of a setting apart, going by their names: seeds and folds,
# but not how many of them there are, or whether they are used.
marks_repeats <- function(columns) {
  words <- metric_words(as.character(names(columns)))
  usual <- "seed|fold|random state|rep|repeat|repetition|replicate|replication"
  is_usual <- grepl(sprintf("(^|[ /])(%s)( (id|idx|index|no|num|number))?$", usual), words)
  is_count <- grepl("(^|[ /])(n|k|v|num|nb|max|total|of|per) ", words)
  is_usual & !is_count & !vapply(columns, is.logical, TRUE, USE.NAMES = FALSE)
}
