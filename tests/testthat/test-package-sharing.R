skip_without_report()

# A sweep with "SECRET" in all that is not a value of the tag "loss", and "DETAIL" in all that
# describes the machine.
local_marked_log <- function(env = parent.frame()) {
  # A trial records the R files of its project, and this one has all the markers.
  local_mocked_bindings(running_code = function(...) list(), .env = env)
  logdir <- file.path(local_test_logdir(env), "DETAIL-home", "sweep")
  local_logdir(logdir, .env = env)
  log_hparams_config(hparams_hparam("lr"), lapply(c("loss", "SECRET-metric"), hparams_metric))
  log_layout(
    All = list(both = chart_lines(c("loss", "SECRET-line"))),
    "SECRET-category" = list("SECRET-chart" = chart_band("SECRET-mean", "loss", "loss"))
  )
  log_embedding(diag(2), "SECRET-embedding", labels = c("SECRET-label", "b"))
  for (lr in 1:2) {
    try(silent = TRUE, with_trial(logdir, list(lr = lr), {
      for (step in 1:3) {
        log_event(
          valid = list(loss = lr / step), deep = list(er = list(loss = step)), step = step,
          "SECRET-run" = list("SECRET-tag" = 1), "SECRET-note" = "SECRET-text"
        )
      }
      suppressWarnings(log_event("SECRET-note" = 1, step = 3))
      dump_metrics(record_metrics(metric_logger(outputs = "csv"), "SECRET-csv" = 1), 1)
      if (lr == 2) stop("postgres://me:DETAIL-password@db")
    }))
  }
  close_logdir(logdir)

  hparams <- function(kind, data) {
    content <- encode_message("HParamsPluginData", data)
    metadata <- pb_bytes(1, pb_bytes(1, "hparams"), pb_bytes(2, content))
    event_record_of(0, pb_value(reserved_tags[[kind]], pb_bytes(9, metadata)))
  }
  start <- list(model_uri = "/DETAIL-model", monitor_url = "DETAIL-url", group_name = "g")
  dir.create(file.path(logdir, "other"))
  writeBin(con = file.path(logdir, "other", "events.out.tfevents.17.DETAIL-host.4242.0"), c(
    hparams("config", list(experiment = list(user = "DETAIL-user"))),
    hparams("start", list(session_start_info = start)),
    record(pb_bytes(6, pb_bytes(2, "DETAIL-message"))),
    record(pb_bytes(7, pb_int(1, 3), pb_bytes(2, "/DETAIL-checkpoint"))),
    record(pb_bytes(8, pb_bytes(1, "DETAIL-profile"))),
    record(pb_bytes(4, pb_bytes(1, pb_bytes(1, "DETAIL-graph")))),
    scalar_record(1, tag = "loss"), scalar_record(2, tag = "loss")[1:20]
  ))
  writeLines("TOKEN=SECRET-token", file.path(logdir, ".Renviron"))
  data <- withr::local_tempdir(.local_envir = env)
  writeLines("SECRET-patient", file.path(data, "patients.csv"))
  suppressWarnings(file.symlink(data, file.path(logdir, "data")))
  logdir
}

markers_in <- function(text) {
  pattern <- sprintf(
    "(SECRET|DETAIL)-[a-z]+|R version|[.]%s[.]%d[.]", .Call(ffi_host_name), Sys.getpid()
  )
  found <- unlist(regmatches(text, gregexpr(pattern, text, useBytes = TRUE)))
  unique(sub("^[.].*", "this process", found))
}

markers_in_copy <- function(copy) {
  names <- list.files(copy, recursive = TRUE, all.files = TRUE, include.dirs = TRUE)
  paths <- Filter(Negate(dir.exists), file.path(copy, names))
  texts <- lapply(lapply(paths, read_bytes), function(bytes) {
    rawToChar(replace(bytes, bytes < 32 | bytes > 126, as.raw(32)))
  })
  markers_in(c(names, unlist(texts)))
}

shared_report <- function(logdir, ...) {
  report_json(html_report(logdir, withr::local_tempfile(), ..., browse = FALSE))
}

shared_copy <- function(from, ..., env = parent.frame()) {
  suppressMessages(copy_logdir(from, withr::local_tempfile(.local_envir = env), ...))
}

markers_in_report <- function(...) {
  content <- unlist(shared_report(...))
  markers_in(c(names(content), content))
}

test_that("a report holds what its filters select, and details only if asked", {
  logdir <- local_marked_log()
  expect_equal(markers_in_report(logdir, tags = "^loss$"), character())
  expect_equal(markers_in_report(logdir, runs = "valid$"), character())
  named <- c("run", "tag", "note", "text", "embedding")
  expect_setequal(markers_in_report(logdir), paste0("SECRET-", named))
  expect_setequal(
    markers_in_report(logdir, tags = "^loss$", details = TRUE),
    c("DETAIL-password", "R version")
  )
  one_file <- event_files(file.path(logdir, "other"))
  expect_equal(markers_in_report(one_file), character())
  expect_equal(markers_in_report(c(one_file, file.path(logdir, "lr=1", "valid"))), character())

  dir.create(blank <- file.path(logdir, "blank"))
  file.create(file.path(blank, "SECRET-file"))
  expect_message(expect_equal(markers_in_report(blank), character()), "SECRET-file")
})

test_that("a copy holds what its filters select, and details only if asked", {
  logdir <- local_marked_log()
  expect_equal(markers_in_copy(shared_copy(logdir, tags = "^loss$")), character())
  expect_equal(markers_in_copy(shared_copy(logdir, runs = "valid$")), character())
  details <- c("password", "host", "user", "model", "url", "message", "checkpoint", "profile")
  expect_setequal(
    markers_in_copy(shared_copy(logdir, tags = "^loss$", details = TRUE)),
    c(paste0("DETAIL-", c(details, "graph")), "R version", "this process")
  )
  to <- withr::local_tempfile()
  others <- 3 + dir.exists(file.path(logdir, "data"))
  expect_message(copy_logdir(logdir, to), sprintf("Left %d other files", others))
  logged <- c(
    "metric", "line", "category", "chart", "mean", "embedding", "label",
    "run", "tag", "note", "text"
  )
  expect_setequal(markers_in_copy(to), c(paste0("SECRET-", logged), "DETAIL-graph"))
  expect_equal(read_scalars(to), read_scalars(logdir))
})

test_that("some runs of a trial come with its hyperparameters and its state", {
  logdir <- local_marked_log()
  for (runs in c("valid$", "deep/er$")) {
    trials <- shared_report(logdir, runs = runs)$index$trials
    expect_equal(unlist(trials$run), c("lr=1", "lr=2"))
    expect_equal(unlist(trials$state), c("success", "failure"))
    expect_equal(unpack_numbers(trials$hparams[[1]]$numbers), 1:2)

    copy <- shared_copy(logdir, runs = runs)
    expect_equal(read_scalars(copy), read_scalars(logdir, runs))
    expect_equal(
      as.list(read_trials(copy)[c("run", "lr", "status")]),
      list(run = c("lr=1", "lr=2"), lr = 1:2, status = c("success", "failure"))
    )
  }
})

test_that("TensorBoard serves a filtered copy, whose layout and configuration follow its tags", {
  logdir <- local_marked_log()
  copy <- shared_copy(logdir, runs = "^[.]$|valid", tags = "^loss$", rename = c(loss = "cost"))
  expect_equal(
    logged_value(copy, reserved_tags[["layout"]]), list(All = list(both = chart_lines("cost")))
  )
  expect_equal(gather(logged_value(copy, reserved_tags[["config"]])$metrics, "tag"), "cost")
  for (loader in loaders) {
    rows <- tb_dump(copy, loader)
    expect_no_serving_errors(rows)
    expect_equal(served_scalars(rows)$value, float32(c(1, 2) %x% (1 / 1:3)))
    expect_gt(length(rows_where(rows, plugin = "hparams")), 0)
  }
})

test_that("a filter that matches no curve is an error, and a name matches itself", {
  logdir <- local_test_logdir()
  with_trial(logdir, list(a = 1), log_event(b = list("mAP50(B)" = 1), c = list(loss = 1)))
  to <- withr::local_tempfile()
  for (share in c(html_report, copy_logdir)) {
    expect_refused(share(logdir, to, tags = "los$"), '`tags` matches no curve.*"loss"')
    expect_refused(share(logdir, to, tags = "session"), "`tags` matches no curve")
    expect_refused(share(logdir, to, runs = "valid"), "`runs` matches no run")
    expect_refused(share(logdir, to, runs = "b$", tags = "loss"), "of those `runs`")
    expect_refused(share(logdir, to, details = NA), "`details`")
    expect_false(file.exists(to))
  }
  expect_equal(shared_report(logdir, tags = "mAP50(B)")$index$series$tags, list("mAP50(B)"))
  expect_equal(read_scalars(shared_copy(logdir, tags = "mAP50(B)"))$tag, "mAP50(B)")
})

test_that("a copy takes the embeddings that are selected, and no file from outside their run", {
  root <- local_test_logdir()
  logdir <- file.path(root, "run")
  with_logdir(logdir, for (tag in c("caf\u00e9 \"}\"", "other")) log_embedding(diag(2), tag, 1:2))
  for (file in c("../SECRET.tsv", "own.tsv")) writeLines("1\t2", file.path(logdir, file))
  entry <- function(name, path) sprintf('embeddings {\n tensor_name: "%s"\n %s\n}', name, path)
  cat(
    file = config_path(logdir), append = TRUE, sep = "\n", 'model_checkpoint_path: "/DETAIL-model"',
    entry("caf-up", 'tensor_path: "../SECRET.tsv"'), entry("caf-in-checkpoint", ""),
    entry("caf-absolute", sprintf('tensor_path: "%s/own.tsv"', as_path(logdir)))
  )
  to <- withr::local_tempfile()
  expect_message(copy_logdir(root, to, tags = "^caf"), "3 other files.*2 embeddings")
  expect_equal(gather(config_entries(config_path(file.path(to, "run"))), "tag"), c(
    "caf\u00e9 \"}\"", "caf-absolute"
  ))
  expect_no_match(readLines(config_path(file.path(to, "run"))), "DETAIL|logdir")
  expect_length(list.files(to, "tsv$", recursive = TRUE), 3)
  expect_length(rows_where(tb_dump(to, loaders[[1]]), plugin = "projector"), 2)
})

test_that("no part of a copy is more readable than its original", {
  skip_without_modes()
  umask <- Sys.umask("022")
  withr::defer(Sys.umask(umask))
  logdir <- local_test_logdir()
  runs <- c(open = "755", group = "750", private = "700", hidden = "755")
  for (run in names(runs)) with_logdir(file.path(logdir, run, "train"), log_event(x = 1))
  with_logdir(file.path(logdir, "open"), log_embedding(diag(2), labels = 1:2))
  Sys.chmod(file.path(logdir, names(runs)), runs)
  Sys.chmod(event_files(file.path(logdir, "hidden")), "600")
  Sys.chmod(file.path(logdir, "open/embeddings/00001/metadata.tsv"), "640")

  modes <- function(paths) format(file.mode(paths))
  copy <- shared_copy(logdir)
  expect_equal(Sys.umask(), as.octmode("022"))
  expect_equal(modes(c(copy, file.path(copy, names(runs)))), c("755", unname(runs)))
  files <- vapply(file.path(copy, names(runs), "train"), event_files, "")
  expect_equal(modes(files), c("644", "640", "600", "600"))
  embedding <- dir(file.path(copy, "open/embeddings/00001"), full.names = TRUE)
  expect_equal(modes(embedding), c("640", "644"))

  Sys.chmod(logdir, "700")
  dir.create(shared <- withr::local_tempfile())
  copy_logdir(paste0(logdir, "/"), shared)
  expect_equal(unique(modes(event_files(shared))), "600")
  expect_equal(modes(c(shared, shared_copy(logdir))), c("755", "700"))
})

test_that("anonymous names keep the order of a run's files, and which process wrote each", {
  usual <- c("10.beta.7.10.v2", "10.beta.7.9.v2", "10.gamma.12.0", "10.gamma.8.0")
  names <- c("a.tfevents.20.zeta", paste0("events.out.tfevents.", usual), "tfevents")
  new <- anonymous_names(list(path = file.path("logs", names), run = rep(".", 6)))
  expect_identical(sort(unique(new), method = "radix"), new)
  origins <- parse_event_names(new)$origin
  expect_equal(match(origins, origins), c(1, 2, 2, 4, 5, 6))
  expect_no_match(new, "zeta|beta|gamma")
})

test_that("a trial's code, output and notes are shared only as details, and stay private", {
  local_project()
  writeLines("1", "model.R")
  commit_all()
  writeLines("# DETAIL-diff", "model.R")
  lines <- c("for (i in 1:2) tfevents::local_trial() # DETAIL-script", "tfevents::log_event(x = 1)")
  run_script(c(lines, "cat('DETAIL-output')", "log('DETAIL-call')"), arguments = "DETAIL-argument")
  annotate_trials("logs", "trial", note = "DETAIL-note", labels = "DETAIL-label")
  expect_equal(markers_in_report("logs"), character())
  expect_equal(markers_in_copy(expect_silent(copy_logdir("logs", "plain"))), character())
  expect_match(dir("plain", recursive = TRUE, all.files = TRUE), "tfevents")

  details <- paste0("DETAIL-", c("diff", "script", "output", "call", "argument", "note", "label"))
  expect_contains(markers_in_report("logs", details = TRUE), details)
  copy <- shared_copy("logs", details = TRUE)
  expect_contains(markers_in_copy(copy), details)
  expect_equal(describe_trial(copy, "trial-2"), describe_trial("logs", "trial-2"))
  files <- dir(copy, recursive = TRUE, all.files = TRUE)
  originals <- dir("logs", recursive = TRUE, all.files = TRUE)
  expect_equal(files, originals)
  skip_without_modes()
  private <- grep("journal|output|texts/[^.]", files, value = TRUE)
  expect_equal(unique(format(file.mode(file.path(copy, private)))), "600")
  alone <- shared_copy("logs/trial", details = TRUE)
  expect_match(describe_trial(alone, ".")$script[[1]], "DETAIL-script")
})
