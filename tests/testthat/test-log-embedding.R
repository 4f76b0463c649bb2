config_lines <- function(logdir) readLines(file.path(logdir, "projector_config.pbtxt"))

# The file that the config names in its last entry.
embedding_file <- function(logdir, field) {
  file.path(logdir, sub(sprintf('.* %s: "([^"]*)".*', field), "\\1", tail(config_lines(logdir), 1)))
}

logged_labels <- function(labels) {
  logdir <- local_test_logdir()
  log_embedding(matrix(0, NROW(labels), 1), labels = labels)
  readLines(embedding_file(logdir, "metadata_path"), encoding = "UTF-8")
}

all_files <- function(logdir) list.files(logdir, recursive = TRUE, include.dirs = TRUE)

test_that("points are written exactly in 32 bits, whatever the options", {
  logdir <- local_test_logdir()
  withr::local_seed(1)
  withr::local_options(OutDec = ",", digits = 3, scipen = -5)
  points <- matrix(rnorm(120000) * 10^runif(120000, -20, 20), ncol = 40)
  expect_identical(expect_invisible(log_embedding(points, step = 100000)), points)
  written <- scan(embedding_file(logdir, "tensor_path"), sep = "\t", quiet = TRUE)
  expect_identical(float32(written), float32(t(points)))
  expect_match(config_lines(logdir), "default:100000")

  log_embedding(data.frame(a = 1:2, b = c(0.5, 1), c = c(TRUE, FALSE)), step = -1)
  expect_identical(readLines(embedding_file(logdir, "tensor_path")), c("1\t0.5\t1", "2\t1\t0"))
})

test_that("each label stays on its own line and in its own column", {
  labels <- c("a\tb", "c\r\nd\n", "", " \u00a0", NA, '"\u00e9"')
  expect_identical(logged_labels(labels), c("a b", "c d ", "(blank)", "(blank)", "NA", '"\u00e9"'))
  expect_identical(logged_labels(data.frame(only = factor(c("x", "y")))), c("x", "y"))
  several <- data.frame(`a\tb` = c("", "x"), n = c(1, 100000), check.names = FALSE)
  expect_identical(logged_labels(several), c("a b\tn", "(blank)\t1", "x\t100000"))
  expect_identical(logged_labels(c(123456789.25, 0.1)), c("123456789.25", "0.1"))
})

test_that("thumbnails fill a square grid by rows", {
  logdir <- local_test_logdir()
  withr::local_seed(1)
  images <- random_bytes(2, 3, 5)
  log_embedding(diag(2), images = images)
  sheet <- rbind(cbind(images[1, , ], images[2, , ]), matrix(0, 3, 10)) / 255
  expect_identical(decoded_png(read_bytes(embedding_file(logdir, "image_path"))), sheet)
  expect_match(config_lines(logdir), "single_image_dim: 5 single_image_dim: 3")
})

test_that("calls add to the config, and the same tag and step replace their entry", {
  logdir <- local_test_logdir()
  log_embedding(diag(2), "a", labels = 1:2)
  log_embedding(diag(2), "a", step = 1)
  log_embedding(diag(2), "A")
  log_embedding(matrix(7), "a")
  expect_identical(
    sub('.*name: "([^"]*)".*', "\\1", config_lines(logdir)), c("a:00001", "A:00000", "a:00000")
  )
  expect_identical(readLines(embedding_file(logdir, "tensor_path")), "7")
  expect_length(list.files(file.path(logdir, "embeddings"), recursive = TRUE), 3)
  expect_equal(get_global_step(), 0)
})

test_that("another writer's entries are kept", {
  logdir <- local_test_logdir()
  dir.create(logdir)
  theirs <- c("embeddings {", 'tensor_name: "emb:00000"', 'tensor_path: "caf\u00e9.tsv"', "}")
  writeBin(charToRaw(paste(theirs, collapse = "\n")), file.path(logdir, "projector_config.pbtxt"))
  log_embedding(diag(2))
  expect_identical(lapply(config_lines(logdir)[1:4], charToRaw), lapply(theirs, charToRaw))
  files <- all_files(logdir)
  expect_refused(log_embedding(diag(2), "emb"), "Another program")
  expect_identical(all_files(logdir), files)
})

test_that("a tag is never part of a path", {
  root <- local_test_logdir()
  local_logdir(file.path(root, "a[1]", "b"))
  for (tag in c("../../up", "/root", "tfevents", strrep("long", 100), "../../up")) {
    log_embedding(diag(2), tag)
  }
  files <- grep("events.out", list.files(root, recursive = TRUE), value = TRUE, invert = TRUE)
  expect_setequal(
    files,
    paste0("a[1]/b/", c(sprintf("embeddings/%05d/tensors.tsv", 2:5), "projector_config.pbtxt"))
  )
})

test_that("processes that share a logdir lose none of each other's entries", {
  logdir <- local_test_logdir()
  work <- function(logdir, tag) {
    with_logdir(logdir, for (step in 1:60) log_embedding(diag(2), tag, step = step))
  }
  children <- lapply(c("a", "b"), function(tag) in_child(work, logdir, tag, background = TRUE))
  for (child in children) child$wait()
  expect_length(unique(config_lines(logdir)), 120)
})

test_that("a lock that a dead process left is taken over", {
  logdir <- local_test_logdir()
  dir.create(file.path(logdir, "lock"), recursive = TRUE)
  expect_identical(with_lock(file.path(logdir, "lock"), "done", patience = 0), "done")
  expect_length(all_files(logdir), 0)
})

test_that("the next call removes what a killed one left, but not what is in use", {
  logdir <- local_test_logdir()
  ready <- withr::local_tempfile()
  child <- in_child(logdir = logdir, ready = ready, background = TRUE, function(logdir, ready) {
    stall <- bquote(Sys.sleep(600 * file.create(.(ready))))
    trace("write_points", exit = stall, where = asNamespace("tfevents"))
    with_logdir(logdir, log_embedding(diag(2)))
  })
  withr::defer(child$kill())
  wait_until(function() file.exists(ready))
  folders <- function() list.files(file.path(logdir, "embeddings"))
  marks <- function() list.files(logdir, "^[.]e", all.files = TRUE, full.names = TRUE)
  log_embedding(diag(2), "while it lives")
  expect_equal(folders(), c("00001", "00002"))

  child$kill()
  # As if it had been killed just after it finished the second, and another machine were at work.
  file.create(c(sub("00001", "00002", marks()), elsewhere <- paste0(marks(), "2")))
  log_embedding(diag(3), "after")
  expect_equal(folders(), c("00001", "00002"))
  expect_match(config_lines(logdir)[[2]], "after.*embeddings/00001")
  expect_equal(marks(), elsewhere)
})

test_that("a config that cannot be replaced is an error that leaves no files", {
  logdir <- local_test_logdir()
  dir.create(file.path(logdir, "projector_config.pbtxt"), recursive = TRUE)
  expect_refused(log_embedding(diag(2)), "projector_config", "io")
  expect_setequal(
    grep("events.out", all_files(logdir), value = TRUE, invert = TRUE),
    c("embeddings", "projector_config.pbtxt")
  )
})

test_that("a full disk is an error", {
  skip_if_not(file.exists("/dev/full"))
  for (size in c(1, 1e6)) {
    write <- function(file) writeBin(raw(size), file)
    expect_refused(with_file("/dev/full", "wb", write), "/dev/full", "io")
  }
})

test_that("bad input is refused before anything is written", {
  logdir <- local_test_logdir()
  expect_refused(log_embedding(rbind(1, NA)), "NA.*row 2")
  expect_refused(log_embedding(data.frame(a = c(1, 2, Inf))), "row 3")
  expect_refused(log_embedding(matrix(1e39)), "huge")
  expect_refused(log_embedding(iris), '"Species".*`labels`')
  expect_refused(log_embedding(1:3), "shape 3.*points x features")
  expect_refused(log_embedding(cars[0, ]), "shape 0 x")
  expect_refused(log_embedding(matrix("a")), "`x`")
  expect_refused(log_embedding(diag(2), labels = 1:3), "2 rows, `labels` has 3")
  expect_refused(log_embedding(diag(2), labels = list(1:2, 1:2)), "`labels`")
  expect_refused(log_embedding(diag(2), images = array(0, c(3, 1, 1))), "`images` has 3")
  expect_refused(log_embedding(diag(2), images = diag(2)), "batch x height x width")
  expect_refused(log_embedding(diag(2), images = array(0, c(2, 1, 4097))), "at most 4096", "limit")
  expect_refused(log_embedding(diag(2), tag = ""), "`tag`")
  expect_refused(log_embedding(diag(2), step = 0.5), "`step`")
  expect_false(dir.exists(logdir))
})

test_that("torch tensors are taken as arrays are", {
  skip_without_real_tensors()
  logdir <- local_test_logdir()
  log_embedding(
    torch::torch_eye(2), labels = torch::torch_tensor(3:4), images = torch::torch_ones(2, 3, 4, 5)
  )
  expect_identical(readLines(embedding_file(logdir, "tensor_path")), c("1\t0", "0\t1"))
  expect_identical(readLines(embedding_file(logdir, "metadata_path")), c("3", "4"))
  expect_equal(dim(decoded_png(read_bytes(embedding_file(logdir, "image_path")))), c(8, 10, 3))
})
