test_that("a layout comes back as it was logged, and uses no step", {
  logdir <- local_test_logdir()
  tags <- c("a", "b (x)|[y]\\.$", "\u00e9")
  layout <- list(
    Losses = list(both = chart_lines(tags), ci = chart_band("m", "lo", "hi")),
    Other = list(bands = chart_band(c("a", "b"), "lo", c("c", "d")))
  )
  expect_identical(expect_invisible(log_layout(!!!layout)), layout)
  expect_identical(logged_value(logdir, "custom_scalars__config__"), layout)
  expect_equal(get_global_step(), 0)
  expect_output(print(layout$Losses$ci), 'lower: "lo"')
})

test_that("a tag's pattern matches that tag and no other", {
  withr::local_seed(1)
  alphabet <- c(intToUtf8(32:47, multiple = TRUE), strsplit("ad1?[]\\^{|}", "")[[1]])
  tags <- unique(
    replicate(200, paste(sample(alphabet, sample(3, 1), replace = TRUE), collapse = ""))
  )
  matches <- lapply(paste0("^", tag_pattern(tags)), grep, tags, perl = TRUE)
  expect_identical(matches, as.list(seq_along(tags)))
  expect_identical(pattern_tag(tag_pattern(tags)), tags)
  expect_identical(pattern_tag(c("loss.*", "\\d+$")), c("loss.*", "\\d+$"))
})

test_that("PyTorch's layout is read", {
  expect_identical(logged_value(fixture("torch"), "custom_scalars__config__"), list(
    Overview = list(losses = chart_lines("train/loss"), band = chart_band("train/loss", "lo", "hi"))
  ))
})

test_that("a bad layout is refused, and nothing is written", {
  logdir <- local_test_logdir()
  chart <- chart_lines("a")
  expect_refused(log_layout(), "named categories")
  expect_refused(log_layout(list(a = chart)), "named categories")
  expect_refused(log_layout(A = list(a = chart), A = list(b = chart)), "no name twice")
  expect_refused(log_layout(A = chart), '"A" must be a named list of charts')
  expect_refused(log_layout(A = list(chart)), '"A" must be')
  expect_refused(log_layout(A = list(a = "loss")), '"A" must be')
  expect_refused(chart_lines(c("a", NA)), "`tags`")
  expect_refused(chart_band("a", 1, "c"), "`lower`")
  expect_refused(chart_band(c("a", "b"), letters, "c"), "lengths differ")
  expect_length(event_files(logdir), 0)
})
