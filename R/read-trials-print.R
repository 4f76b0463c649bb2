# Prints a leaderboard within the console's width: the score first, then what tells the rows apart.

#' @export
print.tfevents_trials <- function(x, ..., digits = 4) {
  ranking <- attr(x, "ranking")
  # A name that spells out the hyperparameters says less than their own columns do.
  is_spelled <- !is.null(ranking) && nrow(x) > 1 && all(grepl("=", x[["run"]], fixed = TRUE))
  shown <- c(
    "best", ranking$further, if (!is_spelled) "run", "status",
    if (!identical(x[["state"]], x[["status"]])) "state", "archived", trial_hparam_names(x), "code",
    "run", "best_step", if (!identical(x[["last"]], x[["best"]])) "last", "note", "labels",
    "duration", "started"
  )
  table <- as.data.frame(x)
  table[["duration"]] <- if (!is.null(x[["duration"]])) round(x$duration, 2)
  table[["started"]] <- if (!is.null(x[["started"]])) format(x$started, digits = 0)
  labels <- if (is_spelled) c(trial_hparam_names(x), "code", "run") else "run"
  needed <- c(ranking$further, "status", telling_labels(table, labels))
  print_leaderboard(table[intersect(shown, names(x))], needed, ranking, digits, ...)
  invisible(x)
}

#' @export
print.tfevents_trial_summary <- function(x, ..., digits = 4) {
  # A choice of columns keeps the class, but is a plain data frame.
  if (!all(trial_summary_columns %in% names(x))) {
    return(NextMethod())
  }
  about <- attr(x, "trials")
  further <- about$ranking$further
  labels <- setdiff(names(x), c(own_summary_columns, further))
  shown <- c("mean", "sd", "n", labels, further, "failed", "unfinished", "best_step")
  table <- as.data.frame(x)[intersect(c(shown, "lower", "upper"), names(x))]
  needed <- c("sd", "n", further, telling_labels(table, labels))
  print_leaderboard(table, needed, about$ranking, digits, ...)
  if (isTRUE(about$has_cut) && nrow(x) > 0) {
    writeLines("Settings that have not been tried on all their `folds` come last.")
  }
  invisible(x)
}

# Longer text, such as a note, would leave no room for the other columns.
widest_cell <- 32

# Those of the `labels` that tell some rows apart which the ones before them do not.
telling_labels <- function(table, labels) {
  labels <- intersect(labels, names(table))
  counts <- vapply(seq_along(labels), \(i) max(0, row_ids(table[labels[seq_len(i)]])), 1)
  labels[diff(c(1, counts)) > 0]
}

# The columns of `table` are in the order of their importance. The first and those that are `needed`
# are shown even if they do not fit, in which case R goes on below.
print_leaderboard <- function(table, needed, ranking, digits, ...) {
  if (nrow(table) == 0) {
    return(print(table, ...))
  }
  is_text <- vapply(table, is.character, TRUE)
  table[is_text] <- lapply(table[is_text], shorten, widest_cell)
  cells <- lapply(format(table, digits = digits, na.encode = FALSE), encodeString)
  is_first <- seq_along(table) == 1
  is_empty <- !is_first & vapply(table, function(column) all(is.na(column)), TRUE)
  is_same <- !is_first & !is_empty & !varies(table) & nrow(table) > 1
  is_telling <- !is_empty & !is_same

  widths <- 1 + mapply(function(...) max(nchar(c(...), "width")), names(table), cells)
  room <- getOption("width") - max(nchar(row.names(table), "width"))
  is_needed <- is_first | names(table) %in% needed
  room <- room - sum(widths[is_telling & is_needed])
  fits <- is_needed | cumsum(widths * (is_telling & !is_needed)) < room
  print(table[is_telling & fits], digits = digits, ...)
  same <- paste0(names(table), "=", vapply(cells, `[[`, "", 1))[is_same]
  left_out <- names(table)[is_telling & !fits]
  notes <- c(
    if (length(same) > 0) sprintf("In every row: %s.", enumerate(same)),
    if (length(left_out) > 0) sprintf("`as.data.frame()` also shows %s.", enumerate(left_out)),
    if (!is.null(ranking)) describe_ranking(ranking)
  )
  writeLines(strwrap(notes, getOption("width"), exdent = 2))
}
