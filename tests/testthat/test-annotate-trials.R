test_that("a note replaces the last, labels add up, and the file only grows", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(note = "mine"), name = "b", NULL)
  note <- "100%0A \t caf\u00e9\r\n<b>"
  with_trial(logdir, list(), name = "a", {
    annotate_trials(logdir, c("a", "b"), note = "first", labels = "x")
    path <- list.files(get_default_logdir(), "^trial-notes", full.names = TRUE)
    before <- read_bytes(path)
    cat("note\tcut sh", file = path, append = TRUE)
    expect_equal(read_trials(logdir)$note, c("first", "first"))
    annotate_trials(logdir, "a", labels = c(" y", "x"))
    expect_equal(read_trials(logdir)$note, c("first", "first"))
    annotate_trials(logdir, "a", note = note)
    expect_equal(utils::head(read_bytes(path), length(before)), before)
  })
  annotate_trials(logdir, "b", note = "", labels = character())
  trials <- read_trials(logdir)
  expect_equal(as.list(trials[c("status", "hparam_note", "note", "labels")]), list(
    status = c("success", "success"), hparam_note = c(NA, "mine"), note = c(note, NA),
    labels = c("x, y", NA)
  ))
  expect_equal(trials$started, list_runs(logdir)$started)
})

test_that("bad arguments change nothing", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(), name = "a", NULL)
  expect_refused(annotate_trials(logdir, c("a", "b"), note = "x"), 'no trial: "b"')
  expect_refused(annotate_trials(logdir, 1, note = "x"), "`runs`")
  expect_refused(annotate_trials(logdir, "a"), "nothing to add")
  expect_refused(annotate_trials(logdir, "a", "x"), "Unused")
  expect_refused(annotate_trials(logdir, "a", note = c("x", "y")), "`note`")
  expect_refused(annotate_trials(logdir, "a", archived = NA), "`archived`")
  for (labels in list("a,b", NA_character_, "", 1)) {
    expect_refused(annotate_trials(logdir, "a", labels = labels), "`labels`")
  }
  expect_length(dir(logdir, "notes", recursive = TRUE), 0)
})

test_that("an archived trial leaves the leaderboards and the views, which count it", {
  skip_without_report()
  logdir <- local_test_logdir()
  for (lr in 1:3) with_trial(logdir, list(lr = lr), {
    for (step in 1:2) log_event(valid = list(loss = lr))
  })
  annotate_trials(logdir, "lr=1", archived = TRUE)
  hides_one <- function(code) expect_message(code, "^1 archived trial is hidden")
  hides_one(expect_equal(read_trials(logdir, "valid/loss")$lr, 2:3))
  hides_one(expect_equal(summarise_trials(logdir, "valid/loss")$lr, 2:3))
  hides_one(expect_length(shapes_drawn(plot(read_scalars(logdir)))$lines, 2))
  hides_one(expect_equal(summarise_runs(read_scalars(logdir), "(lr)")$mean, c(2.5, 2.5)))
  expect_silent(drawn(plot(read_scalars(logdir, runs = "lr=1"))))
  expect_output(expect_setequal(tail_logdir(logdir)$value, 2:3), "1 archived trial is hidden")
  index <- report_json(html_report(logdir, browse = FALSE))$index
  expect_equal(list(unlist(index$trials$run), index$archived), list(c("lr=2", "lr=3"), list("")))
  expect_no_match(unlist(index), "lr=1")
  hides_one(read_trials(copy_logdir(logdir, withr::local_tempdir())))
  expect_equal(expect_silent(read_trials(logdir, archived = TRUE))$archived, c(TRUE, FALSE, FALSE))

  annotate_trials(logdir, "lr=1", archived = FALSE)
  expect_equal(expect_silent(read_trials(logdir))$lr, 1:3)
})

test_that("trainings that share a directory have their own notes, also in a copy", {
  logdir <- local_test_logdir()
  offstage(with_trial(logdir, list(), name = "a", for (fold in 1:2) {
    for (step in 1:3) log_event(loss = step, step = step)
    print(fold)
  }))
  annotate_trials(logdir, "a (2)", note = "second")
  for (place in c(logdir, copy_logdir(logdir, withr::local_tempdir(), details = TRUE))) {
    expect_equal(read_trials(place)$note, c(NA, "second"))
    expect_equal(describe_trial(place, "a (2)")$console, c("[1] 1", "[1] 2"))
  }
})

test_that("notes stay with their training when the files of another are deleted", {
  for (way in list(as_process, as_other_program)) {
    logdir <- local_test_logdir()
    files <- lapply(1:3, function(k) {
      before <- event_files(logdir)
      way(file.path(logdir, "a"), {
        log_hparams(k = k)
        for (step in 1:3) log_event(loss = k, step = step)
      })
      setdiff(event_files(logdir), before)
    })
    annotate_trials(logdir, "a", note = "first", archived = TRUE)
    annotate_trials(logdir, "a (3)", note = "third")
    unlink(files[[1]])
    expected <- data.frame(run = c("a", "a (2)"), k = 2:3, note = c(NA, "third"))
    expect_equal(expect_silent(read_trials(logdir))[names(expected)], expected)
    copy <- copy_logdir(logdir, withr::local_tempdir(), tags = "loss", details = TRUE)
    expect_equal(read_trials(copy)[names(expected)], expected)
  }
})

test_that("notes that are named by number are still read, whatever became of their training", {
  logdir <- local_test_logdir()
  for (k in 1:2) {
    as_other_program(logdir, {
      log_hparams(k = k)
      for (step in 1:3) log_event(loss = k, step = step)
    })
  }
  paths <- file.path(logdir, paste0("trial-notes", c("", "-2", "-3"), ".tsv"))
  Map(writeLines, c("note\tone", "note\ttwo\nlabel\ta", "note\tthree\narchived\tTRUE"), paths)
  expect_equal(read_trials()$note, c("two\nthree", "one"))
  annotate_trials(logdir, "(2)", note = "new", labels = "b")
  expected <- data.frame(run = c("(2)", "."), note = c("new", "one"), labels = c("a, b", NA))
  expect_equal(read_trials()[names(expected)], expected)
  copy <- copy_logdir(logdir, withr::local_tempdir(), details = TRUE)
  expect_equal(read_trials(copy)[names(expected)], expected)
})
