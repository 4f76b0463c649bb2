# Fails unless the log of R CMD check is clean: Rscript tools/verdict.R 00check.log

found <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))

# The incoming check always names the maintainer; anything more that it says counts.
only_maintainer <- found$Check == "CRAN incoming feasibility" &
  grepl("^Maintainer: [^\n]*$", trimws(found$Output))
problems <- found[!found$Status %in% c("OK", "INFO", "SKIPPED") & !only_maintainer, ]

if (nrow(problems) > 0) {
  print(problems)
  quit(status = 1)
}
cat("R CMD check is clean on", R.version.string, "\n")
