# Pixels are a raw array of channels x width x height x count, which is the order of PNG's rows.

image_layouts <- list(
  c("height", "width"),
  c("height", "width", "channels"),
  c("batch", "height", "width", "channels")
)

# `layouts` name the axes of R's arrays. Those of `batch` and `time` must come first.
as_pixels <- function(x, layouts, arg, normalize = FALSE) {
  white <- if (is_integer_type(x) && !normalize) 255 else 1
  if (is_tensor(x)) {
    layouts <- lapply(layouts, channels_first)
    x <- from_torch(x)
  }
  if (!is_numbers(x) && !is.raw(x)) {
    stop_argument(arg, "a numeric, logical or raw array", x)
  }
  shape <- named_shape(x, layouts, most_channels = 4, arg)
  check_samples(length(x), "image")
  if (normalize) {
    x <- stretched(x)
  }
  strides <- cumprod(shape) / shape
  axes <- c("channels", "width", "height")
  converted <- gather_pixels(
    x,
    size = c(vapply(axes, extent, 1, shape = shape), extent(shape, c("batch", "time"))),
    strides = c(vapply(axes, extent, 1, shape = strides), 1), white = white
  )
  warn_of_repairs(
    converted, arg, sprintf("the range 0 to %d", white),
    "Doubles go from 0 to 1, and integers from 0 to 255. Rescale them to keep the contrast."
  )
}

# From 0 for the smallest finite number to 1 for the largest.
stretched <- function(x) {
  x <- if (is.raw(x)) as.double(x) else as_doubles(x)
  is_finite <- is.finite(x)
  if (!any(is_finite)) {
    return(x)
  }
  ends <- range(x[is_finite]) / 2 # halved, or their difference could overflow
  if (ends[[1]] == ends[[2]]) replace(x, is_finite, 0.5) else (x / 2 - ends[[1]]) / diff(ends)
}

gather_pixels <- function(x, size, strides, white = 255) {
  .Call(ffi_as_pixels, x, as.integer(size), as.integer(strides), white)
}

channels_first <- function(layout) {
  plane <- c("height", "width")
  c(setdiff(layout, plane), plane)
}

# Both kinds of raster hold their pixels by rows, whatever their `dim` suggests.
raster_pixels <- function(raster, arg) {
  shape <- named_shape(raster, image_layouts[1], most_channels = 4, arg)
  check_samples(3 * prod(shape), "image")
  colors <- as.vector(unclass(raster))
  rgba <- if (inherits(raster, "nativeRaster") && is.integer(colors)) {
    writeBin(colors, raw(), endian = "little")
  } else {
    as.raw(as_rgb(colors, arg, alpha = TRUE))
  }
  channels <- if (all(rgba[c(FALSE, FALSE, FALSE, TRUE)] == as.raw(255))) 3 else 4
  gather_pixels(rgba, c(channels, rev(shape), 1), c(1, 4, 4 * shape[["width"]], 1))$result
}

# A matrix with a column for each of R's colours.
as_rgb <- function(colors, arg, alpha = FALSE) {
  catch_failure(grDevices::col2rgb(colors, alpha), error = function(error) {
    stop_tfevents(
      "argument", sprintf("`%s` must hold colours: %s.", arg, conditionMessage(error)),
      'Use names from `colors()`, or codes such as "#FF8800".'
    )
  })
}

# One picture of all, filled by rows. It is as nearly square as whole rows allow.
tile_pixels <- function(pixels, square = FALSE) {
  count <- dim(pixels)[[4]]
  columns <- ceiling(sqrt(count))
  .Call(ffi_tile_pixels, pixels, columns, if (square) columns else ceiling(count / columns))
}

# Boxes --------------------------------------------------------------------------------------------

box_edges <- c("xmin", "ymin", "xmax", "ymax")

box_palette <- c(
  "#FF3030", "#20D040", "#3070FF", "#FFD020", "#E040E0", "#20D8E0", "#FF8820", "#9060FF"
)

draw_boxes <- function(pixels, boxes) {
  boxes <- as_boxes(boxes)
  size <- nrow(boxes)
  labels <- as_utf8(plain_strings(boxes[["label"]] %||% character(size)), "boxes$label")
  labels[is.na(labels)] <- ""
  colors <- boxes[["color"]] %||% boxes[["colour"]] %||% label_colors(labels)
  colors <- as_rgb(as.character(colors), "boxes$color")

  count <- dim(pixels)[[4]]
  pictures <- boxes[["image"]] %||% rep(seq_len(count), each = size)
  if (!is.numeric(pictures) || !all(pictures %in% seq_len(count))) {
    stop_tfevents(
      "argument", sprintf("`boxes$image` must hold positions in the batch, from 1 to %d.", count),
      "Leave the column out to draw each box on every picture."
    )
  }
  rows <- rep_len(seq_len(size), length(pictures))
  .Call(
    ffi_draw_boxes, in_color(pixels), as.integer(pictures), pixel_edges(boxes)[, rows],
    colors[, rows], labels[rows]
  )
}

as_boxes <- function(boxes) {
  boxes <- from_torch(boxes)
  if (is.numeric(boxes) && is.null(dim(boxes))) {
    boxes <- t(boxes)
  }
  if (is.matrix(boxes) && ncol(boxes) == 4) {
    edges <- if (setequal(colnames(boxes), box_edges)) colnames(boxes) else box_edges
    labels <- rownames(boxes)
    boxes <- as.data.frame(unname(boxes))
    names(boxes) <- edges
    boxes$label <- labels
  }
  if (!is.data.frame(boxes) || !all(box_edges %in% names(boxes))) {
    stop_argument(
      "boxes", "a data frame or matrix with the columns `xmin`, `ymin`, `xmax` and `ymax`", boxes
    )
  }
  known <- c(box_edges, "label", "color", "colour", "image")
  if (!all(lengths(boxes[names(boxes) %in% known]) == nrow(boxes))) {
    stop_tfevents("argument", "`boxes` has a column that is a table. Give it one value a row.")
  }
  as.data.frame(boxes)
}

# An integer matrix with a column for each box, as tfe_area has it in C.
pixel_edges <- function(boxes) {
  is_finite <- function(edge) is.numeric(edge) && all(is.finite(edge))
  valid <- all(vapply(boxes[box_edges], is_finite, TRUE)) &&
    all(boxes$xmin <= boxes$xmax, boxes$ymin <= boxes$ymax)
  if (!valid) {
    stop_tfevents(
      "argument", "`boxes` must have finite edges, with `xmin <= xmax` and `ymin <= ymax`.",
      "Give the corners in pixels, not a width and a height."
    )
  }
  edges <- round(do.call(rbind, lapply(boxes[box_edges], as.double))) - c(1, 1, 0, 0)
  matrix(as.integer(pmin(pmax(edges, -1e9), 1e9)), nrow = 4)
}

# A label has the same colour at every step, whichever others are there.
label_colors <- function(labels) {
  sums <- vapply(labels, function(label) sum(as.double(charToRaw(label))), 1)
  box_palette[sums %% length(box_palette) + 1]
}

in_color <- function(pixels) {
  channels <- dim(pixels)[[1]]
  if (channels > 2) pixels else pixels[c(1, 1, 1, if (channels == 2) 2), , , , drop = FALSE]
}
