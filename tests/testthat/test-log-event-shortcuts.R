# Common values take short cuts in C. Each must give what the long way through R gives.

random_name <- function() intToUtf8(sample(utf8ToInt("ab\u00e9/ ."), 3, TRUE))

random_numbers <- function(count) {
  numbers <- sample(list(rnorm(count), sample(9, count, TRUE), runif(count) < 0.5), 1)[[1]]
  replace(numbers, runif(count) < 0.1, NA)
}

test_that("named vectors and durations are logged as as_event() takes them apart", {
  withr::local_seed(1)
  values <- lapply(1:100, function(i) {
    if (i %% 4 == 0) {
      return(as.difftime(rexp(1), units = sample(c("secs", "mins", "hours", "days", "weeks"), 1)))
    }
    count <- sample(4, 1)
    setNames(random_numbers(count), replicate(count, random_name()))
  })
  logged <- function(prepare) {
    local_test_logdir()
    for (i in seq_along(values)) log_event(prepare(list(x = values[[i]]), i), step = i)
    read_scalars()[c("run", "tag", "step", "value")]
  }
  in_r <- function(x, step) as_event(x$x, step = step, wall_time = 1, name = c(".", "x"))
  expect_identical(logged(function(x, step) x), logged(in_r))
})

test_that("nested numbers get the tags that tagged_numbers() gives them", {
  withr::local_seed(1)
  random_list <- function(depth) {
    count <- sample(3, 1)
    items <- replicate(count, simplify = FALSE, {
      if (depth > 0 && runif(1) < 0.4) random_list(depth - 1) else random_numbers(1)
    })
    setNames(items, paste0(replicate(count, random_name()), seq_len(count)))
  }
  for (i in 1:100) {
    values <- random_list(3)
    prefix <- if (i %% 2 == 0) "train"
    expect_equal(.Call(ffi_plain_numbers, values, prefix), tagged_numbers(values, prefix))
  }
  for (other in list("a", 1:2, factor("a"), Sys.time(), list(1))) {
    expect_null(.Call(ffi_plain_numbers, list(a = 1, b = other), NULL))
  }
})

test_that("a summary with nothing but its content is like any other", {
  expect_identical(summary_scalar(0.1), summary_scalar(0.1, tag = NA_character_))
  first <- summary_histogram(1:5)
  expect_identical(summary_histogram(6), summary_histogram(6, tag = NA_character_))
  expect_identical(first, summary_histogram(1:5, tag = NA_character_))
})

test_that("a logger reduces any number of tags as R would", {
  withr::local_seed(1)
  reducers <- list(last = function(x) x[[length(x)]], mean = mean, min = min, max = max, sum = sum)
  records <- data.frame(tag = sample(300, 2000, TRUE), value = rnorm(2000))
  records$value[sample(2000, 20)] <- NaN
  reduction <- function(tag) names(reducers)[[tag %% 5 + 1]]
  logger <- metric_logger(nullfile(), "tensorboard")
  for (i in 1:2000) {
    tag <- records$tag[[i]]
    record_metrics(logger, !!paste(tag) := records$value[[i]], .reduce = reduction(tag))
    if (i == 1000) logger <- unserialize(serialize(logger, NULL))
  }
  tags <- unique(records$tag)
  reduce <- function(tag) reducers[[reduction(tag)]](records$value[records$tag == tag])
  expect_equal(dump_metrics(logger, 1), setNames(vapply(tags, reduce, 1), tags))
})

test_that("pages add up to the whole, however files come and grow between them", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  count <- 0
  log_some <- function(times) {
    for (run in sample(letters, times, TRUE)) {
      count <<- count + 1
      log_event(!!run := list(x = count), step = count)
      if (runif(1) < 0.3) close_logdir(logdir)
    }
  }
  log_some(200)
  connection <- events_logdir(logdir)
  pages <- list()
  repeat {
    if (length(pages) < 30) log_some(2)
    size <- sample(12, 1)
    page <- collect_events(connection, n = size, type = "scalar")
    pages <- c(pages, list(page[c("run", "value")]))
    if (nrow(page) < size && length(pages) > 30) break
  }
  read <- do.call(rbind, pages)
  expect_equal(sort(read$value), seq_len(count))
  expect_false(any(tapply(read$value, read$run, is.unsorted)))
})

test_that("a name's next free number is found, also past gaps", {
  root <- withr::local_tempdir()
  paths <- replicate(20, new_logdir(root, "run"))
  expect_equal(basename(paths), c("run", paste0("run-", 2:20)))
  unlink(paths[c(3, 8, 9)], recursive = TRUE)
  more <- replicate(5, new_logdir(root, "run"))
  expect_length(unique(c(paths[-c(3, 8, 9)], more)), 22)
})

test_that("closing a directory closes what lies below it, and nothing else", {
  root <- local_test_logdir()
  runs <- c("a", "a/b", "a/b/c", "ab", "b")
  log_all <- function() for (run in runs) with_logdir(file.path(root, run), log_event(x = 1))
  log_all()
  close_logdir(file.path(root, "a"))
  log_all()
  count_files <- function(run) length(list.files(file.path(root, run), "tfevents"))
  expect_equal(vapply(runs, count_files, 1, USE.NAMES = FALSE), c(2, 2, 2, 1, 1))
})
