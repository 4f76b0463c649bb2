markdown <- function(...) strsplit(value(summary_text(...)), "\n")[[1]]

test_that("strings are Markdown, a line each", {
  expect_identical(value(summary_text("**a** | <b>")), "**a** | <b>")
  expect_identical(value(summary_text(c("a", NA, "b"))), "a  \nNA  \nb")
  expect_identical(value(summary_text(factor("a"))), "a")
  expect_identical(value(summary_text(character())), "")
  expect_identical(value(summary_text(iconv("\u00e9", "UTF-8", "latin1"))), "\u00e9")
})

test_that("a data frame is a table, with its row names if it has any", {
  frame <- data.frame(
    learning_rate = c(0.5, NA), day = as.Date("2020-01-02"), kind = factor(c("a", NA))
  )
  expect_identical(markdown(frame), c(
    "| learning_rate | day | kind |", "| --- | --- | --- |", "| 0.5 | 2020-01-02 | a |",
    "| NA | 2020-01-02 | NA |"
  ))
  expect_identical(
    markdown(mtcars[2, 1:2])[-2], c("|  | mpg | cyl |", "| Mazda RX4 Wag | 21 | 6 |")
  )
  expect_identical(markdown(cars[3, ])[-2], c("| speed | dist |", "| 7 | 4 |"))
  expect_identical(markdown(cars[0, ]), c("| speed | dist |", "| --- | --- |"))
  expect_match(value(summary_text(data.frame())), "0 columns")
})

test_that("columns may be lists, matrices, arrays and data frames", {
  frame <- data.frame(id = 1:2)
  frame$list <- list(1:3, NULL)
  frame$matrix <- matrix(1:4, 2)
  frame$frame <- data.frame(a = 1:2, b = c("x", "y"))
  frame$array <- array(1:8, c(2, 2, 2))
  expect_identical(markdown(frame)[3:4], c(
    "| 1 | 1, 2, 3 | 1, 3 | 1, x | 1, 3, 5, 7 |", "| 2 | NULL | 2, 4 | 2, y | 2, 4, 6, 8 |"
  ))
})

test_that("matrices and tables keep their names", {
  confusion <- table(truth = c("a", "b", "b"), guess = c("a", "a", "b"))
  expect_identical(
    markdown(confusion)[-2], c("| truth \\\\ guess | a | b |", "| a | 1 | 0 |", "| b | 1 | 1 |")
  )
  expect_identical(markdown(matrix(c("a", "b"), 1))[-2], c("| 1 | 2 |", "| a | b |"))
  expect_identical(markdown(table(kind = c("a", "a")))[-2], c("| kind | count |", "| a | 2 |"))
  expect_identical(markdown(Titanic)[[1]], "| Class | Sex | Age | Survived | count |")
  expect_no_match(markdown(summary(iris)), "NA")
})

test_that("a large table is cut, and says so", {
  lines <- markdown(data.frame(n = seq_len(1e6)))
  expect_identical(
    lines[-(1:1001)], c("| 1000 |", "", "Showing the first 1,000 of 1,000,000 rows.")
  )
  expect_identical(tail(markdown(matrix(0, 1, 101)), 1), "Showing the first 100 of 101 columns.")
  expect_length(markdown(cars, max_rows = 2), 6)
  expect_length(markdown(cars, max_rows = 50), 52)
  expect_refused(summary_text(cars, max_rows = 0), "`max_rows`")
})

test_that("anything else is shown as it prints", {
  fit <- summary(lm(dist ~ speed, cars))
  for (x in list(fit, 1:3, list(a = 1), NULL, summary(1:4), array("a", c(1, 1, 1)), quote(f(x)))) {
    expect_identical(markdown(x), c("```", capture.output(print(x)), "```"))
  }
  expect_identical(markdown(noquote("````"))[[1]], "`````")
})

test_that("printing draws on none of the user's devices, and a failure leaves no sink", {
  skip_if_not_installed("lattice")
  before <- list(grDevices::dev.list(), sink.number())
  expect_refused(summary_text(lattice::xyplot(dist ~ speed, cars)), "summary_image")
  .S3method("print", "unprintable", function(x, ...) stop("no ink"))
  expect_error(summary_text(structure(1, class = "unprintable")), "no ink")
  expect_identical(list(grDevices::dev.list(), sink.number()), before)
})

test_that("text that is not in its encoding is refused", {
  broken <- `Encoding<-`("\xff", "UTF-8")
  expect_refused(summary_text(broken), "`txt`", "encoding")
  expect_refused(summary_text(data.frame(a = broken)), "`txt`", "encoding")
})

test_that("log_event() takes data frames and tables", {
  logdir <- local_test_logdir()
  log_event(frame = cars, counts = table(1))
  expect_identical(logged_value(logdir, "frame"), value(summary_text(cars)))
  expect_identical(logged_value(logdir, "counts"), value(summary_text(table(1))))
})
