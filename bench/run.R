# Runs the benchmarks, from the root of the checkout: Rscript bench/run.R [regex of file names]

source("bench/measure.R")

files <- setdiff(list.files("bench", "[.]R$"), c("run.R", "measure.R"))
files <- grep(c(commandArgs(trailingOnly = TRUE), "")[[1]], files, value = TRUE)
for (file in files) {
  cat("\n#", file, "\n")
  set.seed(1)
  source(file.path("bench", file), local = new.env())
  close_logdir()
  unlink(list.files(tempdir(), full.names = TRUE), recursive = TRUE)
}
