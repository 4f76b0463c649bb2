# The summaries other than scalars in a report. A log may hold far more of them than fit in memory,
# so they are chosen first, and only then read.

# Returns a list of summaries, each with `run`, `tag`, `step`, `kind` and `payload`: up to `most`
# steps of each histogram, and the latest of anything else.
read_shown_summaries <- function(rows, most = 40) {
  # As in TensorBoard, a tag is of the kind that it had first.
  ids <- series_ids(rows)
  rows <- drop_superseded(take(rows, rows$kind == rows$kind[match(ids, ids)]))
  chosen <- lapply(split(seq_along(rows$run), series_ids(rows)), function(series) {
    count <- if (rows$kind[[series[[1]]]] == "histogram") most else 1
    rev(series[unique(round(seq(length(series), 1, length.out = count)))])
  })
  rows <- take(rows, unlist(chosen, use.names = FALSE))
  .mapply(list, c(rows[c("run", "tag", "step", "kind")], list(payload = read_payloads(rows))), NULL)
}

# A list of cards for each section, and `notes` on what none of them shows.
summaries_content <- function(summaries, runs) {
  column <- function(name) vapply(summaries, `[[`, "", name)
  builders <- list(
    histogram = histogram_card, pr_curve = pr_curve_card, image = files_card, audio = files_card,
    text = text_card
  )
  about <- list(run = column("run"), tag = column("tag"), kind = column("kind"))
  series <- split(seq_along(summaries), series_ids(about))
  about <- take(about, vapply(series, `[[`, 1L, 1))
  in_order <- order(match(about$tag, sort_names(about$tag)), match(about$run, runs))
  sections <- Map(function(kind, build) {
    lapply(unname(series[in_order][about$kind[in_order] == kind]), function(rows) {
      new_card(summaries[rows], build, runs)
    })
  }, names(builders), builders)
  names(sections) <- plugins_of(names(builders))

  others <- about$tag[!about$kind %in% kinds_with("shown")]
  note <- sprintf("Not shown: %s. TensorBoard shows more kinds of summary.", list_names(others))
  c(sections, list(notes = I(note[length(others) > 0])))
}

new_card <- function(summaries, build, runs) {
  latest <- summaries[[length(summaries)]]
  body <- tryCatch(build(summaries), tfevents_error = function(error) {
    problem <- sub("\n.*", "", conditionMessage(error))
    what <- sprintf("%s of run %s", quoted(latest$tag), quoted(latest$run))
    warn_tfevents("damage", sprintf("The report leaves out %s.", what), problem)
    list(problem = problem)
  })
  c(list(run = match(latest$run, runs) - 1L, tag = latest$tag, step = latest$step), body)
}

latest_payload <- function(summaries) summaries[[length(summaries)]]$payload

# All steps get the same buckets, so that their heights can be compared.
histogram_card <- function(summaries, buckets = 40) {
  histograms <- lapply(summaries, function(summary) {
    histogram <- histogram_value(summary$payload)
    take(histogram, Reduce(`&`, lapply(histogram, is.finite)) & histogram$count > 0)
  })
  ends <- unlist(lapply(histograms, `[`, c("lower", "upper")), use.names = FALSE)
  limits <- padded_range(if (length(ends) > 0) ends else 0)
  edges <- seq(limits[[1]], limits[[2]], length.out = buckets + 1)
  list(
    steps = I(vapply(summaries, function(summary) as.double(summary$step), 1)), limits = limits,
    counts = pack_numbers(vapply(histograms, rebucket, double(buckets), edges), 4)
  )
}

# Shares out each bucket's count among the new buckets that it overlaps.
rebucket <- function(histogram, edges) {
  # Halved, so that no difference overflows.
  lower <- histogram$lower / 2
  share_below <- outer(-lower, edges[-c(1, length(edges))] / 2, "+") / (histogram$upper / 2 - lower)
  share_below[is.nan(share_below) | share_below < 0] <- 0
  share_below[share_below > 1] <- 1
  diff(c(0, colSums(histogram$count * share_below), sum(histogram$count)))
}

pr_curve_card <- function(summaries) {
  curve <- pr_curve_value(latest_payload(summaries))
  # Precision means nothing at a threshold that no prediction reaches.
  curve <- take(curve, which(curve$tp + curve$fp > 0))
  lapply(curve[c("threshold", "precision", "recall")], pack_numbers, size = 4)
}

# The media type is one that we recognise, never one that was logged.
files_card <- function(summaries, most = 64) {
  name <- summaries[[1]]$kind
  kind <- kinds()[[name]]
  files <- kind$files(latest_payload(summaries))
  as_address <- function(file) {
    sprintf("data:%s/%s;base64,%s", name, kind$format(file), as_base64(file))
  }
  list(files = I(vapply(utils::head(files, most), as_address, "")), logged = length(files))
}

text_card <- function(summaries) {
  text <- text_value(latest_payload(summaries))
  if (length(text) > 1) list(cells = matrix(text, NROW(text))) else list(text = toString(text))
}
