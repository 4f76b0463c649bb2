# What a report shows, as a list for the scripts in inst/report. A `run` is a position in `runs`,
# from 0. I() keeps a vector of length 1 an array in JSON.

report_content <- function(logdir, wants_run, wants_tag) {
  files <- list_event_files(logdir)
  if (!is.null(wants_run)) {
    files <- take(files, wants_run(files$run))
  }
  scan <- read_files(files, wants_tag = wants_tag, details = TRUE)
  points <- drop_superseded(take(scan$rows, row_kinds(scan) == "scalar"))
  points <- take(points, order(series_ids(points), method = "radix"))
  others <- located_rows(scan)
  others <- take(others, !others$kind %in% c("scalar", "hparams"))
  trials <- quietly_read_trials(logdir)
  trials <- trials[trials$run %in% files$run, , drop = FALSE]

  runs <- sort_names(c(unique(points$run), others$run, trials$run))
  content <- c(
    list(
      title = as_utf8(basename(logdir)), written = format(Sys.time(), "%Y-%m-%d %H:%M %Z"),
      runs = I(runs), colours = I(run_colours(length(runs))),
      scalars = scalars_content(points, runs), trials = trials_content(trials, points, runs)
    ),
    summaries_content(read_shown_summaries(others), runs)
  )
  if (length(runs) == 0) {
    content$notes <- I(c("There is nothing to report.", describe_logdir(logdir)))
    inform_tfevents("empty", content$notes)
  }
  content
}

# The first reading has warned of any damage.
quietly_read_trials <- function(logdir) {
  suppressWarnings(read_trials(logdir), classes = "tfevents_warning_damage")
}

# Series follow each other in columns of packed numbers. So that the page can smooth a thinned
# series, each point stands for those since the last: `count` finite ones, with the mean `mean`.
scalars_content <- function(points, runs, budget = 100000) {
  ids <- series_ids(points)
  sizes <- tabulate(ids, max(0L, ids))
  is_kept <- is_in_outline(ids, points$value, most = fair_share(sizes, budget))
  stretch <- cumsum(is_kept) - is_kept + 1L
  is_finite <- is.finite(points$value)
  count <- tabulate(stretch[is_finite], sum(is_kept))
  mean <- c(rowsum(replace(points$value, !is_finite, 0), stretch, reorder = FALSE)) / count

  first <- !duplicated(ids)
  tags <- sort_names(points$tag[first])
  list(
    tags = I(tags), tag = I(match(points$tag[first], tags) - 1L),
    run = I(match(points$run[first], runs) - 1L),
    logged = I(sizes), kept = I(tabulate(ids[is_kept], length(sizes))),
    step = pack_numbers(points$step[is_kept], 8), value = pack_numbers(points$value[is_kept], 8),
    elapsed = pack_numbers(elapsed_seconds(points)[is_kept], 4),
    count = pack_numbers(count, 4), mean = pack_numbers(mean, 4)
  )
}

# The most points a series may keep for all to fit the budget. Short ones leave room for the rest.
fair_share <- function(sizes, budget, most = 15000) {
  sizes <- sort(sizes)
  shares <- (budget - cumsum(sizes) + sizes) %/% rev(seq_along(sizes))
  min(most, utils::head(shares[shares < sizes], 1))
}

trials_content <- function(trials, points, runs, most_metrics = 20) {
  last <- take(points, !duplicated(series_ids(points), fromLast = TRUE))
  last$trial <- trial_of(last$run, trials$run)
  last <- take(last, !is.na(last$trial))
  metric <- metric_name(last$run, last$tag, last$trial)
  metrics <- utils::head(sort_names(metric), most_metrics)
  scores <- lapply(metrics, function(name) {
    last$value[metric == name][match(trials$run, last$trial[metric == name])]
  })
  column <- function(name, values, is_metric) {
    is_blank <- is.na(values) & !is.nan(values)
    cells <- if (is.numeric(values)) sprintf(if (is_metric) "%.5g" else "%.10g", values) else values
    list(
      name = name, cells = I(replace(as.character(cells), is_blank, "")),
      isNumeric = is.numeric(values), isMetric = is_metric
    )
  }
  trials$duration <- signif(trials$duration, 3)
  names <- replace(names(trials), names(trials) == "duration", "duration (s)")
  columns <- c(Map(column, names[-1], trials[-1], FALSE), Map(column, metrics, scores, TRUE))
  list(run = I(match(trials$run, runs) - 1L), columns = unname(columns))
}
