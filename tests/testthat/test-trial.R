test_that("with_trial() runs its code in the trial, and records how it ended", {
  logdir <- local_test_logdir()
  inside <- with_trial(logdir, list(lr = 0.01, opt = "a/b c"), get_default_logdir())
  expect_equal(inside, file.path(logdir, "lr=0.01,opt=a_b_c"))
  expect_equal(get_default_logdir(), logdir)

  expect_error(
    with_trial(logdir, NULL, stop("mine"), name = "error"), "mine", class = "simpleError"
  )
  interrupted <- tryCatch(
    with_trial(logdir, NULL, rlang::interrupt(), name = "interrupt"), interrupt = class
  )
  expect_contains(interrupted, "interrupt")
  returns_early <- function() with_trial(logdir, NULL, return("early"), name = "return")
  expect_equal(returns_early(), "early")
  with_trial(logdir, NULL, try(stop("handled"), silent = TRUE), name = "try")

  trials <- read_trials(logdir)
  expect_equal(trials$run, c("error", "interrupt", basename(inside), "return", "try"))
  expect_equal(trials$status, c("failure", "failure", "success", "success", "success"))
  expect_null(the$trial)
})

test_that("endless recursion is a failure", {
  logdir <- local_test_logdir()
  recurse <- function() recurse()
  expect_s3_class(tryCatch(with_trial(logdir, NULL, recurse()), error = identity), "error")
  expect_equal(read_trials(logdir)$status, "failure")
})

test_that("a trial ends once, whichever copy of its handle ends it", {
  logdir <- local_test_logdir()
  trial <- start_trial(logdir, data.frame(n = 1L))
  expect_equal(
    read_trials(logdir)[c("status", "duration")],
    data.frame(status = "unfinished", duration = 0)
  )
  in_child(function(trial) end_trial(trial, "failure"), trial)
  end_trial(trial)
  tags <- collect_events(logdir, type = "summary")$tag
  expect_equal(sum(tags == "_hparams_/session_end_info"), 1)
  expect_equal(read_trials(logdir)$status, "failure")
  expect_gt(read_trials(logdir)$duration, 0)
})

test_that("trials check their arguments, and get safe names", {
  logdir <- local_test_logdir()
  for (hparams in list(1, list(1), mtcars)) {
    expect_error(start_trial(logdir, hparams), "`hparams`", class = "tfevents_error_argument")
  }
  expect_error(start_trial(logdir, list(), "../x"), "outside")
  expect_error(end_trial("x"), "`trial`", class = "tfevents_error_argument")
  expect_false(dir.exists(logdir))
  name_of <- function(...) start_trial(logdir, list(...))$name
  expect_equal(c(name_of(), name_of()), c("trial", "trial-2"))
  expect_equal(name_of(.. = "../tfevents"), "=.._tf-events")
  expect_equal(nchar(name_of(a = strrep("x", 500))), 80)
})

test_that("a trial records versions, and the commit where there is one", {
  skip_if_not(nzchar(Sys.which("git")), "needs git")
  withr::local_dir(withr::local_tempdir())
  recorded <- function() logged_value(start_trial(tempfile(), list())$logdir, "session_info")
  git <- function(...) {
    system2("git", c("-c user.name=a -c user.email=a@example.org", ...), stdout = TRUE)
  }
  expect_match(recorded(), R.version.string, fixed = TRUE)
  expect_match(recorded(), paste("testthat", packageVersion("testthat")), fixed = TRUE)
  git("init -q")
  expect_no_match(recorded(), "commit")

  git("commit -q --allow-empty -m first")
  commit <- git("rev-parse HEAD")
  expect_match(recorded(), commit)
  git("worktree add -q -b other tree")
  git("pack-refs --all")
  dir.create("tree/below")
  setwd("tree/below")
  expect_match(recorded(), commit)
})

test_that("read_trials() ranks by a metric", {
  logdir <- local_test_logdir()
  curves <- list(a = c(3, 1, 1, 2), b = c(NaN, 0.5, 4), c = NaN, d = NULL)
  for (name in names(curves)) {
    with_trial(logdir, list(), name = name, for (x in curves[[name]]) {
      log_event(loss = x, valid = list(loss = -x), "valid/own" = x)
    })
  }
  ranked <- read_trials(logdir, "loss")
  expect_equal(ranked[c("run", "best", "best_step", "last")], data.frame(
    run = c("b", "a", "c", "d"), best = c(0.5, 1, NA, NA), best_step = c(1, 1, NA, NA),
    last = c(4, 2, NaN, NA)
  ))
  expect_equal(read_trials(logdir, "loss", "max")$best, c(4, 3, NA, NA))
  expect_equal(read_trials(logdir, "valid/loss")$best, c(-4, -3, NA, NA))
  expect_equal(read_trials(logdir, "valid/own", "min")$best, ranked$best)
  expect_error(
    read_trials(logdir, "los"), '"loss", "valid/loss", "valid/own"',
    class = "tfevents_error_argument"
  )
})

test_that("hyperparameters are typed columns", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  expect_named(
    read_trials(logdir, "loss"),
    c(
      "run", "status", "duration", "best", "best_step", "last", "state", "started", "note", "labels"
    )
  )
  start_trial(
    logdir, list(n = 1L, s = "x", b = TRUE, mixed = 1, status = "mine", hparam_status = 1), "a"
  )
  start_trial(logdir, list(b = FALSE, mixed = "one"), "b")
  expect_identical(read_trials(logdir)[4:9], data.frame(
    n = c(1, NA), s = c("x", NA), b = c(TRUE, FALSE), mixed = c("1", "one"),
    hparam_hparam_status = c("mine", NA), hparam_status = c(1, NA)
  ))
})

test_that("missing and infinite hyperparameters keep a column's type", {
  logdir <- local_test_logdir()
  start_trial(logdir, list(momentum = 0.9, clip = 1, flag = TRUE), "a")
  start_trial(logdir, list(momentum = NA, clip = Inf, flag = NULL), "b")
  expected <- data.frame(momentum = c(0.9, NA), clip = c(1, Inf), flag = c(TRUE, NA))
  expect_identical(read_trials(logdir)[4:6], expected)
})

test_that("the trials of other writers are read", {
  metrics <- c(torch = "hp/acc", tensorboardX = "hp/acc", hparams = "acc", "r-package" = "acc")
  for (name in names(metrics)) {
    trials <- read_trials(fixture(name), metrics[[name]], "min")[1:2, ]
    expect_equal(trials[c("run", "lr", "opt", "best")], data.frame(
      run = c("trial1", "trial2"), lr = c(0.1, 0.01), opt = c("sgd", "adam"), best = c(0.5, 0.75)
    ))
  }
  expect_equal(read_trials(fixture("torch"))$status, c("success", "success"))
  expect_equal(read_trials(fixture("hparams"), "valid/acc", "max")$best, c(0.625, 0.5, 0.25))
})

test_that("log_result() logs by shape, into one run", {
  logdir <- local_test_logdir()
  trial <- start_trial(logdir, list())
  pixels <- function(...) array(0.5, c(...))
  log_result(trial = trial, prefix = "tune", list(
    a = list(b = 1, none = NULL), vector = 1:3, matrix = diag(2), image = pixels(4, 5, 3),
    batch = pixels(2, 4, 5, 3), video = pixels(1, 2, 4, 5, 3), own = summary_text("x"), note = "y",
    config = list(lr = 1), pid = 1, timestamp = 1, time_total_s = 1, training_iteration = 7
  ))
  events <- collect_events(trial$logdir, type = "summary")
  events <- events[events$step == 7, ]
  expect_equal(unique(events$run), ".")
  expect_equal(setNames(events$plugin, events$tag), c(
    "tune/a/b" = "scalars", "tune/vector" = "histograms", "tune/matrix" = "histograms",
    "tune/image" = "images", "tune/batch" = "images", "tune/video" = "images",
    "tune/own" = "text", "tune/note" = "text"
  ))
  expect_length(logged_value(trial$logdir, "tune/batch"), 2)
  expect_equal(dim(logged_value(trial$logdir, "tune/video")), c(2, 4, 5, 3))
})

test_that("log_result() takes its step from the argument, the result or the counter", {
  logdir <- local_test_logdir()
  log_result(list(x = 1))
  log_result(list(x = 1, training_iteration = 2, timesteps_total = NULL))
  log_result(list(x = 1, training_iteration = 3, timesteps_total = 300))
  log_result(list(x = 1, timesteps_total = 400), step = 500)
  expect_equal(read_scalars(tags = "^x$")$step, c(0, 2, 300, 500))
  expect_error(log_result(list(x = 1, training_iteration = 0.5)), "`step`")
  expect_error(log_result(list(1)), "`result`", class = "tfevents_error_argument")
})

test_that("log_result() warns once about a value that it cannot log, and logs the rest", {
  logdir <- local_test_logdir()
  result <- list(a = 1, bad = list(f = sum), odd = array(0, rep(2, 6)), b = 2)
  warnings <- warnings_of(for (i in 1:3) log_result(result))
  expect_length(warnings, 2)
  expect_match(warnings[[1]], '"bad/f"')
  expect_equal(read_scalars()$value, rep(1:2, 3))
})

test_that("a trial that is cut short in any other way has failed too", {
  logdir <- local_test_logdir()
  tryCatch(with_trial(logdir, NULL, warning("diverged")), warning = identity)
  withRestarts(with_trial(logdir, NULL, invokeRestart("skip")), skip = function() NULL)
  expect_equal(read_trials(logdir)$status, c("failure", "failure"))
})

test_that("a trial in the place of a deleted one starts afresh", {
  logdir <- local_test_logdir()
  for (attempt in 1:2) {
    unlink(logdir, recursive = TRUE)
    expect_silent(with_trial(logdir, list(a = 1), for (x in 1:3) log_event(loss = x)))
    expect_equal(read_scalars(logdir)$step, 0:2)
  }
})

test_that("log_result() puts a summary's own tag behind its path", {
  local_test_logdir()
  loss <- summary_scalar(1, tag = "loss")
  log_result(list(train = list(loss), valid = loss, loss, summary_hparams(a = 1)), prefix = "p")
  expect_equal(
    collect_events(type = "summary")$tag,
    c("p/train/loss", "p/valid/loss", "p/loss", "_hparams_/session_start_info")
  )
})

test_that("only the code's own return(), break or next leaves a trial with success", {
  logdir <- local_test_logdir()
  caught <- function(code) tryCatch(code, condition = identity)
  stop_here <- function() signalCondition(simpleCondition("stop here"))
  caught(with_trial(logdir, NULL, name = "failure 1", {
    for (i in 1:2) break
    warning("x")
  }))
  caught(with_trial(logdir, NULL, name = "failure 2", {
    while (TRUE) if (i > 0) break else next
    lapply(1, function(x) return(x)) # nolint: return_linter.
    stop_here()
  }))
  wrapper <- function(name, code) with_trial(logdir, NULL, code, name)
  caught(wrapper("failure 3", as.integer("x")))
  caught(wrapper("failure 4", message("x")))

  for (i in 1:2) with_trial(logdir, NULL, if (i == 1) next else break, name = "success")
  in_loop <- function() with_trial(logdir, NULL, for (i in 1:2) return(i), name = "success")
  in_loop()
  muffled <- function() {
    with_trial(logdir, NULL, name = "success", return(c(log(-1), warning("y"), message("z"))))
  }
  suppressMessages(suppressWarnings(muffled()))

  trials <- read_trials(logdir)
  expect_equal(trials$status, rep(c("failure", "success"), each = 4))
})

test_that("the status follows the jump that was taken, whatever the code says", {
  logdir <- local_test_logdir()
  in_block <- function(name, code) with_trial(logdir, NULL, name = name, (code))
  returns <- function() in_block("success", return(invisible("early")))
  expect_invisible(returns())
  compiler::cmpfun(returns)()
  compiler::cmpfun(function() for (i in 1:2) in_block("success", if (i == 1) next else break))()
  muffle <- function(condition) invokeRestart("muffle")
  progress <- function() withRestarts(signalCondition(simpleCondition("")), muffle = function() 1)
  reports <- function() in_block("success", return(progress()))
  withCallingHandlers(reports(), simpleCondition = muffle)

  may_return <- function(name, jump) with_trial(logdir, NULL, if (jump()) return(), name)
  withRestarts(may_return("failure 1", function() invokeRestart("abort")), abort = function() 1)
  rlang::try_fetch(may_return("failure 2", function() stop("broken")), error = function(e) 1)
  prune <- function() rlang::signal("pruned", "prune")
  rlang::try_fetch(may_return("failure 3", prune), prune = function(condition) 1)
  tryCatch(may_return("failure 4", prune), prune = identity)
  # The real restart, which goes to the top level.
  code <- "tfevents::with_trial(%s, NULL, if (invokeRestart('abort')) return(), 'failure 5')"
  script <- withr::local_tempfile(lines = sprintf(code, deparse(logdir)))
  system2(file.path(R.home("bin"), "Rscript"), shQuote(script), stdout = FALSE, stderr = FALSE)

  runs <- list_runs(logdir)
  expect_equal(runs$state, rep(c("failure", "success"), each = 5))
  expect_equal(runs$error[1:5], c(NA, "broken", "pruned", "pruned", NA))
})

test_that("a loop at the top level takes the same turns around with_trial()", {
  local_project()
  ran <- run_script(c(
    "for (i in 1:4) {",
    "  tfevents::with_trial('logs', NULL, if (i == 1) next else if (i == 3) break else cat('in '))",
    "  cat(i, '\\n')",
    "}",
    "cat(i)"
  ))
  expect_equal(ran, list(printed = c("in 2 ", "3"), status = 0))
  expect_equal(read_trials("logs")$status, rep("success", 3))
})

test_that("an error that is only shown as a message does not fail a trial", {
  logdir <- local_test_logdir()
  train <- function() with_trial(logdir, NULL, return(tryCatch(stop("shown"), error = message)))
  withCallingHandlers(train(), error = function(error) invokeRestart("muffleMessage"))
  expect_equal(read_trials(logdir)$status, "success")
})

test_that("a name that is cut ends in a hash of all the values, and whole numbers are whole", {
  logdir <- local_test_logdir()
  fixed <- as.list(setNames(1:5 / 7, paste0("a_long_parameter_", 1:5)))
  name_of <- function(...) start_trial(logdir, list(...))$name
  names <- vapply(c(0.1, 0.01, 0.1), function(lr) name_of(fixed, lr = lr), "")
  expect_match(names[1:2], "^.{71}_[0-9a-f]{8}$")
  expect_false(names[[1]] == names[[2]])
  expect_equal(names[[3]], paste0(names[[1]], "-2"))
  expect_equal(name_of(seed = 123456789, lr = 1 / 3, n = 1e5), "seed=123456789,lr=0.3333,n=100000")
})

test_that("a default name is no device on Windows, and differs from others in more than case", {
  logdir <- local_test_logdir()
  name_of <- function(name, value = 0.3) start_trial(logdir, setNames(list(value), name))$name
  expect_equal(
    unname(vapply(c("aux.weight", "NUL.x", "com1.y", "auxiliary.weight", "aux"), name_of, "")),
    paste0(c("aux_weight", "NUL_x", "com1_y", "auxiliary.weight", "aux"), "=0.3")
  )
  expect_equal(name_of("opt", "Adam"), "opt=Adam")
  expect_match(name_of("opt", "adam"), "^opt=adam_[0-9a-f]{8}$")
})

test_that("a whole grid, a vector, and a function in place of code are told their cures", {
  logdir <- local_test_logdir()
  expect_refused(with_trial(logdir, cars, 1), "50 rows.*grid\\[i, \\]")
  expect_refused(with_trial(logdir, c(lr = 1), 1), "`list\\(\\)`")
  expect_warning(with_trial(logdir, list(a = 1), function() 1), "not run")
})
