# The report of a million points, beside reading them.

file <- tempfile(fileext = ".html")
for (runs in c(1, 1000)) {
  logdir <- scalar_logdir(1e6, runs = runs)
  time <- fastest(read = read_scalars(logdir), report = html_report(logdir, file), times = 3)
  what <- sprintf("html_report(), 1e6 rows in %d runs", runs)
  against <- sprintf("read_scalars() (%s)", format_time(time[["read"]]))
  report(what, time[["report"]] / time[["read"]], against, at_most = 10)
  report("  its size", file.size(file) / 1e6, "1 MB", at_most = 6)
}
