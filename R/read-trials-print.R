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
  print_leaderboard(table[intersect(shown, names(x))], ranking, digits, ...)
  invisible(x)
}

#' @export
print.tfevents_trial_summary <- function(x, ..., digits = 4) {
  # A choice of columns keeps the class, but is a plain data frame.
  if (!all(trial_summary_columns %in% names(x))) {
    return(NextMethod())
  }
  about <- attr(x, "trials")
  shown <- c(
    "mean", "sd", "n", about$ranking$further, setdiff(names(x), own_summary_columns), "failed",
    "unfinished", "best_step", "lower", "upper"
  )
  print_leaderboard(as.data.frame(x)[intersect(shown, names(x))], about$ranking, digits, ...)
  if (isTRUE(about$has_cut) && nrow(x) > 0) {
    writeLines("Settings that have not been tried on all their `folds` come last.")
  }
  invisible(x)
}

# Longer text, such as a note, would leave no room for the other columns.
widest_cell <- 32

# The columns of `table` are in the order of their importance.
print_leaderboard <- function(table, ranking, digits, ...) {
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
  fits <- is_first | cumsum(widths * is_telling) < room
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
