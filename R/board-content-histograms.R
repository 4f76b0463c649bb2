# A series of histograms, for the page to draw: `bands` of quantiles over all its steps, and
# `ridges` with the buckets of some of them.

histograms_content <- function(points, most_ridges = 30, most_bands = 1000, most_buckets = 2000) {
  count <- length(points$step)
  # A few megabytes at a time.
  pieces <- lapply(split_rows(points, cumsum(points$size) %/% 4e6), measure_histograms)
  bands <- gather_columns(pieces, c("step", names(band_levels), "repeats", "isValid"))

  # A blow-up is in the outline of an end, and the widest step is always a ridge.
  ids <- rep.int(1L, count)
  is_banded <- is_in_outline(ids, bands$min, most_bands %/% 2) |
    is_in_outline(ids, bands$max, most_bands %/% 2)
  valid <- which(bands$isValid)
  widest <- which.max(bands$max / 2 - bands$min / 2)
  ridges <- sort(union(valid[spread_positions(length(valid), most_ridges)], widest))
  c(
    list(bands = pack_table(take(bands[c("step", names(band_levels))], is_banded))),
    ridges_content(take(points, ridges), most_buckets),
    list(problem = histograms_problem(bands))
  )
}

# As bind_tables(), for tables that may be NULL, or none.
gather_columns <- function(tables, columns) named(lapply(columns, gather, values = tables), columns)

measure_histograms <- function(rows) {
  repeats <- count_repeats(read_payloads(rows))
  is_read <- repeats <= limit("repeats")
  buckets <- read_buckets(take(rows, is_read))
  is_valid <- replace(is_read, is_read, !is.na(buckets$sizes))
  sizes <- buckets$sizes[!is.na(buckets$sizes)]
  quantiles <- matrix(NaN, length(repeats), length(band_levels))
  quantiles[is_valid, ] <- .Call(
    ffi_bucket_quantiles, buckets$lower, buckets$upper, buckets$count, sizes, band_levels
  )
  columns <- named(asplit(quantiles, 2), names(band_levels))
  c(list(step = rows$step, repeats = repeats, isValid = is_valid), columns)
}

histograms_problem <- function(bands) {
  if (all(bands$isValid)) {
    return(NULL)
  }
  first <- which.min(bands$isValid)
  repeats <- bands$repeats[[first]]
  sprintf(
    "%s left out, first at step %s. %s",
    count_of(sum(!bands$isValid), "step"), format_step(bands$step[[first]]),
    if (repeats > limit("repeats")) expansion_words(repeats) else "It is not a valid histogram."
  )
}

# A ridge whose counts are shared out over equal buckets also has those that were `stored`, for
# zooming in.
ridges_content <- function(rows, most) {
  buckets <- read_buckets(rows)
  ridge <- factor(rep(seq_along(rows$step), buckets$sizes), seq_along(rows$step))
  logged <- split_rows(buckets[bucket_columns], ridge)
  ridges <- lapply(logged, ridge_buckets, most = 200)
  is_shared <- as.logical(gather(ridges, "isShared"))
  stored <- lapply(logged[is_shared], filled_buckets, most)
  sizes <- function(tables) lengths(lapply(tables, `[[`, "count"))
  about <- list(
    step = rows$step, size = sizes(ridges), isCut = gather(ridges, "isCut"),
    storedSize = replace(integer(length(ridges)), is_shared, sizes(stored))
  )
  list(
    ridges = pack_table(about), buckets = pack_table(gather_columns(ridges, bucket_columns)),
    stored = pack_table(gather_columns(stored, bucket_columns))
  )
}

# Those that have a count. Neighbours are joined if there are more than `most`.
filled_buckets <- function(buckets, most) {
  buckets <- take(buckets, Reduce(`&`, lapply(buckets, is.finite)) & buckets$count > 0)
  joined <- (seq_along(buckets$count) - 1) %/% ceiling(length(buckets$count) / most)
  list(
    lower = buckets$lower[!duplicated(joined)],
    upper = buckets$upper[!duplicated(joined, fromLast = TRUE)],
    count = c(rowsum(buckets$count, joined))
  )
}
