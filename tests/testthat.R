library(testthat)
library(tfevents)

test_check("tfevents")
