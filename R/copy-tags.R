# Which tags copy_logdir() keeps, and under which names.

as_renaming <- function(rename) {
  if (length(rename) == 0) {
    return(character())
  }
  is_valid <- is.character(rename) && has_full_names(rename) && !anyDuplicated(names(rename)) &&
    !anyNA(rename) && all(nzchar(rename)) && !any(c(rename, names(rename)) %in% reserved_tags)
  if (!is_valid) {
    stop_argument("rename", 'new tags named by the old ones, as in `c(old = "new")`', rename)
  }
  named(as_utf8(rename), as_utf8(names(rename)))
}

new_tag_plans <- function(wants_tag, rename, details) {
  plans <- list(wants_tag = wants_tag, rename = rename, details = details, met = character())
  list2env(plans, parent = emptyenv())
}

# A function that says what to do with each tag of one run, in the order of the file.
tag_planner <- function(plans) {
  previous <- ""
  function(tag, step) {
    is_own <- tag %in% reserved_tags || may_be_session_info(tag, step, previous)
    previous <<- tag
    if (is_own) {
      return(list(name = tag, is_series = FALSE))
    }
    if (tag %in% names(plans$rename)) {
      plans$met <- union(plans$met, tag)
    }
    list(name = copied_tags(tag, plans), is_series = TRUE)
  }
}

# The names of tags in the copy, or NA for those that it leaves out.
copied_tags <- function(tags, plans) {
  names <- unname(plans$rename)[match(tags, names(plans$rename))]
  names[is.na(names)] <- tags[is.na(names)]
  if (is.null(plans$wants_tag)) names else replace(names, !plans$wants_tag(tags), NA)
}

check_all_renamed <- function(plans) {
  unknown <- setdiff(names(plans$rename), plans$met)
  if (length(unknown) > 0) {
    stop_tfevents(
      "argument", sprintf("`rename` names tags that these runs lack: %s.", list_names(unknown)),
      'The old name comes first, as in `c(old = "new")`.'
    )
  }
}
