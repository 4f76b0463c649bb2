# The groups that summarise_runs() puts runs in.

# A function that gives a table of `run` and `tag` the columns `group`, with NA for the runs in
# none, and `is_running`.
as_grouping <- function(group) {
  if (is.data.frame(group)) {
    table <- as_group_table(group)
    return(function(series) group_by_table(series, table))
  }
  pattern <- as_capturing_pattern(group)
  function(series) {
    groups <- group_by_pattern(series$run, pattern)
    c(series, list(group = groups, is_running = logical(length(groups))))
  }
}

as_capturing_pattern <- function(pattern, arg = label(substitute(pattern))) {
  converted <- as_string(pattern, arg)
  trial <- tryCatch(suppressWarnings(regexpr(converted, "", perl = TRUE)), error = function(e) NULL)
  if (is.null(attr(trial, "capture.start"))) {
    stop_argument(
      arg, "a valid regular expression with a capture", pattern,
      'Put parentheses round the part that names the group, as in "(.*)/seed".'
    )
  }
  converted
}

group_by_pattern <- function(runs, pattern) {
  found <- regexpr(pattern, runs, perl = TRUE)
  start <- attr(found, "capture.start")[, 1]
  groups <- substring(runs, start, start + attr(found, "capture.length")[, 1] - 1)
  replace(groups, found == -1, NA)
}

# Each `run` once, with the `name` of its group and whether it `is_running`.
as_group_table <- function(group) {
  by <- as.list(group)[names(group) != "run"]
  is_plain <- function(x) is.atomic(x) && length(x) == nrow(group)
  if (!"run" %in% names(group) || length(by) == 0 || !all(vapply(group, is_plain, TRUE))) {
    stop_argument(
      "group", "a data frame of `run` and the columns to group by", group,
      'For example: `read_trials(logdir)[c("run", "lr")]`.'
    )
  }
  states <- c("success", "failure", "running", "stopped", "unknown")
  state <- if (length(by) > 1 && all(by[["state"]] %in% states)) by[["state"]]
  table <- list(
    run = as_point_column(group$run, "run", "group$run"),
    name = setting_names(by[is.null(state) | names(by) != "state"]),
    is_running = (state %||% character(nrow(group))) == "running"
  )
  table <- take(table, !duplicated(row_ids(table[c("run", "name")])))
  repeated <- table$run[duplicated(table$run)]
  if (length(repeated) > 0) {
    stop_tfevents(
      "argument", sprintf("`group` puts %s in several groups.", list_names(repeated)),
      "Give each run one row."
    )
  }
  table
}

# A metric that was logged both as a run and as a part of the tag gets one run and tag.
group_by_table <- function(series, table) {
  listed <- trial_of(series$run, table$run)
  row <- match(listed, table$run)
  at <- which(!is.na(row))
  metrics <- metric_name(series$run[at], series$tag[at], listed[at])
  series$tag[at] <- common_tags(metrics, series$tag[at])
  below <- substring(metrics, 1, nchar(metrics) - nchar(series$tag[at]) - 1)
  add_below <- function(names) paste0(names, ifelse(nzchar(below), "/", ""), below)
  series$run[at] <- add_below(listed[at])
  series$group <- replace(table$name[row], at, add_below(table$name[row[at]]))
  c(series, list(is_running = table$is_running[row]))
}

# Such as "lr=0.1, depth=2", for each row of a table. Rows that differ get names that differ.
setting_names <- function(columns) {
  cells <- Map(names(columns), columns, f = function(name, column) {
    column <- without_rounding_errors(column)
    values <- if (is.object(column)) as.character(column) else column
    text <- vapply(values, brief_hparam, "")
    if (length(unique(text)) < length(unique(column))) {
      text <- vapply(values, describe, "")
    }
    paste0(name, "=", text, recycle0 = TRUE)
  })
  readable_text(do.call(paste, c(unname(cells), sep = ", ")))
}

inform_ungrouped <- function(runs, is_missed) {
  if (any(is_missed)) {
    problem <- if (all(is_missed)) "matches none of the runs" else "leaves out these runs"
    inform_tfevents("unmatched", sprintf("`group` %s: %s.", problem, list_names(runs[is_missed])))
  }
}

# A pattern on the start of a name also matches the runs below it, whose mean is seldom wanted.
inform_mixed_phases <- function(series) {
  series$set <- sub(".*/", "", series$run)
  series$phase <- run_phase(series$set)
  series <- take(series, !is.na(series$phase))
  series <- take(series, !duplicated(row_ids(series[c("group", "tag", "phase")])))
  mixed <- series$group[duplicated(row_ids(series[c("group", "tag")]))]
  if (length(mixed) > 0) {
    sets <- list_names(series$set[series$group %in% mixed])
    inform_tfevents(
      "mixed", sprintf("`group` averages the runs %s together in %s.", sets, list_names(mixed)),
      'Read one of them, as with `runs = "valid$"`, or group by a data frame to keep them apart.'
    )
  }
}
