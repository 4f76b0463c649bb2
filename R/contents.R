# When there is nothing to show, these say what there is instead.

inform_no_scalars <- function(scalars, verb) {
  logdir <- attr(scalars, "logdir")
  inform_tfevents(
    "empty", sprintf("There are no scalars to %s.", verb),
    if (is.null(logdir)) "The table has no rows." else describe_logdir(logdir)
  )
}

describe_logdir <- function(logdir) {
  name <- quoted_path(logdir)
  if (!file.exists(logdir)) {
    return(sprintf("%s does not exist.", name))
  }
  files <- list_event_files(logdir)
  if (length(files$path) == 0) {
    entries <- list.files(logdir)
    if (length(entries) == 0) {
      return(sprintf("%s is empty.", name))
    }
    return(sprintf("%s has no event files, only %s.", name, list_names(entries)))
  }
  rows <- scan_files(files, "summary")$rows
  is_scalar <- holds_scalar(rows)
  c(
    sprintf("%s has:", name),
    paste("- runs:", list_names(files$run)),
    paste("- scalar tags:", list_names(rows$tag[is_scalar])),
    if (!all(is_scalar)) paste("- other tags:", list_names(rows$tag[!is_scalar]))
  )
}

# In the reader's rows, a scalar may be NaN, but only other summaries are NA.
holds_scalar <- function(rows) !is.na(rows$value) | is.nan(rows$value)

list_names <- function(names) {
  if (length(names) == 0) "none" else enumerate(quoted(sort_names(names)), most = 20)
}
