skip_without_report()
chromium <- local_browser()

test_that("each kind has a slider over its steps, in both forms", {
  logdir <- local_test_logdir()
  for (step in 1:5) {
    log_event(
      batch = summary_image(array(0, c(4, 2, step, 1))), note = paste("at", step),
      sound = summary_audio(double(800 * step), sample_rate = 8000),
      pr = summary_pr_curve(rep(c(TRUE, FALSE), c(1, step)), rep(0.5, step + 1)), step = 10 * step
    )
  }
  shows <- list(
    image = "one('img').naturalWidth", text = "Number(one('.prose').textContent.slice(3))",
    audio = "Math.round(10 * one('audio').duration)",
    pr_curve = "Math.round(1 / figure('pr').tracks[0].y[0] - 1)"
  )
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form)
    for (kind in names(shows)) {
      click(page, paste0("#tab-", kind))
      await_page(page, "%s === 5", shows[[kind]])
      set_control(page, ".steps input", "{ value: 1 }")
      await_page(page, "%s === 2", shows[[kind]])
      expect_equal(texts(page, ".steps output"), "step 20")
    }
    click(page, "#tab-image")
    expect_equal(page$run("new Set(all('img').map((x) => x.offsetTop)).size"), 2)
    expect_gt(page$run("one('img').height"), 100)
    expect_clean_page(page)
  }
})

test_that("each of several values at one step can be seen, also after a reload", {
  logdir <- local_test_logdir()
  for (step in 1:2) for (i in 1:3) log_event(note = paste(step, i), step = step)
  for (form in c("report", "live")) {
    address <- local_page_address(logdir, form)
    page <- open_page(chromium, address)
    for (at in 0:4) {
      set_control(page, ".steps input", sprintf("{ value: %d }", at))
      await_page(page, "one('.prose').textContent.trim() === '%d %d'", at %/% 3 + 1, at %% 3 + 1)
    }
    page <- open_page(chromium, address, page$run("location.hash.slice(1)"))
    await_page(page, "one('.prose')?.textContent.trim() === '2 2'")
    expect_equal(texts(page, ".steps output"), "step 2 (2 of 3)")
  }
})

test_that("a report holds the ends and what its budget allows between, and says so", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  noise <- summary_image(array(runif(3 * 400^2), c(1, 400, 400, 3))) # 480 kB
  for (step in 1:50) log_event(noise = noise, step = step)
  path <- local_page_address(logdir)
  steps <- unpack_numbers(report_json(path)$media$series[[1]]$steps)
  expect_equal(steps, round(seq(1, 50, length.out = 20)))
  expect_match(notes_of(open_page(chromium, path), "noise"), "20 of 50 steps.* 10 MB")
})

test_that("Markdown is rendered, but HTML stays text and nothing is loaded", {
  logdir <- local_test_logdir()
  cells <- c("a|b", "_c_ *d*", "<br> &lt;", "back\\", "two\nlines")
  log_event(frame = data.frame(name = cells), note = summary_text(c(
    "# Title", "", "**bold** <i>html</i> `a <br> b` <https://example.org/a>",
    "[web](http://example.org) [script](javascript:alert(1)) [file](/etc/passwd)",
    "![picture](https://example.org/a.png)", "", "<script>window.ran = 1</script>"
  )))
  page <- open_logdir(chromium, logdir)
  expect_equal(page$run("all('.prose td').map((x) => x.innerText)"), cells)
  expect_equal(texts(page, ".prose :is(h1, strong, code, i, img)"), c("Title", "bold", "a <br> b"))
  expect_equal(page$run("all('.prose a').map((x) => x.href)"), c(
    "https://example.org/a", "http://example.org/"
  ))
  expect_match(texts(page, ".prose")[[2]], "<i>html</i>.*not loaded: picture.*<script>window")
  expect_clean_page(page)
})

test_that("names never become markup", {
  attack <- "</script><img src=x onerror=\"window.ran=1\"><!-- {a|b} {c} &amp; \u2028 \\u003c"
  name <- gsub(if (is_windows()) '[/\\\\<>"|]' else "[/\\\\]", "_", attack)
  logdir <- file.path(local_test_logdir(), name)
  local_logdir(file.path(logdir, name))
  log_hparams(!!attack := attack)
  log_event(
    summary_scalar(1, tag = attack), summary_text("a", tag = paste(attack, 1)),
    summary_histogram(1:9, tag = paste(attack, 2)),
    summary_pr_curve(c(TRUE, FALSE), c(0.9, 0.2), tag = paste(attack, 3))
  )
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form)
    expect_equal(texts(page, "h1, #runs label"), c(name, name))
    titles <- lapply(c("scalar", "text", "histogram", "pr_curve"), function(kind) {
      click(page, paste0("#tab-", kind))
      texts(page, "h3")
    })
    expect_equal(unlist(titles), c(attack, paste(attack, 1:3)))
    click(page, "#tab-trials")
    expect_contains(texts(page, "#trials :is(td, th, .name)"), c(name, attack))
    expect_equal(page$run("[document.images.length, Number('ran' in window)]"), c(0, 0))
    expect_clean_page(page)
  }
})

test_that("histograms of runs share an axis, keep their own buckets, and lose no blow-up", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  for (step in 1:3000) {
    log_event(
      narrow = list(w = summary_histogram(c(-0.1, runif(9, -0.1, 0.1), 0.1), buckets = 4)),
      wide = list(w = summary_histogram(c(-1, 0, 1) * if (step == 1234) 1000 else 1, buckets = 4)),
      step = step
    )
  }
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form)
    expect_equal(page$run("figure('w').x.range"), c(-1.1, 1.1))
    middles <- lapply(c(0.1, 1, 1000), `*`, c(-3, -1, 1, 3) / 4)
    expect_equal(unique(tracks_of(page, "w", "x")), middles)
    expect_match(notes_of(page, "w"), "Off the scale: step 1,234, from -1000 to 1000")
    click(page, "#bands")
    highest <- tracks_of(page, "w", "upper")[[2]]
    expect_equal(tracks_of(page, "w", "x")[[2]][highest > 1], 1234)
    expect_clean_page(page)
  }
})

test_that("the tooltip of a PR curve is of the point under the pointer", {
  logdir <- local_test_logdir()
  log_event(pr = summary_pr_curve(rep(c(TRUE, FALSE), c(4, 7)), c(7:10, 0:6) / 10))
  page <- open_logdir(chromium, logdir)
  precision_at <- function(point) {
    use_mouse(page, "pr", "mouseMoved", point)
    utils::tail(texts(page, "#tooltip td"), 1)
  }
  expect_equal(precision_at(c(1, 0.99)), "1")
  expect_equal(precision_at(c(1, 0.3)), "0.3636")
})

test_that("a tensor that claims far more than it stores is refused, with a word on why", {
  logdir <- local_test_logdir()
  expanding <- function(plugin, dtype, shape, element) {
    new_summary(plugin, NULL, NA, payload = pb_tensor(dtype, shape, element))
  }
  one <- pb_float(5, 1)
  log_event(
    histogram = expanding("histograms", 1, c(3e7, 3), one),
    pr_curve = expanding("pr_curves", 1, c(6, 1.6e7), one),
    text = expanding("text", 7, c(5000, 5000), pb_bytes(8, charToRaw("a")))
  )
  expect_warning(report <- local_page_address(logdir), class = "tfevents_warning_damage")
  expect_lt(file.size(report), 2e6)
  for (address in c(report, local_page_address(logdir, "live"))) {
    page <- open_page(chromium, address)
    for (kind in c("histogram", "pr_curve", "text")) {
      click(page, paste0("#tab-", kind))
      expect_match(texts(page, ".card"), "stores one value, and claims to hold [0-9]{2},000,000")
    }
  }
})

test_that("every tab works on the files of other writers", {
  for (writer in c("torch", "tensorflow", "r-package")) {
    page <- open_logdir(chromium, fixture(writer))
    tabs <- page$run("all('#tabs button').map((x) => x.id)")
    kinds <- c("scalar", "histogram", "image", "audio", "text")
    expect_contains(tabs, paste0("tab-", c(kinds, if (writer == "torch") c("pr_curve", "trials"))))
    for (tab in setdiff(tabs, "tab-problems")) {
      click(page, paste0("#", tab))
      await_page(page, "all('audio, img').every((x) => x.duration > 0 || x.naturalWidth > 0)")
      expect_gt(page$run("all('.card :is(canvas, img, audio, .prose)').length"), 0)
      expect_clean_page(page)
    }
  }
})

test_that("a histogram with PyTorch's default buckets is the bell that plot() draws", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  edges <- 1e-12 * 1.1^(0:306)
  edges <- c(-rev(edges), 0, edges)
  log_event(w = summary_histogram(hist(c(rnorm(10000), 1e-9), edges, plot = FALSE)))
  page <- open_logdir(chromium, logdir)
  heights <- tracks_of(page, "w")[[1]]
  heights <- (heights - min(heights)) / diff(range(heights))
  expect_equal(heights, dnorm(tracks_of(page, "w", "x")[[1]]) / dnorm(0), tolerance = 0.15)
  plotted <- histograms_figure(read_histograms(logdir), figure_options(), "ridge", "x")$lines$x
  expect_equal(tracks_of(page, "w", "x")[[1]], plotted[2:31])
})

test_that("a watched model's weights and gradients have charts of their own", {
  logdir <- local_test_logdir()
  histogram <- list(fc.weight = summary_histogram(1:9))
  log_event(fit = list(weights = histogram, gradients = histogram))
  page <- open_logdir(chromium, logdir)
  expect_equal(texts(page, "h3"), c("gradients/fc.weight", "weights/fc.weight"))
})

test_that("formulas keep their tildes", {
  logdir <- local_test_logdir()
  text <- "mpg~wt vs mpg~hp"
  log_event(note = text, table = data.frame(text))
  expect_equal(texts(open_logdir(chromium, logdir), ".prose :is(p, td)"), c(text, text))
})

test_that("a tag's images stay on one step in runs of any length, and fit the window", {
  logdir <- local_test_logdir()
  clear <- function(step) list(clear = summary_image(array(0, c(1, 1200, 100 * step, 4))))
  for (step in 1:4) {
    log_event(!!!list(a = clear(step), b = clear(step))[c(step < 3, TRUE)], step = step)
  }
  page <- open_logdir(chromium, logdir, height = 700, width = 1100)
  widths <- function() page$run("all('img').map((x) => x.naturalWidth)")
  expect_equal(widths(), c(200, 400))
  expect_match(notes_of(page, "clear"), "its step 2")
  set_control(page, ".steps input", "{ value: 1 }")
  expect_equal(texts(page, ".steps output"), rep("step 2", 2))
  expect_equal(widths(), c(200, 200))
  click(page, ".images")
  expect_gt(page$run("one('img').height"), 440)
  expect_lt(page$run("one('img').getBoundingClientRect().bottom"), 700)
  expect_equal(page$run("getComputedStyle(one('img')).backgroundColor"), "rgb(255, 255, 255)")
})

test_that("text has the full width and Python's lines, and each PR curve of a step is shown", {
  logdir <- local_test_logdir()
  log_event(a = "<pre>Net(\n  (fc): *Linear*\n)</pre>", b = "one<br/>two<BR />three", step = 1)
  for (i in 1:3) log_event(pr = summary_pr_curve(1:4 <= i, rep(0.5, 4)), step = 1)
  page <- open_logdir(chromium, logdir, state = 'tab="text"')
  lines <- page$run("all('.prose').map((x) => x.innerText.trim())")
  expect_equal(lines, c("Net(\n  (fc): *Linear*\n)", "one\ntwo\nthree"))
  expect_gt(page$run("one('.card').offsetWidth / one('main').offsetWidth"), 0.9)
  click(page, "#tab-pr_curve")
  for (i in 1:3) {
    set_control(page, ".steps input", sprintf("{ value: %d }", i - 1))
    expect_equal(tracks_of(page, "pr")[[1]][[1]], i / 4)
  }
})

test_that("a zoom into a heavy-tailed histogram shows its stored buckets", {
  withr::local_seed(1)
  logdir <- local_test_logdir()
  edges <- c(-rev(1.1^(-20:100)), 1.1^(-20:100))
  stored <- hist(rcauchy(5000), edges, plot = FALSE)
  log_event(w = summary_histogram(stored))
  for (form in c("report", "live")) {
    page <- open_logdir(chromium, logdir, form, 'zoom=[["ridges:w",[1.01,3]]]')
    inside <- which(edges[-1] >= 1.01 & edges[-length(edges)] <= 3)
    expect_equal(tracks_of(page, "w", "x")[[1]], stored$mids[inside])
    expect_equal(cor(tracks_of(page, "w")[[1]], stored$density[inside]), 1)
    expect_no_match(notes_of(page, "w"), "joined")
  }
  # From afar, the peak is still at zero.
  page <- open_logdir(chromium, logdir, state = 'zoom=[["ridges:w",[-3000,5000]]]')
  highest <- order(-tracks_of(page, "w")[[1]])[1:2]
  expect_lt(abs(mean(tracks_of(page, "w", "x")[[1]][highest])), 10)
  expect_match(notes_of(page, "w"), "joined")
})
