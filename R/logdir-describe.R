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
