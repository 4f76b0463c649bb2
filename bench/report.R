# Reports, diagnoses and the board's server on large logs, beside reading their scalars.

file <- tempfile(fileext = ".html")
beside_reading <- function(work, time, job, at_most) {
  against <- sprintf("read_scalars() (%s)", format_time(time[["read"]]))
  report(work, time[[job]] / time[["read"]], against, at_most = at_most)
}

logdir <- scalar_logdir(1e7, runs = 100)
time <- fastest(read = read_scalars(logdir), report = html_report(logdir, file), times = 3)
beside_reading("html_report(), 1e7 points", time, "report", at_most = 2)
report("  its size", file.size(file) / 1e6, "1 MB", at_most = 6)

logdir <- sweep_logdir(1000)
in_folds <- sweep_logdir(200, folds = 5)
time <- fastest(
  read = read_scalars(logdir), report = html_report(logdir, file),
  diagnosis = diagnose_logdir(logdir), folds = read_scalars(in_folds)
)
beside_reading("html_report(), 1,000 trials", time, "report", at_most = 5)
report("  its size", file.size(file) / 1e6, "1 MB", at_most = 6)
beside_reading("diagnose_logdir(), 1,000 trials", time, "diagnosis", at_most = 2)
beside_reading("Reading the same as 200 trials of 5 folds", time, "folds", at_most = 2)

# The server's answers, as a page asks for them: until all is read, then idle, then after a point.
package <- asNamespace("tfevents")
logdir <- sweep_logdir(5000)
board <- package$new_board(logdir)
version <- 0
poll <- function() {
  content <- package$index_route(board, list(since = version))
  version <<- content$version
  package$as_json(content)
}
catch_up <- function(is_done) {
  times <- seconds(poll())
  while (!is_done() || version < board$version || board$trials_version < board$version) {
    times <- c(times, seconds(poll()))
  }
  times
}
opening <- catch_up(function() package$count_unread(board) == 0)
idle <- replicate(10, {
  Sys.sleep(1)
  seconds(poll())
})
with_logdir(list.dirs(logdir, recursive = FALSE)[[1]], log_event(test = list(loss = 1)))
updating <- catch_up(function() any(endsWith(board$runs$name, "/test")))
report("The board on 5,000 trials, an idle poll", stats::median(idle), "1 s", at_most = 0.1)
report("  its slowest request while it opens", max(opening), "1 s", at_most = 1)
report("  its slowest after a new point", max(updating), "1 s", at_most = 1)
