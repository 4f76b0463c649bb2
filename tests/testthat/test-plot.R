figure_of <- function(scalars, smoothing = 0, log = FALSE, x_axis = "step") {
  scalars_figure(scalars, figure_options(smoothing, log), x_axis)
}

plotters <- list(plot = plot, autoplot = function(...) {
  skip_if_not_installed("ggplot2", "3.4.0")
  print(ggplot2::autoplot(...))
})

test_that("a restarted run is one line, as TensorBoard serves it", {
  dump <- readLines(fixture("torch-resumed", "expected-rust.jsonl"))
  served <- served_scalars(parse_json_lines(dump))
  scalars <- read_scalars(fixture("torch-resumed"))
  lines <- expect_silent(figure_of(scalars))$lines
  expect_gt(nrow(read_scalars(fixture("torch-resumed"), purge = FALSE)), nrow(served))
  expect_equal(lines[c("x", "y")], data.frame(x = served$step, y = served$value))
})

test_that("what the axis cannot show breaks the line and is marked", {
  figure <- figure_of(scalars_table(c(NaN, 4, 3, Inf, 2, 0, -1, 5, 6)), log = TRUE)
  expect_equal(unname(split(figure$lines$y, figure$lines$piece)), list(c(4, 3), c(5, 6)))
  expect_equal(figure$dots$y, 2)
  expect_equal(figure$marks$x, c(1, 4, 6, 7))
  expect_equal(figure$marks$y, c(4, 3, 2, 2))
  expect_equal(as.character(figure$marks$kind), rep(names(mark_shapes)[1:2], each = 2))
})

test_that("smoothing is TensorBoard's, for each series apart", {
  values <- c(1, 5, 2, 8)
  average <- c(stats::filter(0.4 * values, 0.6, "recursive")) / (1 - 0.6^(1:4))
  scalars <- rbind(scalars_table(values), scalars_table(values, run = "b"))
  figure <- figure_of(scalars, smoothing = 0.6)
  expect_equal(figure$lines$y, rep(average, 2))
  expect_equal(figure$faint$y, rep(values, 2))
})

test_that("a long series keeps its spike and its NaN", {
  figure <- figure_of(scalars_table(replace(sin(1:1e5), c(777, 55555), c(50, NaN))))
  expect_lte(nrow(figure$lines), 6000)
  expect_equal(figure$lines$x[figure$lines$y == 50], 777)
  expect_equal(figure$marks$x, 55555)
})

test_that("a band is the standard deviation or the range", {
  scalars <- scalars_table(c(1, 2, 6), step = rep(1:2, each = 3), run = paste0("a", 1:3))
  summary <- summarise_runs(scalars, "(a)")
  edges <- function(band) unlist(run_summary_figure(summary, figure_options(), band)$bands[1, 4:5])
  expect_equal(edges("sd"), 3 + c(lower = -1, upper = 1) * sqrt(7))
  expect_equal(edges("range"), c(lower = 1, upper = 6))
})

test_that("plot() draws each run's line in its own colour, over the faint one", {
  scalars <- rbind(scalars_table(c(1, 4, 2)), scalars_table(c(8, 6), run = "b"))
  lines <- shapes_drawn(plot(scalars))$lines
  expect_equal(coordinates(lines), list(list(x = 1:3, y = c(1, 4, 2)), list(x = 1:2, y = c(8, 6))))
  expect_equal(gather(lines, "colour"), run_colours(2))

  lines <- shapes_drawn(plot(scalars[1:3, ], smoothing = 0.5))$lines
  expect_equal(lapply(lines, `[[`, "y"), list(c(1, 4, 2), c(1, 3, 17 / 7)))
  expect_equal(gather(lines, "colour"), c(adjustcolor(run_colours(1), 0.22), run_colours(1)))
})

test_that("plot() draws dots and marks, at their heights on a log axis", {
  shapes <- shapes_drawn(plot(scalars_table(c(10, 100, NaN, 1000)), log = TRUE))
  expect_equal(coordinates(shapes$lines), list(list(x = 1:2, y = 1:2)))
  in_panel <- utils::tail(shapes$points, 2) # the legend has one too
  expect_equal(coordinates(in_panel), list(list(x = 4, y = 3), list(x = 3, y = 2)))
})

test_that("plot() draws a band round the mean", {
  scalars <- scalars_table(c(1, 3, 2, 6), step = c(1, 1, 2, 2), run = c("a1", "a2"))
  shapes <- shapes_drawn(plot(summarise_runs(scalars, "(a)"), band = "range"))
  expect_equal(coordinates(shapes$polygons), list(list(x = c(1, 2, 2, 1), y = c(1, 2, 6, 3))))
  expect_equal(coordinates(shapes$lines), list(list(x = 1:2, y = c(2, 4))))
})

test_that("ticks are labelled briefly and truly", {
  expect_equal(tick_labels(c(0, 5e4, 1e5)), c("0", "50k", "100k"))
  expect_equal(tick_labels(c(0.8, 0.85, 0.9)), c("0.80", "0.85", "0.90"))
  expect_equal(tick_labels(c(0.01, 0.1, 1)), c("0.01", "0.1", "1"))
  expect_equal(tick_labels(c(1e-6, 1e-3)), c("1e-06", "1e-03"))
  withr::local_seed(1)
  for (i in 1:200) {
    ticks <- pretty(10^runif(1, -12, 12) * (rnorm(1) + c(0, 10^runif(1, -6, 1))))
    exponents <- sub("k", "e3", sub("M", "e6", sub("G", "e9", tick_labels(ticks))))
    expect_equal((as.double(exponents) - ticks) / diff(range(ticks)), 0 * ticks, tolerance = 1e-4)
  }
})

for (name in names(plotters)) {
  draw <- plotters[[name]]

  test_that(paste(name, "names 30 tags, and 50 runs"), {
    tags <- paste0("layer", 1:30)
    expect_contains(drawn(draw(scalars_grid("train", tags)))$text, c(tags, "train", "Step"))
    runs <- paste0("seed", 1:50)
    expect_contains(drawn(draw(scalars_grid(runs, "loss")))$text, runs)
    expect_match(drawn(draw(scalars_grid(1:70, "loss")))$text, "and 10 more", all = FALSE)
  })

  test_that(paste(name, "explains its marks and its axis"), {
    scalars <- scalars_table(c(1, 2, NaN, 0), wall_time = 1.8e9 + 3600 * 0:3)
    text <- drawn(draw(scalars, log = TRUE, x_axis = "elapsed"))$text
    expect_contains(text, c(names(mark_shapes)[1:2], "Elapsed time (hours)"))
    withr::local_timezone("UTC")
    expect_contains(drawn(draw(scalars, x_axis = "wall_time"))$text, c("Time", "10:00"))
  })

  test_that(paste(name, "draws any values without a warning"), {
    withr::local_seed(1)
    pool <- c(NaN, NA, Inf, -Inf, 0, -1, 1, 1 + 1e-7, 1e-45, 3e38, -3e38)
    for (i in seq_len(if (name == "plot") 150 else 10)) {
      steps <- sample(c(0, 2^53 - 9), 1) + seq_len(sample(4, 1))
      scalars <- scalars_grid(c("a1", "a2"), c("x", "y"), steps)
      scalars$wall_time <- 1.8e9 + scalars$step %% 1000
      scalars$value <- sample(sample(pool, sample(3, 1))[c(1, 1:3)], nrow(scalars), replace = TRUE)
      options <- list(smoothing = sample(c(0, 0.9), 1), log = runif(1) < 0.5)
      options$outliers <- runif(1) < 0.5
      arguments <- if (i %% 3 == 0) {
        list(summarise_runs(scalars, "(a)"), band = sample(c("sd", "range", "ci"), 1))
      } else {
        list(scalars, x_axis = sample(c("step", "elapsed", "wall_time"), 1))
      }
      expect_silent(page <- drawn(do.call(draw, c(arguments, options))))
      expect_contains(page$text, c("x", "y"))
    }
  })

  test_that(paste(name, "says what there is when there is nothing to draw"), {
    logdir <- local_test_logdir()
    dir.create(logdir)
    said <- function(...) paste(capture_messages(drawn(draw(read_scalars(logdir, ...)))))
    expect_match(said(), "no scalars to plot.*is empty")
    file.create(file.path(logdir, "notes.txt"))
    expect_match(said(), 'no event files, only "notes.txt"')
    log_event(train = list(loss = NaN, note = "hello"))
    contents <- 'runs: "train".*scalar tags: "loss".*other tags: "note"'
    expect_match(said(tags = "accuracy"), contents)
    expect_match(said(runs = "valid"), contents)
  })

  test_that(paste(name, "takes base R's titles, limits and log axes"), {
    scalars <- scalars_table(10^(0:4), step = c(0, 10^(2:5)))
    text <- drawn(draw(scalars, main = "Mine", xlab = "Update", ylab = "Nats", log = "xy"))$text
    expect_contains(text, c("Mine", "Update", "Nats", "1000", "The log axis leaves out x <= 0."))
    expect_false("Step" %in% text)
    expect_contains(drawn(draw(scalars))$text, c("20k", "100k"))
    text <- drawn(draw(scalars, xlim = c(200, 800), ylim = c(-0.5, 0.5)))$text
    expect_contains(text, c("400", "600", "-0.4"))
    expect_false("100k" %in% text)
  })

  test_that(paste(name, "names long runs by what differs"), {
    runs <- paste0("optimizer=adam,batch_size=64,lr=", 1:2, ",seed=1/train")
    expect_contains(drawn(draw(scalars_grid(runs, "loss")))$text, c("lr=1", "lr=2"))
  })

  test_that(paste(name, "names a bad option"), {
    bad <- list(smoothing = 1, log = "yes", x_axis = "epoch", ncol = 0, colour = "red")
    bad <- c(bad, list(main = 1, xlim = 2:1, ylim = NA, outliers = "no"))
    for (option in names(bad)) {
      call_it <- function() do.call(draw, c(list(scalars_table(1:3)), bad[option]))
      expect_error(call_it(), option, class = "tfevents_error_argument")
    }
    for (time in c(NaN, 1e18)) {
      scalars <- scalars_table(1:2, wall_time = c(0, time))
      expect_error(draw(scalars, x_axis = "wall_time"), "not times", class = "tfevents_error")
    }
  })
}

test_that("plot() takes one figure of the user's layout, and restores the device", {
  scalars <- scalars_grid(c("a", "b"), c("x", "y", "z"))
  page <- drawn({
    graphics::par(mfrow = c(1, 2), mar = c(3, 3, 1, 1), cex = 0.9)
    plot(1:3)
    before <- graphics::par(no.readonly = TRUE)
    expect_identical(expect_invisible(plot(scalars, log = TRUE)), scalars)
    settings <- setdiff(names(before), c("usr", "xaxp", "yaxp", "fig", "mfg"))
    expect_equal(graphics::par(settings), before[settings])
  })
  expect_equal(page$pages, 1)
})

test_that("plot() fits any number of tags on any device", {
  tags <- paste0("t", 1:80)
  page <- drawn(plot(scalars_grid("a", tags)))
  expect_equal(page$pages, 3)
  expect_contains(page$text, tags)
  expect_equal(drawn(plot(scalars_grid(1:50, tags[1:30])), width = 1, height = 1)$pages, 1)
  expect_no_warning(withr::with_postscript(
    withr::local_tempfile(), plot(scalars_table(1:5), smoothing = 0.5)
  ))
})

test_that("some of the columns plot as a data frame", {
  expect_contains(drawn(plot(scalars_table(1:3)[c("step", "value")]))$text, c("step", "value"))
})

test_that("a ggplot shows the marks of a tag that is all NaN", {
  skip_if_not_installed("ggplot2", "3.4.0")
  scalars <- rbind(scalars_table(1:3), scalars_table(rep(NaN, 3), tag = "dead"))
  drawn({
    plot <- ggplot2::autoplot(scalars, log = TRUE)
    marks <- ggplot2::layer_grob(plot, length(plot$layers))[[1]]
  })
  expect_equal(as.double(marks$y), rep(1, 3))
})

test_that("loading the package does not load ggplot2, yet autoplot() is found", {
  skip_if_not_installed("ggplot2", "3.4.0")
  seen <- in_child(function(scalars) {
    c(isNamespaceLoaded("ggplot2"), inherits(ggplot2::autoplot(scalars), "ggplot"))
  }, scalars_table(1:3))
  expect_equal(seen, c(FALSE, TRUE))
})

test_that("a ggplot holds the lines, the dashes and the band", {
  skip_if_not_installed("ggplot2", "3.4.0")
  scalars <- rbind(scalars_table(c(1, 2, 5), run = "a1"), scalars_table(c(3, 6), run = "a2"))
  summary <- suppressMessages(summarise_runs(scalars, "(a)", ended = "drop"))
  plot <- ggplot2::autoplot(summary, band = "ci")
  drawn(layers <- ggplot2::ggplot_build(plot)$data)
  expect_equal(layers[[1]]$ymax, c(t.test(c(1, 3))$conf.int[[2]], t.test(c(2, 6))$conf.int[[2]]))
  expect_equal(list(layers[[2]]$y, layers[[3]]$y), list(c(2, 4), c(4, 5)))
  expect_equal(unique(layers[[3]]$linetype), 2)
})

test_that("a tag as the x axis gives each point its run's latest value", {
  scalars <- rbind(
    scalars_table(1:5), scalars_table(c(10, 20), step = c(2, 4), tag = "epoch"),
    scalars_table(7:8, run = "b"), scalars_table(1:2, run = "b", tag = "epoch")
  )
  expect_equal(
    coordinates(shapes_drawn(plot(scalars, x_axis = "epoch"))$lines),
    list(list(x = c(10, 10, 20, 20), y = 2:5), list(x = 1:2, y = 7:8))
  )
  text <- drawn(plot(scalars, x_axis = "epoch"))$text
  expect_contains(text, c("epoch", 'Left out 1 point with no "epoch" by then.'))
})

test_that("one measure is drawn across layers, in the order of logging", {
  local_test_logdir()
  for (i in 1:9) log_event("dead/z" = i, "dead/a" = 0, "dead/m" = -i, loss = 1, step = i)
  lines <- shapes_drawn(plot(read_scalars(), x_axis = "layer"))$lines
  expect_equal(lapply(lines, `[[`, "y"), lapply(c(1, 3, 5, 7, 9), `*`, c(1, 0, -1)))
  for (draw in plotters) {
    text <- drawn(draw(read_scalars(), x_axis = "layer"))$text
    expect_equal(intersect(text, c("a", "m", "z")), c("z", "a", "m"))
    expect_contains(text, c("dead", "step 9", "Left out 1 tag with no layer."))
  }
  expect_refused(plot(scalars_table(1:3), x_axis = "layer"), "<measure>/<layer>")
})

test_that("outliers can be left off the scale, and are marked", {
  values <- c(9:1, 1e6, 1, 2)
  figure <- scalars_figure(scalars_table(values), figure_options(outliers = FALSE))
  expect_equal(figure$lines$y, pmin(values, 9))
  expect_equal(as.list(figure$marks[c("x", "y")]), list(x = 10, y = 9))
  expect_contains(drawn(plot(scalars_table(values), outliers = FALSE))$text, "off the scale")
  expect_equal(figure_of(scalars_table(values))$lines$y, values)
})

test_that("within `xlim`, a long series is drawn whole and the y axis fits it", {
  figure <- scalars_figure(scalars_table(1:1e5), figure_options(xlim = c(500, 600)))
  expect_equal(figure$lines$y, 499:601)
  expect_null(figure$notes)
  expect_match(figure_of(scalars_table(1:1e5))$notes, "thinned")
})

test_that("each run has a colour of its own", {
  for (count in c(0, 1, 8, 9, 50, 200)) {
    expect_length(unique(run_colours(count)), count)
  }
})

test_that("runs are named by their hyperparameters, coloured by one, and validation is dashed", {
  trials <- data.frame(
    run = paste0("2026-01-01_10-00-0", 1:4), status = "success", duration = 1:4,
    lr = c(0.1, 0.1, 0.01, 0.01), seed = c(1, 2, 1, 1), epochs = 5, best = 1:4
  )
  scalars <- scalars_grid(c(t(outer(trials$run, c("/train", "/valid"), paste0))), "loss")
  styles <- function(...) {
    lines <- shapes_drawn(plot(scalars, ...))$lines
    list(match(gather(lines, "colour"), run_colours(8)), gather(lines, "lty"))
  }
  expect_equal(styles(), list(rep(1:4, each = 2), rep(1:2, 4)))
  expect_equal(styles(dash = FALSE), list(1:8, rep(1, 8)))
  expect_equal(styles(trials = trials, colour = "lr"), list(rep(2:1, each = 4), rep(1:2, 4)))
  for (draw in plotters) {
    text <- drawn(draw(scalars, trials = trials))$text
    expect_contains(text, c("lr=0.1, seed=2", "lr=0.01, seed=1 (2)", "train", "valid"))
    text <- drawn(draw(scalars, trials = trials, colour = "lr"))$text
    expect_equal(grep("lr|^[tv]", text, value = TRUE), c("lr=0.01", "lr=0.1", "train", "valid"))
    expect_refused(draw(scalars, colour = "lr"), "read_trials")
    expect_refused(draw(scalars, trials = trials, colour = "rate"), 'Choose from.*"lr"')
    expect_refused(draw(scalars, trials = "logs"), "`trials`")
  }
  drawn(lines <- ggplot2::layer_data(ggplot2::autoplot(scalars, trials = trials, colour = "lr")))
  lines <- lines[!duplicated(lines$group), ]
  expect_equal(match(lines$colour, run_colours(2)), rep(2:1, each = 4))
  expect_equal(lines$linetype, rep(1:2, 4))
})

test_that("runs are named by their hyperparameters alone, also if the trials have no scores", {
  logdir <- local_test_logdir()
  for (lr in 1:2) with_trial(logdir, list(lr = lr), log_event(loss = lr))
  annotate_trials(logdir, "lr=1", note = "best", labels = "paper")
  text <- drawn(plot(read_scalars(logdir), trials = read_trials(logdir)))$text
  expect_equal(grep("lr", text, value = TRUE), c("lr=1", "lr=2"))
})

test_that("the runs of a training share a clock", {
  scalars <- rbind(
    scalars_table(1:2, run = "a/train", wall_time = c(10, 12)),
    scalars_table(1:2, run = "a/valid", wall_time = c(11, 13)),
    scalars_table(1:2, run = "b", wall_time = c(50, 54))
  )
  expect_equal(figure_of(scalars, x_axis = "elapsed")$lines$x, c(0, 2, 1, 3, 0, 4))
})

test_that("a ggplot of one column's width has room for its curves, in another theme too", {
  skip_if_not_installed("ggplot2", "3.4.0")
  names <- sprintf("learning_rate=%g,optimizer=%s", rep(1:18 / 1000, 2), rep(c("adam", "sgd"), 18))
  for (trials in list("baseline", names[1:4], make.unique(names))) {
    scalars <- scalars_grid(c(outer(trials, c("/train", "/valid"), paste0)), "loss")
    page <- drawn(width = 3.4, height = 2.6, {
      layout <- ggplot2::ggplotGrob(ggplot2::autoplot(scalars) + ggplot2::theme_bw())
      grid::grid.draw(layout)
      taken <- grid::convertWidth(sum(layout$widths), "in", valueOnly = TRUE)
      legend <- Find(function(x) identical(x$name, "guide-box"), layout$grobs)
      heights <- legend$heights[grid::unitType(legend$heights) != "null"]
      height <- grid::convertHeight(sum(heights), "in", valueOnly = TRUE)
    })
    expect_lt(taken, 3.4 - 1.2)
    expect_lt(height, 2.6)
    expect_length(grep("valid", page$text), 1)
    expect_equal(any(grepl("^and [0-9]+ more", page$text)), length(trials) > 4)
  }
})
