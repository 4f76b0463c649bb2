log_curves <- function(run, ...) log_history(data.frame(step = seq_along(..1), ...), run = run)

log_overfit <- function(name) {
  epoch <- 1:20
  log_curves(paste0(name, "/train"), loss = 1 / epoch)
  log_curves(paste0(name, "/valid"), loss = 1 / epoch + epoch / 25)
}

test_that("each training has its rows, and a healthy one has none", {
  logdir <- local_test_logdir()
  expect_output(print(diagnose_logdir(nullfile())), "nothing wrong")
  log_overfit("big")
  log_curves("good", loss = 1 / 1:20)
  log_curves("lost", loss = c(3, 2, 1, NaN, NaN))
  found <- diagnose_logdir(logdir)
  expect_named(found, c("run", "finding", "where", "step", "evidence", "advice"))
  expect_equal(as.list(found)[1:4], list(
    run = c("big", "lost"), finding = c("overfitting", "non_finite"),
    where = c("valid/loss", "loss"), step = c(5, 4)
  ))
  expect_output(print(found), 'Training "big".*Overfitting.*Training "lost"')
  expect_output(print(found["step"]), "step")
  expect_output(print(found[0, ]), "0 rows")
  expect_equal(diagnose_logdir(logdir, runs = "^big$")$finding, "overfitting")
  expect_equal(nrow(diagnose_logdir(logdir, runs = "good")), 0)
  expect_refused(diagnose_logdir(logdir, runs = 1), "`runs`")
  expect_refused(diagnose_logdir(1), "`logdir`")
})

test_that("with no finding, the result says what could be checked and what could not", {
  logdir <- local_test_logdir()
  printed <- function(...) gsub("\\s+", " ", capture_output(diagnose_logdir(...), print = TRUE))
  log_curves("long", epoch_loss = 1 / 1:20)
  log_curves("short", loss = 2:1)
  log_overfit("big")
  text <- printed(logdir, "long")
  expect_match(text, "nothing wrong in 1 training. Checked: a training [^:]* Not checked: over")
  expect_match(text, "Not checked: each layer's units and gradients. That needs `watch = TRUE`")
  expect_no_match(printed(logdir, "short"), "Checked")
  expect_no_match(printed(logdir, "big"), "hecked|nothing")
  expect_match(printed(logdir), "Overfitting.* in 2 other trainings. Checked [(]in 1 of 2[)]: a")

  local_stand_ins()
  fit_stand_in(luz_callback_tensorboard(file.path(logdir, "luz"), watch = TRUE), epochs = 5)
  expect_equal(as.list(attr(diagnose_logdir(logdir, "luz"), "checked")), list(
    run = "luz", loss = TRUE, validation = TRUE, baseline = FALSE, wiring = TRUE, layers = TRUE,
    has_findings = FALSE
  ))
})

test_that("trainings that share a directory are judged apart", {
  logdir <- local_test_logdir()
  for (loss in list(1 / 1:20, 2^(1:20), 2 / 1:20)) {
    for (step in 1:20) log_event(loss = loss[[step]], step = step)
  }
  expect_equal(as.list(diagnose_logdir(logdir))[1:2], list(run = "(2)", finding = "diverging"))
})

test_that("the logs of other writers and releases are diagnosed without complaint", {
  for (logdir in list.dirs(test_path("fixtures"), recursive = FALSE)) {
    found <- suppressWarnings(diagnose_logdir(logdir), classes = "tfevents_warning_damage")
    expect_s3_class(found, "tfevents_diagnosis")
  }
})
