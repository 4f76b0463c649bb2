#' Log points for the Embedding Projector
#'
#' Writes vectors, with their labels and thumbnails, for TensorBoard's Projector tab, which shows
#' them in three dimensions by PCA, t-SNE or UMAP. Each call adds an embedding to the default
#' logdir, or replaces the one with the same tag and step. A TensorBoard that is running may need a
#' restart to list it.
#'
#' Embeddings are not events: they are files in the folder `embeddings`, listed in
#' `projector_config.pbtxt`. A call that fails leaves both as they were. What a killed one leaves,
#' the next call on that machine removes.
#'
#' @param x A numeric matrix, data frame or torch tensor with a row for each point. It is stored in
#'   32 bits, and every value must be finite.
#' @param tag Its name in the Projector.
#' @param labels A vector with a label for each point, or a data frame of several. The Projector
#'   cannot read tabs, line breaks or blank labels: the first two become spaces, and the last
#'   `(blank)`.
#' @param images A thumbnail for each point: an array of points x height x width, with or without
#'   channels, as for [summary_image()]. Tiled in a square, they must fit 8192 x 8192 pixels.
#' @param step A whole number, shown after the tag.
#' @return `x`, invisibly.
#' @examples
#' with_logdir(tempfile(), log_embedding(iris[1:4], "iris", labels = iris$Species))
#' @export
log_embedding <- function(x, tag = "default", labels = NULL, images = NULL, step = 0) {
  tag <- as_string(tag)
  step <- as_step(step)
  points <- as_points(x)
  label_lines <- if (!is.null(labels)) as_label_lines(labels, nrow(points))
  sprite <- if (!is.null(images)) as_sprite(images, nrow(points))

  name <- paste0(tag, ":", padded_step(step))
  add_embedding(logdir_to_write()$path, name, points, label_lines, sprite)
  invisible(x)
}

as_points <- function(x) {
  if (is.data.frame(x)) {
    others <- names(x)[!vapply(x, is_numbers, TRUE)]
    if (length(others) > 0) {
      stop_tfevents(
        "argument", sprintf("`x` has columns that are not numeric: %s.", enumerate(quoted(others))),
        "Pass them as `labels`."
      )
    }
    numbers <- as.double(unlist(lapply(x, function(column) .Call(ffi_as_doubles, column))))
    x <- matrix(numbers, nrow = nrow(x))
  }
  x <- from_torch(x)
  if (!is_numbers(x)) {
    stop_argument("x", "a numeric matrix or data frame", x)
  }
  shape <- shape_of(x)
  if (length(shape) != 2 || any(shape == 0)) {
    stop_shape("x", shape, "points x features", "No extent may be 0.")
  }
  points <- as_doubles(x)
  if (is.null(dim(points))) {
    dim(points) <- shape
  }
  if (!fits_float32(points)) {
    row <- match(FALSE, apply(points, 1, fits_float32))
    stop_tfevents(
      "argument", sprintf("`x` has an NA, infinite or huge value in row %s.", format_count(row)),
      "The Projector cannot place such a point. Leave it out, or fill the value in."
    )
  }
  points
}

check_one_per_point <- function(size, points, arg) {
  if (size != points) {
    stop_tfevents(
      "argument",
      sprintf(
        "The lengths differ: `x` has %s rows, `%s` has %s.", format_count(points), arg,
        format_count(size)
      ),
      "Give one for each row of `x`."
    )
  }
}

# The format has no quoting, skips blank lines, and has a header only for several columns.
as_label_lines <- function(labels, points) {
  labels <- from_torch(labels)
  if (is.matrix(labels)) {
    labels <- as.data.frame(labels)
  }
  columns <- if (is.data.frame(labels)) as.list(labels) else list(labels)
  if (length(columns) == 0 || is_plain_list(labels) || !(is.atomic(labels) || is.list(labels))) {
    stop_argument("labels", "a vector or a data frame", labels)
  }
  check_one_per_point(if (is.data.frame(labels)) nrow(labels) else length(labels), points, "labels")
  cells <- lapply(unname(columns), label_cells)
  header <- if (length(columns) > 1) label_cells(names_or_blanks(columns))
  c(if (!is.null(header)) paste(header, collapse = "\t"), do.call(paste, c(cells, sep = "\t")))
}

label_cells <- function(column) {
  if (is.double(column) && !is.object(column) && is.null(dim(column))) {
    column <- sprintf("%.15g", column) # format() could round two labels to one
  }
  text <- replace_all(cell_text(column, "labels"), "\r\n|[\t\n\v\f\r]", " ")
  # What JavaScript's trim() removes.
  blank <- "^[ \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]*$"
  replace(text, grepl(blank, text, perl = TRUE), "(blank)")
}

as_sprite <- function(images, points) {
  layouts <- list(c("batch", "height", "width"), c("batch", "height", "width", "channels"))
  pixels <- as_pixels(images, layouts, "images")
  check_one_per_point(dim(pixels)[[4]], points, "images")
  size <- dim(pixels)[2:3]
  side <- ceiling(sqrt(points))
  if (side * max(size) > 8192) {
    stop_tfevents(
      "limit", "`images` would make a sheet beyond the Projector's limit of 8192 x 8192 pixels.",
      sprintf("For this many points, make them at most %d pixels a side.", 8192 %/% side)
    )
  }
  list(png = .Call(ffi_encode_png, tile_pixels(pixels, square = TRUE))[[1]], size = size)
}
