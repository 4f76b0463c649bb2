skip_without_report()
chromium <- local_browser()

test_that("the page waits for a logdir, and shows what another process logs as it arrives", {
  logdir <- local_test_logdir()
  page <- open_logdir(chromium, logdir, "live")
  expect_match(texts(page, "#notes"), "Waiting.*does not exist")
  gate <- withr::local_tempfile()
  trainer <- in_child(background = TRUE, logdir = logdir, gate = gate, function(logdir, gate) {
    with_trial(logdir, list(lr = 1), name = "a", {
      log_event(train = list(loss = 3), step = 1)
      while (!file.exists(gate)) Sys.sleep(0.02)
      log_event(train = list(loss = 2), valid = list(accuracy = 0.5), step = 2)
      Sys.sleep(600)
    })
  })
  withr::defer(trainer$kill())
  await_page(page, "figure('loss')")
  expect_equal(tracks_of(page, "loss"), list(3))
  file.create(gate)
  await_page(page, "figure('accuracy') && figure('loss').tracks[0].y.length === 2")
  expect_equal(tracks_of(page, "loss"), list(c(3, 2)))
  expect_equal(texts(page, "#runs label"), c("a", "train", "valid"))

  click(page, "#tab-trials")
  expect_equal(texts(page, "#trials .badge"), "running")
  trainer$kill()
  await_page(page, "one('#trials .killed')")
  colours <- page$run("[one('#trials .killed'), one('#trials')]
    .map((x) => getComputedStyle(x).color)")
  expect_length(unique(colours), 2)
  expect_clean_page(page)
})

test_that("a second training joins the page, and neither runs once the session is at its prompt", {
  logdir <- local_test_logdir()
  address <- withr::local_tempfile()
  session <- processx::process$new(file.path(R.home("bin"), "R"), "--no-echo", stdin = "|")
  withr::defer(session$kill_tree())
  type <- function(code) session$write_input(paste0(deparse1(code, "\n"), "\n"))
  type(bquote({
    library(tfevents)
    set_default_logdir(.(logdir))
    writeLines(view_logdir(browse = FALSE)$url, .(address))
  }))
  wait_until(function() isTRUE(file.size(address) > 0))
  page <- open_page(chromium, readLines(address))
  for (k in 1:2) {
    type(bquote({
      log_hparams(k = .(k))
      for (step in 1:3) log_event(loss = .(k) / step, step = step)
    }))
    await_page(page, "figure('loss')?.tracks.length === %d", k)
  }
  expect_setequal(tracks_of(page, "loss"), list(1 / 1:3, 2 / 1:3))
  click(page, "#tab-trials")
  await_page(page, "all('#trials .stopped').length === 2")
  expect_equal(list_runs()$state, c("stopped", "running")) # for all that another process can tell
  expect_clean_page(page)
})

test_that("an update keeps the zoom, selection and scroll; a server that has gone is announced", {
  logdir <- local_test_logdir()
  log_steps <- function(steps, run) {
    log_history(data.frame(step = steps, loss = matrix(steps, length(steps), 9)), run = run)
  }
  for (run in c("a", "b")) log_steps(1:50, run)
  board <- local_board(logdir)
  page <- open_page(chromium, board$url, height = 700)
  click(page, "#runs input")
  drag(page, "loss.3", c(10, 9), c(20, 9))
  page$run("one('main').scrollTop = 250")
  state <- "[one('main').scrollTop, figure('loss.3').x.range, one('#runs input').checked]"
  before <- page$run(state)

  for (run in c("a", "b", "c")) log_steps(51:60, run)
  await_page(page, "figure('loss.4').tracks.map((x) => x.x.length).join() === '60,10'")
  expect_equal(page$run(state), before)
  expect_equal(before[c(1, 4)], c(250, 0))
  expect_clean_page(page)

  board$stop()
  await_page(page, "one('#alert').textContent")
  expect_match(texts(page, "#alert"), "does not answer.*view_logdir")
  expect_length(tracks_of(page, "loss.4"), 2)
  drawn <- pictures(page)
  for (value in c("absent", "")) set_control(page, "#search", sprintf("{ value: '%s' }", value))
  page$run("one('main').scrollTop = 1e4")
  page$run("one('main').scrollTop = 250")
  expect_true(identical(pictures(page), drawn))

  local_board(logdir, port = as.integer(sub(".*:([0-9]+)/.*", "\\1", board$url)))
  await_page(page, "one('#alert').textContent.match(/Another board.*new address/)")
})

test_that("a server that hangs is not called live", {
  skip_if_not_installed("ps")
  logdir <- local_test_logdir()
  log_event(loss = 1)
  page <- open_logdir(chromium, logdir, "live")
  server <- server_process()
  ps::ps_suspend(server)
  await_page(page, "one('#status').textContent === 'Waiting'")
  expect_match(texts(page, "#alert"), "busy or stuck")
  ps::ps_resume(server)
  await_page(page, "one('#status').textContent === 'Live' && !one('#alert').textContent")
})

test_that("after any updates the page is as a fresh one, and as the reader left it", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  trials <- list()
  start <- function() {
    trial <- start_trial(logdir, list(lr = runif(1), units = sample(999, 1)))
    trials[[trial$name]] <<- trial
    advance(trial)
  }
  step <- 0
  advance <- function(trial) {
    step <<- step + 1
    with_logdir(trial$logdir, {
      log_event(train = list(loss = runif(1)), valid = list(loss = runif(1)), step = step)
    })
  }
  for (i in 1:3) start()
  address <- local_page_address(logdir, "live")
  page <- open_page(chromium, address, 'tab="trials"', height = 2000)
  has_caught_up <- function(page) {
    await_page(
      page, "all('#trials tbody tr').length === %d && figure('loss')?.tracks.length > 0 &&
        (await use('log')).log.series.some((x) => x.lastStep === %d)", length(trials), step
    )
  }
  has_caught_up(page)
  page$run("(window.row = all('#trials tbody tr')[1], row.querySelector('input').focus(),
    getSelection().selectAllChildren(row.querySelector('[data-key=\"hparam:lr\"]')),
    window.seen = all('#trials tbody tr'), 0)")
  left <- "[row.contains(document.activeElement), String(getSelection()),
    seen.map((x) => x.isConnected && x.querySelector('.swatch').style.color),
    seen.map((x) => one(`#runs [data-key='${x.dataset.key.slice(6)}'] .fold`).ariaExpanded)]"
  before <- page$run(left)
  expect_equal(before[c(1, 6:8)], rep(c("TRUE", "true"), c(1, 3)))

  for (round in 1:3) {
    for (i in 1:3) start()
    for (trial in sample(trials, 3)) advance(trial)
    has_caught_up(page)
    expect_equal(page$run(left), before)
  }
  click(page, "#trials tbody tr:last-child input")
  fresh <- open_page(chromium, address, page$run("location.hash.slice(1)"), height = 2000)
  has_caught_up(fresh)
  shown <- "[one('#runs').innerHTML, one('#panel').innerText, all('input').map((x) => x.checked)]"
  expect_equal(page$run(shown), fresh$run(shown))
  expect_true(identical(pictures(page), pictures(fresh)))
  expect_clean_page(page)
})

test_that("choices that are made between updates give the page that they would at the end", {
  withr::local_seed(2)
  # What each does is the same at any time, as the first trials have the ends of the axis of lr.
  on_scalars <- list(
    pin = "press('Pin', lossCard())",
    x = "(press('Edit tags and x axis', lossCard()), await settled(),
      set(lossCard().querySelector('[aria-label=\"X axis\"]'), { value: 'epoch' }),
      press('Done', lossCard()), await settled(),
      chartOf.get(lossCard().querySelector('.chart')).zoom([0.5, 1.5]))",
    goal = "press('Take the highest as best', lossCard())",
    tail = "((chart, end) => chart.zoom([end - 2, end]))(
      chartOf.get(card('epoch').querySelector('.chart')),
      Math.max(...figure('epoch').tracks.flatMap((x) => [...x.x])))",
    filter = "(set(one('#filter'), { value: 'seed=2' }), await settled(), one('#no-runs').click(),
      set(one('#filter'), { value: '' }))"
  )
  on_trials <- list(
    settings = "press('Rank settings')", best = "one('[name=\"best:3\"]').click()",
    range = "figure('Parallel coordinates').onDrag(
      Array(2).fill(figure('Parallel coordinates').header.indexOf('lr') - 1), [0.3, 1.05])"
  )
  choose <- function(page, name) {
    click(page, if (name %in% names(on_trials)) "#tab-trials" else "#tab-scalar")
    page$run(
      "(async (lossCard) => { %s })(() => card('loss') ?? card('train.loss'))",
      c(on_scalars, on_trials)[[name]]
    )
  }
  orders <- list(
    c("pin", "x", "tail", "goal", "filter"),
    c("settings", sample(c("range", "pin"))),
    c("settings", sample(c("best", "range", "pin")))
  )
  for (choices in orders) {
    logdir <- local_test_logdir()
    first <- start_trial(logdir, list(lr = 1, seed = 1))
    count <- 1
    grow <- function(round, hparams) {
      for (i in seq_len(nrow(hparams))) with_trial(logdir, hparams[i, ], log_round(0, round > 1))
      count <<- count + nrow(hparams)
      with_logdir(first$logdir, log_round(round, round > 1))
    }
    log_round <- function(round, has_validation) {
      for (step in 4 * round + 1:4) {
        log_event(train.loss = runif(1), epoch = step %/% 2, step = step)
        if (has_validation) log_event(valid.loss = runif(1), step = step)
      }
    }
    catch_up <- function(page, round) {
      await_page(page, "(({ log }) => log.trials.length === %d &&
        log.trials.every((x) => x.state === (x.name === '%s' ? 'running' : 'success')) &&
        log.series.some((x) => x.lastStep === %d))(await use('log'))",
        count, first$name, 4 * round + 4
      )
    }
    grow(0, data.frame(lr = c(1, 5, 9), seed = 2))
    address <- local_page_address(logdir, "live")
    # A card is kept up to date only near the screen, so the window must hold them all.
    page <- open_page(chromium, address, height = 2000)
    rounds <- sort(c(0, 0, sample(0:2, length(choices) - 2, replace = TRUE)))
    for (round in 0:2) {
      catch_up(page, round)
      for (name in choices[rounds == round]) choose(page, name)
      grow(round + 1, data.frame(lr = sample(c(1, 5, 9)), seed = sample(2, 3, TRUE), depth = round))
    }
    late <- open_page(chromium, address, height = 2000)
    for (each in list(page, late)) catch_up(each, 3)
    for (name in choices) choose(late, name)
    shown <- "[one('#panel').innerText, all('#runs > ul > li > div input').map((x) => x.checked)]"
    for (tab in c("#tab-scalar", "#tab-trials")) {
      for (each in list(page, late)) click(each, tab)
      expect_equal(page$run(shown), late$run(shown))
      expect_true(identical(pictures(page), pictures(late)))
    }
    click(page, "#all-runs")
    if ("best" %in% choices) choose(page, "settings") # the best few had ended their ranking
    if ("settings" %in% choices) expect_settings(page, logdir, "valid.loss")
    expect_clean_page(page)
    end_trial(first)
  }
})

test_that("a second tuning is not averaged with the first, and no button loses the focus", {
  logdir <- local_test_logdir()
  tune <- function(name, loss) {
    sweep <- open_sweep(new_sweep(), logdir, name, size = 4)
    for (k in 1:2) {
      candidate <- add_candidate(sweep, list(k = k), folds = 2)
      for (fold in 1:2) {
        end_fold(start_fold(candidate, fold, now()), list(loss = loss[[k]] + fold), NA)
      }
    }
  }
  tune("first", c(3, 4))
  page <- open_logdir(chromium, logdir, "live", 'tab="trials"')
  await_page(page, "all('#settings tbody tr').length === 2")
  tune("second", c(9, 1))
  await_page(page, "one('.states').textContent === '8 success'")
  expect_settings(page, logdir, "loss")
  expect_equal(settings_of(page)$setting[[1]], "k=2, tuning=second")

  click(page, "#trials .name")
  lost <- page$run("(async (lost, used, kind) => {
    const isNew = (x) => x.checkVisibility() && !x.disabled && !used.has(kind(x));
    for (let next; (next = all('main button, #trial button').findLast(isNew)); ) {
      used.add(kind(next));
      next.focus();
      next.click();
      await settled();
      if (document.activeElement === document.body) lost.push(kind(next));
    }
    return used.size > 12 ? lost : 'too few';
  })([], new Set(['Archive']), (x) => x.name.split(':')[0] || x.textContent)")
  expect_null(lost)
})

test_that("the addresses of version 0.2.0 show what they did", {
  logdir <- local_test_logdir()
  for (lr in 1:3) {
    with_trial(logdir, list(lr = lr), {
      log_history(data.frame(step = 1:9, epoch = 2 * 1:9, train.loss = lr, valid.loss = lr / 1:9))
      log_event(test = list(accuracy = c(2, 3, 1)[[lr]]), note = "hi")
    })
  }
  address <- local_page_address(logdir)
  open <- function(...) open_page(chromium, address, paste(..., sep = "&"), env = parent.frame())
  page <- open(
    'pinned=["scalar:epoch"]', 'x=[["scalar:loss","epoch"]]', 'zoom=[["epoch:loss",[4,8]]]',
    'runs=[["lr=2",false]]', 'highest=[["loss",true]]', "log=true"
  )
  expect_equal(texts(page, "h3")[[1]], "epoch")
  expect_equal(x_range(page, "loss"), c(4, 8))
  expect_length(tracks_of(page, "loss"), 4)
  expect_equal(ring_of(page, "loss"), c(2, 3))

  page <- open(
    'tab="trials"', 'sort="last:test/accuracy"', 'group=["lr"]', 'open=[["trial:lr=1",true]]',
    'runs=[["",false],["lr=1",true],["lr=2",true]]', 'brushes=[["lr",["lr=1","lr=2"]]]'
  )
  expect_equal(trial_names(page), paste0("lr=", c(2, 1, 3)))
  expect_equal(ticks(page, "#trials tbody input"), c(TRUE, TRUE, FALSE))
  expect_equal(settings_of(page)$setting, c("lr=1", "lr=2"))
  expect_equal(texts(page, "#trial h2"), "lr=1")
  expect_clean_page(page)
})

test_that("an update loses no click, scrolls no note and replaces no paused clip", {
  logdir <- local_test_logdir()
  log_step <- function(step, name = "a") {
    note <- paste(step, 1:200, collapse = "\n\n")
    sound <- summary_audio(double(80000), sample_rate = 8000)
    log_event(!!name := list(loss = -step, note = note, sound = sound), step = step)
  }
  log_step(1, "m")
  page <- open_logdir(chromium, logdir, "live", 'tab="text"')
  await_page(page, "one('.prose')")
  page$run("one('.prose').scrollTop = 500")
  log_step(2, "m")
  await_page(page, "one('.prose').textContent.startsWith('2')")
  expect_equal(page$run("one('.prose').scrollTop"), 500)

  click(page, "#tab-audio")
  await_page(page, "one('audio')?.duration")
  page$run("(one('audio').muted = true, one('audio').dispatchEvent(new Event('play')),
    one('audio').currentTime = 3)")
  log_step(3, "m")
  await_page(page, "one('.steps input').max === '2'")
  expect_equal(texts(page, ".steps output"), "step 2")
  expect_equal(page$run("one('audio').currentTime"), 3)

  # The new run goes above the one that is being clicked.
  at <- page$run("(({ x, y }) => [x + 5, y + 5])(one('#runs input').getBoundingClientRect())")
  mouse <- function(type) {
    page$session$Input$dispatchMouseEvent(type, at[[1]], at[[2]], button = "left", clickCount = 1)
  }
  mouse("mousePressed")
  log_step(1, "a")
  Sys.sleep(1)
  mouse("mouseReleased")
  await_page(page, "all('#runs input').length === 2")
  expect_equal(page$run("all('#runs input').map((x) => x.checked)"), c(TRUE, FALSE))
})

test_that("a zoom fetches the exact points on any x axis, and makes do once the server has gone", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  values <- rnorm(50000)
  log_history(data.frame(step = seq_along(values), loss = values, epoch = 1:50000 %/% 100))
  board <- local_board(logdir)
  page <- open_page(chromium, board$url, "smoothing=0.8")
  expect_lte(length(tracks_of(page, "loss")[[1]]), 6000)
  expect_equal(utils::read.csv(download(page, "loss", "CSV"))$value, values, tolerance = 1e-15)
  drag(page, "loss", c(20000, 0), c(23000, 0))
  steps <- tracks_of(page, "loss", "x")[[1]]
  expect_equal(steps, seq(steps[[1]], length.out = max(2500, length(steps))))
  expect_equal(tracks_of(page, "loss", "raw")[[1]], values[steps], tolerance = 1e-15)
  smoothed <- smooth_values(rep(1L, 50000), values, 0.8)
  expect_equal(tracks_of(page, "loss")[[1]], smoothed[steps], tolerance = 1e-7)
  expect_no_match(notes_of(page, "loss"), "thinned")

  state <- 'x=[["scalar:loss","epoch"]]&zoom=[["epoch:loss",[10,19]]]'
  page <- open_page(chromium, board$url, state)
  await_page(page, "figure('loss').tracks[0].x.length > 0")
  expect_contains(tracks_of(page, "loss", "step")[[1]], 1000:1999)
  lowest <- which.min(values)
  expect_match(notes_of(page, "loss"), sprintf("at epoch %d ", lowest %/% 100))
  table <- utils::read.csv(download(page, "loss", "CSV"))
  expect_equal(table[c("step", "epoch")], data.frame(step = 1000:1999, epoch = 1000:1999 %/% 100))

  page$run("press('Zoom out')")
  board$stop()
  await_page(page, "one('#alert').textContent")
  drag(page, "loss", c(100, 0), c(200, 0))
  expect_equal(x_range(page, "loss"), c(100, 200), tolerance = 0.02)
  expect_null(texts(page, ".card > .problem:not(:empty)"))
  path <- download(page, "loss", "CSV")
  expect_match(path, "-thinned.csv")
  expect_gt(nrow(utils::read.csv(path)), 500)
})

test_that("only what is in view is fetched and drawn", {
  logdir <- local_test_logdir()
  log_history(data.frame(step = 1:2, loss = matrix(1, 2, 2000)))
  for (i in 1:60) log_event(summary_image(array(0, c(1, 2, 2, 1)), tag = paste0("image", i)))
  page <- open_logdir(chromium, logdir, "live")
  count_requests <- function(route) sum(startsWith(page$requests, paste0(page$url, route)))
  expect_length(texts(page, "h3"), 2000)
  expect_lt(count_requests("curves"), 20)
  page$run("one('main').scrollTop = 1e7")
  await_page(page, "figure('loss.2000')")
  expect_lt(page$run("all('canvas').length"), 20)

  expect_equal(count_requests("slide"), 0)
  click(page, "#tab-image")
  expect_in(count_requests("slide"), 1:20)
})

test_that("the page works under another address, as behind a proxy", {
  logdir <- local_test_logdir()
  log_event(loss = 1)
  board <- local_board(logdir)
  proxy <- in_child(background = TRUE, url = board$url, function(url) {
    forward <- function(request) {
      if (!startsWith(request$PATH_INFO, "/p/1/")) {
        return(list(status = 404L, headers = list(), body = ""))
      }
      target <- paste0(url, substring(request$PATH_INFO, 6), request$QUERY_STRING)
      body <- paste(readLines(target, warn = FALSE), collapse = "\n")
      list(status = 200L, headers = list("Content-Type" = "text/html"), body = body)
    }
    port <- httpuv::randomPort()
    httpuv::startServer("127.0.0.1", port, list(call = forward))
    cat(port, "\n", sep = "")
    httpuv::service(0)
  }, env = c(no_proxy = "*"))
  withr::defer(proxy$kill())
  port <- NULL
  wait_until(function() length(port <<- proxy$read_output_lines()) > 0)
  page <- open_page(chromium, sprintf("http://127.0.0.1:%s/p/1/", port))
  expect_equal(tracks_of(page, "loss"), list(1))
  expect_clean_page(page)
})

test_that("a run that takes the place of a deleted one shows its own text", {
  logdir <- local_test_logdir()
  log_event(note = "first run", step = 1)
  page <- open_logdir(chromium, logdir, "live")
  await_page(page, "one('.prose')?.textContent.includes('first run')")
  other <- withr::local_tempdir()
  with_logdir(other, log_event(note = "the second run", step = 1))
  close_logdir()
  file.rename(event_files(other), event_files(logdir))
  await_page(page, "one('.prose')?.textContent.includes('second run')")
  expect_clean_page(page)
})
