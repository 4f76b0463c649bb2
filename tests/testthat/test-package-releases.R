expect_every_kind <- function(logdir) {
  logged <- function(tag) logged_value(logdir, tag)
  expect_equal(nrow(check_logdir(logdir)), 0)
  scalars <- read_scalars(logdir, purge = TRUE)
  expect_identical(scalars$run, c(".", ".", "train", rep("tuning/a", 3)))
  expect_identical(scalars$value, c(0.5, 0.25, NaN, 3, 2, 0.5))
  expect_identical(scalars$step, c(3e9, 3e9, 3e9, 1:3))
  expect_identical(scalars$wall_time[[1]], 1700000000.5)

  expect_equal(logged("note"), "caf\u00e9")
  expect_match(logged("table"), "[|] *a *[|]")
  expect_equal(logged("histogram"), data.frame(lower = c(0, 0.5), upper = c(0.5, 1), count = 1:2))
  expect_equal(logged("image"), every_kind$pixels)
  expect_equal(logged("video"), every_kind$frames, ignore_attr = "fps")
  expect_equal(as.vector(logged("audio")), every_kind$sound, tolerance = 1e-4)
  expect_identical(logged("tensor"), every_kind$tensor)
  expect_equal(logged("pr")$recall, c(1, 0.5, 0))
  expect_equal(drop(logged("mesh_VERTEX")), every_kind$vertices)
  expect_equal(logged("custom_scalars__config__"), list(Losses = list(both = chart_lines("loss"))))
  expect_equal(logged("_hparams_/experiment")$hparams[[1]]$domain, c(0.1, 0.2))
  expect_equal(
    read_trials(logdir, "error")[c("run", "status", "lr", "best")],
    data.frame(run = "tuning/a", status = "success", lr = 0.1, best = 0.5)
  )
}

test_that("what version 0.1.0 wrote is read whole", {
  expect_every_kind(fixture("v0.1.0"))
})

test_that("what version 0.2.0 wrote is read whole, and its scalars exactly", {
  expect_every_kind(fixture("v0.2.0", "kinds"))
  scalars <- read_scalars(fixture("v0.2.0", "exact"))
  expect_identical(scalars$value, c(0.1, 10000000.4, 2^24 + 1, 1e300, -1e-300, 0.5))
  expect_equal(read_trials(fixture("v0.2.0", "failed"))$status, "failure")
  expect_equal(list_runs(fixture("v0.2.0", "failed"))$error, "It broke.")
})

test_that("a trial's journal and notes in format 3 are read whole", {
  logdir <- withr::local_tempdir()
  utils::untar(fixture("format-3.tar.gz"), exdir = logdir, tar = "internal")
  trial <- describe_trial(logdir, "lr=10")
  expect_equal(trial[c("hparams", "error", "traceback", "console", "arguments", "archived")], list(
    hparams = list(lr = 10), error = "It broke.", traceback = c("fit()", 'stop("It broke.")'),
    console = c("caf\u00e9", "Error in fit(): It broke."),
    arguments = "100%\tof it", archived = TRUE
  ))
  expect_match(trial$script[[1]], "local_trial")
  expect_match(trial$commit, "^[0-9a-f]{40} [(]modified[)]$")
  expect_equal(utils::tail(trial$diff, 2), c("-old", "+new"))
  expect_equal(trial$packages[["R"]], "4.2.2")
  expect_gt(trial$usage$peak_memory, 1e7)
  expect_message(trials <- read_trials(logdir, "loss"), "1 archived")
  expect_equal(c(trials$note, trials$labels), c("Two\nlines", "b, c"))
  expect_contains(read_scalars(logdir, runs = "system")$tag, "memory_gb")
})

test_that("the trainings, resumes and notes of format 4 are read whole", {
  logdir <- withr::local_tempdir()
  utils::untar(fixture("format-4.tar.gz"), exdir = logdir, tar = "internal")
  logdir <- file.path(logdir, "trainings")
  scalars <- expect_silent(read_scalars(logdir))
  expect_equal(split(scalars$value, factor(scalars$run, unique(scalars$run))), list(
    fits = 1:2, "fits (2)" = 3:4, "lr=0.1/valid" = 1 + 1 / 1:3, "lr=0.1 (2)/valid" = 2 + 1 / 1:3,
    resumed = c(1, 20, 30)
  ))
  expect_equal(nrow(read_scalars(logdir, "resumed", purge = FALSE)), 7)
  expect_equal(read_trials(logdir)[c("run", "lr", "note")], data.frame(
    run = c("lr=0.1", "lr=0.1 (2)"), lr = 0.1, note = c(NA, "The second fold")
  ))
})

test_that("the files, code and generators of a trial in format 4 are read whole", {
  root <- withr::local_tempdir()
  utils::untar(fixture("format-4.tar.gz"), exdir = root, tar = "internal")
  logdir <- file.path(root, "project")
  best <- read_trials(logdir, "loss")
  expect_equal(as.list(best[c("run", "status", "best_step")]), list(
    run = "lr=0.1", status = "success", best_step = 3
  ))
  expect_message(files <- list_files(logdir, best), class = "tfevents_message_changed")
  expect_equal(files$name, c("model.txt", "data.csv", "model.txt"))
  expect_equal(files$step, c(3, NA, 2))
  expect_equal(lapply(files$path[-2], readLines), list("3", "2"))
  expect_equal(files$path[[2]], NA_character_)

  to <- file.path(root, "restored")
  suppressMessages(restore_trial(logdir, best, to))
  expect_equal(readLines(file.path(to, "helper.R")), "noise <- function() runif(1) / 100")

  # The script logs to "../out/project", and fails after two steps.
  skip_on_cran()
  withr::local_envvar(R_TESTS = "")
  file.create(file.path(to, "data.csv"))
  rerun <- shQuote(file.path(to, "rerun.R"))
  system2(file.path(R.home("bin"), "Rscript"), rerun, stdout = FALSE, stderr = FALSE)
  expect_identical(read_scalars(file.path(root, "out"))$value, read_scalars(logdir)$value[1:2])
})

test_that("what this version writes is read the same", {
  logdir <- local_test_logdir()
  log_every_kind()
  expect_every_kind(logdir)
})

test_that("the portable code and this processor's give the same bytes", {
  withr::defer(.Call(ffi_select_cpu, FALSE))
  written <- function(portable) {
    withr::local_seed(1)
    .Call(ffi_select_cpu, portable)
    logdir <- local_test_logdir()
    for (size in c(1:40, 1023:1025, 5000)) {
      numbers <- c(round(rnorm(size), sample(3, 1)), -0, 0)
      log_event(
        .wall_time = 1, text = strrep("x", size), histogram = summary_histogram(numbers),
        image = summary_image(array(runif(size * 9), c(3, size, 3)))
      )
    }
    read_unstamped(event_files(logdir))[-(1:40)]
  }
  expect_identical(written(portable = TRUE), written(portable = FALSE))
})
