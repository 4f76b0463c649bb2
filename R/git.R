# What the package asks of a Git repository. It changes nothing there.

# The commit that is checked out around a directory, or NULL. This reads the repository's files:
# starting git costs more than a short trial, and git need not be installed where workers run.
git_commit <- function(directory = getwd()) {
  git <- find_git_directory(directory)
  head <- if (!is.null(git)) read_lines(file.path(git, "HEAD"))[1]
  if (isTRUE(startsWith(as.character(head), "ref: "))) {
    ref <- substring(head, 6)
    # A worktree shares its references with the main repository.
    shared <- relative_to(git, c(read_lines(file.path(git, "commondir")), ".")[[1]])
    packed <- read_lines(file.path(shared, "packed-refs"))
    packed <- packed[endsWith(packed, paste0(" ", ref))]
    head <- c(read_lines(file.path(shared, ref)), sub(" .*", "", packed))[1]
  }
  if (is_commit(head)) head
}

is_commit <- function(x) isTRUE(grepl("^[0-9a-f]{40,64}$", x))

find_git_directory <- function(directory) {
  while (!is.null(directory)) {
    git <- file.path(directory, ".git")
    if (dir.exists(git)) {
      return(git)
    }
    if (file.exists(git)) {
      return(relative_to(directory, sub("^gitdir: ", "", read_lines(git)[1])))
    }
    directory <- if (dirname(directory) != directory) dirname(directory)
  }
}

relative_to <- function(directory, path) if (is_absolute(path)) path else file.path(directory, path)

read_lines <- function(path) {
  if (file.access(path, 4) == 0 && !dir.exists(path)) readLines(path, warn = FALSE) else character()
}

# The patch from one commit to the tracked files as they are, or to a second commit. It leaves out
# files of environment variables. These commands heed none of the user's settings for `git diff`.
git_diff <- function(directory, commits) {
  command <- if (length(commits) == 1) "diff-index" else "diff-tree"
  secrets <- paste0(":(top,exclude,glob)**/", c(".Renviron", "*.env", ".env.*", ".envrc"))
  run_git(directory, c(command, "--patch", commits, "--", ":/", secrets))
}

# The paths of the tracked files, and of the index that lists them.
git_files <- function(directory) {
  listing <- as.raw(run_git(directory, c("ls-files", "-z", "--", ":/"), most = Inf))
  names <- readBin(listing, "", sum(listing == 0))
  c(sprintf("%s/%s", directory, names), join_path(find_git_directory(directory), "index"))
}

# The bytes that it prints, or NULL if it fails or is not installed.
run_git <- function(directory, arguments, most = most_in_text) {
  printed <- tempfile()
  on.exit(remove_path(printed))
  status <- suppressWarnings(system2(
    "git", shQuote(c("-C", directory, "-c", "core.quotePath=false", arguments)),
    stdout = printed, stderr = FALSE
  ))
  if (status == 0) read_both_ends(printed, most)
}
