test_that("each numeric cell is a point, as TensorBoard serves it", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  history <- data.frame(
    iter = sample(c(-1, 1:48, 3e9)), train_rmse = rnorm(50), "test/auc" = runif(50), trees = 1:50,
    check.names = FALSE
  )
  history[-1] <- lapply(history[-1], replace, sample(50, 10), NA)
  history$train_rmse[1:2] <- c(NaN, Inf)
  expect_identical(expect_invisible(log_history(history, "iter", run = "a/b")), history)

  history <- history[order(history$iter), ]
  cells <- unlist(history[-1], use.names = FALSE)
  expected <- data.frame(
    run = "a/b", tag = rep(names(history)[-1], each = 50), step = history$iter,
    value = float32(cells)
  )
  expected <- sort_scalars(expected[!is.na(cells) | is.nan(cells), ])
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader)), expected)
  }
})

test_that("other columns are skipped with one message", {
  logdir <- local_test_logdir()
  history <- data.frame(
    step = 1:2, loss = 3:4, note = "a", fold = factor(1), day = Sys.Date(), ok = TRUE
  )
  history$wide <- diag(2)
  history$scaled <- scale(1:2, scale = FALSE)
  messages <- capture_messages(log_history(history))
  expect_equal(
    messages, 'Skipped the columns that are not metrics: "note", "fold", "day", "ok", "wide".\n'
  )
  expect_equal(sort_scalars(read_scalars(logdir))$value, c(3, 4, -0.5, 0.5))
})

test_that("64-bit integers are numbers and steps", {
  skip_if_not_installed("bit64")
  logdir <- local_test_logdir()
  log_history(
    data.frame(step = bit64::as.integer64(c(3e9, 1)), seen = bit64::as.integer64(c(7, NA)))
  )
  expect_curve(logdir, ".", "seen", 7, steps = 3e9)
})

test_that("bad steps and names are errors, and nothing is written", {
  logdir <- local_test_logdir()
  with_step <- function(step) data.frame(step = step, loss = 1)
  bad <- list(
    'columns are: "batch", "loss"' = data.frame(batch = 1, loss = 1),
    'Set `step` to one of "epoch", "iter"' = data.frame(epoch = 1, iter = 1, loss = 1),
    'row 2 .* "step" .* is 1.5' = with_step(c(1, 1.5)), "row 2 .* empty" = with_step(c(1L, NA)),
    "is Inf" = with_step(Inf), "is 1e\\+19" = with_step(1e19), 'is "one"' = with_step("one"),
    "<Date>" = with_step(Sys.Date()), "its own name" = cbind(with_step(1), loss = 2),
    "a data frame" = list(step = 1), "no column of numbers" = data.frame(step = 1, note = "a"),
    "outside" = data.frame(step = 1, loss = 1:2, model = c("a", "../b")),
    'row 2 .* "fold" .* empty' = data.frame(step = 1, loss = 1:3, fold = c(1, NA, 2))
  )
  for (message in names(bad)) {
    expect_error(log_history(bad[[message]]), message, class = "tfevents_error_argument")
  }
  expect_error(log_history(with_step(1), run = "../out"), class = "tfevents_error_argument")
  expect_error(log_history(with_step(1), step = 1), "`step`", class = "tfevents_error_argument")
  log_history(with_step(1)[0, ])
  expect_false(dir.exists(logdir))
})

test_that("a fitted luz model gives the callback's curves", {
  local_stand_ins()
  root <- local_test_logdir()
  module <- stand_in_module(
    metrics = list(constant_metric("Parts", c(a = 1, b = 2)), constant_metric("Note", "x"))
  )
  sparse <- on_hooks(on_valid_end = function(ctx) if (ctx$epoch == 2) ctx$log_metric("rare", 3))
  fitted <- fit_stand_in(
    sparse, luz_callback_tensorboard(file.path(root, "live")),
    module = module, epochs = 3
  )
  expect_message(log_history(fitted, run = "after"), '"note"')
  live <- read_scalars(file.path(root, "live"), tags = "loss|parts|rare")
  expect_equal(sort_scalars(read_scalars(file.path(root, "after"))), sort_scalars(live))

  logdir <- local_test_logdir()
  log_history(fit_stand_in(valid_data = NULL))
  expect_equal(list.files(logdir), "train")
})

test_that("a matrix has its steps in a column, or else counts its rows", {
  local_test_logdir()
  log_history(cbind(loss = c(4, 3)))
  log_history(cbind(iter = c(10, 20), auc = c(0.5, 0.75)), step = "iter")
  expect_equal(sort_scalars(read_scalars())[-1], data.frame(
    tag = rep(c("auc", "loss"), each = 2), step = c(10, 20, 1, 2), value = c(0.5, 0.75, 4, 3)
  ))
  expect_refused(log_history(diag(2)), "column names")
  expect_refused(log_history(cbind(loss = 1), step = "iter"), 'no column "iter"')
})

test_that("the result of lr_finder() counts its rows", {
  logdir <- local_test_logdir()
  records <- data.frame(lr = c(0.01, 0.1), loss = c(2, 1))
  class(records) <- c("lr_records", "data.frame")
  log_history(records, run = "search")
  expect_curve(logdir, "search", "lr", c(0.01, 0.1))
  expect_curve(logdir, "search", "loss", c(2, 1))
})
