test_that("names sort by the numbers in them", {
  sorted <- c(".", "a", "fold1/seed2", "fold1/seed10", "fold02/seed1", "fold10/seed1")
  sorted <- c(sorted, "layer.2", "layer.10", "lr=0.03", "lr=0.18", "lr=0.2", "lr=10")
  expect_equal(sort_names(c(rev(sorted), sorted)), sorted)
})
