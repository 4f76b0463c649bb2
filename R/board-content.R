# The index tells the page what a board has: all its runs, and the series of those that have changed
# `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  is_changed <- board$runs$version > since
  places <- run_places(board$runs$name, board$trials)
  trials <- trials_content(board$trials)
  metrics <- metrics_content(board, places)
  unshown <- unshown_content(board)
  list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = count_unread(board),
    runs = runs_content(board, is_changed, places),
    series = series_content(board, board$runs$name[is_changed], places, metrics),
    metrics = metrics, layout = layout_content(board),
    order = as_strings(sorted_words(board, metrics, trials)),
    trials = trials, archived = as_strings(sort_names(board$archived)),
    findings = findings_content(board), unshown = unshown,
    notes = as_strings(if (is_blank(board) && length(unshown) == 0) describe_logdir(board$logdir))
  )
}

is_blank <- function(board) length(board$shown$id) == 0 && count_unread(board) == 0

series_content <- function(board, runs, places, metrics) {
  series <- take(board$shown, board$shown$run %in% runs)
  tags <- unique(series$tag)
  goals <- metrics$goal[match(metric_of(series, places), metrics$name)]
  list(
    tags = as_strings(tags), kinds = as_strings(series$kind),
    numbers = pack_table(c(
      list(run = match(series$run, board$runs$name) - 1, tag = match(series$tag, tags) - 1),
      named(series[series_columns], names(series_columns)),
      nearest_to_zero(series, series$kind == "scalar" & goals %in% "zero")
    )),
    resumes = pack_table(find_resumes(board$spans, series))
  )
}

# What the page knows of a series, under the names that it uses.
series_columns <- c(
  id = "id", version = "version", givesWay = "gives_way", count = "count", replaced = "replaced",
  started = "started", lastTime = "last_time", firstStep = "first_step", lastStep = "last_step",
  last = "last", min = "min", max = "max", minStep = "min_step", maxStep = "max_step"
)

# The position of a `series`, and the `step` at which it goes on after a resume.
find_resumes <- function(spans, series) {
  rows <- which(spans$is_judged & spans$kind == "scalar" & !is_overtaken(spans$run))
  spans <- take(spans[c("run", "tag", "first", "last", "spell", "replaced_from", "overtaken_from")], rows)
  spans$series <- match_series(spans, series)
  limits <- step_limits(spans)
  before <- previous_of(spans$series)
  goes_on <- spans$spell != spans$spell[before] | limits[before] <= spans$last[before]
  resumes <- which(goes_on & spans$first < limits)
  list(series = spans$series[resumes] - 1, step = spans$first[resumes])
}

# The names of what only TensorBoard shows, by kind. A graph is named by its run.
unshown_content <- function(board) {
  others <- take(board$shown, !board$shown$kind %in% c(kinds_with("shown"), "layout"))
  is_mesh <- others$kind == "mesh"
  files <- take(board$files, board$files$run %in% board$runs$name)
  configs <- file.path(unique(dirname(files$path)), basename(config_path(".")))
  configs <- configs[file.access(configs, 4) == 0]
  embeddings <- gather(concatenate(lapply(configs, config_entries)), "tag")
  names <- list(
    graph = if (is.null(board$wants_tag)) files$run[files$has_graph %in% TRUE],
    embedding = embeddings[is_matched(as.character(embeddings), board$wants_tag)],
    mesh = sub("_(VERTEX|FACE|COLOR|[123])$", "", others$tag[is_mesh]),
    tensor = others$tag[!is_mesh]
  )
  lapply(Filter(length, names), function(x) as_strings(sort_names(x)))
}

# All the names and words that the page sorts: tags, their headings, and the texts of trials.
sorted_words <- function(board, metrics, trials) {
  tags <- unique(board$shown$tag)
  texts <- c(trials$run, gather(trials$hparams, "strings"))
  words <- c(tags, sub("/.*", "", tags), metrics$tag, texts)
  sort_names(words[!is.na(words)])
}
