#' Summarise a classifier's precision and recall
#'
#' Counts true and false positives and negatives at evenly spaced thresholds from 0 to 1, for
#' TensorBoard's PR Curves tab. A case is predicted to be positive where its score is at least the
#' threshold. Precision or recall is 0 where it would be 0 / 0.
#'
#' @param labels The truth: logical, 0 and 1, or a factor with two levels. `TRUE`, 1 and the
#'   **second** level are positive, as in [stats::glm()]. For yardstick's convention, where it is
#'   the first, pass `labels == levels(labels)[1]`.
#' @param predictions For each case, the score of the positive class, from 0 to 1.
#' @param num_thresholds The number of thresholds, from 2 to 100,000.
#' @param weights How much each case counts, or one number for all. `NULL` is 1.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' fit <- glm(am ~ wt, binomial, mtcars)
#' curve <- summary_pr_curve(mtcars$am, fitted(fit), num_thresholds = 5)
#' value(curve)
#' with_logdir(tempfile(), log_event(manual = curve))
#' @export
summary_pr_curve <- function(labels, predictions, ..., num_thresholds = 127, weights = NULL,
                             metadata = NULL, tag = NA) {
  check_dots_empty(...)
  check_number(num_thresholds, 2, limit("buckets"), whole = TRUE)
  cases <- as_cases(labels, predictions, weights)
  curve <- .Call(ffi_pr_curve, cases$labels, cases$predictions, cases$weights, num_thresholds)
  if (curve$fault > 0) {
    stop_bad_case(cases, names(cases)[[curve$fault]], curve$cases + 1)
  }
  if (!fits_float32(curve$table)) {
    stop_tfevents("argument", "`weights` add up to more than 32 bits can hold.", "Scale them down.")
  }
  new_summary(
    "pr_curves", metadata, tag,
    payload = encode_tensor(curve$table, "float32"),
    content = encode_message("PrCurvePluginData", list(num_thresholds = num_thresholds))
  )
}

as_cases <- function(labels, predictions, weights) {
  cases <- lapply(list(labels = labels, predictions = predictions), from_torch)
  cases$weights <- from_torch(weights)
  if (is.factor(labels) && nlevels(labels) != 2) {
    stop_tfevents(
      "argument", sprintf("`labels` must have two levels, not %d.", nlevels(labels)),
      'Compare it with the positive one, as in `labels == "cat"`.'
    )
  }
  for (arg in setdiff(names(cases), if (is.factor(labels)) "labels")) {
    if (!is_numbers(cases[[arg]])) {
      stop_argument(arg, case_requirements[[arg]], cases[[arg]])
    }
  }
  if (length(cases$weights) == 1) {
    cases$weights <- rep(cases$weights, length(cases$labels))
  }
  cure <- "Give one of each for every case, with the scores of the positive class only."
  check_same_size(lengths(cases), cure)
  cases
}

case_requirements <- c(
  labels = "logical, 0 and 1, or a factor with two levels",
  predictions = "numbers from 0 to 1",
  weights = "finite numbers of at least 0"
)

stop_bad_case <- function(cases, arg, position) {
  found <- cases[[arg]][position]
  stop_tfevents(
    "argument",
    sprintf(
      "`%s` must be %s, but element %s is %s.", arg, case_requirements[[arg]],
      format_count(position), format_exactly(found)
    ),
    if (is.na(found)) "Leave out the cases that have an NA.",
    if (!is.na(found) && arg == "predictions") "Turn logits into probabilities with `plogis()`."
  )
}

pr_curve_value <- function(payload) {
  table <- decode_tensor(payload)
  rows <- c("tp", "fp", "tn", "fn", "precision", "recall")
  if (!is.numeric(table) || !is.matrix(table) || nrow(table) != length(rows)) {
    stop_undecodable("PR curve", "not a table of six rows")
  }
  columns <- lapply(seq_along(rows), function(i) as.double(table[i, ]))
  names(columns) <- rows
  thresholds <- (seq_len(ncol(table)) - 1) / max(ncol(table) - 1, 1)
  new_data_frame(c(list(threshold = thresholds), columns))
}
