test_that("thinning keeps ends, extremes and gaps, within its limit", {
  withr::local_seed(1)
  for (i in 1:50) {
    sizes <- sample(2000, 3)
    most <- sample(5:300, 1)
    ids <- rep(1:3, sizes)
    values <- rcauchy(length(ids))
    values[sample(length(ids), 3)] <- c(NaN, Inf, -Inf)
    is_kept <- is_in_outline(ids, values, most)
    landmarks <- function(x) list(x[1], x[length(x)], range(0, x, finite = TRUE), all(is.finite(x)))
    expect_equal(
      lapply(split(values[is_kept], ids[is_kept]), landmarks), lapply(split(values, ids), landmarks)
    )
    expect_true(all(tabulate(ids[is_kept]) <= most, is_kept[sizes[ids] <= most]))
  }
})

test_that("the only NaN and the only infinities all survive thinning, in every view and a copy", {
  withr::local_seed(1)
  for (odd in list(c(Inf, NaN), c(NaN, Inf), c(-Inf, Inf, NaN))) {
    logdir <- local_test_logdir()
    values <- replace(rnorm(40000), 20000 + seq_along(odd), odd)
    log_history(data.frame(step = seq_along(values), loss = values))
    expect_whole <- function(thinned, most) {
      expect_identical(thinned[!is.finite(thinned)], odd)
      expect_identical(range(thinned, finite = TRUE), range(values, finite = TRUE))
      expect_lte(length(thinned), most)
    }
    board <- read_whole_board(new_board(as_path(logdir)))
    for (most in c(7, 8, 100)) {
      expect_whole(unpack_numbers(curves_content(board, board$shown, most)$value), most)
      copy <- suppressMessages(copy_logdir(logdir, withr::local_tempfile(), max_points = most))
      expect_whole(read_scalars(copy)$value, most)
    }
    points <- list(series = rep(1L, length(values)), y = values)
    expect_whole(thin_points(points, is.finite)$y, most_in_curve)
  }
})
