#' Find out why a training is sick
#'
#' Reads a log and says what is wrong with each training in it: in which layer or metric, from which
#' step, on what evidence, and what to try. You can call it while the training runs. The same
#' findings appear in the Problems tab of [view_logdir()], in [describe_trial()], and in a message
#' at the end of a fit or when you call [unwatch_model()].
#'
#' There are three kinds of finding. `vignette("watching")` gives each rule, and how often they are
#' right.
#'
#' * **Certain faults**, which [luz_callback_tensorboard()] marks in the log as the training begins:
#'   `unregistered_parameters`, `not_in_optimizer`, `no_gradient`, `no_updates`,
#'   `gradients_not_zeroed`, `eval_mode`, `constant_weights`, `missing_activation`, `batch_as_time`,
#'   `broadcast_target`, `extra_activation`, `missing_log_softmax`, `unreachable_targets` and
#'   `sorted_classes`. [watch_model()] finds the first eight in a loop of your own.
#' * **Harm**, from the loss curves of any log, also one that Python wrote: `non_finite`,
#'   `diverging`, `not_learning`, `not_generalising` and `overfitting`. A watcher adds `dead_units`.
#' * **Causes**, which are named only if there is harm: `unscaled_targets`, `unscaled_inputs`,
#'   `shifted_inputs`, `large_weights`, `updates_too_large`, `updates_too_small`, `rate_collapsed`,
#'   `heavy_dropout` and `heavy_weight_decay`. A watcher adds `saturated_units` and
#'   `vanishing_gradients`.
#'
#' One fault often brings on others. For example, a learning rate that is far too high kills units,
#' and then the loss does not fall. You get a row for the cause only, whose evidence gives the harm.
#'
#' No rows does not prove that a training is healthy. For trainings without a finding, the printed
#' result says what could be checked, and what could not.
#'
#' @inheritParams read_scalars
#' @param runs Regular expressions that pick trainings by their names. `NULL` picks all.
#' @return A data frame with a row for each finding, and no rows if there are none. Within a
#'   training, causes come before their effects.
#'
#'   * `run`: the training, such as `"adam"` for the runs `adam/train` and `adam/layers`.
#'   * `finding`: one of the names above.
#'   * `where`: the layer or the metric, or `NA` if the finding is about the whole model.
#'   * `step`: the first step at which the fault shows. It is a step of the curve that shows it,
#'     and so an update or an epoch. For `overfitting`, it is the step to go back to.
#'   * `evidence` and `advice`: what the log shows, and what to try.
#'
#'   Its attribute `"checked"` is a data frame with a row for each training. It has the `run`,
#'   whether the log allowed the checks of the `loss`, the `validation` loss, the `baseline`, the
#'   model's `wiring` and its `layers`, and whether the training `has_findings`.
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, for (epoch in 1:20) {
#'   log_event(
#'     train = list(loss = 1 / epoch), valid = list(loss = 1 / epoch + epoch / 30),
#'     step = epoch
#'   )
#' })
#' diagnose_logdir(logdir)
#' @export
diagnose_logdir <- function(logdir = get_default_logdir(), runs = NULL) {
  if (missing(logdir)) logdir <- logdir_to_read()
  path <- as_existing_path(logdir)
  is_named <- as_matcher(runs)
  wants_run <- if (!is.null(is_named)) {
    structure(function(runs) is_named(training_of(runs)), patterns = attr(is_named, "patterns"))
  }
  index <- read_index(list_event_files(path), wants_run, kinds = "scalar")
  trainings <- training_curves(index$series)
  findings <- find_faults(trainings)
  checked <- what_was_checked(trainings)
  checked$has_findings <- checked$run %in% findings$run
  structure(new_diagnosis(findings), checked = new_data_frame(checked))
}

new_diagnosis <- function(findings) {
  new_data_frame(findings[!startsWith(names(findings), "chart_")], "tfevents_diagnosis")
}

#' @export
print.tfevents_diagnosis <- function(x, ...) {
  checked <- as.list(attr(x, "checked"))
  has_columns <- all(c("run", "finding", "where", "step", "evidence", "advice") %in% names(x))
  is_all_clean <- length(checked) > 0 && !any(checked$has_findings)
  if (!has_columns || (nrow(x) == 0 && !is_all_clean)) {
    return(NextMethod())
  }
  for (run in unique(x$run)) {
    lines <- finding_lines(take(as.list(x), x$run == run))
    writeLines(c(sprintf("Training %s", quoted(run)), strwrap(lines, indent = 2, exdent = 4)))
  }
  if (nrow(x) == 0 || !all(checked$has_findings)) {
    writeLines(clean_bill(take(checked, !checked$has_findings), are_others = nrow(x) > 0))
  }
  invisible(x)
}

finding_lines <- function(findings) {
  sprintf("%s: %s %s", finding_titles(findings), findings$evidence, findings$advice)
}

# Such as 'Dead units in "body.3", from step 20'.
finding_titles <- function(findings) {
  titles <- c(
    non_finite = "NaN or infinite values", not_in_optimizer = "No optimizer",
    diverging = "Divergence", not_learning = "No learning", not_generalising = "No generalisation",
    eval_mode = "Evaluation mode", batch_as_time = "Batch taken for time"
  )[findings$finding]
  words <- sub("^(.)", "\\U\\1", gsub("_", " ", findings$finding), perl = TRUE)
  where <- ifelse(is.na(findings$where), "", paste(" in", quoted(findings$where)))
  steps <- format_step(findings$step)
  sprintf("%s%s, from step %s", ifelse(is.na(titles), words, titles), where, steps)
}

# "adam" for "adam/train".
training_of <- function(runs) {
  distinct <- unique(runs)
  parents <- parent_run(distinct)
  at <- which(is_part_name(distinct) & !is.na(parents))
  replace(distinct, at, parents[at])[match(runs, distinct)]
}

no_findings <- list(
  run = character(), finding = character(), where = character(), step = double(),
  evidence = character(), advice = character(), chart_run = character(), chart_tag = character()
)

# Which findings come from the check of every update, and not from a curve.
is_alarm <- function(findings) startsWith(findings$chart_tag, "found_non_finite")

# A table of the findings of all trainings that these series of an index are of. In each, causes
# come first. One fault brings on others, so of those that can follow from one another, only the
# earliest is kept.
diagnose_series <- function(series) find_faults(training_curves(series))

# The `names` of the trainings, the `curves` that any rule looks at, and their loss_curves().
training_curves <- function(series) {
  series <- take(series, series$kind == "scalar" & !series$gives_way)
  names <- unique(training_of(series$run))
  curves <- with_meanings(series)
  curves$training <- match(training_of(curves$run), names)
  losses <- loss_curves(take(curves, !curves$part %in% watched_runs), length(names))
  is_watcher <- curves$part == "watch" & curves$tag == "gradient_norm"
  is_watched <- seq_along(names) %in% curves$training[is_watcher]
  list(names = names, curves = curves, losses = losses, is_watched = is_watched)
}

find_faults <- function(trainings) {
  harms <- find_harm(trainings$losses)
  # A validation loss that never was good has no step to go back to.
  never_good <- harms$training[harms$finding == "not_generalising"]
  overfit <- find_overfitting(trainings$losses)
  findings <- bind_findings(
    explain_trainings(trainings$curves, harms, describe_pace(trainings$losses)),
    take(overfit, !overfit$training %in% never_good)
  )
  findings <- suggest_watching(findings, trainings$is_watched)
  findings$run <- trainings$names[findings$training]
  rows <- order(match(findings$run, sort_names(findings$run)), method = "radix")
  take(findings[names(no_findings)], rows)
}

suggest_watching <- function(findings, is_watched) {
  is_vague <- findings$finding %in% c("diverging", "not_learning", "updates_too_small")
  at <- is_vague & !is_watched[findings$training]
  findings$advice[at] <- paste(
    findings$advice[at], "With torch, a watcher would tell more: see `?watch_model`."
  )
  findings
}

# The findings of the last training that has this directory as its own.
diagnose_latest <- function(logdir) {
  files <- files_below(logdir)
  files <- take(files, training_of(files$run) == ".")
  index <- suppressWarnings(read_index(files, kinds = "scalar"))
  latest <- index$spans$run[index$spans$training == max(0, index$spans$training)]
  diagnose_series(take(index$series, index$series$run %in% latest))
}
