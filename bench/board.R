# The live board in Chromium, beside TensorBoard with its Rust loader.

package <- asNamespace("tfevents")
helpers <- new.env(parent = package)
for (name in c("logdir", "browser")) {
  sys.source(sprintf("tests/testthat/helper-%s.R", name), helpers)
}
wait_until <- helpers$wait_until

# Whether a chart has been drawn. TensorBoard's is WebGL or SVG.
first_chart <- c(
  board = "document.querySelector('.card:not(.waiting) canvas') !== null",
  all_runs = "document.querySelector('#status')?.textContent === 'Live' &&
    document.querySelector('.card:not(.waiting) canvas') !== null &&
    !document.querySelector('[aria-busy=true]')",
  tensorboard = "document.querySelector('scalar-card line-chart :is(canvas, svg path)') !== null"
)

is_true <- function(session, code) isTRUE(session$Runtime$evaluate(code)$result$value)

# The seconds from the call until each of `conditions` holds. `then` gets the running server.
time_server <- function(browser, start, conditions, then = function(server) NULL) {
  session <- browser$new_session(width = 1400, height = 900)
  on.exit(session$close())
  began <- Sys.time()
  server <- suppressMessages(start())
  on.exit(server$stop(), add = TRUE)
  session$Page$navigate(server$url, wait_ = FALSE)
  times <- vapply(conditions, FUN.VALUE = 1, function(code) {
    wait_until(function() is_true(session, code), seconds = 180)
    as.double(Sys.time() - began, units = "secs")
  })
  c(times, then(server))
}

server_memory <- function() {
  status <- readLines(sprintf("/proc/%d/status", ps::ps_pid(helpers$server_process())))
  1024 * as.double(gsub("[^0-9]", "", grep("^VmHWM", status, value = TRUE)))
}

bench_first_chart <- function(browser) {
  logdir <- scalar_logdir(1e7, runs = 100)
  python <- Sys.getenv("TFEVENTS_TEST_PYTHON")
  withr::local_options(tfevents.tensorboard = c(python, "-m", "tensorboard.main"))
  board <- function() view_logdir(logdir, browse = FALSE)
  peer <- function() launch_tensorboard(logdir, args = "--load_fast=true", browse = FALSE)
  memory <- function(server) c(memory = if (has_peak_memory) server_memory() else NA)
  rounds <- lapply(1:3, function(round) {
    c(
      time_server(browser, board, first_chart[c("board", "all_runs")], memory),
      if (file.exists(python)) time_server(browser, peer, first_chart["tensorboard"])
    )
  })
  time <- do.call(pmin, rounds)
  if (file.exists(python)) {
    against <- sprintf("TensorBoard's first chart (%s)", format_time(time[["tensorboard"]]))
    ratios <- time / time[["tensorboard"]]
    report("view_logdir() to a chart, 1e7 points", ratios[["board"]], against, at_most = 0.5)
    report("  until all 100 runs are drawn", ratios[["all_runs"]], against, at_most = 0.33)
  }
  if (has_peak_memory) {
    peak <- max(vapply(rounds, `[[`, 1, "memory"))
    report("  the server's peak memory, with R's own", peak / 1e7, "1 byte a point", at_most = 60)
  }

  page <- helpers$open_logdir(browser, logdir, "live", 'search="accuracy"')
  delays <- vapply(1:10, FUN.VALUE = 1, function(i) {
    Sys.sleep(runif(1))
    seconds({
      with_logdir(logdir, log_event(run1 = list(accuracy = 2), step = 1e4 + i))
      helpers$await_page(page, "figure('accuracy').tracks[0].x.at(-1) === %d", 1e4 + i)
    })
  })
  report("  log_event() to the screen, slowest of 10", max(delays), "1 s", at_most = 2)
}

bench_poll <- function() {
  polls <- lapply(c(small = 1e4, large = 1e7), function(points) {
    board <- package$read_whole_board(package$new_board(scalar_logdir(points, runs = 100)))
    poll <- function() package$index_route(board, list(since = board$version))
    poll()
    poll
  })
  time <- fastest(small = for (i in 1:50) polls$small(), large = for (i in 1:50) polls$large())
  against <- sprintf("that of 1e4 points (%s)", format_time(time[["small"]] / 50))
  report("An idle poll of 100 files, 1e7 points", time[["large"]] / time[["small"]], against, 1.5)
}

bench_media <- function(browser) {
  peak <- function(images) {
    logdir <- scratch_path()
    noise <- summary_image(array(runif(3 * 512^2), c(1, 512, 512, 3)))
    with_logdir(logdir, for (step in seq_len(images)) log_event(noise = noise))
    helpers$open_logdir(browser, logdir, "live")
    c(server_memory(), sum(file.size(helpers$event_files(logdir))))
  }
  growth <- peak(400) - peak(1)
  against <- sprintf("the images' bytes (%.0f MB)", growth[[2]] / 1e6)
  report("The server's memory for 400 images", growth[[1]] / growth[[2]], against, at_most = 0.05)
}

# The time from a click until all in view is drawn again, beside that on a small page.
bench_clicks <- function(browser) {
  click_time <- function(runs, tags) {
    logdir <- scratch_path()
    history <- data.frame(step = 1:100, metric = matrix(runif(100 * tags), ncol = tags))
    with_logdir(logdir, for (run in seq_len(runs)) log_history(history, run = paste0("run", run)))
    close_logdir(logdir)
    page <- helpers$open_logdir(browser, logdir, "live")
    fastest(click = helpers$click(page, "#runs input"))[["click"]]
  }
  small <- click_time(runs = 3, tags = 10)
  against <- sprintf("that with 3 runs of 10 tags (%s)", format_time(small))
  report("Switching a run, with 2,000 tags", click_time(runs = 3, tags = 2000) / small, against)
  report("Switching a run, with 1,000 runs", click_time(runs = 1000, tags = 10) / small, against, 2)
}

bench_board <- function() {
  browser <- helpers$local_browser()
  bench_first_chart(browser)
  bench_poll()
  if (has_peak_memory) bench_media(browser)
  bench_clicks(browser)
}

bench_board()
