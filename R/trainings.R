# Files hold runs, and users think in trainings. This file turns the one into the other, from the
# reader's spans (see src/core/spans.h), and every reader takes it from here.
#
# 1. Runs that are trained together have one *home*: see find_homes().
# 2. In a home, each process writes in *bouts*, with no step going back: see trainings-bouts.R.
# 3. Each bout begins a training, or adds to one: see trainings-verdicts.R.

# `directories` has the run of each file in the logdir. Returns the `spans`, in their order, with:
# - `directory`: the run as the files name it; and `run`, its name within its training;
# - `training`: its number among those of its `home`, which is NA if there was no doubt;
# - `replaced_from`: the step from which a resume has replaced its points;
# - `cycles`: whether its tag's steps start over while the training goes on;
# - `rank`, by which runs are sorted, and `bout`;
# - `is_borrowed`: whether it is a trial's record that is repeated for a fold. These come last.
# Also returns the `cuts`, a `path` and `time` for each place where a span runs on into the next
# training. The files must be read again with those.
find_trainings <- function(spans, directories) {
  count <- length(spans$run)
  spans <- c(spans, list(
    directory = spans$run, id = seq_len(count), replaced_from = rep(Inf, count),
    cycles = logical(count), rank = match(spans$run, directories), bout = integer(count),
    is_borrowed = logical(count), training = rep(1, count), home = rep(NA_character_, count)
  ))
  is_doubtful <- casts_doubt(spans)
  if (!any(is_doubtful)) {
    return(list(spans = spans, cuts = no_cuts))
  }
  spans$home <- find_homes(spans)
  at <- which(spans$home %in% spans$home[is_doubtful] & !is_system(spans))
  judged <- lapply(split_rows(take(spans, at), spans$home[at]), judge_home)
  taken <- unique(directories)
  named <- lapply(judged, function(home) name_trainings(home$spans, taken)[names(spans)])
  spans <- bind_tables(c(list(take(spans, -at)), named))
  spans <- take(spans, order(spans$is_borrowed, spans$id))
  cuts <- concatenate(lapply(judged, `[[`, "cuts"))
  list(spans = spans, cuts = bind_tables(c(list(no_cuts), cuts)))
}

no_cuts <- list(path = character(), time = double())

# Where nothing does, each run is one curve as it stands.
casts_doubt <- function(spans) {
  before <- previous_of(series_ids(spans))
  is_back <- spans$first < spans$last[before] |
    (spans$first == spans$last[before] & spans$path != spans$path[before])
  is_back <- is_back %in% TRUE & !is_system(spans)
  is_back | is.na(spans$tag) | (is_record(spans, "start") & !is.na(before))
}

# The first training keeps the names of its runs. Later ones come after it.
name_trainings <- function(spans, taken) {
  home <- spans$home[[1]]
  count <- max(spans$training)
  if (count > 1) {
    numbers <- seq(2, count + sum(startsWith(taken, sub("2[)]$", "", numbered_run(home, home, 2)))))
    names <- numbered_run(home, home, numbers)
    numbers <- c(1, numbers[!names %in% c(taken, enclosing_run(taken, names))])
    is_later <- spans$training > 1
    spans$run[is_later] <- numbered_run(spans$run, home, numbers[spans$training])[is_later]
    place <- (spans$training + spans$rank / (max(spans$rank) + 1)) / (count + 1)
    spans$rank[is_later] <- max(spans$rank) + place[is_later]
  }
  spans
}

# Homes --------------------------------------------------------------------------------------------

# The home of a run is the directory of its training: "adam" for "adam/train" and "adam/valid".

# One home for each span.
find_homes <- function(spans) {
  recorded <- unique(spans$run[is_record(spans, "start") & !is_passenger(spans)])
  may_rise <- function(homes) {
    homes != spans$root & !homes %in% recorded & !is.na(parent_run(homes))
  }
  homes <- spans$run
  rises <- may_rise(homes) & (is_part_name(homes) | is_passenger(spans))
  homes[rises] <- parent_run(homes[rises])

  parents <- parent_run(homes)
  writer <- parse_event_names(spans$path)
  at_record <- series_ids(list(run = c(parents, homes), tag = rep(writer$origin, 2)))
  is_own <- seq_along(at_record) <= length(homes)
  is_by_same_writer <- at_record[is_own] %in% at_record[!is_own][homes %in% recorded]
  is_in_trial <- parents %in% spans$run[spans$is_session_info]
  joins <- is_by_same_writer | is_in_trial | is_written_beside(spans, homes, writer)
  rises <- may_rise(homes) & homes %in% homes[joins]
  replace(homes, rises, parents[rises])
}

# Whether one process wrote this span side by side with one in the directory above, or in another
# directory in that, as log_event(generator = list(...), critic = list(...)) does.
is_written_beside <- function(spans, homes, writer) {
  at <- which(spans$steps > 1 & writer$has_process & has_true_times(spans, writer))
  rows <- list(
    id = c(at, at), home = homes[c(at, at)], origin = writer$origin[c(at, at)],
    around = c(parent_run(homes[at]), homes[at]), is_inner = rep(c(TRUE, FALSE), each = length(at))
  )
  rows$group <- row_ids(rows[c("around", "origin")])
  rows <- take(rows, order(rows$group, spans$first_time[rows$id]))
  before <- previous_of(rows$group)
  meets <- which(
    rows$home != rows$home[before] & spans$first_time[rows$id] <= spans$last_time[rows$id[before]]
  )
  met <- c(meets, before[meets])
  seq_along(homes) %in% rows$id[met[rows$is_inner[met]]]
}

# Which files must be known, besides those that are wanted, to tell the trainings of those apart.
# The `recorded` runs are known to have hyperparameters, and so to be homes.
may_share_home <- function(files, is_wanted, recorded) {
  if (all(is_wanted)) {
    return(is_wanted)
  }
  is_part <- is_part_name(files$run) & !files$run %in% recorded & files$run != files$root
  places <- replace(files$run, is_part, parent_run(files$run[is_part]))
  wanted <- unique(places[is_wanted])
  outer <- parent_run(setdiff(wanted, c(recorded, files$root)))
  origins <- parse_event_names(files$path)$origin
  is_kin <- origins %in% origins[is_wanted] & parent_run(places) %in% c(wanted, outer)
  places %in% c(wanted, outer) | is_kin
}

# Reading ------------------------------------------------------------------------------------------

# As scan_files(), with `rows` named by their trainings, and only of the runs that `wants_run`. With
# `purge`, they are the points that count, and the steps of each series rise. The scan also has the
# `spans` of find_trainings().
read_trainings <- function(files, wants_run = NULL, ..., purge = TRUE) {
  is_wanted <- may_hold_runs(files$run, wants_run)
  repeat {
    scan <- scan_files(take(files, is_wanted), ..., spans = TRUE)
    recorded <- scan$spans$run[is_record(scan$spans, "start")]
    is_related <- !is_wanted & may_share_home(files, is_wanted, recorded)
    related <- if (any(is_related)) list(scan_spans(take(files, is_related)))
    trainings <- find_trainings(bind_tables(c(list(scan$spans), related)), files$run)
    cuts <- add_cuts(files, trainings$cuts)
    if (identical(cuts, files$cuts)) break
    files$cuts <- cuts
  }
  warn_of_problems(scan)
  scan$spans <- trainings$spans
  scan$is_shown <- is_matched(scan$spans$run, wants_run)
  arrange_rows(scan, purge)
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

scan_spans <- function(files) scan_files(files, kinds = character(), spans = TRUE)$spans

# The column `cuts` of the files, with these added.
add_cuts <- function(files, cuts) {
  if (length(cuts$path) == 0) {
    return(files$cuts)
  }
  added <- split(cuts$time, factor(cuts$path, unique(files$path)))[files$path]
  old <- files$cuts %||% vector("list", length(added))
  unname(Map(function(old, new) sort(union(old, new)), old, added))
}

# Which directories may hold a run that is wanted, under its own name or a numbered one.
may_hold_runs <- function(runs, wants_run) {
  if (is.null(wants_run)) {
    return(rep(TRUE, length(runs)))
  }
  patterns <- attr(wants_run, "patterns")
  numbers <- union("2", unlist(regmatches(patterns, gregexpr("[0-9]+", patterns))))
  is_wanted <- wants_run(runs)
  homes <- replace(runs, is_wanted, NA)
  while (any(open <- !is.na(homes))) {
    for (number in numbers) {
      is_wanted[open] <- is_wanted[open] | wants_run(numbered_run(runs[open], homes[open], number))
    }
    homes[open] <- replace(parent_run(homes[open]), is_wanted[open], NA)
  }
  is_wanted
}

arrange_rows <- function(scan, purge) {
  spans <- scan$spans
  is_plain <- all(scan$is_shown & spans$run == spans$directory) &&
    (!purge || (all(spans$replaced_from == Inf) && !any(is_shuffled(spans))))
  if (is_plain) {
    return(scan)
  }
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

# Of points with these `steps`, each `of` one of the spans, the positions of those to show, in the
# order to show them.
counting_rows <- function(of, steps, spans, is_shown, purge = TRUE) {
  limits <- if (purge) spans$replaced_from else rep(Inf, length(is_shown))
  limits[!is_shown] <- -Inf
  kept <- if (all(limits == Inf)) seq_along(of) else which(steps < limits[of])
  ranks <- match(spans$rank, sort(unique(spans$rank)))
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
  (spans$first < pmin(spans$last, spans$replaced_from)[before] & !is.na(series)) %in% TRUE
}

# Whether it is part of a curve, and has not all been replaced.
has_points <- function(spans) !spans$is_bookkeeping & spans$first < spans$replaced_from

# The last step of each that counts, or where that is not known, one just after it.
last_steps <- function(spans) {
  cut <- which(spans$replaced_from <= spans$last & has_points(spans))
  steps <- vapply(cut, function(i) {
    limit <- spans$replaced_from[[i]] - 1
    stride <- spans$stride[[i]]
    known <- spans$known[[i]]
    if (stride > 0) limit - (limit - spans$first[[i]]) %% stride else max(known[known <= limit])
  }, 1)
  replace(spans$last, cut, steps)
}

# For each file, the runs that it holds a part of. A part is `size` bytes `from` an offset, and
# `is_last` if the file's writer would add to it. Borrowed records are parts of their own.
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
  series <- take(spans[c("run", "tag")], spans$cycles)
  series <- take(series, !duplicated(series_ids(series)))
  list(
    run = series$run, where = sprintf("run %s", quoted(series$run)),
    what = sprintf("the `step` of %s starts over while other tags go on.", quoted(series$tag)),
    cure = paste(
      "All its values are kept.", "Give it a `step` that keeps rising, such as a count of batches."
    )
  )
}
