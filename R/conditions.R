# Each argument in `...` is a line: first what is wrong, then the cure.
stop_tfevents <- function(kind, ..., fields = list()) {
  error <- new_condition("error", kind, c(...), fields)
  error["call"] <- list(users_call())
  stop(error)
}

warn_tfevents <- function(kind, ...) {
  warning(new_condition("warning", kind, c(...)))
}

# For a reading whose damage is reported elsewhere.
ignoring_damage <- function(code) suppressWarnings(code, classes = "tfevents_warning_damage")

# With options(warn = 2) a warning is an error, and this one must not stop a training.
warn_gently <- function(warning) {
  catch_failure(warning(warning), error = function(error) {
    inform_tfevents("callback", conditionMessage(warning))
  })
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

# Errors from C ------------------------------------------------------------------------------------

# The errors that C raises. It calls these functions by name, and R uses them too.

# The limits live in src/core/status.h.
limit <- function(name) {
  if (is.null(the$limits)) {
    the$limits <- .Call(ffi_limits)
  }
  the$limits[[name]]
}

# For each subject that C may name: what it is, its limit, and the cure for passing that.
subjects <- function() {
  most <- function(name) format_count(limit(name))
  list(
    record = c("value", paste(most("record_bytes"), "bytes"), "Log it in smaller parts."),
    tensor = c(
      "tensor", sprintf("%s elements and %s dimensions", most("elements"), most("rank")),
      "Log it in smaller parts."
    ),
    histogram = c("histogram", paste(most("buckets"), "buckets"), "Use fewer buckets."),
    image = c("image", paste(most("elements"), "samples"), "Use a smaller image."),
    audio = c("sound", paste(most("elements"), "samples"), "Use a shorter sound."),
    message = c("value", paste(most("depth"), "levels of nesting"), "Nest fewer lists."),
    logdir = c("log", "the available memory", "Read a part of it, with `runs`, `tags` or `n`.")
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

# `reason` is, or contains, the system's own words.
stop_system <- function(action, path, reason) {
  reasons <- .Call(ffi_system_reasons)
  cause <- Find(function(name) grepl(reasons[[name]], reason, fixed = TRUE), names(reasons))
  if (identical(cause, "ENOENT") && is_below_file(path)) {
    cause <- "ENOTDIR"
  }
  # For a path that is too long, Windows and R give all sorts of reasons.
  if (is_too_long(path) && !isTRUE(cause %in% c("ENOSPC", "EBUSY", "EILSEQ"))) {
    cause <- "too_long"
  }
  ours <- c(
    EILSEQ = "this system does not allow such a name",
    too_long = sprintf("Windows allows only %d characters in a path", longest_windows_path)
  )
  reason <- if (is.null(cause)) reason else c(ours, reasons)[[cause]]
  problem <- sprintf("Can't %s %s: %s.", action, quoted_path(path), reason)
  cure <- system_cure(cause %||% "other", action)
  stop_tfevents("io", problem, cure, fields = list(cause = cause))
}

system_cure <- function(cause, action) {
  switch(cause,
    ENOSPC = "Free some space, and try again.",
    EDQUOT = "Free some of your quota, and try again.",
    EFBIG = "Raise the limit on a file's size, or start a new file with `close_logdir()`.",
    EACCES = ,
    EPERM = sprintf("Change its permissions, or choose a path that you may %s.", action),
    EROFS = "Choose a place on a file system that can be written to.",
    ENOTDIR = "A part of that path is a file. Move it away, or choose another path.",
    EISDIR = "A directory has that name. Move it away, or choose another path.",
    ENAMETOOLONG = "Choose a shorter name.",
    too_long = "Choose a logdir with a shorter path, or shorter names.",
    EILSEQ = paste(
      'Choose a name without any of `< > : " | ? * \\`, that does not end in a dot or a space,',
      "and that is no device such as `con`, `aux` or `nul`."
    ),
    EBUSY = "Close it in the program that has it open, and try again.",
    ENFILE = ,
    EMFILE = "Close some files or connections, or raise the limit with `ulimit -n`.",
    ELOOP = "Remove the link that leads to itself.",
    ENOENT = "Check the path, and that no link in it is broken.",
    "Check the path and the state of its disk, and try again."
  )
}

stop_changed_file <- function(path) {
  stop_tfevents("io", sprintf("%s changed while it was read.", quoted_path(path)), "Try again.")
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

stop_twin_run <- function(path) {
  stop_tfevents(
    "argument",
    sprintf("Can't log to %s: a run whose name differs only in case is there.", quoted_path(path)),
    "This file system would merge the two. Spell the run as before, or give it another name."
  )
}

stop_place_as_text <- function(name, text) {
  text <- quoted(as.character(unclass(text)))
  stop_tfevents(
    "argument", sprintf("`log_event()` has no argument `%s`.", name),
    if (endsWith(name, "run")) {
      sprintf("To log to that run, put the values in a list: `log_event(%s = list(...))`.", text)
    } else {
      sprintf("To log there, use `with_logdir(%s, log_event(...))`.", text)
    },
    sprintf("To log it as a text, use `%s = summary_text(%s)`.", name, text)
  )
}

stop_bad_step <- function(step) {
  if (!is_number(step)) {
    stop_argument("step", "one whole number", step, "Give a count, as in `step = epoch`.")
  }
  if (abs(step) >= 2^63) {
    stop_argument("step", "less than 2^63 in size", step, "Count in larger units.")
  }
  stop_argument("step", "one whole number", step, "Round it, or count in smaller units.")
}

stop_bad_wall_time <- function(wall_time) {
  stop_argument(".wall_time", "one finite time, as POSIXct or seconds since 1970", wall_time)
}

stop_corrupt_rcrd <- function(field) {
  stop_tfevents(
    "argument", sprintf("Can't log a summary or an event whose `%s` field is not valid.", field),
    "Make it again with a `summary_*()` function or `as_event()`."
  )
}

stop_internal <- function(expected) {
  stop_tfevents("internal", sprintf("Internal error: expected %s.", expected), "Please report it.")
}

check_distinct_names <- function(names) {
  repeated <- names[duplicated(names) & nzchar(names)]
  if (length(repeated) > 0) {
    stop_tfevents(
      "argument", sprintf("Can't log two arguments named %s in one call.", quoted(repeated[[1]])),
      "Rename one, or put the values of one run in one list."
    )
  }
}

stop_bad_open_seconds <- function(seconds) {
  stop_argument("options(tfevents.max_open_seconds)", "a number of at least 0, or NULL", seconds)
}

stop_bad_threads <- function(count) {
  stop_argument("options(tfevents.threads)", "a number of at least 1, or NULL", count)
}
