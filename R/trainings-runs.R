# Reading with trainings told apart: the files that it takes, and the runs that points come back in.

# As scan_files(), with `rows` named by their trainings, and only of the runs that `wants_run`. With
# `purge`, they are the points that count, and the steps of each series rise. The scan also has the
# `spans` of find_trainings().
read_trainings <- function(files, wants_run = NULL, ..., purge = TRUE) {
  is_read <- may_hold_runs(files$run, wants_run)
  scan <- scan_files(take(files, is_read), ...)
  while (any(is_related <- !is_read & is_related_to(files, scan$spans, wants_run))) {
    scan$spans <- bind_tables(list(scan$spans, scan_spans(take(files, is_related))))
    is_read <- is_read | is_related
  }
  warn_of_problems(scan$problems)
  scan$spans <- find_trainings(scan$spans, files$run)
  scan$is_shown <- is_matched(scan$spans$run, wants_run)
  arrange_rows(scan, purge)
}

# Which files it takes to tell apart the trainings of the runs that are wanted, as far as these
# spans show: those above the runs, which decide their homes, and all that may share a home.
is_related_to <- function(files, spans, wants_run) {
  is_wanted <- may_hold_runs(files$run, wants_run)
  if (all(is_wanted)) {
    return(is_wanted)
  }
  homes <- if (!is.null(spans)) unique(find_homes(spans)[spans$run %in% files$run[is_wanted]])
  is_above <- files$run %in% with_runs_above(files$run[is_wanted])
  is_above | !is.na(trial_of(files$run, homes))
}

# The scan of the values of some kinds that a reader's arguments ask for.
read_values <- function(path, kinds, runs, tags, purge, details = TRUE) {
  wants_run <- as_matcher(runs)
  wants_tag <- as_matcher(tags)
  check_flag(purge)
  scan <- read_trainings(
    list_event_files(path), wants_run,
    kinds = kinds, wants_tag = wants_tag, details = details, purge = purge
  )
  if (any(scan$spans$cycles)) {
    inform_cycles(take(scan$spans, unique(scan$row_spans)))
  }
  scan
}

locate_values <- function(...) located_rows(read_values(...))

# Which directories may hold a run that is wanted, under any name that it could get.
may_hold_runs <- function(directories, wants_run) {
  if (is.null(wants_run)) {
    return(rep(TRUE, length(directories)))
  }
  patterns <- attr(wants_run, "patterns")
  numbers <- union("2", unlist(regmatches(patterns, gregexpr("[0-9]+", patterns))))
  may_be_wanted <- function(runs) wants_run(runs) | wants_run(overtaken_run(runs))
  runs <- unique(directories)
  is_wanted <- may_be_wanted(runs)
  homes <- replace(runs, is_wanted, NA)
  while (any(open <- !is.na(homes))) {
    for (number in numbers) {
      numbered <- numbered_run(runs[open], homes[open], number)
      is_wanted[open] <- is_wanted[open] | may_be_wanted(numbered)
    }
    homes[open] <- replace(parent_run(homes[open]), is_wanted[open], NA)
  }
  is_wanted[match(directories, runs)]
}

arrange_rows <- function(scan, purge) {
  spans <- scan$spans
  is_plain <- all(scan$is_shown & spans$run == spans$directory) &&
    (!purge || (all(spans$replaced_from == Inf) && !any(is_shuffled(spans))))
  if (is_plain) {
    return(scan)
  }
  scan$row_spans <- follow_overtaken(scan$row_spans, scan$rows$step, spans)
  kept <- counting_rows(scan$row_spans, scan$rows$step, spans, scan$is_shown, purge)
  scan$row_spans <- scan$row_spans[kept]
  scan$rows <- c(list(run = spans$run[scan$row_spans]), take(scan$rows[-1], kept))
  if (!is.null(scan$details)) {
    attached <- scan$details$attached
    at <- match(kept, attached$row)
    scan$details$attached <- take(attached, at[!is.na(at)])
    scan$details$attached$row <- which(!is.na(at))
    scan$details$metadata_id <- scan$details$metadata_id[kept]
  }
  scan
}

# Points with these `steps` were each read as `of` one of the spans. Gives the overtaken ones the
# position of their own row.
follow_overtaken <- function(of, steps, spans) {
  rows <- which(spans$from_step > -Inf)
  at <- if (length(rows) > 0) which(steps >= spans$overtaken_from[of])
  fill(of, at, rows[match(spans$id[of[at]], spans$id[rows])])
}

# Of points with these `steps`, each `of` one of the spans, the positions of those to show, in the
# order to show them.
counting_rows <- function(of, steps, spans, is_shown, purge = TRUE) {
  limits <- if (purge) spans$replaced_from else rep(Inf, length(is_shown))
  limits[!is_shown] <- -Inf
  kept <- if (all(limits == Inf)) seq_along(of) else which(steps < limits[of])
  ranks <- match(spans$run, unique(spans$run[order(spans$rank)]))
  if (any(spans$run != spans$directory)) {
    kept <- kept[order(ranks[of[kept]], method = "radix")]
  }
  series <- span_series(spans)
  is_unsorted <- purge & series %in% series[is_shuffled(spans)]
  if (any(is_unsorted)) {
    at <- which(is_unsorted[of[kept]])
    series <- series[of[kept[at]]]
    by_step <- order(series, steps[kept[at]], method = "radix")
    kept[at[order(series, method = "radix")]] <- kept[at[by_step]]
  }
  kept
}

# Whether a span begins before the end of what counts of the one before it.
is_shuffled <- function(spans) {
  series <- replace(span_series(spans), !has_points(spans), NA)
  before <- previous_of(series)
  (spans$first < pmin(spans$last, step_limits(spans))[before] & !is.na(series)) %in% TRUE
}

# For each file, the runs that it holds a part of. A part is `size` bytes `from` an offset, and
# `is_last` if the file's writer would add to it. Borrowed spans are parts of their own.
file_parts <- function(files, spans) {
  files <- files[c("path", "run", "root", "size", "error")]
  count <- length(files$path)
  whole <- c(files, list(
    directory = files$run, from = double(count), is_last = rep(TRUE, count),
    is_borrowed = logical(count)
  ))
  is_split <- files$path %in% spans$path[spans$run != spans$directory]
  if (!any(is_split)) {
    return(whole)
  }
  rank_of <- named(spans$rank, spans$run)
  spans <- take(spans, spans$path %in% files$path[is_split])
  part <- row_ids(spans[c("path", "run", "is_borrowed")])
  first <- take(spans, !duplicated(part))
  parts <- take(whole, match(first$path, files$path))
  parts[c("run", "is_borrowed")] <- first[c("run", "is_borrowed")]
  # What lies between two trainings, such as a graph, is the later one's.
  passed <- stats::ave(spans$end, spans$path, FUN = function(end) c(0, cummax(end)[-length(end)]))
  parts$from <- pmin(first$offset, passed[!duplicated(part)])
  parts$from[parts$is_borrowed] <- first$offset[parts$is_borrowed]
  ends <- extremes(spans$end, part, max)
  parts$is_last <- !parts$is_borrowed & ends == stats::ave(ends, parts$path, FUN = max)
  parts$size <- pmax(0, pmin(ifelse(parts$is_last, Inf, ends), parts$size) - parts$from)

  parts <- bind_tables(list(take(whole, !is_split), parts))
  run_places <- rank_of[match(parts$run, names(rank_of))]
  run_places[is.na(run_places)] <- match(parts$run, files$run)[is.na(run_places)]
  take(parts, order(run_places, match(parts$path, files$path)))
}

inform_cycles <- function(spans) {
  words <- cycle_words(spans)
  if (length(words$what) > 0) {
    lines <- paste0("In ", words$where, ", ", words$what)
    inform_tfevents("cycles", utils::head(lines, 5), words$cure)
  }
}

# For each series that cycles, its `run`, and words for `where` that is and `what` is wrong.
cycle_words <- function(spans) {
  series <- take(spans[c("run", "tag")], spans$cycles & spans$kind == "scalar")
  series <- take(series, !duplicated(series_ids(series)))
  list(
    run = series$run, where = sprintf("run %s", quoted(series$run)),
    what = sprintf("the `step` of %s starts over while other tags go on.", quoted(series$tag)),
    cure = paste(
      "All its values are kept.", "Give it a `step` that keeps rising, such as a count of batches."
    )
  )
}
