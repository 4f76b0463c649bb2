test_that("names sort by the numbers in them", {
  sorted <- c(".", "a", "fold1/seed2", "fold1/seed10", "fold02/seed1", "fold10/seed1")
  sorted <- c(sorted, "layer.2", "layer.10", "lr=0.03", "lr=0.18", "lr=0.2", "lr=10")
  expect_equal(sort_names(c(rev(sorted), sorted)), sorted)
})

test_that("rows are numbered and matched as their pasted cells are", {
  withr::local_seed(1)
  accents <- c("\u00e9", iconv("\u00e9", "UTF-8", "latin1"))
  pools <- list(c("a", NA, accents), c(1L, -1L, NA), c(0, -0, NaN, NA), c(TRUE, NA), factor(1:2))
  key <- function(table) do.call(paste, unname(table))
  for (case in 1:100) {
    columns <- setNames(sample(pools, 3), c("a", "b", "c"))
    rows <- lapply(columns, sample, sample(0:20, 1), replace = TRUE)
    others <- lapply(columns, sample, sample(0:20, 1), replace = TRUE)
    expect_identical(row_ids(rows), match(key(rows), unique(key(rows))))
    expect_identical(match_rows(rows, others), match(key(rows), key(others)))
  }
  expect_identical(row_ids(list(), 2), c(1L, 1L))
})
