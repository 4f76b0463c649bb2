# R values to bytes and back. A payload is the encoded content of a summary.

# `schema` names a table in src/core/schema_tables.c; src/ffi/message.c says how lists map to it.
encode_message <- function(schema, message) .Call(ffi_encode_message, schema, message)

decode_message <- function(schema, bytes) .Call(ffi_decode_message, schema, bytes)

# `x` holds numbers in R's order, or for the dtype "string", strings or raw vectors. An empty
# `shape` is rank 0.
encode_tensor <- function(x, dtype, shape = shape_of(x)) {
  .Call(ffi_encode_tensor, x, dtype, as.double(shape))
}

# A vector for ranks 0 and 1, else an array. Strings come as "text" (repaired if need be), as
# "bytes" (a list of raw vectors), or with "auto" as text if all of them are.
decode_tensor <- function(payload, strings = "auto") .Call(ffi_decode_tensor, payload, strings)

# The content of a payload in the style that came before tensors ("image" or "audio"), or NULL if
# it holds something else.
decode_old_style <- function(payload, kind) decode_message("Value", payload)[[kind]]

# Any bytes as a string, repaired if they are not UTF-8.
bytes_as_text <- function(bytes) .Call(ffi_bytes_as_text, bytes)

# One stored value may fill a tensor of any shape, so a few bytes could claim all memory. Whatever
# decodes many values that the user has not picked checks each with this, and so needs memory only
# in proportion to the file.
check_expansion <- function(payload) {
  repeats <- count_repeats(list(payload))
  if (repeats > limit("repeats") || (repeats - 1) * length(payload) > 1e6) {
    stop_tfevents("limit", expansion_words(repeats))
  }
  payload
}

count_repeats <- function(payloads) .Call(ffi_count_repeats, payloads)

expansion_words <- function(repeats) {
  sprintf("Not shown: it stores one value, and claims to hold %s.", format_count(repeats))
}
