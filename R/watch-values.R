# Values that both a watcher and luz's callback log, as tagged_values() gives them.

with_prefix <- function(prefix, values) {
  named(as.list(values), paste0(prefix, readable_text(names_or_blanks(values)), recycle0 = TRUE))
}

in_model_order <- function(values, parameters) values[intersect(names(parameters), names(values))]

# The norm of several tensors together, from their own. NULL if there are none.
total_norm <- function(norms) if (length(norms) > 0) sqrt(sum(norms^2))

learning_rates <- function(optimizers, tracker) {
  tagged_rates(lapply(optimizers, group_rates), length(optimizers), tracker)
}

# `rates` has the group_rates() of some of `count` optimizers.
tagged_rates <- function(rates, count, tracker) {
  on_error <- function(error, tag) note_failure(tracker, "the learning rate", error)
  tagged_values(list(lr = if (count == 1) one_or_list(rates) else rates), "named", NULL, on_error)
}

group_rates <- function(optimizer) {
  groups <- optimizer$param_groups
  names <- names(groups) %||% vapply(groups, group_name, "")
  rates <- lapply(groups, `[[`, "lr")
  names(rates) <- element_labels(names, length(groups))
  one_or_list(rates)
}

group_name <- function(group) if (is_string(group[["name"]])) group[["name"]] else ""

# Without those that cannot be made.
tensor_histograms <- function(tensors, tracker) {
  are_plain <- are_plain_float32(tensors)
  histograms <- Map(tensors, names(tensors), are_plain, f = function(tensor, name, is_plain) {
    attempt(tracker, "a histogram", withCallingHandlers(
      new_histogram(histogram_pieces(tensor, is_plain)),
      tfevents_warning_non_finite = function(warning) {
        note_left_out(tracker, name)
        invokeRestart("muffleWarning")
      }
    ))
  })
  Filter(Negate(is.null), histograms)
}

# Unless sound_alarm() has said so.
note_left_out <- function(tracker, name) {
  if (!tracker$has_non_finite) {
    note_trouble(tracker, "left_out", new_condition("warning", "non_finite", c(
      sprintf("A histogram of %s leaves out NaN or infinite values.", quoted(name)),
      "Training goes on, and this warning is not repeated."
    )))
  }
}
