# Each starts one worker that stays up, and gives a function that runs a call there.
workers <- list(
  future = function(env = parent.frame()) {
    future::plan(future::multisession, workers = I(1))
    withr::defer(future::plan(future::sequential), env)
    function(call) future::value(future::future(call, substitute = FALSE, seed = TRUE))
  },
  mirai = function(env = parent.frame()) {
    mirai::daemons(1)
    withr::defer(mirai::daemons(0), env)
    function(call) mirai::mirai(call)[]
  }
)

for (name in names(workers)) {
  test_that(paste("a trial has its own commit, output and status on a worker of", name), {
    local_project()
    writeLines("rate <- 1", "model.R")
    first <- commit_all()
    run <- workers[[name]]()
    story_of <- function(call) {
      offstage(try(run(call), silent = TRUE))
      runs <- list_runs("logs")
      describe_trial("logs", runs$run[[which.max(runs$started)]])
    }
    enclosed <- quote(tfevents::with_trial("logs", list(), {
      cat("one\n")
      message("two")
    }))
    expect_equal(
      story_of(enclosed)[c("status", "commit", "console", "script", "arguments", "gaps")],
      list(
        status = "success", commit = first, console = c("one", "two"),
        script = NULL, arguments = NULL, gaps = NULL
      )
    )
    writeLines("rate <- 2", "model.R")
    expect_equal(story_of(enclosed)$commit, paste(first, "(modified)"))

    second <- commit_all()
    for (fails in c(FALSE, TRUE)) {
      trial <- story_of(bquote({
        tfevents::local_trial("logs")
        cat("one\n")
        if (.(fails)) stop("two")
      }))
      expect_equal(trial$status, if (fails) "failure" else "success")
      expect_equal(
        trial[c("commit", "console", "script", "gaps")],
        list(commit = second, console = "one", script = NULL, gaps = "conditions")
      )
    }
  })
}

test_that("under targets, a trial has its commit and its status, and not callr's script", {
  local_project()
  writeLines(con = "_targets.R", c(
    "train <- function(name) {",
    "  tfevents::local_trial('logs', name = name)",
    "  cat('one\\n')",
    "  if (name == 'crash') stop('two')",
    "}",
    "list(",
    "  targets::tar_target(fine, train('fine')),",
    "  targets::tar_target(crash, c(fine, train('crash')))",
    ")"
  ))
  commit <- commit_all()
  expect_error(targets::tar_make(reporter = "silent", callr_arguments = list(show = FALSE)), "two")
  expect_equal(statuses(), c(crash = "failure", fine = "success"))
  expect_equal(
    describe_trial("logs", "fine")[c("commit", "console", "script", "script_path")],
    list(commit = commit, console = "one", script = NULL, script_path = NULL)
  )
})

test_that("a repository in the reftable format has a commit and changes", {
  local_project()
  writeLines("rate <- 1", "model.R")
  commit <- withr::with_envvar(c(GIT_DEFAULT_REF_FORMAT = "reftable"), commit_all())
  expect_true(dir.exists(".git/reftable"))
  writeLines("rate <- 2", "model.R")
  run_script("tfevents::local_trial()")
  trial <- describe_trial("logs", "trial")
  expect_equal(trial$commit, paste(commit, "(modified)"))
  expect_contains(trial$diff, "+rate <- 2")
})
