# Values -------------------------------------------------------------------------------------------

# Turns any R objects into what the HParams tab can show: a flat list of single, finite values with
# distinct names.

flatten_hparams <- function(x) {
  is_branch <- function(x) is_hparams_group(unwrap_cell(x))
  flat <- flatten_tags(x, is_branch = is_branch, needs_no_name = is_branch)
  flat <- lapply(flat, function(value) as_hparam(unwrap_cell(value)))
  named(flat, make.unique(names(flat), sep = "_"))
}

is_hparams_group <- function(x) {
  if (is.data.frame(x)) nrow(x) == 1 else is.list(x) && !is.object(x) && any(nzchar(names(x)))
}

# A data frame wraps a cell that is not atomic in a list.
unwrap_cell <- function(x) {
  is_wrapped <- is.list(x) && all(oldClass(x) == "AsIs") && length(x) == 1 && is.null(names(x))
  if (is_wrapped) x[[1]] else x
}

as_hparam <- function(x) {
  if (!is.atomic(x) || length(x) != 1 || is.na(x)) {
    distinct_text(x)
  } else if (is.factor(x) || is.character(x)) {
    readable_text(as.character(x))
  } else if (is.logical(x)) {
    isTRUE(x)
  } else if (is.numeric(x) && is.finite(number <- .Call(ffi_as_doubles, x))) {
    number
  } else {
    distinct_text(x)
  }
}

# Text that leaves a part of the value out ends in a hash of all of it, so that settings stay apart.
distinct_text <- function(x, width = 60) {
  is_family <- inherits(x, "family") && is.list(x) && is_string(x$family) && is_string(x$link)
  shown <- if (is_family) sprintf("%s(%s)", x$family, x$link) else x
  text <- short_text(shown, width = Inf)
  if (nchar(text) <= width && !has_hidden_content(x)) {
    return(text)
  }
  hash <- paste0(" #", substr(rlang::hash(plain_content(x)), 1, 8))
  paste0(short_text(shown, width - nchar(hash)), hash)
}

# Whether short_text() gives only the class or the shape of it, or of a part.
has_hidden_content <- function(x, depth = 1) {
  if (is.list(x)) {
    is.object(x) || depth >= 4 || any(vapply(x, has_hidden_content, TRUE, depth + 1))
  } else if (is.atomic(x)) {
    length(dim(x)) > 1
  } else {
    is.object(x) && (is.function(x) || typeof(x) == "S4")
  }
}

# Without environments, rounding errors, and whatever else differs between equal values.
plain_content <- function(x, depth = 1) {
  if (is.atomic(x)) {
    values <- as.vector(x)[seq_along(x)]
    list(if (is.double(values)) signif(values, 15) else values, dim(x))
  } else if (depth >= limit("depth")) {
    class_text(x)
  } else if (is.list(x)) {
    c(lapply(unclass(x), plain_content, depth + 1), oldClass(x))
  } else if (typeof(x) == "S4") {
    lapply(attributes(x), plain_content, depth + 1)
  } else {
    short_text(if (typeof(x) == "closure") unclass(x) else x, width = Inf)
  }
}

# Secrets ------------------------------------------------------------------------------------------

# Whether a hyperparameter is named like a password, a secret or an API key.
is_secret_name <- function(names) {
  secrets <- c(
    "pass ?(word|wd|phrase)s?", "pwd", "secrets?", "credentials?",
    "(api|access|auth|private|secret|license) ?keys?", "(api|access|auth)?token$"
  )
  # A language model's special tokens are none.
  specials <- "pad|padding|bos|eos|unk|oov|cls|sep|mask|start|end|stop|special"
  words <- chartr("/", " ", metric_words(as.character(names)))
  is_secret <- grepl(sprintf("(^| )(%s)( |$)", paste(secrets, collapse = "|")), words)
  is_secret & !grepl(sprintf("(^| )(%s) token$", specials), words)
}

# For a name that is made of hyperparameters, as names are always shared.
without_secrets <- function(hparams) {
  hparams[!(is_secret_name(names(hparams)) & vapply(hparams, is.character, TRUE))]
}

is_secret_entry <- function(entry) {
  is_text <- is.null(entry$value$number_value %||% entry$value$bool_value)
  is_text && is_secret_name(entry$key)
}

# The `entries` of a record, with a note in the place of each secret.
hide_secrets <- function(entries) {
  lapply(entries, function(entry) {
    if (is_secret_entry(entry)) entry$value <- as_proto_value(left_out_note)
    entry
  })
}

# The same for a whole start record, whose group's name may spell out the hyperparameters.
hide_secrets_of_start <- function(start) {
  for (entry in Filter(is_secret_entry, start$hparams)) {
    spelled <- paste0(entry$key, "=", entry$value$string_value)
    start$group_name <- gsub(spelled, entry$key, start$group_name %||% "", fixed = TRUE)
  }
  start$hparams <- hide_secrets(start$hparams)
  start
}

# The configuration of the HParams tab may list the values of each hyperparameter.
hide_secret_domains <- function(experiment) {
  for (i in seq_along(experiment$hparam_infos)) {
    if (is_secret_name(experiment$hparam_infos[[i]]$name)) {
      experiment$hparam_infos[[i]]$domain_discrete <- NULL
    }
  }
  experiment
}

# Records ------------------------------------------------------------------------------------------

# `hparams` comes from flatten_hparams(). With no `group`, the run is a row of its own.
# `code` is from running_code(). Its version and whether a tuner chose the values are kept as the
# model's address, which TensorBoard does not show: "tfevents:tuning#<version>".
session_start_summary <- function(hparams, group = NULL, time = now(), code = NULL,
                                  is_tuned = FALSE) {
  mark <- if (is_tuned) tuning_mark else if (!is.null(code$version)) trial_mark
  entries <- Map(list, key = names(hparams), value = lapply(hparams, as_proto_value))
  start <- list(
    hparams = unname(entries),
    model_uri = if (!is.null(mark)) paste(c(mark, code$version), collapse = "#"),
    group_name = group,
    start_time_secs = time
  )
  hparams_summary("start", list(session_start_info = start))
}

# What records the end of a trial or a fit. `status` is "success", "failure" or "unknown", and
# `cause` is the condition that ended it, if there was one.
session_end_summaries <- function(status, cause = NULL) {
  end <- list(session_end_info = list(status = status, end_time_secs = now()))
  list(hparams_summary("end", end), if (!is.null(cause)) cause_summary(cause))
}

cause_summary <- function(cause) {
  text <- if (inherits(cause, "interrupt")) {
    "Interrupted"
  } else {
    catch_failure(paste(conditionMessage(cause), collapse = "\n"), \(error) class_text(cause))
  }
  # Without the terminal's colours, which rlang's errors may have.
  text <- trimws(gsub("\033\\[[0-9;]*m", "", readable_text(text)))
  text_summary(text, NULL, reserved_tags[["error"]])
}

hparams_value <- function(content) {
  data <- decode_message("HParamsPluginData", content)
  if (!is.null(data$session_start_info)) {
    from_proto_entries(data$session_start_info$hparams)
  } else if (!is.null(data$experiment)) {
    experiment_value(data$experiment)
  } else {
    data$session_end_info %||% stop_undecodable("hyperparameter record", "empty")
  }
}

experiment_value <- function(experiment) {
  hparams <- lapply(experiment$hparam_infos, function(info) {
    discrete <- unlist(lapply(info$domain_discrete$values, from_proto_value))
    domain <- unlist(info$domain_interval) %||% discrete %||% NA
    c(info[c("name", "display_name", "description", "type")], list(domain = domain))
  })
  metrics <- lapply(experiment$metric_infos, function(info) {
    c(info$name, info[c("display_name", "description", "dataset_type")])
  })
  about <- experiment[c("name", "description", "user", "time_created_secs")]
  c(list(hparams = hparams, metrics = metrics), about)
}

# Messages -----------------------------------------------------------------------------------------

# What the three kinds of hyperparameter record share.

hparams_summary <- function(kind, data) {
  content <- encode_message("HParamsPluginData", data)
  new_summary("hparams", NULL, reserved_tags[[kind]], content = content)
}

as_proto_value <- function(x) {
  switch(typeof(x),
    logical = list(bool_value = x),
    character = list(string_value = x),
    list(number_value = as.double(x))
  )
}

from_proto_value <- function(x) {
  if (!is.null(x$struct_value)) {
    from_proto_entries(x$struct_value$fields)
  } else if (!is.null(x$list_value)) {
    lapply(x$list_value$values, from_proto_value)
  } else {
    x$number_value %||% x$string_value %||% x$bool_value
  }
}

from_proto_entries <- function(entries) {
  values <- lapply(entries, function(entry) from_proto_value(entry$value))
  names(values) <- vapply(entries, `[[`, "", "key")
  values[!duplicated(names(values), fromLast = TRUE)]
}

hparam_as_text <- function(x) {
  if (is.list(x)) short_text(x) else if (is.numeric(x)) sprintf("%.15g", x) else as.character(x)
}

brief_hparam <- function(x) {
  if (!is.numeric(x)) {
    return(as.character(x))
  }
  sprintf(if (is.finite(x) && x == trunc(x) && abs(x) <= 2^53) "%.0f" else "%.4g", x)
}

# Columns ------------------------------------------------------------------------------------------

# The hyperparameters of several trials, as columns in which the same values are identical.

# `entries` has, for each trial, its list of keys and values. The columns that vary come first.
hparam_columns <- function(entries) {
  trial <- rep(seq_along(entries), lengths(entries))
  all_entries <- unlist(entries, recursive = FALSE)
  keys <- vapply(all_entries, `[[`, "", "key")
  values <- lapply(all_entries, function(entry) from_proto_value(entry$value))
  columns <- lapply(split(seq_along(keys), factor(keys, unique(keys))), function(cells) {
    cells <- cells[!vapply(values[cells], is.null, TRUE)]
    column <- without_rounding_errors(common_vector(values[cells]))
    replace(column[rep(NA_integer_, length(entries))], trial[cells], column)
  })
  columns[order(!varies(take(columns, lengths(entries) > 0)))]
}

varies <- function(columns) vapply(columns, function(column) length(unique(column)) > 1, TRUE)

# What R and Python store as text, because a record holds only finite numbers.
stand_ins <- list(
  "NA" = NA, "NULL" = NA, "None" = NA, "null" = NA, "logical(0)" = NA, "integer(0)" = NA,
  "numeric(0)" = NA, "NaN" = NaN, "nan" = NaN, "Inf" = Inf, "inf" = Inf, "-Inf" = -Inf,
  "-inf" = -Inf
)

common_vector <- function(values) {
  types <- vapply(values, typeof, "")
  if (all(types == "double") || all(types == "logical")) {
    return(c(logical(), unlist(values)))
  }
  text <- if (all(types == "character")) unlist(values) else vapply(values, hparam_as_text, "")
  is_stand_in <- text %in% names(stand_ins)
  others <- unique(types[!is_stand_in])
  # With no number beside them, only R's own spellings are sure to be no words.
  if (isTRUE(others %in% c("double", "logical")) || all(text %in% c("NA", "NaN", "Inf", "-Inf"))) {
    unlist(replace(values, is_stand_in, stand_ins[text[is_stand_in]]))
  } else {
    text
  }
}

# Numbers that agree in 12 digits, such as 0.3 and 0.1 + 0.2, all become the one that is shortest to
# write. Whole numbers stay apart, as they may be seeds.
without_rounding_errors <- function(x) {
  if (!is.double(x) || is.object(x)) {
    return(x)
  }
  levels <- sort(unique(x[is.finite(x)]))
  if (length(levels) < 2) {
    return(x)
  }
  is_whole <- levels == trunc(levels)
  is_short <- as.double(sprintf("%.12g", levels)) == levels
  # What is left of a difference that should be 0, as in seq(-0.3, 0.3, 0.1).
  is_zero <- levels == 0 | (!is_short & abs(levels) < 1e-15 * min(1e3, max(abs(levels))))
  both <- function(holds) holds[-1] & holds[-length(holds)]
  is_same <- (diff(levels) <= 1e-12 * abs(levels[-1]) & !both(is_whole)) |
    (both(is_zero) & 0 %in% levels)
  cluster <- cumsum(c(TRUE, !is_same))
  preferred <- order(!is_short)
  chosen <- levels[preferred][match(cluster, cluster[preferred])]
  replace(x, is.finite(x), chosen[match(x[is.finite(x)], levels)])
}

# Which columns only tell the repeats of a setting apart, going by their names: seeds and folds,
# but not how many of them there are, or whether they are used.
marks_repeats <- function(columns) {
  words <- metric_words(as.character(names(columns)))
  usual <- "seed|fold|random state|rep|repeat|repetition|replicate|replication"
  is_usual <- grepl(sprintf("(^|[ /])(%s)( (id|idx|index|no|num|number))?$", usual), words)
  is_count <- grepl("(^|[ /])(n|k|v|num|nb|max|total|of|per) ", words)
  is_usual & !is_count & !vapply(columns, is.logical, TRUE, USE.NAMES = FALSE)
}
