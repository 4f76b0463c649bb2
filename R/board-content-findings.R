# The findings of the Problems tab.

# Each has its `kind`, its `run`, a `title`, `what` is wrong and a `hint`. If a chart shows it, it
# has the `chartRun` and `chartTag` of a series, and perhaps a `step`. Of each kind there are at
# `most` so many, and `count` is of all.
findings_content <- function(board, most = 500) {
  kinds <- list(
    failure = failure_findings(board$trials), killed = killed_findings(board$trials),
    training = diagnosis_findings(board$diagnosis), values = non_finite_findings(board),
    steps = cycle_findings(board), file = file_findings(board)
  )
  tables <- Map(kinds, names(kinds), f = function(rows, kind) {
    rows$kind <- kind
    rows[setdiff(finding_columns, names(rows))] <- NA
    lapply(rows[finding_columns], rep_len, min(most, length(rows$run)))
  })
  c(lapply(bind_tables(tables), I), list(count = length(gather(kinds, "run"))))
}

finding_columns <- c("kind", "run", "title", "what", "hint", "chartRun", "chartTag", "step")

failure_findings <- function(trials) {
  has_error <- !is.na(trials$error)
  list(run = trials$run[has_error], title = "The trial failed", what = trials$error[has_error])
}

killed_findings <- function(trials) {
  list(
    run = trials$run[trials$was_killed], title = "The trial was killed",
    what = "Its process ended before the trial did.",
    hint = "A lack of memory or a scheduler's time limit is the usual cause."
  )
}

diagnosis_findings <- function(found) {
  list(
    run = found$run, title = finding_titles(found), what = found$evidence, hint = found$advice,
    chartRun = found$chart_run, chartTag = found$chart_tag, step = found$step
  )
}

# Each run's first curve that is no longer finite, unless the diagnosis tells of that. An update's
# ratio to weights of 0 is rightly infinite.
non_finite_findings <- function(board) {
  found <- take(board$shown, !is.na(board$shown$non_finite_since))
  told_of <- board$diagnosis$run[board$diagnosis$finding == "non_finite"]
  is_told <- training_of(found$run) %in% told_of
  found <- take(found, !is_told & !found$gives_way & !startsWith(found$tag, "update_ratio/"))
  runs <- sort_names(found$run)
  others <- tabulate(match(found$run, runs), length(runs)) - 1
  hints <- sprintf("Such values are in %s too.", count_of(others, "other tag"))
  by_step <- order(found$non_finite_since)
  first <- take(found, by_step[match(runs, found$run[by_step])])
  list(
    run = runs, title = "NaN or infinite values",
    what = sprintf(
      "%s has been NaN or infinite since step %s.",
      quoted(first$tag), format_count(first$non_finite_since)
    ),
    hint = replace(hints, others == 0, NA),
    chartRun = runs, chartTag = first$tag, step = first$non_finite_since
  )
}

cycle_findings <- function(board) {
  cycles <- cycle_words(cycling_spans(board))
  list(
    run = cycles$run, title = "Steps that start over", what = sub("^the", "The", cycles$what),
    hint = cycles$cure
  )
}

file_findings <- function(board) {
  problems <- shown_problems(board)
  found <- list(run = problems$run, what = problem_sentences(problems))
  found <- take(found, !duplicated(row_ids(found)))
  found <- take(found, order(match(found$run, sort_names(found$run))))
  hint <- "`check_logdir()` names the file, and says what TensorBoard makes of it."
  c(found, list(title = "A damaged file", hint = hint))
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
