# Checks the installed package against the sources of a release: Rscript tools/released.R DIRECTORY
# It must have the release's exports, and run its examples without an error or a warning.

release <- normalizePath(commandArgs(trailingOnly = TRUE)[[1]])
library(tfevents)
setwd(release)
grDevices::pdf(NULL)

exports <- parseNamespaceFile(basename(release), dirname(release))$exports
lost <- setdiff(exports, getNamespaceExports("tfevents"))
failures <- sprintf("%s() is no longer exported", lost)

scripts <- character()
for (page in list.files("man", "[.]Rd$", full.names = TRUE)) {
  script <- sub("[.]Rd$", ".R", page)
  tools::Rd2ex(page, script)
  scripts <- c(scripts, script[file.exists(script)])
}
for (script in scripts) {
  fail <- function(condition) failures <<- c(failures, paste(script, conditionMessage(condition)))
  tryCatch(
    suppressMessages(utils::capture.output(source(script, local = new.env(), print.eval = TRUE))),
    error = fail, warning = fail
  )
}

writeLines(failures)
cat(sprintf("Ran the examples of %d help pages; %d failures\n", length(scripts), length(failures)))
quit(status = as.integer(length(failures) > 0 || length(scripts) == 0))
