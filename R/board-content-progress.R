# How far the running fits and grids have come, for those whose journals say how long they will be.

# Each has its `name`; how much is `done` of its `total`, in its `unit`; the seconds that are `left`
# or NA; and the seconds for which that `holds` if nothing more is logged.
progress_content <- function(board) {
  trials <- board$trials
  fits <- lapply(which(trials$state == "running"), fit_progress, board = board)
  sweep <- tuning_of(as.character(trials$run))
  # Between two batches of a tuner, none of its trials may be running.
  silence <- usual_silence + 3 * pmax(trials$duration, 0, na.rm = TRUE)
  trials$holds <- ifelse(trials$state == "running", Inf, trials$last_write + silence - now())
  is_active <- sweep %in% sweep[which(trials$holds > 0)] & !is.na(sweep)
  grids <- lapply(split_rows(take(trials, is_active), sweep[is_active]), grid_progress)
  unname(Filter(length, c(grids, fits)))
}

# In seconds: how long a tuner may take to choose its next candidates.
usual_silence <- 120

# The pace of a fit is that of its latest points, as its first are slow and a resume leaves a gap.
pace_points <- 11

plan_of <- function(trial, field) {
  fields <- find_journals(trial$directory, trial$starts[[1]])$fields
  suppressWarnings(as.double(latest(gather(fields, field))))
}

fit_progress <- function(board, at) {
  trial <- take(board$trials, at)
  total <- plan_of(trial, "last_step")
  if (!isTRUE(total > 0)) {
    return(NULL)
  }
  places <- run_places(board)
  series <- take(board$shown, board$shown$run %in% places$run[places$trial %in% trial$run])
  # These count batches, updates or samples, and not the steps of the fit.
  counts_others <- startsWith(series$tag, "batch/") | is_system(series) |
    sub(".*/", "", series$run) %in% watched_runs | series$last_step > total
  series <- take(series, series$kind == "scalar" & !series$gives_way & !counts_others)
  points <- bind_points(take(series, which.max(series$last_step)))
  recent <- lapply(points, utils::tail, pace_points)
  done <- max(0, recent$step)
  paces <- diff(recent$wall_time) / diff(recent$step)
  pace <- stats::median(paces[is.finite(paces)])
  waited <- now() - max(trial$started, recent$wall_time)
  list(
    name = trial$run, done = done, total = total, unit = "step",
    left = (total - done) * pace - waited, holds = NA
  )
}

# For the `trials` of one sweep.
grid_progress <- function(trials) {
  total <- plan_of(take(trials, which.max(trials$started)), "sweep_size")
  has_ended <- !is_under_way(trials)
  done <- sum(has_ended)
  if (!isTRUE(done < total)) {
    return(NULL)
  }
  start <- min(trials$started)
  latest <- max(start, trials$last_write[has_ended])
  list(
    name = tuning_of(trials$run[[1]]), done = done, total = total, unit = "trial",
    left = (total - done) * (latest - start) / done - (now() - latest), holds = max(trials$holds)
  )
}
