log_text_file <- function(text, name = "model", ...) {
  writeLines(text, path <- tempfile())
  log_file(path, name, ...)
}

# What list_files() gives, as "run name step contents".
files_of <- function(logdir) {
  files <- list_files(logdir)
  read <- function(path) toString(unlist(lapply(look_at(path)$paths, readLines)))
  paste(files$run, files$name, files$step, vapply(files$path, read, "", USE.NAMES = FALSE))
}

names_in <- function(logdir) list.files(logdir, recursive = TRUE, all.files = TRUE)

texts_in <- function(logdir) {
  paths <- file.path(logdir, grep("tfevents", names_in(logdir), value = TRUE, invert = TRUE))
  unlist(lapply(paths, readLines))
}

test_that("a copy has the files of its trainings only with details", {
  logdir <- local_test_logdir()
  folder <- withr::local_tempdir()
  data <- withr::local_tempfile(lines = "data")
  with_logdir(folder, log_embedding(diag(2), labels = c("in a kept folder", "b")))
  close_logdir(folder)
  unlink(event_files(folder))
  for (name in c("a", "b")) {
    with_trial(logdir, list(), name = name, record = FALSE, {
      log_event(valid = list(loss = 1))
      for (step in 1:2) log_text_file(paste(name, step), step = step)
      log_file(folder, "folder")
      log_file(data, "data", copy = FALSE)
      writeLines("saved", file.path(get_default_logdir(), "valid", "caf\u00e9.txt"))
    })
  }
  expected <- files_of(logdir)
  expect_length(expected, 10)

  to <- withr::local_tempfile()
  expect_message(copy_logdir(logdir, to), "Left 12 other files")
  expect_match(names_in(to), "tfevents")

  part <- copy_of(logdir, runs = "^b/valid", details = TRUE)
  expect_equal(files_of(part), grep("^b [mfd]", expected, value = TRUE))
  expect_false("a 1" %in% texts_in(part))
  expect_false("saved" %in% texts_in(copy_of(logdir, tags = "loss", details = TRUE)))

  whole <- expect_silent(copy_logdir(logdir, withr::local_tempfile(), details = TRUE))
  unlink(logdir, recursive = TRUE)
  expect_setequal(files_of(whole), expected)
  expect_equal(list_files(whole, "a", "model")$step, 2:1)
  expect_equal(list_files(whole, "a", "data")$path, real_path(data))
})

test_that("trainings that shared a directory each take their own files", {
  logdir <- local_test_logdir()
  train <- function() {
    for (fold in 1:3) {
      for (step in 1:3) log_event(train = list(loss = fold), step = step)
      log_text_file(paste("fold", fold))
    }
  }
  with_trial(logdir, list(), train(), name = "cv", record = FALSE)
  with_logdir(file.path(logdir, "plain"), train())
  runs <- paste0(rep(c("cv", "plain"), each = 3), c("", " (2)", " (3)"))
  for (most in c(Inf, 2)) {
    copy <- copy_of(logdir, details = TRUE, max_points = most)
    expect_equal(files_of(copy), paste(runs, "model NA fold", 1:3))
    expect_equal(sum(startsWith(texts_in(copy), "fold")), 6)
  }
  copy <- copy_of(c(x = logdir, y = fixture("keras")), runs = "plain (2)", details = TRUE)
  expect_equal(files_of(copy), "x/plain (2) model NA fold 2")
})

test_that("one event file of a trial is not taken for a file that the trial saved", {
  logdir <- local_test_logdir()
  log_hparams(lr = 1)
  expect_length(names_in(copy_of(event_files(logdir), details = TRUE)), 1)
})

test_that("no link and no line of a list brings another file into a copy", {
  skip_without_links()
  logdir <- file.path(local_test_logdir(), "sweep")
  private <- file.path(dirname(logdir), "private")
  with_trial(logdir, list(), name = "a", record = FALSE, {
    kept <- log_text_file("kept")
    log_text_file("other", "other")
  })
  dir.create(private)
  writeLines("secret", file.path(private, "key"))
  file.symlink(private, file.path(logdir, "a", "folder"))
  unlink(kept)
  file.symlink(file.path(private, "key"), kept)
  list <- list_path(dirname(dirname(kept)))
  lines <- readLines(list)
  writeLines(c(lines, sub("\ttrial-files[^\t]*", "\t../../private/key", lines[[2]])), list)

  to <- file.path(withr::local_tempdir(), "deep", "copy")
  suppressMessages(copy_logdir(logdir, to, details = TRUE))
  texts <- texts_in(dirname(dirname(to)))
  expect_true("other" %in% texts)
  expect_false("secret" %in% texts)
})

test_that("Git ignores a copy's journals, texts and kept files, and only their owner reads them", {
  skip_if(!nzchar(Sys.which("git")))
  logdir <- local_test_logdir()
  for (i in 1:2) {
    with_trial(logdir, list(i = i), {
      writeLines("printed")
      log_text_file("model")
    }) |> capture.output()
  }
  copy <- copy_of(logdir, details = TRUE)
  private <- grep("tfevents|gitignore", names_in(copy), value = TRUE, invert = TRUE)
  for (kind in c("journal", "output", "texts", "files")) expect_match(private, kind, all = FALSE)
  git <- function(...) system2("git", c("-C", shQuote(copy), ...), stdout = TRUE)
  git("init -q")
  expect_match(git("ls-files --others --exclude-standard"), "tfevents|gitignore")
  skip_without_modes()
  expect_setequal(format(file.mode(file.path(copy, private))), "600")
})
