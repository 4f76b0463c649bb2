source("../testthat/helper-scripts.R", local = TRUE)

cell_runner <- normalizePath("../../tools/run_cells.py")

kernels <- list(
  ark = c(
    "ark", "--connection_file", "{connection_file}", "--session-mode", "console",
    "--log", tempfile()
  ),
  IRkernel = c("R", "--no-echo", "-e", "IRkernel::main()", "--args", "{connection_file}")
)

# Runs each string as a cell, in the working directory, and then ends R. Returns the `status` of
# each, and what was `shown`.
run_cells <- function(kernel, cells) {
  file <- withr::local_tempfile(lines = jsonlite::toJSON(cells))
  ran <- processx::run("python", c(cell_runner, file, kernels[[kernel]]), timeout = 120)
  jsonlite::fromJSON(ran$stdout)
}

statuses <- function(logdir = "logs") {
  trials <- read_trials(logdir)
  named(trials$status, trials$run)
}
