# Listing runs, reading histograms and copying, beside plainer ways to touch the same bytes.

many_runs <- scalar_logdir(1e7, runs = 1000)
time <- fastest(scalars = read_scalars(many_runs), runs = list_runs(many_runs))
against <- sprintf("read_scalars() (%s)", format_time(time[["scalars"]]))
report("list_runs(), 1,000 x 1e4", time[["runs"]] / time[["scalars"]], against, at_most = 0.5)

histograms <- scratch_path()
weights <- summary_histogram(rnorm(1000))
with_logdir(histograms, for (step in 1:1e4) log_event(setNames(rep(list(weights), 10), 1:10)))
file <- list.files(histograms, full.names = TRUE)
time <- fastest(bytes = readBin(file, "raw", file.size(file)), table = read_histograms(histograms))
against <- sprintf("readBin() (%s)", format_time(time[["bytes"]]))
report("read_histograms(), 1e5", time[["table"]] / time[["bytes"]], against, at_most = 4)

one_run <- scalar_logdir(1e7)
file <- list.files(one_run, recursive = TRUE, full.names = TRUE)
time <- fastest(
  bytes = file.copy(file, scratch_path()),
  plain = copy_logdir(one_run, scratch_path()),
  thinned = suppressMessages(copy_logdir(one_run, scratch_path(), max_points = 1000)),
  times = 2
)
against <- sprintf("file.copy() (%s)", format_time(time[["bytes"]]))
report("copy_logdir(), 1e7 points", time[["plain"]] / time[["bytes"]], against)
report("copy_logdir(), thinning them", time[["thinned"]] / time[["bytes"]], against)

if (has_peak_memory) {
  megabytes <- function(code) peak_growth(code) / 1e6
  thin <- bquote(suppressMessages(copy_logdir(.(one_run), tempfile(), max_points = 1000)))
  report("Peak memory, thinning 1e7 points", megabytes(thin), "1 MB")

  with_logdir(one_run, for (step in 1:300) log_event(weights = weights))
  choose <- bquote(collect_events(.(one_run), type = "histogram"))
  report("Peak memory, 300 histograms among them", megabytes(choose), "1 MB")
}
