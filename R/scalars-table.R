# The table that read_scalars() gives, and how views take it back once the user has filtered it,
# sorted it, or made one of their own.

scalar_columns <- c("run", "tag", "step", "wall_time", "value")

new_scalars <- function(scan, purge) {
  scalars <- new_data_frame(if (purge) current_rows(scan) else scan$rows, "tfevents_scalars")
  if (!purge && scan$has_repeats) remember_superseded(scalars, scan$rows) else scalars
}

# So that a table or a plot of nothing can say what there is.
with_origin <- function(table, logdir) {
  attr(table, "logdir") <- if (nrow(table) == 0) logdir
  table
}

# What a table knows beyond its columns. subset() and `x[i, j]` would drop it.
keep_knowledge <- function(x, ...) {
  part <- NextMethod()
  if (is.data.frame(part) && all(names(x) %in% names(part))) {
    known <- intersect(names(attributes(x)), c("superseded", "trials", "solid_until"))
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

# Only the reader knows the order of the file, so the table remembers what a restart superseded:
# those of the reader's `rows` that can be told from every current one.
remember_superseded <- function(table, rows) {
  current <- is_current(rows)
  if (!all(current)) {
    superseded <- take(rows[point_identity], !current)
    rivals <- take(rows[point_identity], current & rows$wall_time %in% superseded$wall_time)
    attr(table, "superseded") <- take(superseded, !is_among(superseded, rivals))
  }
  table
}

is_among <- function(points, others) {
  ids <- row_ids(bind_tables(list(points[point_identity], others[point_identity])))
  is_point <- seq_along(ids) <= length(points$run)
  ids[is_point] %in% ids[!is_point]
}

# The points that a view shows, as a list of columns with each series in one piece, by step.
current_points <- function(scalars, columns = scalar_columns, arg = label(substitute(scalars)),
                           noun = "point") {
  points <- judged_points(scalars, columns, arg)
  inform_superseded(points$verdict, noun)
  points <- take(points[columns], points$verdict == "current")
  take(points, order(series_ids(points), points$step, method = "radix"))
}

# The rows in the order of logging, as far as it is known, each with a `verdict`: "current",
# "superseded", or "guessed" to be superseded.
judged_points <- function(scalars, columns, arg) {
  points <- as_points_table(scalars, columns, arg)
  points$verdict <- rep.int("current", nrow(scalars))
  known <- attr(scalars, "superseded")
  if (!is.null(known) && is.numeric(scalars[["wall_time"]])) {
    identities <- c(points[c("run", "tag", "step")], list(wall_time = scalars[["wall_time"]]))
    suspects <- which(identities$wall_time %in% known$wall_time)
    points$verdict[suspects[is_among(take(identities, suspects), known)]] <- "superseded"
  }
  points <- take(points, written_order(scalars))
  open <- which(points$verdict == "current")
  points$verdict[open[is_repeated_over(take(points, open))]] <- "guessed"
  points
}

# Sorting a data frame leaves each row its number.
written_order <- function(scalars) {
  numbers <- attr(scalars, "row.names")
  if (is.integer(numbers)) order(numbers) else seq_along(numbers)
}

# In a series that has each step once, steps that go back may only have been sorted. One that has a
# step twice cannot be shown whole, and is taken to be in the order of the file.
is_repeated_over <- function(points) {
  is_dropped <- !is_current(points)
  if (!any(is_dropped)) {
    return(is_dropped)
  }
  ids <- series_ids(points)
  is_repeat <- duplicated(row_ids(list(ids, points$step)), fromLast = TRUE)
  rows <- order(ids, method = "radix")
  rises <- ids[rows][-1][diff(ids[rows]) == 0 & diff(points$step[rows]) > 0]
  ifelse(ids %in% rises, is_dropped & ids %in% ids[is_repeat], is_repeat)
}

inform_superseded <- function(verdicts, noun = "point") {
  count <- sum(verdicts != "current")
  if (count > 0) {
    inform_tfevents(
      "superseded", sprintf("Left out %s that a restart superseded.", count_of(count, noun)),
      if ("guessed" %in% verdicts) {
        "Where a run and tag has a step twice, the rows were taken to be in the order of logging."
      },
      "Reading with `purge = TRUE` leaves them out without this message."
    )
  }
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
