# The scores of boosted trees as runs and tags, for log_history() and the callbacks alike.

# A list with the tagged values of each of the `sets`. The other arguments are as long as it. Each
# of `values` and `spreads` is one number or a column of them, and `spreads` may be empty. A number
# records its goal where it is known whether `higher_is_better`.
scores_by_set <- function(sets, metrics, values, spreads = NULL, higher_is_better = NA) {
  scores <- named(as.list(values), metrics)
  for (i in which(!is.na(higher_is_better))) {
    goal <- goal_descriptions[[if (higher_is_better[[i]]) "max" else "min"]]
    about <- summary_metadata("scalars", description = goal)
    scores[[i]] <- summary_scalar(scores[[i]], metadata = about)
  }
  if (length(spreads) > 0) {
    scores <- c(scores, named(as.list(spreads), paste0(metrics, "_sd")))
  }
  runs <- vapply(sets, as_run_name, "", arg = "the name of an evaluation set")
  by_set <- split(scores, factor(rep_len(runs, length(scores)), unique(runs)))
  lapply(by_set, function(set) named(set, make.unique(readable_text(names(set)), sep = "_")))
}

as_histories <- function(sets, steps) {
  lapply(sets, function(columns) list(steps = steps, columns = lapply(columns, as_doubles)))
}

stop_no_scores <- function(cure) {
  stop_tfevents("argument", "`data` has recorded no metrics.", cure)
}

lightgbm_histories <- function(model) {
  records <- model$record_evals
  sets <- records[names(records) != "start_iter"]
  metrics <- concatenate(sets)
  if (length(metrics) == 0) {
    stop_no_scores("Train with `valids`, and with `record = TRUE`.")
  }
  rounds <- min(lengths(lapply(metrics, `[[`, "eval")))
  # LightGBM records its own metrics again for each `eval` function.
  column <- function(part) {
    lapply(metrics, function(metric) {
      values <- unlist(metric[[part]])
      copies <- length(values) %/% rounds
      once <- values[seq_len(rounds) * copies]
      if (identical(rep(once, each = copies), values)) once else values
    })
  }
  values <- column("eval")
  spreads <- Filter(length, column("eval_err"))
  scores <- scores_by_set(rep(names(sets), lengths(sets)), names(metrics), values, spreads)
  if (any(lengths(values) != rounds)) {
    stop_tfevents(
      "argument", "The metrics in `data` have different lengths.",
      "Give each metric its own name, or use `lgb_callback_tensorboard()`."
    )
  }
  as_histories(scores, records$start_iter - 1 + seq_len(rounds))
}

xgboost_histories <- function(model) {
  is_cv <- inherits(model, "xgb.cv.synchronous")
  fields <- if (is_cv) model else attributes(model)
  columns <- as.list(fields[["evaluation_log"]])
  steps <- columns[["iter"]]
  columns[["iter"]] <- NULL
  if (length(columns) == 0) {
    stop_no_scores("Train with `evals`, and keep the model with `saveRDS()`, not `xgb.save()`.")
  }
  spreads <- NULL
  if (is_cv) {
    spreads <- columns[endsWith(names(columns), "_std")]
    columns <- columns[endsWith(names(columns), "_mean")]
    names(columns) <- sub("_mean$", "", names(columns))
  }
  sets <- if (is_cv) c("train", "test") else xgboost_sets(names(columns), fields[["call"]])
  as_histories(xgboost_scores(names(columns), sets, columns, spreads), steps)
}

# xgboost calls a score "<set>-<metric>", and its own log has "_" for every "-". So have the tags.
xgboost_scores <- function(names, sets, values, spreads = NULL, maximize = NA) {
  names <- chartr("-", "_", names)
  sets <- sets[order(-nchar(sets))]
  prefixes <- paste0(chartr("-", "_", sets), "_")
  at <- vapply(names, function(name) which(startsWith(name, prefixes))[[1]], 1L)
  metrics <- substring(names, nchar(prefixes[at]) + 1)
  # `maximize` is about the last metric.
  higher_is_better <- ifelse(metrics == metrics[[length(metrics)]], maximize, NA)
  scores_by_set(sets[at], metrics, values, spreads, higher_is_better)
}

# A model does not keep the names of its evaluation sets, but its call may show them. If not, they
# are what comes before one of xgboost's own metrics, or else before the first "_".
xgboost_sets <- function(columns, call) {
  evals <- call[["evals"]]
  sets <- if (is.call(evals) && identical(evals[[1]], quote(list))) setdiff(names(evals), "")
  prefixes <- paste0(chartr("-", "_", as.character(sets)), "_", recycle0 = TRUE)
  unknown <- Filter(function(column) !any(startsWith(column, prefixes)), columns)

  metrics <- c(
    "(poisson|gamma|cox|tweedie|aft)_nloglik", "gamma_deviance", "interval_regression_accuracy",
    "[^_]+"
  )
  metric <- sprintf("_(%s)(@[^_]*)?_?$", paste(metrics, collapse = "|"))
  is_custom <- any(c("custom_metric", "feval") %in% names(call))
  unique(c(sets, sub(if (is_custom) "(?<=.)_.*" else metric, "", unknown, perl = TRUE)))
}
