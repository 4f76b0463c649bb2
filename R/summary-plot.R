# The methods of summary_image() for things that are drawn.

plot_classes <- c("ggplot", "trellis", "grob", "gList", "recordedplot")

#' @rdname summary_image
#' @export
summary_image.ggplot <- function(img, ..., width = 480, height = 480, res = NA, metadata = NULL,
                                 tag = NA) {
  image_summary(draw_pages(img, width, height, res, list(...)), metadata, tag)
}

#' @rdname summary_image
#' @export
summary_image.function <- summary_image.ggplot

#' @export
summary_image.trellis <- summary_image.ggplot

#' @export
summary_image.grob <- summary_image.ggplot

#' @export
summary_image.gList <- summary_image.ggplot

#' @export
summary_image.recordedplot <- summary_image.ggplot

# The bytes of a PNG file for each page. `options` are further arguments of png().
draw_pages <- function(plot, width, height, res, options) {
  check_number(width, 0.01, 32767)
  check_number(height, 0.01, 32767)
  if (!is_absent(res)) {
    check_number(res, 1)
  }
  # With alpha, so that whatever is accepted here can be read back.
  check_samples(4 * width * height * pixels_in(options$units, res)^2, "image")
  directory <- tempfile("pages", tempdir(check = TRUE))
  create_directory(directory)
  on.exit(remove_path(directory))
  pattern <- file.path(gsub("%", "%%", directory, fixed = TRUE), "%06d.png")
  arguments <- list(filename = pattern, width = width, height = height, res = res %||% NA)

  withCallingHandlers(
    keeping_devices({
      do.call(grDevices::png, c(arguments, options))
      keeping_random_seed(draw(plot)) # it may jitter points
    }),
    error = function(error) {
      if (!inherits(error, "tfevents_error")) {
        stop_tfevents(
          "argument", "Can't draw `img`.", conditionMessage(error),
          "Check that it draws on a `png()` device of this size.",
          fields = list(parent = error)
        )
      }
    }
  )
  pages <- list.files(directory, full.names = TRUE)
  if (length(pages) == 0) {
    stop_tfevents(
      "argument", "`img` drew nothing.", "Draw on the current device, and open no other."
    )
  }
  files <- lapply(pages, function(page) readBin(page, "raw", file.size(page)))
  if (inherits(plot, "recordedplot")) lapply(files, on_background, options$bg) else files
}

pixels_in <- function(units, res) {
  inches <- c("in" = 1, cm = 1 / 2.54, mm = 1 / 25.4)[as.character(units)[1]]
  if (is.na(inches)) 1 else inches * (unless_na(res) %||% 72)
}

# A recorded plot brings the background of the device it was made on. That is often transparent,
# which hides black lines in TensorBoard's dark mode.
on_background <- function(file, color) {
  color <- as_rgb(color %||% "white", "bg", alpha = TRUE) / 255
  picture <- decode_pictures(list(file))[[1]]
  if (color[[4]] < 1 || !identical(dim(picture)[3], 4L)) {
    return(file)
  }
  alpha <- c(picture[, , 4])
  opaque <- picture[, , 1:3, drop = FALSE] * alpha + c(outer(1 - alpha, color[1:3]))
  .Call(ffi_encode_png, image_pixels(opaque, "img"))[[1]]
}

draw <- function(plot) {
  if (!is.function(plot)) {
    return(draw_object(plot))
  }
  # As at the console, a plot that is returned is drawn.
  result <- withVisible(plot())
  if (result$visible && inherits(result$value, plot_classes)) {
    draw(result$value)
  }
}

draw_object <- function(plot) {
  if (inherits(plot, "ggplot")) {
    check_installed("ggplot2", "to draw a ggplot")
    last <- ggplot2::last_plot()
    on.exit(ggplot2::set_last_plot(last))
    print(plot)
  } else if (inherits(plot, "trellis")) {
    check_installed("lattice", "to draw a lattice plot")
    print(plot, save.object = FALSE)
  } else if (inherits(plot, "recordedplot")) {
    grDevices::replayPlot(plot)
  } else {
    grid::grid.draw(plot)
  }
}
