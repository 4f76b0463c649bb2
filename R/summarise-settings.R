# Which trials make a setting: those that differ only in their seed or fold, and ran the same code
# wherever the seed is the same.

# Adds to the trials the number of their `setting`, and their `weight` in its mean. Also returns:
# - `hparams`, the columns that tell the settings apart, and `code` if that varies;
# - whether each trial's setting `lacks_folds`. A race drops candidates early, and their few folds
#   may have been the easy ones.
find_settings <- function(trials, over) {
  hparams <- hparam_columns(trials$hparams)
  kept <- setting_columns(hparams, over)
  averaged <- hparams[!names(hparams) %in% names(kept)]
  code <- if (code_varies(trials)) list(code = code_of_settings(trials, hparams, kept))
  inform_about(
    trials$run[grep(",", code$code, fixed = TRUE)], "code",
    "The code differs between trials that are averaged: %s.",
    "To see what changed, use `compare_trials()`."
  )
  if (length(averaged) > 0) {
    inform_repeats(trials, hparams)
  }
  trials$setting <- row_ids(c(kept, code), length(trials$run))
  weights <- if (is.numeric(averaged[["fold_weight"]])) averaged[["fold_weight"]] else 1
  trials$weight <- rep_len(replace(weights, is.na(weights), 1), length(trials$run))
  folds <- if ("fold" %in% names(averaged) && is.numeric(kept[["folds"]])) kept[["folds"]] else NA
  lacks_folds <- (tabulate(trials$setting)[trials$setting] < folds) %in% TRUE
  list(trials = trials, hparams = kept, code = code, lacks_folds = lacks_folds)
}

# The hyperparameters that are not averaged `over`.
setting_columns <- function(hparams, over) {
  over <- if (is.null(over)) names(hparams)[marks_repeats(hparams)] else as_utf8(over, "over")
  unknown <- setdiff(over, names(hparams))
  if (length(unknown) > 0 && length(hparams) > 0) {
    stop_tfevents(
      "argument",
      sprintf("No trial has the hyperparameter %s, which `over` names.", list_names(unknown)),
      sprintf("To summarise over another, choose from %s.", list_names(names(hparams)))
    )
  }
  is_weight <- names(hparams) == "fold_weight" & "fold" %in% over
  hparams[!names(hparams) %in% over & !is_weight]
}

# For each trial, the versions of the code that its setting ran. If any two trials of a setting
# differ in their code alone, each version is a setting of its own.
code_of_settings <- function(trials, hparams, settings) {
  count <- length(trials$code)
  setting <- row_ids(settings, count)
  twins <- row_ids(hparams, count)
  version <- match(trials$code, trials$code)
  is_split <- setting %in% setting[version != version[match(twins, twins)]]
  is_mixed <- !is_split & setting %in% setting[version != version[match(setting, setting)]]
  versions <- stats::ave(trials$code, setting, FUN = function(code) toString(unique(code)))
  ifelse(is_mixed, versions, trials$code)
}

inform_repeats <- function(trials, hparams) {
  rows <- which(trials$counts & !trials$is_later_fold)
  is_repeat <- duplicated(row_ids(take(c(hparams, trials["code"]), rows)))
  inform_about(
    trials$run[rows[is_repeat]], "repeats",
    "These trials repeat all the hyperparameters of another: %s.",
    "Each counts in `n`, so intervals may be too narrow.",
    "To leave out a rerun, use `annotate_trials(archived = TRUE)`."
  )
}
