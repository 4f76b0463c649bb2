# The call stack.

# The innermost frame of any of these functions, or NULL.
last_frame_of <- function(functions) {
  for (i in rev(seq_len(sys.nframe()))) {
    running <- sys.function(i)
    if (any(vapply(functions, identical, TRUE, running))) {
      return(sys.frame(i))
    }
  }
}

# Has `handler()` called when the frame ends, before the handlers that it has already.
at_exit_of <- function(frame, handler) {
  do.call(on.exit, list(as.call(list(handler)), add = TRUE, after = FALSE), envir = frame)
}

# Has `handler()` called if the last of the frames is left by a jump that leaves all the others too.
on_jump_through <- function(frames, handler) {
  if (length(frames) == 0) {
    return(handler())
  }
  last <- length(frames)
  at_exit_of(frames[[last]], function() {
    # A function that is left by a jump has no value.
    if (identical(returnValue(handler), handler)) on_jump_through(frames[-last], handler)
  })
}

# source() and knitr evaluate one expression at a time, and an exit handler set in their target
# environment would run straight after the line that set it.
exit_frame <- function(env) {
  knit <- if (isNamespaceLoaded("knitr") && identical(env, knitr::knit_global())) knitr::knit
  frames <- sys.frames()
  for (i in rev(seq_along(frames))) {
    caller <- sys.function(i)
    # eval() has a frame in its target too; any other is the function that `env` belongs to.
    if (identical(frames[[i]], env) && !is.primitive(caller)) {
      break
    }
    sources <- identical(caller, source) || identical(caller, sys.source)
    if (identical(caller, knit) || (sources && identical(frames[[i]]$envir, env))) {
      return(frames[[i]])
    }
  }
  env
}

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
