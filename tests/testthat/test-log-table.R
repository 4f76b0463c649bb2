# Each curve that a table gives, as "run tag" and its values named by their steps.
curves_of <- function(data, ...) {
  local_test_logdir()
  log_history(data, ...)
  events <- collect_events(type = "scalar")
  values <- setNames(events$value, events$step)
  curves <- split(values, paste(events$run, events$tag))
  curves[sort(names(curves), method = "radix")]
}

curve <- function(values, steps = seq_along(values)) setNames(as.double(values), steps)

csv <- function(..., names = FALSE) utils::read.csv(text = c(...), check.names = names)

through_csv <- function(data, write = utils::write.csv, read = utils::read.csv) {
  file <- withr::local_tempfile()
  write(data, file)
  read(file)
}

shuffled <- function(data) data.frame(data[sample(nrow(data)), ], row.names = NULL)

test_that("the table of read_scalars() is written back as it was, also from a CSV file", {
  source <- local_test_logdir()
  for (step in 1:3) {
    log_event(a = list(loss = c(1, NaN, Inf)[[step]]), "b=1" = step / 4, step = step)
  }
  for (logdir in c(source, fixture(c("torch", "torch-resumed", "keras")))) {
    scalars <- read_scalars(logdir, purge = TRUE)
    local_test_logdir()
    expect_silent(log_history(scalars))
    expect_identical(as.list(read_scalars())[scalar_columns], as.list(scalars)[scalar_columns])

    saved <- through_csv(scalars)
    shouted <- setNames(rev(saved), toupper(rev(names(saved))))[-6]
    twice <- through_csv(saved, utils::write.csv2, utils::read.csv2)
    for (table in list(saved, shouted, twice)) {
      local_test_logdir()
      expect_silent(log_history(table))
      expect_equal(sort_scalars(read_scalars()), sort_scalars(scalars))
      expect_lt(max(abs(sort(read_scalars()$wall_time) - sort(scalars$wall_time))), 1e-4)
    }
  }
})

test_that("a long table is told by the columns that it has", {
  long <- data.frame(epoch = c(2, 1, 1, 3), tag = c("a", "a", "b", "b"), value = c(1, 2, NaN, NA))
  expect_message(curves <- curves_of(cbind(long, note = "x", sd = 0.1), run = "r"), '"note", "sd"')
  expect_identical(curves, list("r a" = curve(2:1), "r b" = curve(NaN)))

  history <- data.frame(
    epoch = 1:3, value = c(3, 2, NA, 5, 6, NA, 4, 3, NA, 7, 8, NA),
    metric = factor(rep(c("loss", "acc"), each = 3)),
    data = factor(rep(c("training", "validation"), each = 6))
  )
  expect_identical(expect_silent(curves_of(history)), list(
    "training acc" = curve(5:6), "training loss" = curve(3:2),
    "validation acc" = curve(7:8), "validation loss" = curve(4:3)
  ))
  expect_named(curves_of(history[1:3, ]), "training loss")
  expect_refused(log_history(cbind(long, run = "../x")), "outside")
  expect_refused(log_history(replace(long, "tag", list(c("a", "", "b", "b")))), 'row 2 .* "tag"')
})

test_that("a column of times gives the points their times", {
  withr::local_timezone("Asia/Tokyo")
  seconds <- 1.7e9 + c(0, 60.5)
  times_of <- function(...) {
    local_test_logdir()
    expect_silent(log_history(data.frame(epoch = 1:2, loss = 1, ..., check.names = FALSE)))
    expect_equal(read_scalars()$tag, c("loss", "loss"))
    read_scalars()$wall_time
  }
  expect_identical(times_of(wall_time = c(5, 6)), c(5, 6))
  expect_identical(times_of("Wall time" = seconds), seconds)
  expect_identical(times_of(finished = .POSIXct(seconds)), seconds)
  expect_identical(times_of(timestamp = seconds * 1000), seconds)
  expect_identical(times_of(time = c("2023-11-15 07:13:20", "2023-11-15 07:14:20.5")), seconds)
  zoned <- c("2023-11-14T22:13:20Z", "2023-11-14T23:14:20.5+01:00")
  expect_identical(times_of(time = zoned), seconds)
  expect_refused(
    log_history(data.frame(step = 1:2, loss = 1, wall_time = c("5", "01/02/2024 10:00"))),
    'row 2 .* "wall_time" must be a time'
  )
})

test_that("row numbers are no metric, but other columns of such names are", {
  history <- data.frame(iter = 1:4, loss = c(4, 3, 2, 1))[c(4, 2, 1), ]
  expected <- list(". loss" = curve(c(4, 3, 1), c(1, 2, 4)))
  keep_names <- function(file) utils::read.csv(file, check.names = FALSE)
  for (read in c(utils::read.csv, keep_names)) {
    expect_identical(expect_silent(curves_of(through_csv(history, read = read))), expected)
  }
  for (name in c("Unnamed: 0", "...1", "index")) {
    expect_identical(curves_of(cbind(setNames(data.frame(0:2), name), history)), expected)
  }
  expect_named(curves_of(data.frame(X = c(0.5, 2), step = 1:2, index = 7:6)), c(". X", ". index"))
})

test_that("rows that start over are another training, which TensorBoard shows too", {
  history <- data.frame(epoch = c(1:5, 1:3), loss = c(5, 4, 3, 2, 1, 9, 8, 7))
  expected <- list("(2) loss" = curve(9:7), ". loss" = curve(5:1))
  expect_identical(expect_silent(curves_of(history)), expected)
  expect_named(curves_of(history, run = "a/b"), c("a/b (2) loss", "a/b loss"))
  expect_named(curves_of(history, run = "a/valid"), c("a (2)/valid loss", "a/valid loss"))
  taken <- rbind(cbind(history, run = "a"), data.frame(epoch = 1, loss = 0, run = "a (2)"))
  expect_equal(lengths(curves_of(taken)), c("a (2) loss" = 1, "a (3) loss" = 3, "a loss" = 5))

  logdir <- local_test_logdir()
  log_history(history)
  for (loader in loaders) {
    served <- served_scalars(tb_dump(logdir, loader))
    expect_equal(split(served$value, served$run)[c(".", "(2)")], list("." = 5:1, "(2)" = 9:7))
  }
})

test_that("the rows that a resume goes back over are a run of their own", {
  curves <- expect_silent(curves_of(data.frame(epoch = c(1:5, 4:6), loss = 1:8)))
  expected <- list("(before resume) loss" = curve(4:5, 4:5), ". loss" = curve(c(1:3, 6:8)))
  expect_identical(curves, expected)
})

test_that("a tag that counts the batches of each epoch starts no training", {
  long <- data.frame(
    tag = c("batch", "batch", "batch", "epoch"), step = c(1:3, 1, 1:3, 2, 1:3, 3), value = 1:12
  )
  long <- rbind(long, transform(long[1:4, ], step = c(1:3, 4)))
  expect_named(curves_of(long), c(". batch", ". epoch"))

  folds <- data.frame(epoch = c(1:3, 1:5, 1:4), loss = 1:12, test = NA)
  folds$test[c(3, 8, 12)] <- 1
  expect_length(curves_of(folds), 6)
})

test_that("whatever its shape, a table of several trainings gives each whole", {
  withr::local_seed(1)
  for (case in 1:25) {
    trainings <- lapply(seq_len(sample(4, 1)), function(i) {
      epoch <- seq_len(sample(3:12, 1))
      sparse <- ifelse(epoch %% 3 == 0 & runif(1) < 0.7, runif(epoch), NA)
      data.frame(epoch, auc = sparse, loss = runif(epoch))
    })
    expected <- function(runs) {
      curves <- concatenate(Map(trainings, runs, f = function(training, run) {
        curves <- lapply(training[-1], function(x) curve(x)[!is.na(x)])
        Filter(length, setNames(curves, paste(run, names(curves))))
      }))
      curves[sort(names(curves), method = "radix")]
    }
    wide <- do.call(rbind, trainings)
    wide$wall_time <- 1.7e9 + seq_len(nrow(wide))
    by_tag <- data.frame(
      epoch = wide$epoch, variable = rep(c("auc", "loss"), each = nrow(wide)),
      value = c(wide$auc, wide$loss)
    )
    by_row <- data.frame(by_tag[order(rep(seq_len(nrow(wide)), 2)), ], row.names = NULL)
    sorted <- wide[order(wide$loss), 1:3]
    tables <- list(wide[1:3], by_tag, by_row, sorted, through_csv(sorted), shuffled(wide))
    numbered <- expected(c(".", "(2)", "(3)", "(4)")[seq_along(trainings)])
    for (table in tables) expect_equal(expect_silent(curves_of(table)), numbered)

    if (length(trainings) > 1) {
      fold <- rep(seq_along(trainings), vapply(trainings, nrow, 1L))
      labelled <- function(...) expect_silent(curves_of(shuffled(cbind(wide[1:3], ...))))
      expect_equal(labelled(Fold = fold), expected(paste0("Fold=", unique(fold))))
      expect_equal(labelled(seed = fold), expected(paste0("seed=", unique(fold))))
      expect_equal(labelled(solver = letters[fold]), expected(letters[unique(fold)]))
    }
  }
})

test_that("several columns make one run's name", {
  grid <- expand.grid(set = c("train", "test"), fold = 1:2, model = c("glm", "svm"), step = 1)
  curves <- curves_of(cbind(grid, loss = 1:8), run = "cv")
  expect_length(curves, 8)
  expect_identical(curves[["cv/svm/fold=1/test loss"]], curve(6))
})

test_that("a table that was merely sorted loses nothing", {
  long <- data.frame(step = c(3, 5, 4, 2, 1), tag = "loss", value = 1:5)
  expect_identical(expect_silent(curves_of(long)), list(". loss" = curve(c(5, 4, 1, 3, 2))))

  withr::local_seed(1)
  two <- data.frame(step = 1:30, loss = runif(60))
  for (rows in list(order(two$step), order(two$loss))) {
    local_test_logdir()
    expect_warning(
      log_history(data.frame(two[rows, ], row.names = NULL)), '"loss"',
      class = "tfevents_warning_repeated_step"
    )
    events <- collect_events(type = "scalar")
    expect_equal(events$step, rep(1:30, each = 2))
    expect_setequal(events$value, two$loss)
  }
})

test_that("the files of other programs give their curves, without a word", {
  lightning <- csv(
    "epoch,lr-Adam,step,train_loss,val_loss,val_loss_step",
    ",0.1,49,,,", "0,,49,0.9,,", ",,0,,,0.7", ",,1,,,0.9", "0,,49,,0.8,",
    "1,,99,nan,,", ",,2,,,0.5", "1,,99,,0.6,"
  )
  expected <- list(
    ". epoch" = curve(0:1, c(49, 99)), ". lr-Adam" = curve(0.1, 49),
    ". train_loss" = curve(c(0.9, NaN), c(49, 99)), ". val_loss" = curve(c(0.8, 0.6), c(49, 99)),
    ". val_loss_step" = curve(c(0.7, 0.9, 0.5), 0:2)
  )
  expect_identical(expect_silent(curves_of(lightning)), expected)
  by_loss <- lightning[order(-lightning$val_loss), ]
  rownames(by_loss) <- NULL
  expect_identical(expect_silent(curves_of(by_loss)), expected)

  keras <- csv("epoch,loss,val_loss", "0,0.5,NA", "1,0.25,0.75")
  expect_identical(
    expect_silent(curves_of(keras)),
    list(". loss" = curve(c(0.5, 0.25), 0:1), ". val_loss" = curve(0.75))
  )
  yolo <- c("     epoch,   time,  metrics/mAP50(B)", "   1,   2.5,   0.5", "   2,   5,   0.75")
  expect_identical(
    expect_silent(curves_of(csv(yolo))),
    list(". metrics/mAP50(B)" = curve(c(0.5, 0.75)), ". time" = curve(c(2.5, 5)))
  )
  expect_message(curves_of(csv(yolo, names = TRUE)), "check.names = FALSE")
  download <- csv("Wall time,Step,Value", "1654943296.25,0,59.5", names = TRUE)
  expect_identical(expect_silent(curves_of(download)), list(". Value" = curve(59.5, 0)))
})

test_that("the CSV file of metric_logger() gives its log again", {
  logdir <- local_test_logdir()
  logger <- metric_logger(logdir, c("tensorboard", "csv"))
  for (step in 1:3) {
    dump_metrics(record_metrics(logger, "-loglik" = 1 / step, "a, \"b\"" = NaN), step)
  }
  local_test_logdir()
  expect_silent(log_history(utils::read.csv(file.path(logdir, "metrics.csv"))))
  expect_identical(read_scalars()[-4], read_scalars(logdir)[-4])
  expect_lt(max(abs(read_scalars()$wall_time - read_scalars(logdir)$wall_time)), 1e-5)
})

test_that("empty rows and columns, padding and numbers as text change nothing", {
  expected <- list(". loss" = curve(2:1))
  tables <- list(
    csv("epoch,loss,", ",,", "1,2,", ",,", "2,1,", ",,"),
    data.frame(" Epoch " = c("1", "", "2"), loss = c(" 2", "NA", "1\u00a0"), check.names = FALSE),
    csv("step,tag,value,wall_time", "1, loss,2,5", ",,,", "2,loss ,1,6"),
    data.frame(epoch = c("1", NA, "2"), loss = c("2", NA, "1")),
    csv("run,epoch,loss", ".,1,2", ",,", ".,2,1")
  )
  for (table in tables) expect_identical(expect_silent(curves_of(table)), expected)

  phases <- data.frame(epoch = c(1, NA, 2), set = c("train", NA, "valid"), loss = c(2, NA, 1))
  expect_named(expect_silent(curves_of(phases)), c("train loss", "valid loss"))
})

test_that("a bad cell is named by its row and column, and nothing is written", {
  logdir <- local_test_logdir()
  refused <- function(pattern, ...) expect_refused(log_history(csv(...)), pattern)
  refused('row 2 .* "loss" .* "n/a".*na.strings', "epoch,acc,loss", "1,1,2", "2,1,n/a", "3,1,n/a")
  refused('row 1 .* "seen" .* "1,200".*dec = ', "epoch,acc,seen", '1,1,"1,200"', '2,1,"2,400"')
  refused('row 1 .* "acc" .* "85%"', "epoch,loss,acc", "1,1,85%")
  refused('row 1 .* "took" .* "s"', "epoch,took", ",s", "1,2")
  refused('row 2 .* "epoch".*repeats the header', "epoch,loss", "1,2", "epoch,loss", "1,3")
  refused('row 2 .* "value" .* "#DIV/0!".*na.strings', "step,tag,value", "1,a,2", "2,a,#DIV/0!")
  refused('row 1 .* "tag" .* empty', "step,tag,value", "1,,2")
  refused('are: "epoch;loss".*one column', "epoch;loss", "1;2")
  refused('are: "epoch;loss".*one column', "epoch;loss", "1;2,5")
  expect_refused(log_history(csv("epoch;loss", "1;2,5", names = TRUE)), "one column")
  expect_refused(log_history(data.frame(train.loss = 1)), "number the rows")
  refused('are: "My results", "".*`skip`', "My results,", "epoch,loss", "1,2")
  expect_false(dir.exists(logdir))
})

test_that("log_result() takes one row of a table", {
  logdir <- local_test_logdir()
  log_result(data.frame(step = 1200, loss = 0.3))
  log_result(list(step = 0.5))
  expect_equal(
    sort_scalars(read_scalars()),
    data.frame(run = ".", tag = c("loss", "step"), step = c(1200, 0), value = c(0.3, 0.5))
  )
  expect_refused(log_result(data.frame(step = 1:2, loss = 0.3)), "`log_history\\(\\)`")
})

test_that("a place given to log_event() as if it were an argument is not logged as a text", {
  logdir <- local_test_logdir()
  expect_refused(log_event(loss = 1, logdir = "x"), 'with_logdir\\("x"')
  expect_refused(log_event(loss = 1, log_dir = structure("x", class = "fs_path")), "with_logdir")
  expect_refused(log_event(loss = 1, run = "a"), '"a" = list')
  expect_false(dir.exists(logdir))
  log_event(logdir = summary_text("x"), run = 2, a = list(run = "b"))
  expect_equal(nrow(collect_events(type = "summary")), 3)
})
