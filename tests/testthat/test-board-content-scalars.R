skip_without_report()
chromium <- local_browser()

test_that("it opens with no error and no request, and puts its curves on the canvas", {
  logdir <- local_test_logdir()
  for (step in 1:3) log_event(train = list(loss = step), valid = list(loss = 10 * step))
  page <- open_logdir(chromium, logdir)
  expect_equal(tracks_of(page, "loss"), list(1:3, 10 * 1:3))
  is_inked <- "((canvas, { scales }) => canvas.getContext('2d')
    .getImageData(scales.x(%s) - 2, scales.y(%s) - 2, 5, 5).data
    .some((value, i, all) => i %% 4 === 0 && Math.abs(value - all[i + 2]) > 80)
  )(one('canvas'), shown('loss'))"
  expect_clean_page(page)
  expect_true(page$run(is_inked, 0.5, 15))
  expect_false(page$run(is_inked, 0.5, 25))

  # The checks above can fail: the page's own policy refuses this, and says so.
  page$run("fetch('data:,').catch(() => 0) && 0")
  expect_match(page$problems, "Content Security Policy", all = FALSE)
})

test_that("smoothing, thinning and restarts give the numbers of plot(), in both forms", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (tag in c("short", "long")) {
    size <- c(long = 20000, short = 100)[[tag]]
    for (steps in list(seq_len(size), seq(0.6 * size, 0.9 * size))) {
      if (steps[[1]] > 1) resume_logdir(steps[[1]])
      values <- replace(rexp(length(steps)), 7, NaN)
      log_history(setNames(data.frame(steps, values), c("step", tag)))
    }
  }
  plotted <- function(tag, weight) {
    scalars <- read_scalars(logdir, tags = tag, purge = TRUE)
    scalars_figure(scalars, figure_options(weight))$lines
  }
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form)
    drawn <- function(tag) {
      points <- data.frame(x = tracks_of(page, tag, "x")[[1]], y = tracks_of(page, tag)[[1]])
      points[!is.nan(points$y), ]
    }
    for (tag in c("long", "short")) {
      expect_equal(as.list(drawn(tag)), as.list(plotted(tag, 0)[c("x", "y")]), tolerance = 1e-15)
    }
    expect_match(notes_of(page, "long"), "18,000 points, thinned to")
    set_control(page, "#smoothing", if (form == "live") "{ value: 0.9 }" else "{ value: 2 }")
    for (tag in c("long", "short")) {
      expected <- plotted(tag, 0.9)
      expect_equal(drawn(tag)$y, expected$y[match(drawn(tag)$x, expected$x)], tolerance = 1e-7)
    }
    expect_clean_page(page)
  }
})

test_that("the page smooths and finds outliers as R does, for any numbers", {
  withr::local_seed(1)
  page <- open_logdir(chromium, fixture("hparams"))
  for (size in c(1, 4, 5, 6, 21, 200)) {
    values <- replace(rcauchy(size), runif(size) < 0.1, NaN)
    weight <- runif(1)
    code <- sprintf("[%s]", toString(sprintf("%.17g", values)))
    call <- function(call) as.double(page$run("use('numbers').then((x) => x.%s.map(String))", call))
    expect_equal(call(sprintf("inlierRange(%s)", code)), inlier_range(values))
    expect_equal(
      call(sprintf("smooth(%s, %.17g)", code, weight)), smooth_values(rep(1L, size), values, weight)
    )
  }
})

test_that("main metrics come first, groups fold, and a search finds any tag", {
  logdir <- local_test_logdir()
  gradients <- setNames(as.list(1:100), paste0("gradient/layer", 1:100))
  log_event(fit = c(gradients, list(lr = 1, loss = 1, accuracy = 1)))
  page <- open_logdir(chromium, logdir)
  expect_equal(texts(page, "h3"), c("loss", "accuracy", "lr"))
  page$run("press('gradient100')")
  expect_length(texts(page, "h3"), 103)
  expect_lt(page$run("all('canvas').length"), 12)
  page$run("press('gradient100')")
  set_control(page, "#search", "{ value: 'LAYER10 grad' }")
  expect_equal(texts(page, "h3"), c("gradient/layer10", "gradient/layer100"))
  set_control(page, "#search", "{ value: 'absent' }")
  expect_equal(texts(page, "#panel"), 'No tag matches "absent".')
})

test_that("a flat drag zooms x with y fitted, and the zoom survives other changes", {
  logdir <- local_test_logdir()
  for (run in c("a", "b")) log_history(data.frame(step = 1:100, loss = 100:1), run = run)
  page <- open_logdir(chromium, logdir)
  drag(page, "loss", c(20, 10), c(40, 13))
  expect_equal(x_range(page, "loss"), c(20, 40), tolerance = 0.02)
  expect_equal(y_range(page, "loss"), c(60, 82), tolerance = 0.02)
  zoomed <- x_range(page, "loss")
  set_control(page, "#smoothing", "{ value: 0.5 }")
  click(page, "#runs input")
  click(page, "#log")
  expect_equal(x_range(page, "loss"), zoomed)

  drag(page, "loss", c(25, 75), c(35, 65))
  expect_equal(y_range(page, "loss"), c(65, 75), tolerance = 0.01)
  page$run("press('Zoom out')")
  expect_gt(diff(x_range(page, "loss")), 99)
})

test_that("the nearest real curve comes first, with its value rounded for reading", {
  logdir <- local_test_logdir()
  for (i in 1:40) {
    loss <- if (i <= 20) NaN else i + 0.123456789
    log_history(data.frame(step = 1:3, loss = loss), run = paste0("run", i))
  }
  page <- open_logdir(chromium, logdir)
  use_mouse(page, "loss", "mouseMoved", c(2, 34))
  cells <- texts(page, "#tooltip td")
  expect_equal(cells[1:3], c("run34", "2", "34.1235"))
  expect_equal(sum(cells == "NaN"), 2)
})

test_that("outliers can be left off the scale, and a chart enlarges and marks its best point", {
  logdir <- local_test_logdir()
  loss <- replace(abs(1:100 - 70), 50, 1e9)
  log_history(data.frame(step = 1:100, loss, other_loss = matrix(1, 100, 5)))
  page <- open_logdir(chromium, logdir)
  expect_gt(y_range(page, "loss")[[2]], 1e9)
  click(page, "#inliers")
  expect_lt(y_range(page, "loss")[[2]], 75)
  expect_match(notes_of(page, "loss"), "Off the scale: 1 outlier")

  expect_equal(ring_of(page, "loss"), c(70, 0))
  page$run("press('Take the highest as best')")
  expect_equal(ring_of(page, "loss"), c(50, 1e9))

  size <- function() page$run("[one('canvas').clientWidth, one('canvas').clientHeight]")
  before <- size()
  click(page, ".enlarge")
  expect_true(all(size() > 1.8 * before))
})

test_that("trainings are curves of their own, and only what is wrong is a problem", {
  logdir <- local_test_logdir()
  for (k in c(1, 3)) for (step in 1:20) log_event(loss = k / step, step = step)
  resume_logdir(11)
  for (step in 11:12) log_event(loss = 0.25, step = step)
  for (epoch in 1:2) {
    for (step in 1:3) log_event(other = list(batch = 1), step = step)
    log_event(other = list(mean = 1), step = epoch)
  }
  writeLines(strrep("not an event file", 9), file.path(logdir, "x.tfevents"))
  for (form in c("report", "live")) {
    page <- suppressWarnings(open_logdir(chromium, logdir, form))
    expect_setequal(tracks_of(page, "loss"), list(1 / 1:20, c(3 / 1:10, 0.25, 0.25)))
    expect_match(notes_of(page, "loss"), "Lowest: 0.05 at step 20, in [(]top level[)][.]")
    await_page(page, "one('#tab-problems').textContent === 'Problems2'")
    click(page, "#tab-problems")
    expect_match(texts(page, "#problems"), 'The step of "batch" starts over.*files is damaged')
    expect_contains(texts(page, "#problems code"), c("step", "check_logdir()"))
    expect_no_match(texts(page, "#problems"), "byte|loader")
  }
})

test_that("a measure is drawn across layers in the model's order, and buries nothing", {
  logdir <- local_test_logdir()
  layers <- c("stem", "body.10", "body.2", "loss_head")
  for (step in 1:3) {
    norms <- setNames(as.list(step * 10^-(1:4)), paste0("gradient_norm/", layers))
    log_event(fit = list(layers = norms, train = list(lr = 1)), step = step)
  }
  page <- open_logdir(chromium, logdir)
  expect_equal(texts(page, "h3"), "lr")
  click(page, "#tab-layers")
  expect_equal(page$run("figure('gradient_norm').y.ticks.map((x) => x.label)"), layers)
  use_mouse(page, "gradient_norm", "mouseMoved", c(2, -2))
  expect_equal(texts(page, "#tooltip td"), c("body.2", "2", "0.002"))
  expect_gt(page$run("figure('gradient_norm').layers.length"), 6)
  expect_clean_page(page)
})

test_that("the choices are in the address, so that Reload and Back work", {
  logdir <- local_test_logdir()
  for (step in 1:9) log_event(a = list(loss = step), b = list(loss = 10 * step), step = step)
  address <- local_page_address(logdir)
  page <- open_page(chromium, address)
  click(page, "#runs input")
  drag(page, "loss", c(2, 50), c(6, 50))
  click(page, "#log")

  again <- open_page(chromium, address, page$run("location.hash.slice(1)"))
  expect_equal(tracks_of(again, "loss"), list(10 * 1:9))
  expect_equal(x_range(again, "loss"), x_range(page, "loss"))
  expect_true(again$run("one('#log').checked && figure('loss').y.isLog"))

  page$run("history.go(-3)")
  await_page(page, "location.hash === ''")
  expect_equal(page$run("all('#runs input, #log').map((x) => x.checked)"), c(TRUE, TRUE, FALSE))
  expect_length(tracks_of(page, "loss"), 2)

  broken <- open_page(chromium, address, 'runs=3&zoom=[["step:loss","a"]]&smoothing=7&search={')
  expect_equal(tracks_of(broken, "loss"), list(1:9, 10 * 1:9))
  expect_clean_page(broken)
})

test_that("a chart is saved as a picture with title and legend, and as CSV that stays text", {
  logdir <- local_test_logdir()
  tag <- '=HYPERLINK("a,b")'
  for (step in 1:3) log_event(`@run` = list(summary_scalar(-step / 3, tag = tag)), step = step)
  page <- open_logdir(chromium, logdir)
  table <- utils::read.csv(download(page, tag, "CSV"))
  expect_equal(unique(table[c("run", "tag")]), data.frame(run = "'@run", tag = paste0("'", tag)))
  expect_equal(table$value, read_scalars(logdir)$value, tolerance = 1e-15)

  page$run("((pen, fill) => pen.fillText = function (...all) {
    (window.written ??= []).push(all[0]); fill.apply(this, all);
  })(CanvasRenderingContext2D.prototype, CanvasRenderingContext2D.prototype.fillText)")
  set_control(page, "#smoothing", "{ value: 0.5 }")
  picture <- .Call(ffi_decode_png, read_bytes(download(page, tag, "PNG")))
  expect_contains(page$run("written"), c(tag, "@run", "Step", "Smoothed with a weight of 0.5."))
  expect_gt(sum(picture[150:900, , 3] - picture[150:900, , 1] > 0.4), 1000)
})

test_that("it follows the colour scheme, works by keyboard, and fits the Viewer", {
  logdir <- local_test_logdir()
  run <- strrep("long-name-", 9)
  for (tag in paste0("loss", 1:9)) {
    log_history(setNames(data.frame(1:9, 9:1), c("step", tag)), run = run)
  }
  page <- open_logdir(chromium, logdir, width = 500, height = 600)
  colours <- "[getComputedStyle(one('#page')).backgroundColor,
    figure('loss1').legend[0].colour]"
  light <- page$run(colours)
  scheme <- list(list(name = "prefers-color-scheme", value = "dark"))
  page$session$Emulation$setEmulatedMedia(features = scheme)
  expect_true(all(page$run(colours) != light))

  for (i in 1:20) if (!page$run("document.activeElement.matches('.chart')")) press_keys(page, "Tab")
  press_keys(page, "Home", "ArrowRight")
  expect_equal(texts(page, "#tooltip td")[2:3], c("2", "8"))
  is_in_window <- "(({ left, top, right, bottom }) =>
    left >= 0 && top >= 0 && right > left && right <= 500 && bottom <= 600
  )(one('%s').getBoundingClientRect())"
  for (key in c("Home", "End")) {
    press_keys(page, key)
    expect_true(page$run(is_in_window, "#tooltip"))
  }
  press_keys(page, "+")
  expect_lt(diff(x_range(page, "loss1")), 5)

  page$run("one('main').scrollTop = 1500")
  expect_true(page$run(is_in_window, "#smoothing"))
  expect_true(page$run("one('main').scrollWidth <= 500"))
  expect_null(texts(page, "#runs"))
  page$run("one('#show-runs').focus()")
  press_keys(page, "Enter")
  expect_equal(texts(page, "#runs"), run)
})

test_that("any values can be drawn on either axis", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  pool <- c(NaN, Inf, -Inf, 0, -1, 1, 1 + 1e-7, 1e-45, 1e-30, 3e38, -3e38)
  for (tag in paste0("t", 1:24)) {
    values <- sample(pool, sample(3, 1))
    first <- sample(c(-5, 0, 2^53 - 9), 1)
    for (i in seq_along(values)) log_event(!!tag := values[[i]], step = first + i)
  }
  for (data in list(double(), 0, c(-1e308, 1e308), c(0, 1e-300))) {
    log_event(summary_histogram(data, tag = paste("h", toString(data))), step = 1)
  }
  page <- open_logdir(chromium, logdir, width = 2000, height = 2400)
  sound <- "all('.chart').map((x) => chartOf.get(x).shown.figure)
    .filter(({ x, y }) => [x, y].every(({ range: [a, b] }) => a < b && isFinite(a) && isFinite(b)))
    .length"
  expect_equal(page$run(sound), 24)
  page$run("use('state').then((x) => x.change({ log: true, smoothing: 0.5, elapsed: true }))")
  expect_equal(page$run(sound), 24)
  click(page, "#tab-histogram")
  expect_equal(page$run(sound), 4)
  click(page, "#bands")
  expect_equal(page$run(sound), 4)
  expect_clean_page(page)
})

test_that("the axis holds a smoothed curve that lags behind the values", {
  logdir <- local_test_logdir()
  log_history(data.frame(step = 1:50, loss = 1 / (1:50)^2))
  page <- open_logdir(chromium, logdir, state = 'smoothing=0.9&zoom=[["step:loss",[30,40]]]')
  expect_gt(y_range(page, "loss")[[2]], tracks_of(page, "loss")[[1]][[30]])
})

test_that("a heat map shows up tiny values and zeros, and names the cell under the pointer", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  norms <- matrix(runif(600 * 240, 0.03, 0.09), 600)
  norms[, 1:2] <- rep(c(3e-8, 0), each = 600)
  colnames(norms) <- sprintf("gradient_norm/encoder.layers.%d.linear2.weight", 1:240)
  dead <- data.frame(step = 1:600, "dead/a" = 0.06, "dead/b" = 0.01, check.names = FALSE)
  log_history(cbind(dead, norms), run = "layers")
  page <- open_logdir(chromium, logdir, state = 'tab="layers"', height = 1600)
  for (row in c(17, 100, 201)) {
    use_mouse(page, "gradient_norm", "mouseMoved", c(2 * row, 1 - row))
    expect_match(texts(page, "#tooltip td")[[1]], sprintf("layers.%d.", row), fixed = TRUE)
  }
  colours_of <- function(title, rows) {
    page$run(
      "figure('%s').layers.filter(({ y }) => y.some((top) => %s)).map((x) => x.colour)",
      title, paste("1.5 - top", rows)
    )
  }
  rest <- colours_of("gradient_norm", "> 2")
  expect_gt(length(rest), 20)
  special <- c(colours_of("gradient_norm", "== 1"), colours_of("gradient_norm", "== 2"))
  expect_length(setdiff(special, rest), 2)
  label <- page$run("figure('gradient_norm').y.ticks[2].label")
  expect_equal(label, "\u2026layers.15.linear2.weight")
  expect_equal(page$run("figure('dead').colourBar.labels"), c("0", "0.5", "1"))
  set_control(page, "#search", "{ value: 'norm .17.' }")
  expect_equal(texts(page, "h3"), "gradient_norm")
  expect_length(tracks_of(page, "gradient_norm"), 1)
})

test_that("a long drag of a slider stays within Safari's limit on changes of the address", {
  logdir <- local_test_logdir()
  log_event(loss = 1)
  page <- open_logdir(chromium, logdir)
  page$run("((replace) => history.replaceState = (...all) => {
    window.writes = (window.writes ?? 0) + 1; replace(...all);
  })(history.replaceState.bind(history)) && 0")
  page$run("{ 0: Array.from({ length: 198 }, (_, i) =>
    set(one('#smoothing'), { value: (i % 99 + 1) / 100 })) }")
  await_page(page, "location.hash === '#smoothing=0.99'")
  expect_lt(page$run("writes"), 50)
})

test_that("a tap shows a tooltip, and legends keep all that tells runs apart", {
  logdir <- local_test_logdir()
  runs <- sprintf("optimizer=%1$s-with-a-long-name,seed=%2$d,schedule=%1$s-and-%1$s", "adam", 1:2)
  for (run in c(runs, "baseline")) log_history(data.frame(step = 1:3, loss = 1:3), run = run)
  page <- open_logdir(chromium, logdir)
  expect_equal(texts(page, ".legend > .key"), c("baseline", runs))
  at <- page$run("(({ x, y }) => ({ x: x + 99, y: y + 99 }))(
    one('.chart').getBoundingClientRect())")
  page$session$Input$dispatchTouchEvent("touchStart", list(as.list(at)))
  page$session$Input$dispatchTouchEvent("touchEnd", list())
  expect_contains(texts(page, "#tooltip td"), runs)
})

test_that("a reader can put tags together, use one as x, and pin the chart", {
  logdir <- local_test_logdir()
  for (step in 1:4) {
    if (step > 1) log_event(fit = list(train = list(epoch = 10 * (step %/% 2))), step = step)
    log_event(fit = list(valid = list(loss = step, rate = -step)), step = step)
  }
  address <- local_page_address(logdir)
  page <- open_page(chromium, address)
  page$run("press('Pin', card('rate'))")
  page$run("press('Edit tags and x axis', card('rate'))")
  set_control(page, "[aria-label='Add a tag']", "{ value: 'loss' }")
  expect_equal(tracks_of(page, "rate, loss"), list(1:4, -(1:4)))
  expect_length(unique(page$run("figure('rate, loss').legend.map((x) => x.colour)")), 2)
  set_control(page, "[aria-label='X axis']", "{ value: 'epoch' }")

  again <- open_page(chromium, address, page$run("location.hash.slice(1)"))
  expect_equal(texts(again, "h3"), c("rate, loss", "loss", "epoch"))
  expect_equal(tracks_of(again, "rate, loss", "x"), rep(list(c(10, 10, 20)), 2))
  expect_match(notes_of(again, "rate, loss"), "Left out: 2 points with no epoch")
  page$run("press('loss \\u00d7')")
  page$run("press('Pin', card('rate'))")
  expect_equal(texts(page, "h3"), c("loss", "epoch", "rate"))
  expect_clean_page(page)
})

test_that("the charts of a layout come first, with their bands, in both forms", {
  logdir <- local_test_logdir()
  log_layout(Mine = list(both = chart_lines(c("a", "b")), range = chart_band("a", "low", "high")))
  for (i in 1:2) log_event(a = i, ab = 0, b = 2 * i, low = i - 1, high = i + 3, step = i)
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form)
    expect_equal(texts(page, "h3")[1:2], c("both", "range"))
    expect_equal(tracks_of(page, "both"), list(1:2, c(2, 4)))
    expect_equal(page$run("figure('both').legend.map((x) => x.label)"), c("a", "b"))
    expect_equal(tracks_of(page, "range", "lower"), list(0:1))
    expect_equal(tracks_of(page, "range", "upper"), list(4:5))
    expect_null(texts(page, "#notes p"))
    expect_clean_page(page)
  }
})

test_that("a smoothed curve stays on the chart when outliers are ignored, in any zoom", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  log_history(data.frame(step = 1:200, loss = replace(1 / (1:200)^2, 150, 1e9)))
  page <- open_logdir(chromium, logdir, state = "inliers=true")
  for (case in 1:12) {
    ends <- sample(180, 1) + c(0, sample(5:60, 1))
    page$run(
      "use('state').then((x) => x.change({ smoothing: %s, zoom: new Map([['step:loss', [%s]]]) }))",
      sample(c(0.6, 0.9, 0.99), 1), toString(ends)
    )
    smoothed <- tracks_of(page, "loss")[[1]][ends[[1]]:min(200, ends[[2]])]
    is_shown <- findInterval(smoothed, y_range(page, "loss")) == 1
    expect_true(if (ends[[2]] < 150) all(is_shown) else any(is_shown))
  }
})

test_that("a resume is marked, and the points that it replaced are counted or faded", {
  logdir <- local_test_logdir()
  log_history(data.frame(step = 1:20, loss = 20:1), run = "train")
  log_history(data.frame(step = c(10, 20), loss = 9), run = "valid")
  resume_logdir(16)
  log_history(data.frame(step = 16:30, loss = 2), run = "train")
  log_history(data.frame(step = c(20, 30), loss = 3), run = "valid")
  page <- open_logdir(chromium, logdir)
  expect_equal(marks_of(page, "loss", "diamond"), c(16, 2, 20, 3))
  expect_match(notes_of(page, "loss"), "Resumed at step 16. Replaced .*: 6 points")

  undeclared <- local_test_logdir()
  for (steps in list(1:80, 61:100)) log_history(data.frame(step = steps, loss = 1))
  page <- open_logdir(chromium, undeclared)
  opacities <- "figure('loss').layers.filter((x) => x.shape === 'line').map((x) => x.opacity)"
  expect_setequal(page$run(opacities), c(1, 0.35))
  expect_equal(marks_of(page, "loss", "diamond"), c(61, 1))
  expect_match(notes_of(page, "loss"), "Resumed at step 61. The points that it overtook are faded")
})

test_that("the runs of a training share one clock", {
  logdir <- local_test_logdir()
  for (start in c(1e9, 2e9)) {
    for (step in 1:4) {
      runs <- list(train = list(loss = 1), valid = list(loss = 2))[c(TRUE, step %% 2 == 0)]
      log_event(!!paste0("at", start / 1e9) := runs, step = step, .wall_time = start + 10 * step)
    }
  }
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form, "elapsed=true")
    expect_equal(tracks_of(page, "loss", "x"), rep(list(10 * 0:3, c(10, 30)), 2))
  }
})

test_that("a few runs that are picked from many have colours of their own", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  log_event(!!!setNames(rep(list(list(loss = 1)), 200), paste0("run", 1:200)))
  page <- open_logdir(chromium, logdir)
  colours <- function() page$run("figure('loss').legend.map((x) => x.colour)")
  palette <- colours()[1:10]
  for (count in c(2, 5, 10)) {
    picked <- sort(c(3, 147, sample(4:146, count - 2)))
    set_control(page, "#filter", "{ value: '' }")
    click(page, "#no-runs")
    filter <- paste0('"run', picked, '"', collapse = " | ")
    set_control(page, "#filter", sprintf("{ value: '%s' }", filter))
    expect_equal(texts(page, "#runs label"), paste0("run", picked))
    click(page, "#all-runs")
    expect_length(intersect(colours(), palette), count)
    expect_equal(colours()[[1]], palette[[3]])
  }
  set_control(page, "#filter", "{ value: '0' }")
  click(page, "#all-runs")
  expect_gt(length(colours()), 30)
  expect_equal(anyDuplicated(colours()), 0)
})

test_that("the legend opens and switches curves, a zoom moves along, and the focus stays", {
  logdir <- local_test_logdir()
  for (i in 1:9) log_history(data.frame(step = 1:100, loss = i, a = 1), run = paste0("run", i))
  page <- open_logdir(chromium, logdir)
  use_button <- function(text) {
    page$run("all('button', card('loss')).find((x) => x.textContent === '%s').focus()", text)
    press_keys(page, "Enter")
    expect_true(page$run("card('loss').contains(document.activeElement)"))
  }
  use_button("and 5 more")
  use_button("run9")
  expect_length(tracks_of(page, "loss"), 8)
  expect_lt(y_range(page, "loss")[[2]], 9)
  use_button("run9")
  expect_length(tracks_of(page, "loss"), 9)

  drag(page, "loss", c(20, 5), c(40, 5))
  drag(page, "loss", c(35, 5), c(25, 5), modifiers = 8) # with Shift
  expect_equal(x_range(page, "loss"), c(30, 50), tolerance = 0.25)
  before <- x_range(page, "loss")
  press_keys(page, "PageDown")
  expect_equal(x_range(page, "loss"), before + diff(before) / 2)
  for (text in c("Zoom out", "Pin", "Pin", "Enlarge", "More", "Edit tags and x axis", "Done")) {
    use_button(text)
  }
  expect_clean_page(page)
})

test_that("what only TensorBoard shows is named, with how to open it", {
  logdir <- local_test_logdir()
  log_graph(data.frame(name = c("x", "y"), op = "Add", inputs = c("", "x")))
  log_embedding(diag(2), tag = "words")
  expect_no_message(page <- open_logdir(chromium, logdir))
  expect_match(texts(page, "#notes"), '^To see .*launch_tensorboard.*graph of.*Embeddings: "words"')
  log_event(cube = summary_mesh(diag(3)))
  expect_match(texts(open_logdir(chromium, logdir, "live"), "#notes"), 'words.*Meshes: "cube",')
})

test_that("a metric's training and validation tags share a chart", {
  tags <- c("train.loss", "valid.loss", "acc", "val_acc", "Err/train", "Err/test", "test_f1")
  expect_equal(without_phases(tags), c(rep(c("loss", "acc", "Err"), each = 2), "test_f1"))
  others <- c("interval_loss", "interloss", "std_dev", "std", "train", "val_")
  expect_equal(without_phases(others), others)

  logdir <- local_test_logdir()
  for (step in 1:2) log_event(loss = step, val_loss = 3 * step, step = step)
  page <- open_logdir(chromium, logdir)
  expect_equal(texts(page, "h3, .legend > .key"), c("loss", "loss", "val_loss"))
  expect_equal(page$run("figure('loss').legend.map((x) => Boolean(x.dash))"), c(FALSE, TRUE))
  expect_match(notes_of(page, "loss"), "Lowest: 3 at step 1, in val_loss")
})

test_that("a chart keeps its size if it is drawn while its room changes for a moment", {
  logdir <- local_test_logdir()
  log_history(data.frame(step = 1:5, loss = 5:1))
  page <- open_logdir(chromium, logdir)
  before <- pictures(page)
  page$run("((chart, filler) => {
    filler.style.height = '9000px';
    one('main').append(filler);
    chart.show(chart.figure);
    filler.remove();
  })(chartOf.get(one('.chart')), document.createElement('div'))")
  expect_true(identical(pictures(page), before))
  page$run("((chart, { style }) => {
    style.marginRight = '200px';
    chart.show(chart.figure);
    style.marginRight = '';
  })(chartOf.get(one('.chart')), one('main'))")
  expect_true(identical(pictures(page), before))
})

test_that("no label of the x axis is cut off at the edge of its chart", {
  logdir <- local_test_logdir()
  log_history(data.frame(step = c(0, 2e9), loss = 2:1))
  page <- open_logdir(chromium, logdir)
  ink_at_edges <- "((chart, range) => {
    chart.show({ ...chart.figure, x: { range, isWhole: true } });
    const canvas = one('canvas');
    const column = (x) => canvas.getContext('2d').getImageData(x, 0, 1, canvas.height).data;
    return [0, 1, canvas.width - 2, canvas.width - 1].some((x) => column(x).some(Boolean));
  })(chartOf.get(one('.chart')), [%.0f, %.0f])"
  for (last in c(50, 50010, 1234510, 1234567810)) {
    expect_false(page$run(ink_at_edges, last - 5, last), label = paste("Ink at", last))
  }
})
