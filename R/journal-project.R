# What a journal says of the project around the script: its commit, its changes and its R files.

# Changes to these files make another version of the code, and come first in a patch.
code_extensions <- c("r", "c", "cc", "cpp", "h", "hpp", "py", "stan", "sql", "toml", "yaml", "yml")

# A library of packages that Git does not ignore must not fill the log.
most_in_sources <- 10 * 1e6

# Adds to the `script_fields` of new_run():
# - `project`, the root of the repository around the working directory or the script, or else that
#   of root_without_git();
# - as paths from there, the `directory` in which the script began, and the `entry` that sourced it;
# - the `commit`, marked if tracked files have changed, and the `diff` to it;
# - `sources`, a text that holds its R files;
# - the paths that are `left_out` of those two, and the `version` of it all.
with_project <- function(code, sweep = NULL) {
  head <- git_head() %||% if (!is.null(code$script_path)) git_head(dirname(code$script_path))
  entry <- entry_in_project(code, head$root)
  began_in <- real_path(entry$began_in %||% code$began_in %||% getwd())
  bytes <- c(code$script$bytes, entry$bytes)
  root <- head$root %||% root_without_git(began_in, bytes)
  entry <- if (!is.null(entry)) path_below(entry$path, root)
  files <- if (!is.null(head)) {
    git_files(root, code_extensions, if (!is.null(sweep)) path_below(real_path(sweep), root))
  } else if (length(bytes) > 0) {
    # With no repository, nothing else says where a project ends.
    list(path = union(entry, reached_files(bytes, root, unique(c(getwd(), began_in, root)))))
  }
  files$path <- as.character(files$path)
  is_r <- has_extension(files$path, "r")
  sources <- read_sources(files$path[is_r], root)
  changes <- if (!is.null(head$commit)) uncommitted_changes(head)
  c(code[names(code) != "outermost"], list(
    project = root, directory = path_below(began_in, root), entry = entry,
    commit = changes$commit, diff = changes$diff, sources = sources$text,
    left_out = union(changes$left_out, sources$left_out),
    version = code_version(code$script, sources$text, files$path[!is_r & files$is_tracked], root)
  ))
}

# Files --------------------------------------------------------------------------------------------

# The outermost script, unless it is the script itself, or only launches it from outside.
entry_in_project <- function(code, root) {
  entry <- code$outermost
  paths <- c(entry$path, code$script_path)
  root <- root %||% real_path(entry$began_in %||% getwd())
  if (length(unique(paths)) == 2 && all(is_within(paths, root))) entry
}

# Where the script began, or as far above that as its paths go. It may have left for another place.
root_without_git <- function(began_in, bytes) {
  here <- real_path(getwd())
  root <- if (is_within(here, began_in) || is_within(began_in, here)) began_in else here
  for (level in seq_len(levels_up(bytes))) {
    root <- dirname(root)
  }
  if (is_within(root, here)) here else root
}

# The `text` of the files at these paths, the smallest first, and the paths that are `left_out`.
read_sources <- function(paths, root) {
  paths <- paths[are_plain_files(join_path(root, paths))]
  sizes <- file.size(join_path(root, paths))
  by_size <- order(sizes, readable_text(paths), method = "radix")
  paths <- paths[by_size]
  fits <- sizes[by_size] <= most_in_text & cumsum(sizes[by_size]) <= most_in_sources
  is_kept <- fits & is_safe_path(paths) & file.access(join_path(root, paths), 4) == 0
  files <- named(lapply(join_path(root, paths[is_kept]), read_bytes), paths[is_kept])
  list(text = if (any(is_kept)) new_text(pack_sources(files)), left_out = paths[!is_kept])
}

# Seven hex digits, which are the same wherever the same code runs. `others` are only hashed.
code_version <- function(script, sources, others, root) {
  others <- join_path(root, others)
  others <- others[are_plain_files(others) & file.access(others, 4) == 0]
  hashes <- vapply(others, rlang::hash_file, "")
  bytes <- c(script$bytes, sources$bytes, charToRaw(paste(hashes, collapse = "")))
  if (length(bytes) > 0) substr(hash_bytes(bytes), 1, 7)
}

# Changes ------------------------------------------------------------------------------------------

# `git apply` takes all of a patch or none. So the `diff` has only whole changes to text files:
# those to code, and then the smallest others that fit. The other paths are `left_out`.
uncommitted_changes <- function(head) {
  patch <- git_diff(head$root, head$commit)
  if (length(patch) == 0) {
    return(list(commit = paste0(head$commit, if (is.null(patch)) " (changes unknown)")))
  }
  starts <- c(1, grepRaw("\ndiff --git ", patch, fixed = TRUE, all = TRUE) + 1)
  parts <- Map(function(from, to) patch[from:to], starts, c(starts[-1] - 1, length(patch)))
  paths <- patched_paths(vapply(parts, \(x) bytes_as_text(grepRaw("[^\n]*", x, value = TRUE)), ""))
  is_text <- lengths(lapply(parts, grepRaw, pattern = "\nBinary files ", fixed = TRUE)) == 0
  wanted <- order(!has_extension(paths, code_extensions), lengths(parts))
  wanted <- wanted[is_text[wanted] & lengths(parts)[wanted] <= most_in_text]
  kept <- wanted[cumsum(lengths(parts)[wanted]) <= most_in_text]
  list(
    commit = paste(head$commit, "(modified)"),
    diff = if (length(kept) > 0) new_text(unlist(parts[kept])),
    left_out = paths[setdiff(seq_along(paths), kept)]
  )
}
