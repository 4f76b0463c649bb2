# What is needed to run a trial again, as a text summary.
session_summary <- function() {
  attached <- sort(.packages(), method = "radix")
  versions <- vapply(attached, function(package) {
    if (isNamespaceLoaded(package)) getNamespaceVersion(package)[[1]] else "?"
  }, "")
  commit <- git_commit()
  lines <- c(
    R.version.string,
    paste("Packages:", paste(attached, versions, collapse = ", ")),
    if (!is.null(commit)) paste("Git commit:", commit)
  )
  text_summary(paste(lines, collapse = "  \n"), NULL, session_info_tag)
}

# Reads the repository's files: starting git for each trial would cost more than the rest of it,
# and git need not be installed where workers run.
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
  if (isTRUE(grepl("^[0-9a-f]{40,64}$", head))) head
}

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
