# A connection is an environment that holds how far each file was read, and for each run the
# metadata of its tags, which later values may leave out.

#' @rdname collect_events
#' @export
events_logdir <- function(logdir = get_default_logdir()) {
  if (inherits(logdir, "tfevents_logdir_connection")) {
    return(logdir)
  }
  connection <- new.env(parent = emptyenv())
  connection$logdir <- as_existing_path(logdir)
  connection$files <- list(
    path = character(), offset = double(), values_done = integer(), lost = logical()
  )
  connection$runs <- list(run = character(), memory = list())
  structure(connection, class = "tfevents_logdir_connection")
}

#' @export
print.tfevents_logdir_connection <- function(x, ...) {
  bytes <- format_count(sum(x$files$offset))
  cat(sprintf("<connection to %s: %s bytes read>\n", enumerate(x$logdir), bytes))
  invisible(x)
}

unread_files <- function(connection) {
  files <- list_event_files(connection$logdir)
  seen <- match(files$path, connection$files$path)
  # A file that has shrunk was replaced, and is read from its start.
  known <- which(connection$files$offset[seen] <= files$size)
  for (column in c("offset", "values_done", "lost")) {
    files[[column]][known] <- connection$files[[column]][seen[known]]
  }
  files$memory <- connection$runs$memory[match(files$run, connection$runs$run)]
  take(files, files$offset < files$size | !is.na(files$error))
}

advance <- function(connection, files, positions) {
  read <- c(take(files[c("path", "run")], is.na(files$error)), positions)
  files <- upsert(connection$files, read)
  runs <- upsert(connection$runs, take(read, !duplicated(read$run, fromLast = TRUE)))
  list2env(list(files = files, runs = runs), connection)
}
