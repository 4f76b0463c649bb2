#' Read histograms as a plain table
#'
#' Reads the histograms in a logdir, whichever program wrote them. A histogram that cannot be
#' decoded is left out, with a warning.
#'
#' @inheritParams read_scalars
#' @return A data frame with a row for each bucket, sorted by run. Its columns are the histogram's
#'   `run`, `tag`, `step` and `wall_time`, and the bucket's `lower` edge, `upper` edge and `count`.
#'   It also has the class `tfevents_histograms`, for [its plots][plot.tfevents_histograms].
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in 1:2) {
#'   log_event(weights = summary_histogram(rnorm(100), buckets = 3))
#' })
#' read_histograms(logdir)
#' @export
read_histograms <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL,
                            purge = TRUE) {
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_existing_path(logdir)
  rows <- locate_values(path, "histogram", runs, tags, purge)
  buckets <- read_buckets(rows)
  warn_undecodable(take(rows, is.na(buckets$sizes)))
  sizes <- replace(buckets$sizes, is.na(buckets$sizes), 0L)

  # Strings come last: an allocation may start a collection, which would walk all of them.
  columns <- rev(lapply(rev(rows[point_identity]), rep.int, sizes))
  columns <- c(columns, buckets[bucket_columns])
  with_origin(new_data_frame(columns, "tfevents_histograms"), path)
}

bucket_columns <- c("lower", "upper", "count")

# For a view: a row for each histogram of such a table, with a list of its `buckets`.
current_histograms <- function(table, arg) {
  columns <- c(point_identity, bucket_columns)
  if (!is.data.frame(table) || !all(columns %in% names(table))) {
    stop_argument(arg, "all the columns that `read_histograms()` gives", table)
  }
  rows <- as_points_table(table, columns, arg)
  ids <- row_ids(rows[point_identity]) # two that share even their time count as one
  histograms <- new_data_frame(take(rows[point_identity], !duplicated(ids)))
  histograms$id <- seq_len(nrow(histograms))
  histograms <- current_points(histograms, names(histograms), arg)

  by_edge <- order(rows$lower, rows$upper, method = "radix")
  buckets <- split_rows(take(rows[bucket_columns], by_edge), ids[by_edge])
  c(histograms, list(buckets = unname(buckets[histograms$id])))
}

# The quantiles that views draw as bands.
band_levels <- c(min = 0, p05 = 0.05, p25 = 0.25, median = 0.5, p75 = 0.75, p95 = 0.95, max = 1)

# A matrix with a row for each of current_histograms(), and a column for each probability.
histogram_quantiles <- function(histograms, probabilities) {
  columns <- lapply(bucket_columns, gather, values = histograms$buckets)
  sizes <- lengths(lapply(histograms$buckets, `[[`, "count"))
  .Call(ffi_bucket_quantiles, columns[[1]], columns[[2]], columns[[3]], sizes, probabilities)
}
