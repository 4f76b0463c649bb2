# Calls the hooks as mlr3torch's training loop does, for two epochs of two batches.
train_with_hooks <- function(logdir = NULL, fails = FALSE) {
  measures <- list(list(id = "classif.ce", minimize = TRUE), list(id = "odd", minimize = FALSE))
  ctx <- list2env(list(
    learner = list(id = "mlp", param_set = list(values = list(epochs = 2, activation = identity))),
    measures_valid = measures
  ))
  self <- list2env(list(ctx = ctx))
  hooks <- mlr3torch_hooks(logdir, root_finder(logdir), watch = NULL, record = TRUE)
  enclosure <- list2env(list(self = self), parent = environment(hooks[[1]]))
  hooks <- lapply(hooks, `environment<-`, enclosure)
  on.exit(hooks$on_exit())
  suppressMessages(hooks$on_begin())
  for (epoch in 1:2) {
    for (loss in c(2, 4) / epoch) {
      ctx$last_loss <- loss
      hooks$on_batch_end()
    }
    ctx$epoch <- epoch
    ctx$last_scores_valid <- list(classif.ce = 0.5 / epoch, odd = 1 / epoch)
    hooks$on_epoch_end()
    if (fails) stop("out of memory")
  }
}

test_that("alone, each training is a trial with its curves, hyperparameters and status", {
  logdir <- local_test_logdir()
  train_with_hooks()
  expect_error(train_with_hooks(fails = TRUE), "out of memory")
  expect_identical(get_default_logdir(), logdir)
  trials <- read_trials(logdir, "valid/odd")
  expect_equal(
    as.data.frame(trials)[c("status", "learner", "epochs", "best")],
    data.frame(status = c("success", "failure"), learner = "mlp", epochs = 2, best = 1)
  )
  expect_curve(file.path(logdir, trials$run[[1]]), "train", "loss", c(3, 1.5))
  expect_length(curve_of(file.path(logdir, trials$run[[1]]), "train", "epoch_seconds"), 2)
  failed <- describe_trial(logdir, trials$run[[2]])
  expect_equal(failed$error, "R's last error: out of memory")
  expect_contains(failed$gaps, "conditions")
  expect_contains(names(failed$packages), "tfevents")
})

test_that("in a trial the curves are the trial's, also if both were given one logdir", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(k = 1), train_with_hooks())
  with_trial(logdir, list(k = 2), train_with_hooks(logdir))
  trials <- read_trials(logdir, "valid/classif.ce")
  expect_equal(as.list(trials)[c("run", "best")], list(run = c("k=1", "k=2"), best = c(0.25, 0.25)))
})

test_that("mlr3torch's own callback gives a trial its curves, and other code does not", {
  root <- local_test_logdir()
  log_as <- function(package, path) {
    home <- structure(list2env(list(.packageName = package, path = path)), name = package)
    evalq(for (epoch in 1:2) with_logdir(path, log_event(valid.ce = 1 / epoch, step = epoch)), home)
  }
  for (package in c("mlr3torch", "other")) {
    path <- withr::local_tempfile()
    with_trial(root, list(), log_as(package, path), name = package, record = FALSE)
    expect_equal(read_scalars(path)$value, c(1, 0.5))
  }
  expect_equal(read_scalars(root)$run, rep("mlr3torch", 2))
  expect_curve(root, "mlr3torch", "valid.ce", c(1, 0.5))
})

test_that("a failure to log gives one warning", {
  blocked <- file.path(withr::local_tempfile(lines = ""), "logs")
  expect_length(capture_warnings(train_with_hooks(blocked)), 1)
})
