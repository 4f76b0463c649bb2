skip_on_os(c("windows", "mac", "solaris"))
skip_on_cran()

odd_mount <- withr::local_tempfile(fileext = ".so")
system2("cc", c("-shared -fPIC -o", shQuote(c(odd_mount, fixture("odd-mount.c"))), "-ldl"))

# In a child R for which warnings are errors.
on_odd_mount <- function(way, f, ..., sync_log = nullfile()) {
  environment(f) <- globalenv()
  strictly <- function(f, ...) {
    options(warn = 2)
    f(...)
  }
  preload <- paste(Sys.getenv("LD_PRELOAD"), odd_mount)
  in_child(strictly, f, ..., env = c(LD_PRELOAD = preload, ODD_MOUNT = way, SYNC_LOG = sync_log))
}

test_that("a check that fails on a file just written is not trusted, and the others still are", {
  for (way in c("size", "inode", "links")) {
    logdir <- withr::local_tempdir()
    noticed <- on_odd_mount(way, logdir = logdir, function(logdir) {
      for (i in 1:20) with_logdir(logdir, {
        log_event(x = i, gone = list(x = i))
        Sys.sleep(0.001)
      })
      unlink(file.path(logdir, "gone"), recursive = TRUE)
      tryCatch(with_logdir(logdir, log_event(gone = list(x = 0))), warning = conditionMessage)
    })
    expect_match(noticed, "was deleted")
    expect_length(event_files(logdir), 2)
    expect_equal(read_scalars(logdir)$value, c(1:20, 0))
  }
})

test_that("where a file cannot be opened again to append, its run goes on in a new one", {
  logdir <- withr::local_tempdir()
  on_odd_mount("append", logdir = logdir, function(logdir) {
    set_default_logdir(logdir)
    for (step in 1:3) for (run in 1:70) log_event(!!paste(run) := list(x = step), step = step)
    log_event(!!!setNames(rep(list(list(x = 4)), 70), 1:70), step = 4)
    close_logdir(sync = TRUE)
  })
  expect_gt(length(event_files(logdir)), 70)
  expect_equal(read_scalars(logdir)$value, rep(1:4, 70))
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader))$value, rep(1:4, 70))
  }
})

test_that("embeddings are added where the config cannot be appended to", {
  logdir <- withr::local_tempdir()
  on_odd_mount("append", logdir = logdir, function(logdir) {
    with_logdir(logdir, for (step in 1:3) log_embedding(diag(3), step = step))
  })
  expect_length(readLines(file.path(logdir, "projector_config.pbtxt")), 3)
})

test_that("two processes' rows all reach a CSV file that cannot be appended to", {
  logdir <- withr::local_tempdir()
  dump <- function(logdir, tag) {
    logger <- metric_logger(logdir, outputs = "csv")
    for (step in 1:40) dump_metrics(record_metrics(logger, !!tag := step), step)
  }
  children <- lapply(c("a", "b"), function(tag) {
    on_odd_mount("append", dump, logdir, tag, background = TRUE)
  })
  for (child in children) child$wait()
  csv <- utils::read.csv(file.path(logdir, "metrics.csv"))
  expect_equal(split(csv$value, csv$tag), list(a = 1:40, b = 1:40))
  expect_equal(list.files(logdir, all.files = TRUE, no.. = TRUE), "metrics.csv")
})

test_that("an option bounds how long a file stays open", {
  logdir <- local_test_logdir()
  open_files <- function() {
    paths <- Sys.readlink(dir("/proc/self/fd", full.names = TRUE))
    sum(startsWith(paths, normalizePath(logdir)), na.rm = TRUE)
  }
  withr::local_options(tfevents.max_open_seconds = 1000)
  for (i in 1:2) log_event(x = i, idle = list(x = i))
  expect_equal(c(open_files(), length(event_files(logdir))), c(2, 2))
  options(tfevents.max_open_seconds = 0)
  for (i in 3:5) expect_silent(log_event(x = i))
  expect_equal(c(open_files(), length(event_files(logdir))), c(0, 4))
  for (loader in loaders) {
    expect_equal(served_scalars(tb_dump(logdir, loader))$value, c(1:5, 1:2))
  }
  options(tfevents.max_open_seconds = "60")
  expect_refused(log_event(new = list(x = 6)), "max_open_seconds")
  expect_equal(list.dirs(logdir, full.names = FALSE), c("", "idle"))
})

test_that("on an object store, and only there, files are closed without being asked", {
  root <- normalizePath(withr::local_tempdir())
  mounts <- c(
    gcs = "bucket fuse.gcsfuse", s3fs = "s3fs fuse.s3fs", "my remote" = "remote: fuse.rclone",
    aws = "mountpoint-s3 fuse", azure = "blobfuse2 fuse", "gcs/cache" = "tmpfs tmpfs",
    hidden = "s3fs fuse.s3fs", hidden = "/dev/sdb ext4", ssh = "me@there: fuse.sshfs"
  )
  places <- gsub(" ", "\\040", file.path(root, names(mounts)), fixed = TRUE)
  table <- withr::local_tempfile(lines = c(
    paste(sub(" .*", "", mounts), places, sub(".* ", "", mounts), "rw 0 0"),
    "/dev/sda / ext4 rw 0 0"
  ))
  dir.create(file.path(root, "aws", "deep"), recursive = TRUE)
  file.symlink(file.path(root, "aws", "deep"), file.path(root, "link"))

  runs <- c(unique(names(mounts)), "gcs2", "link")
  open <- on_odd_mount("", root = root, table = table, runs = runs, function(root, table, runs) {
    Sys.setenv(MOUNT_TABLE = table)
    set_default_logdir(root)
    open_after <- function(runs, step) {
      for (run in runs) log_event(!!run := list(x = step), step = step)
      paths <- dirname(Sys.readlink(dir("/proc/self/fd", full.names = TRUE)))
      runs[normalizePath(file.path(root, runs)) %in% paths]
    }
    open <- list(first = open_after(runs, 1), soon = open_after("gcs", 2))
    Sys.sleep(4)
    open$later <- open_after(c("gcs", "s3fs", "ssh"), 3)
    options(tfevents.max_open_seconds = Inf)
    c(open, list(asked = open_after("gcs/new", 1)))
  })
  expect_equal(open, list(
    first = c("gcs/cache", "hidden", "ssh", "gcs2"), soon = "gcs", later = "ssh", asked = "gcs/new"
  ))
  expect_equal(read_scalars(root, runs = "^gcs$")$value, 1:3)
})

test_that("a sync reaches all that was written below the directory, closed or not, and no more", {
  logdir <- normalizePath(withr::local_tempdir())
  sync_log <- withr::local_tempfile()
  on_odd_mount("", logdir = logdir, sync_log = sync_log, function(logdir) {
    with_logdir(file.path(logdir, "other"), log_event(x = 1))
    with_trial(file.path(logdir, "sweep"), list(a = 1), {
      log_embedding(diag(3), labels = 1:3)
      dump_metrics(record_metrics(metric_logger(outputs = "csv"), x = 1), 1)
    })
    close_logdir(file.path(logdir, "sweep"), sync = TRUE)
  })
  synced <- readLines(sync_log)
  sweep <- file.path(logdir, "sweep")
  below <- dir(sweep, all.files = TRUE, recursive = TRUE, full.names = TRUE, include.dirs = TRUE)
  expect_gt(length(below), 8)
  expect_setequal(synced[startsWith(synced, logdir)], c(logdir, sweep, below))
})

test_that("a trial that cannot start leaves nothing, and so keeps its name", {
  logdir <- withr::local_tempdir()
  outcome <- on_odd_mount("full", logdir = logdir, function(logdir) {
    failure <- tryCatch(start_trial(logdir, list(a = 1)), error = class)
    left <- list.files(logdir)
    Sys.setenv(ODD_MOUNT = "")
    list(failure[[1]], left, start_trial(logdir, list(a = 1))$name)
  })
  expect_equal(outcome, list("tfevents_error_io", character(), "a=1"))
})
