# A leaderboard of 1,000 trials of 1,000 points, beside reading their scalars.

logdir <- scratch_path()
grid <- expand.grid(lr = 10^-(1:10), width = 2^(1:10), optimizer = letters[1:10])
for (i in seq_len(nrow(grid))) {
  with_trial(logdir, grid[i, ], log_history(data.frame(step = 1:1000, loss = runif(1000))))
}
time <- fastest(scalars = read_scalars(logdir), trials = read_trials(logdir, "loss"), times = 9)
against <- sprintf("read_scalars() (%s)", format_time(time[["scalars"]]))
report("read_trials(), 1,000 x 1,000", time[["trials"]] / time[["scalars"]], against, at_most = 2)
