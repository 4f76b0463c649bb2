# How content reaches the page; inst/board/packing.js is the other end. I() keeps a vector of length
# 1 an array.

# The `value`, which is worked out only if its `inputs` are not those of the last time.
remember <- function(board, name, inputs, value) {
  if (!identical(board$remembered[[name]]$inputs, list(inputs))) {
    entry <- list(inputs = list(inputs), value = value)
    board$remembered[[name]] <- entry
  }
  board$remembered[[name]]$value
}

as_json <- function(content) {
  json <- jsonlite::toJSON(content, auto_unbox = TRUE, digits = NA, na = "null", null = "null")
  enc2utf8(as.character(json))
}

as_base64 <- function(bytes) gsub("\n", "", jsonlite::base64_enc(bytes), fixed = TRUE)

# As bytes, numbers stay exact and short, and may be NaN. The first character is the size of each:
# 2 for small integers, or else 4 or 8 for floating point.
pack_numbers <- function(x, size = exact_size(as.double(x))) {
  x <- if (size == 2) as.integer(x) else as.double(x)
  sprintf("%d%s", size, as_base64(writeBin(x, raw(), size, endian = "little")))
}

pack_table <- function(columns) lapply(columns, pack_numbers)

exact_size <- function(x) {
  if (isTRUE(all(abs(x) < 2^15 & x == trunc(x)))) {
    return(2)
  }
  narrowed <- readBin(writeBin(x, raw(), 4), "double", length(x), 4)
  if (all(narrowed == x, na.rm = TRUE)) 4 else 8
}

as_strings <- function(x) I(as.character(x))

# At most `most` positions from 1 to `count`, with both ends.
spread_positions <- function(count, most) {
  if (count <= most) seq_len(count) else spread_evenly(seq_len(count), most)
}
