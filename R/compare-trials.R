#' Show what differs between trials
#'
#' Compares the hyperparameters, status, scores, files, script arguments, commits and package
#' versions of trials, and keeps only what differs.
#'
#' The result prints with a diff of the code, from the first trial to each of the others. It covers
#' the script, the project's R files and the uncommitted changes. If the commits differ, it also
#' covers those, provided that the working directory or `logdir` lies in their repository. The diff
#' needs the package diffobj.
#'
#' @inheritParams read_scalars
#' @param runs The names of two or more trials, or their rows of [read_trials()].
#' @return A data frame with the column `what`, and a column of text for each trial. It has `NA`
#'   where a trial lacks something. The scores are the last value of each metric, and the best value
#'   where the log or the metric's name says which end is best. A file that [log_file()] was given
#'   with no step has a row with its hash and size. The rows `script` and `uncommitted changes`
#'   number the different versions. The lines of the diff are in the attribute `diff`, and the class
#'   `tfevents_trial_comparison` prints them.
#' @family hyperparameters
#' @examplesIf requireNamespace("diffobj", quietly = TRUE)
#' logdir <- tempfile()
#' script <- tempfile(fileext = ".R")
#' for (formula in c("dist ~ speed", "dist ~ poly(speed, 2)")) {
#'   writeLines(con = script, c(
#'     "tfevents::local_trial(logdir)",
#'     sprintf("fit <- lm(%s, cars)", formula),
#'     "tfevents::log_event(rmse = sigma(fit))"
#'   ))
#'   source(script, local = TRUE)
#' }
#' compare_trials(logdir, c("trial", "trial-2"))
#' @export
compare_trials <- function(logdir, runs) {
  path <- as_existing_path(logdir)
  given <- if (!missing(runs)) runs
  runs <- if (is.character(given) || is.data.frame(given)) unique(as_trial_names(given))
  if (length(runs) < 2) {
    stop_argument("runs", "the names of two or more trials", given)
  }
  files <- list_event_files(path)
  outline <- read_outline(files)
  trials <- named_trials(outline, runs)
  stories <- lapply(split_rows(trials, seq_along(runs)), trial_story)
  index <- read_scalars_of(trials, files)
  rows <- Filter(function(row) length(unique(row)) > 1, c(
    lapply(hparam_columns(trials$hparams), hparam_texts), list(status = trials$status),
    score_rows(index, trials), file_rows(find_files(path, outline$spans, runs), runs),
    list(code = trials$code), code_rows(stories)
  ))
  columns <- lapply(seq_along(runs), function(i) vapply(rows, `[[`, "", i, USE.NAMES = FALSE))
  names(columns) <- avoid_names(trials$run, "what", "trial_")
  table <- new_data_frame(c(list(what = as.character(names(rows))), columns))
  diff <- unlist(lapply(stories[-1], code_diff, stories[[1]], c(getwd(), path)), use.names = FALSE)
  structure(table, class = c("tfevents_trial_comparison", class(table)), diff = as.character(diff))
}

#' @export
print.tfevents_trial_comparison <- function(x, ...) {
  if (nrow(x) == 0) {
    writeLines("The trials do not differ in anything that was recorded.")
  } else {
    print(new_data_frame(lapply(x, identity)), right = FALSE, row.names = FALSE)
    write_plainly(c(if (length(attr(x, "diff")) > 0) "", attr(x, "diff"), character()))
  }
  invisible(x)
}

# The rows of a comparison -------------------------------------------------------------------------

# Each is a text for every trial, or NA.

hparam_texts <- function(values) {
  replace(vapply(values, hparam_as_text, "", USE.NAMES = FALSE), is_missing(values), NA)
}

score_rows <- function(index, trials) {
  scores <- metric_scores(index, trials)
  concatenate(Map(scores, names(scores), f = function(score, metric) {
    has_best <- !all(is.na(score$best)) && !identical(score$best, score$last)
    score <- score[c(if (has_best) "best", "last")]
    named(lapply(score, score_texts), paste(names(score), metric))
  }))
}

# The latest version of each file that was logged with no step, as data is.
file_rows <- function(files, runs) {
  files <- take(files, is.na(files$step) & !is.na(files$hash))
  texts <- sprintf("%s, %s", substr(files$hash, 1, 7), vapply(files$bytes, format_bytes, ""))
  by_name <- split(seq_along(texts), factor(files$name, sort_names(files$name)))
  rows <- lapply(by_name, function(at) texts[at][match(runs, trial_of(files$run[at], runs))])
  named(rows, sprintf("file %s", names(rows)))
}

# With as many digits as it takes to tell them apart.
score_texts <- function(values) {
  for (digits in 4:17) {
    texts <- sprintf("%.*g", digits, values)
    if (length(unique(texts)) == length(unique(values))) break
  }
  replace(texts, is_missing(values), NA)
}

# The board shows these too.
code_rows <- function(stories) {
  row <- function(text_of) vapply(stories, function(x) c(text_of(x), NA_character_)[[1]], "")
  versions <- function(part) {
    texts <- row(function(x) if (length(x[[part]]) > 0) paste(x[[part]], collapse = "\n"))
    replace(paste("version", match(texts, unique(texts[!is.na(texts)]))), is.na(texts), NA)
  }
  packages <- unique(unlist(lapply(stories, function(story) names(story$packages))))
  # Beside a trial that recorded none, every package would differ.
  is_known <- sum(!vapply(stories, function(story) is.null(story$packages), TRUE)) > 1
  package_rows <- lapply(packages[is_known], function(name) row(function(x) x$packages[name]))
  c(
    list(
      script = versions("script"),
      arguments = row(function(x) if (length(x$arguments) > 0) paste(x$arguments, collapse = " ")),
      commit = row(function(story) sub("^(.{10})\\S*", "\\1", story$commit)),
      "uncommitted changes" = versions("diff")
    ),
    named(package_rows, sub("^package R$", "R", sprintf("package %s", packages[is_known])))
  )
}

# The lines of a diff from the code of one story to that of a `new` one. The repository is looked
# for around the `places`.
code_diff <- function(new, old, places) {
  heading <- function(file) paste0(c("--- ", "+++ "), file, " in ", c(old$run, new$run))
  titled <- function(file, lines) if (length(lines) > 0) c(heading(file), lines)
  has_scripts <- !is.null(old$script) && !is.null(new$script)
  whole <- if (has_scripts) {
    titled(basename(new$script_path %||% "The script"), diff_lines(old$script, new$script))
  }
  # Files that are compared whole need no part in a patch, which would only repeat that.
  sources <- if (!is.null(old$sources) && !is.null(new$sources)) {
    sort_names(c(names(old$sources), names(new$sources)))
  }
  is_script <- function(paths) {
    ends_so <- function(story) endsWith(story$script_path %||% "", paste0("/", paths))
    (has_scripts & ends_so(old) & ends_so(new))[seq_along(paths)]
  }
  for (path in sources[!is_script(sources)]) {
    lines <- diff_lines(as.character(old$sources[[path]]), as.character(new$sources[[path]]))
    whole <- c(whole, titled(path, lines))
  }
  patches_of <- function(lines) {
    patches <- split_patch(lines)
    patches[!is_script(names(patches)) & !names(patches) %in% sources]
  }
  patches <- list(old = patches_of(old$diff), new = patches_of(new$diff))
  commits <- sub(" .*", "", c(old$commit, new$commit))
  if (length(commits) < 2) {
    return(whole)
  }
  if (commits[[1]] == commits[[2]]) {
    files <- sort_names(c(names(patches$old), names(patches$new), character()))
    diffs <- Map(diff_patches, patches$old[files], patches$new[files])
    return(c(whole, unlist(Map(titled, files, diffs), use.names = FALSE)))
  }
  part <- function(title, patches) if (length(patches) > 0) c(title, unlist(patches))
  between <- if (is_commit(commits[[1]]) && is_commit(commits[[2]])) {
    Find(Negate(is.null), lapply(places, git_diff, commits))
  }
  short <- substr(commits, 1, 10)
  unname(c(
    whole,
    if (is.null(between)) sprintf("For the commits, run: git diff %s %s", short[[1]], short[[2]]),
    part(
      sprintf("From commit %s to %s:", short[[1]], short[[2]]),
      patches_of(split_lines(bytes_as_text(as.raw(between))))
    ),
    if (!identical(patches$old, patches$new)) {
      unlist(Map(part, sprintf("Uncommitted in %s:", c(old$run, new$run)), patches))
    }
  ))
}
