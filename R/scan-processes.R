# Whether the process that made an event file is still writing to it.

# What the files' names tell: when each was `made`; its `origin`, which is the host and, if it
# `has_process`, that one's id; and its `serial` number within the process, or 0. For files of this
# machine (`is_local`), also the `process`, and whether this package named it (`is_ours`).
parse_event_names <- function(paths) {
  distinct <- unique(paths)
  names <- readable_text(basename(distinct))
  pattern <- "^.*?tfevents[.]([0-9]+)[.](.*)$"
  is_usual <- grepl(pattern, names, perl = TRUE)
  part <- function(i) replace(sub(pattern, paste0("\\", i), names, perl = TRUE), !is_usual, NA)
  rest <- paste0(gsub("[^A-Za-z0-9.]", "-", part(2)), ".", recycle0 = TRUE)
  numbered <- "^(.*[.][0-9]{1,9})[.]([0-9]+)[^0-9].*$"
  has_process <- is_usual & grepl(numbered, rest, perl = TRUE)
  origin <- ifelse(is_usual, sub(numbered, "\\1", rest, perl = TRUE), names)
  is_local <- has_process & sub("[.][0-9]+$", "", origin) == .Call(ffi_host_name)
  about <- list(
    made = as.double(part(1)), origin = origin, has_process = has_process,
    serial = as.double(replace(sub(numbered, "\\2", rest, perl = TRUE), !has_process, 0)),
    is_local = is_local, process = as.integer(replace(sub(".*[.]", "", origin), !is_local, NA)),
    is_ours = is_local & grepl("[.][0-9]{6,}[.]v2[.]$", rest)
  )
  take(about, match(paths, distinct))
}

# When each process was last known to be doing no training, or -Inf. This one is here to ask.
rested_at <- function(processes) {
  session <- the$session
  times <- ifelse(processes %in% Sys.getpid(), Inf, -Inf)
  if (!is.null(session) && file.exists(session$path)) {
    times[processes %in% session$process] <- max(-Inf, readBin(session$path, "double"))
  }
  times
}

# For each of these local files: "open", "closed" by a process that lives on, or "dead".
writer_states <- function(paths, about) {
  states <- rep("dead", length(paths))
  for (files in split(seq_along(paths), about$process)) {
    id <- about$process[[files[[1]]]]
    process <- if (.Call(ffi_process_has_ended, id)) list(started = Inf) else live_process(id)
    # A process that started after the file was made has only been given the same id.
    files <- files[as.double(process$started) <= about$made[files] + 2]
    # Other writers open the file anew for each write.
    is_open <- !about$is_ours[files] | is.null(process$files) |
      basename(paths[files]) %in% process$files
    states[files] <- ifelse(is_open, "open", "closed")
  }
  states
}

# When it `started` (never, if it is dead), and the names of its `files` (NULL if we may not know).
live_process <- function(id) {
  if (!requireNamespace("ps", quietly = TRUE)) {
    return(list(started = 0))
  }
  tryCatch(
    {
      handle <- ps::ps_handle(id)
      list(
        started = if (ps::ps_status(handle) == "zombie") Inf else ps::ps_create_time(handle),
        files = tryCatch(files_in_use(handle), error = function(error) NULL)
      )
    },
    error = function(error) list(started = Inf)
  )
}

# See src/core/parked.h.
files_in_use <- function(handle) {
  paths <- ps::ps_open_files(handle)$path
  # On Linux, ps passes over the descriptor that has the number of its own. This gives it another.
  placeholder <- file(nullfile(), "rb", raw = TRUE)
  on.exit(close(placeholder))
  paths <- union(paths, ps::ps_open_files(handle)$path)
  lists <- paths[basename(paths) == paste0("parked-runs.", ps::ps_pid(handle))]
  lines <- as.character(unlist(lapply(lists, readLines, warn = FALSE)))
  names <- substring(lines, 2)
  c(basename(paths), setdiff(names, names[startsWith(lines, "-")]))
}
