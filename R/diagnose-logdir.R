#' Find out why a training is sick
#'
#' Reads a log and says what is wrong with each training in it: in which layer or metric, from which
#' step, on what evidence, and what to try. You can call it while the training runs. The same
#' findings appear in the Problems tab of [view_logdir()], in [describe_trial()], and in a message
#' at the end of a fit or when you call [unwatch_model()].
#'
#' From the loss curves of any log, also one that Python wrote, it finds `non_finite`, `diverging`,
#' `overfitting` and `not_learning`.
#'
#' If the model was [watched][watch_model], it also finds `not_in_optimizer`, `no_gradient`,
#' `gradients_not_zeroed`, `unscaled_inputs`, `saturated_units`, `dead_units`,
#' `exploding_gradients`, `vanishing_gradients`, `updates_too_large` and `updates_too_small`.
#'
#' One fault often brings on others. For example, dead units starve the layers before them of
#' gradients, and then the loss does not fall. You get a row for the dead units only.
#'
#' The rules would rather miss a fault than raise a false alarm, so no rows does not prove that a
#' training is healthy. `vignette("watching")` gives each rule, and how often they are right.
#'
#' @inheritParams read_scalars
#' @param runs Regular expressions that pick trainings by their names. `NULL` picks all.
#' @return A data frame with a row for each finding, and no rows if there are none. Within a
#'   training, causes come before their effects.
#'
#'   * `run`: the training, such as `"adam"` for the runs `adam/train` and `adam/layers`.
#'   * `finding`: one of the names above.
#'   * `where`: the layer or the metric, or `NA` if the finding is about the whole model.
#'   * `step`: the first step at which the fault shows. For a layer or the whole model, it counts
#'     updates. For `overfitting`, it is the step to go back to.
#'   * `evidence` and `advice`: what the log shows, and what to try.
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
  new_diagnosis(diagnose_series(index$series))
}

new_diagnosis <- function(findings) {
  new_data_frame(findings[!startsWith(names(findings), "chart_")], "tfevents_diagnosis")
}

#' @export
print.tfevents_diagnosis <- function(x, ...) {
  if (!all(c("run", "finding", "where", "step", "evidence", "advice") %in% names(x))) {
    return(NextMethod())
  }
  if (nrow(x) == 0) {
    writeLines("Found nothing wrong.")
  }
  for (run in unique(x$run)) {
    lines <- finding_lines(take(as.list(x), x$run == run))
    writeLines(c(sprintf("Training %s", quoted(run)), strwrap(lines, indent = 2, exdent = 4)))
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
    diverging = "Divergence", not_learning = "No learning"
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
diagnose_series <- function(series) {
  curves <- with_meanings(take(series, series$kind == "scalar" & !series$gives_way))
  trainings <- training_of(curves$run)
  names <- unique(trainings)
  curves$training <- match(trainings, names)
  is_watched <- curves$part %in% watched_runs
  in_models <- diagnose_models(take(curves, is_watched))
  losses <- loss_curves(take(curves, !is_watched), length(names))

  findings <- bind_findings(
    in_models$wiring,
    first_findings(in_models$cause, find_divergence(losses), in_models$growth),
    first_findings(in_models$alarm, find_non_finite_loss(losses)),
    find_overfitting(losses)
  )
  flat <- find_no_learning(losses)
  findings <- bind_findings(findings, take(flat, !flat$training %in% findings$training))
  findings$run <- names[findings$training]
  rows <- order(match(findings$run, sort_names(findings$run)), method = "radix")
  take(findings[names(no_findings)], rows)
}

# Of these tables of findings, the first row of each training.
first_findings <- function(...) {
  findings <- bind_findings(...)
  take(findings, !duplicated(findings$training))
}

# The findings of the last training that has this directory as its own.
diagnose_latest <- function(logdir) {
  files <- files_below(logdir)
  files <- take(files, training_of(files$run) == ".")
  index <- suppressWarnings(read_index(files, kinds = "scalar"))
  latest <- index$spans$run[index$spans$training == max(0, index$spans$training)]
  diagnose_series(take(index$series, index$series$run %in% latest))
}
