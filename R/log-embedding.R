#' Log points for the Embedding Projector
#'
#' Writes vectors, with their labels and thumbnails, for TensorBoard's Projector tab, which shows
#' them in three dimensions by PCA, t-SNE or UMAP. Each call adds an embedding to the default
#' logdir, or replaces the one with the same tag and step. A TensorBoard that is running may need a
#' restart to list it.
#'
#' An embedding is not stored in an event file. Its files go in the folder `embeddings`, and are
#' listed in `projector_config.pbtxt`. A call that fails changes neither. If R is killed during a
#' call, the next call on that machine removes the unfinished files.
#'
#' @param x A numeric matrix, data frame or torch tensor with a row for each point. It is stored in
#'   32 bits, and every value must be finite.
#' @param tag Its name in the Projector.
#' @param labels A vector with a label for each point, or a data frame with several labels for each.
#'   The Projector cannot read tabs and line breaks, so they become spaces. A blank label becomes
#'   `(blank)`.
#' @param images A thumbnail for each point, as an array of points x height x width. It may have
#'   channels too, as for [summary_image()]. The thumbnails are tiled in one square picture, which
#'   must fit in 8192 x 8192 pixels.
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
  check_same_size(named(c(points, size), c("x", arg)), "Give one for each row of `x`.", " rows")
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

# The Projector's files ----------------------------------------------------------------------------

# An embedding's own files go in a new numbered folder, so no tag is ever part of a path, and
# nothing reads them until the config names them.
add_embedding <- function(logdir, name, points, label_lines, sprite) {
  if (is_off(logdir)) {
    return()
  }
  # TensorBoard looks for embeddings only in directories that have an event file.
  write_messages(logdir, "", "SessionLog", list())
  remove_abandoned_folders(logdir)
  numbered <- function(number) path_within(logdir, sprintf("embeddings/%05.0f", number))
  folder <- paste0("embeddings/", basename(claim_directory(numbered)))
  mark <- sprintf(".embedding.%s.%d.%s", basename(folder), Sys.getpid(), .Call(ffi_host_name))
  unused <- folder
  on.exit(for (each in c(unused, mark)) remove_path(path_within(logdir, each)))
  with_file(path_within(logdir, mark), "wb", identity)
  store <- function(field, name, write) {
    path <- paste(folder, name, sep = "/")
    with_file(path_within(logdir, path), "wb", write)
    note_written(path_within(logdir, path))
    paste0(field, ": ", text_format_string(path))
  }

  fields <- c(
    store("tensor_path", "tensors.tsv", function(file) write_points(points, file)),
    if (!is.null(label_lines)) {
      store("metadata_path", "metadata.tsv", function(file) {
        writeLines(label_lines, file, useBytes = TRUE)
      })
    },
    if (!is.null(sprite)) {
      path <- store("image_path", "sprite.png", function(file) writeBin(sprite$png, file))
      c("sprite {", path, sprintf("single_image_dim: %d", sprite$size), "}")
    }
  )
  lock <- path_within(logdir, "projector_config.lock")
  suspendInterrupts(unused <- with_lock(lock, update_config(logdir, name, fields)))
}

# While a process fills a folder, the name of an empty file says so. A killed one leaves both.
remove_abandoned_folders <- function(logdir) {
  pattern <- "^[.]embedding[.]([0-9]+)[.]([0-9]{1,9})[.](.*)$"
  for (mark in list.files(logdir, pattern, all.files = TRUE)) {
    part <- function(i) sub(pattern, paste0("\\", i), mark)
    folder <- paste0("embeddings/", part(1))
    is_dead <- part(3) == .Call(ffi_host_name) && .Call(ffi_process_has_ended, as.integer(part(2)))
    # Of several processes that find the mark, one removes it.
    if (is_dead && suppressWarnings(file.remove(path_within(logdir, mark)))) {
      lines <- read_config(config_path(logdir))
      if (!any(grepl(paste0('"', folder, "/"), lines, fixed = TRUE, useBytes = TRUE))) {
        remove_path(path_within(logdir, folder))
      }
    }
  }
}

config_path <- function(logdir) path_within(logdir, "projector_config.pbtxt")

# In pieces, so that the text of a large matrix is never in memory whole.
write_points <- function(points, file) {
  rows <- ceiling(1e5 / ncol(points))
  for (skipped in seq(0, nrow(points) - 1, by = rows)) {
    writeBin(.Call(ffi_encode_tsv, points, skipped, rows), file)
  }
}

# A string in protobuf's text format. In ASCII, it reads the same in every locale.
text_format_string <- function(string) {
  bytes <- as.integer(charToRaw(string))
  is_plain <- bytes >= 32 & bytes < 127 & !bytes %in% utf8ToInt("\"\\")
  characters <- ifelse(is_plain, intToUtf8(bytes, multiple = TRUE), sprintf("\\%03o", bytes))
  paste0('"', paste(characters, collapse = ""), '"')
}

# Our entries are a line each; all else in the config is kept as it is. Returns the folders of the
# entries that were replaced.
update_config <- function(logdir, name, fields) {
  config <- config_path(logdir)
  key <- paste("tensor_name:", text_format_string(name))
  entry <- paste(c("embeddings {", key, fields, "}"), collapse = " ")
  ends <- read_ends(config)
  find_key <- function(file) grepRaw(key, readBin(file, "raw", file.size(config)), fixed = TRUE)
  is_new <- isTRUE(ends$ends_line) && length(with_file(config, "rb", find_key)) == 0
  is_added <- is_new && append_text(config, ends, paste0(entry, "\n"))
  if (!is_added) rewrite_config(config, name, key, entry)
}

read_config <- function(config) {
  lines <- if (file.exists(config)) with_io_errors("read", config, readLines(config, warn = FALSE))
  as.character(lines)
}

rewrite_config <- function(config, name, key, entry) {
  lines <- read_config(config)
  same_name <- grepl(key, lines, fixed = TRUE, useBytes = TRUE)
  ours <- '^embeddings [{] tensor_name: "[^"]*" tensor_path: "(embeddings/[0-9]+)/.* [}]$'
  if (!all(grepl(ours, lines[same_name], useBytes = TRUE))) {
    stop_tfevents(
      "argument", sprintf("Another program has logged the embedding %s here.", quoted(name)),
      "Use another `tag` or `step`."
    )
  }
  replace_lines(config, c(lines[!same_name], entry))
  note_written(config)
  sub(ours, "\\1", lines[same_name])
}

# The embeddings in a config of any writer. Each has its `tag`; its `text`, as the config has it but
# with relative paths; the `files` that it names; and whether one of them `has_points`, which
# TensorFlow keeps in a checkpoint instead.
config_entries <- function(config) {
  text <- paste(read_config(config), collapse = "\n")
  string <- "\"(?:[^\"\\\\]|\\\\.)*+\""
  block <- sprintf("embeddings\\s*:?\\s*([{](?:%s|[^\"{}]++|(?1))*+[}])", string)
  matches <- function(pattern, text) {
    found <- regmatches(text, gregexpr(pattern, text, perl = TRUE, useBytes = TRUE))[[1]]
    vapply(found, function(x) rawToChar(charToRaw(x)), "", USE.NAMES = FALSE)
  }
  lapply(matches(block, text), function(entry) {
    strings <- function(field) matches(sprintf("\\b%s\\s*:\\s*\\K%s", field, string), entry)
    written <- strings("[a-z]+_path")
    paths <- vapply(written, text_format_value, "", USE.NAMES = FALSE)
    inside <- paste0(readable_text(dirname(config)), "/")
    files <- ifelse(startsWith(paths, inside), substring(paths, nchar(inside) + 1), paths)
    for (i in which(files != paths)) {
      relative <- gsub("\\", "\\\\", text_format_string(files[[i]]), fixed = TRUE)
      entry <- sub(written[[i]], relative, entry, fixed = TRUE, useBytes = TRUE)
    }
    files <- sub("^([.]/)+", "", files[nzchar(files)])
    list(
      tag = sub(":[0-9]+$", "", text_format_value(c(strings("tensor_name"), '""')[[1]])),
      text = entry, files = files, has_points = length(strings("tensor_path")) > 0
    )
  })
}

# The reverse of text_format_string().
text_format_value <- function(string) {
  pieces <- gregexpr("\\\\[0-3][0-7]{2}|\\\\.|.", string, perl = TRUE, useBytes = TRUE)
  pieces <- lapply(regmatches(string, pieces)[[1]], charToRaw)
  bytes <- vapply(pieces[-c(1, length(pieces))], function(piece) {
    if (length(piece) == 4) as.raw(strtoi(rawToChar(piece[-1]), 8)) else piece[[length(piece)]]
  }, raw(1))
  bytes_as_text(bytes)
}
