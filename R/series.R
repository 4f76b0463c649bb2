# Work on the series in a table of scalars that the plots and the report share.

scalar_columns <- c("run", "tag", "step", "wall_time", "value")

# The points that TensorBoard would show, as a list of columns with each series in one piece.
current_points <- function(scalars, columns = scalar_columns, arg = label(substitute(scalars))) {
  if (!is.data.frame(scalars) || !all(columns %in% names(scalars))) {
    stop_argument(
      arg, paste("a data frame with the columns", enumerate(columns)), scalars,
      "Make it with `read_scalars()`."
    )
  }
  points <- as.list(scalars)[columns]
  for (column in columns) {
    points[[column]] <- as_point_column(points[[column]], column, paste0(arg, "$", column))
  }
  drop_superseded(take(points, written_order(points, scalars[["wall_time"]])))
}

# A step that goes back is a restart only if time went on. If not, the table has been sorted.
written_order <- function(points, time) {
  ids <- series_ids(points)
  rows <- order(ids, method = "radix")
  if (!is.numeric(time) && !inherits(time, "POSIXct")) {
    return(rows)
  }
  backwards <- diff(ids[rows]) == 0 & diff(points$step[rows]) < 0 & diff(unclass(time)[rows]) <= 0
  was_sorted <- ids %in% ids[rows][which(backwards)]
  if (!any(was_sorted)) {
    return(rows)
  }
  order(ids, unclass(time) * was_sorted, points$step * was_sorted, method = "radix")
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

# Seconds since the first point of each point's run.
elapsed_seconds <- function(points) {
  run <- match(points$run, unique(points$run))
  by_time <- order(points$wall_time, method = "radix")
  first <- by_time[match(seq_len(max(0L, run)), run[by_time])]
  points$wall_time - points$wall_time[first][run]
}

smooth_values <- function(ids, values, weight) {
  if (weight == 0) values else .Call(ffi_smooth, ids, values, weight)
}

# Which points to keep so that a series has at most `most`, and still its ends, spikes and gaps.
is_in_outline <- function(ids, values, most) {
  # A stretch keeps up to three points, and both ends are kept besides.
  stretches <- max(1, (most - 2) %/% 3)
  is_kept <- rep.int(TRUE, length(ids))
  for (rows in split(seq_along(ids), ids)[tabulate(ids) > most]) {
    is_kept[rows] <- .Call(ffi_mark_outline, values[rows], ceiling(length(rows) / stretches))
  }
  is_kept
}

# The distinct names, with "seed2" before "seed10", in the same order in any locale.
sort_names <- function(names) {
  names <- unique(names)
  # Whole numbers get one width. Digits after a decimal point sort well as they are.
  padded <- gsub("([0-9]+(\\.[0-9]+)?)", paste0(strrep("0", 20), "\\1"), names)
  keys <- gsub("(?<![0-9])0*([0-9]{21})(?![0-9])", "\\1", padded, perl = TRUE)
  names[order(keys, names, method = "radix")]
}

# Up to eight are Okabe and Ito's, which colour-blind readers can tell apart. More go round the
# hues, so that similar names get similar colours, with neighbours differing in lightness.
run_colours <- function(count) {
  distinct <- c(
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999"
  )
  if (count <= length(distinct)) {
    return(distinct[seq_len(count)])
  }
  hues <- 255 + 330 * (seq_len(count) - 1) / count
  grDevices::hcl(hues %% 360, c = 70, l = rep_len(c(40, 70, 55), count))
}
