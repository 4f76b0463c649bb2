# Logging must not stop the training. Trouble is noted where it happens, and each kind of it gives
# one warning in a fit.

# Wraps all that a framework's hook does.
guarded <- function(tracker, code) {
  known <- length(tracker$troubles)
  withCallingHandlers(
    attempt(tracker, "the training", code),
    tfevents_warning = function(warning) {
      note_trouble(tracker, class(warning)[[1]], warning)
      invokeRestart("muffleWarning")
    }
  )
  for (trouble in tracker$troubles[seq_along(tracker$troubles) > known]) {
    warn_gently(trouble)
  }
}

# The value of the code, or NULL if it fails: the parts that come after it are still logged.
attempt <- function(tracker, part, code) {
  catch_failure(code, error = function(error) {
    note_failure(tracker, part, error)
    NULL
  })
}

note_failure <- function(tracker, part, error) {
  kind <- if (inherits(error, "tfevents_error_io")) "io" else part # One full disk fails them all.
  note_trouble(tracker, kind, new_condition("warning", "callback", c(
    sprintf("Can't log %s.", part), conditionMessage(error),
    "Training goes on, and this warning is not repeated."
  )))
}

note_trouble <- function(tracker, kind, warning) {
  if (is.null(tracker$troubles[[kind]])) {
    tracker$troubles[[kind]] <- warning
  }
}
