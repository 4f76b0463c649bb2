# What lies beside a trial's event files. `vignette("guarantees")` describes the format.
#
# - Its *journal*, for each time that it was started: what ran, what that cost, and what it printed.
# - The *texts* that journals name by their hash, such as a script, which a sweep stores once.
# - Its *notes*, which annotate_trials() adds to.
# - The *stores* of its files, which kept-files.R fills and reads.

# `start` is the time in the trial's start record.
journal_path <- function(directory, start) {
  sprintf("%s/trial-journal-%.0f.tsv", directory, start * 1000)
}

output_path <- function(directory, start) {
  sprintf("%s/trial-output-%.0f.txt", directory, start * 1000)
}

journal_files <- function(directory, start) {
  c(journal_path(directory, start), output_path(directory, start))
}

text_path <- function(directory, hash) sprintf("%s/.trial-texts/%s", directory, hash)

notes_path <- function(directory, id) sprintf("%s/trial-notes-%s.tsv", directory, id)

store_path <- function(directory, owner) sprintf("%s/trial-files-%s", directory, owner)

list_path <- function(store) join_path(store, "files.tsv")

store_pattern <- "(^|/)trial-files-([0-9a-f]+)"

is_in_store <- function(paths) grepl(paste0(store_pattern, "/"), paths, useBytes = TRUE)

is_trial_file <- function(paths) {
  pattern <- "/(trial-(journal|output|notes)[-0-9a-f]*[.](tsv|txt)|[.]trial-texts/[0-9a-f]+)$"
  grepl(pattern, paths, useBytes = TRUE) | endsWith(paths, "/.gitignore") | is_in_store(paths)
}

# Fields -------------------------------------------------------------------------------------------

# Journals and notes are lines of a name, a tab and a value. They only grow.

field_escapes <- c("%" = "%25", "\t" = "%09", "\n" = "%0A", "\r" = "%0D")

escape_fields <- function(values) {
  values <- readable_text(as.character(values))
  if (any(grepl("[%\t\n\r]", values, useBytes = TRUE))) {
    for (special in names(field_escapes)) {
      values <- gsub(special, field_escapes[[special]], values, fixed = TRUE)
    }
  }
  values
}

unescape_fields <- function(values) {
  for (special in rev(names(field_escapes))) {
    values <- gsub(field_escapes[[special]], special, values, fixed = TRUE)
  }
  values
}

field_lines <- function(fields) {
  values <- escape_fields(unlist(fields, use.names = FALSE))
  paste0(rep(names(fields), lengths(fields)), "\t", values, "\n", collapse = "", recycle0 = TRUE)
}

append_fields <- function(path, fields) append_lines(path, field_lines(fields))

append_lines <- function(path, text) {
  repeat {
    ends <- read_ends(path)
    # A line that a crash cut short must not run on into ours. With the tab, it is no field.
    if (append_text(path, ends, paste0(if (isFALSE(ends$ends_line)) "\t\n", text))) break
  }
}

# Without a last line that is still being written.
read_whole_lines <- function(path) {
  split_lines(sub("(?m)^[^\n]++\\z", "", read_trial_file(path) %||% "", perl = TRUE))
}

# For each name, its values in the order of their writing.
read_fields <- function(path) {
  lines <- grep("^[a-z_]+\t[^\t]*$", read_whole_lines(path), value = TRUE)
  split(unescape_fields(sub("^[a-z_]+\t", "", lines)), sub("\t.*", "", lines))
}

latest <- function(values) if (length(values) > 0) values[[length(values)]]

split_lines <- function(text) if (!is.null(text)) strsplit(text, "\r?\n", perl = TRUE)[[1]]

# NULL if it is missing or someone else's. A link is not followed: a log from elsewhere must not
# bring the reader's own files into a report.
is_readable <- function(path) file.access(path, 4) == 0 && !dir.exists(path) && !is_link(path)

read_trial_file <- function(path) if (is_readable(path)) bytes_as_text(read_both_ends(path, 32e6))

# Long texts ---------------------------------------------------------------------------------------

# Of output, a script or a diff, so many bytes are kept.
most_in_text <- 1e6

gap_line <- "\n[... The middle was left out ...]\n"

# Each user has texts of their own, as nobody else may read them.
new_text <- function(bytes) {
  list(bytes = bytes, hash = rlang::hash(list(Sys.info()[["user"]], bytes)))
}

lines_as_bytes <- function(lines) charToRaw(paste0(readable_text(lines), "\n", collapse = ""))

# A file's bytes, or beyond `most` of them those at its start and its end.
read_both_ends <- function(path, most = most_in_text) {
  size <- file.size(path)
  with_file(path, "rb", function(file) {
    if (size <= most) {
      return(readBin(file, "raw", size))
    }
    start <- readBin(file, "raw", most / 2)
    seek(file, size - most / 2)
    join_ends(start, readBin(file, "raw", most / 2))
  })
}

# The same for a string.
both_ends <- function(text, most = most_in_text) {
  bytes <- charToRaw(text)
  if (length(bytes) <= most) {
    return(text)
  }
  half <- (most - nchar(gap_line)) %/% 2
  bytes_as_text(join_ends(utils::head(bytes, half), utils::tail(bytes, half)))
}

# Without the two lines that were cut, unless there are no others.
join_ends <- function(start, end) {
  last <- latest(which(start == as.raw(10))) %||% (length(start) + 1)
  first <- match(as.raw(10), utils::head(end, -1), nomatch = 0)
  c(start[seq_len(last - 1)], charToRaw(gap_line), end[seq_along(end) > first])
}

# What follows this in a trial's output was printed after the trial.
end_of_output <- "\033_end of the trial\033\\"

# As a terminal would be left showing it: a progress bar has only its last state, and no colours.
read_output <- function(path) {
  text <- read_trial_file(path)
  if (!is.null(text)) {
    text <- replace_all(text, sprintf("(?s)\\Q%s\\E.*+", end_of_output), "")
    text <- replace_all(text, "\033(\\[[0-9;?]*+[A-Za-z]|\\]8;[^\a\033\n]*+(\a|\033\\\\))", "")
    text <- replace_all(text, "\\x08{4,}", "\r")
    # The pattern never goes back, which in one very long line would exhaust the matcher.
    overwritten <- "(?<![^\r\n])[^\r\n]*+\r++(*SKIP)(?=[^\n])"
    both_ends(replace_all(text, overwritten, ""))
  }
}

# Journals -----------------------------------------------------------------------------------------

# Those of running_code() that a journal holds as they are, and those that it names by their hash.
code_fields <- c(
  "script_path", "argument", "enclosed", "project", "directory", "entry", "commit", "left_out",
  "reopened"
)
text_fields <- c("script", "diff", "packages", "sources")

# The text `sources` has the project's R files as they are, each after a line of its size and path.
pack_sources <- function(files) {
  headings <- sprintf("%d\t%s\n", lengths(files), escape_fields(names(files)))
  unlist(Map(c, lapply(headings, charToRaw), files), use.names = FALSE)
}

# The bytes of each file, by its path.
unpack_sources <- function(path) {
  bytes <- if (!is.na(path)) read_bytes(path)
  files <- list()
  at <- 1
  while (at <= length(bytes)) {
    heading <- grepRaw("[^\n]*\n?", bytes, offset = at, value = TRUE)
    parts <- strsplit(bytes_as_text(heading), "[\t\n]")[[1]]
    size <- strtoi(parts[1], 10)
    at <- at + length(heading)
    if (length(parts) != 2 || !isTRUE(size >= 0 && at + size - 1 <= length(bytes))) break
    files[[unescape_fields(parts[[2]])]] <- bytes[at - 1 + seq_len(size)]
    at <- at + size
  }
  files
}

# The path of each text that a journal names, or NA. A sweep holds them, or else the trial itself.
find_texts <- function(directory, fields) {
  vapply(grep("^[0-9a-f]+$", unlist(lapply(fields[text_fields], latest)), value = TRUE), \(hash) {
    Find(is_readable, text_path(c(directory, dirname(directory)), hash), nomatch = NA_character_)
  }, "")
}

# The `fields` of each journal of a trial, which has one for each of its `starts`. Its `code` is the
# fields of the last that trained it, and `texts` has the paths of those of its texts that are
# there.
find_journals <- function(directory, starts) {
  journals <- lapply(journal_path(directory, unique(starts)), read_fields)
  code <- latest(Filter(function(one) length(one) > 0 && is.null(one[["reopened"]]), journals))
  texts <- find_texts(directory, code)
  list(fields = journals, code = code, texts = texts[!is.na(texts)])
}

# What the journals of a trial say, with NULL for all that they do not. Its output and cost are
# those of all its `starts`.
read_journal <- function(directory, starts) {
  journals <- find_journals(directory, starts)
  fields <- journals$code
  text <- function(name) if (!is.na(journals$texts[name])) read_trial_file(journals$texts[[name]])
  numbers <- function(name, of = journals$fields) {
    unlist(lapply(of, function(one) suppressWarnings(as.double(latest(one[[name]])))))
  }
  outputs <- lapply(output_path(directory, unique(starts)), read_output)
  output <- unlist(lapply(outputs, split_lines))
  packages <- split_lines(text("packages"))
  sources <- unpack_sources(journals$texts["sources"])
  list(
    traceback = fields[["call"]],
    console = if (!is.null(output)) sub("\r+$", "", output),
    script = split_lines(text("script")),
    commit = latest(fields[["commit"]]),
    # `git apply` needs the line ends of a file from Windows.
    diff = if (!is.null(text("diff"))) strsplit(text("diff"), "\n", fixed = TRUE)[[1]],
    packages = if (!is.null(packages)) named(sub("^\\S+ ", "", packages), sub(" .*", "", packages)),
    usage = if (length(numbers("cpu_seconds")) > 0) {
      list(cpu_seconds = sum(numbers("cpu_seconds")), peak_memory = max(numbers("peak_memory")))
    },
    script_path = latest(fields[["script_path"]]),
    arguments = fields[["argument"]],
    gaps = unique(gather(journals$fields, "gap")),
    sources = if (length(sources) > 0) lapply(sources, \(x) split_lines(bytes_as_text(x))),
    left_out = unique(fields[["left_out"]]),
    last_step = latest(numbers("last_step")),
    sweep_size = latest(numbers("sweep_size"))
  )
}

# Notes --------------------------------------------------------------------------------------------

# The last `note` and `archived` count. Each `label` is added, but an empty one removes the others.

# For each trial, the `note` and the `labels` with commas between them, or NA; and if `is_archived`.
# Each has a path or NA, and may have `older` fields from numbered_notes().
read_notes <- function(paths, older) {
  none <- rep(NA_character_, length(paths))
  notes <- list(note = none, labels = none, is_archived = logical(length(paths)))
  for (i in which(!is.na(paths) | lengths(older) > 0)) {
    newer <- if (!is.na(paths[[i]])) read_fields(paths[[i]])
    field <- function(name) c(older[[i]][[name]], newer[[name]])
    labels <- current_labels(field("label"))
    texts <- c(latest(field("note")) %||% "", paste(labels, collapse = ", "))
    texts[texts == ""] <- NA
    notes$note[[i]] <- texts[[1]]
    notes$labels[[i]] <- texts[[2]]
    notes$is_archived[[i]] <- identical(latest(field("archived")), "TRUE")
  }
  notes
}

current_labels <- function(labels) unique(labels[seq_along(labels) > max(0, which(labels == ""))])

# Format 3 names notes by the number of their `training` in its directory. The release that wrote
# them may have counted more trainings, so the `last` that is from those days gets the notes and
# labels of any higher number too.
numbered_notes <- function(directories, trainings) {
  fields <- vector("list", length(directories))
  is_old <- trainings$is_stamped %in% FALSE
  pattern <- "^trial-notes(-[0-9]{1,9})?[.]tsv$"
  paths <- list.files(unique(directories[is_old]), pattern, full.names = TRUE)
  numbers <- pmax(1, as.double(sub("^\\D*(\\d*).*", "0\\1", basename(paths))))
  for (i in which(is_old & directories %in% dirname(paths))) {
    is_here <- dirname(paths) == directories[[i]]
    is_own <- is_here & numbers == trainings$training[[i]]
    is_last <- trainings$training[[i]] == trainings$last[[i]]
    is_left <- is_here & is_last & numbers > trainings$last[[i]]
    files <- lapply(c(paths[is_own], paths[is_left]), read_fields)
    fields[[i]] <- list(
      note = paste(unlist(lapply(files, function(file) latest(file[["note"]]))), collapse = "\n"),
      label = unlist(lapply(files, function(file) current_labels(file[["label"]]))),
      archived = if (any(is_own)) files[[1]][["archived"]]
    )
  }
  fields
}

is_annotated <- function(notes) notes$is_archived | !is.na(notes$note) | !is.na(notes$labels)

split_labels <- function(labels) if (is.na(labels)) character() else strsplit(labels, ", ")[[1]]

archived_words <- function(count) {
  sprintf("%s %s hidden.", count_of(count, "archived trial"), if (count == 1) "is" else "are")
}
