column_of <- function(...) {
  logdir <- local_test_logdir()
  values <- list(...)
  for (i in seq_along(values)) start_trial(logdir, list(x = values[[i]]), letters[[i]])
  read_trials(logdir)$x
}

test_that("numbers that differ by rounding alone are one value, and no others are", {
  expect_identical(column_of(seq(0.1, 0.5, 0.1)[3], 0.3, 0.4), c(0.3, 0.3, 0.4))
  expect_identical(column_of(1 - 0.9999, 1e-4, 0.1 * 3 * 10, 3L), c(1e-4, 1e-4, 3, 3))
  expect_identical(column_of(seq(-0.3, 0.3, 0.1)[4], 0, 0.3), c(0, 0, 0.3))
  apart <- c(2^52, 2^52 + 1, 0, 1e-16, 2^-30, pi, pi + 1e-10, NA, Inf)
  expect_identical(do.call(column_of, as.list(apart)), apart)
})

test_that("a missing value keeps a column of numbers, and words stay words", {
  for (missing in list(NA, NA_character_, NULL, numeric(), factor(NA), "None")) {
    expect_identical(column_of(1, missing), c(1, NA))
  }
  expect_identical(column_of(Inf, NA), c(Inf, NA))
  expect_identical(column_of(1, "inf", "nan"), c(1, Inf, NaN))
  expect_identical(column_of("None", "l2", "NA"), c("None", "l2", "NA"))
  expect_identical(column_of("None", "None"), c("None", "None"))
})

test_that("objects are the same value only if their content is", {
  classed <- function(...) structure(list(...), class = "control")
  formal <- methods::setClass("Kernel", slots = c(width = "numeric"), where = new.env())
  makers <- list(
    function(i) list(gaussian, poisson)[[i]](),
    function(i) binomial(c("logit", "probit")[[i]]),
    function(i) data.frame(a = 1:2, b = factor(c("x", letters[[i]]))),
    function(i) classed(depth = 1, inner = classed(rate = i), env = new.env()),
    function(i) list(1, classed(i)),
    function(i) list(list(list(list(i)))),
    function(i) numeric_version(paste0(i, ".1")),
    function(i) formal(width = i),
    function(i) structure(list(function(x) x, function(x) -x)[[i]], class = "link")
  )
  for (make in makers) {
    column <- column_of(make(1), make(2), make(1))
    expect_equal(match(column, column), c(1, 2, 1))
  }
  expect_match(as_hparam(poisson()), "^poisson[(]log[)] #")
  expect_identical(as_hparam(classed(0.3)), as_hparam(classed(0.1 + 0.2)))
})

test_that("hyperparameters that vary come first", {
  logdir <- local_test_logdir()
  for (i in 1:2) start_trial(logdir, list(a = 1, b = i, c = c(0.3, 0.1 * 3)[[i]], d = -i))
  expect_equal(intersect(names(read_trials(logdir)), letters), c("b", "d", "a", "c"))
})

test_that("seeds and folds are known by their names", {
  repeats <- c("seed", "Fold", "random_state", "data/seed", "cv.fold", "fold_id", "rep", "initSeed")
  others <- c("n_folds", "nfold", "num_seed", "k_fold", "seeds", "seed_size", "manifold", "prep")
  columns <- c(sapply(c(repeats, others), nchar, simplify = FALSE), use_seed = TRUE)
  expect_equal(names(columns)[marks_repeats(columns)], repeats)
})

test_that("secrets are told by their names, and a model's tokens are none", {
  secrets <- c(
    "password", "db/Password", "DB_PASSWD", "client_secret", "api_key", "apiKey", "APIKEY",
    "openai.api.key", "aws_secret_access_key", "hf_token", "token", "credentials/user"
  )
  others <- c("tokenizer", "pad_token", "max_tokens", "key", "sort_key", "secretary", "passes")
  expect_equal(Filter(is_secret_name, c(secrets, others)), secrets)
})

test_that("a secret is in no name, and in reports and copies only as a detail", {
  skip_without_report()
  logdir <- local_test_logdir()
  hparams <- list(lr = 1, api_key = "HUSH", db = list(password = "HUSH"), secret_size = 3)
  with_trial(logdir, hparams, log_event(loss = 1))
  with_logdir(file.path(logdir, "plain"), {
    log_hparams(hparams)
    log_event(loss = 2)
  })
  log_hparams_config(hparams_hparam("api_key", c("HUSH", "HUSH2")), hparams_metric("loss"))
  expect_equal(read_trials(logdir)$run, c("lr=1,secret_size=3", "plain"))
  expect_equal(read_trials(logdir)$api_key, c("HUSH", "HUSH"))

  for (details in c(FALSE, TRUE)) {
    report <- html_report(logdir, withr::local_tempfile(), browse = FALSE, details = details)
    expect_equal(any(grepl("HUSH", unlist(report_json(report)))), details)
    copy <- suppressMessages(copy_logdir(logdir, withr::local_tempfile(), details = details))
    bytes <- unlist(lapply(event_files(copy), read_bytes))
    expect_equal(length(grepRaw("HUSH", bytes)) > 0, details)
    expect_equal(read_trials(copy)$secret_size, c(3, 3))
  }
})
