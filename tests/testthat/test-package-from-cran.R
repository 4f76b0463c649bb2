# Calls that work with CRAN's package, and are easy to refuse by mistake.

test_that("odd but harmless calls are accepted, and TensorBoard serves what they write", {
  logdir <- local_test_logdir()
  log_event(empty = summary_histogram(1:3, buckets = 0), "a//b" = list(x = 1))
  expect_identical(get_global_step(0), 0L)
  expect_identical(get_global_step(1), 1L)
  expect_equal(value(summary_scalar(2), foo = 1), 2)
  with_logdir(file.path(logdir, "trial"), log_hparams(lr = 1, trial_id = ""))
  expect_message(half <- hparams_hparam("lr", c(min_value = 0, max_value = NA)), "left open")
  log_hparams_config(list(half), list())

  expect_equal(dim(logged_value(logdir, "empty")), c(0, 3))
  expect_equal(logged_value(logdir, "_hparams_/experiment")$hparams[[1]]$domain, NA)
  skip_on_os("windows") # where no directory can have such a name
  log_event("a:" = list(x = 2, below = list(x = 3)), step = 0)
  for (loader in loaders) {
    rows <- tb_dump(logdir, loader)
    expect_no_serving_errors(rows)
    expect_equal(served_scalars(rows)[c("run", "value")], data.frame(
      run = c("a/b", "a:", "a:/below"), value = 1:3
    ))
  }
})

test_that("bytes that TensorBoard cannot show are refused", {
  expect_refused(summary_image(charToRaw("<svg/>")), "PNG, JPEG or GIF")
  expect_refused(summary_audio(charToRaw("ID3 and so on")), "WAV")
})
