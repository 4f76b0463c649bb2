# Ten times the work, along each export's main axis, beside the work.

# `prepare(size)` is not timed. It runs in a fresh default logdir, and returns the work to time.
grows <- function(work, size, prepare) {
  time_of <- function(size) {
    logdir <- scratch_path()
    on.exit({
      close_logdir()
      unlink(logdir, recursive = TRUE)
    })
    with_logdir(logdir, {
      job <- compiler::cmpfun(prepare(size))
      seconds(suppressMessages(job()))
    })
  }
  time <- do.call(pmin, replicate(3, c(time_of(size), time_of(10 * size)), simplify = FALSE))
  against <- sprintf("%s (%s)", formatC(size, format = "d", big.mark = ","), format_time(time[[1]]))
  report(work, time[[2]] / time[[1]], against, at_most = 12)
}

# For work that is `call(i)`, over and over.
calls <- function(call) function(size) function() for (i in seq_len(size)) call(i)

# For work that is `use()` of what `make(size)` gives.
using <- function(make, use) {
  function(size) {
    input <- make(size)
    function() use(input)
  }
}

here <- get_default_logdir
numbered <- function(size) stats::setNames(runif(size), paste0("tag", seq_len(size)))
history <- function(size) data.frame(step = seq_len(size), loss = runif(size))
logged <- function(call) {
  function(size) {
    calls(call)(size)()
    close_logdir()
    here()
  }
}
runs <- logged(function(i) log_history(history(100), run = paste0("run", i)))
trials <- logged(function(i) {
  with_trial(here(), list(rate = i %/% 5, seed = i %% 5), log_event(loss = runif(1)))
})
histograms <- logged(function(i) log_event(weights = summary_histogram(rnorm(10))))
pictures <- logged(function(i) log_event(picture = summary_image(diag(8))))

# Directories
grows("new_logdir() and a scalar, never closed", 1500, calls(function(i) {
  with_logdir(new_logdir(here(), paste(i)), log_event(x = 1))
}))
grows("new_logdir(), the same name", 50, calls(function(i) new_logdir(here(), "run")))
grows("resume_logdir() after another, by runs", 300, function(size) {
  runs(size)
  suppressMessages(resume_logdir(50))
  resume_logdir
})
grows("Log, then close_logdir()", 500, calls(function(i) {
  log_event(x = 1)
  close_logdir()
}))
grows("with_logdir() and the global step", 1000, calls(function(i) {
  with_logdir(file.path(here(), i), set_global_step(get_global_step() + 1))
}))
grows("with_trial()", 100, function(size) function() trials(size))

# Logging
grows("log_event(), by calls", 1e4, calls(function(i) log_event(x = 0.1)))
grows("log_event(), by tags in a call", 1e4, using(numbered, function(x) log_event(!!!x)))
grows("log_event(), by runs", 300, calls(function(i) log_event(!!paste(i) := list(x = 1))))
grows("log_result(), by values", 1e4, using(function(size) as.list(numbered(size)), log_result))
grows("log_history(), by rows", 1e5, using(history, log_history))
grows("read_scalars(), by falling steps", 1000, function(size) {
  for (step in size:1) log_event(loss = runif(1), step = step)
  read_scalars
})
grows("log_history(), by columns", 1000, using(function(size) t(numbered(size)), log_history))
grows("record_metrics(), a new tag a call", 2000, function(size) {
  logger <- metric_logger(outputs = "tensorboard")
  values <- as.list(numbered(size))
  function() for (i in seq_len(size)) record_metrics(logger, values[i])
})
grows("record_metrics() and a dump, by tags", 2000, using(numbered, function(x) {
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  dump_metrics(record_metrics(logger, !!!x), 1)
}))
grows("dump_metrics(), by calls", 500, function(size) {
  logger <- metric_logger(outputs = c("tensorboard", "csv"))
  function() for (i in seq_len(size)) dump_metrics(record_metrics(logger, x = 0.1), i)
})
grows("log_hparams(), by values", 300, using(numbered, function(x) log_hparams(!!!x)))
grows("log_hparams_config(), by hyperparameters", 100, using(numbered, function(x) {
  log_hparams_config(lapply(names(x), hparams_hparam), lapply(names(x), hparams_metric))
}))
grows("log_layout(), by charts", 100, using(numbered, function(x) {
  log_layout(All = sapply(names(x), chart_lines, simplify = FALSE))
}))
grows("log_graph(), by nodes", 500, using(numbered, function(x) {
  log_graph(data.frame(name = names(x), op = "Relu", inputs = c("", names(x)[-length(x)])))
}))
grows("log_embedding(), by calls", 100, calls(function(i) log_embedding(diag(3), step = i)))
grows("log_embedding(), by points", 2000, using(numbered, function(x) {
  log_embedding(matrix(x, length(x), 10), labels = names(x))
}))

# Summaries
grows("summary_scalar(), by tags", 1e4, using(numbered, function(x) {
  log_event(summary_scalar(x, tag = names(x)))
}))
grows("summary_text(), a cell dense with _ and <", 2e4, using(
  function(size) data.frame(a = strrep("\u00e9 _<", size / 4)), summary_text
))
grows("summary_histogram(), by values", 2e6, using(runif, summary_histogram))
grows("summary_tensor(), by elements", 1e6, using(runif, summary_tensor))
grows("summary_audio(), by samples", 1e6, using(runif, summary_audio))
grows("summary_image(), by pixels", 1e5, using(
  function(size) matrix(runif(size), 500), summary_image
))
grows("summary_video(), by frames", 10, using(
  function(size) array(runif(size * 64 * 64 * 3), c(size, 64, 64, 3)), summary_video
))
grows("summary_mesh(), by vertices", 2e5, using(
  function(size) matrix(runif(3 * size), size), summary_mesh
))
grows("summary_pr_curve(), by cases", 1e6, using(
  function(size) list(labels = runif(size) > 0.5, predictions = runif(size)),
  function(cases) summary_pr_curve(cases$labels, cases$predictions)
))

# Reading
grows("read_scalars(), by runs", 300, using(runs, read_scalars))
grows("collect_events() and value(), by histograms", 500, using(histograms, function(logdir) {
  value(collect_events(logdir, type = "summary")$summary, as_list = TRUE)
}))
page <- function(logdir) {
  connection <- events_logdir(logdir)
  while (nrow(suppressWarnings(collect_events(connection, n = 100, type = "scalar"))) > 0) next
}
spoilt <- function(spoil) {
  function(size) {
    for (path in list.files(runs(size), recursive = TRUE, full.names = TRUE)) {
      writeBin(spoil(readBin(path, "raw", file.size(path))), path)
    }
    here()
  }
}
grows("Paging with n = 100, by files", 300, using(runs, page))
grows("Paging, by files that were cut short", 100, using(spoilt(function(x) x[-length(x)]), page))
grows("Paging, by damaged files", 100, using(spoilt(function(x) replace(x, 500, !x[[500]])), page))
grows("read_histograms(), by steps", 2000, using(histograms, read_histograms))
grows("read_text(), by steps", 2000, using(logged(function(i) log_event(note = "a")), read_text))
grows("export_media(), by pictures", 200, using(pictures, function(logdir) {
  export_media(logdir, file.path(logdir, "media"))
}))
grows("export_media(), by pictures at one step", 100, using(
  logged(function(i) log_event(picture = summary_image(matrix(runif(64), 8)), step = 1)),
  function(logdir) export_media(logdir, file.path(logdir, "media"))
))
grows("list_runs(), by runs", 300, using(runs, list_runs))
grows("check_logdir(), by runs", 300, using(runs, check_logdir))
grows("copy_logdir(), by runs", 100, using(runs, function(logdir) {
  copy_logdir(logdir, scratch_path())
}))
grows("read_trials(), by trials", 100, using(trials, function(logdir) read_trials(logdir, "loss")))
grows("summarise_trials(), by trials", 100, using(trials, function(logdir) {
  summarise_trials(logdir, "loss")
}))
scalars <- function(size) read_scalars(runs(size))
grows("summarise_runs(), by runs", 100, using(scalars, function(x) summarise_runs(x, "run(.)")))

# Viewing
curve <- function(size) {
  log_history(history(size))
  read_scalars()
}
grows("plot(), by points", 1e5, using(curve, function(x) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  plot(x)
}))
grows("html_report(), by runs", 30, using(runs, function(logdir) {
  html_report(logdir, tempfile(fileext = ".html"))
}))
