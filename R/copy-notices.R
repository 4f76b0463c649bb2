# What copy_logdir() says of all that it dropped or changed.

report_copy <- function(outcomes) {
  warn_damage(quoted_path(unique(as.character(gather(outcomes, "damaged")))))
  joined <- names(outcomes)[gather(outcomes, "joins_tags")]
  if (length(joined) > 0) {
    warn_tfevents(
      "joined_tags", sprintf("`rename` gave two tags one name in %s.", list_names(joined)),
      "They are now one series."
    )
  }
  replaced <- sum(gather(outcomes, "replaced"))
  thinned <- sum(gather(outcomes, "thinned"))
  if (replaced + thinned > 0) {
    inform_tfevents(
      "dropped",
      if (replaced > 0) sprintf("Dropped %s that a resume replaced.", count_of(replaced, "value")),
      if (thinned > 0) sprintf("Dropped %s to keep to `max_points`.", count_of(thinned, "value"))
    )
  }
}

inform_left <- function(files, embeddings) {
  if (files + embeddings > 0) {
    inform_tfevents(
      "dropped",
      if (files > 0) sprintf("Left %s, as only the log is copied.", count_of(files, "other file")),
      if (embeddings > 0) {
        sprintf(
          "Left %s whose data are missing, in a checkpoint, or outside the run.",
          count_of(embeddings, "embedding")
        )
      }
    )
  }
}

inform_leftovers <- function(from, wants_run) {
  paths <- files_of_runs(list_files(from), wants_run)$path
  paths <- paths[is_leftover(paths, from)]
  if (length(paths) > 0) {
    inform_tfevents(
      "dropped", sprintf("Left out %s.", enumerate(quoted_path(paths))),
      "By its name, such a file is a backup or a part of another. To copy one, give its own path."
    )
  }
}

warn_renamed_placeholder <- function(rename) {
  if (placeholder_tag %in% names(rename)) {
    warn_tfevents(
      "placeholder", "Lightning logs -1 at step 0 of this tag, which is no value.",
      "Under its new name, `read_trials()` and the board take that for one."
    )
  }
}
