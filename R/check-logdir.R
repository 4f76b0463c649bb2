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
  problems <- scan_files(files, "problems")$problems
  # A second layout replaces the first, as it should.
  is_layout <- problems$kind == "step_repeated" & problems$detail %in% reserved_tags[["layout"]]
  # PyTorch writes three records for one set of hyperparameters.
  is_second <- problems$kind == "second_hparams"
  starts <- problems$file[is_second & problems$detail %in% reserved_tags[["start"]]]
  is_echo <- is_second & problems$detail != reserved_tags[["start"]] & problems$file %in% starts
  take(problems, !is_layout & !is_echo)
}

find_leftovers <- function(logdir) {
  paths <- list_files(logdir)$path
  paths <- paths[is_leftover(paths, logdir)]
  fields <- list(offset = 0, kind = "leftover", detail = "", count = 1)
  c(list(file = paths), lapply(fields, rep, length(paths)))
}
