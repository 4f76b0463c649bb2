# PNG and WAV files put together in R, in forms that the package's own encoders never write.

whole_bytes <- function(x, size) {
  as.raw(outer(256^(seq_len(size) - 1), x, function(unit, x) x %/% unit %% 256))
}

big_endian <- function(x, size = 4) unlist(lapply(x, function(x) rev(whole_bytes(x, size))))

# A gzip file ends with the CRC that PNG uses, and then the size.
png_crc <- function(bytes) {
  path <- withr::local_tempfile()
  connection <- gzfile(path, "wb")
  writeBin(bytes, connection)
  close(connection)
  rev(read_bytes(path))[5:8]
}

png_chunk <- function(type, data = raw()) {
  body <- c(charToRaw(type), data)
  c(big_endian(length(data)), body, png_crc(body))
}

png_file <- function(width, height, ..., depth = 8, type = 0, interlace = 0) {
  header <- c(big_endian(c(width, height)), as.raw(c(depth, type, 0, 0, interlace)))
  c(as.raw(c(137, 80, 78, 71, 13, 10, 26, 10)), png_chunk("IHDR", header), ..., png_chunk("IEND"))
}

# Compressed rows of random bytes, with every filter in turn.
random_scanlines <- function(width, height, bits, interlace) {
  passes <- if (interlace) {
    list(
      c(0, 0, 8, 8), c(4, 0, 8, 8), c(0, 4, 4, 8), c(2, 0, 4, 4), c(0, 2, 2, 4), c(1, 0, 2, 2),
      c(0, 1, 1, 2)
    )
  } else {
    list(c(0, 0, 1, 1))
  }
  rows <- lapply(passes, function(pass) {
    size <- ceiling((c(width, height) - pass[1:2]) / pass[3:4])
    lapply(
      seq_len(size[[2]] * (size[[1]] > 0)),
      function(y) c(y %% 5, random_bytes(ceiling(size[[1]] * bits / 8)))
    )
  })
  memCompress(as.raw(unlist(rows)), "gzip")
}

random_bytes <- function(...) {
  bytes <- sample.int(256, prod(...), replace = TRUE) - 1L
  if (...length() > 1) array(bytes, c(...)) else bytes
}

# The chunks of a frame. `sequence` is 0 for the first, and `rows` is a list of bytes.
apng_frame <- function(sequence, rows, width, left = 0, top = 0, dispose = 0, blend = 0) {
  control <- c(
    big_endian(c(sequence, width, length(rows), left, top, 65546)), as.raw(c(dispose, blend))
  )
  data <- memCompress(as.raw(unlist(lapply(rows, function(row) c(0, row)))), "gzip")
  number <- if (sequence > 0) big_endian(sequence + 1)
  c(png_chunk("fcTL", control), png_chunk(if (sequence > 0) "fdAT" else "IDAT", c(number, data)))
}

wav_chunk <- function(type, data, size = length(data)) {
  c(charToRaw(type), whole_bytes(size, 4), data, raw(length(data) %% 2))
}

wav_format <- function(bits, channels = 1, encoding = 1, extensible = FALSE) {
  frame <- channels * bits / 8
  guid <- as.raw(c(0, 0, 0, 0, 16, 0, 128, 0, 0, 170, 0, 56, 155, 113))
  wav_chunk("fmt ", c(
    whole_bytes(c(if (extensible) 65534 else encoding, channels), 2),
    whole_bytes(8000 * c(1, frame), 4),
    whole_bytes(c(frame, bits), 2),
    if (extensible) c(whole_bytes(c(22, bits, 0, 0, encoding), 2), guid)
  ))
}

wav_file <- function(...) wav_chunk("RIFF", c(charToRaw("WAVE"), ...))

# A summary as another program may have written it: `strings` is a list of raw vectors.
foreign_summary <- function(plugin, strings, shape = length(strings)) {
  new_summary(plugin, NULL, NA, payload = encode_tensor(strings, "string", shape))
}

decoded_png <- function(file) value(foreign_summary("images", list(raw(), raw(), file)))

decoded_wav <- function(file) value(foreign_summary("audio", list(file)))

# The files that a summary of images or sound holds.
files_of <- function(summary) {
  strings <- decode_tensor(field(summary, "payload")[[1]], strings = "bytes")
  if (is.matrix(strings)) strings[, 1] else strings[-(1:2)]
}
