# A run is named by its path below the logdir, and the logdir's own run is ".".

as_run_name <- function(name, arg = label(substitute(name))) {
  run <- as_string(name, arg)
  if (!.Call(ffi_is_safe_run, run)) {
    stop_unsafe_run(run)
  }
  run
}

within_run <- function(runs, names) {
  paste0(ifelse(runs == ".", "", paste0(runs, "/")), names, recycle0 = TRUE)
}

# The name of a run in a later training of its home: "adam (2)/train", or at the top "(2)/train".
numbered_run <- function(runs, homes, numbers) {
  rest <- substring(runs, nchar(homes) + 1)
  at_top <- ifelse(runs == ".", "", paste0("/", runs))
  is_top <- rep_len(homes == ".", max(length(runs), length(numbers)))
  ifelse(is_top, sprintf("(%s)%s", numbers, at_top), sprintf("%s (%s)%s", homes, numbers, rest))
}

# Where a resume that nobody declared leaves the points that it overtook.
overtaken_run <- function(runs) {
  paste0(ifelse(runs == ".", "", paste0(runs, " ")), "(before resume)", recycle0 = TRUE)
}

is_overtaken <- function(runs) endsWith(as.character(runs), "(before resume)")

# The run that took its place, or the run itself if it was not overtaken.
resumed_run <- function(runs) {
  at <- which(is_overtaken(runs))
  fill(runs, at, sub("^$", ".", sub(" ?[(]before resume[)]$", "", runs[at])))
}

# The logdir's own run, in any of its trainings.
top_run_pattern <- "^([.]|[(][0-9]+[)])"

# NA for the logdir's own.
parent_run <- function(runs) {
  distinct <- unique(runs)
  parents <- sub("/[^/]*+\\z", "", distinct, perl = TRUE)
  parents[which(parents == distinct)] <- "."
  is_top <- is.na(distinct) | grepl(paste0(top_run_pattern, "\\z"), distinct, perl = TRUE)
  replace(parents, is_top, NA)[match(runs, distinct)]
}

# How many levels below the logdir each is.
run_depth <- function(runs) {
  below_top <- sub(paste0(top_run_pattern, "(\\z|/)"), "", runs, perl = TRUE)
  lengths(strsplit(below_top, "/", fixed = TRUE))
}

with_runs_above <- function(runs) {
  runs <- level <- unique(runs)
  while (length(level <- setdiff(parent_run(level), c(runs, NA))) > 0) {
    runs <- c(runs, level)
  }
  runs
}

# A matcher that also takes the runs above those of `runs` that it takes.
or_above <- function(wants_run, runs) {
  if (is.null(wants_run)) {
    return(NULL)
  }
  above <- setdiff(with_runs_above(parent_run(runs[wants_run(runs)])), NA)
  structure(function(x) wants_run(x) | x %in% above, patterns = attr(wants_run, "patterns"))
}

# For each run, the nearest of the trials that it is or lies within, or NA.
trial_of <- function(runs, trials) {
  distinct <- unique(runs)
  nearest <- resumed_run(distinct)
  while (any(open <- !is.na(nearest) & !nearest %in% trials)) {
    nearest[open] <- parent_run(nearest[open])
  }
  nearest[match(runs, distinct)]
}

# A scalar's name within its trial, such as "valid/loss".
metric_name <- function(run, tag, trial) {
  substring(within_run(run, tag), nchar(within_run(trial, "")) + 1)
}

# Long names, less the parts that they all share: "a=1,b=2/train" and "a=1,b=3/train" give "b=2" and
# "b=3". They stay as they are if that would leave any of them empty, or two the same.
distinct_parts <- function(names, longer_than = 24) {
  if (length(names) < 2 || max(nchar(names)) <= longer_than) {
    return(names)
  }
  for (separators in c("[/,]", "[/,_ -]")) {
    short <- without_shared_parts(names, separators)
    if (all(nzchar(short)) && !anyDuplicated(short) && max(nchar(short)) < max(nchar(names))) {
      names <- short
    }
    if (max(nchar(names)) <= longer_than) break
  }
  names
}

without_shared_parts <- function(names, separators) {
  # Never between two digits, as in a date.
  marked <- gsub(sprintf("(%s)(?!(?<=[0-9][_ -])[0-9])", separators), "\\1\n", names, perl = TRUE)
  parts <- strsplit(marked, "\n", fixed = TRUE)
  owner <- rep(seq_along(names), lengths(parts))
  parts <- unlist(parts)
  without_end <- function(x) sub(paste0(separators, "$"), "", x, perl = TRUE)
  distinct <- unique(parts)
  id <- row_ids(list(without_end(distinct)))[match(parts, distinct)]
  is_shared <- tabulate(id[!duplicated(row_ids(list(owner, id)))])[id] == length(names)
  without_end(paste_by(parts[!is_shared], owner[!is_shared], length(names)))
}

watched_runs <- c("watch", "layers", "weights", "gradients", "activations")

# Whether a tag is `<measure>/<layer>`. luz's `gradients` logs such tags beside the metrics.
is_layer_series <- function(runs, tags) {
  names <- sub(".*/", "", runs)
  (names == "layers" & grepl("/", tags, fixed = TRUE)) |
    (names == "train" & grepl("^(gradient|weight)_norm/", tags))
}

# Whether a run is named for its part in a training, by this package or by custom.
is_part_name <- function(runs) {
  names <- sub("-[0-9]+\\z", "", sub("(?s)^.*/", "", runs, perl = TRUE), perl = TRUE)
  distinct <- unique(names)
  is_part <- !is.na(run_phase(distinct)) | distinct %in% c(watched_runs, "system")
  is_part[match(names, distinct)]
}
