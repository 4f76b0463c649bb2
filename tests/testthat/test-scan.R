# Scalars from PyTorch: a version record, then one record for each point.
whole_file <- event_files(fixture("torch-resumed"))[[1]]

test_that("a file cut at any byte gives its whole records and no warning", {
  source <- event_files(fixture("r-package"))[[1]]
  bytes <- read_bytes(source)
  all_tags <- format(collect_events(source)$summary)
  ends <- record_offsets(bytes)[-1]
  path <- withr::local_tempfile()
  sizes <- c(0, seq_along(bytes))
  expect_no_warning(read <- lapply(sizes, function(size) {
    writeBin(bytes[seq_len(size)], path)
    format(collect_events(path)$summary)
  }))
  expect_equal(read, lapply(sizes, function(size) all_tags[ends <= size]))
})

test_that("a connection delivers a record once it is complete", {
  bytes <- read_bytes(whole_file)
  logdir <- local_crafted()
  connection <- events_logdir(logdir)
  expect_no_warning(counts <- vapply(bytes, FUN.VALUE = 1, function(byte) {
    append_bytes(event_files(logdir), byte)
    nrow(collect_events(connection))
  }))
  expect_equal(rep(seq_along(bytes), counts), record_offsets(bytes)[-1])
})

test_that("a flipped byte anywhere costs its own record, with one warning", {
  withr::local_seed(1)
  bytes <- read_bytes(whole_file)
  starts <- record_offsets(bytes)
  truth <- read_scalars(whole_file)
  path <- withr::local_tempfile()
  for (at in seq_along(bytes)) {
    writeBin(replace(bytes, at, xor(bytes[[at]], as.raw(sample(255, 1)))), path)
    hit <- findInterval(at - 1, starts)
    warnings <- warnings_of(scalars <- read_scalars(path))
    place <- sprintf('%s", offset %d:', basename(path), starts[[hit]])
    expect_true(
      identical(as.list(scalars), as.list(truth[seq_len(nrow(truth)) != hit - 1, ])) &&
        length(warnings) == 1 && grepl(place, warnings, fixed = TRUE),
      label = paste("byte", at)
    )
  }
})

test_that("records inside a damaged record's content are not taken for real ones", {
  outer <- event_record_of(2, pb_value("blob", pb_tensor(7, NULL, pb_bytes(8, scalar_record(666)))))
  for (at in c(1:14, length(outer))) {
    logdir <- local_crafted(scalar_record(1), replace(outer, at, !outer[at]), scalar_record(3))
    expect_equal(suppressWarnings(read_scalars(logdir))$value, c(1, 3))
  }
})

test_that("reading goes on after junk, or after a cut record that was appended to", {
  withr::local_seed(1)
  noise <- as.raw(sample(0:255, 3e5, TRUE))
  for (junk in list(noise, raw(5e6), scalar_record(9)[1:20], as.raw(7))) {
    logdir <- local_crafted(scalar_record(1), junk, scalar_record(2), scalar_record(3))
    expect_length(warnings_of(scalars <- read_scalars(logdir)), 1)
    expect_equal(scalars$value, 1:3)
    expect_equal(check_logdir(logdir)$offset[[1]], length(scalar_record(1)))
  }
})

test_that("a length that claims gigabytes is refused", {
  for (size in c(2^31, 2^40, 2^63)) {
    logdir <- local_crafted(scalar_record(1), record_header(size), scalar_record(2))
    expect_warning(scalars <- read_scalars(logdir), "limit", class = "tfevents_warning_damage")
    expect_equal(scalars$value, 1:2)
  }
})

test_that("a zero-filled tail and a text file each give a warning, once for a connection", {
  logdir <- local_crafted(scalar_record(1), raw(4096))
  writeLines("notes", file.path(logdir, "about.tfevents.txt"))
  writeLines(rep("more notes", 100), file.path(logdir, "tfevents.md"))
  writeBin(scalar_record(2), file.path(logdir, "z.tfevents"))
  connection <- events_logdir(logdir)
  warning <- expect_warning(events <- collect_events(connection, type = "scalar"))
  expect_match(conditionMessage(warning), "about.tfevents.txt.*out.tfevents.1.*tfevents.md")
  expect_equal(events$value, 1:2)

  append_bytes(file.path(logdir, "events.out.tfevents.1"), scalar_record(3))
  expect_equal(expect_no_warning(collect_events(connection, type = "scalar"))$value, 3)
})

test_that("a record that is no event is skipped", {
  logdir <- local_crafted(
    record(as.raw(255)), event_record_of(1, pb_bytes(1, as.raw(255)), pb_value("x", pb_float(2, 1)))
  )
  expect_warning(scalars <- read_scalars(logdir), "not a valid event")
  expect_equal(scalars$value, 1)
})

test_that("empty files, pipes, and links that loop or dangle are harmless", {
  logdir <- local_crafted(scalar_record(1))
  elsewhere <- local_crafted(scalar_record(2))
  at <- function(...) file.path(logdir, ...)
  dir.create(at("run"))
  writeBin(scalar_record(3), at("run", "tfevents"))
  file.create(at("empty.tfevents"))
  expect_equal(expect_no_warning(read_scalars(logdir))$run, c(".", "run"))
  skip_without_links()
  file.symlink(
    c(logdir, at("self.tfevents"), at("nowhere"), at("run"), elsewhere),
    at(c("run/up", "self.tfevents", "dangling.tfevents", "latest", "linked"))
  )
  scalars <- expect_no_warning(read_scalars(logdir))
  expect_equal(scalars$run, c(".", "linked", "run"))
  skip_without_pipes()
  close(fifo(at("pipe.tfevents"), "w+"))
  expect_equal(expect_no_warning(read_scalars(logdir)), scalars)
  expect_equal(nrow(read_scalars(at("pipe.tfevents"))), 0)
})

test_that("files that vanish or shrink during a read cost only themselves", {
  logdir <- local_crafted(scalar_record(1), rep(scalar_record(1), 1e4))
  writeBin(scalar_record(2), file.path(logdir, "later.tfevents"))
  writeBin(scalar_record(3), file.path(logdir, "z.tfevents"))
  files <- list_event_files(logdir)
  sabotage <- function(tag) file.create(files$path[[1]]) && unlink(files$path[[2]]) == 0
  expect_warning(scan <- read_trainings(files, kinds = "scalar", wants_tag = sabotage), "later.tf")
  expect_equal(unique(scan$rows$value), c(1, 3))
})

test_that("what copiers leave beside an event file is not read again", {
  logdir <- local_test_logdir()
  for (i in 1:3) log_event(x = i)
  file <- event_files(logdir)
  patterns <- c(".%s.Xy12Ab", "._%s", "%s.5f3a1c2e.partial", "~syncthing~%s.tmp", "%s~", ".%s.crc")
  copies <- file.path(logdir, sprintf(patterns, basename(file)))
  file.copy(file, copies)
  expect_identical(expect_silent(read_scalars(logdir))$value, c(1, 2, 3))
  expect_equal(nrow(collect_events(logdir, type = "scalar")), 3)
  expect_setequal(basename(check_logdir(logdir)$file), basename(copies))
  expect_identical(read_scalars(copies[[1]])$value, c(1, 2, 3))
  expect_equal(nrow(check_logdir(copies[[1]])), 0)
})

test_that("a file that is named after an event file beside it, and holds none, is no damage", {
  logdir <- local_crafted(scalar_record(1))
  sides <- paste0(event_files(logdir), c(".dvc", ".meta", ".sagemaker-uploaded", ".json"))
  Map(writeLines, c("outs:\n- md5: 0123456789abcdef", "fileFormatVersion: 2", "1", "{}"), sides)
  expect_equal(expect_silent(read_scalars(logdir))$value, 1)
  expect_equal(nrow(check_logdir(logdir)), 0)

  writeBin(c(charToRaw("not yet a record"), scalar_record(2)), sides[[1]])
  expect_warning(scalars <- read_scalars(logdir), class = "tfevents_warning_damage")
  expect_equal(scalars$value, 1:2)
  unlink(c(sides[-2], file.path(logdir, "events.out.tfevents.1")))
  expect_warning(read_scalars(logdir), class = "tfevents_warning_damage")
})

test_that("a file's name tells its writer", {
  host <- .Call(ffi_host_name)
  names <- c(
    sprintf("events.out.tfevents.17.%s.42.000007.v2", host), "events.out.tfevents.18.10.0.0.1.42.3",
    "x.tfevents.y.tfevents.19.my_host", "notes.tfevents", "events.out.tfevents.20.h.1234567890.1"
  )
  expect_equal(parse_event_names(file.path("tfevents.5.a.1.2", names)), list(
    made = c(17, 18, 19, NA, 20),
    origin = c(paste0(host, ".42"), "10.0.0.1.42", "my-host", "notes.tfevents", "h.1234567890.1"),
    has_process = c(TRUE, TRUE, FALSE, FALSE, FALSE), serial = c(7, 3, 0, 0, 0),
    process = c(42L, NA, NA, NA, NA), is_ours = c(TRUE, FALSE, FALSE, FALSE, FALSE)
  ))
})
