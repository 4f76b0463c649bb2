# What a metric means: its role, the data that it was measured on, and which end of it is best.
# A metric's name is its tag, after the run that holds it within its trial: "valid/loss".

phase_words <- c(
  valid = "val|valid|validation|eval|evaluation|held ?out|hold ?out|oob|(?<![a-z] )dev",
  test = "test|testing",
  train = "train|training"
)

# Words of a name. `$` marks those that count only at its end, and `^` too those that count only
# alone, as "fn" also stands for a function.
role_words <- lapply(paste, collapse = "|", X = list(
  loss = c(
    "[a-z]*loss", "losses", "m?error", "err", "cost", "regret", "n?r?mse", "r?msle", "rmsd", "mae",
    "(med|md|max)[as]e", "[sw]?mape", "wape", "rmspe", "mase", "mphe", "rae", "r?rse", "s[as]e",
    "^(ae|ape|se|sle)$", "l[12]$", "huber", "hinge", "pinball", "linex", "logcosh",
    # Probabilities and fits
    "nll", "nlpd", "nloglik", "deviance", "b?ce", "mmce", "cross ?entropy", "xent(ropy)?", "ece",
    "[bm]?brier", "c?rps", "ranked prob", "interval score", "(a|b|d|wa|loo)ic", "aicc", "ibs",
    # Classes and clusters
    "fpr", "fnr", "fdr", "fomr", "eer", "^f[pn]$", "false (positive|negative|discovery|omission)",
    "misclass[a-z]*", "miss rate", "fall ?out", "zero one", "roc dist", "selected features",
    "inertia", "davies",
    # Text, speech and images
    "perplexity", "ppl", "bp[bcd]", "bits per", "[wct]er", "edit distance", "mcd", "[fk]id", "fvd",
    "lpips", "hausdorff", "hd95", "chamfer", "epe", "mpjpe", "abs rel"
  ),
  score = c(
    "score", "fitness", "rew", "reward", "return", "(win|success|hit) ?rate", "sharpe", "sortino",
    # Classes and clusters
    "b?acc", "accuracy", "(roc|pr|m)?auc", "roc", "auroc", "aucpr", "auprc?", "precision", "recall",
    "sens", "sensitivity", "^spec$", "specificity", "f1", "f ?(beta|meas|measure|score)", "kap",
    "kappa", "mcc", "matthews", "[pn]pv", "t[pn]r", "true (positive|negative)", "predictive value",
    "^(t[pn]|dor|phi|gpr|one zero)$", "g ?mean", "j index", "youden", "(marked|informed)ness",
    "sedi", "gain capture", "gini(?! impurity)", "detection prevalence", "silhouette", "ari",
    "[an]mi", "rand index", "v measure",
    # Numbers and fits
    "r2", "rsq", "rqr", "r ?squared", "explained variance", "spearmanr?", "srho", "pearsonr?",
    "kendall", "ktau", "corr?", "correlation", "ccc", "iic", "rpd", "rpiq", "nse", "kge",
    "concordance", "c ?index", "royston", "log ?lik(elihood)?", "elbo", "elpd",
    # Rankings, text, speech and images
    "m ?ap", "^a[pr] ?[0-9]*$", "n?dcg", "mrr", "top ?([0-9]+|k)", "(pre|hits?|hr|pass)(?= @)",
    "exact match", "^em$", "(sacre)?bleu", "rouge(l|lsum)?", "meteor", "chr ?f", "cider",
    "bertscore", "pesq", "stoi", "(si)?sdr", "m?iou", "jaccard", "dice", "dsc", "pck", "[mh]ota",
    "psnr", "(ms)?ssim"
  ),
  # A mean of signed errors. The parameter of a layer is a "bias" too.
  bias = "^(p?bias|msd|mpe|mbe)$",
  # These are bookkeeping even beside a loss or a score, as in "loss_scale".
  aside = c(
    "lr", "learning ?rate", "(sd|std|stdev|stddev|std dev|std err|scale|weight)$",
    "(?<!dice |gini |corr |jaccard )coef$", "time$", "runtime", "duration", "elapsed", "sec",
    "second", "fps", "weight change", "constant baseline", "best model kept"
  ),
  bookkeeping = c(
    "epoch", "(time)?step", "iter", "iteration", "time", "timestamp", "norm", "momentum", "memory"
  )
))

# What may stand before a word that counts only alone: a phase, or the type of an mlr3 task.
prefix_pattern <- sprintf("^((%s|classif|regr|sim) )+", paste(phase_words, collapse = "|"))

# "valAccuracy_top1" gives "val accuracy top1". Slashes stay, and `@` is a word.
split_words <- function(names) {
  words <- lower_ascii(gsub("([a-z])([A-Z])|(@)", "\\1 \\2\\3", names, perl = TRUE))
  gsub("^ | $", "", gsub("[^a-z0-9/@]+", " ", words, perl = TRUE), perl = TRUE)
}

# The same, but "valacc" gives "val acc" too.
metric_words <- function(names) {
  known <- paste(role_words$loss, role_words$score, sep = "|")
  joined <- sprintf("(?<![a-z])(val|valid|eval|test|train)(?=(%s)(?![a-z]))", known)
  gsub(joined, "\\1 ", split_words(names), perl = TRUE)
}

whole_words <- function(pattern) sprintf("(?<![a-z])(?:%s)s?(?![a-z])", pattern)

# "loss", "score", "bias" (best at zero), "bookkeeping" (with no best point) or "other".
metric_role <- function(names) {
  role_of <- function(words) {
    words <- sub(prefix_pattern, "", words, perl = TRUE)
    has <- function(pattern) grepl(whole_words(pattern), words, perl = TRUE)
    is_loss <- has(role_words$loss)
    is_negated <- has("neg|(?<!false |true )negative(?! predictive)")
    role <- ifelse(is_loss != is_negated, "loss", "score")
    role[!is_loss & !has(role_words$score)] <- NA
    role[has(role_words$bias)] <- "bias"
    replace(role, has(role_words$aside), "bookkeeping")
  }
  words <- metric_words(names)
  # What comes before the last slash may be only a heading, as in "losses/explained_variance".
  role <- role_of(sub(".*/", "", words))
  role[is.na(role)] <- role_of(words[is.na(role)])
  is_bookkeeping <- grepl(whole_words(role_words$bookkeeping), words, perl = TRUE)
  as.character(ifelse(is.na(role), ifelse(is_bookkeeping, "bookkeeping", "other"), role))
}

# Which dash a curve gets, in a plot and on the board. 0 is none.
phase_number <- function(phases) match(phases, c("valid", "test"), nomatch = 0)

# "train", "valid", "test" or NA. Of several, the last in the name counts.
metric_phase <- function(names) {
  words <- metric_words(names)
  phase <- rep(NA_character_, length(names))
  latest <- integer(length(names))
  for (name in names(phase_words)) {
    found <- regexpr(paste0("^.*", whole_words(phase_words[[name]])), words, perl = TRUE)
    end <- attr(found, "match.length")
    phase[end > latest] <- name
    latest <- pmax(latest, end)
  }
  phase
}

# The same for runs whose own directory is named for its phase and no more, as in "adam/valid".
run_phase <- function(runs) {
  names <- sub(".*/", "", runs, perl = TRUE)
  # Most names in a sweep hold numbers, which no phase does.
  wordy <- unique(names[!grepl("[0-9]", names, perl = TRUE)])
  words <- split_words(wordy)
  phase <- rep(NA_character_, length(words))
  for (name in names(phase_words)) {
    phase[grepl(sprintf("^(%s)$", phase_words[[name]]), words, perl = TRUE)] <- name
  }
  phase[match(names, wordy)]
}

# The run "valid" with the tag "loss" is the same metric as the tag "valid/loss". Gives each series
# the shortest tag that its metric has anywhere, so that they are shown together.
common_tags <- function(metrics, tags) {
  by_length <- order(nchar(tags))
  tags[by_length][match(metrics, metrics[by_length])]
}

# The order in which metrics suit a leaderboard. `share` is the part of the trials that have each.
# A test that only a few trials were put to cannot rank the rest.
order_metrics <- function(names, roles, share) {
  role <- match(roles, c("loss", "score", "bias", "other", "bookkeeping"))
  phase <- match(metric_phase(names), c("valid", "test", NA, "train"))
  is_rare <- share <= 0.5
  phase[phase == 2 & is_rare & any(!is_rare)] <- 5
  order(
    share == 0, pmax(role, 2), phase, is_rare, role, nchar(gsub("[^ /]", "", metric_words(names))),
    match(names, sort_names(names))
  )
}

# An adapter that knows a metric's goal makes this the description of its scalars.
goal_descriptions <- c(
  min = "Lower is better.", max = "Higher is better.", zero = "Closer to zero is better."
)

# What is lowest for the best of the values.
cost_of <- function(values, goal) switch(goal, min = values, max = -values, zero = abs(values))

role_goals <- c(loss = "min", score = "max", bias = "zero")

# The `goal` of one metric, and the `basis` for it. `recorded` and `trends` are those of its curves.
choose_goal <- function(role, recorded, trends) {
  recorded <- unique(recorded[!is.na(recorded)])
  if (length(recorded) == 1) {
    return(list(goal = recorded, basis = "record"))
  }
  if (role %in% names(role_goals)) {
    return(list(goal = role_goals[[role]], basis = "name"))
  }
  drift <- if (role == "other") mean(trends[trends != 0] > 0) else NaN
  if (isTRUE(drift >= 0.8)) {
    list(goal = "max", basis = "curves")
  } else {
    list(goal = "min", basis = if (isTRUE(drift <= 0.2)) "curves" else "none")
  }
}

is_guess <- function(basis) basis %in% c("curves", "none")

# Such as 'Lower "loss" is better, going by its name.'
describe_goal <- function(metric, goal, basis) {
  reason <- switch(basis,
    given = "is better, as `goal` says",
    record = "is better, as the log records",
    name = "is better, going by its name",
    curves = paste("is taken to be better, as its curves", if (goal == "max") "rise" else "fall"),
    none = "is taken to be better, as neither its name nor its curves tell"
  )
  end <- c(min = "Lower", max = "Higher", zero = "Closer to zero,")[[goal]]
  sprintf("%s %s %s.", end, quoted(metric), reason)
}

# The lines under a leaderboard.
describe_ranking <- function(ranking) {
  is_of_training <- identical(metric_phase(ranking$metric), "train")
  c(
    describe_goal(ranking$metric, ranking$goal, ranking$basis),
    if (is_of_training) "It is a training metric, so trials that overfit the most may come first."
  )
}
