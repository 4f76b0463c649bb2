# The order in which the climbs of one home were written, and the bouts that they make. A bout is
# what one process writes until a step goes back, or it records a start or a restart.
#
# Files decide the order of processes. Times only tell what was written side by side.

# Sorts the climbs, and gives each its `series`, `writer` and `bout`; its `start` and `stop` on a
# clock that is never set back, and whether those `are_true` times; and a start record's `hparams`.
find_bouts <- function(climbs) {
  names <- parse_event_names(climbs$path)
  climbs$series <- climb_series(climbs)
  climbs$writer <- number_writers(climbs, names)
  climbs$is_passenger <- is_passenger(climbs)
  climbs$is_start <- is_record(climbs, "start") & !climbs$is_passenger
  climbs$hparams <- vector("list", length(climbs$run))
  climbs$hparams[climbs$is_start] <- lapply(climbs$content[climbs$is_start], start_hparams)
  climbs$before <- previous_of(row_ids(climbs[c("series", "writer")]))
  climbs$is_point <- !climbs$is_bookkeeping & !holds_place(climbs)
  is_back <- (climbs$is_point & climbs$first < climbs$last[climbs$before]) %in% TRUE
  climbs$is_back <- is_back & !climbs$series %in% shuffled_series(climbs, climbs$series[is_back])
  climbs$are_true <- has_true_times(climbs, names)

  climbs <- with_steady_times(climbs)
  order <- order(climbs$writer, climbs$start, climbs$wave)
  climbs <- take(climbs, order)
  climbs$before <- match(climbs$before, order)
  climbs$bout <- cumsum(opens_bout(climbs))
  climbs$bout <- climbs$bout + opens_next_bout(climbs)
  # In the order of their beginnings, for those of processes that ran side by side.
  begins <- extremes(climbs$start, climbs$bout, min)
  is_first <- !duplicated(climbs$writer[!duplicated(climbs$bout)])
  begins[is_first] <- cummax(begins[is_first])
  begins <- stats::ave(begins, cumsum(is_first), FUN = cummax)
  climbs$bout <- match(climbs$bout, order(begins))
  climbs
}

# add_hparams() of PyTorch and tensorboardX writes its records to a directory of their own, below
# the curves. Such a directory goes with the training that was under way, and decides nothing.
is_passenger <- function(climbs) {
  has <- function(is) climbs$directory %in% climbs$directory[is]
  has(is_record(climbs, "config")) & has(is_record(climbs, "end")) & !has(climbs$is_session_info) &
    !has(climbs$steps > 1) & parent_run(climbs$directory) %in% climbs$directory[climbs$steps > 1]
}

# Before its records, Lightning logs a placeholder at step 0 for each metric, and it does so again
# when it begins to test. Such a step has not gone back.
holds_place <- function(climbs) {
  configs <- rev(which(is_record(climbs, "config")))
  config <- configs[match(climbs$path, climbs$path[configs])]
  has <- function(is) climbs$path %in% climbs$path[is]
  is_ahead <- climbs$offset < climbs$offset[config] & has(is_record(climbs, "end")) &
    !has(climbs$is_session_info)
  climbs$last == 0 & (climbs$tag %in% placeholder_tag | is_ahead %in% TRUE)
}

# Which climbs go beyond what describes a training: text, and values at step 0.
shows_training <- function(climbs) {
  climbs$last != 0 & !climbs$kind %in% c("text", "mark") & !is_system(climbs)
}

# Whether its times can be those of its writing. A history that is imported has older ones.
has_true_times <- function(climbs, writer) !(climbs$last_time < writer$made - 60) %in% TRUE

# Those of these series that have each of their evenly spaced steps once, in whatever order.
shuffled_series <- function(climbs, ids) {
  Filter(x = unique(ids), function(id) {
    steps <- unlist(climbs$known[climbs$series == id])
    gaps <- diff(sort(steps))
    length(steps) == sum(climbs$values[climbs$series == id]) && all(gaps == gaps[[1]] & gaps > 0)
  })
}

start_hparams <- function(content) {
  entries <- tryCatch(
    decode_message("HParamsPluginData", content)$session_start_info$hparams,
    tfevents_error = function(error) NULL
  )
  named(lapply(entries, `[[`, "value"), vapply(entries, `[[`, "", "key"))
}

hparams_conflict <- function(left, right) {
  shared <- intersect(names(left), names(right))
  length(shared) > 0 && !identical(left[shared], right[shared])
}

# Numbers the processes, in the order of their files.
number_writers <- function(climbs, names) {
  is_first <- !duplicated(climbs$path)
  files <- take(c(climbs[c("directory", "first_time")], names), is_first)
  files$life <- count_lives(files)
  # A directory that some of them did not write to cannot count them. The one that most did can.
  for (origin in unique(files$origin[files$life > 1])) {
    own <- which(files$origin == origin)
    lives <- stats::ave(files$life[own], files$directory[own], FUN = max)
    anchors <- own[files$directory[own] == files$directory[own[which.max(lives)]]]
    anchors <- anchors[!duplicated(files$life[anchors])]
    others <- own[lives < max(lives)]
    files$life[others] <- pmax(
      1, findInterval(files$first_time[others], cummax(files$first_time[anchors])),
      findInterval(files$made[others] - 1, cummax(files$made[anchors])),
      na.rm = TRUE
    )
  }
  writer <- row_ids(files[c("origin", "life")])
  # Names are in order only within a directory, if a clock was set back.
  company <- stats::ave(writer, files$directory, FUN = function(x) length(unique(x)))
  lead <- order(-company)
  lead <- lead[!duplicated(writer[lead])]
  lead <- lead[order(files$made[lead], files$first_time[lead] * !is.na(files$made[lead]), lead)]
  match(writer, writer[lead])[match(climbs$path, climbs$path[is_first])]
}

# Processes can have one name: in containers, or where files' names leave out the id. In a
# directory, the next such process shows by a file whose number does not rise.
count_lives <- function(files) {
  group <- row_ids(files[c("directory", "origin")])
  is_reborn <- (files$serial <= files$serial[previous_of(group)]) %in% TRUE
  if (any(is_reborn)) stats::ave(as.integer(is_reborn), group, FUN = cumsum) + 1 else is_reborn + 1
}

# Adds `start` and `stop`, and the `wave`: how often the process has gone back in that directory.
with_steady_times <- function(climbs) {
  start <- climbs$first_time
  stop <- climbs$last_time
  # The nth time that a run goes back is taken to be the nth of its process, if times can't tell.
  series <- row_ids(climbs[c("series", "writer")])
  turns <- as.integer(climbs$is_back | (climbs$is_start & !is.na(climbs$before)))
  turns <- stats::ave(turns, series, FUN = cumsum)
  climbs$wave <- stats::ave(turns, row_ids(climbs[c("directory", "writer")]), FUN = cummax)
  is_set_back <- stop < start - 1 | start < stop[climbs$before] - 1
  is_unsteady <- climbs$writer %in% climbs$writer[is_set_back %in% TRUE]
  leap <- is_unsteady * climbs$wave * (diff(range(start, stop)) + 1)
  stop <- stop + leap
  start <- stats::ave(start + leap, climbs$path, FUN = cummax) # A file is always in order.
  stop <- pmax(start, stop)

  # A process that seems to begin before an earlier one has a clock that is behind.
  begins <- extremes(start, climbs$writer, min)
  ends <- extremes(stop, climbs$writer, max)
  shifts <- double(length(begins))
  shift <- 0
  latest_begin <- latest_end <- -Inf
  for (i in seq_along(begins)) {
    shift <- if (begins[[i]] + shift < latest_begin - 2) latest_end + 1 - begins[[i]] else shift
    shifts[[i]] <- shift
    latest_begin <- max(latest_begin, begins[[i]] + shift)
    latest_end <- max(latest_end, ends[[i]] + shift)
  }
  climbs$start <- start + shifts[climbs$writer]
  climbs$stop <- stop + shifts[climbs$writer]
  climbs$is_steady <- !is_unsteady
  climbs
}

# Which climbs begin a bout. They are in the order in which each process wrote them.
opens_bout <- function(climbs) {
  is_point <- climbs$is_point & !climbs$is_passenger & (climbs$kind == "scalar" | climbs$last > 0)
  points <- cumsum(is_point) - is_point
  opens <- differs_from_previous(climbs$writer)
  last_of <- function(is) stats::ave(seq_along(is) * is, climbs$writer, FUN = max)
  # Some record their hyperparameters after training, and not before.
  trails <- last_of(climbs$steps > 1) < last_of(climbs$is_start) & {
    first_start <- match(climbs$writer, replace(climbs$writer, !climbs$is_start, NA))
    points[first_start] > points[which(opens)][climbs$writer]
  }
  starts_so_far <- cumsum(climbs$is_start)[is_point]
  follows_start <- replace(is_point, is_point, diff(c(0, starts_so_far)) > 0)
  is_sequel <- trails & follows_start & seq_along(opens) < last_of(climbs$is_start)
  is_record <- is.na(climbs$tag) | (climbs$is_start & !trails)

  open <- 1
  hparams <- NULL
  for (i in which(opens | is_record | is_sequel | climbs$is_back)) {
    before <- climbs$before[[i]]
    opens[[i]] <- opens[[i]] || if (climbs$is_back[[i]]) {
      before >= open || climbs$stop[[before]] > climbs$start[[open]]
    } else {
      points[[i]] > points[[open]] || hparams_conflict(hparams, climbs$hparams[[i]])
    }
    if (opens[[i]]) {
      open <- i
      hparams <- NULL
    }
    hparams <- climbs$hparams[[i]] %||% hparams
  }
  opens
}

# A training may log something before the value that shows its steps to have gone back. That is a
# lone value at the end of a bout: the first of a curve, or what the process also began with.
opens_next_bout <- function(climbs) {
  bout <- climbs$bout
  at <- seq_along(bout)
  is_curve <- climbs$steps > 1
  last_curve <- extremes(replace(climbs$stop, !is_curve, -Inf), bout, max)[bout]
  next_first <- extremes(replace(climbs$first, climbs$is_bookkeeping, Inf), bout, min)[bout + 1]
  is_lone <- !is_curve & !climbs$is_bookkeeping & !climbs$is_passenger &
    is.finite(last_curve) & climbs$start >= last_curve & is.finite(next_first) &
    climbs$first <= next_first & climbs$writer[match(bout + 1, bout)] == climbs$writer

  series <- row_ids(climbs[c("series", "writer")])
  first <- match(series, series)
  first_curve <- match(climbs$writer, replace(climbs$writer, !is_curve, NA))
  is_opener <- first < first_curve & !is_curve[first] & climbs$first[first] == climbs$first
  after <- match(at, climbs$before)
  is_beginning <- bout[after] == bout + 1 & is_curve[after] & climbs$first[after] > climbs$first &
    !(bout[climbs$before] == bout) %in% TRUE
  (is_lone & (is_opener | is_beginning)) %in% TRUE
}
