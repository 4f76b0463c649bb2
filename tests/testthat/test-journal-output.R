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
  # Each trial has what the console showed, or says that it has not.
  trials <- lapply(read_trials("Rscript")$run, describe_trial, logdir = "Rscript")
  is_whole <- vapply(trials, function(trial) !"output" %in% trial$gaps, TRUE)
  expect_equal(sum(is_whole), 2) # `within`, and the first of `across`, which printed nothing
  expect_equal(unlist(lapply(trials, `[[`, "console")), "[1] 2")
})

test_that("a stray sink() in code that a trial cannot read is made up for at the next sample", {
  logdir <- local_test_logdir()
  local_eager_samples()
  clean_up <- function() sink()
  shown <- utils::capture.output(with_trial(logdir, list(), {
    clean_up()
    log_event(x = 1)
    cat("shown\n")
  }))
  expect_equal(shown, "shown")
  expect_equal(describe_trial(logdir, "trial")$gaps, "output")
})

test_that("output that a full disk loses gives a warning, and changes nothing else", {
  skip_without_shell()
  local_project()
  # Beyond this limit on the size of a file, each write fails as on a full disk.
  limited <- "trap '' XFSZ; ulimit -f 200; exec \"$0\" train.R"
  writeLines(con = "train.R", c(
    "tfevents::local_trial()", "for (i in 1:30) cat(strrep('a', 10000), '\\n')",
    "writeLines(letters)", "write.csv(cars)"
  ))
  ran <- processx::run("sh", c("-c", limited, file.path(R.home("bin"), "Rscript")))
  expect_length(split_lines(ran$stdout), 30 + 26 + 51)
  expect_match(ran$stderr, "the disk may be full")
  trial <- describe_trial("logs", "trial")
  expect_equal(trial[c("status", "gaps")], list(status = "success", gaps = "output"))
})

test_that("output of any shape keeps to its limit", {
  withr::local_seed(33)
  shapes <- list(
    function() cat(strrep("a", 2e7)),
    function() message(strrep("\u00e9", 1e7), domain = NA, appendLF = FALSE),
    function() cat(strrep("a", 1e7), "\r", strrep("b", 1e7)),
    function() cat(strrep("\n", 2e7)),
    function() cat(strrep("\r", 2e7)),
    function() cat("\033[", strrep("1", 2e7), sep = ""),
    function() cat(strrep("ab\r", 7e6)),
    function() cat(sample(c("a", "\r", "\b", "\033["), 3e6, TRUE), sep = "")
  )
  for (print_shape in shapes) {
    logdir <- local_test_logdir()
    expect_no_warning(suppressMessages(
      withr::with_output_sink(nullfile(), with_trial(logdir, list(), print_shape()))
    ))
    size <- file.size(dir(file.path(logdir, "trial"), "output", full.names = TRUE))
    expect_true(size > 0 && size <= most_in_text, info = deparse(print_shape))
  }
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
