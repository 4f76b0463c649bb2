# Checks that an older release reads what the installed package writes:
# Rscript tools/released-reader.R LIBRARY

library(tfevents)
source("tests/testthat/helper-every-kind.R")

logdir <- tempfile()
with_logdir(logdir, {
  log_every_kind()
  log_event(exact = list(a = 0.1, b = 10000000.4, c = -1e-300), step = 1)
})

read_all <- function(logdir) {
  options(warn = 2)
  events <- tfevents::collect_events(logdir, type = "summary")
  # Releases differ in which points they take a resume to replace, but not in what is stored.
  scalars <- tfevents::read_scalars(logdir, purge = FALSE)
  list(
    path = find.package("tfevents"), scalars = as.data.frame(scalars),
    values = tfevents::value(events$summary[events$plugin != "scalars"], as_list = TRUE),
    problems = nrow(tfevents::check_logdir(logdir))
  )
}
older_library <- commandArgs(trailingOnly = TRUE)[[1]]
older <- callr::r(read_all, list(logdir), libpath = c(older_library, .libPaths()))
current <- read_all(logdir)

floats <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)
places <- c("run", "tag", "step", "wall_time")
stopifnot(
  older$path != current$path, older$problems == 0,
  identical(as.list(older$scalars[places]), as.list(current$scalars[places])),
  identical(floats(older$scalars$value), floats(current$scalars$value)),
  identical(older$values, current$values)
)
cat("The release reads", nrow(older$scalars), "scalars and", length(older$values), "other values\n")
