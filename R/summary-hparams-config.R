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
#' @param domain The values that it can take, as a vector; or its range, as
#'   `c(min_value = , max_value = )`; or `NA` to leave that open. A range with an end that is
#'   `NA` is open too.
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
