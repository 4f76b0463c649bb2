# Large enough for threads, with text, reruns and resumes.
local_large_logdir <- function(env = parent.frame()) {
  withr::local_seed(1)
  logdir <- local_test_logdir(env = env)
  for (i in 1:40) {
    with_logdir(file.path(logdir, i), {
      log_event(note = paste("run", i), step = 0)
      log_history(data.frame(step = 1:5000, loss = runif(5000)))
      if (i %% 5 == 0) suppressMessages(resume_logdir(4000))
      if (i %% 5 < 2) log_history(data.frame(step = 1:9 + 3999 * (i %% 5 == 0), loss = runif(9)))
    })
  }
  close_logdir(logdir)
  logdir
}

on_threads <- function(count, code) withr::with_options(list(tfevents.threads = count), code)

test_that("any number of threads reads the same", {
  logdir <- local_large_logdir()
  count_parts <- function() {
    options <- list(mode = "summary", n = Inf, payloads = FALSE, details = FALSE, inspects = FALSE)
    length(.Call(ffi_read_files, list_event_files(logdir), options)$parts)
  }
  expect_equal(c(on_threads(1, count_parts()), on_threads(3, count_parts())), c(1, 3))

  read_all <- function() {
    list(
      read_scalars(logdir), read_text(logdir), collect_events(logdir), check_logdir(logdir),
      read_index(list_event_files(logdir))$series
    )
  }
  alone <- on_threads(1, read_all())
  for (count in c(2, 3, 100)) {
    expect_true(identical(on_threads(count, read_all()), alone))
  }
})

test_that("any number of threads lists the same files, each once", {
  skip_without_links()
  withr::local_seed(1)
  logdir <- withr::local_tempdir()
  runs <- unique(replicate(1500, paste(sample(40, sample(3, 1)), collapse = "/")))
  for (run in runs) dir.create(file.path(logdir, run), FALSE, recursive = TRUE)
  file.create(file.path(logdir, runs, "tfevents"))
  outside <- withr::local_tempdir()
  file.create(file.path(outside, "tfevents"))
  file.symlink(outside, file.path(logdir, runs[1:100], "link"))
  file.symlink(logdir, file.path(logdir, runs[1:100], "loop"))
  alone <- on_threads(1, list_event_files(logdir))
  is_linked <- endsWith(alone$run, "/link")
  expect_equal(sum(is_linked), 1)
  expect_equal(alone$run[!is_linked], sort(runs, method = "radix"))
  expect_equal(alone$modified, as.double(file.mtime(alone$path)), tolerance = 1e-14)
  for (count in 2:3) expect_identical(on_threads(count, list_event_files(logdir)), alone)
})

test_that("any number of threads counts the same histogram", {
  withr::local_seed(1)
  numbers <- c(rnorm(3e6), 1e3, -1e3)
  alone <- on_threads(1, summary_histogram(numbers))
  expect_identical(on_threads(3, summary_histogram(numbers)), alone)
})

test_that("forks can read after their parent has", {
  skip_without_forks()
  logdir <- local_large_logdir()
  total <- function(i) sum(read_scalars(logdir)$value)
  expected <- total()
  expect_equal(parallel::mclapply(1:2, total, mc.cores = 2), list(expected, expected))
})

test_that("a bad number of threads is refused by its name", {
  logdir <- local_large_logdir()
  for (count in list(0, NA, "2", 1:2)) {
    expect_refused(on_threads(count, read_scalars(logdir)), "tfevents.threads")
  }
})

test_that("the facts of every series are those of its points in read_scalars()", {
  for (seed in 1:15) {
    withr::local_seed(seed)
    logdir <- withr::local_tempdir()
    simulate_chaos(logdir)
    scalars <- suppressMessages(read_scalars(logdir))
    series <- read_index(list_event_files(logdir), kinds = "scalar")$series
    series <- take(series, series$kind == "scalar")
    expected <- lapply(split_rows(scalars, match_series(scalars, series)), function(points) {
      count <- length(points$step)
      with(points, list(
        count = count, started = min(wall_time), first_step = step[[1]], last_step = step[[count]],
        last = value[[count]], min = min(value), max_step = step[[which.max(value)]]
      ))
    })
    expected <- bind_tables(expected)
    expect_equal(series[names(expected)], expected)
  }
})

test_that("an update changes only the series that have new points", {
  logdir <- local_test_logdir()
  log_event(a = 1, b = 1, step = 1)
  board <- read_whole_board(new_board(logdir))
  before <- board$series
  log_event(b = 2, step = 2)
  after <- read_whole_board(board)$series
  expect_equal(after$id, before$id)
  expect_equal(after$version > before$version, c(FALSE, TRUE))
})

test_that("a file that holds a graph is known for it, however often it is read on", {
  logdir <- local_test_logdir()
  board <- new_board(logdir)
  graphs <- function() with(read_whole_board(board)$files, run[has_graph])
  log_event(a = list(x = 1), b = list(x = 1))
  expect_equal(graphs(), character())
  with_logdir(file.path(logdir, "b"), log_graph(data.frame(name = "n", op = "o", inputs = NA)))
  expect_equal(graphs(), "b")
  log_event(a = list(x = 2), b = list(x = 2))
  expect_equal(graphs(), "b")
})
