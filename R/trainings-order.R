# The order in which the spans of each home were written, and where writers and declarations begin.
# A stamp's `order` is a time in microseconds, and its `sitting` changes with each declaration.

# Sorts the spans, and gives each its `writer`, its `spell`, and what `begins` with it. One writer's
# spans are in the order of their stamps, and then of their times. Writers follow each other in the
# order of their files' names, which this package keeps rising even if a clock is set back.
in_writing_order <- function(spans) {
  names <- parse_event_names(spans$path)
  spans$made <- replace(names$made, is.na(names$made), 0)
  spans$writer <- number_writers(spans, names)
  spans$time <- running_max(spans$first_time, spans$path)
  spans <- take(spans, order(spans$writer, spans$order, spans$time))
  spans$begins <- find_beginnings(spans)

  # Each declaration opens a spell, as another process may have written since the last.
  is_first <- differs_from_previous(spans$writer) | spans$begins >= beginnings[["start"]]
  spans$spell <- cumsum(is_first)
  spells <- take(spans, is_first)
  time <- ifelse(spells$order > 0, spells$order / 1e6, spells$time)
  second <- running_max(pmax(spells$made, floor(spells$order / 1e6)), spells$writer)
  sorted <- order(spells$home, second, running_max(time, spells$writer), method = "radix")
  sorted <- sorted[order(declared_trainings(take(spells, sorted)))]
  spans <- take(spans, order(match(spans$spell, sorted)))

  # Writers that share a training's id, or a trial, are workers: they may take turns.
  id <- row_ids(spans[c("home", "stamp_id")])
  shares_id <- !is.na(spans$stamp_id) & duplicated(id)
  is_worker <- shares_id | spans$home %in% spans$home[spans$is_session_info]
  # A fork repeats what its parent declared.
  is_from_fork <- shares_id & duplicated(row_ids(list(id, spans$sitting)))
  is_writer <- spans$begins == beginnings[["writer"]]
  begins_worker <- (is_worker & is_writer) | (is_from_fork & spans$begins > 0)
  spans$begins[begins_worker] <- beginnings[["worker"]]
  spans
}

# Processes can have one name, as in containers. So a second file in a directory shows another
# writer, unless this package has numbered it as a later file of the same one.
number_writers <- function(spans, names) {
  files <- c(spans[c("home", "directory", "path", "first_time")], names)
  files <- take(files, !duplicated(files$path))
  process <- row_ids(files[c("home", "origin")])
  rows <- order(process, files$made, files$serial, files$first_time)
  files <- take(files, rows)
  is_first <- differs_from_previous(process[rows])
  before <- previous_of(row_ids(list(process[rows], files$directory)))
  is_later_file <- files$is_ours & files$serial > files$serial[before]
  first <- 0
  for (i in which(!is.na(before) & !is_later_file)) {
    is_first[[i]] <- before[[i]] >= first
    if (is_first[[i]]) first <- i
  }
  cumsum(is_first)[match(spans$path, files$path)]
}

# As in src/core/trainings.h.
beginnings <- c(nothing = 0L, writer = 1L, worker = 2L, start = 3L, resume = 4L, checkpoint = 5L)

# For spans that are in order within each writer.
find_beginnings <- function(spans) {
  sitting <- row_ids(spans[c("writer", "sitting")])
  declared <- extremes(unname(beginnings[spans$declared]), sitting, max)[sitting]
  begins <- ifelse(duplicated(sitting), 0L, pmax(declared, beginnings[["writer"]]))
  begins[is_mark(spans) & spans$declared == "nothing"] <- beginnings[["resume"]]
  join_preambles(spans, begins)
}

# A script may log its settings before it starts a fit, or says that it resumes. Then what it
# declares holds from those settings on.
join_preambles <- function(spans, begins) {
  at <- which(begins > 0)
  part <- cumsum(begins > 0)
  is_declared <- begins[at] >= beginnings[["start"]]
  is_curve <- spans$steps > 1 | duplicated(row_ids(list(part, series_ids(spans))))
  is_work <- is_curve | (is_declared[part] & spans$last != 0)
  is_preamble <- !seq_along(at) %in% part[is_work & !spans$is_bookkeeping]

  before <- previous_of(spans$writer[at])
  follows_first <- is.na(before[before]) & !is_declared[before]
  is_resume <- begins[at] >= beginnings[["resume"]]
  joins <- is_preamble[before] & (is_resume | (is_declared & follows_first))
  joined <- cumsum(!joins %in% TRUE)
  replace(begins, at, ifelse(duplicated(joined), 0L, extremes(begins[at], joined, max)[joined]))
}

# For spells in the order of time, the position of the one that started their training, as far as
# was declared. A resume goes with the start whose id it has, though other fits came in between.
declared_trainings <- function(spells) {
  position <- seq_along(spells$home)
  is_start <- differs_from_previous(spells$home) | spells$begins == beginnings[["start"]]
  id <- row_ids(spells[c("home", "stamp_id")])
  start <- position[is_start][match(id, id[is_start])]
  is_resume <- spells$begins >= beginnings[["resume"]] & !is.na(spells$stamp_id) & !is.na(start)
  start <- ifelse(is_start, position, pmin(start, position))
  start[cummax(position * (is_start | is_resume))]
}
