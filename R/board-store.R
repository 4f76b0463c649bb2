# A board is an environment that holds what has been read of a logdir, and keeps up with it. The
# report, the live page and tail_logdir() all show one.
#
# - `files`: the last listing; `unread`: the directories that have changed since they were read.
# - `directories`: what was read in each, by name: its `spans`, and the points of its `series`.
# - `runs` and `series`, which are made from those: see update_runs().
# - `trials`, and `survey`, which says when to look at them again: see update_trials().
# - `notes`, as from find_notes(), and the names of the `archived` trials, whose runs are left out.
# - `families` and `homes`, which fix the colours of runs: see colour_runs().
# - `layouts`, which saves decoding them again: see layout_content().
# - `version` rises with each change, and each run and series has that of its last change.

new_board <- function(logdir, wants_run = NULL, wants_tag = NULL, piece = 5e5) {
  files <- c(list_event_files(nullfile()), list(modified = double()))
  spans <- find_trainings(scan_spans(files), character())
  list2env(parent = emptyenv(), list(
    logdir = logdir, wants_run = wants_run, wants_tag = wants_tag, piece = piece, version = 0,
    reads = 0, sorted_reads = 0, fates = list(), parts = file_parts(files, NULL),
    last_ids = list(run = 0, series = 0L),
    files = files, unread = character(), directories = list(), runs = list(), series = list(),
    spans = spans, notes = find_notes(spans, character()), archived = character(),
    sorting = list(version = 0, again = 0, was_behind = FALSE),
    survey = list(version = -1, again = 0, running_again = 0)
  ))
}

# Finds which directories have changed. It opens no file.
relist_board <- function(board) {
  # Archiving a trial changes which runs there are, but no event file.
  if (!identical(file.size(board$notes$notes_path), board$notes$notes_size)) {
    board$reads <- board$reads + 1
    board$sorted_reads <- 0
  }
  files <- list_event_files(if (all(file.exists(board$logdir))) board$logdir else nullfile())
  files <- take(files, is_related_to(files, board$spans, board$wants_run))
  # A copier may set a file's size first, and fill it afterwards.
  files$modified <- as.double(file.mtime(files$path))
  if (identical(files, board$files)) {
    return(invisible())
  }
  changed <- c(runs_with_news(files, board$files), runs_with_news(board$files, files))
  board$unread <- union(board$unread, sort_names(changed))
  board$files <- files
}

runs_with_news <- function(files, others) {
  at <- match(files$path, others$path)
  is_same <- files$size == others$size[at] & is.na(files$error) == is.na(others$error[at]) &
    (files$modified == others$modified[at] | !is.na(files$error))
  files$run[!is_same %in% TRUE]
}

# Reads whole directories until none is unread, or the time is up.
read_board <- function(board, seconds = Inf) {
  deadline <- now() + seconds
  repeat {
    while (length(board$unread) > 0 && now() < deadline) {
      update_directory(board, board$unread[[1]])
      board$unread <- board$unread[-1]
    }
    # Telling trainings apart looks at the whole log, so it gets at most a fifth of the time. But
    # the end of a long read is shown at once.
    start <- now()
    has_caught_up <- board$sorting$was_behind && length(board$unread) == 0
    is_due <- seconds == Inf || start >= board$sorting$again || has_caught_up
    if (board$sorting$version == board$reads || !is_due) {
      return(invisible())
    }
    sort_out_trainings(board)
    board$sorting <- list(
      version = board$reads, again = now() + 4 * (now() - start),
      was_behind = length(board$unread) > 0
    )
  }
}

sort_out_trainings <- function(board) {
  directories <- board$directories[intersect(board$files$run, names(board$directories))]
  spans <- c(list(scan_spans(take(board$files, 0))), lapply(directories, `[[`, "spans"))
  update_runs(board, find_trainings(bind_tables(spans), board$files$run))
  # What has been read may show that more files bear on the runs that are wanted.
  if (!is.null(board$wants_run)) relist_board(board)
}

update_directory <- function(board, name) {
  files <- take(board$files, board$files$run == name)
  old <- board$directories[[name]]
  files$open_spans <- vector("list", length(files$path))
  board$reads <- board$reads + 1
  directory <- list(is_stale = TRUE)
  if (!is.null(old$position) && can_continue(old, files)) {
    unread <- take(files, seq(length(old$files$path), length(files$path)))
    directory <- read_directory(board, old, with_positions(unread, old$position, at = 1))
  }
  while (directory$is_stale) {
    directory <- read_directory(board, list(name = name, check = old$check), files)
  }
  directory[c("files", "version")] <- list(files, board$reads)
  # Some file systems keep times to 2 seconds, so what is filled in that soon leaves no sign.
  if (directory$is_damaged) {
    is_recent <- board$files$run == name & abs(now() - board$files$modified) < 2
    board$files$modified[which(is_recent)] <- NA
  }
  board$directories[[name]] <- if (length(files$path) > 0) directory
}

# Spans are in the order of the files, so news anywhere but at the end means reading all again.
# Damage at the end may have been a part that is filled in by now.
can_continue <- function(directory, new) {
  old <- directory$files
  last <- length(old$path)
  is_unchanged <- function(at) {
    identical(c(old$size[at], old$modified[at]), c(new$size[at], new$modified[at]))
  }
  last > 0 && identical(old$path, new$path[seq_len(last)]) &&
    all(is.na(c(old$error, new$error))) && !directory$position$lost &&
    is_unchanged(seq_len(last - 1)) &&
    (old$size[[last]] < new$size[[last]] || (!directory$is_damaged && is_unchanged(last)))
}

with_positions <- function(files, positions, at) {
  for (column in setdiff(names(positions), "open_count")) {
    files[[column]][at] <- positions[[column]]
  }
  files
}

# A `piece` of so many rows at a time, so that the reader's table never takes much memory. The
# directory `is_stale` if another file has taken the place of one of these.
read_directory <- function(board, directory, files) {
  kinds <- if (!all(may_hold_runs(directory$name, board$wants_run))) character()
  repeat {
    scan <- scan_files(
      files,
      kinds = kinds, wants_tag = board$wants_tag, spans = TRUE, n = board$piece, details = TRUE
    )
    directory$is_stale <- length(scan$replaced) > 0
    directory <- add_scan(directory, scan)
    files <- take(files, is.na(files$error))
    is_full <- length(scan$rows$tag) == board$piece
    # The reader has come as far as the file of its last row.
    last <- if (is_full) match(scan$spans$path[scan$row_spans[[board$piece]]], files$path)
    directory$position <- take(scan$positions, last %||% length(files$path))
    directory$position$memory <- utils::tail(scan$positions$memory, 1)
    if (directory$is_stale || !is_full) {
      return(directory)
    }
    files <- with_positions(take(files, seq(last, length(files$path))), directory$position, at = 1)
  }
}

add_scan <- function(directory, scan) {
  directory$is_damaged <- isTRUE(directory$is_damaged) || length(scan$problems$file) > 0
  # The scan begins with the spans that were open, as they are now.
  closed <- length(directory$spans$run) - sum(directory$position$open_count)
  directory$spans <- bind_tables(c(
    if (closed > 0) list(take(directory$spans, seq_len(closed))), list(scan$spans)
  ))
  if (closed > 0) {
    # Session info is known by the span before it, which this scan may not have seen.
    directory$spans$is_session_info <- is_session_info(directory$spans)
    directory$spans$is_bookkeeping[directory$spans$is_session_info] <- TRUE
  }
  rows <- scan$rows[c("step", "wall_time", "value")]
  rows$span <- scan$row_spans + closed
  is_scalar <- scan$spans$kind == "scalar"
  if (all(is_scalar)) {
    return(add_rows(directory, rows, "scalar"))
  }
  directory <- add_rows(directory, take(rows, is_scalar[scan$row_spans]), "scalar")

  at <- scan$details$attached$row
  located <- c(located_rows(scan), list(span = rows$span[at]))
  is_session <- directory$spans$is_session_info[closed + seq_along(is_scalar)]
  is_hidden <- is_session | is_record(scan$spans, "error") |
    scan$spans$kind %in% c("scalar", "hparams")
  located <- take(located, !is_hidden[scan$row_spans[at]])
  for (kind in unique(located$kind)) {
    columns <- c("step", "wall_time", "file", "offset", "index", "size", "span")
    directory <- add_rows(directory, take(located[columns], located$kind == kind), kind)
  }
  directory
}

# A directory keeps its series by kind and tag, in the order of first writing.
add_rows <- function(directory, rows, kind) {
  span_tags <- directory$spans$tag
  tags <- unique(span_tags[tabulate(rows$span, length(span_tags)) > 0])
  keys <- paste(kind, tags, recycle0 = TRUE)
  ids <- match(span_tags, tags)[rows$span]
  # Sorting once is faster than splitting each column.
  by_tag <- order(ids, method = "radix")
  counts <- tabulate(ids, length(tags))
  ends <- cumsum(counts)
  extend <- function(old, tag, first, last) {
    points <- take(rows, by_tag[first:last])
    list(tag = tag, kind = kind, points = if (is.null(old)) points else Map(c, old$points, points))
  }
  series <- directory$series %||% list()
  series[keys] <- Map(extend, series[keys], tags, ends - counts + 1L, ends)
  directory$series <- series
  directory
}

read_whole_board <- function(board) {
  relist_board(board)
  read_board(board)
  board
}

# Runs and series ----------------------------------------------------------------------------------

# A board's `runs`, by name, and its `series`, by id: the points that count, in their trainings.
#
# A run has the `ids` of its series under their `keys`, and the place of its
# `session` info. A series has its `id`, `run`, `tag` and `kind`, and
# - `points`: their `step` and `wall_time`, with a scalar's `value` or else the place of the
#   payload, which is not held;
# - `facts`: the numbers that tables show;
# - whether it `gives_way`: is drawn, but is no score.

# `spans` come from find_trainings().
update_runs <- function(board, spans) {
  board$version <- board$version + 1
  board$spans <- spans
  names <- names(board$directories)
  board$parts <- file_parts(take(board$files, board$files$run %in% names), spans)
  shown <- files_of_runs(board$parts[c("run", "directory")], board$wants_run)
  shown <- take(shown, !duplicated(shown$run))
  board$notes <- find_notes(spans, find_trials(spans)$run)
  trial <- trial_of(shown$run, board$notes$trial)
  board$archived <- intersect(trial, board$notes$trial[board$notes$is_archived])
  shown <- take(shown, !trial %in% board$archived)
  for (run in board$runs[!names(board$runs) %in% shown$run]) {
    board$series[run$ids] <- list(NULL)
    board$runs[[run$name]] <- NULL
  }

  # A directory's runs depend on what it holds, and on what became of that.
  spans$placeholder_rule <- placeholder_rules(spans)
  spans$final_step <- final_steps(spans)
  is_fated <- spans$run != spans$directory | step_limits(spans) < Inf | !is.na(spans$stated)
  fates <- c("run", "replaced_from", "overtaken_from", "placeholder_rule", "final_step", "offset")
  fates <- spans[fates]
  fates <- split_rows(take(fates, is_fated), spans$directory[is_fated])
  fated <- union(names(fates), names(board$fates))
  fated <- fated[!as.logical(mapply(identical, fates[fated], board$fates[fated]))]
  board$fates <- fates
  members <- split(seq_along(spans$run), factor(spans$directory, names))
  runs <- split(shown$run, factor(shown$directory, names))
  is_changed <- gather(board$directories, "version") > board$sorted_reads
  updates <- unlist(recursive = FALSE, lapply(which(is_changed | names %in% fated), function(i) {
    directory_runs(board, board$directories[[i]], take(spans, members[[i]]), runs[[i]])
  }))
  # All at once, as each assignment copies the list.
  renewed <- lapply(updates, `[[`, "run")
  run_names <- as.character(gather(renewed, "name"))
  board$series[gather(board$runs[run_names], "ids")] <- list(NULL)
  board$series[gather(renewed, "ids")] <- do.call(c, lapply(updates, `[[`, "series"))
  board$runs[run_names] <- renewed
  board$sorted_reads <- board$reads
}

# For each of the runs that a directory holds, the `run` and its `series` as they are now.
directory_runs <- function(board, directory, spans, names) {
  is_plain <- identical(names, directory$name) && all(spans$run == names) &&
    all(spans$replaced_from == Inf) && !any(is_shuffled(spans))
  if (!all(is.na(spans$stated))) {
    directory$series <- with_stated_values(directory$series, spans)
    is_plain <- FALSE
  }
  pieces <- lapply(directory$series, function(series) {
    points <- series$points
    columns <- points[names(points) != "span"]
    if (is_plain) {
      return(list(c(columns, replaced = 0)))
    }
    of <- follow_overtaken(points$span, points$step, spans)
    own <- take(spans, sort(unique(of)))
    of <- match(of, sort(unique(of)))
    kept <- counting_rows(of, points$step, own, own$run %in% names)
    runs <- factor(own$run, names)[of]
    replaced <- tabulate(runs, length(names)) - tabulate(runs[kept], length(names))
    Map(c, split_rows(take(columns, kept), runs[kept]), replaced = replaced)
  })
  lapply(seq_along(names), function(i) {
    session <- which(spans$is_session_info & spans$run == names[[i]])
    run <- board$runs[[names[[i]]]] %||% list(name = names[[i]], id = new_ids(board, "run", 1))
    run$session <- if (length(session) > 0) first_values(take(spans, session[[1]]))
    renew_run(board, run, directory$series, lapply(pieces, `[[`, i))
  })
}

# A final score moves to the end of its curve. A placeholder is drawn, but as a series of its own.
with_stated_values <- function(series, spans) {
  for (key in names(series)) {
    one <- series[[key]]
    finals <- which(!is.na(spans$final_step[one$points$span]))
    one$points$step <- fill(one$points$step, finals, spans$final_step[one$points$span[finals]])
    at <- find_placeholders(spans$placeholder_rule, one$points$span, one$points$value)
    if (length(at) > 0) {
      placeholders <- list(tag = one$tag, kind = one$kind, points = take(one$points, at))
      series[[paste("placeholder", one$tag)]] <- c(placeholders, is_placeholder = TRUE)
      one$points <- take(one$points, -at)
    }
    series[[key]] <- one
  }
  series
}

new_ids <- function(board, of, count) {
  board$last_ids[[of]] <- board$last_ids[[of]] + count
  board$last_ids[[of]] - count + seq_len(count)
}

# Gives a run these `points` of each of its directory's `series`.
renew_run <- function(board, run, series, points) {
  is_kept <- lengths(lapply(points, `[[`, "step")) > 0
  keys <- names(series)[is_kept]
  ids <- as.integer(run$ids)[match(keys, run$keys)]
  ids[is.na(ids)] <- new_ids(board, "series", sum(is.na(ids)))
  renew <- function(old, id, about, points) {
    replaced <- points$replaced
    points$replaced <- NULL
    if (identical(old$points, points)) {
      return(old)
    }
    list(
      id = id, run = run$name, tag = about$tag, kind = about$kind, version = board$version,
      points = points, facts = series_facts(points, replaced),
      gives_way = is_overtaken(run$name) || isTRUE(about$is_placeholder)
    )
  }
  series <- .mapply(renew, list(board$series[ids], ids, series[is_kept], points[is_kept]), NULL)
  run[c("ids", "keys", "version")] <- list(ids, as.character(keys), board$version)
  list(run = run, series = series)
}

all_series <- function(board, ids = seq_along(board$series)) {
  series <- board$series[ids]
  series[lengths(series) > 0]
}

fact_names <- c(
  "count", "replaced", "started", "firstStep", "lastStep", "last",
  "min", "max", "minStep", "maxStep", "trend", "nonFiniteStep"
)

series_facts <- function(points, replaced) {
  step <- points$step
  value <- points$value %||% NaN
  count <- length(step)
  odd <- if (!is.finite(sum(value))) which(!is.finite(value))
  finite <- fill(value, odd, NaN)
  extremes <- c(which.min(finite)[1], which.max(finite)[1])
  c(
    count, replaced, min(points$wall_time), step[[1]], step[[count]], value[count],
    value[extremes], step[extremes], curve_trend(value), step[c(odd, NA_integer_)[[1]]]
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

# Trials -------------------------------------------------------------------------------------------

# A board's `trials`: a table of these columns, as list_runs() and read_trials() find them.

trial_columns <- c(
  "run", "record", "status", "state", "owes_end", "was_killed", "has_fallback", "error", "started",
  "duration", "hparams", "last_write", "last_step", "starts", "directory", "note", "labels",
  "is_archived"
)

# After any change, and now and then while a trial is running, as its process may have died. That
# decodes every record, so it then rests ten times as long, up to a few seconds.
update_trials <- function(board) {
  start <- now()
  last <- board$survey
  is_running <- start >= last$running_again && "running" %in% board$trials$state
  if (start < last$again || (last$version == board$version && !is_running)) {
    return(invisible())
  }
  survey <- list(spans = board$spans, files = board$parts)
  # The board says what is damaged in its own way.
  trials <- ignoring_damage(describe_trials(survey))
  trials <- c(trials, take(board$notes, match(trials$run, board$notes$trial)))
  shown <- trial_of(as.character(names(board$runs)), trials$run)
  trials <- take(trials[trial_columns], match(sort_names(intersect(trials$run, shown)), trials$run))
  if (!identical(trials, board$trials)) {
    board$trials <- trials
    board$version <- board$version + 1
  }
  again <- now() + min(10 * (now() - start), now() - start + 3)
  board$survey <- list(version = board$version, again = again, running_again = again + 2)
}

# Findings -----------------------------------------------------------------------------------------

# What is wrong with the runs of a board, for its Problems tab.

shown_spans <- function(board) {
  spans <- take(board$spans, board$spans$cycles & board$spans$run %in% names(board$runs))
  if (is.null(board$wants_tag)) spans else take(spans, board$wants_tag(spans$tag))
}

# The directories that hold any of its runs.
shown_directories <- function(board) {
  parts <- board$parts
  board$directories[names(board$directories) %in% parts$directory[parts$run %in% names(board$runs)]]
}

# Checks the directories that have changed, until the time is up, and says whether any are left. A
# check reads all its files, so one that is growing gets at most a twentieth of the time.
check_board <- function(board, seconds = Inf) {
  start <- now()
  is_due <- function(directory) {
    check <- directory$check
    is.null(check) || (check$version < directory$version && check$again <= start)
  }
  due <- Filter(is_due, shown_directories(board))
  # Small ones go together, as starting a scan takes longer than reading them.
  sizes <- vapply(due, function(directory) sum(directory$files$size), 1)
  for (batch in split(due, cumsum(sizes) %/% 4e6)) {
    if (now() > start + seconds) {
      return(TRUE)
    }
    check_directories(board, batch)
  }
  diagnose_board(board, start + seconds)
}

# Keeps the `diagnoses` of its trainings up to date in the same way, some at a time.
diagnose_board <- function(board, deadline, most = 50) {
  trainings <- split(board$runs, training_of(as.character(names(board$runs))))
  versions <- lapply(trainings, gather, "version")
  board$diagnoses <- board$diagnoses[intersect(names(board$diagnoses), names(trainings))]
  is_due <- function(old, versions) !identical(old$versions, versions) && !isTRUE(old$again > now())
  olds <- as.list(board$diagnoses)[names(trainings)]
  due <- names(trainings)[as.logical(mapply(is_due, olds, versions))]
  for (names in split(due, ceiling(seq_along(due) / most))) {
    start <- now()
    if (start > deadline) {
      return(TRUE)
    }
    series <- all_series(board, gather(concatenate(trainings[names]), "ids"))
    series <- Filter(function(one) one$kind == "scalar" && !one$gives_way, series)
    found <- diagnose_curves(lapply(series, function(one) {
      c(one[c("run", "tag")], one$points[c("step", "value")])
    }))
    again <- now() + 20 * (now() - start)
    for (name in names) {
      findings <- take(found, found$run == name)
      if (!identical(findings, board$diagnoses[[name]]$findings %||% no_findings)) {
        board$version <- board$version + 1
      }
      diagnosis <- list(findings = findings, versions = versions[[name]], again = again)
      board$diagnoses[[name]] <- diagnosis
    }
  }
  FALSE
}

check_directories <- function(board, directories) {
  start <- now()
  files <- take(board$files, board$files$run %in% names(directories))
  problems <- scan_files(files, "problems")$problems
  if (!is.null(board$wants_tag)) {
    names_tag <- problems$kind %in% c("label_encoding", "text_encoding", "two_kinds")
    problems <- take(problems, !names_tag | board$wants_tag(problems$detail))
  }
  owners <- factor(files$run[match(problems$file, files$path)], names(directories))
  again <- now() + 20 * (now() - start)
  note <- function(directory, sentences) {
    findings <- unique(sentences)
    if (!identical(findings, as.character(directory$check$findings))) {
      board$version <- board$version + 1
    }
    directory$check <- list(findings = findings, version = directory$version, again = again)
    directory
  }
  sentences <- split(problem_sentences(problems), owners)
  board$directories[names(directories)] <- Map(note, directories, sentences)
}

# What each problem of a file means for the values that the board shows.
problem_sentences <- function(problems) {
  words <- c(
    unreadable = "One of its files can't be opened, so the values in that file are missing.",
    cut = "The last value in one of its files is not complete, and is left out.",
    label_encoding = "The tag %s, or its description, has characters that are not valid.",
    text_encoding = "The text of %s has characters that are not valid.",
    two_kinds = "The tag %s was used for two kinds of value."
  )[problems$kind]
  words[is.na(words)] <- "One of its files is damaged, so some values may be missing."
  names_tag <- grepl("%s", words, fixed = TRUE)
  unname(replace(words, names_tag, sprintf(words[names_tag], quoted(problems$detail[names_tag]))))
}
