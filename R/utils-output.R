# Files that a call writes below a directory: all of them, or if it fails, none.

new_output <- function(directory) {
  list2env(list(directory = directory, made = character()), parent = emptyenv())
}

# Makes the directories that a new file needs, and notes them and it.
claim_output <- function(output, path) {
  if (!is_within(real_path(dirname(path)), real_path(output$directory))) {
    stop_tfevents(
      "io", sprintf("Can't write %s: a link leads out of `to`.", quoted_path(path)),
      "Remove the link, or choose another directory."
    )
  }
  make_output_directory(output, dirname(path))
  if (file.exists(path) || is_link(path)) {
    stop_tfevents(
      "io", sprintf("Can't write %s: it exists already.", quoted_path(path)),
      "Move it away, or choose another `to`."
    )
  }
  note_made(output, path)
}

make_output_directory <- function(output, directory) {
  if (!dir.exists(directory)) {
    if (!file.exists(dirname(directory))) {
      make_output_directory(output, dirname(directory))
    }
    if (create_directory(directory)) note_made(output, directory)
  }
}

note_made <- function(output, path) {
  made <- output$made
  output$made <- NULL # so that R can grow the vector in place
  made[[length(made) + 1]] <- path
  output$made <- made
}

keep_output <- function(output) output$made <- character()

discard_output <- function(output) {
  for (path in rev(output$made)) {
    # Another process may have put something in a directory since.
    if (length(list.files(path, all.files = TRUE, no.. = TRUE)) == 0) remove_path(path)
  }
}
