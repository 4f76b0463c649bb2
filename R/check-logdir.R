#' Find out why TensorBoard shows less than was logged
#'
#' Looks through a logdir for the usual causes:
#'
#' * A file is damaged, or its last record is cut short.
#' * A tag or a text is not valid UTF-8.
#' * One tag is used for two kinds of value, such as scalars and text.
#' * The steps of a tag go back, or a step has several values.
#' * Several trainings, or several sets of hyperparameters, share a directory.
#' * A backup or a temporary copy lies beside an event file.
#'
#' TensorBoard has two loaders, which cope with these differently. It uses the fast one on x86-64
#' Linux and Intel Macs. Everywhere else, and with `--load_fast=false`, it uses the *Python loader*.
#' The result says where that one differs.
#'
#' @inheritParams read_scalars
#' @return A data frame with a row for each problem, and no rows for a healthy logdir. The columns
#'   are the `file`, the `offset` in bytes at which the problem starts, `what` is wrong, and the
#'   `effect` that this has in TensorBoard.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in c(1, 2, 1)) log_event(loss = 0.5, step = step))
#' check_logdir(logdir)[c("offset", "what", "effect")]
#' @export
check_logdir <- function(logdir = get_default_logdir()) {
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_existing_path(logdir)
  index <- ignoring_damage(read_outline(list_event_files(path), inspects = TRUE))
  found <- c(index$problems, list(count = rep(1, length(index$problems$file))))
  found <- bind_tables(list(found, step_problems(take(index$spans, !index$spans$is_borrowed))))
  found <- take(found, order(match(found$file, index$files$path), found$offset))
  problems <- bind_tables(list(found, leftover_problems(list_leftovers(path))))
  new_data_frame(c(problems[c("file", "offset")], problem_words(problems)))
}

# TensorBoard knows only directories and the order of their files.
step_problems <- function(spans) {
  found <- function(kind, is, detail = spans$tag, count = rep(1, length(is))) {
    kinds <- rep(kind, length(is))
    columns <- list(file = spans$path, offset = spans$offset, kind = kinds, detail = detail)
    take(c(columns, list(count = count)), which(is))
  }
  series <- series_ids(list(run = spans$directory, tag = spans$tag))
  before <- previous_of(series)
  marks <- cumsum(is.na(spans$tag))
  is_point <- !spans$is_bookkeeping
  is_same_run <- is_point & spans$run == spans$run[before]
  is_echo <- is_same_run & spans$first == spans$last[before] & marks == marks[before]
  repeats <- is_point * (spans$values - spans$steps + is_echo %in% TRUE)
  is_later <- spans$run != spans$run[match(spans$directory, spans$directory)]
  bind_tables(list(
    found("step_back", is_same_run & spans$first < spans$last[before]),
    found("step_repeated", repeats > 0 & !duplicated(series * (repeats > 0)),
      count = c(rowsum(repeats, series))[series]
    ),
    found("second_training", is_later & !duplicated(spans$run), spans$run),
    found("second_hparams", is_record(spans, "start") & spans$run == spans$run[before])
  ))
}

leftover_problems <- function(paths) {
  fields <- list(offset = 0, kind = "leftover", detail = "", count = 1)
  c(list(file = paths), lapply(fields, rep, length(paths)))
}
