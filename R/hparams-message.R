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
