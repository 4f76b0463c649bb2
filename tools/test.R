# Runs the tests against the installed package: Rscript tools/test.R [FILES [BUT_NOT]]
# Both are regular expressions for what follows "test-" in the names of the files.

patterns <- c(commandArgs(trailingOnly = TRUE), "", "")
filter <- sprintf("^(?=.*(%s))", patterns[[1]])
if (nzchar(patterns[[2]])) {
  filter <- sprintf("%s(?!.*(%s))", filter, patterns[[2]])
}
results <- testthat::test_dir(
  "tests/testthat",
  filter = filter, perl = TRUE,
  reporter = if (!isatty(stdout())) "summary",
  package = "tfevents", load_package = "installed", stop_on_failure = FALSE
)

outcomes <- unlist(lapply(results, `[[`, "results"), recursive = FALSE)
of_kind <- function(...) Filter(function(x) inherits(x, paste0("expectation_", c(...))), outcomes)
passed <- length(of_kind("success"))
failed <- length(of_kind("failure", "error"))
skips <- vapply(of_kind("skip"), conditionMessage, "")

# CI installs everything but torch's native library, so any other skip hides a broken set-up.
# The run under sanitizers leaves tests out on purpose.
if (Sys.getenv("CI") == "true" && Sys.getenv("TFEVENTS_TEST_SANITIZED") != "true") {
  allowed <- grepl("real tensors", skips, fixed = TRUE)
  cat(sprintf("CI does not allow this skip. %s\n", skips[!allowed]), sep = "")
  failed <- failed + sum(!allowed)
  skips <- skips[allowed]
}

cat(sprintf("%d passed, %d failed, %d skipped\n", passed, failed, length(skips)))
quit(status = as.integer(failed > 0 || passed == 0))
