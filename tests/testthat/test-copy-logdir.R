files_in <- function(directory) {
  names <- list.files(directory, recursive = TRUE, all.files = TRUE)
  named(lapply(file.path(directory, names), read_bytes), names)
}

# A fixture also holds what TensorBoard served of it.
log_files_in <- function(directory) {
  files <- files_in(directory)
  files[grepl("tfevents|[.](pbtxt|tsv|png)$", names(files))]
}

test_that("a plain copy has every byte, and both loaders serve it as the original", {
  for (writer in c("v0.1.0", "torch", "torch-resumed", "tensorboardX", "tensorflow", "hparams")) {
    whole <- copy_of(fixture(writer), details = TRUE, purge = FALSE)
    expect_identical(files_in(whole), log_files_in(fixture(writer)))
    expect_equal(read_scalars(copy_of(fixture(writer))), read_scalars(fixture(writer)))
  }
  # Looking at every value, but changing none.
  copy <- copy_of(fixture("torch"), max_points = 1e6)
  for (loader in loaders) {
    expect_equal(tb_dump(copy, loader), tb_dump(fixture("torch"), loader))
  }
})

test_that("runs and tags are chosen and renamed, and trials stay trials", {
  logdir <- local_test_logdir()
  log_every_kind()
  with_logdir(file.path(logdir, "other"), log_event(session_info = 1))
  before <- files_in(logdir)
  copy <- copy_of(logdir, tags = "^(error|image|default)$", rename = c(error = "caf\u00e9"))
  expect_identical(files_in(logdir), before)
  expect_equal(c(read_trials(copy, "caf\u00e9", "min")), c(read_trials(logdir, "error", "min")))
  expect_equal(logged_value(copy, "image"), every_kind$pixels)
  expect_setequal(list.files(copy, "^[^e]"), c("projector_config.pbtxt", "tuning"))
  expect_equal(with_logdir(file.path(copy, "tuning"), resume_logdir()), 0)
  for (loader in loaders) {
    rows <- tb_dump(copy, loader)
    expect_no_serving_errors(rows)
    expect_equal(served_scalars(rows)$tag, rep("caf\u00e9", 3))
    expect_length(rows_where(rows, plugin = "graphs"), 0)
    expect_length(rows_where(rows, plugin = "projector"), 1)
  }
  expect_equal(list.files(copy_of(logdir, runs = "^train$")), "train")
})

test_that("several logdirs become one", {
  copy <- copy_of(c(k = fixture("keras"), fixture("v0.1.0")), details = TRUE, purge = FALSE)
  expect_identical(files_in(file.path(copy, "k")), log_files_in(fixture("keras")))
  expect_identical(files_in(file.path(copy, "v0.1.0")), log_files_in(fixture("v0.1.0")))
  one_file <- withr::local_tempfile()
  file.copy(event_files(fixture("tensorflow")), one_file)
  expect_equal(read_scalars(copy_of(one_file)), read_scalars(fixture("tensorflow")))
})

test_that("purging keeps what the reader does, and thinning its ends and spikes", {
  withr::local_seed(1)
  for (i in 1:40) {
    logdir <- local_test_logdir()
    steps <- cumsum(sample(c(1, 0, -4), 80, TRUE, c(25, 1, 1)))
    for (step in steps) {
      log_event(a = rcauchy(1), b = if (runif(1) < 0.05) NaN else step, step = step)
      if (runif(1) < 0.03) close_logdir()
    }
    current <- read_scalars()
    expect_identical(by_series(read_scalars(copy_of(logdir, purge = TRUE))), by_series(current))

    most <- sample(c(2:6, 20, 200), 1)
    thinned <- read_scalars(copy_of(logdir, max_points = most))
    expect_true(all(do.call(paste, thinned) %in% do.call(paste, current)))
    expect_lte(max(table(thinned$run, thinned$tag)), most)
    landmarks <- function(scalars) {
      lapply(split(scalars$value, paste(scalars$run, scalars$tag)), function(x) {
        extremes <- c(sort(x)[1], rev(sort(x))[1], anyNA(x))
        c(x[[1]], x[[length(x)]], if (most >= 5) extremes)
      })
    }
    expect_equal(landmarks(thinned), landmarks(current))
    expect_gte(nrow(thinned), min(nrow(current), most))
  }
})

test_that("with restarts merged, the Python loader shows what the Rust one does", {
  logdir <- local_test_logdir()
  for (step in 1:9) log_event(loss = step, rare = step, step = step)
  resume_logdir(5)
  for (step in 5:6) log_event(loss = -step, step = step)
  to <- withr::local_tempfile()
  expect_message(copy_logdir(logdir, to, purge = TRUE), "Dropped 10 values that a resume replaced")
  expect_equal(nrow(check_logdir(to)), 0)
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(to, loader)), sort_scalars(read_scalars(purge = TRUE)))
  }
})

test_that("other kinds are thinned evenly, and keep metadata that only another training has", {
  text <- function(step, ...) {
    event_record_of(step, pb_value("note", ..., pb_tensor(7, NULL, pb_bytes(8, paste(step)))))
  }
  logdir <- local_crafted(text(2, pb_plugin("text")), unlist(lapply(c(3, 4, 1:9), text)))
  to <- withr::local_tempfile()
  expect_message(copy_logdir(logdir, to, max_points = 4), "Dropped 5 values to keep")
  expect_equal(read_text(to, runs = "2")$text, c("1", "3", "6", "9"))
  for (loader in loaders) {
    expect_length(rows_where(tb_dump(to, loader), plugin = "text", run = "(2)"), 4)
  }
})

test_that("what it does not understand stays, beside what it changes", {
  strange <- pb_bytes(2047, "kept")
  event <- function(...) record(strange, pb_int(2, 1), pb_bytes(5, ..., strange))
  value <- function(tag) pb_value(tag, pb_float(2, 1), strange)
  junk <- c(record(as.raw(c(0xff, 0xff))), record(pb_bytes(99, "future")))
  logdir <- local_crafted(c(event(value("a"), value("b"), value("c")), junk))
  copy <- copy_of(logdir, tags = "[ac]", rename = c(a = "longer"))
  expect_identical(read_bytes(event_files(copy)), c(event(value("longer"), value("c")), junk))
})

test_that("damage is skipped with a warning, and joining two tags is pointed out", {
  damaged <- replace(scalar_record(2), 20, as.raw(1))
  logdir <- local_crafted(c(scalar_record(1), damaged, scalar_record(3, tag = "y")))
  expect_warning(copy <- copy_of(logdir), class = "tfevents_warning_damage")
  expect_equal(expect_silent(read_scalars(copy))$step, c(1, 3))
  expect_warning(copy_of(copy, rename = c(x = "y")), "two tags one name")
})

test_that("a bad target or option is refused, and nothing is left behind", {
  skip_without_links()
  root <- withr::local_tempdir()
  logdir <- file.path(root, "logs")
  with_logdir(logdir, log_event(a = list(x = 1), b = list(x = 1)))
  with_logdir(logdir, log_embedding(diag(2)))
  file.symlink(logdir, file.path(root, "link"))
  dir.create(file.path(root, "used"))
  writeLines("mine", config_path(file.path(root, "used")))
  listing <- function() list.files(root, recursive = TRUE, include.dirs = TRUE, all.files = TRUE)
  before <- listing()

  to <- file.path(root, "new", "copy")
  for (inside in file.path(root, c("logs", "logs/new", "link/new", "used/../logs/new"))) {
    expect_refused(copy_logdir(logdir, inside), "outside `from`")
  }
  expect_refused(copy_logdir(file.path(logdir, "a"), file.path(logdir, "b")), "holds no events")
  expect_refused(copy_logdir(logdir, to, rename = c(absent = "x")), '"absent"')
  expect_refused(copy_logdir(logdir, to, rename = "x"), "`rename`")
  expect_refused(copy_logdir(logdir, to, runs = "absent"), "matches no run")
  expect_refused(copy_logdir(file.path(root, "used"), to), "nothing to copy")
  expect_refused(copy_logdir(logdir, to, max_points = 1), "`max_points`")
  expect_refused(copy_logdir(logdir, file.path(root, "used")), "exists already", "io")
  expect_equal(listing(), before)
  expect_equal(readLines(config_path(file.path(root, "used"))), "mine")
})

test_that("a full disk leaves nothing behind", {
  skip_without_shell()
  logdir <- local_test_logdir()
  log_event(a = list(x = 1), b = list(x = summary_tensor(raw(1e5))))
  to <- file.path(withr::local_tempdir(), "copy")
  script <- withr::local_tempfile(lines = deparse(bquote(
    tryCatch(tfevents::copy_logdir(.(logdir), .(to)), tfevents_error_io = \(e) cat("refused"))
  )))
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")
  command <- paste("ulimit -f 20;", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script))
  expect_equal(system(command, intern = TRUE), "refused")
  expect_false(file.exists(to))
})

test_that("a file that only has the name of an event file is left, and a backup is named", {
  from <- local_test_logdir()
  log_event(loss = 1)
  original <- event_files(from)
  file.copy(original, backup <- paste0(original, ".bak"))
  writeLines("hi", file.path(from, "tfevents.txt"))
  saveRDS(cars, file.path(from, "tfevents-model.rds"))
  to <- withr::local_tempdir()
  messages <- capture_messages(copy_logdir(from, to, max_points = 5))
  expect_match(toString(messages), "Left 2 other files.*Left out .*[.]bak")
  expect_length(list.files(to), 1)
  expect_equal(read_scalars(copy_logdir(backup, withr::local_tempdir()))$value, 1)
})

test_that("one kind of value does not replace another of its tag", {
  from <- local_test_logdir()
  suppressWarnings(for (i in 1:3) {
    log_event(w = i, h = summary_histogram(i), step = i)
    log_event(w = summary_histogram(i), h = "text", step = i)
  })
  to <- suppressMessages(copy_logdir(from, withr::local_tempdir(), purge = TRUE))
  expect_equal(read_scalars(to)$step, 1:3)
  expect_equal(unique(read_histograms(to, purge = TRUE)$step), 1:3)
  expect_equal(read_text(to, purge = TRUE)$step, 1:3)
})

test_that("a user's own session_info is a tag like any other", {
  from <- local_test_logdir()
  log_hparams(a = 1)
  for (i in 1:3) log_event(session_info = "mine", hp_metric = -1, step = i)
  expect_equal(nrow(read_text(copy_logdir(from, withr::local_tempdir(), tags = "hp"))), 0)
  board <- read_whole_board(new_board(as_path(from), wants_tag = as_matcher("hp")))
  expect_equal(board$shown$tag, "hp_metric")
})

test_that("Lightning's placeholder is no value and begins no training, whatever it is called", {
  from <- local_test_logdir()
  begin <- function(time) {
    log_event(hp_metric = -1, step = 0, .wall_time = time)
    log_foreign_hparams(list(lr = 1), time, "hp_metric")
  }
  with_logdir(file.path(from, "tested"), {
    begin(100)
    log_curve("hp_metric", c(3, 2, 4), 2:4 * 100)
    close_logdir()
    begin(500)
  })
  with_logdir(file.path(from, "waiting"), begin(100))
  to <- expect_silent(copy_logdir(from, withr::local_tempdir(), rename = c(hp_metric = "loss")))
  expect_equal(
    as.list(read_trials(to, "loss")[c("run", "best")]),
    list(run = c("tested", "waiting"), best = c(2, NA))
  )
})

test_that("a copy without details keeps the versions of the code apart", {
  local_project()
  for (loss in c(15, 1)) {
    writeLines(sprintf("log_event(loss = %d)", loss), "train.R")
    with_trial("logs", list(lr = 1), source("train.R", local = TRUE))
  }
  suppressMessages(copy_logdir("logs", "copy"))
  expect_equal(summarise_trials("copy", "loss")$mean, c(1, 15))
})
