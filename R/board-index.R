# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  runs <- board$runs[sort_names(as.character(names(board$runs)))]
  is_changed <- vapply(runs, `[[`, 1, "version") > since
  series <- all_series(board, gather(runs[is_changed], "ids"))
  tags <- unique(gather(series, "tag"))
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = length(board$unread),
    runs = runs_content(runs, is_changed, board$trials),
    tags = tags_content(tags),
    kinds = as_strings(gather(series, "kind")),
    series = pack_table(c(
      list(
        id = gather(series, "id"), version = gather(series, "version"),
        run = match(gather(series, "run"), names(runs)) - 1,
        tag = match(gather(series, "tag"), tags) - 1
      ),
      facts_table(series)
    )),
    trials = trials_content(board$trials),
    findings = findings_content(board),
    notes = as_strings(if (is_blank(board)) describe_logdir(board$logdir))
  )
}

is_blank <- function(board) length(board$unread) == 0 && all(lengths(board$series) == 0)

runs_content <- function(runs, is_changed, trials) {
  names <- as.character(names(runs))
  trial <- trial_of(names, as.character(trials$run))
  list(
    id = I(as.double(gather(runs, "id"))), name = I(names), short = I(distinct_parts(names)),
    isChanged = I(unname(is_changed)), trial = as_strings(trial),
    # What goes before a tag to name it within the trial, such as "valid/".
    prefix = as_strings(ifelse(is.na(trial), "", metric_name(names, "", trial))),
    holdsRecord = I(names %in% trials$record)
  )
}

# A tag's `role` puts losses and scores first, and says which end of it is best.
tags_content <- function(tags) {
  tags <- as.character(tags)
  role <- sub("bookkeeping", "other", metric_role(tags))
  list(name = I(tags), role = as_strings(role))
}
