test_that("a trial's story prints, and bad names are refused", {
  logdir <- local_test_logdir()
  offstage(try(silent = TRUE, with_trial(logdir, list(lr = 0.1, opt = "adam"), name = "a", {
    cat(1:30, sep = "\n")
    (function() stop("The loss is \033]0;NaN"))()
  })))
  annotate_trials(logdir, "a", note = "Too fast", labels = c("x", "y"))
  trial <- describe_trial(logdir, "a")
  expect_equal(names(trial)[1:12], c(
    "hparams", "status", "error", "traceback", "console", "script", "commit", "diff", "packages",
    "usage", "note", "labels"
  ))
  expect_equal(trial$hparams, list(lr = 0.1, opt = "adam"))
  printed <- capture_output(print(trial))
  parts <- c("lr = 0.1, opt = adam", "failure", "of CPU", "x, y", "Too fast", "2. stop", "of 31")
  for (part in parts) expect_match(printed, part, fixed = TRUE)
  expect_no_match(printed, "\033")
  expect_equal(describe_trial(file.path(logdir, "a"), ".")[1:12], trial[1:12])
  expect_refused(describe_trial(logdir, "b"), '"b".*Choose from "a"')
  expect_refused(describe_trial(logdir, c("a", "a")), "`run`")
  expect_refused(compare_trials(logdir, c("a", "a")), "two or more")
  expect_output(print(describe_trial(fixture("torch"), "trial1")), "opt = sgd")
})

test_that("a trial's story has its own findings, and no other trial's", {
  logdir <- local_test_logdir()
  fit <- function(rise) {
    for (i in 1:20) {
      log_event(train = list(loss = 1 / i), valid = list(loss = 1 / i + rise * i), step = i)
    }
  }
  with_trial(logdir, list(), name = "sick", fit(1 / 30))
  with_trial(logdir, list(), name = "well", {
    fit(0)
    with_trial(get_default_logdir(), list(), name = "inner", fit(1 / 30))
    fit(1 / 30)
  })
  all <- diagnose_logdir(logdir)
  expect_setequal(all$run, c("sick", "well/inner", "well (2)"))
  for (run in all$run) {
    rows <- as.list(all[all$run == run, ])
    expect_equal(as.list(describe_trial(logdir, run)$findings), rows[names(all)])
  }
  expect_output(print(describe_trial(logdir, "sick")), "Problems:\n  Overfitting")
  expect_equal(nrow(describe_trial(logdir, "well")$findings), 0)
  expect_no_match(capture_output(print(describe_trial(logdir, "well"))), "Problems")
})

test_that("with no arguments it tells of the latest trial, with its scores and files", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  expect_refused(describe_trial(), "no trials")
  write_lines("weights", model <- withr::local_tempfile())
  for (name in c("z", "b")) {
    with_trial(logdir, list(), name = name, {
      for (i in 1:3) log_event(valid = list(loss = c(3, 1, 2)[[i]]), size = i, step = i)
      log_file(model, "model", step = 2)
      expect_equal(describe_trial()$run, name)
    })
  }
  trial <- describe_trial()
  expect_equal(trial$scores, data.frame(
    metric = c("size", "valid/loss"), best = c(NA, 1), best_step = c(NA, 2), last = c(3, 2)
  ))
  expect_equal(trial$files, list_files(logdir, "b"))
  printed <- capture_output(print(trial))
  expect_match(printed, "valid/loss 2 (best 1, at step 2)", fixed = TRUE)
  expect_match(printed, "Files:\n  model (8 B, step 2)", fixed = TRUE)
  expect_equal(describe_trial(logdir, read_trials(logdir)[2, ])$run, "z")
})

test_that("a trial on another machine is running while it keeps its pace", {
  logdir <- local_test_logdir()
  cases <- list(quick = c(1, 60), quiet = c(1, 600), slow = c(3600, 7200), dead = c(3600, 20000))
  for (name in names(cases)) {
    with_logdir(file.path(logdir, name), {
      times <- now() - cases[[name]][[2]] - 3:0 * cases[[name]][[1]]
      log_event(session_start_summary(list(), time = times[[1]]), step = 0, .wall_time = times[[1]])
      log_curve("loss", 1:3, times[-1])
    })
    pretend_writer(file.path(logdir, name), "another-machine.1.0")
  }
  runs <- list_runs(logdir)
  expect_setequal(runs$run[runs$state == "running"], c("quick", "slow"))
  since <- format(runs$last_write[runs$run == "dead"], "%Y-%m-%d %H:%M:%S")
  expect_output(print(describe_trial(logdir, "dead")), paste("unknown, silent since", since))
  expect_equal(unique(list_runs(copy_logdir(logdir, withr::local_tempdir()))$state), "unknown")
})
