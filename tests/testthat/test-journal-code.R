test_that("a trial keeps its script, arguments and changes, and no secret of the environment", {
  local_project()
  write_lines("rate <- 1", "model.R")
  writeLines("TOKEN=old", ".Renviron")
  writeLines("ignored.R", ".gitignore")
  commit <- commit_all()
  script <- c("home <- setwd(tempdir())", "setwd(home)", "tfevents::local_trial() # mine")
  run_script(script)
  trial <- describe_trial("logs", "trial")
  expect_equal(list(trial$commit, trial$diff), list(commit, NULL))

  write_lines("rate <- 2", "model.R")
  writeLines("TOKEN=SECRET", ".Renviron")
  writeLines("SECRET", "ignored.R")
  writeLines("SECRET", "untracked.txt")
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
  write_lines(trial$diff, "patch")
  git("apply patch")
  expect_equal(readLines("model.R"), "rate <- 2")
})

test_that("a sweep asks git once and stores each text once, and a new source() sees an edit", {
  local_project()
  write_lines("rate <- 1", "model.R")
  commit_all()
  write_lines("rate <- 2", "model.R")
  writeLines("for (i in 1:20) with_trial('logs', list(), 1)", "train.R")
  calls <- 0
  real <- run_git
  local_mocked_bindings(run_git = function(...) {
    calls <<- calls + 1
    real(...)
  })
  source("train.R", local = TRUE)
  expect_equal(calls, 3) # for the commit, the files and the changes
  texts <- lapply(dir("logs/.trial-texts", full.names = TRUE), readLines)
  expect_equal(sum(grepl("with_trial|rate <- 2", unlist(texts))), 4) # also in `sources`

  for (i in 1:3) source("train.R", local = TRUE)
  expect_equal(calls, 12)
  write_lines("rate <- 3", "model.R")
  source("train.R", local = TRUE)
  expect_contains(describe_trial("logs", "trial-80")$diff, "+rate <- 2")
  expect_contains(describe_trial("logs", "trial-81")$diff, "+rate <- 3")
})

test_that("without git or a repository, the rest is recorded", {
  local_project()
  writeLines("with_trial('logs', list(), 1)", "train.R")
  expect_silent(source("train.R", local = TRUE))
  commit_all()
  expect_silent(withr::with_envvar(c(PATH = ""), source("train.R", local = TRUE)))
  expect_null(describe_trial("logs", "trial")$commit)
  expect_equal(
    describe_trial("logs", "trial-2")[c("script", "commit")],
    list(script = readLines("train.R"), commit = NULL)
  )
})

test_that("code given on the command line is the script", {
  given <- command_line(c("R", "-e", "a~+~<-~+~local_trial()", "-e", "b", "--args", "-e", "c"))
  expect_equal(rawToChar(command_line_script(given)$bytes), "a <- local_trial()\nb\n")
  expect_null(command_line_script(command_line(c("R", "--file=missing.R"))))
})

test_that("a script that is edited while it runs is not recorded as it then is", {
  local_project()
  script <- c("cat('edited <- 1\\n', file = 'train.R', append = TRUE)", "tfevents::local_trial()")
  run_script(c(script, "q()"))
  expect_null(describe_trial("logs", "trial")$script)
  run_script(script, "source")
  expect_equal(parse(text = describe_trial("logs", "trial-2")$script), parse(text = script))
})

test_that("with_trial() around source() records that file, and all that it says", {
  local_project()
  path <- "train.R"
  writeLines(c("# mine", "message('one')", "print(2)", "stop('three')"), path)
  offstage(try(with_trial("logs", list(), source("train.R")), silent = TRUE))
  offstage(try(with_trial("logs", list(), source(path, local = TRUE)), silent = TRUE))
  for (run in c("trial", "trial-2")) {
    trial <- describe_trial("logs", run)
    expect_equal(trial$script, readLines(path))
    expect_equal(trial[c("error", "gaps")], list(error = "three", gaps = NULL))
    expect_equal(trial$console[1:2], c("one", "[1] 2"))
  }
})

test_that("a worker that stays up records the commit of each trial, and not its launcher", {
  skip_on_cran()
  local_project()
  write_lines("rate <- 1", "model.R")
  first <- commit_all()
  cluster <- parallel::makePSOCKcluster(1, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(cluster))
  withr::defer(parallel::clusterEvalQ(cluster, setwd(R.home()))) # before the project is removed
  run <- function() {
    name <- parallel::clusterEvalQ(cluster, local(tfevents::local_trial("logs")$name))[[1]]
    describe_trial("logs", name)[c("commit", "script", "arguments")]
  }
  expect_equal(run(), list(commit = first, script = NULL, arguments = NULL))
  write_lines("rate <- 2", "model.R")
  expect_equal(run()$commit, paste(first, "(modified)"))
  second <- commit_all()
  expect_equal(run()$commit, second)
})

test_that("the script that callr writes is not the user's", {
  logdir <- local_test_logdir()
  in_child(function(logdir) with_trial(logdir, list(), NULL), logdir)
  expect_null(describe_trial(logdir, "trial")$script)
})

test_that("`git add .` takes the events, and none of the code or the output", {
  local_project()
  write_lines("rate <- 1", "model.R")
  commit_all()
  write_lines("rate <- 2", "model.R")
  run_script(c("tfevents::local_trial()", "cat('printed')"))
  expect_length(dir("logs", "^trial-|^[0-9a-f]+$", all.files = TRUE, recursive = TRUE), 6)
  git("add .")
  added <- git("ls-files logs")
  expect_equal(grep("tfevents", added, invert = TRUE, value = TRUE), "logs/trial/.gitignore")
  expect_match(added, "tfevents", all = FALSE)
})
