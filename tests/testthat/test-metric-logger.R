read_metrics_csv <- function(logdir) {
  utils::read.csv(file.path(logdir, "metrics.csv"), encoding = "UTF-8", check.names = FALSE)
}

dump_once <- function(logger, ..., step = 1) dump_metrics(record_metrics(logger, ...), step)

test_that("every output gets the same values", {
  logdir <- local_test_logdir()
  logger <- metric_logger(outputs = c("tensorboard", "console", "csv"), prefix = "logger")
  log_event(loss = 9, step = 1)
  record_metrics(logger, loss = 1, .reduce = "mean")
  (function() record_metrics(logger, loss = -1 / 3, .reduce = "mean"))()
  record_metrics(
    logger,
    time = list(samples = 123456, took = as.difftime(1, units = "mins")),
    !!!list(step = NA)
  )
  output <- capture.output(values <- dump_metrics(logger, 3e9))

  tags <- c("logger/loss", "logger/time/samples", "logger/time/took", "logger/step")
  expect_identical(values, stats::setNames(c((1 - 1 / 3) / 2, 123456, 60, NaN), tags))
  expect_equal(output, c(
    "step                 3000000000",
    "-------------------------------",
    "logger/loss             0.33333",
    "logger/time/samples      123456",
    "logger/time/took             60",
    "logger/step                 NaN",
    ""
  ))
  csv <- read_metrics_csv(logdir)
  expect_named(csv, c("step", "wall_time", "tag", "value"))
  expect_identical(csv[-2], data.frame(step = 3e9, tag = tags, value = unname(values)))
  expect_lt(max(abs(csv$wall_time - read_scalars(logdir)$wall_time[-1])), 1e-5)

  expect_length(event_files(logdir), 1)
  expected <- data.frame(
    run = ".", tag = c("loss", tags), step = c(1, rep(3e9, 4)), value = float32(c(9, values))
  )
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), sort_scalars(expected))
  }
})

test_that("an output that is not chosen gets nothing", {
  logdir <- local_test_logdir()
  expect_output(dump_once(metric_logger(outputs = "console"), a = 1), "a +1")
  expect_false(dir.exists(logdir))
  expect_silent(dump_once(metric_logger(outputs = "csv"), a = 1))
  expect_equal(list.files(logdir), "metrics.csv")

  logdir <- local_test_logdir()
  expect_silent(dump_once(metric_logger(outputs = "tensorboard"), a = 1))
  expect_equal(list.files(logdir, full.names = TRUE), event_files(logdir))
})

test_that("values are reduced between dumps, and no further", {
  withr::local_seed(1)
  logger <- metric_logger(local_test_logdir(), "tensorboard")
  reducers <- list(last = function(x) x[[length(x)]], mean = mean, min = min, max = max, sum = sum)
  for (step in 1:20) {
    x <- sample(c(rnorm(8), NaN), sample(4, 1))
    for (value in x) {
      for (name in names(reducers)) record_metrics(logger, "{name}" := value, .reduce = name)
    }
    expect_equal(dump_metrics(logger, step), vapply(reducers, function(reduce) reduce(x), 1))
  }
  expect_length(dump_metrics(logger, 21), 0)
  expect_equal(max(read_scalars()$step), 20)
})

test_that("lists and named vectors make tags", {
  logger <- metric_logger(local_test_logdir(), "tensorboard")
  values <- dump_once(
    logger,
    a = c(x = 1, y = 2), b = c(x = 3),
    list(c = 4), c(d = 5),
    e = NULL, f = TRUE
  )
  expect_mapequal(values, c("a/x" = 1, "a/y" = 2, b = 3, c = 4, d = 5, f = 1))
})

test_that("a bad call changes nothing", {
  logger <- metric_logger(local_test_logdir(), "tensorboard")
  record_metrics(logger, a = 1, .reduce = "sum")
  calls <- alist(
    record_metrics(logger, b = 1, c = "text"), record_metrics(logger, b = 1, 2),
    record_metrics(logger, b = 1, c = 1:2), record_metrics(logger, b = 1, c = factor(1)),
    record_metrics(logger, b = 1, a = 2), record_metrics(logger, b = 1, .reduce = "median"),
    record_metrics(list(), b = 1), dump_metrics(logger), dump_metrics(logger, 1.5),
    metric_logger(outputs = "json"), metric_logger(outputs = NULL), metric_logger(prefix = 1)
  )
  for (call in calls) {
    expect_error(eval(call), class = "tfevents_error_argument")
  }
  expect_equal(dump_metrics(logger, 1), c(a = 1))
})

test_that("an output that fails does not hold up the others, and catches up", {
  logdir <- local_test_logdir()
  logger <- metric_logger(outputs = c("csv", "tensorboard"))
  dir.create(file.path(logdir, "metrics.csv"), recursive = TRUE)
  expect_error(dump_once(logger, a = 1), "metrics.csv", class = "tfevents_error_io")
  expect_curve(logdir, ".", "a", 1)
  unlink(file.path(logdir, "metrics.csv"), recursive = TRUE)
  dump_once(logger, a = 2, step = 2)
  expect_curve(logdir, ".", "a", 1:2)
  expect_equal(read_metrics_csv(logdir)$value, 1:2)
})

test_that("a warning that is caught does not make a dump repeat", {
  logdir <- local_test_logdir()
  logger <- metric_logger(outputs = "tensorboard")
  expect_s3_class(
    tryCatch(dump_once(logger, a = 1e300), warning = identity), "tfevents_warning_overflow"
  )
  dump_once(logger, a = 2, step = 2)
  expect_curve(logdir, ".", "a", c(1e300, 2))
})

test_that("any tag and number survive the CSV file, and no tag is a formula", {
  withr::local_seed(1)
  withr::local_options(OutDec = ",", scipen = -5)
  logdir <- local_test_logdir()
  formulas <- c("=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1")
  plain <- c(
    "a,b", 'say "hi"', "two\nlines", "a;=1", "caf\u00e9 \U1F600", iconv("\u00e0", "UTF-8", "latin1")
  )
  values <- c(rnorm(9) * 10^sample(-300:300, 9), 0.1, Inf, NaN)
  dump_once(metric_logger(outputs = "csv"), !!!stats::setNames(as.list(values), c(formulas, plain)))
  csv <- read_metrics_csv(logdir)
  expect_equal(csv$tag, c(paste0("'", formulas), plain))
  expect_equal(csv$value / values, values / values, tolerance = 1e-15)
})

test_that("rows are added to a file that a spreadsheet has saved", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  path <- file.path(logdir, "metrics.csv")
  local_mocked_bindings(now = function() 5)
  header <- "step,wall_time,tag,value"
  cases <- list(
    c("", paste0(header, "\n2,5.000000,b,0.5\n")),
    c(header, "\n2,5.000000,b,0.5\n"),
    c(paste0("\ufeff", header, "\r\n1,4,a,1"), "\r\n2,5.000000,b,0.5\r\n"),
    c(paste0(header, "\r1,4,a,1\r"), "2,5.000000,b,0.5\r"),
    c("step;wall_time;tag;value\r\n1;4;v1.5;1,5E-05\r\n", "2;5,000000;b;0,5\r\n"),
    c("step;wall_time;tag;value\n1;4.5;a;1\n", "2;5.000000;b;0.5\n"),
    c("step;wall_time;tag;value\n", "2;5,000000;b;0,5\n"),
    c("step\twall_time\ttag\tvalue\n", "2\t5.000000\tb\t0.5\n"),
    c('"Tag", value ,"my, notes",step,wall_time,\na,1,,1,4,\n', "b,0.5,,2,5.000000,\n")
  )
  for (case in cases) {
    writeBin(charToRaw(case[[1]]), path)
    dump_once(metric_logger(outputs = "csv"), b = 0.5, step = 2)
    expect_identical(read_bytes(path), charToRaw(paste0(case[[1]], case[[2]])))
  }

  refused <- c(
    lapply(c(paste0(header, ",tag"), paste0("My run\n", header), "epoch,loss"), charToRaw),
    iconv(header, "UTF-8", "UTF-16LE", toRaw = TRUE)
  )
  for (bytes in refused) {
    writeBin(bytes, path)
    expect_error(metric_logger(outputs = "csv"), "first line", class = "tfevents_error_io")
    expect_identical(read_bytes(path), bytes)
  }
})

test_that("a full disk leaves the CSV file with whole rows", {
  skip_without_shell()
  logdir <- local_test_logdir()
  script <- withr::local_tempfile(lines = deparse(bquote({
    library(tfevents)
    logger <- metric_logger(.(logdir), "csv")
    tryCatch(
      for (step in 1:1000) dump_metrics(record_metrics(logger, a = 1, b = 2), step),
      tfevents_error_io = function(error) cat(step)
    )
  })))
  command <- paste(
    "trap '' XFSZ; ulimit -f 2;", shQuote(file.path(R.home("bin"), "Rscript")), shQuote(script)
  )
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = ":"), R_TESTS = "")
  failed_step <- as.integer(system(command, intern = TRUE))
  expect_equal(read_metrics_csv(logdir)$value, rep(1:2, failed_step - 1))
})

test_that("while a spreadsheet holds the CSV file, the training goes on and loses no row", {
  logdir <- local_test_logdir()
  path <- csv_path(logdir)
  held <- character()
  append <- append_text
  local_mocked_bindings(append_text = function(path, ...) {
    if (path %in% held) stop_system("write", path, .Call(ffi_system_reasons)[["EBUSY"]])
    append(path, ...)
  })
  logger <- metric_logger(outputs = c("csv", "tensorboard"))
  dump <- function(step) dump_metrics(record_metrics(logger, loss = step / 2), step)
  spares <- function() setdiff(list.files(logdir, "csv$", full.names = TRUE), path)
  dump(1)

  held <- path
  expect_message(dump(2), "rows wait in", class = "tfevents_message_waiting")
  expect_silent(dump(3))
  expect_equal(read.csv(spares())$step, 2:3)
  held <- c(path, spares())
  expect_message(dump(4), class = "tfevents_message_waiting")
  expect_equal(read.csv(setdiff(spares(), held))$step, 4)
  expect_silent(with_logdir(other <- withr::local_tempdir(), dump(9)))
  expect_equal(read_metrics_csv(other)$step, 9)

  write.csv2(read.csv(path), path, row.names = FALSE)
  held <- character()
  expect_silent(for (step in 5:6) dump(step))
  expect_equal(read.csv2(path)[c("step", "value")], data.frame(step = 1:6, value = 1:6 / 2))
  expect_length(spares(), 0)
  expect_equal(read_scalars(logdir)$step, 1:6)
})

test_that("a metric may have any name that `logger` starts with", {
  logger <- metric_logger(local_test_logdir(), "tensorboard")
  record_metrics(logger, l = 2, log = 1, logger = 3)
  record_metrics(logger = logger, lo = 4, list(a = 5))
  record_metrics(b = 6, log = logger)
  expect_equal(dump_metrics(logger, 1), c(l = 2, log = 1, logger = 3, lo = 4, a = 5, b = 6))
})
