# Where a watcher's runs lie. Models that are watched in turn share the runs of their logdir, and
# the readers tell their trainings apart. That two are watched at once shows only when the earlier
# one logs again. The later one then moves to a directory of its own, with all that it has logged.

# Gives the tracker a `place`: the `directory` of its runs within the logdir, and the `older_files`
# there that are not its own.
take_place <- function(tracker) {
  state <- logdir_state(tracker$logdir)
  older_files <- if (length(state$places) > 0) close_watched_files(tracker$logdir)
  tracker$place <- list2env(
    list(state = state, directory = ".", older_files = older_files),
    parent = emptyenv()
  )
  state$places <- c(state$places, tracker$place)
}

# `values` has tagged_values() for some of the `watched_runs`.
track_watched <- function(tracker, values, step) {
  place <- tracker$place
  if (!is.null(place)) {
    attempt(tracker, "the training", move_later_models(place, tracker$logdir))
  }
  for (run in names(values)) {
    track_values(tracker, within_run(place$directory %||% ".", run), values[[run]], step)
  }
}

move_later_models <- function(place, logdir) {
  state <- place$state
  count <- match(rlang::obj_address(place), addresses_of(state$places), length(state$places))
  later <- state$places[seq_along(state$places) > count]
  state$places <- state$places[seq_len(count)]
  numbers <- state$models + seq_along(later)
  state$models <- state$models + length(later)
  # The latest first, as its files are the only ones that are not older than another's.
  for (i in rev(seq_along(later))) {
    moved <- later[[i]]
    moved$directory <- sprintf("model-%.0f", numbers[[i]])
    close_writers(path_within(logdir, moved$directory))
    for (file in setdiff(close_watched_files(logdir), moved$older_files)) {
      run <- within_run(moved$directory, basename(dirname(file)))
      move_event_file(file, path_within(logdir, run))
    }
  }
}

# Returns the files that this process has written to the runs, in their order.
close_watched_files <- function(logdir) {
  unlist(lapply(watched_runs, function(run) {
    directory <- path_within(logdir, run)
    close_writers(directory)
    files <- files_below(directory)
    files$path[files$run == "." & parse_event_names(files$path)$process %in% Sys.getpid()]
  }))
}
