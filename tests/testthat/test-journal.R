test_that("a trial records its cost, in files that only its owner can read", {
  logdir <- local_test_logdir()
  umask <- Sys.umask("022")
  withr::defer(Sys.umask(umask))
  with_trial(logdir, list(), {
    # One allocation may not raise the process's peak, as it can take the place of garbage.
    goal <- .Call(ffi_memory_use)[[2]] + 5e7
    held <- list()
    while (.Call(ffi_memory_use)[[2]] < goal) held <- c(held, list(raw(5e7)))
    rm(held)
    gc()
    spent <- cpu_seconds()
    while (cpu_seconds() < spent + 0.1) NULL
    # Here, as reading the log afterwards may raise the process's peak further.
    peak <- .Call(ffi_memory_use)[[2]]
  })
  usage <- describe_trial(logdir, "trial")$usage
  expect_gte(usage$cpu_seconds, 0.1)
  expect_equal(usage$peak_memory, peak, tolerance = 0.1)
  gc()
  with_trial(logdir, list(), NULL)
  expect_lt(describe_trial(logdir, "trial-2")$usage$peak_memory, usage$peak_memory - 2e7)
  expect_lt(describe_trial(logdir, "trial-2")$usage$cpu_seconds, 0.1)

  skip_without_modes()
  files <- dir(logdir, all.files = TRUE, recursive = TRUE, full.names = TRUE)
  is_public <- grepl("tfevents|gitignore", basename(files))
  expect_equal(format(file.mode(files)), ifelse(is_public, "644", "600"))
  expect_equal(Sys.umask(), as.octmode("022"))
})

test_that("with `record = FALSE` a trial has only event files", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), log_event(x = 1), record = FALSE)
  expect_match(dir(logdir, all.files = TRUE, recursive = TRUE), "tfevents")
  trial <- describe_trial(logdir, "trial")
  expect_null(c(trial$console, trial$script, trial$packages, trial$usage))
  expect_output(print(trial), "State: +success")
})

test_that("the system is sampled when the user logs, and not too often", {
  logdir <- local_test_logdir()
  local_mocked_bindings(seconds_between_samples = function() 0.5)
  with_trial(logdir, list(), {
    Sys.sleep(0.6)
    expect_equal(nrow(read_scalars(logdir)), 0)
    until <- now() + 1.1
    while (now() < until) log_event(loss = 1)
  })
  system <- read_scalars(logdir, runs = "system")
  expect_setequal(system$tag, c("cpu_percent", "memory_gb", "free_disk_gb"))
  memory <- system[system$tag == "memory_gb", ]
  expect_gt(min(diff(memory$wall_time)), 0.49)
  expect_equal(memory$value[[1]], ps::ps_memory_info()[["rss"]] / 1e9, tolerance = 0.5)
  free <- system$value[system$tag == "free_disk_gb"]
  expect_true(all(free > 0.001 & free < ps::ps_disk_usage(logdir)$total / 1e9))
})

test_that("the system's curves change no training, ranking, step or plot", {
  skip_without_report()
  logdir <- local_test_logdir()
  local_eager_samples()
  with_trial(logdir, list(lr = 1), for (fold in 1:3) {
    for (step in 1:3) log_event(valid = list(loss = fold / step), step = step)
    the$journals[[1]]$began <- now() - 1000 * fold
  })
  trials <- expect_silent(read_trials(logdir, "valid/loss"))
  expect_equal(trials$best, 1:3 / 3)
  expect_equal(list_runs(logdir)$last_step, rep(3, 3))
  expect_refused(read_trials(logdir, "system/cpu_percent"), "No trial has")
  expect_equal(suppressMessages(with_logdir(file.path(logdir, "lr=1"), resume_logdir())), 4)

  scalars <- read_scalars(logdir)
  expect_contains(scalars$run, "lr=1/system")
  expect_no_match(drawn(plot(scalars))$text, "memory_gb")
  expect_contains(drawn(plot(read_scalars(logdir, runs = "system")))$text, "memory_gb")
  expect_contains(drawn(plot(read_scalars(logdir, tags = "loss|cpu")))$text, "cpu_percent")
  expect_equal(unique(summarise_runs(scalars, "(lr=1)")$tag), "loss")
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    expect_setequal(served_scalars(rows)$run, c("lr=1/valid", "lr=1/system"))
  }
})

test_that("the memory is that of the model's own device", {
  skip_if_not_installed("torch")
  logdir <- local_test_logdir()
  local_eager_samples()
  bytes <- function(x) list(all = list(current = x * 1e9))
  local_mocked_bindings(
    .package = "torch", cuda_is_available = function() TRUE,
    cuda_memory_stats = \(device) list(allocated_bytes = bytes(device), reserved_bytes = bytes(9))
  )
  for (device in list(list(type = "cuda", index = 3), list(type = "cpu"))) {
    with_trial(logdir, device["type"], {
      note_model(list(parameters = list(list(device = device))))
      log_event(x = 1)
    })
  }
  gpu <- read_scalars(logdir, tags = "gpu")
  expect_equal(paste(gpu$run, gpu$value), paste("type=cuda/system", c(3, 9)))
})

test_that("a trial with no model on a GPU asks nothing of CUDA", {
  skip_if_not_installed("torch")
  logdir <- local_test_logdir()
  local_eager_samples()
  asked <- 0
  ask <- function(...) asked <<- asked + 1
  local_mocked_bindings(
    .package = "torch",
    cuda_is_available = function() TRUE, cuda_current_device = ask, cuda_memory_stats = ask
  )
  with_trial(logdir, list(), log_event(x = 1))
  expect_contains(read_scalars(logdir)$tag, "memory_gb")
  expect_equal(asked, 0)
})

test_that("a time limit that lands in the package's code stops the user's", {
  logdir <- local_test_logdir()
  local_eager_samples()
  withr::defer(setTimeLimit())
  run_out <- function(...) {
    setTimeLimit(elapsed = 0.01)
    repeat NULL
  }
  limit <- "reached elapsed time limit"
  expect_error(recording(logdir, run_out()), limit, class = "simpleError")
  expect_error(guarded(new_tracker(), run_out()), limit, class = "simpleError")
  expect_error(with_file(tempfile(), "wb", run_out), limit, class = "simpleError")

  withr::local_seed(33)
  for (seconds in stats::runif(10, 0.01, 0.1)) {
    expect_error(offstage(with_trial(logdir, list(), {
      setTimeLimit(elapsed = seconds)
      for (i in 1:3000) log_event(x = i)
    })), limit)
  }
  expect_equal(unique(read_trials(logdir)$status), "failure")
})

test_that("a failure to record gives one warning, and stops nothing", {
  for (warn in c(0, 2)) {
    logdir <- local_test_logdir()
    dir.create(logdir)
    file.create(file.path(logdir, ".trial-texts"))
    sweep <- function() for (i in 1:3) with_trial(logdir, list(), log_event(loss = i))
    if (warn == 0) {
      expect_length(warnings_of(sweep()), 1)
    } else {
      # Out of reach of testthat's handlers, which would muffle the warning.
      in_child(logdir, f = function(logdir) {
        options(warn = 2)
        for (i in 1:3) with_trial(logdir, list(), log_event(loss = i))
      })
    }
    expect_equal(read_trials(logdir, "loss")$best, 1:3)
    expect_equal(unique(read_trials(logdir)$status), "success")
  }
})

test_that("forks have trials of their own, and leave that of their parent alone", {
  skip_without_forks()
  logdir <- local_test_logdir()
  offstage(local({
    local_trial(name = "parent")
    parallel::mclapply(1:2, mc.cores = 2, function(i) {
      local_trial(name = paste0("fork", i))
      print(i)
    })
    expect_equal(read_trials(logdir)$status, c("success", "success", "unfinished"))
  }))
  expect_equal(describe_trial(logdir, "fork2")$console, "[1] 2")
})
