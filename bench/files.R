# Keeping a model beside copying it, and recording a data set beside hashing it with base R.

model <- scratch_path()
writeBin(runif(25e6), model)
keep <- function(copy) {
  Sys.setFileTime(model, Sys.time()) # so that its hash is not remembered
  with_logdir(logdir <- tempfile(), log_file(model, copy = copy))
  unlink(logdir, recursive = TRUE)
}
time <- fastest(
  kept = keep(TRUE), copied = file.remove(Filter(\(to) file.copy(model, to), tempfile())),
  recorded = keep(FALSE), hashed = tools::md5sum(model),
  times = 3
)
against <- sprintf("file.copy() (%s)", format_time(time[["copied"]]))
report("log_file(), 200 MB", time[["kept"]] / time[["copied"]], against, at_most = 2)
against <- sprintf("tools::md5sum() (%s)", format_time(time[["hashed"]]))
ratio <- time[["recorded"]] / time[["hashed"]]
report("log_file(copy = FALSE), 200 MB", ratio, against, at_most = 0.2)
