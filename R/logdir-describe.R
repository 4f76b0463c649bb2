# When there is nothing to show, this says what there is instead.
describe_logdir <- function(logdir) {
  if (length(logdir) > 1) {
    return(unlist(lapply(unname(logdir), describe_logdir)))
  }
  name <- quoted_path(logdir)
  if (is_off(logdir)) {
    return("Logging is off: the logdir is `nullfile()`.")
  }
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
  climbs <- find_trainings(scan_climbs(files), files$run)$climbs
  rows <- take(climbs, !is.na(climbs$tag))
  is_scalar <- rows$kind == "scalar"
  c(
    sprintf("%s has:", name),
    paste("- runs:", list_names(c(files$run, climbs$run))),
    paste("- scalar tags:", list_names(rows$tag[is_scalar])),
    if (!all(is_scalar)) paste("- other tags:", list_names(rows$tag[!is_scalar]))
  )
}

# For what is shared, where a slip in a filter would go unnoticed.
check_selected <- function(climbs, wants_run, wants_tag, logdir) {
  series <- take(climbs[c("run", "tag")], !climbs$is_bookkeeping)
  is_in_run <- if (is.null(wants_run)) rep(TRUE, length(series$run)) else wants_run(series$run)
  culprit <- if (!is.null(wants_run) && !any(is_in_run)) {
    "`runs` matches no run that has a curve."
  } else if (!is.null(wants_tag) && !any(wants_tag(series$tag[is_in_run]))) {
    paste0("`tags` matches no curve", if (!is.null(wants_run)) " of those `runs`", ".")
  }
  if (!is.null(culprit)) {
    stop_tfevents("argument", culprit, describe_logdir(logdir))
  }
}
