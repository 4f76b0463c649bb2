# What the benchmarks share. Only ratios within one run mean anything on a shared machine.

library(tfevents)

seconds <- function(code) {
  gc()
  start <- Sys.time()
  code
  as.double(Sys.time() - start, units = "secs")
}

# The best time of each named expression, in seconds. They take turns, so that a busy moment slows
# them alike.
fastest <- function(..., times = 5) {
  env <- parent.frame()
  jobs <- lapply(as.list(substitute(list(...)))[-1], function(code) {
    compiler::cmpfun(eval(call("function", NULL, code), env))
  })
  rounds <- lapply(seq_len(times), function(i) vapply(jobs, function(job) seconds(job()), 1))
  do.call(pmin, rounds)
}

# One line of the table. `against` names what the ratio is a multiple of.
report <- function(work, ratio, against, at_most = NULL, at_least = NULL) {
  target <- if (!is.null(at_most)) {
    sprintf("at most %g%s", at_most, if (ratio > at_most) ": MISSED" else "")
  } else if (!is.null(at_least)) {
    sprintf("at least %g%s", at_least, if (ratio < at_least) ": MISSED" else "")
  }
  figure <- format(signif(ratio, 3), scientific = FALSE)
  cat(sprintf("%-46s %7s x %-44s %s\n", work, figure, against, paste0("", target)))
}

format_time <- function(seconds) {
  unit <- findInterval(seconds, c(1e-3, 1)) + 1
  paste(signif(seconds * c(1e6, 1e3, 1)[unit], 3), c("us", "ms", "s")[unit])
}

scratch_path <- function() tempfile("bench")

# A logdir of `points` scalars in all, in ten tags, spread over `runs` runs.
scalar_logdir <- function(points, runs = 1) {
  logdir <- scratch_path()
  steps <- seq_len(points / runs / 10)
  history <- data.frame(step = steps, metric = matrix(runif(points / runs), ncol = 10))
  with_logdir(logdir, for (run in seq_len(runs)) log_history(history, run = paste0("run", run)))
  close_logdir(logdir)
  logdir
}

# The lines that Rscript prints, with `libraries` searched first.
rscript <- function(arguments, libraries = character()) {
  search_path <- paste(c(libraries, .libPaths()), collapse = .Platform$path.sep)
  system2(
    file.path(R.home("bin"), "Rscript"), shQuote(arguments),
    stdout = TRUE, env = paste0("R_LIBS=", shQuote(search_path))
  )
}

# By how many bytes the code raises the peak memory of a fresh R, after `first` ran. Linux only.
peak_growth <- function(code, first = NULL) {
  script <- tempfile(fileext = ".R")
  writeLines(con = script, deparse(bquote({
    library(tfevents)
    peak <- function() {
      line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
      1024 * as.double(gsub("[^0-9]", "", line))
    }
    .(first)
    before <- peak()
    result <- .(code)
    cat(peak() - before)
  })))
  as.double(rscript(script))
}

has_peak_memory <- file.exists("/proc/self/status")
