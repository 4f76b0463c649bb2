# Sweeps whose truth is known, and their leaderboards by plain computation.

# Leaves a trial "running", or ends it as a "success", a "failure" or "killed".
meet_fate <- function(trial, fate) {
  if (fate == "killed") {
    # No process has so high an id.
    pretend_writer(trial$logdir, paste0(.Call(ffi_host_name), ".99999999.0"))
  } else if (fate != "running") {
    end_trial(trial, fate)
  }
}

# Logs "valid/loss" as a run, or as a part of the tag.
log_fated_trial <- function(logdir, hparams, value, step = seq_along(value), fate = "success",
                            in_tag = FALSE) {
  trial <- start_trial(logdir, hparams)
  with_logdir(trial$logdir, for (i in seq_along(value)) {
    valid <- list(loss = value[[i]])
    at <- step[[i]]
    if (in_tag) log_result(list(valid = valid), at) else log_event(valid = valid, step = at)
  })
  meet_fate(trial, fate)
  counts <- length(unique(step)) > 1 | seq_along(step) == length(step) # a final score's last value
  list(run = trial$name, lr = hparams$lr, fate = fate, step = step[counts], value = value[counts])
}

# A trial that ran this version of the code, or an unknown one.
log_coded_trial <- function(logdir, hparams, code, loss) {
  path <- file.path(logdir, length(dir(logdir)) + 1)
  start <- session_start_summary(hparams, code = list(version = unless_na(code)))
  write_values(path, c(list(start, loss = loss), session_end_summaries("success")), step = 0)
  close_writers(path)
}

# Trials of any fate and length, at steps of their own, with some values that are not finite.
log_random_sweep <- function(logdir, settings = 4, seeds = 4) {
  grid <- expand.grid(seed = seq_len(seeds), lr = seq_len(settings) / 10)
  lapply(seq_len(nrow(grid)), function(i) {
    step <- sort(sample(20, if (i == 1) 8 else sample(0:8, 1), replace = runif(1) < 0.3))
    value <- rnorm(length(step))
    is_odd <- runif(length(step)) < 0.05
    value[is_odd] <- sample(c(NaN, Inf, -Inf), sum(is_odd), TRUE)
    fate <- sample(c("success", "failure", "killed", "running"), 1, prob = c(6, 1, 1, 2))
    hparams <- list(lr = grid$lr[[i]] * sample(c(1, 1 + 2^-52), 1), seed = grid$seed[[i]])
    trial <- log_fated_trial(logdir, hparams, value, step, fate, in_tag = i > 1 && runif(1) < 0.3)
    replace(trial, "lr", grid$lr[[i]])
  })
}

plain_best <- function(values, goal) {
  values[!is.finite(values)] <- NA
  if (goal == "min") which.min(values)[1] else which.max(values)[1]
}

plain_trials <- function(sweep, goal) {
  table <- do.call(rbind, lapply(sweep, function(trial) {
    at <- plain_best(trial$value, goal)
    last <- rev(trial$value)[1]
    data.frame(run = trial$run, best = trial$value[at], best_step = trial$step[at], last)
  }))
  `rownames<-`(table[order(table$best, decreasing = goal == "max"), ], NULL)
}

is_sound <- function(trial) {
  trial$fate %in% c("success", "running") && is.finite(rev(trial$value)[1])
}

plain_value <- function(trial, step) {
  trial$value <- ave(trial$value, trial$step)
  before <- rev(which(trial$step <= step))[1]
  after <- which(trial$step >= step)[1]
  if (is.na(before) || (is.na(after) && trial$fate == "running")) {
    NULL
  } else if (is.na(after) || trial$step[[before]] == step) {
    trial$value[[before]]
  } else {
    ends <- c(before, after)
    trial$value[[before]] +
      diff(trial$value[ends]) * (step - trial$step[[before]]) / diff(trial$step[ends])
  }
}

# The `values` of a setting's sound trials at each `step` of theirs.
plain_curve <- function(trials) {
  trials <- Filter(is_sound, trials)
  step <- sort(unique(as.double(gather(trials, "step"))))
  values <- lapply(step, function(step) unlist(lapply(trials, plain_value, step)))
  list(step = step, values = values, mean = vapply(values, mean, 1))
}

plain_setting <- function(trials, goal, at) {
  sound <- Filter(is_sound, trials)
  curve <- plain_curve(trials)
  has_begun <- curve$step >= max(0, vapply(sound, function(trial) trial$step[[1]], 1))
  row <- if (at == "last") rev(which(has_begun))[1] else plain_best(curve$mean / has_begun, goal)
  values <- as.double(curve$values[row][[1]])
  if (at == "own_best") {
    values <- vapply(sound, function(trial) trial$value[[plain_best(trial$value, goal)]], 1)
  }
  is_waiting <- function(trial) trial$fate == "running" && length(trial$value) == 0
  waiting <- sum(vapply(trials, is_waiting, TRUE))
  data.frame(
    lr = trials[[1]]$lr, n = length(values), failed = length(trials) - length(sound) - waiting,
    mean = if (length(values) > 0) mean(values) else NA_real_, sd = sd(values),
    best_step = if (at == "own_best") NA_real_ else curve$step[row],
    unfinished = sum(gather(sound, "fate") == "running") + waiting
  )
}

by_setting <- function(sweep) unname(split(sweep, gather(sweep, "lr")))

plain_settings <- function(sweep, goal, at = "best") {
  table <- do.call(rbind, lapply(by_setting(sweep), plain_setting, goal, at))
  `rownames<-`(table[order(table$mean, decreasing = goal == "max"), ], NULL)
}
