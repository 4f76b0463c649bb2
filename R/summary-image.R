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
#' One to four channels are grey, grey and alpha, RGB, and RGBA. Doubles and logicals go from 0 to
#' 1, and integers and raw from 0 to 255. Other values are clamped and `NA` becomes 0, with a
#' warning. A summary holds at most 100 million samples and 100,000 pictures.
#'
#' A plot is drawn on a device of its own. Your devices are left as they were, even if it fails.
#'
#' @param img A picture; see the table.
#' @param ... For plots, functions and tables, passed on to [grDevices::png()]. Otherwise must be
#'   empty.
#' @param grid Whether to tile a batch into one picture, by rows, as nearly square as can be. Of
#'   files, only PNGs can be tiled or given boxes.
#' @param boxes Bounding boxes to draw: a data frame with the columns `xmin`, `ymin`, `xmax` and
#'   `ymax`. A box outlines `img[ymin:ymax, xmin:xmax]`, and may reach outside the picture.
#'   Optional columns are `label` (shown in ASCII), `color`, and `image`: the position in the batch,
#'   without which a box is drawn on every picture. A matrix of the four edges will do too; its row
#'   names are the labels.
#' @param normalize Whether to stretch the numbers so that the smallest is black and the largest
#'   white, as filters and feature maps need. A batch has one scale, so its pictures can be
#'   compared. If all the numbers are the same, they are grey.
#' @param width,height The size of a plot or a table, in pixels. For files these are ignored, as is
#'   `colorspace`: the bytes say it all.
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

# Rasters, tensors, and arrays that have a class.
#' @export
summary_image.default <- summary_image.array

image_pixels <- function(img, arg, normalize = FALSE) {
  if (inherits(img, c("raster", "nativeRaster"))) {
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
  like_record(fields, none)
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
