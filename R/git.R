# What the package asks of a Git repository. It changes nothing there.

# The commit that is checked out around a directory, or NULL.
git_commit <- function(directory = getwd()) {
  printed <- run_git(directory, c("rev-parse", "--verify", "--quiet", "HEAD"))
  commit <- trimws(rawToChar(as.raw(printed)))
  if (is_commit(commit)) commit
}

is_commit <- function(x) isTRUE(grepl("^[0-9a-f]{40,64}$", x))

# The patch from one commit to the tracked files as they are, or to a second commit. It leaves out
# files of environment variables. These commands heed none of the user's settings for `git diff`.
git_diff <- function(directory, commits) {
  command <- if (length(commits) == 1) "diff-index" else "diff-tree"
  secrets <- paste0(":(top,exclude,glob)**/", c(".Renviron", "*.env", ".env.*", ".envrc"))
  run_git(directory, c(command, "--patch", commits, "--", ":/", secrets))
}

# The bytes that it prints, or NULL if it fails or is not installed.
run_git <- function(directory, arguments) {
  printed <- tempfile(tmpdir = tempdir(check = TRUE))
  on.exit(remove_path(printed))
  arguments <- shQuote(c("-C", directory, "-c", "core.quotePath=false", arguments))
  command <- paste(c("git", arguments, ">", shQuote(printed), "2>", nullfile()), collapse = " ")
  # While system2() waits, R ignores Ctrl-C. A pipe waits as it is closed, and does not.
  status <- close(pipe(command, "r"))
  if (identical(status, 0L)) read_both_ends(printed)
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
