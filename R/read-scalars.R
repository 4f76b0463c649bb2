#' Read scalars as a plain table
#'
#' Reads the scalars in a logdir, whichever program wrote them. What `runs` and `tags` exclude takes
#' no memory, nor do images and other summaries. Damage is treated as in [collect_events()].
#'
#' # Trainings that share a directory
#'
#' Where the steps start over, another training begins. The first keeps the name of its directory,
#' and later ones are `baseline (2)`, `baseline (2)/train` and so on; in the logdir itself, `(2)`.
#' Where the steps go back only part of the way, the training was resumed, and its points from that
#' step on are replaced. `vignette("reading")` has the whole rule.
#'
#' @param logdir The path of a directory or of one event file. With several paths, their names go
#'   before the names of their runs; a path with no name gets its shortest distinct end.
#' @param runs,tags Regular expressions that the run and the tag must match, or `NULL` for all. The
#'   logdir's own run is `"."`. Of several expressions, any may match.
#' @param purge Whether to give only the points that count, with each curve in the order of its
#'   steps. `FALSE` gives the points as they were written, with those that a resume replaced.
#' @return A data frame of `run`, `tag`, `step`, `wall_time` (seconds since 1970) and `value`,
#'   sorted by run. It has the class `tfevents_scalars` too, for its `plot()` method.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' for (rate in c(1, 3)) {
#'   with_logdir(logdir, for (step in 1:3) log_event(loss = rate / step, lr = rate, step = step))
#' }
#' read_scalars(logdir, tags = "loss")
#' @export
read_scalars <- function(logdir = get_default_logdir(), runs = NULL, tags = NULL, purge = TRUE) {
  path <- as_existing_path(logdir)
  scan <- read_values(path, "scalar", runs, tags, purge, details = FALSE)
  with_origin(new_data_frame(scan$rows, "tfevents_scalars"), path)
}
