# The index tells the page what a board has. Of its large parts and its series, it has only those
# that have changed `since` a version. Positions count from 0.

index_content <- function(board, since = 0) {
  parts <- large_parts(board)
  unshown <- unshown_content(board)
  c(changed_parts(board, parts, since), list(
    version = board$version, title = toString(readable_text(basename(board$logdir))),
    unread = count_unread(board), series = series_content(board, parts$metrics, since),
    layout = layout_content(board), archived = as_strings(sort_names(board$archived)),
    unshown = unshown,
    notes = as_strings(if (is_blank(board) && length(unshown) == 0) describe_logdir(board$logdir))
  ))
}

large_parts <- function(board) {
  remember(board, "parts", board$version, {
    parts <- list(
      runs = runs_content(board), trials = trials_content(board),
      metrics = metrics_content(board), findings = findings_content(board)
    )
    c(parts, list(order = sorted_words(board, parts$metrics, parts$trials)))
  })
}

# The board keeps each part with the version in which it first had that content.
changed_parts <- function(board, parts, since) {
  version_of <- function(name) remember(board, paste("part", name), parts[[name]], board$version)
  parts[since == 0 | vapply(names(parts), version_of, 1) > since]
}

is_blank <- function(board) length(board$shown$id) == 0 && count_unread(board) == 0

# The series of the `runs` that have changed. A metric may come to be best near zero by a record in
# another run, so the runs of such a metric always count as changed.
series_content <- function(board, metrics, since) {
  shown <- board$shown
  shown$is_best_at_zero <- is_best_at_zero(board, metrics)
  is_changed <- board$runs$version > since | board$runs$name %in% shown$run[shown$is_best_at_zero]
  series <- take(shown, shown$run %in% board$runs$name[is_changed])
  tags <- unique(series$tag)
  list(
    runs = I(which(is_changed) - 1),
    tags = as_strings(tags), kinds = as_strings(series$kind),
    numbers = pack_table(c(
      list(run = match(series$run, board$runs$name) - 1, tag = match(series$tag, tags) - 1),
      named(series[series_columns], names(series_columns)),
      nearest_to_zero(series, series$is_best_at_zero)
    )),
    resumes = pack_table(find_resumes(board$spans, series))
  )
}

# What the page knows of a series, under the names that it uses.
series_columns <- c(
  id = "id", version = "version", givesWay = "gives_way", count = "count", cut = "cut",
  replaced = "replaced", started = "started", lastTime = "last_time", firstStep = "first_step",
  lastStep = "last_step", last = "last", min = "min", max = "max", minStep = "min_step",
  maxStep = "max_step"
)

# The position of a `series`, and the `step` at which it goes on after a resume.
find_resumes <- function(spans, series) {
  rows <- which(spans$is_judged & spans$kind == "scalar" & !is_overtaken(spans$run))
  columns <- c("run", "tag", "first", "last", "spell", "replaced_from", "overtaken_from")
  spans <- take(spans[columns], rows)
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
  configs <- remember(board, "configs", files$path, {
    file.path(unique(dirname(files$path)), basename(config_path(".")))
  })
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
  remember(board, "order", words, as_strings(sort_names(words[!is.na(words)])))
}
