# Logs the loss of each of the `steps`, and then fails if it `crashes`.
train_steps <- function(steps, crashes = FALSE) {
  for (step in steps) log_event(valid = list(loss = abs(step - 3) + 1), step = step)
  if (crashes) stop("preempted")
}

attempt_trial <- function(...) suppressMessages(try(with_trial(...), silent = TRUE))

test_that("`resume = TRUE` goes on in the latest trial of its hyperparameters that is not done", {
  logdir <- local_test_logdir()
  hparams <- list(lr = 0.1, depth = 2L)
  attempt_trial(logdir, hparams, train_steps(1:2, TRUE), "older")
  attempt_trial(logdir, hparams, train_steps(1:5, TRUE), "wanted")
  attempt_trial(logdir, hparams, train_steps(1:2), "done")
  attempt_trial(logdir, hparams, train_steps(1:2, TRUE), "junk")
  attempt_trial(logdir, c(hparams, more = 1), train_steps(1:2, TRUE), "more")
  attempt_trial(logdir, list(lr = 0.2, depth = 2), train_steps(1:2, TRUE), "other")
  annotate_trials(logdir, "junk", archived = TRUE)
  annotate_trials(logdir, "wanted", note = "Mine")

  expect_message(class = "tfevents_message_resume", regexp = "wanted", {
    with_trial(logdir, list(depth = 2, lr = 0.1), resume = TRUE, log_event(valid = list(loss = 9)))
  })
  expect_curve(logdir, "wanted/valid", "loss", c(3, 2, 1, 2, 3, 9))
  trial <- describe_trial(logdir)
  expected <- list(run = "wanted", status = "success", error = NULL, note = "Mine")
  expect_equal(trial[names(expected)], expected)

  expect_silent(with_trial(logdir, list(lr = 3), resume = TRUE, train_steps(1)))
  expect_silent(with_trial(file.path(logdir, "new"), list(lr = 3), resume = TRUE, train_steps(1)))
  expect_true(all(dir.exists(file.path(logdir, c("lr=3", "new/lr=3")))))
})

test_that("a trial that is running is not taken, here or in another process", {
  skip_on_cran()
  logdir <- local_test_logdir()
  attempt_trial(logdir, list(), train_steps(1:2, TRUE))
  name_taken <- function(logdir) with_trial(logdir, list(), resume = TRUE, get_default_logdir())
  suppressMessages(with_trial(logdir, list(), resume = TRUE, {
    expect_equal(basename(name_taken(logdir)), "trial-2")
    expect_equal(basename(in_child(name_taken, logdir)), "trial-3")
    expect_refused(with_trial(logdir, code = 1, resume = "trial"), "is running")
  }))
})

test_that("wherever a loop is preempted, it ends as one trial with the whole curve", {
  withr::local_seed(1)
  file <- withr::local_tempfile()
  for (case in 1:12) {
    logdir <- local_test_logdir()
    resume <- case %% 2 == 0
    stops <- c(sort(sample(4:9, 2)), 10)
    first <- 1
    for (last in stops) {
      attempt_trial(logdir, list(lr = 1), resume = resume, {
        writeLines(format(last), file)
        log_file(file, step = last)
        if (first > 1) resume_logdir(first)
        train_steps(first:last, crashes = last < 10)
      })
      first <- max(2, last + 1 - sample(0:2, 1))
    }
    expect_equal(list.files(logdir), "lr=1")
    expect_equal(read_scalars(logdir)$value, abs(1:10 - 3) + 1)
    settings <- summarise_trials(logdir, "valid/loss")
    expect_equal(c(settings$n, settings$failed, settings$mean), c(1, 0, 1))
    expect_equal(list_files(logdir, "lr=1")$step, rev(stops))
  }
})

test_that("a trial that has moved keeps what its code saves at the path that it was given", {
  logdir <- local_test_logdir()
  attempt_trial(logdir, list(), train_steps(1:3, TRUE))
  local({
    trial <- local_trial(logdir)
    suppressMessages(resume_logdir(4))
    writeLines("weights", file.path(trial$logdir, "model.pt"))
    log_result(list(score = 1), trial = trial)
    end_trial(trial)
  })
  expect_equal(read_trials(logdir, "score")$best, 1)
  expect_equal(read_trials(logdir)$status, "success")
  expect_equal(readLines(list_files(logdir, "trial")$path), "weights")
})

test_that("a trial is reopened by its name, and a slip there does not undo its success", {
  local_project()
  writeLines("train_steps(1:5)", "train.R")
  with_trial("logs", list(lr = 0.1), name = "t", source("train.R", local = TRUE))
  before <- describe_trial("logs", "t")
  writeLines(c("log_event(test = list(acc = score))", "stopifnot(score > 0.6)"), "test.R")
  for (score in c(0.5, 0.7, 0.6)) {
    attempt_trial("logs", code = source("test.R", local = TRUE), resume = read_trials("logs")[1, ])
    trials <- read_trials("logs", c("valid/loss", "test/acc"))
    expect_equal(as.list(trials)[c("run", "status", "test/acc")], list("t", "success", score),
      ignore_attr = TRUE
    )
    expect_equal(read_trials("logs", "test/acc")[c("best", "best_step")], data.frame(
      best = score, best_step = 6
    ))
  }
  kept <- c("hparams", "script", "code", "error")
  expect_equal(describe_trial("logs", "t")[kept], before[kept])
  expect_equal(local(local_trial("logs", resume = "t")$hparams), list(lr = 0.1))

  expect_refused(local_trial("logs", resume = "u"), "`resume` names no trial")
  expect_refused(local_trial("logs", list(lr = 1), resume = "t"), "`hparams` are not those")
  expect_refused(local_trial("logs", resume = NA), "`resume`")
  expect_refused(with_trial("logs", stop("ran"), resume = "t"), "`code` is missing")
  expect_equal(list.files("logs"), "t")
})

test_that("a score does not turn a failure into a success, but more training does", {
  logdir <- local_test_logdir()
  attempt_trial(logdir, list(), train_steps(1:3, TRUE), "failed")
  with_logdir(start_trial(logdir, list(), "unfinished")$logdir, train_steps(1:3))
  close_logdir()
  for (day in 1:3) {
    for (run in c("failed", "unfinished")) {
      with_trial(logdir, resume = run, code = log_event(test = list(acc = day)))
    }
  }
  expect_equal(read_trials(logdir)$status, c("failure", "unfinished"))
  expect_equal(describe_trial(logdir, "failed")$error, "preempted")
  with_trial(logdir, resume = "failed", code = train_steps(4:5))
  expect_equal(read_trials(logdir)$status, c("success", "unfinished"))
})

test_that("both of TensorBoard's loaders serve a trial that was resumed and reopened", {
  logdir <- local_test_logdir()
  attempt_trial(logdir, list(lr = 1), train_steps(1:3, TRUE))
  attempt_trial(logdir, list(lr = 1), train_steps(4:6), resume = TRUE)
  writeLines("weights", model <- withr::local_tempfile(pattern = "tfevents"))
  with_trial(logdir, resume = "lr=1", code = {
    log_event(test = list(acc = 0.5))
    log_file(model)
  })
  expect_equal(nrow(read_scalars(logdir)), 7)
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), as_served(logdir))
  }
})
