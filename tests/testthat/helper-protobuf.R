# Builds event files byte by byte, without the package, to try the reader on what no writer makes.

crc_table <- local({
  polynomial <- as.logical(rawToBits(as.raw(c(0x78, 0x3b, 0xf6, 0x82))))
  lapply(0:255, function(byte) {
    bits <- as.logical(intToBits(byte))
    for (i in 1:8) bits <- xor(c(bits[-1], FALSE), bits[[1]] & polynomial)
    packBits(bits)
  })
})

little_endian <- function(number, size) as.raw(number %/% 256^(seq_len(size) - 1) %% 256)

masked_crc <- function(bytes) {
  crc <- as.raw(rep(255, 4))
  for (byte in bytes) {
    crc <- xor(crc_table[[as.integer(xor(crc[[1]], byte)) + 1]], c(crc[-1], as.raw(0)))
  }
  crc <- sum(as.integer(!crc) * 256^(0:3))
  little_endian((crc %/% 2^15 + crc %% 2^15 * 2^17 + 0xa282ead8) %% 2^32, 4)
}

record_header <- function(size) c(little_endian(size, 8), masked_crc(little_endian(size, 8)))

record <- function(...) c(record_header(length(c(...))), ..., masked_crc(c(...)))

varint <- function(number) {
  if (number < 0) {
    groups <- 127 - (-number - 1) %/% 128^(0:8) %% 128
    return(as.raw(c(groups + 128, 1)))
  }
  if (number < 128) as.raw(number) else c(as.raw(number %% 128 + 128), varint(number %/% 128))
}

floats <- function(x) writeBin(as.double(x), raw(), size = 4, endian = "little")
doubles <- function(x) writeBin(as.double(x), raw(), endian = "little")
varints <- function(x) unlist(lapply(x, varint))

pb_int <- function(field, number) c(varint(8 * field), varint(number))
pb_double <- function(field, number) c(varint(8 * field + 1), doubles(number))
pb_float <- function(field, number) c(varint(8 * field + 5), floats(number))
pb_bytes <- function(field, ...) {
  bytes <- unlist(lapply(list(raw(), ...), function(x) if (is.character(x)) charToRaw(x) else x))
  c(varint(8 * field + 2), varint(length(bytes)), bytes)
}

pb_plugin <- function(name, ...) pb_bytes(9, pb_bytes(1, pb_bytes(1, name)), ...)

pb_tensor <- function(dtype, shape, ...) {
  dims <- unlist(lapply(shape, function(size) pb_bytes(2, pb_int(1, size))))
  pb_bytes(8, pb_int(1, dtype), pb_bytes(2, dims), ...)
}

pb_value <- function(tag, ...) pb_bytes(1, pb_bytes(1, tag), ...)

event_record_of <- function(step, ...) record(pb_double(1, 1e9), pb_int(2, step), pb_bytes(5, ...))

scalar_record <- function(step, number = step, tag = "x") {
  event_record_of(step, pb_value(tag, pb_float(2, number)))
}

# A logdir with one file of these bytes.
local_crafted <- function(..., env = parent.frame()) {
  logdir <- withr::local_tempdir("logdir", .local_envir = env)
  writeBin(c(raw(), ...), file.path(logdir, "events.out.tfevents.1"))
  logdir
}

append_bytes <- function(path, bytes) {
  connection <- file(path, "ab")
  on.exit(close(connection))
  writeBin(bytes, connection)
}

# Where each record starts, then where the last one ends, which is past the file's end if it is cut.
record_offsets <- function(bytes) {
  offsets <- 0
  while ((at <- offsets[[length(offsets)]]) < length(bytes)) {
    offsets <- c(offsets, at + 16 + sum(as.integer(bytes[at + 1:4]) * 256^(0:3)))
  }
  offsets
}

ends_on_whole_record <- function(path) max(record_offsets(read_bytes(path))) == file.size(path)

# A file's bytes without its stamps. A stamp is the last field of its event.
read_unstamped <- function(path) {
  bytes <- read_bytes(path)
  ends <- record_offsets(bytes)
  unlist(Map(ends[-length(ends)], ends[-1], f = function(from, to) {
    event <- bytes[(from + 13):(to - 4)]
    at <- grepRaw(varint(8 * 2047 + 2), event, fixed = TRUE, all = TRUE)
    at <- at[as.integer(event[at + 2]) == length(event) - at - 2]
    if (length(at) == 0) bytes[(from + 1):to] else record(event[seq_len(at[[1]] - 1)])
  }))
}
