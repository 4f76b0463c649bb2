# Trials as other programs write them: three records at one moment, with no times in them.
log_foreign_hparams <- function(hparams, time, metrics = NULL) {
  end <- hparams_summary("end", list(session_end_info = list(status = "success")))
  infos <- lapply(metrics, function(tag) list(name = list(tag = tag)))
  config <- hparams_summary("config", list(experiment = list(metric_infos = infos)))
  log_event(config, session_start_summary(hparams, time = NULL), end, step = 0, .wall_time = time)
}

log_curve <- function(tag, values, times) {
  for (i in seq_along(values)) log_event(!!tag := values[[i]], step = i, .wall_time = times[[i]])
}

# Renames the files below a directory, as if the host and process in `suffix` had made them.
pretend_writer <- function(directory, suffix, seconds = floor(now())) {
  close_logdir(directory)
  files <- event_files(directory)
  names <- sprintf("events.out.tfevents.%.0f.%s", seconds + seq_along(files) - 1, suffix)
  file.rename(files, file.path(dirname(files), names))
}

# The fixtures that hold every kind of value.
writers <- c("torch", "tensorboardX", "tensorflow", "keras", "r-package", "v0.1.0")
