# Tracing a module, and learning in which of its modules each operation ran. A trace does not say,
# so each call of a module leaves a mark in it at its start and at its end: a tensor that is made
# there and returned with the results.

# As parse_script() gives it, but each operation has the `scope` that graph-scope.R describes.
trace_module <- function(module, inputs) {
  check_input_order(names_or_blanks(inputs), names(formals(module$forward)))
  log <- new.env(parent = emptyenv())
  # Unless told otherwise, torch also runs the module in training mode.
  options <- list(strict = FALSE, respect_mode = FALSE)
  options <- options[names(options) %in% names(formals(torch::jit_trace))]
  traced <- without_side_effects(module, tryCatch(
    do.call(torch::jit_trace, c(list(marking_module(module, log)), unname(inputs), options)),
    error = function(error) {
      stop_tfevents(
        "argument", "Can't trace `x` on the example inputs in `...`.",
        sub("\n.*", "", conditionMessage(error)),
        "Pass tensors that its `forward()` takes, or none to log its modules alone."
      )
    }
  ))
  without_marks(read_script(traced), log$scopes)
}

# torch passes example inputs by position only.
check_input_order <- function(given, formals) {
  position <- match(given, formals)
  if (any(position != seq_along(given), na.rm = TRUE)) {
    stop_tfevents(
      "argument", "The example inputs in `...` must be in the order of the module's `forward()`.",
      sprintf("Pass %s.", enumerate(sprintf("`%s`", formals)))
    )
  }
}

# Holds the module as its `model`. Leaves in `log$scopes` the scope that begins at each mark.
marking_module <- function(module, log) {
  marks <- list()
  scope <- character()
  mark <- function(entered) {
    scope <<- entered
    marks <<- c(marks, torch::torch_zeros(1))
    log$scopes <- c(log$scopes, list(entered))
  }
  listener <- function(.place, .forward, ...) {
    list(...) # The modules that give its arguments run before it, not within it.
    outer <- scope
    mark(enter_scope(outer, .place$path, .place$classes[-1], call = length(marks)))
    output <- .forward(...)
    mark(outer)
    output
  }
  run <- function(...) {
    marks <<- log$scopes <- list()
    taps <- tap_modules(module, listener)
    on.exit(taps$remove())
    results <- tensors_in(module(...))
    c(results, marks)
  }
  # A method gets a new environment, whose parent is this one.
  marking <- torch::nn_module("marking", forward = function(...) run(...))()
  marking$model <- module
  marking
}

without_marks <- function(script, scopes) {
  operations <- script$operations
  is_result_list <- function(operation) identical(names(operation$outputs), script$outputs)
  last <- Position(is_result_list, operations, right = TRUE)
  results <- operations[[last]]$arguments
  marks <- utils::tail(results, length(scopes))
  operations[[last]]$arguments <- setdiff(results, marks)

  is_mark <- vapply(operations, function(operation) any(names(operation$outputs) %in% marks), TRUE)
  scopes <- c(list(character()), scopes)[cumsum(is_mark) + 1]
  script$operations <- Map(with_scope, operations, scopes)[!is_mark]
  script$is_marked <- TRUE
  script
}
