# A board's `runs`, by name, and its `series`, by id: the points that count, in their trainings.
#
# A run has the `ids` of its series under their `keys`, and the place of its
# `session` info. A series has its `id`, `run`, `tag` and `kind`, and
# - `points`: their `step` and `wall_time`, with a scalar's `value` or else the place of the
#   payload, which is not held;
# - `facts`: the numbers that tables show.

# `climbs` come from find_trainings().
update_runs <- function(board, climbs) {
  board$version <- board$version + 1
  board$climbs <- climbs
  names <- names(board$directories)
  board$parts <- file_parts(take(board$files, board$files$run %in% names), climbs)
  shown <- files_of_runs(board$parts[c("run", "directory")], board$wants_run)
  shown <- take(shown, !duplicated(shown$run))
  for (run in board$runs[!names(board$runs) %in% shown$run]) {
    board$series[run$ids] <- list(NULL)
    board$runs[[run$name]] <- NULL
  }

  # A directory's runs depend on what it holds, and on what became of that.
  climbs$placeholder_rule <- placeholder_rules(climbs)
  is_fated <- climbs$run != climbs$directory | climbs$replaced_from < Inf |
    climbs$placeholder_rule != "never"
  fates <- climbs[c("run", "replaced_from", "placeholder_rule", "offset")]
  fates <- split_rows(take(fates, is_fated), climbs$directory[is_fated])
  fated <- union(names(fates), names(board$fates))
  fated <- fated[!as.logical(mapply(identical, fates[fated], board$fates[fated]))]
  board$fates <- fates
  members <- split(seq_along(climbs$run), factor(climbs$directory, names))
  runs <- split(shown$run, factor(shown$directory, names))
  is_changed <- gather(board$directories, "version") > board$sorted_reads
  for (i in which(is_changed | names %in% fated)) {
    update_directory_runs(board, board$directories[[i]], take(climbs, members[[i]]), runs[[i]])
  }
  board$sorted_reads <- board$reads
}

update_directory_runs <- function(board, directory, climbs, names) {
  is_plain <- identical(names, directory$name) && all(climbs$run == names) &&
    all(climbs$replaced_from == Inf) && !any(is_shuffled(climbs))
  pieces <- lapply(directory$series, function(series) {
    points <- series$points
    placeholders <- find_placeholders(climbs$placeholder_rule, points$climb, points$value)
    points <- if (length(placeholders) > 0) take(points, -placeholders) else points
    columns <- points[names(points) != "climb"]
    if (is_plain) {
      return(named(list(c(columns, list(replaced = 0))), names))
    }
    own <- take(climbs, unique(points$climb))
    of <- match(points$climb, unique(points$climb))
    kept <- counting_rows(of, points$step, own, own$run %in% names)
    runs <- factor(own$run, names)[of]
    replaced <- tabulate(runs, length(names)) - tabulate(runs[kept], length(names))
    Map(c, split_rows(take(columns, kept), runs[kept]), replaced = replaced)
  })
  for (i in seq_along(names)) {
    session <- which(climbs$is_session_info & climbs$run == names[[i]])
    run <- board$runs[[names[[i]]]] %||% list(name = names[[i]], id = new_run_id(board))
    run$session <- if (length(session) > 0) first_values(take(climbs, session[[1]]))
    board$runs[[run$name]] <- update_series(board, run, directory$series, lapply(pieces, `[[`, i))
  }
}

new_run_id <- function(board) board$last_run <- board$last_run + 1

# Gives a run these `points` of each of its directory's `series`.
update_series <- function(board, run, series, points) {
  is_kept <- vapply(points, function(one) length(one$step) > 0, TRUE)
  keys <- names(series)[is_kept]
  board$series[run$ids[!run$keys %in% keys]] <- list(NULL)
  ids <- as.integer(run$ids)[match(keys, run$keys)]
  ids[is.na(ids)] <- length(board$series) + seq_len(sum(is.na(ids)))
  renew <- function(old, id, about, points) {
    replaced <- points$replaced
    points$replaced <- NULL
    if (identical(old$points, points)) {
      return(old)
    }
    list(
      id = id, run = run$name, tag = about$tag, kind = about$kind, version = board$version,
      points = points, facts = series_facts(points, replaced)
    )
  }
  board$series[ids] <- Map(renew, board$series[ids], ids, series[is_kept], points[is_kept])
  run[c("ids", "keys", "version")] <- list(ids, as.character(keys), board$version)
  run
}

all_series <- function(board, ids = seq_along(board$series)) {
  series <- board$series[ids]
  series[lengths(series) > 0]
}

fact_names <- c(
  "count", "replaced", "started", "firstStep", "lastStep", "last",
  "min", "minStep", "max", "maxStep", "trend"
)

series_facts <- function(points, replaced) {
  step <- points$step
  value <- points$value %||% NaN
  count <- length(step)
  finite <- fill(value, which(is.infinite(value)), NaN)
  lowest <- which.min(finite)[1]
  highest <- which.max(finite)[1]
  c(
    count, replaced, min(points$wall_time), step[[1]], step[[count]],
    value[count], value[lowest], step[lowest], value[highest], step[highest], curve_trend(value)
  )
}

facts_table <- function(series) {
  facts <- vapply(series, `[[`, double(length(fact_names)), "facts")
  named(lapply(seq_along(fact_names), function(row) facts[row, ]), fact_names)
}

# As bind_tables(), for tables that may be NULL, or none.
gather_columns <- function(tables, columns) named(lapply(columns, gather, values = tables), columns)

# At most `most` positions from 1 to `count`, with both ends.
spread_positions <- function(count, most) {
  if (count <= most) seq_len(count) else spread_evenly(seq_len(count), most)
}
