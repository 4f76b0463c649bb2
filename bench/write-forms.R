# The other everyday ways to log, beside a plain scalar.

calls <- 5000
three <- c(a = 0.1, b = 0.2, c = 0.3)
took <- as.difftime(0.1, units = "mins")
numbers <- rnorm(100)
result <- as.list(three)
probe <- metric_logger(scratch_path(), "tensorboard")
to_events <- metric_logger(scratch_path(), "tensorboard")
to_csv <- metric_logger(scratch_path(), "csv")

with_logdir(scratch_path(), time <- fastest(
  times = 25,
  plain = for (i in seq_len(calls)) log_event(loss = 0.1),
  "A named vector of three" = for (i in seq_len(calls)) log_event(each = three),
  "A difftime" = for (i in seq_len(calls)) log_event(took = took),
  "summary_scalar()" = for (i in seq_len(calls)) log_event(loss = summary_scalar(0.1)),
  "summary_histogram() of 100 values" = for (i in seq_len(calls)) {
    log_event(weights = summary_histogram(numbers))
  },
  "record_metrics()" = for (i in seq_len(calls)) record_metrics(probe, loss = 0.1),
  "log_result() of three values" = for (i in seq_len(calls)) log_result(result),
  "Record and dump to TensorBoard" = for (i in seq_len(calls)) {
    dump_metrics(record_metrics(to_events, loss = 0.1), i)
  },
  "Record and dump to CSV" = for (i in seq_len(calls)) {
    dump_metrics(record_metrics(to_csv, loss = 0.1), i)
  }
))
against <- sprintf("log_event(loss = 0.1) (%s)", format_time(time[["plain"]] / calls))
targets <- c(2, 3, 3, 3.5, 2, 4, 8, 25)
for (i in seq_along(targets)) {
  report(names(time)[[i + 1]], time[[i + 1]] / time[["plain"]], against, at_most = targets[[i]])
}
