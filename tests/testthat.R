library(testthat)
library(tfevents)

results <- test_check("tfevents")

# CI installs everything but torch's native library, so any other skip hides a broken set-up.
if (Sys.getenv("CI") == "true" && nzchar(Sys.getenv("TFEVENTS_TEST_PYTHON"))) {
  outcomes <- unlist(lapply(results, `[[`, "results"), recursive = FALSE)
  skipped <- Filter(function(x) inherits(x, "expectation_skip"), outcomes)
  skips <- vapply(skipped, conditionMessage, "")
  unexpected <- skips[!grepl("real tensors", skips, fixed = TRUE)]
  if (length(unexpected) > 0) {
    stop("CI does not allow these skips:\n", paste(unexpected, collapse = "\n"))
  }
}
