# A copy of the package in which `.Call` is `call`. New bodies drop the byte code, which inlines it.
package_calling <- function(call) {
  package <- asNamespace("tfevents")
  copy <- list2env(list(.Call = call), parent = package)
  for (name in ls(package)) {
    f <- package[[name]]
    if (is.function(f) && identical(environment(f), package)) {
      assign(name, as.function(c(formals(f), list(body(f))), envir = copy), envir = copy)
    }
  }
  copy
}

# Between them, these reach every routine.
use_everything <- function(log_every_kind, inputs) {
  set_default_logdir(tempfile())
  log_every_kind(inputs)
  boxes <- data.frame(xmin = 1, ymin = 1, xmax = 3, ymax = 3, label = "a")
  latin1 <- iconv("\u00e9", "UTF-8", "latin1")
  log_event(
    tiles = summary_image(inputs$frames, grid = TRUE, boxes = boxes), many = rep(list(a = 1), 40),
    file = summary_image(field(field(summary_image(diag(2)), "image"), "buffer")[[1]], grid = TRUE),
    sound = summary_audio(decode_tensor(field(summary_audio(0), "payload")[[1]], "bytes")[[1]]),
    named = c(a = 0.1, b = 2), took = as.difftime(1, units = "mins"),
    run = setNames(list(factor(latin1), latin1), c("f", latin1))
  )
  suppressWarnings(log_event(loss = "a second kind", step = 0))
  value(collect_events()$summary, as_list = TRUE)
  check_logdir()
  read_payloads(located_rows(scan_files(list_event_files(get_default_logdir()), details = TRUE)))
  histogram_quantiles(current_histograms(read_histograms(), "x"), 0.5)
  summarise_runs(read_scalars(purge = TRUE), "(.*)")
  list_runs()
  record_metrics(metric_logger(), a = 1, b = list(c = 2))
  append_text(tempfile(), NULL, "a")
  copy_logdir(get_default_logdir(), tempfile(), rename = c(error = "loss"), max_points = 2)
  try(stop_system("read", "a", "b"), silent = TRUE)
  read_trials(metric = "error")
  scalars <- read_scalars(tags = "error", purge = TRUE)
  .Call(ffi_smooth, series_ids(scalars), scalars$value, 0.5)
  is_in_outline(series_ids(scalars), scalars$value, 2L)
  find_landmarks(scalars, "min")
  board <- read_whole_board(new_board(get_default_logdir()))
  curves <- series_of_kind(board, "scalar")
  curves_content(board, curves, 5, 0.5, shared = list(steps = list(c(1, 2)), of = 1))
  bind_points(with_course(curves))
  count_repeats(list(encode_tensor(1, "float32")))
  .Call(ffi_random_bytes, 0L)
  .Call(ffi_twister_seed, withr::with_seed(1, .Random.seed[-(1:2)]))
  .Call(ffi_is_plain_file, tempdir())
  .Call(ffi_find_open, "absent")
  privately(tempfile(), remove_if_empty(tempfile()))
  .Call(ffi_process_has_ended, Sys.getpid())
  .Call(ffi_free_space, tempdir())
  .Call(ffi_select_cpu, FALSE)
  .Call(ffi_shut_down)
}

test_that("every C entry point gives the same result under gctorture()", {
  skip_on_cran()
  functions <- lapply(
    list(package_calling, use_everything, log_every_kind), `environment<-`, globalenv()
  )
  outcome <- in_child(functions = functions, inputs = every_kind, function(functions, inputs) {
    tried <- differing <- character()
    bytes <- 0
    # What a routine writes to a directory of its own, less the version record and the times.
    written_by <- function(routine, logdir, ...) {
      logdir <- tempfile()
      .Call(routine, logdir, ...)
      gctorture(FALSE)
      lapply(list.files(logdir, recursive = TRUE, full.names = TRUE), function(path) {
        bytes <- readBin(path, "raw", file.size(path))[-(1:40)]
        at <- 0
        while (at < length(bytes)) {
          size <- readBin(bytes[at + 1:4], "integer", endian = "little")
          # A stamp ends its event, and holds times too.
          stamp <- grepRaw(as.raw(c(0xfa, 0x7f)), bytes[at + 21 + seq_len(size - 9)], fixed = TRUE)
          bytes[at + unlist(lapply(stamp + 21, seq, size + 12))] <- as.raw(0)
          bytes[at + c(14:21, size + 13:16)] <- as.raw(0)
          at <- at + size + 16
        }
        bytes
      })
    }
    copied_by <- function(routine, files, ...) {
      files$target <- tempfile(basename(files$target))
      list(.Call(routine, files, ...), lapply(files$target, readBin, "raw", 1e5))
    }
    # These give another result at each call.
    unsteady <- c("ffi_memory_use", "ffi_free_space", "ffi_random_bytes", "ffi_lower_handler")
    shape_from <- function(routine, ...) vapply(c(.Call(routine, ...)), typeof, "")
    twice <- function(routine, ...) {
      result <- .Call(routine, ...)
      run <- if (startsWith(routine$name, "ffi_log_")) written_by else .Call
      run <- if (routine$name == "ffi_copy_run") copied_by else run
      run <- if (routine$name %in% unsteady) shape_from else run
      # Each routine once for each shape of result or of data to write.
      data <- if (routine$name == "ffi_log_event") ..2 else result
      case <- paste(routine$name, class(data)[[1]], toString(names(data)))
      if (!case %in% tried) {
        tried <<- c(tried, case)
        expected <- run(routine, ...)
        gctorture(TRUE)
        actual <- run(routine, ...)
        gctorture(FALSE)
        differing <<- c(differing, if (!identical(actual, expected)) case)
        bytes <<- bytes + if (identical(run, written_by)) sum(lengths(actual)) else 0
      }
      result
    }
    copy <- functions[[1]](twice)
    functions <- lapply(functions, `environment<-`, copy)
    functions[[2]](functions[[3]], inputs)
    list(
      tried = sub(" .*", "", tried), differing = differing, bytes = bytes,
      problems = tfevents::check_logdir()$what
    )
  })
  expect_setequal(outcome$tried, names(getDLLRegisteredRoutines("tfevents")$.Call))
  expect_gt(outcome$bytes, 4000)
  expect_equal(outcome$differing, character())
  expect_no_match(outcome$problems, "UTF-8|damaged|cut|valid")
})
