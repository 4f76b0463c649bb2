test_that("with_logdir() and local_logdir() restore, last in first out", {
  outer <- local_test_logdir()
  a <- tempfile()
  b <- tempfile()
  twice <- function() {
    local_logdir(a)
    local_logdir(b)
    get_default_logdir()
  }
  expect_equal(twice(), b)
  expect_equal(with_logdir(a, c(twice(), get_default_logdir())), c(b, a))
  expect_error(with_logdir(a, stop("failed")), "failed")
  expect_equal(get_default_logdir(), outer)
  for (bad in list(NA, "", 1, c("a", "b"), NULL)) {
    expect_error(set_default_logdir(bad), "`logdir`", class = "tfevents_error_argument")
  }
})

test_that("local_logdir() lasts to the end of a sourced script or a knitted document", {
  skip_if_not_installed("knitr")
  seen <- in_child(function() {
    set_default_logdir("/before")
    script <- tempfile()
    writeLines(c("local_logdir('/script')", "in_script <- get_default_logdir()"), script)
    source(script)
    after_script <- get_default_logdir()
    chunk <- function(code) c("```{r}", code, "```")
    text <- c(chunk("local_logdir('/knit')"), chunk("in_knit <- get_default_logdir()"))
    knitr::knit(text = text, quiet = TRUE, envir = globalenv())
    c(in_script, after_script, in_knit, get_default_logdir())
  })
  expect_equal(seen, c("/script", "/before", "/knit", "/before"))
})

test_that("local_logdir() at the top level stays", {
  code <- "tfevents::local_logdir('/top'); cat(tfevents::get_default_logdir())"
  expect_equal(
    system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code)), stdout = TRUE), "/top"
  )
})

test_that("the initial logdir is TFEVENTS_LOGDIR, else logs", {
  initial <- function() c(get_default_logdir(), getwd())
  expect_equal(in_child(initial, env = c(TFEVENTS_LOGDIR = "/some/where"))[[1]], "/some/where")
  paths <- in_child(initial, env = c(TFEVENTS_LOGDIR = ""))
  expect_equal(paths[[1]], file.path(paths[[2]], "logs"))
})

test_that("logs stay together after setwd()", {
  root <- withr::local_tempdir()
  dir.create(file.path(root, "a"))
  withr::local_dir(file.path(root, "a"))
  local_logdir("../relative")
  log_event(x = 1)
  setwd(root)
  unlink("a", recursive = TRUE)
  log_event(x = 2, new = list(x = 3))
  expect_equal(list.files(root), "relative")
  expect_equal(read_scalars()$value, 1:3)
})

test_that("each logdir counts its own steps from 0", {
  logdir <- local_test_logdir()
  log_event(x = 1)
  log_event(x = 1, step = 50)
  log_event(x = 1, step = NULL)
  with_logdir(tempfile(), expect_identical(get_global_step(), 0L))
  with_logdir(paste0(logdir, "/./"), log_event(x = 1))
  expect_identical(get_global_step(increment = FALSE), 2L)
  set_global_step(3e9)
  log_event(x = 1)
  expect_identical(get_global_step(), 3e9 + 2)
  expect_equal(read_scalars(logdir)$step, c(0, 50, 1, 2, 3e9 + 1))
  expect_error(set_global_step(0.5), "`step`", class = "tfevents_error_argument")
  expect_error(set_global_step(2^53), "`step`", class = "tfevents_error_argument")
  expect_error(get_global_step(NA), "`increment`", class = "tfevents_error_argument")
})

test_that("all spellings of a directory share one file", {
  skip_on_os("windows")
  logdir <- local_test_logdir()
  log_event(train = list(x = 1))
  link <- withr::local_tempfile()
  file.symlink(logdir, link)
  with_logdir(file.path(link, "train"), log_event(x = 2, step = 1))
  log_event("./train/" = list(x = 3), step = 2)
  expect_length(event_files(logdir), 1)
  expect_equal(read_scalars(logdir)$value, 1:3)
})

test_that("after close_logdir(), a new file starts and sorts last", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  writeBin(scalar_record(0), file.path(logdir, "events.out.tfevents.9000000000.fast-clock"))
  for (i in 1:12) {
    log_event(x = i, step = i)
    close_logdir(logdir, sync = i == 1)
  }
  expect_length(event_files(logdir), 13)
  expect_equal(read_scalars(logdir)$value, 0:12)
})

test_that("close_logdir() closes that directory and no other", {
  logdir <- local_test_logdir()
  log_both <- function() log_event(a = list(x = 1, inner = list(x = 1)), ab = list(x = 1))
  log_both()
  close_logdir(file.path(logdir, "a"))
  log_both()
  expect_equal(
    as.vector(table(dirname(event_files(logdir)))[file.path(logdir, c("a", "a/inner", "ab"))]),
    c(2, 2, 1)
  )
  expect_null(close_logdir(tempfile()))
})

test_that("new_logdir() never gives a directory twice, nor draws a random number", {
  withr::local_seed(1)
  seed <- .Random.seed
  root <- withr::local_tempdir()
  dated <- replicate(5, new_logdir(root))
  expect_length(unique(dated), 5)
  expect_true(all(dir.exists(dated)))
  expect_equal(basename(replicate(3, new_logdir(root, "try"))), c("try", "try-2", "try-3"))
  expect_identical(.Random.seed, seed)
  expect_error(new_logdir(root, "../x"), "outside", class = "tfevents_error_argument")
  file.create(file.path(root, "file"))
  expect_error(new_logdir(file.path(root, "file")), "file", class = "tfevents_error_io")
})

test_that("all spellings of a directory share one counter, and each keeps its own path", {
  skip_on_os("windows")
  logdir <- local_test_logdir()
  link <- withr::local_tempfile()
  log_event(x = 1)
  dir.create(file.path(logdir, "deep"))
  file.symlink(file.path(logdir, "deep"), link)
  spellings <- c(file.path(logdir, c("x/..", "x/y/../../", "deep/..")), file.path(link, ".."))
  for (spelling in spellings) {
    expect_silent(with_logdir(spelling, log_event(x = 1)))
  }
  expect_equal(read_scalars(logdir)$step, 0:4)
  expect_equal(list.dirs(logdir, full.names = FALSE), c("", "deep"))

  with_logdir(file.path(link, "new"), {
    with_logdir(file.path(logdir, "deep", "new"), log_event(x = 1))
    expect_equal(get_default_logdir(), file.path(link, "new"))
    expect_equal(get_global_step(), 1)
  })
})

test_that("with nullfile() as the logdir, values are checked and nothing is written", {
  directory <- withr::local_tempdir()
  withr::local_dir(directory)
  expect_silent(with_logdir(nullfile(), {
    log_every_kind()
    with_logdir(file.path(get_default_logdir(), "below"), log_event(x = 1))
    logger <- metric_logger(outputs = c("tensorboard", "csv"))
    dump_metrics(record_metrics(logger, a = 1), step = 1)
    close_logdir(new_logdir(nullfile()), sync = TRUE)
  }))
  trial <- expect_silent(start_trial(nullfile(), list(a = 1)))
  expect_equal(trial$name, "a=1")
  expect_silent(log_result(list(x = 1), trial = trial))
  expect_equal(nrow(read_scalars(nullfile())), 0)
  expect_refused(with_logdir(nullfile(), log_event(x = sum)), "`x`")
  expect_refused(with_logdir(nullfile(), log_event(x = 1, step = 0.5)), "`step`")
  expect_refused(with_logdir(nullfile(), log_embedding("a")), "`x`")
  logs <- function() log_event(x = 1)$x
  expect_equal(in_child(logs, env = c(TFEVENTS_LOGDIR = nullfile())), 1)

  local_stand_ins()
  expect_silent(fit_stand_in(luz_callback_tensorboard(nullfile(), histograms = TRUE, every = 1)))
  expect_silent(with_logdir(nullfile(), fit_stand_in(luz_callback_tensorboard())))
  expect_equal(list.files(directory, all.files = TRUE, no.. = TRUE), character())
})
