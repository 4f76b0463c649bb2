# The *records* among the spans: those that start and end a trial, that hold its error, and that
# configure the HParams tab. Also the values that Python logs beside them.

# The hparams records that these spans are. NULL where one is NA.
decode_sessions <- function(spans, kind) {
  decode <- function(content) decode_message("HParamsPluginData", content)[[kind]]
  decode_or_warn <- function(content, run) {
    tryCatch(decode(content), tfevents_error = function(error) {
      warn_tfevents("damage", sprintf("Skipped a malformed hparams record of %s.", quoted(run)))
      NULL
    })
  }
  # A handler for each record would take as long as decoding it.
  tryCatch(
    lapply(spans$content, decode),
    tfevents_error = function(error) Map(decode_or_warn, spans$content, spans$run)
  )
}

# What the records in each of these runs say: the columns that describe_trials() passes on; the
# `stated_start` and `stated_end`, which are 0 where a writer gives none; the `end_time` at which
# the end was logged; and whether it `is_tuned`. A training that was resumed has the hyperparameters
# that it was last given, and only what follows its last start tells how it ended.
trial_records <- function(spans, runs) {
  rows <- which(spans$tag %in% reserved_tags & spans$run %in% runs)
  columns <- c("run", "tag", "path", "offset", "index", "content", "first_time")
  spans <- take(spans[columns], rows[order(spans$id[rows])])
  of <- match(spans$run, runs)
  starts <- which(is_record(spans, "start"))
  last_of <- function(at) rev(at)[match(seq_along(runs), rev(of[at]))]
  last_start <- last_of(starts)
  latest <- function(name) last_of(which(is_record(spans, name) & seq_along(of) > last_start[of]))
  end_at <- latest("end")

  sessions <- decode_sessions(take(spans, starts), "session_start_info")
  entries <- lapply(sessions, `[[`, "hparams")
  hparams <- entries[match(last_start, starts)]
  for (i in unique(of[starts][duplicated(of[starts])])) {
    all <- concatenate(entries[of[starts] == i])
    keys <- gather(all, "key")
    hparams[i] <- list(rev(all)[match(unique(keys), rev(keys))])
  }
  end <- decode_sessions(take(spans, end_at), "session_end_info")
  stated_start <- member_of(sessions, "start_time_secs", 0)
  # log_hparams() and TensorFlow name a group, and no end is expected of them.
  promises_end <- stated_start > 0 & !nzchar(member_of(sessions, "group_name", ""))
  marks <- member_of(sessions, "model_uri", "")
  is_tuned <- seq_along(runs) %in% of[starts][startsWith(marks, tuning_mark)]
  in_tuning <- is_tuned | shows_tunings(hparams, runs)
  hparams[in_tuning] <- with_tunings(hparams[in_tuning], runs[in_tuning])
  list(
    hparams = hparams, error = read_errors(take(spans, latest("error"))),
    code = marked_code(marks)[match(last_start, starts)],
    status = member_of(end, "status", "unfinished"), end_time = spans$first_time[end_at],
    stated_start = stated_start[match(seq_along(runs), of[starts])],
    starts = split_by(stated_start, of[starts], length(runs)),
    stated_end = member_of(end, "end_time_secs", 0),
    owes_end = seq_along(runs) %in% of[starts][promises_end], is_tuned = is_tuned
  )
}

# See session_start_summary().
marked_code <- function(marks) {
  pattern <- "^tfevents:[a-z]+#([0-9a-f]+)$"
  replace(sub(pattern, "\\1", marks, perl = TRUE), !grepl(pattern, marks, perl = TRUE), NA)
}

# The directory of the sweep that holds each of these trials.
tuning_of <- function(runs) parent_run(sub("(^|/)fold=[^/]*$", "", runs))

# The tuner of another package leaves no mark, but its trials have `fold` and `folds`. Their
# directories are tunings if one repeats a trial of another. Otherwise each may just hold a fold.
shows_tunings <- function(hparams, runs) {
  places <- tuning_of(runs)
  if (length(unique(places)) < 2) {
    return(FALSE)
  }
  has_folds <- vapply(hparams, \(entries) all(c("fold", "folds") %in% gather(entries, "key")), NA)
  placed <- Map(list, hparams[has_folds], places[has_folds])
  has_folds & length(unique(placed)) > length(unique(hparams[has_folds]))
}

# Two tunings may try the same values on other models or other data, so their trials must be in no
# mean together. Where there are several, each trial has its `tuning` as a hyperparameter.
with_tunings <- function(hparams, runs) {
  tunings <- tuning_of(runs)
  if (length(unique(tunings)) < 2) {
    return(hparams)
  }
  Map(hparams, tunings, f = function(entries, tuning) {
    c(entries, list(list(key = "tuning", value = as_proto_value(tuning))))
  })
}

# One field of each of the messages, as a vector.
member_of <- function(messages, name, absent) {
  values <- lapply(messages, `[[`, name)
  values[lengths(values) == 0] <- absent
  c(absent[0], unlist(values))
}

# The text of each of these spans, or NA.
read_errors <- function(spans) {
  read <- function(payload) {
    tryCatch(text_value(payload)[1], tfevents_error = function(error) NA_character_)
  }
  at <- which(!is.na(spans$path))
  payloads <- read_payloads(first_values(take(spans, at)))
  replace(rep(NA_character_, length(spans$path)), at, vapply(payloads, read, ""))
}

# As read_payloads() takes them.
first_values <- function(spans) c(list(file = spans$path), spans[c("offset", "index")])

# Python's records ---------------------------------------------------------------------------------

# PyTorch, tensorboardX, Lightning and Ray write a configuration and an end with every record.
is_from_python <- function(records, spans) {
  has <- function(tag) records %in% spans$run[spans$tag %in% tag]
  has(reserved_tags[["config"]]) & has(reserved_tags[["end"]]) & !has(session_info_tag)
}

# Python's writers log one value for each metric that a record declares. It is a final score, or it
# only holds the metric's place in TensorBoard's table, as Lightning's `hp_metric = -1` does.
# For each span of such a *stated* value, this is "before" or "after" its record, and else NA.
stated_values <- function(spans) {
  places <- rep(NA_character_, length(spans$run))
  is_lone <- spans$kind == "scalar" & spans$steps == 1
  configs <- take(spans, is_record(spans, "config") & spans$path %in% spans$path[is_lone])
  if (length(configs$run) == 0) {
    return(places)
  }
  # R and TensorFlow date their configurations, and log no values with them.
  tags <- lapply(ignoring_damage(decode_sessions(configs, "experiment")), function(experiment) {
    if (!isTRUE(experiment$time_created_secs > 0)) {
      c(placeholder_tag, gather(lapply(experiment$metric_infos, `[[`, "name"), "tag"))
    }
  })
  of <- rep(seq_along(tags), lengths(tags))
  declared <- list(path = configs$path[of], tag = unlist(tags))
  # The last record that declares each.
  config <- rev(of)[match_rows(spans[c("path", "tag")], lapply(declared, rev))]
  at <- which(is_lone & spans$first == configs$first[config])
  replace(places, at, ifelse(spans$offset < configs$offset[config], "before", "after")[at])
}

# Whether each span only holds a place: real values follow it, or it is blank and comes before the
# training, which may yet give it none. The second is known only of spans whose `points` were read.
is_placeholder <- function(spans) {
  is_stated <- !is.na(spans$stated)
  if (!any(is_stated)) {
    return(is_stated)
  }
  series <- series_ids(spans)
  is_real <- !is_stated & !spans$is_bookkeeping
  last_real <- extremes(spans$last_time[is_real], series[is_real], max, max(series))[series]
  # add_hparams() writes its values after the record, and by default in a subdirectory.
  curves <- take(spans[c("run", "last_time")], is_in_curve(spans) & !is_stated)
  curves <- take(curves, order(-curves$last_time))
  goes_on <- function(runs) curves$last_time[match(runs, curves$run)] > spans$first_time
  is_early <- spans$stated == "before" | goes_on(spans$run) | goes_on(parent_run(spans$run))
  values <- vapply(spans$points[is_stated], function(numbers) c(numbers[-(1:2)], NA)[[1]], 1)
  is_blank <- replace(is_stated, is_stated, values %in% c(0, -1, Inf, -Inf, NaN))
  (is_stated & (last_real > spans$first_time | (is_early & is_blank))) %in% TRUE
}

# add_hparams() logs a final score at step 0, by default. If a curve has its name, it belongs at
# that curve's end. For the span of such a score, this is that step, and for all others NA.
final_steps <- function(spans) {
  steps <- rep(NA_real_, length(spans$run))
  at <- which(spans$stated == "after")
  if (length(at) == 0) {
    return(steps)
  }
  curves <- take(spans, is.na(spans$stated) & has_points(spans))
  curves <- take(curves, order(last_steps(curves), decreasing = TRUE))
  end_in <- function(runs) {
    last_steps(curves)[match_series(list(run = runs, tag = spans$tag[at]), curves)]
  }
  own <- end_in(spans$run[at])
  ends <- ifelse(is.na(own), end_in(parent_run(spans$run[at])), own)
  replace(steps, at, pmax(ends, spans$first[at]))
}
