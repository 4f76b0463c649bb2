odd_objects <- function() {
  deep <- list(1)
  for (i in 1:5000) deep <- list(a = deep)
  forged <- function(class, x = list(1)) structure(x, class = class)
  list(
    NULL, NA, NA_character_, NaN, -Inf, -1, 0, 0.5, 2L, 1e18, TRUE, "", "a", "a\n\"<b>|", letters,
    `Encoding<-`(rawToChar(as.raw(c(0x61, 0xff))), "UTF-8"), 1i, raw(), as.raw(0:255),
    logical(), character(), c(a = 1, a = NA), setNames(1:2, c(NA, "")), factor(c("a", NA)),
    factor(NA), as.Date("2020-01-01"), as.POSIXlt("2020-01-01"), as.difftime(1:2, units = "days"),
    matrix(0, 0, 3), matrix(c(NA, Inf, -1, 2), 2), matrix("a", 3, 3), matrix(list(1), 3, 3),
    array(1), array(0.5, c(1, 1, 1)), array(0, c(2, 0, 2, 3)), array(TRUE, rep(1, 40)), table(1:2),
    list(), list(NULL), list(a = list(1, NULL)), pairlist(a = 1), deep, I(list(1)), iris[0, ],
    iris[c(1, NA), ], data.frame(), data.frame(step = I(list(1)), m = I(diag(1))), ts(1:3),
    quote(symbol), quote(stop("evaluated")), y ~ x, expression(1), emptyenv(), sum, function() NULL,
    getClass("numeric"), methods::new("externalptr"), summary_scalar(1), summary_scalar(1)[0],
    summary_scalar(1)[2], summary_metadata("text"), forged("unknown", 1), forged("histogram"),
    forged("raster"), forged("blob"), forged("tfevents_trial"), forged("tfevents_event"),
    forged("tfevents_summary_values"), forged("tfevents_summary_metadata")
  )
}

# For each export, arguments that work. Each in turn is replaced by an odd object.
good_calls <- function(logdir) {
  extras <- list(metadata = NULL, tag = "t")
  pixels <- array(0.5, c(3, 3, 3))
  logger <- metric_logger(logdir, c("tensorboard", "csv"))
  trial <- with_trial(logdir, list(a = 1), {
    log_event(loss = 1)
    the$trial
  })
  with_trial(logdir, list(a = 2), NULL)
  list(
    annotate_trials = list(
      logdir = logdir, runs = "a=2", note = "a", labels = "b", archived = FALSE
    ),
    as_event = list(x = list(a = 1), step = 1, wall_time = 1),
    chart_band = list(value = "a", lower = "b", upper = "c"),
    chart_lines = list(tags = "a"),
    check_logdir = list(logdir = trial$logdir),
    close_logdir = list(logdir = trial$logdir, sync = FALSE),
    collect_events = list(logdir = trial$logdir, n = 1, type = "any", runs = ".", tags = "."),
    compare_trials = list(logdir = logdir, runs = c("a=1", "a=2")),
    copy_logdir = list(
      from = trial$logdir, to = "copy", runs = ".", rename = c(loss = "a"), max_points = 5,
      details = FALSE
    ),
    describe_trial = list(logdir = logdir, run = "a=1"),
    diagnose_logdir = list(logdir = trial$logdir, runs = "."),
    dump_metrics = list(logger = logger, step = 1),
    end_trial = list(trial = start_trial(logdir, list()), status = "failure", error = "a"),
    events_logdir = list(logdir = trial$logdir),
    export_media = list(logdir = trial$logdir, to = "media", tags = ".", purge = TRUE),
    get_default_logdir = list(),
    get_global_step = list(increment = FALSE),
    hparams_hparam = list(name = "a", domain = 1:2, display_name = "A", description = ""),
    hparams_metric = list(tag = "a", group = "b", display_name = "A", dataset_type = NA),
    html_report = list(logdir = trial$logdir, file = "report.html", runs = NULL, tags = NULL),
    launch_tensorboard = list(logdir = trial$logdir, port = NULL, args = "", timeout = 1),
    list_files = list(logdir = logdir, runs = "a=1", names = "."),
    list_runs = list(logdir = logdir, depth = 1),
    lgb_callback_tensorboard = list(logdir = logdir),
    local_logdir = list(logdir = logdir, .env = new.env()),
    local_trial = list(logdir = logdir, hparams = list(), name = NULL, record = TRUE),
    log_embedding = list(x = diag(3), tag = "a", labels = 1:3, images = NULL, step = 0),
    log_event = list(a = 1, list(), step = 1, .wall_time = 1),
    log_file = list(path = fixture("README.md"), name = "a", step = 1, copy = TRUE),
    log_graph = list(x = data.frame(name = "a", op = "b", inputs = "")),
    log_history = list(data = data.frame(step = 1, a = 1), step = "step", run = "a"),
    log_hparams = list(a = 1, list(b = 1), trial_id = "a", time_created_secs = 1),
    log_hparams_config = list(hparams = list(), metrics = list(), time_created_secs = 1),
    log_layout = list(a = list(b = chart_lines("a"))),
    log_result = list(result = list(a = 1), step = 1, prefix = "a", trial = trial),
    luz_callback_tensorboard = list(
      logdir = logdir, histograms = TRUE, every = 1, extra = identity, hparams = TRUE, watch = TRUE,
      extra_every = 1
    ),
    metric_logger = list(logdir = logdir, outputs = "csv", prefix = "a"),
    mlr3_callback_tensorboard = list(logdir = logdir),
    mlr3torch_callback_tensorboard = list(logdir = logdir, watch = TRUE, record = TRUE),
    new_logdir = list(root = logdir, name = "a"),
    read_histograms = list(logdir = trial$logdir, runs = ".", tags = ".", purge = TRUE),
    read_text = list(logdir = trial$logdir, runs = ".", tags = ".", purge = TRUE),
    read_scalars = list(logdir = trial$logdir, runs = ".", tags = ".", purge = TRUE),
    read_trials = list(logdir = trial$logdir, metric = "loss", goal = "min", depth = 0),
    record_metrics = list(logger = logger, a = 1, .reduce = "mean"),
    restore_trial = list(logdir = logdir, run = "a=2", to = "copy"),
    resume_logdir = list(step = 1),
    set_default_logdir = list(logdir = logdir),
    set_global_step = list(step = 1),
    start_trial = list(logdir = logdir, hparams = list(a = 1), name = NULL),
    summarise_runs = list(
      scalars = read_scalars(trial$logdir), group = "(.*)", align = "exact", ended = "drop"
    ),
    summarise_trials = list(logdir = trial$logdir, metric = "loss", over = "a", level = 0.9),
    summary_audio = c(list(audio = c(0, 1), sample_rate = 8000), extras),
    summary_histogram = c(list(data = 1:3, buckets = 2), extras),
    summary_hparams = list(a = 1, trial_id = NA),
    summary_hparams_config = list(hparams = list(), metrics = list()),
    summary_image = c(list(img = pixels, grid = FALSE, boxes = NULL, normalize = TRUE), extras),
    summary_mesh = c(list(vertices = diag(3), faces = rbind(1:3), colors = NULL), extras),
    summary_metadata = list(plugin_name = "a", description = "b", plugin_content = NA),
    summary_pr_curve = c(
      list(labels = 0:1, predictions = 0:1, num_thresholds = 3, weights = 1:2), extras
    ),
    summary_scalar = c(list(value = 1), extras),
    summary_tensor = c(list(x = 1:3, dtype = NA), extras),
    summary_text = c(list(txt = "a"), extras),
    summary_video = c(list(frames = array(pixels, c(1, 3, 3, 3)), fps = 1), extras),
    tail_logdir = list(logdir = trial$logdir, runs = ".", tags = "."),
    tune_metrics_tensorboard = list(
      metrics = structure(function() NULL, class = "metric_set"),
      resamples = structure(list(), class = "rset"), logdir = logdir
    ),
    unwatch_model = list(watcher = NULL),
    value = list(x = summary_scalar(1), as_list = FALSE),
    view_logdir = list(logdir = trial$logdir, port = NULL),
    watch_model = list(
      model = torch::nn_identity(), optimizer = stand_in_optimizer(list()), every = 1,
      logdir = logdir, parameters = NULL, on_non_finite = "warn"
    ),
    with_logdir = list(logdir = logdir, code = 1),
    with_trial = list(
      logdir = logdir, hparams = list(a = 1), code = 1, name = NULL, resume = FALSE
    ),
    xgb_callback_tensorboard = list(logdir = logdir)
  )
}

# The message of an error that is not ours, or NULL. A summary that comes of the call is logged.
foreign_error <- function(name, arguments, logdir) {
  local_logdir(logdir)
  unlink("copy", recursive = TRUE)
  tryCatch(
    suppressMessages(suppressWarnings({
      utils::capture.output(result <- do.call(name, arguments, quote = TRUE))
      if (startsWith(name, "summary_") && inherits(result, "tfevents_summary_values")) {
        log_event(result, step = 0)
      }
      NULL
    })),
    tfevents_error_internal = conditionMessage,
    tfevents_error = function(error) NULL,
    error = conditionMessage
  )
}

test_that("odd objects give a classed error or a right file, in every export", {
  skip_if_not_installed("luz")
  withr::local_seed(1)
  root <- withr::local_tempdir()
  withr::local_dir(root) # some odd objects are relative paths
  withr::defer(close_logdir())
  withr::local_options(tfevents.tensorboard = file.path(root, "absent"))
  local_mocked_bindings(board_command = function(...) file.path(root, "absent"))
  calls <- good_calls(file.path(root, "shared"))
  expect_setequal(names(calls), getNamespaceExports("tfevents"))

  objects <- odd_objects()
  # The seed picks which objects meet each argument. To try all, set this variable to their number.
  tries <- min(length(objects), as.integer(Sys.getenv("TFEVENTS_TEST_ODD_OBJECTS", "20")))
  failures <- character()
  for (name in names(calls)) {
    for (at in seq_along(calls[[name]])) {
      for (i in if (at == 1) seq_along(objects) else sample(length(objects), tries)) {
        message <- foreign_error(
          name, replace(calls[[name]], at, objects[i]), file.path(root, name)
        )
        failures <- c(failures, sprintf("%s(), argument %d, object %d: %s", name, at, i, message))
      }
    }
  }
  expect_equal(failures, character())

  expect_no_match(check_logdir(root)$what, "UTF-8|damaged|cut|valid")
  events <- collect_events(root, type = "summary")
  expect_no_error(value(events$summary, as_list = TRUE))
  expect_length(Filter(function(row) !is.null(row$tag), tb_dump(root, "raw")), nrow(events))
})
