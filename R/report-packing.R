as_base64 <- function(bytes) gsub("\n", "", jsonlite::base64_enc(bytes), fixed = TRUE)

# As bytes, numbers stay exact and short, and may be NaN.
pack_numbers <- function(x, size) as_base64(writeBin(as.double(x), raw(), size, endian = "little"))
