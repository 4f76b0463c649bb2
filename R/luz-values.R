# The learning rates and the user's `extra`, as tagged_values().

learning_rates <- function(optimizers, tracker) {
  rates <- lapply(optimizers, function(optimizer) {
    groups <- optimizer$param_groups
    names <- names(groups) %||% vapply(groups, group_name, "")
    rates <- lapply(groups, `[[`, "lr")
    names(rates) <- element_labels(names, length(groups))
    one_or_list(rates)
  })
  on_error <- function(error, tag) note_failure(tracker, "the learning rate", error)
  tagged_values(list(lr = one_or_list(rates)), "named", on_error = on_error)
}

group_name <- function(group) if (is_string(group[["name"]])) group[["name"]] else ""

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
