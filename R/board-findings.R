# What is wrong with the runs of a board, for its Problems tab.

# What is wrong with its files, which tags cycle, and why trials failed.
findings_content <- function(board, most = 500) {
  columns <- c("run", "file", "offset", "what", "effect")
  directories <- board$directories[sort_names(as.character(names(board$directories)))]
  found <- gather_columns(lapply(directories, function(one) one$check$findings), columns)
  shown <- take(found, seq_len(min(most, length(found$run))))
  failed <- take(board$trials[c("run", "error")], !is.na(board$trials$error))
  cycles <- cycle_words(shown_climbs(board))
  list(
    count = length(found$run),
    run = as_strings(shown$run), file = as_strings(shown$file), offset = pack_numbers(shown$offset),
    what = as_strings(shown$what), effect = as_strings(shown$effect),
    failed = as_strings(failed$run), error = as_strings(failed$error),
    cycling = as_strings(cycles$run), cycle = as_strings(cycles$what), cure = cycles$cure
  )
}

shown_climbs <- function(board) {
  climbs <- take(board$climbs, board$climbs$cycles & board$climbs$run %in% names(board$runs))
  if (is.null(board$wants_tag)) climbs else take(climbs, board$wants_tag(climbs$tag))
}

# The directories that hold any of its runs.
shown_directories <- function(board) {
  parts <- board$parts
  board$directories[names(board$directories) %in% parts$directory[parts$run %in% names(board$runs)]]
}

# Checks the directories that have changed, until the time is up, and says whether any are left. A
# check reads all its files, so one that is growing gets at most a twentieth of the time.
check_board <- function(board, seconds = Inf) {
  start <- now()
  is_due <- function(directory) {
    check <- directory$check
    is.null(check) || (check$version < directory$version && check$again <= start)
  }
  for (directory in Filter(is_due, shown_directories(board))) {
    if (now() > start + seconds) {
      return(TRUE)
    }
    check_directory(board, directory)
  }
  FALSE
}

check_directory <- function(board, directory) {
  start <- now()
  problems <- scan_files(directory$files, "problems")$problems
  if (!is.null(board$wants_tag)) {
    names_tag <- problems$kind %in% c("label_encoding", "text_encoding", "two_kinds")
    problems <- take(problems, !names_tag | board$wants_tag(problems$detail))
  }
  found <- if (length(problems$file) > 0) {
    c(problem_words(problems), list(
      run = rep(directory$name, length(problems$file)),
      file = readable_text(basename(problems$file)), offset = problems$offset
    ))
  }
  if (!identical(found, directory$check$findings)) {
    board$version <- board$version + 1
  }
  board$directories[[directory$name]]$check <- list(
    findings = found, version = directory$version, again = now() + 20 * (now() - start)
  )
}
