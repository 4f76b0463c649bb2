#' List what a folder of runs holds
#'
#' Gives a row for each trial, and for each other directory at `depth` that has events in or below
#' it. A directory above that depth gets a row if it has events of its own. Where
#' [several trainings share a directory][read_scalars], each has its own row. The points of the
#' curves are not kept in memory, so this suits folders of any size.
#'
#' | `state` | Means |
#' |---|---|
#' | `"success"`, `"failure"` | The training recorded that status |
#' | `"running"` | Its process is alive and logging to it, or it is a trial that keeps its pace |
#' | `"stopped"` | Its process was killed, or finished without recording a status |
#' | `"unknown"` | It was written on another machine, and has been silent since `last_write` |
#'
#' A trial on another machine keeps its pace until it has been silent for two minutes plus three
#' times the mean gap between the points of its slowest curve.
#'
#' The files of tensorboardX and of CRAN's tfevents do not name their process, so a training of
#' theirs with no status is `"unknown"` too. A training in this R session is `"running"` only if it
#' is a trial or a fit that has not ended. Python does not say when it closes a file, so the last
#' training in each of its files is `"running"` for as long as its process is alive.
#'
#' @inheritParams read_scalars
#' @param depth The number of levels below the logdir at which directories are runs.
#' @return A data frame of `run`; `state`; the message of the `error` that ended a trial or fit; the
#'   times of its first and last value, `started` and `last_write`; `last_step`, the highest step
#'   that any of its tags has reached; the size of its event files in `bytes`; and its `path`. It
#'   also has the class `tfevents_runs`, which prints it to fit the console.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_trial(logdir, list(lr = 0.1), for (step in 1:5) log_event(loss = 1 / step))
#' try(with_trial(logdir, list(lr = 10), stop("The loss is NaN")))
#' list_runs(logdir)
#' @export
list_runs <- function(logdir = get_default_logdir(), depth = 1) {
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_existing_path(logdir)
  check_number(depth, 0, 1000, whole = TRUE)
  runs <- describe_runs(read_outline(list_event_files(path)), depth)
  if (length(runs$run) == 0) {
    inform_tfevents("empty", "There are no runs to list.", describe_logdir(path))
  }
  runs$started <- .POSIXct(runs$started)
  runs$last_write <- .POSIXct(runs$last_write)
  new_data_frame(runs[run_columns], "tfevents_runs")
}

run_columns <- c("run", "state", "error", "started", "last_write", "last_step", "bytes", "path")

# describe_trials() for the rows of list_runs(), with its other columns.
describe_runs <- function(index, depth) {
  files <- index$parts
  trials <- find_trials(index$spans)
  directory <- directory_at_depth(files, depth)
  files$row <- trial_of(files$run, trials$run)
  files$row[is.na(files$row)] <- ifelse(is.na(directory), files$run, directory)[is.na(files$row)]
  names <- unique(files$row)
  runs <- list(run = names, record = trials$record[match(names, trials$run)])

  runs <- describe_trials(index, runs)
  runs$bytes <- c(rowsum(files$size * !files$is_borrowed, files$row, reorder = FALSE))
  first <- match(names, files$row)
  runs$path <- directory_of_run(take(files, first), names)
  runs
}

# Printing -----------------------------------------------------------------------------------------

#' @export
print.tfevents_runs <- function(x, ..., width = getOption("width")) {
  if (!identical(names(x), run_columns) || nrow(x) == 0) {
    return(NextMethod())
  }
  check_number(width, 1)
  shown <- x[seq_len(min(nrow(x), getOption("max.print") %/% length(x))), ]
  right <- function(header, cells) format(c(header, cells), justify = "right")
  others <- paste(
    format(c("state", shown$state)),
    right("started", format(shown$started, "%Y-%m-%d %H:%M")),
    right("last_write", format_age(now() - as.double(shown$last_write))),
    right("last_step", ifelse(is.na(shown$last_step), "", format_step(shown$last_step))),
    right("bytes", format_bytes(shown$bytes))
  )
  room <- max(12, width - nchar(others[[1]]) - 1)
  names <- abridge(encodeString(distinct_parts(shown$run, longer_than = room)), room)
  lines <- paste(format(c("run", names)), others)
  errors <- paste0("  ", cut_short(encodeString(gsub("\\s+", " ", shown$error)), width - 2))
  lines <- rbind(lines, c(NA, replace(errors, is.na(shown$error), NA)))
  writeLines(lines[!is.na(lines)])
  if (nrow(shown) < nrow(x)) {
    writeLines(sprintf("... and %s more", format_count(nrow(x) - nrow(shown))))
  }
  if (!identical(names, shown$run)) {
    writeLines("Names are shortened. The columns `run` and `path` have them whole.")
  }
  invisible(x)
}

format_age <- function(seconds) {
  units <- c(s = 1, min = 60, h = 3600, d = 86400)
  unit <- pmax(1, findInterval(seconds, c(0, 120, 7200, 172800)))
  ages <- sprintf("%.0f %s ago", pmax(0, seconds) %/% units[unit], names(units)[unit])
  replace(ages, is.na(seconds), "")
}

format_bytes <- function(bytes) {
  power <- pmin(findInterval(bytes, 999.5 * 1000^(0:3)), 4)
  sprintf("%.3g %s", bytes / 1000^power, c("B", "kB", "MB", "GB", "TB")[power + 1])
}

# What a logdir holds ------------------------------------------------------------------------------

# When there is nothing to show, this says what there is instead.
describe_logdir <- function(logdir) {
  if (length(logdir) > 1) {
    return(unlist(lapply(unname(logdir), describe_logdir)))
  }
  name <- quoted_path(logdir)
  if (is_off(logdir)) {
    return("Logging is off: the logdir is `nullfile()`.")
  }
  if (!file.exists(logdir)) {
    return(sprintf("%s does not exist.", name))
  }
  files <- list_event_files(logdir)
  if (length(files$path) == 0) {
    entries <- list.files(logdir)
    if (length(entries) == 0) {
      return(sprintf("%s is empty.", name))
    }
    return(sprintf("%s has no event files, only %s.", name, list_names(entries)))
  }
  spans <- ignoring_damage(read_outline(files))$spans
  rows <- take(spans, !is.na(spans$tag))
  is_scalar <- rows$kind == "scalar"
  c(
    sprintf("%s has:", name),
    paste("- runs:", list_names(c(files$run, spans$run))),
    paste("- scalar tags:", list_names(rows$tag[is_scalar])),
    if (!all(is_scalar)) paste("- other tags:", list_names(rows$tag[!is_scalar]))
  )
}

# For what is shared, where a slip in a filter would go unnoticed.
check_selected <- function(spans, wants_run, wants_tag, logdir) {
  series <- take(spans[c("run", "tag")], !spans$is_bookkeeping | is_system(spans))
  is_in_run <- is_matched(series$run, wants_run)
  culprit <- if (!is.null(wants_run) && !any(is_in_run)) {
    "`runs` matches no run that has a curve."
  } else if (!is.null(wants_tag) && !any(wants_tag(series$tag[is_in_run]))) {
    paste0("`tags` matches no curve", if (!is.null(wants_run)) " of those `runs`", ".")
  }
  if (!is.null(culprit)) {
    stop_tfevents("argument", culprit, describe_logdir(logdir))
  }
}
