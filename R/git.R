# What the package asks of a Git repository. It changes nothing there.

# The `root` of the work tree around a directory, and the `commit` that is checked out, if any.
# NULL if there is no repository.
git_head <- function(directory = getwd()) {
  printed <- run_git(directory, c("rev-parse", "--show-toplevel", "--revs-only", "HEAD"))
  if (length(printed) > 0) {
    lines <- strsplit(rawToChar(printed), "\r?\n", useBytes = TRUE)[[1]]
    list(root = real_path(lines[[1]]), commit = if (is_commit(lines[2])) lines[[2]])
  }
}

git_commit <- function() git_head()$commit

is_commit <- function(x) isTRUE(grepl("^[0-9a-f]{40,64}$", x))

# The `path` from the root of each file with one of these extensions that Git does not ignore, and
# whether it `is_tracked`. The directory `skipped` is not searched.
git_files <- function(root, extensions, skipped = NULL) {
  pattern <- gsub("([][*?\\])", "\\\\\\1", skipped, useBytes = TRUE)
  printed <- run_git(root, c(
    "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard",
    sprintf("--exclude=/%s/", pattern), "--", paste0(":(icase)*.", extensions)
  ))
  lines <- unique(readBin(as.raw(printed), "character", sum(printed == 0)))
  list(path = sub("^. ", "", lines, useBytes = TRUE), is_tracked = !startsWith(lines, "?"))
}

# The patch from one commit to the tracked files as they are, or to a second commit. It leaves out
# files of environment variables, and takes a large file for a binary one. These commands heed none
# of the user's settings for `git diff`.
git_diff <- function(directory, commits) {
  command <- if (length(commits) == 1) "diff-index" else "diff-tree"
  secrets <- paste0(":(top,exclude,glob)**/", c(".Renviron", "*.env", ".env.*", ".envrc"))
  limit <- sprintf("core.bigFileThreshold=%.0f", most_in_text)
  run_git(directory, c("-c", limit, command, "--patch", commits, "--", ":/", secrets))
}

# The bytes that it prints, or NULL if it fails or is not installed.
run_git <- function(directory, arguments) {
  printed <- tempfile(tmpdir = tempdir(check = TRUE))
  on.exit(remove_path(printed))
  arguments <- c("-C", directory, "-c", "core.quotePath=false", arguments)
  if (run_to_file("git", arguments, printed)) read_bytes(printed)
}

# Keeps `git add` from the files in a directory that match these patterns.
ignore_in_git <- function(directory, patterns) {
  path <- file.path(directory, ".gitignore")
  lines <- if (file.exists(path)) with_file(path, "rb", \(file) readLines(file, warn = FALSE))
  if (!all(patterns %in% lines)) {
    replace_lines(path, c(lines, setdiff(patterns, lines)))
    Sys.chmod(path, "644", use_umask = FALSE) # It holds for all who share the directory.
    note_written(path)
  }
}
