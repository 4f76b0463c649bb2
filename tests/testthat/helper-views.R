# A table like that of read_scalars(), without the logging.
scalars_table <- function(value, step = seq_along(value), run = "a", tag = "loss",
                          wall_time = step) {
  table <- data.frame(run = run, tag = tag, step = step, wall_time = wall_time, value = value)
  `class<-`(table, c("tfevents_scalars", "data.frame"))
}

scalars_grid <- function(runs, tags, steps = 1:5) {
  grid <- expand.grid(step = steps, tag = tags, run = runs, stringsAsFactors = FALSE)
  scalars_table(1 + sin(seq_len(nrow(grid))) / 2, grid$step, grid$run, grid$tag)
}

# What a plot put on the page, read from an uncompressed PDF: its strings, and its number of pages.
drawn <- function(code, width = 7, height = 7) {
  path <- withr::local_tempfile(fileext = ".pdf")
  withr::with_pdf(path, code, width = width, height = height, compress = FALSE, useKerning = FALSE)
  lines <- grep("Tj$|/Type /Page ", readLines(path, warn = FALSE), value = TRUE, useBytes = TRUE)
  is_page <- grepl("/Type /Page ", lines, fixed = TRUE)
  text <- gsub("\\\\(.)", "\\1", sub("^[^(]*\\((.*)\\) Tj$", "\\1", lines[!is_page]))
  list(text = text, pages = sum(is_page))
}

# The lines, points and polygons that base graphics drew, each with `x`, `y` and its `colour`.
shapes_drawn <- function(code) {
  withr::local_pdf(NULL)
  grDevices::dev.control("enable")
  force(code)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  of_routine <- function(name) Filter(function(call) identical(call[[1]]$name, name), calls)
  curves <- lapply(of_routine("C_plotXY"), function(call) {
    list(x = call[[2]]$x, y = call[[2]]$y, type = call[[3]], lty = call[[5]], colour = call[[6]])
  })
  curves <- Filter(function(curve) length(curve$x) > 0, curves)
  list(
    lines = Filter(function(curve) curve$type == "l", curves),
    points = Filter(function(curve) curve$type == "p", curves),
    segments = lapply(of_routine("C_segments"), function(call) {
      list(x0 = call[[2]], x1 = call[[4]])
    }),
    polygons = lapply(of_routine("C_polygon"), function(call) {
      list(x = call[[2]], y = call[[3]], colour = call[[4]])
    })
  )
}

coordinates <- function(shapes) lapply(shapes, `[`, c("x", "y"))
