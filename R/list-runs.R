#' List what a folder of runs holds
#'
#' Gives a row for each trial, and for each other directory at `depth` that has events in or below
#' it. Events above that depth get a row for their own directory, and
#' [each training][read_scalars] in a directory has its own row.
#' No more than the two ends of each
#' curve is ever held, so this suits folders of any size.
#'
#' | `state` | Means |
#' |---|---|
#' | `"success"`, `"failure"` | It recorded that status |
#' | `"running"` | Its process is alive on this machine, and has neither closed nor ended it |
#' | `"stopped"` | Its process was killed, or ended or closed it with no status |
#' | `"unknown"` | It was last written on another machine; see `last_write` |
#'
#' Files of tensorboardX and of CRAN's tfevents do not name their process, so without a status they
#' are `"unknown"` too. A training of this R session is `"running"` only while it is a trial or a
#' fit that has not ended. Without the ps package, any process that is alive counts as running.
#'
#' @inheritParams read_scalars
#' @param depth The number of levels below the logdir at which directories are runs.
#' @return A data frame of `run`; `state`; the message of the `error` that ended a trial or fit; the
#'   times of its first and last value, `started` and `last_write`; `last_step`, the highest at
#'   which any of its tags ends; the `bytes` of its event files; and its `path`. It has the class
#'   `tfevents_runs` too, which prints it to fit the console.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_trial(logdir, list(lr = 0.1), for (step in 1:5) log_event(loss = 1 / step))
#' try(with_trial(logdir, list(lr = 10), stop("The loss is NaN")))
#' list_runs(logdir)
#' @export
list_runs <- function(logdir = get_default_logdir(), depth = 1) {
  path <- as_existing_path(logdir)
  check_number(depth, 0, 1000, whole = TRUE)
  survey <- survey_runs(list_event_files(path))
  runs <- describe_runs(survey, depth)
  if (length(runs$run) == 0) {
    inform_tfevents("empty", "There are no runs to list.", describe_logdir(path))
  }
  runs$started <- .POSIXct(runs$started)
  runs$last_write <- .POSIXct(runs$last_write)
  new_data_frame(runs[run_columns], "tfevents_runs")
}

run_columns <- c("run", "state", "error", "started", "last_write", "last_step", "bytes", "path")

# describe_trials() for the rows of list_runs(), with its other columns.
describe_runs <- function(survey, depth) {
  files <- survey$files
  trials <- find_trials(survey$climbs)
  directory <- directory_at_depth(files, depth)
  files$row <- trial_of(files$run, trials$run)
  files$row[is.na(files$row)] <- ifelse(is.na(directory), files$run, directory)[is.na(files$row)]
  names <- unique(files$row)
  runs <- list(run = names, record = trials$record[match(names, trials$run)])

  runs <- describe_trials(survey, runs)
  row <- factor(files$row, names)
  runs$bytes <- vapply(split(files$size * !files$is_borrowed, row), sum, 1, USE.NAMES = FALSE)
  first <- match(names, files$row)
  runs$path <- directory_of_run(take(files, first), names)
  runs
}

# Each file lies in or below its run.
directory_of_run <- function(files, runs) {
  up <- run_depth(files$run) - run_depth(runs) + !dir.exists(files$path)
  paths <- files$path
  for (level in seq_len(max(0, up))) {
    paths[up >= level] <- dirname(paths[up >= level])
  }
  paths
}
