// Growing bytes, which also serve as a growing array of any struct.
#ifndef TFE_BUFFER_H
#define TFE_BUFFER_H

#include "bytes.h"
#include "status.h"

// All zero is an empty buffer. `failed` stays set from the first allocation that fails until the
// buffer is cleared, so a run of appends needs one check, at its end.
typedef struct {
  uint8_t *data;
  size_t size, capacity;
  bool failed;
} tfe_buffer;

#define TFE_ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define TFE_COUNT(type, buffer) ((buffer).size / sizeof(type))

// Makes room for `extra` more bytes.
bool tfe_buffer_reserve(tfe_buffer *buffer, size_t extra);

// Adds `size` bytes for the caller to fill. NULL if there is no memory.
static inline void *tfe_buffer_extend(tfe_buffer *buffer, size_t size) {
  if (size >= buffer->capacity - buffer->size && !tfe_buffer_reserve(buffer, size)) {
    return NULL;
  }
  buffer->size += size;
  return buffer->data + buffer->size - size;
}

void tfe_buffer_append(tfe_buffer *buffer, const void *data, size_t size);

// The contents as a C string, valid until the next change. NULL after a failure.
const char *tfe_buffer_string(tfe_buffer *buffer);

// Keeps the first `size` bytes, and gives the memory of the rest back.
void tfe_buffer_shrink(tfe_buffer *buffer, size_t size);

// Empties the buffer, and keeps its memory only if that is small.
void tfe_buffer_clear(tfe_buffer *buffer);

void tfe_buffer_free(tfe_buffer *buffer);

static inline tfe_slice tfe_buffer_slice(const tfe_buffer *buffer) {
  return (tfe_slice){buffer->data, buffer->size};
}

static inline tfe_status tfe_buffer_status(const tfe_buffer *buffer) {
  return buffer->failed ? TFE_NO_MEMORY : TFE_OK;
}

#endif
