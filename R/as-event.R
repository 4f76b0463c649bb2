#' Turn a value into events
#'
#' [log_event()] calls this generic for each object that has a class. To make your own class
#' loggable, write a method that converts the object to something that can be logged already, and
#' calls `as_event()` on that. Pass all the other arguments on, because `...` carries the names that
#' become the run and the tag.
#'
#' @param x A value.
#' @param step A whole number.
#' @param wall_time A time, as `POSIXct` or seconds since 1970.
#' @param ... Passed on to other methods.
#' @return A `tfevents_event` vector, with an event for each value in `x`. Each event has its own
#'   run, step and time, and [log_event()] keeps those when it writes the event. So you can also
#'   pass it the `event` column of [collect_events()], to copy events to another logdir.
#' @examples
#' as_event.lm <- function(x, step, wall_time, ...) {
#'   as_event(c(sigma = sigma(x), aic = AIC(x)), step, wall_time, ...)
#' }
#' .S3method("as_event", "lm")
#'
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(fit = lm(mpg ~ wt, mtcars)))
#' read_scalars(logdir)
#' @export
as_event <- function(x, step, wall_time, ...) UseMethod("as_event")

# Methods get the value's place as `name`: ".", the names of the lists around it, then its own.

# as_event() for one value among those of a call: its errors say where the value is.
events_of <- function(x, step, wall_time, name) {
  withCallingHandlers(
    {
      if (length(name) - 1 > limit("depth")) {
        stop_tfevents("limit", sprintf("Lists can nest %d deep. Flatten them.", limit("depth")))
      }
      events <- as_event(x, step = step, wall_time = wall_time, name = name)
      if (!inherits(events, "tfevents_event")) {
        stop_tfevents("argument", "Its `as_event()` method must end in a call to `as_event()`.")
      }
      events
    },
    tfevents_error = function(error) {
      if (is.null(error$path)) {
        error$path <- format_place(name)
        error$message <- sprintf("Can't log %s%s.\n%s", describe(x), error$path, error$message)
        stop(error)
      }
    }
  )
}

format_place <- function(name) {
  parts <- encodeString(name[-1][nzchar(name[-1])])
  if (length(parts) > 8) {
    parts <- c(parts[1:4], "...", parts[length(parts) - 2:0])
  }
  if (length(parts) > 0) sprintf(" as `%s`", paste(parts, collapse = "$")) else ""
}

# The run and the tag that a `name` stands for. Either may be "".
split_name <- function(name) {
  if (!is.character(name) || anyNA(name)) {
    stop_tfevents("argument", "A name must not be NA. Give the value and its lists proper names.")
  }
  name <- as_utf8(if (identical(name[1], ".")) name[-1] else name, "name")
  lists <- name[-length(name)]
  lists <- vapply(lists[nzchar(lists)], as_run_name, "")
  list(run = paste(lists, collapse = "/"), tag = c("", name)[[length(name) + 1]])
}

#' @export
as_event.tfevents_summary_values <- function(x, step, wall_time, ..., name = ".") {
  .Call(ffi_check_moment, step, wall_time %||% NA)
  step <- if (is.integer(step)) step else as_step(step)
  place <- split_name(name)
  check_rcrd(x)
  x <- x[!is.na(x)]
  tags <- field(x, "tag")
  if (nzchar(place$tag) && !all(is.na(tags))) {
    stop_tfevents("argument", "It has two tags. Drop either its name or its `tag`.")
  }
  if (!nzchar(place$tag) && anyNA(tags)) {
    stop_tfevents("argument", "Every value must have a tag. Name it, as in `log_event(loss = 1)`.")
  }
  tags[is.na(tags)] <- place$tag
  size <- length(x)
  event_rcrd(
    rep.int(if (nzchar(place$run)) place$run else ".", size), rep.int(as.double(wall_time), size),
    step[rep.int(1L, size)], with_fields(x, tag = tags), rep.int(NA_character_, size)
  )
}

#' @export
as_event.tfevents_event <- function(x, step, wall_time, ..., name = ".") {
  within <- split_name(c(name, ""))$run
  runs <- field(x, "run")
  if (nzchar(within)) with_fields(x, run = sub("/[.]$", "", paste(within, runs, sep = "/"))) else x
}

#' @export
as_event.list <- function(x, step, wall_time, ..., name = ".") {
  leaves <- find_leaves(unclass(x), function(name, ...) name, path = name)
  events <- lapply(leaves, function(leaf) events_of(leaf$value, step, wall_time, leaf$path))
  events <- events[vapply(events, length, 1L) > 0]
  if (length(events) > 0) do.call(c, events) else no_events()
}

#' @export
as_event.NULL <- function(x, step, wall_time, ...) no_events()

#' @export
as_event.numeric <- function(x, step, wall_time, ..., name = ".") {
  tag <- split_name(name)$tag
  if (length(x) == 1 && (nzchar(tag) || !has_full_names(x))) {
    return(as_event(summary_scalar(x), step, wall_time, name = name))
  }
  if (!has_full_names(x)) {
    stop_tfevents(
      "argument", "A scalar is one number. For several, name each, or use `summary_histogram()`",
      "for their distribution, `summary_image()` for pixels or `summary_tensor()` to keep them all."
    )
  }
  tags <- paste0(tag, if (nzchar(tag)) "/", as_utf8(names(x), "names"))
  as_event(summary_scalar(x, tag = tags), step, wall_time, name = without_tag(name))
}

# For a summary that has its tags already.
without_tag <- function(name) c(if (length(name) > 1) name[-length(name)] else ".", "")

#' @export
as_event.character <- function(x, step, wall_time, ...) {
  if (length(x) != 1) {
    stop_tfevents("argument", "Text is one string. For several lines, use `summary_text()`.")
  }
  as_event(summary_text(as.character(x)), step, wall_time, ...)
}

#' @export
as_event.factor <- as_event.character

#' @export
as_event.data.frame <- function(x, step, wall_time, ...) {
  as_event(summary_text(x), step, wall_time, ...)
}

#' @export
as_event.table <- as_event.data.frame

#' @export
as_event.tfevents_summary_mesh <- function(x, step, wall_time, ..., name = ".") {
  named <- field(NextMethod(), "summary")
  tensors <- lapply(seq_along(named), function(i) mesh_tensors(named[i]))
  as_event(tensors, step, wall_time, name = without_tag(name))
}

#' @export
as_event.AsIs <- function(x, step, wall_time, ...) {
  oldClass(x) <- setdiff(oldClass(x), "AsIs")
  as_event(x, step, wall_time, ...)
}

#' @export
as_event.default <- function(x, step, wall_time, ...) {
  if (inherits(x, c(raster_classes, plot_classes))) {
    return(as_event(summary_image(x), step, wall_time, ...))
  }
  if (is_numbers(x) || is_tensor(x) || inherits(x, "difftime")) {
    return(as_event.numeric(x, step, wall_time, ...)) # logical, integer64, logLik, units...
  }
  stop_tfevents(
    "argument",
    "Convert it to a number or a plain list, use `summary_text()` to log it as it prints,",
    "or write an `as_event()` method for its class."
  )
}

# Events -------------------------------------------------------------------------------------------

# An event is a summary with its run, step and time.

event_rcrd <- function(run, wall_time, step, summary, file_version) {
  summary <- new_rcrd(unclass(summary), c("tfevents_summary", "tfevents_summary_values"))
  fields <- list(
    run = run, wall_time = wall_time, step = step, summary = summary, file_version = file_version
  )
  new_rcrd(fields, "tfevents_event")
}

no_events <- function() {
  none <- new_summary("scalars", NULL, NA)[0]
  event_rcrd(character(), double(), double(), none, character())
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

# Tagged values ------------------------------------------------------------------------------------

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
    is_plain_number <- is_numbers(value) && length(value) == 1 && !is.object(value)
    if (is_plain_number || is_single_summary(value)) {
      return(named(list(value), tag))
    }
    catch_failure(apply_policy(value, tag), error = function(error) {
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
