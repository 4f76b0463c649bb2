# The table that read_scalars() gives, and how views take it back once the user has filtered it,
# sorted it, or made one of their own.

scalar_columns <- c("run", "tag", "step", "wall_time", "value")

# So that a table or a plot of nothing can say what there is.
with_origin <- function(table, logdir) {
  attr(table, "logdir") <- if (nrow(table) == 0) logdir
  table
}

# What a table knows beyond its columns. subset() and `x[i, j]` would drop it.
keep_knowledge <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part) && all(names(x) %in% names(part))) {
    known <- intersect(names(attributes(x)), c("trials", "solid_until"))
    for (name in known) attr(part, name) <- attr(x, name)
  }
  part
}

#' @export
`[.tfevents_scalars` <- keep_knowledge

#' @export
`[.tfevents_histograms` <- keep_knowledge

#' @export
`[.tfevents_run_summary` <- keep_knowledge

#' @export
`[.tfevents_trial_summary` <- keep_knowledge

#' @export
print.tfevents_scalars <- function(x, ...) {
  NextMethod()
  if (!is.null(attr(x, "logdir")) && nrow(x) == 0) {
    writeLines(describe_logdir(attr(x, "logdir")))
  }
  invisible(x)
}

point_identity <- c("run", "tag", "step", "wall_time")

# The points that a view shows, as a list of columns with each series in one piece, by step.
current_points <- function(scalars, columns = scalar_columns, arg = label(substitute(scalars))) {
  points <- as_points_table(scalars, columns, arg)
  take(points, order(series_ids(points), points$step, method = "radix"))
}

as_points_table <- function(scalars, columns, arg) {
  if (!is.data.frame(scalars) || !all(columns %in% names(scalars))) {
    stop_argument(
      arg, paste("a data frame with the columns", enumerate(columns)), scalars,
      "Make it with `read_scalars()`."
    )
  }
  Map(as_point_column, as.list(scalars)[columns], columns, paste0(arg, "$", columns))
}

as_point_column <- function(x, column, arg) {
  if (column %in% c("run", "tag")) {
    if (!is.atomic(x) || anyNA(x)) {
      stop_argument(arg, "names without NA", x)
    }
    return(enc2utf8(plain_strings(x)))
  }
  if (!is.numeric(x) && !inherits(x, "POSIXct")) {
    stop_argument(arg, "numeric", x)
  }
  if (column == "step" && !all(is.finite(x))) {
    stop_argument(arg, "finite", x)
  }
  if (column == "step") x else as.double(x)
}

inform_no_scalars <- function(scalars, verb, what = "scalars") {
  logdir <- attr(scalars, "logdir")
  inform_tfevents(
    "empty", sprintf("There are no %s to %s.", what, verb),
    if (is.null(logdir)) "The table has no rows." else describe_logdir(logdir)
  )
}
