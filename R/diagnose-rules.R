# What the rules of diagnose_logdir() share: the meanings of curves, and the table of findings. The
# rules themselves are in diagnose-losses.R and diagnose-model.R.
#
# The thresholds were chosen on one half of the trainings of bench/diagnosis/, and are stated in
# vignette("watching"). A false alarm is worse than a miss.

advice <- c(
  not_in_optimizer = paste(
    "Give the optimizer all of `model$parameters`, and watch all optimizers.",
    "To freeze a layer on purpose, call `$requires_grad_(FALSE)` on it."
  ),
  no_gradient = paste(
    "Check that `forward()` uses the layer, and that no `$detach()`, `with_no_grad()` or",
    "conversion to R comes between it and the loss."
  ),
  gradients_not_zeroed = "Call `optimizer$zero_grad()` before each `$backward()`.",
  unscaled_inputs = "Give each input a mean of 0 and a standard deviation of 1, as `scale()` does.",
  saturated_units = "Start the layer before it with smaller weights, or normalise its output.",
  exploding_gradients = paste(
    "Start with smaller weights, lower the learning rate, or clip the gradients.",
    "In a regression, scale the targets."
  ),
  updates_too_large = "Lower the learning rate, by 10 times to begin with.",
  dead_units = "Check how the layer's weights and biases start, or lower the learning rate.",
  vanishing_gradients = paste(
    "Use ReLU in place of sigmoid or tanh, start with larger weights,",
    "or add normalisation or residual connections."
  ),
  updates_too_small = "Raise the learning rate, by 100 times to begin with.",
  diverging = "Lower the learning rate, and check the sign of the loss.",
  not_learning = paste(
    "Check that the inputs and targets belong together, and try other learning rates.",
    "A model that works can fit a single batch."
  ),
  non_finite = paste(
    "Lower the learning rate. If that does not help, check the data for missing values, and the",
    "model for a `log()` or a division by 0."
  ),
  overfitting = "Stop early, train on more data, or add dropout or weight decay."
)

# Losses that are played off against each other, or that chase a moving target, need not fall.
contest_words <- paste0(
  "gen|generator|disc|discriminator|critic|adv|adversarial|gan|[dg]|actor|policy|value|",
  "rew|reward|return"
)

# Gives each series the `part` of its training that its run is, and the `name`, `role` and `phase`
# of its metric; its `measure`, such as "loss" for "train/epoch_loss"; and whether it `is_rate`, or
# `is_contest`. It drops the series that no rule looks at.
with_meanings <- function(series) {
  runs <- unique(series$run)
  series$part <- sub(".*/", "", runs)[match(series$run, runs)]
  # A sweep has the same few names again and again.
  ids <- series_ids(list(run = series$part, tag = series$tag))
  distinct <- take(series[c("part", "tag")], !duplicated(ids))
  meanings <- take(find_meanings(distinct$part, distinct$tag), ids)
  is_used <- meanings$role != "other" | meanings$is_rate | meanings$is_contest |
    series$part %in% watched_runs
  take(c(series, meanings), is_used)
}

find_meanings <- function(parts, tags) {
  all_names <- as.character(ifelse(is.na(run_phase(parts)), tags, within_run(parts, tags)))
  names <- unique(all_names)
  words <- metric_words(names)
  has <- function(pattern, words) grepl(whole_words(pattern), words, perl = TRUE)
  filler <- whole_words(paste(c(phase_words, "epoch|batch|step|total|avg|mean"), collapse = "|"))
  role <- metric_role(names)
  meanings <- take(rows = match(all_names, names), list(
    name = names, role = role, phase = metric_phase(names),
    measure = trimws(gsub("[ /]+", " ", gsub(filler, "", words, perl = TRUE))),
    is_rate = has("lr|learning ?rate", words),
    is_contest = role %in% c("loss", "score") & has(contest_words, words)
  ))
  # A name such as "d=64" spells out hyperparameters.
  players <- unique(parts[!grepl("=", parts, fixed = TRUE)])
  players <- players[has(contest_words, metric_words(players))]
  meanings$is_contest <- meanings$is_contest | parts %in% players
  meanings
}

# A table with a row for each of the `curves`, whose charts show the finding.
new_findings <- function(finding, where, step, evidence, curves) {
  columns <- list(
    training = curves$training, finding = finding, where = as.character(where),
    step = as.double(step), evidence = evidence, advice = advice[[finding]],
    chart_run = curves$run, chart_tag = curves$tag
  )
  lapply(columns, rep_len, length(curves$run))
}

# Any of the tables may be NULL.
bind_findings <- function(...) {
  none <- list(training = integer(), run = character(), tag = character())
  bind_tables(c(list(new_findings("diverging", NA, NA, "", none)), Filter(length, list(...))))
}

rounded <- function(x) vapply(signif(x, 3), format_plainly, "")
