places <- c("Rscript", "source", "try", "call", "knit")

test_that("a script records its output in order, and how it ended, wherever it runs", {
  skip_if_not_installed("knitr")
  local_project()
  script <- c(
    "cat('before\\n')", "tfevents::local_trial(name = NAME)", "cat('one\\n')", "message('two')",
    "hidden <- capture.output(suppressMessages({print(1); message('no')}))",
    "f <- function() warning('three')", "f()", "try(stop('caught'), silent = TRUE)", "print(4)",
    "tfevents::log_event(loss = length(hidden))", "fit <- function() stop('five')"
  )
  said <- c("one", "two", "Warning in f(): three", "[1] 4")
  for (how in places) {
    lines <- sub("NAME", deparse(how), script)
    plain <- run_script(c(grep("tfevents", lines, invert = TRUE, value = TRUE), "fit()"), how)
    expect_equal(run_script(lines, how)$status, 0)
    trial <- describe_trial("logs", how)
    expect_equal(trial[c("status", "console")], list(status = "success", console = said))
    expect_null(trial$traceback)
    if (how != "call") expect_contains(trial$script, lines)

    crash <- run_script(c(lines, "fit()", "cat('never')"), how)
    expect_equal(crash$status, plain$status)
    if (how != "knit") expect_equal(crash$printed, plain$printed)
    trial <- describe_trial("logs", paste0(how, "-2"))
    expect_equal(trial[c("status", "error")], list(status = "failure", error = "five"))
    expect_equal(utils::tail(trial$traceback, 2), c("fit()", 'stop("five")'))
    expect_equal(trial$console, c(said, "Error in fit(): five"))
  }
  expect_equal(read_scalars("logs")$value, rep(1, 2 * length(places)))
})

test_that("an interrupt, quit(), endless recursion and rlang's errors are told apart", {
  skip_on_os("windows")
  local_project()
  ends <- list(
    "^Interrupted$" = "{tools::pskill(Sys.getpid(), tools::SIGINT); Sys.sleep(9)}",
    "status 3" = "quit(status = 3)", "^mine$" = "rlang::abort('mine')",
    "stack|recursion" = "{f <- function() f(); f()}", "^$" = "{try(stop(), silent = TRUE); q()}"
  )
  for (how in c("Rscript", "source")) {
    for (pattern in names(ends)) {
      unlink("logs", recursive = TRUE)
      status <- run_script(c("tfevents::local_trial()", ends[[pattern]]), how)$status
      trial <- describe_trial("logs", "trial")
      expect_match(trial$error %||% "", pattern)
      expect_equal(status, switch(pattern, "^$" = 0, "status 3" = 3, 1))
      expect_equal(trial$status, if (status == 0) "success" else "failure")
    }
  }
})

test_that("at the console, only an error in a command that logs is a failure", {
  skip_on_os("windows")
  local_project()
  run_script(how = "console", c(
    "library(tfevents)",
    "local_trial(name = 'typo')", "lgo_event(x = 1)", "log_event(x = 1)", "oops",
    "local_trial(name = 'crash')", "{log_event(x = 1); stop('NaN')}", "1 + 1", "oops",
    "local_trial(name = 'mended')", "{log_event(x = 1); stop('NaN')}", "log_event(x = 2)", "q()"
  ))
  expect_equal(
    as.list(list_runs("logs")[c("run", "state", "error")]),
    list(
      run = c("crash", "mended", "typo"), state = c("failure", "success", "success"),
      error = c("NaN", NA, NA)
    )
  )
  expect_match(describe_trial("logs", "typo")$console, "lgo_event", all = FALSE)
})

test_that("a knitted document is the same with a trial, which lasts through its chunks", {
  skip_if_not_installed("knitr")
  local_project()
  knit <- function(start) {
    knitr::knit(quiet = TRUE, envir = new.env(), text = c(
      "```{r, echo = FALSE}", "print(0)", start, "print(1)", "dput(pi)", "```",
      "```{r, error = TRUE}", "message('two')", "stop('shown')", "```",
      "```{r, include = FALSE}", "print(3)", "```"
    ))
  }
  local_logdir("logs")
  session <- function() list(sink.number(), knitr::knit_hooks$get("evaluate"), get_default_logdir())
  before <- session()
  expect_identical(knit("local_trial()"), knit(NULL))
  expect_identical(session(), before)
  trial <- describe_trial("logs", "trial")
  expect_equal(trial$status, "success")
  expect_equal(sub(" in .*:", ":", trial$console), c("[1] 1", "two", "Error: shown", "[1] 3"))
})

test_that("the next trial is a sibling, and the default logdir comes back", {
  logdir <- local_test_logdir()
  inner <- function() local_trial(hparams = list(inner = 1))
  sweep <- function() {
    local_trial(file.path(logdir, "sweep"), list(lr = 1))
    for (lr in 2:3) {
      local_trial(hparams = list(lr = lr))
      inner()
      log_event(loss = lr)
    }
    expect_error(local_trial(hparams = 1), "`hparams`")
    read_trials(logdir)$status
  }
  expect_equal(sweep(), c("success", "success", "success", "success", "unfinished"))
  expect_equal(get_default_logdir(), logdir)
  trials <- read_trials(logdir, "loss")
  expect_equal(trials$run, paste0("sweep/", c("lr=2", "lr=3", "inner=1", "inner=1-2", "lr=1")))
  expect_equal(unique(trials$status), "success")
  expect_equal(c(length(the$trials), length(the$journals)), c(0, 0))
  expect_identical(get("quit", globalenv()), base::quit)
})

test_that("a trial in a function hears conditions inside try(), and none once it is over", {
  logdir <- local_test_logdir()
  train <- function(name, code) {
    suppressMessages(try(local_trial(name = name)))
    code
  }
  offstage({
    train("a", message("mine"))
    message("not mine")
    try(train("b", stop("broken")), silent = TRUE)
    tryCatch(train("c", warning("diverged")), warning = identity)
    tryCatch(train("d", rlang::interrupt()), interrupt = identity)
    withRestarts(train("e", invokeRestart("skip")), skip = function() NULL)
    try(silent = TRUE, local(c(local_trial(name = "f"), stop("in local()"))))
  })
  expect_equal(describe_trial(logdir, "a")$console, "mine")
  runs <- list_runs(logdir)
  expect_equal(runs$error, c(NA, "broken", "diverged", "Interrupted", NA, "in local()"))
  expect_equal(runs$state, rep(c("success", "failure"), c(1, 5)))
})

test_that("a trial whose exit handler was replaced ends at the next, and logging may be off", {
  logdir <- local_test_logdir()
  train <- function(...) {
    local_trial(...)
    on.exit(NULL)
  }
  sinks <- sink.number()
  train()
  local(local_trial())
  expect_equal(read_trials(logdir)$status, c("success", "success"))
  expect_equal(list(sink.number(), get_default_logdir()), list(sinks, logdir))
  expect_silent(local({
    local_trial(nullfile())
    expect_equal(local_trial()$logdir, nullfile())
  }))
  expect_refused(local_trial(record = NA), "`record`")
  expect_refused(local_trial(.env = 1), "`.env`")
  expect_refused(local_trial(lr = 1), "Unused")
})

test_that("end_trial() takes an error, ends a local trial, and warns of an empty one", {
  logdir <- local_test_logdir()
  errors <- list(simpleError("a"), "b", try(stop("c"), silent = TRUE))
  for (error in errors) end_trial(start_trial(logdir, list()), error = error)
  expect_equal(list_runs(logdir)$error, c("a", "b", "c"))
  trial <- start_trial(logdir, list(), "empty")
  expect_refused(end_trial(trial, error = 1), "`error`")
  expect_refused(end_trial(trial, "success", error = "a"), "`status`")
  expect_silent(end_trial(start_trial(logdir, list(), "idle")))
  expect_silent(end_trial(trial))

  trials <- lapply(1:2, function(i) start_trial(logdir, list(i = i)))
  log_result(list(loss = 1), trial = trials[[1]])
  expect_silent(end_trial(trials[[1]]))
  expect_warning(end_trial(trials[[2]]), '"i=2" is empty', class = "tfevents_warning_empty_trial")

  local({
    end_trial(local_trial(name = "local"), error = "gave up")
    expect_equal(get_default_logdir(), logdir)
  })
  expect_equal(describe_trial(logdir, "local")$error, "gave up")
})
