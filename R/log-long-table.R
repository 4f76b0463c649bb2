# For log_history(): a table with a row for each point, as read_scalars() gives.

is_long_table <- function(data, step) {
  numeric <- names(data)[vapply(data, is_numeric_column, TRUE)]
  has_tags <- is.character(data[["tag"]]) || is.factor(data[["tag"]])
  has_tags && setequal(setdiff(numeric, c("run", "wall_time")), c(step, "value"))
}

long_table_events <- function(data, step, run) {
  data$step <- as_doubles(as_step_column(data[[step]], paste0("data$", step)))
  data$run <- data[["run"]] %||% rep(".", nrow(data))
  data$wall_time <- data[["wall_time"]] %||% rep(now(), nrow(data))
  points <- in_writing_order(judged_points(data, scalar_columns, "data"))
  points <- take(points, !is.na(points$value) | is.nan(points$value))
  if (!all(is.finite(points$wall_time))) {
    stop_argument("data$wall_time", "finite times", points$wall_time, "Drop it to use the clock.")
  }
  if (!all(nzchar(points$tag))) {
    stop_argument("data$tag", "names that are not empty", points$tag)
  }
  if (length(points$run) == 0) {
    return(NULL)
  }
  summaries <- summary_scalar(points$value, tag = points$tag)
  versions <- rep(NA_character_, length(summaries))
  events <- event_record(points$run, points$wall_time, points$step, summaries, versions)
  as_event(events, name = run)
}

# As they are if that makes the same restarts again. If not, the table has been sorted.
in_writing_order <- function(points) {
  is_shown <- points$verdict == "current"
  if (identical(is_current(points), is_shown)) {
    return(points)
  }
  inform_superseded(points$verdict)
  take(points, which(is_shown)[order(points$step[is_shown], method = "radix")])
}
