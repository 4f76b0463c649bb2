#' Summarise a picture or a plot
#'
#' Makes an image, or a batch of them, for TensorBoard's Images tab. [log_event()] does this by
#' itself for a ggplot, a lattice, grid or recorded plot, and a raster.
#'
#' | `img` | Taken as |
#' |---|---|
#' | A matrix | Height x width, in grey |
#' | An array | Height x width x channels, or batch x height x width x channels |
#' | A torch tensor | The same, but with the channels before the height |
#' | A two-way `table` | A confusion matrix, drawn with its labels and counts |
#' | A `raster` or `nativeRaster` | Its colours |
#' | A raw vector | The bytes of a PNG, JPEG or GIF file |
#' | A `blob` | A batch of such files |
#' | A ggplot, or a lattice, grid or recorded plot | What it draws |
#' | A function | What it draws when called without arguments; several pages make a batch |
#'
#' One channel is grey, two are grey and alpha, three are RGB, and four are RGBA. Doubles and
#' logicals go from 0 for black to 1 for white. Integers and raw bytes go from 0 to 255. Values
#' outside that range are clamped and `NA` becomes 0, with a warning. A summary holds at most 100
#' million values and 100,000 pictures.
#'
#' A plot is drawn on a device of its own. Your devices are left as they were, even if it fails.
#'
#' @param img A picture; see the table.
#' @param ... For plots, functions and tables, passed on to [grDevices::png()]. Otherwise must be
#'   empty.
#' @param grid Whether to tile a batch into one picture, which is filled by rows and is as nearly
#'   square as possible. If `img` holds the bytes of files, `grid` and `boxes` work only for PNGs.
#' @param boxes Bounding boxes to draw, as a data frame with the columns `xmin`, `ymin`, `xmax` and
#'   `ymax`. A box outlines `img[ymin:ymax, xmin:xmax]`, and may reach outside the picture. You can
#'   add the columns `label`, which is shown in ASCII, and `color`. For a batch, the column `image`
#'   says which picture a box is on; without it, each box is drawn on every picture. A matrix of the
#'   four edges works too, and its row names are then the labels.
#' @param normalize Whether to stretch the numbers so that the smallest is black and the largest
#'   white, as filters and feature maps need. A batch has one scale, so its pictures can be
#'   compared. If all the numbers are the same, they are grey.
#' @param width,height The size of a plot or a table, in pixels. They are ignored for the bytes of a
#'   file, which state its size.
#' @param res The resolution of a plot, in pixels per inch. More makes text and lines larger.
#' @param colorspace Ignored.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' heights <- volcano / max(volcano)
#' peak <- data.frame(xmin = 20, ymin = 12, xmax = 45, ymax = 35, label = "peak")
#' digits <- array(runif(9 * 8 * 8), c(9, 8, 8, 1))
#'
#' with_logdir(tempfile(), log_event(
#'   volcano = summary_image(heights, boxes = peak),
#'   digits = summary_image(digits, grid = TRUE),
#'   filter = summary_image(matrix(rnorm(25), 5), normalize = TRUE),
#'   cars = if (capabilities("png")) summary_image(function() plot(cars), width = 600)
#' ))
#' @export
summary_image <- function(img, ..., metadata = NULL, tag = NA) UseMethod("summary_image")

#' @rdname summary_image
#' @export
summary_image.array <- function(img, ..., grid = FALSE, boxes = NULL, metadata = NULL, tag = NA,
                                normalize = FALSE) {
  check_dots_empty(...)
  check_flag(grid)
  check_flag(normalize)
  pixels <- image_pixels(img, "img", normalize)
  if (!is.null(boxes)) {
    pixels <- draw_boxes(pixels, boxes)
  }
  if (grid) {
    pixels <- tile_pixels(pixels)
  }
  check_batch(dim(pixels)[[4]])
  image_summary(.Call(ffi_encode_png, pixels), metadata, tag)
}

# Other plots; and rasters, tensors, and arrays that have a class.
#' @export
summary_image.default <- function(img, ...) {
  if (inherits(img, plot_classes)) summary_image.ggplot(img, ...) else summary_image.array(img, ...)
}

raster_classes <- c("raster", "nativeRaster")

image_pixels <- function(img, arg, normalize = FALSE) {
  if (inherits(img, raster_classes)) {
    if (normalize) {
      stop_argument(arg, "numbers for `normalize = TRUE`", img, "A raster holds colours already.")
    }
    return(raster_pixels(img, arg))
  }
  if (!is_numbers(img) && !is.raw(img) && !is_tensor(img)) {
    stop_argument(
      arg, "an array of pixels, a raster, a plot or the bytes of a file", img,
      "Convert a data frame with `as.matrix()`, and a matrix of colours with `as.raster()`.",
      'Read a file with `readBin(path, "raw", file.size(path))`.'
    )
  }
  as_pixels(img, image_layouts, arg, normalize)
}

#' @rdname summary_image
#' @export
summary_image.raw <- function(img, ..., width, height, colorspace, grid = FALSE, boxes = NULL,
                              metadata = NULL, tag = NA) {
  check_dots_empty(...)
  is_picture <- function(file) !is.null(.Call(ffi_describe_picture, file))
  files <- as_files(img, is_picture, "PNG, JPEG or GIF", "img")
  if (isFALSE(grid) && is.null(boxes)) {
    return(image_summary(files, metadata, tag))
  }
  summary_image(batch_of(files), grid = grid, boxes = boxes, metadata = metadata, tag = tag)
}

#' @rdname summary_image
#' @export
summary_image.blob <- summary_image.raw

# The pictures in the files, as one array.
batch_of <- function(files) {
  pictures <- decode_pictures(files)
  shape <- unique(lapply(pictures, dim))
  if (length(shape) != 1 || !length(shape[[1]]) %in% 2:3) {
    stop_tfevents(
      "argument", "For `grid` and `boxes`, the files in `img` must be still PNGs of one size.",
      "Decode them, and pass the pixels."
    )
  }
  array(do.call(rbind, lapply(pictures, c)), c(length(files), shape[[1]], 1)[1:4])
}

image_summary <- function(files, metadata, tag) {
  payloads <- lapply(batches_for(files, tag), function(batch) {
    first <- .Call(ffi_describe_picture, batch[[1]])
    size <- lapply(sprintf("%d", c(first$width, first$height)), charToRaw)
    encode_tensor(c(size, batch), "string")
  })
  new_summary("images", metadata, tag, payload = payloads, image = image_field(payloads))
}

# The `image` field for payloads, of which those in `rows` hold pictures.
image_field <- function(payloads, rows = seq_along(payloads), none = no_images(length(payloads))) {
  fields <- unclass(none)
  for (i in rows) {
    picture <- .Call(ffi_only_picture, payloads[[i]])
    header <- .Call(ffi_describe_picture, picture)
    if (!is.null(header)) {
      fields$buffer[[i]] <- picture
      fields$width[[i]] <- header$width
      fields$height[[i]] <- header$height
      fields$colorspace[[i]] <- header$channels
    }
  }
  like_rcrd(fields, none)
}

image_value <- function(payload) one_or_list(decode_pictures(image_files(payload)))

image_files <- function(payload) {
  old <- decode_old_style(payload, "image")
  if (!is.null(old)) {
    return(list(old$encoded_image_string))
  }
  strings <- stored_files(payload, "image")
  check_batch(length(strings) - 2)
  strings[-(1:2)] # a width and a height, which not every writer gets right
}

# JPEG and GIF stay as they are.
decode_pictures <- function(files) {
  is_png <- vapply(files, picture_format, "") == "png"
  check_samples(sum(vapply(files[is_png], function(file) .Call(ffi_measure_png, file), 1)), "image")
  files[is_png] <- lapply(files[is_png], function(file) .Call(ffi_decode_png, file))
  files
}

picture_format <- function(file) {
  .Call(ffi_describe_picture, file)$format %||% stop_undecodable("image", "not PNG, JPEG or GIF")
}

# Videos -------------------------------------------------------------------------------------------

#' Summarise a video
#'
#' Makes an animated PNG, which plays in a loop in TensorBoard's Images tab. It is lossless, so keep
#' videos short and small: a summary holds at most 100 million samples.
#'
#' @param frames An array of time x height x width x channels, or a batch of videos: batch x time x
#'   height x width x channels. A torch tensor has the channels before the height. The values and
#'   channels are as for [summary_image()].
#' @param fps Frames per second, from 0.01 to 600. Browsers slow down what is faster than about 90.
#' @inheritParams summary_scalar
#' @inherit summary_scalar return
#' @family summaries
#' @examples
#' frames <- array(0, c(16, 16, 16, 1))
#' for (time in 1:16) frames[time, , time, ] <- 1
#' with_logdir(tempfile(), log_event(sweep = summary_video(frames, fps = 8)))
#' @export
summary_video <- function(frames, ..., fps = 20, metadata = NULL, tag = NA) {
  check_dots_empty(...)
  check_number(fps, 0.01, 600)
  video <- c("time", "height", "width", "channels")
  pixels <- as_pixels(frames, list(video, c("batch", video)), "frames")
  videos <- if (length(dim(frames)) == 5) dim(frames)[[1]] else 1
  check_batch(videos)
  image_summary(.Call(ffi_encode_apng, pixels, videos, fps), metadata, tag)
}

# Plots --------------------------------------------------------------------------------------------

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

# The bytes of a PNG file for each page. `options` are further arguments of png().
draw_pages <- function(plot, width, height, res, options) {
  check_number(width, 0.01, 32767)
  check_number(height, 0.01, 32767)
  if (!is_absent(res)) {
    check_number(res, 1)
  }
  # With alpha, so that whatever is accepted here can be read back.
  check_samples(4 * width * height * pixels_in(options$units, res)^2, "image")
  arguments <- c(list(width = width, height = height, res = res %||% NA), options)
  files <- png_pages(keeping_random_seed(draw(plot)), arguments) # it may jitter points
  # The device of Windows writes a page even if nothing is drawn.
  if (length(files) <= 1 && identical(files, suppressWarnings(png_pages(NULL, arguments)))) {
    stop_tfevents(
      "argument", "`img` drew nothing.", "Draw on the current device, and open no other."
    )
  }
  if (inherits(plot, "recordedplot")) lapply(files, on_background, options$bg) else files
}

png_pages <- function(code, arguments) {
  directory <- tempfile("pages", tempdir(check = TRUE))
  create_directory(directory)
  on.exit(remove_path(directory))
  pattern <- file.path(gsub("%", "%%", directory, fixed = TRUE), "%06d.png")
  withCallingHandlers(
    keeping_devices({
      do.call(grDevices::png, c(list(filename = pattern), arguments))
      code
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
  lapply(list.files(directory, full.names = TRUE), read_bytes)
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

# Confusion matrices -------------------------------------------------------------------------------

# A two-way table, drawn as a confusion matrix.

#' @rdname summary_image
#' @export
summary_image.table <- function(img, ..., width = 480, height = 480, res = NA, metadata = NULL,
                                tag = NA) {
  wants_pixels <- any(c("grid", "boxes", "normalize") %in% ...names())
  if (length(dim(img)) != 2 || wants_pixels) {
    return(NextMethod())
  }
  if (!is_numbers(img) || length(img) == 0) {
    stop_argument("img", "a table of numbers with at least one cell", img)
  }
  files <- draw_pages(function() draw_table(img), width, height, res, list(...))
  image_summary(files, metadata, tag)
}

# As it prints: rows from the top down, and the columns' labels above them.
draw_table <- function(x) {
  labels <- lapply(1:2, function(i) table_labels(dimnames(x)[[i]] %||% seq_len(dim(x)[[i]])))
  titles <- table_labels(names(dimnames(x)) %||% c("", ""))
  size <- graphics::par("din")
  line <- graphics::par("csi")

  # Labels shrink until each has a line of its own, and they take a quarter of the picture at most.
  widest <- vapply(labels, function(text) max(graphics::strwidth(text, "inches")), 1)
  cex <- min(1, 0.25 * size / widest, 0.6 * rev(size) / dim(x) / line)
  left <- cex * widest[[1]] + 2.5 * line
  is_upright <- cex * widest[[2]] > 0.8 * (size[[1]] - left) / ncol(x)
  top <- cex * (if (is_upright) widest[[2]] else line) + 2.5 * line
  graphics::par(mai = c(line, left, top, line))
  graphics::plot.new()
  graphics::plot.window(c(0, ncol(x)) + 0.5, c(nrow(x), 0) + 0.5, xaxs = "i", yaxs = "i")

  has_counts <- draw_cells(matrix(as_doubles(x), nrow(x)))
  graphics::box(col = "grey60")
  graphics::mtext(labels[[1]], 2, 0.4, at = seq_len(nrow(x)), las = 1, cex = cex)
  graphics::mtext(labels[[2]], 3, 0.4, at = seq_len(ncol(x)), las = 1 + is_upright, cex = cex)
  graphics::mtext(titles, 2:3, c(left, top) / line - 1.4, font = 2)
  if (!has_counts) {
    graphics::mtext("Too small for the counts: raise `width` and `height`.", 1, 0, cex = 0.8)
  }
}

table_labels <- function(labels) {
  labels <- as.character(labels)
  readable_text(replace(labels, is.na(labels), "<NA>"))
}

# Returns whether there was room for the counts.
draw_cells <- function(counts) {
  shades <- grDevices::hcl.colors(101, "Blues 3", rev = TRUE)
  finite <- replace(counts, !is.finite(counts), 0)
  depth <- stretched(c(0, finite))[-1] * any(finite != 0)
  x <- c(col(counts))
  y <- c(row(counts))
  graphics::rect(x - 0.5, y - 0.5, x + 0.5, y + 0.5, col = shades[1 + 100 * depth], border = NA)

  is_whole <- finite == round(finite)
  text <- ifelse(is_whole, sprintf("%.0f", counts), sprintf("%.3g", counts))
  cex <- min(1.2, 0.85 / max(graphics::strwidth(text)), 0.7 / abs(graphics::strheight("0")))
  if (cex >= 0.4) {
    graphics::text(x, y, text, cex = cex, col = ifelse(depth > 0.55, "white", "black"))
  }
  cex >= 0.4
}
