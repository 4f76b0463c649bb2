# A run is named by its path below the logdir, and the logdir's own run is ".".

as_run_name <- function(name, arg = label(substitute(name))) {
  run <- as_string(name, arg)
  if (!.Call(ffi_is_safe_run, run)) {
    stop_unsafe_run(run)
  }
  run
}

within_run <- function(runs, names) {
  paste0(ifelse(runs == ".", "", paste0(runs, "/")), names, recycle0 = TRUE)
}

# For each run, the nearest of `candidates` that it is or lies within, or NA.
enclosing_run <- function(runs, candidates) {
  while (any(open <- !is.na(runs) & !runs %in% candidates)) {
    inner <- runs[open]
    parent <- ifelse(grepl("/", inner, fixed = TRUE), sub("/[^/]*$", "", inner), ".")
    runs[open] <- replace(parent, inner == ".", NA)
  }
  runs
}
