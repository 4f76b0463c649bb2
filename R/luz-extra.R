# The user's `extra`, as tagged_values().

# A plot among them is drawn here, while the random number generators are guarded.
extra_values <- function(fit) {
  if (is.null(fit$options$extra)) {
    return(NULL)
  }
  on_error <- function(error, tag) note_failure(fit$tracker, "`extra`", error)
  attempt(fit$tracker, "`extra`", without_side_effects(fit$ctx$model, {
    values <- fit$options$extra(fit$ctx)
    if (!is.null(values) && !is_plain_list(values)) {
      stop_argument("extra(ctx)", "a named list", values)
    }
    tagged_values(values, "named", on_error = on_error)
  }))
}
