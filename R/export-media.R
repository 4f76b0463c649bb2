#' Save logged images, video and audio as files
#'
#' Saves each picture, video and sound exactly as it is stored, to
#' `<to>/<run>/<tag>/<step>.<extension>`. The items of a batch get `-1`, `-2` and so on after the
#' step. A video is an animated PNG or GIF. Characters that are not safe in a file's name become
#' `_`, so nothing is ever written outside `to`.
#'
#' No file is overwritten. If a different file already has the name, the new one gets `_1`, `_2` and
#' so on. If the call fails, the files that it made are removed.
#'
#' @inheritParams read_scalars
#' @param to The directory to write to. It is created if need be.
#' @return A data frame with a row for each file, invisibly: its `run`, `tag`, `step` and
#'   `wall_time`, its position in the batch as `sample`, and its `path`.
#' @family readers
#' @examples
#' logdir <- tempfile()
#' with_logdir(logdir, log_event(
#'   volcano = summary_image(volcano / max(volcano)), beep = summary_audio(sin(1:4000)), step = 1
#' ))
#' files <- export_media(logdir, to = tempfile())
#' basename(files$path)
#' @export
export_media <- function(logdir, to, runs = NULL, tags = NULL, purge = TRUE) {
  path <- as_existing_path(logdir)
  to <- as_directory(to)
  rows <- locate_values(path, kinds_with("files"), runs, tags, purge)
  folders <- file.path(safe_folder(rows$run), safe_file_name(rows$tag))
  stems <- sprintf("%s/%s", folders, padded_step(rows$step))

  output <- new_output(to)
  output$taken <- new.env(parent = emptyenv())
  output$attempts <- new.env(parent = emptyenv())
  on.exit(discard_output(output))
  paths <- lapply(seq_along(stems), function(i) export_value(take(rows, i), stems[[i]], output))
  keep_output(output)

  warn_undecodable(take(rows, vapply(paths, is.null, TRUE)))
  if (length(paths) == 0) {
    inform_tfevents("empty", "There is no image, video or audio to export.", describe_logdir(path))
  }
  files <- lapply(rows[point_identity], rep.int, lengths(paths))
  files$sample <- sequence(lengths(paths))
  files$path <- as.character(unlist(paths))
  invisible(new_data_frame(files))
}

# The paths of its files, or NULL if it cannot be decoded.
export_value <- function(row, stem, output) {
  kind <- kinds()[[row$kind]]
  payload <- read_payloads(row)[[1]]
  files <- tryCatch(kind$files(check_expansion(payload)), tfevents_error = function(error) NULL)
  if (is.null(files)) {
    return(NULL)
  }
  stems <- if (length(files) > 1) sprintf("%s-%d", stem, seq_along(files)) else stem
  vapply(seq_along(files), function(i) {
    save_new_file(output, stems[[i]], media_extension(files[[i]], kind), files[[i]])
  }, "")
}

# Other writers store formats that this package does not decode.
media_extension <- function(file, kind) {
  format <- tryCatch(kind$format(file), tfevents_error = function(error) NULL)
  if (!is.null(format)) {
    return(sub("jpeg", "jpg", format))
  }
  signatures <- c(
    svg = "^[^<]{0,9}<(svg|[?]xml)", webp = "^RIFF.*WEBP", bmp = "^BM", mp3 = "^ID3", ogg = "^OggS",
    flac = "^fLaC", bin = ""
  )
  start <- utils::head(file, 16)
  start <- rawToChar(start[start >= 32 & start < 127])
  names(which.max(vapply(signatures, grepl, TRUE, start)))
}

safe_folder <- function(runs) {
  distinct <- unique(runs)
  parts <- lapply(strsplit(distinct, "/", fixed = TRUE), safe_file_name)
  folders <- replace(vapply(parts, paste, "", collapse = "/"), distinct == ".", ".")
  folders[match(runs, distinct)]
}

save_new_file <- function(output, stem, extension, bytes) {
  # Going on from the last number, as a step may have thousands of values.
  key <- lower_ascii(paste0(stem, ".", extension))
  attempt <- output$attempts[[key]] %||% 0
  repeat {
    name <- paste0(sub("^[.]/", "", stem), if (attempt > 0) sprintf("_%d", attempt), ".", extension)
    path <- path_within(output$directory, name)
    # Some file systems ignore case.
    if (is.null(output$taken[[lower_ascii(path)]]) && is_free_for(path, bytes)) break
    attempt <- attempt + 1
  }
  output$taken[[lower_ascii(path)]] <- TRUE
  output$attempts[[key]] <- attempt + 1
  if (!file.exists(path)) {
    claim_output(output, path)
    with_file(path, "wb", function(file) writeBin(bytes, file))
  }
  path
}

is_free_for <- function(path, bytes) {
  if (!file.exists(path)) {
    return(!is_link(path))
  }
  file.size(path) == length(bytes) && identical(readBin(path, "raw", length(bytes)), bytes)
}
