test_that("the best trial's row leads to its model, and to what was saved in its directory", {
  local_project()
  for (lr in c(0.1, 0.15, 0.1)) {
    with_trial("logs", list(lr = lr), {
      log_event(valid = list(loss = if (dir.exists("logs/lr=0.15")) 2 else 1))
      log_embedding(diag(2), "words", labels = c("a", "b"))
      dir.create(file.path(get_default_logdir(), "plots"))
      writeLines("plot", file.path(get_default_logdir(), "plots", "a.png"))
      writeLines(get_default_logdir(), "model.pt")
      log_file("model.pt")
    })
  }
  annotate_trials("logs", read_trials("logs"), note = "A note")
  file.rename("logs", "moved")
  files <- list_files("moved", read_trials("moved", "valid/loss")[1, ])
  expect_setequal(files$name, c("model.pt", "plots/a.png"))
  expect_equal(basename(readLines(files$path[files$name == "model.pt"])), "lr=0.1")
  expect_equal(list_files("moved", names = "model")$run, c("lr=0.1", "lr=0.1-2", "lr=0.15"))
  expect_equal(list_files("moved", c("lr=0.15", "lr=0.1"), "pt$")$run, c("lr=0.15", "lr=0.1"))
  expect_equal(list_files(c(a = "moved/lr=0.1", b = "moved/lr=0.15"), "b", "pt$")$run, "b")
  columns <- c("run", "name", "step", "path", "bytes", "hash")
  expect_named(list_files("moved", names = "none"), columns)
  expect_refused(list_files("moved", "lr"), "`runs` names no training")
})

test_that("a file that has been overwritten is never passed off as the trial's", {
  local_project()
  for (name in c("a", "b")) {
    with_trial("logs", list(), name = name, {
      for (step in 1:2) {
        writeLines(paste(name, step), "best.pt")
        Sys.setFileTime("best.pt", "2020-01-01")
        log_file("best.pt", step = step, copy = FALSE)
      }
    })
  }
  expect_message(files <- list_files("logs"), "best.pt", class = "tfevents_message_changed")
  expect_equal(files[c("run", "step")], data.frame(run = c("a", "b"), step = 2L))
  expect_equal(files$path, c(NA, real_path("best.pt")))
  expect_output(print(describe_trial("logs", "a")), "changed or gone")
  writeLines("a 2", "best.pt")
  expect_equal(is.na(suppressMessages(list_files("logs"))$path), c(FALSE, TRUE))
})

test_that("each version of a name stays, the newest first", {
  logdir <- local_test_logdir()
  file <- withr::local_tempfile()
  for (text in c("old", "new", "new")) {
    writeLines(text, file)
    log_file(file, "model")
  }
  expect_equal(unname(vapply(list_files()$path, readLines, "")), c("new", "old"))
})

test_that("files go with their trainings where those share a directory", {
  logdir <- local_test_logdir()
  file <- withr::local_tempfile()
  train <- function(name) {
    for (step in 1:4) log_event(train = list(loss = 1), step = step)
    writeLines(name, file)
    log_file(file, "model")
  }
  with_logdir(file.path(logdir, "plain"), for (name in c("plain", "plain (2)")) train(name))
  with_trial(logdir, list(), name = "folds", for (name in c("folds", "folds (2)")) train(name))
  files <- list_files(logdir)
  expect_length(files$run, 4)
  expect_equal(files$run, unname(vapply(files$path, readLines, "")))
  expect_equal(readLines(list_files(logdir, "folds (2)")$path), "folds (2)")
})
