# The call stack: who runs the user's code, and how that code is left.

# Frames -------------------------------------------------------------------------------------------

# eval() takes two places on the stack. The first is its own frame. The second is the environment
# that it evaluates in, and has a primitive as its function.
is_evaluation <- function(number) is.primitive(sys.function(number))

# The places of an environment on the stack, outermost first.
frame_numbers <- function(env) which(vapply(sys.frames(), identical, TRUE, env))

is_running <- function(frame) length(frame_numbers(frame)) > 0

is_top_level <- function(frame) identical(frame, globalenv())

# The numbers of the frames that the code of `frame` has opened, down to the caller's.
frames_within <- function(frame) {
  own <- if (!is_top_level(frame)) frame_numbers(frame)
  numbers <- seq_len(sys.parent())
  numbers[numbers > c(own, 0)[[1]]]
}

# Those of the numbered frames that belong to any of these functions.
frames_of <- function(functions, numbers = seq_len(sys.nframe())) {
  Filter(function(i) any(vapply(functions, identical, TRUE, sys.function(i))), numbers)
}

# The innermost frame of any of these functions, or NULL.
last_frame_of <- function(functions) {
  numbers <- frames_of(functions)
  if (length(numbers) > 0) sys.frame(max(numbers))
}

# Those of the numbered frames whose call has any of these words in it.
frames_that_say <- function(words, numbers = seq_len(sys.nframe())) {
  Filter(function(i) any(words %in% all.names(sys.call(i))), numbers)
}

# The body of a frame's function, or what eval() was given for it. NULL for the top level.
code_of_frame <- function(frame) {
  if (!is_top_level(frame)) {
    number <- max(frame_numbers(frame))
    if (is_evaluation(number)) sys.frame(number - 1)$expr else body(sys.function(number))
  }
}

# The namespace of a frame's function, or the global environment for one of the user's.
home_of_frame <- function(number) topenv(environment(sys.function(number)) %||% .BaseNamespaceEnv)

is_base_frame <- function(number) identical(home_of_frame(number), .BaseNamespaceEnv)

# The innermost call that entered the package from outside it, or NULL.
users_call <- function() {
  package <- topenv()
  parents <- sys.parents()
  home_of <- function(frame) environment(sys.function(frame)) %||% .BaseNamespaceEnv
  is_called_by_package <- function(frame) {
    caller <- parents[[frame]]
    if (caller == 0 || caller >= frame) {
      # A frame is its own parent if the caller has none: here, if C calls back.
      return(identical(do.call(parent.frame, list(), envir = sys.frame(frame)), package))
    }
    home <- topenv(home_of(caller))
    identical(home, package) || (identical(home, .BaseNamespaceEnv) && is_called_by_package(caller))
  }
  for (frame in rev(seq_along(parents))) {
    if (identical(home_of(frame), package) && !is_called_by_package(frame)) {
      call <- sys.call(frame)
      generic <- sys.frame(frame)$.Generic
      if (is_string(generic)) {
        call[[1]] <- as.name(generic)
      }
      return(call)
    }
  }
}

# Scripts ------------------------------------------------------------------------------------------

# Positron puts a wrapper in the place of source(), so the original is known by its arguments.
is_source <- function(f) {
  is_base <- identical(environment(f), .BaseNamespaceEnv)
  is_original <- is_base && all(c("file", "local", "echo") %in% names(formals(f)))
  is_original || identical(f, source) || identical(f, sys.source)
}

is_knit <- function(f) isNamespaceLoaded("knitr") && identical(f, knitr::knit)

# The frame whose end is the end of the code in `env`: that of a function, of local(), or of the
# source() or knit() that evaluates a file there. It is the global environment if the code has no
# end, as at the console, or in a notebook that hands each line to eval().
exit_frame <- function(env) {
  for (number in rev(frame_numbers(env))) {
    if (!is_evaluation(number)) {
      break
    }
    caller <- sys.parents()[[number - 1]]
    if (caller > 0 && is_source(sys.function(caller))) {
      return(sys.frame(caller))
    }
    knits <- Filter(function(i) is_knit(sys.function(i)), seq_len(number))
    if (length(knits) > 0 && identical(env, knitr::knit_global())) {
      return(sys.frame(max(knits)))
    }
  }
  if (is_running(env)) env else globalenv()
}

# Leaving a frame ----------------------------------------------------------------------------------

# Has `handler()` called when the frame ends, before the handlers that it has already.
at_exit_of <- function(frame, handler) {
  do.call(on.exit, list(as.call(list(handler)), add = TRUE, after = FALSE), envir = frame)
}

# For an exit handler. A function that is left by a jump, such as an error, has no value.
is_left_by_jump <- function() {
  no_value <- new.env()
  identical(returnValue(no_value), no_value)
}

# Follows a jump outwards through the numbered frames. `handler` is called with the number of the
# first that returns a value, as the jump has ended there, or with NULL once it has left them all.
follow_jump <- function(numbers, handler) {
  while (length(numbers) > 0 && is_evaluation(max(numbers))) {
    numbers <- numbers[-length(numbers)]
  }
  if (length(numbers) == 0) {
    return(handler(NULL))
  }
  innermost <- max(numbers)
  at_exit_of(sys.frame(innermost), function() {
    if (is_left_by_jump()) follow_jump(numbers[-length(numbers)], handler) else handler(innermost)
  })
}

# Whether a jump that ended in this frame was a return(). Restarts end in functions of base R.
is_return_to <- function(number) {
  if (is.null(number)) {
    return(FALSE)
  }
  is_local <- length(frames_of(list(eval, evalq), number)) > 0
  is_local || !is_base_frame(number)
}

# The environments whose loops an argument on the stack might leave, with `break` or `next`.
loop_owners <- function() {
  callers <- sys.parents()[frames_that_say(c("break", "next"))]
  lapply(unique(callers), sys.frame)
}

# Gives the value of `run()`, and calls `notify()` if that is left by `break` or `next`. These leave
# the innermost loop of their environment, so a loop is put there, and then passes them on.
noting_loop_exits <- function(run, notify, owners = loop_owners()) {
  if (length(owners) == 0) {
    return(run())
  }
  rounds <- 0
  result <- NULL
  round <- function(leave) {
    rounds <<- rounds + 1
    if (rounds == 1) result <<- list(noting_loop_exits(run, notify, owners[-1]))
    leave
  }
  do.call("repeat", list(as.call(list(round, quote(break)))), envir = owners[[1]])
  if (is.null(result)) {
    notify()
    do.call(if (rounds == 1) "break" else "next", list(), envir = owners[[1]])
  }
  result[[1]]
}

# Conditions ---------------------------------------------------------------------------------------

# For a handler of the package: the frames from those that `frame` opened to the one that signalled.
signalling_frames <- function(frame, condition) {
  numbers <- frames_within(frame)
  if (inherits(condition, c("error", "rlang_error"))) {
    # R calls the handlers of its own errors from this function, which then returns.
    numbers <- numbers[numbers < min(frames_of(list(.handleSimpleError), numbers), Inf)]
  }
  while (length(numbers) > 0 && identical(home_of_frame(max(numbers)), topenv())) {
    numbers <- numbers[-length(numbers)]
  }
  numbers
}

# Whether any of the numbered frames has set a handler with one of these functions.
has_handlers <- function(numbers = seq_len(sys.nframe()),
                         setters = list(tryCatch, withCallingHandlers)) {
  count_handlers <- function(i) do.call(...length, list(), envir = sys.frame(i))
  any(vapply(frames_of(setters, numbers), count_handlers, 1) > 0)
}

# Has `listener` called with each condition that reaches the top level. Returns a function that ends
# this. One global handler serves all listeners, and stays for the session: R refuses to add or to
# remove one while any other handler is set, as within try() or the debugger.
listen <- function(listener) {
  if (!is_listening() && !has_handlers() && is.null(findRestart("browser"))) {
    globalCallingHandlers(condition = tell_listeners)
  }
  the$listeners <- c(listener, the$listeners)
  function() the$listeners <- Filter(function(other) !identical(other, listener), the$listeners)
}

tell_listeners <- function(condition) {
  for (listener in the$listeners) listener(condition)
}

is_listening <- function() any(vapply(globalCallingHandlers(), identical, TRUE, tell_listeners))

# For code that was cut short by something that no handler of ours heard. `before` is what
# geterrmessage() gave at its start. The words claim no more than is known: the code may have caught
# that error itself.
last_error_since <- function(before) {
  if (!identical(geterrmessage(), before)) {
    text <- gsub("^Error ?: |\nCalls: .*", "", trimws(geterrmessage()))
    simpleError(paste("R's last error:", text))
  }
}
