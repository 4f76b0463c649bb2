# The summaries other than scalars in a report. A log may hold far more of them than fit in memory,
# so they are chosen from a first reading without payloads, and then read a few at a time.

# Returns a list of summaries, each with `run`, `tag`, `step`, `plugin` and `payload`: up to `most`
# steps of each histogram, and the latest of anything else.
read_shown_summaries <- function(files, rows, most = 40) {
  rows <- drop_superseded(rows)
  spread <- lapply(split(seq_along(rows$run), series_ids(rows)), function(series) {
    series[unique(round(seq(1, length(series), length.out = most)))]
  })
  rows <- take(rows, unlist(spread, use.names = FALSE))
  rows$is_latest <- !duplicated(series_ids(rows), fromLast = TRUE)
  by_run <- function(table) {
    lapply(split(seq_along(table$run), factor(table$run, unique(rows$run))), take, columns = table)
  }
  found <- Map(read_chosen, by_run(take(files, is.na(files$error))), by_run(rows))
  c(list(), unlist(found, recursive = FALSE, use.names = FALSE))
}

# `files` and `chosen` are of one run.
read_chosen <- function(files, chosen, bytes_at_once = 2^24) {
  key <- function(rows) paste(sprintf("%.0f", rows$step), rows$tag)
  keys <- key(chosen)
  tags <- unique(chosen$tag)
  found <- vector("list", length(keys))
  n <- 4
  repeat {
    scan <- scan_files(files, "summary", n, details = TRUE, wants_tag = function(tag) tag %in% tags)
    details <- scan$details
    rows <- take(scan$rows, details$attached_row)
    plugin <- details$metadata$plugin_name[details$metadata_id[details$attached_row]]
    slot <- match(key(rows), keys)
    # A later value with the same key supersedes an earlier one.
    for (i in which(!is.na(slot) & (chosen$is_latest[slot] | plugin %in% "histograms"))) {
      found[[slot[[i]]]] <- c(
        take(rows[c("run", "tag", "step")], i),
        list(plugin = plugin[[i]], payload = details$attached[[i]])
      )
    }
    if (length(scan$rows$run) < n) {
      return(found[lengths(found) > 0])
    }
    files[names(scan$positions)] <- scan$positions
    files$memory[1] <- files$memory[length(files$memory)]
    n <- max(1, min(2 * n, 1024, bytes_at_once %/% max(1, lengths(details$attached))))
  }
}

# A list of cards for each section, and `notes` on what none of them shows.
summaries_content <- function(summaries, runs) {
  column <- function(name) vapply(summaries, `[[`, "", name)
  builders <- list(
    histograms = histogram_card, pr_curves = pr_curve_card, images = image_card, audio = audio_card,
    text = text_card
  )
  about <- list(run = column("run"), tag = column("tag"), plugin = column("plugin"))
  # As in TensorBoard, a tag is of the kind that it had first.
  series <- split(seq_along(summaries), series_ids(about))
  series <- lapply(series, function(rows) rows[about$plugin[rows] %in% about$plugin[rows[[1]]]])
  about <- take(about, vapply(series, `[[`, 1L, 1))
  in_order <- order(match(about$tag, sort_names(about$tag)), match(about$run, runs))
  sections <- Map(function(plugin, build) {
    lapply(unname(series[in_order][about$plugin[in_order] %in% plugin]), function(rows) {
      new_card(summaries[rows], build, runs)
    })
  }, names(builders), builders)

  others <- about$tag[!about$plugin %in% names(builders)]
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

image_card <- function(summaries) {
  type_of <- function(file) paste0("image/", picture_format(file))
  files_card(image_files(latest_payload(summaries)), type_of)
}

audio_card <- function(summaries) {
  files_card(audio_files(latest_payload(summaries)), function(file) "audio/wav")
}

# The media type is one that we recognise, never one that was logged.
files_card <- function(files, type_of, most = 64) {
  as_address <- function(file) paste0("data:", type_of(file), ";base64,", as_base64(file))
  list(files = I(vapply(utils::head(files, most), as_address, "")), logged = length(files))
}

text_card <- function(summaries) {
  text <- text_value(latest_payload(summaries))
  if (length(text) > 1) list(cells = matrix(text, NROW(text))) else list(text = toString(text))
}
