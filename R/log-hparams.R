#' Log hyperparameters
#'
#' Makes the default logdir a row in TensorBoard's HParams tab. Call it once, and give each set of
#' hyperparameters its own directory: TensorBoard keeps a directory's first set, and shows no
#' metrics for the directory that it was started on. [with_trial()] sees to both.
#'
#' Numbers, strings and logicals keep their type, and factors become strings. A named list or a
#' one-row data frame is flattened, with `/` between the names. Anything else (a vector, `NULL`,
#' `NA`, `NaN`, `Inf`, a function, any object) is stored as short text. Where that text leaves
#' something out, as of a long vector, an array, a data frame or a list with a class, it ends in a
#' hash of the whole value, so that different values stay different. An environment, such as an R6
#' object, is known only by its class: log the settings in it instead.
#'
#' @param ... Named hyperparameters, or unnamed lists or one-row data frames of them. `!!!` and `:=`
#'   work, as in [log_event()].
#' @param trial_id Directories with the same id are one row, with their metrics averaged. By default
#'   the id follows from the hyperparameters, so repeats of one setting share a row. With `""`,
#'   the directory is a row of its own.
#' @param time_created_secs When the trial began, as `POSIXct` or seconds since 1970.
#' @return `summary_hparams()` returns a summary to pass to [log_event()] without a name.
#'   `log_hparams()` logs it at step 0, and returns what [log_event()] does.
#' @family hyperparameters
#' @examples
#' logdir <- tempfile()
#' with_logdir(file.path(logdir, "first"), {
#'   log_hparams(lr = 0.01, layers = c(64, 32), optimizer = list(name = "adam", amsgrad = TRUE))
#'   log_event(valid = list(loss = 0.3))
#' })
#' read_trials(logdir, metric = "valid/loss")
#'
#' value(summary_hparams(expand.grid(lr = 0.1, activation = "relu")))
#' @export
log_hparams <- function(..., trial_id = NA, time_created_secs = Sys.time()) {
  summary <- summary_hparams(..., trial_id = trial_id, time_created_secs = time_created_secs)
  log_event(summary, step = 0)
}

#' Choose the columns of the HParams tab
#'
#' You rarely need this: without a configuration TensorBoard shows every hyperparameter and metric
#' that it finds. With one it shows only those listed. One configuration rules all the trials that
#' TensorBoard was started on, so log at most one, in the directory above them.
#'
#' @param hparams A list of `hparams_hparam()`.
#' @param metrics A list of `hparams_metric()`.
#' @param time_created_secs When the experiment began, as `POSIXct` or seconds since 1970.
#' @return `summary_hparams_config()` returns a summary to pass to [log_event()] without a name.
#'   `log_hparams_config()` logs it at step 0, and returns what [log_event()] does. The other two
#'   return descriptions of one column each.
#' @family hyperparameters
#' @examples
#' with_logdir(tempfile(), log_hparams_config(
#'   hparams = list(
#'     hparams_hparam("lr", domain = c(min_value = 1e-4, max_value = 0.1)),
#'     hparams_hparam("optimizer", domain = c("adam", "sgd"))
#'   ),
#'   metrics = list(hparams_metric("loss", group = "valid", dataset_type = "validation"))
#' ))
#'
#' value(summary_hparams_config(list(), list(hparams_metric("accuracy"))))$metrics
#' @export
log_hparams_config <- function(hparams, metrics, time_created_secs = Sys.time()) {
  log_event(summary_hparams_config(hparams, metrics, time_created_secs), step = 0)
}
