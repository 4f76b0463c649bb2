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

# Ten tags as a training logs them. The readers diagnose a loss, and would skip a made-up name.
training_history <- function(steps) {
  tags <- c("loss", "accuracy", "lr", "grad_norm", "auc", "f1", "precision", "recall", "mae", "r2")
  values <- 1 / sqrt(steps) + matrix(runif(10 * length(steps), max = 0.05), ncol = 10)
  data.frame(step = steps, stats::setNames(as.data.frame(values), tags))
}

# A logdir of `points` scalars in all, in ten tags, spread over `runs` runs.
scalar_logdir <- function(points, runs = 1) {
  logdir <- scratch_path()
  history <- training_history(seq_len(points / runs / 10))
  with_logdir(logdir, for (run in seq_len(runs)) log_history(history, run = paste0("run", run)))
  close_logdir(logdir)
  logdir
}

# A sweep. Each fold of a trial logs five tags of 100 points to `train`, and five to `valid`. Every
# fiftieth trial is resumed from step 91.
sweep_logdir <- function(trials, folds = 1) {
  logdir <- scratch_path()
  train <- function(steps) {
    for (run in c("train", "valid")) log_history(training_history(steps)[1:6], run = run)
  }
  for (i in seq_len(trials)) {
    hparams <- list(lr = 10^-(i %% 5), width = i %/% 5, optimizer = "adam")
    with_trial(logdir, hparams, record = FALSE, {
      for (fold in seq_len(folds)) train(1:100)
      if (i %% 50 == 0) {
        suppressMessages(resume_logdir(91))
        train(91:100)
      }
    })
  }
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
