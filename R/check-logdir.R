#' Find what is wrong with a logdir
#'
#' Looks for the usual reasons why TensorBoard shows less than was logged: damage, a cut last
#' record, text that is not UTF-8, one tag used for two kinds of value, steps that go back, several
#' values at one step, several trainings in one directory, a second set of hyperparameters, and
#' temporary copies of event files, which this package's readers skip.
#'
#' @inheritParams read_scalars
#' @return A data frame with a row for each problem, and none for a healthy logdir: the `file`, the
#'   `offset` of the record in bytes, `what` is wrong, and its `effect` in TensorBoard. "Python" and
#'   "Rust" are its two loaders. Rust is the default on x86-64 Linux and Intel Macs.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in c(1, 2, 1)) log_event(loss = 0.5, step = step))
#' check_logdir(logdir)[c("offset", "what", "effect")]
#' @export
check_logdir <- function(logdir = get_default_logdir()) {
  path <- as_existing_path(logdir)
  problems <- bind_tables(list(find_problems(list_event_files(path)), find_leftovers(path)))
  new_data_frame(c(problems[c("file", "offset")], problem_words(problems)))
}

find_problems <- function(files) {
  scan <- scan_files(files, "problems", climbs = TRUE)
  scan$problems$count <- rep(1, length(scan$problems$file))
  climbs <- find_trainings(scan$climbs, files$run)$climbs
  problems <- bind_tables(list(scan$problems, step_problems(take(climbs, !climbs$is_borrowed))))
  take(problems, order(match(problems$file, files$path), problems$offset))
}

# TensorBoard knows only directories and the order of their files.
step_problems <- function(climbs) {
  found <- function(kind, is, detail = climbs$tag, count = rep(1, length(is))) {
    kinds <- rep(kind, length(is))
    columns <- list(file = climbs$path, offset = climbs$offset, kind = kinds, detail = detail)
    take(c(columns, list(count = count)), which(is))
  }
  series <- series_ids(list(run = climbs$directory, tag = climbs$tag))
  before <- previous_of(series)
  marks <- cumsum(is.na(climbs$tag))
  is_point <- !climbs$is_bookkeeping
  is_same_run <- is_point & climbs$run == climbs$run[before]
  is_echo <- is_same_run & climbs$first == climbs$last[before] & marks == marks[before]
  repeats <- is_point * (climbs$values - climbs$steps + is_echo %in% TRUE)
  is_later <- climbs$run != climbs$run[match(climbs$directory, climbs$directory)]
  bind_tables(list(
    found("step_back", is_same_run & climbs$first < climbs$last[before]),
    found("step_repeated", repeats > 0 & !duplicated(series * (repeats > 0)),
      count = c(rowsum(repeats, series))[series]
    ),
    found("second_training", is_later & !duplicated(climbs$run), climbs$run),
    found("second_hparams", is_record(climbs, "start") & climbs$run == climbs$run[before])
  ))
}

find_leftovers <- function(logdir) {
  paths <- list_files(logdir)$path
  paths <- paths[is_leftover(paths, logdir)]
  fields <- list(offset = 0, kind = "leftover", detail = "", count = 1)
  c(list(file = paths), lapply(fields, rep, length(paths)))
}
