# Whether the process that made an event file is still writing to it.

# What the files' names tell: when each was `made`, whether that was on this machine (`is_local`),
# by which `process` if they say, and whether this package named it (`is_ours`).
parse_event_names <- function(paths) {
  names <- readable_text(basename(paths))
  pattern <- "^.*?tfevents[.]([0-9]+)[.](.*)$"
  is_usual <- grepl(pattern, names, perl = TRUE)
  part <- function(i) replace(sub(pattern, paste0("\\", i), names, perl = TRUE), !is_usual, NA)
  rest <- paste0(gsub("[^A-Za-z0-9.]", "-", part(2)), ".")
  host <- paste0(.Call(ffi_host_name), ".")
  after_host <- substring(rest, nchar(host) + 1)
  has_process <- is_usual & startsWith(rest, host) & grepl("^[0-9]{1,9}[.][0-9]+[.]", after_host)
  list(
    made = as.double(part(1)), is_local = has_process,
    process = as.integer(replace(sub("[.].*", "", after_host), !has_process, NA)),
    is_ours = grepl("^[0-9]+[.][0-9]{6,}[.]v2[.]$", after_host)
  )
}

# For each of these local files: "open", "closed" by a process that lives on, or "dead".
writer_states <- function(paths, about) {
  states <- rep("dead", length(paths))
  if (length(paths) > 0) {
    check_installed("ps", "to tell which runs are still running")
  }
  for (files in split(seq_along(paths), about$process)) {
    process <- live_process(about$process[[files[[1]]]])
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
