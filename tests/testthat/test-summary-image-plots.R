skip_if_not(capabilities("png"))

# The second of three devices is current. Closing a fourth would make it the first.
local_devices <- function(env = parent.frame()) {
  devices <- replicate(3, {
    grDevices::pdf(NULL)
    grDevices::dev.cur()
  })
  withr::defer(for (device in devices) grDevices::dev.off(device), envir = env)
  grDevices::dev.set(devices[[2]])
}

device_state <- function() list(grDevices::dev.list(), grDevices::dev.cur())

recorded <- function(code) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  code
  grDevices::recordPlot()
}

red_square <- grid::rectGrob(gp = grid::gpar(fill = "red", col = NA))

test_that("each kind of plot is logged as one picture of 480 x 480", {
  skip_if_not_installed("ggplot2")
  skip_if_not_installed("lattice")
  logdir <- local_test_logdir()
  gg <- ggplot2::ggplot(cars, ggplot2::aes(speed, dist)) + ggplot2::geom_point()
  plots <- list(
    gg = gg, lattice = lattice::xyplot(dist ~ speed, cars), base = recorded(plot(cars)),
    recorded_gg = recorded(print(gg)), grob = grid::circleGrob(),
    grobs = grid::gList(grid::circleGrob()),
    returned = summary_image(function() gg), printed = summary_image(function() print(gg))
  )
  before <- device_state()
  log_event(!!!plots)
  expect_identical(device_state(), before)
  for (tag in names(plots)) {
    picture <- logged_value(logdir, tag)
    expect_equal(dim(picture), c(480, 480, 3), label = tag)
    expect_lt(min(picture), 0.5)
  }
})

test_that("the size, the resolution and other arguments reach png()", {
  picture <- value(summary_image(red_square, width = 30, height = 20))
  expect_equal(dim(picture), c(20, 30, 3))
  # The device of Windows leaves out a rectangle's last row and column.
  if (is_windows()) picture <- picture[c(1:19, 19), c(1:29, 29), ]
  expect_identical(picture, array(rep(c(1, 0, 0), each = 600), c(20, 30, 3)))
  inches <- summary_image(red_square, width = 2, height = 0.5, units = "in", res = 150)
  expect_equal(dim(value(inches)), c(75, 300, 3))
  expect_equal(value(summary_image(plot.new, bg = "blue"))[1, 1, ], c(0, 0, 1))
})

test_that("a plot recorded without a background gets one", {
  corner <- function(...) value(summary_image(recorded(plot(cars)), ...))[1, 1, ]
  expect_equal(corner(), c(1, 1, 1))
  expect_equal(corner(bg = "blue"), c(0, 0, 1))
  expect_equal(corner(bg = "transparent")[[4]], 0)
})

test_that("several pages make a batch", {
  pages <- value(summary_image(width = 20, height = 20, function() {
    for (color in c("red", "blue")) {
      grid::grid.newpage()
      grid::grid.rect(gp = grid::gpar(fill = color, col = NA))
    }
  }))
  expect_equal(lapply(pages, function(page) page[1, 1, ]), list(c(1, 0, 0), c(0, 0, 1)))
})

test_that("the user's devices stay as they were, whatever the plot does", {
  local_devices()
  before <- device_state()
  files <- list.files(tempdir())

  summary_image(function() plot(cars))
  expect_identical(device_state(), before)
  summary_image(function() {
    plot(cars)
    grDevices::dev.off()
  })
  expect_identical(device_state(), before)

  fails <- function() {
    plot(cars)
    grDevices::pdf(NULL)
    stop("no ink")
  }
  expect_refused(summary_image(fails), "Can't draw `img`.*no ink")
  expect_refused(summary_image(function() NULL), "drew nothing")
  expect_refused(summary_image(plot.new, colour = "red"), "Can't draw")
  expect_refused(summary_image(plot.new, width = -1), "`width`")
  expect_identical(
    tryCatch(summary_image(function() warning("out")), warning = conditionMessage), "out"
  )
  expect_identical(device_state(), before)
  expect_identical(list.files(tempdir()), files)
})

test_that("a plot that fails leaves no device open, and nothing of its call written", {
  skip_if_not_installed("ggplot2")
  logdir <- local_test_logdir()
  broken <- ggplot2::ggplot(cars, ggplot2::aes(absent, dist)) + ggplot2::geom_point()
  before <- device_state()
  expect_refused(log_event(loss = 1, valid = list(fit = broken)), "valid[$]fit.*absent")
  expect_identical(device_state(), before)
  expect_length(event_files(logdir), 0)
})

test_that("drawing a plot object leaves the random numbers and the last plot alone", {
  skip_if_not_installed("ggplot2")
  jittered <- ggplot2::ggplot(cars, ggplot2::aes(speed, dist)) + ggplot2::geom_jitter()
  last <- ggplot2::ggplot(iris)
  withr::local_seed(1)
  seed <- .Random.seed
  summary_image(jittered)
  expect_identical(.Random.seed, seed)
  expect_identical(ggplot2::last_plot()$data, last$data)

  rm(".Random.seed", envir = globalenv())
  summary_image(jittered)
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("a function that jitters leaves the random numbers alone", {
  withr::local_seed(1)
  seed <- .Random.seed
  summary_image(function() stripchart(1:9, method = "jitter"))
  expect_identical(.Random.seed, seed)
})

test_that("a plot that is too large to read back is refused before it is drawn", {
  never <- function() stop("It was drawn.")
  expect_refused(summary_image(never, width = 30000, height = 30000), "samples", "limit")
  expect_refused(summary_image(never, width = 8000, height = 6000), "samples", "limit")
  expect_refused(
    summary_image(never, width = 30, height = 20, units = "in", res = 300), "samples", "limit"
  )
})
