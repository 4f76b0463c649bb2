# What a tag's name tells. The package's own are each written once in a run, at step 0.

# Readers look for these by their exact names, so they never get a prefix.
reserved_tags <- c(
  config = "_hparams_/experiment",
  start = "_hparams_/session_start_info",
  end = "_hparams_/session_end_info",
  layout = "custom_scalars__config__",
  error = "_trial_/error"
)

# Ray Tune puts this before every tag.
ray_prefix <- "ray/tune/"

# Users may have a tag of this name too. It is ours only where is_session_info() says so.
session_info_tag <- "session_info"

# The start record of a tuner's trial has this as its `model_uri`, which TensorBoard does not show.
tuning_mark <- "tfevents:tuning"
trial_mark <- "tfevents:trial"

# What a report or a copy has in place of that, or of a trial's error.
left_out_note <- "Shared only with details = TRUE."

may_be_session_info <- function(tag, step, previous_tag) {
  tag %in% session_info_tag & step == 0 & previous_tag %in% reserved_tags[["start"]]
}

# Which spans start_trial() wrote as its second: in one call with the start record.
is_session_info <- function(spans) {
  is_ours <- spans$tag %in% session_info_tag
  at <- which(is_ours)
  before <- pmax(at - 1, 1)
  is_ours[at] <- may_be_session_info(spans$tag[at], spans$last[at], spans$tag[before]) &
    spans$path[before] == spans$path[at] & spans$first_time[before] == spans$first_time[at]
  is_ours
}

# The mark of a declared resume has no tag.
is_mark <- function(spans) is.na(spans$tag)

is_record <- function(spans, name) spans$tag %in% reserved_tags[[name]]

# The curves of what a trial costs, in its run "system". Every sample has the first three.
system_tags <- c("cpu_percent", "memory_gb", "free_disk_gb", "gpu_memory_gb", "gpu_reserved_gb")

is_system <- function(series) {
  is_ours <- series$tag %in% system_tags
  replace(is_ours, is_ours, sub(".*/", "", series$run[is_ours]) == "system")
}

# What the luz callback logs beside the metrics, for the diagnosis.
luz_tags <- c(baseline = "constant_baseline", change = "weight_change", best = "best_model_kept")

# Lightning logs -1 under this tag beside its hyperparameters, unless it is given other metrics.
placeholder_tag <- "hp_metric"

with_prefix <- function(prefix, values) {
  named(as.list(values), paste0(prefix, readable_text(names_or_blanks(values)), recycle0 = TRUE))
}

# Tags from nested lists ---------------------------------------------------------------------------

# The one walk through nested lists. src/ffi/flatten.c is its fast path for log_event().

# A list with the `path` and the `value` of each leaf. `part(name, position, value)` gives what an
# element adds to the path. A branch that is too deep is a leaf, for the caller to refuse.
find_leaves <- function(x, part, is_branch = is_plain_list, path = NULL, depth = 1) {
  x <- as.list(x)
  names <- names_or_blanks(x)
  concatenate(lapply(seq_along(x), function(i) {
    here <- c(path, part(names[[i]], i, x[[i]]))
    if (is_branch(x[[i]]) && depth <= limit("depth")) {
      find_leaves(x[[i]], part, is_branch, here, depth + 1)
    } else {
      list(list(path = here, value = x[[i]]))
    }
  }))
}

# The leaves, named by their paths. An element without a name adds its position, unless it
# `needs_no_name()`.
flatten_tags <- function(x, prefix = NULL, is_branch = is_plain_list,
                         needs_no_name = has_own_tags) {
  part <- function(name, position, value) {
    if (nzchar(name)) readable_text(name) else if (!needs_no_name(value)) position
  }
  leaves <- find_leaves(x, part, is_branch, prefix)
  tags <- vapply(leaves, function(leaf) paste(leaf$path, collapse = "/"), "")
  named(lapply(leaves, `[[`, "value"), tags)
}

has_own_tags <- function(x) {
  tags <- if (is.list(x) && inherits(x, "tfevents_summary_values")) field(x, "tag")
  length(tags) > 0 && !anyNA(tags)
}
