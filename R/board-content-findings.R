# For the Problems tab: for each kind of problem, a table of `run`, `what` is wrong and a `hint`.
findings_content <- function(board, most = 500) {
  failed <- take(board$trials[c("run", "error")], !is.na(board$trials$error))
  cycles <- cycle_words(cycling_spans(board))
  sections <- list(
    failures = list(run = failed$run, what = failed$error),
    trainings = diagnosis_findings(board),
    values = non_finite_findings(board),
    steps = list(run = cycles$run, what = cycles$what, hint = rep(cycles$cure, length(cycles$run))),
    files = file_findings(board)
  )
  as_table <- function(rows) {
    count <- length(rows$run)
    c(list(count = count), lapply(take(rows, seq_len(min(most, count))), as_strings))
  }
  errors <- list(failed = as_strings(failed$run), error = as_strings(failed$error))
  c(errors, lapply(sections, as_table))
}

# Each has the `tab` and the `search` that show its chart. A NaN in a curve is listed apart.
diagnosis_findings <- function(board) {
  found <- board$diagnosis
  found <- take(found, found$finding != "non_finite" | is_alarm(found))
  is_layer <- is_layer_series(found$chart_run, found$chart_tag)
  list(
    run = found$run, what = sprintf("%s. %s", finding_titles(found), found$evidence),
    hint = found$advice, tab = ifelse(is_layer, "layers", "scalar"),
    search = ifelse(is_layer, sub("/.*", "/", found$chart_tag), found$chart_tag)
  )
}

# Each run's first value that is not finite. An update's ratio to weights of 0 is rightly infinite.
non_finite_findings <- function(board) {
  found <- take(board$shown, !is.na(board$shown$non_finite_step))
  found <- take(found, !found$gives_way & !startsWith(found$tag, "update_ratio/"))
  runs <- sort_names(found$run)
  others <- tabulate(match(found$run, runs), length(runs)) - 1
  hints <- sprintf("Such values are in %s too.", count_of(others, "other tag"))
  by_step <- order(found$non_finite_step)
  first <- take(found, by_step[match(runs, found$run[by_step])])
  list(
    run = runs,
    what = sprintf(
      "%s is NaN or infinite, first at step %s.",
      quoted(first$tag), format_count(first$non_finite_step)
    ),
    hint = replace(hints, others == 0, NA)
  )
}

file_findings <- function(board) {
  problems <- shown_problems(board)
  found <- list(run = problems$run, what = problem_sentences(problems))
  found <- take(found, !duplicated(row_ids(found)))
  hint <- "check_logdir() names the file, and says what TensorBoard makes of it."
  found$hint <- rep(hint, length(found$run))
  take(found, order(match(found$run, sort_names(found$run))))
}

# What each problem of a file means for the values that the board shows.
problem_sentences <- function(problems) {
  words <- c(
    unreadable = "One of its files can't be opened, so the values in that file are missing.",
    cut = "The last value in one of its files is not complete, and is left out.",
    label_encoding = "The tag %s, or its description, has characters that are not valid.",
    text_encoding = "The text of %s has characters that are not valid.",
    two_kinds = "The tag %s was used for two kinds of value."
  )[problems$kind]
  words[is.na(words)] <- "One of its files is damaged, so some values may be missing."
  names_tag <- grepl("%s", words, fixed = TRUE)
  unname(replace(words, names_tag, sprintf(words[names_tag], quoted(problems$detail[names_tag]))))
}
