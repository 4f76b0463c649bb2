test_that("a metric's name tells its role", {
  roles <- list(
    score = c(
      "accuracy", "val_acc", "AUC/test", "episode_reward_mean", "valAccuracy", "top1", "top_5",
      "win_rate", "spearman", "concordance", "elbo", "valacc", "pre@5", "ndcg@10", "r_squared",
      "R.squared", "kappa", "val/mAP", "logLik", "neg_log_loss", "neg_mean_squared_error",
      "losses/explained_variance", "Accuracy/epoch", "rollout/ep_rew_mean", "classif.bacc",
      "spec", "val_spec", "j_index", "val_dice_coef", "true_negatives", "negative_predictive_value",
      "eval_rougeL", "chrF", "pass@1", "hits@10", "val/AP50", "eval_em", "pesq", "si_sdr", "HOTA",
      "silhouette", "NMI", "elpd_loo", "KGE", "sharpe_ratio", "ROC", "reward_fn", "classif.tp"
    ),
    loss = c(
      "loss", "dice_loss", "rmse", "score_error", "neg_log_lik", "mape", "top1_error", "mlogloss",
      "brier_score", "Loss/train", "train_loss_step", "epoch_loss", "valid/l2", "classif.ce",
      "poisson_nloglik", "false_negative_rate", "neg_elbo", "train/value_loss", "valrmse",
      "davies_bouldin_score", "ranked_prob_score", "roc_dist", "val_fp", "false_negatives", "bpc",
      "waic", "hd95", "val/KID", "wape", "TER", "spec_loss"
    ),
    bias = c("msd", "valid/mpe", "regr.pbias", "val_bias"),
    bookkeeping = c(
      "epoch", "lr", "lr-Adam/pg1", "train/learning_rate", "time_this_iter_s", "epoch_time",
      "batch/updates_per_second", "test/rmse_sd", "loss_scale", "grad_l2_norm", "time/fps", "step",
      "reward_coef", "train/weight_change", "valid/constant_baseline", "best_model_kept"
    ),
    other = c(
      "accumulated", "heatmap", "topology", "pre_activation", "value", "gain", "\u00e9", "fc1.bias",
      "fp16_overflow", "spec_augment", "gini_impurity"
    )
  )
  names <- unlist(roles, use.names = FALSE)
  expect_equal(named(metric_role(names), names), named(rep(names(roles), lengths(roles)), names))
  expect_identical(metric_role(character()), character())
})

test_that("a metric's name tells its phase, by whole words", {
  phases <- c(
    "train/value_loss" = "train", "valid/loss" = "valid", val_loss = "valid", valacc = "valid",
    "Loss/Validation" = "valid", "eval/train_loss" = "train", "held_out/rmse" = "valid",
    "valid_0/l2" = "valid", testAcc = "test", dev_f1 = "valid", reward_std_dev = NA,
    value_loss = NA, latest_loss = NA, interval = NA, constraint_loss = NA, loss = NA
  )
  expect_equal(named(metric_phase(names(phases)), names(phases)), phases)
  runs <- c("a/train", "validation", "a/test", "a/test_run_2", "train/a", ".")
  expect_equal(run_phase(runs), c("train", "valid", "test", NA, NA, NA))
})

test_that("validation ranks trials before a test does, and training after both", {
  ordered <- c(
    "valid/loss", "valid/aux_loss", "valid/accuracy", "test/loss", "loss", "train/value_loss",
    "test/error", "valid/gain", "epoch", "val_error"
  )
  share <- c(0.2, 0.2, 0.2, 1, 1, 1, 0.5, 1, 1, 0)
  names <- rev(ordered)
  expect_equal(names[order_metrics(names, metric_role(names), rev(share))], ordered)
})

test_that("the goal comes from the record, then the name, then nearly all curves", {
  goal <- function(...) unname(unlist(choose_goal(...)))
  expect_equal(goal("loss", c(NA, "max"), stop("not needed")), c("max", "record"))
  expect_equal(goal("score", c("min", "max"), stop("not needed")), c("max", "name"))
  expect_equal(goal("other", NA, c(1, 1, 0, 0, 1, 1, -1)), c("max", "curves"))
  expect_equal(goal("bias", NA, 1), c("zero", "name"))
  expect_equal(goal("other", NA, c(-1, 0)), c("min", "curves"))
  expect_equal(goal("other", NA, c(1, 1, -1)), c("min", "none"))
  expect_equal(goal("other", NA, double()), c("min", "none"))
  expect_equal(goal("bookkeeping", NA, 1), c("min", "none"))
  curves <- list(c(5, 1:18, 4), 3:1, 1, c(2, 2), c(1, 2, Inf), c(1, NaN))
  points <- lapply(curves, function(values) as.double(rbind(seq_along(values), 0, values)))
  expect_equal(describe_points(points, rep(TRUE, 6))$trend, c(1, -1, 0, 0, 0, 0))
})

test_that("numbers in names sort by size, however they are written", {
  withr::local_seed(1)
  for (suffix in c("", ",seed=1", "_adam", "/train")) {
    numbers <- sort(unique(signif(rnorm(200) * 10^sample(-7:7, 200, TRUE), sample(4, 200, TRUE))))
    names <- paste0("lr=", sprintf("%.4g", numbers), suffix)
    expect_equal(sort_names(sample(names)), names)
  }
  sorted <- c("", "a\nb", "body.1.2.weight", "body.1.10.weight", "run-2", "run-10", "\u00e92")
  expect_equal(sort_names(rev(sorted)), sorted)
  expect_identical(sort_names(character()), character())
})
