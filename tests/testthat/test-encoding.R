test_that("tags, text and paths reach the disk as UTF-8, in the C locale too", {
  for (locale in c("C", "C.UTF-8")) {
    root <- withr::local_tempdir()
    read_back <- in_child(env = c(LC_ALL = locale), root = root, function(root) {
      latin1 <- `Encoding<-`(rawToChar(as.raw(c(0x63, 0xe9))), "latin1")
      emoji <- intToUtf8(0x1f600)
      unmarked <- rawToChar(as.raw(c(0xc3, 0xbc)))
      set_default_logdir(new_logdir(root, latin1))
      for (text in c(latin1, emoji, unmarked)) {
        log_event(setNames(list(setNames(list(text, factor(text)), c(text, "f"))), text))
      }
      events <- collect_events(type = "summary")
      events <- events[events$tag != "f", ]
      lapply(c(events$run, events$tag, unlist(value(events$summary, as_list = TRUE))), charToRaw)
    })
    expected <- c("c\u00e9", "\u00fc", "\U0001f600")
    expect_equal(read_back, lapply(rep(expected, 3), charToRaw))
    expect_equal(charToRaw(list.files(root)), charToRaw("c\u00e9"))
    expect_equal(nrow(check_logdir(root)), 0)
  }
})

test_that("bytes that cannot be converted are an error", {
  skip_if_not(l10n_info()[["UTF-8"]])
  logdir <- local_test_logdir()
  invalid <- list(
    0xe9, c(0xc0, 0x80), c(0xed, 0xa0, 0x80), c(0xf4, 0x90, 0x80, 0x80), c(0xe2, 0x82)
  )
  for (bytes in invalid) {
    for (encoding in c("unknown", "UTF-8", "bytes")) {
      bad <- `Encoding<-`(rawToChar(as.raw(bytes)), encoding)
      expect_unconvertible <- function(code) {
        expect_error(code, "UTF-8", class = "tfevents_error_encoding")
      }
      expect_unconvertible(log_event(ok = 1, text = bad))
      expect_unconvertible(log_event(setNames(list(1), bad)))
      expect_unconvertible(log_event(setNames(list(list(a = 1)), bad)))
      expect_unconvertible(summary_scalar(1, tag = bad))
      expect_unconvertible(summary_metadata("scalars", description = bad))
      expect_unconvertible(set_default_logdir(bad))
    }
  }
  expect_false(dir.exists(logdir))
})

test_that("our idea of valid UTF-8 is R's", {
  withr::local_seed(1)
  pool <- as.raw(
    c(0x41, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc1, 0xc2, 0xe0, 0xed, 0xf0, 0xf4, 0xf5)
  )
  strings <- replicate(20000, rawToChar(sample(pool, sample(4, 1), TRUE)))
  Encoding(strings) <- "UTF-8"
  expect_equal(!is.na(.Call(ffi_as_utf8, strings)), validUTF8(strings))
})

test_that("options for printing numbers do not change what is stored", {
  stored <- function() {
    logdir <- local_test_logdir()
    table <- data.frame(x = c(0.5, 1 / 3), y = 1e-20)
    table$took <- as.difftime(1:2 / 4, units = "mins")
    setting <- list(rates = c(0.5, 1e-10), sizes = c(100000L, 2L), wait = table$took)
    with_trial(logdir, setting, log_event(table = table))
    trials <- read_trials(logdir)[c("run", names(setting))]
    list(trials, logged_value(logdir, "table"), as_trial_id(0.5))
  }
  expected <- stored()
  expect_equal(expected[[1]]$rates, "0.5, 1e-10")
  withr::local_options(OutDec = ",", scipen = 100, digits = 3)
  expect_identical(stored(), expected)
})
