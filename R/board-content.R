# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  is_changed <- board$runs$version > since
  series <- take(board$shown, board$shown$run %in% board$runs$name[is_changed])
  tags <- unique(series$tag)
  places <- run_places(board$runs$name, board$trials)
  trials <- trials_content(board$trials)
  metrics <- metrics_content(board, places)
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = count_unread(board),
    runs = runs_content(board, is_changed, places),
    tags = list(name = as_strings(tags)),
    metrics = metrics, layout = layout_content(board),
    order = as_strings(sorted_words(board, metrics, trials)),
    kinds = as_strings(series$kind),
    series = pack_table(c(
      list(run = match(series$run, board$runs$name) - 1, tag = match(series$tag, tags) - 1),
      named(series[series_columns], names(series_columns))
    )),
    trials = trials, archived = as_strings(sort_names(board$archived)),
    findings = findings_content(board),
    notes = as_strings(if (is_blank(board)) describe_logdir(board$logdir))
  )
}

# What the page knows of a series, under the names that it uses.
series_columns <- c(
  id = "id", version = "version", givesWay = "gives_way", count = "count", replaced = "replaced",
  started = "started", firstStep = "first_step", lastStep = "last_step", last = "last",
  min = "min", max = "max", minStep = "min_step", maxStep = "max_step"
)

is_blank <- function(board) length(board$shown$id) == 0 && count_unread(board) == 0

# All the names and words that the page sorts: tags, their headings, and the texts of trials.
sorted_words <- function(board, metrics, trials) {
  tags <- unique(board$shown$tag)
  texts <- c(trials$run, trials$state, gather(trials$hparams, "strings"))
  words <- c(tags, sub("/.*", "", tags), metrics$tag, texts)
  sort_names(words[!is.na(words)])
}
