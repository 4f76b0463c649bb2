# Logging, beside the least that R can do to get a line into a file.

calls <- 1e5
x <- 0.1
line <- paste0(strrep("x", 49), "\n")
connection <- file(scratch_path(), "w")

with_logdir(scratch_path(), {
  time <- fastest(
    line = for (i in seq_len(calls)) {
      cat(line, file = connection)
      flush(connection)
    },
    one = for (i in seq_len(calls)) log_event(loss = x),
    ten = for (i in seq_len(calls)) {
      log_event(
        train = list(a = x, b = x, c = x, d = x, e = x),
        valid = list(a = x, b = x, c = x, d = x, e = x)
      )
    }
  ) / calls
  against <- sprintf("cat(); flush() (%s)", format_time(time[["line"]]))
  report("log_event(loss = x)", time[["one"]] / time[["line"]], against, at_most = 1.5)
  report("Ten scalars in two runs", time[["ten"]] / time[["line"]], against, at_most = 3)

  numbers <- rnorm(1e7)
  time <- fastest(sum = sum(numbers), log = log_event(h = summary_histogram(numbers)), times = 15)
  against <- sprintf("sum() (%s)", format_time(time[["sum"]]))
  report("Histogram of 1e7 doubles", time[["log"]] / time[["sum"]], against, at_most = 1)
})
close(connection)

if (has_peak_memory) {
  growth <- peak_growth(
    first = quote({
      set_default_logdir(tempfile())
      for (i in seq_len(1e6)) log_event(loss = 0.1)
    }),
    quote(for (i in seq_len(1e7)) log_event(loss = 0.1))
  )
  report("Memory growth over 1e7 more calls", growth / 1e6, "1 MB", at_most = 1)
}
