# The order in which the spans of one home were written, and the bouts that they make. A bout is
# what one process writes until a step goes back, or it records a start or a restart.
#
# Files decide the order of processes. Times only tell what was written side by side.

# Sorts the spans, and gives each its `series`, `writer` and `bout`; its `start` and `stop` on a
# clock that is never set back, and whether those `are_true` times; and a start record's `hparams`.
find_bouts <- function(spans) {
  names <- parse_event_names(spans$path)
  spans$series <- span_series(spans)
  spans$writer <- number_writers(spans, names)
  spans$is_passenger <- is_passenger(spans)
  spans$is_start <- is_record(spans, "start") & !spans$is_passenger
  spans$hparams <- vector("list", length(spans$run))
  spans$hparams[spans$is_start] <- lapply(spans$content[spans$is_start], start_hparams)
  spans$before <- previous_of(row_ids(spans[c("series", "writer")]))
  spans$is_point <- !spans$is_bookkeeping & !holds_place(spans)
  is_back <- (spans$is_point & spans$first < spans$last[spans$before]) %in% TRUE
  spans$is_back <- is_back & !spans$series %in% shuffled_series(spans, spans$series[is_back])
  spans$are_true <- has_true_times(spans, names)

  spans <- with_steady_times(spans)
  order <- order(spans$writer, spans$start, spans$wave)
  spans <- take(spans, order)
  spans$before <- match(spans$before, order)
  spans$bout <- cumsum(opens_bout(spans))
  spans$bout <- spans$bout + opens_next_bout(spans)
  # In the order of their beginnings, for those of processes that ran side by side.
  begins <- extremes(spans$start, spans$bout, min)
  is_first <- !duplicated(spans$writer[!duplicated(spans$bout)])
  begins[is_first] <- cummax(begins[is_first])
  begins <- stats::ave(begins, cumsum(is_first), FUN = cummax)
  spans$bout <- match(spans$bout, order(begins))
  spans
}

# add_hparams() of PyTorch and tensorboardX writes its records to a directory of their own, below
# the curves. Such a directory goes with the training that was under way, and decides nothing.
is_passenger <- function(spans) {
  has <- function(is) spans$directory %in% spans$directory[is]
  has(is_record(spans, "config")) & has(is_record(spans, "end")) & !has(spans$is_session_info) &
    !has(spans$steps > 1) & parent_run(spans$directory) %in% spans$directory[spans$steps > 1]
}

# Before its records, Lightning logs a placeholder at step 0 for each metric, and it does so again
# when it begins to test. Such a step has not gone back.
holds_place <- function(spans) {
  configs <- rev(which(is_record(spans, "config")))
  config <- configs[match(spans$path, spans$path[configs])]
  has <- function(is) spans$path %in% spans$path[is]
  is_ahead <- spans$offset < spans$offset[config] & has(is_record(spans, "end")) &
    !has(spans$is_session_info)
  spans$last == 0 & (spans$tag %in% placeholder_tag | is_ahead %in% TRUE)
}

# Which spans go beyond what describes a training: text, and values at step 0.
shows_training <- function(spans) {
  spans$last != 0 & !spans$kind %in% c("text", "mark") & !is_system(spans)
}

# Whether its times can be those of its writing. A history that is imported has older ones.
has_true_times <- function(spans, writer) !(spans$last_time < writer$made - 60) %in% TRUE

# Those of these series that have each of their evenly spaced steps once, in whatever order.
shuffled_series <- function(spans, ids) {
  Filter(x = unique(ids), function(id) {
    steps <- unlist(spans$known[spans$series == id])
    gaps <- diff(sort(steps))
    length(steps) == sum(spans$values[spans$series == id]) && all(gaps == gaps[[1]] & gaps > 0)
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
number_writers <- function(spans, names) {
  is_first <- !duplicated(spans$path)
  files <- take(c(spans[c("directory", "first_time")], names), is_first)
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
  match(writer, writer[lead])[match(spans$path, spans$path[is_first])]
}

# Processes can have one name: in containers, or where files' names leave out the id. In a
# directory, the next such process shows by a file whose number does not rise.
count_lives <- function(files) {
  group <- row_ids(files[c("directory", "origin")])
  is_reborn <- (files$serial <= files$serial[previous_of(group)]) %in% TRUE
  if (any(is_reborn)) stats::ave(as.integer(is_reborn), group, FUN = cumsum) + 1 else is_reborn + 1
}

# Adds `start` and `stop`, and the `wave`: how often the process has gone back in that directory.
with_steady_times <- function(spans) {
  start <- spans$first_time
  stop <- spans$last_time
  # The nth time that a run goes back is taken to be the nth of its process, if times can't tell.
  series <- row_ids(spans[c("series", "writer")])
  turns <- as.integer(spans$is_back | (spans$is_start & !is.na(spans$before)))
  turns <- stats::ave(turns, series, FUN = cumsum)
  spans$wave <- stats::ave(turns, row_ids(spans[c("directory", "writer")]), FUN = cummax)
  is_set_back <- stop < start - 1 | start < stop[spans$before] - 1
  is_unsteady <- spans$writer %in% spans$writer[is_set_back %in% TRUE]
  leap <- is_unsteady * spans$wave * (diff(range(start, stop)) + 1)
  stop <- stop + leap
  start <- stats::ave(start + leap, spans$path, FUN = cummax) # A file is always in order.
  stop <- pmax(start, stop)

  # A process that seems to begin before an earlier one has a clock that is behind.
  begins <- extremes(start, spans$writer, min)
  ends <- extremes(stop, spans$writer, max)
  shifts <- double(length(begins))
  shift <- 0
  latest_begin <- latest_end <- -Inf
  for (i in seq_along(begins)) {
    shift <- if (begins[[i]] + shift < latest_begin - 2) latest_end + 1 - begins[[i]] else shift
    shifts[[i]] <- shift
    latest_begin <- max(latest_begin, begins[[i]] + shift)
    latest_end <- max(latest_end, ends[[i]] + shift)
  }
  spans$start <- start + shifts[spans$writer]
  spans$stop <- stop + shifts[spans$writer]
  spans$is_steady <- !is_unsteady
  spans
}

# Which spans begin a bout. They are in the order in which each process wrote them.
opens_bout <- function(spans) {
  is_point <- spans$is_point & !spans$is_passenger & (spans$kind == "scalar" | spans$last > 0)
  points <- cumsum(is_point) - is_point
  opens <- differs_from_previous(spans$writer)
  last_of <- function(is) stats::ave(seq_along(is) * is, spans$writer, FUN = max)
  # Some record their hyperparameters after training, and not before.
  trails <- last_of(spans$steps > 1) < last_of(spans$is_start) & {
    first_start <- match(spans$writer, replace(spans$writer, !spans$is_start, NA))
    points[first_start] > points[which(opens)][spans$writer]
  }
  starts_so_far <- cumsum(spans$is_start)[is_point]
  follows_start <- replace(is_point, is_point, diff(c(0, starts_so_far)) > 0)
  is_sequel <- trails & follows_start & seq_along(opens) < last_of(spans$is_start)
  is_record <- is.na(spans$tag) | (spans$is_start & !trails)

  open <- 1
  hparams <- NULL
  for (i in which(opens | is_record | is_sequel | spans$is_back)) {
    before <- spans$before[[i]]
    opens[[i]] <- opens[[i]] || if (spans$is_back[[i]]) {
      before >= open || spans$stop[[before]] > spans$start[[open]]
    } else {
      points[[i]] > points[[open]] || hparams_conflict(hparams, spans$hparams[[i]])
    }
    if (opens[[i]]) {
      open <- i
      hparams <- NULL
    }
    hparams <- spans$hparams[[i]] %||% hparams
  }
  opens
}

# A training may log something before the value that shows its steps to have gone back. That is a
# lone value at the end of a bout: the first of a curve, or what the process also began with.
opens_next_bout <- function(spans) {
  bout <- spans$bout
  at <- seq_along(bout)
  is_curve <- spans$steps > 1
  last_curve <- extremes(replace(spans$stop, !is_curve, -Inf), bout, max)[bout]
  next_first <- extremes(replace(spans$first, spans$is_bookkeeping, Inf), bout, min)[bout + 1]
  is_lone <- !is_curve & !spans$is_bookkeeping & !spans$is_passenger &
    is.finite(last_curve) & spans$start >= last_curve & is.finite(next_first) &
    spans$first <= next_first & spans$writer[match(bout + 1, bout)] == spans$writer

  series <- row_ids(spans[c("series", "writer")])
  first <- match(series, series)
  first_curve <- match(spans$writer, replace(spans$writer, !is_curve, NA))
  is_opener <- first < first_curve & !is_curve[first] & spans$first[first] == spans$first
  after <- match(at, spans$before)
  is_beginning <- bout[after] == bout + 1 & is_curve[after] & spans$first[after] > spans$first &
    !(bout[spans$before] == bout) %in% TRUE
  (is_lone & (is_opener | is_beginning)) %in% TRUE
}
