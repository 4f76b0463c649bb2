#' Compare trials
#'
#' Reads the trials in a logdir into a leaderboard. A trial is any run with hyperparameters, from
#' [with_trial()], [log_hparams()], or PyTorch's and TensorFlow's writers.
#'
#' @inheritParams read_scalars
#' @param metric The tag of a scalar to rank by, or `NULL`. For one in a run within the trial, put
#'   the run first, as in `"valid/loss"`. Points that a restart superseded do not count.
#' @param goal Whether the metric's best value is its smallest or its largest.
#' @return A data frame with a row for each trial: its `run`; its `status`, which is `"success"`,
#'   `"failure"` or `"unfinished"`; its `duration` in seconds; and a column for each hyperparameter,
#'   with `NA` where a trial lacks it. A hyperparameter that has values of several types is text,
#'   and one named like another column gets the prefix `hparam_`.
#'
#'   With a `metric`, the rows are sorted best first, and also have its `best` value (`NaN` never
#'   is), the first step with that value as `best_step`, and its `last` value.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' grid <- expand.grid(degree = 1:2, span = c(0.5, 0.9))
#' for (i in seq_len(nrow(grid))) {
#'   with_trial(logdir, grid[i, ], {
#'     log_event(error = loess(dist ~ speed, cars, degree = grid$degree[i], span = grid$span[i])$s)
#'   })
#' }
#' read_trials(logdir, metric = "error")
#' @export
read_trials <- function(logdir = get_default_logdir(), metric = NULL, goal = c("min", "max")) {
  files <- list_event_files(as_existing_path(logdir))
  metric <- if (!is.null(metric)) as_string(metric)
  goal <- as_choice(goal, c("min", "max"))

  # One pass reads both the hyperparameters and every tag that the metric could mean.
  could_be_metric <- function(tag) endsWith(paste0("/", metric), paste0("/", tag))
  wants_tag <- function(tag) tag %in% reserved_tags[c("start", "end")] || could_be_metric(tag)
  scan <- read_files(files, details = TRUE, wants_tag = wants_tag)
  series <- score_series(scan, goal)

  sessions <- read_sessions(series, scan$details$metadata$plugin_content)
  columns <- c(sessions[c("run", "status", "duration")], hparam_columns(sessions$hparams))
  if (is.null(metric)) {
    return(new_data_frame(columns))
  }
  scalars <- take(series, series$kind == "scalar")
  wanted <- match(within_run(sessions$run, metric), within_run(scalars$run, scalars$tag))
  if (length(wanted) > 0 && all(is.na(wanted))) {
    stop_unknown_metric(metric, files, sessions$run)
  }
  columns <- c(columns, take(scalars[c("best", "best_step", "last")], wanted))
  new_data_frame(take(columns, order(columns$best, decreasing = goal == "max", method = "radix")))
}

# A row for each run and tag, with what its first row says and how its values turned out.
score_series <- function(scan, goal) {
  first <- which(!duplicated(series_ids(scan$rows)))
  series <- take(scan$rows[c("run", "tag", "wall_time")], first)
  rows <- current_rows(scan)
  at <- find_landmarks(rows, goal)
  at <- take(at, match_series(series, take(rows, at$last)))
  c(series, list(
    metadata_id = scan$details$metadata_id[first], kind = row_kinds(scan)[first],
    best = rows$value[at$best], best_step = rows$step[at$best], last = rows$value[at$last]
  ))
}

# As in TensorBoard, only a run's first start and first end count.
read_sessions <- function(series, contents) {
  starts <- take(series, series$tag == reserved_tags[["start"]])
  ends <- take(series, series$tag == reserved_tags[["end"]])
  ends <- take(ends, match(starts$run, ends$run))
  start <- decode_sessions(contents[starts$metadata_id], "session_start_info", starts$run)
  end <- decode_sessions(contents[ends$metadata_id], "session_end_info", starts$run)

  member <- function(messages, name, absent) {
    values <- lapply(messages, `[[`, name)
    values[lengths(values) == 0] <- absent
    c(absent[0], unlist(values))
  }
  # PyTorch leaves the times out, but each record has its own.
  time <- function(messages, name, records) {
    stated <- member(messages, name, 0)
    replace(stated, stated == 0, records$wall_time[stated == 0])
  }
  status <- member(end, "status", "unfinished")
  list(
    run = starts$run,
    status = replace(status, !status %in% c("success", "failure"), "unfinished"),
    duration = time(end, "end_time_secs", ends) - time(start, "start_time_secs", starts),
    hparams = lapply(start, `[[`, "hparams")
  )
}

decode_sessions <- function(contents, kind, runs) {
  decode <- function(content) decode_message("HParamsPluginData", content)[[kind]]
  decode_or_warn <- function(content, run) {
    tryCatch(decode(content), tfevents_error = function(error) {
      warn_tfevents("damage", sprintf("Skipped a malformed hparams record of %s.", quoted(run)))
      NULL
    })
  }
  # A handler for each record would take as long as decoding it.
  tryCatch(
    lapply(contents, decode),
    tfevents_error = function(error) Map(decode_or_warn, contents, runs)
  )
}

# `entries` has, for each trial, its list of keys and values.
hparam_columns <- function(entries) {
  trial <- rep(seq_along(entries), lengths(entries))
  all_entries <- unlist(entries, recursive = FALSE)
  keys <- vapply(all_entries, `[[`, "", "key")
  values <- lapply(all_entries, function(entry) from_proto_value(entry$value))
  columns <- lapply(split(seq_along(keys), factor(keys, unique(keys))), function(cells) {
    cells <- cells[!vapply(values[cells], is.null, TRUE)]
    column <- common_vector(values[cells])
    replace(column[rep(NA_integer_, length(entries))], trial[cells], column)
  })
  fixed <- c("run", "status", "duration", "best", "best_step", "last")
  named(columns, avoid_names(names(columns), c(fixed, "")))
}

common_vector <- function(values) {
  types_of <- function(values) unique(vapply(values, typeof, ""))
  types <- types_of(values)
  if (length(types) <= 1 && !identical(types, "list")) {
    return(c(logical(), unlist(values)))
  }
  # These had to be stored as text, and should not make text of the numbers beside them.
  stand_ins <- list("NA" = NA, "NULL" = NA, "NaN" = NaN, "Inf" = Inf, "-Inf" = -Inf)
  text <- vapply(values, hparam_as_text, "")
  is_stand_in <- text %in% names(stand_ins)
  if (isTRUE(types_of(values[!is_stand_in]) %in% c("double", "logical"))) {
    unlist(replace(values, is_stand_in, stand_ins[text[is_stand_in]]))
  } else {
    text
  }
}

avoid_names <- function(names, taken) {
  for (i in which(names %in% taken)) {
    while (names[[i]] %in% c(taken, names[-i])) {
      names[[i]] <- paste0("hparam_", names[[i]])
    }
  }
  names
}

stop_unknown_metric <- function(metric, files, trials) {
  rows <- scan_files(files, kinds = "scalar")$rows
  series <- take(rows, !duplicated(series_ids(rows)))
  trial <- trial_of(series$run, trials)
  metrics <- metric_name(series$run, series$tag, trial)[!is.na(trial)]
  choices <- enumerate(quoted(sort(unique(metrics), method = "radix")), most = 50)
  stop_tfevents(
    "argument", sprintf("No trial has the `metric` %s.", quoted(metric)),
    if (length(metrics) > 0) sprintf("Use one of %s.", choices) else "They have no scalars."
  )
}
