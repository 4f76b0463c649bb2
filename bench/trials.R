# A leaderboard of 1,000 trials of 1,000 points, beside reading their scalars.

logdir <- scratch_path()
grid <- expand.grid(lr = 10^-(1:10), width = 2^(1:10), optimizer = letters[1:10])
for (i in seq_len(nrow(grid))) {
  with_trial(logdir, grid[i, ], log_history(data.frame(step = 1:1000, loss = runif(1000))))
}
time <- fastest(scalars = read_scalars(logdir), trials = read_trials(logdir, "loss"), times = 9)
against <- sprintf("read_scalars() (%s)", format_time(time[["scalars"]]))
report("read_trials(), 1,000 x 1,000", time[["trials"]] / time[["scalars"]], against, at_most = 2)

# A sweep of 1,000 short trials in a repository with changes, with and without their record. Each
# round is a new process, so that it pays for running git.
project <- scratch_path()
dir.create(project)
git <- function(...) system2("git", c("-C", shQuote(project), ...), stdout = FALSE)
script <- file.path(project, "sweep.R")
writeLines("# empty", script)
git("init -q")
git("add sweep.R")
git("-c user.name=a -c user.email=a@example.org commit -q -m first")
writeLines(con = script, deparse(quote({
  library(tfevents)
  logdir <- tempfile()
  cat(sep = "", "\n", system.time(for (i in 1:1000) {
    with_trial(logdir, list(i = i), record = as.logical(commandArgs(TRUE)), {
      for (step in 1:10) log_event(loss = 1 / step)
      cat(".")
    })
  })[["elapsed"]])
})))
sweep <- function(record) {
  directory <- setwd(project)
  on.exit(setwd(directory))
  as.double(utils::tail(rscript(c(script, record)), 1))
}
time <- apply(replicate(3, c(sweep(TRUE), sweep(FALSE))), 1, min)
against <- sprintf("record = FALSE (%s)", format_time(time[[2]]))
report("1,000 short trials, recorded", time[[1]] / time[[2]], against, at_most = 1.5)
