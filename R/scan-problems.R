# What the reader can find wrong, in words.

problem_words <- function(problems) {
  rest_is_lost <- "The rest of this file is not shown."
  stops_python <- "Python stops loading all runs; Rust loses the rest of this file."
  words <- rbind(
    unreadable = c("can't be read: %s", "It is not shown."),
    damaged = c("damaged bytes, or not an event file (a checksum fails)", rest_is_lost),
    oversized = c(
      sprintf("a record claims over %s bytes, the limit", format_count(limit("record_bytes"))),
      rest_is_lost
    ),
    undecodable = c("a record is not a valid event", stops_python),
    cut = c("the last record is cut short", "It is not shown until its writer completes it."),
    label_encoding = c("invalid UTF-8 in the tag or description of %s", stops_python),
    text_encoding = c("invalid UTF-8 in the text of %s", "None of this tag's text is shown."),
    two_kinds = c("the tag %s holds two kinds of value", "Only the first kind is shown."),
    step_back = c(
      "the step of %s goes back",
      "Rust hides the earlier points from this step on; Python's line doubles back, unless resumed."
    ),
    step_repeated = c(
      "the tag %s has several values at one step",
      "Rust shows only the last of each step, and hides <count>; Python draws them all."
    ),
    second_training = c(
      "several trainings share this directory: %s begins here",
      "Rust shows only the last; Python joins them in one line. `copy_logdir()` parts them."
    ),
    leftover = c(
      "a hidden, temporary or backup file, which this package skips",
      "It is read as an event file, and may repeat points. Remove it once copying is over."
    ),
    second_hparams = c("a second hyperparameter record, %s", "It is ignored: the first counts.")
  )
  what <- unname(words[problems$kind, 1])
  detail <- ifelse(problems$kind == "unreadable", problems$detail, quoted(problems$detail))
  has_detail <- grepl("%s", what, fixed = TRUE)
  what[has_detail] <- sprintf(what[has_detail], detail[has_detail])
  effect <- unname(words[problems$kind, 2])
  for (i in which(problems$kind == "step_repeated")) {
    effect[[i]] <- sub("<count>", count_of(problems$count[[i]], "value"), effect[[i]])
  }
  list(what = what, effect = effect)
}
