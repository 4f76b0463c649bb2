# Each argument in `...` is a line: first what is wrong, then the cure.
stop_tfevents <- function(kind, ..., fields = list()) {
  stop(new_condition("error", kind, c(...), fields))
}

warn_tfevents <- function(kind, ...) {
  warning(new_condition("warning", kind, c(...)))
}

inform_tfevents <- function(kind, ...) {
  condition <- new_condition("message", kind, c(...))
  condition$message <- paste0(condition$message, "\n")
  message(condition)
}

new_condition <- function(type, kind, lines, fields = list()) {
  class <- c(paste0("tfevents_", type, "_", kind), paste0("tfevents_", type), type, "condition")
  structure(c(list(message = paste(lines, collapse = "\n"), call = NULL), fields), class = class)
}

# For example: `n` must be a positive number, not "a".
stop_argument <- function(arg, requirement, x, ...) {
  stop_tfevents("argument", sprintf("`%s` must be %s, not %s.", arg, requirement, describe(x)), ...)
}

# Describing things in messages

describe <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.object(x)) {
    sprintf("an object of class <%s>", class(x)[[1]])
  } else if (is.array(x)) {
    with_article(sprintf("%s array of shape %s", mode(x), format_shape(dim(x))))
  } else if (is.atomic(x) && length(x) == 1 && !is.raw(x)) {
    if (is.character(x)) quoted(x) else format(x[[1]], digits = 15)
  } else if (is.atomic(x) || is.list(x)) {
    type <- if (is.list(x)) "list" else paste(mode(x), "vector")
    with_article(sprintf("%s of length %s", type, format_count(length(x))))
  } else {
    with_article(mode(x))
  }
}

with_article <- function(noun) paste(if (grepl("^[aeiou]", noun)) "an" else "a", noun)

format_shape <- function(extents) {
  paste(format(extents, scientific = FALSE, trim = TRUE), collapse = " x ")
}

format_count <- function(count) {
  formatC(count, format = "f", digits = 0, big.mark = ",", decimal.mark = ".")
}

# Safe for any bytes, and short enough for a message.
quoted <- function(strings, width = 200) {
  escaped <- encodeString(strings, quote = '"')
  ifelse(nchar(escaped) > width, paste0(substr(escaped, 1, width), '..."'), escaped)
}

quoted_path <- function(paths) quoted(paths, width = 4096)

enumerate <- function(items, most = 10) {
  extra <- length(items) - most
  shown <- paste(items[seq_len(min(most, length(items)))], collapse = ", ")
  if (extra > 0) sprintf("%s and %s more", shown, format_count(extra)) else shown
}

# The limits live in src/core/status.h.
limit <- function(name) .Call(ffi_limits)[[name]]

# The errors that C raises

# For each subject that C may name: what it is, its limit, and the cure for passing that.
subjects <- function() {
  most <- function(name) format_count(limit(name))
  list(
    record = c("value", paste(most("record_bytes"), "bytes"), "Log it in smaller parts."),
    tensor = c(
      "tensor", sprintf("%s elements and %s dimensions", most("elements"), most("rank")),
      "Log it in smaller parts."
    ),
    image = c("image", paste(most("elements"), "samples"), "Use a smaller one."),
    audio = c("sound", paste(most("elements"), "samples"), "Use a shorter one."),
    message = c("value", paste(most("depth"), "levels of nesting"), "Flatten it."),
    logdir = c("log", "the memory there is", "Read a part of it, with `runs`, `tags` or `n`.")
  )
}

stop_status <- function(status, subject) {
  about <- subjects()[[subject]]
  switch(status,
    too_large = ,
    too_deep = stop_tfevents(
      "limit", sprintf("The %s is beyond the limit of %s.", about[[1]], about[[2]]), about[[3]]
    ),
    no_memory = stop_tfevents(
      "limit", sprintf("There is not enough memory for the %s.", about[[1]]), about[[3]]
    ),
    out_of_range = stop_tfevents(
      "argument", "`x` has a value that its `dtype` cannot hold.", 'Use `dtype = "float64"`.'
    ),
    stop_undecodable(about[[1]], if (status == "unsupported") "of an unknown type" else "malformed")
  )
}

stop_undecodable <- function(what, why) {
  stop_tfevents(
    "decode", sprintf("Can't decode the %s: it is %s.", what, why),
    "The other values in the log are not affected."
  )
}

stop_system <- function(action, path, reason) {
  cure <- switch(action,
    write = "Free some space, or choose a place that you can write to, and try again.",
    read = "Check that `logdir` is the path of a log directory or an event file."
  )
  problem <- sprintf("Can't %s %s: %s.", action, quoted_path(path), reason)
  stop_tfevents("io", problem, cure)
}

stop_encoding <- function(string, arg = NULL) {
  what <- if (is.null(arg)) quoted(string) else sprintf("`%s` (%s)", arg, quoted(string))
  stop_tfevents(
    "encoding", sprintf("Can't convert %s to UTF-8.", what),
    "Declare its encoding with `Encoding<-`, or convert it with `iconv()`."
  )
}

stop_unsafe_run <- function(run) {
  stop_tfevents(
    "argument",
    sprintf("Can't use %s as the name of a run: it could lie outside the logdir.", quoted(run)),
    "Use a relative name without `..`. To log somewhere else, use `with_logdir()`."
  )
}

stop_bad_step <- function(step) {
  stop_argument("step", "one whole number", step, "Round it, or count in smaller units.")
}

stop_bad_wall_time <- function(wall_time) {
  stop_argument(".wall_time", "one finite time, as POSIXct or seconds since 1970", wall_time)
}

stop_corrupt_record <- function(field) {
  stop_tfevents(
    "argument", sprintf("Can't log a summary or an event whose `%s` field is not valid.", field),
    "Make it again with a `summary_*()` function or `as_event()`."
  )
}

stop_internal <- function(expected) {
  stop_tfevents("internal", sprintf("Internal error: expected %s.", expected), "Please report it.")
}
