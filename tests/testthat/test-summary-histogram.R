buckets_of <- function(x, ...) value(summary_histogram(x, ...))

# The definition, the slow way.
expect_right_histogram <- function(x, buckets = 30) {
  histogram <- suppressWarnings(buckets_of(x, buckets = buckets))
  finite <- x[is.finite(x)]
  edges <- c(histogram$lower, histogram$upper[[buckets]])
  bucket <- pmin(findInterval(finite, edges), buckets)
  expect_true(
    all(is.finite(edges)) && identical(histogram$upper, edges[-1]) &&
      identical(range(edges), as.double(range(finite)) + 0) &&
      identical(histogram$count, as.double(tabulate(bucket, buckets))),
    label = sprintf("%d buckets over %s", buckets, toString(range(finite)))
  )
}

test_that("buckets equal TensorFlow's for the same numbers", {
  numbers <- c(-2, -1, -1, 0, 0, 0, 0.5, 1, 1, 3)
  events <- collect_events(fixture("tensorflow"), type = "summary")
  theirs <- function(tag) value(events$summary[events$tag == tag][1])
  expect_identical(buckets_of(numbers, buckets = 5), theirs("weights"))
  expect_identical(buckets_of(c(2, 2, 2), buckets = 3), theirs("constant"))
  expect_identical(buckets_of(double(), buckets = 3), theirs("empty"))
})

test_that("every finite value lies within its bucket, whatever the range", {
  withr::local_seed(1)
  most <- .Machine$double.xmax
  ranges <- list(
    c(0, 1), c(-1e308, 1e308), c(-most, most), c(1e308, most), c(0, 5e-324), c(-3e-320, 1e-310),
    c(1, 1 + 2e-16), c(1, 1 + 1e-13), c(1e15, 1e15 + 7), c(-0.1, 0.2), c(-1e-300, 1e300),
    c(0, 1e-305)
  )
  for (range in ranges) {
    for (buckets in c(1, 2, 7, 30, 1000)) {
      share <- c(0, 1, runif(2000), sample(0:buckets, 1100, TRUE) / buckets)
      x <- range[[1]] * (1 - share) + range[[2]] * share
      # The edges themselves, and their neighbours, are where rounding would show.
      edges <- suppressWarnings(buckets_of(x, buckets = buckets))$lower[-1]
      expect_right_histogram(c(x, edges, edges * (1 - 2e-16), edges * (1 + 2e-16)), buckets)
    }
  }
  for (i in 1:100) {
    x <- rnorm(sample(3000, 1), rnorm(1) * 10^runif(1, -20, 20), 10^runif(1, -20, 20))
    expect_right_histogram(x, sample(200, 1))
  }
})

test_that("integers, logicals, arrays and sequences are counted", {
  skip_if_not_installed("bit64")
  expect_equal(buckets_of(c(0, 1, 1), buckets = 2)$count, c(1, 2))
  expect_equal(buckets_of(c(TRUE, FALSE, TRUE), buckets = 2)$count, c(1, 2))
  expect_equal(buckets_of(bit64::as.integer64(c(0, 1, 1)), buckets = 2)$upper, c(0.5, 1))
  expect_right_histogram(c(-.Machine$integer.max, 0L, .Machine$integer.max))
  expect_right_histogram(array(seq_len(3000), c(10, 10, 30)))
  expect_right_histogram(as.double(1:3000000))
})

test_that("values that are not finite are left out, with a warning that counts them", {
  x <- c(NA, 1, NaN, Inf, 2, -Inf, rep(1.5, 2000))
  expect_warning(histogram <- buckets_of(x), "Left 4 ", class = "tfevents_warning_non_finite")
  expect_equal(sum(histogram$count), 2002)
  expect_right_histogram(x)
  expect_warning(histogram <- buckets_of(c(NA, 3L)), "Left 1 ")
  expect_equal(sum(histogram$count), 1)
  expect_warning(histogram <- buckets_of(rep(NaN, 16)), "Left 16 ")
  expect_true(all(histogram == 0))
})

test_that("the input is neither copied nor expanded", {
  peak_cells <- function(code) {
    before <- gc(reset = TRUE)[["Vcells", "used"]]
    code
    gc()[["Vcells", "max used"]] - before
  }
  for (x in list(runif(2e6), matrix(1L, 2000, 1000), rep(TRUE, 2e6), 1:2e7)) {
    expect_lt(peak_cells(summary_histogram(x)), 2e5)
  }
})

test_that("a hist() result is used as it is", {
  ready <- hist(c(1, 2, 2, 9), breaks = c(0, 1.5, 10), plot = FALSE)
  expect_equal(
    buckets_of(ready), data.frame(lower = c(0, 1.5), upper = c(1.5, 10), count = c(1, 3))
  )
  ready$breaks[[1]] <- -Inf
  expect_error(summary_histogram(ready), "finite", class = "tfevents_error_argument")
})

test_that("bad data and bucket counts are refused", {
  for (data in list("a", factor(1), list(1), NULL, mtcars, raw(4), 1i)) {
    expect_error(summary_histogram(data), "`data`", class = "tfevents_error_argument")
  }
  for (buckets in list(-1, 1.5, NA, 100001, 1e12, "a", 1:2)) {
    expect_error(
      summary_histogram(1, buckets = buckets), "`buckets`.*100000", class = "tfevents_error"
    )
  }
  expect_equal(nrow(buckets_of(1:2, buckets = 100000)), 100000)
})

test_that("both loaders serve extreme histograms", {
  logdir <- local_test_logdir()
  inputs <- list(
    empty = double(), constant = c(2, 2), wide = c(-1e308, 0, 1e308), tiny = c(0, 5e-324)
  )
  log_event(lapply(inputs, summary_histogram, buckets = 4))
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    for (tag in names(inputs)) {
      served <- json_numbers(rows_where(rows, tag = tag)[[1]]$value)
      expect_identical(served, as.vector(t(buckets_of(inputs[[tag]], buckets = 4))))
    }
  }
})

test_that("a list is refused with both cures", {
  expect_refused(summary_histogram(list(1, 2)), "lapply.data, summary_histogram.*unlist")
  expect_refused(summary_histogram(list(stand_in(1))), "torch_cat")
})

test_that("a tensor's float32 bytes count as their numbers do, at any length", {
  withr::local_seed(1)
  count_bytes <- function(x) count_in_buckets(list(writeBin(x, raw(), size = 4)), 30)
  # The bytes are converted 1,024 numbers at a time.
  for (size in c(1, 1023, 1024, 1025, 2048, 5000)) {
    x <- float32(rnorm(size))
    expected <- count_in_buckets(list(x), 30)
    expect_identical(count_bytes(x), expected)
    expect_warning(counted <- count_bytes(c(NaN, x, Inf)), "Left 2 ")
    expect_identical(counted, expected)
  }
})
