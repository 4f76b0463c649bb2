# What a check of a training does with a fault: it warns, and leaves a mark in the log for
# diagnose_logdir() to find.

# A training that logs nothing is not checked.
attempt_check <- function(tracker, code) {
  if (is_open(tracker) && !is_off(tracker$logdir)) attempt(tracker, "the checks of the model", code)
}

# For a caller that is not within guarded().
run_check <- function(tracker, code) guarded(tracker, attempt_check(tracker, code))

# Logs and says a fault of the whole training. `value` is the number that its evidence gives.
report_fault <- function(tracker, finding, update, value = 1) {
  mark_fault(tracker, finding, update, value)
  warn_of_fault(tracker, finding, fault_evidence(finding, value))
}

# A `value` of 0 says that the fault has ended.
mark_fault <- function(tracker, finding, update, value) {
  track_watched(tracker, list(watch = named(list(value), paste0("found_", finding))), update)
}

report_parameters <- function(tracker, finding, update, parameters) {
  if (length(parameters) > 0) {
    mark_parameters(tracker, finding, update, parameters, 1)
    warn_of_fault(tracker, finding, fault_evidence(finding, names(parameters)))
  }
}

mark_parameters <- function(tracker, finding, update, parameters, value) {
  marks <- with_prefix(paste0(finding, "/"), lapply(parameters, function(parameter) value))
  track_watched(tracker, list(layers = marks), update)
}

warn_of_fault <- function(tracker, finding, evidence) {
  note_trouble(tracker, finding, new_condition("warning", finding, c(evidence, advice[[finding]])))
}
