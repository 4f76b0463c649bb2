# What is wrong with the runs of a board, for its Problems tab.

# What check_logdir() finds, and why runs failed.
findings_content <- function(runs, most = 500) {
  columns <- c("run", "file", "offset", "what", "effect")
  found <- gather_columns(lapply(runs, `[[`, "findings"), columns)
  shown <- take(found, seq_len(min(most, length(found$run))))
  failed <- Filter(function(run) !is.null(run$error), runs)
  list(
    count = length(found$run),
    run = as_strings(shown$run), file = as_strings(shown$file), offset = pack_numbers(shown$offset),
    what = as_strings(shown$what), effect = as_strings(shown$effect),
    failed = as_strings(names(failed)), error = as_strings(gather(failed, "error"))
  )
}

# Checks the runs that have changed, until the time is up, and says whether any are left. A check
# reads the whole run, so one that is growing gets at most a twentieth of the time.
check_board <- function(board, seconds = Inf) {
  start <- now()
  is_due <- function(run) {
    is.null(run$check) || (run$check$version < run$version && run$check$again <= start)
  }
  for (run in Filter(is_due, board$runs)) {
    if (now() > start + seconds) {
      return(TRUE)
    }
    check_run(board, run)
  }
  FALSE
}

check_run <- function(board, run) {
  start <- now()
  problems <- find_problems(run$files)
  found <- if (length(problems$file) > 0) {
    c(problem_words(problems), list(
      run = rep(run$name, length(problems$file)), file = readable_text(basename(problems$file)),
      offset = problems$offset
    ))
  }
  if (!identical(found, run$findings)) {
    board$version <- board$version + 1
  }
  run$findings <- found
  run$check <- list(version = run$version, again = now() + 20 * (now() - start))
  board$runs[[run$name]] <- run
}
