# Logging must not stop the training. Trouble is noted where it happens, and each kind of it gives
# one warning in a fit.

run_hook <- function(fit, action) {
  known <- length(fit$troubles)
  withCallingHandlers(
    attempt(fit, "the training", action(fit)),
    tfevents_warning = function(warning) {
      note_trouble(fit, class(warning)[[1]], warning)
      invokeRestart("muffleWarning")
    }
  )
  for (trouble in fit$troubles[seq_along(fit$troubles) > known]) {
    # With options(warn = 2) a warning is an error.
    tryCatch(warning(trouble), error = function(error) {
      inform_tfevents("callback", conditionMessage(trouble))
    })
  }
}

# The value of the code, or NULL if it fails: the parts that come after it are still logged.
attempt <- function(fit, part, code) {
  tryCatch(code, error = function(error) {
    kind <- if (inherits(error, "tfevents_error_io")) "io" else part # One full disk fails them all.
    note_trouble(fit, kind, new_condition("warning", "callback", c(
      sprintf("Can't log %s.", part), conditionMessage(error),
      "Training goes on, and this warning is not repeated."
    )))
    NULL
  })
}

note_trouble <- function(fit, kind, warning) {
  if (is.null(fit$troubles[[kind]])) {
    fit$troubles[[kind]] <- warning
  }
}
