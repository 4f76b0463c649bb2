# For restore_trial(): writes the files of a project into the directory `to`, and never outside it.

# Code ---------------------------------------------------------------------------------------------

# Returns what is known of the restored project:
# - `to`, and the original's root, `project`; and what it `lacks`, in words;
# - as paths from those: the `script`, the `entry` that sourced it, the `directory` that they began
#   in, and all the code that is `reached` from them.
restore_code <- function(journals, places, to) {
  fields <- lapply(journals$code, latest)
  repository <- restore_commit(fields$commit, c(fields$project, places), to)
  lacks <- restore_changes(repository, fields$commit, journals$texts["diff"], to)
  project <- fields$project %||% repository %||% dirname(fields$script_path %||% "/")
  script <- restore_sources(journals$texts, fields$script_path, project, to)
  if (is.null(repository)) {
    write_within(to, ".here", raw()) # or the package here may find the original project around it
  }
  is_there <- function(name) is_safe_path(name) & are_plain_files(path_within(to, name))
  entry <- Filter(is_there, fields[["entry"]] %||% character())
  directory <- fields[["directory"]] %||% "."
  root <- real_path(to)
  scripts <- c(script, entry)
  bytes <- unlist(lapply(path_within(to, as.character(scripts)), read_both_ends))
  list(
    to = to, project = project, lacks = lacks, script = script, directory = directory,
    entry = if (length(entry) > 0) entry,
    reached = union(scripts, reached_files(bytes, root, c(root, path_within(root, directory))))
  )
}

# Returns the root of the first repository around these `places` that has the commit, or NULL.
restore_commit <- function(commit, places, to) {
  commit <- sub(" .*", "", commit)
  roots <- if (is_commit(commit)) unique(gather(lapply(places, git_head), "root"))
  # With no template and no hooks, Git runs nothing but the filters that the user has installed.
  git <- function(...) !is.null(run_git(to, c("-c", paste0("core.hooksPath=", nullfile()), ...)))
  for (root in roots) {
    is_cloned <- git("clone", "--shared", "--no-checkout", "--template=", "--", root, ".")
    if (is_cloned && git("checkout", "--detach", commit)) {
      # Or it would count as code, and give the rerun another version.
      create_directory(join_path(to, ".git/info"))
      replace_lines(join_path(to, ".git/info/exclude"), "/rerun.R")
      return(root)
    }
    empty_directory(to)
  }
}

# Says what is missing, if anything. `git apply` refuses any path that leads out of the work tree.
restore_changes <- function(repository, commit, patch, to) {
  if (is.null(commit)) {
    NULL
  } else if (is.null(repository)) {
    sprintf("Only its R files are there, as Git can't check out the commit %s.", quoted(commit))
  } else if (!is.na(patch) && is.null(run_git(to, c("apply", "--whitespace=nowarn", patch)))) {
    "Git can't apply its uncommitted changes. `describe_trial()` has them as `diff`."
  }
}

# Returns the script's path within `to`, or NULL if there is none.
restore_sources <- function(texts, script_path, project, to) {
  sources <- unpack_sources(texts["sources"])
  for (name in names(sources)) {
    write_within(to, name, sources[[name]])
  }
  if (!is.na(texts["script"])) {
    script_path <- script_path %||% "script.R"
    script <- path_below(script_path, project) %||% basename(script_path)
    script <- sub("^rerun[.]R$", "rerun-script.R", script, ignore.case = TRUE)
    write_within(to, script, read_bytes(texts[["script"]]))
    script
  }
}

# Data ---------------------------------------------------------------------------------------------

# Of a trial's `files`, its data: those that were there before it began. If it was resumed with
# another version of one, that counts, as its latest code does.
trial_data <- function(files, trial, journals) {
  starts <- unique(trial$starts[[1]])
  sitting <- pmax(1, findInterval(files$time, starts))
  has_trained <- vapply(journals$fields, function(fields) is.null(fields$reopened), TRUE)
  is_input <- !is.na(files$hash) & files$modified < starts[sitting] & has_trained[sitting]
  was_there <- files$source %in% files$source[is_input & files$modified < starts[[1]]]
  files <- take(files, which(is_input & was_there))
  take(files, !duplicated(files$source))
}

# A data set can be huge, and the user knows best how to bring it.
most_to_restore <- 100e6

# Returns the paths of the files that have `changed` in the original project, of those that are
# `absent` from this one, and the `names` within it of those that were written.
restore_data <- function(files, project, to) {
  changed <- absent <- present <- character()
  for (file in split_rows(files, seq_along(files$path))) {
    if (!is_unchanged(file, .Call(ffi_as_path, file$source))) {
      changed <- c(changed, file$source)
    }
    name <- path_below(file$source, project)
    if (is.null(name) || (is_safe_path(name) && is_unchanged(file, path_within(to, name)))) {
      next
    }
    if (file$bytes <= most_to_restore && is_unchanged(file)) {
      found <- look_at(file$path)
      names <- if (is.null(found$names)) name else join_path(name, found$names)
      Map(copy_privately, found$paths, lapply(names, place_within, to = to))
      present <- c(present, names)
    } else {
      absent <- c(absent, name)
    }
  }
  list(changed = changed, absent = absent, names = present)
}

# Places -------------------------------------------------------------------------------------------

write_within <- function(to, name, bytes) {
  path <- place_within(to, name)
  with_file(path, "wb", function(file) writeBin(bytes, file))
}

make_directory_within <- function(to, name) {
  if (name != ".") place_within(to, join_path(name, ".rerun"))
}

# Clears the place that a log names, which may be made up to lead elsewhere. Returns its path.
place_within <- function(to, name) {
  target <- path_within(to, name)
  if (!is_safe_path(name) || !is_within(real_path(dirname(target)), real_path(to))) {
    stop_tfevents(
      "decode", sprintf("The trial names a file that would lie outside `to`: %s.", quoted(name)),
      "Nothing was written. `describe_trial()` has the code."
    )
  }
  create_directory(dirname(target))
  remove_path(target) # It may be a link.
  target
}

empty_directory <- function(path) {
  unlink(list.files(path, all.files = TRUE, full.names = TRUE, no.. = TRUE), TRUE, TRUE, FALSE)
}
