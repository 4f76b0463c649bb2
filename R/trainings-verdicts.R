# What each bout of a home is: a new training, or more of an earlier one. Only a resume takes points
# away, so where the steps leave a doubt, the verdict is another.

# Returns the home's `spans`, each with the number of its `training`, and the `cuts` that it needs.
judge_home <- function(spans) {
  spans <- find_bouts(spans)
  home <- list2env(parent = emptyenv(), list(
    spans = spans, series = home_series(spans), trainings = list(), cuts = list(),
    replaced_from = spans$replaced_from, own = rep(NA, max(spans$writer))
  ))
  members <- split(seq_along(spans$bout), spans$bout)
  begins <- extremes(spans$start, spans$bout, min)
  writers <- spans$writer[match(seq_along(members), spans$bout)]
  following <- match(seq_along(members), previous_of(writers))
  # The spans that go on into their process's next bout, which began in another file.
  home$lasting <- which(spans$values > 1 & spans$stop >= begins[following[spans$bout]])
  # A script may log its settings, at step 0 or as text, before it says that it resumes.
  has <- function(is) seq_along(members) %in% spans$bout[is]
  is_marked <- has(is.na(spans$tag))
  home$is_marked <- is_marked | (is_marked[following] & !has(shows_training(spans))) %in% TRUE

  numbers <- vapply(members, function(at) place_bout(home, new_bout(home, at)), 1)
  spans$training <- numbers[spans$bout]
  spans$replaced_from <- home$replaced_from
  cycles <- lapply(home$trainings, function(training) training$series$cycles)
  spans$cycles <- unlist(cycles)[(spans$training - 1) * length(cycles[[1]]) + spans$series]
  list(spans = lend_records(spans, home$trainings), cuts = home$cuts)
}

home_series <- function(spans) {
  firsts <- match(seq_len(max(spans$series)), spans$series)
  series <- take(spans[c("directory", "tag", "kind")], firsts)
  names <- paste(substring(series$directory, nchar(spans$home[[1]])), series$tag, sep = "/")
  phase <- metric_phase(names)
  is_scalar <- series$kind %in% "scalar"
  is_part <- is_part_name(series$directory)
  list(
    directory = series$directory, is_scalar = is_scalar,
    is_held_out = phase %in% c("valid", "test"),
    place = replace(series$directory, is_part, parent_run(series$directory[is_part])),
    # A result that is logged once in each training may have rising steps, and shows nothing.
    is_witness = is_scalar & !phase %in% "test" & !grepl("final|best|fold", lower_ascii(series$tag))
  )
}

new_bout <- function(home, at) {
  spans <- home$spans
  points <- at[spans$is_point[at]]
  id <- spans$series[points]
  heads <- points[!duplicated(id)]
  tails <- rev(points)[match(spans$series[heads], rev(id))]
  steps <- spans$steps[points]
  steps <- if (anyDuplicated(id)) c(rowsum(steps, id, reorder = FALSE)) else steps
  span <- spans$last[tails] - spans$first[heads]
  starts <- at[spans$is_start[at]]
  writer <- spans$writer[[at[[1]]]]
  start <- min(spans$start[at])
  lasting <- home$lasting[spans$writer[home$lasting] == writer]
  list(
    at = at, points = points, writer = writer, start = start, stop = max(spans$stop[at]),
    are_true = all(spans$are_true[at]), marks = at[is.na(spans$tag[at])],
    is_marked = home$is_marked[[spans$bout[[at[[1]]]]]],
    # Lightning logs all its records again when it begins to test.
    is_echo = reserved_tags[["config"]] %in% spans$tag[starts - 1],
    has_record = length(starts) > 0, hparams = Reduce(merge_hparams, spans$hparams[starts], NULL),
    # The spans of this process, in other files, that began before the bout and go on into it.
    lasting = lasting[spans$start[lasting] < start & spans$stop[lasting] >= start],
    series = list(
      id = spans$series[heads], head = heads, first = spans$first[heads],
      last = spans$last[tails], steps = pmin(steps, pmax(span, 0) + 1),
      start = spans$start[heads], stop = spans$stop[tails]
    )
  )
}

merge_hparams <- function(old, new) c(old[setdiff(names(old), names(new))], new)

empty_training <- function(number, series_count) {
  each <- function(value) rep(value, series_count)
  list2env(parent = emptyenv(), list(
    number = number, writers = integer(), start = Inf, stop = -Inf, hparams = NULL,
    has_record = FALSE, ended_at = Inf,
    trial = NULL, # the training that start_trial() began, if this is it or one of its folds
    series = list(
      first = each(Inf), last = each(-Inf), steps = each(0),
      start = each(Inf), stop = each(-Inf), cycles = each(FALSE), spans = each(list(integer()))
    )
  ))
}

# Adds the bout to the training that it fits best, or to a new one, and returns that one's number.
place_bout <- function(home, bout) {
  candidates <- candidate_trainings(home, bout)
  verdicts <- lapply(candidates, judge_bout, bout, home)
  fits <- vapply(verdicts, `[[`, 1, "fit")
  # Only good evidence takes a bout away from the likeliest training.
  fits[seq_along(fits) > 1 & fits < fit[["resumes"]]] <- fit[["not"]]
  is_own <- length(candidates) > 0 && identical(candidates[[1]]$writers, bout$writer)
  best <- if (is_own && fits[[1]] > fit[["not"]]) 1 else which.max(fits)

  if (any(fits > fit[["not"]])) {
    training <- candidates[[best]]
    training$series$cycles[verdicts[[best]]$cycles] <- TRUE
    is_break <- replace_points(home, training, bout, verdicts[[best]]$resumed)
  } else {
    training <- empty_training(length(home$trainings) + 1, length(home$series$place))
    trial <- if (length(candidates) > 0) candidates[[1]]$trial
    training$trial <- if (!is.null(trial) && bout$start < trial$ended_at) trial
    home$trainings[[training$number]] <- training
    is_break <- TRUE
  }
  if (is_break && length(bout$lasting) > 0 && home$spans$is_steady[[bout$at[[1]]]]) {
    time <- min(home$spans$first_time[bout$at])
    paths <- home$spans$path[bout$lasting]
    home$cuts <- c(home$cuts, list(list(path = paths, time = rep(time, length(paths)))))
  }
  add_bout(training, bout, home$spans)
  home$own[[bout$writer]] <- training$number
}

# The likeliest comes first: the one that this process last wrote to, or else the latest. Then come
# those that ran side by side with the latest, or have the bout's hyperparameters.
candidate_trainings <- function(home, bout, most = 16) {
  count <- length(home$trainings)
  own <- home$own[[bout$writer]]
  recent <- rev(utils::tail(home$trainings, most))
  is_likely <- vapply(recent, function(training) {
    (training$number == count || training$stop > recent[[1]]$start) ||
      (is.na(own) && length(bout$hparams) > 0 && identical(training$hparams, bout$hparams))
  }, TRUE)
  others <- recent[is_likely]
  if (is.na(own)) others else c(home$trainings[own], Filter(function(x) x$number > own, others))
}

add_bout <- function(training, bout, spans) {
  new <- bout$series
  series <- training$series
  id <- new$id
  series$first[id] <- pmin(series$first[id], new$first)
  series$steps[id] <- series$steps[id] + new$steps
  series$last[id] <- pmax(series$last[id], new$last)
  series$start[id] <- pmin(series$start[id], new$start)
  series$stop[id] <- pmax(series$stop[id], new$stop)
  added <- split(bout$points, factor(spans$series[bout$points], id))
  series$spans[id] <- Map(c, series$spans[id], added)
  training$series <- series

  training$writers <- union(training$writers, bout$writer)
  training$start <- min(training$start, bout$start)
  training$stop <- max(training$stop, bout$stop)
  training$hparams <- merge_hparams(training$hparams, bout$hparams)
  training$has_record <- training$has_record || bout$has_record
  if (is.null(training$trial) && any(spans$is_session_info[bout$at])) {
    training$trial <- training
  }
  is_end <- spans$tag[bout$at] %in% reserved_tags[["end"]] & !spans$is_passenger[bout$at]
  records <- bout$at[is_end | spans$is_start[bout$at]]
  if (length(records) > 0) {
    ended <- training$trial %||% training
    ended$ended_at <- if (spans$is_start[[max(records)]]) Inf else spans$start[[max(records)]]
  }
}

# Verdicts -----------------------------------------------------------------------------------------

# How well a bout fits a training.
fit <- c(not = 0, alongside = 1, resumes = 2, continues = 3)

# `cycles` are the ids of series. `resumed` has positions among the bout's series: of `all` that
# replace earlier points, and of the one that `leads` the training's others to its step, if any.
verdict <- function(how, cycles = NULL, resumed = NULL) {
  list(fit = fit[[how]], cycles = cycles, resumed = resumed)
}

judge_bout <- function(training, bout, home) {
  is_marked <- bout$is_marked
  is_same_writer <- bout$writer %in% training$writers
  is_shared <- training$series$steps[bout$series$id] > 0
  new <- with_gaps(take(bout$series, is_shared))
  old <- with_gaps(take(training$series, new$id))
  is_back <- new$first <= old$last
  is_next <- new$first - old$last <= 1.5 * old$gap & keeps_rhythm(new, old)
  goes_on <- !any(is_back) && any(is_next, na.rm = TRUE)
  if (!is_marked && records_differ(training, bout, is_same_writer, is_shared, goes_on)) {
    return(verdict("not"))
  }
  if (!any(is_back)) {
    return(verdict(if (is_marked || goes_on) "continues" else "alongside"))
  }
  # A program that logs only its result, at one step, has been run again.
  is_result <- !has_curves(training$series) && !has_curves(bout$series)
  if (is_result && !is_marked && !is_same_writer && any(new$first == old$last)) {
    return(verdict("not"))
  }
  new$position <- which(is_shared)
  judge_steps(compare_series(new, old, training, home), training, bout, home)
}

# Adds the mean `gap` between the steps of each series, or NA if it has one step.
with_gaps <- function(series) {
  span <- series$last - series$first
  c(series, list(gap = replace(span / (series$steps - 1), span <= 0 | series$steps < 2, NA)))
}

keeps_rhythm <- function(new, old) !(abs(log(new$gap / old$gap)) > log(1.5)) %in% TRUE

has_curves <- function(series) any(series$last > series$first)

# Whether start records alone make the bout another training.
records_differ <- function(training, bout, is_same_writer, is_shared, goes_on) {
  if (!bout$has_record || !training$has_record) {
    return(FALSE)
  }
  # Another process may go on with other hyperparameters, such as more epochs.
  if (hparams_conflict(training$hparams, bout$hparams)) {
    return(is_same_writer || !goes_on)
  }
  has_points <- c(any(training$series$steps > 0), length(is_shared) > 0)
  if (all(has_points)) {
    return(!has_curves(training$series) && !has_curves(bout$series) && any(is_shared))
  }
  has_ended <- (training$trial %||% training)$ended_at < bout$start
  (has_ended && !bout$is_echo) || (!is_same_writer && is.null(training$trial))
}

# The series that a bout shares with a training, with how the `new` steps lie to the `old`.
compare_series <- function(new, old, training, home) {
  about <- home$series
  # 10 is the start of 10, 20, 30, whether the old steps were 1, 2, 3 or 0, 10, 20.
  gaps <- pmax(new$gap, old$gap, 1, na.rm = TRUE)
  slack <- ifelse((new$gap == old$gap) %in% FALSE, 1.5, old$first == 0) * gaps
  is_curve <- training$series$last > training$series$first
  is_main <- about$is_scalar & !about$is_held_out
  if (!any(is_main & is_curve)) {
    is_main <- about$is_scalar | !any(about$is_scalar & is_curve)
  }
  is_moved <- new$first < old$last | (new$first == old$last & new$steps > 1)
  starts_over <- is_moved & new$first <= old$first + slack
  advance <- new$first - old$last
  gap <- ifelse(is.na(old$gap), old$last, old$gap)
  is_resumed <- new$steps > 1 & advance <= 0 & new$first > old$first + 3 * gaps
  is_next <- advance == 1 | advance == gap | (new$steps > 2 & advance > 0 & advance <= 1.5 * gap)
  goes_on <- (is_next | is_resumed) & keeps_rhythm(new, old)
  c(new, list(
    old = old, is_main = is_main[new$id], was_curve = is_curve[new$id], is_moved = is_moved,
    starts_over = starts_over, goes_on = about$is_witness[new$id] & !starts_over & goes_on %in% TRUE
  ))
}

# For a bout in which some steps go back. The series with the most steps speaks for the others.
judge_steps <- function(series, training, bout, home) {
  old <- series$old
  marks <- home$spans$first[bout$marks]
  # One value of a held-out metric or an image may be for any step.
  series$decides <- series$is_moved & !old$cycles &
    (series$steps > 1 | (series$is_main & series$was_curve) | any(series$is_moved & old$cycles))
  series$weight <- (old$steps + series$steps) * (1 + series$is_main)
  lead <- heaviest(series, series$decides)
  is_anew <- series$starts_over[lead] %in% TRUE

  if (length(marks) > 0) {
    # A mark says that the training goes on, unless a whole curve goes back to before it.
    is_anew <- is_anew && series$first[[lead]] < min(marks) && old$steps[[lead]] >= 5
  } else if (is.na(lead) || is_interleaved(series, lead, training, bout, home)) {
    return(verdict("continues"))
  } else if (!is_anew && is_rival(series, lead, training, bout, home)) {
    return(verdict("not"))
  }
  if (is_anew && !is_cycle(series, training, bout, home)) {
    return(verdict("not"))
  }
  judge_resume(series, lead, marks, is_anew, home$series$is_scalar[series$id])
}

# The position of the weightiest series among some, or NA.
heaviest <- function(series, is_among) which(is_among)[which.max(series$weight[is_among])][1]

# For a bout that stays in its training. A series that goes back either counts within each epoch, or
# is resumed from that step.
judge_resume <- function(series, lead, marks, is_anew, is_scalar) {
  old <- series$old
  tells_step <- series$decides & !series$starts_over & series$weight >= series$weight[lead]
  step <- min(marks, series$first[tells_step], Inf)
  is_reset <- series$starts_over & (series$first < step | old$cycles)
  cycles <- is_reset & is_scalar & (is_anew | (series$steps > 1 & old$steps >= 5))
  is_resumed <- series$first <= old$last & !is_reset & (series$is_moved | series$was_curve) &
    (length(marks) > 0 | any(series$decides & !is_reset))

  # Where a curve as long as the leading one goes on, only the series that went back are resumed.
  lead <- heaviest(series, is_resumed & series$is_main)
  is_overruled <- series$first > old$last & old$last >= series$first[lead] &
    old$last <= old$last[lead] & old$steps >= old$steps[lead] / 2
  leads <- if (!is.na(lead) && !any(is_overruled)) series$position[[lead]]
  resumed <- list(all = series$position[is_resumed], leads = leads)
  verdict(if (any(is_resumed)) "resumes" else "continues", series$id[cycles], resumed)
}

# Whether the steps that start over are a count within each epoch, while the training goes on.
is_cycle <- function(series, training, bout, home) {
  spans <- take(home$spans[c("series", "steps", "stride", "first")], bout$lasting)
  is_regular <- spans$stride > 0 &
    (spans$steps > 2 | spans$stride == 1 | spans$stride == spans$first)
  # What is logged every so many steps, within the steps that start over, is on the same count.
  reach <- max(series$last[series$starts_over], series$old$last[series$starts_over])
  is_within <- series$first - series$old$last > 1 & series$first <= reach
  going_on <- sum(series$goes_on & !is_within, is_regular & home$series$is_witness[spans$series])
  has_held_out <- any(home$series$is_held_out[series$id[series$starts_over]])
  is_announced <- bout$has_record && bout$writer %in% training$writers
  !is_announced && going_on >= if (has_held_out) sum(series$starts_over) else 1
}

# Whether the new steps of a series lie between its old ones, as those of workers who take turns do,
# or of evaluations that arrive late.
is_interleaved <- function(series, i, training, bout, home) {
  columns <- c("first", "last", "steps", "stride", "known")
  new <- take(home$spans[columns], series$head[[i]])
  at <- utils::tail(series$old$spans[[i]], 32)
  old <- take(home$spans[columns], at)
  old$last <- pmin(old$last, home$replaced_from[at] - 1)
  old$known <- Map(function(known, last) known[known <= last], old$known, old$last)
  old_steps <- unlist(old$known)
  new_steps <- new$known[[1]]
  if (has_any_step(old, new_steps) || has_any_step(new, old_steps)) {
    return(FALSE)
  }
  if (new$steps == 1 || !series$was_curve[[i]]) {
    return(TRUE)
  }
  first <- series$old$first[[i]]
  offset <- abs(new$first - first)
  takes_turns <- new$stride %in% old$stride && offset < new$stride && new$stride <= 8 * offset
  is_own_rhythm <- new$steps > 2 && new$stride > 0 &&
    all(old$steps > 2 & old$stride > 0 & old$stride != new$stride)
  span <- max(new$last, series$old$last[[i]]) - min(new$first, first)
  gap <- min(diff(sort(unique(c(old_steps, new_steps)))))
  is_complete <- span == gap * (series$old$steps[[i]] + new$steps - 1)
  overlap <- min(sum(new_steps < series$old$last[[i]]), sum(old_steps > new$first))
  is_late <- bout$writer %in% training$writers && new$last > first &&
    (overlap <= 2 || new$steps <= 8)
  is_beside <- !identical(training$writers, bout$writer) && bout$are_true &&
    bout$start < training$stop
  takes_turns || is_complete || (!is_own_rhythm && (is_late || is_beside))
}

has_any_step <- function(spans, steps) {
  at <- rep(which(spans$stride > 0), each = length(steps))
  on_stride <- steps >= spans$first[at] & steps <= spans$last[at] &
    (steps - spans$first[at]) %% spans$stride[at] == 0
  any(steps %in% unlist(spans$known)) || any(on_stride)
}

# Whether the process that it seems to resume was there already, and went on for long beside it.
is_rival <- function(series, i, training, bout, home) {
  if (bout$writer %in% training$writers || !bout$are_true) {
    return(FALSE)
  }
  old <- take(home$spans[c("first", "last", "start", "stop")], max(series$old$spans[[i]]))
  share <- max(0, series$first[[i]] - old$first) / max(1, old$last - old$first)
  was_there <- share == 0 || bout$start >= old$start + share * (old$stop - old$start)
  was_there && old$stop - bout$start > (bout$stop - bout$start) / 2
}

# Resumes and folds --------------------------------------------------------------------------------

# Applies a verdict's resume and the bout's marks. Says whether there was either.
replace_points <- function(home, training, bout, resumed) {
  if (length(resumed$all) + length(bout$marks) == 0) {
    return(FALSE)
  }
  series <- training$series
  from <- resumed_steps(home, series, bout, resumed)
  for (id in which(from <= series$last & !series$cycles)) {
    own <- series$spans[[id]]
    at <- setdiff(own, bout$lasting)
    home$replaced_from[at] <- pmin(home$replaced_from[at], from[[id]])
    series$spans[[id]] <- own[home$spans$first[own] < from[[id]]]

    # The points themselves are not at hand, so those that are left are taken to be evenly spaced.
    gap <- max(1, with_gaps(take(series, id))$gap, na.rm = TRUE)
    steps <- max(0, ceiling((from[[id]] - series$first[[id]]) / gap))
    last <- if (gap %% 1 == 0) series$first[[id]] + (steps - 1) * gap else from[[id]] - 1
    series$steps[[id]] <- steps
    series$last[[id]] <- if (steps > 0) last else -Inf
    series$first[[id]] <- if (steps > 0) series$first[[id]] else Inf
  }
  training$series <- series
  TRUE
}

# For each series of a training, the step from which it is replaced, or Inf. A step says nothing of
# series that count in a smaller unit, and so have come much further.
resumed_steps <- function(home, series, bout, resumed) {
  about <- home$series
  new <- bout$series
  from <- replace(rep(Inf, length(series$last)), new$id[resumed$all], new$first[resumed$all])
  for (i in resumed$leads) {
    lead <- with_gaps(take(series, new$id[[i]]))
    is_beside <- about$place == about$place[[new$id[[i]]]] |
      (series$start <= lead$stop & series$stop >= lead$start)
    is_alike <- is_beside & series$last <= lead$last + 2 * max(1, lead$gap, na.rm = TRUE)
    from[is_alike] <- pmin(from[is_alike], new$first[[i]])
  }
  marks <- take(home$spans[c("directory", "first")], bout$marks)
  for (step in unique(marks$first)) {
    is_reached <- about$directory %in% marks$directory[marks$first == step] & series$last >= step
    nearest <- min(series$last[is_reached & about$is_scalar & series$last > series$first], Inf)
    is_alike <- is_reached & series$last <= 2 * nearest
    from[is_alike] <- pmin(from[is_alike], step)
  }
  from
}

# The folds of one trial each get its hyperparameters, and how it ended.
lend_records <- function(spans, trainings) {
  trial <- vapply(trainings, function(training) training$trial$number %||% NA_real_, 1)
  is_own <- spans$is_session_info & spans$training == trial[spans$training]
  opening <- which(is_own %in% TRUE)
  opening <- c(opening, which(spans$id %in% (spans$id[opening] - 1)))
  is_closing <- (is_record(spans, "end") | is_record(spans, "error")) & !spans$is_passenger
  records <- c(opening, which(is_closing & !is.na(trial[spans$training])))
  other_folds <- function(own) setdiff(which(trial == trial[[own]]), own)
  borrowers <- lapply(spans$training[records], other_folds)
  borrowed <- take(spans, rep(records, lengths(borrowers)))
  borrowed$training <- as.double(unlist(borrowers))
  borrowed$is_borrowed[] <- TRUE
  bind_tables(list(spans, borrowed))
}
