# Files hold runs, and users think in trainings. This file turns the one into the other, from the
# reader's climbs (see src/core/climbs.h), and every reader takes it from here.
#
# 1. Runs that are trained together have one *home*: see find_homes().
# 2. In a home, each process writes in *bouts*, with no step going back: see trainings-bouts.R.
# 3. Each bout begins a training, or adds to one: see trainings-verdicts.R.

# `directories` has the run of each file in the logdir. Returns the `climbs`, in their order, with:
# - `directory`: the run as the files name it; and `run`, its name within its training;
# - `training`: its number among those of its `home`, which is NA if there was no doubt;
# - `replaced_from`: the step from which a resume has replaced its points;
# - `cycles`: whether its tag's steps start over while the training goes on;
# - `rank`, by which runs are sorted, and `bout`;
# - `is_borrowed`: whether it is a trial's record that is repeated for a fold. These come last.
# Also returns the `cuts`, a `path` and `time` for each place where a climb runs on into the next
# training. The files must be read again with those.
find_trainings <- function(climbs, directories) {
  count <- length(climbs$run)
  climbs <- c(climbs, list(
    directory = climbs$run, id = seq_len(count), replaced_from = rep(Inf, count),
    cycles = logical(count), rank = match(climbs$run, directories), bout = integer(count),
    is_borrowed = logical(count), training = rep(1, count), home = rep(NA_character_, count)
  ))
  is_doubtful <- casts_doubt(climbs)
  if (!any(is_doubtful)) {
    return(list(climbs = climbs, cuts = no_cuts))
  }
  climbs$home <- find_homes(climbs)
  at <- which(climbs$home %in% climbs$home[is_doubtful] & !is_system(climbs))
  judged <- lapply(split_rows(take(climbs, at), climbs$home[at]), judge_home)
  taken <- unique(directories)
  named <- lapply(judged, function(home) name_trainings(home$climbs, taken)[names(climbs)])
  climbs <- bind_tables(c(list(take(climbs, -at)), named))
  climbs <- take(climbs, order(climbs$is_borrowed, climbs$id))
  cuts <- concatenate(lapply(judged, `[[`, "cuts"))
  list(climbs = climbs, cuts = bind_tables(c(list(no_cuts), cuts)))
}

no_cuts <- list(path = character(), time = double())

# Where nothing does, each run is one curve as it stands.
casts_doubt <- function(climbs) {
  before <- previous_of(series_ids(climbs))
  is_back <- climbs$first < climbs$last[before] |
    (climbs$first == climbs$last[before] & climbs$path != climbs$path[before])
  is_back <- is_back %in% TRUE & !is_system(climbs)
  is_back | is.na(climbs$tag) | (is_record(climbs, "start") & !is.na(before))
}

# The first training keeps the names of its runs. Later ones come after it.
name_trainings <- function(climbs, taken) {
  home <- climbs$home[[1]]
  count <- max(climbs$training)
  if (count > 1) {
    numbers <- seq(2, count + sum(startsWith(taken, sub("2[)]$", "", numbered_run(home, home, 2)))))
    names <- numbered_run(home, home, numbers)
    numbers <- c(1, numbers[!names %in% c(taken, enclosing_run(taken, names))])
    is_later <- climbs$training > 1
    climbs$run[is_later] <- numbered_run(climbs$run, home, numbers[climbs$training])[is_later]
    place <- (climbs$training + climbs$rank / (max(climbs$rank) + 1)) / (count + 1)
    climbs$rank[is_later] <- max(climbs$rank) + place[is_later]
  }
  climbs
}

# Homes --------------------------------------------------------------------------------------------

# The home of a run is the directory of its training: "adam" for "adam/train" and "adam/valid".

# One home for each climb.
find_homes <- function(climbs) {
  recorded <- unique(climbs$run[is_record(climbs, "start") & !is_passenger(climbs)])
  may_rise <- function(homes) {
    homes != climbs$root & !homes %in% recorded & !is.na(parent_run(homes))
  }
  homes <- climbs$run
  rises <- may_rise(homes) & (is_part_name(homes) | is_passenger(climbs))
  homes[rises] <- parent_run(homes[rises])

  parents <- parent_run(homes)
  writer <- parse_event_names(climbs$path)
  at_record <- series_ids(list(run = c(parents, homes), tag = rep(writer$origin, 2)))
  is_own <- seq_along(at_record) <= length(homes)
  is_by_same_writer <- at_record[is_own] %in% at_record[!is_own][homes %in% recorded]
  is_in_trial <- parents %in% climbs$run[climbs$is_session_info]
  joins <- is_by_same_writer | is_in_trial | is_written_beside(climbs, homes, writer)
  rises <- may_rise(homes) & homes %in% homes[joins]
  replace(homes, rises, parents[rises])
}

# Whether one process wrote this climb side by side with one in the directory above, or in another
# directory in that, as log_event(generator = list(...), critic = list(...)) does.
is_written_beside <- function(climbs, homes, writer) {
  at <- which(climbs$steps > 1 & writer$has_process & has_true_times(climbs, writer))
  rows <- list(
    id = c(at, at), home = homes[c(at, at)], origin = writer$origin[c(at, at)],
    around = c(parent_run(homes[at]), homes[at]), is_inner = rep(c(TRUE, FALSE), each = length(at))
  )
  rows$group <- row_ids(rows[c("around", "origin")])
  rows <- take(rows, order(rows$group, climbs$first_time[rows$id]))
  before <- previous_of(rows$group)
  meets <- which(
    rows$home != rows$home[before] & climbs$first_time[rows$id] <= climbs$last_time[rows$id[before]]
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
# `climbs` of find_trainings().
read_trainings <- function(files, wants_run = NULL, ..., purge = TRUE) {
  is_wanted <- may_hold_runs(files$run, wants_run)
  repeat {
    scan <- scan_files(take(files, is_wanted), ..., climbs = TRUE)
    recorded <- scan$climbs$run[is_record(scan$climbs, "start")]
    is_related <- !is_wanted & may_share_home(files, is_wanted, recorded)
    related <- if (any(is_related)) list(scan_climbs(take(files, is_related)))
    trainings <- find_trainings(bind_tables(c(list(scan$climbs), related)), files$run)
    cuts <- add_cuts(files, trainings$cuts)
    if (identical(cuts, files$cuts)) break
    files$cuts <- cuts
  }
  warn_of_problems(scan)
  scan$climbs <- trainings$climbs
  scan$is_shown <- is_matched(scan$climbs$run, wants_run)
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
  if (any(scan$climbs$cycles)) {
    inform_cycles(take(scan$climbs, unique(scan$row_climbs)))
  }
  scan
}

locate_values <- function(...) located_rows(read_values(...))

scan_climbs <- function(files) scan_files(files, kinds = character(), climbs = TRUE)$climbs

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
  climbs <- scan$climbs
  is_plain <- all(scan$is_shown & climbs$run == climbs$directory) &&
    (!purge || (all(climbs$replaced_from == Inf) && !any(is_shuffled(climbs))))
  if (is_plain) {
    return(scan)
  }
  kept <- counting_rows(scan$row_climbs, scan$rows$step, climbs, scan$is_shown, purge)
  scan$row_climbs <- scan$row_climbs[kept]
  scan$rows <- c(list(run = climbs$run[scan$row_climbs]), take(scan$rows[-1], kept))
  if (!is.null(scan$details)) {
    attached <- scan$details$attached
    at <- match(kept, attached$row)
    scan$details$attached <- take(attached, at[!is.na(at)])
    scan$details$attached$row <- which(!is.na(at))
    scan$details$metadata_id <- scan$details$metadata_id[kept]
  }
  scan
}

# Of points with these `steps`, each `of` one of the climbs, the positions of those to show, in the
# order to show them.
counting_rows <- function(of, steps, climbs, is_shown, purge = TRUE) {
  limits <- if (purge) climbs$replaced_from else rep(Inf, length(is_shown))
  limits[!is_shown] <- -Inf
  kept <- if (all(limits == Inf)) seq_along(of) else which(steps < limits[of])
  ranks <- match(climbs$rank, sort(unique(climbs$rank)))
  if (any(climbs$run != climbs$directory)) {
    kept <- kept[order(ranks[of[kept]], method = "radix")]
  }
  series <- climb_series(climbs)
  is_unsorted <- purge & series %in% series[is_shuffled(climbs)]
  if (any(is_unsorted)) {
    at <- which(is_unsorted[of[kept]])
    series <- series[of[kept[at]]]
    by_step <- order(series, steps[kept[at]], method = "radix")
    kept[at[order(series, method = "radix")]] <- kept[at[by_step]]
  }
  kept
}

# Whether a climb begins before the end of what counts of the one before it.
is_shuffled <- function(climbs) {
  series <- replace(climb_series(climbs), !has_points(climbs), NA)
  before <- previous_of(series)
  (climbs$first < pmin(climbs$last, climbs$replaced_from)[before] & !is.na(series)) %in% TRUE
}

# Whether it is part of a curve, and has not all been replaced.
has_points <- function(climbs) !climbs$is_bookkeeping & climbs$first < climbs$replaced_from

# The last step of each that counts, or where that is not known, one just after it.
last_steps <- function(climbs) {
  cut <- which(climbs$replaced_from <= climbs$last & has_points(climbs))
  steps <- vapply(cut, function(i) {
    limit <- climbs$replaced_from[[i]] - 1
    stride <- climbs$stride[[i]]
    known <- climbs$known[[i]]
    if (stride > 0) limit - (limit - climbs$first[[i]]) %% stride else max(known[known <= limit])
  }, 1)
  replace(climbs$last, cut, steps)
}

# For each file, the runs that it holds a part of. A part is `size` bytes `from` an offset, and
# `is_last` if the file's writer would add to it. Borrowed records are parts of their own.
file_parts <- function(files, climbs) {
  files <- files[c("path", "run", "root", "size", "error")]
  count <- length(files$path)
  whole <- c(files, list(
    directory = files$run, from = double(count), is_last = rep(TRUE, count),
    is_borrowed = logical(count)
  ))
  is_split <- files$path %in% climbs$path[climbs$run != climbs$directory]
  if (!any(is_split)) {
    return(whole)
  }
  rank_of <- named(climbs$rank, climbs$run)
  climbs <- take(climbs, climbs$path %in% files$path[is_split])
  part <- row_ids(climbs[c("path", "run", "is_borrowed")])
  first <- take(climbs, !duplicated(part))
  parts <- take(whole, match(first$path, files$path))
  parts[c("run", "is_borrowed")] <- first[c("run", "is_borrowed")]
  # What lies between two trainings, such as a graph, is the later one's.
  passed <- stats::ave(climbs$end, climbs$path, FUN = function(end) c(0, cummax(end)[-length(end)]))
  parts$from <- pmin(first$offset, passed[!duplicated(part)])
  parts$from[parts$is_borrowed] <- first$offset[parts$is_borrowed]
  ends <- extremes(climbs$end, part, max)
  parts$is_last <- !parts$is_borrowed & ends == stats::ave(ends, parts$path, FUN = max)
  parts$size <- pmax(0, pmin(ifelse(parts$is_last, Inf, ends), parts$size) - parts$from)

  parts <- bind_tables(list(take(whole, !is_split), parts))
  run_places <- rank_of[match(parts$run, names(rank_of))]
  run_places[is.na(run_places)] <- match(parts$run, files$run)[is.na(run_places)]
  take(parts, order(run_places, match(parts$path, files$path)))
}

inform_cycles <- function(climbs) {
  words <- cycle_words(climbs)
  if (length(words$what) > 0) {
    lines <- paste0("In ", words$where, ", ", words$what)
    inform_tfevents("cycles", utils::head(lines, 5), words$cure)
  }
}

# For each series that cycles, its `run`, and words for `where` that is and `what` is wrong.
cycle_words <- function(climbs) {
  series <- take(climbs[c("run", "tag")], climbs$cycles)
  series <- take(series, !duplicated(series_ids(series)))
  list(
    run = series$run, where = sprintf("run %s", quoted(series$run)),
    what = sprintf("the `step` of %s starts over while other tags go on.", quoted(series$tag)),
    cure = paste(
      "All its values are kept.", "Give it a `step` that keeps rising, such as a count of batches."
    )
  )
}
