# An event is a summary with its run, step and time.

event_record <- function(run, wall_time, step, summary, file_version) {
  summary <- new_record(unclass(summary), c("tfevents_summary", "tfevents_summary_values"))
  fields <- list(
    run = run, wall_time = wall_time, step = step, summary = summary, file_version = file_version
  )
  new_record(fields, "tfevents_event")
}

no_events <- function() {
  none <- new_summary("scalars", NULL, NA)[0]
  event_record(character(), double(), double(), none, character())
}

#' @export
format.tfevents_event <- function(x, ...) {
  sprintf("<%s/%s>", field(x, "run"), format(field(x, "step"), scientific = FALSE, trim = TRUE))
}

# The `summary` of events is a list in effect: NULL where an event has none.
#' @export
`[[.tfevents_summary` <- function(x, i, ...) {
  summary <- NextMethod()
  class(summary) <- oldClass(x)[-1]
  if (!is.na(summary)) summary
}

#' @method lengths tfevents_summary
#' @export
lengths.tfevents_summary <- function(x, use.names = TRUE) { # nolint: object_name.
  as.integer(!is.na(x))
}
