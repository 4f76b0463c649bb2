skip_without_report()
chromium <- local_browser()

test_that("each finding has a card with its chart, and leads to that chart on its own tab", {
  logdir <- local_test_logdir()
  epoch <- 1:20
  log_history(data.frame(step = epoch, loss = 1 / epoch), run = "big/train")
  log_history(data.frame(step = epoch, loss = 1 / epoch + epoch / 30), run = "big/valid")
  log_history(data.frame(step = epoch, loss = 1 / epoch), run = "small/train")
  dead <- data.frame(step = 1:3, "dead/other" = 0.2, "dead/act" = 1, check.names = FALSE)
  log_history(dead, run = "numb/layers")
  page <- open_logdir(chromium, logdir, state = 'tab="problems"')
  titles <- texts(page, "h3")
  expect_equal(sub(",.*", "", titles), c('Overfitting in "valid/loss"', 'Dead units in "act"'))
  expect_equal(tracks_of(page, titles[[1]]), list(1 / epoch, 1 / epoch + epoch / 30))
  expect_equal(marks_of(page, titles[[1]], "rule"), diagnose_logdir(logdir)$step[[1]])

  page$run("press('Show the chart', card('%s'))", titles[[2]])
  expect_equal(page$run("figure('dead').y.ticks.map((x) => x.label)"), c("other", "\u25b8 act"))
  expect_length(marks_of(page, "dead", "frame"), 2)
  expect_equal(page$run("one('#search').value"), "")
  expect_equal(texts(page, "#run-count"), "4 of 4 runs")

  click(page, "#tab-problems")
  page$run("press('Show the chart', card('%s'))", titles[[1]])
  opacities <- "figure('loss').layers.filter((x) => x.shape === 'line').map((x) => x.opacity)"
  expect_equal(page$run(opacities), c(1, 1, 0.35))
  page$run("one('.big .chart').focus()")
  press_keys(page, "Escape")
  expect_equal(page$run(opacities), c(1, 1, 1))
  expect_null(texts(page, ".big"))
  expect_clean_page(page)
})

test_that("a curve that is no longer finite is a problem, and one that has recovered is none", {
  logdir <- local_test_logdir()
  for (step in 1:5) {
    good <- list(precision = if (step == 1) NaN else 0.5, "update_ratio/bias" = Inf)
    bad <- list(recall = if (step > 3) Inf else 1, size = if (step > 2) NaN else 1)
    log_event(good = good, bad = bad, step = step)
  }
  page <- open_logdir(chromium, logdir, state = 'tab="problems"')
  expect_equal(texts(page, ".finding :is(b, .what, .hint)"), c(
    "bad", '"size" has been NaN or infinite since step 3.', "Such values are in 1 other tag too."
  ))
})
