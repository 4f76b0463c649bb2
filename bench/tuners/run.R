# What logging adds to a grid of 50 quick candidates by 10 folds. The profiler tells our processor
# time from the tuner's within one run, which a busy machine does not distort. It needs the R that
# .ci/boosting installs:
#
#   R_LIBS=build/boosting ~/.cache/tfevents/boosting/bin/Rscript bench/tuners/run.R [CANDIDATES]

library(tfevents)
set_default_logdir(tempfile())
set.seed(1)
lgr::get_logger("mlr3")$set_threshold("off")
candidates <- as.integer(c(commandArgs(trailingOnly = TRUE), 50)[[1]])

with_tune <- function(sizes) {
  folds <- rsample::vfold_cv(quakes, 10)
  metrics <- yardstick::metric_set(yardstick::rmse, yardstick::rsq)
  tune::tune_grid(
    parsnip::decision_tree("regression", min_n = tune::tune()), mag ~ ., folds,
    grid = data.frame(min_n = sizes),
    metrics = tune_metrics_tensorboard(metrics, folds)
  )
}

with_mlr3 <- function(sizes) {
  mlr3tuning::tune(
    mlr3tuning::tnr("grid_search"), mlr3::as_task_regr(quakes, "mag"),
    mlr3::lrn("regr.rpart", minsplit = paradox::to_tune(sizes)), mlr3::rsmp("cv", folds = 10),
    callbacks = mlr3_callback_tensorboard()
  )
}

hooks <- "in_sweep|log_predicted_fold|tuning_frames|_mlr3_fold|close_tracker|swap_logdir"
tuners <- list("tune_grid()" = with_tune, "mlr3tuning::tune()" = with_mlr3)
for (name in names(tuners)) {
  suppressMessages(tuners[[name]](2:3)) # loads and compiles
  profile <- tempfile()
  Rprof(profile, interval = 0.01)
  suppressMessages(tuners[[name]](seq_len(candidates) + 1L))
  Rprof(NULL)
  is_ours <- grepl(hooks, readLines(profile)[-1])
  cat(sprintf("%s: %.2f x, from %d samples\n", name, 1 / mean(!is_ours), length(is_ours)))
}
