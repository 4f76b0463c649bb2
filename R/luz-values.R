# From what luz and the user hold to *leaves*: a flat list of loggable values, named by their tags.

metric_leaves <- function(metrics) {
  if (length(metrics) == 0) {
    return(list())
  }
  names <- names_or_blanks(metrics)
  names(metrics) <- make.unique(replace(names, is.na(names) | !nzchar(names), "metric"), sep = "_")
  leaves <- tagged_leaves(metrics)
  do.call(c, c(list(list()), unname(Map(spread_numbers, leaves, names(leaves)))))
}

# A leaf for each number of a vector, an array or a tensor.
spread_numbers <- function(x, tag, most = 1000) {
  if (is_tensor(x)) {
    x <- tryCatch(tensor_array(x), error = function(error) x) # The error comes when it is logged.
  }
  if (!is_numbers(x) || length(x) == 1) {
    return(`names<-`(list(x), tag))
  }
  if (length(x) > most) {
    return(`names<-`(list(summary_histogram(x)), tag))
  }
  shape <- shape_of(x)
  labels <- lapply(seq_along(shape), function(i) {
    element_labels(if (is.array(x)) dimnames(x)[[i]] else names(x), shape[[i]])
  })
  paths <- do.call(paste, c(list(tag), expand.grid(labels), sep = "/", recycle0 = TRUE))
  `names<-`(as.list(.Call(ffi_as_doubles, x)), paths)
}

# Names where there are any, and positions elsewhere.
element_labels <- function(names, count) {
  names <- readable_text(names %||% character(count))
  make.unique(as.character(ifelse(is.na(names) | !nzchar(names), seq_len(count), names)), sep = "_")
}

learning_rates <- function(optimizers) {
  unless_alone <- function(x) if (length(x) == 1) x[[1]] else x
  rates <- lapply(optimizers, function(optimizer) {
    groups <- optimizer$param_groups
    names <- names(groups) %||% vapply(groups, group_name, "")
    unless_alone(`names<-`(lapply(groups, `[[`, "lr"), element_labels(names, length(groups))))
  })
  tagged_leaves(list(lr = unless_alone(rates)))
}

group_name <- function(group) if (is_string(group[["name"]])) group[["name"]] else ""

# The leaves come back as summaries, so that a plot is drawn while the generators are guarded.
extra_leaves <- function(fit) {
  if (is.null(fit$options$extra)) {
    return(NULL)
  }
  attempt(fit, "`extra`", without_side_effects(fit$ctx$model, {
    values <- fit$options$extra(fit$ctx)
    if (!is.null(values) && !is_plain_list(values)) {
      stop_argument("extra(ctx)", "a named list", values)
    }
    leaves <- tagged_leaves(values)
    do.call(c, unname(Map(function(x, tag) {
      attempt(fit, "`extra`", untagged_leaves(summaries_under(x, tag)))
    }, leaves, names(leaves))))
  }))
}

untagged_leaves <- function(summaries) {
  tags <- field(summaries, "tag")
  `names<-`(as.list(with_fields(summaries, tag = rep(NA_character_, length(tags)))), tags)
}

# One write for all the leaves that can be logged.
log_leaves <- function(fit, run, leaves, step) {
  values <- Map(function(x, tag) {
    is_ready <- inherits(x, "tfevents_summary_values") && length(x) == 1 && is.na(field(x, "tag"))
    if (is_ready || (is_numbers(x) && length(x) == 1 && !is.object(x))) {
      `names<-`(list(x), tag)
    } else {
      attempt(fit, "a metric", summaries_under(x, tag))
    }
  }, leaves, names(leaves))
  if (!is.null(fit$logdir)) {
    attempt(fit, "the training", {
      with_logdir(path_within(fit$logdir, run), log_event(unname(values), step = step))
    })
  }
}
