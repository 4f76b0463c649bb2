# What a copy makes of the records that describe a run: they name tags that it may leave out or
# rename, and some describe the user's machine.

# A function of a tag, a step and an encoded Value, which gives the Value to copy, or NULL for none.
record_editor <- function(plans) {
  function(tag, step, bytes) {
    name <- c(names(reserved_tags)[reserved_tags == tag], "session_info")[[1]]
    edit <- switch(name,
      start = edit_start, config = edit_config, layout = edit_layout, error = edit_error,
      session_info = if (step == 0) edit_session_info else keep_if_wanted, end = return(bytes)
    )
    # What cannot be decoded cannot be shown to be harmless.
    tryCatch(edit(bytes, plans), tfevents_error = function(error) if (plans$details) bytes)
  }
}

keep_if_wanted <- function(bytes, plans) if (!is.na(copied_tags(session_info_tag, plans))) bytes

edit_error <- function(bytes, plans) if (plans$details) bytes

# Readers tell a trial from the logdir around it by this record, so it stays.
edit_session_info <- function(bytes, plans) {
  if (plans$details) bytes else with_payload(bytes, encode_tensor(left_out_note, "string", NULL))
}

edit_start <- function(bytes, plans) {
  edit_hparams(bytes, "session_start_info", function(start) {
    if (plans$details) start else replace(start, c("model_uri", "monitor_url"), "")
  })
}

edit_config <- function(bytes, plans) {
  edit_hparams(bytes, "experiment", function(experiment) {
    metrics <- lapply(experiment$metric_infos, function(metric) {
      metric$name$tag <- copied_tags(metric$name$tag %||% "", plans)
      if (!is.na(metric$name$tag)) metric
    })
    experiment$metric_infos <- Filter(length, metrics)
    if (plans$details) experiment else replace(experiment, "user", "")
  })
}

edit_hparams <- function(bytes, member, edit) {
  value <- decode_message("TaggedValue", bytes)
  content <- decode_message("HParamsPluginData", value$metadata$plugin_data$content %||% raw())
  edited <- if (!is.null(content[[member]])) edit(content[[member]])
  if (identical(edited, content[[member]])) {
    return(bytes)
  }
  content[[member]] <- edited
  value$metadata$plugin_data$content <- encode_message("HParamsPluginData", content)
  encode_message("TaggedValue", value)
}

edit_layout <- function(bytes, plans) {
  if (is.null(plans$wants_tag) && length(plans$rename) == 0) {
    return(bytes)
  }
  layout <- decode_message("Layout", c(stored_files(bytes, "layout"), list(raw()))[[1]])
  categories <- Filter(length, lapply(layout$category, function(category) {
    category$chart <- Filter(length, lapply(category$chart, edit_chart, plans))
    if (length(category$chart) > 0) category
  }))
  if (identical(categories, layout$category)) {
    return(bytes)
  }
  if (length(categories) > 0) {
    layout <- encode_message("Layout", list(category = categories))
    with_payload(bytes, encode_tensor(list(layout), "string", shape = NULL))
  }
}

# NULL if none of its curves is copied.
edit_chart <- function(chart, plans) {
  if (is.null(chart$margin)) {
    patterns <- as.character(chart$multiline$tag)
    tags <- copied_tags(pattern_tag(patterns), plans)
    patterns <- ifelse(tags == pattern_tag(patterns), patterns, tag_pattern(tags))
    chart$multiline$tag <- patterns[!is.na(tags)]
    if (!all(is.na(tags))) chart
  } else {
    bands <- lapply(chart$margin$series, lapply, copied_tags, plans)
    chart$margin$series <- Filter(function(band) !anyNA(band), bands)
    if (length(chart$margin$series) > 0) chart
  }
}

with_payload <- function(bytes, payload) {
  value <- decode_message("TaggedValue", bytes)
  c(encode_message("TaggedValue", value[c("tag", "metadata")]), payload)
}
