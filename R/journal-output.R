# What a trial prints. Sinks copy it to a file, and the trial's handler adds messages, warnings and
# errors. R flushes after each print, so a killed process loses nothing.

open_output <- function(path) {
  umask <- Sys.umask("077")
  on.exit(Sys.umask(umask))
  file <- file(path, "ab")
  note_written(path)
  list2env(parent = emptyenv(), list(
    path = path, file = file,
    depth = NULL, screen = NULL, # see divert_output()
    tidy_size = 0, last_error = NULL
  ))
}

# closeAllConnections() may have closed it, and another may have been given its number.
output_file <- function(output) {
  number <- as.integer(output$file)
  is_open <- number %in% getAllConnections() &&
    identical(attr(getConnection(number), "conn_id"), attr(output$file, "conn_id"))
  if (!is_open) {
    list2env(mget(c("file", "depth"), open_output(output$path)), output)
  }
  output$file
}

close_output <- function(output) {
  if (!is.null(output)) {
    the$outputs <- c(output, the$outputs)
    close_finished_outputs()
    if (length(the$outputs) > 0 && !"tfevents_outputs" %in% getTaskCallbackNames()) {
      addTaskCallback(function(...) close_finished_outputs(), name = "tfevents_outputs")
    }
  }
}

# Our sinks can only go after those that the user has put above them. Says whether any must wait.
close_finished_outputs <- function() {
  for (output in the$outputs[order(-vapply(the$outputs, function(x) x$depth %||% Inf, 1))]) {
    if (restore_output(output)) {
      the$outputs <- Filter(function(other) !identical(other, output), the$outputs)
      close(output_file(output))
      tidy_output(output, slack = 2000)
    }
  }
  length(the$outputs) > 0
}

# Drops the earlier states of progress bars, and the middle of too much output. Waiting for the
# file to double keeps the work in proportion to what was printed.
tidy_output <- function(output, slack = output$tidy_size + 20000) {
  size <- if (!is.null(output)) file.size(output$path)
  if (isTRUE(size > min(output$tidy_size + slack, 2 * most_in_text))) {
    bytes <- charToRaw(read_output(output$path))
    if (length(bytes) < size) {
      with_file(output$path, "wb", function(file) writeBin(bytes, file))
    }
    output$tidy_size <- length(bytes)
  }
}

# The sinks ----------------------------------------------------------------------------------------

# One sink with `split = TRUE` will not do: dput() and write.csv() heed only the top one, and would
# vanish from the console. So there are two: the file, and above it, split, the `screen` that output
# went to before. `depth` is sink.number() with both.

divert_output <- function(output) {
  close_finished_outputs()
  if (!is.null(output) && !may_be_split()) {
    output$screen <- stdout()
    sink(output_file(output))
    sink(output$screen, split = TRUE)
    output$depth <- sink.number()
  }
}

# Whether the top sink may pass its output on, which ours would stop. R does not tell, but a script
# gives its sink a file, and the functions that capture output have an argument for it.
may_be_split <- function() {
  if (as.integer(stdout()) == 1) {
    return(FALSE)
  }
  withr <- if (isNamespaceLoaded("withr")) withr::with_output_sink
  captor <- last_frame_of(list(utils::capture.output, withr))
  sink <- summary(stdout())
  is_nameless <- sink$description == "" || sink$class %in% c("textConnection", "rawConnection")
  isTRUE(captor$split) || !(is_nameless || identical(captor$new, sink$description))
}

# Diverts the output of the rest of `frame`, but not while a call within that frame has a sink, as
# capture.output() does: it would remove one of ours in place of its own.
divert_output_of <- function(output, frame) {
  has_exit <- function(i) {
    !is.primitive(sys.function(i)) && !is.null(do.call(sys.on.exit, list(), envir = sys.frame(i)))
  }
  frames <- frames_within(frame)
  if (as.integer(stdout()) == 1 || !any(vapply(frames, has_exit, TRUE))) divert_output(output)
}

# Says whether its sinks are gone. Other code may have removed one of them, or both.
restore_output <- function(output) {
  depth <- output$depth
  if (!is.null(depth)) {
    if (sink.number() > depth) {
      return(FALSE)
    }
    if (is_top_sink(output$screen, depth)) sink()
    if (is_top_sink(output$file, depth - 1)) sink()
    output$depth <- NULL
  }
  TRUE
}

is_top_sink <- function(connection, depth) {
  isTRUE(sink.number() == depth) && as.integer(stdout()) == as.integer(connection)
}

# Puts the sinks back for the innermost trial, once a script has removed its own or all of them.
renew_output <- function() {
  output <- latest(the$journals)$output
  close_finished_outputs()
  if (!is.null(output) && is_top_sink(output$file, output$depth - 1)) {
    restore_output(output)
  }
  if (sink.number() == 0) divert_output(output)
}

# What scripts find as sink() while a trial runs. A script that removes a sink means one of its own.
sink_for_scripts <- function(file = NULL, append = FALSE, type = c("output", "message"), ...) {
  if (!is.null(file) || match.arg(type) == "message") {
    return(sink(file, append, type, ...))
  }
  before <- sink.number()
  for (journal in rev(the$journals)) restore_output(journal$output)
  is_ours <- sink.number() < before
  # To renew ours after removing only those would make `while (sink.number() > 0) sink()` endless.
  if (!is_ours || sink.number() > 0) {
    sink()
    if (before > 0) renew_output()
  }
  invisible()
}

# Conditions ---------------------------------------------------------------------------------------

# Whether R prints it, unless someone muffles it.
is_printed <- function(condition) {
  inherits(condition, "error") ||
    (inherits(condition, "message") && !is.null(findRestart("muffleMessage"))) ||
    (inherits(condition, "warning") && !is.null(findRestart("muffleWarning")))
}

write_condition <- function(output, condition) {
  # Some errors are signalled again by whoever catches them.
  if (!identical(condition, output$last_error)) {
    output$last_error <- if (inherits(condition, "error")) condition
    file <- output_file(output)
    writeBin(charToRaw(condition_text(condition)), file)
    flush(file)
    tidy_output(output)
  }
}

condition_text <- function(condition) {
  text <- paste(readable_text(conditionMessage(condition)), collapse = "\n")
  if (inherits(condition, "message")) {
    return(if (inherits(condition, "rlang_message")) paste0(text, "\n") else text)
  }
  call <- conditionCall(condition)
  sprintf(
    "%s%s: %s\n", if (inherits(condition, "error")) "Error" else "Warning",
    if (is.null(call)) "" else paste(" in", call_text(call)), text
  )
}

# One line, with its place in the source if R knows that.
call_text <- function(call) {
  lines <- deparse(call, width.cutoff = 200, nlines = 2)
  text <- paste0(cut_short(readable_text(lines[[1]]), 200), if (length(lines) > 1) " ...")
  place <- attr(call, "srcref")
  file <- if (!is.null(place)) utils::getSrcFilename(place)
  if (isTRUE(nzchar(file))) sprintf("%s at %s:%d", text, file, place[[1]]) else text
}

# For a handler: the calls from those that `frame` made down to the one that signalled.
traceback_within <- function(frame, most = 100) {
  calls <- sys.calls()[signalling_frames(frame)]
  names <- vapply(calls, function(call) deparse(call[[1]], nlines = 1), "")
  calls <- calls[!names %in% plumbing_calls & cumsum(names == ".handleSimpleError") == 0]
  excess <- length(calls) - most
  if (excess > 0) {
    calls <- append(calls[-(most / 2 + seq_len(excess))], quote(...), most / 2)
  }
  vapply(calls, call_text, "")
}

# The calls that only pass code along.
plumbing_calls <- c(
  "eval", "withVisible", "withCallingHandlers", "tryCatchList", "tryCatchOne", "doTryCatch",
  "withRestarts", "withOneRestart", "withRestartList", "doWithOneRestart",
  "tryCatch", "rlang::try_fetch", "with_handlers"
)

# knitr --------------------------------------------------------------------------------------------

# knitr has evaluate::evaluate() run each chunk, with a sink and handlers of its own. Ours must lie
# above those, and go when the chunk ends.

# The frame of the chunk that the code of `frame` is running, or NULL.
chunk_within <- function(frame) {
  if (isNamespaceLoaded("evaluate")) {
    chunks <- Filter(\(i) identical(sys.function(i), evaluate::evaluate), frames_within(frame))
    chunk <- if (length(chunks) > 0) sys.frame(max(chunks))
    # Before version 1.0 it has no such list.
    if (is.list(chunk$handlers)) chunk
  }
}

# Follows this chunk and those that come. Returns a function that ends this.
follow_chunks <- function(frame, output, handler) {
  is_over <- FALSE
  joined <- NULL
  join <- function() {
    chunk <- chunk_within(frame)
    if (!is.null(chunk) && !identical(chunk, joined) && !is_over) {
      joined <<- chunk
      chunk$handlers <- c(condition = function(x) if (!is_over) handler(x), chunk$handlers)
      divert_output(output)
      at_exit_of(chunk, function() restore_output(output))
    }
  }
  join()
  evaluate <- if (isTRUE(getOption("knitr.in.progress"))) knitr::knit_hooks$get("evaluate")
  if (!is.null(evaluate)) {
    knitr::knit_hooks$set(evaluate = function(..., output_handler) {
      # A child document is run from within a chunk that has been joined.
      if (is.null(chunk_within(frame))) output_handler$source <- function(source) join()
      evaluate(..., output_handler = output_handler)
    })
  }
  function() {
    is_over <<- TRUE
    if (!is.null(evaluate)) knitr::knit_hooks$set(evaluate = evaluate)
  }
}
