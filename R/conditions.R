# Each argument in `...` is a line: first what is wrong, then the cure.
stop_tfevents <- function(kind, ..., fields = list()) {
  error <- new_condition("error", kind, c(...), fields)
  error["call"] <- list(users_call())
  stop(error)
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
