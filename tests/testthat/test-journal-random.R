test_that("the seed of R's generator is found after any number of draws", {
  withr::local_seed(1)
  for (case in split(data.frame(seed = sample(2e9, 20) - 1e9, draws = (0:19)^4), 1:20)) {
    set.seed(case$seed)
    stats::runif(case$draws)
    expect_equal(.Call(ffi_twister_seed, .Random.seed[-(1:2)]), case$seed)
  }
})

test_that("a trial leaves the random numbers as they were", {
  local_project()
  withr::local_seed(1)
  writeLines("drawn <- runif(1)", "train.R")
  with_trial("logs", list(), source("train.R", local = TRUE))
  expect_equal(drawn, withr::with_seed(1, stats::runif(1)))

  rm(".Random.seed", envir = globalenv())
  writeLines("1", "train.R")
  with_trial("logs", list(), source("train.R", local = TRUE))
  expect_null(random_seed())
})
