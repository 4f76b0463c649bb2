# Fails unless the log of R CMD check is clean: Rscript tools/verdict.R 00check.log

found <- tools::check_packages_in_dir_details(logs = commandArgs(trailingOnly = TRUE))

# The incoming check always names the maintainer, and the newest R builds no vignettes. Anything
# more that it says counts.
usual <- "^Maintainer: [^\n]*(\\s+Package has a VignetteBuilder field but no prebuilt[^\n]*)?$"
only_usual <- found$Check == "CRAN incoming feasibility" & grepl(usual, trimws(found$Output))
# The enhanced packages have a stage of their own. Before R 4.5, their absence is a note.
only_enhanced <- found$Check == "package dependencies" &
  grepl("^Packages? which this enhances but not available for checking:[^:]*$", found$Output)
# Stages share the machine, so only an example's processor time says that it is slow.
only_waited <- found$Check == "examples" & vapply(found$Output, FUN.VALUE = TRUE, function(note) {
  startsWith(note, "Examples with CPU") &&
    all(rowSums(utils::read.table(text = note, skip = 1)[c("user", "system")]) <= 5)
})
is_excused <- only_usual | only_enhanced | only_waited
problems <- found[!found$Status %in% c("OK", "INFO", "SKIPPED") & !is_excused, ]

if (nrow(problems) > 0) {
  print(problems)
  quit(status = 1)
}
cat("R CMD check is clean on", R.version.string, "\n")
