skip_without_report()

chromium <- local_browser()

await_text <- function(page, selector, text) {
  await_page(page, "one(`%s`)?.textContent.includes(`%s`)", selector, text)
}

test_that("a trial's output is followed live, and its notes can be edited", {
  logdir <- local_test_logdir()
  local_eager_samples()
  with_trial(logdir, list(lr = 2), log_event(size = 2))
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"')
  offstage(with_trial(logdir, list(lr = 1), {
    log_event(size = 1)
    cat("<b>first</b>", 1:200, sep = "\n")
    await_page(page, "one('#trials .running')")
    click(page, "[name='trial:lr=1']")
    await_text(page, ".output", "<b>first</b>")
    page$run("(one('[name=Labels]').value = 'a, b')")
    message("later")
    await_text(page, ".output", "later")
    expect_gt(page$run("one('.output').scrollTop"), 1000)
    set_control(page, "[name=Labels]", "{}")
    set_control(page, "[name=Note]", "{ value: 'A <note>' }")
    await_text(page, "#trials tbody td[data-key=note][title^=A]", "A <note>")
  }))
  trial <- describe_trial(logdir, "lr=1")
  expect_equal(list(trial$note, trial$labels), list("A <note>", c("a", "b")))
  await_text(page, "#trial [data-key=Run]", "success")
  expect_match(texts(page, "#trial [data-key=Run]"), "of CPU.*at the peak")
  expect_equal(page$run("all('select')[0].textContent"), "size")
  click(page, "#trial [name=Packages]")
  expect_match(texts(page, "#trial pre"), "\ntestthat ")

  page$run("press('Archive')")
  await_text(page, "#archived", "1 archived trial is hidden.")
  expect_equal(page$run("(await use('log')).log.runs.map((x) => x.name)"), c("lr=2", "lr=2/system"))
  page$run("press('List')")
  page$run("press('Restore lr=1')")
  await_page(page, "figure('size')?.tracks.length === 2")
  expect_false(describe_trial(logdir, "lr=1")$archived)
  expect_clean_page(page)
})

test_that("a note is saved as it is typed, and no key is lost to a save or a reload", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(lr = 1), log_event(size = 1))
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"&open=[["trial:lr=1",true]]')
  await_page(page, "one('[name=Note]')")
  page$run("one('[name=Note]').focus()")
  type <- function(text) page$session$Input$insertText(text)
  type("one")
  await_text(page, ".sign", "Saved")
  type(" two")
  await_text(page, "td[data-key=note]", "one")
  type(" three")
  expect_equal(page$run("document.activeElement.value"), "one two three")
  loaded <- page$session$Page$loadEventFired(wait_ = FALSE)
  page$session$Page$reload()
  page$session$wait_for(loaded)
  wait_until(function() identical(describe_trial(logdir, "lr=1")$note, "one two three"))
  await_page(page, "one('[name=Note]')?.value === 'one two three'")
  annotate_trials(logdir, "lr=1", note = "from R")
  await_page(page, "one('[name=Note]').value === 'from R'")
})

test_that("the live page lists a trial's files, and a report never does", {
  logdir <- local_test_logdir()
  paths <- withr::local_tempfile(pattern = c("model", "data"))
  for (path in paths) writeLines("abc", path)
  with_trial(logdir, list(lr = 1), {
    log_event(loss = 1)
    log_file(paths[[1]], "kept.rds", step = 7)
    log_file(paths[[2]], "linked.csv", copy = FALSE)
  })
  unlink(paths)
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"&open=[["trial:lr=1",true]]')
  await_page(page, "one('.files')")
  expect_setequal(texts(page, ".files b"), c("kept.rds", "linked.csv"))
  expect_equal(readLines(texts(page, ".files code")), "abc")
  expect_match(texts(page, ".files"), "changed or gone")
  expect_no_match(unlist(report_json(html_report(logdir, details = TRUE))), "kept.rds")
})

test_that("a running fit and a grid show how far they have come, and their time left", {
  logdir <- local_test_logdir()
  sweep <- open_sweep(new_sweep(), logdir, "grid", size = 8)
  for (fold in 1:2) {
    path <- start_fold(add_candidate(sweep, list(k = 1), folds = 2), fold, now() - 600 / fold)
    end_fold(path, list(loss = 1), NA)
  }
  with_trial(logdir, list(lr = 1), {
    track_last_step(new_tracker(), 50)
    for (epoch in 1:5) {
      time <- now() - 60 * (5 - epoch)
      log_event(train = list(loss = 1), step = epoch, .wall_time = time)
      log_event(train = list("batch/loss" = 1), step = 9 * epoch, .wall_time = time)
    }
    page <- open_logdir(chromium, logdir, "live")
    await_page(page, "all('progress').length === 2")
    expect_equal(texts(page, "#progress > div > *:not(progress)"), c(
      "grid", "2 of 8 trials, about 30 min left", "lr=1", "step 5 of 50, about 45 min left"
    ))
  })
  await_page(page, "all('progress').length === 1")
})

test_that("two ticked trials are compared side by side", {
  logdir <- local_test_logdir()
  script <- withr::local_tempfile(fileext = ".R")
  for (lr in 1:3) {
    lines <- c("local_trial(logdir, list(lr = lr, same = 1))", sprintf("log_event(loss = %d)", lr))
    writeLines(lines, script)
    source(script, local = TRUE)
  }
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"')
  await_text(page, "#panel", "Tick two trials")
  click(page, "[name='select:lr=2,same=1']")
  page$run("press('Compare')")
  await_page(page, "one('.diff')")
  expect_lt(page$run("one('#comparison').getBoundingClientRect().top"), 300)
  expect_equal(
    texts(page, "#comparison table:not(.diff) td"),
    c("lr", "1", "3", "best loss", "1", "3", "script", "version 1", "version 2")
  )
  expect_equal(texts(page, ".gone, .added"), sprintf("log_event(loss = %d)", c(1, 3)))
  expect_clean_page(page)

  state <- page$run("location.hash.slice(1)")
  for (details in c(FALSE, TRUE)) {
    report <- open_page(chromium, html_report(logdir, browse = FALSE, details = details), state)
    expect_contains(texts(report, "#comparison td"), "best loss")
    click(report, "#trials .name")
    expect_match(texts(report, "#trial"), if (details) "log_event[(]loss = 1" else "details = TRUE")
    expect_null(texts(report, "#trial textarea"))
    expect_clean_page(report)
  }
})
