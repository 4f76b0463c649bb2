#' Add a note or labels to trials, or archive them
#'
#' [read_trials()] and the board show notes and labels, and you can edit them on the live board too.
#' This function only appends to a small file in each trial's directory, so it deletes nothing, and
#' works while the trial runs.
#'
#' An archived trial leaves [read_trials()], [summarise_trials()], the board, reports,
#' [tail_logdir()], [summarise_runs()] and the plot of [read_scalars()]. Each of those says how many
#' trials it hides. The readers of values, [list_runs()] and TensorBoard still show it.
#'
#' Reports and copies hold notes and labels only with `details = TRUE`.
#'
#' @inheritParams compare_trials
#' @param runs The names of trials, or their rows of [read_trials()].
#' @param ... Must be empty.
#' @param note A text that takes the place of the earlier note. `""` removes the note.
#' @param labels Short texts without commas, which are added to the earlier labels. `character()`
#'   removes all labels.
#' @param archived `TRUE` to archive the trials, or `FALSE` to bring them back.
#' @return `runs`, invisibly.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' for (lr in c(0.1, 10)) with_trial(logdir, list(lr = lr), log_event(loss = lr))
#' annotate_trials(logdir, "lr=0.1", note = "The one in the paper", labels = "baseline")
#' annotate_trials(logdir, "lr=10", archived = TRUE)
#' read_trials(logdir)
#' @export
annotate_trials <- function(logdir, runs, ..., note = NULL, labels = NULL, archived = NULL) {
  check_dots_empty(...)
  path <- as_existing_path(logdir)
  notes <- as_notes(note, labels, archived)
  trials <- named_trials(read_outline(list_event_files(path)), if (!missing(runs)) runs)
  paths <- unique(trials$notes_path)
  # So that it changes all the trials or none.
  targets <- c(paths[file.exists(paths)], dirname(paths[!file.exists(paths)]))
  for (locked in targets[file.access(targets, 2) != 0]) {
    stop_system("write", locked, .Call(ffi_system_reasons)[["EACCES"]])
  }
  for (notes_path in paths) append_fields(notes_path, notes)
  invisible(runs)
}

# As the fields of read_notes().
as_notes <- function(note, labels, archived) {
  if (is.null(note) && is.null(labels) && is.null(archived)) {
    stop_tfevents("argument", "There is nothing to add.", "Give `note`, `labels` or `archived`.")
  }
  if (!is.null(note) && !is_string(note)) {
    stop_argument("note", "one string or NULL", note)
  }
  are_labels <- is.character(labels) && all(grepl("^[^,\n]+$", trimws(labels)))
  if (!is.null(labels) && !are_labels) {
    stop_argument("labels", "texts of one line, without commas", labels, 'Use `c("a", "b")`.')
  }
  if (!is.null(archived)) {
    check_flag(archived)
  }
  list(
    note = if (!is.null(note)) as_utf8(note, "note"),
    label = if (length(labels) > 0) trimws(as_utf8(labels, "labels")) else if (!is.null(labels)) "",
    archived = if (!is.null(archived)) as.character(archived)
  )
}
