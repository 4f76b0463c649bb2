# For copy_logdir(): which tags are copied, under which names, and what becomes of their records.

as_renaming <- function(rename) {
  if (length(rename) == 0) {
    return(character())
  }
  is_valid <- is.character(rename) && has_full_names(rename) && !anyDuplicated(names(rename)) &&
    !anyNA(rename) && all(nzchar(rename)) && !any(c(rename, names(rename)) %in% reserved_tags)
  if (!is_valid) {
    stop_argument("rename", 'new tags named by the old ones, as in `c(old = "new")`', rename)
  }
  named(as_utf8(rename), as_utf8(names(rename)))
}

new_tag_plans <- function(wants_tag, rename, details) {
  plans <- list(wants_tag = wants_tag, rename = rename, details = details, met = character())
  list2env(plans, parent = emptyenv())
}

# A function that says what to do with each tag of one run, in the order of the file.
tag_planner <- function(plans) {
  previous <- ""
  function(tag, step) {
    is_own <- tag %in% reserved_tags || may_be_session_info(tag, step, previous)
    previous <<- tag
    if (is_own) {
      return(list(name = tag, is_series = FALSE))
    }
    if (tag %in% names(plans$rename)) {
      plans$met <- union(plans$met, tag)
    }
    list(name = copied_tags(tag, plans), is_series = TRUE)
  }
}

# The names of tags in the copy, or NA for those that it leaves out.
copied_tags <- function(tags, plans) {
  names <- unname(plans$rename)[match(tags, names(plans$rename))]
  names[is.na(names)] <- tags[is.na(names)]
  replace(names, !is_matched(tags, plans$wants_tag), NA)
}

check_all_renamed <- function(plans) {
  unknown <- setdiff(names(plans$rename), plans$met)
  if (length(unknown) > 0) {
    stop_tfevents(
      "argument", sprintf("`rename` names tags that are not in the log: %s.", list_names(unknown)),
      'The old name comes first, as in `c(old = "new")`.'
    )
  }
}

# Records ------------------------------------------------------------------------------------------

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
    if (plans$details) {
      return(start)
    }
    # Our own mark keeps tunings and versions of the code apart, and tells nothing else.
    is_mark <- grepl("^tfevents:[a-z]+(#[0-9a-f]+)?$", start$model_uri %||% "")
    replace(hide_secrets_of_start(start), c(if (!is_mark) "model_uri", "monitor_url"), "")
  })
}

edit_config <- function(bytes, plans) {
  edit_hparams(bytes, "experiment", function(experiment) {
    metrics <- lapply(experiment$metric_infos, function(metric) {
      metric$name$tag <- copied_tags(metric$name$tag %||% "", plans)
      if (!is.na(metric$name$tag)) metric
    })
    experiment$metric_infos <- Filter(length, metrics)
    if (plans$details) experiment else replace(hide_secret_domains(experiment), "user", "")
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
