# On Windows, the root is that of the current drive.
at_root <- function(names) paste0(normalizePath("/", "/"), names)

test_that("with_logdir() and local_logdir() restore, last in first out", {
  outer <- local_test_logdir()
  a <- as_path(tempfile())
  b <- as_path(tempfile())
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
  expect_equal(seen, at_root(c("script", "before", "knit", "before")))
})

test_that("local_logdir() at the top level stays", {
  code <- "tfevents::local_logdir('/top'); cat(tfevents::get_default_logdir())"
  expect_equal(
    system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code)), stdout = TRUE),
    at_root("top")
  )
})

test_that("local_logdir() at the top level lasts, whoever evaluates it", {
  skip_if_not_installed("evaluate")
  seen <- in_child(function() {
    eval(quote(tfevents::local_logdir("/job")), globalenv())
    in_job <- get_default_logdir()
    evaluate::evaluate("tfevents::local_logdir('/cell')", globalenv())
    in_cell <- get_default_logdir()
    local(local_logdir("/block"))
    c(in_job, in_cell, get_default_logdir())
  })
  expect_equal(seen, at_root(c("job", "cell", "cell")))
})

test_that("the initial logdir is TFEVENTS_LOGDIR, else logs", {
  initial <- function() c(get_default_logdir(), getwd())
  paths <- in_child(initial, env = c(TFEVENTS_LOGDIR = "/some/where"))
  expect_equal(paths[[1]], at_root("some/where"))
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
  expect_equal(read_scalars(logdir, purge = FALSE)$step, c(0, 50, 1, 2, 3e9 + 1))
  expect_error(set_global_step(0.5), "`step`", class = "tfevents_error_argument")
  expect_error(set_global_step(2^53), "`step`", class = "tfevents_error_argument")
  expect_error(get_global_step(NA), "`increment`", class = "tfevents_error_argument")
})

test_that("all spellings of a directory share one file", {
  skip_without_links()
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
  skip_without_links()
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

test_that("with no logdir chosen, all that a process logs goes to one fresh directory", {
  root <- local_unchosen_logdir()
  local_stand_ins()
  set_global_step(9)
  expect_equal(get_global_step(), 10)
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  expect_false(dir.exists(root))

  said <- capture_messages({
    log_event(a = 1)
    with_logdir(tempfile(), log_event(elsewhere = 1))
    log_result(list(b = 1))
    log_history(data.frame(step = 13, c = 1))
    dump_metrics(record_metrics(logger, d = 1), step = 14)
    log_embedding(diag(2))
    log_graph(data.frame(name = "x", op = "Input", inputs = NA))
    model <- stand_in_layers()
    unwatch_model(watch_model(model, stand_in_optimizer(model$parameters)))
  })
  own <- list.files(root, full.names = TRUE)
  expect_match(basename(own), "^20[0-9-]{8}_[0-9-]{8}$")
  expect_equal(said, sprintf("Logging to %s.\n", quoted_path(own)))
  expect_equal(get_default_logdir(), root)
  expect_equal(read_scalars(own, runs = "^[.]$")$step, 11:14)
  expect_contains(list.files(own), c("metrics.csv", "embeddings", "watch"))
})

test_that("a first call that writes nothing leaves nothing, and uses up no step", {
  local_unchosen_logdir()
  set_global_step(4)
  expect_silent(expect_refused(log_event(x = sum), "`x`"))
  expect_output(dump_metrics(record_metrics(metric_logger(outputs = "console"), a = 1), step = 1))
  expect_silent(log_event(x = NULL))
  expect_equal(list.files(all.files = TRUE, no.. = TRUE), character())
  expect_message(log_event(x = 1), "Logging to")
  expect_equal(read_scalars()$step, 6)
})

test_that("forks share their process's directory, and other processes get their own", {
  skip_without_forks()
  skip_on_cran() # four processes
  root <- local_unchosen_logdir()
  for (i in 1:2) {
    in_child(function() {
      log_in_fork <- function(i) log_event(!!paste0("fork", i) := list(x = i))
      parallel::mclapply(1:4, log_in_fork, mc.cores = 4)
      log_event(parent = list(x = 0))
    })
  }
  directories <- list.files(root, full.names = TRUE)
  expect_length(directories, 2)
  for (directory in directories) {
    expect_equal(list.files(directory), c(paste0("fork", 1:4), "parent"))
  }
})

test_that("any path is a choice, wherever its string came from", {
  root <- local_unchosen_logdir()
  suppressMessages(log_event(x = 1))
  own <- list.files(root)
  path <- get_default_logdir()
  for (spelling in list(path, paste0(path, ""), "logs")) {
    set_default_logdir(spelling)
    log_event(x = 2)
    set_default_logdir()
    log_event(x = 3)
  }
  scalars <- sort_scalars(read_scalars())
  expect_equal(scalars$run, rep(c(".", own), 3:4))
  expect_equal(scalars$step, c(0:2, 0:3))
})

test_that("a metric logger logs where log_event() does at each dump", {
  root <- local_test_logdir()
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  for (name in c("a", "b")) {
    with_trial(root, NULL, dump_metrics(record_metrics(logger, x = 1), step = 1), name)
    expect_length(readLines(file.path(root, name, "metrics.csv")), 2)
  }
  expect_equal(read_scalars(root)$run, c("a", "b"))
})

test_that("a URL is refused wherever a path is taken", {
  local_unchosen_logdir()
  takers <- list(
    set_default_logdir, new_logdir, close_logdir, metric_logger, luz_callback_tensorboard,
    read_scalars, function(url) start_trial(url, NULL), function(url) copy_logdir(".", url)
  )
  for (url in c("s3://bucket/run", "gs://bucket", "HTTPS://example.invalid/logs")) {
    for (take_path in takers) expect_refused(take_path(url), "Mount the bucket")
  }
  expect_equal(list.files(), character())
})

test_that("a script that is run twice gives two trainings, each with its own hyperparameters", {
  root <- local_unchosen_logdir()
  script <- function(k) {
    log_hparams(k = k)
    for (e in 1:20) log_event(loss = k / e, step = e)
  }
  for (k in c(1, 3)) in_child(script, k)
  suppressMessages(for (k in c(2, 4)) script(k))
  trials <- expect_silent(read_trials(root, "loss"))
  expect_equal(trials$k, 1:4)
  expect_equal(trials$best, 1:4 / 20)
  expect_equal(as.vector(table(read_scalars(purge = TRUE)$run)), rep(20, 4))
})
