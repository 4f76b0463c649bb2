local_windows <- function(env = parent.frame()) {
  local_mocked_bindings(is_windows = function() TRUE, .env = env)
}

# A directory whose path has so many characters.
local_deep_logdir <- function(characters, env = parent.frame()) {
  root <- local_test_logdir(env)
  join_path(root, strrep("d", characters - nchar(root) - 1))
}

test_that("each of Windows' spellings of a path becomes the same one", {
  local_windows()
  local_mocked_bindings(
    directory_at = function(root) c("/" = "C:\\", "D:" = "D:\\work")[[root]],
    is_link = function(path) FALSE
  )
  spellings <- list(
    "C:/runs/a b" = c(
      r"(C:\runs\a b)", r"(c:\runs/a b\)", r"(C:\\runs\\a b)", r"(\\?\C:\runs\a b)",
      r"(\runs\a b)", "/runs/a b", r"(C:\runs\x\..\a b)"
    ),
    "C:/" = c("c:\\", "C://", "\\"),
    "D:/work/logs" = c("d:logs", "D:logs\\"),
    "//host/share/a" = c(r"(\\host\share\a)", r"(\\host/share/a/)", r"(\\?\UNC\host\share\a)")
  )
  for (path in names(spellings)) {
    for (spelling in c(path, spellings[[path]])) expect_equal(as_path(spelling), path)
  }
  expect_equal(distinct_ends(c(as_path(r"(C:\runs\a)"), as_path(r"(C:\runs\b)"))), c("a", "b"))
})

test_that("a kept file's path from another system is not taken for one in its training", {
  logdir <- local_test_logdir()
  writeLines("x", file <- withr::local_tempfile())
  log_file(file, copy = FALSE)
  list <- list.files(logdir, "files.tsv", recursive = TRUE, full.names = TRUE)
  line <- readLines(list)
  for (path in c("C:/data/a.csv", "/data/a?.csv")) {
    writeLines(gsub(real_path(file), path, line, fixed = TRUE), list)
    expect_equal(read_store(dirname(list))$path, path)
  }
})

test_that("runs never merge, and a name that the system cannot have is refused as such", {
  logdir <- local_test_logdir()
  log_event(Train = list(x = 1))
  runs <- "Train"
  for (run in c("train", "train/below", "con", "a?b", "x ", "aux.1/a")) {
    is_twin <- startsWith(run, "train") && dir.exists(file.path(logdir, "TRAIN"))
    log <- function() log_event(first = list(x = 1), !!run := list(x = 1), step = 0)
    if (is_twin) {
      expect_refused(log(), "differs only in case")
    } else if (is_windows()) {
      expect_refused(log(), "does not allow such a name", "io")
      expect_refused(new_logdir(logdir, run), "does not allow such a name", "io")
    } else {
      log()
      runs <- c(runs, "first", run)
    }
  }
  expect_setequal(read_scalars(logdir)$run, runs)
})

test_that("a trial's name leaves room for its files within Windows' limit", {
  logdir <- local_deep_logdir(125)
  hparams <- list(optimizer = strrep("a", 30), schedule = strrep("b", 30), loss = strrep("c", 30))
  writeLines("weights", model <- file.path(withr::local_tempdir(), "model-of-the-last-epoch.rds"))
  local_windows()
  for (seed in 1:2) {
    path <- new_logdir(logdir, trial_name(c(hparams, seed = seed), logdir))
    start_training(path)
    with_logdir(path, {
      log_event(activations = list(x = 1))
      log_file(model)
    })
  }
  expect_lte(max(nchar(list.files(logdir, recursive = TRUE, full.names = TRUE))), 259)
  expect_no_match(list.files(logdir), "-2$")
  expect_equal(nchar(trial_name(hparams, "C:/logs")), 80)
})

test_that("a log with paths beyond Windows' limit is read", {
  logdir <- local_deep_logdir(125)
  name <- strrep("n", 80)
  with_trial(logdir, list(a = 1), name = name, for (i in 1:3) log_event(valid = list(loss = i)))
  annotate_trials(logdir, name, note = "long")
  # As when it is copied from another system.
  close_logdir(logdir)
  longer <- paste0(logdir, strrep("d", 45))
  file.rename(logdir, longer)
  withr::defer(file.rename(longer, logdir))
  expect_equal(read_scalars(longer)$value, 1:3)
  expect_equal(list_runs(longer)$run, name)
  expect_equal(read_trials(longer)$note, "long")
  expect_contains(names(describe_trial(longer, name)$packages), "tfevents")
  expect_equal(nrow(list_files(longer)), 0)
  expect_no_match(check_logdir(longer)$what, "damaged")
})

test_that("the functions for long paths agree with R's, and errors tell of the limit", {
  logdir <- local_test_logdir()
  log_event(a = list(x = 1))
  paths <- c(event_files(logdir), file.path(logdir, c("a", "absent")), NA)
  local_windows()
  for (limit in c(0, nchar(logdir) + 2)) {
    local_mocked_bindings(longest_windows_path = limit)
    for (name in names(windows_functions)) {
      asked <- if (name == "file.size") paths[-2] else paths
      expect_equal(
        unname(windows_functions[[name]](asked)), unname(get(name, baseenv())(asked)), info = name
      )
    }
  }
  expect_equal(as_openable(file.path("C:", logdir)), chartr("/", "\\", paste0("//?/C:/", logdir)))
  expect_equal(as_openable(paste0("//h/", logdir)), chartr("/", "\\", paste0("//?/UNC/h/", logdir)))
  expect_refused(stop_system("write", paths[[1]], "any reason"), "characters in a path", "io")
})

test_that("a file in the way is named as the cause, though Windows does not say so", {
  file <- as_path(withr::local_tempfile(lines = "in the way"))
  local_windows()
  absent <- .Call(ffi_system_reasons)[["ENOENT"]]
  expect_refused(stop_system("write", join_path(file, "a/b"), absent), "path is a file", "io")
  expect_refused(stop_system("write", paste0(file, "2/a"), absent), "no link in it is broken", "io")
})

test_that("without PWD, the directory in which R began is known from its open script", {
  local_windows()
  local_mocked_bindings(open_script = function(script) if (!is.null(script)) "C:/work/R/Train.R")
  expect_equal(first_directory("train.R"), "C:/work/R")
  expect_equal(first_directory(r"(.\R\Train.R)"), "C:/work")
  expect_equal(first_directory("work/R/Train.R"), "C:/")
  for (script in list(r"(C:\work\R\Train.R)", r"(..\R\Train.R)", NULL)) {
    expect_equal(first_directory(script), the$loaded_in)
  }
})

test_that("a program gets its arguments as they are", {
  printed <- withr::local_tempfile()
  script <- withr::local_tempfile(lines = "cat(commandArgs(TRUE), sep = '\n')")
  arguments <- c("a b", "%PATH%", "$HOME", "x&y>z", ":(icase)*.r")
  withr::local_envvar(R_TESTS = "")
  expect_true(run_to_file(file.path(R.home("bin"), "Rscript"), c(script, arguments), printed))
  expect_equal(readLines(printed), arguments)
  expect_false(run_to_file("no-such-program", "a", printed))
})

test_that("where an open file can't be replaced, later output is still no part of a trial", {
  local_mocked_bindings(can_replace_open_files = function() FALSE)
  logdir <- local_test_logdir()
  offstage({
    with_trial(logdir, list(), name = "a", {
      print("within")
      sink(nullfile())
    })
    sink()
    print("later")
    console <- describe_trial(logdir, "a")$console
    close_finished_outputs()
  })
  expect_equal(console, '[1] "within"')
  output <- list.files(logdir, "output", recursive = TRUE, full.names = TRUE)
  expect_equal(readLines(output), console)
})

test_that("a function that draws nothing is refused where the device writes a page all the same", {
  png <- grDevices::png
  local_mocked_bindings(.package = "grDevices", png = function(...) {
    png(...)
    if (!is_windows()) graphics::plot.new()
  })
  expect_refused(summary_image(function() NULL), "drew nothing")
  expect_length(summary_image(function() grid::grid.circle()), 1)
})
