# The files of a copy: what they are called, which go with the event files, and who may read them.

# Where the files go.
target_paths <- function(runs, names, directory) {
  folders <- vapply(runs, function(run) {
    if (run == ".") directory else path_within(directory, run)
  }, "", USE.NAMES = FALSE)
  join_path(folders, names)
}

# For the parts of event files. One that was given by its own path may have any name.
event_names <- function(parts, details) {
  names <- basename(parts$path)
  is_read <- grepl("tfevents", names, fixed = TRUE) & !is_leftover(parts$path, character())
  names[!is_read] <- paste0(sub("^[.~]+", "", names[!is_read]), ".tfevents")
  if (!details) {
    names <- anonymous_names(parts)
  }
  paste0(names, ifelse(parts$is_borrowed, ".trial", ""))
}

# Without the host and the process id. They still tell the readers which files one process wrote,
# and they sort as they did.
anonymous_names <- function(parts) {
  about <- parse_event_names(parts$path)
  writer <- match(about$origin, sort(unique(about$origin), method = "radix"))
  ends <- ifelse(
    about$has_process, sprintf("anonymous.%06d.%06.0f.v2", writer, about$serial),
    sprintf("anonymous-%06d", writer)
  )
  made <- replace(about$made, is.na(about$made), 0)
  ranks <- match(ends, sort(unique(ends), method = "radix"))
  files <- order(parts$run, readable_text(basename(parts$path)), method = "radix")
  for (i in which(!differs_from_previous(parts$run[files]))) {
    file <- files[[i]]
    last <- files[[i - 1]]
    needs_later <- ranks[[file]] <= ranks[[last]] && parts$path[[file]] != parts$path[[last]]
    made[[file]] <- max(made[[file]], made[[last]] + needs_later)
  }
  sprintf("events.out.tfevents.%010.0f.%s", made, ends)
}

# Of the `others` that are no event files, the projector's configs, each with the `entries` that are
# wanted and the `files` that those name; and how many entries are `lacking` a file.
find_embeddings <- function(others, wants_tag) {
  configs <- take(others, basename(others$path) == basename(config_path(".")))
  lapply(split_rows(configs, seq_along(configs$path)), function(config) {
    entries <- config_entries(config$path)
    if (!is.null(wants_tag)) {
      entries <- Filter(function(entry) wants_tag(entry$tag), entries)
    }
    is_whole <- vapply(entries, function(entry) {
      entry$has_points && all(beside(config, entry$files) %in% others$path)
    }, TRUE)
    c(config, list(
      entries = gather(entries[is_whole], "text"), lacking = sum(!is_whole),
      files = unique(gather(entries[is_whole], "files"))
    ))
  })
}

beside <- function(config, names) {
  vapply(as.character(names), path_within, "", directory = dirname(config$path), USE.NAMES = FALSE)
}

# Returns the `path`, `target` and `root` of each file.
copy_embeddings <- function(config, output) {
  paths <- c(config$path, beside(config, config$files))
  target <- target_paths(config$run, basename(config$path), output$directory)
  targets <- c(target, beside(list(path = target), config$files))
  for (target in targets) claim_output(output, target)
  with_file(targets[[1]], "wb", function(file) writeLines(config$entries, file, useBytes = TRUE))
  for (i in seq_along(paths)[-1]) {
    copy <- function() file.copy(paths[[i]], targets[[i]], copy.mode = FALSE)
    if (!with_io_errors("write", targets[[i]], copy())) {
      stop_system("write", targets[[i]], "the copy failed")
    }
  }
  list(path = paths, target = targets, root = rep(config$root, length(paths)))
}

# The `output` was made private. This opens its `files` and their directories to those who can read
# the originals from the top of their logdir, as far as the user's `umask` allows.
open_like_originals <- function(files, from, output, umask) {
  tops <- ifelse(dir.exists(from), from, dirname(from))[match(files$root, names(from), 1L)]
  reach <- octal("777")
  modes <- list()
  for (level in rev(levels_above(files, tops, output$directory))) {
    level$mode <- bitwAnd(shared_modes(level$path, level$target), reach)
    modes <- c(modes, list(level))
    # Those who may not enter a directory can read nothing in it.
    reach <- bitwAnd(level$mode, octal("111")) * 7L
  }
  modes <- bind_tables(modes)
  modes <- vapply(split(modes$mode, modes$target), function(x) Reduce(bitwAnd, unique(x)), 1L)

  made <- output$made[file.exists(output$made)]
  # The directories above `to` stand for no original.
  shared <- c(modes, octal("777"))[match(sub("/+$", "", made), names(modes), length(modes) + 1)]
  shared <- bitwAnd(shared, ifelse(dir.exists(made), octal("077"), octal("066")))
  shared <- bitwAnd(shared, bitwNot(as.integer(umask)))
  Sys.chmod(made, file.mode(made) | shared, use_umask = FALSE)
}

octal <- function(digits) strtoi(digits, 8)

# The `path` of the originals and their `target` in the copy; then their directories; and so on up.
levels_above <- function(files, tops, to) {
  up <- function(paths, tops) {
    tops <- sub("(.)/+$", "\\1", tops)
    ifelse(nchar(dirname(paths), "bytes") > nchar(tops, "bytes"), dirname(paths), tops)
  }
  levels <- list(files[c("path", "target")])
  repeat {
    last <- levels[[length(levels)]]
    level <- list(path = up(last$path, tops), target = up(last$target, to))
    if (identical(level, last)) {
      return(levels)
    }
    levels <- c(levels, list(level))
  }
}

# The permissions of the originals. Where a copy has another group, that gets only what all have.
shared_modes <- function(paths, targets) {
  info_of <- function(paths) take(file.info(unique(paths)), match(paths, unique(paths)))
  original <- info_of(paths)
  modes <- replace(as.integer(original$mode), is.na(original$mode), 0L)
  other <- which(original$gid != info_of(targets)$gid)
  modes[other] <- bitwAnd(modes[other], octal("707") + bitwAnd(modes[other], 7L) * 8L)
  modes
}
