hparams_of <- function(...) value(summary_hparams(...))

test_that("single values keep their type, and groups are flattened", {
  grid <- expand.grid(units = 8L, act = c("relu", "tanh"))
  expect_identical(
    hparams_of(
      lr = 0, bn = FALSE, s = "", opt = list(name = "adam", beta = list(one = 0.9)), grid[2, ]
    ),
    list(
      lr = 0, bn = FALSE, s = "", "opt/name" = "adam", "opt/beta/one" = 0.9, units = 8, act = "tanh"
    )
  )
  expect_identical(hparams_of(!!!list(a = 1), list(a = 2)), list(a = 1, a_1 = 2))
  expect_identical(hparams_of(data.frame(layers = I(list(1:2)))), list(layers = "1, 2"))
  expect_error(summary_hparams(1), "must have a name", class = "tfevents_error_argument")
  expect_error(summary_hparams(a = 1, time_created_secs = NA), "`time_created_secs`")
})

odd_values <- list(
  vector = c(64, 32), null = NULL, na = NA, nan = NaN, inf = -Inf, empty = character(),
  fn = function(x) x + 1, formula = y ~ x, env = globalenv(), date = as.Date("2020-01-02"),
  frame = mtcars, matrix = diag(2), unnamed = list(1, "a"), long = 1:1000, complex = 1i,
  bytes = `Encoding<-`(rawToChar(as.raw(0xe9)), "bytes"), time = as.difftime(2, units = "mins")
)

test_that("anything else is short, readable text", {
  stored <- hparams_of(odd_values)
  expect_named(stored, names(odd_values))
  expect_true(all(vapply(stored, function(x) is.character(x) && nchar(x) %in% 1:60, TRUE)))
  expect_equal(
    unlist(
      stored[c("vector", "null", "na", "nan", "inf", "formula", "date", "time")],
      use.names = FALSE
    ),
    c("64, 32", "NULL", "NA", "NaN", "-Inf", "y ~ x", "2020-01-02", "2 mins")
  )
  expect_match(stored$frame, "^<data.frame> #[0-9a-f]{8}$")
})

test_that("no value blanks or breaks the HParams tab", {
  logdir <- local_test_logdir()
  with_trial(logdir, c(odd_values, lr = 0.1, mixed = 1), log_event(loss = 1), name = "odd")
  try(with_trial(logdir, list(lr = NaN, mixed = "one"), stop("no"), name = "failed"), silent = TRUE)
  start_trial(logdir, list(), name = "open")
  for (name in c("first", "again")) {
    with_logdir(file.path(logdir, name), log_hparams(lr = 0.5, bn = TRUE))
  }
  expect_false("_hparams_/experiment" %in% collect_events(logdir, type = "summary")$tag)

  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    groups <- Filter(
      function(x) !is.null(x$sessions),
      lapply(rows_where(rows, tag = "session_groups"), `[[`, "value")
    )
    names(groups) <- vapply(groups, `[[`, "", "name")
    expect_setequal(names(groups), c("odd", "failed", "open", "bn=TRUE,lr=0.5"))
    expect_setequal(names(groups$odd$hparams), c(names(odd_values), "lr", "mixed"))
    expect_length(groups[["bn=TRUE,lr=0.5"]]$sessions, 2)
    statuses <- vapply(groups[c("odd", "failed", "open")], function(x) x$sessions[[1]]$status, "")
    expect_equal(unname(statuses), paste0("STATUS_", c("SUCCESS", "FAILURE", "UNKNOWN")))
    expect_equal(groups$odd$metricValues[[1]]$value, 1)
  }
})

test_that("a configuration reaches TensorBoard, and hides no trial that fits it", {
  logdir <- local_test_logdir()
  log_hparams_config(
    list(
      hparams_hparam("lr", c(min_value = 0, max_value = 1), display_name = "Rate"),
      hparams_hparam("opt", factor(c("adam", "sgd"))), hparams_hparam("units", c(8L, 16L)),
      hparams_hparam("bn", c(TRUE, FALSE)), hparams_hparam("free")
    ),
    hparams_metric("loss", group = "valid", dataset_type = "validation")
  )
  with_logdir(file.path(logdir, "a"), {
    log_hparams(lr = 0.1, opt = "sgd", units = 8L, bn = FALSE, free = 1, trial_id = "mine")
    log_event(valid = list(loss = 0.5))
  })
  config <- logged_value(logdir, "_hparams_/experiment")
  expect_equal(
    lapply(config$hparams, `[[`, "domain"),
    list(c(min_value = 0, max_value = 1), c("adam", "sgd"), c(8, 16), c(TRUE, FALSE), NA)
  )
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    experiment <- rows_where(rows, tag = "experiment")[[1]]$value
    expect_equal(rows_where(experiment$hparamInfos, name = "lr")[[1]]$displayName, "Rate")
    expect_equal(experiment$metricInfos[[1]]$datasetType, "DATASET_VALIDATION")
    expect_equal(experiment$description, "")
    group <- rows_where(rows, tag = "session_groups")[[1]]$value
    expect_equal(list(group$name, group$metricValues[[1]]$value), list("mine", 0.5))
  }
})

test_that("a configuration's arguments are checked", {
  expect_refused(hparams_hparam(1), "`name`")
  expect_refused(hparams_hparam("a", sum), "`domain`")
  expect_refused(hparams_hparam("a", c(min_value = 1, max_value = 0)), "`max_value`")
  expect_refused(hparams_metric("a", dataset_type = "test"), "`dataset_type`")
  expect_refused(summary_hparams_config(list("a"), list()), "`hparams`")
})

test_that("settings share an id only if they are the same", {
  id <- function(...) {
    content <- field(field(summary_hparams(...), "metadata"), "plugin_content")[[1]]
    decode_message("HParamsPluginData", content)$session_start_info$group_name
  }
  long_formula <- function(last) reformulate(c(month.name, last))
  ids <- function() {
    c(
      id(x = c(rep(128, 40), 1)), id(x = c(rep(128, 40), 2)), id(x = diag(2)), id(x = -diag(2)),
      id(x = long_formula("a")), id(x = long_formula("b"))
    )
  }
  expect_length(unique(ids()), 6)
  expect_equal(ids(), ids())
  expect_equal(id(a = 1, x = diag(2)), id(x = diag(2), a = 1))
})
