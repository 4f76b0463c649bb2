# The records of hyperparameters among the spans, and the values that Python logs beside them.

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

# PyTorch, tensorboardX, Lightning and Ray write a configuration and an end with every record.
is_from_python <- function(records, spans) {
  has <- function(tag) records %in% spans$run[spans$tag %in% tag]
  has(reserved_tags[["config"]]) & has(reserved_tags[["end"]]) & !has(session_info_tag)
}

# Python's writers log one value for each metric that a record declares. It is a final score, or it
# only holds the metric's place in TensorBoard's table, as Lightning's `hp_metric = -1` does.

# For each span of such a value, whether it comes "before" or "after" its record. NA for all others.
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
  declared <- list(run = configs$path[of], tag = unlist(tags))
  # The last record that declares each.
  config <- rev(of)[match_series(list(run = spans$path, tag = spans$tag), lapply(declared, rev))]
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
