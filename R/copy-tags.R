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

new_tag_plans <- function(wants_tag, rename) {
  list2env(list(wants_tag = wants_tag, rename = rename, met = character()), parent = emptyenv())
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
    is_renamed <- tag %in% names(plans$rename)
    if (is_renamed) {
      plans$met <- union(plans$met, tag)
    }
    is_wanted <- is.null(plans$wants_tag) || plans$wants_tag(tag)
    name <- if (!is_wanted) NA_character_ else if (is_renamed) plans$rename[[tag]] else tag
    list(name = name, is_series = TRUE)
  }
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
