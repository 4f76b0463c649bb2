console_of <- function(code) {
  logdir <- local_test_logdir()
  offstage(with_trial(logdir, list(), code))
  describe_trial(logdir, "trial")$console
}

test_that("the console still gets all, and only what R shows is recorded", {
  logdir <- local_test_logdir()
  expect_output(expect_warning(expect_message(with_trial(logdir, list(), {
    cat("caf\u00e9 100%\t\n")
    message("b")
    warning("c", call. = FALSE)
  }), "b"), "c"), "100%")
  expect_equal(describe_trial(logdir, "trial")$console, c("caf\u00e9 100%\t", "b", "Warning: c"))
  expect_equal(console_of({
    rlang::inform("a")
    rlang::signal("never shown", "progress")
    cat("\033[31mb\033[0m\n")
  }), c("a", "b"))
})

test_that("the user's own sinks work as they do without a trial", {
  local_project()
  scripts <- list(
    around = c("sink('own')", "TRIAL", "print(1)", "sink()", "print(2)"),
    within = c("TRIAL", "sink('own')", "print(1)", "sink()", "print(2)"),
    across = c("TRIAL", "sink('own')", "TRIAL", "print(1)", "sink()", "print(2)"),
    stray = c("TRIAL", "writeLines('[1] 1', 'own')", "if (sink.number() > 0) sink()", "print(2)"),
    all = c("TRIAL", "sink('own')", "print(1)", "while (sink.number() > 0) sink()", "print(2)"),
    closing = c("TRIAL", "sink('own')", "print(1)", "closeAllConnections()", "print(2)"),
    captured = c("writeLines(capture.output({TRIAL; print(1)}), 'own')", "print(2)")
  )
  for (name in names(scripts)) {
    for (how in c("Rscript", "source")) {
      lines <- sub("TRIAL", sprintf("tfevents::local_trial('%s')", how), scripts[[name]])
      expect_equal(run_script(lines, how), list(printed = "[1] 2", status = 0), info = name)
      expect_equal(readLines("own"), "[1] 1", info = name)
    }
  }
  consoles <- lapply(read_trials("Rscript")$run, \(run) describe_trial("Rscript", run)$console)
  expect_equal(unlist(consoles), rep("[1] 2", length(scripts)))
})

test_that("a trial takes nothing from the console, a split sink or a capture", {
  local_project()
  code <- "{write.csv(cars[1, ]); dput(1:2); print(3)}"
  ways <- c(
    "CODE", "sink('own', split = TRUE); CODE; sink()", "rev(capture.output(CODE))",
    "rev(capture.output(CODE, split = TRUE))"
  )
  run <- function(code) {
    list(run_script(vapply(ways, sub, "", pattern = "CODE", replacement = code)), readLines("own"))
  }
  expect_equal(run(sprintf("invisible(tfevents::with_trial('logs', NULL, %s))", code)), {
    run(sprintf("invisible(%s)", code))
  })
  expect_contains(describe_trial("logs", "trial")$console, "[1] 3")
})

test_that("a killed process leaves what it printed, its code and its packages", {
  skip_on_os("windows")
  local_project()
  run_script(c(
    "tfevents::local_trial()", "message('a')", "cat('b')", "tools::pskill(Sys.getpid(), 9)"
  ))
  trial <- describe_trial("logs", "trial")
  expect_equal(trial[c("status", "console")], list(status = "unfinished", console = c("a", "b")))
  expect_length(trial$script, 4)
  expect_contains(names(trial$packages), c("R", "tfevents"))
  expect_output(print(trial), "stopped, silent since 20")
})

test_that("a progress bar keeps its last state, and long output its ends", {
  logdir <- local_test_logdir()
  offstage(with_trial(logdir, list(), name = "bars", {
    bar <- utils::txtProgressBar(0, 1000, style = 3, width = 10)
    for (i in 1:1000) utils::setTxtProgressBar(bar, i)
    close(bar)
    for (i in 1:3000) message(sprintf("%d of 3000\r", i), appendLF = FALSE)
    cat("\nend\n")
  }))
  console <- describe_trial(logdir, "bars")$console
  expect_equal(console, c("  |==========| 100%", "3000 of 3000", "end"))
  size_of <- function(run) file.size(dir(file.path(logdir, run), "output", full.names = TRUE))
  expect_lt(size_of("bars"), 2100)

  local_eager_samples()
  withr::with_output_sink(nullfile(), with_trial(logdir, list(), name = "long", for (i in 1:5) {
    cat(sprintf("%d %d %s\n", i, 1:10000, strrep("\u00e9", 40)), sep = "")
    log_event(x = i)
    expect_lt(size_of("long"), 2e6)
  }))
  console <- describe_trial(logdir, "long")$console
  expect_lte(size_of("long"), 1e6)
  expect_equal(substr(console[c(1, length(console))], 1, 4), c("1 1 ", "5 10"))
  expect_equal(grep("\u00e9{40}$", console, invert = TRUE, value = TRUE), trimws(gap_line))
})
