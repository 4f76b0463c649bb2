# For restore_trial(): the script rerun.R, and what the restored code needs around it to run.

# `restored` is from restore_code(). Returns lines that say what a rerun will do, and what it lacks.
# All that comes from the log is deparsed, so it stays data.
write_rerun <- function(restored, trial, journals, index, logged) {
  if (is.null(restored$script)) {
    return("It recorded no script, as at the console or on a worker, so there is no `rerun.R`.")
  }
  make_directory_within(restored$to, restored$directory)
  arguments <- as.character(journals$code$argument)
  texts <- path_texts(c(arguments, restored_texts(restored)))
  outside <- original_paths(texts, restored, trial)
  starts <- unique(trial$starts[[1]])
  sittings <- find_sittings(index$spans, trial, starts)
  random <- recorded_random(journals$fields[[sittings[[1]]]])
  is_enclosed <- !is.null(journals$code$enclosed) && is.null(restored$entry)
  write_rerun_call(restored$to, list(
    script = restored$entry %||% restored$script, directory = restored$directory,
    arguments = arguments,
    driver = script_driver(trial, restored$entry %||% restored$script, is_enclosed),
    original = list(project = restored$project, paths = outside, named_in = restored$reached),
    random = random
  ))
  is_resumed <- any(vapply(journals$fields[sittings[-1]], \(one) is.null(one$reopened), TRUE))
  c(
    "To run it again, run `rerun.R` there.",
    if (is.null(random$r_state)) "It recorded no random state.",
    if (is_resumed) "It was resumed, and its random numbers repeat only up to that point.",
    listing("First change these paths, which lead to the original project or log", outside),
    listing(
      "Its code names these, which were not recorded. Bring any that it reads",
      unrecorded_paths(c(texts, ".Rprofile"), restored, c(logged, dirname(trial$directory)))
    )
  )
}

write_rerun_call <- function(to, arguments) {
  texts <- vapply(arguments, FUN.VALUE = "", function(value) {
    lines <- deparse(value, control = c("digits17", "keepInteger", "keepNA", "niceNames"))
    paste(trimws(lines, "right"), collapse = "\n  ")
  })
  path <- place_within(to, "rerun.R")
  replace_lines(path, c(
    readLines(system.file("rerun.R", package = "tfevents")), "", "rerun(",
    paste0("  ", names(texts), " = ", texts, collapse = ",\n"), ")"
  ))
}

# With no script around it, an enclosed one gets what the console most likely gave it.
script_driver <- function(trial, script, is_enclosed) {
  hparams <- from_proto_entries(latest_start(trial$directory)$given)
  if (is_enclosed) {
    bquote(function(script) {
      library(tfevents)
      hparams <- .(hparams)
      list2env(hparams, globalenv())
      with_trial("logs", hparams, source(script))
    })
  } else if (has_extension(script, c("rmd", "qmd", "rnw", "rmarkdown"))) {
    quote(function(script) knitr::knit(script))
  }
}

# Random numbers -----------------------------------------------------------------------------------

# The positions of the `starts` after which the trial logged points that still count.
find_sittings <- function(spans, trial, starts) {
  times <- spans$first_time[points_of_trial(spans, trial$run)]
  sort(unique(pmax(1, findInterval(if (length(times) > 0) times else 0, starts))))
}

# From the fields that generator_fields() wrote.
recorded_random <- function(fields) {
  numbers <- function(name) {
    if (!is.null(fields[[name]])) suppressWarnings(as.integer(strsplit(fields[[name]], " ")[[1]]))
  }
  r_state <- numbers("r_state")
  torch_seed <- numbers("torch_seed")
  list(
    moment = fields$moment[1],
    # The first two integers name the generator, and say how many of the others it has used.
    r_seed = if (length(r_state) == 626) .Call(ffi_twister_seed, r_state[-(1:2)]),
    torch_seed = if (length(torch_seed) == 1) sprintf("%.0f", torch_seed %% 2^32),
    r_state = r_state,
    torch_state = numbers("torch_state")
  )
}

# The paths that the code names --------------------------------------------------------------------

# rerun.R redirects setwd(), so the text in such a call does no harm.
restored_texts <- function(restored) {
  unlist(lapply(path_within(restored$to, restored$reached), function(path) {
    code <- bytes_as_text(read_both_ends(path))
    quoted_texts(charToRaw(replace_all(code, "setwd[(]\\s*([\"'])[^\n]*?\\1\\s*[)]", "")))
  }))
}

# The texts that would lead a rerun out of its own directory, to the original project or log.
original_paths <- function(texts, restored, trial) {
  paths <- resolve_paths(texts, path_within(restored$to, restored$directory))
  sweep <- real_path(if (trial$run == ".") trial$directory else dirname(trial$directory))
  is_original <- is_within(paths, restored$project) | is_within(paths, sweep)
  unique(texts[is_original & !is_within(paths, real_path(restored$to))])
}

# Makes the directories that the code may write to. Returns the paths that it names, and that the
# original project has but this one lacks. Those that are `known` are accounted for.
unrecorded_paths <- function(texts, restored, known) {
  project <- restored$project
  directories <- unique(c(resolve_paths(restored$directory, project), project))
  paths <- unlist(lapply(directories, resolve_paths, texts = texts))
  lacking <- function(paths) {
    names <- as.character(unlist(lapply(unique(paths[file.exists(paths)]), path_below, project)))
    names[is_safe_path(names) & !file.exists(path_within(restored$to, names))]
  }
  is_empty <- dir.exists(paths) & lengths(lapply(paths, list.files)) == 0
  unrecorded <- lacking(setdiff(paths[!is_empty], vapply(known, real_path, "")))
  for (name in lacking(c(paths[dir.exists(paths)], dirname(paths)))) {
    make_directory_within(restored$to, name)
  }
  unrecorded
}
