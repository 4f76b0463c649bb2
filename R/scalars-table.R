# The table that read_scalars() gives, and how views take it back once the user has filtered it,
# sorted it, or made one of their own.

scalar_columns <- c("run", "tag", "step", "wall_time", "value")

# Only the reader knows the order of the file, so the table remembers what a restart superseded.
new_scalars <- function(scan, purge) {
  scalars <- new_data_frame(if (purge) current_rows(scan) else scan$rows, "tfevents_scalars")
  if (!purge && scan$has_repeats) {
    attr(scalars, "superseded") <- superseded_points(scan$rows)
  }
  scalars
}

point_identity <- c("run", "tag", "step", "wall_time")

# Without those that cannot be told from a current point.
superseded_points <- function(rows) {
  current <- is_current(rows)
  superseded <- take(rows[point_identity], !current)
  take(superseded, !is_among(superseded, take(rows[point_identity], current)))
}

is_among <- function(points, others) {
  # A complex number is a pair that match() can hash.
  moment <- function(x) complex(real = x$step, imaginary = x$wall_time)
  key <- function(x) {
    complex(real = match_series(x, others), imaginary = match(moment(x), moment(others)))
  }
  key(points) %in% key(others)
}

# The points that a view shows, as a list of columns with each series in one piece, by step.
current_points <- function(scalars, columns = scalar_columns, arg = label(substitute(scalars))) {
  points <- judged_points(scalars, columns, arg)
  inform_superseded(points$verdict)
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
    points$verdict[is_among(identities, known)] <- "superseded"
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
  is_repeat <- duplicated(complex(real = ids, imaginary = points$step), fromLast = TRUE)
  rows <- order(ids, method = "radix")
  rises <- ids[rows][-1][diff(ids[rows]) == 0 & diff(points$step[rows]) > 0]
  ifelse(ids %in% rises, is_dropped & ids %in% ids[is_repeat], is_repeat)
}

inform_superseded <- function(verdicts) {
  count <- sum(verdicts != "current")
  if (count > 0) {
    inform_tfevents(
      "superseded", sprintf("Left out %s that a restart superseded.", count_of(count, "point")),
      if ("guessed" %in% verdicts) {
        "Where a run and tag has a step twice, the rows were taken to be in the order of logging."
      },
      "`read_scalars(purge = TRUE)` leaves them out without this message."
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
    return(enc2utf8(as.character(x)))
  }
  if (!is.numeric(x) && !inherits(x, "POSIXct")) {
    stop_argument(arg, "numeric", x)
  }
  if (column == "step" && !all(is.finite(x))) {
    stop_argument(arg, "finite", x)
  }
  if (column == "step") x else as.double(x)
}

inform_no_scalars <- function(scalars, verb) {
  logdir <- attr(scalars, "logdir")
  inform_tfevents(
    "empty", sprintf("There are no scalars to %s.", verb),
    if (is.null(logdir)) "The table has no rows." else describe_logdir(logdir)
  )
}
