# Reading, beside getting the bytes of the file into R.

logdir <- scalar_logdir(1e6)
file <- list.files(logdir, recursive = TRUE, full.names = TRUE)
time <- fastest(
  bytes = readBin(file, "raw", file.size(file)),
  scalars = read_scalars(logdir),
  events = collect_events(logdir, type = "scalar"),
  times = 9
)
against <- sprintf("readBin() (%s)", format_time(time[["bytes"]]))
report("read_scalars(), 1e6 rows", time[["scalars"]] / time[["bytes"]], against, at_most = 3)
report("collect_events(), 1e6 scalars", time[["events"]] / time[["bytes"]], against, at_most = 6)

large <- scalar_logdir(1e7)
time <- fastest(small = read_scalars(logdir), large = read_scalars(large), times = 3)
report("read_scalars(), 1e7 rows", time[["large"]] / time[["small"]], "1e6 rows", at_most = 12)

spread <- scalar_logdir(1e7, runs = 100)
files <- list.files(spread, recursive = TRUE, full.names = TRUE)
time <- fastest(
  bytes = lapply(files, function(file) readBin(file, "raw", file.size(file))),
  scalars = read_scalars(spread)
)
against <- sprintf("readBin() (%s)", format_time(time[["bytes"]]))
ratio <- time[["scalars"]] / time[["bytes"]]
report("read_scalars(), 1e7 rows in 100 runs", ratio, against, at_most = 2.5)

some_runs <- scalar_logdir(1e5, runs = 1000)
many_runs <- scalar_logdir(1e6, runs = 10000)
time <- fastest(some = read_scalars(some_runs), many = read_scalars(many_runs))
against <- sprintf("1,000 runs (%s)", format_time(time[["some"]]))
report("read_scalars(), 10,000 runs", time[["many"]] / time[["some"]], against)

# The time of 100 polls that each find one new point.
polls <- function(logdir) {
  connection <- events_logdir(logdir)
  invisible(collect_events(connection, type = "scalar"))
  function() {
    with_logdir(logdir, for (i in 1:100) {
      log_event(new = 1, step = i)
      stopifnot(nrow(collect_events(connection, type = "scalar")) == 1)
    })
  }
}
poll_small <- polls(scalar_logdir(10))
poll_large <- polls(scalar_logdir(1e6))
time <- fastest(small = poll_small(), large = poll_large())
against <- sprintf("after 10 rows (%s)", format_time(time[["small"]] / 100))
report("Polling after 1e6 rows", time[["large"]] / time[["small"]], against)

if (has_peak_memory) {
  growth <- function(logdir) peak_growth(bquote(read_scalars(.(logdir))))
  report("Peak memory a row, 1e6 rows", growth(logdir) / 1e6, "1 byte", at_most = 120)
  report("Peak memory a row, 1e7 rows", growth(large) / 1e7, "1 byte", at_most = 120)
  report("Peak memory a row, 1e7 in 100 runs", growth(spread) / 1e7, "1 byte", at_most = 45)
  report("Peak memory a row, 10,000 runs", growth(many_runs) / 1e6, "1 byte", at_most = 120)

  pictures <- scratch_path()
  noise <- summary_image(array(runif(577 * 577 * 3), c(577, 577, 3))) # 1 MB as PNG
  with_logdir(pictures, for (step in 1:2000) log_event(sample = noise, loss = 1 / step))
  report("Peak memory, scalars of 2 GB of images", growth(pictures) / 1e6, "1 MB", at_most = 100)
}
