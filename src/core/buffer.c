#include "buffer.h"

#include <stdlib.h>

#include "os.h"

enum { FIRST_CAPACITY = 128, KEPT_CAPACITY = 16 * 1024 };

bool tfe_buffer_reserve(tfe_buffer *buffer, size_t extra) {
  if (extra < buffer->capacity - buffer->size) {
    return true;
  }
  if (extra >= SIZE_MAX / 4 || buffer->size >= SIZE_MAX / 4) {
    buffer->failed = true;
    return false;
  }
  size_t capacity = buffer->capacity > 0 ? 2 * buffer->capacity : FIRST_CAPACITY;
  if (capacity <= buffer->size + extra) {
    capacity = buffer->size + extra + 1;
  }
  uint8_t *data = realloc(buffer->data, capacity);
  if (data == NULL) {
    buffer->failed = true;
    return false;
  }
  buffer->data = data;
  buffer->capacity = capacity;
  tfe_os_expect_fill(data, capacity);
  return true;
}

void tfe_buffer_append(tfe_buffer *buffer, const void *data, size_t size) {
  uint8_t *room = tfe_buffer_extend(buffer, size);
  if (room != NULL) {
    tfe_store_slice(room, (tfe_slice){data, size});
  }
}

const char *tfe_buffer_string(tfe_buffer *buffer) {
  if (buffer->failed || !tfe_buffer_reserve(buffer, 1)) {
    return NULL;
  }
  buffer->data[buffer->size] = '\0';
  return (const char *)buffer->data;
}

void tfe_buffer_shrink(tfe_buffer *buffer, size_t size) {
  uint8_t *data = realloc(buffer->data, size + 1);
  buffer->size = size;
  if (data != NULL) {
    buffer->data = data;
    buffer->capacity = size + 1;
  }
}

void tfe_buffer_clear(tfe_buffer *buffer) {
  if (buffer->capacity > KEPT_CAPACITY) {
    tfe_buffer_free(buffer);
  }
  buffer->size = 0;
  buffer->failed = false;
}

void tfe_buffer_free(tfe_buffer *buffer) {
  free(buffer->data);
  *buffer = (tfe_buffer){0};
}
