# The colours and line types of a figure's runs, and the legend that names them.

run_styling <- function(trials = NULL, colour = NULL, dash = TRUE) {
  check_flag(dash)
  if (!is.null(trials) && !(is.data.frame(trials) && is.character(trials[["run"]]))) {
    stop_argument("trials", "a data frame with a column `run`", trials, "Use `read_trials()`.")
  }
  is_known <- is.character(colour) && length(colour) > 0 && all(colour %in% names(trials))
  if (!is.null(colour) && !is_known) {
    stop_argument(
      "colour", "names of columns of `trials`", colour,
      if (is.null(trials)) {
        "Pass `trials = read_trials(logdir)` too."
      } else {
        sprintf("Choose from %s.", list_names(names(trials)))
      }
    )
  }
  list(trials = trials, colour = colour, dash = dash)
}

# The `colours` and `linetypes` of the runs, and their `legend`. The runs of a training share a
# colour. The legend then names each colour once, and `dashes` names each line type.
style_runs <- function(runs, styling) {
  phase <- if (styling$dash) run_phase(resumed_run(runs)) else rep(NA, length(runs))
  linetypes <- 1 + phase_number(phase)
  hues <- ifelse(is.na(phase) | is_overtaken(runs), runs, parent_run(runs))
  if (length(unique(hues)) == 1) {
    hues <- runs
  }
  is_by_column <- !is.null(styling$colour)
  has_dashes <- length(unique(linetypes)) > 1 && (anyDuplicated(hues) > 0 || is_by_column)
  labels <- if (has_dashes) hues else runs

  trial <- trial_of(runs, as.character(styling$trials[["run"]]))
  at <- which(!is.na(trial))
  if (length(at) > 0) {
    shown <- styling$trials[match(unique(trial[at]), styling$trials$run), , drop = FALSE]
    names <- trial_labels(shown, styling$colour)[match(trial[at], shown$run)]
    part <- part_of_trial(labels[at], trial[at])
    is_whole <- part == "." | (is_by_column && has_dashes)
    labels[at] <- ifelse(is_whole, names, paste0(names, "/", part))
    if (is_by_column) hues[at] <- names
  }
  palette <- if (is_by_column) sort_names(hues) else unique(hues)
  list(
    colours = run_colours(length(palette))[match(hues, palette)], linetypes = linetypes,
    legend = new_legend(labels, is_whole = length(at) > 0),
    dashes = if (has_dashes) dash_legend(phase, linetypes)
  )
}

dash_legend <- function(phase, linetypes) {
  by_type <- order(linetypes, is.na(phase))
  runs <- by_type[!duplicated(linetypes[by_type])]
  list(runs = runs, labels = replace(phase[runs], is.na(phase[runs]), "other"))
}

# By the `chosen` columns, or else by the hyperparameters that vary. Trials with the same
# hyperparameters are told apart by a number.
trial_labels <- function(trials, chosen = NULL) {
  if (!is.null(chosen)) {
    return(setting_names(trials[chosen]))
  }
  hparams <- as.list(trials)[c(trial_hparam_names(trials), intersect("code", names(trials)))]
  if (!any(varies(hparams))) {
    return(trials$run)
  }
  labels <- setting_names(hparams[varies(hparams)])
  number <- stats::ave(seq_along(labels), labels, FUN = seq_along)
  ifelse(number == 1, labels, sprintf("%s (%d)", labels, number))
}

# Takes a label for each run, and has one entry for each distinct label: the position of its first
# run in `runs`, and its text in `labels`. Alone, the logdir's own run needs no name.
new_legend <- function(labels, is_whole = FALSE, most = 60) {
  entries <- if (!identical(labels, ".")) sort_names(labels) else character()
  named <- seq_len(min(length(entries), most))
  list(
    runs = match(entries[named], labels), unnamed = length(entries) - length(named),
    labels = (if (is_whole) entries else distinct_parts(entries))[named]
  )
}

# At most `width` characters. The names of hyperparameters give way before their values do:
# "lr=0.1,optimizer=sgd" becomes "lr=0.1,opt=sgd", and at last "0.1,sgd".
fit_labels <- function(labels, width) {
  short <- labels
  for (size in 12:0) {
    if (all(nchar(short) <= width)) break
    name <- sprintf("([\\w.]{%d})[\\w.]+=", size)
    shorter <- gsub(name, if (size > 0) "\\1=" else "", short, perl = TRUE)
    if (length(unique(shorter)) == length(unique(labels))) short <- shorter
  }
  abridge(short, floor(width))
}

# Up to eight are Okabe and Ito's, which colour-blind readers can tell apart. More go round the
# hues, so that similar names get similar colours, with neighbours differing in lightness.
run_colours <- function(count) {
  distinct <- c(
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#333333", "#999999"
  )
  if (count <= length(distinct)) {
    return(distinct[seq_len(count)])
  }
  hues <- 255 + 330 * (seq_len(count) - 1) / count
  grDevices::hcl(hues %% 360, c = 70, l = rep_len(c(40, 70, 55), count))
}
