test_that("checkpoints are linked to their fit, in any order of the callbacks", {
  local_stand_ins()
  local_unchosen_logdir()
  for (lr in c(0.1, 0.01)) {
    callbacks <- list(luz_callback_tensorboard(), luz::luz_callback_model_checkpoint("saved/"))
    module <- luz::set_opt_hparams(stand_in_module(), lr = lr)
    callbacks <- if (lr == 0.1) callbacks else rev(callbacks)
    arguments <- c(callbacks, module = module)
    fitted <- with_trial("logs", list(lr = lr), do.call(fit_stand_in, arguments))
    files <- list_files("logs", paste0("lr=", lr))
    expect_equal(files$step, 2:1)
    expect_equal(readRDS(files$path[[1]])$model, fitted$model$state_dict())
  }
  expect_setequal(list_files("logs")$name, list.files("saved"))
})

test_that("a checkpoint at one path is that of the best epoch, until another fit overwrites it", {
  local_stand_ins()
  local_unchosen_logdir()
  fit <- function(name, ...) {
    scores <- on_hooks(on_train_end = \(ctx) ctx$log_metric("score", c(3, 1, 2)[[ctx$epoch]]))
    best <- luz::luz_callback_model_checkpoint("best.pt", "train_score", save_best_only = TRUE)
    fit_stand_in(luz_callback_tensorboard(file.path("logs", name)), scores, best, epochs = 3, ...)
  }
  fit("a", at_batch(3, 1, function() Sys.setFileTime("best.pt", "2020-01-01")))
  expect_equal(list_files("logs")[c("run", "step")], data.frame(run = "a", step = 2L))
  expect_equal(readRDS(list_files("logs")$path)$epoch, 2)
  fit("b", module = luz::set_opt_hparams(stand_in_module(), lr = 0.01))
  expect_equal(is.na(suppressMessages(list_files("logs"))$path), c(TRUE, FALSE))
})

test_that("the state of a fit that crashed is linked, until the fit has ended", {
  local_stand_ins()
  local_unchosen_logdir()
  fit <- function(crash_in) {
    crash <- at_batch(crash_in, 1, function() stop("crash"))
    resumer <- luz::luz_callback_auto_resume("state.pt")
    fit_stand_in(luz_callback_tensorboard("logs/a"), resumer, crash, epochs = 4)
  }
  expect_error(fit(3), "crash")
  expect_equal(list_files("logs")[c("name", "step")], data.frame(name = "state.pt", step = 2L))
  fit(0)
  expect_equal(nrow(expect_silent(list_files("logs"))), 0)
})
