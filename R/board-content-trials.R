# What the page knows of trials.

trials_content <- function(board) {
  column <- function(name, values) {
    if (is.numeric(values)) {
      list(name = name, numbers = pack_numbers(values), missing = I(which(is_missing(values)) - 1))
    } else {
      list(name = name, strings = as_strings(values))
    }
  }
  trials <- board$trials
  runs <- as.character(trials$run)
  hparams <- remember(board, "hparams", trials$hparams, hparam_columns(trials$hparams))
  has_trials <- holds_trials(trials)
  is_wrapper <- has_trials & is.na(trials$last_step)
  is_varied <- varies(take(hparams, !is.na(trials$record) & !is_wrapper))
  settings <- trial_settings(board)
  folds <- hparams[marks_repeats(hparams) & grepl("fold", names(hparams), ignore.case = TRUE)]
  list(
    run = I(runs), short = I(distinct_parts(runs)),
    state = as_strings(replace(trials$state, trials$was_killed, "killed")),
    error = as_strings(trials$error), setting = I(settings$id), settingCode = I(settings$code),
    weight = pack_numbers(settings$weight),
    code = as_strings(replace(trials$code, rep(!code_varies(trials), length(runs)), NA)),
    isFold = I(Reduce(`|`, lapply(folds, Negate(is.na)), logical(length(runs)))),
    started = pack_numbers(trials$started), duration = pack_numbers(trials$duration),
    hasFailed = I(has_failed(trials)), isUnderWay = I(is_under_way(trials)),
    hasRecord = I(!is.na(trials$record)), holdsTrials = I(has_trials),
    note = as_strings(trials$note), labels = as_strings(trials$labels),
    varied = as_strings(names(hparams)[is_varied]),
    settingNames = as_strings(intersect(names(hparams)[is_varied], settings$names)),
    hparams = unname(Map(column, names(hparams), hparams))
  )
}

# The settings of summarise_trials(), and the `names` of their hyperparameters. Each trial has the
# `id` of its setting, its `weight` in that, and its `code` where that parts it from another.
trial_settings <- function(board) {
  trials <- c(board$trials[c("run", "hparams", "code")], counts = FALSE, is_later_fold = FALSE)
  remember(board, "settings", trials, {
    found <- suppressMessages(find_settings(trials, over = NULL))
    id <- found$trials$setting
    alike <- row_ids(found$hparams, length(id))
    is_parted <- alike %in% alike[id != id[match(alike, alike)]]
    code <- replace(paste(trials$code), !is_parted, NA)
    list(id = id, weight = found$trials$weight, code = code, names = names(found$hparams))
  })
}

# The details of the trial at a position. Its `texts` have at `most` so many bytes each.
details_content <- function(board, at, most = most_in_text) {
  story <- trial_story(take(board$trials, at))
  facts <- story_facts(story)
  session <- match(TRUE, board$spans$is_session_info & board$spans$run == story$run)
  texts <- list(
    Output = story$console, Traceback = story$traceback, Script = story$script,
    Changes = story$diff, Packages = paste(names(story$packages), story$packages),
    Session = if (!is.na(session)) row_text(first_values(take(board$spans, session)))
  )
  texts <- vapply(lapply(Filter(length, texts), paste, collapse = "\n"), both_ends, "", most)
  pairs <- function(x) cbind(names(x), unname(x))
  list(facts = pairs(facts), texts = if (length(texts) > 0) pairs(texts) else list())
}

# The files of the trial at a position, as list_files() gives them. Only the live page has them.
files_content <- function(board, at, most = 200) {
  files <- checked_files(find_files(board$logdir, board$spans, board$trials$run[[at]]))
  first <- utils::head(files, most)
  list(
    name = as_strings(first$name),
    path = as_strings(replace(readable_text(first$path), is.na(first$path), NA)),
    step = I(first$step), size = as_strings(vapply(first$bytes, format_bytes, "")),
    count = nrow(files)
  )
}

# How the code of the trials at two positions differs.
comparison_content <- function(board, at) {
  stories <- lapply(split_rows(take(board$trials, at), 1:2), trial_story)
  rows <- Filter(function(row) length(unique(row)) > 1, code_rows(stories))
  list(
    rows = unname(Map(c, names(rows), lapply(rows, unname))),
    diff = as_strings(code_diff(stories[[2]], stories[[1]], board$logdir))
  )
}
