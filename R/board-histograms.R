# A series of histograms, for the page to draw: `bands` of quantiles over all its steps, and
# `ridges` with the buckets of some of them.

histograms_content <- function(series, most_ridges = 30, most_bands = 1000) {
  points <- series$points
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
    ridges_content(take(points, ridges)),
    list(problem = histograms_problem(bands))
  )
}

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

# Each ridge keeps its own buckets. Of more than `most`, each `merged` neighbours become one.
ridges_content <- function(rows, most = 200) {
  buckets <- read_buckets(rows)
  sizes <- buckets$sizes
  merged <- pmax(1, ceiling(sizes / most))
  is_first <- (sequence(sizes) - 1) %% rep(merged, sizes) == 0
  is_last <- c(is_first[-1], TRUE)[seq_along(is_first)]
  list(
    ridges = pack_table(list(step = rows$step, size = ceiling(sizes / merged), merged = merged)),
    buckets = pack_table(list(
      lower = buckets$lower[is_first], upper = buckets$upper[is_last],
      count = c(rowsum(buckets$count, cumsum(is_first)))
    ))
  )
}
