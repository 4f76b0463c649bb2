# log_history() beside write.csv() of the same frame.

local({
  history <- data.frame(step = seq_len(1e5), metric = matrix(runif(1e6), ncol = 10))
  directory <- scratch_path()
  times <- fastest(
    ours = with_logdir(new_logdir(directory), log_history(history)),
    csv = write.csv(history, file.path(directory, "history.csv"))
  )
  close_logdir(directory)
  unlink(directory, recursive = TRUE)
  report("log_history(), 1e6 points", times[["ours"]] / times[["csv"]], "write.csv()", at_most = 1)
})
