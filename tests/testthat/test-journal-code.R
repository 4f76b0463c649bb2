test_that("a trial keeps its script, arguments and changes, and no secret of the environment", {
  local_project()
  writeLines("rate <- 1", "model.R")
  writeLines("TOKEN=old", ".Renviron")
  commit <- commit_all()
  script <- c("setwd(tempdir())", "setwd(Sys.getenv('PWD'))", "tfevents::local_trial() # mine")
  run_script(script)
  trial <- describe_trial("logs", "trial")
  expect_equal(list(trial$commit, trial$diff), list(commit, NULL))

  writeLines("rate <- 2", "model.R")
  writeLines("TOKEN=SECRET", ".Renviron")
  writeLines("SECRET", "untracked.R")
  withr::local_envvar(OTHER = "SECRET")
  run_script(c(script, "invisible(splines::bs)"), arguments = c("--lr", "a b"))
  trial <- describe_trial("logs", "trial-2")
  expect_equal(trial$script[1:3], script)
  expect_equal(trial$script_path, normalizePath("train.R", "/"))
  expect_equal(trial$arguments, c("--lr", "a b"))
  expect_equal(trial$commit, paste(commit, "(modified)"))
  expect_match(logged_value("logs/trial-2", "session_info"), trial$commit, fixed = TRUE)
  expect_equal(trial$packages[["splines"]], format(getRversion()))
  for (file in dir("logs", all.files = TRUE, recursive = TRUE, full.names = TRUE)) {
    expect_length(grepRaw("SECRET", read_bytes(file)), 0)
  }
  git("checkout -q .")
  writeLines(trial$diff, "patch")
  git("apply patch")
  expect_equal(readLines("model.R"), "rate <- 2")
})

test_that("a sweep runs git once and stores each text once, and a new source() sees an edit", {
  local_project()
  writeLines("rate <- 1", "model.R")
  commit_all()
  writeLines("rate <- 2", "model.R")
  writeLines("for (i in 1:20) with_trial('logs', list(), 1)", "train.R")
  calls <- 0
  real <- run_git
  local_mocked_bindings(run_git = function(...) {
    calls <<- calls + 1
    real(...)
  })
  source("train.R", local = TRUE)
  expect_equal(calls, 1)
  texts <- lapply(dir("logs/.trial-texts", full.names = TRUE), readLines)
  expect_equal(sum(grepl("with_trial|rate <- 2", unlist(texts))), 2)

  for (i in 1:3) source("train.R", local = TRUE)
  expect_equal(calls, 3)
  writeLines("rate <- 3", "model.R")
  source("train.R", local = TRUE)
  expect_contains(describe_trial("logs", "trial-80")$diff, "+rate <- 2")
  expect_contains(describe_trial("logs", "trial-81")$diff, "+rate <- 3")
})

test_that("without git or a repository, the rest is recorded", {
  local_project()
  writeLines("with_trial('logs', list(), 1)", "train.R")
  expect_silent(source("train.R", local = TRUE))
  commit <- commit_all()
  expect_silent(withr::with_envvar(c(PATH = ""), source("train.R", local = TRUE)))
  expect_null(describe_trial("logs", "trial")$commit)
  expect_equal(
    describe_trial("logs", "trial-2")[c("script", "commit")],
    list(script = readLines("train.R"), commit = paste(commit, "(changes unknown)"))
  )
})

test_that("code given on the command line is the script", {
  script <- command_line_script(c("R", "-e", "a~+~<-~+~1", "-e", "b", "--args", "-e", "c"))
  expect_equal(rawToChar(script$bytes), "a <- 1\nb\n")
  expect_null(command_line_script(c("R", "--file=missing.R")))
})
