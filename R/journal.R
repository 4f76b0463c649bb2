# Keeps the journal of a trial or a fit: its code, packages, output and cost. R/trial-files.R has
# the files, and reads them back.

# Returns a journal, or NULL if logging is off. `start` is the time in the trial's start record,
# `code` is from running_code(), and `sweep` is the directory that holds its texts. `generators` is
# from read_generators().
start_journal <- function(logdir, start, code, sweep = dirname(logdir), generators = NULL) {
  if (is_off(logdir)) {
    return(NULL)
  }
  memory <- .Call(ffi_memory_use)
  journal <- list2env(parent = emptyenv(), list(
    logdir = logdir, start = start, code = code, sweep = sweep, process = Sys.getpid(),
    generators = generators,
    ends = NULL, # of its file, for append_text()
    output = NULL,
    gaps = character(), # see note_gap()
    packages = NULL, # those that it last named
    device = NA, # see note_model()
    cpu_before = cpu_seconds(), peak_before = memory[[2]], peak = memory[[1]],
    began = now(), sampled = list(time = now(), cpu = cpu_seconds()), first_step = NULL
  ))
  on.exit(stop_journal(journal)) # if a handler of the warning leaves
  recording(sweep, {
    ignore_journals(logdir)
    journal$output <- open_output(output_path(logdir, start))
  })
  recording(sweep, write_code(journal, generator_fields(generators)))
  await_torch()
  the$journals <- c(the$journals, journal)
  schedule_sample()
  on.exit()
  journal
}

# For a tuner's trial, which has only its code and these `fields` to record.
write_code_journal <- function(logdir, start, code, sweep, fields = list()) {
  if (!is_off(logdir)) {
    recording(sweep, {
      ignore_journals(logdir)
      write_code(list2env(list(logdir = logdir, start = start, code = code, sweep = sweep)), fields)
    })
  }
}

# A script may load torch after its trial has begun. torch then takes a seed that nobody chose.
await_torch <- function() {
  if (!the$awaits_torch) {
    the$awaits_torch <- TRUE
    setHook(packageEvent("torch", "onLoad"), function(...) {
      for (journal in own_journals()) {
        note_fields(journal, generator_fields(list(torch = torch_state()))["torch_seed"])
      }
    })
  }
}

# `calls` is the traceback of the error that ended it.
stop_journal <- function(journal, calls = NULL) {
  if (is.null(journal)) {
    return()
  }
  the$journals <- Filter(function(other) !identical(other, journal), the$journals)
  schedule_sample()
  stop_output(journal)
  forget_unused_seed(journal$generators)
  note_fields(journal, c(measure_cost(journal), list(call = calls)))
}

# Returns the journal that goes on in another directory.
move_journal <- function(journal, directory) {
  if (is.null(journal)) {
    return(NULL)
  }
  had_sinks <- has_sinks(journal$output)
  generators <- journal$generators
  journal$generators <- NULL
  stop_journal(journal)
  remove_path(file.path(journal$logdir, ".gitignore"))
  paths <- function(place) journal_files(place, journal$start)
  recording(journal$sweep, file.rename(paths(journal$logdir), paths(directory)))
  moved <- start_journal(directory, journal$start, journal$code, generators = generators)
  if (had_sinks) copy_output(moved)
  moved
}

# People commit their logs, and code and output can hold secrets.
ignore_journals <- function(directory) {
  ignore_in_git(directory, c("trial-journal-*", "trial-output-*"))
}

ignore_texts <- function(directory) ignore_in_git(directory, "*")

# Output -------------------------------------------------------------------------------------------

# Copies what is printed from now on. `code` is what will run, besides the script, if that is known.
copy_output <- function(journal, code = NULL) {
  if (!is.null(journal$output)) {
    recording(journal$sweep, if (!may_be_removed(journal$code$script$bytes, code)) {
      divert_output(journal$output)
    })
  }
  check_sinks(journal)
}

# A stray sink() removes the upper of our two sinks, and the lower one alone silences the console.
check_sinks <- function(journal) {
  if (!has_sinks(journal$output)) {
    restore_output(journal$output)
    note_gap(journal, "output")
  }
}

review_output <- function(journal) {
  # writeLines() fails if any sink does, so ours must not stay on a full disk.
  if (!is.null(journal$output) && !recording(journal$sweep, check_output(journal$output))) {
    restore_output(journal$output)
    note_gap(journal, "output")
  }
  check_sinks(journal)
}

stop_output <- function(journal) {
  if (!is.null(journal$output)) {
    review_output(journal)
    recording(journal$sweep, close_output(journal$output))
    journal$output <- NULL
  }
}

# Says that the journal may lack some of the "output" or of the "conditions".
note_gap <- function(journal, gap) {
  if (!is.null(journal) && !gap %in% journal$gaps) {
    journal$gaps <- c(journal$gaps, gap)
    note_fields(journal, list(gap = gap))
  }
}

note_output <- function(journal, condition) {
  if (!is.null(journal$output) && is_printed(condition)) {
    recording(journal$sweep, write_condition(journal$output, condition))
  }
}

# `results` is what evaluate::evaluate() gives for a chunk: its code, text, conditions and plots.
note_chunk <- function(journal, results) {
  if (!is.null(journal$output)) {
    recording(journal$sweep, for (result in results) {
      if (inherits(result, "condition")) write_condition(journal$output, result)
      if (is_string(result)) append_output(journal$output, result)
    })
  }
}

# Writing ------------------------------------------------------------------------------------------

# A failure to record must not stop the training. It gives one warning for a whole sweep. Returns
# whether the code succeeded.
recording <- function(sweep, code) {
  trouble <- catch_failure(error = identity, tryCatch(warning = identity, {
    code
    NULL
  }))
  if (!is.null(trouble) && !sweep %in% the$unrecorded) {
    the$unrecorded <- c(the$unrecorded, sweep)
    warn_gently(new_condition("warning", "record", c(
      sprintf("Can't record all about the trials in %s.", quoted_path(sweep)),
      conditionMessage(trouble), "Training goes on, and this warning is not repeated."
    )))
  }
  invisible(is.null(trouble))
}

note_fields <- function(journal, fields) {
  # The trial's own code may have deleted the directory.
  if (!is.null(journal) && dir.exists(journal$logdir)) {
    recording(journal$sweep, write_journal(journal, fields))
  }
}

write_code <- function(journal, fields) {
  code <- journal$code
  if (!is.null(code$problem)) stop(code$problem)
  texts <- code[c("script", "diff", "sources")]
  write_journal(journal, c(code[intersect(code_fields, names(code))], fields), texts)
}

# Adds the `fields`, the hashes of the `texts`, and that of the packages if others are loaded now.
write_journal <- function(journal, fields, texts = list()) {
  packages <- loaded_packages()
  if (!identical(packages$hash, journal$packages$hash)) {
    texts$packages <- journal$packages <- packages
  }
  texts <- texts[lengths(texts) > 0]
  store_texts(texts, journal$sweep)
  fields <- c(fields, lapply(texts, `[[`, "hash"))
  path <- journal_path(journal$logdir, journal$start)
  lines <- field_lines(fields)
  # The same as append_fields(), if nothing else has changed the file, but without reading it.
  privately(path, if (append_text(path, journal$ends, lines)) {
    start <- utils::head(charToRaw(lines), bytes_of_start)
    journal$ends <- journal$ends %||% list(start = start, ends_line = TRUE)
  } else {
    append_fields(path, fields)
  })
}

store_texts <- function(texts, sweep) {
  for (text in texts) {
    path <- text_path(sweep, text$hash)
    if (!file.exists(path)) {
      # Others who may add trials to the sweep must be able to add their texts.
      if (create_directory(dirname(path))) Sys.chmod(dirname(path), file.mode(sweep), FALSE)
      ignore_texts(dirname(path))
      replace_file(path, function(file) writeBin(text$bytes, file), is_private = TRUE)
      note_written(path)
    }
  }
}

# Cost ---------------------------------------------------------------------------------------------

seconds_between_samples <- function() 10

# With that of the child processes which have ended.
cpu_seconds <- function() sum(unclass(proc.time())[-3], na.rm = TRUE)

# The system knows only the peak of the whole process. Unless the trial has raised that, its own is
# the most that was seen.
measure_cost <- function(journal, memory = .Call(ffi_memory_use)) {
  is_new_peak <- isTRUE(memory[[2]] > journal$peak_before)
  journal$peak <- max(0, journal$peak, memory[c(TRUE, is_new_peak)], na.rm = TRUE)
  list(
    cpu_seconds = sprintf("%.3f", cpu_seconds() - journal$cpu_before),
    peak_memory = sprintf("%.0f", journal$peak)
  )
}

# A fork leaves the journals of its parent to the parent.
own_journals <- function() Filter(function(journal) journal$process == Sys.getpid(), the$journals)

schedule_sample <- function() {
  times <- vapply(own_journals(), function(journal) journal$sampled$time, 1)
  set_timer(if (length(times) > 0) min(times) + seconds_between_samples() else 0, sample_journals)
}

sample_journals <- function() {
  on.exit(schedule_sample())
  for (journal in own_journals()) {
    if (now() >= journal$sampled$time + seconds_between_samples()) {
      recording(journal$sweep, sample_system(journal))
      if (!is.null(journal$output)) recording(journal$sweep, tidy_output(journal$output))
      review_output(journal)
    }
  }
}

# Also brings the journal up to date, in case the process is killed.
sample_system <- function(journal) {
  before <- journal$sampled
  sampled <- journal$sampled <- list(time = now(), cpu = cpu_seconds())
  memory <- .Call(ffi_memory_use)
  bytes <- c(
    memory_gb = memory[[1]], free_disk_gb = .Call(ffi_free_space, journal$logdir),
    device_memory(journal$device)
  )
  cpu <- 100 * (sampled$cpu - before$cpu) / (sampled$time - before$time)
  values <- Filter(is.finite, as.list(c(cpu_percent = cpu, bytes / 1e9)))
  # The step counts seconds, and goes on from those of an earlier training in this directory.
  journal$first_step <- journal$first_step %||%
    max(0, scan_spans(files_below(path_within(journal$logdir, "system")))$last)
  step <- journal$first_step + ceiling(sampled$time - journal$began)
  write_values(journal$logdir, list(system = values), step)
  write_journal(journal, measure_cost(journal, memory))
}

# Tells the journals which device is the model's.
note_model <- function(model) {
  for (journal in the$journals) recording(journal$sweep, journal$device <- cuda_index(model))
}
