# Nested values as tags of one run, where log_event() would make runs of them.

# A flat list, named by tags, of plain numbers and single summaries: all ready to write. For a leaf
# that cannot be logged, `on_error(error, tag)` is called. `vectors` says what several numbers are:
# - "named": a scalar for each if they have names, and otherwise an error, as in log_event();
# - "spread": a scalar for each, or a histogram if there are very many;
# - "shape": a histogram, pictures or videos, by their number of dimensions.
tagged_values <- function(x, vectors, prefix = NULL, on_error = function(error, tag) stop(error)) {
  apply_policy <- switch(vectors, named = as_one_value, spread = spread_numbers, shape = by_shape)
  leaves <- flatten_tags(x, prefix)
  concatenate(Map(value = leaves, tag = names(leaves), function(value, tag) {
    if (is_plain_number(value) || is_single_summary(value)) {
      return(named(list(value), tag))
    }
    tryCatch(apply_policy(value, tag), error = function(error) {
      on_error(error, tag)
      NULL
    })
  }))
}

is_single_summary <- function(x) {
  is.list(x) && class(x)[[1]] == "tfevents_summary_values" &&
    identical(field(x, "tag"), NA_character_) && !is.na(x)
}

# The same for metrics, whose names a framework lets be missing or repeated.
tagged_metrics <- function(metrics, ...) {
  names <- names_or_blanks(metrics)
  names[is.na(names) | !nzchar(names)] <- "metric"
  tagged_values(named(as.list(metrics), make.unique(names, sep = "_")), "spread", ...)
}

# The number in one of tagged_values(), or NULL if it is no scalar.
tagged_number <- function(value) {
  if (!is.object(value)) {
    as.double(value)
  } else if (kind_of(plugin_of(value)) == "scalar") {
    field(value, "value")
  }
}

# What as_event() makes of it, with what would be runs as parts of the tags.
as_one_value <- function(x, tag) {
  if (has_own_tags(x)) {
    own <- field(x, "tag")
    x$tag <- ifelse(own %in% reserved_tags | tag == "", own, paste0(tag, "/", own))
    tag <- ""
  }
  events <- events_of(x, 0, 0, c(".", tag))
  summaries <- field(events, "summary")
  tags <- within_run(field(events, "run"), field(summaries, "tag"))
  named(as.list(with_fields(summaries, tag = rep(NA_character_, length(tags)))), tags)
}

spread_numbers <- function(x, tag, most = 1000) {
  if (is_tensor(x)) {
    x <- tensor_array(x)
  }
  if (!is_numbers(x) || length(x) == 1) {
    return(as_one_value(x, tag))
  }
  if (length(x) > most) {
    return(as_one_value(summary_histogram(x), tag))
  }
  shape <- shape_of(x)
  labels <- lapply(seq_along(shape), function(i) {
    element_labels(if (is.array(x)) dimnames(x)[[i]] else names(x), shape[[i]])
  })
  tags <- do.call(paste, c(list(tag), expand.grid(labels), sep = "/", recycle0 = TRUE))
  named(as.list(as_doubles(x)), tags)
}

# Names where there are any, and positions elsewhere.
element_labels <- function(names, count) {
  names <- readable_text(names %||% character(count))
  make.unique(as.character(ifelse(is.na(names) | !nzchar(names), seq_len(count), names)), sep = "_")
}

by_shape <- function(x, tag) {
  is_data <- is_tensor(x) || (is_numbers(x) && !inherits(x, c("table", "nativeRaster")))
  if (is_data && length(x) != 1) {
    rank <- length(dim(x))
    make <- if (rank <= 2) summary_histogram else if (rank <= 4) summary_image else summary_video
    x <- make(x)
  }
  as_one_value(x, tag)
}
