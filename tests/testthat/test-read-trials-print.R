words_of <- function(line) strsplit(trimws(line), " +")[[1]]

test_that("a leaderboard has its score first, and no column that is empty or repeated", {
  logdir <- local_test_logdir()
  for (lr in 1:2) {
    for (seed in 1:2) {
      with_trial(logdir, list(lr = lr, seed = seed, batch = 32), {
        log_event(loss = lr / seed, f1 = 1)
      })
    }
  }
  trials <- read_trials(logdir, c("loss", "f1"))
  lines <- capture.output(shown <- print(trials))
  expect_identical(shown, trials)
  expect_equal(words_of(lines[[1]])[1:4], c("best", "lr", "seed", "run"))
  expect_match(lines[[6]], "^In every row: f1=1, status=success, batch=32, best_step=0")
  expect_no_match(lines, "note|labels|state|last|code")
  expect_match(capture.output(trials[1, ])[[1]], "^ +best f1 +run +status lr seed batch")
  expect_match(capture.output(read_trials(logdir))[[1]], "^ +run lr seed")

  lines <- capture.output(summarise_trials(logdir, c("loss", "f1")))
  expect_equal(words_of(lines[[1]]), c("mean", "sd", "lr", "lower", "upper"))
  expect_output(print(summarise_trials(logdir, "loss")[c("lr", "n")]), "^ +lr n\n1  1 2\n2  2 2$")
  expect_output(print(trials[0, ]), "0 rows")
})

test_that("what tells the rows apart is shown, however many metrics there are", {
  logdir <- local_test_logdir()
  grid <- expand.grid(learning_rate = 1:2, optimizer = c("adam", "sgd"), weight_decay = 0:1)
  for (i in seq_len(nrow(grid))) {
    with_trial(logdir, grid[i, ], log_event(loss = i, validation_accuracy = i, test_accuracy = i))
  }
  metrics <- c("loss", "validation_accuracy", "test_accuracy")
  for (table in list(read_trials(logdir, metrics), summarise_trials(logdir, metrics))) {
    lines <- capture.output(table)
    expect_contains(unlist(lapply(grep("^ ", lines, value = TRUE), words_of)), names(grid))
    expect_lte(max(nchar(lines)), 80)
  }
})

test_that("a leaderboard fits any console, and names what it leaves out", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (i in 1:11) {
    hparams <- list(
      learning_rate = 10^-runif(1, 1, 6), layers = strrep("\u754c", i), optimizer = letters[[i]],
      features = strrep("x", 5 * i), dropout = if (i > 1) runif(1), is_frozen = i > 5
    )
    with_trial(logdir, hparams, name = paste0("try", i), log_event(loss = rexp(1)))
  }
  annotate_trials(logdir, "try1", note = paste0("Two\nlines", strrep(" and more", 30)))
  for (table in list(read_trials(logdir, "loss"), summarise_trials(logdir, "loss"))) {
    for (width in c(40:90, 300)) {
      withr::local_options(width = width)
      lines <- capture.output(table)
      rows <- grep("^[0-9]+ ", lines)
      text <- paste(lines, collapse = " ")
      is_named <- vapply(names(hparams), grepl, TRUE, text)
      expect_true(all(nchar(lines, "width") <= width, identical(rows, 2:12), is_named))
    }
  }
})
