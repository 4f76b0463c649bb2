# What the rules of diagnose_logdir() share: their words, the meanings of curves, and the table of
# findings. The rules themselves are in diagnose-losses.R and diagnose-model.R, and those that run
# during a training in watch-wiring.R, watch-pass.R and watch-batch.R.

# Faults that are certain, in the order in which they are listed. A training marks each in its log
# with a number, which stands for `%s` here.
certain_evidence <- c(
  no_updates = "`optimizer$step()` was not called in a whole epoch, and no weight changed.",
  gradients_not_zeroed = "Each gradient is added to that of the update before.",
  eval_mode = "The model is updated in evaluation mode, so dropout and batch norm do not train.",
  constant_weights = "All weights of each layer start at one value, so its units can't differ.",
  missing_activation = "%s linear layers feed each other directly, and can do no more than one.",
  batch_as_time = "A layer with `batch_first = FALSE` takes a batch's %s examples for time steps.",
  broadcast_target = paste(
    "Of the output and the target, one has the shape [n] and the other [n, 1].",
    "So the loss compares each output with all %s targets of its batch."
  ),
  extra_activation = paste(
    "The model ends in a softmax, a sigmoid or another activation function,",
    "but the loss applies its own."
  ),
  missing_log_softmax = "The loss takes log-probabilities, and the model's outputs are not.",
  unreachable_targets = "%s%% of a batch's targets are beyond the range of the last activation.",
  sorted_classes = "The training examples come sorted by class, so most batches have only one."
)

# The same for faults of parameters, whose names stand for `%s`.
parameter_evidence <- c(
  unregistered_parameters = "torch does not see the parameters in %s, so they are not trained.",
  not_in_optimizer = "No optimizer holds these parameters, so they are not trained: %s.",
  no_gradient = "The loss gave no gradient to these parameters, so they are not trained: %s."
)

# The same for what may be harmless, and is a finding only if the loss shows harm.
suspect_evidence <- c(
  unscaled_targets = "The targets have a root mean square of %s.",
  unscaled_inputs = "The input of the first layer has a root mean square of %s.",
  large_weights = "The weights start so large that a typical layer multiplies its input by %s.",
  shifted_inputs = "The inputs for validation are %s times as large as those for training.",
  heavy_dropout = "Dropout sets %s%% of a layer's outputs to 0.",
  heavy_weight_decay = "The weight decay is %s."
)

fault_evidence <- function(finding, value) {
  template <- c(certain_evidence, parameter_evidence, suspect_evidence)[[finding]]
  shown <- if (is.character(value)) enumerate(quoted(value)) else rounded(value)
  if (grepl("%s", template, fixed = TRUE)) sprintf(template, shown) else template
}

advice <- c(
  no_updates = "Call `optimizer$step()` after `$backward()`.",
  gradients_not_zeroed = "Call `optimizer$zero_grad()` before each `$backward()`.",
  eval_mode = "Call `model$train()` again after each evaluation.",
  constant_weights = "Start the weights at random, as torch does by default.",
  missing_activation = "Put an activation function, such as `nn_relu()`, between the layers.",
  batch_as_time = "Make the layer with `batch_first = TRUE`.",
  broadcast_target = "Give both the same shape, as with `$squeeze(2)` or `$unsqueeze(2)`.",
  extra_activation = "Remove it from the model: this loss takes the raw scores.",
  missing_log_softmax = "Use the cross entropy, or end the model in `nnf_log_softmax(x, dim = 2)`.",
  unreachable_targets = "Remove the last activation, or scale the targets into its range.",
  sorted_classes = "Make the data loader with `shuffle = TRUE`.",
  unregistered_parameters = paste(
    "Keep layers in an `nn_module_list()` in place of a `list()`,",
    "and wrap a tensor in `nn_parameter()`."
  ),
  not_in_optimizer = paste(
    "Give the optimizer all of `model$parameters`, and watch all optimizers.",
    "To freeze a layer on purpose, call `$requires_grad_(FALSE)` on it."
  ),
  no_gradient = paste(
    "Check that `forward()` uses the layer; that no `$detach()`, `with_no_grad()` or conversion to",
    "R comes between it and the loss; and that `$backward()` comes just before the step."
  ),
  unscaled_targets = "Give the targets a mean of 0 and a standard deviation of 1.",
  unscaled_inputs = "Give each input a mean of 0 and a standard deviation of 1, as `scale()` does.",
  large_weights = "Keep torch's own start, or use one such as `nn_init_kaiming_normal_()`.",
  shifted_inputs = "Prepare both alike, with the means and deviations of the training data.",
  heavy_dropout = "`p` is the part that is dropped. Try 0.1 to 0.5.",
  heavy_weight_decay = "Lower it, by 100 times to begin with.",
  rate_collapsed = paste(
    "Step the scheduler once an epoch if it counts epochs, and not at each batch.",
    "Or else let it decay more slowly."
  ),
  updates_too_large = "Lower the learning rate, by 10 times to begin with.",
  dead_units = "Check how the layer's weights and biases start, or lower the learning rate.",
  saturated_units = "Start the layer before it with smaller weights, or normalise its output.",
  vanishing_gradients = paste(
    "Use ReLU in place of sigmoid or tanh, start with larger weights,",
    "or add normalisation or residual connections."
  ),
  updates_too_small = "Raise the learning rate, by 10 times to begin with, or train for longer.",
  non_finite = paste(
    "Lower the learning rate. If that does not help, check the data for missing values, and the",
    "model for a `log()` or a division by 0."
  ),
  diverging = "Lower the learning rate, and check the sign of the loss.",
  not_learning = paste(
    "Check that the inputs and targets belong together, and try other learning rates.",
    "A model that works can fit a single batch."
  ),
  not_generalising = paste(
    "Check that the inputs and targets belong together, and that the validation data is prepared",
    "as the training data is. If so, train on more data or make the model smaller."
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
    series$part %in% watched_runs | series$tag %in% c(luz_tags, "epoch_seconds")
  take(c(series, meanings), is_used)
}

find_meanings <- function(parts, tags) {
  all_names <- as.character(ifelse(is.na(run_phase(parts)), tags, within_run(parts, tags)))
  names <- unique(all_names)
  words <- metric_words(names)
  has <- function(pattern, words) grepl(whole_words(pattern), words, perl = TRUE)
  filler <- whole_words(paste(c(phase_words, "epoch|batch|step|total|avg|mean|on"), collapse = "|"))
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

# Of these tables of findings, the first row of each training.
first_findings <- function(...) {
  findings <- bind_findings(...)
  take(findings, !duplicated(findings$training))
}

rounded <- function(x) vapply(signif(x, 3), format_plainly, "")
