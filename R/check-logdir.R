#' Find what is wrong with a logdir
#'
#' Looks for the usual reasons why TensorBoard shows less than was logged: damage, a cut last
#' record, text that is not UTF-8, one tag used for two kinds of value, and steps that go back.
#'
#' @inheritParams read_scalars
#' @return A data frame with a row for each problem, and none for a healthy logdir: the `file`, the
#'   `offset` of the record in bytes, `what` is wrong, and its `effect` in TensorBoard. "Python" and
#'   "Rust" are its two loaders; Rust is the default where it is installed.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in c(1, 2, 1)) log_event(loss = 0.5, step = step))
#' check_logdir(logdir)[c("offset", "what", "effect")]
#' @export
check_logdir <- function(logdir = get_default_logdir()) {
  problems <- scan_files(list_event_files(as_existing_path(logdir)), "problems")$problems
  new_data_frame(c(problems[c("file", "offset")], problem_words(problems)))
}
