hparams_tags <- c(
  config = "_hparams_/experiment",
  start = "_hparams_/session_start_info",
  end = "_hparams_/session_end_info"
)

#' Log hyperparameters
#'
#' Makes the default logdir a row in TensorBoard's HParams tab. Call it once, and give each set of
#' hyperparameters its own directory: TensorBoard keeps a directory's first set, and shows no
#' metrics for the directory that it was started on. [with_trial()] sees to both.
#'
#' Numbers, strings and logicals keep their type, and factors become strings. A named list or a
#' one-row data frame is flattened, with `/` between the names. Anything else (a vector, `NULL`,
#' `NA`, `NaN`, `Inf`, a function, any object) is stored as short text.
#'
#' @param ... Named hyperparameters, or unnamed lists or one-row data frames of them. `!!!` and `:=`
#'   work, as in [log_event()].
#' @param trial_id Directories with the same id are one row, with their metrics averaged. By default
#'   the id follows from the hyperparameters, so repeats of one setting share a row.
#' @param time_created_secs When the trial began, as `POSIXct` or seconds since 1970.
#' @return `summary_hparams()` returns a summary to pass to [log_event()] without a name.
#'   `log_hparams()` logs it at step 0, and returns what [log_event()] does.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' with_logdir(file.path(logdir, "first"), {
#'   log_hparams(lr = 0.01, layers = c(64, 32), optimizer = list(name = "adam", amsgrad = TRUE))
#'   log_event(loss = 0.3)
#' })
#' read_trials(logdir, metric = "loss")
#'
#' value(summary_hparams(expand.grid(lr = 0.1, activation = "relu")))
#' @export
log_hparams <- function(..., trial_id = NA, time_created_secs = Sys.time()) {
  summary <- summary_hparams(..., trial_id = trial_id, time_created_secs = time_created_secs)
  log_event(summary, step = 0)
}

#' @rdname log_hparams
#' @export
summary_hparams <- function(..., trial_id = NA, time_created_secs = Sys.time()) {
  given <- rlang::dots_list(..., .named = NULL)
  if (!all(nzchar(names_or_blanks(given)) | vapply(given, is_hparams_group, TRUE))) {
    stop_tfevents("argument", "Every hyperparameter in `...` must have a name, as in `lr = 0.1`.")
  }
  hparams <- flatten_hparams(given)
  id <- if (is_absent(trial_id)) setting_id(given) else as_string(format_id(trial_id), "trial_id")
  session_start_summary(hparams, id, as_seconds(time_created_secs))
}

format_id <- function(id) if (is_number(id) || is.factor(id)) format(id, scientific = FALSE) else id

# The same text for the same hyperparameters in any order, and readable where TensorBoard shows it.
setting_id <- function(given) {
  by_name <- function(x) x[order(names_or_blanks(x), method = "radix")]
  text <- vapply(by_name(flatten_hparams(given)), hparam_as_text, "")
  id <- paste(names(text), text, sep = "=", collapse = ",")
  if (!any(endsWith(text, "...") | endsWith(text, ">"))) {
    return(id)
  }
  # Settings may differ in just what their short text leaves out.
  whole <- function(x) if (is.atomic(x) || is.data.frame(x)) x else short_text(x, width = Inf)
  paste0(id, "#", substr(rlang::hash(by_name(flatten_hparams(given, whole))), 1, 8))
}

as_seconds <- function(time, arg = label(substitute(time))) {
  seconds <- if (inherits(time, "POSIXct")) unclass(time) else time
  check_number(seconds, arg = arg)
  as.double(seconds)
}

hparams_summary <- function(kind, data) {
  content <- encode_message("HParamsPluginData", data)
  new_summary("hparams", NULL, hparams_tags[[kind]], content = content)
}

# `hparams` comes from flatten_hparams(). With no `group`, the run is a row of its own.
session_start_summary <- function(hparams, group = NULL, time = now()) {
  entries <- Map(list, key = names(hparams), value = lapply(hparams, as_proto_value))
  start <- list(hparams = unname(entries), group_name = group, start_time_secs = time)
  hparams_summary("start", list(session_start_info = start))
}

# `status` is "success" or "failure".
session_end_summary <- function(status, time = now()) {
  hparams_summary("end", list(session_end_info = list(status = status, end_time_secs = time)))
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
