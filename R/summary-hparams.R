#' @rdname log_hparams
#' @export
summary_hparams <- function(..., trial_id = NA, time_created_secs = Sys.time()) {
  given <- rlang::dots_list(..., .named = NULL)
  if (!all(nzchar(names_or_blanks(given)) | vapply(given, is_hparams_group, TRUE))) {
    stop_tfevents("argument", "Every hyperparameter in `...` must have a name, as in `lr = 0.1`.")
  }
  hparams <- flatten_hparams(given)
  session_start_summary(hparams, as_trial_id(trial_id, given), as_seconds(time_created_secs))
}

as_trial_id <- function(trial_id, given) {
  if (is_absent(trial_id)) {
    setting_id(given)
  } else if (is_number(trial_id) || is.factor(trial_id)) {
    as_string(format_plainly(trial_id, scientific = FALSE), "trial_id")
  } else if (!identical(trial_id, "")) {
    as_string(trial_id)
  }
}

# The same text for the same hyperparameters in any order, and readable where TensorBoard shows it.
setting_id <- function(given) {
  hparams <- flatten_hparams(given)
  text <- vapply(hparams[order(names_or_blanks(hparams), method = "radix")], hparam_as_text, "")
  paste(names(text), text, sep = "=", collapse = ",")
}

# `hparams` comes from flatten_hparams(). With no `group`, the run is a row of its own.
session_start_summary <- function(hparams, group = NULL, time = now()) {
  entries <- Map(list, key = names(hparams), value = lapply(hparams, as_proto_value))
  start <- list(hparams = unname(entries), group_name = group, start_time_secs = time)
  hparams_summary("start", list(session_start_info = start))
}

# What records the end of a trial or a fit. `status` is "success" or "failure", and `cause` is the
# condition that ended it, if there was one.
session_end_summaries <- function(status, cause = NULL) {
  end <- list(session_end_info = list(status = status, end_time_secs = now()))
  list(hparams_summary("end", end), if (!is.null(cause)) cause_summary(cause))
}

cause_summary <- function(cause) {
  text <- if (inherits(cause, "interrupt")) {
    "Interrupted"
  } else {
    tryCatch(paste(conditionMessage(cause), collapse = "\n"), error = function(e) class_text(cause))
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
