# Bounding boxes, as `summary_image()` takes them.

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
