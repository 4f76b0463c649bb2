#' Log hyperparameters
#'
#' Records the hyperparameters of the training that logs to the default logdir. That makes it a
#' trial: a row in [read_trials()], on the board, and in TensorBoard's HParams tab.
#'
#' TensorBoard shows only the first set of hyperparameters in a directory, and shows no metrics for
#' the directory that it was started on. So give each set its own subdirectory, as [with_trial()]
#' does.
#'
#' Numbers, strings and logicals keep their type, and factors become strings. A named list or a data
#' frame of one row is flattened: `optimizer = list(name = "adam")` becomes `optimizer/name`.
#' Anything else, such as a vector, a function, `NULL`, `NA` or `Inf`, is stored as a short text. If
#' the text cannot show the whole value, as with a long vector or a data frame, it ends in a hash of
#' that value, so that different values stay different. For an environment, such as an R6 object,
#' only the class is stored: log the settings in it instead.
#'
#' @param ... Named hyperparameters, or unnamed lists or one-row data frames of them. `!!!` and `:=`
#'   work, as in [log_event()].
#' @param trial_id TensorBoard shows the directories that have the same id as one row, and averages
#'   their metrics. By default the id is made from the hyperparameters, so repeats of one setting
#'   share a row. Use `""` to give the directory a row of its own.
#' @param time_created_secs When the trial began, as `POSIXct` or seconds since 1970.
#' @return `summary_hparams()` returns a summary to pass to [log_event()] without a name.
#'   `log_hparams()` logs it at step 0, and returns what [log_event()] does.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' with_logdir(file.path(logdir, "first"), {
#'   log_hparams(lr = 0.01, layers = c(64, 32), optimizer = list(name = "adam", amsgrad = TRUE))
#'   log_event(valid = list(loss = 0.3))
#' })
#' read_trials(logdir, metric = "valid/loss")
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
  session_start_summary(hparams, as_trial_id(trial_id, hparams), as_seconds(time_created_secs))
}

as_trial_id <- function(trial_id, hparams) {
  if (is_absent(trial_id)) {
    setting_id(hparams)
  } else if (is_number(trial_id) || is.factor(trial_id)) {
    as_string(format_plainly(trial_id, scientific = FALSE), "trial_id")
  } else if (!identical(trial_id, "")) {
    as_string(trial_id)
  }
}

# The same text for the same hyperparameters in any order, and readable where TensorBoard shows it.
setting_id <- function(hparams) {
  text <- vapply(hparams[order(names_or_blanks(hparams), method = "radix")], hparam_as_text, "")
  paste(names(text), text, sep = "=", collapse = ",")
}

#' Choose the columns of the HParams tab
#'
#' You rarely need this. Without a configuration, TensorBoard shows every hyperparameter and metric
#' that it finds. With one, it shows only those that are listed. A configuration applies to all the
#' trials that TensorBoard was started on, so log only one, in the directory above them.
#'
#' @param hparams A list of `hparams_hparam()`.
#' @param metrics A list of `hparams_metric()`.
#' @param time_created_secs When the experiment began, as `POSIXct` or seconds since 1970.
#' @return `summary_hparams_config()` returns a summary to pass to [log_event()] without a name.
#'   `log_hparams_config()` logs it at step 0, and returns what [log_event()] does. The other two
#'   return descriptions of one column each.
#' @family hyperparameters
#' @examples
#' with_logdir(tempfile(), log_hparams_config(
#'   hparams = list(
#'     hparams_hparam("lr", domain = c(min_value = 1e-4, max_value = 0.1)),
#'     hparams_hparam("optimizer", domain = c("adam", "sgd"))
#'   ),
#'   metrics = list(hparams_metric("loss", group = "valid", dataset_type = "validation"))
#' ))
#'
#' value(summary_hparams_config(list(), list(hparams_metric("accuracy"))))$metrics
#' @export
log_hparams_config <- function(hparams, metrics, time_created_secs = Sys.time()) {
  log_event(summary_hparams_config(hparams, metrics, time_created_secs), step = 0)
}

# The configuration --------------------------------------------------------------------------------

#' @rdname log_hparams_config
#' @export
summary_hparams_config <- function(hparams, metrics, time_created_secs = Sys.time()) {
  hparams_summary("config", list(experiment = list(
    time_created_secs = as_seconds(time_created_secs),
    hparam_infos = lapply(as_list_of(hparams, "hparams_hparam"), hparam_info),
    metric_infos = lapply(as_list_of(metrics, "hparams_metric"), metric_info)
  )))
}

as_list_of <- function(x, class, arg = label(substitute(x))) {
  items <- if (inherits(x, class)) list(x) else x %||% list()
  is_item <- function(item) is.list(item) && inherits(item, class)
  if (!is.list(items) || !all(vapply(items, is_item, TRUE))) {
    stop_argument(arg, sprintf("a list of `%s()`", class), x)
  }
  items
}

#' @param name The name of a hyperparameter, as in [log_hparams()].
#' @param domain The values that the hyperparameter can take, as a vector, or its range, as
#'   `c(min_value = , max_value = )`. Use `NA` to allow any value. TensorBoard has no range with
#'   only one end, so such a range allows any value too.
#' @param display_name The heading of the column.
#' @param description An explanation, in Markdown.
#' @rdname log_hparams_config
#' @export
hparams_hparam <- function(name, domain = NA, display_name = name, description = name) {
  if (is_range(domain)) {
    check_range(domain)
  } else if (!is.null(domain) && !is.atomic(domain) && !is.list(domain)) {
    stop_argument("domain", "a vector of values, `c(min_value = , max_value = )` or NA", domain)
  }
  structure(class = "hparams_hparam", list(
    name = as_string(name), domain = domain,
    display_name = as_label(display_name), description = as_label(description)
  ))
}

#' @param tag The tag of a scalar.
#' @param group Its run within a trial, such as `"valid"`, or `NA` for the trial's own.
#' @param dataset_type `"training"`, `"validation"` or `NA`.
#' @rdname log_hparams_config
#' @export
hparams_metric <- function(tag, group = NA, display_name = tag, description = tag,
                           dataset_type = NA) {
  types <- c("training", "validation", "unknown")
  structure(class = "hparams_metric", list(
    tag = as_string(tag), group = as_label(group),
    display_name = as_label(display_name), description = as_label(description),
    dataset_type = if (is_absent(dataset_type)) "unknown" else as_choice(dataset_type, types)
  ))
}

as_label <- function(x, arg = label(substitute(x))) {
  if (is_absent(x) || identical(x, "")) NA_character_ else as_string(x, arg)
}

is_range <- function(domain) {
  is.vector(domain) && setequal(names(domain), c("min_value", "max_value"))
}

check_range <- function(domain) {
  ends <- Filter(Negate(is_absent), as.list(domain))
  for (end in names(ends)) {
    check_number(ends[[end]], arg = end)
  }
  if (length(ends) == 2) {
    check_number(ends$max_value, min = ends$min_value, arg = "max_value")
  } else if (length(ends) == 1) {
    inform_tfevents("domain", "TensorBoard has no range with one end, so `domain` is left open.")
  }
}

hparam_info <- function(hparam) {
  info <- lapply(unclass(hparam)[c("name", "display_name", "description")], unless_na)
  if (is_range(hparam$domain)) {
    interval <- if (!any(vapply(hparam$domain, is_absent, TRUE))) lapply(hparam$domain, as.double)
    return(c(info, list(type = "float64", domain_interval = interval)))
  }
  if (is_absent(hparam$domain) || length(hparam$domain) == 0) {
    return(info)
  }
  values <- lapply(hparam$domain, as_hparam)
  type <- unique(vapply(values, typeof, ""))
  # A domain has one type, so a mixed one stays open.
  if (length(type) > 1) {
    return(info)
  }
  type <- c(double = "float64", logical = "bool", character = "string")[[type]]
  c(info, list(type = type, domain_discrete = list(values = lapply(values, as_proto_value))))
}

metric_info <- function(metric) {
  fields <- lapply(unclass(metric), unless_na)
  about <- fields[c("display_name", "description", "dataset_type")]
  c(list(name = fields[c("group", "tag")]), about)
}
