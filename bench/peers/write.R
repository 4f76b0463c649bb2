# Times whichever tfevents comes first on the library path: ours, or CRAN's.
# Rscript write.R <directory of inputs> <calls>. Prints a work and its seconds on each line.

library(tfevents)

arguments <- commandArgs(trailingOnly = TRUE)
calls <- as.integer(arguments[[2]])
numbers <- readBin(file.path(arguments[[1]], "numbers"), "double", 1e7)
pixels <- as.integer(readBin(file.path(arguments[[1]], "pixels"), "raw", 512 * 512 * 3))
image <- aperm(array(pixels / 255, c(3, 512, 512, 1)))

# Both packages have handed a call's data to the system when it returns.
measure <- function(work, count, log) {
  rounds <- replicate(3, with_logdir(tempfile(), {
    gc()
    start <- Sys.time()
    for (step in seq_len(count)) log(step)
    as.double(Sys.time() - start, units = "secs") / count
  }))
  cat(work, min(rounds), "\n")
}

x <- 0.1
measure("scalar", calls, function(step) log_event(loss = x, step = step))
measure("ten", calls / 10, function(step) {
  log_event(a = x, b = x, c = x, d = x, e = x, f = x, g = x, h = x, i = x, j = x, step = step)
})
measure("histogram", 3, function(step) log_event(h = summary_histogram(numbers), step = step))
measure("image", 10, function(step) log_event(image = summary_image(image), step = step))
