places <- c("Rscript", "source", "try", "call", "job", "knit")

test_that("a script records its output in order, and how it ended, or says what it lacks", {
  skip_if_not_installed("knitr")
  local_project()
  script <- c(
    "cat('before\\n')", "tfevents::local_trial(name = NAME)", next_chunk, "cat('one\\n')",
    "message('two')", "hidden <- capture.output(suppressMessages({print(1); message('no')}))",
    "f <- function() warning('three')", "f()", "try(stop('caught'), silent = TRUE)", "print(4)",
    "tfevents::log_event(loss = length(hidden))", "fit <- function() stop('five')", next_chunk
  )
  for (how in places) {
    hears <- how != "try"
    said <- c("one", "two", "Warning in f(): three", "[1] 4")
    said <- switch(how, try = said[c(1, 4)], job = said[2:3], said)
    gaps <- switch(how, try = "conditions", job = "output", knit = c("conditions", "output"))
    lines <- sub("NAME", deparse(how), script)
    expect_equal(run_script(lines, how)$status, 0)
    trial <- describe_trial("logs", how)
    expect_equal(
      trial[c("status", "console", "gaps", "traceback")],
      list(status = "success", console = said, gaps = gaps, traceback = NULL),
      info = how
    )
    if (how == "job") expect_null(trial$script)
    if (!how %in% c("call", "job")) expect_contains(trial$script, setdiff(lines, next_chunk))

    run_script(c(lines, "fit()", "cat('never')"), how)
    trial <- describe_trial("logs", paste0(how, "-2"))
    expect_equal(trial$status, "failure")
    expect_equal(trial$error, if (hears) "five" else "R's last error: five")
    expect_equal(utils::tail(trial$traceback, 2), if (hears) c("fit()", 'stop("five")'))
    expect_equal(trial$console, c(said, if (hears) "Error in fit(): five"))
  }
  expect_equal(read_scalars("logs")$value, rep(1, 2 * length(places)))
  cure <- 'with_trial(..., source("train.R"))'
  expect_output(print(describe_trial("logs", "try")), cure, fixed = TRUE)
})

# Twins --------------------------------------------------------------------------------------------

interrupt_self <- "tools::pskill(Sys.getpid(), tools::SIGINT)"

# Lines that let a script go on.
steps <- c(
  "print(runif(2))", "message('a message')", "warning('a warning')", "dput(sample(5))",
  "write.csv(cars[1:2, ])", "try(log('a'))", "tryCatch(stop('shown'), error = message)",
  "print(capture.output(print(1)))", "rlang::inform('news')", "invisible(gc())",
  "{sink('own'); print(1); sink(); print(readLines('own'))}", "if (sink.number() > 0) sink()",
  "while (sink.number() > 0) sink()", "print(ls(globalenv(), all.names = TRUE))", "print(search())",
  "print(names(options()))", "print(identical(sink, base::sink))"
)

# Lines that end one, by the error that the trial records.
ends <- c(
  "^$" = "cat('the end')",
  "^$" = "q()",
  "^plain$" = "stop('plain')",
  "^mine$" = "rlang::abort('mine', .frame = emptyenv())",
  "object 'oops' not found" = "oops",
  "converted" = "{options(warn = 2); as.integer('a')}",
  "status 3" = "quit(status = 3)",
  "^Interrupted$" = sprintf("{%s; Sys.sleep(9)}", interrupt_self),
  "time limit" = "{setTimeLimit(elapsed = 0.1); repeat NULL}"
)
ends <- ends[has_signals() | names(ends) != "^Interrupted$"]

test_that("a script is the same with and without a trial, which tells how it ended", {
  local_project()
  withr::local_seed(33)
  for (how in c("Rscript", "source", "call", "job")) {
    for (i in seq_along(ends)) {
      lines <- c(sample(steps, 4), ends[[i]])
      run <- function(line) run_script(c("set.seed(1)", "library(tfevents)", line, lines), how)
      unlink("logs", recursive = TRUE)
      about <- paste(c(how, lines), collapse = "\n")
      twin <- run("invisible(loadNamespace('rlang'))")
      expect_equal(run("local_trial()"), twin, info = about)
      trial <- describe_trial("logs", "trial")
      expect_equal(trial$status, if (twin$status == 0) "success" else "failure", info = about)
      expect_match(trial$error %||% "", names(ends)[[i]], info = about)
    }
  }
})

test_that("so is one within try(), and one that is typed", {
  local_project()
  withr::local_seed(34)
  for (how in c("try", "console")) {
    for (end in ends[names(ends) %in% c("^plain$", "status 3", "^Interrupted$")]) {
      lines <- c(sample(steps, 6), end, "print(runif(1))")
      run <- function(line) run_script(c("set.seed(1)", "library(tfevents)", line, lines), how)
      twin <- run("invisible(loadNamespace('rlang'))")
      ran <- run("local_trial()")
      # The console echoes what is typed.
      ran$printed <- sub("^local_trial[(][)]$", "invisible(loadNamespace('rlang'))", ran$printed)
      expect_equal(ran, twin, info = paste(c(how, lines), collapse = "\n"))
    }
  }
})

test_that("an interrupt that waits for the end of compiled code still stops the script", {
  skip_without_signals()
  local_project()
  # R looks for an interrupt once in so many evaluations, and so in one of these lines.
  waiting <- c(interrupt_self, rep("x <- 1", 2000), "cat('ran on')")
  ran <- run_script(c("tfevents::local_trial()", waiting))
  expect_equal(ran, run_script(waiting))
  expect_equal(ran$status, 1)
  expect_equal(describe_trial("logs", "trial")$error, "Interrupted")
})

test_that("a script that is not seen to reach its end is no success", {
  local_project()
  scripts <- list(
    failure = "f <- function() f(); f()",
    failure = "1 +* 1",
    failure = c("options(error = function() NULL)", "stop('and on')", "1"),
    unknown = "invokeRestart('abort')",
    unknown = "base::quit(status = 3)",
    unknown = "base::quit(status = 3, runLast = FALSE)",
    unknown = c(".Last <- function() NULL", "base::quit(status = 3)"),
    failure = c(".Last <- function() NULL", "quit(status = 3)"),
    unknown = if (has_signals()) {
      "local({tools::pskill(Sys.getpid(), tools::SIGUSR1); Sys.sleep(9)})"
    },
    success = c("tfevents::end_trial()", "stop('too late')")
  )
  for (i in which(lengths(scripts) > 0)) {
    run_script(c(sprintf("tfevents::local_trial(name = '%d')", i), scripts[[i]]))
    expect_equal(describe_trial("logs", format(i))$status, names(scripts)[[i]], info = scripts[[i]])
  }
  expect_output(print(describe_trial("logs", "4")), "How the code ended")
})

test_that("a trial whose errors the script may catch is no success, and counts as no failure", {
  logdir <- local_test_logdir()
  sweep <- function() {
    for (seed in 1:2) {
      try(silent = TRUE, {
        local_trial(hparams = list(seed = seed))
        log_event(loss = seed)
        if (seed == 1) stop("diverged")
      })
    }
  }
  sweep()
  expect_equal(read_trials(logdir)$status, c("unknown", "unknown"))
  expect_equal(list_runs(logdir)$state, c("stopped", "stopped"))
  expect_equal(summarise_trials(logdir, "loss")$failed, 0)
})

test_that("global handlers that come later take nothing from a trial", {
  local_project()
  script <- c(
    "rlang::global_entrace()", "message('one')", "fit <- function() stop('two')", "fit()"
  )
  for (how in c("Rscript", "source")) {
    ran <- run_script(c(sprintf("tfevents::local_trial(name = '%s')", how), script), how)
    expect_equal(ran, run_script(c("invisible()", script), how))
    trial <- describe_trial("logs", how)
    expect_equal(trial[c("status", "error")], list(status = "failure", error = "two"))
    expect_equal(trial$console[[1]], "one")
    expect_equal(utils::tail(trial$traceback, 2), c("fit()", 'stop("two")'))
  }
  run_script(c("tfevents::local_trial()", "globalCallingHandlers(NULL)", "message('unheard')"))
  expect_equal(describe_trial("logs", "trial")$gaps, "conditions")
})

test_that("a trial may begin in the debugger, and `Q` is no success", {
  local_project()
  ran <- run_script(how = "console", c(
    "library(tfevents)", "browser()", "local_trial(name = 'begun')", "end_trial()", "c",
    "f <- function() for (i in 1) with_trial('logs', NULL, if (browser()) next else return())",
    "f()", "Q"
  ))
  expect_no_match(ran$printed, "Error")
  expect_equal(read_trials("logs")$status, c("success", "failure"))
})

test_that("at the console, only an error in a command that logs is a failure", {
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
  expect_equal(trial$status, "unknown")
  expect_equal(sub(" in .*:", ":", trial$console), c("two", "Error: shown", "[1] 3"))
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
  expect_false(exists(".Last"))
  expect_identical(get("quit", globalenv()), base::quit)
})

test_that("a trial in a function inside try() tells its status, and guesses no error", {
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
  expect_equal(describe_trial(logdir, "a")$gaps, "conditions")
  runs <- list_runs(logdir)
  errors <- paste("R's last error:", c("broken", "in local()"))
  expect_equal(runs$error, c(NA, errors[[1]], NA, NA, NA, errors[[2]]))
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
  expect_equal(read_trials(logdir)$status, c("unknown", "success"))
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

test_that("end_trial() ends the current trial, and readers read the sweep until then", {
  logdir <- local_test_logdir()
  expect_refused(end_trial(), "no trial is running")
  with_trial(logdir, list(a = 1), log_event(loss = 1))
  local({
    trial <- local_trial(hparams = list(a = 2))
    log_event(loss = 2)
    expect_equal(get_default_logdir(), trial$logdir)
    for (read in list(read_trials, read_scalars, list_runs)) {
      expect_equal(read()$run, c("a=1", "a=2"))
    }
    expect_equal(read_text(), read_text(logdir))
    expect_equal(collect_events()$run, collect_events(logdir)$run)
    expect_equal(end_trial(status = "failure"), trial)
    expect_equal(get_default_logdir(), logdir)
  })
  expect_equal(read_trials()$status, c("success", "failure"))
})
