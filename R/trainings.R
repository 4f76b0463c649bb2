# Files hold runs, and users think in trainings. This file turns the one into the other, and every
# reader takes it from here. The store has these words of its own:
#
# | Word     | Is                                                                                 |
# |----------|------------------------------------------------------------------------------------|
# | span     | values of one tag in one file, whose steps never go back: see src/core/spans.h     |
# | stamp    | what our writer notes in a file about its training: see src/core/stamp.h           |
# | mark     | the span that a declared resume writes. It has no tag                              |
# | home     | the directory of a training: "adam" for the runs "adam/train" and "adam/valid"     |
# | spell    | what one writer logs from its beginning, or from a start or resume, up to the next |
# | borrowed | of a span: listed once more, under a second run that it also belongs to            |
#
# 1. Each span gets its home.
# 2. The spans of each home are put in the order of their writing: see trainings-order.R.
# 3. The rule in src/core/trainings.c numbers the trainings. It can only group points.
# 4. Declared resumes replace points. Nothing else hides any.

# `directories` has the run of each file in the logdir. Returns the spans, in their order, with:
# - `id`, their position; `directory`, the run as the files name it; `home`; and `spell`;
# - `training`: its number in its home; and `run`, its name within that training;
# - `is_judged`: whether its home could hold several trainings, and so went through the rule;
# - `replaced_from`: the step from which a declared resume has replaced its points;
# - `overtaken_from`: the step from which its points are in the run of overtaken_run();
# - `cycles`: whether its tag's steps start over while the training goes on;
# - `stated`, from stated_values(); and `rank`, by which runs are sorted.
# After those come the rows that are `is_borrowed`: a trial's records for each of its folds, and
# overtaken points, which begin at `from_step`.
find_trainings <- function(spans, directories) {
  count <- length(spans$run)
  spans$stated <- stated_values(spans)
  spans <- c(spans, list(
    id = seq_len(count), directory = spans$run, home = find_homes(spans),
    training = rep(1L, count), spell = integer(count), replaced_from = rep(Inf, count),
    overtaken_from = rep(Inf, count), from_step = rep(-Inf, count), cycles = logical(count),
    rank = match(spans$run, directories), is_borrowed = logical(count)
  ))
  spans$is_judged <- spans$home %in% spans$home[may_split_home(spans)]
  if (!any(spans$is_judged)) {
    return(spans)
  }
  judged <- judge_spans(in_writing_order(take(spans, spans$is_judged & !is_system(spans))))
  judged$replaced_from <- replaced_steps(judged)
  judged$overtaken_from[judged$overtaken_from >= judged$replaced_from] <- Inf
  for (name in c("training", "spell", "replaced_from", "overtaken_from", "cycles")) {
    spans[[name]][judged$id] <- judged[[name]]
  }
  spans <- name_trainings(bind_tables(list(spans, records_for_folds(spans))), directories)
  bind_tables(list(spans, overtaken_spans(spans)))
}

# Where no span does, a home holds one training, and each of its series is in one piece.
may_split_home <- function(spans) {
  has_other_id <- spans$stamp_id != spans$stamp_id[match(spans$home, spans$home)]
  is_other_start <- spans$declared != "nothing" & !has_other_id %in% FALSE
  is_mark(spans) | is_other_start | (duplicated(series_ids(spans)) & !is_system(spans))
}

# Homes --------------------------------------------------------------------------------------------

# A run's home is its own directory, or one above it. It never lies above the logdir, nor above a
# directory that has hyperparameters.
find_homes <- function(spans) {
  files <- take(spans[c("run", "root", "path")], !duplicated(spans$path))
  folders <- hparams_folders(spans)
  records <- take(spans[c("run", "path")], is_record(spans, "start") & !spans$run %in% folders)
  go_up <- function(homes, should) {
    at <- which(should & homes != files$root & !homes %in% records$run)
    parents <- parent_run(homes[at])
    replace(homes, at[!is.na(parents)], parents[!is.na(parents)])
  }
  # A stamp says how many levels up the logdir was when the run was logged.
  homes <- files$run
  depths <- extremes(spans$depth, match(spans$run, homes), max, length(homes))[match(homes, homes)]
  for (level in seq_len(min(max(0, depths), max(0, run_depth(homes))))) {
    homes <- go_up(homes, depths >= level)
  }
  homes <- go_up(homes, is_part_name(homes) | homes %in% folders)

  # Last, a directory goes with the one above if that is a trial, or if its writer recorded
  # hyperparameters there.
  above <- list(run = parent_run(homes), origin = parse_event_names(files$path)$origin)
  records$origin <- parse_event_names(records$path)$origin
  is_in_trial <- above$run %in% spans$run[spans$is_session_info]
  homes <- go_up(homes, homes %in% homes[is_in_trial | !is.na(match_rows(above, records))])
  homes[match(spans$path, files$path)]
}

# add_hparams() of PyTorch and tensorboardX writes its records to a run of their own, below the
# curves. Such a run goes with the training that was under way, and never begins one.
hparams_folders <- function(spans) {
  runs <- unique(spans$run[is_record(spans, "config")])
  with_curves <- if (length(runs) > 0) unique(spans$run[is_in_curve(spans)])
  runs <- setdiff(runs, with_curves)
  runs[is_from_python(runs, spans) & parent_run(runs) %in% with_curves]
}

# The rule -----------------------------------------------------------------------------------------

# As in src/core/trainings.h.
contents <- c(bookkeeping = 0L, media = 1L, scalars = 2L, hparams = 3L, other_hparams = 4L)

# Adds its results to spans that are in the order of their writing.
judge_spans <- function(spans) {
  is_in_folder <- spans$run %in% hparams_folders(spans)
  holds <- ifelse(spans$kind == "scalar", contents[["scalars"]], contents[["media"]])
  holds[spans$is_bookkeeping | !is.na(spans$stated) | is_in_folder] <- contents[["bookkeeping"]]
  records <- which(is_record(spans, "start") & !is_in_folder)
  holds[records] <- contents[["hparams"]] + has_other_hparams(take(spans, records))
  # In a copy, the trainings have been told apart already.
  is_settled <- spans$is_copy & spans$begins != beginnings[["checkpoint"]]
  spans$series <- row_ids(list(span_series(spans), is.na(spans$stated)))
  found <- .Call(ffi_find_trainings, c(
    spans[c("writer", "is_copy", "first", "second", "last", "steps", "stride", "first_time")],
    list(
      home = match(spans$home, spans$home), series = spans$series, holds = holds,
      begins = replace(spans$begins, is_settled, 0L),
      # Where stamps give the order, the rule must not go by times.
      last_time = replace(spans$last_time, spans$order > 0, NaN)
    )
  ))
  spans[names(found)] <- found
  curve <- row_ids(spans[c("series", "training")])
  spans$cycles <- curve %in% curve[spans$cycles]
  spans
}

# Whether each of these start records gives another value to a name that those before it have.
has_other_hparams <- function(records) {
  differs <- logical(length(records$home))
  known <- NULL
  is_first <- differs_from_previous(records$home)
  for (i in which(records$home %in% records$home[!is_first])) {
    record <- take(records[c("run", "content")], i)
    entries <- ignoring_damage(decode_sessions(record, "session_start_info"))[[1]]$hparams
    hparams <- named(lapply(entries, `[[`, "value"), gather(entries, "key"))
    shared <- if (!is_first[[i]]) intersect(names(hparams), names(known))
    differs[[i]] <- length(shared) > 0 && !identical(hparams[shared], known[shared])
    known <- if (is_first[[i]] || differs[[i]]) hparams else c(hparams, known)
  }
  differs
}

# Declared resumes ---------------------------------------------------------------------------------

# The column `replaced_from`, once each mark has replaced the earlier points of its run.
replaced_steps <- function(spans) {
  from <- spans$replaced_from
  training <- row_ids(spans[c("home", "training")])
  is_point <- !spans$is_bookkeeping & !spans$cycles
  members <- split_by(which(is_point), training[is_point], max(training))
  # One resume marks each of its runs, with no point in between.
  marks <- which(is_mark(spans))
  resumes <- row_ids(take(list(training, spans$first, cumsum(is_point)), marks))
  for (together in split(marks, resumes)) {
    mark <- together[[1]]
    own <- members[[training[[mark]]]]
    old <- own[own < mark]
    new <- own[own > mark]
    series <- match(spans$series[old], unique(spans$series[old]))
    curves <- list(
      first = extremes(spans$first[old], series, min),
      last = extremes(spans$last[old], series, max),
      again = spans$first[new][match(unique(spans$series[old]), spans$series[new])]
    )
    steps <- resumed_steps(curves, spans$first[[mark]])[series]
    is_marked <- spans$directory[old] %in% spans$directory[together]
    from[old[is_marked]] <- pmin(from[old], steps)[is_marked]
  }
  from
}

# A resume names one `step`, but some curves may count batches while others count epochs. So a curve
# that had come further than those that are resumed there is replaced only from where it comes
# `again`.
resumed_steps <- function(curves, step) {
  if (all(is.na(curves$again))) {
    return(rep(step, length(curves$last)))
  }
  slowest <- min(curves$last[curves$last > curves$first], Inf)
  reach <- max(slowest, curves$last[which(curves$again == step)])
  again <- replace(curves$again, is.na(curves$again), Inf)
  ifelse(curves$last <= reach, step, pmax(step, again))
}

# Names --------------------------------------------------------------------------------------------

# The trainings that begin before a trial has ended are its folds. Each gets its hyperparameters,
# and how it ended.
records_for_folds <- function(spans) {
  training <- row_ids(spans[c("home", "training")])
  opening <- which(spans$is_session_info & spans$home %in% spans$home[spans$training > 1])
  is_closing <- is_record(spans, "end") | is_record(spans, "error")
  closing <- which(is_closing & spans$directory == spans$home)
  homes <- unique(spans$home[opening])
  home <- match(spans$home, homes)
  ended <- extremes(spans$first_time[closing], home[closing], max, length(homes))
  started <- extremes(spans$first_time, training, min)[training]
  is_fold <- !is.na(home) & !(started > ended[home]) %in% TRUE

  # The start record comes just before the session's info.
  records <- sort(c(opening - 1, opening, closing))
  records <- records[is_fold[records]]
  folds <- which(is_fold & !duplicated(training))
  borrowers <- split_by(spans$training[folds], home[folds], length(homes))[home[records]]
  borrowed <- take(spans, rep(records, lengths(borrowers)))
  is_own <- borrowed$training == unlist(borrowers)
  borrowed$training[] <- unlist(borrowers)
  borrowed$is_borrowed[] <- TRUE
  take(borrowed, !is_own)
}

# The first training keeps the names of its runs. Later ones come after it.
name_trainings <- function(spans, directories) {
  later <- which(spans$training > 1)
  homes <- spans$home[later]
  numbers <- spans$training[later]
  # A number that a directory already has in its name is passed over.
  taken <- with_runs_above(directories)
  for (home in unique(homes[numbered_run(homes, homes, numbers) %in% taken])) {
    free <- seq(2, max(numbers) + length(taken))
    free <- free[!numbered_run(home, home, free) %in% taken]
    numbers[homes == home] <- free[numbers[homes == home] - 1]
  }
  spans$run[later] <- numbered_run(spans$run[later], homes, numbers)
  # A `place` is below 1, so later trainings sort after their home's runs and before all others.
  home <- match(spans$home, spans$home)
  place <- (spans$training + spans$rank / (max(spans$rank) + 1)) / (max(spans$training) + 1)
  spans$rank[later] <- extremes(spans$rank, home, max)[home[later]] + place[later]
  spans
}

overtaken_spans <- function(spans) {
  spans <- take(spans, spans$overtaken_from <= spans$last)
  spans$run <- overtaken_run(spans$run)
  spans$from_step <- spans$overtaken_from
  spans$first <- pmax(spans$first, spans$from_step)
  spans$overtaken_from[] <- Inf
  spans$is_borrowed[] <- TRUE
  spans
}

# The id of each span's training, which stays when others come or go. Where none was declared, it is
# made from the training's first span. Also says if that span `is_stamped`.
identify_trainings <- function(spans) {
  training <- row_ids(spans[c("home", "training")])
  made <- parse_event_names(spans$path)$made
  rows <- order(spans$is_borrowed, made, spans$order, spans$first_time)
  firsts <- take(spans, rows[match(seq_len(max(0, training)), training[rows])])
  ids <- firsts$stamp_id
  is_declared <- firsts$declared != "nothing" & !duplicated(row_ids(firsts[c("home", "stamp_id")]))
  places <- sprintf("%s %.0f %.6f %.0f", ids, firsts$order, firsts$first_time, firsts$offset)
  at <- which(!is_declared & !firsts$is_copy)
  ids[at] <- .Call(ffi_training_ids, places[at])
  list(id = ids[training], is_stamped = !is.na(firsts$stamp_id)[training])
}
