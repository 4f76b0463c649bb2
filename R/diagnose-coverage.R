# What a log let diagnose_logdir() check, so that no finding does not reassure too much.

# What each check looks for, and what it needs.
check_words <- list(
  loss = c("a training loss that rises or stays flat", "one such loss, for 5 epochs or 200 steps"),
  validation = c("overfitting", "a training and a validation loss, each with 5 points"),
  baseline = c(
    "the output against the targets, and the loss against that of a constant",
    "the luz callback, and one of torch's usual losses"
  ),
  wiring = c("that every layer is trained", "the luz callback or a watcher"),
  layers = c("each layer's units and gradients", "`watch = TRUE` or `watch_model()`")
)

# For each training, whether its log has what each check needs.
what_was_checked <- function(trainings) {
  losses <- trainings$losses
  checked <- list(
    loss = had_time(losses) | losses$has_ended,
    validation = pmin(losses$train$finite, losses$valid$finite) >= enough_points,
    baseline = !is.na(losses$train$baseline + losses$train$end),
    wiring = losses$is_wired | trainings$is_watched,
    layers = trainings$is_watched
  )
  c(list(run = trainings$names), lapply(checked, `%in%`, TRUE))
}

# Lines of text for trainings that have no finding.
clean_bill <- function(checked, are_others) {
  total <- length(checked$run)
  if (total == 0) {
    return("Found nothing wrong, and no training to check.")
  }
  counts <- vapply(checked[names(check_words)], sum, 1)
  in_some <- function(count) {
    ifelse(count < total, sprintf(" (in %s of %s)", format_count(count), format_count(total)), "")
  }
  subjects <- gather(check_words, 1)
  done <- sprintf("Checked%s: %s.", in_some(counts), subjects)
  undone <- sprintf(
    "Not checked%s: %s. That needs %s.", in_some(total - counts), subjects, gather(check_words, 2)
  )
  trainings <- count_of(total, if (are_others) "other training" else "training")
  c(
    sprintf("Found nothing wrong in %s.", trainings),
    strwrap(c(done[counts > 0], undone[counts < total]), indent = 2, exdent = 4)
  )
}
