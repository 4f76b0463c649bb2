# For log_history(): the order in which to write a table's points, and which training each is of.
# A file is in the order of logging, but a table may have been sorted.

# Gives the `points` to write, and the tags in which trainings may be `merged`. Unless `is_long`, a
# value that is repeated at its step is one point: Lightning has the epoch on each of a step's rows.
arrange_points <- function(points, orders, is_long) {
  steps <- as_doubles(points$step)
  # In the usual table, each row is a later step.
  if (!is.unsorted(steps[differs_from_previous(points$row)], strictly = TRUE)) {
    return(list(points = logged_points(points)))
  }
  runs <- unique(points$run)
  keys <- list(
    at = seq_along(steps), row = points$row, tag = match(points$tag, unique(points$tag)),
    step = steps, value = points$value
  )
  by_run <- if (length(runs) == 1) list(keys) else split_rows(keys, match(points$run, runs))
  trainings <- lapply(by_run, run_trainings, orders)
  names <- training_runs(runs, lengths(trainings))
  trainings <- lapply(concatenate(trainings), function(training) {
    if (is_long || !training$repeats) training else without_copies(training)
  })

  merged <- unique(points$tag[unlist(lapply(trainings, merged_points))])
  at <- lapply(trainings, function(training) training$points$at)
  points <- take(points[names(points) != "run"], unlist(at))
  points$run <- rep.int(names, lengths(at))
  list(points = points, merged = merged)
}

# Each training has its `points` in the order to write them, and tells if a step `repeats`.
run_trainings <- function(points, orders) {
  if (count_setbacks(points) > 0 && may_start_over(logged_points(points))) {
    candidates <- lapply(orders, function(key) take(points, order(key[points$row])))
    candidates <- c(list(points), candidates)
    points <- candidates[[which.min(vapply(candidates, count_setbacks, 1))]]
    if (is_as_logged(step_moves(points))) {
      trainings <- split_rows(points, training_numbers(points))
      return(lapply(trainings, new_training, is_as_logged = TRUE))
    }
  }
  list(new_training(points, is_as_logged = FALSE))
}

logged_points <- function(points) {
  if (anyNA(points$value)) take(points, is_point(points$value)) else points
}

# Steps that go back stay so only in a resume, which the readers apply.
new_training <- function(points, is_as_logged) {
  points <- logged_points(points)
  if (count_setbacks(points) == 0) {
    return(list(points = points, repeats = FALSE))
  }
  repeats <- anyDuplicated(row_ids(points[c("tag", "step")])) > 0
  is_sorted <- !(is_as_logged && repeats) && is.unsorted(points$step)
  if (is_sorted) {
    points <- take(points, order(points$step, method = "radix"))
  }
  list(points = points, repeats = repeats, is_sorted = is_sorted)
}

# The points of each tag in turn: where they are, and the `change` in step since the tag's last.
step_moves <- function(points) {
  at <- order(points$tag, method = "radix")
  steps <- points$step[at]
  is_first <- differs_from_previous(points$tag[at])
  change <- replace(steps - c(NA, steps)[seq_along(steps)], is_first, NA)
  list(at = at, step = steps, is_first = is_first, change = change)
}

count_setbacks <- function(points) sum(step_moves(points)$change <= 0, na.rm = TRUE)

# With each step once, it was only sorted. So it was if just some tags repeat, and only themselves.
may_start_over <- function(points) {
  is_repeat <- duplicated(row_ids(points[c("tag", "step")]))
  is_copy <- duplicated(row_ids(points[c("tag", "step", "value")]))
  any(is_repeat & !is_copy) || (any(is_repeat) && all(points$tag %in% points$tag[is_repeat]))
}

# A log goes back to its first step, or after it has gone forward for a while. A table that was
# sorted by something else goes back anywhere.
is_as_logged <- function(moves) {
  is_fall <- moves$change < 0 & !moves$is_first
  starts <- which(is_fall | moves$is_first)
  first_step <- moves$step[moves$is_first][cumsum(moves$is_first)]
  is_likely <- moves$step[starts] == first_step[starts] | diff(c(0, starts)) >= 3
  !any(is_fall) || mean(is_likely[is_fall[starts]]) >= 0.9
}

# A training starts where a tag goes back to the step that it started from, or further.
training_numbers <- function(points) {
  moves <- step_moves(points)
  if (!is.unsorted(match(points$tag, unique(points$tag)))) {
    # One tag follows another, as reshaping leaves them, so each tells its own trainings.
    numbers <- lapply(split(points$step, points$tag), function(steps) {
      cumsum(c(TRUE, diff(steps) < 0 & steps[-1] <= steps[[1]]))
    })
    return(unsplit(numbers, points$tag))
  }
  falls <- which(moves$change < 0)
  is_start <- replace(logical(length(points$at)), 1, TRUE)
  start <- 1
  for (fall in falls[order(moves$at[falls])]) {
    if (starts_over(moves, fall, start)) {
      start <- moves$at[[fall]]
      # Tags that are new in this training may have come first.
      while (points$step[[start - 1]] <= moves$step[[fall]]) start <- start - 1
      is_start[[start]] <- TRUE
    }
  }
  numbers <- cumsum(is_start)
  if (any_tag_goes_on(points, moves, numbers)) rep.int(1L, length(numbers)) else numbers
}

# `start` is the first point of the training so far.
starts_over <- function(moves, fall, start) {
  at <- fall
  while (!moves$is_first[[at]] && moves$at[[at - 1]] >= start) {
    at <- at - 1
    if (moves$step[[at]] < moves$step[[fall]]) {
      return(FALSE)
    }
  }
  moves$at[[fall - 1]] >= start
}

# Then it is one training, in which another tag counts the batches of each epoch. A score at the end
# of each training may rise too, but it shares its step with the point beside it.
any_tag_goes_on <- function(points, moves, numbers) {
  count <- function(at) tabulate(points$tag[at], max(points$tag))
  is_new <- differs_from_previous(points$step)
  parts <- count(!duplicated(row_ids(list(points$tag, numbers))))
  setbacks <- count(moves$at[which(moves$change <= 0)])
  any(parts >= 2 & setbacks == 0 & count(is_new & c(is_new[-1], TRUE)) >= 2)
}

without_copies <- function(training) {
  moves <- step_moves(training$points)
  values <- match(training$points$value, training$points$value)[moves$at]
  copies <- moves$at[which(moves$change == 0 & !differs_from_previous(values))]
  training$points <- take(training$points, !seq_along(values) %in% copies)
  training
}

# Where trainings may lie on top of each other: they all have a value at the first step.
merged_points <- function(training) {
  if (training$repeats) {
    moves <- step_moves(training$points)
    is_second <- c(FALSE, moves$is_first)[seq_along(moves$at)]
    training$points$at[moves$at[which(moves$change == 0 & (is_second | training$is_sorted))]]
  }
}

# For runs with so many trainings: "a", "a (2)"; ".", "(2)"; and "a/train", "a (2)/train".
training_runs <- function(runs, counts) {
  names <- as.list(runs)
  for (i in which(counts > 1)) {
    set <- sub(".*/", "", runs[[i]])
    is_set <- !is.na(run_phase(set))
    base <- if (is_set) parent_run(runs[[i]]) else runs[[i]]
    numbers <- seq_len(counts[[i]] + sum(grepl("(", runs, fixed = TRUE))) + 1L
    later <- sprintf("%s(%d)", if (base == ".") "" else paste0(base, " "), numbers)
    later <- setdiff(if (is_set) paste0(later, "/", set) else later, runs)
    names[[i]] <- c(runs[[i]], later[seq_len(counts[[i]] - 1)])
  }
  as.character(unlist(names))
}
