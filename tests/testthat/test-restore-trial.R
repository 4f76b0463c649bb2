# Each script draws before its trial and within it, and none sets a seed.
unseeded_script <- c(
  "source('R/model.R')",
  "rate <- as.double(commandArgs(trailingOnly = TRUE)[2])",
  "rows <- sample(readLines('data.csv'))",
  "tfevents::local_trial('logs', list(rate = rate))",
  "tfevents::log_file('data.csv', copy = FALSE)",
  "for (row in rows) tfevents::log_event(loss = noise() * rate + as.double(row))"
)

rerun_in <- function(directory, command = file.path(directory, "rerun.R")) {
  withr::local_envvar(R_TESTS = "")
  system2(file.path(R.home("bin"), "Rscript"), shQuote(command), stdout = FALSE, stderr = FALSE)
  read_scalars(file.path(directory, "logs"))[c("run", "step", "value")]
}

restore <- function(...) paste(capture_messages(restore_trial(...)), collapse = "")

test_that("a script that sets no seed gives the identical curve, from the code as it ran", {
  skip_on_cran()
  local_project()
  dir.create("R")
  writeLines("noise <- function() 0", "R/model.R")
  writeLines(c("logs", "data.csv"), ".gitignore")
  writeLines("old", "notes.txt")
  commit_all()
  writeLines("new", "notes.txt")
  writeLines(c("source('R/untracked.R')", "noise <- function() draw(1)"), "R/model.R")
  writeLines("draw <- rnorm", "R/untracked.R")
  writeLines(format(1:20), "data.csv")
  run_script(unseeded_script, arguments = c("a 'b' $c", "0.5"))
  original <- read_scalars("logs")[c("run", "step", "value")]
  expect_length(unique(original$value), 20)

  writeLines("stop('edited')", "R/model.R")
  file.remove("R/untracked.R")
  commit_all()
  before <- tools::md5sum(list.files(all.files = TRUE, recursive = TRUE))
  to <- withr::local_tempfile(pattern = "a b")
  said <- restore("logs", read_trials("logs"), to)
  expect_no_match(said, "differ|changed|not there")
  expect_equal(readLines(file.path(to, "notes.txt")), "new")
  expect_identical(rerun_in(to), original)
  expect_equal(describe_trial(file.path(to, "logs"))$code, describe_trial("logs")$code)
  expect_equal(tools::md5sum(list.files(all.files = TRUE, recursive = TRUE)), before)

  writeLines("0", "data.csv")
  local_mocked_bindings(getRversion = function() numeric_version("9.9.9"), .package = "base")
  said <- restore("logs", "rate=0.5", withr::local_tempfile())
  expect_match(said, "packages differ now: R [0-9.]+ \\(now 9.9.9\\)\\.")
  expect_match(said, 'data has changed or gone: ".*data.csv"')
  expect_match(said, 'not there as the trial had it: "data.csv"')
})

test_that("a trial of a session that had drawn before is repeated, however it was started", {
  skip_on_cran()
  local_project()
  withr::local_seed(1)
  draws <- "for (i in 1:3) tfevents::log_event(loss = runif(1))"
  sweep <- "for (lr in c(1, 2, 2)) tfevents::with_trial('logs', list(lr = lr), %s)"
  writeLines(sprintf(sweep, draws), "sweep.R")
  writeLines(draws, "train.R")
  stats::runif(1)
  source("sweep.R", local = TRUE)
  with_trial("logs", list(lr = 1 / 3, kind = "a\"b"), name = "enclosed", source("train.R"))
  curve <- function(scalars, run) scalars$value[startsWith(scalars$run, run)]
  for (run in c("lr=2-2", "enclosed")) {
    to <- file.path(withr::local_tempdir(), "restored")
    restore("logs", run, to)
    again <- rerun_in(to, c("-e", sprintf("source('%s/rerun.R')", as_path(to))))
    expect_identical(curve(again, sub("enclosed", "lr", run)), curve(read_scalars("logs"), run))
  }
  expect_identical(describe_trial(file.path(to, "logs"))$hparams, list(lr = 1 / 3, kind = "a\"b"))
})

project_files <- function() tools::md5sum(list.files(all.files = TRUE, recursive = TRUE))

# Restores the trial "a=1" after an edit, and expects its curve again and the project untouched.
expect_rerun <- function() {
  original <- read_scalars("logs")[c("run", "step", "value")]
  writeLines("draw <- function() 100", "R/draw.R")
  before <- project_files()
  to <- withr::local_tempfile()
  said <- restore("logs", "a=1", to)
  expect_identical(rerun_in(to), original)
  expect_equal(project_files(), before)
  invisible(said)
}

local_drawing_project <- function(env = parent.frame()) {
  local_project(env)
  dir.create("R")
  writeLines("draw <- function() runif(1)", "R/draw.R")
}

drawing_trial <- "with_trial('logs', list(a = 1), log_event(loss = draw()))"

test_that("a rerun stays out of the original project, wherever the script goes", {
  skip_on_cran()
  local_drawing_project()
  go_home <- sprintf("setwd('%s')", getwd())
  run_script(c(
    go_home, "library(tfevents); source('R/draw.R')", drawing_trial, "cat(draw(), file = 'x')"
  ))
  said <- expect_rerun()
  expect_no_match(said, "First change")

  local_drawing_project()
  dir.create("scripts")
  from_below <- c("library(tfevents); source('../R/draw.R')", sub("'", "'../", drawing_trial))
  withr::with_dir("scripts", run_script(from_below))
  expect_rerun()
})

test_that("a rerun stops at a path that leads to the original project or log", {
  skip_on_cran()
  local_project()
  result <- file.path(real_path(getwd()), "result.txt")
  train <- "tfevents::with_trial('logs', list(a = 1), tfevents::log_event(loss = 1))"
  run_script(c(train, sprintf("cat('old', file = '%s')", result), "cat('/', 'a b', '~', '...')"))
  writeLines("new", result)
  to <- withr::local_tempfile()
  said <- restore("logs", "a=1", to)
  expect_match(said, sprintf('project or log: "%s".', result), fixed = TRUE)
  expect_equal(nrow(rerun_in(to)), 0)
  expect_equal(readLines(result), "new")
  script <- file.path(to, "train.R")
  writeLines(sub(result, "result.txt", readLines(script), fixed = TRUE), script)
  expect_equal(rerun_in(to)$value, 1)
})

test_that("a rerun begins with the script that sourced the trial's own", {
  skip_on_cran()
  for (inner in c("with_trial('logs', list(a = a), source('fit.R'))", "source('trial.R')")) {
    local_drawing_project()
    writeLines("log_event(loss = scale * draw())", "fit.R")
    writeLines(c("local_trial('logs', list(a = a))", readLines("fit.R")), "trial.R")
    run_script(c("library(tfevents); source('R/draw.R')", "scale <- 3", "for (a in 2:1)", inner))
    expect_rerun()
  }
})

test_that("the directories that the code names are made, and the files that it lacks are named", {
  skip_on_cran()
  local_drawing_project()
  for (name in c("out", "src")) dir.create(name)
  for (name in c("src/g.R", "config.txt", ".Rprofile")) writeLines("", name)
  run_script(arguments = "config.txt", c(
    "library(tfevents); source('R/draw.R'); source(file.path('src', 'g.R'))",
    "saveRDS(1, 'out/model.rds')",
    "with_trial('logs', list(a = 1), { log_event(loss = draw()); log_file('out/model.rds') })"
  ))
  said <- expect_rerun()
  expect_match(said, 'that it reads: "config.txt", ".Rprofile".', fixed = TRUE)
})

test_that("a trial that was resumed is restored with the data and the numbers that count", {
  skip_on_cran()
  local_drawing_project()
  script <- c(
    "library(tfevents); source('R/draw.R')",
    "local_trial('logs', list(a = 1), resume = TRUE)",
    "log_file('data.txt')",
    "for (i in 1:6) { log_event(loss = draw(), step = i); stopifnot(i < readLines('data.txt')) }"
  )
  for (rows in c("3", "9")) {
    writeLines(rows, "data.txt")
    run_script(script)
  }
  to <- withr::local_tempfile()
  said <- restore("logs", "a=1", to)
  expect_no_match(said, "resumed|changed")
  again <- rerun_in(to)
  expect_equal(again$step, 1:6)
  expect_identical(again$value, read_scalars("logs", "^a=1$")$value)
})

test_that("no name in a log leads outside `to`, and nothing in it is run", {
  local_project()
  writeLines("1", "train.R")
  with_trial("logs", list(), source("train.R"))
  journal <- list.files("logs/trial", "journal", full.names = TRUE)
  with_fields <- function(fields, files = NULL) {
    text <- new_text(pack_sources(files))
    if (!is.null(files)) store_texts(list(text), "logs")
    withr::defer(writeLines(lines, journal))
    lines <- readLines(journal)
    append_fields(journal, c(fields, if (!is.null(files)) list(sources = text$hash)))
    restore("logs", "trial", "out/to")
  }
  outside <- file.path(getwd(), "evil.R")
  for (name in c("../evil.R", "a/../../evil.R", outside, "..\\evil.R", ".git/config", "C:evil.R")) {
    expect_refused(with_fields(NULL, named(list(raw(1)), name)), "outside `to`", "decode")
    expect_refused(with_fields(list(directory = name)), "outside `to`", "decode")
    expect_setequal(list.files(), c("logs", "train.R"))
  }
  attack <- "\"); stop('ran'); (\"\n"
  with_fields(list(argument = attack, moment = attack, r_state = attack, commit = "--help"))
  call <- latest(parse("out/to/rerun.R"))
  expect_equal(latest(eval(call$arguments)), attack)
  expect_false("stop" %in% all.names(call))
})

test_that("a link in the commit leads no file outside `to`", {
  skip_without_links()
  local_project()
  file.symlink(elsewhere <- withr::local_tempdir(), "R")
  commit_all()
  file.remove("R")
  dir.create("R")
  writeLines("1", "R/train.R")
  local_mocked_bindings(git_diff = function(...) raw())
  with_trial("logs", list(), source("R/train.R"))
  expect_refused(restore("logs", "trial", "to"), "outside `to`", "decode")
  expect_length(list.files(elsewhere), 0)
  expect_false(dir.exists("to"))
})

test_that("what cannot be restored is refused, or named", {
  local_project()
  writeLines("1", "train.R")
  commit_all()
  with_trial("logs", list(), name = "bare", record = FALSE, 1)
  with_trial("logs", list(), name = "whole", source("train.R"))
  expect_refused(restore_trial("logs", "bare", "to"), "no code")
  expect_refused(restore_trial("logs", "whole", "."), "`to`.*empty")
  expect_refused(restore_trial("logs", "whole", "logs/to"), "`to`.*outside")
  expect_refused(restore_trial("logs", "whole"), "`to`")
  unlink(".git", recursive = TRUE, force = TRUE)
  said <- restore("logs", "whole", "to")
  expect_match(said, "Git can't check out the commit")
  expect_setequal(list.files("to"), c("train.R", "rerun.R"))
})

test_that("an unseeded luz fit on real tensors gives the identical curve", {
  skip_without_real_tensors()
  fit <- c(
    "x <- torch::torch_randn(32, 2)",
    "module <- torch::nn_module(initialize = function() self$a <- torch::nn_linear(2, 1),",
    "  forward = function(x) self$a(torch::nnf_dropout(x, 0.5, self$training)))",
    "module <- luz::setup(module, torch::nnf_mse_loss, torch::optim_adam)",
    "luz::fit(module, list(x, x$sum(2, TRUE)), epochs = 3, valid_data = 0.25, verbose = FALSE,",
    "  dataloader_options = list(batch_size = 8),",
    "  callbacks = list(tfevents::luz_callback_tensorboard()))"
  )
  losses <- function(logdir) read_scalars(logdir, tags = "^loss$")$value
  trial <- "tfevents::local_trial()"
  for (lines in list(fit, c(trial, fit), append(fit, trial, 1))) {
    local_project()
    run_script(lines)
    restore("logs", read_trials("logs"), "to")
    rerun_in("to")
    expect_length(losses("logs"), 6)
    expect_identical(losses("to/logs"), losses("logs"))
  }
})

test_that("the vignette's way leads from a crash to the model, a table and a rerun", {
  skip_on_cran()
  skip_if_not_installed("luz")
  helpers <- normalizePath(test_path("helper-luz.R"), "/")
  local_project()
  script <- c(
    "library(tfevents)",
    "lr <- as.numeric(commandArgs(trailingOnly = TRUE))",
    "local_trial('logs', list(lr = lr), resume = TRUE)",
    "local(envir = new.env(parent = asNamespace('tfevents')), {",
    sprintf("  sys.source('%s', environment())", helpers),
    "  (function() {",
    "    local_stand_ins()",
    "    crash <- at_batch(3, 1, function() if (file.exists('crash')) tools::pskill(Sys.getpid()))",
    "    module <- luz::set_opt_hparams(luz::set_hparams(stand_in_module(), noise = 0.1), lr = lr)",
    "    callbacks <- list(luz_callback_tensorboard(), luz::luz_callback_auto_resume(), crash)",
    "    fitted <- do.call(fit_stand_in, c(callbacks, module = module, epochs = 4))",
    "    saveRDS(recorded(fitted, 'valid'), 'model.rds')",
    "  })()",
    "})",
    "log_file('model.rds')"
  )
  file.create("crash")
  expect_gt(run_script(script, arguments = "0.01")$status, 0)
  unlink("crash")
  for (lr in c("0.01", "0.1")) expect_equal(run_script(script, arguments = lr)$status, 0)
  trials <- read_trials("logs", "valid/loss")
  expect_equal(trials$run, c("lr=0.1", "lr=0.01"))
  for (run in trials$run) {
    losses <- readRDS(list_files("logs", run)$path)
    expect_curve("logs", file.path(run, "valid"), "loss", losses)
    with_trial("logs", resume = run, code = log_event(test = list(rmse = losses[[4]])))
  }
  expect_equal(summarise_trials("logs", c("valid/loss", "test/rmse"))$`test/rmse`, trials$last)
  restore("logs", trials[1, ], "to")
  rerun_in("to")
  expect_identical(readRDS("to/model.rds"), readRDS(list_files("logs", trials[1, ])$path))
})
