test_that("a file or a directory is kept as it was, and privately", {
  local_project()
  logdir <- local_test_logdir()
  dir.create("model/runs", recursive = TRUE)
  write_lines("weights", "model/weights.bin")
  write_lines("no events", "model/runs/events.out.tfevents.1.host")
  write_lines("a,b", "data.csv")
  with_trial(logdir, list(), name = "t", {
    log_event(loss = 1)
    log_file("data.csv", "a\tb%09/../c", step = 3)
    expect_invisible(kept <- log_file("model"))
  })
  hash <- rlang::hash_file("data.csv")
  remove_path(c("model", "data.csv"))

  expect_silent(files <- list_files(logdir))
  expect_equal(files[c("run", "name", "step", "bytes")], data.frame(
    run = "t", name = c("model", "a\tb%09/../c"), step = c(NA, 3L), bytes = c(18, 4)
  ))
  expect_equal(files$hash[[2]], hash)
  expect_equal(files$path[[1]], kept)
  expect_equal(readLines(file.path(kept, "weights.bin")), "weights")
  expect_equal(basename(files$path[[2]]), "data.csv")
  expect_equal(expect_silent(list_runs(logdir))$run, "t")
  skip_without_modes()
  expect_equal(format(file.mode(c(files$path[[2]], file.path(kept, "weights.bin")))), rep("600", 2))
})

test_that("bad input is refused, and leaves nothing", {
  local_unchosen_logdir()
  writeLines("x", "file")
  expect_refused(log_file("missing"), "`path`.*exists")
  expect_refused(log_file(1), "`path`")
  expect_refused(log_file("file", NA), "`name`")
  expect_refused(log_file("file", step = 0.5), "step")
  expect_refused(log_file("file", copy = NA), "`copy`")
  expect_refused(log_file("."), "`path`.*holds the logdir")
  expect_equal(with_logdir(nullfile(), log_file("file")), real_path("file"))
  skip_on_os("windows") # where no pipe is in a directory
  dir.create("folder")
  close(fifo("folder/pipe", "w+"))
  expect_refused(log_file("folder"), "only files.*pipe")
  expect_false(dir.exists("logs"))
})

test_that("a file is whole or absent, after an error, a change or a kill", {
  skip_on_cran()
  logdir <- local_test_logdir()
  writeLines("weights", model <- withr::local_tempfile())
  trial <- start_trial(logdir, list(), "t")
  stored <- function() list.files(trial$logdir, "^[.]draft|^file[0-9a-f]", TRUE, recursive = TRUE)
  local({
    local_logdir(trial$logdir)
    local_mocked_bindings(copy_privately = function(path, target) writeLines("torn up", target))
    expect_refused(log_file(model), "changed while it was copied", "io")
  })
  expect_length(stored(), 0)

  try(silent = TRUE, in_child(function(trial, model) {
    trace("copy_privately", exit = quote(tools::pskill(Sys.getpid(), 9)), where = log_file)
    log_result(list(loss = 1), trial = trial)
    with_logdir(trial$logdir, log_file(model))
  }, trial, model))
  expect_match(stored(), "draft")
  expect_equal(nrow(list_files(logdir)), 0)
  with_logdir(trial$logdir, log_file(model))
  expect_equal(basename(stored()), basename(model))
})

test_that("a line that was cut short hides no other", {
  logdir <- local_test_logdir()
  writeLines("x", file <- withr::local_tempfile())
  log_file(file, "first")
  path <- list.files(logdir, "files.tsv", recursive = TRUE, full.names = TRUE)
  line <- read_bytes(path)
  for (size in seq(1, length(line) - 1, by = 7)) {
    writeBin(c(line, line[seq_len(size)]), path)
    log_file(file, "second")
    expect_equal(list_files(logdir)$name, c("second", "first"))
  }
})
