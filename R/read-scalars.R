#' Read scalars as a plain table
#'
#' Reads the scalars in a logdir, whichever program wrote them. What `runs` and `tags` exclude takes
#' no memory, nor do images and other summaries. Damage is treated as in [collect_events()].
#'
#' @param logdir The path of a directory or of one event file. With several paths, their names go
#'   before the names of their runs; a path with no name gets its shortest distinct end.
#' @param runs,tags Regular expressions that the run and the tag must match, or `NULL` for all. The
#'   logdir's own run is `"."`. Of several expressions, any may match.
#' @param purge Whether to drop points that a restart superseded, as TensorBoard's Rust loader does:
#'   a point goes if a later one of its run and tag has the same or an earlier step.
#' @return A data frame of `run`, `tag`, `step`, `wall_time` (seconds since 1970) and `value`,
#'   sorted by run, then as written. It has the class `tfevents_scalars` too, for its `plot()`
#'   method.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (step in c(1, 2, 3, 2)) {
#'   log_event(train = list(loss = 1 / step, lr = 0.1), step = step)
#' })
#' read_scalars(logdir, tags = "loss")
#' read_scalars(logdir, tags = "loss", purge = TRUE)
#' @export
read_scalars <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, purge = FALSE) {
  path <- as_existing_path(logdir)
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(purge)

  files <- files_of_runs(list_event_files(path), wants_run)
  scan <- read_files(files, kinds = "scalar", wants_tag = wants_tag)
  with_origin(new_scalars(scan, purge), path)
}
