test_that("tags, text and paths reach the disk as UTF-8, in the C locale too", {
  # R on Windows needs UTF-8, and has it by default.
  utf8 <- switch(Sys.info()[["sysname"]], Darwin = "en_US.UTF-8", Windows = "", "C.UTF-8")
  for (locale in c(if (!is_windows()) "C", utf8)) {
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

# All that a day's work stores, less the times.
stored_by_a_day <- function() {
  logdir <- local_test_logdir()
  log_every_kind()
  table <- data.frame(x = c(0.5, 1 / 3), y = 1e-20, took = as.difftime(1:2 / 4, units = "mins"))
  setting <- list(
    INIT = "I", rates = c(0.5, 1e-10), sizes = c(100000L, 2L), wait = table$took,
    model = y ~ I(x / 1e5), root = 0.5i, start = .POSIXct(0.5, "UTC")
  )
  for (init in c("I", "i")) {
    hparams <- replace(setting, 1, init)[1:2]
    with_trial(logdir, hparams, log_event(LOSS = c(I = 0.5, i = 1e5), step = 1e5))
  }
  with_trial(logdir, setting, {
    log_event(table = table, matrix = summary_text(as.matrix(table[1:2])))
  })
  log_history(data.frame(EPOCH = 1e5, ITER = 0.5, fold = 0.5), step = "EPOCH")
  log_result(list(errors = c(0.5, 1e5), took = table$took[[1]]))
  node <- data.frame(name = "x", op = "Input", inputs = "", scale = 1e-5)
  with_logdir(file.path(logdir, "graph"), log_graph(node))
  box <- data.frame(xmin = 1, ymin = 1, xmax = 30, ymax = 30, label = 0.5)
  log_event(box = summary_image(diag(40), boxes = box), when = data.frame(setting["start"]))
  log_history(data.frame(run = 0.5, tag = 1e5, step = 1, value = 1))
  log_embedding(diag(2), "I", labels = data.frame(a = c(0.5, 1e5), b = table$took), step = 1e5)
  writeLines("STEP,WALL_TIME,TAG,VALUE", file.path(logdir, "metrics.csv"))
  dump_metrics(record_metrics(metric_logger(outputs = "csv"), I = 0.5), 1e5)

  events <- collect_events(logdir, type = "summary")
  events <- events[!events$tag %in% reserved_tags[c("config", "start", "end")], ]
  files <- sort(list.files(logdir, recursive = TRUE), method = "radix")
  list(
    events = as.list(events[c("run", "tag", "step", "summary")]),
    trials = as.list(read_trials(logdir)[c("run", names(setting))]),
    id = as_trial_id(0.5), graphs = stored_graphs(logdir),
    csv = utils::read.csv(file.path(logdir, "metrics.csv"))[-2],
    others = sapply(grep("embed|pbtxt", files, value = TRUE), function(file) {
      read_bytes(file.path(logdir, file))
    })
  )
}

test_that("options for printing do not change what is stored", {
  expected <- stored_by_a_day()
  expect_in(c("0.5, 1e-10", "y ~ I(x/1e+05)"), unlist(expected$trials))
  for (scipen in c(100, -5)) {
    withr::local_options(OutDec = ",", scipen = scipen, digits = 3, digits.secs = 3, width = 20)
    expect_identical(stored_by_a_day(), expected)
  }
})

test_that("a Turkish locale, where I is no capital i, does not change what is stored", {
  skip_on_os(c("windows", "mac", "solaris"))
  skip_if_not(file.exists("/usr/share/i18n/locales/tr_TR"), "needs the sources of locales")
  expected <- stored_by_a_day()
  folder <- withr::local_tempdir()
  system2("localedef", c("-i tr_TR -f UTF-8", shQuote(file.path(folder, "tr_TR.UTF-8"))))
  categories <- c("LC_CTYPE", "LC_COLLATE", "LC_TIME")
  withr::local_locale(sapply(categories, Sys.getlocale))
  withr::local_envvar(LOCPATH = folder)
  for (category in categories) Sys.setlocale(category, "tr_TR.UTF-8")
  expect_equal(tolower("I"), "\u0131")
  expect_identical(stored_by_a_day(), expected)
  expect_equal(metric_role("IOU"), "score")
})
