# What a trial prints. Sinks copy it to a file, and the trial's handler adds messages, warnings and
# errors. R flushes after each print, so a killed process loses nothing.

open_output <- function(path) {
  list2env(parent = emptyenv(), list(
    path = path,
    file = open_privately(path),
    depth = NULL, screen = NULL, # see divert_output()
    tidy_size = 0,
    final = NULL, # see keep_out_later_output()
    last_error = NULL
  ))
}

open_privately <- function(path) {
  file <- privately(path, file(path, "ab"))
  note_written(path)
  file
}

# closeAllConnections() may have closed it, and another may have been given its number.
output_file <- function(output) {
  number <- as.integer(output$file)
  is_open <- number %in% getAllConnections() &&
    identical(attr(getConnection(number), "conn_id"), attr(output$file, "conn_id"))
  if (!is_open) {
    output$file <- open_privately(output$path)
    output$depth <- NULL
  }
  output$file
}

append_output <- function(output, text) {
  file <- output_file(output)
  writeBin(charToRaw(text), file)
  flush(file)
}

# print() and cat() do not tell when a sink fails to write, as on a full disk. So this writes the
# code that resets a terminal's colours, which readers drop, and looks whether the file has grown.
check_output <- function(output) {
  size <- file.size(output$path)
  append_output(output, "\033[m")
  if (isTRUE(file.size(output$path) == size)) {
    stop_system("write", output$path, "It does not grow, so the disk may be full")
  }
}

close_output <- function(output) {
  the$outputs <- c(output, the$outputs)
  close_finished_outputs()
  if (is.null(output$depth)) {
    tidy_output(output, slack = 2000, most = most_in_text)
  } else {
    keep_out_later_output(output)
  }
}

# For a file that our sinks still write to. A copy takes its name, where an open file allows that.
keep_out_later_output <- function(output) {
  bytes <- charToRaw(read_output(output$path))
  if (can_replace_open_files()) {
    replace_file(output$path, function(file) writeBin(bytes, file))
  } else {
    output$final <- bytes
    with_file(output$path, "wb", function(file) writeBin(c(bytes, charToRaw(end_of_output)), file))
  }
}

# Our sinks can only go after those that the user has put above them.
close_finished_outputs <- function() {
  for (output in the$outputs[order(-vapply(the$outputs, function(x) x$depth %||% Inf, 1))]) {
    restore_output(output)
    if (is.null(output$depth)) {
      the$outputs <- Filter(function(other) !identical(other, output), the$outputs)
      close(output_file(output))
      if (!is.null(output$final) && file.exists(output$path)) {
        with_file(output$path, "wb", function(file) writeBin(output$final, file))
      }
    }
  }
}

# Drops the earlier states of progress bars, and the middle of too much output. Waiting for the
# file to double keeps the work in proportion to what was printed.
tidy_output <- function(output, slack = output$tidy_size + 20000, most = 2 * most_in_text) {
  size <- file.size(output$path)
  if (isTRUE(size > min(output$tidy_size + slack, most))) {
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
  if (!may_be_split()) {
    output$screen <- stdout()
    sink(output_file(output))
    sink(output$screen, split = TRUE)
    output$depth <- sink.number()
  }
}

is_diverted <- function() as.integer(stdout()) != 1

# Whether the top sink may pass its output on, which ours would stop. R does not tell, but a script
# gives its sink a file, and the functions that capture output have an argument for it.
may_be_split <- function() {
  if (!is_diverted()) {
    return(FALSE)
  }
  withr <- if (isNamespaceLoaded("withr")) withr::with_output_sink
  captor <- last_frame_of(list(utils::capture.output, withr))
  sink <- summary(stdout())
  is_in_memory <- sink$class %in% c("textConnection", "rawConnection")
  # Workers send their output to the null file.
  is_nameless <- is_in_memory || sink$description %in% c("", nullfile())
  isTRUE(captor$split) || !(is_nameless || identical(captor$new, sink$description))
}

# Whether the bytes of a `script`, or other `code`, may call sink() when the top sink is ours. That
# would silence the console. They may if they remove more sinks than they open, or if one of their
# own may be open already.
may_be_removed <- function(script, code) {
  text <- c(bytes_as_text(as.raw(script)), if ("sink" %in% all.names(code)) deparse(code))
  text <- replace_all(paste(text, collapse = "\n"), "(?m)^[ \t]*+#.*", "")
  count <- function(pattern) sum(gregexpr(pattern, text, perl = TRUE)[[1]] > 0)
  calls <- count("\\bsink\\((?![^()]*message['\"]\\s*\\))")
  removals <- count("\\bsink\\(\\s*((file\\s*=\\s*)?NULL|type\\s*=\\s*.output.)?\\s*\\)")
  openings <- if (is_diverted()) 0 else calls - removals
  removals > openings
}

# Whether one of the numbered frames may have a sink, as capture.output() and a notebook's cell do.
# When that frame ends, it would remove one of ours in place of its own.
has_passing_sink <- function(numbers) {
  has_exit <- function(i) {
    !is_evaluation(i) && !is.null(do.call(sys.on.exit, list(), envir = sys.frame(i)))
  }
  is_diverted() && any(vapply(numbers, has_exit, TRUE))
}

# Whether both of its sinks are in place. Other code may have removed one of them, or both.
has_sinks <- function(output) isTRUE(sink.number() >= output$depth)

# Removes its sinks, unless others lie above them.
restore_output <- function(output) {
  depth <- output$depth
  if (isTRUE(sink.number() <= depth)) {
    if (is_top_sink(output$screen, depth)) sink()
    if (is_top_sink(output$file, depth - 1)) sink()
    output$depth <- NULL
  }
}

is_top_sink <- function(connection, depth) {
  sink.number() == depth && as.integer(stdout()) == as.integer(connection)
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
    append_output(output, condition_text(condition))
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

# The calls of the numbered frames.
traceback_of <- function(numbers, most = 100) {
  calls <- sys.calls()[numbers]
  names <- vapply(calls, function(call) deparse(call[[1]], nlines = 1), "")
  calls <- calls[!names %in% plumbing_calls]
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
